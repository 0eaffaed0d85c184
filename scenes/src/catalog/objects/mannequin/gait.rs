//! The mannequin's walk. Each joint turns by a sine of the phase, and a vertex takes the more of a turn the farther it is past the joint.

use std::f64::consts::PI;

use sinew_core::{Animation, Vector};

use super::figure::{Figure, Limb};

/// The heights of the joints, in metres as it is drawn.
const KNEE: f64 = 0.48;
const HIP: f64 = 0.9;
const ELBOW: f64 = 1.11;
const SHOULDER: f64 = 1.38;
const NECK: f64 = 1.5;

/// The metres over which a joint's turn comes in.
const BLEND: f64 = 0.14;

/// The seconds in which it comes up to speed.
const SETTING_OFF: f64 = 0.8;

#[derive(Debug)]
pub(super) struct Gait {
    pub origin: Vector<3>,
    pub scale: f64,
    pub cadence: f64,
    /// In radians.
    pub swing: f64,
    pub delay: f64,
    pub advances: bool,
}

/// Turns a point about the line along an `axis` through x = z = 0 at a `height`.
fn turned(mut point: Vector<3>, axis: usize, height: f64, (sine, cosine): (f64, f64)) -> Vector<3> {
    let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
    point[1] -= height;
    (point[i], point[j]) =
        (point[i] * cosine - point[j] * sine, point[i] * sine + point[j] * cosine);
    point[1] += height;
    point
}

impl Gait {
    /// Where each vertex is at a `time`.
    pub fn pose(&self, time: f64) -> impl Iterator<Item = Vector<3>> {
        let time = (time - self.delay).max(0.0);
        let s = (time / SETTING_OFF).min(1.0);
        let (swing, (sine, cosine)) =
            (self.swing * s * s * (3.0 - 2.0 * s), libm::sincos(PI * self.cadence * time));
        // The seconds at full speed that would have taken it as far.
        let walked = SETTING_OFF * s * s * s * (1.0 - 0.5 * s) + (time - SETTING_OFF).max(0.0);
        let speed =
            if self.advances { 2.0 * HIP * libm::sin(self.swing) * self.cadence } else { 0.0 };
        let shift = Vector([
            -0.04 * swing * cosine,
            0.6 * HIP * (libm::cos(swing * sine) - 1.0),
            speed * walked,
        ]);
        // For each side, the thigh, the knee, the upper arm and the elbow. A limb swings forwards by a negative angle.
        let limbs = [1.0, -1.0].map(|side: f64| {
            let lifted = (side * cosine).max(0.0);
            [-side * sine, 2.6 * lifted * lifted, 0.9 * side * sine, -0.7 + 0.5 * side * sine]
                .map(|it| libm::sincos(swing * it))
        });
        let [hips, head] = [-0.25, 0.2].map(|it| libm::sincos(it * swing * sine));
        Figure::get().vertices.iter().map(move |&(drawn, limb)| {
            let bent = |point: Vector<3>, axis: usize, height: f64, turn: (f64, f64)| {
                point.lerp(
                    turned(point, axis, height, turn),
                    (0.5 + (height - drawn[1]) / BLEND).clamp(0.0, 1.0),
                )
            };
            let posed = match limb {
                Limb::Torso => bent(drawn, 1, HIP + BLEND, hips),
                Limb::Head => turned(drawn, 1, NECK, head),
                Limb::Leg(side) => {
                    let [thigh, knee, ..] = limbs[usize::from(side < 0.0)];
                    bent(bent(drawn, 0, KNEE, knee), 0, HIP, thigh)
                }
                Limb::Arm(side) => {
                    let [.., shoulder, elbow] = limbs[usize::from(side < 0.0)];
                    bent(bent(drawn, 0, ELBOW, elbow), 0, SHOULDER, shoulder)
                }
            };
            self.origin + (posed + shift) * self.scale
        })
    }
}

impl<const D: usize> Animation<D> for Gait {
    fn place(&self, time: f64, positions: &mut [Vector<D>]) {
        positions
            .iter_mut()
            .zip(self.pose(time))
            .for_each(|(position, it)| *position = it.resized());
    }

    fn duration(&self) -> f64 {
        self.delay + SETTING_OFF + if self.cadence > 0.0 { 2.0 / self.cadence } else { 0.0 }
    }

    fn identity(&self) -> String {
        format!("{self:?}")
    }
}
