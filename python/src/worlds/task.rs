//! What an agent is asked to do. `sinew.envs.Task` describes each key.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[derive(FromPyObject)]
pub struct Task {
    pub objects: Option<Vec<String>>,
    pub ticks: u32,
    pub reach: Option<f64>,
    pub speed: f64,
    pub axes: Option<Vec<usize>>,
    pub direction: Vec<f64>,
    pub goal: Option<f64>,
    pub effort: f64,
}

pub fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|it| it * it).sum::<f64>().sqrt()
}

impl Task {
    pub fn check(&self, dimension: usize) -> PyResult<()> {
        let is_distance = |it: f64| it > 0.0 && it.is_finite();
        let rules = [
            (self.ticks > 0, "`ticks` must be at least 1"),
            (self.reach.is_none_or(|it| (0.0..=1.0).contains(&it)), "`reach` must be from 0 to 1"),
            (
                self.speed.is_finite() && self.effort.is_finite(),
                "`speed` and `effort` must be finite",
            ),
            (
                self.axes
                    .as_ref()
                    .is_none_or(|it| !it.is_empty() && it.iter().all(|&it| it < dimension)),
                "`axes` must be some of the scene's, from 0",
            ),
            (
                self.direction.get(..dimension).map(length).is_some_and(is_distance),
                "`direction` must be a vector of the scene, and not zero",
            ),
            (self.goal.is_none_or(is_distance), "`goal` must be a distance above 0"),
        ];
        rules.into_iter().find(|it| !it.0).map_or(Ok(()), |it| Err(PyValueError::new_err(it.1)))
    }
}
