//! Holds both tests to their promises over seeded families of motion, with exact arithmetic as the
//! judge. Each family must be rich in both contacts and clear passes, or it would prove nothing.

use std::array::from_fn;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sinew_core::Vector;

use super::exact::{Exact, Path, Time, cross, dot, exact, first_on_segment, first_within, minus};
use super::{AT_ONCE, Impact, point_edge, point_point};

/// Cases in a family: enough to meet each degenerate kind, in a fraction of a second.
const CASES: usize = 6000;

/// The promised bound on a false alarm, as a share of the extent.
const BOUND: f64 = 160.0 * f64::EPSILON;

/// The nodes at the start and at the end.
type Nodes<const D: usize, const N: usize> = [[Vector<D>; N]; 2];

/// The judgement on a case that kept every promise.
#[derive(Clone, Copy)]
enum Verdict {
    Contact,
    Clear,
    FalseAlarm,
    TouchingAtStart,
}

/// Runs a family and returns its number of false alarms.
fn survey(seed: u64, mut case: impl FnMut(&mut Pcg64) -> Verdict) -> usize {
    let mut random = Pcg64::seed_from_u64(seed);
    let mut counts = [0; 4];
    for _ in 0..CASES {
        counts[case(&mut random) as usize] += 1;
    }
    let [contacts, clear, false_alarms, _touching_at_start] = counts;
    assert!(contacts > CASES / 20 && clear > CASES / 20, "lopsided family: {counts:?}");
    false_alarms
}

/// The square of the promised bound for these offsets.
fn bound_squared<const D: usize>(paths: &[Path<D>]) -> Exact {
    let ends = paths.iter().flat_map(|path| [path.at(0.0), path.at(1.0)]);
    let squares = ends.map(|offset| dot(&offset, &offset));
    let extent_squared = squares.reduce(|a, b| if a.at_most(&b) { b } else { a }).unwrap();
    &extent_squared * &exact(BOUND).squared()
}

/// Checks the promises common to both tests. `is_close` says if the pair is in bound at a time.
fn judge<const D: usize>(
    case: &dyn std::fmt::Debug,
    impact: Option<Impact<D>>,
    truth: Option<Time>,
    is_close: impl Fn(f64) -> bool,
) -> Verdict {
    let Some(impact) = impact else {
        assert!(truth.is_none(), "missed: {case:?}");
        return Verdict::Clear;
    };
    assert!(impact.time > 0.0 && impact.time <= 1.0, "time: {impact:?} {case:?}");
    assert!((0.0..=1.0).contains(&impact.along[1]), "place: {impact:?} {case:?}");
    assert!((impact.normal.length() - 1.0).abs() < 1e-15, "not unit: {impact:?} {case:?}");
    assert!(is_close(impact.time), "too far: {impact:?} {case:?}");
    let Some(truth) = truth else { return Verdict::FalseAlarm };
    if truth.compare(0.0).is_eq() {
        assert_eq!(impact.time, AT_ONCE, "{case:?}");
        return Verdict::TouchingAtStart;
    }
    // Step back towards the exact time in growing strides. The pair must be close at each.
    let strides = std::iter::successors(Some(1e-15), |stride| Some(stride * 4.0));
    let times = strides.map(|stride| impact.time - stride);
    for time in times.take_while(|&time| truth.compare(time).is_lt()) {
        assert!(is_close(time), "late: {impact:?} {case:?}");
    }
    Verdict::Contact
}

fn judge_point_edge(nodes @ [start, end]: Nodes<2, 3>) -> Verdict {
    let paths = [1, 2].map(|other| Path::between(&start, &end, other));
    let bound = bound_squared(&paths);
    let is_short = |offset: &[Exact; 2]| dot(offset, offset).at_most(&bound);
    let is_close = |time: f64| {
        let [first, second] = paths.each_ref().map(|path| path.at(time));
        let edge = minus(&first, &second);
        let beside = dot(&first, &edge).sign().is_gt() && dot(&second, &edge).sign().is_lt();
        let near_line = cross(&first, &second).squared().at_most(&(&bound * &dot(&edge, &edge)));
        (beside && near_line) || is_short(&first) || is_short(&second)
    };
    let impact = point_edge(start, end);
    let verdict = judge(&nodes, impact, first_on_segment(&paths), is_close);

    if let Some(impact) = impact {
        let is_small = |length: &Exact| length.squared().at_most(&bound);
        let (place, normal) = (Path::blend(&paths, impact.along[1]), impact.normal.0.map(exact));
        assert!(is_short(&place.at(impact.time)), "wrong place: {impact:?} {nodes:?}");
        let parting = dot(&normal, &place.velocity);
        assert!(parting.sign().is_le() || is_small(&parting), "wrong side: {impact:?} {nodes:?}");

        let edge = minus(&paths[0].at(impact.time), &paths[1].at(impact.time));
        let lengthwise = dot(&normal, &edge);
        let vertex = Path::blend(&paths, if lengthwise.sign().is_lt() { 0.0 } else { 1.0 });
        let end_on = is_small(&cross(&normal, &edge))
            && is_short(&minus(&place.at(impact.time), &vertex.at(impact.time)));
        assert!(is_small(&lengthwise) || end_on, "tilted: {impact:?} {nodes:?}");
    }
    verdict
}

fn judge_point_point<const D: usize>(nodes @ [start, end]: Nodes<D, 2>, distance: f64) -> Verdict {
    let path = Path::between(&start, &end, 1);
    let bound = bound_squared(std::slice::from_ref(&path));
    let radius = exact(distance);
    // |offset| ≤ radius + √bound, squared twice to be rid of the root.
    let is_close = |time: f64| {
        let offset = path.at(time);
        let excess = &(&dot(&offset, &offset) - &radius.squared()) - &bound;
        excess.sign().is_le()
            || excess.squared().at_most(&(&(&radius + &radius).squared() * &bound))
    };
    let (case, impact) = ((nodes, distance), point_point(start, end, distance));
    let verdict = judge(&case, impact, first_within(&path, distance), is_close);

    if let Some(impact) = impact.filter(|impact| impact.time > AT_ONCE) {
        let (offset, normal) = (path.at(impact.time), impact.normal.0.map(exact));
        let error = minus(&offset, &normal.each_ref().map(|value| value * &radius));
        // Points that coincide within the bound have their normal in any direction from there.
        let allowance = &bound * &exact(4.0);
        assert!(dot(&error, &error).at_most(&allowance), "off the ball: {impact:?} {case:?}");
        let parting = dot(&normal, &path.velocity);
        let opposes = parting.sign().is_le() || parting.squared().at_most(&bound);
        assert!(opposes, "wrong side: {impact:?} {case:?}");
    }
    verdict
}

fn vector<const D: usize>(random: &mut Pcg64) -> Vector<D> {
    Vector(from_fn(|_| random.random_range(-1.0..1.0)))
}

fn generic<const D: usize, const N: usize>(random: &mut Pcg64) -> Nodes<D, N> {
    from_fn(|_| from_fn(|_| vector(random)))
}

/// Small integers make collinear motion, double roots and edges of no length common.
fn grid<const D: usize, const N: usize>(random: &mut Pcg64) -> Nodes<D, N> {
    let reach = random.random_range(1..=3);
    from_fn(|_| from_fn(|_| Vector(from_fn(|_| f64::from(random.random_range(-reach..=reach))))))
}

/// A power of two from 1 down to `2^-halvings`.
fn small(random: &mut Pcg64, halvings: u64) -> f64 {
    f64::from_bits((1023 - random.random_range(0..=halvings)) << 52)
}

/// A size anywhere from among the subnormals to where differences overflow.
fn any_scale(random: &mut Pcg64) -> f64 {
    let scales = [5e-324, 1e-310, 1e-160, 1e-80, 1e-3, 0.1, 1e80, 1e160, 5.9e307];
    scales[random.random_range(0..scales.len())]
}

fn moved<const D: usize, const N: usize>(
    nodes: Nodes<D, N>,
    mut to: impl FnMut(Vector<D>) -> Vector<D>,
) -> Nodes<D, N> {
    nodes.map(|nodes| nodes.map(&mut to))
}

/// Moves each coordinate to one of its near neighbours among the floats.
fn nudged<const D: usize, const N: usize>(nodes: Nodes<D, N>, random: &mut Pcg64) -> Nodes<D, N> {
    let mut nudge = |value: f64| {
        let steps: i32 = random.random_range(-2..=2);
        let step = if steps < 0 { f64::next_down } else { f64::next_up };
        (0..steps.abs()).fold(value, |value, _| step(value))
    };
    moved(nodes, |node| Vector(node.0.map(&mut nudge)))
}

/// Turns and scales the plane, so that exact coincidences become coincidences up to rounding.
fn turned(nodes: Nodes<2, 3>, random: &mut Pcg64) -> Nodes<2, 3> {
    let axis = vector(random);
    moved(nodes, |node| axis * node[0] + axis.perpendicular() * node[1])
}

/// The motion that passes through `nodes` at a random time, which is sometimes the very end.
fn through<const D: usize, const N: usize>(
    nodes: [Vector<D>; N],
    velocities: [Vector<D>; N],
    random: &mut Pcg64,
) -> Nodes<D, N> {
    let time = random.random_range(0.01..1.1_f64).min(1.0);
    [-time, 1.0 - time].map(|lapse| from_fn(|i| nodes[i] + velocities[i] * lapse))
}

/// A gap to either side: half the time lost in rounding, and otherwise of any size.
fn hair(random: &mut Pcg64) -> f64 {
    let size = if random.random() { f64::EPSILON } else { small(random, 50) };
    size * random.random_range(-1.0..1.0)
}

#[test]
fn point_and_edge_in_generic_motion_get_the_exact_verdict() {
    assert_eq!(survey(1, |random| judge_point_edge(generic(random))), 0);
}

#[test]
fn point_and_edge_on_a_grid_get_the_exact_verdict() {
    assert_eq!(survey(2, |random| judge_point_edge(grid(random))), 0);
}

#[test]
fn point_never_slips_through_an_edge_at_any_scale() {
    survey(3, |random| {
        let scale = any_scale(random);
        judge_point_edge(moved(grid(random), |node| node * scale))
    });
}

#[test]
fn point_never_slips_through_a_small_edge_far_from_the_origin() {
    survey(4, |random| {
        let offset = vector(random) * 1e6;
        let nodes = moved(grid(random), |node| node * 1e-3 + offset);
        judge_point_edge(if random.random() { nudged(nodes, random) } else { nodes })
    });
}

#[test]
fn point_never_slips_through_an_edge_when_a_grid_is_disturbed_by_rounding() {
    survey(5, |random| {
        let nodes = grid(random);
        let nodes = if random.random() { turned(nodes, random) } else { nodes };
        judge_point_edge(nudged(nodes, random))
    });
}

#[test]
fn point_never_slips_past_a_vertex() {
    survey(6, |random| {
        let ends = [vector(random), vector(random)];
        let point = ends[random.random_range(0..2)] + vector(random) * hair(random);
        let velocities = from_fn(|_| vector(random));
        judge_point_edge(through([point, ends[0], ends[1]], velocities, random))
    });
}

#[test]
fn graze_is_never_missed_however_short_the_edge_has_become() {
    survey(7, |random| {
        let length = if random.random() { 1.0 } else { small(random, 50) };
        let along = random.random_range(0.0..1.0);
        let nodes = [Vector([along * length, hair(random)]), Vector::ZERO, Vector([length, 0.0])];
        let (first, second) = (vector(random), vector(random));
        let slide = Vector([random.random_range(-1.0..1.0) * small(random, 20), 0.0]);
        let motion = through(nodes, [first.lerp(second, along) + slide, first, second], random);
        judge_point_edge(turned(motion, random))
    });
}

#[test]
fn point_never_slips_through_an_edge_that_collapses_as_it_arrives() {
    survey(8, |random| {
        let size = small(random, 60);
        let nodes = from_fn(|_| vector(random) * size);
        let velocities = from_fn(|_| vector(random) * small(random, 8));
        judge_point_edge(through(nodes, velocities, random))
    });
}

#[test]
fn point_never_slips_through_an_edge_while_sliding_almost_along_it() {
    survey(9, |random| {
        let thickness = hair(random);
        let nodes = moved(generic(random), |node| Vector([node[0], node[1] * thickness]));
        judge_point_edge(turned(nodes, random))
    });
}

#[test]
fn two_points_in_generic_motion_get_the_exact_verdict() {
    assert_eq!(survey(10, |random| judge_point_point::<2>(generic(random), 0.4)), 0);
    assert_eq!(survey(11, |random| judge_point_point::<3>(generic(random), 0.6)), 0);
}

#[test]
fn two_points_on_a_grid_get_the_exact_verdict() {
    let case = |random: &mut Pcg64| {
        judge_point_point::<2>(grid(random), f64::from(random.random_range(0..3)))
    };
    assert_eq!(survey(12, case), 0);
}

#[test]
fn two_points_never_slip_past_each_other_at_any_scale_or_offset() {
    survey(13, |random| {
        let far = (1e-3, vector(random) * 1e6);
        let (scale, offset) = if random.random() { far } else { (any_scale(random), Vector::ZERO) };
        let nodes = nudged(moved(grid(random), |node| node * scale + offset), random);
        judge_point_point::<3>(nodes, f64::from(random.random_range(0..3)) * scale)
    });
}

#[test]
fn graze_of_two_points_is_never_missed_however_small_the_distance() {
    survey(14, |random| {
        let (distance, velocity) = (small(random, 55), vector::<3>(random));
        let aside = velocity.direction().basis()[1] * (distance + hair(random));
        let nodes = through([aside, Vector::ZERO], [velocity, Vector::ZERO], random);
        judge_point_point(nodes, distance)
    });
}
