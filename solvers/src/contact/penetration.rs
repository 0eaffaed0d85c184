//! How far the lasting contacts overlap, in shares of their thickness.

use sinew_core::lanes::{Eight, Lanes, Pack};

/// An overlap with something fixed counts this much towards the typical one. It is often on half the
/// thickness, and a stack has only one.
const ANCHORED: f64 = 0.5;

/// For lanes, or summed up.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Penetration<L = f64> {
    /// The deepest between free things, and against something fixed.
    pub free: L,
    pub anchored: L,
    /// The sums of each one's impulse times its overlap, and times the square of that.
    work: L,
    moment: L,
}

impl<L: Lanes<Pack = Eight>> Penetration<L> {
    #[inline(always)]
    pub(super) fn none(zero: L) -> Self {
        Self { free: zero, anchored: zero, work: zero, moment: zero }
    }

    /// Counts contacts that press with this `impulse`. Both numbers are 0 in a lane that does not.
    #[inline(always)]
    pub(super) fn add(&mut self, overlap: L, impulse: L, is_anchored: L::Mask) {
        self.free = self.free.when(is_anchored, overlap.greater(self.free));
        self.anchored = overlap.greater(self.anchored).when(is_anchored, self.anchored);
        let counted = (overlap * ANCHORED).when(is_anchored, overlap);
        self.work = self.work + impulse * counted;
        self.moment = self.moment + impulse * counted * counted;
    }

    #[inline(always)]
    pub(super) fn summed(&self) -> Penetration {
        Penetration {
            free: self.free.pack().greatest(),
            anchored: self.anchored.pack().greatest(),
            work: self.work.pack().0.iter().sum(),
            moment: self.moment.pack().0.iter().sum(),
        }
    }
}

impl Penetration {
    pub(super) fn join(self, other: Self) -> Self {
        Self {
            free: self.free.max(other.free),
            anchored: self.anchored.max(other.anchored),
            work: self.work + other.work,
            moment: self.moment + other.moment,
        }
    }

    /// The overlap where the load is. In an even stack it is that of the lowest contact.
    pub fn typical(self) -> f64 {
        let deepest = self.free.max(ANCHORED * self.anchored);
        if self.work > 0.0 { (4.0 / 3.0 * self.moment / self.work).min(deepest) } else { 0.0 }
    }
}
