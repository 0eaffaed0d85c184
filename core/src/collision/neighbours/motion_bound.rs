//! Lets empty cluster pairs lie dormant for a few substeps, while every cluster keeps to its motion bound.
//!
//! A motion bound is the last substep's motion carried on, with an allowance. A cluster pair is dormant if its
//! slack would outlast any two such motion bounds. When they end, or any cluster strays, every cluster pair is charged
//! for what its clusters really did, and new motion bounds are set.

use super::sweep::Sweep;
use crate::Vector;

/// The most substeps that a motion bound lasts.
pub(super) const BOUND_SUBSTEPS: u32 = 8;

/// A cluster may stray by this many radii, ...
const STRAY_RADII: f64 = 0.35;

/// ... and by this share of its way.
const STRAY_SHARE: f64 = 0.2;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MotionBound<const D: usize> {
    /// Its shift in each substep.
    shift: Vector<D>,
    allowance: f64,
    /// The sums of the shifts and spreads that have happened on it.
    gone: (Vector<D>, f64),
    /// The last of each.
    last: (Vector<D>, f64),
}

impl<const D: usize> MotionBound<D> {
    /// Starts again, with `sweep` as the first substep.
    #[inline]
    pub fn renew(&mut self, sweep: &Sweep<D>) {
        let (shift, spread) = self.last;
        let steady = f64::from(BOUND_SUBSTEPS) * (spread + STRAY_SHARE * shift.length());
        let surprise = (sweep.shift - shift).length() + sweep.spread;
        self.allowance = STRAY_RADII * sweep.radius + steady + 1.5 * surprise;
        (self.shift, self.gone) = (shift, (Vector::ZERO, 0.0));
    }

    /// Whether `sweep` keeps to it, after so many `substeps`.
    #[inline]
    pub fn admits(&self, sweep: &Sweep<D>, substeps: u32) -> bool {
        let room = self.allowance - self.gone.1 - sweep.spread;
        let aside = self.gone.0 + sweep.shift - self.shift * f64::from(substeps + 1);
        room >= 0.0 && aside.length_squared() <= room * room
    }

    #[inline]
    pub fn commit(&mut self, sweep: &Sweep<D>) {
        self.last = (sweep.shift, sweep.spread);
        self.gone = (self.gone.0 + sweep.shift, self.gone.1 + sweep.spread);
    }

    /// The most that two clusters can close on their motion bounds.
    #[inline]
    pub fn may_close(&self, other: &Self) -> f64 {
        f64::from(BOUND_SUBSTEPS) * (self.shift - other.shift).length()
            + self.allowance
            + other.allowance
    }

    /// The most that they have.
    #[inline]
    pub fn has_closed(&self, other: &Self) -> f64 {
        (self.gone.0 - other.gone.0).length() + self.gone.1 + other.gone.1
    }
}
