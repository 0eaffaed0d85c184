//! Runs scenes without a window, and exports what happened. This is the `sinew` program.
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
mod frame;
mod picture;
mod runner;

pub use cli::command_line;
