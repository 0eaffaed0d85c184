//! The built-in kinds of object.

mod cloth;
mod delaunay;
mod drawing;
mod emitter;
mod fabric;
mod filling;
mod fixed;
mod hinges;
mod jellyfish;
mod lathe;
mod lines;
mod material;
mod mesh;
pub(crate) mod muscle;
mod network;
mod polyline;
mod presets;
mod rigid;
mod roller;
mod sheet;
mod shell;
mod strand;

pub(crate) use cloth::Cloth;
pub(crate) use drawing::Drawing;
pub(crate) use emitter::Emitter;
pub(crate) use fixed::{Plane, Sphere, Wall};
pub(crate) use jellyfish::Jellyfish;
pub(crate) use lathe::Lathe;
pub(crate) use mesh::Mesh;
pub(crate) use network::Network;
pub(crate) use rigid::{Ball, Block, Capsule, Polygon};
pub(crate) use roller::Roller;
pub(crate) use strand::Strand;
