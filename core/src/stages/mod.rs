//! The traits through which solvers and plugins take part in a step.
//!
//! None of them can move a particle: they edit a proposal, and the gate commits what is safe.
//! Each is called once per stage, never per pair. A stage's own fields are scratch, which may be
//! dropped between any two ticks; what must last goes in the [`WarmStart`](crate::WarmStart).

pub(crate) mod backend;
#[allow(missing_docs)]
pub(crate) mod medium;
pub(crate) mod substep;

use std::sync::Arc;

use crate::world::memory::BLANK;
use crate::{Controls, Hazard, Medium, Memory, Model, Sensed, Substep, Topology, Vector};

/// A force other than gravity and elasticity.
pub trait Force<const D: usize>: Send + Sync {
    /// Adds its newtons on each particle to `forces`.
    fn accumulate(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]);

    /// Adds to `resistance` how many newtons it loses on each particle for each m/s that the particle
    /// gains, in any direction. An implicit solver then takes that part at the end of the substep.
    fn resist(&self, _sample: &Sample<'_, D>, _resistance: &mut [f64]) {}

    /// Does both of those, for a force that can share their work.
    #[doc(hidden)]
    fn linearise(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>], resistance: &mut [f64]) {
        self.accumulate(sample, forces);
        self.resist(sample, resistance);
    }

    /// Brings its `memory` up to the end of a substep, which is the `sample`. That memory starts empty, is
    /// part of the state, and is what the other methods find in [`Sample::memory`].
    fn advance(&self, _sample: &Sample<'_, D>, _memory: &mut Memory) {}

    /// Whether it depends on positions and velocities alone. Nothing sleeps under a force that can
    /// change by itself.
    fn is_steady(&self) -> bool {
        false
    }

    /// The same force on a model that has only these `particles` of this one, numbered from 0 in order. It
    /// can have no memory there. While any force gives `None`, the whole world is one island.
    fn restrict(
        self: Arc<Self>,
        _model: &Model<D>,
        _particles: &[u32],
    ) -> Option<Arc<dyn Force<D>>> {
        None
    }

    /// For a force that is a kind of gravity, the joules that the free particles have at these `positions`. They count as
    /// gravitational energy.
    fn potential(&self, _model: &Model<D>, _positions: &[Vector<D>]) -> f64 {
        0.0
    }

    /// The fastest decay or oscillation that it causes at the start of a tick, per second. A backend that
    /// chooses its substeps takes enough to resolve it.
    fn fastest_rate(&self, _sample: &Sample<'_, D>) -> f64 {
        0.0
    }

    /// Whether it counts among the [fluids' loads](crate::Loads::fluids).
    #[doc(hidden)]
    fn is_fluid(&self) -> bool {
        false
    }

    /// Its fluid, if it simulates that. It cannot then be restricted.
    #[doc(hidden)]
    fn medium(&self) -> Option<&dyn Medium<D>> {
        None
    }
}

/// The moment at which a force is evaluated.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Sample<'a, const D: usize> {
    /// The model.
    pub model: &'a Model<D>,
    /// Its connections.
    pub topology: &'a Topology,
    /// Seconds since the start.
    pub time: f64,
    /// The seconds for which the force will act: the substep, or 0 between ticks.
    pub duration: f64,
    /// Each particle's position.
    pub positions: &'a [Vector<D>],
    /// Each particle's velocity.
    pub velocities: &'a [Vector<D>],
    /// Each link's present rest length.
    pub rest_lengths: &'a [f64],
    /// What the force that is being asked has [kept](Force::advance).
    pub memory: &'a Memory,
    /// That of each of the model's forces.
    pub(crate) memories: &'a [Memory],
}

impl<'a, const D: usize> Sample<'a, D> {
    /// Each of the model's forces, with this moment as it must be shown to that force.
    pub fn forces(self) -> impl Iterator<Item = (&'a dyn Force<D>, Self)> {
        let load = self.model.load.as_deref();
        let model = load.map_or(self.model, |it| &it.bare);
        let own = model.forces.iter().map(|force| &**force).zip(self.memories);
        let forces = own.chain(load.map(|it| (it as &dyn Force<D>, &BLANK)));
        forces.map(move |(force, memory)| (force, Self { model, memory, ..self }))
    }

    /// What they all [resist](Force::resist) each particle by. It is empty if there are none.
    #[doc(hidden)]
    pub fn resistance(self) -> Vec<f64> {
        let count = if self.model.forces.is_empty() { 0 } else { self.model.particle_count() };
        let mut resistance = vec![0.0; count];
        self.forces().for_each(|(force, sample)| force.resist(&sample, &mut resistance));
        resistance
    }
}

/// Acts on the world once a tick, on behalf of an object.
pub trait Controller<const D: usize>: Send + Sync {
    /// Reads the world and sends it commands. `memory` starts empty and is part of the state; it
    /// is the only thing that a controller may carry between ticks.
    fn update(&self, controls: &mut Controls<'_, D>, memory: &mut Vec<f64>);

    /// Whether `update` can go on from this `memory`, which has come from a file. One that keeps
    /// indices there, or relies on its length, must check them.
    fn accepts(&self, _model: &Model<D>, _memory: &[f64]) -> bool {
        true
    }
}

/// What every stage is told about the run of substeps that it takes part in.
///
/// From `open` to `close` the model, the substep's length and the inverse masses stay the same.
/// Such a run never outlasts a tick.
pub trait Stage<const D: usize>: Send {
    /// Called before the first substep of a run, to load the warm start and make plans.
    fn open(&mut self, _step: &mut Substep<'_, D>) {}

    /// Called after the last, to store the warm start.
    fn close(&mut self, _step: &mut Substep<'_, D>) {}

    /// Reports the forces of a substep that has been solved, if they are wanted. Stages go in the order in which they close.
    #[doc(hidden)]
    fn sense(&self, _step: &Substep<'_, D>, _sensed: &mut Sensed<D>) {}
}

/// Turns forces into a proposal.
pub trait Integrator<const D: usize>: Stage<D> {
    /// Edits the proposal, which arrives as coasting at the present velocities.
    fn propose(&mut self, step: &mut Substep<'_, D>);
}

/// Corrects a proposal iteratively.
pub trait Constraint<const D: usize>: Stage<D> {
    /// Starts a substep, after the integrator.
    fn begin(&mut self, step: &mut Substep<'_, D>);

    /// Makes one pass, and returns the error that it found, where 1 is as much as is acceptable.
    fn sweep(&mut self, step: &mut Substep<'_, D>) -> f64;
}

/// Keeps things a thickness apart, so that the gate has nothing to do.
pub trait ContactResponse<const D: usize>: Stage<D> {
    /// Corrects the proposal. It should sweep the constraints between its own passes, since two
    /// solves that ignore each other undo each other, and says whether it did. If no response does,
    /// they are swept afterwards.
    fn respond(
        &mut self,
        _step: &mut Substep<'_, D>,
        _constraints: &mut [Box<dyn Constraint<D>>],
    ) -> bool {
        false
    }

    /// Corrects it again for pairs that the gate would not pass, and says whether it changed
    /// anything. If not, the next response is asked. The rounds are capped; after them the gate holds
    /// particles back.
    fn repair(
        &mut self,
        _step: &mut Substep<'_, D>,
        _hazards: &[Hazard<D>],
        _constraints: &mut [Box<dyn Constraint<D>>],
    ) -> bool {
        false
    }

    /// Adjusts the final velocities through the proposal's `kick`, once its path is settled.
    fn finish(&mut self, _step: &mut Substep<'_, D>) {}
}
