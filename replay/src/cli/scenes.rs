//! The commands that take a scene and do not run it: `check`, `scenes` and `copy`.

use std::io::{self, Write};

use sinew_core::Executor;
use sinew_export::write_file;
use sinew_frame::Counts;
use sinew_scenes::{Registry, Simulation, builtin_scenes};

use super::arguments::{CopyArguments, SceneArguments};
use super::console::Console;
use super::{Failure, Status, summary};

/// Opens the scene, applies the overrides and builds its world.
pub(super) fn start(
    arguments: &SceneArguments,
    registry: &Registry,
    executor: Executor,
    console: &mut Console,
) -> Result<Simulation, Failure> {
    let simulation = arguments.open()?.start(registry, executor)?;
    for warning in simulation.warnings() {
        console.tell(format_args!("warning: {warning}"));
    }
    Ok(simulation)
}

pub(super) fn check(
    arguments: &SceneArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let simulation = start(arguments, registry, Executor::serial(), console)?;
    let counts = Counts::of(simulation.world());
    console.print(format_args!(
        "{} is valid: {}D, {}, {} and {}; {} s on the {} backend",
        arguments.scene,
        simulation.dimension(),
        summary::counted_parts(simulation.names().len(), counts.bodies, counts.joints),
        summary::counted(counts.particles as u64, "particle"),
        summary::counted(counts.edges as u64, "edge"),
        simulation.duration(),
        simulation.backend(),
    ))?;
    Ok(Status::Done)
}

pub(super) fn list(console: &mut Console) -> Result<Status, Failure> {
    let width = builtin_scenes().iter().map(|scene| scene.name.len()).max().unwrap_or(0);
    for scene in builtin_scenes() {
        console.print(format_args!("{:width$}  {}", scene.name, scene.summary))?;
    }
    Ok(Status::Done)
}

pub(super) fn copy(
    CopyArguments { name, file }: CopyArguments,
    console: &mut Console,
) -> Result<Status, Failure> {
    let scene = builtin_scenes()
        .iter()
        .find(|scene| scene.name == name)
        .expect("clap has checked the name");
    let path = file.unwrap_or_else(|| format!("{name}.toml").into());
    let written = match path.exists() {
        true => Err(io::Error::other("it exists already")),
        false => write_file(&path, |mut file| file.write_all(scene.text.as_bytes())),
    };
    written.map_err(|cause| Failure::Copy(path.clone(), cause))?;
    console.print(format_args!("Copied {name} to {}", path.display())).map(|()| Status::Done)
}
