//! What a world is built from: a blueprint of objects, each with its particles and elements.

use std::any::TypeId;
use std::sync::Arc;

use super::{Script, Size, validate};
use crate::elements::ElementKind;
use crate::math::digest::Digest;
use crate::{
    Animation, Bend, Controller, Element, ElementTable, Force, Hinge, Joint, Link, Part, Refusal,
    RefusalKind, Rigid, RodMaterial, Vector, Vessel,
};

/// The first [node](Object::node) that stands for a particle of another object.
pub(super) const FIRST_FOREIGN: u32 = 1 << 30;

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
    /// The greatest error that a tick may have, as a share. One with more is done again by stronger means.
    pub accuracy: f64,
    /// Whether things that have come to rest stop being simulated until they are disturbed.
    pub sleep: bool,
    /// The objects. Their particles are numbered in this order.
    pub objects: Vec<Object<D>>,
    /// What joins them.
    pub joints: Vec<Joint<D>>,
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
            accuracy: 0.01,
            sleep: true,
            objects: Vec::new(),
            joints: Vec::new(),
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
    /// Makes it a rigid body.
    pub rigid: Option<Rigid<D>>,
    /// How the strands that it is built with twist, and whether they are curved at rest.
    pub rod: RodMaterial,
    /// Groups of its particles that follow a script.
    pub handles: Vec<Handle<D>>,
    /// Moves the shape and every pinned particle that is in no handle.
    pub motion: Option<Script<D>>,
    /// Moves the same particles one by one, before any `motion`.
    #[doc(hidden)]
    pub animation: Option<Arc<dyn Animation<D>>>,
    /// The name of a fixed object that its other pinned particles move with. They may start on or inside that.
    pub follows: Option<String>,
    /// Acts on the world at each tick.
    pub controller: Option<Arc<dyn Controller<D>>>,
    /// Whether it takes [`Command::Steer`](crate::Command::Steer), for its controller to follow.
    pub steerable: bool,
    /// Whether its own parts collide with each other.
    pub self_collides: bool,
    /// Its closed surfaces that hold a pressure.
    #[doc(hidden)]
    pub vessels: Vec<Vessel<D>>,
    /// The elements that were [added](Self::add). They enter the world after every object.
    pub(super) ties: Part<D>,
    /// The object and the particle that each [node](Self::node) stands for.
    pub(super) foreign: Vec<(String, i64)>,
    pub(super) kinds: Vec<ElementKind<D>>,
}

impl<const D: usize> Object<D> {
    /// An object with nothing in it yet.
    pub fn new(name: impl Into<String>, surface: Surface) -> Self {
        Self {
            name: name.into(),
            surface,
            part: Part::default(),
            shape: None,
            rigid: None,
            rod: RodMaterial::default(),
            handles: Vec::new(),
            motion: None,
            animation: None,
            follows: None,
            controller: None,
            steerable: false,
            self_collides: true,
            vessels: Vec::new(),
            ties: Part::default(),
            foreign: Vec::new(),
            kinds: Vec::new(),
        }
    }

    /// Adds an element of any kind. Each of its nodes is one of this object's particles, or is from
    /// [`Self::node`].
    pub fn add<E: Element>(&mut self, element: E) {
        self.declare::<E>();
        self.ties.add(element);
    }

    /// A node for [`Self::add`] that stands for a particle of the `object` with this name. A negative
    /// `particle` counts from its end. A world is refused if there is no such particle.
    pub fn node(&mut self, object: &str, particle: i64) -> u32 {
        self.foreign.push((object.to_owned(), particle));
        FIRST_FOREIGN + self.foreign.len() as u32 - 1
    }

    /// Tells the world of a kind of element, so that commands may spawn it.
    pub fn declare<E: Element>(&mut self) {
        let own = [TypeId::of::<Link>(), TypeId::of::<Bend>(), TypeId::of::<Hinge>()];
        let mut known = own.into_iter().chain(self.kinds.iter().map(|kind| kind.id));
        if !known.any(|id| id == TypeId::of::<E>()) {
            self.kinds.push(ElementKind::of::<E>());
        }
    }

    /// Makes the checks of [`World::retune`](crate::World::retune) that need only this object and
    /// the `new` one that takes its place. The refusal has no object's index.
    #[doc(hidden)]
    #[inline(never)]
    pub fn check_change(&self, new: &Self) -> Result<(), Refusal> {
        let tables = Vec::from_iter(new.kinds.iter().copied().map(ElementTable::new));
        let refusal = validate::object(new, &Size::default(), &tables)
            .map_err(|cause| Refusal::of(0, &new.name, cause))
            .and_then(|()| {
                if self.build() == new.build() { Ok(()) } else { Err(reshaped(0, &self.name)) }
            });
        refusal.map_err(|refusal| Refusal { objects: Vec::new(), ..refusal })
    }

    /// A digest of all about it that cannot change once it is in a world.
    pub(super) fn build(&self) -> u64 {
        let mut digest = Digest::default();
        for part in [&self.part, &self.ties] {
            let Part { particles, links, muscles: _, bends, triangles, hinges, solids, others } =
                part;
            let counts = [particles.len(), links.len(), bends.len(), hinges.len(), solids.len()];
            digest.integers(counts.into_iter().chain([triangles.len()]).map(|n| n as u64));
            digest.vectors(particles.iter().flat_map(|it| [it.position, it.velocity]));
            digest.integers(particles.iter().map(|particle| particle.pinned.into()));
            digest.numbers(links.iter().flat_map(|link| [link.rest, link.collide.into()]));
            digest.integers(part.clone().nodes_mut().map(|node| u64::from(*node)));
            digest.integers(solids.iter().flat_map(|it| [it.cells.into(), it.lining as u64]));
            others.iter().for_each(|rows| digest.text(&format!("{} {}", rows.name, rows.len())));
        }
        let kinds = Vec::from_iter(self.kinds.iter().map(|kind| kind.name));
        let traits = (self.surface.radius, self.controller.is_some(), self.steerable, kinds);
        let motion = (self.shape, &self.rigid, &self.handles, &self.motion);
        digest.text(&format!("{:?}", (traits, motion, &self.foreign)));
        digest.integers((!self.self_collides).then_some(1));
        digest.numbers([self.rod.is_curved.into(), self.rod.twist_angle]);
        let animation = self.animation.as_ref().map(|it| it.identity());
        animation.iter().chain(&self.follows).for_each(|it| digest.text(it));
        digest.finish()
    }
}

/// The refusal of a change to what an object was built with.
pub(crate) fn reshaped(object: u32, name: &str) -> Refusal {
    let message = format!(
        "the shape, thickness, pins, starting motion and script of \"{name}\" cannot change during a run"
    );
    Refusal::new(&[object], message).with_kind(RefusalKind::Unchangeable)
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
