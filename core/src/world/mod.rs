//! A world: a model, its state, and the tick that advances it.

pub(crate) mod command;
pub(crate) mod controls;
mod edits;
pub(crate) mod error;
pub(crate) mod memory;
mod probe;
mod queries;
mod restore;
mod retune;
mod scratch;
pub(crate) mod sleep;
pub(crate) mod snapshot;
pub(crate) mod state;
mod substeps;
pub(crate) mod tables;

use std::sync::Arc;

use edits::Edits;
use memory::BLANK;
pub use probe::{AnyProbe, Moment, Probe};
use scratch::Scratch;
use sleep::SleepTest;

use crate::collision::primitive::Primitive;
use crate::diagnostics::profile::Stopwatch;
use crate::limits::MAX_SUBSTEPS;
use crate::model::incidence::Incidence;
use crate::safety::admission::{Entry, admit};
use crate::safety::density;
use crate::{
    BlowUp, Blueprint, Command, Controls, Executor, Mix, Model, Profile, Refusal, Sample, State,
    Statistics, Topology, Vector,
};

/// A running simulation.
pub struct World<const D: usize> {
    model: Arc<Model<D>>,
    state: State<D>,
    scratch: Scratch<D>,
    mix: Mix<D>,
    exec: Executor,
    stopwatch: Stopwatch,
}

/// A clone has the same future, bit for bit. It shares the threads, and the model until either edits it.
impl<const D: usize> Clone for World<D> {
    fn clone(&self) -> Self {
        Self {
            model: self.model.clone(),
            state: self.state.clone(),
            scratch: Scratch::new(self.mix.stages()),
            mix: self.mix.clone(),
            exec: self.exec.clone(),
            stopwatch: Stopwatch::default(),
        }
    }
}

/// A world between ticks, to be read.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct View<'a, const D: usize> {
    /// The model.
    pub model: &'a Model<D>,
    /// Its connections.
    pub topology: &'a Topology,
    /// The state.
    pub state: &'a State<D>,
    /// The greatest speed that a script gives anything during the coming tick, in m/s.
    pub scripted_speed: f64,
}

impl<'a, const D: usize> View<'a, D> {
    /// The world as a moment to evaluate forces at.
    pub fn sample(&self) -> Sample<'a, D> {
        Sample {
            model: self.model,
            topology: self.topology,
            time: self.state.tick as f64 / self.model.rate,
            duration: 0.0,
            positions: &self.state.positions,
            velocities: &self.state.velocities,
            rest_lengths: &self.state.rest_lengths,
            memory: &BLANK,
            memories: &self.state.force_memories,
        }
    }
}

/// What happened in a tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The number of substeps. It is 0 if there was nothing to simulate.
    pub substeps: u32,
    /// How many rounds of repair the gate asked for.
    pub repairs: u64,
    /// How often the gate slowed or stopped a particle or obstacle. In a healthy scene it is 0.
    pub held: u64,
    /// The number of particles and obstacles that were awake or scripted. At 0 nothing has moved.
    pub awake: usize,
    /// The caller's commands that were refused.
    pub refused: Vec<Refusal>,
    /// Each scripted object that the gate held, with an object in its way.
    pub blocked: Vec<[u32; 2]>,
    /// What the solver stages say about their work.
    pub statistics: Statistics,
}

impl<const D: usize> World<D> {
    /// Builds a world, or says which object cannot be admitted and why.
    pub fn new(blueprint: &Blueprint<D>, mix: Mix<D>, exec: Executor) -> Result<Self, Refusal> {
        exec.clone().enter(|| Self::build(blueprint, mix, exec))
    }

    fn build(blueprint: &Blueprint<D>, mix: Mix<D>, exec: Executor) -> Result<Self, Refusal> {
        let model = Model::new(blueprint)?;
        let state = State::starting(&model, blueprint);
        let topology = Topology::new(&model);
        density::check(&model, &topology)?;
        let entry = Entry { new: &Vec::from_iter(Primitive::all(&model)), near: &[] };
        // Only a refusal needs the incidence, to name the faces.
        let admit = |incidence: &Incidence| admit(&model, state.placement(), entry, incidence);
        admit(&Incidence::default()).or_else(|_| admit(&Incidence::of(&model)))?;
        mix.check(&View {
            model: &model,
            topology: &topology,
            state: &state,
            scripted_speed: 0.0,
        })?;
        let mut scratch = Scratch::new(mix.stages());
        scratch.adopt(&model, topology);
        Ok(Self {
            model: Arc::new(model),
            state,
            scratch,
            mix,
            exec,
            stopwatch: Stopwatch::default(),
        })
    }

    /// The model.
    pub fn model(&self) -> &Model<D> {
        &self.model
    }

    /// The state.
    pub fn state(&self) -> &State<D> {
        &self.state
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.state.tick as f64 / self.model.rate
    }

    /// Runs one tick: the commands, then the controllers, then the substeps.
    ///
    /// After an error the tick has still run, and the state is finite and free of crossings.
    pub fn step(&mut self, commands: &[Command<D>]) -> Result<Report, BlowUp> {
        self.step_probed(commands, &mut ())
    }

    /// Runs one tick, and shows `probe` the times inside it that it wants.
    #[doc(hidden)]
    pub fn step_probed(
        &mut self,
        commands: &[Command<D>],
        probe: &mut dyn AnyProbe,
    ) -> Result<Report, BlowUp> {
        self.exec.clone().enter(|| {
            self.stopwatch.switch("commands");
            let refused = self.take_commands(commands);
            self.stopwatch.switch("planning");
            self.scratch.follow(&self.model);
            let outcome = self.advance(probe);
            self.stopwatch.switch(None);
            self.state.tick += 1;
            match outcome {
                Ok(report) => Ok(Report { refused, ..report }),
                Err(node) => Err(self.blow_up(node)),
            }
        })
    }

    /// Says whether a command would be refused now. Nothing changes.
    pub fn check(&mut self, command: &Command<D>) -> Result<(), Refusal> {
        self.controls().check(command)
    }

    fn controls(&mut self) -> Controls<'_, D> {
        let Self { model, state, scratch, exec, .. } = self;
        scratch.follow(model);
        scratch.lists.place(exec, model, state.placement());
        Controls {
            model,
            state,
            object: 0,
            edits: Edits::new(&scratch.lists, &mut scratch.incidence),
        }
    }

    fn take_commands(&mut self, commands: &[Command<D>]) -> Vec<Refusal> {
        if commands.is_empty() && self.model.controllers.is_empty() {
            return Vec::new();
        }
        let removed = self.model.removed_particles().len();
        let mut controls = self.controls();
        let refused = commands.iter().filter_map(|command| controls.apply(command).err()).collect();
        for index in 0..controls.model.controllers.len() {
            let (object, controller) = controls.model.controllers[index].clone();
            let mut memory = std::mem::take(&mut controls.state.memories[index]);
            controls.object = object;
            controller.update(&mut controls, &mut memory);
            controls.state.memories[index] = memory;
        }
        if self.model.removed_particles().len() > removed {
            edits::forget_removed(&mut self.model, &mut self.state);
        }
        refused
    }

    /// Runs the substeps. An error is the first node that was sent out of the world.
    fn advance(&mut self, probe: &mut dyn AnyProbe) -> Result<Report, u32> {
        let (model, state) = (&*self.model, &self.state);
        let moving = model.kinematics.iter().zip(&state.poses).filter_map(|(kinematic, &pose)| {
            Some((
                kinematic.nodes().count(),
                kinematic.speed_during(model, pose, self.time(), 1.0 / model.rate)?,
            ))
        });
        let (scripted, scripted_speed) = moving
            .fold((0, 0.0f64), |sum, kinematic| (sum.0 + kinematic.0, sum.1.max(kinematic.1)));
        if scripted + self.free_and_awake() == 0 {
            return substeps::run(self, 0, probe);
        }
        let view = View { model, topology: &self.scratch.topology, state, scripted_speed };
        let substeps =
            model.substeps.unwrap_or_else(|| self.mix.substeps(&view).clamp(1, MAX_SUBSTEPS));

        self.scratch.velocities_before.clone_from(&self.state.velocities);
        let mut report = substeps::run(self, substeps, probe)?;
        self.stopwatch.switch("sleep");
        report.awake = scripted + self.free_and_awake();
        if self.model.sleep && self.model.forces.iter().all(|force| force.is_steady()) {
            self.fall_asleep();
        }
        Ok(report)
    }

    fn free_and_awake(&self) -> usize {
        (0..self.model.particle_count())
            .filter(|&i| !self.model.pinned[i] && !self.state.is_asleep(i))
            .count()
    }

    fn fall_asleep(&mut self) {
        let Self { model, state, scratch, exec, .. } = self;
        let Some(test) =
            SleepTest::new(model, &scratch.topology, state, &scratch.velocities_before)
        else {
            return;
        };
        let nearby = scratch.lists.at_rest(exec, model, state.placement());
        for (particle, island) in test.islands(exec, model, &scratch.topology, state, &nearby) {
            state.sleep[particle as usize].island = island;
            state.velocities[particle as usize] = Vector::ZERO;
        }
    }

    /// Forgets the warm start, which may hold the NaN, so that the world can be stepped again.
    fn blow_up(&mut self, node: u32) -> BlowUp {
        self.state.warm = Default::default();
        self.state.grow(&self.model, [].iter());
        let object = self.model.object_of(node);
        let particle = if (node as usize) < self.model.particle_count() { node } else { 0 };
        BlowUp {
            tick: self.state.tick,
            object,
            name: self.model.names[object as usize].clone(),
            particle,
        }
    }

    /// Starts to time each part of the step, afresh.
    pub fn start_profile(&mut self) {
        self.stopwatch = Stopwatch(Some(Profile::default()));
    }

    /// The times since [`Self::start_profile`].
    pub fn profile(&self) -> Option<&Profile> {
        self.stopwatch.0.as_ref()
    }

    /// Throws away every list, plan and matrix. The future is the same, bit for bit.
    pub fn drop_scratch(&mut self) {
        self.scratch = Scratch::new(self.mix.stages());
    }
}
