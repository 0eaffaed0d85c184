//! The scene of each case, and how its quantity is measured.

use std::f64::consts::{PI, TAU};

use super::{Case, theory};
use crate::support::{Blocks, Draft, G, Point, greatest, heading, list, vector, xy};

/// What most cases have.
pub const USUAL: Case = Case {
    name: "",
    axes: ["", ""],
    is_logarithmic: false,
    dimensions: &[2, 3],
    backends: 3,
    samples: &[],
    exact: |x| x,
    measure: |_, x| x,
    bound: 1.0,
};

/// A strip is clamped midway between two pins, or two columns of them. This is the length of each of its
/// other `segments`, as a share of what sticks out.
fn segment(segments: u32) -> f64 {
    1.0 / (f64::from(segments) + 0.5)
}

/// The drop of a cantilever's `tip` over its reach, once drag has brought it to rest.
fn droop(draft: Draft, length: f64, gamma: f64, tip: usize) -> f64 {
    // The first mode of a stiff beam, or that of a hanging chain.
    let frequency = (G / length).sqrt() * (3.516 / gamma.sqrt()).max(1.2);
    let draft = draft.solver("sleep = false").force("drag", &format!("rate = {}", 2.0 * frequency));
    let tip = draft.start().until(12.0 / frequency).at(tip);
    -tip[1] / tip[0]
}

/// A sheet 0.2 m long that sticks out along x, with its other side `across` in so many `rows`. It is as
/// stiff as gives this Γ.
fn plate(gamma: f64, across: Point, rows: u32, keys: &str) -> Draft {
    let (step, bend) = (0.2 * segment(15), 0.2 * G * 0.008 / gamma);
    let pins = Vec::from_iter((0..rows).flat_map(|row| [17 * row, 17 * row + 1]));
    let shape = format!(
        "corner = ({}, 0); u = ({}, 0); v = {}; resolution = [17, {rows}]; pins = {pins:?}",
        -0.5 * step,
        16.0 * step,
        vector(across)
    );
    let material =
        format!("density = 0.2; stretch = 1000; shear = 500; bend = {bend}; radius = 0.001");
    Draft::new(3).object("cloth", "plate", &format!("{shape}; {material}; {keys}"))
}

#[test]
fn cantilever() {
    let measure = |dimension, gamma| {
        let points = list((0..32).map(|i| xy((f64::from(i) - 0.5) * segment(30), 0.0)));
        let keys = format!("points = {points}; pins = [0, 1]; density = 1; bend = {}", G / gamma);
        droop(Draft::new(dimension).object("strand", "beam", &keys), 1.0, gamma, 31)
    };
    let case = Case {
        name: "cantilever",
        axes: ["Γ = weight × L² / EI", "Drop of the tip / its reach"],
        is_logarithmic: true,
        samples: &[0.3, 1.0, 3.0, 10.0, 30.0, 100.0],
        exact: theory::cantilever,
        measure,
        ..USUAL
    };
    case.validate();
}

#[test]
fn plate_cantilever() {
    let case = Case {
        name: "plate-cantilever",
        axes: ["Γ = weight per width × L² / D", "Drop of the tip / its reach"],
        is_logarithmic: true,
        dimensions: &[3],
        samples: &[1.0, 3.0, 10.0, 30.0],
        exact: theory::cantilever,
        measure: |_, gamma| droop(plate(gamma, [0.0, 0.0, 0.052].into(), 5, ""), 0.2, gamma, 50),
        bound: 3.0,
        ..USUAL
    };
    case.validate();
}

#[test]
fn solid_cantilever() {
    let measure = |_, gamma: f64| {
        let beam = Blocks::brick([1.0, 0.02, 0.02], [25, 1, 1]).moved(|at| at - xy(0.0, 0.01));
        let [root, tip] = [0.0, 1.0].map(|x| beam.those(|at| at[0] == x));
        let filling = format!("young = {:e}, density = 1000", 12_000.0 * G / (gamma * 0.0004));
        let frequency = G.sqrt() * (3.516 / gamma.sqrt()).max(1.2);
        let draft = Draft::new(3).solid("beam", &beam, &filling, &format!("pins = {root:?}"));
        let mut run = draft.force("drag", &format!("rate = {}", 2.0 * frequency)).start();
        run.until(12.0 / frequency);
        let tip = tip.iter().fold(Point::ZERO, |sum, &i| sum + run.at(i));
        -tip[1] / tip[0]
    };
    let case = Case {
        name: "solid-cantilever",
        axes: ["Γ = weight × L² / EI", "Drop of the tip / its reach"],
        is_logarithmic: true,
        dimensions: &[3],
        samples: &[0.3, 1.0, 3.0, 10.0, 30.0],
        exact: theory::cantilever,
        measure,
        bound: 2.0,
        ..USUAL
    };
    case.validate();
}

/// How far a strip 1 m long has been pressed down when its foot has slid by 1 mm.
fn pressed_until_it_slips(dimension: usize, friction: f64) -> f64 {
    // It starts in the first mode of a strut, with its foot at 0.4 radians.
    let (step, root) = (segment(30), 4.4934);
    let mut points = vec![Point::ZERO];
    for i in 0..31 {
        let (sine, cosine) = libm::sincos(root * step * f64::from(i));
        let angle = 0.4 / 5.6 * (1.0 - cosine - root * sine);
        points.push(points[points.len() - 1] + heading(angle.to_degrees() - 90.0) * step);
    }
    let foot = points[31] - xy(0.0, 0.005);
    let press = "motion = [{ at = 0, offset = (0, 0) }, { at = 6, offset = (0, -0.3) }]";
    let points = list(points.into_iter().map(|point| point - foot));
    let mut run = Draft::weightless(dimension)
        .object(
            "strand",
            "strip",
            &format!("points = {points}; pins = [0, 1]; bend = 1; friction = 1; {press}"),
        )
        // Its foot is held until the shock of its release has passed, so that it stays under the clamp.
        .ground("friction = 1")
        .input(0.2, "set", &format!("value = 'object.ground.friction={}'", friction * friction))
        .force("drag", "rate = 20")
        .start();
    let start = run.until(0.2).at(31);
    while (run.at(31) - start).across(Point::axis(1)).length() < 0.001
        && run.simulation.tick() < 360
    {
        run.tick();
    }
    1.0 - (run.at(1)[1] + 0.5 * step - run.at(31)[1])
}

#[test]
fn stick_slip() {
    let case = Case {
        name: "stick-slip",
        axes: ["Friction μ", "Pressed down / L, when it slips"],
        samples: &[0.15, 0.2, 0.25, 0.3],
        exact: theory::slip,
        measure: pressed_until_it_slips,
        bound: 5.0,
        ..USUAL
    };
    case.validate();
}

/// The square of the rate at which a nudge would grow with no `drag`, from its sizes 0.3 s apart. That is nearly linear in the load.
fn undamped_growth([early, late]: [f64; 2], drag: f64) -> f64 {
    let rate = libm::log(late / early) / 0.3;
    rate * (rate + drag)
}

/// The Γ at which a nudge stops dying away, between those of a run on either side of it.
fn buckling_load(_: usize, width: f64) -> f64 {
    let growth = |gamma: f64| {
        let rows = (width / segment(15)).round() as u32 + 1;
        let draft = plate(gamma, xy(0.0, 0.2 * width), rows, "velocity = (0, 0, 1e-4)");
        let mut run = draft.solver("sleep = false").force("drag", "rate = 20").start();
        undamped_growth([0.6, 0.9].map(|time| run.until(time).at(16)[2].abs()), 20.0)
    };
    let [low, high] = [0.85, 1.15].map(|share| share * theory::lateral_buckling(width));
    let [below, above] = [low, high].map(growth);
    1.0 / (1.0 / low + (1.0 / high - 1.0 / low) * below / (below - above))
}

#[test]
fn lateral_buckling() {
    let case = Case {
        name: "lateral-buckling",
        axes: ["Width / L", "Γ at which it buckles"],
        dimensions: &[3],
        samples: &[0.2, 0.3, 0.4],
        exact: theory::lateral_buckling,
        measure: buckling_load,
        bound: 10.0,
        ..USUAL
    };
    case.validate();
}

/// The same for a rod that is curved at rest to a radius of 1 cm, and hangs from an upright clamp.
fn coiling_load(_: usize, length: f64) -> f64 {
    let segments = (5.0 * length) as u32;
    let (step, tip) = (length * segment(segments), segments as usize + 1);
    // Its turns lie a hair apart, which is also the nudge.
    let point = |k: u32| {
        let angle = (f64::from(k) - 0.5) * step;
        heading(-angle.to_degrees()) * 0.01 + Point::axis(2) * (1e-6 * angle)
    };
    let points = list((0..=segments + 1).map(point));
    let growth = |ratio: f64| {
        let bend = 0.01 * G * libm::pow(0.01 / ratio, 3.0);
        let material =
            format!("density = 0.01; bend = {bend}; twist = {}; radius = 1e-6", bend / 1.5);
        let mut run = Draft::new(3)
            // More weight first pulls out its loops.
            .gravity(xy(0.0, -5.0 * G))
            .object(
                "strand",
                "rod",
                &format!("points = {points}; pins = [0, 1]; rest = 'drawn'; {material}"),
            )
            .solver("sleep = false")
            .force("drag", "rate = 60")
            .input(2.0, "gravity", &format!("value = (0, {})", -G))
            .start();
        undamped_growth([5.0, 5.3].map(|time| run.until(time).velocity(tip)[2].abs()), 60.0)
    };
    let [low, high] = [0.98, 1.02].map(|share| share * theory::bend_twist(length));
    let [below, above] = [low, high].map(growth);
    assert!(below > 0.0 && above < 0.0, "{below} and {above} at {length}");
    low + (high - low) * below / (below - above)
}

#[test]
fn bend_twist() {
    let case = Case {
        name: "bend-twist",
        axes: ["L / R", "R / (EI / weight)^⅓ at which it coils"],
        dimensions: &[3],
        samples: &[6.5, 8.0, 10.0],
        exact: theory::bend_twist,
        measure: coiling_load,
        ..USUAL
    };
    case.validate();
}

#[test]
fn pendulum() {
    let measure = |dimension, degrees: f64| {
        let points = list([Point::ZERO, heading(degrees - 90.0)]);
        let keys = format!("points = {points}; pins = [0]; rods = [{{ ends = [0, 1] }}]");
        let mut run = Draft::new(dimension).object("network", "bob", &keys).start();
        let x = run.trace(5.0, |run| run.at(1)[0]);
        let passes = (1..x.len()).filter(|&i| x[i - 1] > 0.0 && x[i] <= 0.0);
        let ticks = Vec::from_iter(passes.map(|i| i as f64 - x[i] / (x[i] - x[i - 1])));
        (ticks[1] - ticks[0]) / 60.0
    };
    // By the arithmetic-geometric mean.
    let exact = |degrees: f64| {
        let step = |(a, b): (f64, f64), _| (0.5 * (a + b), (a * b).sqrt());
        TAU / G.sqrt() / (0..8).fold((1.0, heading(0.5 * degrees)[0]), step).0
    };
    let (axes, samples) =
        (["Amplitude, in degrees", "Period, in seconds"], &[10.0, 45.0, 80.0, 115.0]);
    Case { name: "pendulum", axes, samples, exact, measure, ..USUAL }.validate();
}

#[test]
fn catenary() {
    let measure = |dimension, length: f64| {
        let points =
            list([xy(0.0, 0.0), xy(0.5, -0.5 * (length * length - 1.0).sqrt()), xy(1.0, 0.0)]);
        let keys = format!("points = {points}; segments = 40; pins = [0, -1]");
        -Draft::new(dimension).object("strand", "rope", &keys).settling().start().until(3.0).at(20)
            [1]
    };
    let exact = |length: f64| {
        let a = theory::bisect(0.1, 10.0, |a| 2.0 * a * libm::sinh(0.5 / a) - length);
        a * (libm::cosh(0.5 / a) - 1.0)
    };
    let (axes, samples) = (["Length / span", "Sag / span"], &[1.05, 1.3, 1.6, 2.0]);
    Case { name: "catenary", axes, samples, exact, measure, bound: 0.2, ..USUAL }.validate();
}

#[test]
fn slope() {
    let measure = |dimension, degrees: f64| {
        let normal = heading(90.0 - degrees);
        let slope = format!("point = (0, 0); normal = {}; friction = 0.5", vector(normal));
        let draft = Draft::new(dimension).bead("bead", normal * 0.01, "friction = 0.5");
        draft.object("plane", "slope", &slope).start().until(2.0).at(0).across(normal).length()
    };
    let exact = |degrees: f64| 2.0 * G * heading(degrees).dot(xy(-0.5, 1.0));
    let (axes, samples) = (["Slope, in degrees", "Metres in 2 s"], &[27.0, 35.0, 50.0, 70.0]);
    Case { name: "slope", axes, samples, exact, measure, ..USUAL }.validate();
}

#[test]
fn bounce() {
    let measure = |dimension, restitution: f64| {
        let draft = Draft::new(dimension).bead(
            "ball",
            xy(0.0, 1.01),
            &format!("restitution = {restitution}"),
        );
        let fall = (2.0 / G).sqrt();
        let mut run = draft.ground("").start();
        let y = run
            .until(fall + 0.02)
            .trace(fall * (1.0 + 2.0 * restitution), |run| run.at(0)[1] - 0.01);
        // The top of the parabola through the three highest ticks.
        let top = greatest(y.iter().copied());
        let around = y.windows(3).find(|around| around[1] == top).expect("it rose and fell");
        let (slope, curve) = (0.5 * (around[2] - around[0]), 2.0 * top - around[0] - around[2]);
        top + 0.5 * slope * slope / curve
    };
    let (axes, samples) =
        (["Restitution", "Height of the bounce / that of the drop"], &[0.2, 0.4, 0.6, 0.8, 1.0]);
    Case { name: "bounce", axes, samples, exact: |e| e * e, measure, bound: 0.2, ..USUAL }
        .validate();
}

#[test]
fn terminal_speed() {
    let measure = |dimension, density: f64| {
        // This disc has as much volume for its drag as a ball of 5 mm.
        let radius = if dimension == 2 { 0.04 / (3.0 * 0.39 * PI) } else { 0.005 };
        let volume = PI * radius * radius * if dimension == 2 { 1.0 } else { 4.0 / 3.0 * radius };
        let keys = format!("points = [(0, 0)]; radius = {radius}; mass = {}", density * volume);
        let draft = Draft::new(dimension).object("network", "ball", &keys);
        draft.force("fluid", "buoyancy = true").start().until(1.0).velocity(0)[1]
    };
    let exact =
        |density: f64| (8.0 / 3.0 * 0.005 * G * (1.0 - density / 1000.0) / (0.39 * 1.2)).sqrt();
    let (axes, samples) = (["Density, in kg/m³", "Speed, in m/s"], &[1.2, 200.0, 500.0, 800.0]);
    Case { name: "terminal-speed", axes, samples, exact, measure, bound: 0.1, ..USUAL }.validate();
}
