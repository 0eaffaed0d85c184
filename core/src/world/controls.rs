//! Applies commands, for the world's caller and for controllers alike.

use std::ops::Range;

use super::sleep;
use crate::collision::geometry::{Bounds, piercing, point_triangle, segment_segment};
use crate::limits::MIN_LENGTH;
use crate::model::validate::{self, Verdict, in_world, is_amount, require};
use crate::safety::admission::{Entry, admit};
use crate::world::state::Manipulator;
use crate::{Command, Model, Part, Refusal, State, Vector};

/// A controller's view of the world at the start of a tick, and its way to change it.
pub struct Controls<'a, const D: usize> {
    pub(crate) model: &'a mut Model<D>,
    pub(crate) state: &'a mut State<D>,
    pub(crate) object: u32,
}

impl<const D: usize> Controls<'_, D> {
    /// The object that the controller belongs to.
    pub fn object(&self) -> u32 {
        self.object
    }

    /// The particles that the object was built with, by their index in the world.
    pub fn particles(&self) -> Range<u32> {
        self.model.spans[self.object as usize].particles.clone()
    }

    /// The links that the object was built with, by their index in the world.
    pub fn links(&self) -> Range<u32> {
        self.model.spans[self.object as usize].links.clone()
    }

    /// The velocity that the object was last steered at, or `None` if it never was.
    pub fn steering(&self) -> Option<Vector<D>> {
        self.find_steering(self.object).ok().map(|index| self.state.steering[index].1)
    }

    /// The model.
    pub fn model(&self) -> &Model<D> {
        self.model
    }

    /// The state.
    pub fn state(&self) -> &State<D> {
        self.state
    }

    /// Carries out a command at once, or refuses it and changes nothing.
    pub fn apply(&mut self, command: &Command<D>) -> Result<(), Refusal> {
        let outcome = match *command {
            Command::Spawn { object, ref part } => return self.spawn(object, part),
            Command::Drive { particle, velocity } => {
                self.manipulator(particle, Some(Manipulator::Drive { velocity }))
            }
            Command::Grab { particle, target, max_force } => {
                self.manipulator(particle, Some(Manipulator::MouseSpring { target, max_force }))
            }
            Command::Release { particle } => self.manipulator(particle, None),
            Command::Push { particle, impulse } => self.push(particle, impulse),
            Command::SetRestLength { link, length } => self.set_rest_length(link, length),
            Command::Steer { object, velocity } => return self.steer(object, velocity),
            Command::SetGravity(gravity) => self.set_gravity(gravity),
        };
        outcome.map_err(|cause| Refusal::new(&[], cause))
    }

    /// Whether a capsule of `radius` round the segment `ends` would touch nothing, apart from the
    /// `ignore`d particles and their edges and triangles.
    pub fn is_clear(&self, ends: [Vector<D>; 2], radius: f64, ignore: &[u32]) -> bool {
        let (model, at) = (&*self.model, self.state.placement());
        let bounds = Bounds::around(ends).grown(radius);
        let touches = |nodes: [u32; 2]| {
            let (other, extent) =
                (nodes.map(|node| at.at(node)), model.radius_of(nodes[0]) + at.solid(nodes[0]));
            Bounds::around(other).grown(extent).overlaps(&bounds)
                && !nodes.iter().any(|node| ignore.contains(node))
                && segment_segment(ends, other).distance < radius + extent
        };
        let obstacle_touches = |node: u32| match at.plane(node) {
            Some((point, normal)) => {
                ends.iter().any(|&end| normal.dot(end - point) < radius + model.radius_of(node))
            }
            None => touches([node; 2]),
        };
        let face_touches = |face: &[u32; 3]| {
            let (corners, range) =
                (face.map(|node| at.at(node)), radius + model.radius_of(face[0]));
            Bounds::around(corners).grown(range).overlaps(&bounds)
                && !face.iter().any(|node| ignore.contains(node))
                && (ends.iter().any(|&end| point_triangle(end, corners).distance < range)
                    || piercing(ends, corners, range).is_some())
        };
        !(model.edges.iter().any(|&edge| touches(edge))
            || model.faces().iter().any(face_touches)
            || (0..model.particle_count() as u32).any(|particle| touches([particle; 2]))
            || model.obstacle_nodes().any(obstacle_touches))
    }

    /// Runs a check on an object that may not exist, and names the object in its refusal.
    fn check_object(
        &self,
        object: u32,
        check: impl FnOnce(&Model<D>) -> Verdict,
    ) -> Result<(), Refusal> {
        let Some(name) = self.model.names.get(object as usize) else {
            return Err(Refusal::new(&[], format!("there is no object {object}")));
        };
        check(self.model).map_err(|cause| Refusal::new(&[object], format!("\"{name}\": {cause}")))
    }

    fn spawn(&mut self, object: u32, part: &Part<D>) -> Result<(), Refusal> {
        self.check_object(object, |model| {
            let (radius, size) = (model.surfaces[object as usize].radius, model.size());
            validate::part(part, radius, size, size.particles, &model.links)
        })?;
        let size = self.model.size();
        let cores = self.model.core.clone();
        self.model.add_part(object, part, 0);
        self.state.positions.extend(part.particles.iter().map(|particle| particle.position));
        if let Err(refusal) = admit(self.model, self.state.placement(), Entry::Spawned(size)) {
            self.model.truncate(size, cores);
            self.state.positions.truncate(size.particles);
            return Err(refusal);
        }
        self.state.grow(self.model, part.particles.iter());
        let joined = part.links.iter().flat_map(|link| link.ends);
        sleep::wake(self.state, joined.chain(part.bends.iter().flat_map(|bend| bend.particles)));
        Ok(())
    }

    fn require_free(&self, particle: u32) -> Verdict {
        match self.model.pinned.get(particle as usize) {
            Some(false) => Ok(()),
            Some(true) => Err(format!("particle {particle} is pinned")),
            None => Err(format!("there is no particle {particle}")),
        }
    }

    fn manipulator(&mut self, particle: u32, manipulator: Option<Manipulator<D>>) -> Verdict {
        self.require_free(particle)?;
        match manipulator {
            Some(Manipulator::Drive { velocity }) => {
                require!(velocity.is_finite(), "a drive's velocity must be finite");
            }
            Some(Manipulator::MouseSpring { target, max_force }) => {
                require!(in_world(target), "a grab's target must be inside the world");
                require!(is_amount(max_force), "a grab's force must be finite and not negative");
            }
            None => {}
        }
        let manipulators = &mut self.state.manipulators;
        let found = manipulators.binary_search_by_key(&particle, |&(particle, _)| particle);
        if found.ok().map(|index| manipulators[index].1) != manipulator {
            let place = found.map_or_else(|index| index..index, |index| index..index + 1);
            manipulators.splice(place, manipulator.map(|manipulator| (particle, manipulator)));
            sleep::wake(self.state, [particle]);
        }
        Ok(())
    }

    fn push(&mut self, particle: u32, impulse: Vector<D>) -> Verdict {
        self.require_free(particle)?;
        let i = particle as usize;
        let velocity = self.state.velocities[i] + impulse / self.model.mass[i];
        require!(velocity.is_finite(), "a push must leave a finite velocity");
        sleep::wake(self.state, [particle]);
        self.state.velocities[i] = velocity;
        Ok(())
    }

    fn set_rest_length(&mut self, index: u32, length: f64) -> Verdict {
        let Some(link) = self.model.links.get(index as usize) else {
            return Err(format!("there is no link {index}"));
        };
        require!(
            is_amount(length),
            "the rest length of link {index} must be finite and not negative"
        );
        require!(
            !link.is_rod() || length >= MIN_LENGTH,
            "link {index} is a rod, so its length must be at least {MIN_LENGTH} m"
        );
        if self.state.rest_lengths[index as usize] != length {
            self.state.rest_lengths[index as usize] = length.abs();
            sleep::wake(self.state, link.ends);
        }
        Ok(())
    }

    fn find_steering(&self, object: u32) -> Result<usize, usize> {
        self.state.steering.binary_search_by_key(&object, |&(object, _)| object)
    }

    /// It wakes nothing: a controller runs while its object sleeps, and wakes it by acting.
    fn steer(&mut self, object: u32, velocity: Vector<D>) -> Result<(), Refusal> {
        self.check_object(object, |model| {
            require!(model.steerable[object as usize], "it cannot be steered");
            require!(velocity.is_finite(), "the velocity that it is steered at must be finite");
            Ok(())
        })?;
        match self.find_steering(object) {
            Ok(index) => self.state.steering[index].1 = velocity,
            Err(index) => self.state.steering.insert(index, (object, velocity)),
        }
        Ok(())
    }

    fn set_gravity(&mut self, gravity: Vector<D>) -> Verdict {
        require!(gravity.is_finite(), "gravity must be finite");
        self.model.gravity = gravity;
        sleep::wake(self.state, 0..self.model.particle_count() as u32);
        Ok(())
    }
}
