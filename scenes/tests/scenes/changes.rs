//! Changes to a scene in mid-run.

use sinew_scenes::{Input, Simulation};

use crate::{ROPE, assert_blames, flat, start, try_start};

const SPRING: &str = "dimension = 2
[[object]]
kind = 'network'
name = 'bob'
points = [[0, 0], [0, -1]]
pins = [0]
springs = [{ ends = [0, 1], stiffness = 100, damping = 20 }]
";

fn sag_after(simulation: &mut Simulation, ticks: u32) -> f64 {
    (0..ticks).for_each(|_| assert_eq!(simulation.step().unwrap().refused, []));
    -1.0 - flat(simulation).state().positions[1][1]
}

#[test]
fn a_changed_material_gravity_or_backend_takes_effect_even_on_a_sleeper() {
    let mut simulation = start(SPRING);
    assert!((sag_after(&mut simulation, 400) - 0.0981).abs() < 1e-4);
    assert!(flat(&simulation).state().is_asleep(1));
    for (change, sag) in [
        ("object.bob.springs[0].stiffness=200", 0.04905),
        ("solver.backend=implicit-cg", 0.04905),
        ("object.bob.mass=2", 0.0981),
        ("gravity=[0,-1]", 0.01),
    ] {
        simulation.change(change).unwrap();
        simulation.step().unwrap();
        assert_eq!(simulation.inputs(), [Input::Set(change.to_owned())]);
        assert!((sag_after(&mut simulation, 400) - sag).abs() < 1e-4, "after {change}");
    }
    assert_eq!((simulation.backend(), simulation.changes().len()), ("implicit-cg", 4));
}

#[test]
fn a_change_of_shape_is_refused_and_changes_nothing() {
    let (mut plain, mut changed) = (start(ROPE), start(ROPE));
    for (change, words) in [
        ("object.rope.segments=9", "\"rope\" cannot change"),
        ("object.rope.radius=0.003", "\"rope\" cannot change"),
        ("object.rope.pins=[1]", "\"rope\" cannot change"),
        ("solver.rate=30", "the rate"),
        ("dimension=3", "dimension"),
        ("solver.backend=magic", "unknown backend"),
    ] {
        let error = changed.change(change).unwrap_err();
        assert!(error.headline().contains(words), "{error}");
        assert_eq!(changed.step_with(&[Input::Set(change.to_owned())]).unwrap().refused.len(), 1);
        plain.step().unwrap();
    }
    assert_eq!((changed.hash(), changed.changes().len()), (plain.hash(), 0));
}

#[test]
fn a_scripted_change_comes_at_its_time_and_is_tried_when_the_scene_loads() {
    let scripted =
        |value: &str| format!("{ROPE}[[input]]\nat = 0.1\ncommand = 'set'\nvalue = '{value}'\n");
    let mut simulation = start(&scripted("solver.backend=impulse"));
    for tick in 0..8 {
        assert_eq!(simulation.backend(), if tick <= 6 { "projection" } else { "impulse" });
        simulation.step().unwrap();
    }
    assert_blames(
        &try_start(&scripted("object.rope.densty=1"), &[]).unwrap_err(),
        Some(19),
        &["`densty`"],
    );
    assert_blames(
        &try_start(&scripted("object.rope.segments=3"), &[]).unwrap_err(),
        Some(19),
        &["cannot change"],
    );
}
