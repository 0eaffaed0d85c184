//! The `drag` force.

use std::sync::Arc;

use sinew_core::{Force, Sample, Vector};

use crate::{Context, Fault, ForceKind, parameters};

parameters! {
    /// Slows every particle alike, whatever its mass: acceleration = −`rate` × velocity.
    pub(crate) struct Drag {
        /// How fast speed decays.
        rate: f64 = default(1.0).unit("1/s").at_least(0.0),
    }
}

impl ForceKind for Drag {
    fn build<const D: usize>(&self, _: &Context) -> Result<Arc<dyn Force<D>>, Fault> {
        Ok(Arc::new(self.clone()))
    }
}

impl<const D: usize> Force<D> for Drag {
    fn accumulate(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        for ((force, &velocity), mass) in
            forces.iter_mut().zip(sample.velocities).zip(&sample.model.mass)
        {
            *force -= velocity * (self.rate * mass);
        }
    }

    fn resist(&self, sample: &Sample<'_, D>, resistance: &mut [f64]) {
        for (resistance, mass) in resistance.iter_mut().zip(&sample.model.mass) {
            *resistance += self.rate * mass;
        }
    }

    fn is_steady(&self) -> bool {
        true
    }

    fn fastest_rate(&self, _: &Sample<'_, D>) -> f64 {
        self.rate
    }
}
