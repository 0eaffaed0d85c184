//! An integrator that is wild on purpose. The gate still lets nothing through.

use std::sync::Arc;

use sinew_core::{Integrator, Scheme, Stage, Substep, Vector, View};
use sinew_scenes::{Fault, IntegratorKind, parameters};
use sinew_solvers::{Textbook, add_elastic_forces};

parameters! {
    /// Symplectic Euler, which also hurls each particle a new way in every substep.
    pub struct Jitter {
        /// How fast it hurls them along each axis, at most.
        fury: f64 = default(1.0).unit("m/s").at_least(0.0),
    }
}

impl IntegratorKind for Jitter {
    fn build<const D: usize>(&self) -> Result<Arc<dyn Scheme<D>>, Fault> {
        Ok(Arc::new(self.clone()))
    }
}

impl<const D: usize> Scheme<D> for Jitter {
    fn integrator(&self) -> Box<dyn Integrator<D>> {
        Box::new(self.clone())
    }

    fn substeps(&self, view: &View<'_, D>) -> u32 {
        Textbook::SymplecticEuler.substeps(view)
    }
}

impl<const D: usize> Stage<D> for Jitter {}

impl<const D: usize> Integrator<D> for Jitter {
    fn propose(&mut self, step: &mut Substep<'_, D>) {
        let (sample, mut forces) = (step.sample(), vec![Vector::ZERO; step.positions.len()]);
        step.add_applied_forces(&sample, &mut forces);
        add_elastic_forces(&sample, &mut forces);
        for (i, force) in forces.into_iter().enumerate() {
            // The noise comes from the time and `libm`, so that it is the same in every run.
            let noise = |axis: usize| libm::sin(1e5 * step.time * (1 + i * D + axis) as f64);
            let hurl = Vector(std::array::from_fn(noise)) * self.fury;
            let acceleration = force * step.inverse_mass[i] + step.model.gravity;
            step.proposal.drift[i] += acceleration * step.duration + hurl;
            step.proposal.kick[i] -= hurl;
        }
    }
}
