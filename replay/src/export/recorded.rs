//! Exports a recording: exactly if this program repeats it, and otherwise from its view frames.

use std::ops::ControlFlow;
use std::path::PathBuf;

use sinew_core::{Executor, Shape, Vector};
use sinew_scenes::Registry;

use super::{Credits, ExportError, ExportFile, Exports, FrameTimes, Progress};
use crate::frame::Frame;
use crate::output::Outputs;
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
    /// Files that must not be replaced, such as the recording's own. Those that it was made from are
    /// always spared.
    pub inputs: Vec<PathBuf>,
}

impl Export {
    /// The existing files that it would replace or delete, earlier frames among them.
    pub fn replaced(&self) -> Result<Vec<PathBuf>, ExportError> {
        let mut replaced = Vec::new();
        for file in ExportFile::open_all(&mut self.outputs(), &self.files)? {
            replaced.extend(file.replaced().map_err(ExportError::at(&file.path))?);
        }
        Ok(replaced)
    }

    fn outputs(&self) -> Outputs {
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
        let (times, mut outputs) = (FrameTimes::new(self.rate(), export.fps)?, export.outputs());
        self.spare_sources(&mut outputs);
        let open = || Exports::open(&mut outputs.clone(), &export.files, times, executor.clone());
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
            let (is_next, inputs) = (simulation.tick() < stamp.tick, self.inputs(stamp.tick));
            let report = is_next.then(|| simulation.replay_probed(inputs, &mut exports).ok());
            if simulation.hash() != stamp.digest.hash {
                return Err(RecordingError::NotRepeated(stamp.tick).into());
            }
            progress(stamp.tick).continue_value().ok_or(ExportError::Cancelled)?;
            exports.offer(&mut simulation, report.flatten().as_ref())?;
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
        let (mut exports, mut before) = (Some(exports), None::<Earlier<D>>);
        self.play::<D, ExportError>(last, |frame, is_last| {
            progress(frame.tick).continue_value().ok_or(ExportError::Cancelled)?;
            if let Some(exports) = &mut exports {
                if let Some(before) = before.replace(Earlier::of(frame)) {
                    before.blend_up_to(frame, exports)?;
                }
                if exports.times.pass(frame.tick) || is_last {
                    exports.add(frame, None)?;
                }
            }
            exports.take_if(|_| is_last).map_or(Ok(()), |exports| {
                let credits = Credits::recorded(self.names(), frame.cast, rebuilt.as_ref());
                exports.write(frame, &credits, progress)
            })
        })
    }
}

/// The view frame before.
struct Earlier<const D: usize> {
    tick: u64,
    counts: [u32; 4],
    positions: Vec<Vector<D>>,
    shapes: Vec<Shape<D>>,
}

impl<const D: usize> Earlier<D> {
    fn of(frame: Frame<D>) -> Self {
        let (positions, shapes) = (frame.positions.to_vec(), frame.shapes.to_vec());
        Self { tick: frame.tick, counts: frame.cast.counts(), positions, shapes }
    }

    /// Adds the frames of a given rate that fall before the `next` view frame, as blends of the two.
    fn blend_up_to(&self, next: Frame<D>, exports: &mut Exports) -> Result<(), ExportError> {
        let (start, end) = (self.tick as f64, next.tick as f64);
        // Only a damaged recording loses anything from one frame to the next, and the spool says so.
        let has_all = self.counts.iter().zip(next.cast.counts()).all(|(&then, now)| then <= now);
        while has_all && exports.times.fps.is_some() && exports.times.ticks() < end {
            let ticks = exports.times.ticks();
            let share = (ticks - start) / (end - start);
            let places = self.positions.iter().zip(next.positions);
            let shapes = self.shapes.iter().zip(next.shapes);
            let frame = Frame {
                cast: next.cast.first(self.counts),
                tick: ticks as u64,
                time: exports.times.take(),
                positions: &Vec::from_iter(places.map(|(from, &to)| from.lerp(to, share))),
                velocities: &next.velocities[..self.positions.len()],
                shapes: &Vec::from_iter(shapes.map(|(from, &to)| from.lerp(to, share))),
            };
            exports.add(frame, None)?;
        }
        Ok(())
    }
}
