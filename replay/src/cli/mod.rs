//! The command line: picks the command, and turns how it went into a message and an exit status.

mod arguments;
mod console;
mod interrupt;
mod recordings;
mod run;
mod scenes;
mod sink;
mod summary;
mod sweep;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use sinew_core::Refusal;
use sinew_export::ExportError;
use sinew_scenes::{Registry, SceneError};

use crate::RecordingError;
use arguments::{Arguments, Command};
use console::Console;
use run::MAX_TICKS;
use sweep::SweepError;

/// The exit statuses. Scripts rely on the numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Done = 0,
    Diverged = 1,
    Refused = 2,
    Halted = 3,
    /// `git bisect run` skips a commit that gives this.
    Unjudged = 125,
    /// These three are 128 plus SIGHUP, SIGINT and SIGTERM, as shells report them.
    HungUp = 129,
    Interrupted = 130,
    Terminated = 143,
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
    #[error("error: cannot copy to {}: {}", .0.display(), .1)]
    Copy(PathBuf, io::Error),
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
/// Scenes may use whatever `registry` holds. Some commands take over Ctrl-C, SIGTERM and SIGHUP for
/// the rest of the process, so call this once, from `main`.
///
/// ```no_run
/// use std::process::ExitCode;
///
/// use sinew_scenes::Registry;
///
/// fn main() -> ExitCode {
///     sinew_replay::command_line(&Registry::standard())
/// }
/// ```
pub fn command_line(registry: &Registry) -> ExitCode {
    ExitCode::from(command_line_with(std::env::args_os().collect(), registry))
}

/// The same with these `arguments`, of which the first is the program's name.
pub fn command_line_with(arguments: Vec<OsString>, registry: &Registry) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(usage) => {
            // Help and the version arrive here too. A reader that has gone needs neither.
            let _ = usage.print();
            let status = if usage.use_stderr() { Status::Refused } else { Status::Done };
            return status as u8;
        }
    };
    let mut console = Console { out: &mut io::stdout(), err: &mut io::stderr() };
    let outcome = match arguments.command {
        Command::Run(arguments) => run::command(&arguments, registry, &mut console),
        Command::Check(arguments) => scenes::check(&arguments, registry, &mut console),
        Command::Scenes => scenes::list(&mut console),
        Command::Copy(arguments) => scenes::copy(arguments, &mut console),
        Command::Completions { shell } => print_completions(shell, &mut console),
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
    status as u8
}

fn print_completions(shell: Shell, console: &mut Console) -> Result<Status, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "sinew", &mut script);
    console.print(String::from_utf8_lossy(&script)).map(|()| Status::Done)
}
