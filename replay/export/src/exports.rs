//! All the files that one run is exported to. They take frames, and are put in place together.

use std::ops::ControlFlow;
use std::path::PathBuf;

use sinew_core::{Executor, Figures, Report, Rotation};
use sinew_frame::{Frame, TopologyLog};
use sinew_scenes::Look;

use crate::cache::FrameCache;
use crate::file::{ExportFile, Source};
use crate::output::{Outputs, hold_drafts};
use crate::{ExportError, FrameTimes, Gauges, Metadata};

/// Is told each tick that is reached, in every pass over the run, and may cancel.
pub type OnTick<'a> = &'a mut dyn FnMut(u64) -> ControlFlow<()>;

/// It is fed by [`LiveExports`](crate::LiveExports) or [`SampledExports`](crate::SampledExports).
pub struct Exports {
    files: Vec<ExportFile>,
    /// With the file that it lies beside. There is none if there are no files.
    cache: Option<(FrameCache, PathBuf)>,
    pub(crate) times: FrameTimes,
    executor: Executor,
    /// The time of the latest frame, in seconds.
    latest: Option<f64>,
    /// The rotation of each rigid body at the start of the run. Unless it is given, it is that of the first frame.
    pub(crate) starts: Option<Vec<Rotation>>,
    /// The colours and the camera, in place of the scene's.
    pub look: Option<Look>,
    /// Whether `.npz` and `.pvd` files are to have the velocity in each cell of a fluid's grid.
    pub fields: bool,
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
            Ok(scratch) => Ok((FrameCache::new(scratch), file.path.clone())),
            Err(cause) => Err(ExportError::at(&file.path)(cause)),
        };
        let host = files.iter().find(|file| file.needs_frames()).or(files.first());
        let cache = host.map(beside).transpose()?;
        Ok(Self {
            files,
            cache,
            times,
            executor,
            latest: None,
            starts: None,
            look: None,
            fields: false,
        })
    }

    /// Whether every file shows just the last frame.
    pub fn need_only_the_end(&self) -> bool {
        !self.files.iter().any(|file| file.needs_frames() || file.needs_figures())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(crate) fn need_loads(&self) -> bool {
        self.files.iter().any(ExportFile::needs_loads)
    }

    pub(crate) fn need_figures(&self) -> bool {
        self.files.iter().any(ExportFile::needs_figures)
    }

    /// Gives the tables their columns for single things. It must come before any frame.
    pub(crate) fn measure(&mut self, gauges: &Gauges) {
        self.files.iter_mut().for_each(|file| file.measure(gauges));
    }

    /// Takes in what a tick reported.
    pub(crate) fn note(&mut self, report: &Report) {
        self.files.iter_mut().for_each(|file| file.note(report));
    }

    /// Takes a frame, unless it has that one.
    pub(crate) fn add(
        &mut self,
        frame: &Frame,
        topology: &TopologyLog,
        figures: Option<Figures>,
    ) -> Result<(), ExportError> {
        if self.latest.replace(frame.time) == Some(frame.time) {
            return Ok(());
        }
        self.starts.get_or_insert_with(|| frame.bodies.iter().map(|it| it.rotation).collect());
        if let Some((cache, path)) = &mut self.cache
            && self.files.iter().any(ExportFile::needs_frames)
        {
            cache.add(frame, topology).map_err(ExportError::at(path))?;
        }
        self.files.iter_mut().try_for_each(|file| {
            file.add(frame, topology, figures).map_err(ExportError::at(&file.path))
        })
    }

    /// Writes the files. `last` is the last frame that was added.
    pub(crate) fn write(
        self,
        last: &Frame,
        topology: &TopologyLog,
        mut metadata: Metadata,
        progress: OnTick<'_>,
    ) -> Result<(), ExportError> {
        let Self { mut files, cache, times, executor, starts, look, .. } = self;
        metadata.look = look.unwrap_or(metadata.look);
        let metadata = &metadata;
        let Some((mut cache, path)) = cache else { return Ok(()) };
        let frames = cache.reader(last, progress).map_err(ExportError::at(&path))?;
        let starts = starts.unwrap_or_default();
        let mut source = Source { frames, topology, metadata, starts, fps: times.fps, executor };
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
