//! Whether the energy has risen by more than the work that was done.
//!
//! ```text
//! gain = (E₁ − E₀ − work) / (kinetic + elastic energy + weight × radius)
//! ```
//!
//! A velocity may be up to a substep older than its position, and the work is estimated from the ends of the
//! tick unless it has been metered. Each doubt is settled in the backend's favour.

use super::{ErrorKind, StepError, Tick};
use crate::diagnostics::figures::elastic_energy;
use crate::world::state::Manipulator;
use crate::{Link, State};

/// The longest substep that a backend chooses, in seconds. The last tick may have ended with one.
const LONGEST: f64 = 1.0 / 240.0;

/// With no weight, a gain is weighed against at least the motion of this share of a radius in a tick.
const STIR: f64 = 0.25;

/// A rod has taken a new length once it is within this share of it.
const SETTLED: f64 = 1e-5;

/// A stable leapfrog hides at most this share of the kinetic energy. An unstable one would hide it all.
const MOST_HIDDEN: f64 = 0.6;

pub(super) fn gain<const D: usize>(tick: &Tick<'_, D>) -> StepError {
    let Tick { model, start, end, .. } = *tick;
    // What these put in is not known.
    let is_driven = end.manipulators.iter().any(|it| matches!(it.1, Manipulator::Drive { .. }));
    let has_muscles = model.live_muscles().any(|muscle| muscle.amplitude > 0.0);
    if tick.is_scripted
        || is_driven
        || has_muscles
        || !end.reels.is_empty()
        || model.has_running_motor()
    {
        return StepError::NONE;
    }
    let lags = [LONGEST.max(tick.last.duration), tick.last.duration];
    let (mut kinetic, mut power, mut fall, mut floor) = ([0.0; 2], [0.0; 2], 0.0, 0.0);
    let (mut liveliest, gravity) = ((0.0, 0), model.gravity.length());
    for i in tick.free() {
        let (mass, radius, velocities) =
            (model.mass[i], model.radius[i], [start, end].map(|it| it.velocities[i]));
        let own = velocities.map(|velocity| 0.5 * mass * velocity.length_squared());
        for k in 0..2 {
            kinetic[k] += own[k];
            power[k] += mass * model.gravity.dot(velocities[k]);
        }
        fall += mass * model.gravity.dot(end.positions[i] - start.positions[i]);
        floor +=
            mass * (gravity * radius + (STIR * radius * model.rate) * (STIR * radius * model.rate));
        if own[1] - own[0] > liveliest.0 {
            liveliest = (own[1] - own[0], i as u32);
        }
    }
    let doubt = (power[0] * lags[0]).max(0.0) - (power[1] * lags[1]).min(0.0);
    let (mut gain, scale) =
        (kinetic[1] - kinetic[0] - fall - doubt, kinetic[0].max(kinetic[1]) + floor);
    let is_negligible = |gain: f64| tick.is_negligible(gain / scale);
    if !is_negligible(gain) {
        gain -= work(tick);
    }
    // Nor is the work of a rod that has been given another length.
    let is_changing = |(index, link): (u32, &Link)| {
        let ([a, b], rest) =
            (link.ends.map(|i| start.positions[i as usize]), start.rest_lengths[index as usize]);
        link.is_rod() && rest != link.rest && ((b - a).length() - rest).abs() > SETTLED * rest
    };
    if is_negligible(gain) || model.links.live().any(is_changing) {
        return StepError::NONE;
    }
    let stored = [start, end].map(|it| elastic_energy(model, it, &it.positions));
    let mut rise = stored[1] - stored[0];
    if !is_negligible(gain + rise) {
        // A leapfrog keeps ½ k C₀ C₁ over a substep, which is twice the energy at its middle less the mean.
        let back = |state: &State<D>, lag: f64| {
            let places = state.positions.iter().zip(&state.velocities);
            let at = Vec::from_iter(places.map(|(&x, &velocity)| x - velocity * lag));
            elastic_energy(model, state, &at)
        };
        let (before, middle) = (back(end, lags[1]), back(end, 0.5 * lags[1]));
        let kept =
            (2.0 * middle - 0.5 * (stored[1] + before)).max(middle - MOST_HIDDEN * kinetic[1]);
        let least = stored[1].min(kept);
        rise = least - stored[0].max(back(start, lags[1]));
    }
    tick.at(liveliest.1, ErrorKind::Gain, (gain + rise).max(0.0) / (scale + stored[0]))
}

/// The most joules that the applied forces, the grabs and the contacts can have put in.
fn work<const D: usize>(tick: &Tick<'_, D>) -> f64 {
    let Tick { model, start, end, .. } = *tick;
    let shift = |i: usize| end.positions[i] - start.positions[i];
    let path = |i: usize| {
        let fastest = start.velocities[i].length().max(end.velocities[i].length());
        shift(i).length().max(fastest / model.rate)
    };
    let forces = [start, end].map(|state| tick.applied_forces(tick.sample(state)));
    let applied = tick.free().map(|i| {
        let (first, second) = (forces[0][i], forces[1][i]);
        let mean = 0.5 * (first + second).dot(shift(i));
        // Only a dead load is sure to have taken what it seems to.
        if first == second { mean } else { mean.max(0.0) + (second - first).length() * path(i) }
    });
    // A contact holds energy while it is squeezed.
    let contacts = start.warm.contacts.iter().chain(&end.warm.contacts);
    let contacts = contacts.map(|it| 0.5 * it.force.length() * model.thickness(it.pair));
    applied.sum::<f64>().max(tick.metered.unwrap_or(f64::MIN)) + contacts.sum::<f64>()
}
