//! The cases of a fluid that has a grid.

use std::f64::consts::{PI, TAU};

use sinew_core::Vector;

use super::Case;
use super::cases::USUAL;
use crate::support::{Draft, Run, greatest, xy};

/// The mean force on the first object in each tick up to a `time`.
fn forces(run: &mut Run, time: f64) -> Vec<Vector<3>> {
    run.simulation.average_loads(true);
    run.trace(time, |run| run.simulation.loads().fluids[0])
}

#[test]
fn taylor_green() {
    let measure = |dimension: usize, time| {
        let draft = Draft::weightless(dimension).water(
            Vector([1.0, 1.0, 0.125]),
            1.0 / 32.0,
            "periodic",
            "viscosity = 20",
        );
        let mut run = draft.start();
        let mut snapshot = run.until(1.0 / 60.0).simulation.snapshot();
        let table = snapshot.fields.iter_mut().find(|it| it.name == "force 0: velocity").unwrap();
        let layers = [1, 4][dimension - 2];
        let face = |part: usize, index: usize| {
            let (x, y) = (index % (33 - part), index / (33 - part) % (32 + part));
            let [x, y] = [x as f64 + 0.5 * part as f64, y as f64 + 0.5 - 0.5 * part as f64]
                .map(|it| libm::sincos(TAU * it / 32.0));
            [x.0 * y.1, -x.1 * y.0][part]
        };
        let faces =
            (0..2).flat_map(|part| (0..33 * 32 * layers).map(move |index| face(part, index)));
        table.values.iter_mut().zip(faces).for_each(|(value, face)| *value = face);
        run.simulation = draft.start().simulation.restore(&[], &snapshot).unwrap();
        let speed =
            |run: &Run| greatest(run.simulation.fluid_velocities().iter().map(|it| it.length()));
        let start = speed(&run);
        speed(run.until(time + 1.0 / 60.0)) / start
    };
    let case = Case {
        name: "taylor-green",
        axes: ["Time, s", "Greatest speed, m/s"],
        backends: 1,
        samples: &[0.1, 0.3, 0.6, 1.0, 1.5],
        exact: |time| libm::exp(-8.0 * PI * PI * 0.02 * time),
        measure,
        ..USUAL
    };
    case.validate();
}

#[test]
fn cylinder_in_a_channel() {
    let measure = |_, rows: f64| {
        let draft =
            Draft::weightless(2).object("sphere", "cylinder", "center = (0.2, 0.2); radius = 0.05");
        let mut run = draft
            .water(xy(2.2, 0.41), 0.41 / rows, "channel", "viscosity = 1; flow = (0.2, 0)")
            .start();
        forces(&mut run, 5.0).last().unwrap()[0] / (0.5 * 1000.0 * 0.04 * 0.1)
    };
    let case = Case {
        name: "cylinder-in-a-channel",
        axes: ["Cells across the channel", "Drag coefficient"],
        dimensions: &[2],
        backends: 1,
        samples: &[35.0, 41.0, 56.0],
        exact: |_| 5.5795,
        measure,
        ..USUAL
    };
    case.validate();
}

#[test]
fn shedding() {
    let measure = |_, reynolds: f64| {
        // A jog at the start sets it off sooner.
        let keys =
            "center = (0.8, 1); radius = 0.05; motion = [{}, { at = 0.4, offset = (0, 0.04) }]";
        let water = format!("viscosity = {}; flow = (1, 0)", 100.0 / reynolds);
        let mut run = Draft::weightless(2)
            .object("sphere", "cylinder", keys)
            .water(xy(2.0, 2.0), 0.0125, "tunnel", &water)
            .start();
        let lifts = Vec::from_iter(forces(run.until(6.0), 9.0).iter().map(|it| it[1]));
        let falls = lifts.windows(2).zip(0..).filter(|(pair, _)| pair[0] > 0.0 && pair[1] <= 0.0);
        let times = Vec::from_iter(
            falls.map(|(pair, tick)| (f64::from(tick) + pair[0] / (pair[0] - pair[1])) / 60.0),
        );
        0.1 * (times.len() - 1) as f64 / (times[times.len() - 1] - times[0])
    };
    let case = Case {
        name: "shedding",
        axes: ["Reynolds number", "Strouhal number"],
        dimensions: &[2],
        backends: 1,
        samples: &[70.0, 100.0, 130.0],
        exact: |reynolds| 0.2665 - 1.018 / reynolds.sqrt(),
        measure,
        bound: 5.0,
        ..USUAL
    };
    case.validate();
}

/// How far a scallop's hinge goes back as it opens in so many seconds, over how far it went as it shut in one.
fn way_back(viscosity: f64, opening: f64) -> f64 {
    let keys = "points = [(0.24, 0.29), (0.15, 0.24), (0.33, 0.24)]; mass = 0.2; radius = 0.001; \
        rods = [{ ends = [0, 1] }, { ends = [0, 2] }]; springs = [{ ends = [1, 2], stiffness = 1e6, collide = false }]";
    let draft = Draft::weightless(2).object("network", "scallop", keys);
    let mut run =
        draft.water(xy(0.48, 0.48), 0.02, "walls", &format!("viscosity = {viscosity}")).start();
    let mut stroke = |seconds: f64, [from, to]: [f64; 2]| {
        let (start, ticks) = (run.at(0)[1], (60.0 * seconds) as u32);
        for tick in 1..=ticks + 30 {
            let share = 0.5 - 0.5 * libm::cos(PI * f64::from(tick.min(ticks)) / f64::from(ticks));
            run.simulation.set_rest_length(0, from + (to - from) * share).unwrap();
            run.tick();
        }
        run.at(0)[1] - start
    };
    let out = stroke(1.0, [0.18, 0.1]);
    assert!(out > 0.01, "it has hardly moved: {out}");
    -stroke(opening, [0.1, 0.18]) / out
}

#[test]
fn scallop() {
    let case = Case {
        name: "scallop",
        axes: ["Time to open / time to shut", "Way back / way out"],
        dimensions: &[2],
        samples: &[0.5, 2.0, 4.0],
        exact: |_| 1.0,
        measure: |_, opening| way_back(100.0, opening),
        bound: 2.0,
        ..USUAL
    };
    case.validate();
    assert!(way_back(0.001, 4.0) < 0.8, "in water the same stroke must swim");
}
