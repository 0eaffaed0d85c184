//! A plugin's element and contact response, against closed forms.

use sinew_core::Executor;
use sinew_scenes::{AnyWorld, Scene, SceneError, Simulation};

use crate::{BACKENDS, garden, positions};

const ATWOOD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/atwood.toml");
const G: f64 = 9.81;

fn try_start(backend: &str, overrides: &[&str]) -> Result<Simulation, SceneError> {
    let mut scene = Scene::open(ATWOOD)?;
    scene.set(&format!("solver.backend={backend}"))?;
    overrides.iter().try_for_each(|assignment| scene.set(assignment))?;
    scene.start(&sinew_garden::registry(), Executor::serial())
}

/// The heights of the light and the heavy weight after so many more ticks.
fn heights(simulation: &mut Simulation, ticks: u32) -> [f64; 2] {
    (0..ticks).for_each(|_| drop(simulation.step().unwrap()));
    [0, 1].map(|weight| positions(simulation)[weight][1])
}

#[test]
fn two_weights_on_a_cord_accelerate_as_atwood_found() {
    for backend in BACKENDS {
        for solver in ["solver.rate=60", "solver.integrator=verlet", "solver.integrator=xpbd"] {
            let overrides = [solver, "solver.substeps=16"];
            let [light, heavy] = heights(&mut try_start(backend, &overrides).unwrap(), 30);
            let way = 0.5 * G * (3.0 - 1.0) / (3.0 + 1.0) * 0.25;
            assert!((light - 1.0 - way).abs() < 0.005 * way, "{backend}, {solver}: {light}");
            assert!((0.8 - heavy - way).abs() < 0.005 * way, "{backend}, {solver}: {heavy}");
        }
    }
}

#[test]
fn the_cord_goes_slack_when_the_heavy_weight_lands() {
    for backend in BACKENDS {
        let mut simulation = try_start(backend, &[]).unwrap();
        let top = (0..60).map(|_| heights(&mut simulation, 1)[0]).fold(0.0, f64::max);
        // It has risen 0.75 m at g/2, and flies on for half as far.
        assert!((top - (1.75 + 0.375)).abs() < 0.02, "{backend}: {top}");
    }
}

#[test]
fn an_elastic_cord_stretches_and_holds_energy_by_hookes_law() {
    let overrides = ["object.heavy.pins=[0]", "object.wheel.stiffness=200"];
    let schemes = ["rate=60", "integrator=rk4", "integrator=xpbd", "integrator=implicit-euler"];
    for (backend, scheme) in BACKENDS.into_iter().flat_map(|it| schemes.map(|scheme| (it, scheme)))
    {
        let (scheme, drag) = (format!("solver.{scheme}"), "force=[{kind='drag',rate=8}]");
        let mut simulation =
            try_start(backend, &[&overrides[..], &[&scheme, drag]].concat()).unwrap();
        let (sag, expected) = (1.0 - heights(&mut simulation, 180)[0], G / 200.0);
        assert!((sag / expected - 1.0).abs() < 0.01, "{backend}, {scheme}: {sag}");
        let energy = simulation.figures().elastic_energy;
        assert!((energy / (100.0 * expected * expected) - 1.0).abs() < 0.02, "{backend}: {energy}");

        simulation.change("object.wheel.stiffness=100").unwrap();
        let sag = 1.0 - heights(&mut simulation, 180)[0];
        assert!((sag / expected - 2.0).abs() < 0.02, "{backend}, {scheme}: {sag}");
    }
}

#[test]
fn a_cord_to_nothing_is_refused_by_name() {
    let error = try_start("projection", &["object.wheel.to=lead"]).unwrap_err().to_string();
    assert!(error.contains("wheel") && error.contains("no object called \"lead\""), "{error}");
    let error = try_start("projection", &["object.wheel.to=floor"]).unwrap_err().to_string();
    assert!(error.contains("\"floor\" has no particle"), "{error}");
}

#[test]
fn the_bumper_bears_a_weight_and_remembers_its_impulse() {
    for backend in BACKENDS {
        let overrides =
            ["solver.contact=['bumper']", "solver.sleep=false", "object.wheel.length=9"];
        let mut simulation = try_start(backend, &overrides).unwrap();
        let [light, heavy] = heights(&mut simulation, 120);
        assert!(
            (heavy - 0.05).abs() < 1e-3 && (light - 0.15).abs() < 1e-3,
            "{backend}: {light}, {heavy}"
        );
        // The floor has stopped 4 kg for 2 s, and the heavy weight 1 kg.
        let AnyWorld::Two(world) = simulation.world() else { panic!("it is 2D") };
        let total = world.state().warm.memory.table("bumper impulse")[0];
        assert!((total / (5.0 * G * 2.0) - 1.0).abs() < 0.01, "{backend}: {total}");
    }
}

#[test]
fn a_run_with_both_records_and_verifies_from_a_keyframe() {
    for backend in BACKENDS {
        let (folder, backend) = (tempfile::tempdir().unwrap(), format!("solver.backend={backend}"));
        let cut = "input=[{at=1.5,command='remove',object='heavy'}]";
        let sets = [&backend, "solver.contact=['bumper']", cut].map(|it| ["--set", it]);
        let run = ["run", ATWOOD, "--audit", "--keyframe-interval", "0.4", "--record", "run.sinew"];
        assert!(garden(folder.path(), &[&run[..], sets.as_flattened()].concat()).status.success());
        for tick in ["0", "24", "96"] {
            let verify = ["verify", "run.sinew", "--from-tick", tick, "--threads", "3"];
            assert!(garden(folder.path(), &verify).status.success(), "{backend} from {tick}");
        }
    }
}
