//! The grammar of the command line, its help, and the checks that need no scene.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand};
use sinew_core::limits::MAX_THREADS;

const EXAMPLES: &str = "\
Examples:
  sinew scenes
  sinew run spaghetti-factory --export pile.png
  sinew check bridge.toml

Exit status:
  0    Done
  2    Bad usage, bad input, or an export that cannot be written; no file is touched
  3    The simulation blew up or failed the audit; what ran is saved
  130  Stopped by Ctrl-C; what ran is saved";

const RUN_EXAMPLES: &str = "\
Examples:
  sinew run spaghetti-factory --duration 20 --export pile.png
  sinew run bridge.toml --fps 30 --export bridge.npz --json
  sinew run bridge.toml --set solver.substeps=32 --set object.rope.segments=48 --audit";

/// Simulates particles, springs and strands that never pass through each other
#[derive(Debug, Parser)]
#[command(name = "sinew", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run a scene and summarise what happened
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunArguments),
    /// Load and validate a scene, and run nothing
    Check(SceneArguments),
    /// List the built-in scenes
    Scenes,
}

#[derive(Debug, Args)]
pub struct SceneArguments {
    /// A scene file, or the name of a built-in scene
    pub scene: String,

    /// Use this backend in place of the scene's
    #[arg(long, value_name = "NAME")]
    pub backend: Option<String>,

    /// Override a key of the scene, such as object.rope.segments=48 (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(Debug, Args)]
pub struct RunArguments {
    #[command(flatten)]
    pub scene: SceneArguments,

    /// Seconds to simulate [default: the scene's duration]
    #[arg(long, value_name = "SECONDS", value_parser = duration, allow_hyphen_values = true)]
    pub duration: Option<f64>,

    /// Worker threads; the result is the same for any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads(), allow_negative_numbers = true)]
    pub threads: Option<usize>,

    /// Write the frames to a .npz file, or a picture of the last to a .png file (repeatable)
    #[arg(long, value_name = "FILE")]
    pub export: Vec<PathBuf>,

    /// Frames to export for each simulated second [default: every tick]
    #[arg(long, value_name = "N", value_parser = frame_rate, allow_hyphen_values = true)]
    pub fps: Option<f64>,

    /// Check every tick exactly for overlapping edges, and halt if there are any
    #[arg(long)]
    pub audit: bool,

    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

fn duration(text: &str) -> Result<f64, &'static str> {
    finite(text).filter(|&seconds| seconds >= 0.0).ok_or("expected a number of seconds, 0 or more")
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    finite(text).filter(|&fps| fps > 0.0).ok_or("expected a number above 0")
}

fn threads() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_THREADS as u64)
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
