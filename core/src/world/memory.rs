//! What a force or a solver stage carries from one substep to the next.

use std::collections::BTreeMap;

use crate::math::digest::Digest;

/// Named tables of numbers. They are part of the state, so they are hashed, recorded and restored.
///
/// A table that is empty is the same as none. One may have come from a file, or from before a change of
/// the scene, so whoever reads it must not rely on its length.
#[derive(Clone, Debug, Default)]
pub struct Memory(BTreeMap<String, Vec<f64>>);

/// The memory of whatever keeps none.
pub(crate) static BLANK: Memory = Memory(BTreeMap::new());

impl Memory {
    /// The table with this name.
    pub fn table(&self, name: &str) -> &[f64] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The same, to be changed.
    pub fn table_mut(&mut self, name: &str) -> &mut Vec<f64> {
        self.0.entry(name.to_owned()).or_default()
    }

    /// The tables that are not empty, in order of name.
    pub(crate) fn tables(&self) -> impl Iterator<Item = (&str, &[f64])> {
        let tables = self.0.iter().map(|(name, table)| (&name[..], &table[..]));
        tables.filter(|(_, table)| !table.is_empty())
    }

    /// Whether a table of the stages has a vector for each particle.
    pub(crate) fn has_forces(name: &str) -> bool {
        name.ends_with(" forces")
    }

    /// Each of those.
    pub(crate) fn forces_mut(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.0.iter_mut().filter(|(name, _)| Self::has_forces(name)).map(|(_, table)| table)
    }

    /// Adds it to a digest, under the number of its `owner`.
    pub(crate) fn digest(&self, owner: u64, digest: &mut Digest) {
        for (name, table) in self.tables() {
            digest.integers([owner, table.len() as u64]);
            digest.text(name);
            digest.numbers(table.iter().copied());
        }
    }
}
