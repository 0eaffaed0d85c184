//! What a recording says of its run before the first tick.

use std::io;
use std::path::Path;

use sinew_core::{Shape, World};
use sinew_scenes::import::Imports;
use sinew_scenes::{AnyWorld, Scene, SceneError, Simulation};

use super::wire::{self, v1, v2};

pub fn of(simulation: &Simulation) -> io::Result<v2::Manifest> {
    fn objects<const D: usize>(world: &World<D>) -> (u32, Vec<String>, Vec<Option<f64>>) {
        let radius = |shape: &Shape<D>| {
            if let Shape::Sphere { radius, .. } = *shape { Some(radius) } else { None }
        };
        (D as u32, world.model().names.clone(), world.state().shapes.iter().map(radius).collect())
    }
    let (dimension, names, obstacles) = match simulation.world() {
        AnyWorld::Two(world) => objects(world),
        AnyWorld::Three(world) => objects(world),
    };
    let scene = simulation.scene();
    let files = Option::<Vec<_>>::from_iter(
        scene.imports().files().iter().map(|(path, it)| wire::store_import(path, it)),
    );
    let files =
        files.ok_or_else(|| io::Error::other("a file is of a kind that cannot be recorded"))?;
    let (imports, groups) = files.into_iter().flatten().unzip();
    let base = v1::Manifest {
        program: env!("CARGO_PKG_VERSION").to_owned(),
        // Where it was on its maker's disk is nobody else's business.
        label: Path::new(scene.label())
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        text: scene.text().to_owned(),
        overrides: scene
            .overrides()
            .take(scene.overrides().len() - simulation.changes().len())
            .map(str::to_owned)
            .collect(),
        imports,
        dimension,
        rate: simulation.rate(),
        names,
        obstacles,
    };
    Ok(v2::Manifest { base, groups })
}

/// The scene that a `manifest` is of, with its files.
pub fn scene(manifest: &v1::Manifest, imports: Imports) -> Result<Scene, SceneError> {
    let mut scene = Scene::parse(&manifest.label, &manifest.text)?.with_imports(imports);
    manifest.overrides.iter().try_for_each(|assignment| scene.set(assignment))?;
    Ok(scene)
}
