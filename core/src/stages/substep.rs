//! What a stage is given: the start of a substep, a proposal to edit, and the neighbour lists.

use crate::collision::neighbours::{Neighbours, Scope};
use crate::collision::pair::obstacle_of;
use crate::diagnostics::profile::Stopwatch;
use crate::model::validate::in_world;
use crate::safety::gate;
use crate::world::memory::BLANK;
use crate::world::state::Manipulator;
use crate::{
    Closest, Executor, Hazard, Memory, Model, Motion, Nearby, Pair, Placement, Pose, Sample, Shape,
    Statistics, Topology, Vector, WarmStart,
};

/// Particles in a piece of parallel work that does little with each.
pub(crate) const PARTICLE_CHUNK: usize = 8192;

/// The grab's natural frequency in rad/s, where the substep is short enough for it. It closes a gap
/// within one 60 Hz frame, so the force limit decides how a grab feels.
const GRAB_FREQUENCY: f64 = 250.0;

/// The most radians of that in a substep.
const GRAB_RADIANS: f64 = 0.4;

/// The substeps a second that follow a grab. With fewer it is softer, and if their number varied it would pump
/// energy into what it holds.
pub const GRAB_RATE: f64 = GRAB_FREQUENCY / GRAB_RADIANS;

/// One substep, as the stages see it.
#[non_exhaustive]
pub struct Substep<'a, const D: usize> {
    /// For parallel work.
    pub exec: &'a Executor,
    /// The model.
    pub model: &'a Model<D>,
    /// Its connections.
    pub topology: &'a Topology,
    /// Seconds from the start of the run to the start of this substep.
    pub time: f64,
    /// The length of this substep, in seconds.
    pub duration: f64,
    /// Changes whenever the model or the inverse masses do, so a stage may keep its plans till then.
    pub generation: u64,
    /// Whether the gate has held a script back in this tick, or the island is jammed. What is crushed cannot be
    /// repaired, so a stage should spend little on it.
    pub is_blocked: bool,
    /// A stage sets this if its iterations have ended nowhere near a solution. Error control soon gives up on
    /// a method that keeps doing so.
    pub is_unsolved: bool,
    /// Each particle's position at the start.
    pub positions: &'a [Vector<D>],
    /// Each particle's velocity at the start.
    pub velocities: &'a [Vector<D>],
    /// Each link's rest length. Only those of muscles and winches change during a run of substeps.
    pub rest_lengths: &'a [f64],
    /// The winches that are running.
    #[doc(hidden)]
    pub reels: &'a [crate::Reel],
    /// 1/kg. It is 0 for a particle that is pinned, scripted, driven or asleep; the proposal
    /// already holds such a particle's motion, and changes to it are ignored.
    pub inverse_mass: &'a [f64],
    /// The motion that the gate will be asked to commit.
    pub proposal: &'a mut Proposal<D>,
    /// What the stages carry from tick to tick.
    pub warm: &'a mut WarmStart<D>,
    /// Where a stage reports its work in this tick.
    pub statistics: &'a mut Statistics,
    /// The way to the neighbour lists.
    pub surroundings: Surroundings<'a, D>,
    pub(crate) manipulators: &'a [(u32, Manipulator<D>)],
    pub(crate) force_memories: &'a [Memory],
}

/// A proposed substep. Each particle goes in a straight line.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Proposal<const D: usize> {
    /// Each particle's velocity along that line, in m/s.
    pub drift: Vec<Vector<D>>,
    /// What is added to `drift` to give its velocity at the end. It starts at zero.
    pub kick: Vec<Vector<D>>,
}

impl<'a, const D: usize> Substep<'a, D> {
    /// The start of the substep, as a moment to evaluate forces at.
    pub fn sample(&self) -> Sample<'a, D> {
        Sample {
            model: self.model,
            topology: self.topology,
            time: self.time,
            duration: self.duration,
            positions: self.positions,
            velocities: self.velocities,
            rest_lengths: self.rest_lengths,
            memory: &BLANK,
            memories: self.force_memories,
        }
    }

    /// Runs `work`, and gives its time to this `part` of the world's profile.
    #[inline]
    pub fn timed<R>(&mut self, part: &'static str, work: impl FnOnce(&mut Self) -> R) -> R {
        let caller = self.surroundings.stopwatch.switch(part);
        let result = work(self);
        self.surroundings.stopwatch.switch(caller);
        result
    }

    /// Whether a particle stays put only because it is asleep.
    #[doc(hidden)]
    pub fn is_asleep(&self, particle: u32) -> bool {
        self.inverse_mass[particle as usize] == 0.0
            && !self.model.pinned[particle as usize]
            && self.manipulators.iter().all(|&(held, _)| held != particle)
    }

    /// Whether anything but gravity and elasticity acts.
    pub fn has_applied_forces(&self) -> bool {
        !self.model.forces.is_empty()
            || self
                .manipulators
                .iter()
                .any(|(_, manipulator)| matches!(manipulator, Manipulator::MouseSpring { .. }))
    }

    /// Adds the model's forces and any grabs to `forces`: all but gravity and elasticity.
    pub fn add_applied_forces(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        sample.forces().for_each(|(force, sample)| force.accumulate(&sample, forces));
        self.add_grabs(sample, forces);
    }

    /// Adds the grabs alone.
    #[doc(hidden)]
    pub fn add_grabs(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        add_grabs(sample, self.manipulators, self.duration, forces);
    }
}

/// Adds the forces of the grabs, in substeps of this `duration`.
pub(crate) fn add_grabs<const D: usize>(
    sample: &Sample<'_, D>,
    manipulators: &[(u32, Manipulator<D>)],
    duration: f64,
    forces: &mut [Vector<D>],
) {
    let frequency = GRAB_FREQUENCY.min(GRAB_RADIANS / duration);
    for &(particle, manipulator) in manipulators {
        let Manipulator::MouseSpring { target, max_force, offset } = manipulator else { continue };
        let pull = |position: Vector<D>, velocity: Vector<D>, mass: f64| {
            let critically_damped = (target - position) * frequency - velocity * 2.0;
            (critically_damped * (mass * frequency)).capped(max_force)
        };
        let (model, i) = (sample.model, particle as usize);
        let Some(body) = model.rigid_at(particle) else {
            forces[i] +=
                pull(sample.positions[i], sample.velocities[i], model.pulled_mass(particle));
            continue;
        };
        let point = model.rest_positions[i] + offset;
        let [position, velocity] = [sample.positions, sample.velocities]
            .map(|it| body.frame.blend(point, body.of_nodes(it)));
        let force = pull(position, velocity, body.pulled_mass(point));
        for (node, weight) in body.nodes.clone().zip(body.frame.point_weights(point)) {
            forces[node as usize] += force * weight;
        }
    }
}

/// Where the substep would leave everything. Scripts write theirs first; surveys add the rest.
#[derive(Default)]
pub(crate) struct Ends<const D: usize> {
    pub positions: Vec<Vector<D>>,
    pub shapes: Vec<Shape<D>>,
    pub poses: Vec<Pose<D>>,
}

impl<const D: usize> Ends<D> {
    pub fn motion<'a>(&'a self, start: Placement<'a, D>) -> Motion<'a, D> {
        Motion { start, end: Placement { positions: &self.positions, shapes: &self.shapes } }
    }
}

/// A stage's access to what is near what.
pub struct Surroundings<'a, const D: usize> {
    pub(crate) exec: &'a Executor,
    pub(crate) model: &'a Model<D>,
    pub(crate) topology: &'a Topology,
    pub(crate) start: Placement<'a, D>,
    pub(crate) poses: &'a [Pose<D>],
    pub(crate) inverse_mass: &'a [f64],
    pub(crate) duration: f64,
    pub(crate) ends: &'a mut Ends<D>,
    pub(crate) lists: &'a mut Neighbours<D>,
    pub(crate) stopwatch: &'a mut Stopwatch,
    /// Set once the gate has passed the ends, after which no survey may move them.
    pub(crate) sealed: bool,
}

impl<const D: usize> Surroundings<'_, D> {
    /// Brings the neighbour lists up to date for particles moving at `drift`. One that would leave
    /// the world, or go to NaN, is taken to stay where it is.
    #[inline(never)]
    pub fn survey(&mut self, drift: &[Vector<D>]) {
        if self.sealed {
            return;
        }
        let caller = self.stopwatch.switch("neighbours");
        let (start, inverse_mass, duration) =
            (self.start.positions, self.inverse_mass, self.duration);
        self.exec.chunks(&mut self.ends.positions, PARTICLE_CHUNK, |first, ends| {
            for (i, end) in (first..).zip(ends).filter(|&(i, _)| inverse_mass[i] > 0.0) {
                let proposed = start[i] + drift[i] * duration;
                *end = if in_world(proposed) { proposed } else { start[i] };
            }
        });
        self.cover(false);
        self.stopwatch.switch(caller);
    }

    pub(crate) fn cover(&mut self, partial: bool) {
        self.lists.cover(self.exec, self.model, &self.ends.motion(self.start), partial);
    }

    /// The motion and the pairs of the last survey.
    #[doc(hidden)]
    pub fn nearby(&self) -> Nearby<'_, D> {
        Nearby { motion: self.motion(), lists: self.lists }
    }

    /// The straight lines that everything follows in the last survey.
    pub fn motion(&self) -> Motion<'_, D> {
        self.ends.motion(self.start)
    }

    /// The pairs that come within their [thickness](Model::thickness) in that motion, each with where
    /// it is closest when it first does. Each has a particle that is free to move. Their order is the
    /// same on every run.
    #[inline(never)]
    pub fn near_pairs(&self) -> Vec<(Pair, Closest<D>)> {
        let Self { model, topology, inverse_mass, .. } = *self;
        let motion = self.motion();
        let note = |found: &mut Vec<_>, pair: Pair| {
            if pair.particles().any(|particle| inverse_mass[particle as usize] > 0.0)
                && !topology.is_excluded(pair)
            {
                found.extend(
                    motion.first_approach(pair, model.thickness(pair)).map(|at| (pair, at)),
                );
            }
        };
        self.lists.scan(self.exec, Scope::All, note).concat()
    }

    /// The pairs that the gate would not pass in the motion of the last survey. No other collides.
    #[inline(never)]
    pub fn hazards(&self) -> Vec<Hazard<D>> {
        gate::hazards(self.exec, self.model, &self.nearby())
    }

    /// The number of tiles that the pairs are divided among.
    #[doc(hidden)]
    pub fn tile_count(&self) -> usize {
        self.lists.tile_count()
    }

    /// A pair's tile and rank, if it has a particle that is free to move.
    #[doc(hidden)]
    pub fn locate(&self, pair: Pair) -> Option<(usize, u64)> {
        self.lists.locate(self.topology, pair)
    }

    /// What the turning of a scripted rigid body adds to the velocity of its particle `node`, at its surface `outward` from
    /// there.
    #[doc(hidden)]
    pub fn rolling_velocity(&self, node: u32, outward: Vector<D>) -> Vector<D> {
        let index = self.model.rigid_at(node).map(|_| self.model.kinematic[node as usize] as usize);
        let Some((index, it)) =
            index.and_then(|index| Some((index, self.model.kinematics.get(index)?)))
        else {
            return Vector::ZERO;
        };
        let shift =
            |place: Vector<D>| it.script.carries(place, self.poses[index], self.ends.poses[index]);
        (shift(it.script.pivot + outward * self.model.radius[node as usize])
            - shift(it.script.pivot))
            / self.duration
    }

    /// The velocity of the surface of `node`, an obstacle in `pair`, where the pair is `closest`.
    /// A turning obstacle drags what touches it.
    pub fn surface_velocity(&self, node: u32, pair: Pair, closest: &Closest<D>) -> Vector<D> {
        let kinematic =
            obstacle_of(node).map(|index| self.model.obstacles[index].kinematic as usize);
        let Some((index, kinematic)) =
            kinematic.and_then(|index| Some((index, self.model.kinematics.get(index)?)))
        else {
            return Vector::ZERO;
        };
        let first = pair.slots()[0];
        let depth = self.start.solid(first) + if node == first { 0.0 } else { closest.distance };
        let place = self.start.at(first) - closest.normal * depth;
        kinematic.script.carries(place, self.poses[index], self.ends.poses[index]) / self.duration
    }
}
