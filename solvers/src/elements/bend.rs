//! Bending at a joint between two spans.
//!
//! With unit tangents t₀ and t₁ the strain is the turn t₁ − t₀, of length 2 sin(θ/2). The energy
//! ½ k |t₁ − t₀|² is k (1 − cos θ), which needs no trigonometry and does not depend on stretch.

use sinew_core::Vector;

use super::Span;

/// Two spans that meet, in order along a strand.
#[derive(Clone, Copy)]
pub(crate) struct Joint<const D: usize>(pub Span<D>, pub Span<D>);

impl<const D: usize> Joint<D> {
    /// The strain, which points to the inside of the bend.
    #[inline]
    pub fn turn(&self) -> Vector<D> {
        self.1.direction - self.0.direction
    }

    /// The gradient of `axis · turn` at each of the three particles.
    #[inline]
    pub fn gradient(&self, axis: Vector<D>) -> [Vector<D>; 3] {
        let [first, last] =
            [self.0, self.1].map(|span| axis.across(span.direction) * span.inverse_length);
        [first, -(first + last), last]
    }

    /// The directions square to the strand at the joint, in which it can bend, after the tangent.
    /// The first of them is along the turn.
    pub fn axes(&self) -> [Vector<D>; D] {
        let tangent = (self.0.direction + self.1.direction).direction();
        let mut axes = tangent.basis();
        let turn = self.turn().across(tangent);
        if D == 3 && turn.length_squared() > 1e-20 {
            axes[1] = turn.direction();
            axes[D - 1] = tangent.cross(axes[1]);
        }
        axes
    }

    /// The moment of the joint's dashpot, per unit of damping. It ignores turning as a whole.
    #[inline]
    pub fn turning_rate(&self, [a, b, c]: [Vector<D>; 3]) -> Vector<D> {
        let swing = |span: Span<D>, relative: Vector<D>| {
            relative.across(span.direction) * span.inverse_length
        };
        (swing(self.1, c - b) - swing(self.0, b - a))
            .across((self.0.direction + self.1.direction).direction())
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};

    use super::*;

    fn joint<const D: usize>([a, b, c]: [Vector<D>; 3]) -> Joint<D> {
        Joint(Span::new(b - a), Span::new(c - b))
    }

    /// 1 − cos θ by the law of cosines, which shares nothing with `Joint`.
    fn energy<const D: usize>([a, b, c]: [Vector<D>; 3]) -> f64 {
        let [p, q, r] = [b - a, c - b, c - a].map(Vector::length);
        1.0 - (r * r - p * p - q * q) / (2.0 * p * q)
    }

    fn matches_finite_differences<const D: usize>() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(D as u64);
        for _ in 0..200 {
            let x: [Vector<D>; 3] =
                from_fn(|_| Vector(from_fn(|_| random.random_range(-1.0..1.0))));
            let gradient = joint(x).gradient(joint(x).turn());
            for (particle, axis) in
                (0..3).flat_map(|particle| (0..D).map(move |axis| (particle, axis)))
            {
                let nudged = |by: f64| {
                    let mut x = x;
                    x[particle][axis] += by;
                    energy(x)
                };
                let slope = (nudged(1e-6) - nudged(-1e-6)) / 2e-6;
                assert!((slope - gradient[particle][axis]).abs() < 1e-6 * (1.0 + slope.abs()));
            }
        }
    }

    #[test]
    fn bending_force_is_the_slope_of_its_energy() {
        matches_finite_differences::<2>();
        matches_finite_differences::<3>();
    }

    #[test]
    fn the_dashpot_ignores_a_bent_strand_that_turns_in_its_plane() {
        let x = [[0.0, 0.0], [1.0, 0.2], [1.5, 1.0]].map(Vector);
        assert!(joint(x).turning_rate(x.map(Vector::perpendicular)).length() < 1e-15);
        assert!(
            joint(x).turning_rate([Vector::ZERO, Vector::ZERO, Vector([-1.0, 1.0])]).length() > 1.0
        );
    }
}
