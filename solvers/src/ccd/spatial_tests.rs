//! Holds the 3D tests to motions whose answers are known by construction.
//!
//! Nodes are whole numbers, so a motion that is built to touch, or to keep a gap, does so exactly.

use std::array::from_fn;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sinew_core::Vector;

use super::{AT_ONCE, Impact, edge_edge, point_triangle};

/// Cases of each kind in a family: enough to meet each degenerate one, in a fraction of a second.
const CASES: usize = 5000;

/// Coordinates up to this leave room for the products that build a motion, with no rounding.
const LARGE: i64 = 1 << 40;

const UP: [f64; 3] = [0.0, 1.0, 0.0];

type Nodes = [Vector<3>; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    PointTriangle,
    EdgeEdge,
}

use Kind::{EdgeEdge, PointTriangle};

impl Kind {
    /// The answer, after checking what every impact promises.
    fn test(self, motion @ [start, end]: [Nodes; 2]) -> Option<Impact<3>> {
        let impact = self.answer(motion)?;
        let [s, t] = impact.along;
        let most = if self == PointTriangle { s + t } else { s.max(t) };
        assert!(s >= 0.0 && t >= 0.0 && most <= 1.0 + 1e-15, "place: {impact:?} {motion:?}");
        assert!(impact.time > 0.0 && impact.time <= 1.0, "time: {impact:?} {motion:?}");
        assert!((impact.normal.length() - 1.0).abs() < 1e-15, "not unit: {impact:?} {motion:?}");

        let spans = motion.map(|nodes| nodes.map(|node| (node - nodes[0]).length()));
        let extent = spans.as_flattened().iter().copied().fold(0.0, f64::max);
        let (first, last) = (self.offset(start, [s, t]), self.offset(end, [s, t]));
        let gap = first.lerp(last, impact.time).length();
        assert!(gap <= 1e-8 * extent, "too far: {impact:?} {motion:?}");
        let parting = impact.normal.dot(last - first);
        assert!(parting <= 1e-3 * extent, "wrong side: {impact:?} {motion:?}");
        Some(impact)
    }

    fn answer(self, [start, end]: [Nodes; 2]) -> Option<Impact<3>> {
        if self == PointTriangle { point_triangle(start, end) } else { edge_edge(start, end) }
    }

    /// The offset to the first primitive from the second, at a place.
    fn offset(self, [a, b, c, d]: Nodes, [s, t]: [f64; 2]) -> Vector<3> {
        match self {
            PointTriangle => (a - b) - (c - b) * s - (d - b) * t,
            EdgeEdge => (a - c) + (b - a) * s - (d - c) * t,
        }
    }

    /// How many of the nodes are the first primitive's.
    fn first_nodes(self) -> usize {
        if self == PointTriangle { 1 } else { 2 }
    }
}

fn for_each_case(seed: u64, mut case: impl FnMut(Kind, &mut Pcg64)) {
    let mut random = Pcg64::seed_from_u64(seed);
    for kind in [PointTriangle, EdgeEdge] {
        (0..CASES).for_each(|_| case(kind, &mut random));
    }
}

fn whole(random: &mut Pcg64, reach: i64) -> Vector<3> {
    Vector(from_fn(|_| random.random_range(-reach..=reach) as f64))
}

/// A motion that touches at the time returned, often at a corner or a side. The first `free` axes
/// are used, so it may be confined to a line or a plane. A small `reach` makes collapses common.
fn collision(kind: Kind, random: &mut Pcg64, reach: i64, free: usize) -> ([Nodes; 2], f64) {
    let vector = |random: &mut Pcg64, reach| {
        let vector = whole(random, reach);
        Vector(from_fn(|k| if k < free { vector[k] } else { 0.0 }))
    };
    let size = if random.random() { reach } else { 1 };
    let mut nodes: Nodes = from_fn(|_| vector(random, size) * 4.0);
    let s = random.random_range(0..=4);
    let t = random.random_range(0..=if kind == PointTriangle { 4 - s } else { 4 });
    let offset = kind.offset(nodes, [s, t].map(|quarters| f64::from(quarters) / 4.0));
    nodes[..kind.first_nodes()].iter_mut().for_each(|node| *node -= offset);

    // Times such as a third have no exact `f64`.
    let (before, after) = (random.random_range(1..=4), random.random_range(0..=3));
    let velocities: Nodes = from_fn(|_| vector(random, reach));
    let at = |lapse: i32| from_fn(|i| nodes[i] + velocities[i] * f64::from(lapse));
    ([at(-before), at(after)], f64::from(before) / f64::from(before + after))
}

/// Shears space three ways, which keeps every contact and every gap, but no axis.
fn skewed(motion: [Nodes; 2], random: &mut Pcg64) -> [Nodes; 2] {
    let slopes = whole(random, 2);
    let shear = |mut node: Vector<3>| {
        (0..3).for_each(|k| node[(k + 1) % 3] += node[k] * slopes[k]);
        node
    };
    motion.map(|nodes| nodes.map(shear))
}

#[test]
fn collision_in_space_a_plane_or_a_line_is_found_no_later_than_it_happens() {
    for_each_case(1, |kind, random| {
        let reach = [1, 2, 1000, LARGE][random.random_range(0..4)];
        let free = random.random_range(1..=3);
        let (motion, time) = collision(kind, random, reach, free);
        let motion = skewed(motion, random);
        let impact = kind.test(motion).unwrap_or_else(|| panic!("missed: {kind:?} {motion:?}"));
        assert!(impact.time <= time, "late: {impact:?} {motion:?}");
    });
}

#[test]
fn verdict_is_the_same_at_any_scale_and_far_from_the_origin() {
    let mut verdicts = [0; 2];
    for_each_case(2, |kind, random| {
        let motion: [Nodes; 2] = from_fn(|_| from_fn(|_| whole(random, 3)));
        let hits = kind.test(motion).is_some();
        verdicts[usize::from(hits)] += 1;
        let far = whole(random, 1 << 51);
        let (tiny, huge) = (f64::MIN_POSITIVE, f64::from_bits(2045 << 52));
        for (scale, offset) in [(tiny, Vector::ZERO), (huge, Vector::ZERO), (1.0, far)] {
            let moved = motion.map(|nodes| nodes.map(|node| node * scale + offset));
            assert_eq!(kind.answer(moved).is_some(), hits, "{kind:?} {moved:?}");
        }
    });
    assert!(verdicts.iter().all(|&count| count > CASES / 10), "lopsided: {verdicts:?}");
}

#[test]
fn pair_that_slides_along_a_turning_plane_is_clear_by_a_hair_and_no_less() {
    for_each_case(3, |kind, random| {
        let (flat, _) = collision(kind, random, LARGE >> 6, 2);
        let rise = random.random_range(-3..=3);
        let [touching, clear] = [0.0, 1.0].map(|gap| {
            // The plane z = rise × x × time turns, and no node changes its x, so each stays in it.
            let node = |moment: usize, i: usize| {
                let (x, y) = (flat[0][i][0], flat[moment][i][1]);
                let lift = if i < kind.first_nodes() { gap } else { 0.0 };
                Vector([x, y, f64::from(rise) * x * moment as f64 + lift])
            };
            from_fn(|moment| from_fn(|i| node(moment, i)))
        });
        let untilted = touching.map(|nodes| nodes.map(|node| node.resized::<2>().resized()));
        assert_eq!(kind.test(touching).is_some(), kind.test(untilted).is_some(), "{touching:?}");
        // A primitive a few units long is itself a hair beside the motion, and may raise an alarm.
        if (clear[0][2] - clear[0][3])[0].abs() > 1e8 {
            assert_eq!(kind.test(skewed(clear, random)), None, "{kind:?} {clear:?}");
        }
    });
}

#[test]
fn pair_that_a_plane_parts_is_clear_however_degenerate() {
    for_each_case(4, |kind, random| {
        let mut motion: [Nodes; 2] = from_fn(|_| from_fn(|_| whole(random, 1) * 1000.0));
        for nodes in &mut motion {
            for (i, node) in nodes.iter_mut().enumerate() {
                node[0] = if i < kind.first_nodes() { node[0].abs() + 1.0 } else { -node[0].abs() };
            }
        }
        let motion = skewed(motion, random);
        assert_eq!(kind.test(motion), None, "{kind:?} {motion:?}");
    });
}

/// The first primitive moves by `shift`, and the second is still.
#[track_caller]
fn assert_impact(kind: Kind, nodes: [[f64; 3]; 4], shift: [f64; 3], expected: (f64, [f64; 3])) {
    let start = nodes.map(Vector);
    let end = from_fn(|i| start[i] + Vector(shift) * f64::from(i < kind.first_nodes()));
    let impact = kind.test([start, end]).expect("no impact");
    assert!((impact.time - expected.0).abs() < 1e-9, "{impact:?}");
    assert!((impact.normal - Vector(expected.1).direction()).length() < 1e-6, "{impact:?}");
}

fn over_floor(point: [f64; 3]) -> [[f64; 3]; 4] {
    [point, [0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 0.0, 4.0]]
}

fn over_rail(first: [f64; 3], second: [f64; 3]) -> [[f64; 3]; 4] {
    [first, second, [0.0, 0.0, 0.0], [4.0, 0.0, 0.0]]
}

#[test]
fn crossing_takes_the_normal_of_the_common_plane_on_the_side_it_came_from() {
    assert_impact(PointTriangle, over_floor([0.0, 1.0, 1.0]), [4.0, -4.0, 0.0], (0.25, UP));
    let below = (0.5, [0.0, -1.0, 0.0]);
    assert_impact(PointTriangle, over_floor([1.0, -1.0, 1.0]), [0.0, 2.0, 1.0], below);
    let across = over_rail([1.0, 3.0, -1.0], [1.0, 3.0, 3.0]);
    assert_impact(EdgeEdge, across, [1.0, -4.0, 0.0], (0.75, UP));
}

#[test]
fn pair_that_meets_within_its_plane_takes_a_normal_in_that_plane() {
    let long_side = (0.5, [1.0, 0.0, 1.0]);
    assert_impact(PointTriangle, over_floor([5.0, 0.0, 1.0]), [-4.0, 0.0, 0.0], long_side);
    let upright = over_rail([1.0, 1.0, 0.0], [2.0, 3.0, 0.0]);
    assert_impact(EdgeEdge, upright, [1.0, -2.0, 0.0], (0.5, UP));
}

#[test]
fn parallel_and_collapsed_pairs_take_the_direction_of_the_closing_gap() {
    let parallel = over_rail([1.0, 1.0, 0.0], [3.0, 1.0, 0.0]);
    assert_impact(EdgeEdge, parallel, [1.0, -2.0, 0.0], (0.5, UP));
    let in_line = over_rail([5.0, 0.0, 0.0], [7.0, 0.0, 0.0]);
    assert_impact(EdgeEdge, in_line, [-4.0, 0.0, 0.0], (0.25, [1.0, 0.0, 0.0]));
    let speck = [UP, [0.0; 3], [0.0; 3], [0.0; 3]];
    assert_impact(PointTriangle, speck, [0.0, -1.0, 0.0], (1.0, UP));
}

#[test]
fn touch_at_the_start_is_reported_at_once_and_bad_input_never() {
    let resting = over_floor([1.0, 0.0, 1.0]).map(Vector);
    assert_eq!(PointTriangle.test([resting; 2]).unwrap().time, AT_ONCE);
    assert_eq!(EdgeEdge.test([[Vector::ZERO; 4]; 2]).unwrap().time, AT_ONCE);
    for bad in [f64::NAN, f64::INFINITY] {
        assert_eq!(point_triangle(resting, over_floor([1.0, bad, 1.0]).map(Vector)), None);
    }
}
