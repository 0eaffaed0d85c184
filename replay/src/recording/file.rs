//! A recording as a file among others: what it may replace, and what must be spared for its sake.

use std::io::{self, BufWriter};
use std::path::Path;

use super::container::Reader;
use super::{Recording, RecordingError};
use crate::output::{Destination, Outputs};

impl Recording {
    /// [Writes](Self::write) a copy to `path`. If a file is there, it must be a recording, and it is
    /// replaced only once the copy is whole.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        Self::destination(&mut Outputs::default(), path)?
            .write(|file| self.write(BufWriter::new(file)))
    }

    /// Takes a place to record to. A recording may replace only a recording.
    pub(crate) fn destination(outputs: &mut Outputs, path: &Path) -> io::Result<Destination> {
        outputs.file_if(path, |file| match Reader::new(Box::new(file)) {
            Err(RecordingError::Io(error)) => Err(error),
            Err(RecordingError::NotARecording) => Err(io::Error::other(
                "it is not a recording, and a recording replaces nothing else",
            )),
            _ => Ok(()),
        })
    }

    /// Has `outputs` spare the files that it was made from.
    pub(crate) fn spare_sources(&self, outputs: &mut Outputs) {
        outputs.spare_sources(self.contents().scene, &self.index.imports);
    }
}
