//! Distances between primitives, at one moment and along a substep, and boxes to cull them by.

mod apart;
mod bounds;
mod closest;
mod lanes;
mod motion;
mod tree;
mod triangle;

pub(crate) use apart::{Segments, Triangles};
pub(crate) use bounds::Bounds;
pub use closest::Closest;
pub(crate) use closest::{nearest_on_segment, segment_segment};
pub use lanes::Couples;
pub(crate) use motion::Swept;
pub use motion::{Motion, Placement};
pub(crate) use tree::{Tree, halve};
pub(crate) use triangle::{piercing, point_triangle};
