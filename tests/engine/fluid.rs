//! The fluid force against closed forms.

use std::f64::consts::PI;

use sinew_scenes::Scene;

use crate::support::{
    G, Run, assert_above, assert_at, assert_below, assert_near, greatest, least, on_every_backend,
    xy,
};

on_every_backend!(
    plates_rods_and_balls_fall_at_their_terminal_speeds,
    skin_drag_slows_a_sheet_edge_on,
    the_lightest_sheet_takes_up_a_current_without_ringing,
    a_raft_floats_at_the_depth_of_its_weight,
    silk_that_is_held_in_a_current_bears_all_its_drag,
    light_things_reach_their_terminal_speeds_at_any_substep,
    the_flag_flies_and_flaps,
);

/// One object called "it", in a fluid. Both are the keys of an inline table.
fn immersed(dimension: usize, top: &str, object: &str, fluid: &str) -> Run {
    let text = format!(
        "dimension = {dimension}\n{top}\nobject = [{{ name = 'it', {object} }}]\nforce = [{{ kind = 'fluid', {fluid} }}]"
    );
    Run::new(&Scene::parse("fluid", &text).unwrap())
}

const WEIGHTLESS: &str = "gravity = [0, 0, 0]";
const SHEET: &str =
    "kind = 'cloth', corner = [0, 0, 0], u = [1, 0, 0], v = [0, 0, 1], resolution = [4, 4]";

fn plates_rods_and_balls_fall_at_their_terminal_speeds() {
    let sheet = format!("{SHEET}, density = 30");
    // Each with its kilograms for each square metre that it shows, and its coefficient.
    let cases = [
        (2, "kind = 'strand', points = [[0, 0], [2, 0]], segments = 3, density = 30", 30.0, 1.2),
        (
            3,
            "kind = 'strand', points = [[0, 0, 0], [2, 0, 0]], segments = 3, density = 0.3",
            30.0,
            1.2,
        ),
        (3, &sheet, 30.0, 1.2),
        (3, "kind = 'network', points = [[0, 0, 0]], radius = 0.1, mass = 1", 100.0 / PI, 0.468),
    ];
    for (dimension, object, loading, coefficient) in cases {
        let terminal = (2.0 * loading * G / (1000.0 * coefficient)).sqrt();
        let mut run = immersed(dimension, "", object, "density = 1000");
        assert_near(
            -run.until(0.1).velocity(0)[1],
            terminal * libm::tanh(0.1 * G / terminal),
            0.02 * terminal,
        );
        assert_at(run.until(1.5).velocity(0), xy(0.0, -terminal), 0.002 * terminal);
    }
}

fn skin_drag_slows_a_sheet_edge_on() {
    let mut run = immersed(
        3,
        WEIGHTLESS,
        &format!("{SHEET}, density = 10, velocity = [2, 0, 0]"),
        "skin_drag = 0.01",
    );
    // Two sides give v' = −v².
    assert_at(run.until(1.0).velocity(5), xy(2.0 / 3.0, 0.0), 0.005);
}

fn the_lightest_sheet_takes_up_a_current_without_ringing() {
    for top in [WEIGHTLESS.to_owned(), format!("{WEIGHTLESS}\nsolver.substeps = 2")] {
        let object = format!("{SHEET}, density = 0.001, stretch = 0.001, bend = 0");
        let mut run = immersed(3, &top, &object, "flow = [0, 30, 0]");
        let speeds = run.trace(1.0, |run| run.velocity(5)[1]);
        assert!(speeds.is_sorted_by(|a, b| *a <= b + 1e-6) && greatest(speeds) < 30.001);
        assert_at(run.velocity(5), xy(0.0, 30.0), 0.01);
    }
}

fn silk_that_is_held_in_a_current_bears_all_its_drag() {
    for speed in [0.3, 1.0, 3.0] {
        // A square metre of it, on two tethers that should each give by 0.1 m.
        let drag = 0.5 * 1000.0 * 1.2 * speed * speed;
        let tether = format!("stiffness = {}, collide = false", 0.5 * drag / 0.1);
        let object = format!(
            "kind = 'network', points = [[1, 0], [1, 1], [0, 0], [0, 1]], pins = [2, 3], mass = 0.03, springs = [
                {{ ends = [0, 1] }}, {{ ends = [0, 2], {tether} }}, {{ ends = [1, 3], {tether} }}]"
        );
        let mut run = immersed(2, "gravity = [0, 0]", &object, &format!("flow = [{speed}, 0]"));
        assert_near(run.until(1.5 / speed).at(0)[0], 1.1, 0.001);
    }
}

fn light_things_reach_their_terminal_speeds_at_any_substep() {
    let bubble = |at: &str, volume: f64| {
        format!("kind = 'network', points = [{at}], radius = 0.005, mass = {}", 1.2 * volume)
    };
    let (disc, film) = (PI * 0.005 * 0.005, format!("{SHEET}, density = 0.001, stretch = 0.001"));
    let ball = 4.0 / 3.0 * disc * 0.005;
    // Each with the kilograms of lift for each square metre that it shows.
    for (dimension, object, buoyancy, loading) in [
        (2, bubble("[0, 0]", disc), true, 998.8 * disc / 0.01),
        (3, bubble("[0, 0, 0]", ball), true, 998.8 * ball / (0.39 * disc)),
        (3, film, false, -0.001),
    ] {
        let terminal = (2.0 * loading.abs() * G / (1000.0 * 1.2)).sqrt().copysign(loading);
        for top in ["solver.sleep = false", "solver = { sleep = false, substeps = 1 }"] {
            let mut run = immersed(dimension, top, &object, &format!("buoyancy = {buoyancy}"));
            assert_below(greatest(run.trace(0.2, |run| run.velocity(0)[1] / terminal)), 1.05);
            assert_near(run.velocity(0)[1] / terminal, 1.0, 1e-3);
        }
    }
}

fn a_raft_floats_at_the_depth_of_its_weight() {
    let raft = format!("{SHEET}, density = 25, radius = 0.05");
    let mut run = immersed(3, "", &raft, "buoyancy = true, level = 0.02, pressure_drag = 50");
    // A quarter of its thickness of 0.1 m is under.
    let heights = run.until(8.0).trace(9.0, |run| run.centre("it")[1]);
    assert_near(heights.iter().sum::<f64>() / 60.0, 0.02 + 0.025, 5e-4);
}

#[test]
fn a_solid_is_borne_up_by_its_volume() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/scenes/octahedron.obj");
    let object = format!("kind = 'mesh', file = '{file}', role = 'solid', radius = 1e-6");
    let mut run = immersed(
        3,
        "",
        &object,
        "density = 0.01, buoyancy = true, pressure_drag = 0, skin_drag = 0",
    );
    let mut bare = immersed(3, "", &object, "density = 0");
    let reach = greatest(run.positions().iter().map(|&at| (at - run.centre("it")).length()));
    let lift = 0.01 * G * 4.0 / 3.0 * reach * reach * reach;
    assert_at(
        run.until(0.5).momenta().0 - bare.until(0.5).momenta().0,
        xy(0.0, 0.5 * lift),
        1e-3 * lift,
    );
}

#[test]
fn a_speck_goes_with_the_flow_at_its_height() {
    let specks = "kind = 'network', points = [[0, 0, 0], [0, 2, 0]], mass = 1e-7";
    let mut run = immersed(3, WEIGHTLESS, specks, "flow = [1, 0, 0], shear = [0, 0, 3]");
    assert_at(run.until(0.5).velocity(0), xy(1.0, 0.0), 1e-3);
    assert_at(run.velocity(1), [1.0, 0.0, 6.0].into(), 1e-3);
}

fn the_flag_flies_and_flaps() {
    let mut scene = Scene::open("flag").unwrap();
    ["object.flag.resolution=[6,8]", "object.flag.pins=[0,1,2,3,4,5]"]
        .iter()
        .for_each(|it| scene.set(it).unwrap());
    let tips = Run::new(&scene).until(1.0).trace(3.0, |run| run.at(47));
    assert_above(least(tips.iter().map(|tip| tip[0])), 0.5);
    let sideways = Vec::from_iter(tips.iter().map(|tip| tip[2]));
    assert_above(greatest(sideways.clone()), 0.02);
    assert_below(least(sideways), -0.02);
}
