//! The padded boxes that decide which cells have an entry.
//!
//! Invariant: two cells with no entry have boxes that do not overlap, so they are out of reach of each
//! other while both stay inside.

use super::cell::Cells;
use super::entry::{Entry, reach};
use super::sweep::Sweep;
use crate::Executor;
use crate::geometry::{Bounds, Tree};

/// Cells in a piece of parallel work.
const CHUNK: usize = 128;

/// A box holds this many substeps of a cell's present shift, and half as many of its spread. More
/// means fewer searches of the tree, and more entries.
const SUBSTEPS: f64 = 8.0;

/// It is also padded all round by this many radii, ...
const RADII: f64 = 2.0;

/// ... or by this share of its width, which is more for a patch of a thin sheet.
const WIDTH: f64 = 0.15;

#[derive(Default)]
pub(super) struct Boxes<const D: usize> {
    padded: Vec<Bounds<D>>,
}

fn in_reach<const D: usize>(sweep: &Sweep<D>) -> Bounds<D> {
    sweep.bounds.grown(reach(sweep.radius) + sweep.solid)
}

fn pad<const D: usize>(sweep: &Sweep<D>) -> Bounds<D> {
    let margin = (RADII * sweep.radius).max(WIDTH * sweep.bounds.width());
    let now = in_reach(sweep).grown(margin + 0.5 * SUBSTEPS * sweep.spread);
    now.union(now.shifted(sweep.shift * SUBSTEPS))
}

impl<const D: usize> Boxes<D> {
    pub fn new(cells: &Cells) -> Self {
        Self { padded: vec![Bounds::EMPTY; cells.bounded] }
    }

    #[inline]
    pub fn holds(&self, cell: usize, sweep: &Sweep<D>) -> bool {
        self.padded[cell].contains(&in_reach(sweep))
    }

    /// Pads every box afresh and pairs the cells. Entries that are found again keep their lists.
    ///
    /// Replacing only the boxes that were left is slower: the rest are then left one by one, and each
    /// time every entry must be passed over.
    pub fn update(
        &mut self,
        exec: &Executor,
        cells: &Cells,
        sweeps: &[Sweep<D>],
        entries: &mut Vec<Entry>,
    ) {
        self.padded.iter_mut().zip(sweeps).for_each(|(padded, sweep)| *padded = pad(sweep));
        let tree = Tree::new(&self.padded);
        let found = exec.ranges(cells.bounded, CHUNK, |range| {
            let mut keys = Vec::new();
            for cell in range.map(|cell| cell as u32) {
                let (mount, first) = (cells.all[cell as usize].mount, keys.len());
                let near =
                    tree.overlapping(self.padded[cell as usize]).filter(|&other| other >= cell);
                let partners = near.chain(cells.bounded as u32..cells.all.len() as u32);
                let guarded = partners
                    .filter(|&other| mount.is_none() || cells.all[other as usize].mount != mount);
                keys.extend(guarded.map(|other| [cell, other]));
                keys[first..].sort_unstable();
            }
            keys
        });
        // Those that stay close up, and then move apart from the back, so that no second list is needed.
        let mut keys = found.iter().flatten().peekable();
        entries.retain(|entry| {
            while keys.next_if(|&&key| key < entry.cells).is_some() {}
            keys.next_if(|&&key| key == entry.cells).is_some()
        });
        let (mut kept, count) = (entries.len(), found.iter().map(Vec::len).sum());
        entries.resize(count, Entry::new([0; 2]));
        for (place, &key) in (0..count).rev().zip(found.iter().flatten().rev()) {
            let stays = kept > 0 && entries[kept - 1].cells == key;
            kept -= usize::from(stays);
            entries[place] = if stays { entries[kept] } else { Entry::new(key) };
        }
    }
}
