//! What an island remembers of error control: the rung that it is on, and when to try another.

use crate::{ErrorKind, StepError};

/// Seconds on a rung before the one below is first tried. A blow is over by then.
const WAIT: f64 = 1.0 / 16.0;

/// The wait doubles this often at most. Each change of method costs a little accuracy, so they should be few.
const MOST_SETBACKS: u32 = 5;

/// Seconds after a failure before the rungs above are tried again, ...
const PAUSE: f64 = 0.25;

/// ... unless the error grows by this factor.
const GROWTH: f64 = 2.0;

/// An error of rods or contacts that stands is a crush from this size.
pub(super) const CRUSH: f64 = 0.25;

/// How hard a particle's island works.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pace {
    pub rung: u32,
    /// Ticks until the rung below is tried, or on the lowest until the setbacks are forgotten.
    pub wait: u32,
    /// How often the wait has doubled, since a weaker rung was not enough after all.
    pub setbacks: u32,
    /// Ticks until it rises again for an error like the last that could not be mended, ...
    pub pause: u32,
    /// ... which was of this size.
    pub unmended: f64,
    /// Whether rods or contacts gave way by over `CRUSH` in the last tick, or the island was jammed.
    pub is_crushed: bool,
    /// See [`WarmStart::support_rate`](crate::WarmStart::support_rate).
    pub support_rate: f64,
}

impl Pace {
    /// That of an island whose particles have these. It goes on from the rung and the setbacks of the middle one, so a strand that
    /// needed much in flight does not make a whole pile dear by landing on it. If that is too low, the island climbs again.
    pub fn of(paces: impl Iterator<Item = Self> + Clone) -> Self {
        let standing = |pace: Self| (pace.rung, pace.setbacks);
        let mut all = Vec::from_iter(paces.clone().map(standing));
        all.sort_unstable();
        let middle = all.get(all.len() / 2).copied().unwrap_or_default();
        let kept = |pace: Self| match standing(pace) <= middle {
            true => pace,
            false => Self { support_rate: pace.support_rate, ..Self::default() },
        };
        paces.map(kept).fold(Self::default(), Self::join)
    }

    fn join(self, other: Self) -> Self {
        Self {
            rung: self.rung.max(other.rung),
            wait: self.wait.max(other.wait),
            setbacks: self.setbacks.max(other.setbacks),
            pause: self.pause.max(other.pause),
            unmended: self.unmended.max(other.unmended),
            is_crushed: self.is_crushed || other.is_crushed,
            support_rate: self.support_rate.max(other.support_rate),
        }
    }

    /// The rung to try first, of those up to `top`.
    pub fn first(&self, top: usize) -> usize {
        (self.rung as usize).min(top).saturating_sub((self.wait == 0).into())
    }

    /// Whether an error of this `size` is worth climbing for.
    pub fn may_climb(&self, size: f64) -> bool {
        self.pause == 0 || size > GROWTH * self.unmended
    }

    /// Follows a tick that was tried from rung `first`, and that stood on `rung`. It has a `failure` if its error
    /// was too great, and `has_climbed` if the rungs above were open to it.
    pub fn follow(
        &mut self,
        [first, rung]: [usize; 2],
        failure: Option<StepError>,
        has_climbed: bool,
        rate: f64,
    ) {
        let ticks = |seconds: f64| (seconds * rate).ceil() as u32;
        (self.pause, self.unmended) = match failure {
            Some(error) if has_climbed => (ticks(PAUSE), error.size),
            _ if self.pause > 1 => (self.pause - 1, self.unmended),
            _ => (0, 0.0),
        };
        self.is_crushed = failure.is_some_and(|StepError { size, kind, .. }| {
            size > CRUSH
                && matches!(kind, ErrorKind::Constraint | ErrorKind::Squeeze | ErrorKind::Creep)
        });
        let is_settled = self.rung == 0 && self.wait == 0;
        let setbacks =
            if is_settled { 0 } else { self.setbacks.saturating_add((rung > first).into()) };
        self.setbacks = setbacks.min(MOST_SETBACKS);
        self.wait = match rung {
            0 if self.rung > 0 => ticks(PAUSE) << self.setbacks,
            1.. if self.wait == 0 || rung > first => ticks(WAIT) << self.setbacks,
            _ => self.wait.saturating_sub(1),
        };
        self.rung = rung as u32;
    }
}
