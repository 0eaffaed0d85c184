//! The closest points of two primitives.

use crate::Vector;

/// Below this squared sine two segments count as parallel: the place where they pass is then lost
/// in rounding, and their ends are as close as any other place.
pub(super) const PARALLEL: f64 = 1e-12;

/// Where two primitives are closest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Closest<const D: usize> {
    /// Metres between centre lines, or from the surface of a plane or sphere.
    pub distance: f64,
    /// The unit direction from the second primitive to the first.
    pub normal: Vector<D>,
    /// The place on each primitive, from 0 at its first node to 1 at its second. A point has 0. For a
    /// point and a triangle, it is the weights of the second and third corners.
    pub along: [f64; 2],
}

impl<const D: usize> Closest<D> {
    /// A place and direction that were found some other way.
    pub fn new(distance: f64, normal: Vector<D>, along: [f64; 2]) -> Self {
        Self { distance, normal, along }
    }

    #[inline(always)]
    pub(super) fn from_offset(offset: Vector<D>, along: [f64; 2]) -> Self {
        let (distance, normal) = offset.length_and_direction();
        Self { distance, normal, along }
    }

    fn swapped(self) -> Self {
        Self { normal: -self.normal, along: [self.along[1], self.along[0]], ..self }
    }
}

/// The place on a segment that is nearest to `point`, and the vector from there to the point.
#[inline(always)]
pub(crate) fn nearest_on_segment<const D: usize>(
    point: Vector<D>,
    [start, end]: [Vector<D>; 2],
) -> (f64, Vector<D>) {
    let (edge, arm) = (end - start, point - start);
    // A segment of no length gives 0 / 0, which fails both comparisons and so becomes 0.
    let ratio = arm.dot(edge) / edge.length_squared();
    let place = if ratio > 0.0 { ratio } else { 0.0 };
    let place = if place < 1.0 { place } else { 1.0 };
    (place, arm - edge * place)
}

#[inline(always)]
pub(super) fn point_segment<const D: usize>(
    point: Vector<D>,
    segment: [Vector<D>; 2],
) -> Closest<D> {
    let (place, offset) = nearest_on_segment(point, segment);
    Closest::from_offset(offset, [0.0, place])
}

/// Like [`point_segment`], with a normal that stays square to the segment however long it is.
/// The plain one tilts by rounding, and a long wall turns that tilt into a distance.
pub(super) fn point_segment_squared_up<const D: usize>(
    point: Vector<D>,
    segment: [Vector<D>; 2],
) -> Closest<D> {
    let (place, mut offset) = nearest_on_segment(point, segment);
    if place > 0.0 && place < 1.0 {
        offset = offset.across((segment[1] - segment[0]).direction());
    }
    Closest::from_offset(offset, [0.0, place])
}

pub fn segment_segment<const D: usize>(
    first: [Vector<D>; 2],
    second: [Vector<D>; 2],
) -> Closest<D> {
    let (u, v, w) = (first[1] - first[0], second[1] - second[0], first[0] - second[0]);
    let (uu, uv, vv) = (u.dot(u), u.dot(v), v.dot(v));
    let determinant = uu * vv - uv * uv;
    if determinant <= PARALLEL * uu * vv {
        let from_first = |end: usize| {
            let closest = point_segment_squared_up(first[end], second);
            Closest { along: [end as f64, closest.along[1]], ..closest }
        };
        let from_second = |end: usize| {
            let closest = point_segment_squared_up(second[end], first).swapped();
            Closest { along: [closest.along[0], end as f64], ..closest }
        };
        let nearer = |a: Closest<D>, b: Closest<D>| if b.distance < a.distance { b } else { a };
        return nearer(
            nearer(from_first(0), from_first(1)),
            nearer(from_second(0), from_second(1)),
        );
    }
    // The closest place on the first line, then each segment's answer to the other's place.
    let s = ((uv * v.dot(w) - vv * u.dot(w)) / determinant).clamp(0.0, 1.0);
    let (t, offset) = nearest_on_segment(first[0] + u * s, second);
    if t > 0.0 && t < 1.0 {
        return Closest::from_offset(offset, [s, t]);
    }
    let (s, offset) = nearest_on_segment(second[t as usize], first);
    Closest::from_offset(-offset, [s, t])
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Small integer coordinates make parallel, touching and zero-length segments common.
    fn agrees_with_sampling<const D: usize>() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(D as u64);
        for _ in 0..2000 {
            let mut point =
                || Vector::<D>(std::array::from_fn(|_| random.random_range(-2..3) as f64));
            let (a, b) = ([point(), point()], [point(), point()]);
            let between = |s: f64, t: f64| a[0].lerp(a[1], s) - b[0].lerp(b[1], t);
            let places = || (0..=24).map(|i| i as f64 / 24.0);
            let samples = places().flat_map(|s| places().map(move |t| between(s, t).length()));
            let closest = segment_segment(a, b);
            assert!(closest.distance <= samples.fold(f64::MAX, f64::min) + 1e-12, "{a:?} {b:?}");
            let claimed = between(closest.along[0], closest.along[1]);
            assert!((claimed - closest.normal * closest.distance).length() < 1e-12, "{a:?} {b:?}");
        }
    }

    #[test]
    fn no_sampled_places_are_closer_than_the_closest() {
        agrees_with_sampling::<2>();
        agrees_with_sampling::<3>();
    }
}
