//! Error control: an island's tick is measured, and if it is out it is done again by stronger means.
//!
//! ```text
//! the backend's own method -> shorter substeps -> its fallback -> shorter substeps of that
//! ```
//!
//! The rung is state, and falls slowly. If even the last fails, the best try stands and is reported, and the
//! island is left on that rung for a while. A try that can no longer be the best is given up. So a crush costs
//! little more than it would with no control.

use super::legs::{Leg, Overstrain};
use super::pace::{CRUSH, Pace};
use super::probe::Glimpse;
use super::tearing::Tear;
use super::{sleep, substeps};
use crate::accuracy::{self, StepError};
use crate::collision::geometry::Bounds;
use crate::limits::MAX_SUBSTEPS;
use crate::{ErrorKind, History, Loads, Mix, Reel, Report, Sample, State, Vector, View, World};

/// Each rung of shorter substeps has this many times as many.
const SHORTER: u32 = 4;

/// A method on trial must be within this share of the accuracy, or it would hover at the edge.
const ON_TRIAL: f64 = 0.4;

/// A rung has helped if it leaves under this share of the error of the one below.
const HELPED: f64 = 0.5;

/// Among tries that all fail, a dearer one is taken if it has under this share of the error, or in a crush
/// under the second.
const WORTHWHILE: [f64; 2] = [0.9, 0.25];

#[derive(Clone, Copy)]
struct Rung {
    /// Whether it is the fallback's, ...
    is_fallback: bool,
    /// ... and how many times as many substeps it takes as that method asks for.
    factor: u32,
    /// The statistic that counts its ticks.
    name: &'static str,
}

const OWN: Rung = Rung { is_fallback: false, factor: 1, name: "steps_own" };
const FINER: Rung = Rung { is_fallback: false, factor: SHORTER, name: "steps_shorter" };
const HALVED: Rung = Rung { factor: 2, ..FINER };
const FINEST: Rung = Rung { factor: SHORTER * SHORTER, name: "steps_shortest", ..FINER };
const NEWTON: Rung = Rung { is_fallback: true, factor: 1, name: "steps_newton" };
const FINER_NEWTON: Rung = Rung { factor: SHORTER, name: "steps_newton_shorter", ..NEWTON };
const FINEST_NEWTON: Rung = Rung { factor: FINEST.factor, name: "steps_newton_shortest", ..NEWTON };

/// What an island's tick is given besides the island.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    /// The times inside it that a probe wants, in ticks since the start.
    pub times: &'a [f64],
    /// See [`View::is_near_fixed`].
    pub is_near_fixed: bool,
    pub leaves_trail: bool,
    /// Whether the mean forces are wanted.
    pub senses: bool,
    /// Whether there is a better try to fall back on, should the gate hold a particle or the stages find no solution.
    pub may_give_up: bool,
    /// Whether the work of the applied forces is wanted.
    pub meters: bool,
    pub leg: Leg,
}

/// What it gives.
#[derive(Default)]
pub(super) struct Outcome<const D: usize> {
    pub report: Report,
    /// The mean forces, if they were asked for.
    pub loads: Loads<D>,
    /// The first node that was sent out of the world.
    pub lost: Option<u32>,
    /// One for each of the times.
    pub glimpses: Vec<Glimpse<D>>,
    /// If they were asked for, a box round the path of each particle and then of each obstacle.
    pub trails: Vec<Bounds<D>>,
    /// If nothing touched at the start, each particle's acceleration in the first substep.
    pub onset: Vec<Vector<D>>,
    /// And the joules that a multistep method took.
    pub drained: f64,
    /// The joules that the applied forces put in, if they were asked for.
    pub metered: Option<f64>,
    /// Whether the gate held something in substep after substep.
    pub is_jammed: bool,
    /// Whether it ended early, as its terms asked.
    pub is_given_up: bool,
    /// What ended it early, if something was strained past what its leg allowed.
    pub overstrain: Option<Overstrain>,
    /// The worst wear of the tick so far.
    pub peak_wear: f64,
    /// What has been done to the model, in order.
    pub tears: Vec<Tear<D>>,
}

impl<const D: usize> From<Outcome<D>> for Result<Report, u32> {
    fn from(outcome: Outcome<D>) -> Self {
        outcome.lost.map_or(Ok(outcome.report), Err)
    }
}

/// A try at a tick, with its error.
struct Try<const D: usize> {
    outcome: Outcome<D>,
    error: StepError,
    /// The greater of that and the share that a multistep method has drained. The drain calls for a higher rung, but
    /// is no failure: what shorter substeps do not lessen is the real loss of a jerk.
    size: f64,
    /// In a tick with a trial, the error of its contacts by the stricter measure of that.
    strictly: Option<StepError>,
}

impl<const D: usize> Try<D> {
    /// Counts that as its own error, and returns the error and size that it had without.
    fn put_on_trial(&mut self) -> Option<(StepError, f64)> {
        let (strict, lenient) = (self.strictly?, (self.error, self.size));
        self.size = self.size.max(strict.size);
        self.error = if strict.size > self.error.size { strict } else { self.error };
        Some(lenient)
    }

    /// Whether it is worth its price over a `cheaper` one.
    fn is_better(&self, cheaper: &Self, tolerance: f64) -> bool {
        let size = self.error.size;
        match [self, cheaper].map(|it| it.error.size <= tolerance) {
            [true, true] => self.size <= tolerance || self.size < HELPED * cheaper.size,
            [false, false] => size < WORTHWHILE[usize::from(size > CRUSH)] * cheaper.error.size,
            [is_within, _] => is_within,
        }
    }
}

/// Runs a tick of a world that is one island, or one leg of that.
pub(super) fn step<const D: usize>(world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
    let speeds = world.script_speeds();
    let moving = world.model.kinematics.iter().zip(&speeds).filter(|(_, speed)| speed.is_some());
    let scripted: usize = moving.map(|(kinematic, _)| kinematic.nodes().count()).sum();
    if scripted + world.free_and_awake() == 0 {
        return substeps::idle(world, terms);
    }
    let scripted_speed = world.scripted_speed(speeds);
    world.scratch.find_places(&world.model);
    let view = View::of(&world.model, &world.scratch.topology, &world.state);
    let (rungs, lowest) =
        rungs(world, &View { scripted_speed, is_near_fixed: terms.is_near_fixed, ..view });
    let World { model, state, .. } = &mut *world;
    let free = |i: &usize| !model.pinned[*i];
    let paces = (0..model.particle_count()).filter(free).map(|i| state.paces[i]);
    let mut pace = Pace::of(paces);
    state.warm.support_rate = pace.support_rate;
    let (start, tolerance) = (state.clone(), model.accuracy);
    let standing = (pace.rung as usize).clamp(lowest, rungs.len() - 1);
    let first = pace.first(rungs.len() - 1).max(lowest);
    let attempt = |world: &mut World<D>, rung: usize, may_give_up: bool| {
        let terms = Terms { may_give_up, ..terms };
        attempt(
            world,
            &start,
            rungs[rung],
            first < standing && rung <= standing,
            terms,
            scripted_speed,
        )
    };

    let (mut best, mut chosen) = (attempt(world, first, false), first);
    let mut lenient = best.put_on_trial().filter(|it| it.1 <= ON_TRIAL * tolerance);
    let (mut tries, mut errors) = (1, [f64::INFINITY, best.size]);
    // What a script is crushing cannot be mended.
    let may_climb = pace.may_climb(best.size) && best.outcome.report.blocked.is_empty();
    let mut onset = std::mem::take(&mut best.outcome.onset);
    if rungs[standing].is_fallback || best.error.size > CRUSH {
        onset.clear();
    }
    // The state that the best try left, while the world has that of another.
    let mut shelved = None;
    let mut allowed = tolerance * if first < standing { ON_TRIAL } else { 1.0 };
    for rung in (first + 1..rungs.len()).filter(|_| may_climb) {
        // The shortest substeps are dear, and are tried only if shorter ones have helped.
        let has_helped = errors[1] < HELPED * errors[0];
        if best.size <= allowed || (rungs[rung].factor > SHORTER && !has_helped) {
            break;
        }
        shelved.get_or_insert(std::mem::replace(&mut world.state, start.clone()));
        world.scratch.lose_places(&world.model);
        if rungs[rung].is_fallback && !onset.is_empty() {
            world.state.warm.history = histories(&start.velocities, &onset);
        }
        let next = attempt(world, rung, StepError::HELD >= WORTHWHILE[1] * best.error.size);
        (tries, errors, allowed) = (tries + 1, [errors[1], next.size], tolerance);
        // The stricter measure counts real slips too, as in a pile that is being fed. So do those of the stronger method.
        let is_alike = next.strictly.is_some_and(|it| it.size >= WORTHWHILE[0] * best.size);
        if let Some(lenient) = lenient.take().filter(|_| is_alike) {
            (best.error, best.size) = lenient;
        } else if next.is_better(&best, tolerance) {
            (best, chosen, shelved) = (next, rung, None);
        }
    }
    if let Some(end) = shelved {
        world.state = end;
        world.scratch.lose_places(&world.model);
    }

    let Try { mut outcome, error, .. } = best;
    let failure = (error.size > tolerance).then_some(error);
    pace.follow([first, chosen], failure, may_climb, world.model.rate);
    pace.is_crushed |= outcome.is_jammed;
    let World { model, state, .. } = &mut *world;
    pace.support_rate = std::mem::take(&mut state.warm.support_rate);
    (0..model.particle_count()).filter(|&i| !model.pinned[i]).for_each(|i| state.paces[i] = pace);

    let report = &mut outcome.report;
    rungs.iter().for_each(|it| report.statistics.count(it.name, 0));
    report.statistics.count(rungs[chosen].name, 1);
    report.statistics.count("steps_rejected", tries - 1);
    report.statistics.count("steps_inaccurate", failure.is_some().into());
    report.statistics.peak("worst_error", error.size);
    report.errors.extend(failure);
    report.awake = scripted + world.free_and_awake();
    if outcome.lost.is_none() && world.state.elapsed == 1.0 {
        world.stopwatch.switch("sleep");
        sleep::settle(world, &start.velocities);
    }
    outcome
}

/// What a multistep method starts from when it takes over from a leapfrog, whose first substep has the accelerations
/// at the start of the tick. From a history of one instant, BDF2 is the trapezoidal rule. With none it would begin
/// by backward Euler, which takes (ωh)² of a spin at every change of method.
fn histories<const D: usize>(velocities: &[Vector<D>], onset: &[Vector<D>]) -> Vec<History<D>> {
    let instant = |(&velocity, &acceleration)| History {
        duration: f64::MIN_POSITIVE,
        wait: 0,
        drift: velocity,
        velocity,
        acceleration,
    };
    velocities.iter().zip(onset).map(instant).collect()
}

impl<const D: usize> World<D> {
    /// A given number of substeps and stages of the user's choosing are taken as they are.
    pub(super) fn has_given_steps(&self) -> bool {
        self.model.substeps.is_some() || !self.mix.is_adaptive()
    }
}

/// The rungs, with the lowest that can serve. Solids, rigid bodies, joints, winches and rods that are not plain are beyond
/// any method that has a fallback, and so is drag that outruns it. A sheet draws its own seams together.
fn rungs<const D: usize>(world: &World<D>, view: &View<'_, D>) -> (&'static [Rung], usize) {
    let World { model, state, mix, scratch, .. } = world;
    let is_given = world.has_given_steps();
    let has_solid =
        model.elements.iter().any(|table| table.holds::<crate::Cell>() && table.count() > 0);
    let is_winch = |it: &Reel| !it.is_stitch() || scratch.topology.faces_at[it.particle].is_empty();
    let has_rod = model.rods.iter().any(|rod| !rod.is_plain);
    let needs_newton =
        (has_solid || has_rod || model.is_articulated() || state.reels.iter().any(is_winch))
            && mix.integrator.is_none();
    let rungs: &[Rung] = match world.mix.backend.fallback() {
        Some(_) if is_given && needs_newton => &[NEWTON],
        _ if is_given => &[OWN],
        Some(_) => &[OWN, HALVED, FINER, NEWTON, FINER_NEWTON, FINEST_NEWTON],
        None => &[OWN, FINER, FINEST],
    };
    let newton = rungs.iter().position(|rung| rung.is_fallback);
    let is_needed = |_: &usize| needs_newton || is_outrun_by_drag(mix, view);
    (rungs, newton.filter(is_needed).unwrap_or(0))
}

/// Whether the forces resist a particle of mass m by R > m / h newtons for each m/s. A method that takes R apart from links
/// and contacts then gives only m / (h R) of the force to a particle that those hold back.
fn is_outrun_by_drag<const D: usize>(mix: &Mix<D>, view: &View<'_, D>) -> bool {
    let model = view.model;
    let resistance = Sample { duration: 1.0 / model.rate, ..view.sample() }.resistance();
    let free = (0..resistance.len()).filter(|&i| !model.pinned[i]);
    let needed = free.map(|i| resistance[i] / (model.mass[i] * model.rate)).fold(0.0, f64::max);
    needed > 1.0 && needed > mix.substeps(view).into()
}

/// Runs the tick on one rung, from the `start` that the world is in, and measures it.
fn attempt<const D: usize>(
    world: &mut World<D>,
    start: &State<D>,
    rung: Rung,
    has_trial: bool,
    terms: Terms<'_>,
    scripted_speed: f64,
) -> Try<D> {
    let World { model, state, scratch, mix, stopwatch, .. } = &mut *world;
    stopwatch.switch("planning");
    let fallback = mix
        .backend
        .fallback()
        .filter(|_| rung.is_fallback)
        .map(|backend| Mix { backend, ..mix.clone() });
    let (topology, is_near_fixed) = (&scratch.topology, terms.is_near_fixed);
    let view = View { model, topology, state, scripted_speed, is_near_fixed };
    let asked = || fallback.as_ref().unwrap_or(mix).substeps(&view).max(1);
    let wanted = || asked().saturating_mul(rung.factor).max(terms.leg.substeps).min(MAX_SUBSTEPS);
    let count = model.substeps.unwrap_or_else(wanted);
    if let Some(fallback) = fallback {
        scratch.fallback.get_or_insert_with(|| fallback.stages());
    }
    let entry = (!terms.meters && !model.forces.is_empty()).then(|| state.clone());
    let (outcome, last) = substeps::run(world, count, rung.is_fallback, terms);

    let World { model, state, scratch, mix, exec, stopwatch, .. } = &mut *world;
    stopwatch.switch("error");
    let tick = accuracy::Tick {
        exec,
        model,
        topology: &scratch.topology,
        lists: &scratch.lists,
        start,
        end: state,
        inverse_mass: &scratch.inverse_mass,
        last: &last,
        report: &outcome.report,
        is_scripted: scripted_speed > 0.0,
        metered: outcome.metered,
        is_trial: false,
        has_tensions: mix.is_adaptive(),
    };
    let error = match outcome.lost {
        Some(node) => StepError::lost(model, node),
        None if outcome.is_given_up => StepError::GIVEN_UP,
        None => tick.error(),
    };
    // The ends of a tick miss the work of a force that comes and goes within it, as on a crumb that tumbles in a gale.
    let has_gained = error.kind == ErrorKind::Gain && error.size > model.accuracy;
    if let Some(entry) = entry.filter(|_| has_gained && outcome.lost.is_none()) {
        *state = entry;
        scratch.lose_places(model);
        return attempt(
            world,
            start,
            rung,
            has_trial,
            Terms { meters: true, ..terms },
            scripted_speed,
        );
    }
    let size = error.size.max(tick.share_lost(outcome.drained));
    let is_judged = has_trial && outcome.lost.is_none() && !outcome.is_given_up;
    let strictly = is_judged.then(|| accuracy::Tick { is_trial: true, ..tick }.contact_error());
    Try { size, outcome, error, strictly }
}
