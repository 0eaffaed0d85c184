//! Exports a recording: exactly if this program repeats it, and otherwise from its view frames.

use std::ops::ControlFlow;
use std::path::PathBuf;

use sinew_core::Executor;
use sinew_scenes::Registry;

use super::{Cadence, ExportError, Exports};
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

/// Is told each tick that is reached.
type Progress<'a> = &'a mut dyn FnMut(u64) -> Result<(), ExportError>;

impl Recording {
    /// Writes the files of `export`. `progress` is told each tick that is reached, and may cancel.
    pub fn export(
        &self,
        export: &Export,
        registry: &Registry,
        executor: Executor,
        mut progress: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<Exported, ExportError> {
        let open = || Exports::open(&export.files, Cadence::new(self.rate(), export.fps));
        let last = export.last.map_or(self.ticks(), |last| last.min(self.ticks()));
        let progress = &mut |tick| progress(tick).continue_value().ok_or(ExportError::Cancelled);
        match self.export_exactly(open()?, last, registry, executor, progress) {
            Err(ExportError::Reading(
                cause @ (RecordingError::OtherRevisions(_) | RecordingError::NotRepeated(_)),
            )) => {
                match self.dimension() {
                    2 => self.export_view::<2>(open()?, last, progress),
                    _ => self.export_view::<3>(open()?, last, progress),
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
        executor: Executor,
        progress: Progress<'_>,
    ) -> Result<(), ExportError> {
        let first = if exports.need_only_the_end() { last } else { 0 };
        let mut simulation = self.start_before(first, registry, executor)?;
        for stamp in self.stamps(simulation.tick()).take((last - simulation.tick()) as usize + 1) {
            let stamp = stamp?;
            self.run_to(&mut simulation, stamp.tick);
            if simulation.hash() != stamp.digest.hash {
                return Err(RecordingError::NotRepeated(stamp.tick).into());
            }
            progress(stamp.tick)?;
            exports.offer(simulation.world())?;
        }
        exports.save(simulation.world())
    }

    fn export_view<const D: usize>(
        &self,
        exports: Exports,
        last: u64,
        progress: Progress<'_>,
    ) -> Result<(), ExportError> {
        let mut exports = Some(exports);
        self.play::<D, ExportError>(last, |frame, is_last| {
            progress(frame.tick)?;
            match exports.take_if(|_| is_last) {
                Some(exports) => exports.save_frame(frame),
                None => exports.iter_mut().try_for_each(|exports| exports.offer_frame(frame)),
            }
        })
    }
}
