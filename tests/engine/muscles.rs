//! Muscles, and the creatures that walk on them.

use std::f64::consts::TAU;

use sinew_core::Executor;
use sinew_scenes::{Registry, Scene};

use crate::support::{Run, assert_above, assert_below, assert_near, greatest, on_every_backend};

on_every_backend!(
    a_stiff_muscle_follows_its_sine,
    a_soft_muscle_drives_its_mass_as_a_forced_oscillator,
    walker_and_crawler_cover_five_lengths,
    without_friction_a_walker_goes_nowhere,
);

fn arm(spring: &str, overrides: &[&str]) -> Scene {
    let text = format!(
        "dimension = 2\ngravity = [0, 0]\n[[object]]\nkind = 'network'\nname = 'arm'\n\
         points = [[0, 0], [1, 0]]\npins = [0]\nsprings = [{{ ends = [0, 1], {spring} }}]"
    );
    let mut scene = Scene::parse("arm", &text).unwrap();
    overrides.iter().for_each(|assignment| scene.set(assignment).unwrap());
    scene
}

fn seconds(run: &Run) -> f64 {
    run.simulation.tick() as f64 / run.simulation.rate()
}

fn a_stiff_muscle_follows_its_sine() {
    let spring =
        "stiffness = 1e4, damping = 20, muscle = { amplitude = 0.15, period = 2, phase = -1.75 }";
    // A slow tick must not make steps of the sine.
    for rate in ["solver.rate=60", "solver.rate=5"] {
        let mut run = Run::new(&arm(spring, &["object.arm.mass=0.01", rate]));
        let error =
            |run: &mut Run| (run.at(1)[0] - 1.0 - 0.15 * libm::cos(TAU * seconds(run) / 2.0)).abs();
        assert_below(greatest(run.until(0.2).trace(4.0, error)), 0.003);
    }
}

fn a_soft_muscle_drives_its_mass_as_a_forced_oscillator() {
    let mut run = Run::new(&arm(
        "stiffness = 100, damping = 6, muscle = { amplitude = 0.1, period = 1 }",
        &[],
    ));
    let swing = greatest(run.until(4.0).trace(6.0, |run| (run.at(1)[0] - 1.0).abs()));
    let expected = 0.1 * 100.0 / libm::hypot(100.0 - TAU * TAU, 6.0 * TAU);
    assert_near(swing, expected, 0.02 * expected);
}

#[test]
fn a_strand_takes_muscles_on_its_segments_and_never_sleeps() {
    let text = "dimension = 3\ngravity = [0, 0, 0]\n[[object]]\nkind = 'strand'\npoints = [[0, 0, 0], [4, 0, 0]]\n\
                segments = 4\nstretch = 1e3\ndamping = 0.02\npins = [0]\nmuscles = [{ ends = [-2, -3], period = 400 }]";
    let mut run = Run::new(&Scene::parse("worm", text).unwrap());
    run.until(20.0);
    assert_near(run.at(3)[0] - run.at(2)[0], 1.0 + 0.15 * libm::sin(TAU / 20.0), 1e-4);
    assert_near(run.at(2)[0], 2.0, 1e-4);

    let rigid = Scene::parse("worm", &text.replace("stretch = 1e3\ndamping = 0.02\n", "")).unwrap();
    let error = rigid.start(&Registry::standard(), Executor::serial()).unwrap_err().to_string();
    assert!(error.contains("no spring joins particles 3 and 2"), "{error}");
}

#[test]
fn a_muscle_can_be_added_retuned_and_taken_off_in_mid_run() {
    let mut run = Run::new(&arm("stiffness = 1e4, damping = 200", &[]));
    let changes = [
        ("springs[0].muscle={ period = 1e9, phase = 0.25 }", 1.15),
        ("springs[0].muscle.phase=0.75", 0.85),
        ("springs[0]={ ends = [0, 1], stiffness = 1e4, damping = 200 }", 1.0),
    ];
    for (index, (change, length)) in changes.into_iter().enumerate() {
        run.simulation.change(&format!("object.arm.{change}")).unwrap();
        assert_near(run.until(1.0 + index as f64).at(1)[0], length, 1e-3);
    }
}

fn walker_and_crawler_cover_five_lengths() {
    for (name, length) in [("walker", 1.0), ("crawler", 0.9)] {
        let mut run = Run::new(&Scene::open(name).unwrap());
        let start = run.centre(name);
        let travel = run.until(20.0).centre(name) - start;
        assert_above(travel[0], 5.0 * length);
        assert_below(travel[1].abs(), 0.1);
        assert_eq!(run.held, 0);
    }
}

fn without_friction_a_walker_goes_nowhere() {
    let mut scene = Scene::open("walker").unwrap();
    scene.set("object.ground.friction=0").unwrap();
    let mut run = Run::new(&scene);
    let (start, foot) = (run.centre("walker")[0], run.at(9)[0]);
    assert_above(greatest(run.trace(5.0, |run| (run.at(9)[0] - foot).abs())), 0.03);
    assert_near(run.centre("walker")[0], start, 1e-3);
}
