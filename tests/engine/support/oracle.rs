//! Judges the motion between two frames with geometry that shares nothing with the engine's.
//!
//! It takes each particle to go in a straight line, which is true at one substep a tick.

use sinew_core::Shape;

use super::{Point, Run, greatest, xy};

/// Nothing may come closer than this, in metres. The gate keeps a tenth of the radii, which is
/// 0.2 mm between the thinnest strand here and a wall.
const CLEARANCE: f64 = 1e-4;

/// The least share of a tick between two samples. It bounds the work for a huge jump, and misses
/// nothing while the relative motion is under 5 m.
const FINEST: f64 = 2e-5;

fn point_to_segment(point: Point, [a, b]: [Point; 2]) -> f64 {
    let along = (point - a).dot(b - a) / (b - a).length_squared();
    let share = if along.is_nan() { 0.0 } else { along.clamp(0.0, 1.0) };
    (a.lerp(b, share) - point).length()
}

/// The distance between two segments, either of which may be a point.
pub fn distance([a, b]: [Point; 2], [c, d]: [Point; 2]) -> f64 {
    let ends = [(a, [c, d]), (b, [c, d]), (c, [a, b]), (d, [a, b])];
    let from_ends = super::least(ends.map(|(point, segment)| point_to_segment(point, segment)));
    let normal = (b - a).cross(d - c);
    let [s, t] = [d - c, b - a].map(|u| (c - a).cross(u).dot(normal) / normal.length_squared());
    if (0.0..=1.0).contains(&s) && (0.0..=1.0).contains(&t) {
        from_ends.min((a.lerp(b, s) - c.lerp(d, t)).length())
    } else {
        from_ends
    }
}

/// Whether two segments, given as four ends, come within `gap` on their way. A distance changes no
/// faster than the ends move relative to each other, so each sample vouches for a stretch of time.
fn meet(from: [Point; 4], to: [Point; 4], gap: f64) -> bool {
    let relative = |(i, j): (usize, usize)| ((to[i] - from[i]) - (to[j] - from[j])).length();
    let speed = greatest([(0, 2), (0, 3), (1, 2), (1, 3)].map(relative));
    let mut time = 0.0_f64;
    while time <= 1.0 {
        let [a, b, c, d] = [0, 1, 2, 3].map(|i| from[i].lerp(to[i], time));
        let room = distance([a, b], [c, d]) - gap;
        if room < CLEARANCE {
            return true;
        }
        time += (room / speed).max(FINEST);
    }
    false
}

/// Runs one tick, and checks that nothing touched or passed through anything during it.
pub fn tick_without_tunnelling(run: &mut Run) {
    let (from, shapes) = (run.positions(), run.shapes());
    run.tick();
    assert_eq!(run.report.substeps, 1, "only a single substep is a straight line");
    let (to, free, tick) = (run.positions(), run.free(), run.simulation.tick());
    let primitives = [run.edges(), (0..from.len()).map(|i| [i, i]).collect()].concat();
    for (index, &[a, b]) in primitives.iter().enumerate() {
        for &[c, d] in &primitives[..index] {
            let ends = [a, b, c, d];
            let (start, end) = (ends.map(|i| from[i]), ends.map(|i| to[i]));
            let are_joined = [a, b].contains(&c) || [a, b].contains(&d);
            assert!(are_joined || !meet(start, end, 0.0), "{ends:?} met in tick {tick}");
        }
        for (&before, after) in shapes.iter().zip(run.shapes()) {
            let is_free = free.contains(&a) || free.contains(&b);
            let entered = match (before, after) {
                (Shape::Sphere { center: old, radius }, Shape::Sphere { center, .. }) => {
                    meet([from[a], from[b], old, old], [to[a], to[b], center, center], radius)
                }
                (_, Shape::Plane { point, normal }) => {
                    is_free && normal.dot(to[a] - point) < CLEARANCE
                }
                _ => panic!("the oracle does not know this shape"),
            };
            assert!(!entered, "{a} or {b} entered {after:?} in tick {tick}");
        }
    }
}

/// How many times one closed loop winds through another, from their signed crossings along z.
pub fn linking_number(first: &[Point], second: &[Point]) -> i32 {
    let sides = |ring: &[Point]| -> Vec<[Point; 2]> {
        (0..ring.len()).map(|i| [ring[i], ring[(i + 1) % ring.len()]]).collect()
    };
    let mut total = 0;
    for [a, b] in sides(first) {
        for [c, d] in sides(second) {
            let turn = (b - a).cross(d - c)[2];
            let [s, t] = [d - c, b - a].map(|u| (c - a).cross(u)[2] / turn);
            let cross = (0.0..1.0).contains(&s) && (0.0..1.0).contains(&t);
            if cross && a.lerp(b, s)[2] > c.lerp(d, t)[2] {
                total += turn.signum() as i32;
            }
        }
    }
    total
}

/// Checks that every free particle is strictly inside a cell with one corner at the origin.
#[track_caller]
pub fn assert_contained(run: &Run, width: f64, height: f64) {
    for point in run.free().into_iter().map(|i| run.at(i)) {
        let inside = point[0] > 0.0 && point[0] < width && point[1] > 0.0 && point[1] < height;
        assert!(inside, "{point} is outside at tick {}", run.simulation.tick());
    }
}

#[test]
fn oracle_sees_a_passage_that_neither_frame_shows() {
    let depth = Point::axis(2);
    let crosswise =
        |x: f64, y: f64| [xy(x, y) - depth, xy(x, y) + depth, xy(-1.0, 0.0), xy(1.0, 0.0)];
    assert!(meet(crosswise(0.3, 2.0), crosswise(0.1, -3.0), 0.0));
    assert!(!meet(crosswise(1.01, 2.0), crosswise(1.01, -3.0), 0.0));
}
