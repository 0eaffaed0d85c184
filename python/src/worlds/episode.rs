//! One creature's try at its task: its steps, and what it sees and earns in each.

use sinew_scenes::Simulation;

use super::creature::Creature;
use super::task::{Task, length};
use crate::errors::Outcome;
use crate::run::Run;

/// A goal is reached within this share of its first distance.
const ARRIVAL: f64 = 0.2;

#[derive(Clone)]
pub struct Episode {
    pub run: Run,
    /// The controls that it began with, and then each action. They are enough to run it again.
    pub controls: Vec<f64>,
    pub centre: Vec<f64>,
    goal: Option<Vec<f64>>,
    /// The reward of the last step, and whether it has ended.
    pub reward: f64,
    pub has_ended: bool,
}

impl Episode {
    /// One at the start of a `simulation`, with any goal this `way` from the creature.
    pub fn new(
        mut simulation: Simulation,
        creature: &Creature,
        controls: &[f64],
        way: Option<&[f64]>,
        records: bool,
    ) -> Outcome<Self> {
        simulation.reset();
        let centre = creature.centre(&simulation);
        let goal = way.map(|way| centre.iter().zip(way).map(|(from, by)| from + by).collect());
        Ok(Self {
            run: Run::new(simulation, records, 1)?,
            controls: controls.to_vec(),
            centre,
            goal,
            reward: 0.0,
            has_ended: false,
        })
    }

    fn way_to_goal(&self) -> Option<Vec<f64>> {
        Some(self.goal.as_ref()?.iter().zip(&self.centre).map(|(to, from)| to - from).collect())
    }

    /// The metres that it has made good.
    fn score(&self, task: &Task) -> f64 {
        let direction = &task.direction[..self.centre.len()];
        let along = || {
            self.centre.iter().zip(direction).map(|(at, it)| at * it).sum::<f64>()
                / length(direction)
        };
        self.way_to_goal().map_or_else(along, |it| -length(&it))
    }

    /// Takes the controls evenly to an `action`.
    pub fn step(&mut self, creature: &Creature, task: &Task, action: &[f64]) {
        let (before, last) =
            (self.score(task), &self.controls[self.controls.len() - action.len()..]);
        for tick in 1..=task.ticks {
            let share = f64::from(tick) / f64::from(task.ticks);
            let controls = last.iter().zip(action).map(|(from, to)| from + (to - from) * share);
            creature.actuate(&mut self.run.simulation, controls);
            self.has_ended |= self.run.tick(None).is_err();
        }
        self.controls.extend(action);
        self.centre = creature.centre(&self.run.simulation);
        let (score, seconds) =
            (self.score(task), f64::from(task.ticks) / self.run.simulation.rate());
        self.reward = (score - before) / seconds
            - task.effort * length(action) * length(action) / action.len() as f64;
        self.has_ended |= task.goal.is_some_and(|first| -score < ARRIVAL * first);
    }

    /// The height of the centre, the creature from there, its controls, and the way to any goal.
    pub fn observation(&self, creature: &Creature) -> Vec<f32> {
        let controls = &self.controls[self.controls.len() - creature.labels.len()..];
        let body = creature.observe(&self.run.simulation, &self.centre);
        let parts = [&self.centre[1..2], &body, controls, &self.way_to_goal().unwrap_or_default()];
        parts.into_iter().flatten().map(|&it| it as f32).collect()
    }
}
