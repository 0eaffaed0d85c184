//! A contact response.

use std::sync::Arc;

use sinew_core::{Constraint, ContactResponse, ContactScheme, Stage, Substep};
use sinew_scenes::{ContactKind, Fault, parameters};

parameters! {
    /// Stops things at their thickness, with no friction and no bounce.
    pub struct Bumper {
        /// Passes over the contacts in each substep.
        passes: u32 = default(4).at_least(1.0).at_most(100.0),
    }
}

impl ContactKind for Bumper {
    fn build<const D: usize>(&self) -> Result<Arc<dyn ContactScheme<D>>, Fault> {
        Ok(Arc::new(self.clone()))
    }
}

impl<const D: usize> ContactScheme<D> for Bumper {
    fn response(&self) -> Box<dyn ContactResponse<D>> {
        Box::new(self.clone())
    }
}

impl<const D: usize> Stage<D> for Bumper {}

impl<const D: usize> ContactResponse<D> for Bumper {
    fn respond(
        &mut self,
        step: &mut Substep<'_, D>,
        elements: &mut [Box<dyn Constraint<D>>],
    ) -> bool {
        let mut given = 0.0;
        for _ in 0..self.passes {
            let surveyed = step.proposal.drift.clone();
            step.surroundings.survey(&surveyed);
            let (motion, drift) = (step.surroundings.motion(), &mut step.proposal.drift);
            for (pair, closest) in step.surroundings.near_pairs() {
                // A plane or a sphere has a node too, past the last particle.
                let slots = pair.slots().map(|node| node as usize);
                let nodes = slots.into_iter().zip(pair.weights(closest.along));
                let nodes = nodes.filter(|&(i, _)| i < surveyed.len());
                let depth = step.model.thickness(pair) - motion.end.separation(pair, &closest);
                let (mut speed, mut inverse_mass) = (depth / step.duration, 0.0);
                for (i, weight) in nodes.clone() {
                    speed -= weight * closest.normal.dot(drift[i] - surveyed[i]);
                    inverse_mass += weight * weight * step.inverse_mass[i];
                }
                if speed > 0.0 && inverse_mass > 0.0 {
                    let impulse = speed / inverse_mass;
                    for (i, weight) in nodes {
                        drift[i] += closest.normal * (impulse * weight * step.inverse_mass[i]);
                    }
                    given += impulse;
                }
            }
            for element in elements.iter_mut() {
                element.sweep(step);
            }
        }
        // It keeps the sum of all its impulses.
        let total = step.warm.memory.table_mut("bumper impulse");
        *total = vec![total.first().unwrap_or(&0.0) + given];
        true
    }
}
