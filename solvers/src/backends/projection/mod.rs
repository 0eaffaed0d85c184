//! The `projection` backend: many small substeps, each a few sweeps of constraint projection
//! (Macklin et al. 2019).
//!
//! A substep coasts under gravity, applies most of the last substep's forces, and then alternates
//! Gauss-Seidel passes over the contacts with a direct solve of each strand. Everything is an
//! impulse on the drift, derived from physical units, so a scene means the same at any step.

mod contact;

use std::sync::Arc;

pub use contact::SequentialImpulse;
use sinew_core::{Backend, ContactScheme, Replaced, Stages, View};

use crate::ImplicitCg;
use crate::direct::Blocks;
use crate::elements::rods::Rods;
use crate::elements::rows::ElementRows;
use crate::elements::sheets::Sheets;
use crate::elements::{ElementMask, solved_whole};
use crate::prebuilt::prebuilt;
use crate::stepping::Predictor;
use crate::stepping::control;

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

    #[inline(never)]
    fn substeps(&self, view: &View<'_, D>, replaced: Replaced) -> u32 {
        control::per_tick(
            view,
            control::motion_rate(view).max(control::surfaces_rate(view, replaced)),
        )
        .max(self.contact.substeps(view))
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn solves_rods(&self) -> bool {
        true
    }

    fn fallback(&self) -> Option<Arc<dyn Backend<D>>> {
        Some(Arc::new(ImplicitCg::default()))
    }
}

fn stages<const D: usize>(backend: &Projection, replaced: Replaced) -> Stages<D> {
    let mut stages = Stages::new(Box::new(Predictor::default()));
    let mask = ElementMask::left_by(replaced);
    if D == 3 {
        stages.constraints.push(Box::new(Sheets::new(mask)));
    }
    stages.constraints.push(Box::new(Blocks::by_body(move |step| {
        let left = |is_taken| if is_taken { ElementMask::NONE } else { mask };
        solved_whole(step.model, step.topology).into_iter().map(left).collect()
    })));
    stages.constraints.push(Box::new(Rods::default()));
    stages.constraints.push(Box::new(ElementRows::new(mask)));
    stages.responses.push(backend.contact.response());
    stages
}
