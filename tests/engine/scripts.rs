//! Scripted things keep to their scripts, carry what rests on them, and yield only to the gate.

use crate::support::oracle::assert_contained;
use crate::support::{
    Draft, G, Run, assert_above, assert_at, assert_below, assert_near, greatest, heading, least,
    on_every_backend, xy,
};

on_every_backend!(
    sliding_wall_carries_a_bead,
    sliding_plane_carries_a_rope,
    very_slow_plane_still_carries_a_bead,
    rising_plane_that_stops_throws_a_bead_at_its_own_speed,
    moving_ball_carries_a_rope_draped_over_it,
    turning_shapes_drag_a_bead_that_is_awake,
    spinning_ball_carries_a_bead_round_with_it,
    turntable_carries_a_bead_round_its_axis,
    tilting_wall_holds_a_bead_until_the_friction_angle,
    handle_carries_and_turns_a_stiff_strand,
    fast_paddle_bats_a_bead_at_twice_its_speed,
    plate_driven_through_the_floor_waits_and_catches_up,
    crushing_plate_is_held_by_the_ring_and_returns_to_its_script,
    pressed_ring_springs_back,
);

/// Stands still for a second, long enough for a load to fall asleep, then goes at 0.5 m/s.
const CONVEY: &str = "motion = [{ at = 1 }, { at = 3, offset = (1, 0) }]";

/// How far a load lags a belt that starts at 0.5 m/s, at the default friction.
const SLIP: f64 = 0.5 * 0.5 / (2.0 * 0.3 * G);

fn sliding_wall_carries_a_bead() {
    let draft = Draft::new(2).bead("bead", xy(0.0, 0.01), "");
    let mut run =
        draft.object("wall", "belt", &format!("points = [(-1, 0), (1, 0)]; {CONVEY}")).start();
    assert_at(run.until(2.0).at(0), xy(0.5 - SLIP, 0.01), 0.003);
    assert_at(run.centre("belt"), xy(0.5, 0.0), 1e-12);
    assert_eq!(run.held, 0);
}

fn sliding_plane_carries_a_rope() {
    for dimension in [2, 3] {
        let keys = "points = [(-0.2, 0.005), (0.2, 0.005)]; segments = 8";
        let mut run = Draft::new(dimension).ground(CONVEY).object("strand", "rope", keys).start();
        assert_at(run.until(2.0).centre("rope"), xy(0.5 - SLIP, 0.005), 0.003);
    }
}

fn very_slow_plane_still_carries_a_bead() {
    let crawl = "motion = [{ at = 0 }, { at = 10, offset = (0.001, 0) }]";
    let mut run = Draft::new(2).ground(crawl).bead("bead", xy(0.0, 0.01), "").start();
    assert_near(run.until(5.0).at(0)[0], 5e-4, 2e-5);
}

fn rising_plane_that_stops_throws_a_bead_at_its_own_speed() {
    let lift = "motion = [{ at = 0.5 }, { at = 1, offset = (0, 1) }]";
    let mut run = Draft::new(3).ground(lift).bead("bead", xy(0.0, 0.01), "").start();
    assert_near(greatest(run.trace(2.0, |run| run.at(0)[1])), 1.01 + 2.0 / G, 0.01);
    assert_eq!(run.held, 0);
}

fn moving_ball_carries_a_rope_draped_over_it() {
    let ball = "center = (0, 0); radius = 0.1; friction = 1;
                motion = [{ at = 2 }, { at = 4, offset = (0.2, 0.2) }]";
    let rope = "points = [(-0.3, 0.105), (0.3, 0.105)]; segments = 20; friction = 1";
    let draft = Draft::new(2).object("sphere", "ball", ball).object("strand", "rope", rope);
    let mut run = draft.settling().start();
    assert_at(run.until(5.0).at(10), xy(0.2, 0.305), 0.005);
    assert_eq!(run.held, 0);
}

fn turning_shapes_drag_a_bead_that_is_awake() {
    let turn = "friction = 1; motion = [{ at = 0 }, { at = 2, angle = 10 }]";
    let draft = Draft::new(3).solver("sleep = false");
    let ball = format!("center = (0, 0); radius = 1; {turn}");
    let on_ball = draft.clone().object("sphere", "ball", &ball).bead("bead", xy(0.0, 1.01), "");
    assert_at(on_ball.start().until(2.5).at(0), heading(90.0 + 10.0 / 1.01) * 1.01, 0.003);
    let table = draft.ground(&format!("axis = (0, 1, 0); {turn}"));
    let [x, z, _] = (heading(-10.0) * 0.2).0;
    let mut run = table.bead("bead", xy(0.2, 0.01), "").start();
    assert_at(run.until(2.5).at(0), [x, 0.01, z].into(), 0.001);
}

fn spinning_ball_carries_a_bead_round_with_it() {
    for dimension in [2, 3] {
        let ball = "center = (0, 0); radius = 1; friction = 1;
                    motion = [{ at = 1 }, { at = 3, angle = 10 }]";
        let draft = Draft::new(dimension).object("sphere", "ball", ball);
        let mut run = draft.bead("bead", xy(0.0, 1.01), "friction = 1").start();
        assert_at(run.until(4.0).at(0), heading(90.0 + 10.0 / 1.01) * 1.01, 0.003);
    }
}

fn turntable_carries_a_bead_round_its_axis() {
    let turn = "axis = (0, 1, 0); friction = 1; motion = [{ at = 1 }, { at = 4, angle = 90 }]";
    let mut run = Draft::new(3).ground(turn).bead("bead", xy(0.2, 0.01), "friction = 1").start();
    assert_at(run.until(4.5).at(0), [0.0, 0.01, -0.2].into(), 0.003);
}

fn tilting_wall_holds_a_bead_until_the_friction_angle() {
    let ramp = "points = [(-1, 0), (1, 0)]; motion = [{ at = 0 }, { at = 6, angle = 30 }]";
    let mut run =
        Draft::new(2).bead("bead", xy(0.2, 0.01), "").object("wall", "ramp", ramp).start();
    // A particle does not turn with the wall, so it rolls along it by its radius times the angle.
    let along = 0.2 + 0.01 * 15.0_f64.to_radians();
    assert_at(run.until(3.0).at(0), heading(15.0) * along + heading(105.0) * 0.01, 3e-4);
    assert_at(run.at(2), heading(15.0), 1e-12);
    // A friction of 0.3 lets go at 16.7°.
    assert_below(run.until(4.2).at(0).dot(heading(21.0)), 0.15);
}

fn handle_carries_and_turns_a_stiff_strand() {
    for dimension in [2, 3] {
        let keys = "points = [(0, 0), (0.5, 0)]; segments = 10; bend = 1; bend_damping = 0.02;
                    handles = [{ particles = [0, 1], pivot = (0, 0), motion = [
                        { at = 0 }, { at = 1, offset = (0.3, 0.2), angle = 90 }] }]";
        let mut run = Draft::weightless(dimension).object("strand", "wand", keys).start();
        assert_at(run.until(0.5).at(1), xy(0.15, 0.1) + heading(45.0) * 0.05, 1e-12);
        assert_at(run.until(2.0).at(10), xy(0.3, 0.7), 0.002);
        assert_eq!(run.held, 0);
    }
}

fn fast_paddle_bats_a_bead_at_twice_its_speed() {
    let paddle =
        "points = [(0, -1), (0, 1)]; motion = [{ at = 0.5 }, { at = 0.6, offset = (5, 0) }]";
    let draft = Draft::weightless(2).bead("ball", xy(1.0, 0.0), "restitution = 1");
    let mut run = draft.object("wall", "paddle", paddle).start();
    assert_at(run.until(0.7).velocity(0), xy(100.0, 0.0), 2.0);
    assert_eq!(run.held, 0);
}

fn was_blocked(run: &Run, by: &str) -> bool {
    run.blocked.contains(&["plate".to_owned(), by.to_owned()])
}

fn plate_driven_through_the_floor_waits_and_catches_up() {
    let plate = "points = [(0.2, 0.2), (0.8, 0.2)];
                 motion = [{ at = 0 }, { at = 1, offset = (0, -0.4) }, { at = 2, offset = (0, 0.1) }]";
    let drafts = [("cell", Draft::new(2).cell(1.0, 1.0)), ("ground", Draft::new(2).ground(""))];
    for (floor, draft) in drafts {
        let mut run = draft.object("wall", "plate", plate).start();
        assert_eq!(run.until(0.45).held, 0);
        assert_above(least(run.trace(1.0, |run| run.centre("plate")[1])), 0.0);
        assert_below(run.centre("plate")[1], 0.005);
        assert!(run.held > 0 && was_blocked(&run, floor), "blocked: {:?}", run.blocked);
        assert_at(run.until(1.8).centre("plate"), xy(0.5, 0.2), 1e-9);
        assert!(run.report.blocked.is_empty());
    }
}

fn ring_height(run: &Run) -> f64 {
    let heights = || run.points("ring").into_iter().map(|point| point[1]);
    greatest(heights()) - least(heights())
}

fn crushing_plate_is_held_by_the_ring_and_returns_to_its_script() {
    let mut run = Run::new(&Run::fixture("crush.toml", &[]));
    run.trace(1.0, |run| {
        assert_contained(run, 1.0, 1.0);
        assert_below(run.top(), run.centre("plate")[1]);
    });
    assert_below(run.centre("plate")[1], 0.02);
    assert!(was_blocked(&run, "ring"), "blocked: {:?}", run.blocked);
    run.trace(2.5, |run| assert_contained(run, 1.0, 1.0));
    assert_at(run.centre("plate"), xy(0.5, 0.25), 1e-9);
    assert_below(run.strain(), 0.05);
}

fn pressed_ring_springs_back() {
    let mut run =
        Run::new(&Run::fixture("crush.toml", &["object.plate.motion[1].offset=[0,-0.2]"]));
    assert_below(least(run.trace(3.0, |run| ring_height(run))), 0.052);
    assert_above(ring_height(&run), 0.16);
    assert_eq!(run.held, 0);
}
