//! What the backends make of the elements, whose laws are in `sinew-core`.

mod forces;
mod mask;
mod modes;
pub(crate) mod rods;
pub(crate) mod rows;
pub(crate) mod sheets;
pub(crate) mod solids;

pub use forces::add_elastic_forces;
pub(crate) use mask::ElementMask;
pub(crate) use modes::{modes_at, modes_at_rest, rest_between, surface_modes};
use sinew_core::{Model, Topology};

/// Whether each body is a sheet or a rod, and so has its links and bends solved by the stage for those.
pub(crate) fn solved_whole<const D: usize>(model: &Model<D>, topology: &Topology) -> Vec<bool> {
    let both = sheets::bodies(model, topology).into_iter().zip(rods::bodies(model, topology));
    both.map(|(is_sheet, is_rod)| is_sheet || is_rod).collect()
}
