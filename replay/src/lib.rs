//! Records runs of Sinew, and plays, verifies and compares them. See [`Recorder`] and [`Recording`].
//!
//! With the feature `cli`, which is on by default, this is also the `sinew` program. A program with plugins
//! of its own gets the same command line by passing its registry to `command_line`.
// The run loop and the index keep a few figures that only the command line reads.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

#[cfg(doctest)]
#[doc = include_str!("../../docs/recordings.md")]
mod manual {}

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "export")]
mod export;
mod fingerprint;
mod recording;
mod runner;

#[cfg(feature = "cli")]
pub use cli::command_line;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::command_line_with;
#[cfg(feature = "export")]
#[doc(hidden)]
pub use export::{Export, ExportFailure, Exported};
pub use fingerprint::Fingerprint;
#[doc(hidden)]
pub use recording::checkpoint;
pub use recording::{Divergence, Recorder, Recording, RecordingError, Spacing, ViewFrame};
