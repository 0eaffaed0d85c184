//! The `projection` backend: many small substeps, each a few sweeps of constraint projection.
//!
//! A substep coasts under gravity, applies most of the last substep's forces, and then alternates
//! Gauss-Seidel passes over the contacts with a direct solve of each strand. Everything is an
//! impulse on the drift, derived from physical units, so a scene means the same at any step.

mod contact;
mod elastic;
mod pace;

use sinew_core::{Backend, Replaced, Stages, View};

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

impl<const D: usize> Backend<D> for Projection {
    fn stages(&self, replaced: Replaced) -> Stages<D> {
        let duty = if replaced.integrator { Duty::Rigid } else { Duty::Everything };
        let mut stages = Stages::new(Box::new(Coast::default()));
        stages.constraints.push(Box::new(elastic::Elastic::new(duty)));
        stages.responses.push(Box::new(contact::Contacts::new(self.sweeps, duty)));
        stages
    }

    fn substeps(&self, view: &View<'_, D>, _: Replaced) -> u32 {
        pace::substeps(view)
    }
}
