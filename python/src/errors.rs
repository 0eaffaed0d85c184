//! Sinew's errors as exceptions, and the one way that its work is called: without the GIL, and with no panic let out.

use std::ffi::CString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::create_exception;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use sinew_export::ExportError;
use sinew_replay::ExportFailure;
use sinew_scenes::Error;

create_exception!(
    sinew,
    SceneError,
    PyValueError,
    "A scene, an override or a command is wrong. Nothing has changed."
);
create_exception!(sinew, RecordingError, PyValueError, "A recording cannot be read or run again.");
create_exception!(
    sinew,
    BlowUp,
    PyRuntimeError,
    "A solver sent a particle out of the world. The tick has run, and nothing has crossed."
);

/// How long work goes on before it looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

/// An exception that any of Sinew's errors becomes by `?`.
pub struct Raised(pub PyErr);

pub type Outcome<T> = Result<T, Raised>;

pub fn mistake(message: impl Into<String>) -> Raised {
    Raised(SceneError::new_err(message.into()))
}

pub fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(message.replace('\0', ""))?, 1)
}

macro_rules! raises {
    ($($error:ty => |$it:ident| $exception:expr,)+) => {
        $(impl From<$error> for Raised {
            fn from($it: $error) -> Self {
                Self($exception)
            }
        })+
    };
}

raises! {
    PyErr => |error| error,
    io::Error => |error| error.into(),
    sinew_scenes::SceneError => |error| SceneError::new_err(error.to_string()),
    sinew_core::Refusal => |error| SceneError::new_err(error.to_string()),
    sinew_core::BlowUp => |error| BlowUp::new_err(error.to_string()),
    Error => |error| match error {
        Error::BlowUp(_) => BlowUp::new_err(error.to_string()),
        _ => SceneError::new_err(error.to_string()),
    },
    sinew_replay::RecordingError => |error| match error {
        sinew_replay::RecordingError::Io(error) => error.into(),
        _ => RecordingError::new_err(format!("cannot use the recording: {error}")),
    },
    ExportFailure => |error| match error {
        ExportFailure::Reading(error) => Self::from(error).0,
        ExportFailure::Writing(ExportError::FrameRate { .. }) => PyValueError::new_err(error.to_string()),
        ExportFailure::Writing(_) => PyOSError::new_err(error.to_string()),
    },
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Outcome<T> + Send) -> PyResult<T> {
    py.detach(|| match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => Ok(outcome?),
        Err(panic) => {
            let cause = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(PyRuntimeError::new_err(format!(
                "a fault in Sinew: {}",
                cause.unwrap_or("it panicked")
            )))
        }
    })
}

/// The same with a lock. That is taken only once the GIL is released, so neither can wait for the other.
pub fn locked<S: Send, T: Send>(
    py: Python<'_>,
    state: &Mutex<S>,
    work: impl FnOnce(&mut S) -> Outcome<T> + Send,
) -> PyResult<T> {
    detached(py, || work(&mut state.lock().unwrap_or_else(PoisonError::into_inner)))
}

/// Tells long work when to let Python handle its signals.
pub struct Patience(Instant);

impl Patience {
    pub fn new() -> Self {
        Self(Instant::now())
    }

    pub fn is_spent(&self) -> bool {
        self.0.elapsed() > PATIENCE
    }

    /// Raises what a signal's handler does, such as `KeyboardInterrupt`. No lock may be held, as a handler may want it.
    pub fn check(&mut self) -> PyResult<()> {
        if !self.is_spent() {
            return Ok(());
        }
        *self = Self::new();
        Python::attach(|py| py.check_signals())
    }
}
