//! One Newton step for a path of links. Each link shares a particle with the next and no other,
//! so the system is tridiagonal: one pass down the path and one back.

use sinew_core::Vector;

use super::block::{Context, Softening, TAUT};
use super::row::LinkRow;

#[derive(Debug)]
pub(super) struct Chain {
    /// For each link, its impulse is `[0] + [1] ×` the next link's.
    eliminated: Vec<[f64; 2]>,
}

impl Chain {
    pub fn new(links: usize) -> Self {
        Self { eliminated: vec![[0.0; 2]; links] }
    }

    /// Returns the most that it changed a link's vector, as a share of its length. A step that would
    /// be taut is not taken.
    pub fn step<const D: usize>(
        &mut self,
        links: &mut [LinkRow<D>],
        softening: Softening,
        context: &Context<'_, D>,
    ) -> Option<f64> {
        let (duration, rate) = (context.duration, 1.0 / context.duration);
        let eliminated = &mut self.eliminated[..links.len()];
        let (mut direction, mut inverse_pivot, mut partial) = (Vector::ZERO, 0.0, 0.0);
        let mut behind = context.drift.get(links[0].ends[0]);
        for (i, row) in links.iter_mut().enumerate() {
            let ahead = context.drift.get(row.ends[1]);
            row.turn_to(ahead - behind, duration);
            let equation = row.equation(rate);
            let coupling = row.inverse_mass[0] * direction.dot(row.span.direction);
            eliminated[i.saturating_sub(1)][1] = coupling * inverse_pivot;
            let diagonal = row.mobility() + equation.compliance + softening.each_row;
            inverse_pivot = 1.0 / (diagonal - coupling * coupling * inverse_pivot);
            partial = (coupling * partial - equation.error) * inverse_pivot;
            eliminated[i] = [partial, 0.0];
            (direction, behind) = (row.span.direction, ahead);
        }

        let (mut impulse, mut is_taut) = (0.0, false);
        for (row, entry) in links.iter().zip(eliminated.iter_mut()).rev() {
            impulse = entry[0] + entry[1] * impulse;
            entry[0] = impulse;
            is_taut |= row.tautness(impulse, duration) > TAUT;
        }
        if is_taut {
            return None;
        }

        // Each particle takes the difference of the impulses in its two links.
        let (mut greatest, mut pull) = (0.0, links[0].span.direction * eliminated[0][0]);
        let mut moved = pull * -links[0].inverse_mass[0];
        context.nudge(links[0].ends[0], moved);
        for i in 0..links.len() {
            let next = links
                .get(i + 1)
                .map_or(Vector::ZERO, |row| row.span.direction * eliminated[i + 1][0]);
            let row = &mut links[i];
            row.impulse += eliminated[i][0];
            let change = (pull - next) * row.inverse_mass[1];
            context.nudge(row.ends[1], change);
            let share = ((change - moved) * row.span.inverse_length).length_squared();
            greatest = if share > greatest { share } else { greatest };
            (pull, moved) = (next, change);
        }
        Some(greatest.sqrt() * duration)
    }
}
