//! The knife, and the overlay of what is near breaking.

use egui::Key;

use super::recording::save_and_verify;
use super::user::{BRIDGE, User};

/// Two sheets of 5 × 5, one behind the other, and nothing to move them.
const SHEETS: &str = r#"dimension = 3
gravity = [0, 0, 0]
object = [
    { kind = "cloth", name = "near", corner = [-0.5, 0, 0], v = [0, 1, 0], resolution = [5, 5] },
    { kind = "cloth", name = "far", corner = [-0.5, 0, -0.05], v = [0, 1, 0], resolution = [5, 5] },
]"#;

#[test]
fn a_stroke_cuts_a_rope_which_is_whole_again_on_scrubbing_back() {
    let mut user = User::editing(BRIDGE);
    let whole = user.particles("rope").len();
    user.run(2);
    user.key(Key::Slash);
    user.tap([-0.42, 0.0]);
    user.until_seen("Drag a line across");
    user.drag(&[[-0.42, 0.3], [-0.42, -0.3]]);
    user.run(30);
    let rope = user.particles("rope");
    assert_eq!((rope.len(), user.text()), (whole + 1, BRIDGE.to_owned()));
    assert!(rope.iter().any(|at| at[1] < -0.3), "the halves have not swung down: {rope:?}");
    assert_eq!(user.status().markers[0].text, "Cut");
    save_and_verify(&mut user);
    user.go_to(1);
    assert_eq!(user.particles("rope").len(), whole);
}

#[test]
fn a_stroke_cuts_all_that_lies_behind_it_with_or_without_perspective() {
    for view in [None, Some(Key::Num1)] {
        let mut user = User::editing(SHEETS);
        view.into_iter().for_each(|key| user.key(key));
        user.click("Knife");
        user.drag(&[[0.0, 1.1, 0.0], [0.0, -0.1, 0.0]]);
        user.run(2);
        for name in ["near", "far"] {
            let copies = &user.particles(name)[25..];
            assert_eq!(copies.len(), 5, "{name} in {view:?}");
            assert!(copies.iter().all(|at| at[0].abs() < 0.01), "{copies:?}");
        }
    }
}

#[test]
fn the_overlay_has_the_share_of_its_tear_strain_that_a_spring_has_reached() {
    let mut user = User::editing(
        r#"dimension = 2
        [[object]]
        kind = "network"
        points = [[0, 1], [0, 0], [1, 0]]
        pins = [0, 2]
        springs = [{ ends = [0, 1], stiffness = 98.1, damping = 20, tear_strain = 0.125 }]"#,
    );
    user.choose(&["Overlays", "Near breaking"]);
    user.key(Key::Escape);
    user.run(90);
    assert!(user.sees("about to tear"));
    let wear = &user.status().lanes[0].diagnostics.as_ref().unwrap().wear;
    assert!((wear[1] - 0.8).abs() < 0.01 && wear[2] == 0.0, "{wear:?}");
}
