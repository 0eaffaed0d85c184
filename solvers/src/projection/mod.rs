//! The `projection` backend: many small substeps, each a few sweeps of constraint projection.
//!
//! A substep coasts under gravity, applies most of the last substep's forces, and then alternates
//! Gauss-Seidel passes over the contacts with a direct solve of each strand. Everything is an
//! impulse on the drift, derived from physical units, so a scene means the same at any step.

mod contact;
mod elastic;
mod pace;

use sinew_core::{Backend, Integrator, Stages, View};

use crate::integrators::Coast;

/// Share of the last substep's forces that seeds this one. At 1.0 an impact is replayed after it
/// has ended, and a landing pile throws strands into the air.
const WARM_START: f64 = 0.9;

/// Substepped constraint projection with warm starts. It is the default backend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Projection {
    /// Sweeps in each substep, each three passes over the contacts and one over the elements. With
    /// `None` it makes two to four, as the error calls for.
    pub sweeps: Option<u32>,
}

/// What the integrator leaves to the other stages.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Duty {
    /// Every element, and contact.
    Everything,
    /// Rods, strain limits and contact. Such an integrator may also end with a kick.
    Rigid,
}

impl Projection {
    fn assemble<const D: usize>(
        &self,
        integrator: Box<dyn Integrator<D>>,
        duty: Duty,
    ) -> Stages<D> {
        let mut stages = Stages::new(integrator);
        stages.constraints.push(Box::new(elastic::Elastic::new(duty)));
        stages.responses.push(Box::new(contact::Contacts::new(self.sweeps, duty)));
        stages
    }
}

impl<const D: usize> Backend<D> for Projection {
    fn stages(&self) -> Stages<D> {
        self.assemble(Box::new(Coast::default()), Duty::Everything)
    }

    fn stages_around(&self, integrator: Box<dyn Integrator<D>>) -> Stages<D> {
        self.assemble(integrator, Duty::Rigid)
    }

    fn substeps(&self, view: &View<'_, D>) -> u32 {
        pace::substeps(view)
    }
}
