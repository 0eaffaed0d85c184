//! The `impulse` backend: robust collision processing after Bridson, Fedkiw and Anderson (2002).
//!
//! ```text
//! symplectic Euler -> velocity filter -> penalty and friction -> collision impulses -> impact zones
//! ```
//!
//! Each stage mends what the one before could not, and is dearer or cruder. The last always ends in
//! a step that is free of collisions, so the gate behind it is idle unless a script crushes something.

mod collisions;
mod penalty;
mod springs;
mod zones;

use std::sync::Arc;

pub use collisions::CcdImpulse;
pub use penalty::Penalty;
use sinew_core::{Backend, ContactScheme, Replaced, Stages, View};
pub use zones::ImpactZones;

use crate::ImplicitCg;
use crate::direct::Blocks;
use crate::elements::rods::Rods;
use crate::elements::rows::ElementRows;
use crate::elements::sheets::Sheets;
use crate::elements::{ElementMask, solved_whole};
use crate::prebuilt::prebuilt;
use crate::stepping::control;

/// Fewest substeps a second, whatever answers for contact.
const LEAST_RATE: f64 = 480.0;

/// Explicit integration, with penalty forces, collision impulses and rigid impact zones.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impulse {
    /// Whether the velocity filter holds springs to their strain limits. It always holds rods.
    pub strain_limit: bool,
    /// Its first contact stage.
    pub penalty: Penalty,
    /// Its second. The third is [`ImpactZones`].
    pub collisions: CcdImpulse,
}

impl Default for Impulse {
    fn default() -> Self {
        Self { strain_limit: true, penalty: Penalty::default(), collisions: CcdImpulse::default() }
    }
}

impl<const D: usize> Backend<D> for Impulse {
    fn stages(&self, replaced: Replaced) -> Stages<D> {
        let backend = self;
        prebuilt!(stages::<D>(backend: &Impulse, replaced: Replaced))
    }

    #[inline(never)]
    fn substeps(&self, view: &View<'_, D>, replaced: Replaced) -> u32 {
        let for_springs = if replaced.integrator { 0.0 } else { springs::rate(view) };
        let for_contact = if replaced.contact { 1 } else { self.penalty.substeps(view) };
        control::per_tick(
            view,
            control::motion_rate(view)
                .max(for_springs)
                .max(control::surfaces_rate(view, replaced))
                .max(LEAST_RATE),
        )
        .max(for_contact)
    }

    /// Its settings each weaken a stage, to show what that is for.
    fn is_adaptive(&self) -> bool {
        *self == Self::default()
    }

    fn solves_rods(&self) -> bool {
        true
    }

    fn fallback(&self) -> Option<Arc<dyn Backend<D>>> {
        Some(Arc::new(ImplicitCg::default()))
    }
}

fn stages<const D: usize>(backend: &Impulse, replaced: Replaced) -> Stages<D> {
    let mut stages = Stages::new(Box::new(springs::Springs::default()));
    let whole =
        ElementMask { strain_limits: backend.strain_limit, ..ElementMask::left_by(replaced) };
    let filter = Blocks::by_body(move |step| {
        let mask = |(too_stiff, is_taken): (bool, bool)| match is_taken {
            true => ElementMask::NONE,
            false => ElementMask { elasticity: whole.elasticity && too_stiff, ..whole },
        };
        let too_stiff = springs::too_stiff(step.model, step.topology);
        too_stiff.into_iter().zip(solved_whole(step.model, step.topology)).map(mask).collect()
    });
    if D == 3 {
        stages.constraints.push(Box::new(Sheets::new(whole)));
    }
    stages.constraints.push(Box::new(filter));
    stages.constraints.push(Box::new(Rods::default()));
    stages.constraints.push(Box::new(ElementRows::new(whole)));
    stages.responses =
        vec![backend.penalty.response(), backend.collisions.response(), ImpactZones.response()];
    stages
}
