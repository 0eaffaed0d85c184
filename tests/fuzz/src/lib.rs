//! What the fuzz targets share. Any error is a pass; a panic, a hang or a crossing is a failure.

use sinew_core::Executor;
use sinew_scenes::import::Imports;
use sinew_scenes::{Registry, Scene, Simulation};

/// Larger worlds are only loaded, to keep the fuzzer quick.
const MOST_STEPPED: usize = 300;

/// Lays a scene out as the editor does, and then starts and steps it.
pub fn load(scene: &Scene) {
    let registry = Registry::standard();
    let _ = scene.layout(&registry);
    if let Ok(simulation) = scene.start(&registry, Executor::serial()) {
        step(simulation);
    }
}

/// Runs two short ticks under the audit.
pub fn step(mut simulation: Simulation) {
    let is_small = simulation.positions().len() <= MOST_STEPPED * simulation.dimension();
    if is_small && simulation.change("solver.substeps=1").is_ok() {
        for _ in 0..2 {
            let _ = simulation.step();
            simulation.audit().unwrap();
        }
    }
}

/// Loads some `files`, for an object with each of these sets of `keys`.
pub fn import(files: &[(&str, &[u8])], dimension: usize, keys: impl IntoIterator<Item = String>) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let imports = Imports::in_folder(folder.path());
    for keys in keys {
        let text = format!("dimension = {dimension}\nobject = [{{ {keys} }}]");
        load(&Scene::parse("fuzz", &text).unwrap().with_imports(imports.clone()));
    }
}
