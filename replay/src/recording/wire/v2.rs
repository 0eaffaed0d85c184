//! Version 2 of what is in a recording's chunks. Only the manifest differs from [version 1](super::v1).

use serde::{Deserialize, Serialize};

use super::v1;

/// The first chunk: what was run.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Manifest {
    pub base: v1::Manifest,
    /// Those of each of its imports.
    pub groups: Vec<Groups>,
}

/// Each name, with the start and end of each run of the elements that have it. The elements are a
/// mesh's faces and then its segments, or a drawing's outlines.
pub type Groups = Vec<(String, Vec<[u32; 2]>)>;

impl From<v1::Manifest> for Manifest {
    fn from(base: v1::Manifest) -> Self {
        Self { groups: vec![Groups::new(); base.imports.len()], base }
    }
}
