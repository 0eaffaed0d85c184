//! The desktop editor: builds a scene, runs it, and scrubs through the run. This is the
//! `sinew-editor` program.
//!
//! A program with plugins of its own gets the same editor by passing its own registry. Their kinds
//! can then be placed, and their keys appear in the inspector.
//!
//! ```no_run
//! use std::process::ExitCode;
//!
//! use sinew_scenes::Registry;
//!
//! fn main() -> ExitCode {
//!     sinew_editor::command_line(Registry::standard())
//! }
//! ```

// Each module uses only those above it, and a test keeps it so.

mod platform;

mod document;

mod run;

mod viewport;

mod tools;

mod session;

mod ui;

#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread::available_parallelism;

use clap::Parser;
use sinew_core::Executor;
use sinew_core::limits::MAX_THREADS;
use sinew_scenes::{Registry, Simulation};

use crate::platform::{prompt, window};
use crate::run::Engine;
use crate::ui::app::Editor;

const EXAMPLES: &str = "\
Examples:
  sinew-editor
  sinew-editor walker
  sinew-editor run.sinew";

/// Builds, runs and replays Sinew scenes in a window.
#[derive(Parser)]
#[command(name = "sinew-editor", version, after_help = EXAMPLES)]
struct Arguments {
    /// A scene file, the name of a built-in scene, or a recording. Left out, it shows the gallery
    file: Option<PathBuf>,

    /// Threads for the simulation. They change no result [default: all cores but one]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,

    /// Memory for a run's recording. A longer one moves to the disk
    #[arg(long, value_name = "MIB", default_value_t = 256)]
    memory: u32,
}

/// Opens the editor as the process's arguments ask, and returns its exit status once it is closed.
///
/// Scenes may use whatever `registry` holds. Call this once, from `main`.
pub fn command_line(registry: Registry) -> ExitCode {
    match open(Arguments::parse(), registry) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}

fn open(Arguments { file, threads, memory }: Arguments, registry: Registry) -> Result<(), String> {
    let spare_cores =
        available_parallelism().map_or(1, |cores| (cores.get() - 1).clamp(1, MAX_THREADS));
    let engine = Engine {
        registry,
        executor: Executor::new(threads.unwrap_or(spare_cores))
            .map_err(|refusal| refusal.message)?,
        audit: Simulation::audit,
        memory: (memory as usize).saturating_mul(1 << 20),
        folder: dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("sinew"),
    };
    let create: eframe::AppCreator<'_> = Box::new(|creation| {
        Ok(Box::new(Editor::new(creation, engine, file, Some(prompt::system_dialog))))
    });
    eframe::run_native("Sinew", window::options(), create)
        .map_err(|error| format!("cannot open a window: {error}"))
}
