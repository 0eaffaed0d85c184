//! Integrators. A teaching one is its textbook formula, with its textbook error.
//!
//! Any of those can replace a backend's own. It then answers for gravity, the applied forces, springs
//! and bends, and leaves rods, strain limits and contact to the backend.

mod coast;
mod explicit;
mod xpbd;

pub(crate) use coast::Coast;
use sinew_core::{Integrator, Scheme, View};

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
    /// Extended position-based dynamics, with one pass a substep. It is stable at any step, and
    /// loses energy as backward Euler does.
    Xpbd,
}

impl<const D: usize> Scheme<D> for Textbook {
    fn integrator(&self) -> Box<dyn Integrator<D>> {
        use explicit::{Explicit, Formula};
        match self {
            Self::ExplicitEuler => Box::new(Explicit::new(Formula::EULER)),
            Self::SymplecticEuler => Box::new(Explicit::new(Formula::SYMPLECTIC_EULER)),
            Self::Midpoint => Box::new(Explicit::new(Formula::MIDPOINT)),
            Self::Rk4 => Box::new(Explicit::new(Formula::RK4)),
            Self::Verlet => Box::new(Explicit::new(Formula::VERLET)),
            Self::Xpbd => Box::new(xpbd::Xpbd::default()),
        }
    }

    /// One radian of the fastest mode in a substep. The explicit formulas are stable to about two,
    /// and XPBD's single pass is softer than its springs past one.
    fn substeps(&self, view: &View<'_, D>) -> u32 {
        (fastest_mode(view) / view.model.rate).ceil() as u32
    }
}

/// An upper bound on the rate of any mode of the springs and bends, per second, by Gershgorin's
/// theorem: no eigenvalue exceeds the greatest sum of a row's sizes.
fn fastest_mode<const D: usize>(view: &View<'_, D>) -> f64 {
    let (model, positions) = (view.model, &view.state.positions);
    let mut rows = vec![[0.0; 2]; model.particle_count()];
    let mut add = |particle: u32, size: f64, stiffness: f64, damping: f64| {
        let row = &mut rows[particle as usize];
        *row = [row[0] + size * stiffness, row[1] + size * damping];
    };
    for link in model.links.iter().filter(|link| !link.is_rod()) {
        link.ends.into_iter().for_each(|end| add(end, 2.0, link.stiffness, link.damping));
    }
    for bend in &model.bends {
        let [a, b, c] = bend.particles.map(|particle| positions[particle as usize]);
        let (first, last) = (1.0 / (b - a).length(), 1.0 / (c - b).length());
        for (particle, slope) in bend.particles.into_iter().zip([first, first + last, last]) {
            add(particle, slope * 2.0 * (first + last), bend.stiffness, bend.damping);
        }
    }
    let rate = |i: usize| (rows[i][0] / model.mass[i]).sqrt() + rows[i][1] / model.mass[i];
    (0..rows.len()).filter(|&i| !model.pinned[i]).map(rate).fold(0.0, f64::max)
}
