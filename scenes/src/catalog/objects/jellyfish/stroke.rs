//! The controller behind a jellyfish. It chooses a shape for the bell, and gives each spring its length
//! in that shape. It changes nothing else, so only the fluid can move or turn the whole.

use std::f64::consts::PI;

use sinew_core::{Command, Controller, Controls, Model, Vector};

use super::bell::Bell;
use super::gait::Gait;

/// The share of a beat in which it contracts. Drag goes with the square of the speed, so a stroke that is
/// quicker than the return pushes harder for its length.
const SQUEEZE: f64 = 0.15;

/// The share of a beat by which the rim follows the apex.
const LAG: f64 = 0.08;

/// About its top speed, in lengths of a meridian for each beat.
const TOP_SPEED: f64 = 0.4;

/// The least effort while it is steered anywhere. With less it would hardly turn.
const LEAST_EFFORT: f64 = 0.4;

/// The share of its effort that the inner side has lost in the sharpest turn.
const UNEVEN: f64 = 0.9;

/// Beats over which its effort and its unevenness change.
const SMOOTHING: f64 = 0.3;

/// Beats over which it judges how fast it is turning.
const HINDSIGHT: f64 = 0.5;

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
    /// The effort that each meridian should make. The way that it `faced` lately is brought up to date.
    fn efforts(
        &self,
        controls: &Controls<'_, D>,
        gait: &Gait,
        faced: &mut [f64],
        tick: f64,
    ) -> Vec<f64> {
        let full = self.heading * (TOP_SPEED * self.length / self.period);
        let (speed, course) = controls.steering().unwrap_or(full).length_and_direction();
        let effort =
            if speed > 0.0 { (speed / full.length()).sqrt().clamp(LEAST_EFFORT, 1.0) } else { 0.0 };

        // It knows which way it faces by its apex and its rim. Without them it beats evenly.
        let first = controls.particles().start;
        let rim = (0..Bell::<D>::MERIDIANS).map(Bell::<D>::rim);
        if rim.clone().chain([0]).any(|particle| controls.model().is_removed(first + particle)) {
            return rim.map(|_| effort).collect();
        }
        let places = &controls.state().positions[first as usize..];
        let rim = Vec::from_iter(rim.map(|particle| places[particle as usize] - places[0]));
        let axis = -rim.iter().fold(Vector::ZERO, |sum, &arm| sum + arm).direction();
        let before = Vector(std::array::from_fn(|k| faced[k]));
        let before = if before == Vector::ZERO { axis } else { before };
        faced.copy_from_slice(&before.lerp(axis, (tick / HINDSIGHT).min(1.0)).0);
        // Facing dead away, any side will do.
        let aside = course.across(axis) + rim[0].across(axis).direction() * 1e-6;
        let error = aside.direction() * libm::atan2(aside.length(), course.dot(axis));
        let coming = (axis - before).across(axis) * (gait.foresight / HINDSIGHT);
        let turn = ((error - coming) / gait.off_course).capped(1.0);
        let each = |arm: Vector<D>| {
            let weakness = 0.5 * (turn.length() + turn.dot(arm.across(axis).direction()));
            effort * (1.0 - UNEVEN * weakness)
        };
        rim.into_iter().map(each).collect()
    }
}

/// Its memory is the effort of each meridian, and then the way that it faced lately.
impl<const D: usize> Controller<D> for Stroke<D> {
    fn update(&self, controls: &mut Controls<'_, D>, memory: &mut Vec<f64>) {
        let tick = 1.0 / (controls.model().rate * self.period);
        let gait = Gait::of(D, controls.model().medium().is_some());
        memory.resize(Bell::<D>::MERIDIANS as usize + D, 0.0);
        let (efforts, faced) = memory.split_at_mut(Bell::<D>::MERIDIANS as usize);
        for (effort, wanted) in efforts.iter_mut().zip(self.efforts(controls, &gait, faced, tick)) {
            *effort += (wanted - *effort) * (tick / SMOOTHING).min(1.0);
        }
        let cycle = (controls.state().tick + 1) as f64 * tick + self.phase.fract();
        let most = efforts.iter().fold(f64::MIN_POSITIVE, |most, effort| most.max(*effort));
        let least = efforts.iter().fold(most, |least, effort| least.min(*effort));
        let relaxed =
            Bell::<D>::CURL + (gait.curl[0] - Bell::<D>::CURL) * (most / LEAST_EFFORT).min(1.0);
        let shape = Bell::<D>::shape(|ring, meridian| {
            let effort = efforts[meridian as usize];
            let lag = LAG * f64::from(ring) / f64::from(Bell::<D>::RINGS);
            let stroke = gait.curl[1] * if gait.weakens { effort } else { most };
            relaxed
                + gait.tuck * (0.5 * (most + least) - effort)
                + stroke * contraction(cycle - lag + gait.lead * (effort - least) / most)
        });
        let first = controls.particles().start;
        for link in controls.links() {
            let [a, b] = controls.model().links[link as usize].ends.map(|end| end - first);
            if a.max(b) < Bell::<D>::PARTICLES {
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
        [0, Bell::<D>::MERIDIANS as usize + D].contains(&memory.len())
            && memory.iter().all(|effort| effort.abs() <= 2.0)
    }
}
