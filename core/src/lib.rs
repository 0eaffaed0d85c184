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
//!
//! | Folder | Holds |
//! |---|---|
//! | `math`, `parallel` | Vectors, SIMD lanes and containers; the one door to threads |
//! | `model`, `elements` | What exists, and the law of each element |
//! | `collision`, `safety` | What is near what; admission, the gate and the audit |
//! | `stages` | The traits that solvers and plugins implement |
//! | `world` | The state, commands, islands and the tick |
//! | `accuracy`, `diagnostics` | The error of a tick; measurements of a run |

mod accuracy;
mod collision;
mod diagnostics;
mod elements;
mod math;
mod model;
mod parallel;
mod prebuilt;
mod safety;
mod stages;
mod world;

pub use accuracy::{ErrorKind, StepError};
pub use collision::geometry::{Closest, Motion, Placement};
pub use collision::pair::Pair;
pub use collision::ray::RayHit;
pub use diagnostics::contacts::Contact;
pub use diagnostics::figures::Figures;
pub use diagnostics::loads::Loads;
pub use diagnostics::statistics::{Mark, Statistic, Statistics};
pub use elements::{Bend, Element, ElementTable, Hinge, Link, Membrane, Muscle, Solid, Strain};
pub use math::csr::CsrLists;
pub use math::rotation::Rotation;
pub use math::vector::Vector;
pub use model::joint::{Bond, Joint, JointKind, JointLine, JointPhase, Motor};
pub use model::rigid::{BodyMotion, Rigid};
pub use model::rod::RodMaterial;
pub use model::table::{Item, Table};
pub use model::topology::Topology;
pub use model::{
    Blueprint, Handle, Key, Model, Object, Obstacle, Part, Particle, Pose, Script, Shape, Surface,
    limits,
};
pub use parallel::Executor;
pub use safety::audit::{Overlap, find_overlap};
pub use safety::gate::Hazard;
pub use stages::backend::{Backend, ContactScheme, Mix, Replaced, Scheme, Stages};
pub use stages::substep::{Proposal, Substep, Surroundings};
pub use stages::{Constraint, ContactResponse, Controller, Force, Integrator, Sample, Stage};
pub use world::command::Command;
pub use world::controls::Controls;
pub use world::error::{BlowUp, Refusal, RefusalKind};
pub use world::memory::Memory;
pub use world::state::{ContactForce, State, WarmStart};
pub use world::{Report, View, World};
// Shared with Sinew's other crates, which pin this one's version. No part of the interface.
#[doc(hidden)]
pub use {
    collision::geometry::{Bounds, Tree, piercing, point_triangle, segment_segment},
    collision::neighbours::{Batch, Candidate, Nearby, STILL, Stillness, TOUCH},
    diagnostics::{loads::Sensed, profile::Profile},
    elements::{
        AnyElement, BendAngle, Cell, CellLaw, Coupling, CouplingLaw, Curvature, Deformation,
        Dihedral, Dihedrals, Director, HalfAngle, RodEdge, RodJoint, RodSlope, Span, Spans, Tie,
        at_nodes, bend_forces, corner_weights,
    },
    math::{lanes, union_find::UnionFind},
    model::{
        animation::Animation,
        frame::Frame,
        pressure::Vessel,
        rigid::RigidBody,
        rod::{Clamp, Rod, RodLink},
    },
    parallel::{Schedule, Shared},
    prebuilt::compile_both_dimensions,
    safety::untangle::{Moves, winding_number},
    stages::medium::{Burden, Cells, Medium, MediumStage},
    stages::substep::GRAB_RATE,
    world::{
        AnyProbe, Moment, Probe,
        reels::Reel,
        snapshot::Snapshot,
        state::History,
        tables::{Field, Subject},
    },
};

/// The revision of this crate's behaviour. It goes up whenever the same blueprint, stages and
/// commands come to give different bits, or a snapshot changes its tables.
pub const REVISION: u32 = 10;
