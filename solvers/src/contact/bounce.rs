//! Restitution: the blows of a substep, pair by pair in order of time, as in event-driven dynamics
//! (Alder and Wainwright 1959).
//!
//! Before any contact has acted, each particle flies a parabola whose mean velocity is its drift. A pair
//! of mass m that comes to touch at time t, closing at u, takes Newton's impulse and Coulomb's friction:
//!
//! ```text
//! Jₙ = (1 + e) m u        |Jₜ| ≤ μ Jₙ        drift += Δv (1 − t/h)        kick += Δv t/h
//! ```
//!
//! A blow changes the energy by −½ (1 − e²) m u² and the work of friction, so no run of them adds any.
//! The new drift ends where the rebound does. The response that follows then has nothing to stop, and
//! moves nothing against gravity.
//!
//! A blow may send a thing at a sleeper, which cannot move in this substep. It waits there with its
//! velocity, and so wakes and strikes the sleeper in the next.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use sinew_core::{Closest, CsrLists, Pair, Proposal, RigidBody, Substep, Vector};

use super::lever::{Levers, pack};
use super::narrow_phase::NarrowPhase;
use super::row::ContactRow;
use super::tile::Tile;
use crate::elements::solids;

/// The restitution from which blows are taken in order. A deader pair keeps under a 400th of its
/// energy, so it is stopped with all the others, and then given its small rebound.
pub(crate) const LIVELY: f64 = 0.05;

/// A pair rests if it closes no faster than the force on it would make it in this many substeps.
/// Otherwise a ball would never finish bouncing.
pub(crate) const SETTLING: f64 = 2.0;

/// Blows between three things can die away for ever within a substep, which is inelastic collapse. A pair
/// rests once they have fallen to this share of its hardest, ...
const COLLAPSE: f64 = 1e-3;

/// ... or once it has had this many. A ball caught between a wall and one N times as heavy takes ½ π √N.
const MOST_BLOWS: u32 = 256;

/// The same for a pair that a script or a drive works on. Each blow adds energy, so what it pressed against a wall
/// would gain without end. In a crush that is every pair.
const MOST_DRIVEN_BLOWS: u32 = 1;

/// An approach of this share of the thickness in a substep is rounding error.
const ROUNDING: f64 = 1e-9;

/// A pair that may bounce.
struct Approach<const D: usize> {
    pair: Pair,
    closest: Closest<D>,
    row: ContactRow<D>,
    levers: Levers,
    /// `None` if some of it is asleep.
    restitution: Option<f64>,
    /// Its parabola with no blows: metres from touching, and the relative velocity and acceleration.
    gap: f64,
    velocity: Vector<D>,
    acceleration: Vector<D>,
    /// The closing speed up to which it rests, in m/s.
    settling_speed: f64,
    most_blows: u32,
}

/// What the blows so far have done to a particle.
#[derive(Clone, Copy, Default)]
struct Deflection<const D: usize> {
    /// Σ Δv.
    velocity: Vector<D>,
    /// Σ Δv t. By a later time s it has been moved by s Σ Δv − Σ Δv t.
    moment: Vector<D>,
    /// The part of Σ Δv that only makes it wait at a sleeper.
    waiting: Vector<D>,
}

/// What has happened to a pair in this substep.
#[derive(Clone, Copy, Default)]
struct Tally {
    blows: u32,
    /// Its greatest closing speed.
    hardest: f64,
    /// When it is next due. Any other time in the queue is out of date.
    due: Option<f64>,
}

#[derive(Default)]
pub(super) struct Bounces<const D: usize> {
    /// The proposal as it was before any blow.
    flight: Proposal<D>,
    approaches: Vec<Approach<D>>,
    deflections: Vec<Deflection<D>>,
    /// The impulse of each blow.
    pub blows: Vec<(Pair, Vector<D>)>,
    /// What the blows have added to each particle's drift, or to the two that [stand for](super::lever) a ball. It is empty if there were none.
    pub shifts: Vec<Vector<D>>,
    /// The pairs with a particle that has been struck, and where each was taken to touch. The response must
    /// take them there too, or it would stop an approach that was never made.
    pub struck: BTreeMap<Pair, Closest<D>>,
}

impl<const D: usize> Approach<D> {
    /// The relative velocity at `time`.
    fn velocity_at(&self, time: f64, deflections: &[Deflection<D>]) -> Vector<D> {
        let deflected = self.row.relative(|i| deflections[i as usize].velocity);
        self.velocity
            + self.acceleration * time
            + deflected
            + self.levers.relative(|i| deflections[i as usize].velocity)
    }

    /// When it next comes to touch, from `now` on, and its closing speed then.
    fn next_touch(&self, now: f64, deflections: &[Deflection<D>]) -> Option<(f64, f64)> {
        let moved = |i: u32| {
            let Deflection { velocity, moment, .. } = deflections[i as usize];
            velocity * now - moment
        };
        let flown = (self.velocity + self.acceleration * (0.5 * now)) * now;
        let normal = self.row.normal;
        let gap = (self.gap + normal.dot(flown + self.row.relative(moved))).max(0.0);
        let (parting, pull) =
            (normal.dot(self.velocity_at(now, deflections)), -normal.dot(self.acceleration));
        let squared = parting * parting + 2.0 * pull * gap;
        if squared <= 0.0 || (parting >= 0.0 && pull <= 0.0) {
            return None;
        }
        let closing = squared.sqrt();
        let wait = if parting < 0.0 {
            2.0 * gap / (closing - parting)
        } else {
            (closing + parting) / pull
        };
        Some((now + wait, closing))
    }

    /// Gives it a blow at `time`. Returns the speed at which it was closing, and the impulse.
    fn strike(
        &self,
        step: &Substep<'_, D>,
        time: f64,
        deflections: &mut [Deflection<D>],
    ) -> (f64, Vector<D>) {
        let (row, velocity) = (&self.row, self.velocity_at(time, deflections));
        let closing = (-row.normal.dot(velocity)).max(0.0);
        let push = (1.0 + self.restitution.unwrap_or(0.0)) * row.mass * closing;
        let (grip, sliding) =
            (self.restitution.map_or(0.0, |_| row.friction * push), velocity.across(row.normal));
        let mass = if self.levers.is_empty() {
            row.mass
        } else {
            self.levers.mass_along(step, row, sliding.direction())
        };
        let impulse = row.normal * push + (sliding * -mass).capped(grip);
        self.levers.respond(step, row, impulse, |i, change| {
            deflections[i].velocity += change;
            deflections[i].moment += change * time;
            if self.restitution.is_none() {
                deflections[i].waiting += change;
            }
        });
        (closing, impulse)
    }
}

impl<const D: usize> Bounces<D> {
    /// Starts a substep, from a proposal that no contact has acted on.
    pub fn begin(&mut self, step: &Substep<'_, D>) {
        self.flight.drift.clone_from(&step.proposal.drift);
        self.flight.kick.clone_from(&step.proposal.kick);
        self.approaches.clear();
        self.blows.clear();
        self.shifts.clear();
        self.struck.clear();
    }

    /// Takes in the lively contacts that it does not know yet, and says whether there were any. The drift is
    /// the velocity at a share `drift_time` of the substep.
    pub fn gather(&mut self, step: &Substep<'_, D>, tiles: &[Tile<D>], drift_time: f64) -> bool {
        let mut known = Vec::from_iter(self.approaches.iter().map(|approach| approach.pair));
        known.sort_unstable();
        let (narrow_phase, h) = (NarrowPhase::new(step), step.duration);
        let Proposal { drift, kick, .. } = &self.flight;
        // Those take their blows as a whole, in the implicit solve.
        let hard = solids::hard_particles(step);
        let is_hard = |particle: u32| hard.get(particle as usize) == Some(&true);
        let approach = |tile: &Tile<D>, index: usize| {
            let member = &tile.members[index];
            let (pair, restitution) =
                (member.pair, step.model.friction_and_restitution(member.pair).1);
            if restitution < LIVELY
                || pair.particles().any(is_hard)
                || known.binary_search(&pair).is_ok()
            {
                return None;
            }
            let closest = narrow_phase.place(pair, &tile.given, index);
            let mut row = narrow_phase.draft(pair, &closest, member.thickness)?;
            let levers = Levers::fit(step, pair, &mut row);
            let spin = |node: u32| {
                let motion = |it: &RigidBody<D>| {
                    it.motion(it.of_nodes(step.positions), it.of_nodes(step.velocities))
                };
                step.model.rigid_at(node).map_or(Vector::ZERO, |body| pack(motion(body).spin))
            };
            let gain = |i: usize| drift[i] + kick[i] - step.velocities[i];
            let acceleration = row.relative(|i| gain(i as usize)) / h;
            let carried = narrow_phase.carried(pair, &closest);
            let proposed = row.relative(|i| drift[i as usize]) + levers.relative(spin) + carried;
            let load = tile.history(member.seat, &[], h).impulse[0] / row.mass;
            let pressed = load.max(-row.normal.dot(acceleration) * h);
            let is_driven = carried != Vector::ZERO || step.is_blocked;
            Some(Approach {
                pair,
                closest,
                row,
                levers,
                restitution: (!pair.particles().any(|i| step.is_asleep(i))).then_some(restitution),
                gap: closest.distance - member.thickness_at(step.time),
                velocity: proposed - acceleration * (drift_time * h),
                acceleration,
                settling_speed: SETTLING * pressed + ROUNDING * member.thickness / h,
                most_blows: if is_driven { MOST_DRIVEN_BLOWS } else { MOST_BLOWS },
            })
        };
        let found = step.exec.ranges(tiles.len(), 1, |range| {
            let tile = &tiles[range.start];
            Vec::from_iter((0..tile.members.len()).filter_map(|index| approach(tile, index)))
        });
        self.approaches.extend(found.into_iter().flatten());
        self.approaches.len() > known.len()
    }

    /// Works out the substep's blows from its start, and writes them to the proposal. Says whether that
    /// may have changed.
    pub fn resolve(&mut self, step: &mut Substep<'_, D>) -> bool {
        if !self.take_blows(step) && self.shifts.is_empty() {
            return false;
        }
        let rate = 1.0 / step.duration;
        self.shifts.clear();
        for (i, &Deflection { velocity, moment, waiting }) in self.deflections.iter().enumerate() {
            self.shifts.push(velocity - moment * rate);
            step.proposal.drift[i] = self.flight.drift[i] + self.shifts[i];
            step.proposal.kick[i] = self.flight.kick[i] + (moment * rate - waiting);
        }
        let is_struck = |i: u32| {
            let Deflection { velocity, moment, .. } = self.deflections[i as usize];
            velocity != Vector::ZERO || moment != Vector::ZERO
        };
        let struck = self.approaches.iter().filter(|it| it.row.particles().any(is_struck));
        self.struck.extend(struck.map(|approach| (approach.pair, approach.closest)));
        true
    }

    /// Finds the deflections, and says whether there was any blow.
    fn take_blows(&mut self, step: &Substep<'_, D>) -> bool {
        let (approaches, deflections) = (&self.approaches, &mut self.deflections);
        self.blows.clear();
        deflections.clear();
        deflections.resize(step.positions.len(), Deflection::default());
        let (mut tallies, mut queue) =
            (vec![Tally::default(); approaches.len()], BinaryHeap::new());
        // Times are not negative, so they sort as their bits do.
        let schedule =
            |index: usize, now: f64, tally: &mut Tally, deflections: &[Deflection<D>]| {
                let least = approaches[index].settling_speed.max(COLLAPSE * tally.hardest);
                let is_blow = |&(time, closing): &(f64, f64)| {
                    time <= step.duration
                        && closing > least
                        && tally.blows < approaches[index].most_blows
                };
                let touch = approaches[index].next_touch(now, deflections).filter(is_blow);
                tally.due = touch.map(|(time, _)| time);
                tally.due.map(|time| Reverse((time.to_bits(), index)))
            };
        for (index, tally) in tallies.iter_mut().enumerate() {
            queue.extend(schedule(index, 0.0, tally, deflections));
        }
        if queue.is_empty() {
            return false;
        }

        let uses = approaches.iter().zip(0u32..).flat_map(|(approach, index)| {
            approach.row.particles[..=D].iter().map(move |&particle| (particle, index))
        });
        let approaches_at = CsrLists::new(step.positions.len(), uses);
        while let Some(Reverse((bits, index))) = queue.pop() {
            let (time, tally) = (f64::from_bits(bits), &mut tallies[index]);
            if tally.due != Some(time) {
                continue;
            }
            let (closing, impulse) = approaches[index].strike(step, time, deflections);
            self.blows.push((approaches[index].pair, impulse));
            (tally.blows, tally.hardest) = (tally.blows + 1, tally.hardest.max(closing));
            let neighbours = approaches[index].row.particles().flat_map(|i| &approaches_at[i]);
            for other in neighbours.map(|&other| other as usize) {
                queue.extend(schedule(other, time, &mut tallies[other], deflections));
            }
        }
        true
    }
}
