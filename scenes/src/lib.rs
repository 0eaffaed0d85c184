//! From a TOML document to a running world.
//!
//! A [`Scene`] is what the user wrote. Starting it checks each table against a [`Schema`] from the
//! [`Registry`], has that table's plugin build its part, and admits the result.
//!
//! ```
//! use sinew_core::Executor;
//! use sinew_scenes::{Registry, Scene};
//!
//! let mut scene = Scene::open("rope-drop")?;
//! scene.set("object.rope.segments=20")?;
//! let mut simulation = scene.start(&Registry::standard(), Executor::serial())?;
//! simulation.step()?;
//! assert_eq!(simulation.tick(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// For the macros, which name this crate wherever they are used.
extern crate self as sinew_scenes;

mod backends;
mod builtin;
mod compile;
mod document;
mod error;
mod fault;
mod forces;
pub mod import;
mod integrators;
mod json_schema;
mod layout;
pub mod limits;
mod objects;
mod plugin;
#[cfg(test)]
mod reference;
mod registry;
mod revisions;
mod scene;
pub mod schema;
mod selection;
mod shares;
mod simulation;
mod skin;

pub use builtin::{Builtin, builtin_scenes};
pub use compile::context::{Context, Member};
pub use error::SceneError;
pub use fault::Fault;
pub use layout::{Layout, Piece};
pub use plugin::{BackendKind, ContactKind, ForceKind, IntegratorKind, ObjectKind, Role, Size};
pub use registry::{Plugin, Registry};
pub use revisions::Revisions;
pub use scene::Scene;
pub use schema::Schema;
pub use selection::{Candidates, Provenance};
#[doc(hidden)]
pub use serde as __serde;
pub use simulation::{AnyWorld, Input, Simulation};
pub use skin::Skin;
