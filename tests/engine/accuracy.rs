//! Measures each backend against closed forms at its default settings, and keeps the table in
//! `docs/backends.md` equal to that. `UPDATE_DOCS=1 cargo test --workspace error_table` rewrites it.

use std::f64::consts::TAU;

use crate::support::{Draft, G, Point, heading, list, peaks, vector, with_backend, xy};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/backends.md");
const MARKS: [&str; 2] = ["<!-- errors -->\n", "<!-- end -->"];

/// Each case gives what it measured over the exact answer.
type Case = (&'static str, fn() -> f64);

const CASES: [Case; 11] = [
    ("Free fall: distance in 1 s", free_fall),
    ("Spring at 10 rad/s, damping ratio 0.1: amplitude after 1 s", damped_spring),
    ("Pendulum of 1 m from 60°: period", pendulum_period),
    ("The same: energy of its swing after 5 s", pendulum_energy),
    ("100 kg on a 200 g rope of springs: stretch", loaded_rope),
    ("Catenary of 24 segments: sag", catenary),
    ("Cantilever of 20 segments, drooping to 0.7 of its length: drop of the tip", cantilever),
    ("Bead on a slope, 2% past its friction angle: distance in 2.5 s", slide),
    ("Bead at 2 m/s on a floor: braking distance", braking),
    ("Ball dropped 1 m, restitution 0.5: height of the bounce", bounce),
    ("Elastic blow on a ball three times as heavy: its speed", blow),
];

fn free_fall() -> f64 {
    -Draft::new(2).bead("ball", Point::ZERO, "").start().until(1.0).at(0)[1] / (0.5 * G)
}

fn damped_spring() -> f64 {
    let spring = "springs = [{ ends = [0, 1], rest = 1, stiffness = 100, damping = 2 }]";
    let keys = format!("points = [(0, 0), (1.1, 0)]; pins = [0]; {spring}");
    let mut run = Draft::weightless(2).object("network", "spring", &keys).start();
    // For x = A e⁻ᵗ cos(ωt + φ) with ω² = 99, this is A e⁻ᵗ.
    let amplitude = |x: f64, v: f64| (x * x + (v + x) * (v + x) / 99.0).sqrt();
    amplitude(run.until(1.0).at(1)[0] - 1.0, run.velocity(1)[0])
        / (amplitude(0.1, 0.0) * libm::exp(-1.0))
}

fn pendulum() -> Draft {
    let points = list([Point::ZERO, heading(-30.0)]);
    let keys = format!("points = {points}; pins = [0]; rods = [{{ ends = [0, 1] }}]");
    Draft::new(2).object("network", "bob", &keys)
}

fn pendulum_period() -> f64 {
    let x = pendulum().start().trace(3.0, |run| run.at(1)[0]);
    let passes = (1..x.len()).filter(|&i| x[i - 1] > 0.0 && x[i] <= 0.0);
    let ticks: Vec<f64> = passes.map(|i| i as f64 - x[i] / (x[i] - x[i - 1])).collect();
    let step = |(a, b): (f64, f64), _| (0.5 * (a + b), (a * b).sqrt());
    (ticks[1] - ticks[0]) / 60.0 / (TAU / G.sqrt() / (0..5).fold((1.0, heading(30.0)[0]), step).0)
}

fn pendulum_energy() -> f64 {
    (pendulum().start().until(5.0).energy() + G) / (0.5 * G)
}

fn loaded_rope() -> f64 {
    let points = list((0..=20).map(|i| xy(0.0, -0.05 * f64::from(i))));
    let springs: String =
        (0..20).map(|i| format!("{{ ends = [{i}, {}], stiffness = 1e6 }},", i + 1)).collect();
    let masses = "0.01, ".repeat(20);
    let keys =
        format!("points = {points}; pins = [0]; mass = [{masses}100]; springs = [{springs}]");
    let mut run =
        Draft::new(2).solver("sleep = false").object("network", "rope", &keys).settling().start();
    (-1.0 - run.until(4.0).at(20)[1]) / ((20.0 * 100.0 + 190.0 * 0.01) * G / 1e6)
}

fn catenary() -> f64 {
    // For a span of 1 m and a length of 1.2 m, 2a·sinh(1 / 2a) = 1.2.
    let a = 0.469_542;
    let points = list([xy(0.0, 0.0), xy(0.5, -0.11_f64.sqrt()), xy(1.0, 0.0)]);
    let keys = format!("points = {points}; segments = 24; pins = [0, -1]");
    let mut run = Draft::new(2).object("strand", "rope", &keys).settling().start();
    run.until(4.0).at(12)[1] / (a * (1.0 - libm::cosh(0.5 / a)))
}

fn cantilever() -> f64 {
    let points = list((0..22).map(|i| xy((f64::from(i) - 0.5) / 20.5, 0.0)));
    let keys = format!("points = {points}; pins = [0, 1]; density = 1; bend = {}", G / 10.0);
    Draft::new(2).object("strand", "beam", &keys).settling().start().until(4.0).at(21)[1] / -0.70020
}

fn slide() -> f64 {
    let normal = xy(0.5, 1.0).direction();
    let slope = format!("point = (0, 0); normal = {}; friction = 0.49", vector(normal));
    let draft = Draft::new(2).bead("bead", normal * 0.01, "friction = 0.49");
    let moved = draft.object("plane", "slope", &slope).start().until(2.5).at(0).across(normal);
    moved.length() / (0.5 * G * (normal[0] - 0.49 * normal[1]) * 2.5 * 2.5)
}

fn braking() -> f64 {
    let draft = Draft::new(2).bead("bead", xy(0.0, 0.01), "velocity = (2, 0)").ground("");
    draft.start().until(1.0).at(0)[0] / (2.0 * 2.0 / (2.0 * 0.3 * G))
}

fn bounce() -> f64 {
    let mut run = Draft::new(2).bead("ball", xy(0.0, 1.01), "restitution = 0.5").ground("").start();
    peaks(&run.trace(1.0, |run| run.at(0)[1] - 0.01))[0] / 0.25
}

fn blow() -> f64 {
    let draft = Draft::weightless(2).bead("cue", Point::ZERO, "velocity = (2, 0); restitution = 1");
    draft.bead("target", xy(0.5, 0.0), "mass = 3").start().until(0.5).velocity(1)[0]
}

#[test]
fn error_table_in_the_docs_is_what_the_backends_give() {
    let mut table =
        "| Case | `projection` | `implicit-cg` | `impulse` |\n|---|--:|--:|--:|\n".to_owned();
    for (case, measure) in CASES {
        table += &format!("| {case} |");
        for backend in ["projection", "implicit-cg", "impulse"] {
            let percent = 100.0 * (with_backend(backend, measure) - 1.0);
            table += &if percent.abs() < 0.005 {
                " 0.00% |".to_owned()
            } else {
                format!(" {percent:+.2}% |")
            };
        }
        table.push('\n');
    }
    let page = std::fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(MARKS[0]).unwrap();
    let (written, after) = rest.split_once(MARKS[1]).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, [before, MARKS[0], &table, MARKS[1], after].concat()).unwrap();
    } else {
        assert!(written == table, "the table should be:\n{table}");
    }
}
