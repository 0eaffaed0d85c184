//! The lists as a solver reads them: in tiles of space, each a piece of parallel work.
//!
//! Tiles are cut when a run of substeps opens, from the positions then, so they do not depend on
//! the age of the lists.

use super::cell::Cell;
use super::{Entry, Neighbours};
use crate::geometry::halve;
use crate::{Groups, Motion, Pair, Placement, Topology, Vector};

/// Most cells in a tile: some 1,000 particles, or tens of microseconds for a sweep of their contacts.
const TILE_CELLS: usize = 128;

/// Cells are placed on a grid of this many radii for cutting. Otherwise the least tremor would move
/// some to another tile, change the order of the solve, and so keep a resting pile trembling.
const TILE_GRID: f64 = 16.0;

#[derive(Default)]
pub(super) struct Tiles {
    /// The tile of each cell that has a particle free to move.
    of_cell: Vec<Option<u32>>,
    /// Whether each cell has a node that is not.
    pub is_held: Vec<bool>,
    count: usize,
    /// The entries of each tile, in order, with their cells.
    pub entries: Groups<(u32, [u32; 2])>,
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

    pub fn sort_entries(&mut self, entries: &[Entry], active: &[u32]) {
        let homes = Vec::from_iter(active.iter().filter_map(|&index| {
            let cells = entries[index as usize].cells;
            Some((self.home(cells)?, (index, cells)))
        }));
        self.entries = Groups::new(self.count, homes.iter().copied());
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
        let is_held = |cell: &Cell| !cell.nodes().iter().all(is_free);
        self.tiles.is_held = self.cells.all.iter().map(is_held).collect();
        self.tiles.sort_entries(&self.entries, &self.active);
        self.odometers.clear();
        self.odometers.resize(self.cells.all.len(), 0.0);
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
pub(super) fn rank([first, second]: [u32; 2]) -> u64 {
    u64::from(first) << 36 | u64::from(second) << 8
}

#[inline]
pub(super) fn cells_of(rank: u64) -> [u32; 2] {
    [(rank >> 36) as u32, (rank >> 8) as u32 & ((1 << 28) - 1)]
}

/// The pairs that may touch during a proposed motion.
#[derive(Clone, Copy)]
pub struct Nearby<'a, const D: usize> {
    /// That motion.
    pub motion: Motion<'a, D>,
    pub(crate) lists: &'a Neighbours<D>,
}
