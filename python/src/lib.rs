//! The module `sinew._native`. Its doc comments are Python's docstrings, and `package/sinew/_native.pyi` has its types.

mod errors;
mod inputs;
mod part;
mod readings;
mod recording;
mod run;
mod simulation;
mod values;
mod worlds;

use std::sync::LazyLock;

use pyo3::prelude::*;
use sinew_scenes::Registry;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::standard);

/// The compiled half of `sinew`.
#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{inputs::Inputs, recording::Recording, simulation::Simulation, worlds::Worlds};

    /// The name of each built-in scene, with what it shows.
    #[pyfunction]
    fn scenes() -> std::collections::BTreeMap<&'static str, &'static str> {
        sinew_scenes::builtin_scenes().iter().map(|it| (it.name, it.summary)).collect()
    }

    /// Carries out a `sinew` command, and returns its exit status. It takes over the process's signals.
    #[pyfunction]
    fn command_line(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
        crate::errors::detached(py, || {
            Ok(sinew_replay::command_line_with(arguments, &crate::REGISTRY))
        })
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        use crate::errors::{BlowUp, RecordingError, SceneError};
        module.add("SceneError", module.py().get_type::<SceneError>())?;
        module.add("RecordingError", module.py().get_type::<RecordingError>())?;
        module.add("BlowUp", module.py().get_type::<BlowUp>())?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
