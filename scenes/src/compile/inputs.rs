//! The `[[input]]` tables: commands that a scene sends to its own world at set times.

use std::collections::BTreeMap;

use sinew_core::Command;

use super::section::{self, Section};
use crate::document::Node;
use crate::limits::MAX_TIME;
use crate::schema::{Coordinates, Parameters, ParticleIndex, check};
use crate::{Context, Fault, SceneError, Schema, parameters};

/// The commands for each tick, by the number of ticks run before it, in the order written.
pub(crate) type Timetable<const D: usize> = BTreeMap<u64, Vec<Command<D>>>;

type Reader<const D: usize> = fn(&Node, &Schema, &Context) -> Result<Command<D>, Fault>;

parameters! {
    /// The key that every input takes.
    pub(crate) struct Timing {
        /// When it is sent, rounded to the nearest tick.
        at: f64 = default(0.0).unit("s").at_least(0.0).at_most(MAX_TIME),
    }
}

parameters! {
    /// One free particle.
    struct Target {
        /// The name of the object.
        object: String,
        /// Which of its particles. It must not be pinned.
        particle: ParticleIndex = default(-1),
    }
}

parameters! {
    /// Pulls a particle towards a point with a damped spring, until it is released. Sending it
    /// again moves the point.
    struct Grab {
        /// The point.
        value: Coordinates = place(),
        /// The hardest that the spring pulls.
        max_force: f64 = default(100.0).unit("N").above(0.0),
        ..target: Target,
    }
}

parameters! {
    /// Lets go of a grabbed particle.
    struct Release {
        ..target: Target,
    }
}

parameters! {
    /// Strikes a particle.
    struct Push {
        /// The impulse.
        value: Coordinates = unit("N·s"),
        ..target: Target,
    }
}

parameters! {
    /// Tells a creature where to go, until it is steered again.
    struct Steer {
        /// The wanted velocity. A roller ignores the part along gravity, and brakes at zero.
        value: Coordinates = unit("m/s"),
        /// The name of the object.
        object: String,
    }
}

parameters! {
    /// Changes gravity.
    struct Gravity {
        /// The new gravity.
        value: Coordinates = unit("m/s²"),
    }
}

impl Target {
    /// The particle's index in the world.
    fn find(&self, context: &Context) -> Result<u32, Fault> {
        let particles =
            &context.object(&self.object).map_err(|fault| fault.at("object"))?.particles;
        let index = self.particle.resolve("particle", particles.len())?;
        if context.is_pinned(particles.start + index) {
            let advice = format!("particle {index} is pinned; move it with `motion` or `handles`");
            return Err(Fault::invalid("particle", advice));
        }
        Ok(particles.start + index)
    }
}

/// Each command's keys, and how to read them.
pub(crate) fn commands<const D: usize>() -> BTreeMap<&'static str, (Schema, Reader<D>)> {
    let grab: Reader<D> = |table, schema, context| {
        let Grab { value, max_force, target } = check::read(table, schema, D)?;
        Ok(Command::Grab { particle: target.find(context)?, target: value.vector(), max_force })
    };
    let release: Reader<D> = |table, schema, context| {
        let Release { target } = check::read(table, schema, D)?;
        Ok(Command::Release { particle: target.find(context)? })
    };
    let push: Reader<D> = |table, schema, context| {
        let Push { value, target } = check::read(table, schema, D)?;
        Ok(Command::Push { particle: target.find(context)?, impulse: value.vector() })
    };
    let steer: Reader<D> = |table, schema, context| {
        let Steer { value, object } = check::read(table, schema, D)?;
        let member = context.object(&object).map_err(|fault| fault.at("object"))?;
        if !member.steerable {
            let advice =
                format!("\"{object}\" cannot be steered; name a creature, such as a `roller`");
            return Err(Fault::invalid("object", advice));
        }
        Ok(Command::Steer { object: member.index, velocity: value.vector() })
    };
    let gravity: Reader<D> = |table, schema, _| {
        let Gravity { value } = check::read(table, schema, D)?;
        Ok(Command::SetGravity(value.vector()))
    };
    BTreeMap::from([
        ("grab", (Grab::schema(), grab)),
        ("release", (Release::schema(), release)),
        ("push", (Push::schema(), push)),
        ("steer", (Steer::schema(), steer)),
        ("gravity", (Gravity::schema(), gravity)),
    ])
}

pub(crate) fn read<const D: usize>(
    section: &Section<'_>,
    context: &Context,
) -> Result<Timetable<D>, SceneError> {
    let (commands, timing) = (commands::<D>(), Timing::schema());
    let mut timetable = Timetable::new();
    section.each(|table, _| {
        let (schema, reader) = section::choose(table, "command", &commands)?;
        check::known_keys(table, schema.keys().chain(timing.keys()).chain(["command"]))?;
        let Timing { at } = check::read(table, &timing, D)?;
        let tick = (at * context.rate()).round() as u64;
        timetable.entry(tick).or_default().push(reader(table, schema, context)?);
        Ok(())
    })?;
    Ok(timetable)
}
