//! Every change to a running world. Live runs and replays send the same commands.

use super::tables::{Reader, Writer, index, vector};
use crate::{Field, Item, Motor, Part, Particle, Refusal, Subject, Vector};

/// A change in world space, applied at the start of a tick. Particles go by their world index.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command<const D: usize> {
    /// Adds particles and elements to an object, if admission lets them in.
    Spawn {
        /// The object that they join, and whose surface they take.
        object: u32,
        /// Its elements use world indices, with the new particles numbered after the old ones.
        /// They may join any particles, of any objects.
        part: Part<D>,
    },
    /// Takes things out for good, with all that needs them: a particle takes its links, and a link its
    /// edge, bends, hinges and triangles. No index changes. What has gone already is passed over.
    Remove(Vec<Item>),
    /// Parts every strand, spring and sheet that a blade crosses, after the tick's other commands. The blade is this triangle, or in
    /// 2D the segment between its first two corners.
    Cut([Vector<D>; 3]),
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
    /// The same at any point of a rigid body. It is released by its `particle`.
    GrabAt {
        /// Any particle of the body.
        particle: u32,
        /// From that to the point, with the body as it was drawn.
        offset: Vector<D>,
        /// Where the point is pulled to.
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
    /// Gives a hinge or a slider this motor.
    SetMotor {
        /// The joint's index.
        joint: u32,
        /// With no strength it lets the joint run free.
        motor: Motor,
    },
    /// Pays a strand out at one of its ends, or takes it in, until it is sent again.
    Reel {
        /// That end.
        particle: u32,
        /// m/s. Below 0 it takes the strand in.
        speed: f64,
    },
    /// Changes gravity, in m/s².
    SetGravity(Vector<D>),
}

impl<const D: usize> Command<D> {
    /// The same in `E` dimensions: z is dropped, or is 0.
    pub fn resized<const E: usize>(&self) -> Command<E> {
        match *self {
            Self::Spawn { object, ref part } => Command::Spawn { object, part: part.resized() },
            Self::Remove(ref items) => Command::Remove(items.clone()),
            Self::Cut(corners) => Command::Cut(corners.map(Vector::resized)),
            Self::Drive { particle, velocity } => {
                Command::Drive { particle, velocity: velocity.resized() }
            }
            Self::Grab { particle, target, max_force } => {
                Command::Grab { particle, target: target.resized(), max_force }
            }
            Self::GrabAt { particle, offset, target, max_force } => Command::GrabAt {
                particle,
                offset: offset.resized(),
                target: target.resized(),
                max_force,
            },
            Self::SetMotor { joint, motor } => Command::SetMotor { joint, motor },
            Self::Reel { particle, speed } => Command::Reel { particle, speed },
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

    /// The command as named tables, to be stored. The first is named for its kind.
    #[doc(hidden)]
    #[inline(never)]
    pub fn to_tables(&self) -> Vec<Field> {
        let mut tables = Writer::default();
        let mut head = |name: &str, numbers: &[f64], vector: &[f64]| {
            let values = [numbers, vector].concat();
            tables.add(name, Subject::World, values.len(), values, |row, x| row.number(x));
        };
        match *self {
            Self::Spawn { object, ref part } => {
                head("spawn", &[object.into()], &[]);
                tables.add(
                    "new particles",
                    Subject::World,
                    2 + 2 * D,
                    &part.particles,
                    |row, it| {
                        row.number(it.mass)
                            .number(it.pinned)
                            .vector(it.position)
                            .vector(it.velocity)
                    },
                );
                tables.add_elements(part);
                tables.0.retain(|table| !table.values.is_empty());
            }
            Self::Remove(ref items) => tables.add_items("remove", items.iter().copied()),
            Self::Cut(ref corners) => head("cut", &[], Vector::flatten(corners)),
            Self::Drive { particle, velocity } => head("drive", &[particle.into()], &velocity.0),
            Self::Grab { particle, target, max_force } => {
                head("grab", &[particle.into(), max_force], &target.0);
            }
            Self::GrabAt { particle, offset, target, max_force } => {
                head("grab at", &[particle.into(), max_force], &[target.0, offset.0].concat());
            }
            Self::SetMotor { joint, motor } => {
                head("motor", &[joint.into(), motor.speed, motor.most], &[])
            }
            Self::Reel { particle, speed } => head("reel", &[particle.into(), speed], &[]),
            Self::Release { particle } => head("release", &[particle.into()], &[]),
            Self::Push { particle, impulse } => head("push", &[particle.into()], &impulse.0),
            Self::SetRestLength { link, length } => {
                head("rest length", &[link.into(), length], &[])
            }
            Self::Steer { object, velocity } => head("steer", &[object.into()], &velocity.0),
            Self::SetGravity(gravity) => head("gravity", &[], &gravity.0),
        }
        tables.0
    }

    /// The command that [`Self::to_tables`] has stored. Only its form is checked.
    #[doc(hidden)]
    #[inline(never)]
    pub fn from_tables(tables: &[Field]) -> Result<Self, Refusal> {
        Self::read(Reader(tables)).map_err(Refusal::invalid)
    }

    fn read(tables: Reader<'_>) -> Result<Self, String> {
        let name = tables.0.first().map_or("", |table| &table.name);
        let head = |width: usize| tables.row(name, width);
        let aimed = || head(1 + D).and_then(|row| Ok((index(row[0])?, vector(&row[1..]))));
        Ok(match name {
            "spawn" => {
                let mut part = tables.elements()?;
                part.particles.extend(tables.any_rows("new particles", 2 + 2 * D)?.map(|row| {
                    let (position, velocity) = (vector(&row[2..]), vector(&row[2 + D..]));
                    Particle { position, velocity, mass: row[0], pinned: row[1] != 0.0 }
                }));
                Self::Spawn { object: index(head(1)?[0])?, part }
            }
            "remove" => Self::Remove(tables.items(name)?),
            "cut" => head(3 * D).map(|row| Self::Cut([0, 1, 2].map(|k| vector(&row[k * D..]))))?,
            "drive" => aimed().map(|(particle, velocity)| Self::Drive { particle, velocity })?,
            "grab" => {
                let row = head(2 + D)?;
                Self::Grab {
                    particle: index(row[0])?,
                    max_force: row[1],
                    target: vector(&row[2..]),
                }
            }
            "grab at" => {
                let row = head(2 + 2 * D)?;
                let [target, offset] = [2, 2 + D].map(|first| vector(&row[first..]));
                Self::GrabAt { particle: index(row[0])?, offset, target, max_force: row[1] }
            }
            "motor" => {
                let row = head(3)?;
                Self::SetMotor {
                    joint: index(row[0])?,
                    motor: Motor { speed: row[1], most: row[2] },
                }
            }
            "reel" => Self::Reel { particle: index(head(2)?[0])?, speed: head(2)?[1] },
            "release" => Self::Release { particle: index(head(1)?[0])? },
            "push" => aimed().map(|(particle, impulse)| Self::Push { particle, impulse })?,
            "rest length" => Self::SetRestLength { link: index(head(2)?[0])?, length: head(2)?[1] },
            "steer" => aimed().map(|(object, velocity)| Self::Steer { object, velocity })?,
            "gravity" => Self::SetGravity(vector(head(D)?)),
            _ => return Err(format!("there is no command called {name:?}")),
        })
    }
}
