//! Integrators. A teaching one is its textbook formula, with its textbook error.
//!
//! Any of those can replace a backend's own. It then answers for gravity, the applied forces, springs,
//! bends and the tension in rods. The backend keeps strain limits and contact, and puts right the length by
//! which a formula lets a rod drift.

mod explicit;
mod rods;
mod xpbd;

use sinew_core::limits::MAX_SUBSTEPS;
use sinew_core::{Integrator, Refusal, Scheme, View};

use super::implicit;
use crate::elements::{modes_at, surface_modes};
use crate::prebuilt::prebuilt;
use crate::stepping::control::per_tick;

/// A textbook way to step through time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Textbook {
    /// First order. It moves with the old velocity, and gains energy at any step.
    ExplicitEuler,
    /// First order. It moves with the new velocity, and keeps an oscillation's amplitude.
    SymplecticEuler,
    /// Second order, from the slope halfway through the step. It gains energy slowly.
    Midpoint,
    /// The classical fourth-order Runge-Kutta method. It loses energy very slowly.
    Rk4,
    /// Velocity Verlet: second order, and keeps an oscillation's amplitude.
    Verlet,
    /// Backward Euler: first order, from the forces at the end of the step. It is stable at any
    /// step, and loses energy.
    ImplicitEuler,
    /// Extended position-based dynamics, with one pass a substep. It is stable at any step, and
    /// loses energy as backward Euler does.
    Xpbd,
}

impl<const D: usize> Scheme<D> for Textbook {
    fn integrator(&self) -> Box<dyn Integrator<D>> {
        let scheme = self;
        prebuilt!(integrator::<D>(scheme: &Textbook))
    }

    /// One radian of the fastest mode in a substep. The explicit formulas are stable to about two,
    /// and XPBD's single pass is softer than its springs past one.
    #[inline(never)]
    fn substeps(&self, view: &View<'_, D>) -> u32 {
        match self {
            Self::ImplicitEuler => 1,
            Self::Xpbd => per_tick(view, fastest(view).0),
            _ => per_tick(view, fastest(view).0.max(explicit::rate_for_rods(view))),
        }
    }

    /// A scene that gives its own number of substeps is run as it is, to blow up if it must.
    #[inline(never)]
    fn check(&self, view: &View<'_, D>) -> Result<(), Refusal> {
        let (model, (rate, particle)) = (view.model, fastest(view));
        let is_stable = matches!(self, Self::ImplicitEuler | Self::Xpbd);
        if is_stable || model.substeps.is_some() || per_tick(view, rate) <= MAX_SUBSTEPS {
            return Ok(());
        }
        let object = model.object[particle];
        let message = format!(
            "\"{}\" is too stiff for an explicit integrator: its springs and bends need {:.1e} \
             substeps a tick, and the limit is {MAX_SUBSTEPS}; use rods, or leave `integrator` out",
            model.names[object as usize],
            rate / model.rate,
        );
        Err(Refusal::new(&[object], message))
    }
}

fn integrator<const D: usize>(scheme: &Textbook) -> Box<dyn Integrator<D>> {
    use explicit::{Explicit, Tableau};
    match scheme {
        Textbook::ExplicitEuler => Box::new(Explicit::new(Tableau::EULER)),
        Textbook::SymplecticEuler => Box::new(Explicit::new(Tableau::SYMPLECTIC_EULER)),
        Textbook::Midpoint => Box::new(Explicit::new(Tableau::MIDPOINT)),
        Textbook::Rk4 => Box::new(Explicit::new(Tableau::RK4)),
        Textbook::Verlet => Box::new(Explicit::new(Tableau::VERLET)),
        Textbook::ImplicitEuler => implicit::backward_euler(),
        Textbook::Xpbd => Box::new(xpbd::Xpbd::default()),
    }
}

/// The rate of the fastest mode, per second, and the particle that has it.
fn fastest<const D: usize>(view: &View<'_, D>) -> (f64, usize) {
    let modes = [modes_at, surface_modes].map(|modes| modes(view.model, &view.state.positions));
    let rates = modes[0]
        .iter()
        .zip(&modes[1])
        .map(|(a, b)| a.frequency.max(b.frequency) + a.decay + b.decay)
        .zip(0..);
    rates.fold((0.0, 0), |fastest, next| if next.0 > fastest.0 { next } else { fastest })
}
