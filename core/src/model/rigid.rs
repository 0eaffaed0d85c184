//! Rigid bodies.
//!
//! A body's particles are its surface, which collides as any other does. Its pose is that of a [frame](Frame) of inner
//! nodes. In the filled world the surface keeps a small share of the mass, and the nodes are placed so that the two
//! together have the body's own centre and inertia. So sums over particles give its true momentum and energy.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use super::frame::Frame;
use super::kinematic::Carried;
use super::validate::{Verdict, in_world, require};
use super::{NONE, Object};
use crate::{Model, Particle, Rotation, Vector};

/// The share of the mass that stays on the surface, if the inertia allows.
const SURFACE_SHARE: f64 = 0.1;

/// What makes an object a rigid body. Its mass is that of its particles, and it is fixed if they are pinned.
///
/// With one particle it is a ball, and with two a capsule. Any more are the corners of a polygon in order, or of closed
/// surfaces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rigid<const D: usize> {
    /// Its centre of mass.
    pub centre: Vector<D>,
    /// The covariance of its mass: the mean of r rᵀ about that centre, in m².
    pub covariance: [Vector<D>; D],
    /// Its angular velocity at the start, in rad/s. In 2D that is about z.
    pub spin: Vector<3>,
    /// Those of its triangles that are open to the world, anticlockwise as seen from there.
    pub hull: Vec<[u32; 3]>,
}

impl<const D: usize> Rigid<D> {
    /// One that does not spin, and has no faces.
    pub fn new(centre: Vector<D>, covariance: [Vector<D>; D]) -> Self {
        Self { centre, covariance, spin: Vector::ZERO, hull: Vec::new() }
    }

    /// Checks it, as that of an `object`.
    pub(super) fn check(&self, object: &Object<D>) -> Verdict {
        let (part, count) = (&object.part, object.part.particles.len());
        require!(
            count > 0 && part.particles.iter().all(|it| it.pinned == part.particles[0].pinned),
            "a rigid body needs particles, which are all pinned or all free"
        );
        require!(
            object.handles.is_empty() && part.muscles.is_empty() && part.solids.is_empty(),
            "a rigid body has no handles, muscles or solids"
        );
        require!(
            part.bends.is_empty() && part.hinges.is_empty() && part.others.is_empty(),
            "a rigid body has no elements but its edges and faces"
        );
        require!(
            in_world(self.centre) && self.spin.is_finite(),
            "its centre must be in the world, and its spin finite"
        );
        require!(D == 3 || self.spin[0] == 0.0 && self.spin[1] == 0.0, "in 2D a spin is about z");
        require!(
            self.hull.as_flattened().iter().all(|&corner| (corner as usize) < count),
            "its hull names a particle that does not exist"
        );
        require!(
            self.covariance.iter().all(|row| row.is_finite())
                && Frame::new(self.centre, self.covariance, [0.0; D]).is_some(),
            "it is flat, so it has no inertia"
        );
        Ok(())
    }
}

/// Where a rigid body is, and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyMotion<const D: usize> {
    /// Its object.
    pub object: u32,
    /// Its centre of mass.
    pub position: Vector<D>,
    /// The velocity of that, in m/s.
    pub velocity: Vector<D>,
    /// Its turn from how it was drawn.
    pub rotation: Rotation,
    /// Its angular velocity in the world's axes, in rad/s. In 2D that is about z.
    pub spin: Vector<3>,
}

impl<const D: usize> BodyMotion<D> {
    /// A body's motion with these figures.
    pub fn new(
        object: u32,
        [position, velocity]: [Vector<D>; 2],
        rotation: Rotation,
        spin: Vector<3>,
    ) -> Self {
        Self { object, position, velocity, rotation, spin }
    }

    /// The same in `E` dimensions: z is dropped, or is 0.
    pub fn resized<const E: usize>(self) -> BodyMotion<E> {
        let Self { object, rotation, spin, .. } = self;
        BodyMotion::new(object, [self.position, self.velocity].map(Vector::resized), rotation, spin)
    }

    /// The velocity of the point of it that is at `place`.
    pub fn velocity_at(&self, place: Vector<D>) -> Vector<D> {
        self.velocity + self.spin.cross((place - self.position).resized()).resized()
    }
}

/// A rigid body in a model.
#[derive(Clone, Debug)]
pub struct RigidBody<const D: usize> {
    pub object: u32,
    pub particles: Range<u32>,
    /// Those of its frame, in a filled model. In any other it is empty.
    pub nodes: Range<u32>,
    pub shape: Arc<Rigid<D>>,
    pub frame: Frame<D>,
    pub mass: f64,
    /// The inertia tensor as drawn, and its inverse, both for a kilogram. In 2D each is alike about every axis.
    pub inertia: [Vector<3>; 3],
    pub inverse_inertia: [Vector<3>; 3],
    /// The metres from its centre to its farthest particle.
    pub reach: f64,
    /// The share of the mass that its particles keep in a filled model.
    pub surface_share: f64,
    /// Whether a joint holds it to a line or a point of something else, so that it cannot take a blow alone.
    pub is_mounted: bool,
}

impl<const D: usize> RigidBody<D> {
    /// That of an `object` which has been checked, and whose particles are numbered from `first`.
    pub(super) fn new(
        object: u32,
        first: u32,
        particles: &[Particle<D>],
        shape: &Rigid<D>,
    ) -> Self {
        let mass: f64 = particles.iter().map(|it| it.mass).sum();
        let (mut mean, mut moments) = (Vector::ZERO, [Vector::<D>::ZERO; D]);
        for particle in particles.iter().filter(|_| mass > 0.0) {
            let (arm, share) = (particle.position - shape.centre, particle.mass / mass);
            mean += arm * share;
            (0..D).for_each(|k| moments[k] += arm * (share * arm[k]));
        }
        let mut surface_share = SURFACE_SHARE;
        let frame = loop {
            let (inner, own) = (1.0 - surface_share, &shape.covariance);
            let shift = mean * (-surface_share / inner);
            let left =
                from_fn(|k| (own[k] - moments[k] * surface_share) / inner - shift * shift[k]);
            match Frame::new(shape.centre + shift, left, [0.0; D]) {
                Some(frame) => break frame,
                None => surface_share *= 0.25,
            }
        };
        let trace: f64 = (0..D).map(|k| shape.covariance[k][k]).sum();
        let inertia: [Vector<3>; 3] = from_fn(|k| match D {
            2 => Vector::axis(k) * trace,
            _ => Vector::axis(k) * trace - shape.covariance[k].resized(),
        });
        let volume = inertia[0].dot(inertia[1].cross(inertia[2]));
        let distances = particles.iter().map(|it| (it.position - shape.centre).length());
        Self {
            object,
            particles: first..first + particles.len() as u32,
            nodes: 0..0,
            shape: Arc::new(shape.clone()),
            frame,
            mass,
            inertia,
            inverse_inertia: from_fn(|k| inertia[(k + 1) % 3].cross(inertia[(k + 2) % 3]) / volume),
            reach: distances.fold(0.0, f64::max),
            surface_share,
            is_mounted: false,
        }
    }

    pub fn is_ball(&self) -> bool {
        self.particles.len() == 1
    }

    /// Its particles, and then its nodes.
    pub fn members(&self) -> impl Iterator<Item = u32> + Clone + use<D> {
        self.particles.clone().chain(self.nodes.clone())
    }

    /// Its nodes' part of an array of a filled model.
    pub fn of_nodes<'a, T>(&self, values: &'a [T]) -> &'a [T] {
        &values[self.nodes.start as usize..self.nodes.end as usize]
    }

    /// From the positions and velocities of its nodes alone.
    pub fn motion(&self, positions: &[Vector<D>], velocities: &[Vector<D>]) -> BodyMotion<D> {
        let (rotation, centre) = (self.frame.rotation(positions), self.shape.centre);
        let of_centre = [positions, velocities].map(|it| self.frame.blend(centre, it));
        BodyMotion::new(self.object, of_centre, rotation, self.frame.spin(&rotation, velocities))
    }

    /// The change of spin that an angular `impulse` makes, both in its own axes.
    #[inline]
    pub fn spin_from(&self, impulse: Vector<3>) -> Vector<3> {
        Vector(self.inverse_inertia.map(|row| row.dot(impulse))) / self.mass
    }

    /// The velocity, and the spin in its own axes, that have the momenta of some velocities of its members. It is turned by
    /// `rotation`, and the model is filled.
    pub fn fit(
        &self,
        model: &Model<D>,
        rotation: &Rotation,
        velocity: impl Fn(usize) -> Vector<D>,
    ) -> (Vector<D>, Vector<3>) {
        let (mut linear, mut angular) = (Vector::ZERO, Vector::ZERO);
        for i in self.members().map(|i| i as usize) {
            let (momentum, arm) =
                (velocity(i) * model.mass[i], model.rest_positions[i] - self.shape.centre);
            linear += momentum;
            angular += arm.resized().cross(rotation.undo(momentum.resized()));
        }
        (linear / self.mass, self.spin_from(angular))
    }

    /// No more than the kilograms that a pull moves at a `point`, as drawn.
    pub(crate) fn pulled_mass(&self, point: Vector<D>) -> f64 {
        let arm = (point - self.shape.centre).resized::<3>();
        let moments = (0..D).map(|k| arm.cross(Vector::axis(k)));
        1.0 / moments.fold(1.0 / self.mass, |sum, it| sum + it.dot(self.spin_from(it)))
    }
}

impl<const D: usize> Model<D> {
    /// The rigid body that a particle or an inner node is part of.
    #[inline]
    #[doc(hidden)]
    pub fn rigid_at(&self, node: u32) -> Option<&RigidBody<D>> {
        self.rigids.get(*self.rigid.get(node as usize)? as usize)
    }

    /// The rigid body that an object is.
    #[doc(hidden)]
    pub fn rigid_of(&self, object: u32) -> Option<&RigidBody<D>> {
        Some(&self.rigids[self.rigids.binary_search_by_key(&object, |it| it.object).ok()?])
    }

    /// Those that are neither fixed nor removed.
    #[doc(hidden)]
    pub fn free_rigids(&self) -> impl Iterator<Item = &RigidBody<D>> + Clone {
        self.rigids.iter().filter(|body| !self.pinned[body.particles.start as usize])
    }

    /// Says that some particles, which come after all others that have been named, are those of a body.
    pub(super) fn mark_rigid(&mut self, particles: Range<u32>, body: usize) {
        self.rigid.resize(particles.start as usize, NONE);
        self.rigid.resize(particles.end as usize, body as u32);
    }

    /// Adds the nodes of a frame to an `object`, with this much `mass` each. They are fixed to the `mount` if there is one.
    pub(super) fn add_frame(
        &mut self,
        object: u32,
        frame: &Frame<D>,
        mass: f64,
        mount: Option<u32>,
    ) -> Range<u32> {
        let first = self.particle_count() as u32;
        let node = |&arm: &Vector<D>| Particle {
            pinned: mount.is_some(),
            ..Particle::free(frame.origin + arm, mass)
        };
        self.add_particles(object, &Vec::from_iter(frame.arms[..=D].iter().map(node)));
        self.mark_inner(first);
        let nodes = first..self.particle_count() as u32;
        if let Some(script) = mount.and_then(|it| self.kinematics.get_mut(it as usize)) {
            let drawn = &self.rest_positions[first as usize..];
            let carried = |(particle, &drawn)| Carried { particle, drawn, vertex: 0 };
            script.particles.extend(nodes.clone().zip(drawn).map(carried));
            self.kinematic[first as usize..].fill(mount.unwrap_or(NONE));
        }
        nodes
    }

    /// Gives each rigid body its nodes, and most of its mass to those.
    pub(crate) fn fill_rigids(&mut self) {
        for index in 0..self.rigids.len() {
            let RigidBody { object, ref particles, frame, mass, surface_share, .. } =
                self.rigids[index];
            let mount = self.mount(particles.start);
            particles.clone().for_each(|i| self.mass[i as usize] *= surface_share);
            let each = mass * (1.0 - surface_share) / (D + 1) as f64;
            self.rigids[index].nodes = self.add_frame(object, &frame, each, mount);
            self.mark_rigid(self.rigids[index].nodes.clone(), index);
        }
    }
}
