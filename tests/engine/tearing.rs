//! Things break where they are stretched too far, and nowhere else.

use std::fmt::Write;

use rand::{Rng, SeedableRng};

use crate::support::{
    Draft, Run, assert_above, assert_at, assert_below, assert_near, greatest, least,
    on_every_backend, xy,
};

on_every_backend!(
    rope_breaks_once_at_its_strain,
    jerk_within_a_tick_takes_what_the_cord_can_hold,
    each_spring_has_its_own_limit,
    rip_runs_from_a_notch_across_the_pull,
    shear_alone_tears_nothing,
    ball_bursts_through_only_what_may_tear,
    torn_balloon_loses_its_pressure,
    bursting_hoop_keeps_its_momentum_and_gains_no_energy,
    tear_changes_no_bit_of_another_island,
);

fn rope_breaks_once_at_its_strain() {
    for (dimension, seconds, damping) in [(2, 2.0, 0.01), (3, 0.3, 0.0), (2, 0.2, 0.002)] {
        for (share, pieces, left) in [(0.95, 1, 0.0475), (1.05, 2, 0.0)] {
            let keys = format!(
                "points = [(0, 0), (1, 0)]; segments = 20; pins = [0]; stretch = 1000; damping = {damping}; tear_strain = 0.05
                handles = [{{ particles = [-1], motion = [{{}}, {{ at = {seconds}, offset = ({}, 0), ease = true }}] }}]",
                0.05 * share
            );
            let mut run =
                Draft::weightless(dimension).object("strand", "rope", &keys).settling().start();
            assert_eq!(
                run.until(seconds + 1.0).pieces("rope").len(),
                pieces,
                "{share} in {seconds} s"
            );
            assert_near(greatest(run.live_edge_lengths()) / 0.05 - 1.0, left, 0.002);
            assert_near(run.simulation.masses().iter().sum(), 0.1, 1e-12);
        }
    }
}

/// The cord holds ½ EA ε² L = 4 J when it breaks. It is taut for under a tick, and the stiffer one for under a substep.
fn jerk_within_a_tick_takes_what_the_cord_can_hold() {
    for material in ["stretch = 2e4; tear_strain = 0.02", "stretch = 2e6; tear_strain = 0.002"] {
        for (speed, pieces) in [(2.75f64, 1), (3.0, 2), (6.0, 2), (12.0, 2)] {
            let keys = format!(
                "points = [(0, 0), (1, 0)]; segments = 8; pins = [0]; density = 2e-5; {material}"
            );
            let mut run = Draft::weightless(2)
                .object("strand", "cord", &keys)
                .bead("weight", xy(1.0, 0.0), &format!("velocity = ({speed}, 0)"))
                .joint("attach", "a = 'cord'; particles = [-1]; b = 'weight'")
                .start();
            assert_eq!(run.until(0.035).pieces("cord").len(), pieces, "{material} at {speed} m/s");
            if pieces == 2 {
                assert_near(0.5 * (speed * speed - run.velocity(9).length_squared()), 4.0, 0.5);
            }
        }
    }
}

/// Each kilogram that is let go stretches its spring by twice 9.81 / 981, at most.
fn each_spring_has_its_own_limit() {
    let mut run = Draft::new(2)
        .object(
            "network",
            "net",
            "points = [(0, 0), (0, -1), (1, 0), (1, -1)]; pins = [0, 2]; springs = [
            { ends = [0, 1], stiffness = 981, tear_strain = 0.019 }, { ends = [2, 3], stiffness = 981, tear_strain = 0.021 }]",
        )
        .start();
    assert_eq!(run.until(0.5).pieces("net"), [[2, 3]]);
    assert_eq!((run.simulation.masses(), run.figure("tears")), (&[1.0; 4][..], 1.0));
    assert_below(run.at(1)[1], -1.5);
}

/// A strip 0.6 by 0.3 m, with its inner particles up to `jitter` cells off a grid whose diagonals are drawn by lot.
fn uneven_strip(jitter: f64) -> tempfile::NamedTempFile {
    let (mut random, mut text) = (rand_pcg::Pcg64::seed_from_u64(1), String::new());
    for (j, i) in (0..11).flat_map(|j| (0..21).map(move |i| (j, i))) {
        let most = if i % 20 > 0 && j % 10 > 0 { jitter } else { 0.0 };
        let [x, y] =
            [i, j].map(|it| 0.03 * (f64::from(it) + most * random.random_range(-1.0..1.0)));
        writeln!(text, "v {x} {y} 0").unwrap();
    }
    for first in (0..10).flat_map(|j| (1..21).map(move |i| 21 * j + i)) {
        let mut corners = [0, 1, 22, 21].map(|it| first + it);
        corners.rotate_left(random.random_range(0..2));
        let [a, b, c, d] = corners;
        writeln!(text, "f {a} {b} {c}\nf {a} {c} {d}").unwrap();
    }
    let file = tempfile::Builder::new().suffix(".obj").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

fn rip_runs_from_a_notch_across_the_pull() {
    let file = uneven_strip(0.3);
    let grid = "corner = (0, 0); u = (0.6, 0); v = (0, 0.3); resolution = [21, 11]".to_owned();
    for (kind, shape) in [("cloth", grid), ("mesh", format!("file = '{}'", file.path().display()))]
    {
        let keys = format!(
            "{shape}; material = 'cotton'; radius = 0.002; tear_strain = 0.1; pins = {{ box = [(0, 0), (0, 1)] }}
            handles = [{{ particles = {{ box = [(0.6, 0), (0.6, 1)] }}, motion = [{{}}, {{ at = 0.5, offset = (0.1, 0) }}] }}]"
        );
        let notch = "value = [(0.21, 0.22, 0), (0.21, 1, -1), (0.21, 1, 1)]";
        let mut run = Draft::weightless(3)
            .object(kind, "strip", &keys)
            .input(0.0, "cut", notch)
            .settling()
            .start();
        let start = run.positions();
        let pieces = run.until(0.8).pieces("strip");
        assert!(pieces.len() == 2 && pieces[1].len() > 70, "{kind}: {pieces:?}");
        for copy in start.len() as u32..run.positions().len() as u32 {
            let first = std::iter::successors(Some(copy), |&it| run.simulation.parent(it)).last();
            assert_near(start[first.unwrap() as usize][0], 0.21, 0.07);
        }
        assert_near(run.area("strip"), 0.18, 0.002);
        assert_eq!(run.held, 0);
    }
}

/// Its weft is swung through 30°, which stretches one diagonal by 22%.
fn shear_alone_tears_nothing() {
    let keys = "corner = (0, 0); u = (0.2, 0); v = (0, 0.2); resolution = [2, 2]; tear_strain = 0.05; pins = [0, 1]
        handles = [
            { particles = [2], pivot = (0, 0), motion = [{}, { at = 0.3, angle = 30 }] },
            { particles = [3], pivot = (0.2, 0), motion = [{}, { at = 0.3, angle = 30 }] }]";
    let mut run = Draft::weightless(3).object("cloth", "square", keys).start();
    assert_near(run.until(0.4).strain(), 0.29, 0.01);
    assert_eq!(run.simulation.triangles("square").unwrap().len(), 2);
    assert_below(greatest(run.simulation.wear()), 1e-6);
}

fn ball_bursts_through_only_what_may_tear() {
    let rim = Vec::from_iter((0..169).filter(|i| i % 13 % 12 == 0 || i / 13 % 12 == 0));
    for (keys, passes) in [("tear_strain = 0.05", true), ("", false)] {
        let sheet = format!(
            "corner = (-0.2, 0, -0.2); u = (0.4, 0); v = (0, 0, 0.4); resolution = [13, 13]; material = 'denim'; radius = 0.002; pins = {rim:?}; {keys}"
        );
        let mut run = Draft::weightless(3)
            .object(
                "network",
                "ball",
                "points = [(0.01, 0.06, 0.01)]; radius = 0.05; mass = 2; velocity = (0, -5)",
            )
            .object("cloth", "sheet", &sheet)
            .start();
        let start = run.energy();
        let (depths, energies): (Vec<_>, Vec<_>) =
            run.trace(0.2, |run| (run.at(0)[1], run.energy())).into_iter().unzip();
        assert_eq!(least(depths) < -0.4, passes);
        assert_below(greatest(energies), start * (1.0 + 1e-9));
        assert_eq!((run.held, run.simulation.triangles("sheet").unwrap().len()), (0, 288));
    }
}

/// A hole with the pressure left on would be a rocket, and would tear on.
fn torn_balloon_loses_its_pressure() {
    let keys = "center = (0, 0); profile = [[0, -0.1], [0.07, -0.07], [0.1, 0], [0.07, 0.07], [0, 0.1]]; sides = 10
        sheet = { material = 'rubber', tear_strain = 0.15 }; radius = 0.001; pressure = 1000";
    let blow = "value = 'object.balloon.pressure=12000'";
    let mut run = Draft::weightless(3)
        .object("lathe", "balloon", keys)
        .input(0.2, "set", blow)
        .settling()
        .start();
    let slack = run.area("balloon");
    assert_above(run.until(0.19).area("balloon"), 1.02 * slack);
    assert_above(run.until(1.0).figure("tears"), 0.0);
    assert_near(run.area("balloon") / slack, 1.0, 0.01);
    let moments =
        run.positions().into_iter().zip(run.simulation.masses()).map(|(at, &mass)| at * mass);
    assert_at(moments.fold(xy(0.0, 0.0), |sum, it| sum + it), xy(0.0, 0.0), 1e-4);
}

/// It spins too fast for its strength as it flies.
fn bursting_hoop_keeps_its_momentum_and_gains_no_energy() {
    let places = Vec::from_iter((0..24).map(|k| crate::support::heading(15.0 * f64::from(k))));
    let [points, velocities] = [
        crate::support::list(places.iter().map(|&it| it * 0.2)),
        crate::support::list(places.iter().map(|&it| xy(1.0 - 10.0 * it[1], 10.0 * it[0]))),
    ];
    let keys = format!(
        "points = {points}; velocity = {velocities}; closed = true; stretch = 200; tear_strain = 0.04; radius = 0.002"
    );
    let mut run = Draft::weightless(2).object("strand", "hoop", &keys).start();
    let (energy, (linear, angular)) = (run.energy(), run.momenta());
    assert_below(greatest(run.trace(0.3, Run::energy)), 1.005 * energy);
    assert_above(run.figure("tears"), 0.0);
    assert_at(run.momenta().0, linear, 1e-9);
    assert_at(run.momenta().1, angular, 0.01 * angular.length());
}

fn tear_changes_no_bit_of_another_island() {
    let swing = |strain: f64| {
        let mut run = Draft::new(2)
            .object("strand", "swing", "points = [(5, 0), (6, 0)]; segments = 10; pins = [0]")
            .object("strand", "rope", &format!("points = [(0, 0), (0, -1)]; segments = 10; pins = [0]; stretch = 10; tear_strain = {strain}"))
            .start();
        (run.until(0.5).points("swing"), run.pieces("rope").len())
    };
    let [torn, whole] = [0.1, 0.5].map(swing);
    assert_eq!((torn.0, torn.1, whole.1), (whole.0, 2, 1));
}
