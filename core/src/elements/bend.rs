//! Bending at a joint between two spans.
//!
//! ```text
//! C = 4 sin(θ/4)
//! ```
//!
//! With unit tangents t₀ and t₁ at an angle θ, the moment is k |t₁ − t₀| = 2k sin(θ/2) and the energy
//! is 4k (1 − cos(θ/2)). That needs no trigonometry and does not depend on stretch. The moment rises
//! all the way to a hairpin; one that fell again, as k sin θ does, would gather bending into kinks.

use super::{Element, Span, Strain};
use crate::Vector;
use crate::lanes::{Lanes, Wide};
use crate::model::validate::{is_amount, require};

/// The least cos(θ/2) that is divided by. A fold so tight has no side to open towards.
const FOLDED: f64 = 1e-9;

/// A joint that resists bending away from straight, with a moment of `stiffness × 2 sin(θ/2)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bend {
    /// Three particles in order along a strand; the joint is at the middle one.
    pub particles: [u32; 3],
    /// N·m per radian: the strand's EI over the mean rest length of the two segments.
    pub stiffness: f64,
    /// N·m·s per radian.
    pub damping: f64,
}

impl Bend {
    /// A joint with the given stiffness and damping.
    pub fn new(particles: [u32; 3], stiffness: f64, damping: f64) -> Self {
        Self { particles, stiffness, damping }
    }
}

impl Element for Bend {
    const NAME: &str = "bend";
    const NODES: usize = 3;
    const COLUMNS: usize = 2;

    #[inline]
    fn nodes(&self) -> &[u32] {
        &self.particles
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        [self.stiffness, self.damping]
    }

    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        Self::new([nodes[0], nodes[1], nodes[2]], columns[0], columns[1])
    }

    fn check(&self) -> Result<(), String> {
        require!(
            is_amount(self.stiffness) && is_amount(self.damping),
            "its stiffness and damping must be finite, not negative"
        );
        Ok(())
    }

    #[inline]
    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>> {
        let (value, gradient) = BendAngle::at([at[0], at[1], at[2]]).strain();
        [Strain::new(value, gradient, self.stiffness, self.damping)]
    }

    /// The dashpot resists turning in every direction, and not only along the strain.
    #[inline]
    fn forces<const D: usize>(
        &self,
        at: &[Vector<D>],
        velocities: &[Vector<D>],
        forces: &mut [Vector<D>],
    ) {
        let angle = BendAngle::at([at[0], at[1], at[2]]);
        forces.copy_from_slice(&angle.forces(self.stiffness, self.damping, |k| velocities[k]));
    }
}

/// The force on each particle of a joint in each lane, from its two spans. A `dashpot` comes with
/// the particles' velocities.
#[inline(always)]
pub fn bend_forces<L: Lanes, const D: usize>(
    [first, second]: [Wide<L, D>; 2],
    inverse_lengths: [L; 2],
    stiffness: L,
    dashpot: Option<(L, [Wide<L, D>; 3])>,
) -> [Wide<L, D>; 3] {
    let (turn, sum) = (second - first, first + second);
    // 1 / (2 cos(θ/2))
    let inverse = sum.length_squared().root().greater(stiffness.all(2.0 * FOLDED)).inverse();
    let mut moment = turn * (stiffness * inverse * -2.0);
    if let Some((damping, [a, b, c])) = dashpot {
        // The turn's rate across the tangent. Along the turn itself the angle changes faster than that.
        let rate = (c - b).across(second) * inverse_lengths[1]
            - (b - a).across(first) * inverse_lengths[0];
        let excess = (turn * turn.dot(rate) - sum * sum.dot(rate)) * (inverse * inverse);
        moment = moment - (rate + excess) * damping;
    }
    let ends =
        [moment.across(first) * inverse_lengths[0], moment.across(second) * inverse_lengths[1]];
    [ends[0], -(ends[0] + ends[1]), ends[1]]
}

/// Two spans that meet, in order along a strand.
#[derive(Clone, Copy)]
pub struct BendAngle<const D: usize>(pub Span<D>, pub Span<D>);

impl<const D: usize> BendAngle<D> {
    /// The joint at the middle one of three places.
    pub fn at([a, b, c]: [Vector<D>; 3]) -> Self {
        Self(Span::new(b - a), Span::new(c - b))
    }

    /// The force on each of the three particles. `velocity` gives theirs, for the dashpot.
    #[inline]
    pub fn forces(
        &self,
        stiffness: f64,
        damping: f64,
        velocity: impl Fn(usize) -> Vector<D>,
    ) -> [Vector<D>; 3] {
        let dashpot =
            (damping > 0.0).then(|| (damping, std::array::from_fn(|k| Wide(velocity(k).0))));
        let directions = [Wide(self.0.direction.0), Wide(self.1.direction.0)];
        let [a, b, c] = bend_forces(
            directions,
            [self.0.inverse_length, self.1.inverse_length],
            stiffness,
            dashpot,
        );
        [Vector(a.0), Vector(b.0), Vector(c.0)]
    }

    /// The strain C = 4 sin(θ/4), for which the energy is ½ k C², and its gradient.
    pub fn strain(&self) -> (f64, [Vector<D>; 3]) {
        let quarter_cosine = (0.5 + 0.5 * self.half_cosine()).sqrt();
        let (axis, gradient) = self.axes()[1];
        let side = axis.dot(self.turn());
        (
            self.turn().length() / quarter_cosine,
            gradient.map(|slope| slope * quarter_cosine.copysign(side)),
        )
    }

    /// The moment per unit of stiffness, as a vector towards the inside of the bend.
    #[inline]
    pub fn turn(&self) -> Vector<D> {
        self.1.direction - self.0.direction
    }

    /// The tangent at the joint and then each direction of bending, the first of them along the
    /// turn, with the gradient of the angle in that direction.
    pub fn axes(&self) -> [(Vector<D>, [Vector<D>; 3]); D] {
        let tangent = (self.0.direction + self.1.direction).direction();
        let mut axes = tangent.basis();
        let turn = self.turn().across(tangent);
        if D == 3 && turn.length_squared() > 1e-20 {
            axes[1] = turn.direction();
            axes[D - 1] = tangent.cross(axes[1]);
        }
        std::array::from_fn(|k| match k {
            0 => (tangent, [Vector::ZERO; 3]),
            1 => (axes[k], self.gradient(axes[k] / self.half_cosine())),
            _ => (axes[k], self.gradient(axes[k])),
        })
    }

    #[inline]
    fn half_cosine(&self) -> f64 {
        (0.5 * (self.0.direction + self.1.direction).length()).max(FOLDED)
    }

    /// The gradient of `axis · turn`.
    #[inline]
    fn gradient(&self, axis: Vector<D>) -> [Vector<D>; 3] {
        let first = axis.across(self.0.direction) * self.0.inverse_length;
        let last = axis.across(self.1.direction) * self.1.inverse_length;
        [first, -(first + last), last]
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};

    use super::*;

    /// The energy by the law of cosines, which shares nothing with `BendAngle`.
    fn energy<const D: usize>([a, b, c]: [Vector<D>; 3]) -> f64 {
        let [p, q, r] = [b - a, c - b, c - a].map(Vector::length);
        let cosine = (r * r - p * p - q * q) / (2.0 * p * q);
        4.0 * (1.0 - (0.5 + 0.5 * cosine).sqrt())
    }

    fn matches_finite_differences<const D: usize>() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(D as u64);
        for _ in 0..200 {
            let x: [Vector<D>; 3] =
                from_fn(|_| Vector(from_fn(|_| random.random_range(-1.0..1.0))));
            let (gradient, (axis, of_angle)) =
                (BendAngle::at(x).forces(-1.0, 0.0, |_| Vector::ZERO), BendAngle::at(x).axes()[1]);
            let (strain, of_strain) = BendAngle::at(x).strain();
            for (particle, k) in (0..3).flat_map(|particle| (0..D).map(move |k| (particle, k))) {
                let nudged = |by: f64| {
                    let mut x = x;
                    x[particle][k] += by;
                    energy(x)
                };
                let slope = (nudged(1e-6) - nudged(-1e-6)) / 2e-6;
                for force in [
                    gradient[particle][k],
                    strain * of_strain[particle][k],
                    of_angle[particle][k] * BendAngle::at(x).turn().dot(axis),
                ] {
                    assert!((slope - force).abs() < 1e-5 * (1.0 + slope.abs()), "{slope} {force}");
                }
            }
        }
    }

    #[test]
    fn bending_force_is_the_slope_of_its_energy() {
        matches_finite_differences::<2>();
        matches_finite_differences::<3>();
    }

    #[test]
    fn turning_as_a_whole_does_not_change_the_angle() {
        let x = [[0.0, 0.0], [1.0, 0.2], [1.5, 1.0]].map(Vector);
        let rate = |velocities: [Vector<2>; 3]| {
            (0..3).map(|k| BendAngle::at(x).axes()[1].1[k].dot(velocities[k])).sum::<f64>()
        };
        assert!(rate(x.map(Vector::perpendicular)).abs() < 1e-15);
        assert!(
            (rate([Vector::ZERO, Vector::ZERO, (x[2] - x[1]).perpendicular()]) - 1.0).abs() < 1e-15
        );
    }
}
