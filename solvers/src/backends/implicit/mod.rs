//! The `implicit-cg` backend: BDF2, with springs, bends, hinges, rods and contacts in one system
//! (Baraff and Witkin 1998).
//!
//! The velocities at the end of a substep are those at which every particle's [change of momentum](bdf) is
//! the impulse of the forces *there*. Newton's method finds them. Each of its steps is a sparse,
//! positive definite system, solved by preconditioned conjugate gradients.
//!
//! Bodies that do not touch are solved apart, each island with its own count of iterations.

mod bdf;
mod body;
mod contact;
mod element;
mod island;
mod link;
mod membrane;
mod parts;
mod rebound;
mod solver;
mod stages;
mod turning;

use sinew_core::{Backend, Integrator, Replaced, Stages, View};
use stages::{AsConstraint, AsIntegrator, AsResponse};

use crate::elements::{ElementMask, solids};
use crate::prebuilt::prebuilt;
use crate::stepping::Predictor;
use crate::stepping::control;

/// Fewest substeps a second. It is stable with far fewer, but BDF2 takes about ω⁴h³ of a swing's energy
/// each second: at this rate, 0.1% at 10 rad/s.
const LEAST_RATE: f64 = 240.0;

/// BDF2 by Newton's method and conjugate gradients.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImplicitCg {
    /// Most Newton iterations in a solve. Each refines the rods.
    pub iterations: u32,
    /// The error that may be left in a velocity, as a share of the most that the substep changes one.
    pub tolerance: f64,
    /// The error that may be left in the length of a rod or a strain limit, as a share of it.
    pub rod_tolerance: f64,
    /// Most iterations of conjugate gradients in one Newton iteration.
    pub cg_iterations: u32,
}

impl Default for ImplicitCg {
    fn default() -> Self {
        Self { iterations: 100, tolerance: 0.02, rod_tolerance: 1e-4, cg_iterations: 500 }
    }
}

impl<const D: usize> Backend<D> for ImplicitCg {
    fn stages(&self, replaced: Replaced) -> Stages<D> {
        let backend = self;
        prebuilt!(stages::<D>(backend: &ImplicitCg, replaced: Replaced))
    }

    #[inline(never)]
    fn substeps(&self, view: &View<'_, D>, replaced: Replaced) -> u32 {
        let for_solids = if replaced.integrator { 0.0 } else { solids::solid_rate(view) };
        let for_motion =
            control::motion_rate(view).max(control::spin_rate(view)).max(control::rigid_rate(view));
        control::per_tick(view, for_motion.max(for_solids).max(LEAST_RATE))
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn solves_rods(&self) -> bool {
        true
    }

    fn moves_rigid_bodies(&self) -> bool {
        true
    }
}

fn stages<const D: usize>(backend: &ImplicitCg, replaced: Replaced) -> Stages<D> {
    let (mut stages, mask) =
        (Stages::new(Box::new(Predictor::looking_ahead())), ElementMask::left_by(replaced));
    if replaced.contact {
        stages.constraints.push(Box::new(AsConstraint::new(*backend, mask)));
    } else {
        stages.responses.push(Box::new(AsResponse::new(*backend, mask)));
    }
    stages
}

/// The same solve for springs and bends alone, converged until only the formula's error is left.
pub(crate) fn backward_euler<const D: usize>() -> Box<dyn Integrator<D>> {
    let settings = ImplicitCg { tolerance: 1e-6, rod_tolerance: 1e-9, ..ImplicitCg::default() };
    Box::new(AsIntegrator::new(settings))
}
