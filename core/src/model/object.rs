//! What a world is built from: a blueprint of objects, each with its particles and elements.

use std::sync::Arc;

use super::Script;
use crate::math::digest::Digest;
use crate::{Bend, Hinge, Link, Muscle, Solid};
use crate::{Controller, Force, Vector};

/// Everything needed to start a world, apart from its backend.
#[derive(Clone)]
#[non_exhaustive]
pub struct Blueprint<const D: usize> {
    /// m/s².
    pub gravity: Vector<D>,
    /// Ticks a second.
    pub rate: f64,
    /// Substeps a tick. With `None` the backend chooses at each tick.
    pub substeps: Option<u32>,
    /// Whether things that have come to rest stop being simulated until they are disturbed.
    pub sleep: bool,
    /// The objects. Their particles are numbered in this order.
    pub objects: Vec<Object<D>>,
    /// Forces other than gravity and elasticity.
    pub forces: Vec<Arc<dyn Force<D>>>,
}

impl<const D: usize> Default for Blueprint<D> {
    /// An empty world under Earth's gravity, at 60 ticks a second.
    fn default() -> Self {
        Self {
            gravity: Vector::axis(1) * -9.81,
            rate: 60.0,
            substeps: None,
            sleep: true,
            objects: Vec::new(),
            forces: Vec::new(),
        }
    }
}

/// One named thing in a blueprint.
#[derive(Clone)]
#[non_exhaustive]
pub struct Object<const D: usize> {
    /// What messages call it.
    pub name: String,
    /// How it touches others.
    pub surface: Surface,
    /// Its particles and elements, indexed from its own first particle.
    pub part: Part<D>,
    /// A solid, fixed shape.
    pub shape: Option<Shape<D>>,
    /// Groups of its particles that follow a script.
    pub handles: Vec<Handle<D>>,
    /// Moves the shape and every pinned particle that is in no handle.
    pub motion: Option<Script<D>>,
    /// Acts on the world at each tick.
    pub controller: Option<Arc<dyn Controller<D>>>,
    /// Whether it takes [`Command::Steer`](crate::Command::Steer), for its controller to follow.
    pub steerable: bool,
}

impl<const D: usize> Object<D> {
    /// An object with nothing in it yet.
    pub fn new(name: impl Into<String>, surface: Surface) -> Self {
        Self {
            name: name.into(),
            surface,
            part: Part::default(),
            shape: None,
            handles: Vec::new(),
            motion: None,
            controller: None,
            steerable: false,
        }
    }

    /// A digest of all about it that cannot change once it is in a world.
    pub(super) fn build(&self) -> u64 {
        let (Part { particles, links, muscles: _, bends, triangles, hinges, solids }, mut digest) =
            (&self.part, Digest::default());
        let traits = [self.controller.is_some(), self.steerable].map(usize::from);
        digest.integers(
            [particles.len(), links.len(), bends.len(), hinges.len(), solids.len()]
                .into_iter()
                .chain(traits)
                .map(|n| n as u64),
        );
        digest
            .vectors(particles.iter().flat_map(|particle| [particle.position, particle.velocity]));
        digest.integers(particles.iter().map(|particle| particle.pinned.into()));
        digest.numbers(
            links
                .iter()
                .flat_map(|link| [link.rest, link.collide.into()])
                .chain([self.surface.radius]),
        );
        let nodes = links
            .iter()
            .flat_map(|link| link.ends)
            .chain(bends.iter().flat_map(|bend| bend.particles));
        let nodes = nodes.chain(hinges.iter().flat_map(|hinge| hinge.particles));
        let faces = triangles.iter().chain(solids.iter().flat_map(|solid| &solid.faces));
        digest.integers(nodes.chain(faces.flatten().copied()).map(u64::from));
        digest.integers(
            format!("{:?}", (self.shape, &self.handles, &self.motion)).bytes().map(u64::from),
        );
        digest.finish()
    }
}

/// The contact properties of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Half the contact thickness, in metres. Only what never moves freely may have 0.
    pub radius: f64,
    /// Coulomb coefficient. A pair takes the geometric mean.
    pub friction: f64,
    /// Bounce, from 0 to 1. A pair takes the larger.
    pub restitution: f64,
}

impl Surface {
    /// A surface with these properties.
    pub fn new(radius: f64, friction: f64, restitution: f64) -> Self {
        Self { radius, friction, restitution }
    }
}

/// Particles and the elements between them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Part<const D: usize> {
    /// The particles.
    pub particles: Vec<Particle<D>>,
    /// Springs and rods.
    pub links: Vec<Link>,
    /// At most one for each spring.
    pub muscles: Vec<Muscle>,
    /// Bending joints. The middle particle of each must be linked to the other two.
    pub bends: Vec<Bend>,
    /// Faces, anticlockwise as seen from outside. Each side must be a link that collides. In 3D
    /// the whole face collides, from both sides.
    pub triangles: Vec<[u32; 3]>,
    /// Folding joints. The first particle of each must be linked to the other three.
    pub hinges: Vec<Hinge>,
    /// The insides of closed surfaces.
    pub solids: Vec<Solid>,
}

impl<const D: usize> Part<D> {
    /// Adds `offset` to the index of every particle in its elements.
    pub fn renumber(&mut self, offset: u32) {
        let Self { particles: _, links, muscles: _, bends, triangles, hinges, solids } = self;
        let faces =
            triangles.iter_mut().chain(solids.iter_mut().flat_map(|solid| &mut solid.faces));
        let indices = links
            .iter_mut()
            .flat_map(|link| &mut link.ends)
            .chain(bends.iter_mut().flat_map(|bend| &mut bend.particles))
            .chain(hinges.iter_mut().flat_map(|hinge| &mut hinge.particles))
            .chain(faces.flatten());
        indices.for_each(|index| *index += offset);
    }

    /// The same in `E` dimensions: z is dropped, or is 0.
    pub fn resized<const E: usize>(&self) -> Part<E> {
        let resized = |&Particle { position, velocity, mass, pinned }: &Particle<D>| Particle {
            position: position.resized(),
            velocity: velocity.resized(),
            mass,
            pinned,
        };
        Part {
            particles: self.particles.iter().map(resized).collect(),
            links: self.links.clone(),
            muscles: self.muscles.clone(),
            bends: self.bends.clone(),
            triangles: self.triangles.clone(),
            hinges: self.hinges.clone(),
            solids: self.solids.clone(),
        }
    }
}

/// A particle as it enters the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle<const D: usize> {
    /// Metres.
    pub position: Vector<D>,
    /// m/s. Ignored for a pinned particle.
    pub velocity: Vector<D>,
    /// Kilograms. Only a pinned particle may have 0.
    pub mass: f64,
    /// Whether forces and contacts leave it where it is.
    pub pinned: bool,
}

impl<const D: usize> Particle<D> {
    /// A free particle at rest.
    pub fn free(position: Vector<D>, mass: f64) -> Self {
        Self { position, velocity: Vector::ZERO, mass, pinned: false }
    }

    /// A massless, pinned particle, such as the corner of a wall.
    pub fn fixed(position: Vector<D>) -> Self {
        Self { pinned: true, ..Self::free(position, 0.0) }
    }
}

/// A solid that nothing enters. Gaps are measured from its surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape<const D: usize> {
    /// The half-space behind a plane.
    Plane {
        /// Any point on the plane.
        point: Vector<D>,
        /// Points out of the solid. Its length does not matter.
        normal: Vector<D>,
    },
    /// A ball, or a disc in 2D.
    Sphere {
        /// Its centre.
        center: Vector<D>,
        /// Its radius, in metres.
        radius: f64,
    },
}

impl<const D: usize> Shape<D> {
    /// The same in `E` dimensions: z is dropped, or is 0.
    pub fn resized<const E: usize>(self) -> Shape<E> {
        match self {
            Self::Plane { point, normal } => {
                Shape::Plane { point: point.resized(), normal: normal.resized() }
            }
            Self::Sphere { center, radius } => Shape::Sphere { center: center.resized(), radius },
        }
    }

    /// The shape that is `share` of the way to `end`, which is a later place of this one.
    pub fn lerp(self, end: Self, share: f64) -> Self {
        match (self, end) {
            (Self::Plane { point, normal }, Self::Plane { point: to, normal: turned }) => {
                let normal = (normal * (1.0 - share) + turned * share).direction();
                Self::Plane { point: point.lerp(to, share), normal }
            }
            (Self::Sphere { center, radius }, Self::Sphere { center: to, .. }) => {
                Self::Sphere { center: center.lerp(to, share), radius }
            }
            _ => self,
        }
    }

    /// The point that places it: a plane's point or a sphere's centre.
    #[inline]
    pub fn origin(&self) -> Vector<D> {
        match *self {
            Self::Plane { point, .. } => point,
            Self::Sphere { center, .. } => center,
        }
    }
}

/// Particles that follow a script together. They count as pinned.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Handle<const D: usize> {
    /// Indices within the object.
    pub particles: Vec<u32>,
    /// Their motion.
    pub script: Script<D>,
}

impl<const D: usize> Handle<D> {
    /// A handle on these particles.
    pub fn new(particles: Vec<u32>, script: Script<D>) -> Self {
        Self { particles, script }
    }
}
