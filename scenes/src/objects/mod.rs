//! The built-in kinds of object.

mod emitter;
mod fixed;
mod material;
mod network;
mod nozzle;
mod polyline;
mod roller;
mod strand;

pub(crate) use emitter::Emitter;
pub(crate) use fixed::{Plane, Sphere, Wall};
pub(crate) use network::Network;
pub(crate) use roller::Roller;
pub(crate) use strand::Strand;
