//! What the document describes, as far as it can be built, and what is wrong with it.
//!
//! Shapes are built at once, since the tools go by them. Crossings are looked for on another thread.

use std::sync::Arc;

use sinew_core::{JointLine, Link, Shape, Vector};
use sinew_frame::RenderFrame;
use sinew_scenes::schema::Colour;
use sinew_scenes::{Layout, Piece, Registry, Scene};

use crate::document::entries::Section;
use crate::document::fixes::Problem;
use crate::document::joints::{self, DraftJoint};
use crate::document::particles::Member;
use crate::document::surface::Surface;
use crate::document::{Document, keys, places, starter, tree};
use crate::platform::task::Task;

#[derive(Default)]
pub struct Draft {
    /// The version of the document that it was made from.
    pub version: Option<u64>,
    pub dimension: usize,
    layout: Option<Arc<Layout>>,
    /// What follows a script is where that has it at `time`, in seconds.
    pub frame: RenderFrame,
    time: Option<f64>,
    /// The objects that cannot be built, as they last could be.
    ghosts: Vec<Piece>,
    pub ghost_frame: RenderFrame,
    /// The backend that it names, and what legends call its solver.
    pub backend: String,
    pub solver: String,
    /// Whether each object is a network.
    networks: Vec<bool>,
    /// The index among the frame's links of each object's first.
    first_links: Vec<usize>,
    /// The same among its particles.
    first_particles: Vec<usize>,
    pub joints: Vec<DraftJoint>,
    /// The object that each of the frame's shapes is.
    pub shape_owners: Vec<usize>,
    /// The places of the objects that have nothing else to show, such as emitters.
    pub markers: Vec<(usize, Vector<3>)>,
    faults: Vec<Problem>,
    /// The crossings that were last found, and the version that they were found in.
    crossings: (Option<u64>, Vec<Problem>),
    search: Option<(Option<u64>, Task<Vec<Problem>>)>,
}

impl Draft {
    /// Catches up with the document.
    pub fn follow(&mut self, document: &Document, registry: &Registry) {
        if self.version.replace(document.version()) == Some(document.version()) {
            return;
        }
        let (root, count) = (document.root(), self.pieces().len());
        self.dimension = tree::dimension(root);
        let layout = Scene::parse(document.name(), document.text())
            .and_then(|scene| scene.with_imports(document.imports().clone()).layout(registry));
        let general = layout.as_ref().err().map(|error| Problem::of(root, error.diagnosis()));
        let before = std::mem::replace(&mut self.layout, layout.ok().map(Arc::new));
        self.keep_ghosts(before.as_ref().map_or(&[], |layout| layout.pieces()));
        self.name_the_solver(root, registry);
        self.networks = Section::Object
            .tables(root)
            .map(|it| tree::text(it, "kind") == Some("network"))
            .collect();

        let pieces = || self.layout.iter().flat_map(|layout| layout.pieces()).enumerate();
        let fault = |(_, piece): (usize, &Piece)| Some(Problem::of(root, piece.fault.as_ref()?));
        self.faults = general.into_iter().chain(pieces().filter_map(fault)).collect();
        self.shape_owners =
            pieces().filter_map(|(object, piece)| piece.shape.map(|_| object)).collect();
        let bare =
            pieces().filter(|(_, piece)| piece.shape.is_none() && piece.part.particles.is_empty());
        self.markers = bare
            .filter_map(|(object, _)| {
                Some((object, places::of(root, registry, object).first()?.point))
            })
            .collect();
        self.frame = RenderFrame::of_pieces(self.pieces());
        self.first_links = self.firsts(|piece| piece.part.links.len());
        self.first_particles = self.firsts(|piece| piece.part.particles.len());
        self.joints = joints::read(root, self.pieces());
        let time = self.time.take();
        self.pose(time.unwrap_or(0.0));
        self.frame.joints = joints::lines(root, registry, self);
        if self.pieces().len() != count {
            (self.crossings, self.search) = Default::default();
        }
    }

    fn keep_ghosts(&mut self, before: &[Piece]) {
        let ghost = |(object, now): (usize, &Piece)| {
            let last =
                before.get(object).filter(|it| it.fault.is_none()).or(self.ghosts.get(object));
            last.filter(|it| now.fault.is_some() && it.name == now.name)
                .cloned()
                .unwrap_or_default()
        };
        self.ghosts = self.pieces().iter().enumerate().map(ghost).collect();
        self.ghost_frame = RenderFrame::of_pieces(&self.ghosts);
    }

    fn name_the_solver(&mut self, root: &toml_edit::Item, registry: &Registry) {
        let given = |key: &str| tree::text(root.get("solver")?, key);
        let field = registry.backends().find_map(|plugin| plugin.common.field("backend"));
        let default = field.and_then(|field| starter::default(field, 2));
        self.backend = given("backend")
            .or(default.as_ref().and_then(toml_edit::Value::as_str))
            .unwrap_or_default()
            .to_owned();
        self.solver = given("integrator").unwrap_or(&self.backend).to_owned();
    }

    /// Puts all that follows a script or an animation where that has it at a time.
    pub fn pose(&mut self, time: f64) {
        let Some(layout) = self.layout.as_ref().filter(|_| self.time != Some(time)) else { return };
        self.time = Some(time);
        for (object, piece) in layout.pieces().iter().enumerate() {
            let (animated, particles) =
                (piece.animation.as_ref().map(|it| it.at(time)), &piece.part.particles);
            let own = |particle: usize| {
                animated.as_ref().map_or(particles[particle].position, |it| it[particle])
            };
            for particle in
                (0..particles.len()).filter(|&it| animated.is_some() && particles[it].pinned)
            {
                self.frame.positions[self.first_particles[object] + particle] = own(particle);
            }
            for scripted in &piece.scripted {
                let (script, pose) = (&scripted.script, scripted.script.pose_at(time));
                let (turn, first) = (keys::rotation(script, pose), self.first_particles[object]);
                let place = |point: Vector<3>| {
                    point
                        + (turn.apply(point - script.pivot) - (point - script.pivot))
                        + pose.offset
                };
                for &particle in &scripted.particles {
                    self.frame.positions[first + particle as usize] = place(own(particle as usize));
                }
                if let Some(body) =
                    self.frame.bodies.iter_mut().find(|body| body.object as usize == object)
                {
                    body.rotation = turn;
                }
                let slot = self
                    .shape_owners
                    .binary_search(&object)
                    .ok()
                    .filter(|_| scripted.handle.is_none());
                match slot.zip(piece.shape) {
                    Some((slot, Shape::Sphere { center, radius })) => {
                        self.frame.shapes[slot] = Shape::Sphere { center: place(center), radius }
                    }
                    Some((slot, Shape::Plane { point, normal })) => {
                        self.frame.shapes[slot] = Shape::Plane {
                            point: place(point),
                            normal: turn.apply(normal.direction()),
                        };
                    }
                    _ => {}
                }
            }
        }
    }

    /// Whether a script has taken any of an object from where it is drawn.
    pub fn is_displaced(&self, object: usize) -> bool {
        let scripts = self.pieces().get(object).into_iter().flat_map(|piece| &piece.scripted);
        scripts
            .into_iter()
            .any(|it| it.script.pose_at(self.time.unwrap_or(0.0)) != Default::default())
    }

    /// The particles of its two objects that a seam joins.
    pub fn stitches(&self, joint: &DraftJoint) -> &[[u32; 2]] {
        self.layout.as_ref().map_or(&[], |layout| layout.stitches(&joint.name))
    }

    pub fn look(&self) -> Option<&sinew_scenes::Look> {
        self.layout.as_ref().map(|layout| layout.look())
    }

    /// The colour that an object is given.
    pub fn colour(&self, object: usize) -> Option<egui::Color32> {
        let Colour([red, green, blue]) = self.look()?.colour(object as u32)?;
        Some(egui::Color32::from_rgb(red, green, blue))
    }

    /// The least and greatest coordinates of an object as it is shown, with its thickness. A plane has none.
    pub fn bounds(&self, object: usize) -> Option<[Vector<3>; 2]> {
        let piece = self.pieces().get(object)?;
        let shape =
            self.shape_owners.binary_search(&object).ok().map(|slot| self.frame.shapes[slot]);
        let sphere = if let Some(Shape::Sphere { center, radius }) = shape {
            Some((center, radius))
        } else {
            None
        };
        let balls =
            self.surface(object).positions.iter().map(|&at| (at, piece.radius)).chain(sphere);
        balls.map(|(at, radius)| [-radius, radius].map(|by| at + Vector([by; 3]))).reduce(
            |[low, high], [from, to]| {
                [
                    Vector([0, 1, 2].map(|k| low[k].min(from[k]))),
                    Vector([0, 1, 2].map(|k| high[k].max(to[k]))),
                ]
            },
        )
    }

    /// The middle of those, or else the one place that it has.
    pub fn centre(&self, object: usize) -> Option<Vector<3>> {
        let shape =
            || Some(self.frame.shapes[self.shape_owners.binary_search(&object).ok()?].origin());
        let marker = || self.markers.iter().find(|it| it.0 == object).map(|it| it.1);
        self.bounds(object).map(|[low, high]| low.lerp(high, 0.5)).or_else(shape).or_else(marker)
    }

    /// Whether an object is more than a plane, a marker or one loose particle.
    pub fn has_extent(&self, object: usize) -> bool {
        self.bounds(object).is_some()
            && !(self.is_network(object) && self.surface(object).positions.len() == 1)
    }

    pub fn is_network(&self, object: usize) -> bool {
        self.networks.get(object) == Some(&true)
    }

    /// One of the frame's links, if it is a network's.
    pub fn network_link(&self, link: usize) -> Option<&Link> {
        let object = self.first_links.partition_point(|&first| first <= link).checked_sub(1)?;
        self.pieces()[object]
            .part
            .links
            .get(link - self.first_links[object])
            .filter(|_| self.is_network(object))
    }

    /// For each object, how many things come before its own, of which it has `count`.
    fn firsts(&self, count: fn(&Piece) -> usize) -> Vec<usize> {
        let counts = self.pieces().iter().map(count);
        counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect()
    }

    /// Takes in the crossings that have been found, and looks again if the document has moved on.
    pub fn look_for_crossings(&mut self, window: &egui::Context) {
        if let Some((version, task)) = &self.search {
            let Some(found) = task.poll() else { return };
            let failure = |message: String| vec![Problem { message, ..Problem::default() }];
            (self.crossings, self.search) = ((*version, found.unwrap_or_else(failure)), None);
        }
        if !self.is_checked() {
            let (layout, networks) = (self.layout.clone(), self.networks.clone());
            let search = move || {
                let refusals = layout.iter().flat_map(|layout| layout.crossings());
                let corners = |&[object, face]: &[u32; 2]| {
                    let part = &layout.as_ref()?.pieces()[object as usize].part;
                    Some(
                        part.triangles[face as usize]
                            .map(|corner| part.particles[corner as usize].position),
                    )
                };
                Vec::from_iter(refusals.map(|refusal| {
                    Problem::of_refusal(
                        &refusal,
                        refusal.faces.iter().filter_map(corners).collect(),
                        &networks,
                    )
                }))
            };
            self.search = Some((self.version, Task::spawn(window, search)));
        }
    }

    /// Whether the crossings are those of the present document.
    pub fn is_checked(&self) -> bool {
        self.crossings.0 == self.version
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.faults.iter().chain(&self.crossings.1)
    }

    /// Whether every object could be built.
    pub fn is_complete(&self) -> bool {
        self.faults.is_empty()
    }

    /// What was left out of the files that are imported.
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.pieces().iter().flat_map(|piece| &piece.warnings)
    }

    pub fn pieces(&self) -> &[Piece] {
        self.layout.as_ref().map_or(&[], |layout| layout.pieces())
    }

    /// The index among the frame's links of an object's first.
    pub fn first_link(&self, object: usize) -> usize {
        self.first_links[object]
    }

    /// The index among the frame's particles of an object's first.
    pub fn first_particle(&self, object: usize) -> u32 {
        self.first_particles[object] as u32
    }

    /// An object as it is shown.
    pub fn surface(&self, object: usize) -> Surface<'_> {
        let piece = &self.pieces()[object];
        let positions =
            &self.frame.positions[self.first_particles[object]..][..piece.part.particles.len()];
        Surface { piece, positions }
    }

    pub fn surfaces(&self) -> impl Iterator<Item = (usize, Surface<'_>)> {
        (0..self.pieces().len()).map(|object| (object, self.surface(object)))
    }

    /// An object where the `frame` of a run has it, if it is a rigid body that is there.
    pub fn rigid_in<'a>(&'a self, frame: &'a RenderFrame, object: usize) -> Option<Surface<'a>> {
        let piece = self.pieces().get(object).filter(|piece| piece.is_rigid)?;
        let first = self.first_particles[object];
        frame.list.particles.get(first).filter(|it| it.exists && it.object as usize == object)?;
        Some(Surface {
            piece,
            positions: frame.positions.get(first..first + piece.part.particles.len())?,
        })
    }

    /// Where a joint of a `frame` is shown. A weld holds everywhere, and so is shown where its bodies meet.
    pub fn ends_of(&self, frame: &RenderFrame, line: &JointLine<3>) -> [Vector<3>; 2] {
        let weld = self.joints.get(line.joint as usize).filter(|joint| joint.kind == "weld");
        let body = |side: usize| {
            self.rigid_in(frame, weld?.objects[side]?).filter(|it| it.is_simple_body())
        };
        body(0).zip(body(1)).map_or(line.ends, |(a, b)| [a.meeting(b); 2])
    }

    /// The object that has one of the frame's links.
    pub fn owner_of_link(&self, link: usize) -> usize {
        self.first_links.partition_point(|&first| first <= link) - 1
    }

    /// The indices among the frame's links of the muscles.
    pub fn muscles(&self) -> impl Iterator<Item = usize> {
        self.pieces().iter().enumerate().flat_map(|(object, piece)| {
            let first = self.first_link(object);
            piece.part.muscles.iter().map(move |muscle| first + muscle.link as usize)
        })
    }

    /// Which of its object's particles one of the frame's is.
    pub fn member(&self, particle: u32) -> Option<Member> {
        let particles = &self.frame.list.particles;
        let object = particles.get(particle as usize)?.object;
        let first = particles.partition_point(|other| other.object < object);
        Some(Member { object: object as usize, particle: particle as usize - first })
    }
}
