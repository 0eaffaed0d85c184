//! Exports a recording: exactly if this program repeats it, and otherwise from its view frames.

use std::ops::ControlFlow;
use std::path::PathBuf;

use sinew_core::Executor;
use sinew_scenes::Registry;

use super::{Cadence, Credits, ExportError, Exports, Progress};
use crate::{Recording, RecordingError};

/// What to export from a recording.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Export {
    /// The files to write, each in the [format](super::EXPORT_FORMATS) that its extension names.
    pub files: Vec<PathBuf>,
    /// Frames for each simulated second. With `None` every tick is one.
    pub fps: Option<f64>,
    /// The tick to end with. With `None` it is the recording's last.
    pub last: Option<u64>,
}

/// Where an export's frames came from.
#[derive(Debug)]
pub enum Exported {
    /// The run was repeated bit for bit.
    Exactly,
    /// It could not be, for this reason, so they are the recording's view frames.
    Approximately(RecordingError),
}

impl Recording {
    /// Writes the files of `export`. `progress` is told each tick that is reached, in running and
    /// again in writing, and may cancel.
    pub fn export(
        &self,
        export: &Export,
        registry: &Registry,
        executor: Executor,
        mut progress: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Exported, ExportError> {
        let cadence = Cadence::new(self.rate(), export.fps);
        let open = || Exports::open(&export.files, cadence, executor.clone());
        let last = export.last.map_or(self.ticks(), |last| last.min(self.ticks()));
        match self.export_exactly(open()?, last, registry, &mut progress) {
            Err(ExportError::Reading(
                cause @ (RecordingError::OtherRevisions(_) | RecordingError::NotRepeated(_)),
            )) => {
                match self.dimension() {
                    2 => self.export_view::<2>(open()?, last, registry, &mut progress),
                    _ => self.export_view::<3>(open()?, last, registry, &mut progress),
                }?;
                Ok(Exported::Approximately(cause))
            }
            outcome => outcome.map(|()| Exported::Exactly),
        }
    }

    fn export_exactly(
        &self,
        mut exports: Exports,
        last: u64,
        registry: &Registry,
        progress: Progress<'_>,
    ) -> Result<(), ExportError> {
        let first = if exports.need_only_the_end() { last } else { 0 };
        let mut simulation = self.start_before(first, registry, exports.executor.clone())?;
        for stamp in self.stamps(simulation.tick()).take((last - simulation.tick()) as usize + 1) {
            let stamp = stamp?;
            // If the tick blows up, so did the one recorded, or their hashes will differ.
            let is_next = simulation.tick() < stamp.tick;
            let report = is_next.then(|| simulation.replay(self.inputs(stamp.tick)).ok()).flatten();
            if simulation.hash() != stamp.digest.hash {
                return Err(RecordingError::NotRepeated(stamp.tick).into());
            }
            progress(stamp.tick).continue_value().ok_or(ExportError::Cancelled)?;
            exports.offer(&mut simulation, report.as_ref())?;
        }
        exports.take(&mut simulation)?;
        exports.save(&simulation, progress)
    }

    fn export_view<const D: usize>(
        &self,
        exports: Exports,
        last: u64,
        registry: &Registry,
        progress: Progress<'_>,
    ) -> Result<(), ExportError> {
        let rebuilt =
            self.scene().ok().and_then(|scene| scene.start(registry, Executor::serial()).ok());
        let mut exports = Some(exports);
        self.play::<D, ExportError>(last, |frame, is_last| {
            progress(frame.tick).continue_value().ok_or(ExportError::Cancelled)?;
            if let Some(exports) = &mut exports
                && (exports.is_due(frame.tick) || is_last)
            {
                exports.add(frame, None)?;
            }
            exports.take_if(|_| is_last).map_or(Ok(()), |exports| {
                let credits = Credits::recorded(self.names(), frame.cast, rebuilt.as_ref());
                exports.write(frame, &credits, progress)
            })
        })
    }
}
