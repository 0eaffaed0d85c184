//! The built-in forces.

mod constant;
mod drag;
mod fluid;

pub(crate) use constant::Constant;
pub(crate) use drag::Drag;
pub(crate) use fluid::Fluid;
