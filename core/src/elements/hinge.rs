//! Dihedral bending between two triangles (Grinspun et al. 2003; Bridson et al. 2003).
//!
//! ```text
//! C = 4 sin(φ/4)
//! ```
//!
//! The law is a strand's: at an angle φ from rest the moment is 2k sin(φ/2). Half angles come from the
//! two normals, so it needs no trigonometry. The triangles cannot fold past each other, so the angle
//! never wraps.

use super::{Element, Strain};
use crate::Vector;
use crate::lanes::{Lanes, Wide};
use crate::model::validate::{is_amount, require};

/// The least square of twice a triangle's area that is divided by, in m⁴.
const COLLAPSED: f64 = 1e-60;

/// Two triangles that resist folding along the side that they share, with a moment of
/// `stiffness × 2 sin(φ/2)` at an angle φ from rest. It is for 3D.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hinge {
    /// The ends of the shared side, then the far corner of each triangle.
    pub particles: [u32; 4],
    /// Its [angle](Self::angle) at rest.
    pub rest: f64,
    /// N·m per radian.
    pub stiffness: f64,
    /// N·m·s per radian.
    pub damping: f64,
}

impl Hinge {
    /// A hinge with these properties.
    pub fn new(particles: [u32; 4], rest: f64, stiffness: f64, damping: f64) -> Self {
        Self { particles, rest, stiffness, damping }
    }

    /// The radians from flat, between −π and π, of a hinge with its particles at these places.
    pub fn angle<const D: usize>([a, b, c, d]: [Vector<D>; 4]) -> f64 {
        let (first, second) = ((b - a).cross(c - a), (d - a).cross(b - a));
        libm::atan2(second.cross(first).dot((b - a).direction()), first.dot(second))
    }
}

impl Element for Hinge {
    const NAME: &str = "hinge";
    const NODES: usize = 4;
    const COLUMNS: usize = 3;

    fn nodes(&self) -> &[u32] {
        &self.particles
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        [self.rest, self.stiffness, self.damping]
    }

    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        Self::new(std::array::from_fn(|k| nodes[k]), columns[0], columns[1], columns[2])
    }

    fn check(&self) -> Result<(), String> {
        require!(self.rest.abs() <= std::f64::consts::PI, "its angle must be from −π to π");
        require!(
            is_amount(self.stiffness) && is_amount(self.damping),
            "its stiffness and damping must be finite, not negative"
        );
        Ok(())
    }

    #[inline(always)]
    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>> {
        let (value, gradient) = Dihedral::at(|k| at[k]).strain(HalfAngle::of_rest(self));
        [Strain::new(value, gradient, self.stiffness, self.damping)]
    }

    /// The dashpot resists the rate of the angle, and not that of the strain.
    fn forces<const D: usize>(
        &self,
        at: &[Vector<D>],
        velocities: &[Vector<D>],
        forces: &mut [Vector<D>],
    ) {
        let (dihedral, rest) = (Dihedral::at(|k| at[k]), HalfAngle::of_rest(self));
        let moment = dihedral.moment(rest, self.stiffness, self.damping, |k| velocities[k]);
        forces.copy_from_slice(&dihedral.gradient.map(|slope| slope * moment));
    }
}

/// Half an angle, as its sine and cosine.
#[derive(Clone, Copy, Debug)]
pub struct HalfAngle(pub f64, pub f64);

impl HalfAngle {
    /// Half a hinge's angle at rest.
    #[inline]
    pub fn of_rest(hinge: &Hinge) -> Self {
        let (sine, cosine) = libm::sincos(0.5 * hinge.rest);
        Self(sine, cosine)
    }
}

/// A hinge in each lane, as it stands.
pub struct Dihedrals<L, const D: usize> {
    /// Of half its angle.
    pub sine: L,
    /// Of the same.
    pub cosine: L,
    /// Of its angle, at each of its particles.
    pub gradient: [Wide<L, D>; 4],
}

impl<L: Lanes, const D: usize> Dihedrals<L, D> {
    /// With its particles at these places.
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
pub struct Dihedral<const D: usize> {
    half: HalfAngle,
    /// Of its angle, at each of its particles.
    pub gradient: [Vector<D>; 4],
}

impl<const D: usize> Dihedral<D> {
    /// With its particles at these places.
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
    #[inline(always)]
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
