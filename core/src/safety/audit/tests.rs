//! The audit on frames that overlap, frames that miss by one bit, and random ones.

use std::array::from_fn;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use super::{Overlap, find_overlap};
use crate::model::NONE;
use crate::{Blueprint, Model, Vector};

/// A model and its positions, put together with no admission to refuse them.
struct Frame<const D: usize> {
    model: Model<D>,
    positions: Vec<Vector<D>>,
}

impl<const D: usize> Frame<D> {
    /// One free strand through each list of points, named "strand 0", "strand 1" and so on.
    fn of<Points: AsRef<[[f64; D]]>>(strands: impl IntoIterator<Item = Points>) -> Self {
        let (mut model, mut positions) = (Model::empty(&Blueprint::default()), Vec::new());
        for (points, object) in strands.into_iter().zip(0..) {
            let first = positions.len() as u32;
            positions.extend(points.as_ref().iter().map(|&point| Vector(point)));
            model.names.push(format!("strand {object}"));
            model.object.resize(positions.len(), object);
            model.edges.rows.extend((first + 1..positions.len() as u32).map(|end| [end - 1, end]));
        }
        model.pinned.resize(positions.len(), false);
        model.kinematic.resize(positions.len(), NONE);
        Self { model, positions }
    }

    fn audit(&self) -> Result<(), Overlap> {
        find_overlap(&self.model, &self.positions)
    }

    fn overlapping_edges(&self) -> Option<[u32; 2]> {
        self.audit().err().map(|overlap| match overlap {
            Overlap::Edges { edges, .. } => edges,
            other => panic!("expected two edges, but {other}"),
        })
    }
}

fn meet<const D: usize>(first: [[f64; D]; 2], second: [[f64; D]; 2]) -> bool {
    Frame::of([first, second]).overlapping_edges().is_some()
}

fn folds<const D: usize>(strand: [[f64; D]; 3]) -> bool {
    Frame::of([strand]).overlapping_edges().is_some()
}

const CROSS: [[[f64; 2]; 2]; 2] = [[[0.0, 0.0], [1.0, 1.0]], [[0.0, 1.0], [1.0, 0.0]]];

#[test]
fn a_crossing_is_reported_with_both_edges_and_their_objects() {
    let frame = Frame::of([vec![[-1.0, 0.0], [0.0, 0.0], [1.0, 1.0]], CROSS[1].to_vec()]);
    assert_eq!(
        frame.audit().unwrap_err().to_string(),
        "edge 1 of \"strand 0\" (particles 1 and 2) overlaps \
         edge 2 of \"strand 1\" (particles 3 and 4)"
    );
}

#[test]
fn a_strand_that_crosses_itself_overlaps() {
    let frame = Frame::of([[[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 2.0]]]);
    assert_eq!(frame.overlapping_edges(), Some([0, 2]));
}

#[test]
fn frames_with_no_edges_pass() {
    assert_eq!(Frame::<2>::of([Vec::new()]).audit(), Ok(()));
    assert_eq!(Frame::of([[[1.0, 2.0, 3.0]]; 2]).audit(), Ok(()));
}

#[test]
fn an_end_that_touches_overlaps_and_one_bit_short_does_not() {
    let slope = [[-12.0, -12.0], [24.0, 24.0]];
    let reaching = |y: f64| meet(slope, [[0.1, 5.0], [0.1, y]]);
    assert!(reaching(0.1) && reaching(0.1_f64.next_down()));
    assert!(!reaching(0.1_f64.next_up()));
}

#[test]
fn collinear_edges_overlap_until_one_bit_parts_them() {
    let starting_at = |s: f64| meet([[0.0; 3], [0.3; 3]], [[s; 3], [1.0; 3]]);
    assert!(starting_at(0.2) && starting_at(0.3));
    assert!(!starting_at(0.3_f64.next_up()));
}

#[test]
fn edges_in_space_overlap_only_when_they_lie_in_one_plane() {
    let diagonal = [[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]];
    let ending_at = |z: f64| meet(diagonal, [[1.0, 0.0, 0.25], [0.0, 1.0, z]]);
    assert!(ending_at(0.75));
    assert!(!ending_at(0.75_f64.next_up()) && !ending_at(0.75_f64.next_down()));
}

#[test]
fn joined_edges_overlap_only_when_folded_exactly_back() {
    assert!(folds([[3.0, 3.0], [0.1, 0.1], [0.7, 0.7]]));
    assert!(!folds([[3.0, 3.0], [0.1, 0.1], [0.7, 0.7_f64.next_up()]]));
    assert!(!folds([[3.0, 3.0], [0.1, 0.1], [-0.7, -0.7]]));
    assert!(!folds([[3.0, 3.0, 3.0], [0.1, 0.1, 0.1], [0.7, 0.7, 0.7_f64.next_down()]]));
}

#[test]
fn a_triangle_in_space_may_be_squashed_into_a_line() {
    let mut frame = Frame::of([[[0.0; 3], [2.0, 0.0, 0.0], [1.0, 0.0, 0.0]]]);
    assert_eq!(frame.overlapping_edges(), Some([0, 1]));
    frame.model.edges.rows.push([2, 0]);
    assert_eq!(frame.overlapping_edges(), None);

    let mut flat = Frame::of([[[0.0; 2], [2.0, 0.0], [1.0, 0.0]]]);
    flat.model.edges.rows.push([2, 0]);
    assert!(flat.overlapping_edges().is_some());
}

#[test]
fn an_edge_of_no_length_is_a_point() {
    assert!(meet([[0.5, 0.5]; 2], CROSS[0]) && meet([[0.5, 0.5]; 2], [[0.5, 0.5]; 2]));
    assert!(!meet([[0.5, 0.25]; 2], CROSS[0]));
    assert!(!folds([[0.0, 0.0], [0.0, 0.0], [1.0, 0.0]]));
}

#[test]
fn the_verdict_holds_at_the_largest_and_smallest_scales() {
    for scale in [1e-79, 1.0, 1e79] {
        let scaled = |edge: [[f64; 3]; 2]| edge.map(|point| point.map(|value| value * scale));
        let diagonal = scaled([[-1.0, -1.0, -1.0], [1.0, 1.0, 1.0]]);
        assert!(meet(diagonal, scaled([[1.0, -1.0, -0.5], [-1.0, 1.0, 0.5]])));
        assert!(!meet(diagonal, scaled([[1.0, -1.0, -0.5], [-1.0, 1.0, 0.500_000_1]])));
    }
}

#[test]
fn a_position_that_cannot_be_judged_fails_the_audit() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e200] {
        let frame = Frame::of([CROSS[0].to_vec(), vec![[5.0, bad]]]);
        let expected = Overlap::Unmeasurable { particle: 2, name: "strand 1".into() };
        assert_eq!(frame.audit(), Err(expected));
    }
}

#[test]
fn only_edges_that_move_as_one_may_cross() {
    let passes = |pinned: [bool; 4], kinematic: [u32; 4]| {
        let mut frame = Frame::of(CROSS);
        (frame.model.pinned, frame.model.kinematic) = (pinned.to_vec(), kinematic.to_vec());
        frame.audit().is_ok()
    };
    assert!(passes([true; 4], [NONE; 4]) && passes([true; 4], [1; 4]));
    assert!(!passes([true, true, true, false], [NONE; 4]));
    assert!(!passes([true; 4], [0, 0, NONE, NONE]));
    assert!(!passes([true; 4], [0, 0, 1, 1]));
    assert!(!passes([true; 4], [0, 1, 0, 0]));
}

#[test]
fn one_crossing_is_found_among_80_000_edges_and_long_walls() {
    let strand = |s: u32| {
        let (x, y) = (0.1 + 0.2 * f64::from(s % 50), 0.01 + 0.004 * f64::from(s / 50));
        (0..=16).map(|i| [x + 0.01 * f64::from(i), y + 0.001 * f64::from(i % 3)]).collect()
    };
    let walls = vec![[0.0, 900.0], [0.0, 0.0], [11.0, 0.0], [900.0, 900.0]];
    let ramp_below = vec![[-9e5, -9e5], [9e5, 8e5]];
    let mut frame = Frame::of((0..5000).map(strand).chain([walls, ramp_below]));
    assert_eq!(frame.overlapping_edges(), None);

    // The first particle of a strand in the bottom row dips through the floor.
    frame.positions[17 * 45][1] = -0.001;
    assert_eq!(frame.overlapping_edges(), Some([16 * 45, 80_001]));
}

/// Points on a small lattice, where integers give the answer by another route than the audit's.
type Lattice = [i64; 3];

fn minus(a: Lattice, b: Lattice) -> Lattice {
    from_fn(|k| a[k] - b[k])
}

fn dot(a: Lattice, b: Lattice) -> i64 {
    (0..3).map(|k| a[k] * b[k]).sum()
}

fn cross(a: Lattice, b: Lattice) -> Lattice {
    from_fn(|k| a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3])
}

fn lies_on(point: Lattice, [a, b]: [Lattice; 2]) -> bool {
    let (to_a, to_b) = (minus(a, point), minus(b, point));
    cross(to_a, to_b) == [0; 3] && dot(to_a, to_b) <= 0
}

/// Solves a + s (b − a) = c + t (d − c) for s and t, scaled by their common denominator.
fn lattice_segments_meet([a, b]: [Lattice; 2], [c, d]: [Lattice; 2]) -> bool {
    let (u, v, w) = (minus(b, a), minus(d, c), minus(c, a));
    let normal = cross(u, v);
    if normal == [0; 3] {
        return lies_on(a, [c, d])
            || lies_on(b, [c, d])
            || lies_on(c, [a, b])
            || lies_on(d, [a, b]);
    }
    let within = |along: Lattice| (0..=dot(normal, normal)).contains(&dot(cross(w, along), normal));
    dot(w, normal) == 0 && within(v) && within(u)
}

/// Every overlapping pair among the edges of open strands.
fn lattice_overlaps(points: &[Lattice], edges: &[[u32; 2]]) -> Vec<[u32; 2]> {
    let count = edges.len() as u32;
    let overlaps = |pair: &[u32; 2]| {
        let ends = pair.map(|edge| edges[edge as usize]);
        let [[a, b], [c, d]] = ends.map(|ends| ends.map(|particle| points[particle as usize]));
        if ends[0][1] == ends[1][0] {
            (a != b && lies_on(a, [c, d])) || (d != c && lies_on(d, [a, b]))
        } else {
            lattice_segments_meet([a, b], [c, d])
        }
    };
    (0..count).flat_map(|i| (i + 1..count).map(move |j| [i, j])).filter(overlaps).collect()
}

/// Audits random walks that start within a cube of side `room`, and compares with brute force.
fn assert_agrees_with_integers<const D: usize>(
    trials: u32,
    strands: usize,
    points: usize,
    room: i64,
) {
    let mut random = Pcg64::seed_from_u64(u64::from(trials));
    let mut overlapping = 0;
    for _ in 0..trials {
        let mut lattice: Vec<Lattice> = Vec::new();
        for i in 0..strands * points {
            let (from, range) =
                if i % points == 0 { ([0; 3], 0..=room) } else { (lattice[i - 1], -2..=2) };
            lattice.push(from_fn(|k| {
                if k < D { from[k] + random.random_range(range.clone()) } else { 0 }
            }));
        }
        let placed: Vec<[f64; D]> =
            lattice.iter().map(|point| from_fn(|k| point[k] as f64)).collect();
        let frame = Frame::of(placed.chunks(points));
        let expected = lattice_overlaps(&lattice, &frame.model.edges);
        match frame.overlapping_edges() {
            Some(pair) => assert!(expected.contains(&pair), "{pair:?} is clear in {lattice:?}"),
            None => assert!(expected.is_empty(), "{expected:?} was missed in {lattice:?}"),
        }
        overlapping += u32::from(!expected.is_empty());
    }
    assert!(
        (trials / 200..trials * 9 / 10).contains(&overlapping),
        "{overlapping} of {trials} overlap"
    );
}

#[test]
fn random_pairs_of_edges_agree_with_integer_arithmetic() {
    assert_agrees_with_integers::<2>(50_000, 2, 2, 2);
    assert_agrees_with_integers::<3>(100_000, 2, 2, 1);
}

#[test]
fn random_joints_agree_with_integer_arithmetic() {
    assert_agrees_with_integers::<2>(10_000, 1, 3, 0);
    assert_agrees_with_integers::<3>(50_000, 1, 3, 0);
}

#[test]
fn random_crowds_agree_with_integer_arithmetic() {
    assert_agrees_with_integers::<2>(1000, 12, 3, 40);
    assert_agrees_with_integers::<3>(1000, 20, 3, 10);
}

/// Small whole numbers make touching cases common. The oracle is Cramer's rule, in integers.
#[test]
fn an_edge_and_a_triangle_overlap_exactly_when_they_meet() {
    type Whole = [i64; 3];
    let minus = |a: Whole, b: Whole| -> Whole { from_fn(|k| a[k] - b[k]) };
    let volume = |a: Whole, b: Whole, c: Whole| {
        (0..3)
            .map(|k| a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]))
            .sum::<i64>()
    };
    let (mut random, mut counts) = (Pcg64::seed_from_u64(9), [0; 2]);
    for _ in 0..20_000 {
        let points @ [p, q, a, b, c]: [Whole; 5] =
            from_fn(|_| from_fn(|_| random.random_range(-2..3)));
        let (back, u, v, arm) = (minus(p, q), minus(b, a), minus(c, a), minus(p, a));
        let whole = volume(back, u, v);
        let [t, s, r] = [volume(arm, u, v), volume(back, arm, v), volume(back, u, arm)]
            .map(|part| part * whole.signum());
        if whole == 0 || [p, q].iter().any(|end| [a, b, c].contains(end)) {
            continue;
        }
        let expected = t >= 0 && t <= whole.abs() && s >= 0 && r >= 0 && s + r <= whole.abs();
        let points = points.map(|point| point.map(|x| x as f64));
        let mut frame = Frame::of([&points[..2], &points[2..]]);
        frame.model.edges.rows.push([4, 2]);
        frame.model.triangles.rows.push([2, 3, 4]);
        assert_eq!(frame.audit().is_err(), expected, "{points:?}");
        counts[usize::from(expected)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
}

#[test]
fn an_edge_that_lies_in_a_triangle_is_found_and_one_a_bit_above_it_is_not() {
    let audit = |height: f64| {
        let corners = [[0.0, 1.0, 0.0], [4.0, 1.0, 0.0], [0.0, 1.0, 4.0]];
        let mut frame = Frame::of([&[[1.0, height, 1.0], [1.5, height, 1.0]][..], &corners]);
        frame.model.edges.rows.push([4, 2]);
        frame.model.triangles.rows.push([2, 3, 4]);
        frame.audit().map_err(|overlap| overlap.to_string())
    };
    let message = "edge 0 of \"strand 0\" (particles 0 and 1) passes through triangle 0 of \"strand 1\" (particles 2, 3 and 4)";
    assert_eq!((audit(1.0), audit(1.0f64.next_up())), (Err(message.to_owned()), Ok(())));
}
