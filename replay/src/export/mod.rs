//! Writes a run to files, in the format that each one's extension names.
//!
//! Frames are spooled as they come, and each format is drafted from the spool at the end. No file is
//! replaced until all of them have been drafted in full.

mod credits;
mod file;
mod gif;
mod npz;
mod recorded;
mod spool;
pub(crate) mod table;
mod times;
mod usd;
mod vtk;

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use sinew_core::{Executor, Figures, Moment, Probe, Report, Vector};
use sinew_scenes::{AnyWorld, Simulation};

use crate::RecordingError;
use crate::frame::Frame;
use crate::output::{Outputs, hold_drafts};
use credits::Credits;
use file::{ExportFile, Source};
pub use recorded::{Export, Exported};
use spool::Spool;
pub use times::FrameTimes;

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
    /// The frame rate cannot be had.
    #[error("cannot export {fps:?} frames a second; the limit for this run is {most}")]
    FrameRate {
        /// The frames a second that were asked for.
        fps: f64,
        /// The most that there may be.
        most: f64,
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

/// All the files that a run is exported to. As a [`Probe`] it takes the frames inside a tick, and it is
/// [offered](Self::offer) the state after each.
pub struct Exports {
    files: Vec<ExportFile>,
    /// With the file that it lies beside. There is none if there are no files.
    spool: Option<(Spool, PathBuf)>,
    times: FrameTimes,
    executor: Executor,
    /// The time of the latest frame, in seconds.
    latest: Option<f64>,
    /// Whether the last tick had nothing to simulate. The state then keeps the velocities that scripts
    /// ended with, which would blur a collider that has stopped.
    is_still: bool,
    /// What went wrong inside the tick.
    failure: Option<ExportError>,
}

impl Exports {
    /// Checks that every path can be written, and touches none of them.
    pub fn open(
        outputs: &mut Outputs,
        paths: &[PathBuf],
        times: FrameTimes,
        executor: Executor,
    ) -> Result<Self, ExportError> {
        let files = ExportFile::open_all(outputs, paths)?;
        let beside = |file: &ExportFile| match file.scratch() {
            Ok(scratch) => Ok((Spool::new(scratch), file.path.clone())),
            Err(cause) => Err(ExportError::at(&file.path)(cause)),
        };
        let host = files.iter().find(|file| file.needs_frames()).or(files.first());
        let spool = host.map(beside).transpose()?;
        Ok(Self { files, spool, times, executor, latest: None, is_still: false, failure: None })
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
        self.failure.take().map_or(Ok(()), Err)?;
        if let Some(report) = report {
            self.files.iter_mut().for_each(|file| file.note(report));
            self.is_still = report.substeps == 0;
        }
        if self.times.pass(simulation.tick()) { self.take(simulation) } else { Ok(()) }
    }

    /// Takes the simulation's state as a frame, whether or not one is due, unless it has been.
    pub fn take(&mut self, simulation: &mut Simulation) -> Result<(), ExportError> {
        self.failure.take().map_or(Ok(()), Err)?;
        let figures = self.need_figures().then(|| simulation.figures());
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

    fn need_figures(&self) -> bool {
        self.files.iter().any(ExportFile::needs_figures)
    }

    fn add<const D: usize>(
        &mut self,
        frame: Frame<D>,
        figures: Option<Figures>,
    ) -> Result<(), ExportError> {
        if self.latest.replace(frame.time) == Some(frame.time) {
            return Ok(());
        }
        if let Some((spool, path)) = &mut self.spool
            && self.files.iter().any(ExportFile::needs_frames)
        {
            let zeros = self.is_still.then(|| vec![Vector::ZERO; frame.velocities.len()]);
            let velocities = zeros.as_deref().unwrap_or(frame.velocities);
            spool.add(Frame { velocities, ..frame }).map_err(ExportError::at(path))?;
        }
        self.files
            .iter_mut()
            .try_for_each(|file| file.add(frame, figures).map_err(ExportError::at(&file.path)))
    }

    fn write<const D: usize>(
        self,
        last: Frame<D>,
        credits: &Credits,
        progress: Progress<'_>,
    ) -> Result<(), ExportError> {
        let Self { mut files, spool, times, executor, .. } = self;
        let Some((mut spool, path)) = spool else { return Ok(()) };
        let reel = spool.reel(last, progress).map_err(ExportError::at(&path))?;
        let mut source = Source { reel, credits, fps: times.fps, executor };
        let drafts = files.iter_mut().map(|file| file.draft(&mut source));
        let drafts = drafts.collect::<Result<Vec<_>, _>>()?;

        // Frames go first: they are many, so likelier to fail, and they can be taken back.
        let _no_quitting = hold_drafts();
        // A failure undoes the renames as the drafts are dropped, which must be before a quit.
        let mut drafts = drafts;
        for draft in &mut drafts {
            let published = draft.frames.iter_mut().try_for_each(|frames| frames.publish());
            published.map_err(ExportError::at(draft.path))?;
        }
        for draft in &mut drafts {
            if let Some((destination, file)) = &mut draft.file {
                destination.publish(file).map_err(ExportError::at(draft.path))?;
            }
        }
        drafts.into_iter().flat_map(|draft| draft.frames).for_each(|frames| frames.keep());
        Ok(())
    }
}

impl<const D: usize> Probe<D> for Exports {
    fn next_time(&self) -> f64 {
        let is_wanted = self.failure.is_none() && !self.need_only_the_end();
        if is_wanted { self.times.ticks() } else { f64::INFINITY }
    }

    fn take(&mut self, moment: &Moment<'_, D>) {
        self.is_still = moment.is_still;
        let frame = Frame::at(self.times.take(), moment.model, moment.state);
        self.failure = self.add(frame, self.need_figures().then(|| moment.figures())).err();
    }
}
