//! The substeps of one tick:
//!
//! ```text
//! scripts -> waking -> giving way -> integrator -> constraints and contact -> repair -> GATE -> commit
//! ```

use super::ladder::{Outcome, Terms};
use super::legs::Overstrain;
use super::probe::Glimpse;
use super::{Report, World, pinch, sleep};
use crate::accuracy::{LastSubstep, Loss};
use crate::collision::geometry::Bounds;
use crate::model::validate::in_world;
use crate::safety::gate::{self, Holds};
use crate::stages::substep::PARTICLE_CHUNK;
use crate::world::state::Manipulator;
use crate::{Loads, Mark, Placement, Sample, Sensed, Stages, Substep, Surroundings, Vector, View};

/// Most rounds of repair before the gate holds anything. Each round settles one more link of a
/// chain reaction.
const REPAIR_ROUNDS: usize = 12;

/// The same once a script has been blocked in the tick, or the island is jammed. What is crushed cannot be repaired.
const BLOCKED_ROUNDS: usize = 2;

/// An island is jammed for the rest of a tick when the gate has held something in this many substeps running.
const JAMMED: u32 = 8;

/// A try is given up when this many seconds of it have been left unsolved. In a crush there is no solution,
/// and each substep is slow to find that out. A tick at the default rate is shorter, so its tries are not cut short.
const HOPELESS: f64 = 0.02;

/// Most sweeps of the constraints when no contact response drives them.
const LONE_SWEEPS: usize = 16;

/// Lets a leg pass in which nothing moves.
pub(super) fn idle<const D: usize>(world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
    let (until, rate) = (terms.leg.until, world.model.rate);
    let end = world.state.tick as f64 + until;
    let span = until - std::mem::replace(&mut world.state.elapsed, until);
    Tick::new(world, 0, 0.0, false).advance_forces(end / rate, span / rate);
    let due = terms.times.iter().take_while(|&&time| time < end);
    Outcome {
        loads: if terms.senses { world.standing_loads(span) } else { Loads::default() },
        glimpses: due.map(|_| Glimpse::of(&world.state)).collect(),
        ..Outcome::default()
    }
}

/// Runs a leg at so many `substeps` a tick, with the backend's own stages or with those of its fallback.
pub(super) fn run<const D: usize>(
    world: &mut World<D>,
    substeps: u32,
    is_fallback: bool,
    terms: Terms<'_>,
) -> (Outcome<D>, LastSubstep<D>) {
    let span = terms.leg.until - world.state.elapsed;
    // A share of one substep that is only rounding does not count.
    let substeps = ((f64::from(substeps) * span - 1e-6).ceil() as u32).max(1);
    Tick::new(world, substeps, span, is_fallback).run(terms)
}

struct Tick<'a, const D: usize> {
    world: &'a mut World<D>,
    is_fallback: bool,
    /// The start and length of the present substep, in seconds.
    time: f64,
    duration: f64,
    report: Report,
    /// The first node that was sent out of the world.
    lost: Option<u32>,
    /// Whether the gate has stopped each kinematic body dead. It then waits for the next tick, since trying again
    /// in every substep would cost a full round of repairs each time.
    is_stalled: Vec<bool>,
    /// For each kinematic body that deforms, where its particles should be now.
    aims: Vec<Vec<Vector<D>>>,
    /// The substeps running in which the gate has held something. It stays at `JAMMED`.
    held_for: u32,
    /// The seconds that have been left unsolved.
    unsolved: f64,
}

impl<'a, const D: usize> Tick<'a, D> {
    /// So many `substeps` make this `span` of a tick.
    fn new(world: &'a mut World<D>, substeps: u32, span: f64, is_fallback: bool) -> Self {
        let (time, duration) = (world.time(), span / (world.model.rate * f64::from(substeps)));
        let (report, is_stalled) =
            (Report { substeps, ..Report::default() }, vec![false; world.model.kinematics.len()]);
        let bodies = world.model.kinematics.iter().zip(&world.state.poses);
        let aims = bodies.map(|(body, &pose)| match body.deformation {
            Some(_) => body.aims(pose, time),
            None => Vec::new(),
        });
        let (aims, lost, held_for, unsolved) = (aims.collect(), None, 0, 0.0);
        Self {
            world,
            is_fallback,
            time,
            duration,
            report,
            lost,
            is_stalled,
            aims,
            held_for,
            unsolved,
        }
    }

    /// Whether the gate has held a particle, or the stages keep failing to find a solution.
    fn is_hopeless(&self) -> bool {
        self.report.statistics.marked(Mark::Held).next().is_some() || self.unsolved > HOPELESS
    }

    fn run(mut self, terms: Terms<'_>) -> (Outcome<D>, LastSubstep<D>) {
        let (tick, substeps, rate) =
            (self.world.state.tick as f64, self.report.substeps, self.world.model.rate);
        let (start, until) = (self.world.state.elapsed, terms.leg.until);
        let elapsed_at = |substep: u32| match substep == substeps {
            true => until,
            false => start + (until - start) * (f64::from(substep) / f64::from(substeps)),
        };
        let ticks_at = |substep: u32| tick + elapsed_at(substep);
        let time_at = |substep: u32| ticks_at(substep) / rate;
        let (mut glimpses, mut trails, mut last) = (Vec::new(), Vec::new(), LastSubstep::default());
        let (mut onset, mut is_staggered) = (Vec::new(), true);
        let is_in_flight = self.world.state.warm.contacts.is_empty();
        let mut loss = is_in_flight.then(Loss::default);
        let mut follow_loss = |World { model, state, scratch, .. }: &World<D>| {
            loss.iter_mut().for_each(|loss| loss.follow(model, &scratch.topology, state))
        };
        follow_loss(self.world);
        let (mut loads, mut sensed) = (Loads::default(), Sensed::default());
        let (mut peak_wear, mut overstrain) = (self.worst_wear().max(terms.leg.peak_wear), None);
        let (mut has_sleepers, mut metered) = (self.open(), terms.meters.then_some(0.0));
        for substep in 0..substeps {
            self.time = time_at(substep);
            self.world.stopwatch.switch("moving");
            self.predict(time_at(substep + 1));
            self.world.stopwatch.switch("sleep");
            while has_sleepers && self.wake_disturbed() {
                has_sleepers = self.open();
            }
            if self.aims.iter().any(|it| !it.is_empty()) {
                self.world.stopwatch.switch("giving_way");
                pinch::give_way(&mut self.substep().0);
            }
            let holds = self.solve();
            metered = metered.map(|joules| joules + self.work());
            if terms.senses {
                self.sense(&mut sensed, &mut loads, (until - start) / f64::from(substeps));
            }
            self.world.stopwatch.switch("moving");
            let (from, to) = (ticks_at(substep), ticks_at(substep + 1));
            let due = terms.times[glimpses.len()..].iter().take_while(|&&time| time < to);
            let departure = due.clone().next().map(|_| Glimpse::of(&self.world.state));
            let World { state, scratch, .. } = &*self.world;
            is_staggered =
                is_staggered && scratch.proposal.kick.iter().all(|&kick| kick == Vector::ZERO);
            if substep == 0 && is_in_flight {
                let changes = scratch.proposal.drift.iter().zip(&state.velocities);
                onset.extend(changes.map(|(&drift, &velocity)| (drift - velocity) / self.duration));
            }
            if substep + 1 == substeps || !scratch.frail.is_empty() {
                last = self.last_substep(is_staggered);
            }
            self.commit(holds);
            if terms.may_give_up && self.is_hopeless() {
                break;
            }
            follow_loss(self.world);
            let World { state, scratch, .. } = &*self.world;
            for (departure, time) in departure.iter().cycle().zip(due) {
                let share = ((time - from) / (to - from)).max(0.0);
                glimpses.push(departure.towards(state, &scratch.inverse_mass, share));
            }
            if terms.leaves_trail {
                trails.resize(state.positions.len() + state.shapes.len(), Bounds::EMPTY);
                let shapes = state.shapes.iter().map(|shape| shape.origin());
                let places = state.positions.iter().copied().chain(shapes);
                trails.iter_mut().zip(places).for_each(|(it, x)| *it = it.union(Bounds::at(x)));
            }
            self.advance_forces(time_at(substep + 1), self.duration);
            self.world.state.elapsed = elapsed_at(substep + 1);
            let wear = [peak_wear, self.worst_wear()];
            peak_wear = peak_wear.max(wear[1]);
            if terms.leg.ends_at(wear) {
                let times = [substep, substep + 1].map(elapsed_at);
                overstrain = Some(Overstrain { times, wear });
                self.report.substeps = substep + 1;
                break;
            }
        }
        self.world.stopwatch.switch("planning");
        self.close();
        self.report.blocked.sort_unstable();
        self.report.blocked.dedup();
        let World { model, state, .. } = &*self.world;
        for (body, aims) in model.kinematics.iter().zip(&self.aims).filter(|it| !it.1.is_empty()) {
            let lags = body.particles.iter().zip(aims);
            let lags =
                lags.map(|(it, &aim)| (state.positions[it.particle as usize] - aim).length());
            self.report.statistics.peak("most_given_way", lags.fold(0.0, f64::max));
        }
        let drained = loss.map_or(0.0, |loss| loss.joules);
        let (is_jammed, is_given_up) =
            (self.held_for == JAMMED, terms.may_give_up && self.is_hopeless());
        let Self { report, lost, .. } = self;
        (
            Outcome {
                report,
                loads,
                lost,
                glimpses,
                trails,
                onset,
                drained,
                metered,
                is_jammed,
                is_given_up,
                overstrain,
                peak_wear,
                tears: Vec::new(),
            },
            last,
        )
    }

    /// The joules that the applied forces put in over a substep that has been solved.
    fn work(&mut self) -> f64 {
        let (step, _) = self.substep();
        let mut forces = vec![Vector::ZERO; step.positions.len()];
        step.add_applied_forces(&step.sample(), &mut forces);
        let free = (0..forces.len()).filter(|&i| step.inverse_mass[i] > 0.0);
        free.map(|i| forces[i].dot(step.proposal.drift[i]) * step.duration).sum()
    }

    fn worst_wear(&self) -> f64 {
        let World { scratch, state, .. } = &*self.world;
        scratch.frail.worst(&scratch.topology, state)
    }

    /// Adds the forces of a substep that has been solved to the means. It is this `share` of the tick.
    fn sense(&mut self, sensed: &mut Sensed<D>, loads: &mut Loads<D>, share: f64) {
        let (step, stages) = self.substep();
        sensed.begin(step.model, step.warm);
        stages.responses.iter().rev().for_each(|stage| stage.sense(&step, sensed));
        stages.constraints.iter().rev().for_each(|stage| stage.sense(&step, sensed));
        stages.integrator.sense(&step, sensed);
        let World { model, state, scratch, mix, .. } = &*self.world;
        let (by_law, mut at) = (mix.integrator.is_some(), state.stance());
        // Newton's method takes its forces at the end.
        at.positions = if by_law { at.positions } else { &scratch.ends.positions };
        loads.add(model, sensed, at, by_law, share);
    }

    /// The substep that is about to be committed.
    fn last_substep(&self, is_staggered: bool) -> LastSubstep<D> {
        let state = &self.world.state;
        LastSubstep {
            time: self.time,
            duration: self.duration,
            positions: state.positions.clone(),
            velocities: state.velocities.clone(),
            is_staggered,
        }
    }

    /// Lets the forces bring their memories up to `time`, which is `duration` later than they were.
    fn advance_forces(&mut self, time: f64, duration: f64) {
        let World { model, state, scratch, .. } = &mut *self.world;
        let mut memories = std::mem::take(&mut state.force_memories);
        let view = View::of(model, &scratch.topology, state);
        let sample = Sample { time, duration, ..view.sample() };
        model.forces.iter().zip(&mut memories).for_each(|(force, it)| force.advance(&sample, it));
        state.force_memories = memories;
    }

    fn substep(&mut self) -> (Substep<'_, D>, &mut Stages<D>) {
        let World { model, state, scratch, exec, stopwatch, .. } = &mut *self.world;
        let (topology, inverse_mass, duration) =
            (&scratch.topology, &scratch.inverse_mass[..], self.duration);
        let start = Placement { positions: &state.positions, shapes: &state.shapes };
        let (poses, ends, lists) = (&state.poses[..], &mut scratch.ends, &mut scratch.lists);
        let step = Substep {
            exec,
            model,
            topology,
            time: self.time,
            duration,
            generation: scratch.generation,
            is_blocked: !self.report.blocked.is_empty() || self.held_for == JAMMED,
            is_unsolved: false,
            positions: &state.positions,
            velocities: &state.velocities,
            rest_lengths: &state.rest_lengths,
            reels: &state.reels,
            inverse_mass,
            statistics: &mut self.report.statistics,
            proposal: &mut scratch.proposal,
            warm: &mut state.warm,
            surroundings: Surroundings {
                exec,
                model,
                topology,
                start,
                poses,
                inverse_mass,
                duration,
                ends,
                lists,
                stopwatch,
                sealed: false,
            },
            manipulators: &state.manipulators,
            force_memories: &state.force_memories,
        };
        (
            step,
            scratch.fallback.as_mut().filter(|_| self.is_fallback).unwrap_or(&mut scratch.stages),
        )
    }

    /// Closes a run of substeps. The stages go in reverse, so each finds the warm start as it left it.
    fn close(&mut self) {
        let (mut step, stages) = self.substep();
        stages.responses.iter_mut().rev().for_each(|stage| stage.close(&mut step));
        stages.constraints.iter_mut().rev().for_each(|stage| stage.close(&mut step));
        stages.integrator.close(&mut step);
    }

    /// Opens a run of substeps, and says whether anything sleeps through it.
    fn open(&mut self) -> bool {
        let World { model, state, scratch, .. } = &mut *self.world;
        scratch.mobilise(model, state);
        let has_sleepers = (0..model.particle_count()).any(|i| state.is_asleep(i));
        let (mut step, stages) = self.substep();
        stages.integrator.open(&mut step);
        stages.constraints.iter_mut().for_each(|stage| stage.open(&mut step));
        stages.responses.iter_mut().for_each(|stage| stage.open(&mut step));
        has_sleepers
    }

    /// Starts the proposal: free particles coast, and scripts, drives and muscles say where they end.
    fn predict(&mut self, end_time: f64) {
        let World { model, state, scratch, .. } = &mut *self.world;
        state.flex(model, end_time);
        state
            .reels
            .iter()
            .for_each(|it| state.rest_lengths[it.link as usize] += it.rate * self.duration);
        let (proposal, ends) = (&mut scratch.proposal, &mut scratch.ends);
        proposal.drift.clone_from(&state.velocities);
        proposal.kick.clear();
        proposal.kick.resize(model.particle_count(), Vector::ZERO);
        ends.positions.clone_from(&state.positions);
        ends.shapes.clone_from(&state.shapes);
        ends.poses.clone_from(&state.poses);
        for (index, (kinematic, pose)) in model.kinematics.iter().zip(&mut ends.poses).enumerate() {
            let particles = || kinematic.particles.iter().map(|it| it.particle as usize);
            if self.is_stalled[index] {
                particles().for_each(|i| proposal.drift[i] = Vector::ZERO);
                continue;
            }
            *pose = kinematic.script.pursue(*pose, end_time, self.duration, kinematic.top_rates);
            kinematic.place(model, (*pose, end_time), &mut ends.positions, &mut ends.shapes);
            let aims = &mut self.aims[index];
            kinematic.lag(aims, self.duration, &state.positions, &mut ends.positions);
            let placed = Placement { positions: &ends.positions, shapes: &ends.shapes };
            if let Some(node) = kinematic.nodes().find(|&node| !in_world(placed.at(node))) {
                self.lost = self.lost.or(Some(node));
                particles().for_each(|i| ends.positions[i] = state.positions[i]);
                kinematic
                    .obstacle
                    .iter()
                    .for_each(|&index| ends.shapes[index] = state.shapes[index]);
            }
            for i in particles() {
                proposal.drift[i] = (ends.positions[i] - state.positions[i]) / self.duration;
            }
        }
        for &(particle, manipulator) in &state.manipulators {
            if let Manipulator::Drive { velocity } = manipulator {
                let (i, end) = (
                    particle as usize,
                    state.positions[particle as usize] + velocity * self.duration,
                );
                if in_world(end) {
                    (proposal.drift[i], ends.positions[i]) = (velocity, end);
                } else {
                    self.lost = self.lost.or(Some(particle));
                }
            }
        }
    }

    /// Wakes what the coasting would disturb. If anything woke, the run of substeps has closed.
    fn wake_disturbed(&mut self) -> bool {
        let rest = std::mem::take(&mut self.world.state.sleep);
        let (mut step, _) = self.substep();
        step.surroundings.survey(&step.proposal.drift);
        let disturbed = sleep::disturbed(&step.surroundings, &rest);
        self.world.state.sleep = rest;
        if disturbed.is_empty() {
            return false;
        }
        self.close();
        sleep::Islands::default().wake(&mut self.world.state, disturbed);
        true
    }

    /// Lets the stages propose and repair, then leaves the ends at a motion that is certified.
    fn solve(&mut self) -> Holds {
        let (mut step, Stages { integrator, constraints, responses }) = self.substep();
        let rounds = if step.is_blocked { BLOCKED_ROUNDS } else { REPAIR_ROUNDS };
        step.timed("integrator", |step| integrator.propose(step));
        step.surroundings.stopwatch.switch("elements");
        constraints.iter_mut().for_each(|constraint| constraint.begin(&mut step));
        let mut swept = false;
        for response in responses.iter_mut() {
            swept |= step.timed("contact_solve", |step| response.respond(step, constraints));
        }
        for _ in 0..if swept { 0 } else { LONE_SWEEPS } {
            if constraints
                .iter_mut()
                .map(|constraint| constraint.sweep(&mut step))
                .fold(0.0, f64::max)
                < 1.0
            {
                break;
            }
        }
        step.surroundings.stopwatch.switch("gate");
        let (mut round, mut repairs) = (0, 0);
        let hazards = loop {
            step.surroundings.survey(&step.proposal.drift);
            let hazards = step.surroundings.hazards();
            if hazards.is_empty() || round == rounds {
                break hazards;
            }
            let repaired = responses.iter_mut().any(|response| {
                step.timed("repairs", |step| response.repair(step, &hazards, constraints))
            });
            repairs += u64::from(repaired);
            round = if repaired { round + 1 } else { rounds };
        };
        let holds = if hazards.is_empty() {
            Holds::default()
        } else {
            gate::hold_back(&mut step.surroundings, &hazards)
        };
        step.surroundings.sealed = true;
        step.surroundings.stopwatch.switch("contact_solve");
        responses.iter_mut().for_each(|response| response.finish(&mut step));
        if step.is_unsolved {
            self.unsolved += self.duration;
        }
        self.report.repairs += repairs;
        holds
    }

    fn commit(&mut self, holds: Holds) {
        let World { model, state, scratch, exec, .. } = &mut *self.world;
        let (proposal, ends, duration) = (&scratch.proposal, &mut scratch.ends, self.duration);
        let lost = exec.chunks(&mut state.velocities, PARTICLE_CHUNK, |first, velocities| {
            let mut lost = None;
            for (i, velocity) in (first..).zip(velocities) {
                let proposed = proposal.drift[i] + proposal.kick[i];
                if scratch.inverse_mass[i] == 0.0 {
                    *velocity = (ends.positions[i] - state.positions[i]) / duration;
                } else if proposed.is_finite()
                    && in_world(state.positions[i] + proposal.drift[i] * duration)
                {
                    *velocity = proposed;
                } else {
                    *velocity = Vector::ZERO;
                    lost = lost.or(Some(i as u32));
                }
            }
            lost
        });
        self.lost = self.lost.or(lost.into_iter().flatten().next());

        for (&node, &share) in &holds.shares {
            if scratch.inverse_mass.get(node as usize).is_some_and(|&inverse| inverse > 0.0) {
                state.velocities[node as usize] = state.velocities[node as usize] * share;
            }
        }
        for (index, kinematic) in model.kinematics.iter().enumerate() {
            let first = kinematic.nodes().next().filter(|_| kinematic.deformation.is_none());
            if let Some(&share) = first.and_then(|node| holds.shares.get(&node)) {
                ends.poses[index] = state.poses[index].lerp(ends.poses[index], share);
                self.is_stalled[index] |= share == 0.0;
            }
        }
        if self.held_for < JAMMED {
            self.held_for = if holds.shares.is_empty() { 0 } else { self.held_for + 1 };
        }
        let is_particle = |&node: &u32| (node as usize) < model.particle_count();
        let held = holds.shares.keys().copied().filter(|&it| !model.is_inner(it));
        self.report.held += held.clone().count() as u64;
        self.report.statistics.mark(Mark::Held, held.filter(is_particle));
        self.report.blocked.extend(holds.blocked);

        state.carry_directors(exec, model, &ends.positions, duration);
        std::mem::swap(&mut state.positions, &mut ends.positions);
        std::mem::swap(&mut state.shapes, &mut ends.shapes);
        std::mem::swap(&mut state.poses, &mut ends.poses);
        scratch.lists.commit();
    }
}
