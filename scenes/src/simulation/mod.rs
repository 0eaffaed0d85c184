//! A started scene: its world in either dimension, and the inputs still to be sent.
//!
//! Whatever is done to a simulation becomes an [`Input`] of a tick, so that the run can be replayed.

/// Evaluates the same expression on a world of either dimension.
macro_rules! either {
    ($any:expr, $world:ident => $body:expr) => {
        match $any {
            crate::AnyWorld::Two($world) => $body,
            crate::AnyWorld::Three($world) => $body,
        }
    };
}

mod changes;
mod commands;
mod error;
mod mechanisms;
mod queries;
mod spawn;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

pub use error::Error;
use sinew_core::{AnyProbe, BlowUp, Command, Executor, Profile, Refusal, Report, Snapshot, World};

use crate::build::{AnyBuild, Info, section};
use crate::plugin::revisions;
use crate::{Fault, Registry, Revisions, Scene, SceneError};

/// A world of either dimension.
#[derive(Clone)]
pub enum AnyWorld {
    /// A 2D world.
    Two(World<2>),
    /// A 3D world.
    Three(World<3>),
}

/// Something that is done to a simulation at the start of a tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// A command to the world. A 2D one ignores z.
    Command(Command<3>),
    /// A [change](Simulation::change) of the scene. It comes before the tick's commands.
    Set(String),
    /// A `remove` of a scene file. It is sent, and recorded, as the command that names each particle.
    #[doc(hidden)]
    Remove(Removal),
}

/// Particles that are not all known until the tick that removes them starts.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub enum Removal {
    /// All that an object has.
    Object(u32),
    /// These, and all that tears have split from them.
    Particles(Vec<u32>),
}

/// A running scene, in 2D or 3D.
///
/// A clone goes its own way from there, and gives the same bits for the same inputs. It shares all that
/// neither has changed, and the threads.
#[derive(Clone)]
pub struct Simulation {
    world: AnyWorld,
    /// The scene, with the changes made since the start as its last overrides.
    scene: Scene,
    loaded: Arc<Loaded>,
    start: Arc<Start>,
    /// The changes that have been made since the last tick.
    changed: Vec<Input>,
    /// The commands that have been given since then.
    commands: Vec<Command<3>>,
    spawns: spawn::Spawns,
    /// All that went into that tick.
    sent: Vec<Input>,
}

/// What the scene, as it is now, says that its world does not keep.
struct Loaded {
    build: AnyBuild,
    warnings: Vec<String>,
    revisions: Revisions,
}

/// A simulation before its first tick.
struct Start {
    /// It is only ever copied. The lock lets threads share it, as a world's stages alone would not.
    world: Mutex<AnyWorld>,
    scene: Scene,
    loaded: Arc<Loaded>,
    registry: Registry,
}

impl Loaded {
    fn new(build: AnyBuild, scene: &Scene, registry: &Registry) -> Self {
        let mut warnings = Vec::new();
        for (object, table) in build.info().objects.iter().zip(scene.tables("object")) {
            let owned =
                |warning| format!("{}: {warning}", section::owner(table, "object", &object.name));
            warnings.extend(object.warnings.iter().map(owned));
        }
        Self { revisions: revisions::used(scene, &build.info().solver, registry), build, warnings }
    }
}

impl Simulation {
    /// Starts a scene file or a built-in scene, on one thread and with no plugins but Sinew's own. For
    /// more, see [`Scene::start`].
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::start(&Scene::open(name_or_path)?, &Registry::standard(), Executor::serial())
    }

    pub(crate) fn start(
        scene: &Scene,
        registry: &Registry,
        executor: Executor,
    ) -> Result<Self, SceneError> {
        let (build, world) = AnyBuild::start(scene, registry, executor)?;
        // A change must not bring in a file that a recording of the start would lack.
        let scene = scene.clone().with_imports(build.info().imports.clone());
        let loaded = Arc::new(Loaded::new(build, &scene, registry));
        let start =
            Start { world: Mutex::new(world.clone()), scene, loaded, registry: registry.clone() };
        let simulation = Self::at_start(world, Arc::new(start));
        simulation.dry_run()?;
        Ok(simulation)
    }

    fn at_start(world: AnyWorld, start: Arc<Start>) -> Self {
        let (changed, commands, spawns, sent) = Default::default();
        Self {
            world,
            scene: start.scene.clone(),
            loaded: start.loaded.clone(),
            start,
            changed,
            commands,
            spawns,
            sent,
        }
    }

    /// Goes back to the start, before any tick, command or change. Nothing is read or built again.
    pub fn reset(&mut self) {
        let world = self.start.world.lock().unwrap_or_else(PoisonError::into_inner).clone();
        *self = Self::at_start(world, self.start.clone());
    }

    /// Runs one tick. It starts with the scene's `[[input]]`s that are due, and then the commands that have
    /// been given since the last.
    pub fn step(&mut self) -> Result<Report, BlowUp> {
        self.step_with(&[])
    }

    /// Runs one tick, with the scene's inputs and then these.
    #[doc(hidden)]
    pub fn step_with(&mut self, inputs: &[Input]) -> Result<Report, BlowUp> {
        self.replay(&[self.scripted_for(self.tick() + 1), inputs].concat())
    }

    /// The scene's `[[input]]` commands that go into a tick, counting from 1.
    #[doc(hidden)]
    pub fn scripted_for(&self, tick: u64) -> &[Input] {
        self.info().timetable.due(tick - 1)
    }

    /// Runs one tick with these inputs in place of the scene's, as when they were recorded. Commands
    /// that have been given since the last tick follow them.
    pub fn replay(&mut self, inputs: &[Input]) -> Result<Report, BlowUp> {
        self.replay_probed(inputs, &mut ())
    }

    /// [Replays](Self::replay) one tick, and shows `probe` the times inside it that it wants.
    #[doc(hidden)]
    pub fn replay_probed(
        &mut self,
        inputs: &[Input],
        probe: &mut dyn AnyProbe,
    ) -> Result<Report, BlowUp> {
        let (mut sent, mut refused) = (std::mem::take(&mut self.changed), Vec::new());
        for input in inputs {
            if let Input::Set(assignment) = input
                && let Err(error) = self.apply_change(assignment)
            {
                refused.push(Refusal::new(&[], error.headline().to_owned()));
            }
            sent.push(match input {
                Input::Remove(removal) => Input::Command(self.removal_of(removal)),
                _ => input.clone(),
            });
        }
        sent.extend(self.commands.drain(..).map(Input::Command));
        (self.sent, self.spawns) = (sent, Default::default());

        let commands = self.sent.iter().filter_map(|input| match input {
            Input::Command(command) => Some(command),
            _ => None,
        });
        let mut report = either!(&mut self.world, world => {
            world.step_probed(&Vec::from_iter(commands.map(Command::resized)), probe)
        })?;
        report.refused.splice(..0, refused);
        Ok(report)
    }

    /// Every `[[input]]` of the scene, in the order in which they are sent.
    #[doc(hidden)]
    pub fn scripted_inputs(&self) -> impl Iterator<Item = &Input> {
        self.info().timetable.iter().map(|(_, input)| input)
    }

    /// All that went into the last tick. [Replaying](Self::replay) these repeats it.
    pub fn inputs(&self) -> &[Input] {
        &self.sent
    }

    /// The state, and all that commands have done to the model.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Snapshot {
        either!(&self.world, world => world.snapshot())
    }

    /// Takes this simulation, which must not have run, to where one of the same scene was when it
    /// had these `changes` and this `snapshot`.
    #[doc(hidden)]
    pub fn restore(mut self, changes: &[String], snapshot: &Snapshot) -> Result<Self, SceneError> {
        if !changes.is_empty() {
            changes.iter().try_for_each(|assignment| self.scene.set(assignment))?;
            self.follow_scene(None)?;
        }
        let world = match self.world {
            AnyWorld::Two(world) => world.restore(snapshot).map(AnyWorld::Two),
            AnyWorld::Three(world) => world.restore(snapshot).map(AnyWorld::Three),
        };
        let world =
            world.map_err(|refusal| SceneError::unplaced(&Fault::new(refusal.message, "")))?;
        Ok(Self { world, ..self })
    }

    /// Starts to time each part of the step, afresh.
    #[doc(hidden)]
    pub fn start_profile(&mut self) {
        either!(&mut self.world, world => world.start_profile());
    }

    /// The times since [`Self::start_profile`].
    #[doc(hidden)]
    pub fn profile(&self) -> Option<&Profile> {
        either!(&self.world, world => world.profile())
    }

    /// Forgets every cache. It changes no result.
    #[doc(hidden)]
    pub fn drop_scratch(&mut self) {
        either!(&mut self.world, world => world.drop_scratch());
    }

    fn info(&self) -> &Info {
        self.loaded.build.info()
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("backend", &self.backend())
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}
