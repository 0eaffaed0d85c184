//! The controller behind a jellyfish. It chooses a shape for the bell, and gives each spring its length
//! in that shape. It changes nothing else, so only the fluid can move or turn the whole.

use std::f64::consts::PI;

use sinew_core::{Command, Controller, Controls, Model, Vector};

use super::bell::{self, MERIDIANS, PARTICLES, RINGS};

/// The share of a beat in which it contracts. Drag goes with the square of the speed, so a stroke that is
/// quicker than the return pushes harder for its length.
const SQUEEZE: f64 = 0.15;

/// The share of a beat by which the rim follows the apex.
const LAG: f64 = 0.08;

/// About its top speed, in lengths of a meridian for each beat.
const TOP_SPEED: f64 = 0.4;

/// The least effort while it is steered anywhere. With less it would hardly turn.
const LEAST_EFFORT: f64 = 0.4;

/// Radians off course at which it contracts most unevenly, ...
const OFF_COURSE: f64 = 0.6;

/// ... when the weaker side has lost this share of its stroke.
const UNEVEN: f64 = 0.9;

/// Beats over which its effort and its unevenness change.
const SMOOTHING: f64 = 0.3;

pub(super) struct Stroke<const D: usize> {
    /// The length of a meridian, in metres.
    pub length: f64,
    pub period: f64,
    pub phase: f64,
    /// The course that it keeps, at full effort, until it is steered.
    pub heading: Vector<D>,
}

/// How contracted a part is at this share of its beat, from 0 to 1.
fn contraction(cycle: f64) -> f64 {
    let cycle = cycle.rem_euclid(1.0);
    let share = if cycle < SQUEEZE { cycle / SQUEEZE } else { (1.0 - cycle) / (1.0 - SQUEEZE) };
    0.5 - 0.5 * libm::cos(PI * share)
}

impl<const D: usize> Stroke<D> {
    /// The share of a full stroke that each meridian should make.
    fn efforts(&self, controls: &Controls<'_, D>) -> [f64; MERIDIANS as usize] {
        let full = self.heading * (TOP_SPEED * self.length / self.period);
        let (speed, course) = controls.steering().unwrap_or(full).length_and_direction();
        let effort =
            if speed > 0.0 { (speed / full.length()).sqrt().clamp(LEAST_EFFORT, 1.0) } else { 0.0 };

        // It knows which way it faces by its apex and its rim. Without them it beats evenly.
        let first = controls.particles().start;
        let mut landmarks =
            (0..MERIDIANS).map(|meridian| bell::particle(RINGS - 1, meridian)).chain([0]);
        if landmarks.any(|particle| controls.model().is_removed(first + particle)) {
            return [effort; MERIDIANS as usize];
        }
        let places = &controls.state().positions[first as usize..];
        let rim: [Vector<D>; MERIDIANS as usize] = std::array::from_fn(|meridian| {
            places[bell::particle(RINGS - 1, meridian as u32) as usize] - places[0]
        });
        let axis = -rim.iter().fold(Vector::ZERO, |sum, &arm| sum + arm).direction();
        // Facing dead away, any side will do.
        let aside = course.across(axis) + rim[0].across(axis).direction() * 1e-6;
        let turn = aside.direction()
            * (libm::atan2(aside.length(), course.dot(axis)) / OFF_COURSE).min(1.0);
        rim.map(|arm| {
            let weakness = 0.5 * (turn.length() + turn.dot(arm.across(axis).direction()));
            effort * (1.0 - UNEVEN * weakness)
        })
    }
}

/// Its memory is the effort of each meridian.
impl<const D: usize> Controller<D> for Stroke<D> {
    fn update(&self, controls: &mut Controls<'_, D>, memory: &mut Vec<f64>) {
        let tick = 1.0 / (controls.model().rate * self.period);
        memory.resize(MERIDIANS as usize, 0.0);
        for (effort, wanted) in memory.iter_mut().zip(self.efforts(controls)) {
            *effort += (wanted - *effort) * (tick / SMOOTHING).min(1.0);
        }
        let cycle = (controls.state().tick + 1) as f64 * tick + self.phase.fract();
        let shape = bell::shape(|ring, meridian| {
            memory[meridian as usize]
                * contraction(cycle - LAG * f64::from(ring) / f64::from(RINGS))
        });
        let first = controls.particles().start;
        for link in controls.links() {
            let [a, b] = controls.model().links[link as usize].ends.map(|end| end - first);
            if a.max(b) < PARTICLES {
                let length = (shape[a as usize] - shape[b as usize]).length() * self.length;
                let outcome = controls.apply(&Command::SetRestLength { link, length });
                debug_assert!(
                    outcome.is_ok(),
                    "the link is a spring and the length finite: {outcome:?}"
                );
            }
        }
    }

    fn accepts(&self, _: &Model<D>, memory: &[f64]) -> bool {
        [0, MERIDIANS as usize].contains(&memory.len())
            && memory.iter().all(|effort| effort.abs() <= 2.0)
    }
}
