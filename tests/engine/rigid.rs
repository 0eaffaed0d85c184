//! Rigid bodies against the closed forms of mechanics.

use std::f64::consts::PI;

use sinew_core::Vector;

use crate::support::{
    Blocks, Draft, G, Point, assert_above, assert_at, assert_below, assert_near, greatest, heading,
    least, on_every_backend, xy,
};

on_every_backend!(
    ball_rolls_down_a_slope_or_slips,
    box_flips_about_its_middle_axis,
    heavy_box_stands_on_a_stack_of_light_ones,
    spinning_plank_is_caught_by_a_sheet,
    blow_keeps_momentum_and_spin,
    rough_blow_at_a_slant_adds_no_energy,
);

fn ball_rolls_down_a_slope_or_slips() {
    // The inertia is this share of m r².
    for (dimension, share, friction) in [(2, 0.5, 0.5), (3, 0.4, 0.5), (3, 0.4, 0.05)] {
        let gravity = heading(-70.0) * G;
        let mut run = Draft::new(dimension)
            .gravity(gravity)
            .ground(&format!("friction = {friction}"))
            .object(
                "ball",
                "it",
                &format!("center = (0, 0.1); radius = 0.1; friction = {friction}"),
            )
            .start();
        let grip = (gravity[0] * share / (1.0 + share)).min(-friction * gravity[1]);
        let body = run.until(1.0).body("it");
        assert_near(body.position[0], 0.5 * (gravity[0] - grip), 0.005);
        assert_near(-0.1 * body.spin[2], grip / share, 0.01);
    }
}

/// The times come from Euler's equations.
fn box_flips_about_its_middle_axis() {
    let keys = "center = (0, 0); size = (0.3, 0.2, 0.1); mass = 1; spin = (0.1, 10, 0)";
    let mut run = Draft::weightless(3).object("box", "it", keys).start();
    let (inertia, energy) = (Vector([0.05, 0.1, 0.13]) / 12.0, run.energy());
    assert_near(energy, 0.5 * (inertia[0] * 0.01 + inertia[1] * 100.0), 1e-12);
    let own = run.trace(7.0, |run| run.body("it").rotation.undo(run.body("it").spin)[1]);
    let flips =
        (1..own.len()).filter(|&k| own[k - 1] * own[k] < 0.0).map(|k| (k as f64 + 0.5) / 60.0);
    let flips = Vec::from_iter(flips);
    assert_eq!(flips.len(), 3);
    flips
        .into_iter()
        .zip([1.2172, 3.6517, 6.0862])
        .for_each(|(found, due)| assert_near(found, due, 0.02));
    assert_near(run.energy(), energy, 1e-9);
}

fn heavy_box_stands_on_a_stack_of_light_ones() {
    for dimension in [2, 3] {
        let block = |draft: Draft, k: u32| {
            let (height, mass) = (0.0511 + 0.1021 * f64::from(k), if k == 9 { 100.0 } else { 0.1 });
            let keys = format!(
                "center = (0, {height}); size = (0.2, 0.1, 0.2); radius = 0.001; mass = {mass}"
            );
            draft.object("box", &format!("box {k}"), &keys)
        };
        let mut run = (0..10).fold(Draft::new(dimension).ground(""), block).start();
        assert_at(run.until(2.0).body("box 9").position, xy(0.0, 0.969), 0.002);
        assert!(run.all_asleep());
        assert_near(run.simulation.loads().contacts[0][1], -100.9 * G, 2.0);
    }
}

fn spinning_plank_is_caught_by_a_sheet() {
    let rim = Vec::from_iter((0..64).filter(|i| [i % 8, i / 8].iter().any(|k| k % 7 == 0)));
    let net = format!(
        "corner = (-0.5, 0, -0.5); resolution = [8, 8]; material = 'leather'; pins = {rim:?}"
    );
    let plank = "center = (0, 0.3); size = (0.3, 0.01, 0.05); radius = 0.001; mass = 0.05; velocity = (0, -100); spin = (0, 20, 200)";
    let mut run = Draft::weightless(3)
        .solver("rate = 1000")
        .object("cloth", "net", &net)
        .object("box", "plank", plank)
        .start();
    let energy = run.energy();
    let lowest = least(run.trace(0.02, |run| run.body("plank").position[1]));
    assert!((-0.3..0.1).contains(&lowest), "{lowest}");
    assert_below(run.energy(), energy);
    assert_eq!(run.held, 0);
}

fn blow_keeps_momentum_and_spin() {
    for restitution in [0.0, 1.0] {
        let ball = format!(
            "center = (-0.3, 0.4); radius = 0.05; mass = 1; velocity = (2, 0); friction = 0; restitution = {restitution}"
        );
        let mut run = Draft::weightless(2)
            .object("box", "bar", "center = (0, 0); size = (0.02, 1); mass = 2; friction = 0")
            .object("ball", "ball", &ball)
            .start();
        let inertia = 2.0 * (1.0 + 0.02 * 0.02) / 12.0;
        let impulse = (1.0 + restitution) * 2.0 / (1.0 + 0.5 + 0.16 / inertia);
        let (bar, ball) = (run.until(0.15).body("bar"), run.body("ball"));
        assert_at(bar.velocity * 2.0 + ball.velocity, xy(2.0, 0.0), 1e-6);
        assert_near(bar.velocity[0], 0.5 * impulse, 0.01 * impulse);
        assert_near(bar.spin[2], -0.4 * impulse / inertia, 0.03 * impulse);
    }
}

/// Each is measured by the energy of a spin of 1 rad/s about each axis.
#[test]
fn each_shape_has_its_mass_and_inertia() {
    let (cylinder, ball) = (PI * 0.01 * 0.6, 4.0 / 3.0 * PI * 0.001);
    let across = cylinder * (0.0025 + 0.03) + ball * (0.004 + 0.09 + 0.375 * 0.06);
    let hollow = Blocks::carved([0.3; 3], [3; 3], |cell| cell != [1; 3]).file();
    let cases = [
        (2, "ball", "center = (1, 2); radius = 0.5".to_owned(), 0.25 * PI, [PI / 32.0; 3]),
        (3, "ball", "center = (1, 2); radius = 0.1".to_owned(), ball, [0.004 * ball; 3]),
        (
            3,
            "box",
            "center = (1, 2); size = (1, 2, 3); rotation = (90, 0, 0)".to_owned(),
            6.0,
            [6.5, 2.5, 5.0],
        ),
        (
            3,
            "capsule",
            "points = [(0, 0), (0, 0.6)]; radius = 0.1".to_owned(),
            cylinder + ball,
            [across, 0.005 * cylinder + 0.004 * ball, across],
        ),
        // An L of three unit squares, clockwise.
        (
            2,
            "polygon",
            "points = [(0, 0), (0, 2), (1, 2), (1, 1), (2, 1), (2, 0)]".to_owned(),
            3.0,
            [11.0 / 6.0; 3],
        ),
        (
            3,
            "mesh",
            format!("{hollow}; role = 'rigid'"),
            0.026,
            [(0.027 * 0.09 - 0.001 * 0.01) / 6.0; 3],
        ),
    ];
    for (dimension, kind, keys, volume, inertia) in cases {
        let energy = |more: &str| {
            Draft::weightless(dimension)
                .object(kind, "it", &format!("{keys}; {more}"))
                .start()
                .energy()
        };
        assert_near(energy("velocity = (1, 0)") / (500.0 * volume), 1.0, 1e-9);
        let spins =
            if dimension == 2 { vec!["1"] } else { vec!["(1, 0, 0)", "(0, 1, 0)", "(0, 0, 1)"] };
        for (spin, inertia) in spins.into_iter().zip(inertia) {
            assert_near(energy(&format!("spin = {spin}")) / (500.0 * inertia), 1.0, 1e-9);
        }
    }
}

#[test]
fn box_holds_on_a_slope_inside_its_friction_and_slides_past_it() {
    for (dimension, friction) in [(2, 0.4), (3, 0.4), (2, 0.3), (3, 0.3)] {
        let gravity = heading(-70.0) * G;
        let keys = format!("center = (0, 0.055); size = (0.2, 0.1, 0.2); friction = {friction}");
        let draft =
            Draft::new(dimension).gravity(gravity).ground(&format!("friction = {friction}"));
        let slid = draft.object("box", "it", &keys).start().until(1.0).body("it").position[0];
        assert_near(slid, 0.5 * (gravity[0] + friction * gravity[1]).max(0.0), 1e-3);
    }
}

#[test]
fn flat_box_rebounds_level_and_a_ball_takes_up_spin() {
    let mut run = Draft::new(3)
        .ground("friction = 1")
        .object("box", "box", "center = (0, 0.555); size = (0.2, 0.1, 0.2); restitution = 0.6")
        .object(
            "ball",
            "ball",
            "center = (1, 0.6); radius = 0.1; restitution = 0.8; friction = 1; velocity = (2, 0)",
        )
        .start();
    let heights =
        run.until(0.35).trace(0.7, |run| ["box", "ball"].map(|it| run.body(it).position[1]));
    assert_near(greatest(heights.iter().map(|it| it[0])) - 0.055, 0.18, 0.003);
    assert_near(greatest(heights.iter().map(|it| it[1])) - 0.1, 0.32, 0.003);
    assert_below(run.body("box").spin.length(), 0.01);
    assert_near(run.body("ball").velocity[0], 2.0 * 5.0 / 7.0, 1e-6);
}

#[test]
fn bodies_float_at_their_density_and_right_themselves() {
    for (dimension, rotation) in [(2, "20"), (3, "(10, 0, 20)")] {
        let mut run = Draft::new(dimension)
            .object(
                "box",
                "raft",
                &format!(
                    "center = (0, 0); size = (0.4, 0.1, 0.3); density = 300; rotation = {rotation}"
                ),
            )
            .object("ball", "buoy", "center = (1, 0.05); radius = 0.1; density = 500")
            .object("capsule", "log", "points = [(2, 0), (2.5, 0.2)]; radius = 0.05; density = 500")
            .force("fluid", "buoyancy = true; level = 0")
            .settling()
            .start();
        let heights =
            run.until(4.0).points("raft").into_iter().map(|corner| (corner[1] - 0.02).abs());
        heights.for_each(|height| assert_near(height, 0.05, 1e-3));
        [run.points("buoy"), run.points("log")]
            .concat()
            .iter()
            .for_each(|it| assert_near(it[1], 0.0, 1e-3));
    }
}

#[test]
fn push_on_a_corner_gives_its_momentum_and_its_moment() {
    let mut run = Draft::weightless(2)
        .object("box", "it", "center = (0, 0); size = (2, 1); mass = 12")
        .input(0.0, "push", "object = 'it'; particle = 0; value = (0, 3)")
        .start();
    assert_at(run.until(0.1).body("it").velocity, xy(0.0, 0.25), 1e-9);
    assert_near(run.body("it").spin[2], -3.0 / 5.0, 1e-9);
}

#[test]
fn body_hangs_from_the_point_that_is_grabbed() {
    let mut run = Draft::new(3)
        .object("box", "it", "center = (0, 0); size = (0.4, 0.2, 0.2); mass = 1")
        .settling()
        .start();
    run.simulation.grab_body("it", &[0.15, 0.0, 0.0], &[0.5, 0.5, 0.0], 100.0).unwrap();
    assert_at(run.until(4.0).body("it").position, xy(0.5, 0.35), 0.005);
}

#[test]
fn scripted_drum_turns_what_lies_on_it() {
    let drum = "center = (0, 0); radius = 0.2; friction = 1; fixed = true; motion = [{}, { at = 2, angle = -720 }]";
    let mut run = Draft::new(2)
        .object("ball", "drum", drum)
        .object("ball", "wheel", "center = (0, 0.3); radius = 0.1; friction = 1")
        .joint("rod", "a = 'wheel'; points = [(0, 0.3), (1, 0.3)]")
        .start();
    assert_near(run.until(1.0).body("wheel").spin[2], 4.0 * PI, 0.02);
    assert_near(run.body("drum").spin[2], -2.0 * PI, 0.01);
}

#[test]
fn concave_body_holds_a_ball_and_a_jelly_bears_a_box() {
    let cup = Blocks::carved([0.3, 0.2, 0.3], [3, 2, 3], |cell| cell != [1; 3]).file();
    let mut run = Draft::new(3)
        .ground("")
        .object("mesh", "cup", &format!("{cup}; role = 'rigid'; offset = (0, 0.005)"))
        .object("ball", "ball", "center = (0.15, 0.3, 0.15); radius = 0.03")
        .solid(
            "jelly",
            &Blocks::brick([0.1; 3], [2; 3]).moved(|at| at + xy(1.0, 0.001)),
            "young = 2e5, poisson = 0, density = 1000, damping = 0.01",
            "",
        )
        .object(
            "box",
            "weight",
            "center = (1.05, 0.132, 0.05); size = (0.15, 0.05, 0.15); mass = 5",
        )
        .start();
    assert_near(run.until(1.0).body("ball").position[1], 0.14, 0.001);
    let squeeze = 0.1 * 5.5 * G / (0.01 * 2e5);
    assert_near(0.132 - run.body("weight").position[1], squeeze, 0.4 * squeeze);
}

/// With two substeps a tick it turns by radians in each, and only the gate keeps it in.
#[test]
fn body_that_the_gate_holds_keeps_its_shape_and_stays_in_its_cell() {
    let keys = "center = (0.5, 0.5); size = (0.3, 0.02); velocity = (900, 400); spin = 3000";
    let mut run =
        Draft::new(2).solver("substeps = 2").cell(1.0, 1.0).object("box", "it", keys).start();
    let is_inside = |corner: &Point| (0..2).all(|k| corner[k] > 0.0 && corner[k] < 1.0);
    run.trace(3.0, |run| assert!(run.points("it").iter().all(is_inside)));
    assert_below(run.strain(), 1e-9);
    assert_above((run.body("it").position - xy(0.5, 0.5)).length(), 0.2);
}

#[test]
fn removing_one_corner_removes_the_body_and_its_joints() {
    let mut run = Draft::new(3)
        .object("box", "shelf", "center = (0, 0); size = (1, 0.1, 1)")
        .bead("bead", xy(0.0, -0.5), "")
        .joint("weld", "a = 'shelf'")
        .joint("attach", "a = 'bead'; particles = [0]; b = 'shelf'")
        .input(0.5, "remove", "object = 'shelf'; particles = [3]")
        .start();
    assert_near(run.until(0.5).at(8)[1], -0.5, 1e-4);
    assert_near(run.until(1.0).at(8)[1], -0.5 - G / 8.0, 0.02);
    assert_eq!(run.free(), [8]);
}

/// By Newton's law alone, a stick whose lower end trails would gain up to a sixth.
fn rough_blow_at_a_slant_adds_no_energy() {
    for (dimension, degrees, along) in
        [(2, 30.0, 0.3), (2, 45.0, 0.3), (3, 60.0, 0.3), (3, 60.0, 1.0)]
    {
        let (rough, end) = ("friction = 1.5; restitution = 1", xy(0.0, 0.1) + heading(degrees));
        let shape = format!("points = [(0, 0.1), ({}, {})]; radius = 0.01", end[0], end[1]);
        let keys = format!("{shape}; mass = 1; velocity = ({along}, -1); {rough}");
        let mut run =
            Draft::weightless(dimension).ground(rough).object("capsule", "it", &keys).start();
        let before = run.energy();
        assert_near(run.until(0.13).energy() / before, 1.0, 0.01);
        assert_above(run.at(0)[1], 0.02);
    }
}
