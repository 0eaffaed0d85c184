//! Linear solvers whose arithmetic is the same on every CPU.

mod envelope;

pub(crate) use envelope::Envelope;
