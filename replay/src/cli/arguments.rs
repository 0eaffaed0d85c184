//! The grammar of the command line, its help, and the checks that need no scene.

use std::num::NonZero;
use std::path::PathBuf;
use std::thread::available_parallelism;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser};
use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;
use sinew_core::limits::MAX_THREADS;
use sinew_core::{Executor, Refusal};
use sinew_scenes::{Scene, SceneError, builtin_scenes};

use super::sweep::{Axis, Shard};
use crate::Spacing;

const EXAMPLES: &str = "\
Examples:
  sinew scenes
  sinew run spaghetti-factory --export pile.png
  sinew run roller --record roll.sinew
  sinew verify roll.sinew

Exit status:
  0    Done
  1    `verify` or `diff` found a divergence
  2    Bad usage, bad input, or a file that cannot be written
  3    The simulation blew up or failed the audit; what ran is saved
  125  `verify` cannot judge a recording that was made under other solver revisions
  130  Stopped by Ctrl-C, or 143 by SIGTERM and 129 by SIGHUP; what ran is saved";

const RUN_EXAMPLES: &str = "\
Examples:
  sinew run spaghetti-factory --duration 20 --export pile.png
  sinew run bridge.toml --fps 30 --export bridge.npz --json
  sinew run bridge.toml --set solver.substeps=32 --set object.bridge.segments=48 --audit
  sinew run old.sinew --from-tick 120 --set solver.backend=impulse --record new.sinew";

const SWEEP_EXAMPLES: &str = "\
Examples:
  sinew sweep rope-drop --vary solver.backend=projection,impulse --vary solver.rate=60,120 --out drop.csv
  sinew sweep bridge.toml --vary 'gravity=[0,-1.6],[0,-9.8]' --shard 1/2 --out first.csv";

/// Simulates strands, cloth, soft creatures and rigid bodies that never pass through each other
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
    #[command(after_help = "Example:\n  sinew check bridge.toml --backend impulse")]
    Check(SceneArguments),
    /// List the built-in scenes
    Scenes,
    /// Copy a built-in scene to a new file, to start from
    #[command(after_help = "Example:\n  sinew copy rope-bridge bridge.toml")]
    Copy(CopyArguments),
    /// Print a JSON Schema of the scene format, for text editors
    #[command(after_help = "Example:\n  sinew schema > sinew.json")]
    Schema,
    /// Run a scene for every combination of some values, and write a row for each run
    #[command(after_help = SWEEP_EXAMPLES)]
    Sweep(SweepArguments),
    /// Check a recording for damage, and say what is in it
    #[command(after_help = "Example:\n  sinew info run.sinew")]
    Info(InfoArguments),
    /// Run recordings again, and check that every tick has the same bits
    #[command(after_help = "Example:\n  sinew verify first.sinew second.sinew --threads 3")]
    Verify(VerifyArguments),
    /// Find the first tick, object and particle at which two recordings differ
    #[command(after_help = "Example:\n  sinew diff first.sinew second.sinew")]
    Diff(DiffArguments),
    /// Export a recording
    #[command(after_help = "Example:\n  sinew export run.sinew run.gif run.usda --fps 30")]
    Export(ExportArguments),
    /// Run a recording's inputs on this program's solvers, and record that
    #[command(after_help = "Example:\n  sinew rebase old.sinew new.sinew")]
    Rebase(RebaseArguments),
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(sinew completions bash)")]
    Completions {
        /// The shell
        shell: Shell,
    },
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

impl SceneArguments {
    /// The scene, with the overrides.
    pub fn open(&self) -> Result<Scene, SceneError> {
        let mut scene = Scene::open(&self.scene)?;
        self.assignments().try_for_each(|assignment| scene.set(&assignment))?;
        Ok(scene)
    }

    /// Each `KEY=VALUE`, with the backend last so that it wins.
    pub fn assignments(&self) -> impl Iterator<Item = String> {
        self.set
            .iter()
            .cloned()
            .chain(self.backend.iter().map(|name| format!("solver.backend={name}")))
    }
}

#[derive(Debug, Args)]
pub struct CopyArguments {
    /// The built-in scene
    #[arg(value_parser = PossibleValuesParser::new(builtin_scenes().iter().map(|scene| scene.name)))]
    pub name: String,

    /// The file to make. One that exists is never replaced [default: NAME.toml]
    pub file: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct RunArguments {
    #[command(flatten)]
    pub scene: SceneArguments,

    /// Seconds to simulate [default: the scene's duration]
    #[arg(long, value_name = "SECONDS", value_parser = duration, allow_hyphen_values = true)]
    pub duration: Option<f64>,

    #[command(flatten)]
    pub threads: Threads,

    /// Continue the recording that is given as SCENE from this tick; --set and --backend then change it in mid-run [default for a .sinew file: its last]
    #[arg(long, value_name = "TICK", allow_negative_numbers = true)]
    pub from_tick: Option<u64>,

    /// Record the run to a file, such as run.sinew
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,

    #[command(flatten)]
    pub spacing: SpacingArguments,

    /// Write a .usda, .pvd, .npz, .csv, .png, .svg or .gif file, or numbered pictures such as
    /// frames/####.png (repeatable)
    #[arg(long, value_name = "FILE")]
    pub export: Vec<PathBuf>,

    /// Frames to export for each simulated second, each the state at its exact time [default: every tick]
    #[arg(long, value_name = "N", value_parser = positive, allow_hyphen_values = true)]
    pub fps: Option<f64>,

    /// Put the velocity in each cell of a fluid's grid into .npz and .pvd files
    #[arg(long)]
    pub fields: bool,

    /// Check every tick exactly for overlapping edges and triangles, and halt if there are any
    #[arg(long)]
    pub audit: bool,

    /// Time each part of the step, and add that to the summary
    #[arg(long)]
    pub profile: bool,

    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct SweepArguments {
    #[command(flatten)]
    pub scene: SceneArguments,

    /// A key of the scene and the values that it takes, such as solver.rate=60,120 (repeatable)
    #[arg(long, value_name = "KEY=V1,V2,...", required = true)]
    pub vary: Vec<Axis>,

    /// The .csv file to write. Runs that it already has are not made again
    #[arg(long, value_name = "FILE", value_parser = table_file)]
    pub out: PathBuf,

    /// Make only the Kth of N even shares of the runs
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    pub shard: Shard,

    /// Drop whatever the file holds, and start again
    #[arg(long)]
    pub restart: bool,

    /// Seconds to simulate in each run [default: the scene's duration]
    #[arg(long, value_name = "SECONDS", value_parser = duration, allow_hyphen_values = true)]
    pub duration: Option<f64>,

    #[command(flatten)]
    pub threads: Threads,

    /// Check every tick exactly for overlapping edges and triangles, and fail a run that has any
    #[arg(long)]
    pub audit: bool,
}

#[derive(Debug, Args)]
pub struct Threads {
    /// The most threads to use; the result is the same for any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads(), allow_negative_numbers = true)]
    threads: Option<usize>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.threads.unwrap_or_else(cores)
    }

    /// More threads than cores would only wait for each other.
    pub fn executor(&self) -> Result<Executor, Refusal> {
        Executor::new(self.count().min(cores()))
    }
}

fn cores() -> usize {
    available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS)
}

#[derive(Debug, Args)]
pub struct SpacingArguments {
    /// Simulated seconds between a recording's keyframes
    #[arg(long, value_name = "SECONDS", value_parser = positive, allow_hyphen_values = true)]
    #[arg(default_value_t = Spacing::default().keyframe_interval)]
    keyframe_interval: f64,

    /// View frames to record for each simulated second
    #[arg(long, value_name = "N", value_parser = positive, allow_hyphen_values = true)]
    #[arg(default_value_t = Spacing::default().frame_rate)]
    view_fps: f64,
}

impl SpacingArguments {
    pub fn spacing(&self) -> Spacing {
        Spacing { keyframe_interval: self.keyframe_interval, frame_rate: self.view_fps }
    }
}

#[derive(Debug, Args)]
pub struct InfoArguments {
    /// A .sinew file
    pub recording: PathBuf,

    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct VerifyArguments {
    /// .sinew files
    #[arg(required = true)]
    pub recordings: Vec<PathBuf>,

    /// Start from the last keyframe that is not after this tick
    #[arg(long, value_name = "TICK", default_value_t = 0, allow_negative_numbers = true)]
    pub from_tick: u64,

    #[command(flatten)]
    pub threads: Threads,

    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct DiffArguments {
    /// A .sinew file
    pub first: PathBuf,

    /// Another
    pub second: PathBuf,

    #[command(flatten)]
    pub threads: Threads,

    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct ExportArguments {
    /// A .sinew file
    pub recording: PathBuf,

    /// A .usda, .pvd, .npz, .csv, .png, .svg or .gif file, or numbered pictures such as
    /// frames/####.png
    #[arg(required = true)]
    pub files: Vec<PathBuf>,

    /// Frames to export for each simulated second, each the state at its exact time [default: every tick]
    #[arg(long, value_name = "N", value_parser = positive, allow_hyphen_values = true)]
    pub fps: Option<f64>,

    /// Put the velocity in each cell of a fluid's grid into .npz and .pvd files
    #[arg(long)]
    pub fields: bool,

    #[command(flatten)]
    pub threads: Threads,
}

#[derive(Debug, Args)]
pub struct RebaseArguments {
    /// The recording whose scene and inputs are run
    pub old: PathBuf,

    /// The recording to write. It may be the same file
    pub new: PathBuf,

    #[command(flatten)]
    pub spacing: SpacingArguments,

    #[command(flatten)]
    pub threads: Threads,

    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

fn duration(text: &str) -> Result<f64, &'static str> {
    finite(text).filter(|&seconds| seconds >= 0.0).ok_or("expected a number of seconds, 0 or more")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

fn table_file(text: &str) -> Result<PathBuf, &'static str> {
    let is_table =
        |path: &PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv"));
    Some(PathBuf::from(text)).filter(is_table).ok_or("expected a name that ends in .csv")
}

fn threads() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_THREADS as u64)
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
