//! A simulation as bytes, for another process of the same program to go on from. It is no stored format.

use std::io;

use serde::{Deserialize, Serialize};
use sinew_core::Executor;
use sinew_scenes::import::Imports;
use sinew_scenes::{Input, Registry, Revisions, Simulation};

use super::wire::{self, v1, v2};
use super::{RecordingError, manifest};

#[derive(Deserialize, Serialize)]
struct Checkpoint {
    revisions: Revisions,
    manifest: v2::Manifest,
    keyframe: v1::Keyframe,
    traffic: [Vec<v2::Input>; 2],
}

/// It holds the scene with its files, the state, and any commands that wait.
pub fn write(simulation: &Simulation) -> io::Result<Vec<u8>> {
    let changes = simulation.changes().map(str::to_owned).collect();
    Ok(wire::encode(&Checkpoint {
        revisions: simulation.revisions().clone(),
        manifest: manifest::of(simulation)?,
        keyframe: wire::store_snapshot(simulation.snapshot(), changes),
        traffic: simulation.traffic().map(|it| it.iter().filter_map(wire::store_input).collect()),
    }))
}

/// The simulation that was [written](write).
pub fn read(
    bytes: &[u8],
    registry: &Registry,
    executor: Executor,
) -> Result<Simulation, RecordingError> {
    let damaged = |cause: String| RecordingError::damaged(0, cause);
    let Checkpoint { revisions, manifest, keyframe, traffic } =
        wire::decode(bytes).map_err(damaged)?;
    let ours = registry.revisions();
    if let Some((name, theirs)) = revisions.iter().find(|it| ours.get(it.0) != Some(it.1)) {
        return Err(RecordingError::OtherRevisions(format!("{name} {theirs}")));
    }
    let files = wire::load_imports(manifest.base.imports.iter().cloned().zip(manifest.groups))
        .map_err(damaged)?;
    let (scene, (snapshot, changes)) =
        (manifest::scene(&manifest.base, Imports::stored(files)?)?, wire::load_snapshot(keyframe));
    let mut simulation = scene.start(registry, executor)?.restore(&changes, &snapshot)?;
    let [sent, waiting] =
        traffic.map(|it| Result::<Vec<Input>, _>::from_iter(it.into_iter().map(wire::load_input)));
    simulation.restore_traffic([sent.map_err(damaged)?, waiting.map_err(damaged)?]);
    Ok(simulation)
}
