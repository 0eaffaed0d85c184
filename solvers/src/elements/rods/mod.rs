//! Plain elastic rods on `projection` and `impulse`. Each is solved whole, with its links, by [one banded factor](chain) a substep.

mod band;
mod chain;

use chain::Chain;
use sinew_core::{Constraint, Model, Sensed, Stage, Substep, Topology};

/// A 2D rod is solved as one in z = 0.
type Vector = sinew_core::Vector<3>;

/// The name of the table in the warm start that has the force of its rod on each particle.
const FORCES: &str = "rod forces";

/// Rods in a piece of parallel work.
const CHUNK: usize = 4;

/// Whether each body is one that this stage solves.
pub(crate) fn bodies<const D: usize>(model: &Model<D>, topology: &Topology) -> Vec<bool> {
    let mut is_rod = vec![false; topology.bodies.iter().len()];
    for rod in model.rods.iter().filter(|rod| rod.is_plain) {
        is_rod[topology.body[rod.links[0].ends[0] as usize] as usize] = true;
    }
    is_rod
}

#[derive(Default)]
pub(crate) struct Rods {
    chains: Vec<Chain>,
    /// The generation that those were planned for.
    planned_for: Option<u64>,
}

impl Rods {
    /// Lets each chain `work`, and writes what it finds to the proposal. Returns the greatest of the results.
    fn run<const D: usize>(
        &mut self,
        step: &mut Substep<'_, D>,
        work: impl Fn(&mut Chain, &Lent<'_, D>) -> f64 + Sync,
    ) -> f64 {
        let lent = Lent {
            model: step.model,
            positions: step.positions,
            velocities: step.velocities,
            drift: &step.proposal.drift,
            rest_lengths: step.rest_lengths,
            directors: &step.warm.directors,
            duration: step.duration,
        };
        let found = step.exec.chunks(&mut self.chains, CHUNK, |_, chains| {
            chains.iter_mut().map(|chain| work(chain, &lent)).fold(0.0, f64::max)
        });
        self.chains.iter().for_each(|chain| chain.answer(step));
        found.into_iter().fold(0.0, f64::max)
    }
}

/// What of a substep the chains may read side by side.
struct Lent<'a, const D: usize> {
    model: &'a Model<D>,
    positions: &'a [sinew_core::Vector<D>],
    velocities: &'a [sinew_core::Vector<D>],
    drift: &'a [sinew_core::Vector<D>],
    rest_lengths: &'a [f64],
    directors: &'a [sinew_core::Director],
    duration: f64,
}

impl<const D: usize> Stage<D> for Rods {
    fn open(&mut self, step: &mut Substep<'_, D>) {
        if self.planned_for.replace(step.generation) != Some(step.generation) {
            let plain = step.model.rods.iter().enumerate().filter(|(_, rod)| rod.is_plain);
            self.chains = plain.filter_map(|(index, _)| Chain::new(step, index)).collect();
        }
        self.chains.iter_mut().for_each(|chain| chain.load(step));
    }

    fn close(&mut self, step: &mut Substep<'_, D>) {
        self.chains.iter().for_each(|chain| chain.store(step));
    }

    fn sense(&self, step: &Substep<'_, D>, sensed: &mut Sensed<D>) {
        self.chains.iter().for_each(|chain| chain.store_tensions(step.model, &mut sensed.warm));
    }
}

impl<const D: usize> Constraint<D> for Rods {
    fn begin(&mut self, step: &mut Substep<'_, D>) {
        self.run(step, |chain, lent| {
            chain.begin(lent);
            0.0
        });
    }

    fn sweep(&mut self, step: &mut Substep<'_, D>) -> f64 {
        self.run(step, Chain::sweep)
    }
}
