//! Everything swappable that proposes motion.
//!
//! A backend here only edits a proposal; the gate in `sinew-core` decides what is committed.

mod elements;
mod integrators;
mod linear;
mod projection;

pub use integrators::Textbook;
pub use projection::Projection;
