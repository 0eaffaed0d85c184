//! Friction, bounce and the exchange of momentum against closed forms.

use crate::support::{
    Draft, G, NOODLE, Point, assert_above, assert_at, assert_below, assert_near, greatest, heading,
    list, on_every_backend, peaks, vector, xy,
};

on_every_backend!(
    bead_does_not_creep_down_a_slope,
    rope_does_not_creep_down_a_slope,
    stacked_ropes_do_not_creep_along_a_sloping_wall,
    bead_slides_just_past_the_friction_angle,
    sliding_bead_stops_in_a_straight_line_after_its_braking_distance,
    rope_over_a_disc_holds_as_the_capstan_equation_says,
    ball_bounces_to_the_square_of_its_restitution,
    head_on_collision_follows_newtons_law_of_restitution,
    oblique_collision_sends_the_target_along_the_line_of_centres,
    bead_that_only_passes_close_is_not_deflected,
    bead_slides_over_the_joints_of_a_flat_wall_without_a_bump,
    colliding_strands_keep_their_momentum_and_gain_no_energy,
    close_layers_fly_together_unhindered,
    heavy_bead_rests_on_a_light_rope_without_crushing_it,
    scene_far_from_the_origin_behaves_as_it_does_near_it,
);

/// A plane that falls away towards +x, with its downhill direction and its normal.
fn slope(dimension: usize, degrees: f64, friction: f64) -> (Draft, Point, Point) {
    let (downhill, normal) = (heading(-degrees), heading(90.0 - degrees));
    let keys = format!("point = (0, 0); normal = {}; friction = {friction}", vector(normal));
    let draft = Draft::new(dimension).solver("sleep = false").object("plane", "slope", &keys);
    (draft, downhill, normal)
}

fn bead_does_not_creep_down_a_slope() {
    for (dimension, degrees) in [(2, 20.0), (3, 20.0), (2, 26.0)] {
        let (draft, downhill, normal) = slope(dimension, degrees, 0.5);
        let mut run = draft.bead("bead", normal * 0.01, "friction = 0.5").start();
        assert_near(run.until(20.0).at(0).dot(downhill), 0.0, 1e-4);
        assert_eq!(run.report.awake, 1);
    }
}

fn rope_does_not_creep_down_a_slope() {
    for dimension in [2, 3] {
        let (draft, downhill, normal) = slope(dimension, 20.0, 0.5);
        let points = list([normal * 0.005, normal * 0.005 + downhill * 0.5]);
        let keys = format!("points = {points}; segments = 20; friction = 0.5");
        let mut run = draft.object("strand", "rope", &keys).start();
        assert_near(run.until(10.0).centre("rope").dot(downhill), 0.25, 1e-4);
        assert_eq!(run.report.awake, 21);
    }
}

fn stacked_ropes_do_not_creep_along_a_sloping_wall() {
    let (downhill, normal) = (heading(-15.0), heading(75.0));
    let wall = format!("points = {}; friction = 0.5", list([-downhill, downhill]));
    let mut draft = Draft::new(2).solver("sleep = false").object("wall", "ramp", &wall);
    for (name, height, half) in
        [("low", 0.005, 0.3), ("middle", 0.015, 0.23), ("high", 0.025, 0.17)]
    {
        let points = list([-half, half].map(|along| normal * height + downhill * along));
        let keys = format!("points = {points}; segments = 10; friction = 0.5");
        draft = draft.object("strand", name, &keys);
    }
    let mut run = draft.start();
    let settled = run.until(1.0).centre("high");
    assert_at(settled, normal * 0.025, 0.002);
    assert_at(run.until(8.0).centre("high"), settled, 1e-5);
}

fn bead_slides_just_past_the_friction_angle() {
    for dimension in [2, 3] {
        let (draft, downhill, normal) = slope(dimension, libm::atan(0.5).to_degrees(), 0.49);
        let mut run = draft.bead("bead", normal * 0.01, "friction = 0.49").start();
        let distance = 0.5 * G * (normal[0] - 0.49 * normal[1]) * 2.5 * 2.5;
        assert_near(run.until(2.5).at(0).dot(downhill), distance, 0.03 * distance);
    }
}

fn sliding_bead_stops_in_a_straight_line_after_its_braking_distance() {
    let draft = Draft::new(3).ground("friction = 0.8");
    let mut run =
        draft.bead("bead", xy(0.0, 0.01), "friction = 0.2; velocity = (1.2, 0, 1.6)").start();
    let distance = 2.0 * 2.0 / (2.0 * 0.4 * G);
    assert_at(run.until(1.0).at(0), [0.6 * distance, 0.01, 0.8 * distance].into(), 0.005);
}

fn rope_over_a_disc_holds_as_the_capstan_equation_says() {
    // Half a turn at a friction of 0.3 holds a ratio of e^(0.3π) = 2.57.
    let arc = (0..=16).map(|i| heading(180.0 - 11.25 * f64::from(i)) * 0.1055);
    let points = list([xy(-0.1055, -0.5)].into_iter().chain(arc).chain([xy(0.1055, -0.5)]));
    for (ratio, slips) in [(2.2, false), (3.0, true)] {
        let mut run = Draft::weightless(2)
            .solver("sleep = false")
            .object("strand", "rope", &format!("points = {points}; density = 1"))
            .object("sphere", "capstan", "center = (0, 0); radius = 0.1")
            .force("constant", "object = 'rope'; particles = [0]; value = (0, -1)")
            .force("constant", &format!("object = 'rope'; particles = [-1]; value = (0, -{ratio})"))
            .start();
        let paid_out = -0.5 - run.until(0.6).at(18)[1];
        assert_eq!(paid_out > 0.01, slips, "a ratio of {ratio} paid out {paid_out} m");
    }
}

fn ball_bounces_to_the_square_of_its_restitution() {
    for restitution in [0.5, 0.9, 1.0] {
        let keys = format!("restitution = {restitution}");
        let mut run = Draft::new(2).ground("").bead("ball", xy(0.0, 1.01), &keys).start();
        let heights = run.trace(10.0, |run| run.at(0)[1] - 0.01);
        assert_near(peaks(&heights)[0], restitution * restitution, 0.02);
        assert_below(greatest(heights), 1.01);
    }
}

fn head_on_collision_follows_newtons_law_of_restitution() {
    for (speed, mass, restitution) in
        [(100.0, 1.0, 1.0), (2.0, 3.0, 0.5), (5.0, 1000.0, 1.0), (5.0, 1.0, 0.0)]
    {
        let bounce = format!("restitution = {restitution}");
        let mut run = Draft::weightless(2)
            .bead("cue", xy(0.0, 0.0), &format!("velocity = ({speed}, 0); {bounce}"))
            .bead("target", xy(0.5, 0.0), &format!("mass = {mass}; {bounce}"))
            .start();
        let target = speed * (1.0 + restitution) / (1.0 + mass);
        assert_at(run.until(0.5).velocity(0), xy(speed - mass * target, 0.0), 0.02 * speed);
        assert_at(run.velocity(1), xy(target, 0.0), 0.02 * target);
    }
}

fn oblique_collision_sends_the_target_along_the_line_of_centres() {
    for (dimension, speed) in [(2, 1.0), (3, 1.0), (2, 10.0), (3, 50.0)] {
        let smooth = "friction = 0; restitution = 1";
        let mut run = Draft::weightless(dimension)
            .bead("cue", xy(0.0, 0.0), &format!("velocity = ({speed}, 0); {smooth}"))
            .bead("target", xy(0.2137, 0.01), smooth)
            .start();
        let target = heading(30.0) * (speed * heading(30.0)[0]);
        assert_at(run.until(0.5).velocity(1), target, 0.05 * speed);
        assert_at(run.velocity(0), xy(speed, 0.0) - target, 0.05 * speed);
    }
}

fn bead_that_only_passes_close_is_not_deflected() {
    for speed in [1.0, 10.0, 100.0] {
        let mut run = Draft::weightless(2)
            .bead("cue", xy(0.0, 0.0), &format!("velocity = ({speed}, 0)"))
            .bead("bystander", xy(0.2137, 0.0205), "")
            .start();
        assert_at(run.until(0.5).velocity(0), xy(speed, 0.0), 1e-3 * speed);
    }
}

fn bead_slides_over_the_joints_of_a_flat_wall_without_a_bump() {
    let points = list((0..=100).map(|i| xy(0.03 * f64::from(i), 0.0)));
    let mut run = Draft::new(2)
        .bead("bead", xy(0.1, 0.01), "velocity = (2, 0); friction = 0")
        .object("wall", "floor", &format!("points = {points}"))
        .start();
    assert_below(greatest(run.trace(1.0, |run| run.at(0)[1])), 0.0105);
    assert_near(run.velocity(0)[0], 2.0, 0.02);
}

fn colliding_strands_keep_their_momentum_and_gain_no_energy() {
    for dimension in [2, 3] {
        let mut run = Draft::weightless(dimension)
            .object(
                "strand",
                "light",
                "points = [(0, -0.2, 0), (0.05, 0.2, 0)]; segments = 12; velocity = (3, 0)",
            )
            .object(
                "strand",
                "heavy",
                "points = [(0.3, 0.05, -0.2), (0.4, -0.05, 0.2)]; segments = 7; density = 1;
                 stretch = 500; bend = 1e-3; velocity = (-1, 0.2)",
            )
            .start();
        let ((linear, angular), energy) = (run.momenta(), run.energy());
        assert_below(greatest(run.trace(1.0, |run| run.energy())), energy * 1.001);
        assert_at(run.momenta().0, linear, 1e-9);
        assert_at(run.momenta().1, angular, 0.002);
        assert_below(run.energy(), 0.9 * energy);
        assert_eq!(run.held, 0);
    }
}

fn close_layers_fly_together_unhindered() {
    let layer = |draft: Draft, y: f64| {
        let keys = format!("points = [(0, {y}), (0.15, {y})]; segments = 15; velocity = (30, 50)");
        draft.object("strand", &format!("layer {y}"), &format!("{keys}; {NOODLE}"))
    };
    let mut run = [0.0, 0.0045, 0.009].into_iter().fold(Draft::weightless(2), layer).start();
    for (start, end) in run.positions().into_iter().zip(run.until(1.0).positions()) {
        assert_at(end - start, xy(30.0, 50.0), 1e-6);
    }
    assert_eq!(run.held, 0);
}

fn heavy_bead_rests_on_a_light_rope_without_crushing_it() {
    let mut run = Draft::new(2)
        .bead("weight", xy(0.012, 0.05), "mass = 1")
        .object("strand", "mat", "points = [(-0.2, 0.005), (0.2, 0.005)]; segments = 8")
        .ground("")
        .start();
    assert_above(run.until(2.0).at(0)[1], 0.016);
    assert_below(run.at(0)[1], 0.0201);
    assert_below(run.speed(), 1e-3);
    assert_eq!(run.held, 0);
}

fn scene_far_from_the_origin_behaves_as_it_does_near_it() {
    let landing = |x: f64| {
        let points = list([xy(x, 0.1), xy(x + 0.3, 0.2)]);
        let keys = format!("points = {points}; segments = 6; bend = 0.1; velocity = (1, 0)");
        let mut run = Draft::new(2).ground("").object("strand", "stick", &keys).start();
        assert_eq!(run.until(2.0).held, 0);
        run.centre("stick") - xy(x, 0.0)
    };
    assert_near(landing(0.0)[1], 0.005, 5e-4);
    assert_at(landing(9e5), landing(0.0), 1e-3);
}
