//! One example of each degenerate motion, with the answer worked by hand.

use sinew_core::Vector;

use super::{AT_ONCE, Impact, point_edge, point_point};

/// Where a node starts and ends.
type Track = [[f64; 2]; 2];

const UP: [f64; 2] = [0.0, 1.0];
const DOWN: [f64; 2] = [0.0, -1.0];
const LEFT: [f64; 2] = [-1.0, 0.0];
const RIGHT: [f64; 2] = [1.0, 0.0];

const fn still(place: [f64; 2]) -> Track {
    [place, place]
}

fn against_edge(point: Track, [first, second]: [Track; 2]) -> Option<Impact<2>> {
    let [start, end] = [0, 1].map(|i| [point[i], first[i], second[i]].map(Vector));
    point_edge(start, end)
}

/// Against an edge at rest from (0, 0) to (4, 0).
fn against_floor(point: Track) -> Option<Impact<2>> {
    against_edge(point, [still([0.0, 0.0]), still([4.0, 0.0])])
}

fn against_origin(point: Track, distance: f64) -> Option<Impact<2>> {
    let [start, end] = point.map(|place| [Vector(place), Vector::ZERO]);
    point_point(start, end, distance)
}

#[track_caller]
fn assert_impact(impact: Option<Impact<2>>, time: f64, along: f64, normal: [f64; 2]) {
    let impact = impact.expect("no impact");
    let tilt = (impact.normal - Vector(normal)).length();
    let errors = [impact.time - time, impact.along[1] - along, tilt];
    assert!(errors.iter().all(|error| error.abs() < 1e-6), "{impact:?}");
}

#[test]
fn edge_that_does_not_turn_is_hit_from_either_side() {
    assert_impact(against_floor([[1.0, 1.0], [1.0, -3.0]]), 0.25, 0.25, UP);
    assert_impact(against_floor([[1.0, -3.0], [1.0, 1.0]]), 0.75, 0.25, DOWN);
}

#[test]
fn crossing_the_line_beyond_the_segment_is_no_impact() {
    assert_eq!(against_floor([[3.0, 3.0], [5.0, -1.0]]), None);
}

/// Turns about the origin, and is level at time 1/2. A point that moves level at height `y` from
/// `x` with speed `v` is on its line when (2t − 1)(x + vt) = y.
const SEESAW: [Track; 2] = [[[-1.0, 1.0], [-1.0, -1.0]], [[1.0, -1.0], [1.0, 1.0]]];

#[test]
fn second_root_is_found_when_the_first_misses_the_segment() {
    // The roots are 5/8, at x = 3/2, and 7/8, at x = 1/2.
    assert_impact(against_edge([[4.0, 0.375], [0.0, 0.375]], SEESAW), 0.875, 0.75, [0.6, -0.8]);
}

#[test]
fn first_root_wins_when_both_are_on_the_segment() {
    // The roots are 1/2, at x = 1/4, and 3/4, at x = 0.
    assert_impact(against_edge([[0.75, 0.0], [-0.25, 0.0]], SEESAW), 0.5, 0.625, UP);
}

#[test]
fn double_root_is_an_impact_on_the_side_that_the_point_keeps_to() {
    assert_impact(against_edge([[0.5, 0.0], [-0.5, 0.0]], SEESAW), 0.5, 0.5, UP);
    assert_impact(against_edge([[-0.5, 0.0], [0.5, 0.0]], SEESAW), 0.5, 0.5, DOWN);
    assert_eq!(against_edge([[0.5, 1e-12], [-0.5, 1e-12]], SEESAW), None);
}

#[test]
fn point_sliding_along_the_line_hits_the_nearer_end_head_on() {
    assert_impact(against_floor([[-2.0, 0.0], [6.0, 0.0]]), 0.25, 0.0, LEFT);
    assert_impact(against_floor([[6.0, 0.0], [-2.0, 0.0]]), 0.25, 1.0, RIGHT);
    assert_eq!(against_floor([[-2.0, 0.0], [-1e-9, 0.0]]), None);
}

#[test]
fn edge_that_grows_from_no_length_hits_a_point_in_its_way() {
    let edge = [still([0.0, 0.0]), [[0.0, 0.0], [4.0, 0.0]]];
    assert_impact(against_edge(still([1.0, 0.0]), edge), 0.25, 1.0, RIGHT);
    assert_impact(against_edge([[1.0, 1.0], [1.0, -1.0]], edge), 0.5, 0.5, UP);
}

#[test]
fn edge_that_shrinks_to_no_length_is_hit_only_where_it_still_is() {
    let edge = [still([0.0, 0.0]), [[4.0, 0.0], [0.0, 0.0]]];
    assert_impact(against_edge([[0.0, 1.0], [0.0, 0.0]], edge), 1.0, 0.0, UP);
    assert_eq!(against_edge([[1.0, 1.0], [1.0, 0.0]], edge), None);
}

#[test]
fn edge_of_no_length_acts_as_a_point() {
    let edge = [still([0.0, 0.0]); 2];
    assert_impact(against_edge([[3.0, 4.0], [-3.0, -4.0]], edge), 0.5, 0.0, [0.6, 0.8]);
    assert_eq!(against_edge([[3.0, 4.0], [-3.0, -3.0]], edge), None);
}

#[test]
fn hit_exactly_on_a_vertex_counts() {
    assert_impact(against_floor([[-1.0, 1.0], [1.0, -1.0]]), 0.5, 0.0, UP);
    assert_impact(against_floor([[4.0, -1.0], [4.0, 1.0]]), 0.5, 1.0, DOWN);
}

#[test]
fn hit_exactly_at_the_end_of_the_substep_counts() {
    assert_impact(against_floor([[1.0, 1.0], [2.0, 0.0]]), 1.0, 0.5, UP);
    assert_impact(against_origin([[3.0, 0.0], [1.0, 0.0]], 1.0), 1.0, 0.0, RIGHT);
}

#[test]
fn pair_that_moves_as_one_never_meets() {
    let carried = |x: f64, y: f64| [[x, y], [x + 5.0, y - 7.0]];
    for point in [carried(1.0, 1.5), carried(3.0, 3.0)] {
        assert_eq!(against_edge(point, [carried(0.0, 0.0), carried(2.0, 2.0)]), None);
    }
    assert_eq!(against_origin(still([2.0, 0.0]), 1.0), None);
}

#[test]
fn distance_from_the_origin_does_not_widen_the_tolerance() {
    let far = |x: f64, y: f64| [1e6 + x * 1e-3, 1e6 + y * 1e-3];
    let edge = [still(far(0.0, 0.0)), still(far(4.0, 4.0))];
    let normal = Vector([-1.0, 1.0]).direction().0;
    assert_impact(against_edge([far(1.0, 2.0), far(1.0, 0.0)], edge), 0.5, 0.25, normal);
    let [x, y] = far(1.0, 1.0);
    assert_eq!(against_edge([far(1.0, 2.0), [x, y.next_up()]], edge), None);
}

#[test]
fn answer_is_the_same_at_tiny_and_huge_scales() {
    for size in [5e-324, 1e-200, 1e200, f64::MAX] {
        let edge = [still([-size, 0.0]), still([size, 0.0])];
        assert_impact(against_edge([[size, size], [-size, -size]], edge), 0.5, 0.5, UP);
        assert_impact(against_origin([[0.0, size], [0.0, -size]], 0.0), 0.5, 0.0, UP);
    }
}

#[test]
fn pair_that_touches_at_the_start_is_reported_at_once() {
    assert_eq!(against_floor([[1.0, 0.0], [1.0, 1.0]]).unwrap().time, AT_ONCE);
    assert_impact(against_origin([[0.0, 0.5], [0.0, 3.0]], 1.0), AT_ONCE, 0.0, UP);
    let origin = still([0.0, 0.0]);
    assert_eq!(against_edge(origin, [origin; 2]).unwrap().normal.length(), 1.0);
    assert_eq!(against_origin(origin, 0.0).unwrap().normal.length(), 1.0);
}

#[test]
fn input_that_is_not_finite_gives_no_impact() {
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_eq!(against_floor([[1.0, 1.0], [1.0, bad]]), None);
        assert_eq!(against_edge(still([1.0, 0.0]), [still([0.0, 0.0]), still([bad, 0.0])]), None);
        assert_eq!(against_origin([[bad, 0.0], [0.0, 0.0]], 1.0), None);
        assert_eq!(against_origin([[2.0, 0.0], [0.0, 0.0]], bad), None);
    }
}

#[test]
fn third_coordinate_plays_no_part_against_an_edge() {
    let nodes = |y: f64| [[1.0, y, 9.0], [0.0, 0.0, -3.0], [4.0, 0.0, 5.0]].map(Vector);
    let impact = Impact { time: 0.5, along: [0.0, 0.25], normal: Vector([0.0, 1.0, 0.0]) };
    assert_eq!(point_edge(nodes(1.0), nodes(-1.0)), Some(impact));
}

#[test]
fn two_points_meet_where_they_first_reach_the_distance() {
    assert_impact(against_origin([[8.0, 3.0], [-8.0, 3.0]], 5.0), 0.25, 0.0, [0.8, 0.6]);
}

#[test]
fn graze_of_two_points_counts() {
    assert_impact(against_origin([[-1.0, 1.0], [3.0, 1.0]], 1.0), 0.25, 0.0, UP);
    assert_eq!(against_origin([[-1.0, 1.0], [3.0, 1.0]], 1.0 - 1e-12), None);
}

#[test]
fn graze_cut_short_by_the_end_of_the_substep_takes_its_normal_from_there() {
    let impact = against_origin([[-1.0, 1.0], [-1e-7, 1.0]], 1.0).unwrap();
    assert!((impact.normal - Vector([-1e-7, 1.0])).length() < 1e-12, "{impact:?}");
}
