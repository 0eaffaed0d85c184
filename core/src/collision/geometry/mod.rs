//! Distances between primitives, at one moment and along a substep, and boxes to cull them by.

mod apart;
#[allow(missing_docs)]
mod bounds;
#[allow(missing_docs)]
mod closest;
mod lanes;
mod motion;
mod tree;
mod triangle;

pub(crate) use apart::{Segments, Triangles};
pub use bounds::Bounds;
pub(crate) use closest::nearest_on_segment;
pub use closest::{Closest, segment_segment};
pub use lanes::Couples;
pub(crate) use motion::Swept;
pub use motion::{Motion, Placement};
pub use tree::Tree;
pub(crate) use tree::halve;
pub use triangle::{piercing, point_triangle};
