//! A world: a model, its state, and the tick that advances it.

pub(crate) mod command;
pub(crate) mod controls;
mod directors;
mod edits;
pub(crate) mod error;
mod interior;
mod islands;
mod joints;
mod ladder;
mod legs;
pub(crate) mod memory;
mod pace;
mod pinch;
mod probe;
mod queries;
#[allow(missing_docs)]
pub(crate) mod reels;
mod restore;
mod retune;
mod rigids;
mod scratch;
mod seams;
pub(crate) mod sleep;
pub(crate) mod snapshot;
pub(crate) mod state;
mod stirring;
mod substeps;
pub(crate) mod tables;
mod tearing;

use std::any::Any;
use std::sync::Arc;

use edits::Edits;
use memory::BLANK;
pub use probe::{AnyProbe, Moment, Probe};
use scratch::Scratch;

use crate::collision::geometry::Bounds;
use crate::collision::primitive::Primitive;
use crate::diagnostics::profile::Stopwatch;
use crate::model::incidence::Incidence;
use crate::safety::admission::{Entry, admit};
use crate::safety::density;
use crate::{
    BlowUp, Blueprint, Command, Controls, Director, Executor, Loads, Mix, Model, Profile, Refusal,
    Sample, State, Statistics, StepError, Topology, Vector, WarmStart,
};

/// A running simulation.
pub struct World<const D: usize> {
    model: Arc<Model<D>>,
    state: State<D>,
    scratch: Scratch<D>,
    mix: Mix<D>,
    exec: Executor,
    stopwatch: Stopwatch,
    /// If forces are being averaged: those of the last tick, once one has run.
    loads: Option<Option<Loads<D>>>,
}

/// A clone has the same future, bit for bit. It shares the threads, and the model until either edits it.
impl<const D: usize> Clone for World<D> {
    #[inline(never)]
    fn clone(&self) -> Self {
        Self {
            model: self.model.clone(),
            state: self.state.clone(),
            scratch: Scratch::new(self.mix.stages()),
            mix: self.mix.clone(),
            exec: self.exec.clone(),
            stopwatch: Stopwatch::default(),
            loads: self.loads.clone(),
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
    /// Whether anything fixed is within reach in that tick.
    pub is_near_fixed: bool,
}

impl<'a, const D: usize> View<'a, D> {
    /// Whether something is being crushed: a script lags because it has been blocked, or rods or contacts gave way
    /// in the last tick and no means could mend that.
    pub fn is_crushed(&self) -> bool {
        let time = self.state.time(self.model);
        let mut bodies = self.model.kinematics.iter().zip(&self.state.poses);
        bodies.any(|(body, &pose)| pose != body.script.pose_at(time))
            || self.state.paces.iter().any(|pace| pace.is_crushed)
    }

    pub(crate) fn of(model: &'a Model<D>, topology: &'a Topology, state: &'a State<D>) -> Self {
        Self { model, topology, state, scripted_speed: 0.0, is_near_fixed: true }
    }

    /// The world as a moment to evaluate forces at.
    pub fn sample(&self) -> Sample<'a, D> {
        Sample {
            model: self.model,
            topology: self.topology,
            time: self.state.time(self.model),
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
    /// The most substeps that an island took. It is 0 if there was nothing to simulate.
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
    /// Each object whose controller waits, such as a blocked emitter, with the object that it waits for.
    pub stalled: Vec<[u32; 2]>,
    /// The error of each island that no means could bring within the accuracy.
    pub errors: Vec<StepError>,
    /// What error control and the solver stages say about their work.
    pub statistics: Statistics,
}

impl Report {
    /// Adds what another island, or a later leg of the same, has reported. It leaves the substeps and those awake.
    fn absorb(&mut self, other: Self) {
        self.repairs += other.repairs;
        self.held += other.held;
        self.blocked.extend(other.blocked);
        self.blocked.sort_unstable();
        self.blocked.dedup();
        self.errors.extend(other.errors);
        self.statistics.merge(&other.statistics);
    }
}

impl<const D: usize> World<D> {
    /// Builds a world, or says which object cannot be admitted and why.
    #[inline(never)]
    pub fn new(blueprint: &Blueprint<D>, mix: Mix<D>, exec: Executor) -> Result<Self, Refusal> {
        let mut model = Model::new(blueprint)?;
        let state = State::starting(&model, blueprint);
        model.start_joints(&state);
        let topology = Topology::new(&model);
        density::check(&model, &topology)?;
        let entry = Entry { new: &Vec::from_iter(Primitive::all(&model)), near: &[] };
        // Only a refusal needs the incidence, to name the faces.
        let admit = |incidence: &Incidence| admit(&model, state.placement(), entry, incidence);
        admit(&Incidence::default()).or_else(|_| admit(&Incidence::of(&model)))?;
        let mut world = Self::of(model, state, mix, exec);
        world.scratch.adopt(&world.model, topology);
        world.check_mix().map(|()| world)
    }

    /// One whose scratch has yet to follow its model.
    fn of(model: Model<D>, state: State<D>, mix: Mix<D>, exec: Executor) -> Self {
        let (scratch, stopwatch) = (Scratch::new(mix.stages()), Stopwatch::default());
        Self { model: Arc::new(model), state, scratch, mix, exec, stopwatch, loads: None }
    }

    /// Goes back to the start of a tick that is to be run again.
    fn rewind(&mut self, model: Arc<Model<D>>, state: State<D>) {
        if !Arc::ptr_eq(&self.model, &model) {
            self.drop_scratch();
        }
        (self.model, self.state, self.scratch.has_lost_places) = (model, state, true);
    }

    /// A `share` of the forces that its warm start has.
    fn standing_loads(&self, share: f64) -> Loads<D> {
        Loads::standing(
            &self.model,
            &self.state.warm,
            self.state.stance(),
            self.mix.integrator.is_some(),
            share,
        )
    }

    /// Asks its stages and any medium whether they can run it.
    fn check_mix(&mut self) -> Result<(), Refusal> {
        self.fill();
        let Self { model, scratch, state, mix, .. } =
            self.scratch.interior.filled.as_deref().unwrap_or(self);
        let view = View::of(model, &scratch.topology, state);
        Self::check_media(&view)?;
        mix.check(&view)
    }

    /// Takes a state, and the gravity, from the world that it stands for.
    fn take_state(&mut self, state: State<D>, gravity: Vector<D>) {
        if self.model.gravity != gravity {
            Arc::make_mut(&mut self.model).gravity = gravity;
        }
        self.scratch.follow(&self.model);
        if self.state.positions != state.positions || self.state.shapes != state.shapes {
            self.scratch.lose_places(&self.model);
        }
        self.state = state;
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
        self.state.time(&self.model)
    }

    /// Runs one tick: the commands, then the controllers, then the substeps.
    ///
    /// After an error the tick has still run, and the state is finite and free of crossings.
    pub fn step(&mut self, commands: &[Command<D>]) -> Result<Report, BlowUp> {
        self.step_probed(commands, &mut ())
    }

    /// Runs one tick, and shows `probe` the times inside it that it wants.
    #[doc(hidden)]
    #[inline(never)]
    pub fn step_probed(
        &mut self,
        commands: &[Command<D>],
        probe: &mut dyn AnyProbe,
    ) -> Result<Report, BlowUp> {
        self.stopwatch.switch("commands");
        let (refused, stalled) = self.take_commands(commands);
        self.stopwatch.switch("planning");
        self.scratch.follow(&self.model);
        let outcome = self.advance(probe);
        self.stopwatch.switch(None);
        self.state.respites.retain(|it| it.1 > self.state.tick);
        self.state.tick += 1;
        match outcome {
            Ok(report) => Ok(Report { refused, stalled, ..report }),
            Err(node) => Err(self.blow_up(node)),
        }
    }

    /// Says whether a command would be refused now. Nothing changes.
    #[inline(never)]
    pub fn check(&mut self, command: &Command<D>) -> Result<(), Refusal> {
        self.controls().check(command)
    }

    fn controls(&mut self) -> Controls<'_, D> {
        let Self { model, state, scratch, exec, .. } = self;
        scratch.find_places(model);
        scratch.lists.place(exec, model, state.placement());
        Controls {
            model,
            state,
            object: 0,
            edits: Edits::new(&scratch.lists, &mut scratch.incidence),
            stalled: Vec::new(),
        }
    }

    /// Returns those that are refused, and the controllers that wait.
    fn take_commands(&mut self, commands: &[Command<D>]) -> (Vec<Refusal>, Vec<[u32; 2]>) {
        if commands.is_empty()
            && self.model.controllers.is_empty()
            && self.state.reels.is_empty()
            && !self.has_joints_due()
        {
            return Default::default();
        }
        let removed = self.model.removed_particles().len();
        let mut controls = self.controls();
        // Cuts come last, since a spawn numbers its particles as they were before the tick.
        let (cuts, others): (Vec<_>, Vec<_>) =
            commands.iter().partition(|it| matches!(it, Command::Cut(_)));
        let in_order = others.into_iter().chain(cuts);
        let refused = in_order.filter_map(|command| controls.apply(command).err()).collect();
        for index in 0..controls.model.controllers.len() {
            let (object, controller) = controls.model.controllers[index].clone();
            let mut memory = std::mem::take(&mut controls.state.memories[index]);
            controls.object = object;
            controller.update(&mut controls, &mut memory);
            controls.state.memories[index] = memory;
        }
        let stalled = std::mem::take(&mut controls.stalled);
        controls.follow_joints();
        controls.follow_reels();
        if self.model.removed_particles().len() > removed {
            edits::forget_removed(&mut self.model, &mut self.state);
        }
        (refused, stalled)
    }

    /// Runs the substeps. An error is the first node that was sent out of the world.
    fn advance(&mut self, probe: &mut dyn AnyProbe) -> Result<Report, u32> {
        let speeds = self.script_speeds();
        for (kinematic, _) in self.model.kinematics.iter().zip(speeds).filter(|it| it.1.is_none()) {
            let particles = kinematic.particles.iter();
            particles.for_each(|it| self.state.velocities[it.particle as usize] = Vector::ZERO);
        }
        // A probe is for two dimensions or three, so the world must be known to have one of those.
        let world: &mut dyn Any = self;
        match D {
            2 => probe::run::<2>(world.downcast_mut().expect("it is 2D"), probe).into(),
            _ => probe::run::<3>(world.downcast_mut().expect("it is 3D"), probe).into(),
        }
    }

    /// The greatest speed of each kinematic body in the coming tick, unless it stays where it is.
    fn script_speeds(&self) -> Vec<Option<f64>> {
        self.speeds_of(&|_| true)
    }

    /// The greatest of those `speeds`. Of what deforms, it counts only the vertices whose edges may come among the free particles in
    /// the tick, so a walker's feet do not set the step of its hair.
    fn scripted_speed(&self, speeds: Vec<Option<f64>>) -> f64 {
        let greatest = |speeds: Vec<Option<f64>>| speeds.into_iter().flatten().fold(0.0, f64::max);
        let (model, state, fastest) = (&*self.model, &self.state, greatest(speeds));
        if model.kinematics.iter().all(|it| it.deformation.is_none()) {
            return fastest;
        }
        let reach = |i: usize| {
            2.0 * (model.radius[i] + (fastest + state.velocities[i].length()) / model.rate)
        };
        let free = (0..model.particle_count()).filter(|&i| !model.pinned[i]);
        let around =
            Bounds::around(free.flat_map(|i| {
                [-1.0, 1.0].map(|way| state.positions[i] + Vector([way * reach(i); D]))
            }));
        let mut is_near =
            Vec::from_iter(state.positions.iter().map(|&it| around.contains(&Bounds::at(it))));
        let edges = model.edges.live().map(|(_, &[a, b])| [a, b, b]);
        for corners in edges
            .chain(model.triangles.live().map(|it| *it.1))
            .filter(|it| model.is_animated(it[0]))
        {
            let own = Bounds::around(corners.map(|i| state.positions[i as usize]));
            if own.grown(model.radius[corners[0] as usize]).overlaps(&around) {
                corners.into_iter().for_each(|i| is_near[i as usize] = true);
            }
        }
        greatest(self.speeds_of(&|i| is_near[i as usize]))
    }

    fn speeds_of(&self, wanted: &dyn Fn(u32) -> bool) -> Vec<Option<f64>> {
        let (model, time) = (&*self.model, self.time());
        let bodies = model.kinematics.iter().zip(&self.state.poses);
        let (at, seconds) = (&self.state.positions[..], 1.0 / model.rate);
        bodies
            .map(|(body, &pose)| body.speed_during(model, (pose, at), time, seconds, wanted))
            .collect()
    }

    fn free_and_awake(&self) -> usize {
        let outer = self.model.outer_particles().map(|i| i as usize);
        outer.filter(|&i| !self.model.pinned[i] && !self.state.is_asleep(i)).count()
    }

    /// Forgets the warm start, which may hold the NaN, so that the world can be stepped again.
    fn blow_up(&mut self, node: u32) -> BlowUp {
        let directors = std::mem::take(&mut self.state.warm.directors).into_iter();
        let directors = directors.map(|it| Director { spin: 0.0, rates: [0.0; 4], ..it }).collect();
        self.state.warm = WarmStart { directors, ..WarmStart::default() };
        self.state.forget_interiors();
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
    #[doc(hidden)]
    pub fn start_profile(&mut self) {
        self.stopwatch = Stopwatch(Some(Profile::default()));
    }

    /// The times since [`Self::start_profile`].
    #[doc(hidden)]
    pub fn profile(&self) -> Option<&Profile> {
        self.stopwatch.0.as_ref()
    }

    /// Throws away every list, plan and matrix. The future is the same, bit for bit.
    #[inline(never)]
    #[doc(hidden)]
    pub fn drop_scratch(&mut self) {
        self.scratch = Scratch::new(self.mix.stages());
    }
}
