//! Everything swappable that proposes motion.
//!
//! A backend here only edits a proposal; the gate in `sinew-core` decides what is committed.

mod blocks;
mod contact;
mod elements;
mod implicit;
mod impulse;
mod integrators;
mod linear;
mod pace;
mod prebuilt;
mod projection;
mod shell;

pub use implicit::ImplicitCg;
pub use impulse::{CcdImpulse, ImpactZones, Impulse, Penalty, ccd};
pub use integrators::Textbook;
pub use projection::{Projection, SequentialImpulse};

/// Share of the last substep's forces that seeds this one. At 1.0 an impact is replayed after it
/// has ended, and a landing pile throws strands into the air.
const WARM_START: f64 = 0.9;
