//! What solver stages say about their own work. It is only reported, and never affects a run.

use std::collections::BTreeMap;

/// Named figures over some stretch of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statistics(BTreeMap<&'static str, Statistic>);

/// One figure, of a sort that says how two stretches combine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statistic {
    /// How often something happened.
    Count(u64),
    /// The greatest that something was.
    Peak(f64),
}

impl Statistics {
    /// Adds to a count. Adding 0 makes it appear.
    pub fn count(&mut self, name: &'static str, times: u64) {
        self.include(name, Statistic::Count(times));
    }

    /// Raises a peak.
    pub fn peak(&mut self, name: &'static str, value: f64) {
        self.include(name, Statistic::Peak(value));
    }

    /// Takes in the figures of another stretch.
    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(name, statistic)| self.include(name, statistic));
    }

    /// A figure's value, or `None` if no stage gave it.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).map(|statistic| match *statistic {
            Statistic::Count(times) => times as f64,
            Statistic::Peak(value) => value,
        })
    }

    /// The figures, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Statistic)> {
        self.0.iter().map(|(&name, &statistic)| (name, statistic))
    }

    fn include(&mut self, name: &'static str, new: Statistic) {
        let combine = |old: &mut Statistic| {
            *old = match (*old, new) {
                (Statistic::Count(a), Statistic::Count(b)) => Statistic::Count(a + b),
                (Statistic::Peak(a), Statistic::Peak(b)) => Statistic::Peak(a.max(b)),
                _ => new,
            }
        };
        self.0.entry(name).and_modify(combine).or_insert(new);
    }
}
