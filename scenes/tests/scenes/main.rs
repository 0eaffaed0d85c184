//! Tests of the scene format through its public API, and the helpers that they share.

mod animations;
mod bad_input;
mod changes;
mod double_sided;
mod drawing;
mod emitter;
mod files;
mod forces_and_inputs;
mod garments;
mod imports;
mod joints;
mod json_schema;
mod kinds;
mod layout;
mod library;
mod mesh;
mod overrides;
mod plugins;
mod queries;
mod removal;
mod roller;
mod selection;
mod styles;
mod untangling;

use sinew_core::{Executor, World};
use sinew_scenes::{AnyWorld, Registry, Scene, SceneError, Simulation};

const BACKENDS: [&str; 3] = ["projection", "implicit-cg", "impulse"];

/// A good scene whose line numbers the tests rely on: `density` is on line 13.
const ROPE: &str = r#"format = 1
dimension = 2
duration = 0.5

[solver]
backend = "projection"

[[object]]
kind = "strand"
name = "rope"
points = [[0, 1], [1, 1]]
segments = 8
density = 0.1
radius = 0.002
pins = [0]
"#;

fn try_start(text: &str, overrides: &[&str]) -> Result<Simulation, SceneError> {
    let mut scene = Scene::parse("test.toml", text)?;
    overrides.iter().try_for_each(|assignment| scene.set(assignment))?;
    scene.start(&Registry::standard(), Executor::serial())
}

fn start(text: &str) -> Simulation {
    try_start(text, &[]).unwrap()
}

fn start_on(backend: &str, text: &str) -> Simulation {
    try_start(text, &[&format!("solver.backend={backend}")]).unwrap()
}

/// A 2D scene without gravity that begins with one object, whose keys start on line 4.
fn weightless(keys: &str) -> String {
    format!("dimension = 2\ngravity = [0, 0]\n[[object]]\n{keys}\n")
}

/// The text in UTF-16 with a byte order mark, little-endian and big-endian.
fn utf16(text: &str) -> [Vec<u8>; 2] {
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| units().flat_map(bytes).collect())
}

fn flat(simulation: &Simulation) -> &World<2> {
    match simulation.world() {
        AnyWorld::Two(world) => world,
        AnyWorld::Three(_) => panic!("expected a 2D world"),
    }
}

fn spatial(simulation: &Simulation) -> &World<3> {
    match simulation.world() {
        AnyWorld::Three(world) => world,
        AnyWorld::Two(_) => panic!("expected a 3D world"),
    }
}

fn positions(simulation: &Simulation) -> Vec<f64> {
    simulation.positions().to_vec()
}

fn velocities(simulation: &Simulation) -> Vec<f64> {
    simulation.velocities().to_vec()
}

/// Runs so many ticks, auditing each, and returns how often the gate held a particle.
fn run(simulation: &mut Simulation, ticks: u32) -> u64 {
    let tick = |_| {
        let report = simulation.step().unwrap();
        assert_eq!(report.refused, []);
        simulation.audit().unwrap();
        report.held
    };
    (0..ticks).map(tick).sum()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = |(found, expected): (&f64, &f64)| (found - expected).abs() <= tolerance;
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "found {found:?}, expected {expected:?}"
    );
}

/// Checks the line that an error blames, and that its report has each of the `words`.
#[track_caller]
fn assert_blames(error: &SceneError, line: Option<usize>, words: &[&str]) {
    let report = error.to_string();
    assert!(report.starts_with("error: "), "{report}");
    assert_eq!(error.line(), line, "{report}");
    assert!(line.is_none_or(|line| report.contains(&format!(".toml:{line}:"))), "{report}");
    for word in words {
        assert!(report.contains(word), "no {word:?} in\n{report}");
    }
}
