//! From a TOML document to a running world.
//!
//! A [`Scene`] is what the user wrote. Starting it checks each table against the keys of its plugin in
//! the [`Registry`], has that plugin build its part, and admits the result. That gives a [`Simulation`].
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
//!
//! | Folder | Holds |
//! |---|---|
//! | `format`, `import` | The text of a scene, its overrides, keys and errors; OBJ, glTF and SVG files |
//! | `plugin`, `catalog` | The traits and the registry; the kinds, forces, solvers and scenes that come with Sinew |
//! | `build` | From tables to a blueprint, and again for the tables that a change touches |
//! | `simulation` | A running scene: its ticks, commands and queries |

// For the macros, which name this crate wherever they are used.
extern crate self as sinew_scenes;

mod build;
mod catalog;
mod format;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod limits;
mod plugin;
mod simulation;

pub use build::context::{Context, Member};
pub use format::error::SceneError;
pub use format::fault::Fault;
pub use format::scene::Scene;
pub use format::schema;
pub use format::selection::Candidates;
pub use plugin::registry::Registry;
pub use plugin::{BackendKind, ContactKind, ForceKind, IntegratorKind, ObjectKind, Role, Size};
pub use simulation::{AnyWorld, Error, Input, Simulation};
// Shared with Sinew's other crates, which pin this one's version. No part of the interface.
#[doc(hidden)]
pub use {
    build::layout::{Animated, Layout, Piece, Scripted},
    build::look::{Camera, Look},
    catalog::scenes::{Builtin, builtin_scenes},
    format::fault::{Diagnosis, Step},
    format::{schema::Schema, selection::Provenance},
    import::skin::Skin,
    plugin::{registry::Plugin, revisions::Revisions},
    serde as __serde,
};

/// Runs the examples in the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;
