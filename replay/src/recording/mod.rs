//! Recordings: a run in one file, which can be played anywhere and run again to the same bits.
//!
//! There are three separate promises. An old recording always decodes. It always plays from its view
//! frames, with no solver or plugin. And it verifies bit for bit under the same behaviour revisions.

mod cadence;
pub mod checkpoint;
mod compare;
mod container;
mod digest;
mod divergence;
mod error;
mod index;
mod manifest;
mod model;
mod recorder;
mod rerun;
mod steps;
#[cfg(test)]
mod tests;
mod view;
mod wire;

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use container::{Reader, Tag};
pub use divergence::Divergence;
pub use error::RecordingError;
use index::Index;
pub use recorder::{Recorder, Spacing};
use sinew_frame::TopologyLog;
use sinew_scenes::import::Imports;
use sinew_scenes::{Input, Revisions, Scene};
pub use view::ViewFrame;
use wire::Versioned;

/// A recording that has been checked from end to end. Its keyframes, digests and view frames stay in
/// the file until they are wanted.
pub struct Recording {
    reader: Mutex<Reader>,
    index: Index,
}

impl Recording {
    /// Opens a file. One that was cut short is read up to the cut.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, RecordingError> {
        if !std::fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("it is not an ordinary file").into());
        }
        Self::read(File::open(path)?)
    }

    /// Reads from anything that can seek, such as a [`Cursor`](io::Cursor) over bytes in memory.
    pub fn read(source: impl Read + Seek + Send + 'static) -> Result<Self, RecordingError> {
        let mut reader = Reader::new(Box::new(source))?;
        Ok(Self { index: Index::scan(&mut reader)?, reader: Mutex::new(reader) })
    }

    /// Whether a file starts as a recording does, even a damaged one or one of a later format.
    pub(crate) fn has_signature(file: File) -> io::Result<bool> {
        match Reader::new(Box::new(file)) {
            Err(RecordingError::Io(error)) => Err(error),
            outcome => Ok(!matches!(outcome, Err(RecordingError::NotARecording))),
        }
    }

    /// Takes in what a [`Recorder`] has added to its source since it was read.
    #[doc(hidden)]
    pub fn catch_up(&mut self) -> Result<(), RecordingError> {
        let reader = self.reader.get_mut().unwrap_or_else(PoisonError::into_inner);
        reader.remeasure()?;
        self.index.scan_on(reader)
    }

    /// Writes a copy of all that has been read. The copy is whole, even if this is not.
    #[doc(hidden)]
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut writer = reader.copy(self.index.end, out)?;
        if !self.is_whole() {
            writer.write(Tag::End, &())?;
        }
        writer.out.flush()
    }

    /// 2 or 3.
    pub fn dimension(&self) -> usize {
        self.index.manifest.dimension as usize
    }

    /// How many ticks it has.
    pub fn ticks(&self) -> u64 {
        self.index.last().0
    }

    /// The hash of the state after the last of them.
    pub fn hash(&self) -> u64 {
        self.index.last().1.hash
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        self.index.manifest.rate
    }

    /// Whether it was finished, and not cut short.
    pub fn is_whole(&self) -> bool {
        self.index.is_whole
    }

    /// The revisions that it was made under.
    #[doc(hidden)]
    pub fn revisions(&self) -> &Revisions {
        &self.index.revisions
    }

    /// The ticks that it has the whole state after, in order.
    pub fn keyframes(&self) -> impl ExactSizeIterator<Item = u64> {
        self.index.keyframes.iter().map(|entry| entry.tick)
    }

    /// What went into a tick, counting from 1.
    pub fn inputs(&self, tick: u64) -> &[Input] {
        self.index.inputs.get(&tick).map_or(&[], Vec::as_slice)
    }

    /// The scene, as it was at the start. Its files come from the recording, never from the disk.
    pub fn scene(&self) -> Result<Scene, RecordingError> {
        Ok(manifest::scene(&self.index.manifest, self.index.imports.clone())?)
    }

    /// All that ever exists in it.
    #[doc(hidden)]
    pub fn topology(&self) -> &TopologyLog {
        &self.index.model.topology
    }

    pub(crate) fn contents(&self) -> Contents<'_> {
        let Index { manifest, imports, model, inputs, frame_count, .. } = &self.index;
        let (topology, version) = (&model.topology, model.version_at(self.ticks()));
        let removed = topology.particles().removed_by(version);
        Contents {
            format: self.index.version,
            program: &manifest.program,
            scene: &manifest.label,
            imports,
            names: &manifest.names,
            particles: self.index.last().1.particles.saturating_sub(removed.len() as u32),
            bodies: (0..topology.bodies().len())
                .filter(|&it| topology.has_body(it, version))
                .count(),
            joints: topology.joints().len(),
            inputs: inputs.values().map(Vec::len).sum(),
            frames: *frame_count,
        }
    }

    /// Reads again a chunk that the index has.
    fn chunk<T: Versioned>(&self, offset: u64) -> Result<T, RecordingError> {
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let chunk = reader.read(offset, self.index.elements)?.ok_or(RecordingError::CutAtStart)?;
        T::decode(&chunk.plain, self.index.version)
            .map_err(|cause| RecordingError::damaged(offset, cause))
    }
}

/// What there is to say about a recording besides its public figures.
pub(crate) struct Contents<'a> {
    pub format: u32,
    pub program: &'a str,
    pub scene: &'a str,
    pub imports: &'a Imports,
    /// Each object's name.
    pub names: &'a [String],
    /// Those that exist at the end.
    pub particles: u32,
    pub bodies: usize,
    /// All that the scene has.
    pub joints: usize,
    pub inputs: usize,
    pub frames: u64,
}
