//! Runs scenes without a window, and records, replays and exports what happened. This is the `sinew` program.
//!
//! A program with plugins of its own gets the same command line by passing its own registry:
//!
//! ```no_run
//! use std::process::ExitCode;
//!
//! use sinew_scenes::Registry;
//!
//! fn main() -> ExitCode {
//!     sinew_replay::command_line(&Registry::standard())
//! }
//! ```

mod cli;
mod export;
mod fingerprint;
mod frame;
mod markup;
mod output;
mod picture;
mod recording;
mod runner;
mod sweep;

pub use cli::command_line;
pub use export::{EXPORT_FORMATS, Export, ExportError, Exported};
pub use fingerprint::Fingerprint;
pub use frame::Cast;
pub use output::write_file;
pub use picture::Picture;
pub use recording::{Divergence, Recorder, Recording, RecordingError, Spacing, ViewFrame};
