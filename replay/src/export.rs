//! From a recording to files: a copy of it, or exports, which are exact if this program repeats it and
//! otherwise come from its view frames.

use std::io::{self, BufWriter};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use sinew_core::Executor;
use sinew_export::{
    Destination, ExportError, Exports, FrameTimes, LiveExports, Metadata, OnTick, Outputs,
    SampledExports,
};
use sinew_scenes::{Look, Registry};

use crate::{Recording, RecordingError};

/// What to export from a recording.
#[derive(Clone, Debug, Default)]
pub struct Export {
    /// The files to write, each in the format that its extension names.
    pub files: Vec<PathBuf>,
    /// Frames for each simulated second. With `None` every tick is one.
    pub fps: Option<f64>,
    /// The tick to end with. With `None` it is the recording's last.
    pub last: Option<u64>,
    /// Files that must not be replaced, such as the recording's own. Those that it was made from are
    /// always spared.
    pub inputs: Vec<PathBuf>,
    /// The colours and the camera, in place of those of the recorded scene.
    pub look: Option<Look>,
    /// Whether `.npz` and `.pvd` files are to have the velocity in each cell of a fluid's grid.
    pub fields: bool,
}

impl Export {
    /// The existing files that it would replace or delete, earlier frames among them.
    pub fn replaced(&self) -> Result<Vec<PathBuf>, ExportError> {
        let mut outputs = self.outputs();
        let each = self.files.iter().map(|file| sinew_export::replaced_by(&mut outputs, file));
        Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// What may be written, with its inputs spared.
    pub fn outputs(&self) -> Outputs {
        let mut outputs = Outputs::default();
        outputs.spare(self.inputs.iter().cloned());
        outputs
    }
}

/// Where an export's frames came from.
#[derive(Debug)]
pub enum Exported {
    /// The run was repeated bit for bit.
    Exactly,
    /// It could not be, for this reason, so they are the recording's view frames.
    Approximately(RecordingError),
}

/// Why a recording was not exported. No file has been replaced.
#[derive(Debug, thiserror::Error)]
pub enum ExportFailure {
    /// The recording cannot be read.
    #[error(transparent)]
    Reading(#[from] RecordingError),
    /// The files cannot be written, or the caller asked to stop.
    #[error(transparent)]
    Writing(#[from] ExportError),
}

#[doc(hidden)]
impl Recording {
    /// [Writes](Self::write) a copy to `path`. If a file is there, it must be a recording, and it is
    /// replaced only once the copy is whole.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        Self::destination(&mut Outputs::default(), path)?
            .write(|file| self.write(BufWriter::new(file)))
    }

    /// Takes a place to record to. A recording may replace only a recording.
    pub(crate) fn destination(outputs: &mut Outputs, path: &Path) -> io::Result<Destination> {
        outputs.file_if(path, |file| match Self::has_signature(file)? {
            true => Ok(()),
            false => Err(io::Error::other(
                "it is not a recording, and a recording replaces nothing else",
            )),
        })
    }

    /// Has `outputs` spare the files that it was made from.
    pub(crate) fn spare_sources(&self, outputs: &mut Outputs) {
        let contents = self.contents();
        outputs.spare_sources(contents.scene, contents.imports);
    }

    /// What may be written from it, as `export` allows.
    pub fn outputs(&self, export: &Export) -> Outputs {
        let mut outputs = export.outputs();
        self.spare_sources(&mut outputs);
        outputs
    }

    /// Writes the files of `export`. `progress` is told each tick that is reached, in running and
    /// again in writing, and may cancel.
    pub fn export(
        &self,
        export: &Export,
        registry: &Registry,
        executor: Executor,
        mut progress: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Exported, ExportFailure> {
        let (times, outputs) = (FrameTimes::new(self.rate(), export.fps)?, self.outputs(export));
        let open = || {
            let mut exports =
                Exports::open(&mut outputs.clone(), &export.files, times, executor.clone())?;
            (exports.look, exports.fields) = (export.look.clone(), export.fields);
            Ok::<_, ExportError>(exports)
        };
        let last = export.last.map_or(self.ticks(), |last| last.min(self.ticks()));
        match self.export_exactly(open()?, last, registry, executor.clone(), &mut progress) {
            Err(ExportFailure::Reading(
                cause @ (RecordingError::OtherRevisions(_) | RecordingError::NotRepeated(_)),
            )) => {
                self.export_view(open()?, last, registry, &mut progress)?;
                Ok(Exported::Approximately(cause))
            }
            outcome => outcome.map(|()| Exported::Exactly),
        }
    }

    fn export_exactly(
        &self,
        exports: Exports,
        last: u64,
        registry: &Registry,
        executor: Executor,
        progress: OnTick<'_>,
    ) -> Result<(), ExportFailure> {
        let first = if exports.need_only_the_end() { last } else { 0 };
        let mut simulation = self.start_before(first, registry, executor)?;
        let mut exports = LiveExports::joining(exports, &simulation, self.topology());
        for recorded in
            self.digests(simulation.tick()).take((last - simulation.tick()) as usize + 1)
        {
            let recorded = recorded?;
            // If the tick blows up, so did the one recorded, or their hashes will differ.
            let (is_next, inputs) = (simulation.tick() < recorded.tick, self.inputs(recorded.tick));
            let report = is_next.then(|| simulation.replay_probed(inputs, &mut exports).ok());
            if simulation.hash() != recorded.digest.hash {
                return Err(RecordingError::NotRepeated(recorded.tick).into());
            }
            progress(recorded.tick).continue_value().ok_or(ExportError::Cancelled)?;
            exports.offer(&mut simulation, report.flatten().as_ref())?;
        }
        exports.take(&mut simulation)?;
        Ok(exports.save(&mut simulation, progress)?)
    }

    fn export_view(
        &self,
        exports: Exports,
        last: u64,
        registry: &Registry,
        progress: OnTick<'_>,
    ) -> Result<(), ExportFailure> {
        let mut exports = SampledExports::new(exports, self.topology());
        for (index, frame) in self.view_frames().enumerate() {
            let frame = self.frame(frame?);
            if frame.tick > last && index > 0 {
                break;
            }
            progress(frame.tick).continue_value().ok_or(ExportError::Cancelled)?;
            exports.offer(frame)?;
        }
        let rebuilt =
            self.scene().ok().and_then(|scene| scene.start(registry, Executor::serial()).ok());
        let metadata = Metadata::recorded(self.contents().names, self.topology(), rebuilt.as_ref());
        Ok(exports.save(metadata, progress)?)
    }
}
