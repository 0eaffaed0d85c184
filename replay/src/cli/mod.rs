//! The command line: picks the command, and turns how it went into a message and an exit status.

mod arguments;
mod console;
mod interrupt;
mod recordings;
mod run;
mod summary;
mod sweep;
mod tape;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use sinew_core::{Executor, Refusal};
use sinew_scenes::{Registry, SceneError, Simulation, builtin_scenes};

use crate::RecordingError;
use crate::export::ExportError;
use crate::frame::Census;
use crate::sweep::SweepError;
use arguments::{Arguments, Command, SceneArguments};
use console::Console;
use run::MAX_TICKS;

/// The exit statuses. Scripts rely on the numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Done = 0,
    Diverged = 1,
    Refused = 2,
    Halted = 3,
    /// `git bisect run` skips a commit that gives this.
    Unjudged = 125,
    /// 128 + SIGINT, as shells report it.
    Interrupted = 130,
}

/// Why a command was not carried out. Each message is ready to print.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error("error: {0}")]
    Threads(#[from] Refusal),
    #[error("error: {0}")]
    Export(#[from] ExportError),
    #[error("error: {0}")]
    Sweep(#[from] SweepError),
    #[error("error: cannot use {0}: {1}")]
    Recording(String, RecordingError),
    #[error("error: cannot record to {}: {}", .0.display(), .1)]
    Record(PathBuf, RecordingError),
    #[error("error: a duration of {0:e} s is past the limit of {MAX_TICKS:e} ticks")]
    TooLong(f64),
    #[error("error: cannot write to standard output: {0}")]
    Output(io::Error),
}

impl Failure {
    fn reading(path: &Path) -> impl FnOnce(RecordingError) -> Self {
        |error| Self::Recording(path.display().to_string(), error)
    }
}

/// Carries out the process's arguments as a `sinew` command, and returns its exit status.
///
/// Scenes may use whatever `registry` holds. Some commands take over Ctrl-C for the rest of the process,
/// so call this once, from `main`.
pub fn command_line(registry: &Registry) -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(usage) => {
            // Help and the version arrive here too. A reader that has gone needs neither.
            let _ = usage.print();
            let status = if usage.use_stderr() { Status::Refused } else { Status::Done };
            return ExitCode::from(status as u8);
        }
    };
    let mut console = Console { out: &mut io::stdout(), err: &mut io::stderr() };
    let outcome = match arguments.command {
        Command::Run(arguments) => run::command(&arguments, registry, &mut console),
        Command::Check(arguments) => check(&arguments, registry, &mut console),
        Command::Scenes => list_scenes(&mut console),
        Command::Schema => console.print(registry.json_schema()).map(|()| Status::Done),
        Command::Sweep(arguments) => sweep::command(&arguments, registry, &mut console),
        Command::Info(arguments) => recordings::info(&arguments, registry, &mut console),
        Command::Verify(arguments) => recordings::verify(&arguments, registry, &mut console),
        Command::Diff(arguments) => recordings::diff(&arguments, registry, &mut console),
        Command::Export(arguments) => recordings::export(&arguments, registry, &mut console),
        Command::Rebase(arguments) => run::rebase(&arguments, registry, &mut console),
    };
    let status = outcome.unwrap_or_else(|failure| {
        console.tell(failure);
        Status::Refused
    });
    ExitCode::from(status as u8)
}

/// Opens the scene, applies the overrides and builds its world.
fn start(
    arguments: &SceneArguments,
    registry: &Registry,
    executor: Executor,
    console: &mut Console,
) -> Result<Simulation, Failure> {
    let simulation = executor.clone().enter(|| arguments.open()?.start(registry, executor))?;
    for warning in simulation.warnings() {
        console.tell(format_args!("warning: {warning}"));
    }
    Ok(simulation)
}

fn check(
    arguments: &SceneArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let simulation = start(arguments, registry, Executor::serial(), console)?;
    let census = Census::of(simulation.world());
    console.print(format_args!(
        "{} is valid: {}D, {}, {} and {}; {} s on the {} backend",
        arguments.scene,
        census.dimension,
        summary::counted(census.names.len() as u64, "object"),
        summary::counted(census.particles as u64, "particle"),
        summary::counted(census.edges as u64, "edge"),
        simulation.duration(),
        simulation.backend(),
    ))?;
    Ok(Status::Done)
}

fn list_scenes(console: &mut Console) -> Result<Status, Failure> {
    let width = builtin_scenes().iter().map(|scene| scene.name.len()).max().unwrap_or(0);
    for scene in builtin_scenes() {
        console.print(format_args!("{:width$}  {}", scene.name, scene.summary))?;
    }
    Ok(Status::Done)
}
