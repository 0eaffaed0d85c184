//! A force.

use std::sync::Arc;

use sinew_core::{Force, Sample, Vector};
use sinew_scenes::schema::Coordinates;
use sinew_scenes::{Context, Fault, ForceKind, parameters};

parameters! {
    /// Drags everything round an axis along z, anticlockwise.
    pub struct Whirl {
        /// A point on the axis.
        eye: Coordinates = default([0.0; 3]).unit("m"),
        /// How fast it turns.
        spin: f64 = default(1.0).unit("rad/s"),
        /// How fast things take up its motion.
        grip: f64 = default(1.0).unit("1/s").at_least(0.0),
    }
}

impl ForceKind for Whirl {
    fn build<const D: usize>(&self, _: &Context) -> Result<Arc<dyn Force<D>>, Fault> {
        Ok(Arc::new(self.clone()))
    }
}

impl<const D: usize> Force<D> for Whirl {
    fn accumulate(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        for (i, force) in forces.iter_mut().enumerate() {
            let arm = sample.positions[i] - self.eye.vector();
            let wind = Vector([-arm[1], arm[0]]).resized() * self.spin;
            *force += (wind - sample.velocities[i]) * (self.grip * sample.model.mass[i]);
        }
    }

    fn is_steady(&self) -> bool {
        true
    }

    fn fastest_rate(&self, _: &Sample<'_, D>) -> f64 {
        self.grip + self.spin.abs()
    }
}
