//! Lower bounds on the squared distances of several pairs at once, with no branch.
//!
//! Each finds the direction between the closest places, and then measures how far one primitive lies
//! beyond the other along it. That is the distance if the direction is right, and less if rounding
//! has spoilt it.

use crate::lanes::{Lanes, Wide};

/// An edge in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Segments<L, const D: usize> {
    start: Wide<L, D>,
    along: Wide<L, D>,
    squared: L,
    inverse: L,
}

/// The square of a `lead` along a `direction` of any length, or 0 if there is no lead.
#[inline(always)]
fn squared_lead<L: Lanes, const D: usize>(lead: L, direction: Wide<L, D>) -> L {
    let zero = lead.all(0.0);
    (lead * lead / direction.length_squared().greater(lead.all(1e-200)))
        .when(zero.below(lead), zero)
}

impl<L: Lanes, const D: usize> Segments<L, D> {
    #[inline(always)]
    pub fn new(start: Wide<L, D>, end: Wide<L, D>) -> Self {
        let along = end - start;
        let squared = along.length_squared();
        Self { start, along, squared, inverse: squared.inverse() }
    }

    /// From the nearest place to `point`.
    #[inline(always)]
    fn offset(&self, point: Wide<L, D>) -> Wide<L, D> {
        let arm = point - self.start;
        arm - self.along * (arm.dot(self.along) * self.inverse).unit()
    }

    /// Rounding can do this one no harm, so it is the distance itself.
    #[inline(always)]
    pub fn gap_to_point(&self, point: Wide<L, D>) -> L {
        self.offset(point).length_squared()
    }

    #[inline(always)]
    pub fn gap_to_segments(&self, other: &Self) -> L {
        let (u, v, w) = (self.along, other.along, self.start - other.start);
        let (uv, uw, vw) = (u.dot(v), u.dot(w), v.dot(w));
        let s = ((uv * vw - other.squared * uw) / (self.squared * other.squared - uv * uv)).unit();
        let t = ((uv * s + vw) * other.inverse).unit();
        let s = ((uv * t - uw) * self.inverse).unit();
        let (direction, zero) = (w + u * s - v * t, s.all(0.0));
        let lead =
            direction.dot(w) + direction.dot(u).lesser(zero) - direction.dot(v).greater(zero);
        squared_lead(lead, direction)
    }
}

/// A triangle in each lane.
pub(crate) struct Triangles<L, const D: usize> {
    /// The first two start at one corner.
    sides: [Segments<L, D>; 3],
    normal: Wide<L, D>,
}

impl<L: Lanes, const D: usize> Triangles<L, D> {
    #[inline(always)]
    pub fn new([a, b, c]: [Wide<L, D>; 3]) -> Self {
        let sides = [Segments::new(a, b), Segments::new(a, c), Segments::new(b, c)];
        Self { sides, normal: (b - a).cross(c - a) }
    }

    #[inline(always)]
    pub fn gap_to_point(&self, point: Wide<L, D>) -> L {
        let mut nearest = self.sides[0].offset(point);
        for side in &self.sides[1..] {
            let offset = side.offset(point);
            nearest = offset.when(offset.length_squared().below(nearest.length_squared()), nearest);
        }
        let arm = point - self.sides[0].start;
        let height = self.normal.dot(arm);
        let outward = (-self.normal).when(height.below(height.all(0.0)), self.normal);
        self.beyond(arm, nearest).greater(self.beyond(arm, outward))
    }

    #[inline(always)]
    fn beyond(&self, arm: Wide<L, D>, direction: Wide<L, D>) -> L {
        let (u, v) = (direction.dot(self.sides[0].along), direction.dot(self.sides[1].along));
        squared_lead(direction.dot(arm) - u.greater(v).greater(u.all(0.0)), direction)
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::Vector;
    use crate::collision::geometry::{point_triangle, segment_segment};

    /// Small integer coordinates make parallel, touching and collapsed cases common.
    #[test]
    fn each_bound_is_the_distance() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(5);
        for _ in 0..20_000 {
            let x: [Vector<3>; 4] =
                from_fn(|_| Vector(from_fn(|_| f64::from(random.random_range(-2..3)))));
            let [a, b, c, d] = x.map(|point| Wide(point.0));
            let edges = Segments::new(a, b).gap_to_segments(&Segments::new(c, d));
            let face = Triangles::new([b, c, d]).gap_to_point(a);
            for (bound, closest) in [
                (edges, segment_segment([x[0], x[1]], [x[2], x[3]])),
                (face, point_triangle(x[0], [x[1], x[2], x[3]])),
            ] {
                assert!((bound.sqrt() - closest.distance).abs() < 1e-9, "{x:?}");
            }
        }
    }
}
