//! Nothing crosses anything, whatever a backend proposes and however fast things meet.

use crate::support::jumps::{POISONED, jumping};
use crate::support::oracle::{assert_contained, linking_number, tick_without_tunnelling};
use crate::support::{
    Draft, Point, Run, assert_above, assert_at, assert_below, greatest, least, on_every_backend,
    pile, vector, xy,
};

on_every_backend!(
    particle_aimed_at_a_joint_does_not_slip_between_the_edges,
    particle_aimed_at_the_joint_of_a_free_strand_carries_it_along,
    rope_shot_at_the_middle_of_an_edge_is_stopped_in_3d,
    supple_ropes_shot_at_each_other_never_pass_through,
    long_edge_does_not_pass_a_small_ball,
    pile_at_one_coarse_substep_lands_without_tunnelling,
);

/// Shakes a jumble for two seconds, and calls `check` after each tick.
fn shake(fixture: &str, seed: u32, reach: u32, check: impl Fn(&Run)) {
    let settings = [format!("seed={seed}"), format!("reach={reach}")];
    let mut run = jumping(Run::fixture(fixture, &[]), &settings, 1);
    let (start, pin) = (run.positions(), run.particles("rope")[0]);
    let paddle = run.points("paddle");
    for _ in 0..120 {
        tick_without_tunnelling(&mut run);
        assert_eq!((run.at(pin), run.velocity(pin)), (start[pin], Point::ZERO));
        let [now, then] = [&run.points("paddle"), &paddle].map(|ends| (ends[1] - ends[0]).length());
        assert!((now - then).abs() < 0.01 * then, "the paddle was {then} m long and is {now} m");
        check(&run);
    }
    assert!(run.held > 100, "the gate had little to do: {} holds", run.held);
    let free = run.free();
    let moved = free.iter().filter(|&&i| (run.at(i) - start[i]).length() > 0.02).count();
    assert!(4 * moved > 3 * free.len(), "only {moved} of {} particles moved", free.len());
    assert_ne!(run.points("paddle"), paddle);
}

#[test]
fn random_jumps_cross_nothing_in_2d() {
    for (seed, reach) in [(1, 0), (2, 0), (3, 2), (4, 5)] {
        shake("jumble-2d.toml", seed, reach, |run| assert_contained(run, 1.0, 1.0));
    }
}

#[test]
fn random_jumps_cross_nothing_and_keep_rings_linked_in_3d() {
    for (seed, reach) in [(1, 0), (2, 0), (3, 1), (4, 3)] {
        shake("jumble-3d.toml", seed, reach, |run| {
            assert_eq!(linking_number(&run.points("ring"), &run.points("other ring")).abs(), 1);
        });
    }
}

/// The exact audit judges each tick, and a bead that got through the bowl would show no crossing.
#[test]
fn random_jumps_take_nothing_through_a_triangle() {
    for (seed, reach) in [(1, 0), (2, 1)] {
        let closed = "object.bowl.profile=[[0, 0], [0.4, 0], [0.4, 0.6], [0, 0.6]]";
        let settings = [format!("seed={seed}"), format!("reach={reach}")];
        let mut run = jumping(Run::fixture("laundry.toml", &[closed]), &settings, 1);
        let start = run.positions();
        for _ in 0..40 {
            run.tick();
            for at in run.free().into_iter().map(|i| run.at(i)) {
                assert!(
                    at[0] * at[0] + at[2] * at[2] < 0.16 && (0.0..0.6).contains(&at[1]),
                    "{at}"
                );
            }
        }
        let moved = run.free().into_iter().filter(|&i| (run.at(i) - start[i]).length() > 0.01);
        assert!(moved.count() > 25 && run.held > 100);
    }
}

#[test]
fn poisoned_proposal_is_named_and_leaves_a_world_that_runs_on() {
    // A kick of 1e300 m/s is finite and moves nothing yet, so it is left out.
    for (fixture, poison) in ["jumble-2d.toml", "jumble-3d.toml"]
        .into_iter()
        .flat_map(|fixture| (0..7).map(move |poison| (fixture, poison)))
    {
        let mut run = jumping(Run::fixture(fixture, &[]), &[format!("poison={poison}")], 1);
        (1..POISONED.0).for_each(|_| run.tick());
        let error = run.simulation.step().expect_err("the poison went unnoticed");
        assert_eq!((error.tick, error.particle as usize), POISONED);
        assert_eq!((error.object, error.name.as_str()), (0, "rope"));
        assert!(error.to_string().contains("tick 5") && error.to_string().contains("\"rope\""));

        let after = run.positions();
        assert!((0..after.len()).all(|i| after[i].is_finite() && run.velocity(i).is_finite()));
        run.simulation.audit().unwrap();
        (0..10).for_each(|_| tick_without_tunnelling(&mut run));
        assert_ne!(run.at(POISONED.1), after[POISONED.1]);
    }
}

fn particle_aimed_at_a_joint_does_not_slip_between_the_edges() {
    for (joint, substeps) in [0.0, 0.3, -0.3]
        .into_iter()
        .flat_map(|joint| ["", "substeps = 1"].map(|substeps| (joint, substeps)))
    {
        let mut run = Draft::weightless(2)
            .solver(substeps)
            .bead("bullet", xy(0.0, 1.0), "velocity = (0, -300)")
            .object("wall", "wall", &format!("points = [(-1, 0), (0, {joint}), (1, 0)]"))
            .start();
        let heights = run.trace(0.2, |run| {
            let at = run.at(0);
            if at[0].abs() < 1.0 { at[1] - joint * (1.0 - at[0].abs()) } else { 1.0 }
        });
        assert_above(least(heights.clone()), 0.0);
        assert_below(least(heights), 0.1);
    }
}

fn particle_aimed_at_the_joint_of_a_free_strand_carries_it_along() {
    let mut run = Draft::weightless(2)
        .bead("bullet", xy(0.0, 1.0), "velocity = (0, -300)")
        .object("strand", "net", "points = [(-0.5, 0), (0.5, 0)]; segments = 10")
        .start();
    let leads = run.trace(0.1, |run| run.at(0)[1] - run.at(6)[1]);
    assert_above(least(leads), 0.0);
    assert_below(run.at(0)[1], -20.0);
    assert_at(run.momenta().0, xy(0.0, -300.0), 0.3);
}

fn rope_shot_at_the_middle_of_an_edge_is_stopped_in_3d() {
    for substeps in ["", "substeps = 1"] {
        let mut run = Draft::weightless(3)
            .solver(substeps)
            .object("strand", "bar", "points = [(-1, 0, 0), (1, 0, 0)]; pins = [0, 1]")
            .object("strand", "shot", "points = [(0, 1, -1), (0, 1, 1)]; velocity = (0, -100)")
            .start();
        let heights = run.trace(0.1, |run| run.centre("shot")[1]);
        assert_above(least(heights.clone()), 0.0);
        assert_below(least(heights), 0.1);
    }
}

fn supple_ropes_shot_at_each_other_never_pass_through() {
    let mut run = Draft::weightless(3)
        .solver("rate = 960; substeps = 1")
        .object("strand", "target", "points = [(-0.5, 0, 0), (0.5, 0, 0)]; segments = 9")
        .object(
            "strand",
            "shot",
            "points = [(0, 0.2, -0.5), (0, 0.2, 0.5)]; segments = 9; velocity = (0, -50)",
        )
        .start();
    (0..100).for_each(|_| tick_without_tunnelling(&mut run));
    assert_below(run.centre("target")[1], -0.5);
}

fn long_edge_does_not_pass_a_small_ball() {
    for (dimension, speed) in [(2, 1.0), (2, 200.0), (3, 1.0), (3, 200.0)] {
        let velocity = vector(xy(0.0, -speed));
        let mut run = Draft::new(dimension)
            .object(
                "strand",
                "rod",
                &format!("points = [(-1, 0.3), (1, 0.3)]; velocity = {velocity}"),
            )
            .object("sphere", "ball", "center = (0, 0); radius = 0.02")
            .start();
        assert_above(least(run.trace(1.0, |run| run.centre("rod")[1])), 0.02);
        assert_at(run.centre("rod"), xy(0.0, 0.025), 0.001);
    }
}

fn pile_at_one_coarse_substep_lands_without_tunnelling() {
    let mut run = pile(1, 5, 0.02, 5.0).solver("rate = 480; substeps = 1; sleep = false").start();
    for _ in 0..120 {
        tick_without_tunnelling(&mut run);
    }
    assert_below(greatest((0..5).map(|s| run.centre(&format!("noodle {s}"))[1])), 0.06);
}

#[test]
fn script_that_backs_away_is_not_held_by_what_chases_it() {
    let lift = "motion = [{ at = 0 }, { at = 1, offset = (0, 0.01) }]";
    let beads = "points = [(0, 0.08), (0.1, 0.08), (0.2, 0.08), (0.3, 0.08)]";
    let draft = Draft::new(2)
        .object("wall", "lid", &format!("points = [(-1000, 0.1), (1000, 0.1)]; {lift}"))
        .object("network", "beads", beads)
        .ground("")
        .solver("substeps = 1");
    let mut run = jumping(draft.scene(), &[], 1);
    run.trace(1.0, |run| assert_below(run.top(), run.centre("lid")[1]));
    assert!(run.held > 20, "only {} holds", run.held);
    assert!(run.blocked.is_empty(), "blocked: {:?}", run.blocked);
    assert_at(run.centre("lid"), xy(0.0, 0.11), 1e-12);
}
