//! The backends. Each is a choice of stages, and shares the rest of this crate with the others.

pub(crate) mod implicit;
pub(crate) mod impulse;
pub(crate) mod projection;
pub(crate) mod textbook;
