//! What every contact response needs: which pairs touch, each one's equation, and what it
//! remembers. The law that a contact obeys, and how the equations are solved, is the response's.

mod finder;
mod row;
mod shadow;
mod tiles;

pub(crate) use finder::{Finder, Reach, Touch};
pub(crate) use row::{Row, to_local, to_world};
use sinew_core::{Constraint, Substep};
pub(crate) use tiles::{Tile, Tiles};

/// Sweeps each constraint once, and returns the greatest error that they found.
pub(crate) fn sweep<const D: usize>(
    constraints: &mut [Box<dyn Constraint<D>>],
    step: &mut Substep<'_, D>,
) -> f64 {
    constraints.iter_mut().map(|constraint| constraint.sweep(step)).fold(0.0, f64::max)
}
