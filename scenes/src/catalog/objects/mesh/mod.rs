//! The `mesh` kind: the faces and lines of an OBJ or glTF file, as cloth, a soft solid, a rigid body or a fixed collider.

mod backs;
mod playback;
mod polygon;
mod weld;

use std::sync::Arc;

use serde::Deserialize;
use sinew_core::limits::{MIN_LENGTH, WORLD_SIZE};
use sinew_core::{Membrane, Object, Particle, Vector};

use self::playback::{Placing, Playback, Playing};
use self::weld::Welded;
use super::cord::Cord;
use super::fabric::Fabric;
use super::filling::Filling;
use super::rigid::{self, Inert, Moments, WATER};
use super::{lines, sheet, shell};
use crate::format::check;
use crate::schema::{Coordinates, Parameters, Turn};
use crate::{
    Context, Fault, ObjectKind, Provenance, Role, Schema, Size, Skin, choices, parameters,
};

choices! {
    /// What the faces of a mesh become.
    enum Use {
        Cloth = "cloth",
        Solid = "solid",
        Rigid = "rigid",
        Fixed = "fixed",
    }
}

choices! {
    /// The axis that points up in a file.
    enum Up {
        Y = "y",
        Z = "z",
    }
}

parameters! {
    /// The faces of an OBJ or glTF file as a surface, and its lines as strands. It is for 3D scenes.
    struct Keys {
        /// The mesh, relative to the scene file. A run of `#` stands for the numbers of an [animation](#colliders-that-deform)'s files.
        file: String = file(&["obj", "glb", "gltf"]),
        /// The groups of the file to take, such as a glTF file's nodes. Left out, all of it.
        groups: Option<Vec<String>> = fewest(1),
        /// A `solid` is elastic right through. It must be closed, and so must what is `rigid`, whose `radius` is a weightless skin. What is `fixed` has a `radius`
        /// of 0 by default, takes no `velocity` or `pins`, and has no use for a material.
        role: Use = default("cloth"),
        /// The size of one unit of the file: 0.001 for millimetres.
        scale: f64 = default(1.0).unit("m").above(0.0),
        /// The axis that points up in the file. With `z`, its y becomes −z, so nothing is mirrored.
        up: Up = default("y"),
        /// Its turn about the origin of the file, after `scale` and `up`: about x, then y, then z.
        rotation: Option<Turn> = unit("degrees"),
        /// Where the origin of the file goes.
        offset: Coordinates = default([0.0; 3]).place(),
        /// The material of its lines, with the keys and defaults of a `strand`.
        strand: Option<Cord>,
        /// What a `solid` is filled with. Its skin is a cloth, with the keys below. With a `solid.material`, its `stretch` and `bend` default to 0. What is `rigid` takes only the `density`, which is then 1,000 by default.
        solid: Option<Filling>,
        /// The direction of the threads in the scene, laid onto each face. Left out, they follow the
        /// file's UVs. With none they follow y, or x on a level face.
        grain: Option<Coordinates> = shift(),
        /// The [pressure](#pressure) inside a `cloth`, above the outside. It must then be closed.
        pressure: Option<f64> = unit("Pa"),
        ..playing: Playing,
        ..fabric: Fabric,
        ..inert: Inert,
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Mesh {
    keys: Keys,
    #[serde(skip)]
    welded: Welded,
    #[serde(skip)]
    provenance: Option<Provenance>,
    #[serde(skip)]
    playback: Option<Arc<Playback>>,
}

impl Mesh {
    /// Whether each face of its file, and then each segment, is in its `groups`.
    fn chosen(&self, mesh: &crate::import::Mesh) -> Result<Vec<bool>, Fault> {
        let mut chosen = vec![self.keys.groups.is_none(); mesh.faces.len() + mesh.segments.len()];
        for (item, name) in self.keys.groups.iter().flatten().enumerate() {
            let elements =
                mesh.groups.named(name).map_err(|fault| fault.at("groups").item(item))?;
            elements.for_each(|element| chosen[element] = true);
        }
        Ok(chosen)
    }

    fn not_closed(&self, cause: &str) -> Fault {
        let (purpose, advice, key) = match self.keys.role {
            Use::Cloth => ("hold a `pressure`", "mend the file, or remove this key", "pressure"),
            Use::Rigid => ("be `rigid`", "mend the file, or use `cloth`", "role"),
            _ => ("be a `solid`", "mend the file, or use `cloth`", "role"),
        };
        let problem = format!("`{}` is not closed, so it cannot {purpose}", self.keys.file);
        Fault::new(problem, advice).at(key).note(cause)
    }

    /// Makes a rigid body of an object that has its particles. Any lines are part of it, and weigh nothing.
    fn make_rigid<const D: usize>(&self, object: &mut Object<D>) -> Result<(), Fault> {
        let (Self { keys, welded, .. }, part) = (self, &mut object.part);
        sheet::add_bare(part, welded.triangles.clone());
        welded.segments.iter().for_each(|&ends| sheet::add_side(part, ends));
        let filling = keys.solid.clone().map_or_else(check::defaults, Ok)?;
        let solids = filling.solids(part).map_err(|side| self.open_at(side))?;
        let corners =
            |face: &[u32; 3]| std::array::from_fn(|k| part.particles[face[k] as usize].position);
        let moments = Moments::within(solids.iter().flat_map(|solid| &solid.faces).map(corners));
        let hull = solids.iter().flat_map(|solid| solid.outside()).copied().collect();
        keys.inert.finish(
            object,
            &moments,
            if filling.density > 0.0 { filling.density } else { WATER },
            hull,
        );
        Ok(())
    }

    /// The fault of a surface that does not have exactly two triangles on this `side`.
    fn open_at(&self, side: [u32; 2]) -> Fault {
        let Welded { triangles, skin, .. } = &self.welded;
        let has_side = |&triangle: &u32| weld::sides(triangles[triangle as usize]).contains(&side);
        let sharing = Vec::from_iter((0..triangles.len() as u32).filter(has_side));
        let cause = if sharing.len() == 1 { "there is a hole beside" } else { "one side joins" };
        let faces = skin.name_faces(sharing.into_iter()).unwrap_or_default();
        self.not_closed(&format!("{cause} {faces}; each side needs exactly two faces"))
    }
}

impl Parameters for Mesh {
    fn schema() -> Schema {
        Keys::schema()
    }
}

impl ObjectKind for Mesh {
    const ROLE: Role = Role::Body;
    const ONLY_DIMENSION: Option<usize> = Some(3);

    fn role(&self) -> Role {
        match self.keys.role {
            Use::Fixed => Role::Outline,
            Use::Rigid => Role::Rigid,
            _ => Role::Body,
        }
    }

    fn reconcile(&mut self, has: &dyn Fn(&[&str]) -> bool) -> Result<(), Fault> {
        let Keys { solid, fabric, role, inert, pressure, .. } = &mut self.keys;
        if pressure.is_some() && *role != Use::Cloth {
            return Err(Fault::meaningless("pressure", "it is for `role = \"cloth\"`"));
        }
        if fabric.tear_strain.is_some() && matches!(role, Use::Solid | Use::Rigid) {
            return Err(Fault::meaningless("tear_strain", "it is for `role = \"cloth\"`"));
        }
        if *role == Use::Rigid {
            if let Some(key) = ["fps", "delay", "repeat"].into_iter().find(|key| has(&[key])) {
                return Err(Fault::meaningless(
                    key,
                    "what is `rigid` does not deform; use `role = \"fixed\"`",
                ));
            }
            if has(&["density"]) {
                return Err(Fault::meaningless(
                    "density",
                    "that is for a cloth; give `solid.density` or `mass`",
                ));
            }
            inert.check(has, &["solid", "density"])?;
        } else if let Some(key) = Inert::KEYS.into_iter().find(|key| has(&[key])) {
            return Err(Fault::meaningless(key, "it is for `role = \"rigid\"`"));
        }
        // A cloth's stiffness would outweigh that of a small jelly.
        if *role == Use::Solid && has(&["solid", "material"]) && !has(&["material"]) {
            let own = [("stretch", &mut fabric.stretch), ("bend", &mut fabric.bend)];
            own.into_iter().filter(|it| !has(&[it.0])).for_each(|it| *it.1 = 0.0);
        }
        solid.as_ref().map_or(Ok(()), |filling| filling.check(has))
    }

    fn load(&mut self, context: &Context) -> Result<Vec<String>, Fault> {
        let Keys { file, scale, up, .. } = &self.keys;
        let (mesh, mut warnings) = context.mesh(file).map_err(|fault| fault.at("file"))?;
        let turn = self.keys.rotation.map(|it| rigid::rotation(Some(it)));
        let (placing, clip) = (
            Placing { scale: *scale, is_z_up: *up == Up::Z, turn },
            self.keys.playing.clip(mesh.clone())?,
        );
        let placed = |vertices: Vec<Vector<3>>| {
            Vec::from_iter(vertices.into_iter().map(|it| placing.apply(it)))
        };
        let plays = clip.moves()
            && (self.keys.role == Use::Fixed
                || (self.keys.role != Use::Rigid && self.keys.playing.is_given()));
        let (positions, courses) = (placed(clip.start()), plays.then(|| placed(clip.courses())));
        let courses = courses.as_ref().unwrap_or(&positions);
        // An offset can bring back into the world what is up to twice its size away.
        let is_far =
            |position: &Vector<3>| !position.0.iter().all(|at| at.abs() <= 2.0 * WORLD_SIZE);
        if let Some(vertex) = positions.iter().position(is_far).or(courses.iter().position(is_far))
        {
            let problem =
                format!("vertex {} of `{file}` is past the limit of {WORLD_SIZE:e} m", vertex + 1);
            return Err(Fault::new(problem, "use a smaller `scale`").at("scale"));
        }
        let is_solid = matches!(self.keys.role, Use::Solid | Use::Rigid);
        self.welded = Welded::new(&mesh, [&positions, courses], &self.chosen(&mesh)?, is_solid);
        if self.welded.points.is_empty() {
            let advice =
                format!("at this `scale`, every face and line is under {MIN_LENGTH:e} m across");
            return Err(Fault::new(format!("nothing is left of `{file}`"), advice).at("file"));
        }
        self.welded.skin.file.clone_from(file);
        let unplayed = self.keys.playing.warning(&mesh).filter(|_| plays);
        warnings.extend(
            self.welded
                .warnings
                .iter()
                .chain(&unplayed)
                .map(|warning| format!("`{file}`: {warning}")),
        );
        let particles = std::mem::take(&mut self.welded.particles);
        let mut vertices = vec![0; self.welded.points.len()];
        for (vertex, particle) in particles.iter().enumerate().rev() {
            particle.iter().for_each(|&it| vertices[it as usize] = vertex as u32);
        }
        let (offset, rate) = (self.keys.offset.vector(), context.rate());
        self.playback = plays.then(|| Arc::new(Playback { clip, placing, offset, vertices, rate }));
        let moves = context.repair().into_iter().flat_map(|it| &it.moves);
        self.welded.points.iter_mut().zip(moves).for_each(|(point, &it)| *point += it);
        self.provenance = Some(Provenance::of_mesh(mesh, particles));
        Ok(warnings)
    }

    fn default_radius(&self) -> Option<f64> {
        let has_strands = self.role() == Role::Body && !self.welded.segments.is_empty();
        self.keys.strand.as_ref().filter(|_| has_strands)?.material().radius()
    }

    fn is_pliable(&self) -> bool {
        matches!(self.keys.role, Use::Cloth | Use::Solid)
    }

    fn size(&self) -> Size {
        let Welded { points, triangles, segments, .. } = &self.welded;
        let mut sides = Vec::from_iter(triangles.iter().copied().flat_map(weld::sides));
        sides.sort_unstable();
        sides.dedup();
        Size::new(points.len() as u64, (sides.len() + segments.len()) as u64)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        object.animation = self.playback.clone().map(|it| it as _);
        let (Self { keys, welded, .. }, part) = (self, &mut object.part);
        let positions = welded.points.iter().map(|point| point.resized() + keys.offset.vector());
        if keys.role == Use::Fixed {
            part.particles.extend(positions.map(Particle::fixed));
            sheet::add_fixed(part, welded.triangles.clone());
            lines::add_fixed(part, &welded.segments);
            return Ok(());
        }
        part.particles.extend(positions.map(|position| Particle::free(position, 0.0)));
        let has_inside = matches!(keys.role, Use::Solid | Use::Rigid) || keys.pressure.is_some();
        if has_inside && welded.triangles.is_empty() {
            return Err(self.not_closed("it has lines but no faces"));
        }
        if keys.role == Use::Rigid {
            return self.make_rigid(object);
        }
        let grain = keys.grain.as_ref().map_or(Ok(Vector::ZERO), |it| it.nonzero::<D>("grain"))?;
        let grains = |face: usize| [grain, welded.grains[face].resized()];
        sheet::add_fabric(part, welded.triangles.clone(), &keys.fabric, grains);
        if keys.role == Use::Solid {
            let filling = keys.solid.clone().map_or_else(check::defaults, Ok)?;
            filling.fill(part).map_err(|side| self.open_at(side))?;
        }
        let cord = keys.strand.clone().map_or_else(check::defaults, Ok)?;
        lines::add_strands(part, &welded.segments, cord.material());
        object.rod = cord.rod::<D>(false)?;
        if !welded.triangles.is_empty() {
            object.declare::<Membrane>();
        }
        let inflated = keys.pressure.map_or(Ok(()), |pascals| shell::inflate(object, pascals));
        inflated.map_err(|side| self.open_at(side))
    }

    fn provenance(&self) -> Option<Provenance> {
        self.provenance.clone()
    }

    fn skin(&self) -> Option<Skin> {
        Some(self.welded.skin.clone()).filter(|skin| !skin.corners.is_empty())
    }
}
