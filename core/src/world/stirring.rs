//! A tick in a [medium](crate::Medium). Each of its steps is a [leg](super::legs), which the bodies run under its burden.

use std::sync::Arc;

use super::ladder::{self, Outcome, Terms};
use super::{World, islands};
use crate::limits::MAX_FLUID_STEPS;
use crate::{Loads, MediumStage, Memory, Model, Refusal, State, Vector, View};

/// The table in a medium's memory that has its force on each object in its last step.
const LOADS: &str = "loads";

/// The one that has the acceleration that its burden then gave each particle.
const ACCELERATIONS: &str = "accelerations";

/// A step that was too long is begun again at this share of the longest that would have done.
const MARGIN: f64 = 0.6;

/// A medium has blown up if it asks for this many steps a tick, even for a moment. They would be lost in the rounding of the time.
const BLOWN_UP: f64 = 1e9;

/// A medium during a tick, when the state does not have its memory.
pub(super) struct Stirring<const D: usize> {
    force: usize,
    stage: Box<dyn MediumStage<D>>,
    memory: Memory,
    /// The steps a second that the last one showed to be needed, if it was too long.
    least_rate: f64,
    /// Those of the present step.
    accelerations: Vec<f64>,
    /// The steps that it has begun in this tick.
    begun: u32,
    has_blown_up: bool,
}

impl<const D: usize> Stirring<D> {
    pub fn open(World { model, state, scratch, .. }: &mut World<D>) -> Option<Self> {
        let (force, medium) = model.medium()?;
        let mut stage = scratch.medium.take().unwrap_or_else(|| medium.stage());
        let memory = std::mem::take(&mut state.force_memories[force]);
        stage.open(&memory);
        Some(Self {
            force,
            stage,
            memory,
            least_rate: 0.0,
            accelerations: Vec::new(),
            begun: 0,
            has_blown_up: false,
        })
    }

    /// Runs the bodies to the end of the next step, or of their leg.
    pub fn lead(&mut self, world: &mut World<D>, mut terms: Terms<'_>) -> Outcome<D> {
        let World { model, state, scratch, exec, stopwatch, .. } = &mut *world;
        stopwatch.switch("coupling");
        scratch.follow(model);
        let (rate, left) = (self.stage.rate(), 1.0 - state.elapsed);
        let steps = rate.max(self.least_rate) / model.rate;
        self.begun += 1;
        self.has_blown_up |= rate.is_nan() || steps > BLOWN_UP || self.begun > MAX_FLUID_STEPS;
        if self.has_blown_up {
            return ladder::step(world, terms);
        }
        // A share of one step that is only rounding does not count.
        let count = (steps * left - 1e-6).ceil().max(1.0);
        let span = (left / count).max(0.5 / steps.max(1.0));
        if count > 1.0 {
            terms.leg.until = terms.leg.until.min(state.elapsed + left / count);
        }
        let view = View::of(model, &scratch.topology, state);
        let burden = self.stage.burden(exec, &view, span / model.rate);
        self.memory.table(ACCELERATIONS).clone_into(&mut self.accelerations);
        let bare = std::mem::replace(
            model,
            Arc::new(Model::laden(model, burden, &mut self.accelerations)),
        );
        let outcome = ladder::step(world, terms);
        world.model = bare;
        outcome
    }

    /// Takes the medium from the `start` to where the bodies have come, unless they went too far for that.
    pub fn follow(
        &mut self,
        world: &mut World<D>,
        start: &State<D>,
        outcome: &mut Outcome<D>,
    ) -> bool {
        let World { model, state, scratch, exec, stopwatch, .. } = world;
        if self.has_blown_up {
            return true;
        }
        stopwatch.switch("fluid");
        let [from, to] = [start, state].map(|it| View::of(model, &scratch.topology, it));
        let (share, excess) = (state.elapsed - start.elapsed, self.stage.excess([&from, &to]));
        if excess > 1.0 {
            self.least_rate = excess * model.rate / (MARGIN * share);
            return false;
        }
        let forces = self.stage.advance(exec, [&from, &to], share / model.rate);
        Vector::flatten(&forces).clone_into(self.memory.table_mut(LOADS));
        self.memory.table_mut(ACCELERATIONS).clone_from(&self.accelerations);
        outcome.loads.fluids = forces.into_iter().map(|it| it * share).collect();
        outcome.report.statistics.count("fluid_steps", 1);
        self.least_rate = 0.0;
        true
    }

    /// Ends the tick. A medium that has blown up starts afresh, and the fastest particle is blamed.
    pub fn close(mut self, World { state, scratch, .. }: &mut World<D>, outcome: &mut Outcome<D>) {
        if self.has_blown_up || !self.stage.rate().is_finite() {
            let speeds = (0..).zip(&state.velocities).map(|(i, it)| (i, it.length_squared()));
            let fastest = speeds.max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
            let obstacle =
                (!state.shapes.is_empty()).then_some(crate::collision::pair::FIRST_OBSTACLE);
            outcome.lost = outcome.lost.or(fastest).or(obstacle);
        } else {
            self.stage.close(&mut self.memory);
            state.force_memories[self.force] = self.memory;
        }
        scratch.medium = Some(self.stage);
    }
}

impl<const D: usize> World<D> {
    /// Whether its media can hold it. It must be filled.
    pub(super) fn check_media(view: &View<'_, D>) -> Result<(), Refusal> {
        match Vec::from_iter(view.model.forces.iter().filter_map(|it| it.medium()))[..] {
            [] => Ok(()),
            [medium] => medium.check(view),
            _ => Err(Refusal::invalid("only one fluid can have a grid".to_owned())),
        }
    }

    /// A `share` of what fluids now give each object as plain forces: buoyancy, and drag where there is no grid.
    fn drag(&self, share: f64) -> Loads<D> {
        let (Self { model, state, scratch, .. }, mut loads) = (self, Loads::default());
        let sample = View::of(model, &scratch.topology, state).sample();
        for (fluid, sample) in sample.forces().filter(|it| it.0.is_fluid()) {
            let mut forces = vec![Vector::ZERO; model.particle_count()];
            fluid.accumulate(&sample, &mut forces);
            loads.fluids.resize(model.names.len(), Vector::ZERO);
            for (&object, force) in model.object.iter().zip(forces) {
                loads.fluids[object as usize] += force * share;
            }
        }
        loads
    }

    /// That, with what any medium gave in its last step.
    pub(super) fn fluid_loads(&self) -> Vec<Vector<D>> {
        let mut loads = self.drag(1.0).fluids;
        if let Some((_, memory)) = self.state.medium(&self.model) {
            let last = memory.table(LOADS).as_chunks().0;
            loads.iter_mut().zip(last).for_each(|(sum, &it)| *sum += Vector(it));
        }
        loads
    }
}

/// Runs a tick of a world that is filled, if it needs to be. The drag on each object is the mean of that at its two ends.
pub(super) fn step<const D: usize>(world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
    let half = |world: &mut World<D>| {
        world.scratch.follow(&world.model);
        world.drag(0.5)
    };
    let before = terms.senses.then(|| half(world));
    let mut outcome = islands::step(world, terms);
    if let Some(before) = before {
        outcome.loads.absorb(&before);
        outcome.loads.absorb(&half(world));
    }
    outcome
}
