//! The class `Recording`.

use std::io::{self, Cursor};
use std::ops::ControlFlow;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use sinew_core::Executor;
use sinew_replay::{Export, Exported};

use crate::REGISTRY;
use crate::errors::{Outcome, Patience, RecordingError, detached, warn};
use crate::inputs::Inputs;
use crate::readings::Divergence;
use crate::run::Run;
use crate::simulation::Simulation;

/// A `.sinew` file, which has been checked from end to end.
#[pyclass(frozen, module = "sinew")]
pub struct Recording {
    recording: sinew_replay::Recording,
    /// Where it was read from.
    file: Option<PathBuf>,
}

impl From<sinew_replay::Recording> for Recording {
    fn from(recording: sinew_replay::Recording) -> Self {
        Self { recording, file: None }
    }
}

/// Runs some `work` that tells of its progress, and stops it at Ctrl-C.
fn interruptible<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut dyn FnMut(u64) -> ControlFlow<()>) -> Outcome<T> + Send,
) -> PyResult<T> {
    detached(py, || {
        let (mut patience, mut signal) = (Patience::new(), Ok(()));
        let outcome = work(&mut |_| {
            if signal.is_ok() {
                signal = patience.check();
            }
            if signal.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        signal?;
        outcome
    })
}

/// Has an error of the system name its file.
fn at(path: &std::path::Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

#[pymethods]
impl Recording {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        detached(py, || match sinew_replay::Recording::open(&path) {
            Ok(recording) => Ok(Self { recording, file: Some(std::path::absolute(&path)?) }),
            Err(sinew_replay::RecordingError::Io(error)) => Err(at(&path)(error).into()),
            Err(error) => {
                Err(RecordingError::new_err(format!("cannot use {}: {error}", path.display()))
                    .into())
            }
        })
    }

    /// 2 or 3.
    #[getter]
    fn dimension(&self) -> usize {
        self.recording.dimension()
    }

    /// Ticks a second.
    #[getter]
    fn rate(&self) -> f64 {
        self.recording.rate()
    }

    /// How many ticks it has.
    #[getter]
    fn ticks(&self) -> u64 {
        self.recording.ticks()
    }

    /// That of the state after the last of them.
    #[getter]
    fn hash(&self) -> String {
        format!("{:016x}", self.recording.hash())
    }

    /// Whether it was finished, and not cut short.
    #[getter]
    fn is_whole(&self) -> bool {
        self.recording.is_whole()
    }

    /// The ticks that it has the whole state after.
    #[getter]
    fn keyframes(&self) -> Vec<u64> {
        self.recording.keyframes().collect()
    }

    /// The text of its scene, with any overrides written in.
    #[getter]
    fn scene(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || Ok(self.recording.scene()?.flattened()))
    }

    /// What went into a tick, counting from 1.
    fn inputs(&self, tick: u64) -> Inputs {
        Inputs(self.recording.inputs(tick).to_vec())
    }

    /// Runs it again, and says whether every tick has the same bits.
    #[pyo3(signature = (*, threads = 1))]
    fn verify(&self, py: Python<'_>, threads: usize) -> PyResult<bool> {
        Ok(self.diff(py, None, threads)?.is_none())
    }

    /// Where it first differs from another recording, or else from itself when it is run again. It is `None` if it does not.
    #[pyo3(signature = (other = None, *, threads = 1))]
    fn diff(
        &self,
        py: Python<'_>,
        other: Option<&Self>,
        threads: usize,
    ) -> PyResult<Option<Divergence>> {
        interruptible(py, |progress| {
            let found = match other {
                Some(other) => {
                    self.recording.diff(&other.recording, &REGISTRY, &Executor::new(threads)?)
                }
                None => {
                    self.recording.verify_while(&REGISTRY, Executor::new(threads)?, 0, progress)
                }
            };
            Ok(found?.map(Divergence::from))
        })
    }

    /// The simulation after a tick, which can go on with any input. With `record`, its recording starts with a copy of this one.
    #[pyo3(signature = (tick, *, record = false, threads = 1))]
    fn seek(
        &self,
        py: Python<'_>,
        tick: u64,
        record: bool,
        threads: usize,
    ) -> PyResult<Simulation> {
        detached(py, || Ok(Run::sought(&self.recording, tick, record, threads)?.into()))
    }

    /// Writes a copy, which replaces only another recording.
    pub fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || Ok(self.recording.save(&path).map_err(at(&path))?))
    }

    /// Writes each file in the format that its extension names, as `sinew export` does. With no `fps`, every tick is a frame.
    /// `fields` is as `--fields`.
    #[pyo3(signature = (*paths, fps = None, fields = false, threads = 1))]
    pub fn export(
        &self,
        py: Python<'_>,
        paths: Vec<PathBuf>,
        fps: Option<f64>,
        fields: bool,
        threads: usize,
    ) -> PyResult<()> {
        let export = Export {
            files: paths,
            fps,
            fields,
            inputs: Vec::from_iter(self.file.clone()),
            ..Export::default()
        };
        let exported = interruptible(py, |progress| {
            Ok(self.recording.export(&export, &REGISTRY, Executor::new(threads)?, progress)?)
        })?;
        let Exported::Approximately(cause) = exported else { return Ok(()) };
        warn(py, &format!("these frames are the recording's rounded view frames, since {cause}"))
    }

    /// The arrays of its `.npz` export, by name.
    #[pyo3(signature = (*, fps = None, fields = false, threads = 1))]
    fn arrays<'py>(
        &self,
        py: Python<'py>,
        fps: Option<f64>,
        fields: bool,
        threads: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("run.npz");
        self.export(py, vec![file.clone()], fps, fields, threads)?;
        let archive = py.import("numpy")?.call_method1("load", (file,))?;
        let arrays = py.get_type::<PyDict>().call1((&archive,));
        archive.call_method0("close")?;
        arrays
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let mut bytes = Vec::new();
        detached(py, || Ok(self.recording.write(&mut bytes)?))?;
        Ok((py.get_type::<Self>().getattr("_unpickle")?, (bytes,)))
    }

    #[classmethod]
    fn _unpickle(class: &Bound<'_, PyType>, pickled: Vec<u8>) -> PyResult<Self> {
        detached(class.py(), || Ok(sinew_replay::Recording::read(Cursor::new(pickled))?.into()))
    }

    fn __repr__(&self) -> String {
        format!("<sinew.Recording of {} ticks>", self.ticks())
    }
}
