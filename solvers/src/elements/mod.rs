//! What the backends make of the elements, whose laws are in `sinew-core`.

mod forces;
mod mask;
mod modes;
pub(crate) mod rows;
pub(crate) mod sheets;
pub(crate) mod solids;

pub use forces::add_elastic_forces;
pub(crate) use mask::ElementMask;
pub(crate) use modes::{modes_at, modes_at_rest, rest_between, surface_modes};
