//! One table of a topology: rows that are only ever added, each with the versions in which it exists.

use std::ops::Range;

/// The end of the lifetime of a row that has not been removed.
const NEVER: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct TableLog {
    pub(super) name: String,
    /// Numbers in a row, of which the first `arity` are particles.
    pub(super) width: usize,
    pub(super) arity: usize,
    pub(super) values: Vec<f64>,
    pub(super) lifetimes: Vec<Range<u32>>,
    /// The rows that have been removed, in that order.
    pub(super) removals: Vec<u32>,
}

impl TableLog {
    pub(super) fn new(name: &str, width: usize, arity: usize) -> Self {
        let (values, lifetimes, removals) = Default::default();
        Self { name: name.to_owned(), width, arity, values, lifetimes, removals }
    }

    /// How many rows there have ever been.
    pub fn rows(&self) -> usize {
        self.lifetimes.len()
    }

    /// The versions that have a row.
    pub fn lifetime(&self, row: usize) -> Range<u32> {
        self.lifetimes[row].clone()
    }

    /// How many rows had been added by a version. They are the first.
    pub fn born_by(&self, version: u32) -> usize {
        self.lifetimes.partition_point(|lifetime| lifetime.start <= version)
    }

    /// The rows that had been removed by a version.
    pub fn removed_by(&self, version: u32) -> &[u32] {
        let is_removed = |&row: &u32| self.lifetimes[row as usize].end <= version;
        &self.removals[..self.removals.partition_point(is_removed)]
    }

    /// How many rows a version has.
    pub fn count(&self, version: u32) -> usize {
        self.born_by(version) - self.removed_by(version).len()
    }

    /// The rows that a version has.
    pub fn existing(&self, version: u32) -> impl Iterator<Item = usize> {
        (0..self.born_by(version)).filter(move |&row| version < self.lifetimes[row].end)
    }

    /// The particles of each of those, in a table whose rows have `N`.
    pub fn existing_nodes<const N: usize>(&self, version: u32) -> impl Iterator<Item = [u32; N]> {
        self.existing(version).map(|row| self.corners(row))
    }

    /// The particles of a row that has `N`.
    pub fn corners<const N: usize>(&self, row: usize) -> [u32; N] {
        std::array::from_fn(|column| self.row(row)[column] as u32)
    }

    /// The particles of a row.
    pub fn nodes(&self, row: usize) -> impl Iterator<Item = u32> + Clone {
        self.row(row)[..self.arity].iter().map(|&node| node as u32)
    }

    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// Adds whole rows.
    pub(super) fn add(&mut self, values: &[f64], version: u32) {
        self.values.extend(values);
        self.lifetimes.resize(self.values.len() / self.width, version..NEVER);
    }

    /// Ends the lifetime of the row with this index, and returns it if it existed.
    pub(super) fn remove(&mut self, index: f64, version: u32) -> Option<usize> {
        let row = self.existing_row(index)?;
        self.lifetimes[row].end = version;
        self.removals.push(row as u32);
        Some(row)
    }

    /// The row that a stored number names, if it is whole and that row has not been removed.
    pub(super) fn existing_row(&self, index: f64) -> Option<usize> {
        let row = index as usize;
        (row as f64 == index && self.lifetimes.get(row)?.end == NEVER).then_some(row)
    }
}
