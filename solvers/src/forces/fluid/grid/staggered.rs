//! The staggered grid (Harlow and Welch 1965). Each part of the velocity lives on the faces across its own axis, and has the index
//! of the cell above. Ghost cells round the grid carry the boundary conditions.

use std::array::from_fn;
use std::sync::Arc;

use sinew_core::{Bounds, Cells, Vector};

use super::{Grid, Sides, quadrature};

/// Layers of ghost cells.
pub(super) const GHOSTS: usize = 2;

/// Each part of a vector, with its ghosts.
pub(super) type Faces<const D: usize> = [Vec<f64>; D];

#[derive(Clone)]
pub(super) struct Staggered<const D: usize> {
    pub cells: Cells<D>,
    pub sides: Sides,
    pub flow: Vector<D>,
    /// The axis that the fluid enters along, if it does.
    pub stream: Option<usize>,
    /// How far markers are set back from a surface, in metres.
    pub retraction: f64,
    pub strides: [usize; D],
    /// The length of a part.
    pub length: usize,
    /// The first cell of each of its rows along x, but for rows of ghosts.
    pub rows: Arc<[Option<[usize; D]>]>,
}

/// Each index in a box of these `counts`.
pub(super) fn indices<const D: usize>(
    counts: [usize; D],
) -> impl Iterator<Item = [usize; D]> + Clone {
    (0..counts.iter().product()).map(move |mut flat: usize| {
        counts.map(|count| {
            let index = flat % count;
            flat /= count;
            index
        })
    })
}

/// The same with one of them changed.
pub(super) fn with<const D: usize>(
    mut numbers: [usize; D],
    axis: usize,
    value: usize,
) -> [usize; D] {
    numbers[axis] = value;
    numbers
}

impl<const D: usize> Staggered<D> {
    pub fn new(grid: &Grid, density: f64, flow: Vector<D>) -> Self {
        let cells =
            Cells { min: grid.min.resized(), cell: grid.cell, counts: from_fn(|k| grid.counts[k]) };
        let before =
            |axis: usize| cells.counts[..axis].iter().map(|it| it + 2 * GHOSTS + 1).product();
        let stream = (0..D).find(|&k| grid.sides != Sides::Periodic && flow[k] != 0.0);
        let row = |padded: [usize; D]| {
            let cell = with(padded.map(|it| it.wrapping_sub(GHOSTS)), 0, 0);
            (0..D).all(|k| cell[k] < cells.counts[k]).then_some(cell)
        };
        let rows =
            indices(with(cells.counts.map(|it| it + 2 * GHOSTS + 1), 0, 1)).map(row).collect();
        let retraction = quadrature::retraction(grid.cell, grid.viscosity / density);
        Self {
            cells,
            sides: grid.sides,
            flow,
            stream,
            retraction,
            strides: from_fn(before),
            length: before(D),
            rows,
        }
    }

    pub fn is_periodic(&self) -> bool {
        self.sides == Sides::Periodic
    }

    pub fn size(&self) -> Vector<D> {
        Vector(self.cells.counts.map(|count| count as f64 * self.cells.cell))
    }

    /// The space that it fills.
    pub fn bounds(&self) -> Bounds<D> {
        let low = self.cells.min;
        if self.is_periodic() { Bounds::ALL } else { Bounds { low, high: low + self.size() } }
    }

    pub fn holds(&self, place: Vector<D>) -> bool {
        self.bounds().contains(&Bounds::at(place))
    }

    pub fn zeros(&self) -> Faces<D> {
        from_fn(|_| vec![0.0; self.length])
    }

    #[inline(always)]
    pub fn at(&self, cell: [usize; D]) -> usize {
        (0..D).map(|k| (cell[k] + GHOSTS) * self.strides[k]).sum()
    }

    /// How many faces a part has along each axis.
    pub fn face_counts(&self, part: usize) -> [usize; D] {
        with(self.cells.counts, part, self.cells.counts[part] + 1)
    }

    /// A part of the flow that nothing has disturbed, at a cell. In a channel it is a parabola across each other axis.
    pub fn undisturbed(&self, part: usize, cell: [usize; D]) -> f64 {
        let parabola = |k: usize| {
            let (count, share) = (self.cells.counts[k] as f64, cell[k] as f64 + 0.5);
            6.0 * (share * (count - share) - 1.0 / 12.0) / (count * count)
        };
        let across = (0..D).filter(|&k| k != part && self.sides == Sides::Channel);
        self.flow[part] * across.map(parabola).product::<f64>()
    }

    /// Whether the fluid sticks at the low side of an axis, and at the high one.
    fn sticks(&self, axis: usize) -> [bool; 2] {
        match self.stream == Some(axis) {
            true => [self.flow[axis] > 0.0, self.flow[axis] < 0.0],
            false => [self.sides != Sides::Tunnel; 2],
        }
    }

    /// The layers of a part's ghosts across an axis, each with the two that it is a sum of. They count from the first ghost.
    fn ghosts(&self, part: usize, axis: usize) -> [(usize, [(usize, f64); 2]); 4] {
        let (first, end) = (GHOSTS, GHOSTS + self.cells.counts[axis]);
        let signs = self.sticks(axis).map(|sticks| if sticks { -1.0 } else { 1.0 });
        from_fn(|k| {
            let (is_high, depth) = (k >= 2, k % 2);
            let copy =
                |ghost: usize, source: usize, sign: f64| (ghost, [(source, sign), (source, 0.0)]);
            match (self.is_periodic(), part == axis, is_high) {
                (true, _, false) => copy(first - 1 - depth, end - 1 - depth, 1.0),
                (true, _, true) => copy(end + depth, first + depth, 1.0),
                (_, false, false) => copy(first - 1 - depth, first + depth, signs[0]),
                (_, false, true) => copy(end + depth, end - 1 - depth, signs[1]),
                (_, true, false) => (first - 1 - depth, [(first, 2.0), (first + 1 + depth, -1.0)]),
                (_, true, true) => (end + 1 + depth, [(end, 2.0), (end - 1 - depth, -1.0)]),
            }
        })
    }

    /// Shows `visit` each line of some values along an axis, with the index of each ghost and its sources.
    #[inline(always)]
    fn each_ghost(
        &self,
        values: &mut [f64],
        [part, axis]: [usize; 2],
        visit: impl Fn(&mut [f64], usize, [(usize, f64); 2]),
    ) {
        let (stride, ghosts) = (self.strides[axis], self.ghosts(part, axis));
        for block in values.chunks_exact_mut(*self.strides.get(axis + 1).unwrap_or(&self.length)) {
            for (ghost, [(a, first), (b, second)]) in ghosts {
                for i in 0..stride {
                    visit(
                        block,
                        ghost * stride + i,
                        [(a * stride + i, first), (b * stride + i, second)],
                    );
                }
            }
        }
    }

    /// Gives a part its ghosts across one axis.
    pub fn fill_across(&self, values: &mut [f64], part: usize, axis: usize) {
        self.each_ghost(values, [part, axis], |it, ghost, [a, b]| {
            it[ghost] = it[a.0] * a.1 + it[b.0] * b.1
        });
    }

    pub fn fill(&self, values: &mut [f64], part: usize) {
        (0..D).for_each(|axis| self.fill_across(values, part, axis));
    }

    /// The transpose of that, for what has been spread onto the ghosts.
    pub fn fold(&self, values: &mut [f64], part: usize) {
        for axis in (0..D).rev() {
            self.each_ghost(values, [part, axis], |it, ghost, sources| {
                let value = std::mem::take(&mut it[ghost]);
                sources.into_iter().for_each(|(source, share)| it[source] += value * share);
            });
        }
    }
}
