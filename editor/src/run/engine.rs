//! What every run in the editor is made with.

use std::path::PathBuf;

use sinew_core::{Executor, Overlap};
use sinew_scenes::{Registry, Simulation};

pub struct Engine {
    pub registry: Registry,
    pub executor: Executor,
    /// Judges each state before it is shown.
    pub audit: fn(&Simulation) -> Result<(), Overlap>,
    /// The bytes of memory that a run's recordings may take. Longer ones move to the disk.
    pub memory: usize,
    /// The editor's own folder, for recent files, unsaved work and long recordings.
    pub folder: PathBuf,
}
