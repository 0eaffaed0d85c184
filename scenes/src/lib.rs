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

mod build;
mod catalog;
mod format;
pub mod import;
pub mod limits;
mod plugin;
mod simulation;

pub use build::context::{Context, Member};
pub use build::layout::{Layout, Piece};
pub use catalog::scenes::{Builtin, builtin_scenes};
pub use format::error::SceneError;
pub use format::fault::Fault;
pub use format::scene::Scene;
pub use format::schema::{self, Schema};
pub use format::selection::{Candidates, Provenance};
pub use import::skin::Skin;
pub use plugin::registry::{Plugin, Registry};
pub use plugin::revisions::Revisions;
pub use plugin::{BackendKind, ContactKind, ForceKind, IntegratorKind, ObjectKind, Role, Size};
#[doc(hidden)]
pub use serde as __serde;
pub use simulation::{AnyWorld, Input, Simulation};
