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

use crate::lanes::{WIDTH, prefetch};
use crate::{Executor, Groups, Model, Motion, Pair, Placement, Topology, with_lanes};

/// Cells in a piece of parallel work.
const CELL_CHUNK: usize = 512;

/// Entries in a piece of parallel work.
const ENTRY_CHUNK: usize = 1024;

/// Entries by which prefetching leads.
const AHEAD: usize = 16;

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
    /// Those of them with a cell that is not parked.
    stirring: Vec<u32>,
    /// Whether each cell is asleep or fixed, with no script, for this run of substeps.
    is_parked: Vec<bool>,
    /// Whether a cover has measured the parked cells, after which they are passed over.
    knows_parked: bool,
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
        let is_parked = vec![false; cells.all.len()];
        Self { cells, sweeps, boxes, courses, is_parked, ..Self::default() }
    }

    /// Says which nodes cannot move until this is next called.
    pub fn park(&mut self, is_parked: impl Fn(u32) -> bool) {
        for (cell, was_parked) in self.cells.all.iter().zip(&mut self.is_parked) {
            let is_parked = cell.nodes().iter().all(|&node| is_parked(node));
            self.knows_parked &= std::mem::replace(was_parked, is_parked) == is_parked;
        }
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
        let renews = !std::mem::replace(&mut self.knows_parked, true)
            || has_escaped
            || has_strayed
            || self.age >= COURSE
            || planes.any(|plane| motion.moves(plane));
        if renews {
            std::mem::swap(&mut self.courses, &mut self.ended);
            self.courses.clone_from(&self.ended);
            for (cell, course) in self.courses.iter_mut().enumerate() {
                match self.is_parked[cell] {
                    true => *course = Course::default(),
                    false => course.renew(&self.sweeps[cell]),
                }
            }
        }
        let Self { cells, sweeps, courses, ended, stirring, is_parked, .. } = self;
        let (sides, moved) = ((&*cells, &sweeps[..]), std::mem::take(&mut self.moved));
        let found = exec.chunks(&mut self.entries, ENTRY_CHUNK, |first, entries| {
            let mut awake = [Vec::new(), Vec::new()];
            if renews {
                for (entry, index) in entries.iter_mut().zip(first as u32..) {
                    entry.wake(ended);
                    entry.cover(model, motion, sides, moved, partial);
                    if !entry.doze(courses) {
                        let stirs = entry.cells.iter().any(|&cell| !is_parked[cell as usize]);
                        awake[0].push(index);
                        awake[1].extend(stirs.then_some(index));
                    }
                }
            } else {
                let own = |end: usize| stirring.partition_point(|&index| (index as usize) < end);
                let own = &stirring[own(first)..own(first + entries.len())];
                for (place, &index) in own.iter().enumerate() {
                    prefetch(own.get(place + AHEAD).map(|&later| &entries[later as usize - first]));
                    entries[index as usize - first].cover(model, motion, sides, moved, partial);
                }
            }
            awake
        });
        if renews {
            for (k, list) in [&mut self.active, &mut self.stirring].into_iter().enumerate() {
                list.clear();
                found.iter().for_each(|awake| list.extend_from_slice(&awake[k]));
            }
            self.tiles.sort_entries(&self.entries, &self.stirring);
            self.age = 0;
        }
    }

    /// Measures the sweeps. Says whether any leaves its padded box, and whether any leaves its course.
    fn sweep(&mut self, exec: &Executor, motion: &Motion<'_, D>, partial: bool) -> (bool, bool) {
        let Self { cells, sweeps, boxes, courses, age, is_parked, knows_parked, .. } = self;
        let found = exec.chunks(&mut sweeps[..cells.bounded], CELL_CHUNK, |first, sweeps| {
            let is_known = |cell: usize| *knows_parked && is_parked[cell];
            with_lanes!(zero => for (eight, first) in sweeps.chunks_mut(WIDTH).zip((first..).step_by(WIDTH)) {
                if !(first..first + eight.len()).all(is_known) {
                    Sweep::measure(zero, eight, &cells.abreast[(first / WIDTH) as u32], motion, partial);
                }
            });
            let unknown = (first..).zip(sweeps).filter(|&(index, _)| !is_known(index));
            unknown.fold((false, false), |(escaped, strayed), (index, sweep)| {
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
        let cells = self.sweeps.iter().zip(&mut self.odometers).zip(&mut self.courses);
        for (((sweep, gone), course), _) in cells.zip(&self.is_parked).filter(|cell| !cell.1) {
            *gone += sweep.stride;
            course.commit(sweep);
        }
    }

    /// Calls `visit` on the listed pairs, in parallel pieces with a result each, in order.
    pub fn scan<R: Default + Send>(
        &self,
        exec: &Executor,
        scope: Scope<'_>,
        visit: impl Fn(&mut R, Pair) + Sync,
    ) -> Vec<R> {
        let cells = &self.cells.all;
        let listed = if matches!(scope, Scope::All) { &self.active } else { &self.stirring };
        let wanted = |entry: &&Entry| match scope {
            Scope::All => true,
            Scope::Unproven => entry.needs_proof(),
            Scope::Between(test) => {
                !entry.is_empty() && test(entry.cells.map(|cell| cells[cell as usize].nodes()[0]))
            }
        };
        exec.ranges(listed.len(), ENTRY_CHUNK, |range| {
            let mut result = R::default();
            for entry in
                listed[range].iter().map(|&index| &self.entries[index as usize]).filter(wanted)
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
    All,
    /// Those that the lists alone cannot show to stay above the floor.
    Unproven,
    /// Those between two bodies or obstacles that pass a test, which gets one node of each. It must
    /// not need any pair that is wholly parked.
    Between(&'a (dyn Fn([u32; 2]) -> bool + Sync)),
}
