//! A set of elements that is solved at once, by Newton's method.
//!
//! A chain of links takes the tridiagonal solve in `chain_batch`, and anything else the general one in
//! `schur`. A step is *taut* if its geometric stiffness, h² × tension / (mass × length), is so
//! great that it would swing a link past straight.
//! Such a step is taken again by a Schur system that solves for the swing too.

use sinew_core::{Shared, Vector, WarmStart};

use super::row::{BendRow, LinkRow};
use super::schur::Schur;

/// The geometric stiffness from which a step is taut, and the most that a warm start may have.
pub(super) const GEOMETRIC_LIMIT: f64 = 0.5;

/// A correction that turns a link by φ leaves it φ²/2 too long. Past this strain it is repeated.
pub(super) const NEWTON_TOLERANCE: f64 = 0.002;

/// Most Newton steps in one sweep.
pub(super) const NEWTON_STEPS: usize = 6;

/// The strain that a sweep may find and call acceptable.
pub(super) const SWEEP_TOLERANCE: f64 = 0.02;

/// The least pivot, times the block's mass. A link that drags the whole block has 1 or more.
const LEAST_PIVOT: f64 = 0.1;

/// What makes redundant rods, and a straight rope between two pins, solvable. It slows their
/// convergence and does not change what is converged to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Softening {
    /// Added to the diagonal, so that links which cannot all keep their length share the error.
    pub each_row: f64,
    pub least_pivot: f64,
}

/// What a block reads and writes.
pub(super) struct Context<'a, const D: usize> {
    pub positions: &'a [Vector<D>],
    pub velocities: &'a [Vector<D>],
    pub drift: Shared<'a, Vector<D>>,
    pub duration: f64,
    /// The share of the last substep's impulses that seeds this one.
    pub warm_start: f64,
}

impl<const D: usize> Context<'_, D> {
    #[inline]
    pub fn nudge(&self, particle: u32, change: Vector<D>) {
        self.drift.set(particle, self.drift.get(particle) + change);
    }
}

#[derive(Debug)]
pub(super) struct Block<const D: usize> {
    pub links: Vec<LinkRow<D>>,
    bends: Vec<BendRow<D>>,
    pub softening: Softening,
    /// For slack steps and for taut ones, made on first use.
    systems: [Option<Box<Schur<D>>>; 2],
}

impl<const D: usize> Block<D> {
    pub fn new(links: Vec<LinkRow<D>>, bends: Vec<BendRow<D>>) -> Self {
        let inverses = links
            .iter()
            .flat_map(|row| row.inverse_mass)
            .chain(bends.iter().flat_map(|row| row.inverse_mass));
        let mass: f64 = inverses.filter(|&inverse| inverse > 0.0).map(f64::recip).sum();
        let least_pivot = LEAST_PIVOT / mass;
        let softening =
            Softening { each_row: least_pivot / (links.len() + bends.len()) as f64, least_pivot };
        Self { links, bends, softening, systems: [None, None] }
    }

    /// Whether it has only some of the links of its body.
    pub fn is_iterated(&self) -> bool {
        self.links.first().is_some_and(|row| row.material.is_iterated)
    }

    pub fn particles(&self) -> impl Iterator<Item = u32> {
        self.links
            .iter()
            .flat_map(|row| row.ends)
            .chain(self.bends.iter().flat_map(|row| row.particles))
    }

    pub fn load(&mut self, warm: &WarmStart<D>, rest_lengths: &[f64], duration: f64) {
        self.systems.iter_mut().flatten().for_each(|schur| schur.forget());
        for row in &mut self.links {
            (row.rest, row.softness) =
                (rest_lengths[row.index as usize], row.material.softness(duration));
            row.impulse = warm.tensions[row.index as usize] * -duration;
        }
        for row in &mut self.bends {
            row.softness = row.material.softness(duration);
            row.impulse = warm.moments[row.index as usize] * -duration;
        }
    }

    pub fn flex(&mut self, rest_lengths: &[f64]) {
        self.links.iter_mut().for_each(|row| row.rest = rest_lengths[row.index as usize]);
    }

    pub fn store(&self, warm: &mut WarmStart<D>, duration: f64) {
        self.links
            .iter()
            .for_each(|row| warm.tensions[row.index as usize] = row.impulse / -duration);
        self.bends
            .iter()
            .for_each(|row| warm.moments[row.index as usize] = row.impulse / -duration);
    }

    /// Applies the warm start, along the directions at the start of the substep.
    /// A force applied there conserves angular momentum, so only the corrections dissipate.
    pub fn begin(&mut self, context: &Context<'_, D>) {
        self.systems.iter_mut().flatten().for_each(|schur| schur.begin());
        let mut most_geometric: f64 = 0.0;
        for row in &mut self.links {
            row.begin(context);
            most_geometric =
                most_geometric.max(row.geometric_stiffness(row.impulse, context.duration));
        }
        // One share for the whole block keeps forces that balanced each other in balance.
        let share = context.warm_start.min(GEOMETRIC_LIMIT / most_geometric);
        for row in &mut self.links {
            row.impulse *= share;
            row.apply(row.span.direction * row.impulse, context);
        }
        self.bends.iter_mut().for_each(|row| row.begin(share, context));
    }

    /// Solves the block for the present drift, and returns the error that it found.
    pub fn sweep(&mut self, context: &Context<'_, D>) -> f64 {
        let mut found: f64 = 0.0;
        // Stiff bends will undo any kink in the drift. Links linearised along the kink would first
        // thrust the whole beam apart to make up their length, so that is done before they turn.
        if !self.bends.is_empty() && self.links.iter().any(|row| row.has_turned(context)) {
            found = self
                .step_schur(false, false, context)
                .or_else(|| self.step_schur(true, false, context))
                .unwrap_or(0.0);
        }
        self.converge(true, context).max(found / SWEEP_TOLERANCE)
    }

    /// Takes Newton steps, and returns the error that they found. Each is taut unless it `may_be_slack`.
    pub fn converge(&mut self, may_be_slack: bool, context: &Context<'_, D>) -> f64 {
        let mut found: f64 = 0.0;
        for _ in 0..NEWTON_STEPS {
            let slack = may_be_slack.then(|| self.step_schur(false, true, context)).flatten();
            let change = slack.or_else(|| self.step_schur(true, true, context)).unwrap_or(0.0);
            found = found.max(change);
            if 0.5 * change * change < NEWTON_TOLERANCE {
                break;
            }
        }
        found / SWEEP_TOLERANCE
    }

    fn step_schur(&mut self, is_taut: bool, turns: bool, context: &Context<'_, D>) -> Option<f64> {
        let schur = self.systems[usize::from(is_taut)]
            .get_or_insert_with(|| Box::new(Schur::new(&self.links, &self.bends, is_taut)));
        schur.step(&mut self.links, &mut self.bends, self.softening, turns, context)
    }
}
