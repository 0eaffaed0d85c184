//! Every change to a running world. Live runs and replays send the same commands.

use crate::{Part, Vector};

/// A change in world space, applied at the start of a tick. Particles go by their world index.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command<const D: usize> {
    /// Adds particles and elements to an object, if admission lets them in.
    Spawn {
        /// The object that they join, and whose surface they take.
        object: u32,
        /// Its elements use world indices, with the new particles numbered after the old ones.
        /// Each link and triangle must touch a new particle.
        part: Part<D>,
    },
    /// Moves a free particle at a set velocity, as if its mass were infinite, until it is released.
    Drive {
        /// The particle.
        particle: u32,
        /// m/s.
        velocity: Vector<D>,
    },
    /// Pulls a free particle towards a point by a damped, force-limited spring, until it is
    /// released. Sending it again moves the point.
    Grab {
        /// The particle.
        particle: u32,
        /// Where it is pulled to.
        target: Vector<D>,
        /// The most that the spring pulls, in newtons.
        max_force: f64,
    },
    /// Ends a drive or a grab.
    Release {
        /// The particle.
        particle: u32,
    },
    /// Strikes a free particle.
    Push {
        /// The particle.
        particle: u32,
        /// N·s.
        impulse: Vector<D>,
    },
    /// Changes the length at which a spring or rod is at rest. A new value wakes its ends. It has
    /// no effect on a muscle.
    SetRestLength {
        /// The link's index in the world.
        link: u32,
        /// Metres.
        length: f64,
    },
    /// Tells an object's controller how to move, until it is steered again. It moves nothing by
    /// itself.
    Steer {
        /// An object that is [`steerable`](crate::Object::steerable).
        object: u32,
        /// The wanted velocity, in m/s.
        velocity: Vector<D>,
    },
    /// Changes gravity, in m/s².
    SetGravity(Vector<D>),
}

impl<const D: usize> Command<D> {
    /// The same in `E` dimensions: z is dropped, or is 0.
    pub fn resized<const E: usize>(&self) -> Command<E> {
        match *self {
            Self::Spawn { object, ref part } => Command::Spawn { object, part: part.resized() },
            Self::Drive { particle, velocity } => {
                Command::Drive { particle, velocity: velocity.resized() }
            }
            Self::Grab { particle, target, max_force } => {
                Command::Grab { particle, target: target.resized(), max_force }
            }
            Self::Release { particle } => Command::Release { particle },
            Self::Push { particle, impulse } => {
                Command::Push { particle, impulse: impulse.resized() }
            }
            Self::SetRestLength { link, length } => Command::SetRestLength { link, length },
            Self::Steer { object, velocity } => {
                Command::Steer { object, velocity: velocity.resized() }
            }
            Self::SetGravity(gravity) => Command::SetGravity(gravity.resized()),
        }
    }
}
