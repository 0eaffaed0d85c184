//! Neighbour lists: the pairs that may touch during a substep.
//!
//! There are two levels. Cells whose padded boxes overlap have an entry, and an entry lists the
//! near pairs of primitives. After [`Neighbours::cover`] every pair that comes within `TOUCH`
//! thicknesses during the motion is listed. Which others are listed too depends on the age of the
//! lists, so whoever reads them must apply a test of their own that those others fail.

mod boxes;
mod candidates;
mod cell;
mod course;
mod entry;
mod nearby;
mod sieve;
mod still;
mod sweep;
#[cfg(test)]
mod tests;

use boxes::Boxes;
pub use candidates::{Batch, Candidate};
use cell::Cells;
use course::{COURSE, Course};
use entry::Entry;
pub use entry::TOUCH;
pub use nearby::Nearby;
use nearby::Tiles;
pub use still::{STILL, Stillness};
use sweep::Sweep;

use crate::lanes::WIDTH;
use crate::{Executor, Groups, Model, Motion, Pair, Placement, Topology, with_lanes};

/// Cells in a piece of parallel work.
const CELL_CHUNK: usize = 512;

/// Entries in a piece of parallel work.
const ENTRY_CHUNK: usize = 1024;

#[derive(Default)]
pub(crate) struct Neighbours<const D: usize> {
    cells: Cells,
    sweeps: Vec<Sweep<D>>,
    /// The most that any node of each cell has gone since the tiles were cut.
    odometers: Vec<f64>,
    boxes: Boxes<D>,
    /// Sorted by their cells.
    entries: Vec<Entry>,
    /// The entries that are not dormant, in order.
    active: Vec<u32>,
    courses: Vec<Course<D>>,
    /// Working space, for the courses before those.
    ended: Vec<Course<D>>,
    /// The substeps that have happened on the courses.
    age: u32,
    tiles: Tiles,
    /// Whether the motion last covered has been committed.
    moved: bool,
}

impl<const D: usize> Neighbours<D> {
    pub fn new(model: &Model<D>, topology: &Topology) -> Self {
        let cells = Cells::new(model, topology);
        let shapes = Vec::from_iter(model.obstacles.iter().map(|obstacle| obstacle.shape));
        let at = Placement { positions: &[], shapes: &shapes };
        let sweeps =
            cells.all.iter().map(|cell| Sweep::unknown(cell, at.solid(cell.nodes()[0]))).collect();
        let (boxes, courses) = (Boxes::new(&cells), vec![Course::default(); cells.all.len()]);
        Self { cells, sweeps, boxes, courses, ..Self::default() }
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
        let (has_escaped, has_strayed) = self.sweep(exec, motion, partial);
        if has_escaped {
            self.boxes.update(exec, &self.cells, &self.sweeps, &mut self.entries);
        }
        let mut planes = self.cells.all[self.cells.bounded..].iter().map(|plane| plane.nodes()[0]);
        let renews = has_escaped
            || has_strayed
            || self.age >= COURSE
            || planes.any(|plane| motion.moves(plane));
        if renews {
            std::mem::swap(&mut self.courses, &mut self.ended);
            self.courses.clone_from(&self.ended);
            self.courses
                .iter_mut()
                .zip(&self.sweeps)
                .for_each(|(course, sweep)| course.renew(sweep));
        }
        let Self { cells, sweeps, courses, ended, active, .. } = self;
        let (sides, moved) = ((&*cells, &sweeps[..]), std::mem::take(&mut self.moved));
        let found = exec.chunks(&mut self.entries, ENTRY_CHUNK, |first, entries| {
            let mut awake = Vec::new();
            if renews {
                for (entry, index) in entries.iter_mut().zip(first as u32..) {
                    entry.wake(ended);
                    entry.cover(model, motion, sides, moved, partial);
                    awake.extend((!entry.doze(courses)).then_some(index));
                }
            } else {
                let own = |end: usize| active.partition_point(|&index| (index as usize) < end);
                for &index in &active[own(first)..own(first + entries.len())] {
                    entries[index as usize - first].cover(model, motion, sides, moved, partial);
                }
            }
            awake
        });
        if renews {
            self.active.clear();
            found.iter().for_each(|awake| self.active.extend_from_slice(awake));
            self.tiles.sort_entries(&self.entries, &self.active);
            self.age = 0;
        }
    }

    /// Measures the sweeps. Says whether any leaves its padded box, and whether any leaves its course.
    fn sweep(&mut self, exec: &Executor, motion: &Motion<'_, D>, partial: bool) -> (bool, bool) {
        let Self { cells, sweeps, boxes, courses, age, .. } = self;
        let found = exec.chunks(&mut sweeps[..cells.bounded], CELL_CHUNK, |first, sweeps| {
            with_lanes!(zero => for (eight, index) in sweeps.chunks_mut(WIDTH).zip((first / WIDTH) as u32..) {
                Sweep::measure(zero, eight, &cells.abreast[index], motion, partial);
            });
            (first..).zip(sweeps).fold((false, false), |(escaped, strayed), (index, sweep)| {
                let is_inside = boxes.holds(index, sweep);
                (escaped | !is_inside, strayed | !courses[index].admits(sweep, *age))
            })
        });
        found.into_iter().fold((false, false), |any, found| (any.0 | found.0, any.1 | found.1))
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
        (self.moved, self.age) = (true, self.age + 1);
        self.odometers.iter_mut().zip(&self.sweeps).for_each(|(gone, sweep)| *gone += sweep.stride);
        self.courses.iter_mut().zip(&self.sweeps).for_each(|(course, sweep)| course.commit(sweep));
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
        exec.ranges(self.active.len(), ENTRY_CHUNK, |range| {
            let mut result = R::default();
            for entry in
                self.active[range].iter().map(|&index| &self.entries[index as usize]).filter(wanted)
            {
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
