//! The lists as a solver reads them: in tiles of space, each a piece of parallel work.
//!
//! Tiles are cut when a run of substeps opens, from the positions then, so they do not depend on
//! the age of the lists.

use super::cell::Cell;
use super::{Entry, Neighbours};
use crate::geometry::halve;
use crate::{Closest, Groups, Motion, Pair, Placement, TOUCH, Topology, Vector};

/// Most cells in a tile: some 500 particles, or tens of microseconds for a sweep of their contacts.
const TILE_CELLS: usize = 64;

/// Cells are placed on a grid of this many radii for cutting. Otherwise the least tremor would move
/// some to another tile, change the order of the solve, and so keep a resting pile trembling.
const TILE_GRID: f64 = 16.0;

/// Candidates that are measured before any is handed on. Their square roots then overlap, and the
/// batch still fits the first-level cache.
const BATCH: usize = 128;

#[derive(Default)]
pub(super) struct Tiles {
    /// The tile of each cell that has a particle free to move.
    of_cell: Vec<Option<u32>>,
    count: usize,
    /// The entries of each tile, in order.
    entries: Groups,
}

impl Tiles {
    fn cut<const D: usize>(&mut self, items: &mut [(Vector<D>, u32)]) {
        if items.len() <= TILE_CELLS {
            items
                .iter()
                .for_each(|&(_, cell)| self.of_cell[cell as usize] = Some(self.count as u32));
            self.count += 1;
        } else {
            let middle = halve(items);
            let (first, second) = items.split_at_mut(middle);
            self.cut(first);
            self.cut(second);
        }
    }

    fn home(&self, cells: [u32; 2]) -> Option<u32> {
        cells.into_iter().find_map(|cell| *self.of_cell.get(cell as usize)?)
    }

    pub fn sort_entries(&mut self, entries: &[Entry]) {
        let homes = entries
            .iter()
            .zip(0..)
            .filter_map(|(entry, index)| Some((self.home(entry.cells)?, index)));
        self.entries = Groups::new(self.count, homes);
    }
}

impl<const D: usize> Neighbours<D> {
    /// Cuts the cells into tiles. Sleeping ones are cut too and then left out, so that an island
    /// which falls asleep does not change the order of the solve for those still settling.
    pub fn cut_tiles(&mut self, at: &Placement<'_, D>, inverse_mass: &[f64]) {
        let place = |cell: &Cell| {
            let grid = TILE_GRID * cell.radius;
            Vector(at.at(cell.nodes()[cell.nodes().len() / 2]).0.map(|x| (x / grid).round() * grid))
        };
        let movable = self.cells.all.iter().zip(0..).filter(|(cell, _)| cell.has_unpinned);
        let mut items: Vec<_> = movable.map(|(cell, index)| (place(cell), index)).collect();
        self.tiles = Tiles { of_cell: vec![None; self.cells.all.len()], ..Tiles::default() };
        self.tiles.cut(&mut items);
        let is_free = |&node: &u32| inverse_mass.get(node as usize).is_some_and(|&w| w > 0.0);
        for (cell, tile) in self.cells.all.iter().zip(&mut self.tiles.of_cell) {
            *tile = tile.filter(|_| cell.nodes().iter().any(is_free));
        }
        self.tiles.sort_entries(&self.entries);
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.count
    }

    /// The tile and rank with which [`Nearby::candidates`] would give a pair.
    pub fn locate(&self, topology: &Topology, pair: Pair) -> Option<(usize, u64)> {
        let (cells, kind, bit) = self.cells.locate(topology, pair)?;
        Some((self.tiles.home(cells)? as usize, rank(cells) + (64 * kind + bit) as u64))
    }
}

/// The rank of the first of the 256 pairs between two cells. The limits keep cells below 2²⁸.
fn rank([first, second]: [u32; 2]) -> u64 {
    u64::from(first) << 36 | u64::from(second) << 8
}

/// The pairs that may touch during a proposed motion.
#[derive(Clone, Copy)]
pub struct Nearby<'a, const D: usize> {
    /// That motion.
    pub motion: Motion<'a, D>,
    pub(crate) lists: &'a Neighbours<D>,
}

/// A pair that may touch during a motion.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Candidate<const D: usize> {
    /// Orders the pairs of a tile. A pair keeps its tile and rank through a run of substeps.
    pub rank: u64,
    /// The pair.
    pub pair: Pair,
    /// Where it is closest at the start of the motion.
    pub closest: Closest<D>,
}

impl<const D: usize> Nearby<'_, D> {
    /// Calls `visit` with each candidate in a tile, by rising rank. `found` is working space.
    ///
    /// Every pair with a free particle that comes within [`TOUCH`] thicknesses is in some tile.
    /// Other pairs may be there too, and must have no effect.
    #[inline]
    pub fn candidates(
        &self,
        tile: usize,
        found: &mut Vec<Candidate<D>>,
        mut visit: impl FnMut(&Candidate<D>),
    ) {
        let mut entries = &self.lists.tiles.entries[tile as u32];
        while !entries.is_empty() {
            entries = self.gather(entries, found);
            found.iter().for_each(&mut visit);
        }
    }

    /// Fills `found` with a batch from the first `entries`, and returns the rest.
    fn gather<'e>(&self, mut entries: &'e [u32], found: &mut Vec<Candidate<D>>) -> &'e [u32] {
        found.clear();
        let (cells, start) = (&self.lists.cells.all, self.motion.start);
        while let [index, rest @ ..] = entries
            && found.len() < BATCH
        {
            entries = rest;
            let entry = &self.lists.entries[*index as usize];
            if entry.is_empty() {
                continue;
            }
            let (first, second) =
                (&cells[entry.cells[0] as usize], &cells[entry.cells[1] as usize]);
            let range = TOUCH * (first.radius + second.radius) + entry.travel();
            let first_rank = rank(entry.cells);
            entry.for_each(
                cells,
                #[inline(always)]
                |bit, pair| {
                    if let Some(closest) = start.closest_within(pair, range) {
                        found.push(Candidate { rank: first_rank + bit as u64, pair, closest });
                    }
                },
            );
        }
        entries
    }
}
