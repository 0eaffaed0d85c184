//! What is near what: distances between primitives, and the lists that find the near pairs.

pub(crate) mod geometry;
pub(crate) mod neighbours;
pub(crate) mod pair;
pub(crate) mod primitive;
pub(crate) mod ray;
pub(crate) mod search;
