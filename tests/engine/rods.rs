//! Twist and curved rest shapes, against closed forms.

use std::f64::consts::{PI, TAU};

use crate::support::{
    Draft, G, Point, Run, assert_above, assert_at, assert_below, assert_near, greatest, heading,
    least, list, on_every_backend, xy,
};

on_every_backend!(
    curl_flies_in_its_shape,
    coil_spring_has_its_stiffness,
    ring_buckles_where_michell_says,
    torsion_pendulum_has_its_period,
    arc_springs_back_as_drawn_in_2d,
    twist_runs_out_of_a_cut_strand,
);

fn helix(radius: f64, pitch: f64, turns: u32, each: u32) -> impl Iterator<Item = Point> {
    (0..=turns * each).map(move |k| {
        let (share, round) = (
            f64::from(k) / f64::from(each),
            heading(360.0 * f64::from(k) / f64::from(each)) * radius,
        );
        Point::from([round[0], -pitch * share, round[1]])
    })
}

fn curl_flies_in_its_shape() {
    let keys = "points = [(0, 0), (0, 0.1)]; curl = 0.01; radius = 5e-4; density = 0.001; bend = 1e-5; velocity = (0.1, 0)";
    let mut run = Draft::weightless(3).object("strand", "curl", keys).start();
    let start = run.positions();
    assert_near(greatest(start.iter().map(|it| it.across(Point::axis(1)).length())), 0.01, 1e-4);
    assert_eq!((start.len(), start[40]), (41, xy(0.0, 0.1)));
    run.until(1.0)
        .positions()
        .into_iter()
        .zip(start)
        .for_each(|(now, then)| assert_at(now, then + xy(0.1, 0.0), 1e-6));
}

/// Steel wire whose ends are bent in to the axis: 1 / k = 2π R³ n / GJ + 2 R³ / 3 EI.
fn coil_spring_has_its_stiffness() {
    let (bend, twist) = (9.82e-3, 7.55e-3);
    let lead = |y: f64| (0..4).map(move |k| xy(0.0025 * f64::from(k), y));
    let points = list(lead(0.0).chain(helix(0.01, 0.004, 4, 24)).chain(lead(-0.016).rev()));
    let keys = format!(
        "points = {points}; rest = 'drawn'; radius = 5e-4; density = 0.0062; bend = {bend}; twist = {twist}"
    );
    let mut run = Draft::weightless(3)
        .object("strand", "it", &keys)
        .force("constant", "object = 'it'; particles = [0]; value = (0, 0.1)")
        .force("constant", "object = 'it'; particles = [-1]; value = (0, -0.1)")
        .force("drag", "rate = 100")
        .start();
    let give = ((run.until(0.4).at(0) - run.at(104)).length() - 0.016) / 0.1;
    assert_near(give / (TAU * 4e-6 / twist + 2e-6 / (3.0 * bend)), 1.0, 0.04);
}

/// At a twist of 2π √3 EI / GJ.
fn ring_buckles_where_michell_says() {
    let point = |k: u32| {
        let it = heading(11.25 * f64::from(k)) * 0.1;
        it + Point::axis(2) * (0.01 * (it[0] * it[0] - it[1] * it[1]))
    };
    for share in [0.93, 1.07] {
        let (points, angle) = (list((0..32).map(point)), share * 360.0 * 3f64.sqrt() / 0.8);
        let keys = format!(
            "points = {points}; closed = true; radius = 0.001; density = 0.01; bend = 1e-3; twist = 8e-4; twist_angle = {angle}"
        );
        let mut run =
            Draft::weightless(3).object("strand", "ring", &keys).force("drag", "rate = 5").start();
        let warp = greatest(run.trace(0.5, |run| greatest(run.positions().iter().map(|it| it[2]))));
        assert_eq!(warp > 0.005, share > 1.0, "{warp} at {share}");
    }
}

/// A ball hangs from a wire that is clamped to it: ω² = GJ / (L × ⅖ m r²). A clamp holds the middle of its segment.
fn torsion_pendulum_has_its_period() {
    let wire = "points = [(0, 0.55), (0, 0)]; segments = 11; pins = [0, 1]; radius = 0.001; density = 0.001; bend = 0.02; twist = 0.02";
    let mut run = Draft::new(3)
        .object("strand", "wire", wire)
        .object("ball", "ball", "center = (0, 0); radius = 0.06; mass = 1; spin = (0, 5, 0)")
        .joint("attach", "a = 'wire'; particles = [-2, -1]; b = 'ball'")
        .start();
    let (start, rate) = (run.body("ball").spin[1], (0.02 / (0.5 * 0.4 * 0.06 * 0.06f64)).sqrt());
    assert_above(start, 1.0);
    for time in [0.3, 0.6, 1.2] {
        assert_near(run.until(time).body("ball").spin[1] / start, libm::cos(rate * time), 0.02);
    }
}

/// A quarter circle is pulled at its tip, which gives by π F R³ / 4 EI (Castigliano).
fn arc_springs_back_as_drawn_in_2d() {
    let points = list((0..=31).map(|k| heading(90.0 * (f64::from(k) - 0.5) / 30.5)));
    let keys = format!("points = {points}; pins = [0, 1]; rest = 'drawn'; bend = 100");
    let draft = Draft::weightless(2).object("strand", "arc", &keys).force("drag", "rate = 100");
    let mut run =
        draft.force("constant", "object = 'arc'; particles = [-1]; value = (0, 0.5)").start();
    assert_near((run.until(0.6).at(31)[1] - 1.0) / (PI * 0.5 / 400.0), 1.0, 0.02);
}

fn stored(run: &mut Run) -> f64 {
    run.simulation.figures().elastic_energy
}

/// Before that it holds ½ GJ θ² / L, whole turns and all.
fn twist_runs_out_of_a_cut_strand() {
    let turn = "handles = [{ particles = [-2, -1], axis = (1, 0), motion = [{ at = 0 }, { at = 0.3, angle = 400 }] }]";
    let keys = format!(
        "points = [(0, 0), (1.1, 0)]; segments = 11; pins = [0, 1]; bend = 0.1; twist = 0.01; bend_damping = 0.01; {turn}"
    );
    let mut run = Draft::weightless(3)
        .object("strand", "it", &keys)
        .input(0.5, "remove", "object = 'it'; particles = [5]")
        .start();
    assert_near(
        stored(run.until(0.45)) / (0.005 * 400f64.to_radians() * 400f64.to_radians()),
        1.0,
        1e-3,
    );
    assert_below(stored(run.until(0.7)), 1e-6);
}

#[test]
fn twisted_cord_winds_round_itself_when_it_is_let_slack() {
    let motion =
        "[{ at = 0 }, { at = 0.5, angle = 1800 }, { at = 1.2, angle = 1800, offset = (-0.3, 0) }]";
    let keys = format!(
        "points = [(0, 0), (0.5, 0)]; segments = 60; pins = [0, 1]; radius = 0.003; density = 0.02; bend = 1e-4; twist = 8e-5; \
         stretch = 1e3; friction = 0.1; handles = [{{ particles = [-2, -1], axis = (1, 0), motion = {motion} }}]"
    );
    let mut run = Draft::new(3).object("strand", "cord", &keys).force("drag", "rate = 10").start();
    let points = run.until(1.6).positions();
    let edges = || points.windows(2).map(|it| (it[0].lerp(it[1], 0.5), it[1] - it[0]));
    // Gauss's double integral.
    let terms = edges().flat_map(|(a, u)| {
        edges()
            .filter(move |it| it.0 != a)
            .map(move |(b, v)| u.cross(v).dot(a - b) / libm::pow((a - b).length(), 3.0))
    });
    assert_near((terms.sum::<f64>() / (4.0 * PI)).abs(), 3.5, 1.5);
    assert_eq!(run.held, 0);
}

#[test]
fn steel_spring_goes_on_bobbing() {
    let keys = "points = [(0, 0), (0, -0.1)]; curl = 0.02; pitch = 0.01; radius = 5e-4; density = 0.05; bend = 0.01; pins = [0, 1]";
    let mut run = Draft::new(3).object("strand", "spring", keys).start();
    let range = |heights: Vec<f64>| greatest(heights.clone()) - least(heights);
    let [early, late] =
        [1.0, 2.0].map(|time| range(run.trace(time, |run| run.centre("spring")[1])));
    assert_above(early, 0.5 * G / 1e3);
    assert_near(late / early, 1.0, 0.15);
}

#[test]
fn curl_that_outruns_its_given_substeps_stays_whole() {
    let keys = "points = [(0, 0), (0.1, 0)]; curl = 0.005; radius = 5e-4; density = 0.001; bend = 1e-6; pins = [0, 1]";
    let kick = "object = 'curl'; particle = -1; value = (0, 1e-4)";
    let mut run = Draft::new(3)
        .solver("substeps = 2")
        .object("strand", "curl", keys)
        .input(0.1, "push", kick)
        .settling()
        .start();
    assert_below(run.until(2.0).strain(), 0.01);
    assert_below(run.at(40)[1], -0.05);
}
