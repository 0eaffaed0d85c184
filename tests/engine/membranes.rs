//! A sheet is one material however it is cut, and whatever is tied to it.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use sinew_core::Vector;

use crate::support::{
    Draft, G, Point, Run, assert_below, assert_near, greatest, on_every_backend, xy,
};

on_every_backend!(
    uneven_mesh_stretches_and_shears_by_its_moduli,
    uneven_mesh_sags_as_an_even_one,
    strands_that_hold_a_sheet_stretch_by_its_weight,
    strain_limit_holds_in_an_impact,
    muscle_pulls_against_the_sheet_that_it_is_in,
);

/// Particles along each side of a square mesh.
const SIDE: usize = 7;

/// The `file` key of a unit square in the xy plane. Its inner points stray by up to this share of a cell,
/// and its diagonals all run one way. `more` is added to the file.
fn square(name: &str, stray: f64, more: &str) -> String {
    let (mut random, mut text) = (Pcg64::seed_from_u64(1), String::new());
    for (i, j) in (0..SIDE * SIDE).map(|k| (k % SIDE, k / SIDE)) {
        let is_inner = [i, j].iter().all(|&it| it > 0 && it + 1 < SIDE);
        let stray = if is_inner { stray } else { 0.0 };
        let [x, y] = [i, j].map(|it| (it as f64 + stray * random.random_range(-1.0..1.0)) / 6.0);
        text += &format!("v {x} {y} 0\nvt {} {}\n", x + y, y - x);
    }
    for k in (1..SIDE * (SIDE - 1)).filter(|k| k % SIDE != 0) {
        for face in [[k, k + 1, k + SIDE + 1], [k, k + SIDE + 1, k + SIDE]] {
            let corner =
                |it| if more == "textured" { format!(" {it}/{it}") } else { format!(" {it}") };
            text += &format!("f{}\n", face.map(corner).concat());
        }
    }
    let thread = format!("{:?}", std::thread::current().id()).replace(['(', ')'], "");
    let path = format!("{}/{name}-{thread}.obj", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text + more.trim_start_matches("textured")).unwrap();
    format!("file = '{path}'")
}

/// The strain along x and along y of a square that is pulled along x with 1 N/m.
fn pulled(keys: &str) -> [f64; 2] {
    let keys = format!("{keys}; stretch = 400; shear = 50; bend = 1e-3");
    let mut draft = Draft::weightless(3).object("mesh", "it", &keys).force("drag", "rate = 60");
    for (first, newtons) in [(0, -1.0 / 12.0), (SIDE - 1, 1.0 / 12.0)] {
        for rows in [0..SIDE - 1, 1..SIDE] {
            let hem = Vec::from_iter(rows.map(|row| first + row * SIDE));
            let keys = format!("object = 'it'; particles = {hem:?}; value = ({newtons}, 0)");
            draft = draft.force("constant", &keys);
        }
    }
    let mut run = draft.start();
    run.until(0.6);
    [SIDE - 1, SIDE * (SIDE - 1)].map(|corner| (run.at(corner) - run.at(0)).length() - 1.0)
}

fn uneven_mesh_stretches_and_shears_by_its_moduli() {
    let plain = square("uneven", 0.3, "");
    let [along, across] = pulled(&plain);
    assert_near(along, 1.0 / 400.0, 1e-5);
    assert_near(across, 0.0, 1e-5);
    // On the bias each thread bears half of the pull, and so does the shear.
    for keys in [format!("{plain}; grain = (1, 1, 5)"), square("textured", 0.3, "textured")] {
        let [along, across] = pulled(&keys);
        assert_near(along, 0.5 / 400.0 + 0.25 / 50.0, 1e-4);
        assert_near(across, 0.5 / 400.0 - 0.25 / 50.0, 1e-4);
    }
}

fn uneven_mesh_sags_as_an_even_one() {
    let sag = |stray: f64| {
        let hems = Vec::from_iter((0..SIDE).flat_map(|row| [SIDE * row, SIDE * row + SIDE - 1]));
        let keys = format!("{}; bend = 50; pins = {hems:?}", square("sagging", stray, ""));
        let draft = Draft::new(3).gravity(Vector::axis(2) * G).object("mesh", "it", &keys);
        draft.force("drag", "rate = 300").start().until(0.1).at(SIDE / 2)[2]
    };
    let (even, beam) = (sag(0.0), 5.0 * 0.2 * G / (384.0 * 50.0));
    assert_near(even, beam, 0.04 * beam);
    [0.1, 0.25].into_iter().for_each(|stray| assert_near(sag(stray), even, 0.07 * even));
}

/// The same rows of particles, with the diagonals of the cells between them reaching over `reach` cells.
#[test]
fn plate_of_obtuse_triangles_sags_as_a_beam() {
    let sag = |reach: usize, span: usize| {
        let mut text = String::new();
        for k in 0..81 {
            text += &format!("v {} {} 0\n", (k % 9) as f64 / 8.0, (k / 9) as f64 / 8.0);
        }
        for row in 0..8 {
            let (mut low, mut high) = (0, 0);
            while low + high < 16 {
                let is_low = low < 8 && (low < high + reach || high == 8);
                let [a, b] = [9 * row + low + 1, 9 * row + high + 10];
                text += &format!("f {a} {} {b}\n", if is_low { a + 1 } else { b + 1 });
                *(if is_low { &mut low } else { &mut high }) += 1;
            }
        }
        let path = format!("{}/obtuse-{reach}.obj", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, text).unwrap();
        let hems = Vec::from_iter((0..81).filter(|k| [k % 9, k / 9][span] % 8 == 0));
        let keys = format!("file = '{path}'; bend = 50; pins = {hems:?}");
        let draft = Draft::new(3).gravity(Vector::axis(2) * G).object("mesh", "it", &keys);
        draft.force("drag", "rate = 300").start().until(0.1).at(40)[2]
    };
    let beam = 5.0 * 0.2 * G / (384.0 * 50.0);
    for (reach, span) in [(1, 0), (3, 0), (3, 1), (5, 0), (5, 1)] {
        assert_near(sag(reach, span), beam, 0.05 * beam);
    }
}

fn strands_that_hold_a_sheet_stretch_by_its_weight() {
    let ties = "v 0 1.1 0\nv 0 1.2 0\nv 1 1.1 0\nv 1 1.2 0\nl 43 50 51\nl 49 52 53\n";
    for (stretch, expected) in [(", stretch = 1000", 0.2 * G / 1000.0), ("", 0.0)] {
        let keys = format!(
            "{}; density = 0.4; pins = [50, 52]; strand = {{ density = 0.002{stretch} }}",
            square("banner", 0.0, ties)
        );
        let mut run = Draft::new(3).object("mesh", "it", &keys).force("drag", "rate = 40").start();
        run.until(0.8);
        for [a, b] in [[42, 49], [49, 50], [48, 51], [51, 52]] {
            assert_near((run.at(a) - run.at(b)).length() / 0.1 - 1.0, expected, 1.2e-4);
        }
    }
}

/// A hammock of 11 by 7 particles, 0.1 m apart, with 3 kg above it.
fn hammock(keys: &str, drop: f64) -> Draft {
    let pins = Vec::from_iter((0..77).filter(|i| i % 11 % 10 == 0));
    let keys = format!(
        "corner = (-0.5, 0, -0.3); v = (0, 0, 0.6); resolution = [11, 7]; pins = {pins:?}; {keys}"
    );
    let ball = format!("points = [(0.01, {}, 0.01)]; radius = 0.15; mass = 3", 0.16 + drop);
    Draft::new(3).object("cloth", "hammock", &keys).object("network", "ball", &ball)
}

fn warp_strain(run: &mut Run) -> f64 {
    let warps = (0..77).filter(|i| i % 11 < 10);
    greatest(warps.map(|i| (run.at(i + 1) - run.at(i)).length() / 0.1 - 1.0))
}

fn strain_limit_holds_in_an_impact() {
    let strains = hammock("max_strain = 0.02", 0.2).start().trace(0.4, warp_strain);
    assert_near(greatest(strains), 0.02, 0.004);
}

/// The ball is 1,500 times as heavy as a particle, so its contact throws those far in a substep.
#[test]
fn impact_in_long_substeps_leaves_a_limited_sheet_whole() {
    let mut run = hammock("max_strain = 0.02", 0.3).solver("substeps = 8").start();
    assert_below(greatest(run.trace(0.5, warp_strain)), 0.05);
}

/// A string that is pulled aside at its middle by W has the strain ½ (W / EA)^⅔. The ball loads about half
/// of the width.
#[test]
fn cotton_hammock_hardly_stretches() {
    let mut run = hammock("material = 'cotton'", 0.0).force("drag", "rate = 20").start();
    assert_near(warp_strain(run.until(1.0)), 0.5 * libm::pow(3.0 * G / 1800.0, 2.0 / 3.0), 0.012);
}

/// One cell, whose other corners are pinned. Its triangles hold the free one with `stretch` / 2 along the
/// diagonal, and so does the muscle, which therefore gets half of its way.
fn muscle_pulls_against_the_sheet_that_it_is_in() {
    let keys = "corner = (0, 0); resolution = [2, 2]; pins = [0, 1, 2]; shear = 0; damping = 0.01; \
                muscles = [{ ends = [0, 3], amplitude = 0.01, period = 2, phase = 0.5 }]";
    let mut run = Draft::weightless(3).object("cloth", "it", keys).start();
    assert_near(run.until(0.5).at(3).length() / 2f64.sqrt() - 1.0, -0.005, 2e-4);
}

/// The free hem of one cell is pulled until the threads that hold it are 30° from square. The closed form
/// takes them to keep their length, which they do to 0.3%.
#[test]
fn weave_jams_when_it_is_sheared_far() {
    let (s, c) = (0.5, 0.75f64.sqrt());
    // The work of the stress over the cell's area, for each radian. The pull is square to those threads.
    let each = 0.5 * (10.0 * s + 0.15 * 9980.0 * s / 16.0) * c;
    let keys = "corner = (0, 0); v = (0, 1); resolution = [2, 2]; pins = [0, 1]; stretch = 1e4; shear = 10";
    let pull = format!("value = ({}, -{})", each * c, each * s);
    let draft = Draft::weightless(3).object("cloth", "it", keys);
    let mut run = draft.force("constant", &pull).force("drag", "rate = 100").start();
    assert_near(run.until(0.5).at(2).direction()[0], s, 0.005);
}

/// Rolled into a cylinder, a plate holds ½ `bend` κ² in each square metre. No hinge is on the hem, so each
/// hem that curves leaves out half a cell.
#[test]
fn grid_takes_the_energy_of_a_plate_whichever_way_it_is_rolled() {
    let cloth = "corner = (0, 0); v = (0, 1); resolution = [7, 7]".to_owned();
    for (kind, keys) in [("cloth", cloth), ("mesh", square("rolled", 0.0, ""))] {
        let run = Draft::new(3).object(kind, "it", &format!("{keys}; bend = 2")).start();
        let sinew_scenes::AnyWorld::Three(world) = run.simulation.world() else {
            panic!("it is 3D")
        };
        for [c, s] in [[1.0, 0.0], [0.6, 0.8], [0.8, -0.6], [0.0, 1.0]] {
            let rolled =
                |x: Point| x + Vector::axis(2) * (0.5e-3 * x.dot(xy(c, s)) * x.dot(xy(c, s)));
            let energies = world.model().hinges.iter().map(|hinge| {
                let angle =
                    sinew_core::Hinge::angle(hinge.particles.map(|i| rolled(run.at(i as usize))));
                0.5 * hinge.stiffness * angle * angle
            });
            let twist = 2.0 * c * c * s * s;
            assert_near(energies.sum::<f64>() / 1e-6, twist + (1.0 - twist) * 5.0 / 6.0, 1e-3);
        }
    }
}

#[test]
fn plate_far_too_stiff_for_its_substep_sags_as_it_does_in_short_ones() {
    let sag = |solver: &str| {
        let keys = "corner = (0, 0); u = (0, 0, 0.2); v = (0.3, 0); resolution = [3, 7]; pins = [0, 1, 2, 3, 4, 5]; bend = 0.5";
        let draft = Draft::new(3).solver(solver).object("cloth", "plate", keys);
        draft.force("drag", "rate = 100").start().until(0.5).at(19)[1]
    };
    let expected = sag("");
    assert_below(expected, -0.002);
    assert_near(sag("substeps = 4"), expected, -0.01 * expected);
}

#[test]
fn set_can_stiffen_a_sheet_that_had_no_stiffness() {
    let keys = "corner = (0, 0); u = (0, 0, 0.1); v = (0.2, 0); resolution = [3, 5]; pins = [0, 1, 2, 3, 4, 5]";
    let sheet = |material: &str| {
        Draft::new(3)
            .object("cloth", "it", &format!("{keys}; {material}"))
            .force("drag", "rate = 40")
    };
    let mut limp = sheet("stretch = 0; shear = 0; bend = 0");
    for value in ["stretch=1000", "shear=100", "bend=0.02"] {
        limp = limp.input(0.1, "set", &format!("value = 'object.it.{value}'"));
    }
    let (mut limp, expected) = (limp.start(), sheet("bend = 0.02").start().until(0.8).at(13));
    assert_below(limp.until(0.1).at(13)[1], expected[1] - 0.003);
    assert_below((limp.until(0.8).at(13) - expected).length(), 1e-4);
}

/// It hangs from a hem, and swings as a flap. At rest its centre is 0.25 m down.
#[test]
fn stiff_sheet_keeps_its_swing() {
    let keys = "corner = (0, 0); u = (0.3, 0); v = (0, -0.4, 0.3); resolution = [4, 8]; pins = [0, 1, 2, 3]; stretch = 1e4";
    let mut run = Draft::new(3).object("cloth", "flap", keys).start();
    let (swing, before) = (0.2 * 0.15 * G * 0.05, run.energy());
    assert_near(run.until(2.0).energy(), before, 0.02 * swing);
}

/// From 20 substeps on, its shear is wholly followed, and so nothing damps the shortest waves.
#[test]
fn undamped_sheet_keeps_its_swing_at_any_substep() {
    let keys = "corner = (0, 0); u = (0, 0, 1); v = (0.6, -0.8); resolution = [16, 16]";
    let pins = "pins = { box = [(-0.01, -0.01, -1), (0.01, 0.01, 2)] }";
    for substeps in [8, 20, 32] {
        let draft = Draft::new(3).solver(&format!("substeps = {substeps}"));
        let mut run = draft.object("cloth", "sheet", &format!("{keys}; {pins}")).start();
        let (start, swing) = (run.energy(), 0.2 * G * 0.1);
        assert_near(run.until(2.0).energy(), start, 0.01 * swing);
        assert_below(run.strain(), 0.003);
    }
}
