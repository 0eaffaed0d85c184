//! Each island takes its own steps, and islands that meet within a tick are joined.

use sinew_core::Executor;
use sinew_scenes::Registry;

use crate::support::{
    Draft, Run, assert_above, assert_below, assert_near, on_every_backend, pile, xy,
};

on_every_backend!(
    distant_bodies_change_no_bit,
    bead_that_is_flung_far_within_a_tick_meets_what_is_in_its_way,
    bead_that_is_flung_far_meets_a_peg_that_its_island_had_no_copy_of,
    islands_give_the_same_bits_on_any_threads_and_with_no_scratch,
    script_that_has_ended_leaves_no_velocity,
);

/// A rope, a sheet and a bead that meet each other and the ground, under a load and a drag.
fn commotion() -> Draft {
    let sheet = "corner = (-0.2, 0.1, -0.2); u = (0.4, 0, 0); v = (0, 0, 0.4); resolution = [6, 6]";
    Draft::new(3)
        .ground("")
        .object("cloth", "sheet", sheet)
        .object("strand", "rope", "points = [(0, 0.6), (0.5, 0.5)]; segments = 20; pins = [0]")
        .bead("bead", xy(0.01, 0.3), "mass = 0.05; restitution = 0.5")
        .force("constant", "object = 'rope'; particles = [-1]; value = (0, -2)")
        .force("drag", "rate = 0.5")
}

/// The same beside a bullet, a loaded rope and a turning wheel.
fn crowd() -> Draft {
    let wheel = "center = (-9, 1); radius = 0.2; motion = [{}, { at = 1, offset = (0, 1) }]";
    commotion()
        .bead("bullet", xy(20.0, 1.0), "velocity = (200, 0)")
        .object("strand", "cable", "points = [(0, 1, 9), (1, 1, 9)]; segments = 30; pins = [0]")
        .force("constant", "object = 'cable'; particles = [-1]; value = (300, 0)")
        .object("sphere", "wheel", wheel)
}

fn distant_bodies_change_no_bit() {
    let (mut alone, mut beside) = (commotion().start(), crowd().start());
    let positions = alone.until(1.0).positions();
    assert_eq!(positions, beside.until(1.0).positions()[..positions.len()]);
    assert_below(alone.centre("sheet")[1], 0.03);
    assert_above(beside.centre("bullet")[0], 100.0);
}

/// A spring lets go, and sends a bead some metres in the first tick. Nothing foretells that.
fn catapult() -> Draft {
    let spring = "springs = [{ ends = [0, 1], rest = 20, stiffness = 2000, collide = false }]";
    let keys = format!("points = [(-0.1, 0), (0, 0)]; pins = [0]; radius = 0.01; {spring}");
    Draft::weightless(2).object("network", "catapult", &keys)
}

fn bead_that_is_flung_far_within_a_tick_meets_what_is_in_its_way() {
    let mut run = catapult().bead("target", xy(2.0, 0.0), "").start();
    run.tick();
    assert_above(run.at(1)[0], 2.0);
    assert_above(run.at(2)[0], run.at(1)[0]);
}

fn bead_that_is_flung_far_meets_a_peg_that_its_island_had_no_copy_of() {
    let peg = |draft: Draft, k: u32| {
        draft.object("sphere", &format!("peg {k}"), &format!("center = (2, {k}); radius = 0.1"))
    };
    let mut run = (0..300).fold(catapult().bead("other", xy(-9.0, 0.0), ""), peg).start();
    run.tick();
    assert_near(run.at(1)[0], 1.89, 0.02);
}

fn islands_give_the_same_bits_on_any_threads_and_with_no_scratch() {
    let (scene, registry) = (crowd().scene(), Registry::standard());
    let mut runs =
        [1, 3].map(|threads| Run::with(&scene, &registry, Executor::new(threads).unwrap()));
    for _ in 0..30 {
        // A clone has no scratch.
        runs[1].simulation = runs[1].simulation.clone();
        runs.iter_mut().for_each(Run::tick);
        assert_eq!(runs[0].simulation.hash(), runs[1].simulation.hash());
    }
    assert_above(runs[0].figure("steps_own"), 60.0);
}

fn script_that_has_ended_leaves_no_velocity() {
    let keys = "points = [(0, 0), (1, 0)]; motion = [{}, { at = 0.1, offset = (1, 0) }]";
    let mut run = Draft::new(2).object("wall", "wall", keys).start();
    assert_near(run.until(0.05).velocity(0)[0], 10.0, 1e-9);
    assert_eq!(run.until(0.2).velocity(0), xy(0.0, 0.0));
}

#[test]
fn a_fast_stray_costs_a_sleeping_pile_nothing() {
    let mut run = pile(2, 3, 0.02, 0.0).bead("stray", xy(9.0, 0.0), "").start();
    assert_eq!(run.until(3.0).report.awake, 1);
    assert_eq!(run.report.statistics.get("steps_own"), Some(1.0));
    assert_below(run.centre("stray")[1], -40.0);
}

/// Each strand of the factory needs Newton's method while it flies alone. A hard landing now and then has a pile climb by itself, so
/// the middle one of three factories is judged.
#[test]
fn strand_that_lands_does_not_bring_its_rung_to_the_pile() {
    let mut own_steps = [0.19, 0.2, 0.21].map(|bend| {
        let mut scene = sinew_scenes::Scene::open("spaghetti-factory").unwrap();
        scene.set(&format!("object.nozzle.bend={bend}")).unwrap();
        let mut run = Run::new(&scene);
        let before = run.until(6.0).figure("steps_own");
        assert_above(run.figure("steps_newton_shorter"), 0.0);
        run.until(10.0).figure("steps_own") - before
    });
    own_steps.sort_by(f64::total_cmp);
    assert_above(own_steps[1], 200.0);
}
