//! What a blade parts, and what stays with each piece.

use sinew_core::Command;

use crate::support::{
    Draft, G, Run, assert_above, assert_at, assert_below, assert_near, greatest, least,
    on_every_backend, xy,
};

on_every_backend!(
    rope_falls_from_the_cut_with_what_hangs_on_it,
    cut_leaves_a_thing_at_rest,
    cut_adds_no_energy_to_a_strained_and_crumpled_sheet,
    curtain_stays_on_its_rail,
    attachment_stays_with_its_piece_of_sheet,
    muscle_goes_on_beating,
    curls_outlive_a_cut,
    change_of_material_reaches_what_was_cut,
    cut_ends_bear_a_load,
);

const SQUARE: &str = "corner = (0, 0); u = (0.4, 0); v = (0, 0.4); resolution = [9, 9]; material = 'denim'; radius = 0.002";

/// The value of a blade across the whole of a scene through two points, in 3D.
fn through([a, b]: [[f64; 2]; 2]) -> String {
    let beyond = |from: [f64; 2], to: [f64; 2], z: f64| {
        format!("({}, {}, {z})", 9.0 * to[0] - 8.0 * from[0], 9.0 * to[1] - 8.0 * from[1])
    };
    format!("value = [{}, {}, {}]", beyond(b, a, 0.0), beyond(a, b, -5.0), beyond(a, b, 5.0))
}

fn upright(x: f64) -> String {
    through([[x, 0.0], [x, 1.0]])
}

/// The blade stays there for three ticks.
fn rope_falls_from_the_cut_with_what_hangs_on_it() {
    for (height, falls) in [(0.52, true), (0.48, false)] {
        let draft = Draft::new(2)
            .object("strand", "rope", "points = [(0, 1), (0, 0)]; segments = 10; pins = [0]")
            .bead("weight", xy(0.0, 0.5) + xy(1e-3, 0.0), "mass = 0.1")
            .joint("attach", "a = 'rope'; particles = [5]; b = 'weight'");
        let blade = format!("value = [(-1, {height}), (1, {height})]");
        let mut run = (30..33)
            .fold(draft, |it, tick| it.input(f64::from(tick) / 60.0, "cut", &blade))
            .start();
        assert_eq!(Vec::from_iter(run.until(1.0).pieces("rope").iter().map(Vec::len)), [6, 6]);
        assert_near(run.at(10)[1], -G / 8.0, 0.03);
        assert_near(run.at(11)[1], if falls { 0.5 - G / 8.0 } else { 0.5 }, 0.03);
    }
}

/// However thick, its lips do not spring apart.
fn cut_leaves_a_thing_at_rest() {
    for radius in [0.001, 0.01, 0.06] {
        let mut run = Draft::weightless(3)
            .object("cloth", "sheet", &SQUARE.replace("0.002", &radius.to_string()))
            .object(
                "strand",
                "rope",
                &format!("points = [(0, 0.2, 1), (0.4, 0.2, 1)]; segments = 8; radius = {radius}"),
            )
            .input(0.3, "cut", &through([[0.1, 0.0], [0.27, 0.4]]))
            .start();
        let mass: f64 = run.simulation.masses().iter().sum();
        assert_below(greatest(run.trace(0.6, |run| run.speed())), 1e-6);
        assert_eq!(["sheet", "rope"].map(|name| run.pieces(name).len()), [2, 2], "{radius}");
        assert_eq!(run.simulation.triangles("sheet").unwrap().len(), 128, "{radius}");
        assert_near(run.simulation.masses().iter().sum(), mass, 1e-12);
    }
}

/// The ticks are too short for anything else to happen.
fn cut_adds_no_energy_to_a_strained_and_crumpled_sheet() {
    let velocities =
        (0..81).map(|i: i32| [7, 11, 13].map(|it| f64::from(i * i % it) / f64::from(it) - 0.5));
    let velocities = crate::support::list(velocities.map(|it| sinew_core::Vector(it) * 20.0));
    let mut run = Draft::weightless(3)
        .solver("rate = 1e5")
        .object(
            "cloth",
            "sheet",
            &format!(
                "{}; velocity = {velocities}",
                SQUARE.replace("material = 'denim'", "bend = 1e-3")
            ),
        )
        .start();
    let before = run.until(1e-3).simulation.figures();
    let mut whole = run.simulation.clone();
    run.simulation.cut(&[&[0.1, -1.0, 0.0], &[0.4, 2.0, -5.0], &[0.4, 2.0, 5.0]]).unwrap();
    run.tick();
    whole.step().unwrap();
    let (after, whole) = (run.simulation.figures(), whole.figures());
    assert_eq!(run.pieces("sheet").len(), 2);
    assert_near(after.elastic_energy / whole.elastic_energy, 0.98, 0.02);
    assert_at(after.momentum.into(), before.momentum.into(), 1e-12);
}

/// Nothing is left between the halves, so one can be drawn away.
fn curtain_stays_on_its_rail() {
    let keys = format!(
        "{SQUARE}; pins = {{ box = [(0, 0.4), (1, 0.4)] }}; motion = [{{ at = 0.2 }}, {{ at = 0.4, offset = (0, 0, 0.1) }}]"
    );
    let mut run = Draft::new(3)
        .object("cloth", "curtain", &keys)
        .input(0.1, "cut", &upright(0.21))
        .input(0.5, "cut", &through([[0.0, 0.2], [1.0, 0.2]]))
        .start();
    let pieces = run.until(0.45).pieces("curtain");
    for piece in pieces {
        let on_rail = piece
            .iter()
            .filter(|&&it| (run.at(it) - [run.at(it)[0], 0.4, 0.1].into()).length() < 1e-9);
        assert_eq!((piece.len(), on_rail.count()), (45, 5));
    }
    let lows = run
        .until(1.0)
        .pieces("curtain")
        .into_iter()
        .map(|it| least(it.into_iter().map(|i| run.at(i)[1])));
    assert_eq!(lows.filter(|&it| it < -0.8).count(), 2);
}

/// Each bead is on a face at the cut, and they are on its two sides.
fn attachment_stays_with_its_piece_of_sheet() {
    let mut run = Draft::weightless(3)
        .object("cloth", "sheet", &format!("{SQUARE}; pins = {{ box = [(0, 0), (0, 1)] }}"))
        .object(
            "network",
            "beads",
            "points = [(0.18, 0.21, 0.006), (0.22, 0.21, 0.006)]; mass = 0.001; radius = 0.002",
        )
        .joint("attach", "a = 'beads'; particles = [0, 1]; b = 'sheet'")
        .input(0.1, "cut", &upright(0.21))
        .input(0.2, "gravity", "value = (9.81, 0)")
        .start();
    let start = run.points("beads");
    assert_below(greatest(run.trace(0.2, |run| run.speed())), 1e-6);
    let (end, shift) = (run.until(0.5).points("beads"), run.at(8)[0] - 0.4);
    assert_near(shift, 0.5 * G * 0.09, 0.02);
    assert_at(end[0], start[0], 0.002);
    assert_at(end[1], start[1] + xy(shift, 0.0), 0.002);
}

fn muscle_goes_on_beating() {
    let keys = "points = [(0, 0), (0.4, 0)]; segments = 4; stretch = 100; damping = 0.002
        muscles = [{ ends = [1, 2], amplitude = 0.3, period = 1 }]";
    let mut run = Draft::weightless(2)
        .object("strand", "rope", keys)
        .input(0.0, "cut", "value = [(0.19, -1), (0.19, 1)]")
        .start();
    let lengths = run.trace(1.0, |run| (run.at(5) - run.at(1)).length());
    assert_near(greatest(lengths.clone()) / least(lengths), 1.3 / 0.7, 0.03);
}

/// Each half of a coil is as it was drawn, where bends alone would straighten it.
fn curls_outlive_a_cut() {
    let points = (0..=24).map(|k| {
        crate::support::heading(30.0 * f64::from(k)) * 0.05
            + [0.0, 0.0, 0.005 * f64::from(k)].into()
    });
    let keys = format!(
        "points = {}; rest = 'drawn'; bend = 1e-3; radius = 0.002",
        crate::support::list(points)
    );
    let mut run = Draft::weightless(3)
        .object("strand", "coil", &keys)
        .input(0.1, "cut", "value = [(-1, -1, 0.059), (1, -1, 0.059), (0, 1, 0.059)]")
        .start();
    let start = run.positions();
    assert_eq!(run.until(0.5).pieces("coil").len(), 2);
    (0..25).for_each(|i| assert_at(run.at(i), start[i], 1e-4));
}

fn change_of_material_reaches_what_was_cut() {
    let hang = |keys: &str, changes: &[&str]| {
        let sheet = "corner = (0, 0); u = (0.4, 0); v = (0, 0.4); resolution = [5, 5]; pins = { box = [(0, 0.4), (1, 0.4)] }";
        let draft = Draft::new(3).object("cloth", "it", &format!("{sheet}; {keys}")).input(
            0.0,
            "cut",
            &upright(0.21),
        );
        let mut run = changes
            .iter()
            .fold(draft, |it, change| {
                it.input(0.1, "set", &format!("value = 'object.it.{change}'"))
            })
            .settling()
            .start();
        (run.until(2.0).positions(), run.simulation.masses().to_vec())
    };
    let changed = hang("stretch = 200; density = 0.2", &["stretch=20", "density=0.4"]);
    let given = hang("stretch = 20; density = 0.4", &[]);
    assert_near(given.0[0][1], -0.5 * 0.4 * G * 0.16 / 20.0, 0.002);
    changed.0.into_iter().zip(given.0).for_each(|(found, wanted)| assert_at(found, wanted, 3e-4));
    changed
        .1
        .into_iter()
        .zip(given.1)
        .for_each(|(found, wanted)| assert_near(found, wanted, 1e-12));
}

/// The upper half of a post stands on the lower.
fn cut_ends_bear_a_load() {
    let mut run = Draft::new(2)
        .object(
            "strand",
            "post",
            "points = [(0, 0), (0, 0.4)]; segments = 4; pins = [0, 1]; bend = 1; radius = 0.01",
        )
        .input(0.0, "cut", "value = [(-1, 0.21), (1, 0.21)]")
        .start();
    assert_near(run.until(0.2).at(4)[1], 0.398, 0.002);
    assert_eq!((run.held, run.pieces("post").len()), (0, 2));
}

#[test]
fn blade_spares_what_is_rigid_solid_or_fixed_and_what_it_misses() {
    let mut run = Draft::weightless(3)
        .object("box", "box", "center = (0, 0); size = (0.2, 0.2, 0.2)")
        .object(
            "lathe",
            "jelly",
            "center = (0, 1); profile = [[0, -0.1], [0.1, 0], [0, 0.1]]; sides = 6; solid = { material = 'jelly' }",
        )
        .object("lathe", "dish", "center = (0, 2); profile = [[0, 0], [0.1, 0]]; sides = 6")
        .object("strand", "beyond", "points = [(-1, 12), (1, 12)]; segments = 4")
        .object("network", "truss", "points = [(-1, 3), (1, 3)]; rods = [{ ends = [0, 1] }]")
        .input(0.0, "cut", &upright(0.01))
        .start();
    let links = |run: &Run| {
        ["box", "jelly", "dish", "beyond", "truss"].map(|it| run.simulation.links(it).unwrap())
    };
    let mut wanted = links(&run);
    wanted[4].clear();
    assert_eq!(links(run.until(0.05)), wanted);
}

#[test]
fn short_strokes_add_up_to_a_whole_cut() {
    let mut run = Draft::weightless(3).object("cloth", "sheet", SQUARE).start();
    for step in (10..21).chain((0..10).rev()) {
        let [from, to] = [step, step + 1].map(|it| 0.02 * f64::from(it) - 0.01);
        run.simulation
            .cut(&[&[0.21, from, -0.01], &[0.21, to, -0.01], &[0.21, from, 100.0]])
            .unwrap();
        run.tick();
        assert_above(run.positions().len() as f64, if step == 13 { 81.0 } else { 0.0 });
    }
    assert_eq!(Vec::from_iter(run.pieces("sheet").iter().map(Vec::len)), [45, 45]);
}

#[test]
fn blade_outside_the_world_or_of_too_few_points_is_refused() {
    let mut simulation = Draft::new(3).object("cloth", "sheet", SQUARE).start().simulation;
    let far = simulation.send(Command::Cut([xy(f64::NAN, 0.0); 3])).unwrap_err().to_string();
    let short = simulation.cut(&[&[0.0; 3], &[1.0; 3]]).unwrap_err().to_string();
    assert!(far.contains("inside the world") && short.contains("needs 3 points"), "{far}, {short}");
}

/// The blades cross, so some copies are split again.
#[test]
fn removal_takes_both_lips_of_a_cut() {
    let mut run = Draft::weightless(3)
        .object("cloth", "sheet", SQUARE)
        .input(0.0, "cut", &upright(0.21))
        .input(0.05, "cut", &through([[0.0, 0.21], [1.0, 0.21]]))
        .input(
            0.2,
            "remove",
            "object = 'sheet'; particles = { box = [(-1, -1, -1), (0.22, 1, 1)] }",
        )
        .start();
    assert_eq!(run.until(0.1).pieces("sheet").len(), 4);
    let pieces = run.until(0.3).pieces("sheet");
    assert_eq!(Vec::from_iter(pieces.iter().map(Vec::len)), [20, 20]);
    assert_near(least(pieces.iter().flatten().map(|&i| run.at(i)[0])), 0.25, 1e-6);
}
