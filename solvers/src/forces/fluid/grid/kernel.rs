//! The smoothed delta function through which a marker meets the grid.
//!
//! For each part of the velocity it is a cubic B-spline along that axis, and a quadratic one across it (Gruninger and
//! Griffith 2024). What it interpolates then has no divergence anywhere, so a closed surface keeps its volume.

use std::array::from_fn;

use sinew_core::Vector;

use super::staggered::{Faces, Staggered};

/// The weights about one place.
#[derive(Clone, Copy)]
pub(super) struct Stencil<const D: usize> {
    /// The cell that holds it, and the share of the way through that.
    cell: [usize; D],
    shares: [f64; D],
}

/// The weights of the centres of a cell and its two neighbours.
#[inline(always)]
fn quadratic(t: f64) -> [f64; 4] {
    [0.5 * (1.0 - t) * (1.0 - t), 0.5 + t * (1.0 - t), 0.5 * t * t, 0.0]
}

/// The weights of the faces of those.
#[inline(always)]
fn cubic(t: f64) -> [f64; 4] {
    let (s, sixth) = (1.0 - t, 1.0 / 6.0);
    [
        sixth * s * s * s,
        4.0 * sixth + t * t * (0.5 * t - 1.0),
        4.0 * sixth + s * s * (0.5 * s - 1.0),
        sixth * t * t * t,
    ]
}

impl<const D: usize> Stencil<D> {
    /// A place outside a closed grid is taken to its side.
    #[inline(always)]
    pub fn at(grid: &Staggered<D>, place: Vector<D>) -> Self {
        let mut stencil = Self { cell: [0; D], shares: [0.0; D] };
        for k in 0..D {
            let (count, mut x) =
                (grid.cells.counts[k], (place[k] - grid.cells.min[k]) / grid.cells.cell);
            if grid.is_periodic() && !(0.0..count as f64).contains(&x) {
                x = x.rem_euclid(count as f64);
            }
            stencil.cell[k] = (x as usize).min(count - 1);
            stencil.shares[k] = (x - stencil.cell[k] as f64).clamp(0.0, 1.0);
        }
        stencil
    }

    /// Shows `visit` each row of four faces of a part: the index of its first, its weight, and the weights along it.
    #[inline(always)]
    fn each_row(
        &self,
        grid: &Staggered<D>,
        part: usize,
        mut visit: impl FnMut(usize, f64, [f64; 4]),
    ) {
        let weights: [_; D] =
            from_fn(|k| if k == part { cubic(self.shares[k]) } else { quadratic(self.shares[k]) });
        let first = grid.at(self.cell) - grid.strides.iter().sum::<usize>();
        for z in 0..if D == 2 { 1 } else { 3 + usize::from(part == 2) } {
            let layer = if D == 2 { 1.0 } else { weights[D - 1][z] };
            for y in 0..3 + usize::from(part == 1) {
                visit(
                    first + y * grid.strides[1] + z * grid.strides[D - 1],
                    layer * weights[1][y],
                    weights[0],
                );
            }
        }
    }

    #[inline(always)]
    pub fn gather(&self, grid: &Staggered<D>, faces: &Faces<D>) -> Vector<D> {
        let mut vector = Vector::ZERO;
        for part in 0..D {
            let (mut sums, mut weights) = ([0.0; 4], [0.0; 4]);
            self.each_row(grid, part, |first, weight, along| {
                let row = &faces[part][first..first + 4];
                (sums, weights) = (from_fn(|x| sums[x] + weight * row[x]), along);
            });
            vector[part] = Vector(sums).dot(Vector(weights));
        }
        vector
    }

    /// Adds one part of a vector.
    #[inline(always)]
    pub fn spread(&self, grid: &Staggered<D>, part: usize, value: f64, faces: &mut [f64]) {
        self.each_row(grid, part, |first, weight, along| {
            let row = &mut faces[first..first + 4];
            (0..4).for_each(|x| row[x] += weight * value * along[x]);
        });
    }

    /// Shows `visit` the cells about it, with their weights. Their indices do not count ghosts.
    #[inline(always)]
    pub fn each_cell(&self, grid: &Staggered<D>, mut visit: impl FnMut(usize, f64)) {
        let (mut places, mut stride) = ([[0; 3]; D], 1);
        for k in 0..D {
            let (own, last) = (self.cell[k], grid.cells.counts[k] - 1);
            let [low, high] = if grid.is_periodic() { [last, 0] } else { [0, last] };
            let (below, above) =
                (own.checked_sub(1).unwrap_or(low), if own < last { own + 1 } else { high });
            places[k] = [below * stride, own * stride, above * stride];
            stride *= last + 1;
        }
        let weights = self.shares.map(quadratic);
        for z in 0..if D == 2 { 1 } else { 3 } {
            let (first, layer) =
                if D == 2 { (0, 1.0) } else { (places[D - 1][z], weights[D - 1][z]) };
            for y in 0..3 {
                (0..3).for_each(|x| {
                    visit(
                        first + places[1][y] + places[0][x],
                        layer * weights[1][y] * weights[0][x],
                    )
                });
            }
        }
    }
}
