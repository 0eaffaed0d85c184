//! Bodies that are asked for more than they can give yield, and never turn the load into energy.

use crate::support::{
    Draft, assert_above, assert_below, assert_near, greatest, on_every_backend, tangle, xy,
};

on_every_backend!(
    hammock_catches_a_falling_weight,
    inextensible_rope_pulled_past_its_length_stretches_quietly,
    light_rope_swings_round_to_a_sudden_great_force,
    tangle_thrown_too_fast_for_its_substeps_recovers,
    small_square_with_one_brace_too_many_survives_a_hard_landing,
    roller_smashed_on_the_ground_gains_no_energy,
    stiff_finely_cut_wire_swings_without_gaining_energy,
    light_thread_under_a_falling_weight_needs_no_hold,
    overlap_that_was_drawn_eases_apart,
);

/// An inextensible rope of 108 g that hangs in a V between points a metre apart.
const SLING: &str = "points = [(0, 0), (0.5, -0.2), (1, 0)]; segments = 20";

fn hammock_catches_a_falling_weight() {
    for mass in [1, 2, 10] {
        let weight = format!("points = [(0.48, 0.3)]; radius = 0.03; mass = {mass}");
        let mut run = Draft::new(2)
            .object("network", "weight", &weight)
            .object("strand", "hammock", &format!("{SLING}; pins = [0, -1]"))
            .start();
        let energy = run.energy();
        run.trace(2.0, |run| assert_below(run.energy(), energy + 0.1));
        // Friction may hold it anywhere near the middle.
        assert_near(run.at(0)[0], 0.5, 0.2);
        assert_near(run.at(0)[1], -0.16, 0.02);
    }
}

fn inextensible_rope_pulled_past_its_length_stretches_quietly() {
    let pull =
        "handles = [{ particles = [-1], motion = [{ at = 0 }, { at = 1, offset = (0.1, 0) }] }]";
    let mut run =
        Draft::new(2).object("strand", "rope", &format!("{SLING}; pins = [0]; {pull}")).start();
    run.trace(2.0, |run| assert_below(run.speed(), 5.0));
    assert_below(run.strain(), 0.05);
}

fn light_rope_swings_round_to_a_sudden_great_force() {
    for newtons in [100, 1000] {
        let mut run = Draft::weightless(2)
            .object("strand", "rope", "points = [(0, 0), (1, 0)]; segments = 40; pins = [0]")
            .force(
                "constant",
                &format!("object = 'rope'; particles = [-1]; value = (0, {newtons})"),
            )
            .start();
        // Nothing damps it, so it goes on thrashing about the upright. At 8,192 substeps a tick its tip gets to 0.9.
        let trace = run.trace(1.5, |run| (run.strain(), run.at(40)[1]));
        assert_below(greatest(trace.iter().map(|it| it.0)), 0.05);
        assert!((0.85..1.01).contains(&greatest(trace.iter().map(|it| it.1))));
    }
}

fn tangle_thrown_too_fast_for_its_substeps_recovers() {
    let mut run = tangle(3, 30.0, 1).solver("substeps = 4").start();
    run.trace(0.5, |run| assert_below(run.strain(), 10.0));
    assert_below(run.strain(), 0.05);
    assert_below(run.speed(), 3.0);
}

fn small_square_with_one_brace_too_many_survives_a_hard_landing() {
    let sides = "{ ends = [0, 1] }, { ends = [1, 2] }, { ends = [2, 3] }, { ends = [3, 0] }";
    let braces = "{ ends = [0, 2], collide = false }, { ends = [1, 3], collide = false }";
    let corners = "[(0.005, 0.03), (0.001, 0.035), (-0.004, 0.031), (0, 0.026)]";
    for (dimension, speed) in [(2, 0), (2, 30), (3, 0), (3, 30)] {
        let body = format!("points = {corners}; rods = [{sides}, {braces}]; mass = 0.006");
        let keys = format!("{body}; radius = 0.0005; velocity = (0, -{speed})");
        let mut run = Draft::new(dimension).ground("").object("network", "square", &keys).start();
        let energy = run.energy();
        run.trace(1.5, |run| assert_below(run.energy(), 1.001 * energy));
        assert_below(run.strain(), 0.001);
        assert_below(run.top(), 0.01);
    }
}

fn roller_smashed_on_the_ground_gains_no_energy() {
    let keys = "center = (0, 1.5); velocity = (3, -150)";
    let mut run = Draft::new(3).ground("").object("roller", "roller", keys).start();
    let energy = run.energy();
    run.trace(0.3, |run| assert_below(run.energy(), 1.001 * energy));
    assert_below(run.energy(), 0.2 * energy);
    // It has been through the blow, and not frozen by it.
    assert_above(run.speed(), 1.0);
}

fn stiff_finely_cut_wire_swings_without_gaining_energy() {
    let wire = "points = [(0, 0.05), (0.05, 0.05)]; segments = 34; pins = [0]; radius = 1e-4";
    for (dimension, speed) in [(2, 1.5), (3, 0.08)] {
        let keys = format!("{wire}; density = 1; bend = 8e-4; velocity = (0, -{speed})");
        let mut run = Draft::new(dimension).object("strand", "wire", &keys).start();
        let energy = run.energy();
        let depths = run.trace(0.5, |run| {
            assert_below(run.energy(), 1.001 * energy);
            0.05 - run.at(34)[1]
        });
        assert_near(greatest(depths), 0.05, 0.002);
    }
}

fn light_thread_under_a_falling_weight_needs_no_hold() {
    let mut run = Draft::new(2)
        .ground("")
        .bead("weight", xy(0.003, 0.3), "mass = 10")
        .object(
            "strand",
            "thread",
            "points = [(-0.1, 0.002), (0.1, 0.002)]; segments = 20; radius = 0.002",
        )
        .start();
    run.until(1.0);
    assert_eq!(run.held, 0);
    assert_near(run.at(0)[1], 0.014, 0.25 * 0.014);
}

fn overlap_that_was_drawn_eases_apart() {
    let beads = "points = [(0, 0), (0.02, 0)]; radius = 0.05";
    let mut run = Draft::weightless(2).object("network", "beads", beads).start();
    // At 40 overlaps a second, each goes at 1.6 m/s.
    assert_below(greatest(run.trace(0.5, |run| run.speed())), 1.7);
    assert_below(0.099, run.at(1)[0] - run.at(0)[0]);
}
