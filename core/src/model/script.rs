//! Rigid motion given by keys, and how it catches up after the gate has held it.

use crate::Vector;

/// How much faster than its script's fastest stretch a lagging pose may move. It must exceed 1,
/// or a pose that fell behind in the fastest stretch would not gain.
const CATCH_UP: f64 = 2.0;

/// The top speed of an eased stretch, over its mean.
const EASED_PEAK: f64 = 1.5;

/// A turn about a script's pivot, followed by a shift.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose<const D: usize> {
    /// Metres from where the object was drawn.
    pub offset: Vector<D>,
    /// Radians, anticlockwise. Whole turns count.
    pub angle: f64,
}

impl<const D: usize> Pose<D> {
    pub(crate) fn lerp(self, other: Self, share: f64) -> Self {
        Self {
            offset: self.offset.lerp(other.offset, share),
            angle: self.angle + (other.angle - self.angle) * share,
        }
    }
}

/// A pose and when it is reached.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key<const D: usize> {
    /// Seconds.
    pub at: f64,
    /// The pose then.
    pub pose: Pose<D>,
}

/// Moves something from key to key. Before the first and after the last it stands still,
/// so it starts in the first key's pose.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Script<const D: usize> {
    /// At least one key, at increasing times.
    pub keys: Vec<Key<D>>,
    /// The centre of turning, before the shift.
    pub pivot: Vector<D>,
    /// The axis of turning in 3D, of any length. Ignored in 2D.
    pub axis: Vector<D>,
    /// For each key, whether the stretch that leads to it starts and ends at rest. Any other is linear.
    pub eased: Vec<bool>,
}

impl<const D: usize> Script<D> {
    /// A script that turns about the z axis through `pivot`.
    pub fn new(keys: Vec<Key<D>>, pivot: Vector<D>) -> Self {
        Self { keys, pivot, axis: Vector::axis(2), eased: Vec::new() }
    }

    /// The same script in another dimension.
    #[doc(hidden)]
    pub fn resized<const E: usize>(&self) -> Script<E> {
        let key = |&Key { at, pose: Pose { offset, angle } }: &Key<D>| Key {
            at,
            pose: Pose { offset: offset.resized(), angle },
        };
        Script {
            keys: self.keys.iter().map(key).collect(),
            pivot: self.pivot.resized(),
            axis: if D == 2 { Vector::axis(2) } else { self.axis.resized() },
            eased: self.eased.clone(),
        }
    }

    /// Where a point that was drawn on what it moves is at the start.
    #[doc(hidden)]
    pub fn start_of(&self, drawn: Vector<D>) -> Vector<D> {
        self.transform(self.pose_at(0.0)).point(drawn)
    }

    /// One that moves nothing.
    pub(crate) fn still() -> Self {
        Self::new(vec![Key { at: 0.0, pose: Pose::default() }], Vector::ZERO)
    }

    fn is_eased(&self, key: usize) -> bool {
        self.eased.get(key) == Some(&true)
    }

    /// Its pose at a time. After a share s of its time, an eased stretch has gone s² (3 − 2s) of its way.
    pub fn pose_at(&self, time: f64) -> Pose<D> {
        let next = self.keys.partition_point(|key| key.at <= time);
        let before = self.keys[next.saturating_sub(1)];
        match self.keys.get(next) {
            Some(after) if next > 0 => {
                let s = (time - before.at) / (after.at - before.at);
                let way = if self.is_eased(next) { s * s * (3.0 - 2.0 * s) } else { s };
                before.pose.lerp(after.pose, way)
            }
            _ => before.pose,
        }
    }

    /// The greatest speed (m/s) and rate of turning (rad/s) between any two keys.
    pub(crate) fn top_rates(&self) -> [f64; 2] {
        self.rates_between(0, self.keys.len().saturating_sub(1))
    }

    /// The same from the key `first` to the key `last`.
    fn rates_between(&self, first: usize, last: usize) -> [f64; 2] {
        (first + 1..=last).fold([0.0; 2], |[speed, spin]: [f64; 2], key| {
            let (from, to) = (self.keys[key - 1], self.keys[key]);
            let seconds = (to.at - from.at) / if self.is_eased(key) { EASED_PEAK } else { 1.0 };
            [
                speed.max((to.pose.offset - from.pose.offset).length() / seconds),
                spin.max((to.pose.angle - from.pose.angle).abs() / seconds),
            ]
        })
    }

    /// The same in the `seconds` from `time`, for something now in `pose`. `None` if it stays put.
    pub(crate) fn rates_during(
        &self,
        pose: Pose<D>,
        time: f64,
        seconds: f64,
        top: [f64; 2],
    ) -> Option<[f64; 2]> {
        if pose != self.pose_at(time) {
            return Some(top);
        }
        let first = self.keys.partition_point(|key| key.at <= time).saturating_sub(1);
        let last =
            self.keys.partition_point(|key| key.at < time + seconds).min(self.keys.len() - 1);
        Some(self.rates_between(first, last)).filter(|&rates| rates != [0.0; 2])
    }

    /// The pose to reach at `time` from `pose`, `seconds` earlier: the script's, if it is in range.
    pub(crate) fn pursue(
        &self,
        pose: Pose<D>,
        time: f64,
        seconds: f64,
        rates: [f64; 2],
    ) -> Pose<D> {
        let target = self.pose_at(time);
        let lags = [(target.offset - pose.offset).length(), (target.angle - pose.angle).abs()];
        let mut share: f64 = 1.0;
        for (lag, rate) in lags.into_iter().zip(rates) {
            let range = CATCH_UP * rate * seconds;
            if lag > range && range > 0.0 {
                share = share.min(range / lag);
            }
        }
        if share < 1.0 { pose.lerp(target, share) } else { target }
    }

    /// How far the material at `place` moves between two close poses, to first order in the turn.
    pub(crate) fn carries(&self, place: Vector<D>, from: Pose<D>, to: Pose<D>) -> Vector<D> {
        let arm = place - self.pivot - from.offset;
        let tangent = if D == 2 { arm.perpendicular() } else { self.axis.direction().cross(arm) };
        to.offset - from.offset + tangent * (to.angle - from.angle)
    }

    /// The rigid map of a pose.
    pub(crate) fn transform(&self, pose: Pose<D>) -> Transform<D> {
        let (sine, cosine) = libm::sincos(pose.angle);
        Transform {
            pivot: self.pivot,
            axis: self.axis.direction(),
            offset: pose.offset,
            sine,
            cosine,
        }
    }
}

pub(crate) struct Transform<const D: usize> {
    pivot: Vector<D>,
    axis: Vector<D>,
    offset: Vector<D>,
    sine: f64,
    cosine: f64,
}

impl<const D: usize> Transform<D> {
    /// What turning adds to `arm`. It is exactly zero with no turn, so a shift stays exact.
    fn swing(&self, arm: Vector<D>) -> Vector<D> {
        let (radial, tangential) = match D {
            2 => (arm, arm.perpendicular()),
            _ => (arm.across(self.axis), self.axis.cross(arm)),
        };
        radial * (self.cosine - 1.0) + tangential * self.sine
    }

    pub(crate) fn direction(&self, direction: Vector<D>) -> Vector<D> {
        direction + self.swing(direction)
    }

    /// The point that it takes to this one.
    pub(crate) fn undo(&self, point: Vector<D>) -> Vector<D> {
        Self { sine: -self.sine, offset: Vector::ZERO, ..*self }.point(point - self.offset)
    }

    pub(crate) fn point(&self, point: Vector<D>) -> Vector<D> {
        point + self.swing(point - self.pivot) + self.offset
    }
}
