//! A jellyfish moves only by pushing on a fluid.

use sinew_core::Vector;
use sinew_scenes::Scene;

use crate::support::{
    Point, Run, assert_above, assert_at, assert_below, greatest, on_every_backend,
};

on_every_backend!(it_swims_along_its_heading, in_a_vacuum_it_pulses_in_place);

fn jellyfish(keys: &str, rest: &str) -> Run {
    let text = format!(
        "dimension = 3\ngravity = [0, 0, 0]\n{rest}\n[[object]]\nkind = 'jellyfish'\nname = 'it'\ncenter = [0, 0, 0]\n{keys}"
    );
    Run::new(&Scene::parse("sea", &text).unwrap())
}

const WATER: &str = "force = [{ kind = 'fluid' }]";

/// How far it goes between two times.
fn travel(run: &mut Run, [from, to]: [f64; 2]) -> Point {
    let start = run.until(from).centre("it");
    run.until(to).centre("it") - start
}

fn it_swims_along_its_heading() {
    let (heading, mut run) = (Vector([0.6, 0.0, -0.8]), jellyfish("heading = [3, 0, -4]", WATER));
    let moved = travel(&mut run, [2.0, 6.0]);
    assert_above(moved.dot(heading), (4.0 * 0.06_f64).max(0.98 * moved.length()));
    assert_eq!(run.held, 0);
}

fn in_a_vacuum_it_pulses_in_place() {
    let mut run =
        jellyfish("", "input = [{ command = 'steer', object = 'it', value = [1, 0, 0] }]");
    let width = |run: &mut Run| {
        assert_at(run.momenta().0, Point::ZERO, 1e-5);
        0.4 - (run.at(37) - run.at(43)).length()
    };
    assert_above(greatest(run.trace(3.0, width)), 0.05);
}

#[test]
fn size_and_period_only_scale_its_motion() {
    // It sets its shape once a tick, so the ticks are scaled too.
    let water = |rate: u32| format!("{WATER}\nsolver = {{ rate = {rate}, substeps = 16 }}");
    let usual = travel(&mut jellyfish("", &water(60)), [0.0, 4.0]);
    let small = travel(&mut jellyfish("size = 0.02\nperiod = 0.5", &water(120)), [0.0, 2.0]);
    assert_at(small * 10.0, usual, 0.02 * usual.length());
}

#[test]
fn it_turns_to_where_it_is_steered_and_drifts_at_zero() {
    for course in [Vector([1.0, 0.0, 0.0]), Vector([0.0, -1.0, 0.0]), Vector([-0.48, 0.6, 0.64])] {
        let steer = |at: u32, value: Point| {
            format!("{{ at = {at}, command = 'steer', object = 'it', value = {:?} }}", value.0)
        };
        let mut run = jellyfish(
            "",
            &format!("{WATER}\ninput = [{}, {}]", steer(0, course), steer(24, Point::ZERO)),
        );
        let moved = travel(&mut run, [20.0, 24.0]);
        assert_above(moved.dot(course), 0.2_f64.max(0.95 * moved.length()));
        assert_below(travel(&mut run, [27.0, 28.0]).length(), 0.01);
    }
}

#[test]
fn the_flock_swims_and_bumps() {
    let mut run = Run::new(&Scene::open("jellyfish-drift").unwrap());
    let names = Vec::from_iter((1..=14).map(|number| format!("jellyfish-{number}")));
    let starts = Vec::from_iter(names.iter().map(|name| run.centre(name)));
    let contacts = run.trace(8.0, |run| run.simulation.contacts().len());
    assert!(contacts[0] == 0 && contacts.iter().filter(|&&count| count > 0).count() > 60);
    names
        .iter()
        .zip(starts)
        .for_each(|(name, start)| assert_above((run.centre(name) - start).length(), 0.15));
    assert_eq!(run.held, 0);
}

#[test]
fn its_springs_settle_without_shorter_substeps() {
    let mut run = jellyfish("", WATER);
    assert_eq!(run.until(2.0).figure("steps_own"), 120.0);
}
