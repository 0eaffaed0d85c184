//! The built-in kinds of object.

mod drawing;
mod emitter;
mod fixed;
mod lines;
mod material;
mod mesh;
mod network;
mod nozzle;
mod polyline;
mod roller;
mod strand;

pub(crate) use drawing::Drawing;
pub(crate) use emitter::Emitter;
pub(crate) use fixed::{Plane, Sphere, Wall};
pub(crate) use mesh::Mesh;
pub(crate) use network::Network;
pub(crate) use roller::Roller;
pub(crate) use strand::Strand;
