//! The place on a triangle that is nearest to a point, and where an edge passes through one.

use super::closest::{Closest, PARALLEL, nearest_on_segment, point_segment_squared_up};
use crate::Vector;

/// A place on a side or at a corner has weights of exactly 0 for the other corners. A triangle too
/// thin to have a sure normal is taken as its sides.
pub fn point_triangle<const D: usize>(point: Vector<D>, [a, b, c]: [Vector<D>; 3]) -> Closest<D> {
    let (u, v, arm) = (b - a, c - a, point - a);
    let normal = u.cross(v);
    let squared = normal.length_squared();
    let has_area = squared > PARALLEL * u.length_squared() * v.length_squared();
    let (s, t) = (arm.cross(v).dot(normal), u.cross(arm).dot(normal));
    let is_beyond = [t < 0.0, s < 0.0, s + t > squared].map(|is_beyond| is_beyond || !has_area);
    let sides = [[a, b], [a, c], [b, c]];
    let gap = |side: usize| (nearest_on_segment(point, sides[side]).1.length_squared(), side);
    let nearest = (0..3)
        .filter(|&side| is_beyond[side])
        .map(gap)
        .reduce(|a, b| if b.0 < a.0 { b } else { a });
    let Some((_, side)) = nearest else {
        let normal = normal / squared.sqrt();
        let height = normal.dot(arm);
        let normal = if height < 0.0 { -normal } else { normal };
        return Closest::new(height.abs(), normal, [s / squared, t / squared]);
    };
    let closest = point_segment_squared_up(point, sides[side]);
    let place = closest.along[1];
    // Rounded so that the two add up to exactly 1.
    let back = 1.0 - place;
    Closest { along: [[place, 0.0], [0.0, place], [back, 1.0 - back]][side], ..closest }
}

/// Where a segment passes through a triangle's plane, if that is within `range` of the triangle.
pub fn piercing<const D: usize>(
    ends: [Vector<D>; 2],
    corners: [Vector<D>; 3],
    range: f64,
) -> Option<Vector<D>> {
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    let [from, to] = ends.map(|end| normal.dot(end - corners[0]));
    let place = ((from > 0.0) != (to > 0.0)).then(|| ends[0].lerp(ends[1], from / (from - to)))?;
    (point_triangle(place, corners).distance <= range).then_some(place)
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::Pair;

    /// Small integer coordinates make flat, collinear and touching cases common.
    #[test]
    fn no_sampled_place_is_closer_than_the_closest() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(7);
        for _ in 0..3000 {
            let x: [Vector<3>; 4] =
                from_fn(|_| Vector(from_fn(|_| f64::from(random.random_range(-2..3)))));
            let between = |along: [f64; 2]| {
                let weights = Pair::with_face(0, [1, 2, 3]).weights(along);
                assert!(weights[1..].iter().all(|&weight| weight <= 1e-15), "{along:?}");
                (0..4).fold(Vector::ZERO, |sum, k| sum + x[k] * weights[k])
            };
            let places = (0..=16)
                .flat_map(|s| (0..=16 - s).map(move |t| [s, t].map(|n| f64::from(n) / 16.0)));
            let closest = point_triangle(x[0], [x[1], x[2], x[3]]);
            assert!(
                closest.distance
                    <= places.map(|along| between(along).length()).fold(f64::MAX, f64::min) + 1e-12,
                "{x:?}"
            );
            assert!(
                (between(closest.along) - closest.normal * closest.distance).length() < 1e-12,
                "{x:?}"
            );
        }
    }
}
