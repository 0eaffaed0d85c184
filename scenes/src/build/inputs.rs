//! The `[[input]]` tables: commands that a scene sends to its own world at set times.

use std::collections::BTreeMap;

use sinew_core::Command;

use super::section::{self, Section};
use crate::format::check;
use crate::format::document::Node;
use crate::limits::{MAX_CHANGES, MAX_TIME};
use crate::schema::{Coordinates, Parameters, ParticleIndex, Selection};
use crate::{Context, Fault, Input, SceneError, Schema, parameters};

/// The commands for each tick, by the number of ticks run before it, in the order written.
pub(crate) type Timetable = BTreeMap<u64, Vec<Input>>;

type Reader = fn(&Node, &Schema, &Context) -> Result<Input, Fault>;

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
        particle: Selection<ParticleIndex> = default(-1),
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
        /// The wanted velocity. A roller ignores the part along gravity. At zero a roller brakes, and a jellyfish drifts.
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

parameters! {
    /// Changes the scene in mid-run: a material, a force or the solver, but no shape.
    struct Set {
        /// `KEY=VALUE`, as in an [override](#overrides).
        value: String,
    }
}

impl Target {
    /// The particle's index in the world.
    fn find(&self, context: &Context) -> Result<u32, Fault> {
        let member = context.object(&self.object).map_err(|fault| fault.at("object"))?;
        let index = self.particle.resolve("particle", &context.candidates_of(member))?[0];
        let particles = &member.particles;
        if context.is_pinned(particles.start + index) {
            let advice = format!("particle {index} is pinned; move it with `motion` or `handles`");
            return Err(Fault::invalid("particle", advice));
        }
        Ok(particles.start + index)
    }
}

/// Each command's keys, and how to read them.
pub(crate) fn commands<const D: usize>() -> BTreeMap<&'static str, (Schema, Reader)> {
    let grab: Reader = |table, schema, context| {
        let Grab { value, max_force, target } = check::read(table, schema, D)?;
        Ok(Input::Command(Command::Grab {
            particle: target.find(context)?,
            target: value.vector::<D>().resized(),
            max_force,
        }))
    };
    let release: Reader = |table, schema, context| {
        let Release { target } = check::read(table, schema, D)?;
        Ok(Input::Command(Command::Release { particle: target.find(context)? }))
    };
    let push: Reader = |table, schema, context| {
        let Push { value, target } = check::read(table, schema, D)?;
        Ok(Input::Command(Command::Push {
            particle: target.find(context)?,
            impulse: value.vector::<D>().resized(),
        }))
    };
    let steer: Reader = |table, schema, context| {
        let Steer { value, object } = check::read(table, schema, D)?;
        let member = context.object(&object).map_err(|fault| fault.at("object"))?;
        if !member.steerable {
            let advice =
                format!("\"{object}\" cannot be steered; name a creature, such as a `roller`");
            return Err(Fault::invalid("object", advice));
        }
        Ok(Input::Command(Command::Steer {
            object: member.index,
            velocity: value.vector::<D>().resized(),
        }))
    };
    let gravity: Reader = |table, schema, _| {
        let Gravity { value } = check::read(table, schema, D)?;
        Ok(Input::Command(Command::SetGravity(value.vector::<D>().resized())))
    };
    let set: Reader =
        |table, schema, _| Ok(Input::Set(check::read::<Set>(table, schema, D)?.value));
    BTreeMap::from([
        ("set", (Set::schema(), set)),
        ("grab", (Grab::schema(), grab)),
        ("release", (Release::schema(), release)),
        ("push", (Push::schema(), push)),
        ("steer", (Steer::schema(), steer)),
        ("gravity", (Gravity::schema(), gravity)),
    ])
}

/// Tries each `set` in turn with `change`, so that a scene does not run for an hour to a misprint.
pub(crate) fn dry_run(
    section: &Section<'_>,
    rate: f64,
    mut change: impl FnMut(&str) -> Result<(), SceneError>,
) -> Result<(), SceneError> {
    let mut sets = Vec::new();
    section.each(|table, _| {
        if let (Some("set"), Some(assignment)) = (table.text("command"), table.text("value")) {
            if sets.len() == MAX_CHANGES {
                let problem = format!("more `set` inputs than the limit of {MAX_CHANGES}");
                return Err(Fault::new(problem, "this is the first too many"));
            }
            sets.push((tick_of(table, rate)?, table, assignment));
        }
        Ok(())
    })?;
    sets.sort_by_key(|&(tick, ..)| tick);
    sets.into_iter().try_for_each(|(_, table, assignment)| {
        change(assignment).map_err(|error| {
            let fault = Fault::new(error.headline(), "this change cannot be made").at("value");
            section.scene.blame(table, &fault)
        })
    })
}

fn tick_of(table: &Node, rate: f64) -> Result<u64, Fault> {
    let Timing { at } = check::read(table, &Timing::schema(), 0)?;
    Ok((at * rate).round() as u64)
}

pub(crate) fn read<const D: usize>(
    section: &Section<'_>,
    context: &Context,
) -> Result<Timetable, SceneError> {
    let (commands, timing) = (commands::<D>(), Timing::schema());
    let mut timetable = Timetable::new();
    section.each(|table, _| {
        let (schema, reader) = section::choose(table, "command", &commands)?;
        check::known_keys(table, schema.keys().chain(timing.keys()).chain(["command"]))?;
        let tick = tick_of(table, context.rate())?;
        timetable.entry(tick).or_default().push(reader(table, schema, context)?);
        Ok(())
    })?;
    Ok(timetable)
}
