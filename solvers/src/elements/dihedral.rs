//! Dihedral bending between two triangles (Grinspun et al. 2003; Bridson et al. 2003).
//!
//! The law is a strand's: at an angle φ from rest the moment is 2k sin(φ/2). Half angles come from the
//! two normals, so it needs no trigonometry. The triangles cannot fold past each other, so the angle
//! never wraps.

use sinew_core::lanes::{Lanes, Wide};
use sinew_core::{Hinge, Vector};

/// The least square of twice a triangle's area that is divided by, in m⁴.
const COLLAPSED: f64 = 1e-60;

/// Half an angle, as its sine and cosine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfAngle(pub f64, pub f64);

impl HalfAngle {
    pub fn of_rest(hinge: &Hinge) -> Self {
        let (sine, cosine) = libm::sincos(0.5 * hinge.rest);
        Self(sine, cosine)
    }
}

/// A hinge in each lane, as it stands.
pub(crate) struct Dihedrals<L, const D: usize> {
    /// Of half its angle.
    pub sine: L,
    pub cosine: L,
    /// Of its angle, at each of its particles.
    pub gradient: [Wide<L, D>; 4],
}

impl<L: Lanes, const D: usize> Dihedrals<L, D> {
    #[inline(always)]
    pub fn at([origin, end, near, far]: [Wide<L, D>; 4]) -> Self {
        let (side, near, far) = (end - origin, near - origin, far - origin);
        let (first, second, squared) = (side.cross(near), far.cross(side), side.length_squared());
        let (least, length) = (squared.all(COLLAPSED), squared.root());
        let inverses = [
            first.length_squared().greater(least).root().inverse(),
            second.length_squared().greater(least).root().inverse(),
        ];
        let (first, second) = (first * inverses[0], second * inverses[1]);
        let sine = (first - second).length_squared().root() * 0.5;
        let (at_near, at_far) = (first * (length * inverses[0]), second * (length * inverses[1]));
        let at_end =
            (at_near * near.dot(side) + at_far * far.dot(side)) * -squared.greater(least).inverse();
        Self {
            sine: (-sine).when(far.dot(first).below(sine.all(0.0)), sine),
            cosine: (first + second).length_squared().root() * 0.5,
            gradient: [-(at_end + at_near + at_far), at_end, at_near, at_far],
        }
    }
}

/// One hinge as it stands.
#[derive(Clone, Copy)]
pub(crate) struct Dihedral<const D: usize> {
    half: HalfAngle,
    /// Of its angle, at each of its particles.
    pub gradient: [Vector<D>; 4],
}

impl<const D: usize> Dihedral<D> {
    #[inline(always)]
    pub fn at(position: impl Fn(usize) -> Vector<D>) -> Self {
        let Dihedrals { sine, cosine, gradient } =
            Dihedrals::at(std::array::from_fn(|k| Wide(position(k).0)));
        Self { half: HalfAngle(sine, cosine), gradient: gradient.map(|slope| Vector(slope.0)) }
    }

    /// The moment that opens it, for each unit of stiffness.
    #[inline(always)]
    pub fn turn(&self, rest: HalfAngle) -> f64 {
        2.0 * (self.half.0 * rest.1 - self.half.1 * rest.0)
    }

    /// The strain C = 4 sin(φ/4), for which the energy is ½ k C², and its gradient.
    pub fn strain(&self, rest: HalfAngle) -> (f64, [Vector<D>; 4]) {
        let quarter_cosine =
            (0.5 + 0.5 * (self.half.1 * rest.1 + self.half.0 * rest.0)).max(COLLAPSED).sqrt();
        (self.turn(rest) / quarter_cosine, self.gradient.map(|slope| slope * quarter_cosine))
    }

    /// The moment of its spring and dashpot. The force on each particle is that times its gradient.
    #[inline(always)]
    pub fn moment(
        &self,
        rest: HalfAngle,
        stiffness: f64,
        damping: f64,
        velocity: impl Fn(usize) -> Vector<D>,
    ) -> f64 {
        let rate = || (0..4).map(|k| self.gradient[k].dot(velocity(k))).sum::<f64>();
        -stiffness * self.turn(rest) - if damping > 0.0 { damping * rate() } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn folding_force_is_the_slope_of_its_energy() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(4);
        for _ in 0..200 {
            let x: [Vector<3>; 4] =
                from_fn(|_| Vector(from_fn(|_| random.random_range(-1.0..1.0))));
            let hinge = Hinge::new([0, 1, 2, 3], random.random_range(-3.0..3.0), 1.0, 0.0);
            let (fold, rest) = (Dihedral::at(|k| x[k]), HalfAngle::of_rest(&hinge));
            let (strain, of_strain) = fold.strain(rest);
            for (particle, k) in (0..4).flat_map(|particle| (0..3).map(move |k| (particle, k))) {
                let energy = |by: f64| {
                    let mut x = x;
                    x[particle][k] += by;
                    4.0 * (1.0 - libm::cos(0.5 * (Hinge::angle(x) - hinge.rest)))
                };
                let slope = (energy(1e-6) - energy(-1e-6)) / 2e-6;
                let moment = fold.moment(rest, 1.0, 0.0, |_| Vector::ZERO);
                for force in [-moment * fold.gradient[particle][k], strain * of_strain[particle][k]]
                {
                    assert!((slope - force).abs() < 1e-5 * (1.0 + slope.abs()), "{slope} {force}");
                }
            }
        }
    }
}
