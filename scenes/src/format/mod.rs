//! The scene format: the text and its overrides, the schemas that its tables must fit, and the errors
//! that point into it.

pub(crate) mod check;
pub(crate) mod document;
pub(crate) mod error;
pub(crate) mod fault;
mod json_schema;
#[cfg(test)]
mod reference;
pub(crate) mod scene;
pub mod schema;
pub(crate) mod selection;
