//! Pressure in hoops and closed sheets, against closed forms.

use std::f64::consts::PI;

use crate::support::{
    Draft, Point, Run, assert_above, assert_below, assert_near, greatest, heading, least, list,
    on_every_backend, xy,
};

on_every_backend!(
    hoop_stretches_by_its_tension_whichever_way_it_is_drawn,
    hoop_collapses_under_suction_where_levy_says,
    balloon_swells_by_laplaces_law_and_follows_a_change,
    spinning_balloon_keeps_its_momentum_and_its_spin,
    balloon_that_is_holed_is_no_rocket,
);

/// A hoop of radius 0.1 m, which is `oval` by this share.
fn hoop(draft: Draft, name: &str, [x, way, oval]: [f64; 3], keys: &str) -> Draft {
    let point = |k: u32| {
        let it = heading(way * 7.5 * f64::from(k)) * 0.1;
        xy(x + it[0] * (1.0 + oval), it[1] * (1.0 - oval))
    };
    let points = list((0..48).map(point));
    draft.object(
        "strand",
        name,
        &format!("points = {points}; closed = true; radius = 0.001; {keys}"),
    )
}

/// A ball of radius 0.1 m that is as stiff in every direction.
fn balloon(keys: &str) -> Draft {
    let place = |k: u32| match libm::sincos(PI * f64::from(k) / 12.0) {
        (_, cosine) if k.is_multiple_of(12) => format!("[0, {}]", 0.1 * cosine),
        (sine, cosine) => format!("[{}, {}]", 0.1 * sine, 0.1 * cosine),
    };
    let profile = Vec::from_iter((0..=12).map(place)).join(", ");
    let sheet = "sheet = { stretch = 2000, shear = 1000, bend = 0 }";
    let keys = format!(
        "center = (0, 0); profile = [{profile}]; sides = 24; radius = 0.001; {sheet}; {keys}"
    );
    Draft::weightless(3).object("lathe", "balloon", &keys)
}

fn radii(run: &Run, name: &str) -> Vec<f64> {
    let centre = run.centre(name);
    run.points(name).iter().map(|&it| (it - centre).length()).collect()
}

fn mean(values: Vec<f64>) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// EA e = p R (1 + e). The two are far enough apart to be islands.
fn hoop_stretches_by_its_tension_whichever_way_it_is_drawn() {
    let both = hoop(Draft::weightless(2), "left", [0.0, 1.0, 0.0], "stretch = 500; pressure = 100");
    let both = hoop(both, "right", [5.0, -1.0, 0.0], "stretch = 500; pressure = 400");
    let mut run = both.force("drag", "rate = 40").start();
    for (name, pressure) in [("left", 100.0), ("right", 400.0)] {
        let strain = mean(radii(run.until(0.6), name)) / 0.1 - 1.0;
        assert_near(strain * (500.0 / (pressure * 0.1) - 1.0), 1.0, 0.01);
    }
}

/// At p = 3 EI / R³, which is 30 Pa. A load that kept its direction would take 40.
fn hoop_collapses_under_suction_where_levy_says() {
    for (pressure, collapses) in [(-27, false), (-33, true)] {
        let keys = format!("bend = 0.01; pressure = {pressure}");
        let mut run = hoop(Draft::weightless(2), "hoop", [0.0, 1.0, 0.005], &keys)
            .force("drag", "rate = 20")
            .start();
        let radii = radii(run.until(0.6), "hoop");
        let oval = (greatest(radii.clone()) - least(radii)) / 0.2;
        assert!(if collapses { oval > 0.1 } else { oval < 0.002 }, "{oval} at {pressure}");
    }
}

/// stretch × e = p R (1 + e)² / 2.
fn balloon_swells_by_laplaces_law_and_follows_a_change() {
    let change = "value = 'object.balloon.pressure=800'";
    let mut run =
        balloon("pressure = 200").force("drag", "rate = 60").input(0.3, "set", change).start();
    for (time, pressure) in [(0.29, 200.0), (0.6, 800.0)] {
        let swell = mean(radii(run.until(time), "balloon")) / 0.1;
        assert_near((swell - 1.0) * 2000.0 / (0.05 * pressure * swell * swell), 1.0, 0.03);
    }
}

fn spinning_balloon_keeps_its_momentum_and_its_spin() {
    let kicks = "object = 'balloon'; particle = 121; value = (0, 0, 0.002)";
    let mut run = balloon("pressure = 500").input(0.1, "push", kicks).start();
    let before = run.until(0.2).momenta();
    let after = run.until(1.0).momenta();
    assert_above(before.1.length(), 1e-4);
    assert_below((after.0 - before.0).length(), 1e-6 * before.0.length());
    assert_below((after.1 - before.1).length(), 0.01 * before.1.length());
}

fn balloon_that_is_holed_is_no_rocket() {
    let hole = "object = 'balloon'; particles = [121]";
    let mut run =
        balloon("pressure = 500").force("drag", "rate = 60").input(0.2, "remove", hole).start();
    let width = |run: &Run| (run.at(0) - run.at(265)).length();
    assert_above(width(run.until(0.19)), 0.202);
    assert_near(width(run.until(0.6)), 0.2, 5e-4);
    assert_below((run.at(0).lerp(run.at(265), 0.5) - Point::ZERO).length(), 1e-3);
}
