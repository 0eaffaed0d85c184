//! Seams: how they are drawn in, what they hold, and what stops them.

use crate::support::{
    Draft, Run, assert_above, assert_below, assert_near, greatest, least, on_every_backend, xy,
};

on_every_backend!(
    panels_are_sewn_round_a_cone_and_hang_on_it,
    seam_closes_on_time_and_keeps_momentum,
    seam_stops_at_its_greatest_force
);

const SIDES: [usize; 10] = [0, 9, 18, 27, 36, 8, 17, 26, 35, 44];

fn widest(run: &Run) -> f64 {
    greatest(SIDES.map(|i| (run.at(i) - run.at(i + 45)).length()))
}

fn panels_are_sewn_round_a_cone_and_hang_on_it() {
    let panel = |z: f64| {
        format!(
            "corner = (-0.2, 0.5, {z}); u = (0.4, 0); v = (0, -0.2); resolution = [9, 5]; material = 'denim'; radius = 0.003"
        )
    };
    let mut run = Draft::weightless(3)
        .object("cloth", "front", &panel(0.12))
        .object("cloth", "back", &panel(-0.12))
        .object(
            "lathe",
            "hips",
            "center = (0, 0); profile = [[0.25, 0], [0.1, 0.24], [0.08, 0.6]]; sides = 16",
        )
        .joint(
            "seam",
            &format!(
                "a = 'front'; b = 'back'; particles = {SIDES:?}; to = {SIDES:?}; duration = 0.3"
            ),
        )
        .input(0.4, "gravity", "value = (0, -9.81)")
        .force("drag", "rate = 3")
        .start();
    assert_below(widest(run.until(1.3)), 0.008);
    assert_near(greatest(run.points("front").iter().map(|it| it[1])), 0.35, 0.12);
    assert_eq!(run.held, 0);
}

fn seam_closes_on_time_and_keeps_momentum() {
    for dimension in [2, 3] {
        let mut run = Draft::weightless(dimension)
            .bead("a", xy(0.0, 0.0), "mass = 0.1")
            .bead("b", xy(1.02, 0.0), "mass = 0.3")
            .joint("seam", "a = 'a'; b = 'b'; particles = [0]; to = [0]; from = 0.5; duration = 1")
            .start();
        for (time, gap) in [(0.5, 1.02), (1.0, 0.52), (1.5, 0.02), (2.0, 0.02)] {
            assert_near(run.until(time).at(1)[0] - run.at(0)[0], gap, 0.003);
            assert_near(0.25 * run.at(0)[0] + 0.75 * run.at(1)[0], 0.765, 1e-6);
        }
    }
}

/// It draws a weight up that is lighter than that, and leaves one that is heavier.
fn seam_stops_at_its_greatest_force() {
    let height = |newtons: f64| {
        let mut run = Draft::new(2)
            .bead("hook", xy(0.0, 1.0), "pins = [0]")
            .bead("load", xy(0.0, 0.0), "mass = 1")
            .joint(
                "seam",
                &format!(
                    "a = 'load'; b = 'hook'; particles = [0]; to = [0]; max_force = {newtons}"
                ),
            )
            .settling()
            .start();
        least(run.until(2.0).trace(2.2, |run| run.at(1)[1]))
    };
    assert_above(height(60.0), 0.97);
    assert_below(height(5.0), 0.1);
}
