//! A triangle of woven sheet, with warp, weft and shear (Baraff and Witkin 1998).
//!
//! ```text
//! u = Σ aᵢ xᵢ        v = Σ bᵢ xᵢ        s = u·v − slant
//! E = ½ area (stretch (|u| − 1)² + stretch (|v| − 1)² + shear s² + jam s⁶)
//! ```
//!
//! u and v are what a unit length of each thread has become. They are the same all over the triangle, so
//! any triangles give an even stretch its exact energy. A pull along one thread leaves the other as it
//! is: Poisson's ratio is 0. The last term is the jamming of a weave whose threads have been sheared against
//! each other. Without it a modest pull on the bias would close a triangle up altogether.

use super::{Element, Span, Strain};
use crate::Vector;
use crate::lanes::Lanes;
use crate::model::validate::{is_amount, require};

/// The `jam` of a weave over its `stretch`. It doubles the shear stress of a cotton at about 27°.
const JAM: f64 = 0.05;

/// So many of each of two sides make a `vector` in their plane.
fn in_sides(vector: Vector<3>, [first, second]: [Vector<3>; 2]) -> [f64; 2] {
    let normal = first.cross(second);
    [second.cross(normal), normal.cross(first)]
        .map(|dual| dual.dot(vector) / normal.length_squared())
}

/// A triangle that resists stretching along two threads, and shearing between them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Membrane {
    /// Its corners.
    pub particles: [u32; 3],
    /// A metre of warp, and one of weft, as so many of the sides from the first corner to the other two.
    pub threads: [[f64; 2]; 2],
    /// The cosine of the angle between the threads at rest.
    pub slant: f64,
    /// At rest, in m².
    pub area: f64,
    /// N/m along either thread.
    pub stretch: f64,
    /// N/m per radian.
    pub shear: f64,
    /// Its dashpots are this many seconds times its stiffnesses.
    pub damping: f64,
    /// The most that a thread may stretch, as a share of its length. Infinite for no limit.
    pub max_strain: f64,
    /// The sheet tears here when a thread stretches by this share. Infinite for never.
    pub tear_strain: f64,
}

impl Membrane {
    /// An undamped triangle with no strain limit, at rest on these `corners`. Its `threads` are two
    /// different directions in its plane.
    pub fn new<const D: usize>(
        particles: [u32; 3],
        corners: [Vector<D>; 3],
        threads: [Vector<D>; 2],
        [stretch, shear]: [f64; 2],
    ) -> Self {
        let [first, second] = [1, 2].map(|k| (corners[k] - corners[0]).resized::<3>());
        let threads = threads.map(|thread| thread.direction().resized::<3>());
        Self {
            particles,
            threads: threads.map(|it| in_sides(it, [first, second])),
            slant: threads[0].dot(threads[1]),
            area: 0.5 * first.cross(second).length(),
            stretch,
            shear,
            damping: 0.0,
            max_strain: f64::INFINITY,
            tear_strain: f64::INFINITY,
        }
    }

    /// The triangle of the same material that has these strains once a `corner` has gone from `at` to a new `place`. Its threads
    /// turn with it about the far side.
    pub(crate) fn with_corner<const D: usize>(
        &self,
        at: [Vector<D>; 3],
        corner: usize,
        place: Vector<D>,
    ) -> Self {
        let (old, mut new) = (at.map(Vector::resized::<3>), at.map(Vector::resized::<3>));
        new[corner] = place.resized();
        let origin = old[(corner + 1) % 3];
        let axis = (old[(corner + 2) % 3] - origin).direction();
        let [from, to] = [old, new].map(|it| (it[corner] - origin).across(axis));
        let turned =
            |it: Vector<3>| axis * it.dot(axis) + to.direction() * it.dot(from.direction());
        let sides = [1, 2].map(|k| new[k] - new[0]);
        let threads = self.threads_at(&old).map(|it| in_sides(turned(it), sides));
        Self { threads, area: self.area * to.length() / from.length(), ..*self }
    }

    /// The modulus of its jamming, in N/m. A sheet that is as stiff on the bias as along its threads has none.
    #[inline]
    pub fn jam(&self) -> f64 {
        JAM * (self.stretch - 2.0 * self.shear).max(0.0)
    }

    /// The strain C = s √(shear + jam s⁴), whose stiffness is the area, and dC/ds.
    #[inline]
    pub fn shearing(&self, s: f64) -> (f64, f64) {
        Self::shearings(s, [self.shear, self.jam()]).into()
    }

    /// The same in each lane.
    #[doc(hidden)]
    #[inline(always)]
    pub fn shearings<L: Lanes>(s: L, [shear, jam]: [L; 2]) -> [L; 2] {
        let (zero, jammed) = (s.all(0.0), jam * (s * s) * (s * s));
        let root = (shear + jammed).root();
        [s * root, ((shear + jammed * 3.0) / root).when(zero.below(root), zero)]
    }

    /// The weights a and b of its corners.
    #[inline]
    pub fn weights(&self) -> [[f64; 3]; 2] {
        self.threads.map(|[first, second]| [-(first + second), first, second])
    }

    /// u and v, with its corners `at` these places.
    #[inline]
    pub fn threads_at<const D: usize>(&self, at: &[Vector<D>]) -> [Vector<D>; 2] {
        self.threads.map(|[first, second]| (at[1] - at[0]) * first + (at[2] - at[0]) * second)
    }
}

impl Element for Membrane {
    const NAME: &str = "membrane";
    const NODES: usize = 3;
    const COLUMNS: usize = 11;
    /// Warp, weft and shear, and then the limit on each thread if it has one.
    const STRAINS: usize = 5;

    #[inline]
    fn nodes(&self) -> &[u32] {
        &self.particles
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        let Self { threads: [[a, b], [c, d]], slant, area, stretch, shear, damping, .. } = *self;
        [a, b, c, d, slant, area, stretch, shear, damping, self.max_strain, self.tear_strain]
    }

    #[inline]
    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        Self {
            particles: [nodes[0], nodes[1], nodes[2]],
            threads: [[columns[0], columns[1]], [columns[2], columns[3]]],
            slant: columns[4],
            area: columns[5],
            stretch: columns[6],
            shear: columns[7],
            damping: columns[8],
            max_strain: columns[9],
            tear_strain: columns[10],
        }
    }

    fn check(&self) -> Result<(), String> {
        let [[a, b], [c, d]] = self.threads;
        require!(
            (a * d - b * c).is_normal() && self.slant.is_finite() && is_amount(self.area),
            "it needs an area, and threads that run two ways across it"
        );
        require!(
            [self.stretch, self.shear, self.damping].into_iter().all(is_amount),
            "its stiffnesses and damping must be finite, not negative"
        );
        require!(self.max_strain >= 0.0, "its strain limit must not be negative");
        require!(self.tear_strain > 0.0, "the strain that it tears at must be above 0");
        Ok(())
    }

    #[inline(always)]
    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>> {
        let ([a, b], [u, v]) = (self.weights(), self.threads_at(at));
        let threads = [(Span::new(u), a), (Span::new(v), b)];
        let this = *self;
        (0..if self.max_strain.is_finite() { 5 } else { 3 }).map(
            #[inline(always)]
            move |number| {
                let elastic = |value, gradient: [Vector<D>; 3], modulus: f64| {
                    let stiffness = this.area * modulus;
                    Strain::new(value, gradient, stiffness, this.damping * stiffness)
                };
                if number == 2 {
                    let (value, slope) = this.shearing(u.dot(v) - this.slant);
                    return elastic(
                        value,
                        std::array::from_fn(|k| (v * a[k] + u * b[k]) * slope),
                        1.0,
                    );
                }
                let (thread, weights) = threads[number % 3];
                let (value, gradient) =
                    (thread.length - 1.0, weights.map(|it| thread.direction * it));
                match number {
                    0 | 1 => elastic(value, gradient, this.stretch),
                    _ => Strain::new(value - this.max_strain, gradient, f64::INFINITY, 0.0)
                        .one_sided(),
                }
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_triangle_gives_an_even_strain_the_energy_of_its_material() {
        let threads = [Vector([0.6, 0.8, 0.0]), Vector([-0.8, 0.6, 0.0])];
        let (warp, weft) = (Vector([0.0, 0.0, 1.1]), Vector([0.0, 0.96, 0.28]));
        let density =
            0.5 * (300.0 * 0.1 * 0.1 + 20.0 * 0.308 * 0.308 + 13.0 * libm::pow(0.308, 6.0));
        for far in [[0.0, 1.0], [5.0, 0.01], [-2.0, -0.3]] {
            let corners = [[0.0, 0.0], [2.0, 0.0], far].map(|it| Vector(it).resized::<3>());
            let membrane = Membrane::new([0, 1, 2], corners, threads, [300.0, 20.0]);
            let at = corners.map(|x| warp * x.dot(threads[0]) + weft * x.dot(threads[1]));
            let energy: f64 = membrane.strains(&at).into_iter().map(|it| it.energy()).sum();
            assert!((energy / (density * far[1].abs()) - 1.0).abs() < 1e-9, "{energy}");
        }
    }
}
