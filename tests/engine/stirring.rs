//! A fluid that has a grid, and what it does to the things in it. `validation` has its benchmarks.

use std::f64::consts::{PI, TAU};

use sinew_core::{Executor, Vector};
use sinew_scenes::Registry;

use crate::support::{
    Blocks, Draft, G, Point, Run, assert_above, assert_at, assert_below, assert_near, greatest,
    list, on_every_backend, xy,
};

on_every_backend!(
    a_disc_shares_its_momentum_with_the_water,
    a_heavy_bead_that_hits_a_film_gives_the_water_its_momentum,
    a_stretched_hoop_rounds_off_and_holds_its_water,
    a_blown_up_ball_of_cloth_holds_its_water,
    a_flag_of_next_to_no_mass_streams_out,
    a_thin_bead_sinks_at_stokes_speed,
    a_strand_falls_faster_along_itself_than_across,
    a_jellyfish_swims_leaves_a_jet_and_turns,
    a_cut_rope_goes_downstream,
);

const UNIT: Point = Vector([1.0; 3]);

/// That of the water, less what the bodies displace of it, which is left to the caller.
fn water_momentum(run: &Run, volume: f64) -> Point {
    let velocities = run.simulation.fluid_velocities();
    velocities.iter().fold(Point::ZERO, |sum, &it| sum + it)
        * (1000.0 * volume / velocities.len() as f64)
}

fn a_disc_shares_its_momentum_with_the_water() {
    let displaced = 1000.0 * PI * 0.01;
    for mass in [300.0, displaced, 8.0] {
        let keys =
            format!("center = (0.2, 0.5); radius = 0.1; mass = {mass}; velocity = (0.2, 0.1)");
        let draft = Draft::weightless(2).object("ball", "disc", &keys);
        let mut run = draft.water(UNIT, 1.0 / 24.0, "periodic", "viscosity = 100").start();
        let shared = xy(0.2, 0.1) * (mass / (mass + 1000.0 - displaced));
        assert_at(run.until(2.5).body("disc").velocity, shared, 0.01 * shared.length());
    }
}

fn a_heavy_bead_that_hits_a_film_gives_the_water_its_momentum() {
    let film = "corner = (0.3, 0.5, 0.3); u = (0.4, 0, 0); v = (0, 0, 0.4); resolution = [8, 8]; density = 1e-3; radius = 1e-5";
    let draft = Draft::weightless(3).object("cloth", "film", film);
    let draft = draft.bead("bead", Vector([0.5, 0.45, 0.5]), "velocity = (0, 1, 0)");
    let mut run = draft.water(UNIT, 1.0 / 16.0, "periodic", "").start();
    run.until(0.5);
    let water = water_momentum(&run, 1.0);
    assert_above(water[1], 0.8);
    assert_at(water + run.momenta().0, xy(0.0, 1.0), 0.02);
    assert_above(run.at(27)[1], 0.505);
}

fn a_stretched_hoop_rounds_off_and_holds_its_water() {
    let angles = (0..40).map(|i| libm::sincos(TAU * f64::from(i) / 40.0));
    let points = list(angles.map(|(sine, cosine)| xy(0.5 + 0.3 * cosine, 0.5 + 0.15 * sine)));
    let springs = (0..40)
        .map(|i| format!("{{ ends = [{i}, {}], stiffness = 1000, rest = 0 }}", (i + 1) % 40));
    let keys = format!(
        "points = {points}; springs = [{}]; mass = 0.01; radius = 0.001",
        Vec::from_iter(springs).join(",")
    );
    let mut run = Draft::weightless(2)
        .object("network", "hoop", &keys)
        .water(UNIT, 1.0 / 32.0, "walls", "viscosity = 10")
        .start();
    let centre = run.until(6.0).centre("hoop");
    for point in run.points("hoop") {
        assert_near((point - centre).length() / (0.3f64 * 0.15).sqrt(), 1.0, 0.01);
    }
}

/// In air it would swell by over a tenth.
fn a_blown_up_ball_of_cloth_holds_its_water() {
    let ball = Blocks::ball(0.25, 4).moved(|it| it + UNIT * 0.5);
    let keys = format!(
        "{}; role = 'cloth'; stretch = 200; shear = 100; pressure = 300; radius = 0.001",
        ball.file()
    );
    let draft = Draft::weightless(3).object("mesh", "ball", &keys);
    let size =
        |run: &Run| run.points("ball").iter().map(|&it| (it - UNIT * 0.5).length()).sum::<f64>();
    let (mut dry, mut wet) =
        (draft.clone().settling().start(), draft.water(UNIT, 1.0 / 16.0, "walls", "").start());
    let start = size(&dry);
    assert_above(size(dry.until(1.0)) / start, 1.1);
    assert_near(size(wet.until(1.5)) / start, 1.0, 0.03);
}

fn a_flag_of_next_to_no_mass_streams_out() {
    let keys = "points = [(0.3, 0.5), (0.3, 0.2)]; segments = 12; radius = 1e-4; density = 1e-6; bend = 0; pins = [0]";
    let draft = Draft::weightless(2).object("strand", "flag", keys);
    let mut run = draft.water(UNIT, 1.0 / 32.0, "tunnel", "viscosity = 2; flow = (0.5, 0)").start();
    assert_below(greatest(run.trace(4.0, |run| run.speed())), 1.0);
    assert_at(run.at(12), xy(0.6, 0.5), 0.05);
    assert_below(run.strain(), 0.01);
}

/// The walls, 0.5 m off, slow it by about 1.7 times its radius over that (Happel and Brenner 1965).
fn a_thin_bead_sinks_at_stokes_speed() {
    for radius in [0.001, 0.04] {
        let mass = 1200.0 * 4.0 / 3.0 * PI * radius * radius * radius;
        let keys = format!("points = [(0.5, 0.55, 0.5)]; radius = {radius}; mass = {mass}");
        let mut run = Draft::new(3)
            .object("network", "bead", &keys)
            .water(UNIT, 1.0 / 16.0, "walls", "viscosity = 60")
            .start();
        let stokes = 2.0 * 200.0 * G * radius * radius / (9.0 * 60.0);
        assert_near(-run.until(1.0).velocity(0)[1] / stokes, 1.0 - 3.4 * radius, 0.02);
    }
}

/// A slender rod in syrup: v = w (ln(L/r) ∓ ½ or so) / 2πμ along itself and over 4πμ across (Batchelor 1970).
fn a_strand_falls_faster_along_itself_than_across() {
    let (length, radius, weight) = (0.25, 1e-4, 0.01 * G);
    let speed = |half: Point| {
        let points = list([UNIT * 0.5 - half, UNIT * 0.5 + half]);
        let keys =
            format!("points = {points}; segments = 4; radius = {radius}; density = 0.01; bend = 1");
        let mut run = Draft::new(3)
            .object("strand", "rod", &keys)
            .water(UNIT, 1.0 / 16.0, "walls", "viscosity = 60")
            .start();
        -run.until(0.7).velocity(2)[1] * 2.0 * PI * 60.0 / weight
    };
    let log = libm::log(length / radius);
    assert_near(speed(xy(0.0, 0.5 * length)) / (log - 0.81), 1.0, 0.07);
    assert_near(2.0 * speed(xy(0.5 * length, 0.0)) / (log + 0.19), 1.0, 0.07);
}

fn a_jellyfish_swims_leaves_a_jet_and_turns() {
    let draft = Draft::new(2).object("jellyfish", "it", "center = (0.8, 0.6); tentacles = false");
    let draft =
        draft.object("network", "mote", "points = [(0.8, 0.45)]; radius = 0.001; mass = 0.0031416");
    let draft = draft.input(4.0, "steer", "object = 'it'; value = (1, 0)");
    let mut run = draft.water(xy(2.4, 2.0), 0.025, "walls", "viscosity = 0.2").start();
    let start = run.centre("it");
    let gone = run.until(4.0).centre("it") - start;
    assert!(gone[1] > 0.2 && gone[0].abs() < 0.02, "{gone}");
    assert_below(run.centre("mote")[1], 0.35);
    let facings = run.until(9.0).trace(12.0, |run| (run.at(0) - run.centre("it")).direction()[0]);
    assert_above(facings.iter().sum::<f64>() / facings.len() as f64, 0.7);
    assert_above(run.centre("it")[0] - start[0], 0.2);
    assert_eq!(run.held, 0);
}

#[test]
fn a_flat_jellyfish_steers_by_drag_too() {
    let draft =
        Draft::weightless(2).object("jellyfish", "it", "center = (0, 0); tentacles = false");
    let mut run =
        draft.force("fluid", "").input(3.0, "steer", "object = 'it'; value = (1, 0)").start();
    let start = run.centre("it");
    assert_above((run.until(3.0).centre("it") - start)[1], 0.05);
    assert_above(run.until(10.0).centre("it")[0], 0.2);
}

fn a_cut_rope_goes_downstream() {
    let keys =
        "points = [(0.2, 0.5), (0.6, 0.5)]; segments = 8; radius = 0.002; density = 4; pins = [0]";
    let draft = Draft::weightless(2).object("strand", "rope", keys).input(
        0.2,
        "cut",
        "value = [(0.41, 0), (0.41, 1)]",
    );
    let mut run = draft.water(UNIT, 1.0 / 24.0, "tunnel", "viscosity = 1; flow = (0.5, 0)").start();
    // It leaves the grid, and drifts on in the plain flow.
    assert_above(run.until(4.0).at(8)[0], 1.1);
    assert_near(run.at(3)[0], 0.35, 0.02);
}

/// From rest it gains g (ρ − ρw) / (ρ + C ρw), where C is 1 for a disc and ½ for a ball. A box three times as wide as it is high has 3.1.
#[test]
fn a_body_starts_to_sink_with_its_added_mass() {
    let cases = [
        (2, "ball", "radius = 0.08", 1.04),
        (2, "box", "size = (0.24, 0.08); radius = 0.0005", 3.2),
        (3, "ball", "radius = 0.125", 0.51),
    ];
    for (dimension, kind, shape, added) in cases {
        for density in [1.2, 100.0, 700.0, 1000.0, 2500.0] {
            let draft = Draft::new(dimension).object(
                kind,
                "it",
                &format!("center = (0.5, 0.5, 0.5); density = {density}; {shape}"),
            );
            let mut run =
                draft.water(UNIT, [1.0 / 80.0, 1.0 / 32.0][dimension - 2], "walls", "").start();
            // A light one is measured sooner, before it has gone far enough to leave a wake.
            let time = if density < 500.0 { 0.05 } else { 0.1 };
            let expected = time * G * (1000.0 - density) / (density + added * 1000.0);
            let found = run.until(time).body("it").velocity[1];
            assert_near(found, expected, 0.1 * expected.abs() + 0.003);
        }
    }
}

/// A plate of width w carries ρw π w² / 4 of the water when it moves broadside, however thin it is. The walls add 7%.
#[test]
fn a_plank_that_is_thinner_than_a_cell_does_too() {
    let (width, thickness, density) = (0.3, 0.005, 20_000.0);
    let keys = format!(
        "center = (0.5, 0.5); size = ({width}, {thickness}); radius = 1e-5; density = {density}"
    );
    let mut run = Draft::new(2).object("box", "it", &keys).water(UNIT, 0.01, "walls", "").start();
    let (volume, added) = (width * thickness, 1.07 * 1000.0 * PI * width * width / 4.0);
    let expected = 0.06 * G * (1000.0 - density) * volume / (density * volume + added);
    assert_near(run.until(0.06).body("it").velocity[1], expected, 0.1 * expected.abs());
}

/// Its skin, a millimetre thick, displaces 1.9% more.
#[test]
fn a_solid_does_too() {
    let ball = Blocks::ball(0.16, 6).moved(|it| it + UNIT * 0.5);
    for density in [1000.0, 2500.0] {
        let draft =
            Draft::new(3).solid("it", &ball, &format!("young = 1e7, density = {density}"), "");
        let mut run = draft.water(UNIT, 1.0 / 24.0, "walls", "").start();
        let (expected, mass) = (
            0.1 * G * (1019.0 - density) / (density + 530.0),
            run.simulation.masses().iter().sum::<f64>(),
        );
        assert_near(
            run.until(0.1).simulation.figures().momentum[1] / mass,
            expected,
            0.1 * expected.abs() + 0.005,
        );
    }
}

#[test]
fn a_float_on_a_stiff_spring_comes_to_rest() {
    for density in [1.0, 300.0] {
        let draft = Draft::new(2).object(
            "ball",
            "float",
            &format!("center = (0.5, 0.6); radius = 0.15; density = {density}; spin = 2"),
        );
        let draft = draft.object("network", "anchor", "points = [(0.5, 0.2)]; pins = [0]");
        let draft = draft.joint(
            "spring",
            "a = 'float'; b = 'anchor'; points = [(0.5, 0.5), (0.5, 0.2)]; stiffness = 1e5",
        );
        let mut run = draft.water(UNIT, 1.0 / 32.0, "walls", "viscosity = 3").start();
        let lift = (1000.0 - density) * G * PI * 0.15 * 0.15;
        let heights = run.until(4.0).trace(5.0, |run| run.body("float").position[1] - 0.6);
        heights.into_iter().for_each(|it| assert_near(it * 1e5 / lift, 1.0, 0.1));
    }
}

#[test]
fn a_ball_settles_on_the_bottom_which_bears_what_the_water_does_not() {
    let draft =
        Draft::new(2).object("ball", "it", "center = (0.5, 0.3); radius = 0.08; density = 1500");
    let mut run = draft.ground("").water(UNIT, 1.0 / 48.0, "walls", "").start();
    run.simulation.average_loads(true);
    let (loads, displaced) = (run.until(3.0).simulation.loads(), 1000.0 * G * PI * 0.0064);
    assert_near(run.body("it").position[1], 0.08, 0.002);
    assert_near(loads.fluids[0][1] / displaced, 1.0, 0.05);
    assert_near(loads.contacts[0][1] / displaced, 0.5, 0.05);
}

/// Between a plane that slides and a wall, the velocity is linear and the stress is μ v / gap.
#[test]
fn a_plane_that_slides_shears_the_water() {
    let floor = "point = (0, 0.1); normal = (0, 1); motion = [{}, { at = 10, offset = (1, 0) }]";
    let draft = Draft::weightless(2).object("plane", "belt", floor).object(
        "plane",
        "lid",
        "point = (0, 0.4); normal = (0, -1)",
    );
    let mut run = draft.water(xy(0.1, 0.5), 0.0125, "periodic", "viscosity = 50").start();
    run.simulation.average_loads(true);
    let velocities = run.until(2.0).simulation.fluid_velocities();
    for row in [12, 20, 28] {
        assert_near(velocities[8 * row][0], 0.1 * (0.4 - (row as f64 + 0.5) * 0.0125) / 0.3, 0.002);
    }
}

/// It keeps its flux, and a ball on a script makes a flow like its own behind it.
#[test]
fn a_scripted_sphere_pushes_the_water_along() {
    let keys =
        "center = (0.3, 0.5, 0.5); radius = 0.15; motion = [{}, { at = 1, offset = (0.4, 0) }]";
    let mut run = Draft::weightless(3)
        .object("sphere", "it", keys)
        .water(UNIT, 1.0 / 24.0, "walls", "viscosity = 5")
        .start();
    let velocities = run.until(0.5).simulation.fluid_velocities();
    assert_near(velocities[12 + 24 * (12 + 24 * 12)][0], 0.4, 0.03);
    assert_below(velocities[12 + 24 * (21 + 24 * 12)][0], -0.01);
    assert_near(velocities.iter().map(|it| it[0]).sum(), 0.0, 1e-9);
    assert_below(run.simulation.loads().fluids[0][0], -1.0);
}

#[test]
fn a_bullet_stirs_it_without_blowing_it_up() {
    let draft = Draft::weightless(2).object(
        "ball",
        "it",
        "center = (-0.3, 0.5); radius = 0.06; density = 8000; velocity = (80, 0)",
    );
    let mut run = draft.water(UNIT, 1.0 / 24.0, "walls", "").start();
    assert_above(run.until(0.1).body("it").position[0], 1.0);
    let fastest = greatest(run.simulation.fluid_velocities().iter().map(|it| it.length()));
    assert!((1.0..160.0).contains(&fastest), "{fastest}");
}

/// It would cross the tank within a usual step. While it is there, it needs 30,000 steps to a tick.
#[test]
fn nor_does_one_that_is_gone_in_a_small_part_of_a_tick() {
    let keys = "center = (-0.3, 0.5); radius = 0.1; density = 1e6; velocity = (500, 0)";
    let draft = Draft::weightless(2).solver("rate = 0.5").object("ball", "it", keys);
    let mut run = draft.water(UNIT, 1.0 / 12.0, "walls", "").start();
    assert_above(run.until(2.0).body("it").position[0], 100.0);
    let fastest = greatest(run.simulation.fluid_velocities().iter().map(|it| it.length()));
    assert!((0.01..500.0).contains(&fastest), "{fastest}");
}

#[test]
fn a_grid_is_refused_with_the_cell_that_would_do() {
    let hoop = "points = [(0.4, 0.4), (0.45, 0.4), (0.45, 0.44)]; closed = true";
    let solid = Blocks::brick([0.06; 3], [1; 3]).moved(|it| it + UNIT * 0.5);
    let cases = [
        (
            Draft::new(2).object("ball", "it", "center = (0.5, 0.5); radius = 0.03"),
            0.1,
            "a rigid body must span",
            0.03,
        ),
        (
            Draft::new(3).object("sphere", "it", "center = (0.5, 0.5, 0.5); radius = 0.047"),
            0.1,
            "a sphere must span",
            0.047,
        ),
        (Draft::new(2).object("strand", "it", hoop), 0.1, "a closed surface must span", 0.02),
        (
            Draft::new(3).solid("it", &solid, "density = 1000", ""),
            0.1,
            "a closed surface must span",
            0.03,
        ),
        (Draft::new(3), 1e-5, "the limit is 4194304", 0.0063),
        (Draft::new(2), 0.4, "four cells", 0.25),
    ];
    for (draft, cell, cause, enough) in cases {
        let start = |cell| {
            draft
                .clone()
                .water(UNIT, cell, "walls", "")
                .scene()
                .start(&Registry::standard(), Executor::serial())
        };
        let message = start(cell).unwrap_err().to_string();
        assert!(
            message.contains(cause) && message.contains(&format!("{enough} m would do")),
            "{message}"
        );
        assert!(start(enough).is_ok());
    }
}

#[test]
fn keys_that_a_grid_cannot_honour_are_refused() {
    let water = |sides, keys| Draft::new(2).water(UNIT, 0.1, sides, keys);
    let cases = [
        (water("walls", "flow = (1, 0)"), "through walls"),
        (water("tunnel", "flow = (1, 1)"), "one axis"),
        (water("walls", "level = 0.5"), "no surface"),
        (water("walls", "gust = 1"), "own eddies"),
        (water("walls", "density = 0"), "density"),
        (water("walls", "viscosity = 1e12"), "steps in a tick"),
        (Draft::new(2).water(xy(-1.0, 1.0), 0.1, "walls", ""), "above `min`"),
        (Draft::new(2).force("fluid", "viscosity = 1"), "with a `grid`"),
        (
            water("walls", "").force("fluid", "grid = { min = (2, 0), max = (3, 1), cell = 0.1 }"),
            "only one",
        ),
    ];
    for (draft, cause) in cases {
        let message =
            draft.scene().start(&Registry::standard(), Executor::serial()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_change_of_the_flow_or_the_grid_is_followed() {
    let draft = Draft::weightless(2).object("sphere", "post", "center = (0.3, 0.5); radius = 0.1");
    let mut run = draft.water(UNIT, 0.05, "tunnel", "flow = (0.5, 0); viscosity = 5").start();
    run.until(0.2).simulation.change("force.water.flow=[-0.25, 0]").unwrap();
    assert_at(water_momentum(run.until(0.4), 1.0), xy(-250.0, 0.0), 1.0);
    assert!(run.simulation.change("force.water.grid.cell=0.2").is_err());
    run.simulation.change("force.water.grid.cell=0.1").unwrap();
    assert_eq!(run.until(0.6).simulation.fluid_velocities().len(), 100);
    assert_below(run.simulation.loads().fluids[0][0], 0.0);
}
