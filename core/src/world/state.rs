//! The state: everything besides the model that affects the future.

use super::pace::Pace;
use super::reels::Reel;
use crate::diagnostics::loads::Stance;
use crate::math::digest::Digest;
use crate::model::NONE;
use crate::{Blueprint, Director, Memory, Model, Pair, Particle, Placement, Pose, Shape, Vector};

/// Positions, velocities and all that is carried from one tick to the next.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct State<const D: usize> {
    /// How many ticks have run.
    pub tick: u64,
    /// The share of the next that has, while an island runs it in [legs](super::legs). It is 0 between ticks.
    pub(crate) elapsed: f64,
    /// Each particle's position, in metres.
    pub positions: Vec<Vector<D>>,
    /// Each particle's velocity, in m/s.
    pub velocities: Vec<Vector<D>>,
    /// Where each of the model's obstacles is now. A plane's normal has unit length.
    pub shapes: Vec<Shape<D>>,
    /// Each link's rest length, in metres.
    pub rest_lengths: Vec<f64>,
    /// What the solver stages remember.
    pub warm: WarmStart<D>,
    /// The pose that each kinematic body has reached, which lags its script while it is blocked.
    pub(crate) poses: Vec<Pose<D>>,
    /// Sorted by particle.
    pub(crate) manipulators: Vec<(u32, Manipulator<D>)>,
    /// The winches that are running, sorted by particle.
    pub(crate) reels: Vec<Reel>,
    /// Each object that has been steered, in order, with the velocity that it was last given.
    pub(crate) steering: Vec<(u32, Vector<D>)>,
    /// Particles beside which something has just broken, each with the last tick of its body's [respite](super::tearing::Frail).
    pub(crate) respites: Vec<(u32, u64)>,
    /// Each controller's numbers.
    pub(crate) memories: Vec<Vec<f64>>,
    /// Each force's tables.
    pub(crate) force_memories: Vec<Memory>,
    /// The motion of the nodes inside each solid and rigid body.
    pub(crate) interiors: Memory,
    /// The particles that the commands of this tick have pushed, with the impulses, if there are solids or rigid bodies. It is
    /// empty between ticks.
    pub(crate) pushes: Vec<(u32, Vector<D>)>,
    pub(crate) sleep: Vec<SleepState<D>>,
    /// Each particle's.
    pub(crate) paces: Vec<Pace>,
}

/// What a command has attached to a particle: a set velocity, or a mouse spring. On a rigid body, that pulls at an `offset` from the
/// particle, as drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Manipulator<const D: usize> {
    Drive { velocity: Vector<D> },
    MouseSpring { target: Vector<D>, max_force: f64, offset: Vector<D> },
}

/// How a particle stands with sleep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SleepState<const D: usize> {
    /// A place that it has stayed close to for `ticks`.
    pub anchor: Vector<D>,
    pub ticks: u32,
    /// The island that it sleeps in, named by a member, or `NONE` while awake.
    pub island: u32,
}

impl<const D: usize> SleepState<D> {
    pub fn awake_at(anchor: Vector<D>) -> Self {
        Self { anchor, ticks: 0, island: NONE }
    }
}

/// The last substep's forces, which seed the next solve. They are forces rather than impulses so
/// that they outlive a change in the number of substeps.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WarmStart<const D: usize> {
    /// The pairs that press on each other.
    pub contacts: Vec<ContactForce<D>>,
    /// Each link's tension, in newtons.
    pub tensions: Vec<f64>,
    /// Each bend's moment in N·m, as a vector towards the inside of the bend.
    pub moments: Vec<Vector<D>>,
    /// The substeps a second that the load on the contacts has been found to need, or 0 if unknown.
    /// Each island has its own, which is here during its tick.
    pub support_rate: f64,
    /// Each particle's last substep, for a multistep integrator. Any that are missing have none.
    #[doc(hidden)]
    pub history: Vec<History<D>>,
    /// Each link's, while any rod is being solved. Any that are missing have none.
    #[doc(hidden)]
    pub directors: Vec<Director>,
    /// Whatever else a stage keeps. All stages share it, so each should use names of its own.
    pub memory: Memory,
}

/// A particle's last substep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct History<const D: usize> {
    /// Its length in seconds, or 0 if nothing is known of it.
    pub duration: f64,
    /// The substeps that must pass before the motion is smooth enough to be extrapolated.
    pub wait: u32,
    /// The mean velocity in it.
    pub drift: Vector<D>,
    /// The velocity that it ended with.
    pub velocity: Vector<D>,
    /// The mean acceleration in it.
    pub acceleration: Vector<D>,
}

impl<const D: usize> WarmStart<D> {
    /// Each particle that has a history, with it.
    pub(crate) fn histories(&self) -> impl Iterator<Item = (u32, &History<D>)> {
        (0..).zip(&self.history).filter(|(_, last)| last.duration != 0.0)
    }

    /// Each link that has a director, with it.
    #[doc(hidden)]
    pub fn directed(&self) -> impl Iterator<Item = (u32, &Director)> {
        (0..).zip(&self.directors).filter(|(_, it)| it.direction != Vector::ZERO)
    }
}

/// The force between a pair in contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactForce<const D: usize> {
    /// The two primitives.
    pub pair: Pair,
    /// Newtons on the pair's first primitive, friction included.
    pub force: Vector<D>,
    /// How far a sticking contact has slid from where it stuck, in metres. Any part along the normal
    /// is the response's own.
    pub slip: Vector<D>,
}

impl<const D: usize> State<D> {
    /// How `blueprint` starts. The model must have been made from it.
    pub(crate) fn starting(model: &Model<D>, blueprint: &Blueprint<D>) -> Self {
        let particles = blueprint.objects.iter().flat_map(|object| &object.part.particles);
        let mut state = Self {
            positions: particles.clone().map(|particle| particle.position).collect(),
            shapes: model.obstacles.iter().map(|obstacle| obstacle.shape).collect(),
            poses: model.kinematics.iter().map(|kinematic| kinematic.script.pose_at(0.0)).collect(),
            memories: vec![Vec::new(); model.controllers.len()],
            force_memories: vec![Memory::default(); model.forces.len()],
            ..Self::default()
        };
        for (kinematic, &pose) in model.kinematics.iter().zip(&state.poses) {
            kinematic.place(model, (pose, 0.0), &mut state.positions, &mut state.shapes);
        }
        state.grow(model, particles);
        state.start_rigids(model);
        state.flex(model, 0.0);
        state
    }

    /// Seconds since the start.
    pub(crate) fn time(&self, model: &Model<D>) -> f64 {
        (self.tick as f64 + self.elapsed) / model.rate
    }

    /// Each particle that is grabbed, in order, with the point that it is pulled to.
    pub fn grabs(&self) -> impl Iterator<Item = (u32, Vector<D>)> {
        self.manipulators.iter().filter_map(|&(particle, manipulator)| match manipulator {
            Manipulator::MouseSpring { target, .. } => Some((particle, target)),
            Manipulator::Drive { .. } => None,
        })
    }

    /// Each object that has been steered, in order, with the velocity that it was last given.
    pub fn steering(&self) -> impl Iterator<Item = (u32, Vector<D>)> {
        self.steering.iter().copied()
    }

    /// Whether a particle is asleep.
    pub fn is_asleep(&self, particle: usize) -> bool {
        self.sleep[particle].island != NONE
    }

    /// A digest of every bit of the state. Equal hashes on the same model mean equal futures.
    #[inline(never)]
    pub fn hash(&self) -> u64 {
        let mut digest = Digest::default();
        digest.integers([self.tick, self.positions.len() as u64]);
        digest.vectors(self.positions.iter().chain(&self.velocities).copied());
        digest.numbers(self.rest_lengths.iter().copied());
        for shape in &self.shapes {
            match *shape {
                Shape::Plane { point, normal } => digest.vectors([point, normal]),
                Shape::Sphere { center, .. } => digest.vectors([center]),
            }
        }
        for contact in &self.warm.contacts {
            let face = contact.pair.has_face().then_some(1);
            digest.integers(contact.pair.slots().map(u64::from).into_iter().chain(face));
            digest.vectors([contact.force, contact.slip]);
        }
        digest.numbers(self.warm.tensions.iter().copied());
        for (first, pace) in self.pace_runs() {
            digest.integers(
                [first, pace.rung, pace.wait, pace.setbacks, pace.pause, pace.is_crushed.into()]
                    .map(u64::from),
            );
            digest.numbers([pace.unmended, pace.support_rate]);
        }
        digest.vectors(self.warm.moments.iter().copied());
        for (particle, last) in self.warm.histories() {
            digest.integers([particle, last.wait].map(u64::from));
            digest.numbers([last.duration]);
            digest.vectors([last.drift, last.velocity, last.acceleration]);
        }
        for (link, director) in self.warm.directed() {
            digest.numbers(director.numbers().chain([link.into()]));
        }
        digest.vectors(self.poses.iter().map(|pose| pose.offset));
        digest.numbers(self.poses.iter().map(|pose| pose.angle));
        for &(particle, manipulator) in &self.manipulators {
            digest.integers([u64::from(particle)]);
            match manipulator {
                Manipulator::Drive { velocity } => digest.vectors([velocity]),
                Manipulator::MouseSpring { target, max_force, offset } => {
                    digest.numbers(target.0.into_iter().chain([max_force]).chain(offset.0))
                }
            }
        }
        digest.numbers(self.reels.iter().flat_map(|reel| [reel.particle.into(), reel.speed]));
        digest.integers(self.respites.iter().flat_map(|&(particle, last)| [particle.into(), last]));
        for &(object, velocity) in &self.steering {
            digest.integers([u64::from(object)]);
            digest.vectors([velocity]);
        }
        for memory in &self.memories {
            digest.integers([memory.len() as u64]);
            digest.numbers(memory.iter().copied());
        }
        for (owner, memory) in (0..).zip(
            [&self.warm.memory].into_iter().chain(&self.force_memories).chain([&self.interiors]),
        ) {
            memory.digest(owner, &mut digest);
        }
        for rest in &self.sleep {
            digest.vectors([rest.anchor]);
            digest.integers([rest.ticks, rest.island].map(u64::from));
        }
        digest.finish()
    }

    /// Each particle whose pace is not that of the one before, with it.
    pub(crate) fn pace_runs(&self) -> impl Iterator<Item = (u32, Pace)> {
        let before = std::iter::once(Pace::default()).chain(self.paces.iter().copied());
        (0..)
            .zip(&self.paces)
            .zip(before)
            .filter(|((_, now), before)| *now != before)
            .map(|((i, &now), _)| (i, now))
    }

    /// Gives the muscles their rest lengths at `time`. One with no amplitude is left to commands.
    pub(crate) fn flex(&mut self, model: &Model<D>, time: f64) {
        for muscle in model.live_muscles().filter(|it| it.amplitude > 0.0) {
            let link = muscle.link as usize;
            self.rest_lengths[link] = model.links[link].rest * muscle.stretch_at(time);
        }
    }

    pub(crate) fn stance(&self) -> Stance<'_, D> {
        Stance {
            positions: &self.positions,
            velocities: &self.velocities,
            rest_lengths: &self.rest_lengths,
        }
    }

    pub(crate) fn placement(&self) -> Placement<'_, D> {
        Placement { positions: &self.positions, shapes: &self.shapes }
    }

    /// Gives what the model has gained its starting state. The new `particles` already have their
    /// positions, which admission needed.
    pub(crate) fn grow<'a>(
        &mut self,
        model: &Model<D>,
        particles: impl Iterator<Item = &'a Particle<D>>,
    ) {
        for (i, particle) in (self.sleep.len()..).zip(particles) {
            self.velocities.push(if model.pinned[i] { Vector::ZERO } else { particle.velocity });
            self.sleep.push(SleepState::awake_at(self.positions[i]));
        }
        self.paces.resize(self.sleep.len(), Pace::default());
        let new_links = &model.links[self.rest_lengths.len()..];
        self.rest_lengths.extend(new_links.iter().map(|link| link.rest));
        self.warm.tensions.resize(model.links.len(), 0.0);
        self.warm.moments.resize(model.bends.len(), Vector::ZERO);
    }
}
