//! A hostile backend, which leaves the gate as the only thing that keeps anything apart.

use std::array::from_fn;
use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sinew_core::{Backend, Executor, Integrator, Replaced, Stage, Stages, Substep, Vector, View};
use sinew_scenes::{BackendKind, Fault, Registry, Scene, parameters};

use super::Run;

/// Values that no position or velocity may take.
const POISONS: [f64; 4] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300];

/// The tick, counting from 1, in which the poison is proposed, and the particle that gets it.
pub const POISONED: (u64, usize) = (5, 3);

parameters! {
    /// A backend that ignores physics and proposes random jumps.
    struct Jumps {
        /// Chooses the jumps.
        seed: Option<u32> = at_least(0.0),
        /// The longest jump is ten to this power, in metres.
        reach: Option<u32> = at_least(0.0),
        /// An index into `POISONS`. Past its end, the poison goes in the kick, not the drift.
        poison: Option<u32> = at_least(0.0),
    }
}

impl Jumps {
    fn copy(&self) -> Self {
        Self { seed: self.seed, reach: self.reach, poison: self.poison }
    }
}

impl BackendKind for Jumps {
    fn build<const D: usize>(&self) -> Result<Arc<dyn Backend<D>>, Fault> {
        Ok(Arc::new(self.copy()))
    }
}

impl<const D: usize> Backend<D> for Jumps {
    fn stages(&self, _: Replaced) -> Stages<D> {
        Stages::new(Box::new(self.copy()))
    }

    fn substeps(&self, _: &View<'_, D>, _: Replaced) -> u32 {
        1
    }
}

impl<const D: usize> Stage<D> for Jumps {}

impl<const D: usize> Integrator<D> for Jumps {
    fn propose(&mut self, step: &mut Substep<'_, D>) {
        let tick = (step.time * step.model.rate).round() as u64 + 1;
        let mut random = Pcg64::seed_from_u64(u64::from(self.seed.unwrap_or(0)) << 32 | tick);
        for i in 0..step.positions.len() {
            let powers = match random.random_range(0..40) {
                0 => -1.0..f64::from(self.reach.unwrap_or(0)),
                _ => -3.0..-0.8,
            };
            let speed = libm::pow(10.0, random.random_range(powers)) / step.duration;
            step.proposal.drift[i] = Vector(from_fn(|_| random.random_range(-speed..speed)));
            if step.model.pinned[i] && random.random_bool(0.3) {
                step.proposal.drift[i][0] = POISONS[random.random_range(0..POISONS.len())];
                step.proposal.kick[i] = step.proposal.drift[i];
            }
        }
        if let Some(poison) = self.poison.filter(|_| tick == POISONED.0) {
            let (poison, proposal) = (poison as usize, &mut *step.proposal);
            let field =
                if poison < POISONS.len() { &mut proposal.drift } else { &mut proposal.kick };
            field[POISONED.1][1] = POISONS[poison % POISONS.len()];
        }
    }
}

/// Starts a scene on this backend, with `settings` for its keys.
pub fn jumping(mut scene: Scene, settings: &[String], threads: usize) -> Run {
    let mut registry = Registry::standard();
    registry.register_backend::<Jumps>("jumps", 1);
    scene.set("solver.backend=jumps").unwrap();
    settings.iter().for_each(|setting| scene.set(&format!("solver.{setting}")).unwrap());
    Run::with(&scene, &registry, Executor::new(threads).unwrap())
}
