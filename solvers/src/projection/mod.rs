//! The `projection` backend: many small substeps, each a few sweeps of constraint projection.
//!
//! A substep coasts under gravity, applies most of the last substep's forces, and then alternates
//! Gauss-Seidel passes over the contacts with a direct solve of each strand. Everything is an
//! impulse on the drift, derived from physical units, so a scene means the same at any step.

mod contact;

pub use contact::SequentialImpulse;
use sinew_core::{Backend, ContactScheme, Replaced, Stages, View};

use crate::blocks::Blocks;
use crate::elements::Duty;
use crate::integrators::Coast;
use crate::pace;
use crate::prebuilt::prebuilt;
use crate::shell::Shell;

/// Substepped constraint projection with warm starts. It is the default backend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Projection {
    /// Its contact response.
    pub contact: SequentialImpulse,
}

impl<const D: usize> Backend<D> for Projection {
    fn stages(&self, replaced: Replaced) -> Stages<D> {
        let backend = self;
        prebuilt!(stages::<D>(backend: &Projection, replaced: Replaced))
    }

    fn substeps(&self, view: &View<'_, D>, replaced: Replaced) -> u32 {
        pace::per_tick(view, pace::motion_rate(view).max(pace::shell_rate(view, replaced)))
            .max(self.contact.substeps(view))
    }
}

fn stages<const D: usize>(backend: &Projection, replaced: Replaced) -> Stages<D> {
    let mut stages = Stages::new(Box::new(Coast::default()));
    if D == 3 && !replaced.integrator {
        stages.constraints.push(Box::new(Shell::new()));
    }
    stages.constraints.push(Box::new(Blocks::new(Duty::left_by(replaced))));
    stages.responses.push(backend.contact.response());
    stages
}
