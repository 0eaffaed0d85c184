//! The error of an island's tick, measured with no code from the backend.
//!
//! It reads the states before and after, the last substep, and the forces that the backend left in the warm
//! start. Each measure is a share, so that one tolerance serves for all. What a tick inherits, and could not
//! have mended, is not counted against it.

mod balance;
mod contacts;
mod elements;
mod energy;
mod loss;

use crate::collision::neighbours::Neighbours;
use crate::stages::substep::add_grabs;
use crate::{Executor, Model, Motion, Report, Sample, State, Topology, Vector, View};
pub(crate) use loss::Loss;

/// A measure that is dear to finish is left while it is under this share of the tolerance.
const NEGLIGIBLE: f64 = 0.25;

/// The greatest error that was found in an island's tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StepError {
    /// A share, to compare with [`Blueprint::accuracy`](crate::Blueprint::accuracy).
    pub size: f64,
    /// What is wrong.
    pub kind: ErrorKind,
    /// The object where it is worst.
    pub object: u32,
}

/// A way in which a tick can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A rod, a strain limit or another constraint does not hold.
    Constraint,
    /// Springs do not pull as their lengths say.
    Law,
    /// The forces do not balance the change of momentum.
    Balance,
    /// Contacts give way under their load.
    Squeeze,
    /// Contacts slide though their friction is inside Coulomb's limit.
    Creep,
    /// The energy has risen by more than the work that was done.
    Gain,
    /// The method takes energy from a free swing or spin.
    Drain,
    /// The gate had to hold something back.
    Held,
}

impl std::fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Constraint => "rods or limits do not hold",
            Self::Law => "springs do not pull as their lengths say",
            Self::Balance => "forces are out of balance",
            Self::Squeeze => "contacts give way",
            Self::Creep => "contacts that should stick slide",
            Self::Gain => "energy comes from nowhere",
            Self::Drain => "a swing or spin is drained",
            Self::Held => "the gate holds it back",
        })
    }
}

impl StepError {
    const NONE: Self = Self { size: 0.0, kind: ErrorKind::Constraint, object: 0 };

    /// The size of the error when the gate holds something, which then loses half of its motion or all of it.
    pub(crate) const HELD: f64 = 1.0;

    /// Of a tick that was not run to its end.
    pub(crate) const GIVEN_UP: Self =
        Self { size: f64::INFINITY, kind: ErrorKind::Held, object: 0 };

    /// Of a tick that has sent a node out of the world.
    pub(crate) fn lost<const D: usize>(model: &Model<D>, node: u32) -> Self {
        Self { size: f64::MAX, kind: ErrorKind::Gain, object: model.object_of(node) }
    }

    fn worst(errors: impl IntoIterator<Item = Self>) -> Self {
        errors
            .into_iter()
            .fold(Self::NONE, |worst, it| if it.size > worst.size { it } else { worst })
    }
}

/// The start of a tick's last substep.
#[derive(Default)]
pub(crate) struct LastSubstep<const D: usize> {
    pub time: f64,
    pub duration: f64,
    pub positions: Vec<Vector<D>>,
    pub velocities: Vec<Vector<D>>,
    /// Whether every substep of the tick left each particle with its mean velocity, as a leapfrog does.
    pub is_staggered: bool,
}

/// A tick that has run.
pub(crate) struct Tick<'a, const D: usize> {
    pub exec: &'a Executor,
    pub model: &'a Model<D>,
    pub topology: &'a Topology,
    /// They hold for the end.
    pub lists: &'a Neighbours<D>,
    pub start: &'a State<D>,
    pub end: &'a State<D>,
    pub inverse_mass: &'a [f64],
    pub last: &'a LastSubstep<D>,
    pub report: &'a Report,
    pub is_scripted: bool,
    /// The joules that the applied forces put in, if that was summed over the substeps.
    pub metered: Option<f64>,
    /// Whether to judge as for a weaker method on trial, which must keep the contacts much as the stronger left them.
    pub is_trial: bool,
    /// Whether the warm start has the whole tension of every link.
    pub has_tensions: bool,
}

impl<'a, const D: usize> Tick<'a, D> {
    pub fn error(&self) -> StepError {
        let motion = self.inner_motion();
        let [constraint, law] = elements::errors(self, &motion);
        let [squeeze, creep] = contacts::errors(self);
        let [balance, drain] = balance::errors(self, &motion);
        let errors =
            [constraint, law, balance, squeeze, creep, energy::gain(self), drain, self.held()];
        StepError::worst(errors)
    }

    /// The error of its contacts alone.
    pub fn contact_error(&self) -> StepError {
        StepError::worst(contacts::errors(self))
    }

    /// An error at a node. A size that is not a number, as of nothing over nothing, is none.
    fn at(&self, node: u32, kind: ErrorKind, size: f64) -> StepError {
        let size = if size > 0.0 { size.min(f64::MAX) } else { 0.0 };
        StepError { size, kind, object: self.model.object_of(node) }
    }

    fn is_negligible(&self, size: f64) -> bool {
        size <= NEGLIGIBLE * self.model.accuracy
    }

    /// That of the particles in the last substep, with the obstacles where they ended.
    fn last_motion(&self) -> Motion<'a, D> {
        let end = self.end.placement();
        Motion { start: end.with_particles(&self.last.positions), end }
    }

    fn held(&self) -> StepError {
        let first = self.report.statistics.marked(crate::Mark::Held).next();
        first
            .map_or(StepError::NONE, |particle| self.at(particle, ErrorKind::Held, StepError::HELD))
    }

    fn free(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.inverse_mass.len()).filter(|&i| self.inverse_mass[i] > 0.0)
    }

    fn sample(&self, state: &'a State<D>) -> Sample<'a, D> {
        View::of(self.model, self.topology, state).sample()
    }

    /// The newtons of the model's forces and the grabs on each particle.
    fn applied_forces(&self, sample: Sample<'_, D>) -> Vec<Vector<D>> {
        let mut forces = vec![Vector::ZERO; sample.positions.len()];
        sample.forces().for_each(|(force, sample)| force.accumulate(&sample, &mut forces));
        add_grabs(&sample, &self.end.manipulators, self.last.duration, &mut forces);
        forces
    }

    /// Each assembly's mass, and its kinetic energy apart from that of flying as a whole.
    fn inner_motion(&self) -> Vec<[f64; 2]> {
        let (model, velocities) = (self.model, &self.end.velocities);
        let motion = |members: &[u32]| {
            let free = members.iter().map(|&i| i as usize).filter(|&i| self.inverse_mass[i] > 0.0);
            let (mass, momentum) = free.clone().fold((0.0, Vector::ZERO), |(mass, momentum), i| {
                (mass + model.mass[i], momentum + velocities[i] * model.mass[i])
            });
            let held = members.iter().find(|&&i| self.inverse_mass[i as usize] == 0.0);
            let frame = held.map_or(momentum / mass, |&i| velocities[i as usize]);
            [
                mass,
                free.map(|i| 0.5 * model.mass[i] * (velocities[i] - frame).length_squared()).sum(),
            ]
        };
        self.topology.assemblies().1.iter().map(motion).collect()
    }
}
