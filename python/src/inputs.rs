//! The class `Inputs`.

use pyo3::prelude::*;
use sinew_scenes::Input;

/// All that went into one tick, for `Simulation.replay`.
#[pyclass(frozen, eq, module = "sinew")]
#[derive(PartialEq)]
pub struct Inputs(pub Vec<Input>);

#[pymethods]
impl Inputs {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __repr__(&self) -> String {
        format!("<sinew.Inputs {:?}>", self.0)
    }
}
