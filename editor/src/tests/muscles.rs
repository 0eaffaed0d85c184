//! Making muscles, and tuning them in mid-run.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use super::user::{BRIDGE, User};

const ARM: &str = r#"dimension = 2
gravity = [0, 0]

[[object]]
kind = "network"
name = "arm"
points = [[0, 0], [1, 0], [0, 1]]
mass = 0.01
pins = [0]
springs = [{ ends = [0, 1], stiffness = 1e4, damping = 20 }]
rods = [{ ends = [0, 2] }]
"#;

fn muscles(user: &User) -> Vec<[u32; 2]> {
    let list = &user.session().draft.frame.list;
    user.session()
        .draft
        .muscles()
        .map(|link| list.lines[list.line_of(link).unwrap()].ends)
        .collect()
}

#[test]
fn a_click_makes_a_spring_a_muscle_and_another_undoes_that() {
    for (scene, place, ends) in [(ARM, [0.5, 0.0], [0, 1]), (BRIDGE, [-0.3, 0.0], [3, 4])] {
        let mut user = User::editing(scene);
        user.key(Key::U);
        user.tap(place);
        user.settle();
        assert_eq!(muscles(&user), [ends]);
        assert!(user.sees("Muscles (1)"));
        user.tap(place);
        user.settle();
        assert_eq!(user.text(), scene);
    }
}

#[test]
fn a_drag_adds_a_muscle_and_a_rod_cannot_be_one() {
    let mut user = User::editing(ARM);
    user.key(Key::U);
    user.tap([0.0, 0.5]);
    user.until_seen("Only a spring");
    user.drag(&[[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]);
    user.settle();
    assert_eq!(muscles(&user), [[1, 2]]);
}

#[test]
fn the_run_follows_a_slider_before_it_is_let_go_and_the_drag_is_one_step() {
    let scene = ARM.replace(
        "damping = 20",
        "damping = 20, muscle = { amplitude = 0, period = 1e6, phase = 0.25 }",
    );
    let mut user = User::editing(&scene);
    user.key(Key::Space);
    user.until("it has run", |user| user.status().tick >= 5);
    let (before, slider) =
        (user.status().tick, user.harness.get_by_label("amplitude of muscle 0").rect());
    user.pull(&[slider.left_center() + vec2(20.0, 0.0), slider.center()]);
    user.until("the arm reaches out", |user| (user.particles("arm")[1][0] - 1.5).abs() < 0.03);
    assert!(user.status().tick > before && !user.sees("started again"));
    user.let_go(slider.center());

    let slider = user.harness.get_by_label("phase of muscle 0").rect();
    user.drag_on_screen(&[slider.center(), slider.left_center().lerp(slider.right_center(), 0.72)]);
    user.until("the arm draws in", |user| user.particles("arm")[1][0] < 0.55);
    (0..2).for_each(|_| user.chord(Modifiers::COMMAND, Key::Z));
    assert_eq!(user.text(), scene);
}

#[test]
fn a_new_period_keeps_the_ratios() {
    let scene = BRIDGE.replace(
        "pins =",
        "muscles = [{ ends = [0, 1] }, { ends = [2, 1], period = 0.5 }]\npins =",
    );
    let mut user = User::editing(&scene);
    user.fill_in("Period of the muscles", "3");
    let periods = user.session().draft.pieces()[0].part.muscles.iter().map(|muscle| muscle.period);
    assert_eq!(Vec::from_iter(periods), [3.0, 1.5]);
}

#[test]
fn the_camera_follows_what_has_muscles() {
    let scene = ARM.replace("damping = 20", "damping = 20, muscle = { amplitude = 0.1 }");
    assert!(User::editing(&scene).session().view.follows);
    assert!(!User::editing(ARM).session().view.follows);
}
