//! Why nothing crosses. Admission gives a safe start, the gate keeps each substep safe, and the audit
//! checks them both with code of its own.

pub(crate) mod admission;
pub(crate) mod audit;
mod containment;
pub(crate) mod density;
pub(crate) mod gate;
pub(crate) mod untangle;
