//! Measurements of a run. None of them affects it.

pub(crate) mod contacts;
pub(crate) mod figures;
pub(crate) mod profile;
pub(crate) mod statistics;
