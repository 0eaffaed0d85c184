//! The file that a run is recorded to.
//!
//! A new file is written in place, so that a run which is killed leaves what it had. One that would
//! replace another is written beside it under a name like `run.partial-a1B2c3.sinew`, and takes its
//! place only when it is whole.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use sinew_scenes::Simulation;
use tempfile::NamedTempFile;

use super::Failure;
use crate::destination::Destination;
use crate::{Recorder, Recording, RecordingError, Spacing};

/// A place to record to that has been checked, and not touched.
pub(super) struct Blank {
    /// As the user gave it.
    path: PathBuf,
    pub destination: Destination,
    spacing: Spacing,
}

pub(super) struct Tape {
    blank: Blank,
    recorder: Recorder<File>,
    /// The file that will replace an older one.
    partial: Option<NamedTempFile>,
}

impl Blank {
    pub fn check(path: &Path, spacing: Spacing) -> Result<Self, Failure> {
        let destination = Destination::check(path)
            .map_err(|error| Failure::Record(path.to_owned(), error.into()))?;
        Ok(Self { path: path.to_owned(), destination, spacing })
    }

    pub fn failure(&self, error: impl Into<RecordingError>) -> Failure {
        Failure::Record(self.path.clone(), error.into())
    }

    /// Starts recording, after a copy of any `history` that the simulation has been sought in.
    pub fn start(
        self,
        simulation: &Simulation,
        history: Option<&Recording>,
    ) -> Result<Tape, Failure> {
        let begin = || {
            let (file, partial) = self.destination.stream()?;
            let recorder = match history {
                Some(history) => Recorder::resume(file, history, simulation, self.spacing)?,
                None => Recorder::new(file, simulation, self.spacing)?,
            };
            Ok((recorder, partial))
        };
        let (recorder, partial) = begin().map_err(|error: RecordingError| self.failure(error))?;
        Ok(Tape { blank: self, recorder, partial })
    }
}

impl Tape {
    pub fn record(&mut self, simulation: &Simulation) -> Result<(), Failure> {
        self.recorder.record(simulation).map_err(|error| self.blank.failure(error))
    }

    /// Ends the recording, and replaces any older file once `others` have been saved too.
    pub fn finish(
        self,
        simulation: &Simulation,
        others: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Self { blank, recorder, partial } = self;
        let failure = |error: io::Error| blank.failure(error);
        recorder.finish(simulation).and_then(|file| file.sync_all()).map_err(failure)?;
        others()?;
        partial.map_or(Ok(()), |partial| blank.destination.publish(partial)).map_err(failure)
    }
}
