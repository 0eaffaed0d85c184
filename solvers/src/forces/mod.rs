//! The applied forces that come with Sinew. Scene files give them their keys.
//!
//! Each is made by a function, so that its machine code is in this crate alone.

mod attractor;
mod constant;
mod drag;
mod fluid;
mod voronoi;

pub use attractor::attractor;
pub use constant::{Targets, constant};
pub use drag::linear_drag;
pub use fluid::{Flow, Fluid, Grid, Sides, fluid, stable_rate, two_digits};
pub use voronoi::voronoi_shares;
