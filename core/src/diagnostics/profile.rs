//! The time that each part of the step takes. It is only reported, and never affects a run.

use std::time::{Duration, Instant};

/// Wall time by part of the step. A part's time leaves out the parts that it calls.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    totals: Vec<(&'static str, Duration)>,
    /// The part that is running, and since when.
    running: Option<(&'static str, Instant)>,
}

impl Profile {
    /// Each part with its time so far, in the order that they first ended.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = (&'static str, Duration)> {
        self.totals.iter().copied()
    }

    fn switch(&mut self, next: Option<&'static str>) -> Option<&'static str> {
        let now = Instant::now();
        let (part, since) = std::mem::replace(&mut self.running, next.map(|part| (part, now)))?;
        match self.totals.iter_mut().find(|total| total.0 == part) {
            Some(total) => total.1 += now - since,
            None => self.totals.push((part, now - since)),
        }
        Some(part)
    }
}

/// Keeps a [`Profile`] if one was asked for, and otherwise reads no clock.
#[derive(Default)]
pub(crate) struct Stopwatch(pub Option<Profile>);

impl Stopwatch {
    /// Gives the time from now on to this part, or to none. Returns the part that had it.
    #[inline]
    pub fn switch(&mut self, part: impl Into<Option<&'static str>>) -> Option<&'static str> {
        self.0.as_mut()?.switch(part.into())
    }
}
