//! The commands that a program gives between ticks. Each is checked at once, and goes into the next tick.

use sinew_core::{Command, Item, Refusal, Vector};

use super::{Error, Input, Removal, Simulation};
use crate::Scene;

impl Simulation {
    /// Gives any command. A 2D scene ignores z. On an error, as with all commands, nothing is sent.
    ///
    /// A `Spawn` here numbers particles as the world does, so it must be the only one of its tick.
    pub fn send(&mut self, command: Command<3>) -> Result<(), Error> {
        if matches!(command, Command::Spawn { .. }) {
            self.spawns.require_none()?;
        }
        either!(&mut self.world, world => world.check(&command.resized()))?;
        self.spawns.is_closed |= matches!(command, Command::Spawn { .. });
        self.commands.push(command);
        Ok(())
    }

    /// Gives the `[[input]]` tables of some `text`, whatever their times.
    #[doc(hidden)]
    pub fn send_text(&mut self, text: &str) -> Result<(), Error> {
        let (scene, info) = (Scene::parse("send", text)?, self.info());
        let read = if self.dimension() == 2 {
            info.inputs_of::<2>(&scene)
        } else {
            info.inputs_of::<3>(&scene)
        };
        read?.into_iter().try_for_each(|input| match input {
            Input::Command(command) => self.send(command),
            Input::Set(assignment) => Ok(self.change(&assignment)?),
            Input::Remove(removal) => self.send(self.removal_of(&removal)),
        })
    }

    /// The [inputs](Self::inputs) of the last tick, and those that wait for the next. A snapshot has neither.
    #[doc(hidden)]
    pub fn traffic(&self) -> [Vec<Input>; 2] {
        let commands = self.commands.iter().cloned().map(Input::Command);
        [self.sent.clone(), self.changed.iter().cloned().chain(commands).collect()]
    }

    /// Gives those back to one that has just been [restored](Self::restore), with its changes already made.
    #[doc(hidden)]
    pub fn restore_traffic(&mut self, [sent, waiting]: [Vec<Input>; 2]) {
        self.sent = sent;
        for input in waiting {
            match input {
                Input::Command(command) => {
                    self.spawns.is_closed |= matches!(command, Command::Spawn { .. });
                    self.commands.push(command);
                }
                change => self.changed.push(change),
            }
        }
    }

    /// Strikes a free particle with an `impulse`, in N·s.
    pub fn push(&mut self, particle: u32, impulse: &[f64]) -> Result<(), Error> {
        self.send(Command::Push { particle, impulse: self.vector(impulse)? })
    }

    /// Pulls a free particle towards `target` by a damped spring, with at most `max_force` newtons,
    /// until it is [released](Self::release). Grabbing it again moves the target.
    pub fn grab(&mut self, particle: u32, target: &[f64], max_force: f64) -> Result<(), Error> {
        self.send(Command::Grab { particle, target: self.vector(target)?, max_force })
    }

    /// Moves a free particle at a `velocity`, as if its mass were infinite, until it is
    /// [released](Self::release).
    pub fn drive(&mut self, particle: u32, velocity: &[f64]) -> Result<(), Error> {
        self.send(Command::Drive { particle, velocity: self.vector(velocity)? })
    }

    /// Ends a grab or a drive.
    pub fn release(&mut self, particle: u32) -> Result<(), Error> {
        self.send(Command::Release { particle })
    }

    /// Tells a creature the `velocity` to go at, until it is steered again.
    pub fn steer(&mut self, object: &str, velocity: &[f64]) -> Result<(), Error> {
        self.send(Command::Steer { object: self.object(object)?, velocity: self.vector(velocity)? })
    }

    /// Changes the length, in metres, at which a spring or rod is at rest.
    pub fn set_rest_length(&mut self, link: u32, length: f64) -> Result<(), Error> {
        self.send(Command::SetRestLength { link, length })
    }

    /// Changes gravity, in m/s².
    pub fn set_gravity(&mut self, gravity: &[f64]) -> Result<(), Error> {
        self.send(Command::SetGravity(self.vector(gravity)?))
    }

    /// Takes particles or elements out for good, with all that needs them. Nothing is renumbered.
    pub fn remove(&mut self, items: impl IntoIterator<Item = Item>) -> Result<(), Error> {
        self.send(Command::Remove(items.into_iter().collect()))
    }

    /// Parts every strand, spring and sheet that a `blade` crosses. That is the two ends of a segment in 2D, and the three corners of a
    /// triangle in 3D.
    pub fn cut(&mut self, blade: &[&[f64]]) -> Result<(), Error> {
        if blade.len() != self.dimension() {
            let cause = format!("a blade needs {} points, not {}", self.dimension(), blade.len());
            return Err(Refusal::new(&[], cause).into());
        }
        let [a, b, c] = [0, 1, blade.len() - 1].map(|k| self.vector(blade[k]));
        self.send(Command::Cut([a?, b?, c?]))
    }

    /// The command that names all that a `removal` takes now.
    pub(super) fn removal_of(&self, removal: &Removal) -> Command<3> {
        let particles = match removal {
            Removal::Object(object) => self.particles_of(*object).collect(),
            Removal::Particles(named) => self.with_copies(named),
        };
        Command::Remove(particles.into_iter().map(Item::Particle).collect())
    }

    pub(super) fn vector(&self, numbers: &[f64]) -> Result<Vector<3>, Error> {
        self.require_dimension(numbers.len())?;
        Ok(Vector(std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0.0))))
    }

    pub(super) fn require_dimension(&self, found: usize) -> Result<(), Error> {
        let expected = self.dimension();
        if found == expected { Ok(()) } else { Err(Error::WrongDimension { expected, found }) }
    }
}
