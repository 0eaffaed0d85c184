//! What plugins get from Sinew: errors, recordings, and both guarantees.

mod pulley;

use std::path::Path;
use std::process::{Command, Output};

use sinew_core::{Executor, Vector};
use sinew_replay::Recording;
use sinew_scenes::{AnyWorld, Registry, Scene, Simulation};

const GARDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/garden.toml");

const BACKENDS: [&str; 3] = ["projection", "implicit-cg", "impulse"];

fn start(overrides: &[&str]) -> Simulation {
    let mut scene = Scene::open(GARDEN).unwrap();
    overrides.iter().for_each(|assignment| scene.set(assignment).unwrap());
    scene.start(&sinew_garden::registry(), Executor::serial()).unwrap()
}

fn positions(simulation: &Simulation) -> &[Vector<2>] {
    let AnyWorld::Two(world) = simulation.world() else { panic!("the garden is 2D") };
    &world.state().positions
}

fn garden(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_garden")).current_dir(folder).args(arguments).output().unwrap()
}

/// The distance between the tips of the jaws after each tick.
fn gapes(overrides: &[&str]) -> Vec<f64> {
    let mut simulation = start(overrides);
    let gape = |_| {
        simulation.step().unwrap();
        (positions(&simulation)[6] - positions(&simulation)[7]).length()
    };
    (0..120).map(gape).collect()
}

#[test]
fn the_trap_shuts_on_the_seed_and_opens_again() {
    let fed = gapes(&[]);
    assert!(fed[10] > 0.45 && fed[70] < 0.2 && fed[119] > 0.45, "{fed:?}");
    assert!(gapes(&["object.seed.points=[[0.6,1],[0.7,1]]"]).iter().all(|&gape| gape > 0.45));
}

#[test]
fn a_whirl_brings_a_particle_up_to_its_wind() {
    let mut simulation = start(&["gravity=[0,0]", "force[0].grip=2000", "force[0].spin=3"]);
    let arm = |simulation: &Simulation| positions(simulation)[9] - Vector([0.0, 1.0]);
    let before = arm(&simulation);
    (0..30).for_each(|_| drop(simulation.step().unwrap()));
    let (sine, cosine) = libm::sincos(1.5);
    let turned = before * cosine + Vector([-before[1], before[0]]) * sine;
    assert!((arm(&simulation) - turned).length() < 0.02 * before.length());
}

#[test]
fn the_wild_integrator_cannot_make_anything_cross() {
    for backend in BACKENDS {
        for contact in ["solver.rate=60", "solver.contact=[]"] {
            let backend = format!("solver.backend={backend}");
            // Each hurl would cross the whole pot.
            let wild = ["solver.integrator=jitter", "solver.fury=1000", "solver.substeps=4"];
            let mut simulation = start(&[&wild[..], &[&backend, contact]].concat());
            let mut path = 0.0;
            for _ in 0..60 {
                let before = positions(&simulation)[9];
                simulation.step().unwrap();
                simulation.audit().unwrap();
                let is_in_the_pot =
                    |at: &Vector<2>| at[0].abs() < 1.0 && (-0.1..1.5).contains(&at[1]);
                assert!(positions(&simulation)[4..].iter().all(is_in_the_pot));
                path += (positions(&simulation)[9] - before).length();
            }
            assert!(path > 3.0, "the seed has gone only {path} m with {backend} and {contact}");
        }
    }
}

#[test]
fn a_run_records_and_verifies_and_plays_without_the_plugins() {
    let folder = tempfile::tempdir().unwrap();
    let flags = [
        "--set",
        "solver.integrator=jitter",
        "--keyframe-interval",
        "0.4",
        "--record",
        "run.sinew",
    ];
    assert!(garden(folder.path(), &[&["run", GARDEN], &flags[..]].concat()).status.success());
    for tick in ["0", "72"] {
        assert!(
            garden(folder.path(), &["verify", "run.sinew", "--from-tick", tick, "--threads", "3"])
                .status
                .success()
        );
    }

    let (recording, stock) =
        (Recording::open(folder.path().join("run.sinew")).unwrap(), Registry::standard());
    let refusal = recording.seek(60, &stock, Executor::serial()).unwrap_err().to_string();
    assert!(["flytrap", "whirl", "jitter"].iter().all(|name| refusal.contains(name)), "{refusal}");
    let exact = recording.seek(120, &sinew_garden::registry(), Executor::serial()).unwrap();
    let shown = recording.frames_around(120).unwrap().pop().unwrap().positions;
    assert!(
        shown
            .iter()
            .zip(positions(&exact))
            .all(|(shown, exact)| (shown.resized() - *exact).length() < 1e-3)
    );
}

#[test]
fn stock_sinew_names_the_plugin_that_it_lacks() {
    let error =
        Scene::open(GARDEN).unwrap().start(&Registry::standard(), Executor::serial()).unwrap_err();
    assert!(error.to_string().contains("if `flytrap` is a plugin"), "{error}");
}

#[test]
fn the_schema_and_the_errors_know_the_plugins_keys() {
    let schema = String::from_utf8(garden(Path::new("."), &["schema"]).stdout).unwrap();
    assert!(["patience", "spin", "fury"].iter().all(|key| schema.contains(&format!("\"{key}\""))));
    let output = garden(Path::new("."), &["check", GARDEN, "--set", "object.trap.patiense=2"]);
    assert!(String::from_utf8(output.stderr).unwrap().contains("did you mean `patience`"));
}

/// The guide is made of these files.
#[test]
fn the_guide_quotes_this_crate_as_it_is() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let files = [
        "lib",
        "flytrap",
        "pulley",
        "whirl",
        "jitter",
        "bumper",
        "bin/garden",
        "bin/garden-editor",
    ];
    let sources = String::from_iter(files.map(|name| read(&format!("src/{name}.rs"))));
    let guide = read("../plugins.md");
    let quotes = Vec::from_iter(
        guide.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap()),
    );
    assert!(quotes.len() >= 4);
    quotes
        .iter()
        .for_each(|quote| assert!(sources.contains(quote), "not in the example:\n{quote}"));
}
