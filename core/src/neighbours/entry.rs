//! The list between two cells: a bit for each pair of primitives that is near.
//!
//! Invariant: every pair without its bit is farther apart than its reach plus the entry's slack.
//! Each substep spends slack by how far the cells move *relative to each other*, so a pile in free
//! fall keeps its lists, and an impact refreshes only the entries that it disturbs.

use super::cell::{CAPACITY, Cell, EDGE_EDGE, PIECE_POINT, POINT_PIECE, POINT_POINT};
use super::sieve::Sieve;
use crate::geometry::Bounds;
use crate::pair::MIN_FLOOR;
use crate::{Model, Motion, Pair, Placement, Vector};

/// Pairs closer than this many thicknesses touch: a response may act on them, and they sleep and
/// wake together.
pub const TOUCH: f64 = 1.25;

/// Pairs closer than this many thicknesses are always listed. The excess over `TOUCH` absorbs
/// rounding, so that no result depends on whether a pair near the edge is in the list.
const REACH: f64 = 1.3;

/// A refresh looks this many thicknesses past the reach. More means rarer refreshes but longer
/// lists; at 0.7 the layer after next of a packed pile would be in them.
const SKIN: f64 = 0.35;

/// A refresh also looks ahead by this many substeps of the present relative motion.
const LOOKAHEAD: f64 = 2.0;

/// A list that was made for this many times the span now needed is made again, shorter.
const OVERSIZE: f64 = 2.5;

/// One cell's share of the distance within which pairs are always listed.
pub(super) fn reach(cell: &Cell) -> f64 {
    REACH * cell.radius + 2.0 * MIN_FLOOR
}

/// Where a cell goes in a substep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep<const D: usize> {
    /// Holds every node at both ends of the substep.
    pub bounds: Bounds<D>,
    /// A shift that every node's is within `spread` of.
    pub shift: Vector<D>,
    pub spread: f64,
    /// The radius of a cell that is a sphere.
    pub solid: f64,
}

impl<const D: usize> Sweep<D> {
    pub const EMPTY: Self =
        Self { bounds: Bounds::EMPTY, shift: Vector::ZERO, spread: 0.0, solid: 0.0 };

    /// With `partial`, it also holds for any node that goes only part of its way.
    #[inline]
    pub fn new(cell: &Cell, motion: &Motion<'_, D>, partial: bool) -> Self {
        let mut bounds = Bounds::EMPTY;
        let mut shifts = if partial { Bounds::at(Vector::ZERO) } else { Bounds::EMPTY };
        for &node in cell.nodes() {
            let (start, end) = (motion.start.at(node), motion.end.at(node));
            bounds = bounds.union(Bounds::at(start).union(Bounds::at(end)));
            shifts = shifts.union(Bounds::at(end - start));
        }
        let spread = 0.5 * (shifts.high - shifts.low).length();
        Self { bounds, shift: shifts.centre(), spread, solid: motion.start.solid(cell.nodes()[0]) }
    }
}

/// A cell with its sweep.
pub(super) type Side<'a, const D: usize> = (&'a Cell, &'a Sweep<D>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// In order. A cell is also paired with itself.
    pub cells: [u32; 2],
    masks: [u64; 4],
    /// How much closer any unlisted pair may come before it is within reach.
    slack: f64,
    /// How much closer any listed pair may come before it is near the floor.
    clearance: f64,
    /// How far past the reach the masks were made for.
    span: f64,
    /// The most that any pair closes in the motion last covered.
    travel: f64,
}

impl Entry {
    /// An entry that the next cover will fill.
    pub fn new(cells: [u32; 2]) -> Self {
        Self { cells, masks: [0; 4], slack: -1.0, clearance: 0.0, span: 0.0, travel: 0.0 }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.masks.iter().fold(0, |any, mask| any | mask) == 0
    }

    /// The most that any pair closes in the motion last covered.
    pub fn travel(&self) -> f64 {
        self.travel
    }

    /// Whether the motion last covered might bring a pair to the floor.
    #[inline]
    pub fn needs_proof(&self) -> bool {
        self.travel >= self.clearance && !self.is_empty()
    }

    /// Calls `visit` with each listed pair and its place among the 256 bits, in that order.
    #[inline(always)]
    pub fn for_each(&self, cells: &[Cell], mut visit: impl FnMut(usize, Pair)) {
        let (first, second) = (&cells[self.cells[0] as usize], &cells[self.cells[1] as usize]);
        for kind in 0..self.masks.len() {
            let mut mask = self.masks[kind];
            while mask != 0 {
                let bit = mask.trailing_zeros() as usize;
                mask &= mask - 1;
                visit(64 * kind + bit, first.pair(second, kind, bit));
            }
        }
    }

    /// Makes the list hold for the sweeps. `moved` says that the motion covered before has happened.
    #[inline]
    pub fn cover<const D: usize>(
        &mut self,
        model: &Model<D>,
        motion: &Motion<'_, D>,
        sides @ [(first, a), (second, b)]: [Side<'_, D>; 2],
        moved: bool,
        partial: bool,
    ) {
        if second.is_plane {
            return self.cover_plane(model, motion, sides, partial);
        }
        if moved {
            self.slack -= self.travel;
            self.clearance -= self.travel;
        }
        self.travel = (a.shift - b.shift).length() + a.spread + b.spread;
        let span = SKIN * (first.radius + second.radius) + LOOKAHEAD * self.travel;
        if self.travel > self.slack || (moved && self.span > OVERSIZE * span) {
            self.refresh(model, &motion.start, sides, span);
        }
    }

    /// A plane may turn, which no shift bounds; but one corner of a box settles it at once.
    fn cover_plane<const D: usize>(
        &mut self,
        model: &Model<D>,
        motion: &Motion<'_, D>,
        [(cell, sweep), (plane, _)]: [Side<'_, D>; 2],
        partial: bool,
    ) {
        let (range, node) = (reach(cell) + reach(plane) + sweep.solid, plane.nodes()[0]);
        let planes = [motion.start.plane(node), motion.end.plane(node)];
        // Halfway through a turn, a plane can be where it is at neither end.
        let unbounded = partial && planes[0] != planes[1];
        let is_near = |bounds: Bounds<D>| {
            let mut planes = planes.iter().flatten();
            unbounded
                || planes
                    .any(|&(point, normal)| normal.dot(bounds.rearmost(normal) - point) < range)
        };
        (self.masks[POINT_POINT], self.travel) = (0, f64::INFINITY);
        if is_near(sweep.bounds) {
            for (slot, &point) in cell.points().iter().enumerate() {
                let path = Bounds::around([motion.start.at(point), motion.end.at(point)]);
                let listed = is_near(path) && model.is_guarded(Pair::new([point; 2], [node; 2]));
                self.masks[POINT_POINT] |= u64::from(listed) << (CAPACITY * slot);
            }
        }
    }

    fn refresh<const D: usize>(
        &mut self,
        model: &Model<D>,
        at: &Placement<'_, D>,
        [(first, a), (second, b)]: [Side<'_, D>; 2],
        span: f64,
    ) {
        let (solid, same) = (a.solid + b.solid, self.cells[0] == self.cells[1]);
        let within = reach(first) + reach(second) + solid;
        let mut sieve = Sieve::new(model, within + span);
        self.masks = [0; 4];
        if sieve.may_hold(a.bounds.gap_squared(&b.bounds)) {
            self.masks[POINT_PIECE] = sieve.points_and_pieces(at, first, (second, b));
            if !same {
                self.masks[PIECE_POINT] = sieve.points_and_pieces(at, second, (first, a));
            }
            if D == 3 {
                self.masks[EDGE_EDGE] = sieve.edges_and_edges(at, first, (second, b), same);
            }
            let loose = !same && first.is_point() && second.is_point();
            if loose || (same && first.is_lone_edge) {
                let (p, q) = (first.nodes()[0], second.nodes()[usize::from(same)]);
                let squared = (at.at(p) - at.at(q)).length_squared();
                self.masks[POINT_POINT] =
                    sieve.bit(Pair::new([p; 2], [q; 2]), squared) << u8::from(same);
            }
        }
        // A tenth is kept back for the rounding in the gate's own normal.
        let floor = solid + first.core + second.core + 2.0 * MIN_FLOOR;
        self.clearance = 0.9 * (sieve.nearest_listed.sqrt() - floor);
        // Refreshing when the clearance is spent costs less than proving every pair from then on.
        self.slack = (sieve.nearest_unlisted.sqrt() - within).min(self.clearance).max(span);
        self.span = if self.is_empty() { 0.0 } else { span };
    }
}
