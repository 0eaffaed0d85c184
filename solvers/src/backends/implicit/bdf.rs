//! The backward differentiation formulas of orders 1 and 2, as one equation for the drift d.
//!
//! After a substep with the drift d₋ and the mean acceleration a₋, one that is ρ times as long has
//!
//! ```text
//! d  = w d₋ + β v₁                       w = ρ / (1 + 2ρ)
//! v₁ = v₀ + w h a₋ + β h f(x₁) / m       β = 1 − w
//! ```
//!
//! So (m / β²) (d − goal) = h f(x₁): BDF2 is backward Euler, which is w = 0, with another mass and
//! another goal. It takes (ωh)⁴ of a swing's energy in a substep, where backward Euler takes (ωh)².
//! After a much shorter substep w is near ½, which is the trapezoidal rule. So a longer substep need not start afresh:
//! only a long run of them, each over 1 + √2 times the last, would be unstable.
//!
//! BDF2 extrapolates, and would turn a dead stop into a bounce. So the substep of an impact is taken by
//! backward Euler, and so are those whose history would have part of the impact in it.

use sinew_core::{History, Vector};

/// Substeps after that of an impact that are backward Euler's. The first ends the stop, and the second
/// leaves a smooth history.
const AFTER_IMPACT: u32 = 2;

/// One particle's side of the equation in one substep.
#[derive(Clone, Copy, Default)]
pub(super) struct Inertia<const D: usize> {
    mass: f64,
    /// h times the newtons that the applied forces lose for each m/s.
    resistance: f64,
    /// v₀, and what gravity and the applied forces would add to it.
    velocity: Vector<D>,
    push: Vector<D>,
    /// It is the default if something else has changed the velocity since.
    last: History<D>,
}

impl<const D: usize> Inertia<D> {
    pub fn new(
        mass: f64,
        resistance: f64,
        [velocity, pushed]: [Vector<D>; 2],
        last: Option<&History<D>>,
    ) -> Self {
        let last = last.copied().filter(|last| last.velocity == velocity).unwrap_or_default();
        Self { mass, resistance, velocity, push: pushed - velocity, last }
    }

    /// Takes a bounce's `shift` of the drift for a velocity that it has had all along, and not for a force. A
    /// loose particle's parabola then stays exact.
    pub fn deflect(&mut self, shift: Vector<D>) {
        self.velocity += shift;
        self.last.drift += shift;
        self.push -= shift;
    }

    /// The w that its history allows in a substep of length `h`.
    pub fn weight(&self, h: f64) -> f64 {
        let History { duration, wait, .. } = self.last;
        if wait == 0 && duration > 0.0 && self.follows_drag() {
            h / (duration + 2.0 * h)
        } else {
            0.0
        }
    }

    /// Whether the substep is short beside the time in which the applied forces stop it. In a longer one BDF2
    /// would overshoot, and swing about the terminal speed.
    pub fn follows_drag(&self) -> bool {
        self.resistance <= 0.5 * self.mass
    }

    /// The drift and the mean acceleration of the last substep.
    pub fn last(&self) -> [Vector<D>; 2] {
        [self.last.drift, self.last.acceleration]
    }

    /// The mass and the goal.
    pub fn equation(&self, w: f64, h: f64) -> (f64, Vector<D>) {
        let beta = 1.0 - w;
        let resisted = self.mass / beta + self.resistance;
        let gain = (self.last.acceleration * (w * h / beta) + self.push) * (self.mass / resisted);
        (resisted / beta, self.last.drift * w + (self.velocity + gain) * beta)
    }

    /// A first guess at the drift, which is exact for whatever rests.
    pub fn guess(&self, w: f64, h: f64) -> Vector<D> {
        self.velocity + self.last.acceleration * if w > 0.0 { 0.5 * h } else { 0.0 }
    }

    /// Adds what another stage has done to the drift.
    pub fn add(&mut self, change: Vector<D>) {
        self.push += change;
    }

    /// The history that a substep with this `drift` leaves.
    pub fn history(&self, w: f64, h: f64, drift: Vector<D>, is_struck: bool) -> History<D> {
        let velocity = (drift - self.last.drift * w) / (1.0 - w);
        let wait = if is_struck { AFTER_IMPACT } else { self.last.wait.saturating_sub(1) };
        History { duration: h, wait, drift, velocity, acceleration: (velocity - self.velocity) / h }
    }

    /// The same for a particle in free flight whose backward Euler step ends at `velocity`. It goes at the
    /// mean of the two, which is exact under gravity.
    pub fn in_flight(&self, h: f64, velocity: Vector<D>) -> History<D> {
        let drift = self.velocity.lerp(velocity, 0.5);
        History { drift, wait: 0, ..self.history(0.0, h, velocity, false) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The error in x at t = 1 of ẍ = −x from x = 1, in so many pairs of steps with these `shares` of each.
    fn error(pairs: u32, shares: [f64; 2]) -> f64 {
        let (mut x, mut last) = (1.0, History::<1>::default());
        for share in (0..pairs).flat_map(|_| shares) {
            let h = share / f64::from(pairs);
            let inertia = Inertia::new(1.0, 0.0, [last.velocity; 2], Some(&last));
            let w = inertia.weight(h);
            let (mass, goal) = inertia.equation(w, h);
            let drift = (mass * goal[0] - h * x) / (mass + h * h);
            (x, last) = (x + h * drift, inertia.history(w, h, Vector([drift]), false));
        }
        x - libm::cos(1.0)
    }

    #[test]
    fn halving_uneven_substeps_quarters_the_error() {
        for shares in [[0.4, 0.6], [0.1, 0.9]] {
            assert!((error(2000, shares) / error(4000, shares) - 4.0).abs() < 0.05);
        }
    }
}
