//! The roller's keys, their defaults, and mistakes in them and in steering.

use sinew_core::Model;
use sinew_scenes::AnyWorld;

use crate::{ROPE, assert_blames, assert_close, start, try_start, weightless};

/// A roller whose further keys start on line 5.
fn roller(rest: &str) -> String {
    format!("dimension = 3\n[[object]]\nkind = 'roller'\ncenter = [0, 0, 0]\n{rest}")
}

fn model(text: &str) -> Model<3> {
    match start(text).world() {
        AnyWorld::Three(world) => world.model().clone(),
        AnyWorld::Two(_) => panic!("expected a 3D world"),
    }
}

/// A ligament's stiffness and damping, then the radius and the friction.
fn properties(text: &str) -> [f64; 4] {
    let Model { links, surfaces, .. } = model(text);
    [links[90].stiffness, links[90].damping, surfaces[0].radius, surfaces[0].friction]
}

#[test]
fn defaults_follow_size_mass_and_gravity() {
    let scene = format!("gravity = [0, 0, 2]\n{}", roller("size = 3\nbody_mass = 50"));
    assert_close(&properties(&scene), &[100.0, 14.142, 0.06, 0.9], 1e-3);
    let adrift = format!("gravity = [0, 0, 0]\n{}", roller(""));
    assert_eq!(properties(&adrift), properties(&roller("")));
}

#[test]
fn keys_replace_the_defaults() {
    let scene = roller("stiffness = 500\ndamping = 7\nradius = 0.03\nfriction = 0\nshell_mass = 2");
    assert_eq!(properties(&scene), [500.0, 7.0, 0.03, 0.0]);
    assert_eq!(model(&scene).mass[31..], [2.0, 100.0]);
}

#[test]
fn impossible_roller_is_refused_at_its_key() {
    for key in ["size", "shell_mass", "body_mass", "stiffness", "radius", "steer"] {
        let error = try_start(&roller(&format!("{key} = 0")), &[]).unwrap_err();
        assert_blames(&error, Some(5), &[key, "roller-1"]);
    }
    let flat = try_start(&weightless("kind = 'roller'\ncenter = [0, 0]"), &[]).unwrap_err();
    assert_blames(&flat, Some(4), &["wrong dimension", "3D"]);
}

#[test]
fn steering_needs_a_creature_and_a_whole_vector() {
    let steer = |object: &str, value: &str| {
        format!("[[input]]\ncommand = 'steer'\nobject = '{object}'\nvalue = {value}")
    };
    for (scene, line, words) in [
        (format!("{ROPE}{}", steer("rope", "[1, 0]")), 18, "\"rope\" cannot be steered"),
        (roller(&steer("roler-1", "[1, 0, 0]")), 7, "did you mean `roller-1`"),
        (roller(&steer("roller-1", "[1, 0]")), 8, "`value`"),
    ] {
        assert_blames(&try_start(&scene, &[]).unwrap_err(), Some(line), &["input[0]", words]);
    }
}
