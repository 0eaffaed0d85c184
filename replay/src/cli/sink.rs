//! The file that a run is recorded to.
//!
//! A new file is written in place, so that a run which is killed leaves what it had. One that would
//! replace another is written beside it under a name like `run.partial-a1B2c3.sinew`, and takes its
//! place only when it is complete.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use sinew_export::{Destination, Outputs};
use sinew_scenes::Simulation;
use tempfile::NamedTempFile;

use super::Failure;
use super::console::Console;
use crate::{Recorder, Recording, RecordingError, Spacing};

/// A place to record to that has been checked, and not touched.
pub(super) struct SinkTarget {
    /// As the user gave it.
    path: PathBuf,
    pub destination: Destination,
    spacing: Spacing,
}

pub(super) struct Sink {
    target: SinkTarget,
    recorder: Recorder<File>,
    /// The file that will replace an older one.
    partial: Option<NamedTempFile>,
}

impl SinkTarget {
    pub fn new(outputs: &mut Outputs, path: &Path, spacing: Spacing) -> Result<Self, Failure> {
        let destination = Recording::destination(outputs, path)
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
    ) -> Result<Sink, Failure> {
        let begin = || {
            let (file, partial) = self.destination.stream()?;
            let recorder = match history {
                Some(history) => Recorder::resume(file, history, simulation, self.spacing)?,
                None => Recorder::new(file, simulation, self.spacing)?,
            };
            Ok((recorder, partial))
        };
        let (recorder, partial) = begin().map_err(|error: RecordingError| self.failure(error))?;
        Ok(Sink { target: self, recorder, partial })
    }
}

impl Sink {
    pub fn record(&mut self, simulation: &Simulation) -> Result<(), Failure> {
        self.recorder.record(simulation).map_err(|error| self.target.failure(error))
    }

    /// Ends the recording, which replaces any older file.
    pub fn finish(self, simulation: &Simulation) -> Result<(), Failure> {
        let Self { target, recorder, partial } = self;
        let synced = recorder.finish(simulation).and_then(|file| file.sync_all());
        synced.map_err(|error| target.failure(error))?;
        let Some(mut partial) = partial else { return Ok(()) };
        partial.disable_cleanup(true);
        target.destination.publish(&mut partial).map_err(|error| {
            let cause = format!("{error}; the run is in {}", partial.path().display());
            target.failure(io::Error::other(cause))
        })
    }

    /// Ends a recording that holds less than it should. It is marked as cut short, and replaces nothing.
    pub fn cut(mut self, simulation: &Simulation, console: &mut Console) -> Result<(), Failure> {
        self.recorder.catch_up(simulation).map_err(|error| self.target.failure(error))?;
        let (name, tick) = (self.target.path.display(), simulation.tick());
        match &mut self.partial {
            Some(partial) => {
                partial.disable_cleanup(true);
                console.tell(format_args!(
                    "warning: {name} is left as it was; the run up to tick {tick} is in {}",
                    partial.path().display()
                ));
            }
            None => console.tell(format_args!("warning: {name} is cut short, at tick {tick}")),
        }
        Ok(())
    }
}
