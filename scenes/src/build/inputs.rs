//! The `[[input]]` tables: commands that a scene sends to its own world at set times.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use sinew_core::limits::WORLD_SIZE;
use sinew_core::{Command, Motor};

use super::Info;
use super::section::{self, Section};
use super::timetable::{Timed, Timetable};
use super::usage::Resource;
use crate::format::check;
use crate::format::document::Node;
use crate::limits::{MAX_REMOVED, MAX_TIME};
use crate::schema::{Coordinates, Parameters, ParticleIndex, Selection};
use crate::simulation::Removal;
use crate::{Context, Fault, Input, Role, Scene, SceneError, Schema, parameters};

type Reader = fn(&Node, &Schema, &Context) -> Result<Input, Fault>;

/// Each command's keys, and how to read them.
type Commands = BTreeMap<&'static str, (Schema, Reader)>;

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
    /// Runs a [winch](#winches) at the end of a strand, until it is sent again.
    struct Reel {
        /// How fast the strand is paid out. Below 0 it is taken in, and at 0 the winch stops.
        value: f64 = unit("m/s").at_least(-WORLD_SIZE).at_most(WORLD_SIZE),
        /// The name of the object.
        object: String,
        /// Which of its ends. It should be pinned or attached.
        particle: Selection<ParticleIndex> = default(0),
    }
}

parameters! {
    /// Changes the motor of a `hinge` or a `slider`, or gives it one.
    struct Drive {
        /// The name of the joint.
        joint: String,
        /// The speed of `a` against `b`, in rad/s or m/s.
        value: f64,
        /// The most that it gives, in N·m or N. At 0 the joint runs free. Left out, what the joint's table has, or no limit.
        strength: Option<f64> = at_least(0.0),
    }
}

impl Reel {
    fn input(&self, context: &Context) -> Result<Input, Fault> {
        let member = context.object(&self.object).map_err(|fault| fault.at("object"))?;
        let index = self.particle.resolve("particle", &context.candidates_of(member))?[0];
        let particle = member.particles.start + index;
        if !context.directory.is_end(particle) {
            return Err(Fault::invalid(
                "particle",
                format!("particle {index} is not the end of a strand"),
            ));
        }
        Ok(Input::Command(Command::Reel { particle, speed: self.value }))
    }
}

impl Drive {
    fn input(&self, context: &Context) -> Result<Input, Fault> {
        let joints = &context.directory.joints;
        let unknown =
            || Fault::unknown("joint", &self.joint, joints.keys().map(String::as_str)).at("joint");
        let entry = joints.get(&self.joint).ok_or_else(unknown)?;
        let most = entry
            .strength
            .ok_or_else(|| Fault::invalid("joint", "only a `hinge` or a `slider` has a motor"))?;
        let motor = Motor { speed: self.value, most: self.strength.unwrap_or(most) };
        Ok(Input::Command(Command::SetMotor { joint: entry.index, motor }))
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
    /// [Takes particles out](#removing) of the world, with every link, joint and face that they are part of.
    struct Remove {
        /// The name of the object.
        object: String,
        /// Which of its particles, with any that tears have split from those. Left out, all that it has by then, with any that it has fed.
        particles: Option<Selection> = fewest(1),
    }
}

parameters! {
    /// [Parts](#tearing-and-cutting) every strand, spring and sheet that a blade crosses.
    struct Cut {
        /// The blade: the two ends of a segment in 2D, and the three corners of a triangle in 3D.
        value: Vec<Coordinates> = place().fewest(2),
    }
}

impl Cut {
    fn input<const D: usize>(&self) -> Result<Input, Fault> {
        let shape = ["a segment with 2 ends", "a triangle with 3 corners"][D - 2];
        if self.value.len() != D {
            return Err(Fault::invalid("value", format!("in {D}D a blade is {shape}")));
        }
        let corners @ [a, b, c] = [0, 1, D - 1].map(|k| self.value[k].vector::<D>().resized::<3>());
        let size = if D == 2 { b - a } else { (b - a).cross(c - a) };
        if size.length() == 0.0 {
            let advice = ["its ends are in one place", "its corners are in one line"][D - 2];
            return Err(Fault::new("a blade with no size", advice).at("value"));
        }
        Ok(Input::Command(Command::Cut(corners)))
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

impl Remove {
    fn input(&self, context: &Context) -> Result<Input, Fault> {
        let member = context.object(&self.object).map_err(|fault| fault.at("object"))?;
        if member.role == Role::Solid {
            let advice = "it has no particles to remove; move it away with `motion`";
            return Err(Fault::invalid("object", advice));
        }
        let Some(particles) = &self.particles else {
            return Ok(Input::Remove(Removal::Object(member.index)));
        };
        let chosen = particles.resolve("particles", &context.candidates_of(member))?;
        if context.meter.charge(Resource::Removed, chosen.len() as u64) > MAX_REMOVED {
            let problem =
                format!("`remove` inputs that name more particles than the limit of {MAX_REMOVED}");
            return Err(Fault::new(problem, "name each particle once").at("particles"));
        }
        let chosen = chosen.into_iter().map(|index| member.particles.start + index);
        Ok(Input::Remove(Removal::Particles(chosen.collect())))
    }
}

pub(crate) fn commands<const D: usize>() -> Commands {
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
    let remove: Reader =
        |table, schema, context| check::read::<Remove>(table, schema, D)?.input(context);
    let reel: Reader =
        |table, schema, context| check::read::<Reel>(table, schema, D)?.input(context);
    let motor: Reader =
        |table, schema, context| check::read::<Drive>(table, schema, D)?.input(context);
    let cut: Reader = |table, schema, _| check::read::<Cut>(table, schema, D)?.input::<D>();
    BTreeMap::from([
        ("cut", (Cut::schema(), cut)),
        ("reel", (Reel::schema(), reel)),
        ("motor", (Drive::schema(), motor)),
        ("remove", (Remove::schema(), remove)),
        ("set", (Set::schema(), set)),
        ("grab", (Grab::schema(), grab)),
        ("release", (Release::schema(), release)),
        ("push", (Push::schema(), push)),
        ("steer", (Steer::schema(), steer)),
        ("gravity", (Gravity::schema(), gravity)),
    ])
}

pub(super) fn read_all<const D: usize>(
    scene: &Scene,
    context: &Context,
) -> Result<Timetable, SceneError> {
    let mut timetable = Timetable::default();
    Section::numbered(scene, "input")?.each(|table, _| {
        timetable.put(timetable.tables(), read::<D>(table, context)?);
        Ok(())
    })?;
    Ok(timetable)
}

impl Info {
    /// Reads the inputs of another `scene`, as if they were among those of this one.
    pub fn inputs_of<const D: usize>(&self, scene: &Scene) -> Result<Vec<Input>, SceneError> {
        let mut context = Context::new(self.solver.rate, 0.0, &self.imports);
        context.directory = self.directory.clone();
        Ok(read_all::<D>(scene, &context)?.iter().map(|it| it.1.clone()).collect())
    }
}

pub(super) fn read<const D: usize>(table: &Node, context: &Context) -> Result<Timed, Fault> {
    static TIMING: LazyLock<Schema> = LazyLock::new(Timing::schema);
    static COMMANDS: [LazyLock<Commands>; 2] =
        [LazyLock::new(commands::<2>), LazyLock::new(commands::<3>)];
    let (schema, reader) = section::choose(table, "command", &COMMANDS[D - 2])?;
    check::known_keys(table, schema.keys().chain(TIMING.keys()).chain(["command"]))?;
    let Timing { at } = check::read(table, &TIMING, 0)?;
    let (input, usage) = context.meter.measure(|| reader(table, schema, context))?;
    Ok(Timed { tick: (at * context.rate()).round() as u64, input, usage })
}
