//! Springs, rods and muscles.
//!
//! ```text
//! C = |x₁ − x₀| − rest
//! ```

use super::{Element, Span, Strain};
use crate::Vector;
use crate::limits::MIN_LENGTH;
use crate::model::topology::other_end;
use crate::model::validate::{is_amount, require};

/// A spring or rod between two particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The two particles.
    pub ends: [u32; 2],
    /// Length at rest as built, in metres. The state has the present one.
    pub rest: f64,
    /// N/m. Infinite for a rod.
    pub stiffness: f64,
    /// The dashpot along the link, in N·s/m.
    pub damping: f64,
    /// The most that the length may differ from `rest`, as a share of it. Infinite for no limit.
    pub max_strain: f64,
    /// It breaks when it is longer than at rest by this share. Infinite for never.
    pub tear_strain: f64,
    /// Whether the link is also an edge that others collide with.
    pub collide: bool,
}

impl Link {
    /// An undamped, colliding spring with no strain limit.
    pub fn spring(ends: [u32; 2], rest: f64, stiffness: f64) -> Self {
        let [max_strain, tear_strain] = [f64::INFINITY; 2];
        Self { ends, rest, stiffness, damping: 0.0, max_strain, tear_strain, collide: true }
    }

    /// A colliding link that keeps its length.
    pub fn rod(ends: [u32; 2], rest: f64) -> Self {
        Self::spring(ends, rest, f64::INFINITY)
    }

    /// The end that is not `near`, which must be one of the two.
    pub fn far_end(&self, near: u32) -> u32 {
        other_end(self.ends, near)
    }

    /// Whether the link keeps its length.
    pub fn is_rod(&self) -> bool {
        self.stiffness == f64::INFINITY
    }
}

impl Element for Link {
    const NAME: &str = "link";
    const NODES: usize = 2;
    const COLUMNS: usize = 6;

    #[inline]
    fn nodes(&self) -> &[u32] {
        &self.ends
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        let Self { rest, stiffness, damping, max_strain, collide, tear_strain, .. } = *self;
        [rest, stiffness, damping, max_strain, collide.into(), tear_strain]
    }

    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        let spring = Self::spring([nodes[0], nodes[1]], columns[0], columns[1]);
        let (damping, max_strain, tear_strain) = (columns[2], columns[3], columns[5]);
        Self { damping, max_strain, tear_strain, collide: columns[4] != 0.0, ..spring }
    }

    fn check(&self) -> Result<(), String> {
        require!(
            is_amount(self.rest) && is_amount(self.damping) && self.stiffness >= 0.0,
            "its rest length, stiffness and damping must be numbers, not negative"
        );
        require!(self.max_strain >= 0.0, "its strain limit must not be negative");
        require!(self.tear_strain > 0.0, "the strain that it breaks at must be above 0");
        require!(!self.is_rod() || self.rest >= MIN_LENGTH, "it is a rod of zero length");
        Ok(())
    }

    #[inline]
    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>> {
        let Span { length, direction, .. } = Span::new(at[1] - at[0]);
        [Strain::new(length - self.rest, [-direction, direction], self.stiffness, self.damping)]
    }

    /// Ċ comes from the difference of the velocities, which keeps its digits when both ends are fast.
    #[inline]
    fn forces<const D: usize>(
        &self,
        at: &[Vector<D>],
        velocities: &[Vector<D>],
        forces: &mut [Vector<D>],
    ) {
        for strain in self.strains(at) {
            let direction = strain.gradient[1];
            let pull = direction * strain.tension(direction.dot(velocities[1] - velocities[0]));
            forces.copy_from_slice(&[pull, -pull]);
        }
    }
}

/// Makes a spring's rest length follow a sine: the built one times 1 + `amplitude` × sin 2π(t / `period`
/// + `phase`).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Muscle {
    /// The spring, by its index among the links of the same part or model.
    pub link: u32,
    /// From 0 to 1.
    pub amplitude: f64,
    /// Seconds.
    pub period: f64,
    /// How far into its cycle it is at the start, in periods.
    pub phase: f64,
}

impl Muscle {
    /// A muscle with these properties.
    pub fn new(link: u32, amplitude: f64, period: f64, phase: f64) -> Self {
        Self { link, amplitude, period, phase }
    }

    /// Its spring's rest length at `time`, over the built one.
    pub(crate) fn stretch_at(&self, time: f64) -> f64 {
        let cycle = (time / self.period).fract() + self.phase.fract();
        1.0 + self.amplitude * libm::sin(std::f64::consts::TAU * cycle)
    }
}
