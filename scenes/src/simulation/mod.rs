//! A started scene: its world in either dimension, and the inputs still to be sent.

use std::fmt;

use sinew_core::{
    AnyProbe, BlowUp, Command, Figures, Overlap, Profile, Refusal, Report, Snapshot, Vector, World,
};

use crate::build::inputs::Timetable;
use crate::import::Imports;
use crate::{Fault, Registry, Revisions, Scene, SceneError, Skin, build};

/// A world of either dimension.
pub enum AnyWorld {
    /// A 2D world.
    Two(World<2>),
    /// A 3D world.
    Three(World<3>),
}

/// Evaluates the same expression on a world of either dimension.
macro_rules! either {
    ($any:expr, $world:ident => $body:expr) => {
        match $any {
            AnyWorld::Two($world) => $body,
            AnyWorld::Three($world) => $body,
        }
    };
}

/// Something that is done to a simulation at the start of a tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// A command to the world. A 2D one ignores z.
    Command(Command<3>),
    /// A [change](Simulation::change) of the scene. It comes before the tick's commands.
    Set(String),
}

/// What the scene says that its world does not keep.
pub(crate) struct Facts {
    pub duration: f64,
    pub backend: String,
    /// Each object that feeds strands, in order, with the number of particles in one.
    pub feeders: Vec<(u32, u32)>,
    /// One for each object.
    pub skins: Vec<Option<Skin>>,
    /// The files that it was built from, and no others.
    pub imports: Imports,
    pub warnings: Vec<String>,
    pub timetable: Timetable,
    pub revisions: Revisions,
}

/// A world with its scene's scripted input.
pub struct Simulation {
    world: AnyWorld,
    facts: Facts,
    registry: Registry,
    /// The scene, with the changes made since the start as its last overrides.
    scene: Scene,
    /// How many overrides it started with.
    first_change: usize,
    /// The changes made since the last tick, and all that went into that tick.
    waiting: Vec<Input>,
    sent: Vec<Input>,
}

impl Simulation {
    pub(crate) fn new(world: AnyWorld, facts: Facts, scene: &Scene, registry: &Registry) -> Self {
        // A change must not bring in a file that a recording of the start would lack.
        let scene = scene.clone().with_imports(facts.imports.clone());
        let (registry, first_change) = (registry.clone(), scene.overrides().len());
        Self { world, facts, registry, scene, first_change, waiting: Vec::new(), sent: Vec::new() }
    }

    /// Runs one tick, with the `[[input]]` commands that are due at its start.
    pub fn step(&mut self) -> Result<Report, BlowUp> {
        self.step_with(&[])
    }

    /// Runs one tick, with the scene's inputs and then these.
    pub fn step_with(&mut self, inputs: &[Input]) -> Result<Report, BlowUp> {
        self.replay(&[self.scripted_for(self.tick() + 1), inputs].concat())
    }

    /// The scene's `[[input]]` commands that go into a tick, counting from 1.
    #[doc(hidden)]
    pub fn scripted_for(&self, tick: u64) -> &[Input] {
        self.facts.timetable.get(&(tick - 1)).map_or(&[], Vec::as_slice)
    }

    /// Runs one tick with these inputs in place of the scene's, as when they were recorded.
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
        let (mut refused, mut commands) = (Vec::new(), Vec::new());
        for input in inputs {
            match input {
                Input::Command(command) => commands.push(command),
                Input::Set(assignment) => {
                    let refusal =
                        |error: SceneError| Refusal::new(&[], error.headline().to_owned());
                    refused.extend(self.take(&[assignment]).err().map(refusal));
                }
            }
        }
        self.sent = std::mem::take(&mut self.waiting);
        self.sent.extend_from_slice(inputs);
        let mut report = either!(&mut self.world, world => {
            let commands = Vec::from_iter(commands.iter().map(|command| command.resized()));
            world.step_probed(&commands, probe)
        })?;
        report.refused.splice(..0, refused);
        Ok(report)
    }

    /// Every `[[input]]` of the scene, in the order in which they are sent.
    pub fn scripted_inputs(&self) -> impl Iterator<Item = &Input> {
        self.facts.timetable.values().flatten()
    }

    /// All that went into the last tick. [Replaying](Self::replay) these repeats it.
    pub fn inputs(&self) -> &[Input] {
        &self.sent
    }

    /// Overrides one value of the scene in mid-run, as [`Scene::set`] does before it: a material, a
    /// force, the solver or the inputs. Shapes cannot change. On an error nothing has changed.
    pub fn change(&mut self, assignment: &str) -> Result<(), SceneError> {
        self.take(&[assignment])?;
        self.waiting.push(Input::Set(assignment.to_owned()));
        Ok(())
    }

    fn take(&mut self, assignments: &[impl AsRef<str>]) -> Result<(), SceneError> {
        let mut scene = self.scene.clone();
        assignments.iter().try_for_each(|assignment| scene.set(assignment.as_ref()))?;
        self.facts = build::retune(&scene, &self.registry, &mut self.world)?;
        self.scene = scene;
        Ok(())
    }

    /// The scene, with the changes so far as its last overrides.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The changes that have been made to the scene since the start, in order.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = &str> {
        self.scene.overrides().skip(self.first_change)
    }

    /// The revision of each part of the program that it now uses.
    pub fn revisions(&self) -> &Revisions {
        &self.facts.revisions
    }

    /// The state, and all that commands have done to the model.
    pub fn snapshot(&self) -> Snapshot {
        either!(&self.world, world => world.snapshot())
    }

    /// Takes this simulation, which must not have run, to where one of the same scene was when it
    /// had these `changes` and this `snapshot`.
    pub fn restore(mut self, changes: &[String], snapshot: &Snapshot) -> Result<Self, SceneError> {
        if !changes.is_empty() {
            self.take(changes)?;
        }
        let world = match self.world {
            AnyWorld::Two(world) => world.restore(snapshot).map(AnyWorld::Two),
            AnyWorld::Three(world) => world.restore(snapshot).map(AnyWorld::Three),
        };
        let world =
            world.map_err(|refusal| SceneError::unplaced(&Fault::new(refusal.message, "")))?;
        Ok(Self { world, ..self })
    }

    /// The world as it is now.
    pub fn world(&self) -> &AnyWorld {
        &self.world
    }

    /// The polygons that an object was made from, if it came from a file. Every index in it is valid.
    pub fn skin(&self, object: u32) -> Option<&Skin> {
        self.facts.skins.get(object as usize)?.as_ref()
    }

    /// What was left out of the files that the scene imports, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.facts.warnings
    }

    /// How long the scene asks to be run, in seconds.
    pub fn duration(&self) -> f64 {
        self.facts.duration
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        either!(&self.world, world => world.model().rate)
    }

    /// How many ticks have run.
    pub fn tick(&self) -> u64 {
        either!(&self.world, world => world.state().tick)
    }

    /// A digest of every bit of the state.
    pub fn hash(&self) -> u64 {
        either!(&self.world, world => world.state().hash())
    }

    /// The physical totals of the present frame.
    pub fn figures(&mut self) -> Figures {
        either!(&mut self.world, world => world.figures())
    }

    /// The places at which things touch. In 2D, z is 0.
    pub fn contacts(&mut self) -> Vec<Vector<3>> {
        either!(&mut self.world, world => world.contacts().into_iter().map(Vector::resized).collect())
    }

    /// Checks the present frame for edges that overlap, independently of the gate.
    pub fn audit(&self) -> Result<(), Overlap> {
        either!(&self.world, world => world.audit())
    }

    /// Starts to time each part of the step, afresh.
    pub fn start_profile(&mut self) {
        either!(&mut self.world, world => world.start_profile());
    }

    /// The times since [`Self::start_profile`].
    pub fn profile(&self) -> Option<&Profile> {
        either!(&self.world, world => world.profile())
    }

    /// Forgets every cache. It changes no result.
    pub fn drop_scratch(&mut self) {
        either!(&mut self.world, world => world.drop_scratch());
    }

    /// The name of the backend.
    pub fn backend(&self) -> &str {
        &self.facts.backend
    }

    /// How many strands have had their last particle fed, over all emitters, or `None` if the
    /// scene has no emitter.
    pub fn strands_fed(&self) -> Option<u64> {
        let feeders = &self.facts.feeders;
        if feeders.is_empty() {
            return None;
        }
        let mut born = vec![0_u64; feeders.len()];
        for owner in either!(&self.world, world => &world.model().object) {
            if let Ok(feeder) = feeders.binary_search_by_key(owner, |&(object, _)| object) {
                born[feeder] += 1;
            }
        }
        let strands =
            born.iter().zip(feeders).filter_map(|(born, &(_, size))| born.checked_div(size.into()));
        Some(strands.sum())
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
