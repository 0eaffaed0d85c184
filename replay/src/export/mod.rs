//! Writes a run to files, in the format that each one's extension names.
//!
//! Frames are spooled as they come, and each format is drafted from the spool at the end. No file is
//! replaced until all of them have been drafted in full.

mod cadence;
mod credits;
mod gif;
mod npz;
mod output;
mod recorded;
mod spool;
pub(crate) mod table;
mod usd;
mod vtk;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use sinew_core::{Executor, Figures, Report};
use sinew_scenes::{AnyWorld, Simulation};

use crate::frame::Frame;
use crate::{RecordingError, destination};
pub use cadence::Cadence;
use credits::Credits;
use output::{Output, Source};
pub use recorded::{Export, Exported};
use spool::Spool;

/// How the name of each format's file ends, after a dot, with what it holds. `####` stands for the
/// number of a frame.
pub const EXPORT_FORMATS: &[(&str, &str)] = &[
    ("usda", "An animated scene for Blender"),
    ("pvd", "VTK frames for ParaView"),
    ("npz", "NumPy arrays of every frame"),
    ("csv", "A table of totals"),
    ("png", "A picture of the last frame"),
    ("svg", "A drawing of the last frame"),
    ("gif", "An animated picture"),
    ("####.png", "A picture of every frame"),
];

/// Bytes gathered before each write, so that system calls cost little beside the copying.
const BUFFER: usize = 1 << 18;

/// Is told each tick that is reached, in every pass over the run, and may cancel.
pub type Progress<'a> = &'a mut dyn FnMut(u64) -> ControlFlow<()>;

/// Why an export failed. No file has been replaced.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// A file cannot be written.
    #[error("cannot export to {}: {cause}", path.display())]
    Writing {
        /// The file, as it was given.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// The recording cannot be read.
    #[error(transparent)]
    Reading(#[from] RecordingError),
    /// The caller asked to stop.
    #[error("the export was cancelled")]
    Cancelled,
}

impl ExportError {
    /// A cancellation travels through the formats inside an `io::Error`, and comes out here.
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| cause.downcast().unwrap_or_else(|cause| Self::Writing { path: path.into(), cause })
    }
}

/// All the files that a run is exported to.
pub struct Exports {
    files: Vec<Output>,
    /// With the file that it lies beside. There is none if there are no files.
    spool: Option<(Spool, PathBuf)>,
    cadence: Cadence,
    executor: Executor,
    /// The ticks of the latest frame that was taken, and of the latest that was offered.
    latest: Option<u64>,
    offered: Option<u64>,
}

impl Exports {
    /// Checks that every path can be written, and touches none of them.
    pub fn open(
        paths: &[PathBuf],
        cadence: Cadence,
        executor: Executor,
    ) -> Result<Self, ExportError> {
        let mut files: Vec<Output> = Vec::new();
        for path in paths {
            let export = Output::open(path).map_err(ExportError::at(path))?;
            if files.iter().any(|earlier| earlier.clashes_with(&export)) {
                return Err(ExportError::at(path)(io::Error::other("it is given twice")));
            }
            files.push(export);
        }
        let beside = |file: &Output| match file.scratch() {
            Ok(scratch) => Ok((Spool::new(scratch), file.path.clone())),
            Err(cause) => Err(ExportError::at(&file.path)(cause)),
        };
        let host = files.iter().find(|file| file.needs_frames()).or(files.first());
        let spool = host.map(beside).transpose()?;
        Ok(Self { files, spool, cadence, executor, latest: None, offered: None })
    }

    /// Whether every file shows just the last frame.
    pub fn need_only_the_end(&self) -> bool {
        !self.files.iter().any(|file| file.needs_frames() || file.needs_figures())
    }

    /// Takes the simulation's state as a frame, if one is due. `report` is of the tick just run.
    pub fn offer(
        &mut self,
        simulation: &mut Simulation,
        report: Option<&Report>,
    ) -> Result<(), ExportError> {
        if let Some(report) = report {
            self.files.iter_mut().for_each(|file| file.note(report));
        }
        if self.is_due(simulation.tick()) { self.take(simulation) } else { Ok(()) }
    }

    /// Takes the simulation's state as a frame, whether or not one is due, unless it has been.
    pub fn take(&mut self, simulation: &mut Simulation) -> Result<(), ExportError> {
        let figures = self.files.iter().any(Output::needs_figures).then(|| simulation.figures());
        match simulation.world() {
            AnyWorld::Two(world) => self.add(Frame::of(world), figures),
            AnyWorld::Three(world) => self.add(Frame::of(world), figures),
        }
    }

    /// Writes the files. The simulation's state must have been [taken](Self::take).
    pub fn save(self, simulation: &Simulation, progress: Progress<'_>) -> Result<(), ExportError> {
        let credits = Credits::of(simulation);
        match simulation.world() {
            AnyWorld::Two(world) => self.write(Frame::of(world), &credits, progress),
            AnyWorld::Three(world) => self.write(Frame::of(world), &credits, progress),
        }
    }

    /// Whether a frame has come due since the last tick that was asked about.
    fn is_due(&mut self, tick: u64) -> bool {
        let first = self.offered.replace(tick).map_or(tick, |before| before + 1);
        (first..=tick).any(|tick| self.cadence.includes(tick))
    }

    fn add<const D: usize>(
        &mut self,
        frame: Frame<D>,
        figures: Option<Figures>,
    ) -> Result<(), ExportError> {
        if self.latest.replace(frame.tick) == Some(frame.tick) {
            return Ok(());
        }
        if let Some((spool, path)) = &mut self.spool
            && self.files.iter().any(Output::needs_frames)
        {
            spool.add(frame).map_err(ExportError::at(path))?;
        }
        let add = |file: &mut Output| file.add(frame, figures).map_err(ExportError::at(&file.path));
        self.files.iter_mut().try_for_each(add)
    }

    fn write<const D: usize>(
        self,
        last: Frame<D>,
        credits: &Credits,
        progress: Progress<'_>,
    ) -> Result<(), ExportError> {
        let Self { mut files, spool, cadence, executor, .. } = self;
        let Some((mut spool, path)) = spool else { return Ok(()) };
        let reel = spool.reel(last, progress).map_err(ExportError::at(&path))?;
        let mut source = Source { reel, credits, cadence, executor };
        let draft =
            |file: &mut Output| file.draft(&mut source).map_err(ExportError::at(&file.path));
        let mut drafts = files.iter_mut().map(draft).collect::<Result<Vec<_>, _>>()?;

        // Frames go first: they are many, so likelier to fail, and they can be taken back.
        let _no_quitting = destination::hold_drafts();
        let mut placed = Vec::new();
        for (file, draft) in files.iter().zip(&mut drafts) {
            let frames = draft.frames.take().map(|frames| frames.publish()).transpose();
            placed.extend(frames.map_err(ExportError::at(&file.path))?);
        }
        for (file, draft) in files.iter().zip(drafts) {
            if let Some((destination, draft)) = file.destination().zip(draft.file) {
                destination.publish(draft).map_err(ExportError::at(&file.path))?;
            }
        }
        placed.into_iter().for_each(|frames| frames.keep());
        Ok(())
    }
}
