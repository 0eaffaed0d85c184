//! Writes a run to files, in the format that each one's extension names.
//!
//! No file is replaced until all of them have been written in full.

mod cadence;
mod npz;
mod recorded;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sinew_scenes::AnyWorld;
use tempfile::NamedTempFile;

use crate::destination::Destination;
use crate::frame::Frame;
use crate::{RecordingError, picture};
pub use cadence::Cadence;
use npz::Npz;
pub use recorded::{Export, Exported};

/// The extension of each format, with what it holds.
pub const EXPORT_FORMATS: &[(&str, &str)] =
    &[("npz", "NumPy arrays of every frame"), ("png", "A picture of the last frame")];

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
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Writing { path: path.to_owned(), cause }
    }
}

/// A format, with what it has gathered of the run so far.
enum Format {
    Npz(Npz),
    Png,
}

struct Output {
    /// As the user gave it.
    path: PathBuf,
    destination: Destination,
    format: Format,
}

impl Output {
    fn open(path: &Path) -> io::Result<Self> {
        let destination = Destination::check(path)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match extension.to_str() {
            Some("npz") => Format::Npz(Npz::new(destination.scratch()?)),
            Some("png") => Format::Png,
            _ => return Err(io::Error::other("its extension must be .npz or .png")),
        };
        Ok(Self { path: path.to_owned(), destination, format })
    }

    fn add<const D: usize>(&mut self, frame: Frame<D>) -> io::Result<()> {
        match &mut self.format {
            Format::Npz(npz) => npz.add(frame),
            Format::Png => Ok(()),
        }
    }

    fn draft<const D: usize>(&mut self, last: Frame<D>) -> io::Result<NamedTempFile> {
        let draft = self.destination.draft()?;
        let mut file = draft.as_file();
        match &mut self.format {
            Format::Npz(npz) => npz.write(last, file)?,
            Format::Png => {
                file.write_all(&picture::draw(last).encode_png().map_err(io::Error::other)?)?
            }
        }
        file.sync_all()?;
        Ok(draft)
    }
}

/// All the files that a run is exported to.
pub struct Exports {
    files: Vec<Output>,
    cadence: Cadence,
    /// The ticks of the latest frame that was taken, and of the latest that was offered.
    latest: Option<u64>,
    offered: Option<u64>,
}

impl Exports {
    /// Checks that every path can be written, and touches none of them.
    pub fn open(paths: &[PathBuf], cadence: Cadence) -> Result<Self, ExportError> {
        let mut files: Vec<Output> = Vec::new();
        for path in paths {
            let export = Output::open(path).map_err(ExportError::at(path))?;
            if files.iter().any(|earlier| earlier.destination == export.destination) {
                return Err(ExportError::at(path)(io::Error::other("it is given twice")));
            }
            files.push(export);
        }
        Ok(Self { files, cadence, latest: None, offered: None })
    }

    /// Whether every file shows just the last frame.
    pub fn need_only_the_end(&self) -> bool {
        self.files.iter().all(|file| matches!(file.format, Format::Png))
    }

    /// Takes the world's state as a frame, if one is due at its tick.
    pub fn offer(&mut self, world: &AnyWorld) -> Result<(), ExportError> {
        match world {
            AnyWorld::Two(world) => self.offer_frame(Frame::of(world)),
            AnyWorld::Three(world) => self.offer_frame(Frame::of(world)),
        }
    }

    /// Writes the files, with the world's state as the last frame whether or not one is due.
    pub fn save(self, world: &AnyWorld) -> Result<(), ExportError> {
        match world {
            AnyWorld::Two(world) => self.save_frame(Frame::of(world)),
            AnyWorld::Three(world) => self.save_frame(Frame::of(world)),
        }
    }

    /// Takes a frame, if one has come due since the last that was offered.
    pub fn offer_frame<const D: usize>(&mut self, frame: Frame<D>) -> Result<(), ExportError> {
        let first = self.offered.replace(frame.tick).map_or(frame.tick, |tick| tick + 1);
        if (first..=frame.tick).any(|tick| self.cadence.includes(tick)) {
            self.add(frame)
        } else {
            Ok(())
        }
    }

    fn add<const D: usize>(&mut self, frame: Frame<D>) -> Result<(), ExportError> {
        self.latest = Some(frame.tick);
        let add = |file: &mut Output| file.add(frame).map_err(ExportError::at(&file.path));
        self.files.iter_mut().try_for_each(add)
    }

    /// Writes the files, with this as the last frame.
    pub fn save_frame<const D: usize>(mut self, last: Frame<D>) -> Result<(), ExportError> {
        if self.latest != Some(last.tick) {
            self.add(last)?;
        }
        let draft = |file: &mut Output| file.draft(last).map_err(ExportError::at(&file.path));
        let drafts = self.files.iter_mut().map(draft).collect::<Result<Vec<_>, _>>()?;
        for (file, draft) in self.files.iter().zip(drafts) {
            file.destination.publish(draft).map_err(ExportError::at(&file.path))?;
        }
        Ok(())
    }
}
