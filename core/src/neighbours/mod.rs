//! Neighbour lists: the pairs that may touch during a substep.
//!
//! There are two levels. Cells whose padded boxes overlap have an entry, and an entry lists the
//! near pairs of primitives. After [`Neighbours::cover`] every pair that comes within `TOUCH`
//! thicknesses during the motion is listed. Which others are listed too depends on the age of the
//! lists, so whoever reads them must apply a test of their own that those others fail.

mod cell;
mod entry;
mod nearby;
mod sieve;
#[cfg(test)]
mod tests;

use cell::Cells;
pub use entry::TOUCH;
use entry::{Entry, Sweep, reach};
use nearby::Tiles;
pub use nearby::{Candidate, Nearby};

use crate::geometry::{Bounds, Tree};
use crate::{Executor, Groups, Model, Motion, Pair, Placement, Topology};

/// Cells in a piece of parallel work.
const CELL_CHUNK: usize = 512;

/// Entries in a piece of parallel work.
const ENTRY_CHUNK: usize = 1024;

/// A padded box holds this many substeps of a cell's present motion. More means fewer searches of
/// the tree, and more entries to pass over in each substep.
const PADDED_SUBSTEPS: f64 = 8.0;

/// It is also padded all round by this many radii.
const PADDED_RADII: f64 = 2.0;

#[derive(Default)]
pub(crate) struct Neighbours<const D: usize> {
    cells: Cells,
    sweeps: Vec<Sweep<D>>,
    /// Each bounded cell's box when the entries were found. Two cells with no entry are out of
    /// reach of each other while both stay inside.
    padded: Vec<Bounds<D>>,
    /// Sorted by their cells.
    entries: Vec<Entry>,
    tiles: Tiles,
    /// Whether the motion last covered has been committed.
    moved: bool,
}

impl<const D: usize> Neighbours<D> {
    pub fn new(model: &Model<D>, topology: &Topology) -> Self {
        let cells = Cells::new(model, topology);
        let (sweeps, padded) =
            (vec![Sweep::EMPTY; cells.all.len()], vec![Bounds::EMPTY; cells.bounded]);
        Self { cells, sweeps, padded, ..Self::default() }
    }

    /// Makes the lists hold for `motion`. With `partial`, they also hold if any node goes only part
    /// of its way, which bounds absolute rather than relative motion and so costs more.
    pub fn cover(
        &mut self,
        exec: &Executor,
        model: &Model<D>,
        motion: &Motion<'_, D>,
        partial: bool,
    ) {
        let (cells, padded) = (&self.cells.all, &self.padded);
        let escapes = exec.chunks(&mut self.sweeps[..padded.len()], CELL_CHUNK, |first, sweeps| {
            let mut escaped = false;
            for (index, sweep) in (first..).zip(sweeps) {
                *sweep = Sweep::new(&cells[index], motion, partial);
                escaped |= !padded[index]
                    .contains(&sweep.bounds.grown(reach(&cells[index]) + sweep.solid));
            }
            escaped
        });
        if escapes.contains(&true) {
            self.find_entries(exec);
        }
        let (cells, sweeps, moved) =
            (&self.cells.all, &self.sweeps, std::mem::take(&mut self.moved));
        exec.chunks(&mut self.entries, ENTRY_CHUNK, |_, entries| {
            for entry in entries {
                let sides = entry.cells.map(|cell| (&cells[cell as usize], &sweeps[cell as usize]));
                entry.cover(model, motion, sides, moved, partial);
            }
        });
    }

    /// The pairs that touch where everything stands.
    pub fn at_rest<'a>(
        &'a mut self,
        exec: &Executor,
        model: &Model<D>,
        at: Placement<'a, D>,
    ) -> Nearby<'a, D> {
        let motion = Motion { start: at, end: at };
        self.cover(exec, model, &motion, false);
        Nearby { motion, lists: self }
    }

    /// Notes that the motion last covered, or after a partial cover any part of it, has happened.
    pub fn commit(&mut self) {
        self.moved = true;
    }

    /// Pads every box afresh and pairs the cells. Entries that are found again keep their lists.
    fn find_entries(&mut self, exec: &Executor) {
        let cells = &self.cells.all;
        for (index, padded) in self.padded.iter_mut().enumerate() {
            let (cell, sweep) = (&cells[index], &self.sweeps[index]);
            let now = sweep
                .bounds
                .grown(reach(cell) + sweep.solid + PADDED_RADII * cell.radius + sweep.spread);
            *padded = now.union(now.shifted(sweep.shift * PADDED_SUBSTEPS));
        }
        let (tree, old) = (Tree::new(&self.padded), &self.entries);
        let found = exec.ranges(self.padded.len(), CELL_CHUNK / 4, |range| {
            let mut known = old.partition_point(|entry| (entry.cells[0] as usize) < range.start);
            let (mut entries, mut partners) = (Vec::new(), Vec::new());
            for first in range.map(|cell| cell as u32) {
                partners.clear();
                partners.extend(
                    tree.overlapping(self.padded[first as usize]).filter(|&second| second >= first),
                );
                partners.sort_unstable();
                partners.extend(self.padded.len() as u32..cells.len() as u32);
                let mount = cells[first as usize].mount;
                partners.retain(|&second| mount.is_none() || cells[second as usize].mount != mount);
                for key in partners.iter().map(|&second| [first, second]) {
                    known += old[known..].iter().take_while(|entry| entry.cells < key).count();
                    let kept = old.get(known).filter(|entry| entry.cells == key);
                    entries.push(kept.copied().unwrap_or_else(|| Entry::new(key)));
                }
            }
            entries
        });
        self.entries.clear();
        found.iter().for_each(|entries| self.entries.extend_from_slice(entries));
        self.tiles.sort_entries(&self.entries);
    }

    /// Calls `visit` on the listed pairs, in parallel pieces with a result each, in order.
    pub fn scan<R: Default + Send>(
        &self,
        exec: &Executor,
        scope: Scope<'_>,
        visit: impl Fn(&mut R, Pair) + Sync,
    ) -> Vec<R> {
        let cells = &self.cells.all;
        let wanted = |entry: &&Entry| match scope {
            Scope::Unproven => entry.needs_proof(),
            Scope::Between(test) => {
                !entry.is_empty() && test(entry.cells.map(|cell| cells[cell as usize].nodes()[0]))
            }
        };
        exec.ranges(self.entries.len(), ENTRY_CHUNK, |range| {
            let mut result = R::default();
            for entry in self.entries[range].iter().filter(wanted) {
                entry.for_each(cells, |_, pair| visit(&mut result, pair));
            }
            result
        })
    }

    /// Indexes the pairs of `Scope::Unproven` by node.
    pub fn unproven_by_node<'a>(
        &'a self,
        topology: &'a Topology,
    ) -> impl Fn(&[u32]) -> Vec<Pair> + 'a {
        let unproven = self.entries.iter().zip(0u32..).filter(|(entry, _)| entry.needs_proof());
        let at_cells = unproven.flat_map(|(entry, index)| entry.cells.map(|cell| (cell, index)));
        let entries_of = Groups::new(self.cells.all.len(), at_cells);
        // Takes sorted nodes, and gives each pair that has one of them, once.
        move |nodes| {
            let mut cells: Vec<u32> =
                nodes.iter().flat_map(|&node| self.cells.around(topology, node)).collect();
            cells.sort_unstable();
            cells.dedup();
            let mut entries: Vec<u32> =
                cells.iter().flat_map(|&cell| &entries_of[cell]).copied().collect();
            entries.sort_unstable();
            entries.dedup();
            let mut pairs = Vec::new();
            for entry in entries {
                self.entries[entry as usize].for_each(&self.cells.all, |_, pair| {
                    pairs.extend(
                        pair.slots()
                            .iter()
                            .any(|node| nodes.binary_search(node).is_ok())
                            .then_some(pair),
                    );
                });
            }
            pairs
        }
    }
}

/// Which pairs a scan visits.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// Those that the lists alone cannot show to stay above the floor.
    Unproven,
    /// Those between two bodies or obstacles that pass a test, which gets one node of each.
    Between(&'a (dyn Fn([u32; 2]) -> bool + Sync)),
}
