//! Particles, topology, and the only code that may move them.
//!
//! Two invariants shape this crate:
//!
//! 1. **Solvers propose motion; one gate commits it.** No backend or plugin can cause an
//!    intersection.
//! 2. **The next tick depends only on the model, the state and that tick's commands.** It never
//!    depends on threads, the CPU, a clock or a cache.
//!
//! A [`World`] is built from a [`Blueprint`] and a [`Mix`] of stages, and advanced by [`World::step`].

mod admission;
mod audit;
mod backend;
mod command;
mod controls;
mod digest;
mod error;
mod exec;
mod figures;
mod gate;
mod geometry;
mod grouping;
// Shared with the solvers, and no part of the interface.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod lanes;
pub mod limits;
mod model;
mod neighbours;
mod pair;
mod profile;
mod sleep;
mod snapshot;
mod stage;
mod state;
mod statistics;
mod substep;
mod topology;
mod vector;
mod world;

pub use audit::{Overlap, find_overlap};
pub use backend::{Backend, ContactScheme, Mix, Replaced, Scheme, Stages};
pub use command::Command;
pub use controls::Controls;
pub use error::{BlowUp, Refusal};
pub use exec::Executor;
pub use figures::Figures;
pub use gate::Hazard;
pub use geometry::{Closest, Motion, Placement};
pub use grouping::Groups;
pub use model::{
    Bend, Blueprint, Handle, Hinge, Key, Link, Model, Muscle, Object, Obstacle, Part, Particle,
    Pose, Script, Shape, Solid, Surface,
};
pub use pair::Pair;
pub use profile::Profile;
pub use snapshot::{Field, Snapshot, Subject};
pub use stage::{Constraint, ContactResponse, Controller, Force, Integrator, Sample, Stage};
pub use state::{ContactForce, State, WarmStart};
pub use statistics::{Mark, Statistic, Statistics};
pub use substep::{Proposal, Substep, Surroundings};
pub use topology::Topology;
pub use vector::Vector;
pub use world::{Report, View, World};
// Shared with Sinew's other crates, which pin this one's version. No part of the interface.
#[doc(hidden)]
pub use {
    exec::{Schedule, Shared},
    grouping::Sets,
    model::Mould,
    neighbours::{Batch, Candidate, Nearby, STILL, Stillness, TOUCH},
    world::{AnyProbe, Moment, Probe},
};

/// The revision of this crate's behaviour. It goes up whenever the same blueprint, stages and
/// commands come to give different bits, or a [`Snapshot`] changes its tables.
pub const REVISION: u32 = 1;
