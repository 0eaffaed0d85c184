//! Polynomials in time, and for how long one is sure to keep its sign.

use std::array::from_fn;

use super::wide::Wide;

/// Bounds the rounding in a polynomial's value up to a whole substep ahead, in a polygon's units.
///
/// A coordinate's two coefficients total under 6, an area's three under 2 × 6², and the volume's
/// four under 6 × 6³ = 1296. Restating them from a later time multiplies that by at most 8. Each
/// has been through at most 5 products and 13 sums, which err by under 100 u² together, and the
/// time's own rounding is worth 2 u² more. That makes 1.4e-26.
const ERROR: f64 = 2e-26;

/// A value no larger than this has no sure sign. Twice the error leaves every step some room.
const DOUBT: f64 = 2.0 * ERROR;

/// The share of a value that a step may use up. The rest covers the twenty or so roundings of
/// plain arithmetic in working out the step.
const SPENDABLE: f64 = 1.0 - 256.0 * f64::EPSILON;

/// `N` coefficients, the constant first. `N` is at most 4.
#[derive(Clone, Copy, Debug)]
pub(super) struct Polynomial<const N: usize>(pub [Wide; N]);

impl<const N: usize> Polynomial<N> {
    /// The product of two polynomials whose degrees add up to this one's.
    #[inline]
    pub fn product<const A: usize, const B: usize>(a: &Polynomial<A>, b: &Polynomial<B>) -> Self {
        let mut terms = [Wide::default(); N];
        for i in 0..A {
            for j in 0..B {
                terms[i + j] = terms[i + j] + a.0[i] * b.0[j];
            }
        }
        Self(terms)
    }

    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        Self(from_fn(|k| self.0[k] + other.0[k]))
    }

    #[inline]
    pub fn minus(&self, other: &Self) -> Self {
        Self(from_fn(|k| self.0[k] - other.0[k]))
    }

    /// The value at `time`, rounded.
    #[inline]
    pub fn at(&self, time: Wide) -> f64 {
        (0..N - 1).rev().fold(self.0[N - 1], |sum, k| self.0[k] + sum * time).high
    }

    /// Whether the value at `time` is positive, or `None` if it may be zero.
    #[inline]
    pub fn is_positive(&self, time: Wide) -> Option<bool> {
        let value = self.at(time);
        (value.abs() > DOUBT).then_some(value > 0.0)
    }

    /// A lapse of at most 1 through which the sign at `time` is sure to last. It is 0 exactly when
    /// that sign is in doubt.
    ///
    /// Counted from `time`, the terms that lead towards zero take `x h + (y h)² + (z h)³` of the
    /// value in a lapse h. At h = 1 / (x + y + z) that is no more than all of it. Near a simple
    /// root x dominates, and this is Newton's step.
    #[inline]
    pub fn safe_lapse(&self, time: Wide) -> f64 {
        let mut terms = self.0;
        for settled in 0..N - 1 {
            for k in (settled..N - 1).rev() {
                terms[k] = terms[k] + terms[k + 1] * time;
            }
        }
        let value = terms[0].high;
        if value.abs() <= DOUBT {
            return 0.0;
        }
        let per_room = -value.signum() / (value.abs() * SPENDABLE - ERROR);
        let threat = |k: usize| terms.get(k).map_or(0.0, |term| (term.high * per_room).max(0.0));
        1.0 / (threat(1) + threat(2).sqrt() + above_cube_root(threat(3))).max(1.0)
    }
}

/// A number a little above the cube root. Each round takes three quarters off the excess's logarithm.
#[inline]
fn above_cube_root(value: f64) -> f64 {
    let first = value.sqrt().max(value.sqrt().sqrt());
    (0..2).fold(first, |bound, _| (value * bound).sqrt().sqrt())
}
