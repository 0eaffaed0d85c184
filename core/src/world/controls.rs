//! Applies commands, for the world's caller and for controllers alike.

use std::ops::Range;
use std::sync::Arc;

use super::edits::Edits;
use super::state::Manipulator;
use crate::limits::{MIN_LENGTH, WORLD_SIZE};
use crate::model::validate::{Verdict, in_world, is_amount, require};
use crate::{Command, Item, Model, Refusal, RefusalKind, State, Vector};

/// A controller's view of the world at the start of a tick, and its way to change it.
pub struct Controls<'a, const D: usize> {
    pub(super) model: &'a mut Arc<Model<D>>,
    pub(super) state: &'a mut State<D>,
    pub(super) object: u32,
    pub(super) edits: Edits<'a, D>,
    pub(super) stalled: Vec<[u32; 2]>,
}

impl<const D: usize> Controls<'_, D> {
    /// The object that the controller belongs to.
    pub fn object(&self) -> u32 {
        self.object
    }

    /// The particles that the object was built with, by their index in the world.
    pub fn particles(&self) -> Range<u32> {
        self.model.extents[self.object as usize].particles.clone()
    }

    /// The links that the object was built with, by their index in the world.
    pub fn links(&self) -> Range<u32> {
        self.model.extents[self.object as usize].links.clone()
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
    #[inline(never)]
    pub fn apply(&mut self, command: &Command<D>) -> Result<(), Refusal> {
        self.vet(command)?;
        match *command {
            Command::Spawn { object, ref part } => {
                let addition = self.try_spawn(object, part)?;
                self.keep_spawned(addition, part);
            }
            Command::Remove(ref items) => {
                let removal = self.try_removal(items)?;
                self.keep_removed(removal);
            }
            Command::Cut(corners) => self.cut(corners),
            Command::Drive { particle, velocity } => {
                self.manipulate(particle, Some(Manipulator::Drive { velocity }));
            }
            Command::Grab { particle, target, max_force } => {
                self.manipulate(
                    particle,
                    Some(Manipulator::MouseSpring { target, max_force, offset: Vector::ZERO }),
                );
            }
            Command::GrabAt { particle, offset, target, max_force } => {
                self.manipulate(
                    particle,
                    Some(Manipulator::MouseSpring { target, max_force, offset }),
                );
            }
            Command::SetMotor { joint, motor } => self.set_motor(joint, motor),
            Command::Reel { particle, speed } => self.reel(particle, speed),
            Command::Release { particle } => self.manipulate(particle, None),
            Command::Push { particle, impulse } => {
                self.wake([particle]);
                self.state.velocities[particle as usize] = self.pushed(particle, impulse);
                if !(self.model.solids.is_empty() && self.model.rigids.is_empty()) {
                    self.state.pushes.push((particle, impulse));
                }
            }
            Command::SetRestLength { link, length } => {
                let heirs = Vec::from_iter(self.model.lineage.heirs(Item::Link(link)));
                let whole = self.model.links[link as usize].rest;
                self.set_rest_length(link, length.abs());
                // What a tear has left of a link takes its share.
                for heir in heirs.into_iter().filter(|_| whole > 0.0) {
                    let share = self.model.links[heir as usize].rest / whole;
                    self.set_rest_length(heir, share * length.abs());
                }
            }
            // It wakes nothing: a controller runs while its object sleeps, and wakes it by acting.
            Command::Steer { object, velocity } => match self.find_steering(object) {
                Ok(index) => self.state.steering[index].1 = velocity,
                Err(index) => self.state.steering.insert(index, (object, velocity)),
            },
            Command::SetGravity(gravity) => {
                Arc::make_mut(self.model).gravity = gravity;
                self.state.warm.history.clear();
                self.wake(0..self.model.particle_count() as u32);
            }
        }
        Ok(())
    }

    /// Says whether a command would be refused, and changes nothing.
    pub(super) fn check(&mut self, command: &Command<D>) -> Result<(), Refusal> {
        self.vet(command)?;
        match *command {
            Command::Spawn { object, ref part } => {
                self.try_spawn(object, part).map(|it| self.unspawn(it))
            }
            Command::Remove(ref items) => self.try_removal(items).map(|it| self.unmark(&it)),
            _ => Ok(()),
        }
    }

    /// Whether a capsule of `radius` round the segment `ends` would touch nothing, apart from the
    /// `ignore`d particles and their edges and triangles.
    #[inline(never)]
    pub fn is_clear(&self, ends: [Vector<D>; 2], radius: f64, ignore: &[u32]) -> bool {
        self.obstruction(ends, radius, ignore).is_none()
    }

    /// An object that keeps such a capsule from being [clear](Self::is_clear), if any does.
    #[inline(never)]
    pub fn obstruction(&self, ends: [Vector<D>; 2], radius: f64, ignore: &[u32]) -> Option<u32> {
        self.edits.search.obstruction(self.model, self.state.placement(), (ends, radius), ignore)
    }

    /// Has the tick's report say that the controller waits for an `object` to get out of its way.
    pub fn wait_for(&mut self, object: u32) {
        self.stalled.push([self.object, object]);
    }

    /// Checks that what a command names exists, and that its numbers are fit.
    fn vet(&mut self, command: &Command<D>) -> Result<(), Refusal> {
        if let Command::Reel { particle, speed } = *command
            && speed != 0.0
            && self.model.size().has(Item::Particle(particle))
            && !self.is_end(particle)
        {
            return Err(Refusal::invalid(format!(
                "particle {particle} is not the end of a strand"
            )));
        }
        let model = &**self.model;
        let named = |object: u32| {
            model
                .names
                .get(object as usize)
                .ok_or_else(|| Refusal::missing(format!("object {object}")))
        };
        let exists =
            |item: Item| model.size().has(item).then_some(()).ok_or_else(|| Refusal::missing(item));
        match *command {
            Command::Spawn { object, .. } => {
                let name = named(object)?;
                if model.rigid_of(object).is_some() {
                    return Err(Refusal::of(
                        object,
                        name,
                        "nothing can be added to a rigid body".to_owned(),
                    ));
                }
            }
            Command::Reel { particle, .. } => exists(Item::Particle(particle))?,
            Command::SetMotor { joint, motor } => {
                let bond = model.joints.get(joint as usize);
                let it = &bond.ok_or_else(|| Refusal::missing(format!("joint {joint}")))?.joint;
                let verdict = if it.has_axis() {
                    motor.check()
                } else {
                    Err("only a hinge or a slider has a motor".to_owned())
                };
                verdict.map_err(|cause| Refusal::of_joint(joint, &it.name, cause))?;
            }
            Command::Remove(ref items) => items.iter().copied().try_for_each(exists)?,
            Command::Release { particle } if model.is_removed(particle) => {}
            Command::Release { particle }
            | Command::Drive { particle, .. }
            | Command::Grab { particle, .. }
            | Command::GrabAt { particle, .. }
            | Command::Push { particle, .. } => {
                exists(Item::Particle(particle))?;
                if model.pinned[particle as usize] {
                    let (kind, cause) = match model.is_removed(particle) {
                        true => (RefusalKind::Missing, "has been removed"),
                        false => (RefusalKind::Pinned, "is pinned"),
                    };
                    return Err(
                        Refusal::invalid(format!("particle {particle} {cause}")).with_kind(kind)
                    );
                }
            }
            Command::SetRestLength { link, .. } => exists(Item::Link(link))?,
            Command::Steer { object, .. } => {
                let name = named(object)?;
                return self.vet_numbers(command).map_err(|cause| Refusal::of(object, name, cause));
            }
            Command::SetGravity(_) | Command::Cut(_) => {}
        }
        self.vet_numbers(command).map_err(Refusal::invalid)
    }

    fn vet_numbers(&self, command: &Command<D>) -> Verdict {
        match *command {
            Command::Spawn { .. }
            | Command::Remove(_)
            | Command::Release { .. }
            | Command::SetMotor { .. } => {}
            Command::Cut(corners) => {
                require!(corners.into_iter().all(in_world), "a blade must be inside the world");
            }
            Command::Reel { speed, .. } => {
                require!(
                    speed.abs() <= WORLD_SIZE,
                    "a winch's speed must be at most {WORLD_SIZE} m/s"
                );
            }
            Command::GrabAt { particle, offset, target, max_force } => {
                require!(
                    self.model.rigid_at(particle).is_some(),
                    "particle {particle} is not on a rigid body"
                );
                require!(in_world(offset), "a grab's offset must be no larger than the world");
                return self.vet_numbers(&Command::Grab { particle, target, max_force });
            }
            Command::Drive { particle, velocity } => {
                require!(
                    self.model.rigid_at(particle).is_none(),
                    "a rigid body cannot be driven; grab it, or give it a motor"
                );
                require!(velocity.is_finite(), "a drive's velocity must be finite");
            }
            Command::Grab { target, max_force, .. } => {
                require!(in_world(target), "a grab's target must be inside the world");
                require!(is_amount(max_force), "a grab's force must be finite and not negative");
            }
            Command::Push { particle, impulse } => {
                require!(
                    self.pushed(particle, impulse).is_finite(),
                    "a push must leave a finite velocity"
                );
            }
            Command::SetRestLength { link, length } => {
                require!(
                    is_amount(length),
                    "the rest length of link {link} must be finite and not negative"
                );
                require!(
                    !self.model.links[link as usize].is_rod() || length >= MIN_LENGTH,
                    "link {link} is a rod, so its length must be at least {MIN_LENGTH} m"
                );
            }
            Command::Steer { object, velocity } => {
                require!(self.model.steerable[object as usize], "it cannot be steered");
                require!(velocity.is_finite(), "the velocity that it is steered at must be finite");
            }
            Command::SetGravity(gravity) => {
                require!(gravity.is_finite(), "gravity must be finite");
            }
        }
        Ok(())
    }

    fn set_rest_length(&mut self, link: u32, length: f64) {
        let old = std::mem::replace(&mut self.state.rest_lengths[link as usize], length);
        if old != length && self.model.links.is_live(link) {
            self.wake(self.model.links[link as usize].ends);
        }
    }

    fn pushed(&self, particle: u32, impulse: Vector<D>) -> Vector<D> {
        self.state.velocities[particle as usize] + impulse / self.model.mass[particle as usize]
    }

    /// Puts a manipulator on a particle, or with none takes it off.
    pub(super) fn manipulate(&mut self, particle: u32, manipulator: Option<Manipulator<D>>) {
        let manipulators = &mut self.state.manipulators;
        let found = manipulators.binary_search_by_key(&particle, |&(particle, _)| particle);
        if found.ok().map(|index| manipulators[index].1) != manipulator {
            let place = found.map_or_else(|index| index..index, |index| index..index + 1);
            manipulators.splice(place, manipulator.map(|manipulator| (particle, manipulator)));
            self.wake([particle]);
        }
    }

    pub(super) fn wake(&mut self, particles: impl IntoIterator<Item = u32>) {
        self.edits.islands.wake(self.state, particles);
    }

    fn find_steering(&self, object: u32) -> Result<usize, usize> {
        self.state.steering.binary_search_by_key(&object, |&(object, _)| object)
    }
}
