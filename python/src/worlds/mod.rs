//! The class `Worlds`: copies of one scene, which `sinew.envs` steps side by side.

mod creature;
mod episode;
mod task;

use std::collections::BTreeMap;
use std::sync::Mutex;

use numpy::{AllowTypeChange, PyArrayLikeDyn};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sinew_core::Executor;

use self::creature::Creature;
use self::episode::Episode;
use self::task::Task;
use crate::errors::{Outcome, Patience, detached, locked};
use crate::readings::Array;
use crate::recording::Recording;
use crate::simulation::Simulation;
use crate::values::Source;

const MOST_WORLDS: usize = 1 << 20;

/// The controls that an episode begins with, and the way to any goal.
type Beginning = (Vec<f64>, Option<Vec<f64>>);

/// So many copies of a scene, each under its own controls. `sinew.envs` is the way to use it.
#[pyclass(frozen, module = "sinew._native")]
pub struct Worlds {
    task: Task,
    creature: Creature,
    episodes: Mutex<Vec<Episode>>,
    executor: Executor,
}

impl Worlds {
    /// What is `read` from one world's episode.
    fn episode<T: Send>(
        &self,
        py: Python<'_>,
        index: usize,
        read: fn(&Episode) -> T,
    ) -> PyResult<T> {
        let missing = || PyIndexError::new_err(format!("there is no world {index}")).into();
        locked(py, &self.episodes, |all| all.get(index).map(read).ok_or_else(missing))
    }
}

#[pymethods]
impl Worlds {
    #[new]
    fn new(task: &Bound<'_, PyAny>, count: usize, threads: Option<usize>) -> PyResult<Self> {
        if !(1..=MOST_WORLDS).contains(&count) {
            return Err(PyValueError::new_err(format!(
                "`num_envs` must be from 1 to {MOST_WORLDS}"
            )));
        }
        let set: Option<Bound<'_, PyDict>> = task.getattr("set")?.extract()?;
        let (py, source) = (task.py(), Source::new(&task.getattr("scene")?, set.as_ref())?);
        let task: Task = task.extract()?;
        detached(py, || {
            let (creature, start) = Creature::new(source.read()?, &task)?;
            let (controls, way) =
                (vec![0.0; creature.labels.len()], task.goal.map(|_| &[0.0; 3][..]));
            let episodes =
                Mutex::new(vec![Episode::new(start, &creature, &controls, way, false)?; count]);
            let threads =
                threads.unwrap_or(std::thread::available_parallelism().map_or(1, usize::from));
            Ok(Self { task, creature, episodes, executor: Executor::new(threads.min(count))? })
        })
    }

    /// What each control is called.
    #[getter]
    fn labels(&self) -> Vec<String> {
        self.creature.labels.clone()
    }

    /// Starts some worlds again, and steps the others unless there are no actions. Returns the observations, the rewards,
    /// and whether each episode has ended.
    fn advance(
        &self,
        py: Python<'_>,
        actions: Option<PyArrayLikeDyn<'_, f64, AllowTypeChange>>,
        restarts: BTreeMap<usize, Beginning>,
    ) -> PyResult<(Array<f32>, Array, Array<bool>)> {
        let actions = actions.as_ref().map(|it| it.as_array());
        let (width, shape) =
            (self.creature.labels.len(), actions.as_ref().map(|it| it.shape().last().copied()));
        let actions = actions.map(|it| Vec::from_iter(it.iter().map(|it| it.clamp(-1.0, 1.0))));
        locked(py, &self.episodes, |all| {
            let is_sound = |it: &Vec<f64>| {
                shape == Some(Some(width))
                    && it.len() == width * all.len()
                    && !it.iter().any(|it| it.is_nan())
            };
            if !actions.iter().all(is_sound) || restarts.values().any(|it| it.0.len() != width) {
                return Err(PyValueError::new_err(format!(
                    "each world needs an action of {width} numbers, with no NaN"
                ))
                .into());
            }
            let rows = self.executor.chunks(all, 1, |index, own| {
                let (episode, creature) = (&mut own[0], &self.creature);
                if let Some((controls, way)) = restarts.get(&index) {
                    *episode = Episode::new(
                        episode.run.simulation.clone(),
                        creature,
                        controls,
                        way.as_deref(),
                        false,
                    )?;
                } else if let Some(actions) = &actions {
                    episode.step(creature, &self.task, &actions[width * index..][..width]);
                }
                Ok(episode.observation(creature))
            });
            let rows = Outcome::<Vec<_>>::from_iter(rows)?;
            let (rewards, endings) = all.iter().map(|it| (it.reward, it.has_ended)).unzip();
            Ok((
                Array::rows(rows.concat(), &[rows[0].len()]),
                Array::rows(rewards, &[]),
                Array::rows(endings, &[]),
            ))
        })
    }

    /// The centre of mass of one world's creature, and the particles that make it.
    fn creature(&self, py: Python<'_>, index: usize) -> PyResult<(Array, Vec<usize>)> {
        Ok((
            Array::rows(self.episode(py, index, |it| it.centre.clone())?, &[]),
            self.creature.particles.clone(),
        ))
    }

    /// A copy of one world as it stands.
    fn simulation(&self, py: Python<'_>, index: usize) -> PyResult<Simulation> {
        Ok(self.episode(py, index, |it| it.run.clone())?.into())
    }

    /// The episode of one world so far, which is run again for this.
    fn recording(&self, py: Python<'_>, index: usize) -> PyResult<Recording> {
        let Episode { run, controls, .. } = self.episode(py, index, Episode::clone)?;
        detached(py, || {
            let (first, actions) = controls.split_at(self.creature.labels.len());
            let (mut again, mut patience) =
                (Episode::new(run.simulation, &self.creature, first, None, true)?, Patience::new());
            for action in actions.chunks(first.len()) {
                again.step(&self.creature, &self.task, action);
                patience.check()?;
            }
            Ok(again.run.recording()?.into())
        })
    }
}
