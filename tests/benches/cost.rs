//! Error against cost for each backend, on four scenes whose answers are known. It draws the manual's plot.

#[path = "../engine/validation/axes.rs"]
mod axes;

use std::time::Instant;

use axes::{Axis, COLOURS, grid, page, text};
use sinew_core::Executor;
use sinew_scenes::{Registry, Scene, Simulation};

const PICTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/images/error-against-cost.svg");
const BACKENDS: [&str; 3] = ["projection", "implicit-cg", "impulse"];
const SUBSTEPS: [u32; 5] = [4, 8, 16, 32, 64];
const GRAVITY: f64 = 9.81;

/// Of each run.
const TICKS: u32 = 120;

/// A run is timed up to this often, ...
const REPEATS: u32 = 9;

/// ... but no more once that has taken these seconds.
const PATIENCE: f64 = 0.5;

struct Case {
    title: &'static str,
    /// What the error is a share of.
    measure: &'static str,
    scene: fn() -> String,
    /// From the simulation at its start and at its end.
    error: fn(&mut Simulation, &mut Simulation) -> f64,
}

const CASES: [Case; 4] = [
    Case {
        title: "A rope swings",
        measure: "% of the energy lost",
        scene: rope,
        error: energy_lost,
    },
    Case {
        title: "10 kg bobs on a 20 g cord",
        measure: "% of the travel",
        scene: bob,
        error: bob_astray,
    },
    Case {
        title: "A sheet swings",
        measure: "% of the energy lost",
        scene: sheet,
        error: energy_lost,
    },
    Case {
        title: "100 strands lie in a pile",
        measure: "% of the height lost",
        scene: pile,
        error: height_lost,
    },
];

/// Both that swing are 1 m long and start straight, at 3 across to 4 down.
fn rope() -> String {
    r#"dimension = 2
    object = [{ kind = "strand", points = [[0, 0], [0.6, -0.8]], segments = 40, pins = [0] }]"#
        .to_owned()
}

fn sheet() -> String {
    r#"dimension = 3
    [[object]]
    kind = "cloth"
    corner = [0, 0, 0]
    u = [0, 0, 1]
    v = [0.6, -0.8, 0]
    resolution = [16, 16]
    pins = { box = [[-0.01, -0.01, -1], [0.01, 0.01, 2]] }"#
        .to_owned()
}

/// Each has its centre of mass 0.1 m above where it would hang.
fn energy_lost(start: &mut Simulation, end: &mut Simulation) -> f64 {
    let [first, last] = [start.figures(), end.figures()];
    let swing = first.gravitational_energy.abs() * 0.1 / 0.4;
    let kept = last.kinetic_energy + last.gravitational_energy + last.elastic_energy;
    (first.gravitational_energy - kept).abs() / swing
}

/// The cord has 20 springs of 20 kN/m in a row, and starts unstretched.
fn bob() -> String {
    let points = Vec::from_iter((0..=20).map(|i| format!("[0, {}]", -0.05 * f64::from(i))));
    let springs = (0..20).map(|i| format!("{{ ends = [{i}, {}], stiffness = 20000 }}", i + 1));
    format!(
        "dimension = 2\n[[object]]\nkind = 'network'\npins = [0]\npoints = [{}]\nmass = [{}10]\nsprings = [{}]",
        points.join(", "),
        "0.001, ".repeat(20),
        Vec::from_iter(springs).join(", ")
    )
}

/// The distance from x = (weight / k) (1 − cos ωt) in the plane of x and v / ω. The cord's particle i of 19 adds i/20 of
/// its weight, and the square of that of its inertia.
fn bob_astray(_: &mut Simulation, end: &mut Simulation) -> f64 {
    let (stiffness, weight, inertia) = (1000.0, GRAVITY * 10.0095, 10.006175);
    let (sag, rate) = (weight / stiffness, f64::sqrt(stiffness / inertia));
    let (sine, cosine) = libm::sincos(rate * end.time());
    let (drop, speed) = (-1.0 - end.positions()[41], -end.velocities()[41]);
    libm::hypot(drop / sag - (1.0 - cosine), speed / (sag * rate) - sine) / 2.0
}

/// Five columns of 20 level strands, each 4 mm thick, that start just touching.
fn pile() -> String {
    let strand = |i: u32| {
        let (x, y) = (0.2 * f64::from(i % 5), 0.002 + 0.004 * f64::from(i / 5));
        let points = format!("[[{x}, {y}], [{}, {y}]]", x + 0.15);
        format!(
            "{{ kind = 'strand', points = {points}, segments = 15, radius = 0.002, density = 0.1 }}"
        )
    };
    let strands = Vec::from_iter((0..100).map(strand)).join(", ");
    format!(
        "dimension = 2\nobject = [{strands}, {{ kind = 'plane', point = [0, 0], normal = [0, 1] }}]"
    )
}

fn height_lost(start: &mut Simulation, end: &mut Simulation) -> f64 {
    let [first, last] = [start, end].map(|it| it.figures().gravitational_energy);
    (first - last).abs() / first
}

impl Case {
    /// The milliseconds that a simulated second takes on one thread, and the error in percent. Nothing sleeps.
    fn measure(&self, backend: &str, substeps: Option<u32>) -> [f64; 2] {
        let mut scene = Scene::parse(self.title, &(self.scene)()).expect("it is well formed");
        let keys = [format!("backend={backend}"), "sleep=false".to_owned()];
        for key in keys.into_iter().chain(substeps.map(|count| format!("substeps={count}"))) {
            scene.set(&format!("solver.{key}")).expect("the key exists");
        }
        let mut start =
            scene.start(&Registry::standard(), Executor::serial()).expect("it is valid");
        let (mut end, mut least, began) = (start.clone(), f64::INFINITY, Instant::now());
        for _ in (0..REPEATS).take_while(|_| began.elapsed().as_secs_f64() < PATIENCE) {
            end.reset();
            let clock = Instant::now();
            (0..TICKS).for_each(|_| drop(end.step().expect("it is stable")));
            least = least.min(clock.elapsed().as_secs_f64());
        }
        let point = [1e3 * least / end.time(), 100.0 * (self.error)(&mut start, &mut end)];
        println!("{}, {backend}, {substeps:?}: {:.3} ms, {:.4}%", self.title, point[0], point[1]);
        point
    }

    /// A line for each backend through given substeps, and a ring at its defaults. `corner` is the top left.
    fn draw(&self, [left, top]: [f64; 2]) -> String {
        let settings = || [None].into_iter().chain(SUBSTEPS.map(Some));
        let all =
            BACKENDS.map(|backend| Vec::from_iter(settings().map(|it| self.measure(backend, it))));
        let values = |k: usize| Vec::from_iter(all.iter().flatten().map(|point| point[k]));
        let across = Axis::around(&values(0), true, [left + 70.0, left + 370.0]);
        let up = Axis::around(&values(1), true, [top + 230.0, top + 30.0]);
        let mut svg = grid([&across, &up], ["ms for a simulated second", self.measure]);
        svg += &text(left + 220.0, top + 20.0, "middle", self.title);
        for (points, colour) in all.iter().zip(COLOURS) {
            let places =
                Vec::from_iter(points.iter().map(|it| [across.pixel(it[0]), up.pixel(it[1])]));
            let line = Vec::from_iter(places[1..].iter().map(|[x, y]| format!("{x:.0},{y:.0}")));
            svg +=
                &format!("<polyline points='{}' fill='none' stroke='{colour}'/>\n", line.join(" "));
            svg.extend(places.iter().enumerate().map(|(index, &it)| mark(it, colour, index == 0)));
        }
        svg
    }
}

fn mark([x, y]: [f64; 2], colour: &str, is_default: bool) -> String {
    let (radius, fill) = if is_default { (6, "none") } else { (2, colour) };
    format!(
        "<circle cx='{x:.0}' cy='{y:.0}' r='{radius}' fill='{fill}' stroke='{colour}' stroke-width='2'/>\n"
    )
}

fn main() -> std::io::Result<()> {
    let mut svg = page(780, 600);
    for (case, place) in CASES.iter().zip(0..) {
        svg += &case.draw([390.0 * f64::from(place % 2), 280.0 * f64::from(place / 2)]);
    }
    let keys = BACKENDS.into_iter().zip(COLOURS).chain([("Default settings", "black")]);
    for ((name, colour), place) in keys.zip(0..) {
        let x = 130.0 + 140.0 * f64::from(place);
        svg += &(mark([x, 582.0], colour, place == 3) + &text(x + 12.0, 586.0, "start", name));
    }
    std::fs::write(PICTURE, svg + "</svg>\n")
}
