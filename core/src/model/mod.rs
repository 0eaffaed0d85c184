//! The model: what exists, as parallel arrays. It changes only by commands.

pub mod limits;
mod object;
mod script;
pub(crate) mod topology;
pub(crate) mod validate;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

pub use object::{Blueprint, Handle, Object, Part, Particle, Shape, Surface};
pub use script::{Key, Pose, Script};

use crate::collision::geometry::nearest_on_segment;
use crate::collision::pair::FIRST_OBSTACLE;
use crate::{
    Bend, Controller, CsrLists, Force, Hinge, Link, Muscle, Placement, Refusal, Solid, Vector,
};

/// Marks the absence of an index.
pub(crate) const NONE: u32 = u32::MAX;

/// The share of a particle's radius that the gate defends. The response works in the rest, so the
/// gate has nothing to do unless a contact is crushed to a tenth of its thickness.
const CORE_SHARE: f64 = 0.1;

/// Masses, radii, elements and collision topology.
#[derive(Clone)]
#[non_exhaustive]
pub struct Model<const D: usize> {
    /// m/s².
    pub gravity: Vector<D>,
    /// Ticks a second.
    pub rate: f64,
    /// Each object's name.
    pub names: Vec<String>,
    /// Each object's contact properties.
    pub surfaces: Vec<Surface>,
    /// Each particle's object.
    pub object: Vec<u32>,
    /// Each particle's mass, in kilograms.
    pub mass: Vec<f64>,
    /// Each particle's radius, in metres.
    pub radius: Vec<f64>,
    /// Whether each particle is fixed or scripted.
    pub pinned: Vec<bool>,
    /// Where each particle was when it entered, before any script moved it.
    pub rest_positions: Vec<Vector<D>>,
    /// Every spring and rod.
    pub links: Vec<Link>,
    /// The springs whose rest length follows a sine.
    pub muscles: Vec<Muscle>,
    /// Every bending joint.
    pub bends: Vec<Bend>,
    /// Every edge that collides, once, however many links join its ends.
    pub edges: Vec<[u32; 2]>,
    /// Every face, anticlockwise as seen from outside. Its sides are edges.
    pub triangles: Vec<[u32; 3]>,
    /// Every folding joint.
    pub hinges: Vec<Hinge>,
    /// The insides of closed surfaces.
    pub solids: Vec<Solid>,
    /// The planes and spheres.
    pub obstacles: Vec<Obstacle<D>>,
    /// Forces other than gravity and elasticity.
    pub forces: Vec<Arc<dyn Force<D>>>,
    /// Substeps a tick. With `None` the backend chooses at each tick.
    pub substeps: Option<u32>,
    /// Each particle's half of the gate's floor. It is also kept well under the particle's shortest
    /// link and thinnest triangle, so that a thick, finely cut thing clears the floor at rest.
    pub(crate) core: Vec<f64>,
    pub(crate) sleep: bool,
    pub(crate) kinematics: Vec<KinematicBody<D>>,
    /// Each particle's kinematic body, or `NONE`.
    pub(crate) kinematic: Vec<u32>,
    pub(crate) controllers: Vec<(u32, Arc<dyn Controller<D>>)>,
    /// Whether each object can be steered.
    pub(crate) steerable: Vec<bool>,
    /// What each object was built with.
    pub(crate) spans: Vec<Span>,
    /// Its size before anything was spawned.
    pub(crate) built: Size,
    /// The blueprint's gravity, which a command may have replaced.
    pub(crate) given_gravity: Vector<D>,
}

/// Where the particles, links and triangles that an object was built with lie in the model's arrays.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub particles: Range<u32>,
    pub links: Range<u32>,
    pub triangles: Range<u32>,
    /// See [`Object::build`].
    pub build: u64,
}

/// A plane or sphere in a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Obstacle<const D: usize> {
    /// Its object.
    pub object: u32,
    /// The shape as drawn. The state says where it is now.
    pub shape: Shape<D>,
    /// The kinematic body that moves it, or `NONE`.
    pub(crate) kinematic: u32,
}

/// A script and all that it moves. The gate holds a kinematic body as one, so it keeps its shape.
#[derive(Clone, Debug)]
pub(crate) struct KinematicBody<const D: usize> {
    pub object: u32,
    pub script: Script<D>,
    pub top_rates: [f64; 2],
    /// Each particle with where it was drawn.
    pub particles: Vec<(u32, Vector<D>)>,
    pub obstacle: Option<usize>,
}

impl<const D: usize> KinematicBody<D> {
    pub fn nodes(&self) -> impl Iterator<Item = u32> {
        let obstacle = self.obstacle.map(|index| FIRST_OBSTACLE + index as u32);
        self.particles.iter().map(|&(particle, _)| particle).chain(obstacle)
    }

    /// The greatest speed of anything on the kinematic body in the `seconds` from `time`, or `None` if it has
    /// reached `pose` and stays there.
    pub fn speed_during(
        &self,
        model: &Model<D>,
        pose: Pose<D>,
        time: f64,
        seconds: f64,
    ) -> Option<f64> {
        let [speed, spin] = self.script.rates_during(pose, time, seconds, self.top_rates)?;
        let centre = self.obstacle.map(|index| model.obstacles[index].shape.origin());
        let drawn = self.particles.iter().map(|&(_, drawn)| drawn).chain(centre);
        Some(
            speed
                + spin
                    * drawn.map(|point| (point - self.script.pivot).length()).fold(0.0, f64::max),
        )
    }

    /// Writes where everything that the kinematic body moves is in `pose`.
    pub fn place(
        &self,
        model: &Model<D>,
        pose: Pose<D>,
        positions: &mut [Vector<D>],
        shapes: &mut [Shape<D>],
    ) {
        let transform = self.script.transform(pose);
        for &(particle, drawn) in &self.particles {
            positions[particle as usize] = transform.point(drawn);
        }
        if let Some(index) = self.obstacle {
            shapes[index] = match model.obstacles[index].shape {
                Shape::Plane { point, normal } => Shape::Plane {
                    point: transform.point(point),
                    normal: transform.direction(normal).direction(),
                },
                Shape::Sphere { center, radius } => {
                    Shape::Sphere { center: transform.point(center), radius }
                }
            };
        }
    }
}

impl<const D: usize> Model<D> {
    /// The number of particles.
    pub fn particle_count(&self) -> usize {
        self.mass.len()
    }

    /// The particles where they were [`drawn`](Self::rest_positions). It has no obstacles.
    pub fn rest_placement(&self) -> Placement<'_, D> {
        Placement { positions: &self.rest_positions, shapes: &[] }
    }

    /// The triangles that collide, which in 2D are none.
    pub(crate) fn faces(&self) -> &[[u32; 3]] {
        if D == 3 { &self.triangles } else { &[] }
    }

    /// Those at each particle.
    pub(crate) fn faces_at(&self) -> CsrLists {
        let corners = self
            .faces()
            .iter()
            .zip(0..)
            .flat_map(|(face, index)| face.map(|corner| (corner, index)));
        CsrLists::new(self.particle_count(), corners)
    }

    /// Checks a blueprint's settings and objects, though not whether they cross.
    pub(crate) fn new(blueprint: &Blueprint<D>) -> Result<Self, Refusal> {
        validate::settings(blueprint).map_err(|cause| Refusal::new(&[], cause))?;
        let mut model = Self::empty(blueprint);
        for (index, object) in (0..).zip(&blueprint.objects) {
            validate::object(object, model.size())
                .map_err(|cause| Refusal::new(&[index], format!("\"{}\": {cause}", object.name)))?;
            model.add_object(object);
        }
        model.built = model.size();
        Ok(model)
    }

    pub(crate) fn empty(blueprint: &Blueprint<D>) -> Self {
        Self {
            gravity: blueprint.gravity,
            rate: blueprint.rate,
            names: Vec::new(),
            surfaces: Vec::new(),
            object: Vec::new(),
            mass: Vec::new(),
            radius: Vec::new(),
            pinned: Vec::new(),
            rest_positions: Vec::new(),
            hinges: Vec::new(),
            solids: Vec::new(),
            links: Vec::new(),
            muscles: Vec::new(),
            bends: Vec::new(),
            edges: Vec::new(),
            triangles: Vec::new(),
            obstacles: Vec::new(),
            forces: blueprint.forces.clone(),
            core: Vec::new(),
            substeps: blueprint.substeps,
            sleep: blueprint.sleep,
            kinematics: Vec::new(),
            kinematic: Vec::new(),
            controllers: Vec::new(),
            steerable: Vec::new(),
            spans: Vec::new(),
            built: Size::default(),
            given_gravity: blueprint.gravity,
        }
    }

    /// Adds a validated object.
    pub(crate) fn add_object(&mut self, object: &Object<D>) {
        let (index, first) = (self.names.len() as u32, self.particle_count() as u32);
        self.names.push(object.name.clone());
        self.surfaces.push(object.surface);
        self.steerable.push(object.steerable);
        let before = self.size();
        self.add_part(index, &object.part, first);
        self.spans.push(Span {
            particles: first..self.particle_count() as u32,
            links: before.links as u32..self.links.len() as u32,
            triangles: before.triangles as u32..self.triangles.len() as u32,
            build: object.build(),
        });
        for handle in &object.handles {
            self.add_kinematic(index, &handle.script, &object.part, handle.particles.clone());
        }
        let kinematic = object.motion.as_ref().map_or(NONE, |script| {
            let unclaimed = |&i: &u32| {
                object.part.particles[i as usize].pinned
                    && self.kinematic[(first + i) as usize] == NONE
            };
            let members = (0..object.part.particles.len() as u32).filter(unclaimed).collect();
            self.add_kinematic(index, script, &object.part, members)
        });
        if let Some(mut shape) = object.shape {
            if let Shape::Plane { normal, .. } = &mut shape {
                *normal = normal.direction();
            }
            if let Some(kinematic) = self.kinematics.get_mut(kinematic as usize) {
                kinematic.obstacle = Some(self.obstacles.len());
            }
            self.obstacles.push(Obstacle { object: index, shape, kinematic });
        }
        self.controllers.extend(object.controller.clone().map(|controller| (index, controller)));
    }

    /// Scripts `members` of `part`, which must be the part added last.
    fn add_kinematic(
        &mut self,
        object: u32,
        script: &Script<D>,
        part: &Part<D>,
        members: Vec<u32>,
    ) -> u32 {
        let first = self.particle_count() - part.particles.len();
        let kinematic = self.kinematics.len() as u32;
        let mut particles = Vec::new();
        for member in members {
            let particle = first + member as usize;
            self.pinned[particle] = true;
            self.kinematic[particle] = kinematic;
            particles.push((particle as u32, part.particles[member as usize].position));
        }
        self.kinematics.push(KinematicBody {
            object,
            script: script.clone(),
            top_rates: script.top_rates(),
            particles,
            obstacle: None,
        });
        kinematic
    }

    /// Adds a validated part, with `offset` added to every index in its elements.
    pub(crate) fn add_part(&mut self, object: u32, part: &Part<D>, offset: u32) {
        let radius = self.surfaces[object as usize].radius;
        for particle in &part.particles {
            self.object.push(object);
            self.mass.push(particle.mass);
            self.rest_positions.push(particle.position);
            self.radius.push(radius);
            self.core.push(CORE_SHARE * radius);
            self.pinned.push(particle.pinned);
            self.kinematic.push(NONE);
        }
        self.add_elements(part, offset);
    }

    /// Adds a validated part's elements alone.
    pub(crate) fn add_elements(&mut self, part: &Part<D>, offset: u32) {
        let (mut part, mut seen) = (part.clone(), BTreeSet::new());
        part.renumber(offset);
        for link in &part.links {
            let ends @ [a, b] = link.ends;
            for end in ends {
                let core = &mut self.core[end as usize];
                *core = core.min(CORE_SHARE * 0.5 * link.rest);
            }
            if link.collide && seen.insert([a.min(b), a.max(b)]) {
                self.edges.push(ends);
            }
        }
        for face in part.triangles.iter().filter(|_| D == 3) {
            let [a, b, c] = face.map(|corner| self.rest_positions[corner as usize]);
            let heights = [(a, [b, c]), (b, [c, a]), (c, [a, b])]
                .map(|(corner, side)| nearest_on_segment(corner, side).1.length());
            for &corner in face {
                let core = &mut self.core[corner as usize];
                *core =
                    heights.iter().fold(*core, |core, height| core.min(CORE_SHARE * 0.5 * height));
            }
        }
        let first = self.links.len() as u32;
        self.muscles.extend(
            part.muscles.iter().map(|&muscle| Muscle { link: first + muscle.link, ..muscle }),
        );
        self.links.extend(part.links);
        self.bends.extend(part.bends);
        self.triangles.extend(part.triangles);
        self.hinges.extend(part.hinges);
        self.solids.extend(part.solids);
    }

    /// The muscles that commands have added. They come after the others.
    pub(crate) fn spawned_muscles(&self) -> &[Muscle] {
        let built =
            self.muscles.partition_point(|muscle| (muscle.link as usize) < self.built.links);
        &self.muscles[built..]
    }

    pub(crate) fn size(&self) -> Size {
        Size {
            particles: self.particle_count(),
            links: self.links.len(),
            bends: self.bends.len(),
            edges: self.edges.len(),
            triangles: self.triangles.len(),
            hinges: self.hinges.len(),
            solids: self.solids.len(),
        }
    }

    /// Takes back the parts added since the model had `size` and these cores.
    pub(crate) fn truncate(&mut self, size: Size, core: Vec<f64>) {
        self.core = core;
        self.object.truncate(size.particles);
        self.mass.truncate(size.particles);
        self.radius.truncate(size.particles);
        self.pinned.truncate(size.particles);
        self.kinematic.truncate(size.particles);
        self.links.truncate(size.links);
        self.muscles.retain(|muscle| (muscle.link as usize) < size.links);
        self.bends.truncate(size.bends);
        self.edges.truncate(size.edges);
        self.triangles.truncate(size.triangles);
        self.rest_positions.truncate(size.particles);
        self.hinges.truncate(size.hinges);
        self.solids.truncate(size.solids);
    }
}

/// The lengths of a model's arrays. Whatever lies past them was added later.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Size {
    pub particles: usize,
    pub links: usize,
    pub bends: usize,
    pub edges: usize,
    pub triangles: usize,
    pub hinges: usize,
    pub solids: usize,
}
