//! What recordings, exporters, pictures and the editor know of a world, in either dimension.
//!
//! ```text
//! a world, a recording or a layout -> TopologyLog -> DrawList -> viewport, pictures, exporters
//! ```
//!
//! Only Sinew's own crates use this one, and it may change in any release.
#![doc(hidden)]

mod counts;
mod draw_list;
mod fluid;
mod frame;
mod joint;
mod quaternion;
mod rigid;
mod topology;

pub use counts::Counts;
pub use draw_list::{Body, DrawList, DrawnParticle, Line, LineKind};
pub use fluid::{FluidField, Wake};
pub use frame::{Frame, RenderFrame};
pub use joint::{DrawnJoint, JointForm};
pub use quaternion::Quaternion;
pub use rigid::{DrawnRigid, RigidForm};
pub use topology::{Excerpt, TableLog, TopologyLog};
