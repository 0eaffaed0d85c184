//! What a plugin may know about the rest of the scene while it builds.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use sinew_core::{Joint, Object, Particle, Script, Vector};

use super::objects::ObjectInfo;
use super::repair::{Repair, Repairs};
use super::usage::{Meter, Resource};
use crate::import::{Drawing, Format, Geometry, Imports, Key, Mesh, Reading};
use crate::{Candidates, Fault, Provenance, Role};

/// The scene's settings and the objects built so far.
#[derive(Debug)]
pub struct Context {
    rate: f64,
    gravity: f64,
    pub(crate) directory: Arc<Directory>,
    /// While an object is being built again, its index. It and those after it are hidden.
    pub(crate) horizon: Option<usize>,
    pub(crate) meter: Meter,
    pub(crate) repairs: Arc<Repairs>,
    imports: Imports,
    /// The files that have been asked for.
    imported: RefCell<BTreeSet<Key>>,
}

/// The objects as they start.
#[derive(Clone, Debug, Default)]
pub(crate) struct Directory {
    pub members: BTreeMap<String, Member>,
    /// Once they have been built: each joint by its name, and the names in order.
    pub joints: BTreeMap<String, JointEntry>,
    pub joint_names: Vec<String>,
    /// The number of links at each particle, up to 2. It is 2 on a rigid body.
    degrees: Vec<u8>,
    /// Whether each particle is pinned.
    pinned: Vec<bool>,
    /// Where each starts.
    positions: Vec<Vector<3>>,
    /// That of each imported object, by its index.
    provenances: BTreeMap<u32, Provenance>,
    /// Each object's.
    surfaces: Vec<HostSurface>,
}

/// What something that follows an object, or grows from it, needs to know of that.
#[derive(Clone, Debug)]
pub(crate) struct HostSurface {
    pub faces: Vec<[u32; 3]>,
    pub radius: f64,
    /// Whether all of it is fixed to the ground, to one script or to an animation.
    pub is_fixed: bool,
    /// That script.
    script: Option<Box<Script<3>>>,
}

/// What an input needs to know of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointEntry {
    pub index: u32,
    /// If it may have a motor: the most that its table lets that give.
    pub strength: Option<f64>,
}

impl Directory {
    pub fn add_joints<const D: usize>(&mut self, joints: &[Joint<D>]) {
        for (joint, index) in joints.iter().zip(0..) {
            let strength =
                joint.has_axis().then(|| joint.motor.map_or(f64::INFINITY, |it| it.most));
            self.joints.insert(joint.name.clone(), JointEntry { index, strength });
            self.joint_names.push(joint.name.clone());
        }
    }

    /// Whether a particle starts as the end of a strand.
    pub fn is_end(&self, particle: u32) -> bool {
        self.degrees[particle as usize] == 1
    }

    /// How many particles the world starts with.
    pub fn particles(&self) -> usize {
        self.pinned.len()
    }
}

/// An object's place in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Its index among the objects.
    pub index: u32,
    /// The role of its kind.
    pub role: Role,
    /// The indices in the world of the particles that it starts with.
    pub particles: Range<u32>,
    /// Whether it takes the `steer` command.
    pub steerable: bool,
}

impl Context {
    pub(crate) fn new(rate: f64, gravity: f64, imports: &Imports) -> Self {
        let (imports, imported) = (imports.clone(), RefCell::default());
        let (directory, horizon, meter, repairs) = Default::default();
        Self { rate, gravity, directory, horizon, meter, repairs, imports, imported }
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The strength of gravity at the start, in m/s².
    pub fn gravity(&self) -> f64 {
        self.meter.charge(Resource::Gravity, 1);
        self.gravity
    }

    /// The object called `name`, or a fault that suggests the nearest name.
    pub fn object(&self, name: &str) -> Result<&Member, Fault> {
        let members = &self.directory.members;
        let is_built = |member: &Member| (member.index as usize) < self.objects();
        let names = members.iter().filter(|(_, member)| is_built(member));
        let unknown = || Fault::unknown("object", name, names.map(|(name, _)| name.as_str()));
        members.get(name).filter(|member| is_built(member)).ok_or_else(unknown)
    }

    /// The particles of an object that has been built, for a [`Selection`](crate::schema::Selection).
    pub fn candidates_of(&self, member: &Member) -> Candidates<'_> {
        let Range { start, end } = member.particles;
        let positions = Cow::Borrowed(&self.directory.positions[start as usize..end as usize]);
        let provenance = self.directory.provenances.get(&member.index);
        Candidates { positions, provenance, meter: &self.meter }
    }

    /// The surface of an object that has been built.
    pub(crate) fn surface_of(&self, member: &Member) -> &HostSurface {
        &self.directory.surfaces[member.index as usize]
    }

    /// Where its particles are once any script has put it in its first pose.
    pub(crate) fn start_of(&self, member: &Member) -> Vec<Vector<3>> {
        let (script, drawn) =
            (&self.surface_of(member).script, self.candidates_of(member).positions);
        drawn.iter().map(|&point| script.as_ref().map_or(point, |it| it.start_of(point))).collect()
    }

    /// What untangling has done to the object that is being built.
    pub(crate) fn repair(&self) -> Option<&Repair> {
        self.repairs.get(&(self.objects() as u32))
    }

    /// The [candidates](Self::candidates_of) among the particles of the object that is being built.
    pub fn candidates<const D: usize>(&self, particles: &[Particle<D>]) -> Candidates<'_> {
        let positions = particles.iter().map(|particle| particle.position.resized()).collect();
        Candidates { positions, provenance: None, meter: &self.meter }
    }

    /// The OBJ or glTF file, or the numbered files, at `path` from the scene, with a warning for each sort of thing that was left
    /// out of it. A recording keeps whatever is read this way.
    #[doc(hidden)]
    pub fn mesh(&self, path: &str) -> Result<(Arc<Mesh>, Vec<String>), Fault> {
        match self.import(path, Format::Mesh)? {
            Reading { geometry: Geometry::Mesh(mesh), warnings } => Ok((mesh, warnings)),
            _ => unreachable!("a file is kept under the format of its geometry"),
        }
    }

    /// The same for an SVG file.
    #[doc(hidden)]
    pub fn drawing(&self, path: &str) -> Result<(Arc<Drawing>, Vec<String>), Fault> {
        match self.import(path, Format::Svg)? {
            Reading { geometry: Geometry::Drawing(drawing), warnings } => Ok((drawing, warnings)),
            _ => unreachable!("a file is kept under the format of its geometry"),
        }
    }

    fn import(&self, path: &str, format: Format) -> Result<Reading, Fault> {
        let key = (path.to_owned(), format);
        let mut reading = self.imports.get(&key)?;
        reading.warnings.iter_mut().for_each(|warning| *warning = format!("`{path}`: {warning}"));
        self.imported.borrow_mut().insert(key);
        Ok(reading)
    }

    /// The files that have been asked for, and no way to read another.
    pub(crate) fn imported(&self) -> Imports {
        self.imports.closed_to(&self.imported.borrow())
    }

    /// How many objects have been built.
    pub(crate) fn objects(&self) -> usize {
        self.horizon.unwrap_or(self.directory.members.len())
    }

    pub(crate) fn is_pinned(&self, particle: u32) -> bool {
        self.directory.pinned[particle as usize]
    }

    pub(crate) fn add<const D: usize>(&mut self, object: &Object<D>, info: &ObjectInfo) {
        let Directory { members, degrees, pinned, positions, provenances, surfaces, .. } =
            Arc::make_mut(&mut self.directory);
        let (index, first) = (members.len() as u32, pinned.len() as u32);
        pinned.extend(object.part.particles.iter().map(|particle| particle.pinned));
        degrees.resize(pinned.len(), if object.rigid.is_some() { 2 } else { 0 });
        for end in object.part.links.iter().flat_map(|link| link.ends) {
            degrees
                .get_mut((first + end) as usize)
                .into_iter()
                .for_each(|it| *it = (*it + 1).min(2));
        }
        positions.extend(object.part.particles.iter().map(|particle| particle.position.resized()));
        provenances.extend(info.provenance.clone().map(|provenance| (index, provenance)));
        let is_fixed =
            object.part.particles.iter().all(|it| it.pinned) && object.handles.is_empty();
        let script = object.motion.as_ref().filter(|_| is_fixed).map(|it| Box::new(it.resized()));
        let (faces, radius) = (object.part.triangles.clone(), object.surface.radius);
        surfaces.push(HostSurface { faces, radius, is_fixed, script });
        let (role, particles) = (info.role, first..pinned.len() as u32);
        let member = Member { index, role, particles, steerable: object.steerable };
        members.insert(object.name.clone(), member);
    }
}
