//! A `D` × `D` matrix: how the force on one particle follows the motion of another.

use std::array::from_fn;
use std::ops::{AddAssign, Mul};

use sinew_core::Vector;

/// Its rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix<const D: usize>(pub [Vector<D>; D]);

impl<const D: usize> Matrix<D> {
    pub const ZERO: Self = Self([Vector::ZERO; D]);

    #[inline(always)]
    pub fn identity(scale: f64) -> Self {
        Self(from_fn(|row| Vector::axis(row) * scale))
    }

    /// a bᵀ.
    #[inline(always)]
    pub fn outer(a: Vector<D>, b: Vector<D>) -> Self {
        Self(from_fn(|row| b * a[row]))
    }

    /// Scales by `along` in a unit `direction`, and by `across` square to it.
    #[inline(always)]
    pub fn axial(direction: Vector<D>, along: f64, across: f64) -> Self {
        let mut matrix = Self::outer(direction, direction * (along - across));
        (0..D).for_each(|k| matrix.0[k][k] += across);
        matrix
    }

    #[inline(always)]
    pub fn transposed(&self) -> Self {
        Self(from_fn(|row| Vector(from_fn(|column| self.0[column][row]))))
    }

    #[inline(always)]
    pub fn apply(&self, vector: Vector<D>) -> Vector<D> {
        Vector(from_fn(|row| self.0[row].dot(vector)))
    }

    #[inline(always)]
    pub fn apply_transposed(&self, vector: Vector<D>) -> Vector<D> {
        (1..D).fold(self.0[0] * vector[0], |sum, k| sum + self.0[k] * vector[k])
    }

    /// Its product with another, which comes second.
    #[inline(always)]
    pub fn times(&self, other: &Self) -> Self {
        Self(self.0.map(|row| other.apply_transposed(row)))
    }

    /// R A Rᵀ, where it is R.
    #[inline(always)]
    pub fn turn(&self, inner: &Self) -> Self {
        self.times(&Self(inner.0.map(|row| self.apply(row))))
    }

    /// The same in `E` dimensions.
    #[inline(always)]
    pub fn resized<const E: usize>(&self) -> Matrix<E> {
        Matrix(from_fn(|row| self.0.get(row).map_or(Vector::ZERO, |it| it.resized())))
    }

    /// Solves by elimination. The matrix must be positive definite, so that it needs no pivoting.
    pub fn solve(mut self, mut x: Vector<D>) -> Vector<D> {
        for k in 0..D {
            for row in (0..D).filter(|&row| row != k) {
                let factor = self.0[row][k] / self.0[k][k];
                self.0[row] -= self.0[k] * factor;
                x[row] -= x[k] * factor;
            }
        }
        Vector(from_fn(|k| x[k] / self.0[k][k]))
    }
}

impl<const D: usize> From<[Vector<D>; D]> for Matrix<D> {
    #[inline(always)]
    fn from(rows: [Vector<D>; D]) -> Self {
        Self(rows)
    }
}

impl<const D: usize> AddAssign for Matrix<D> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        (0..D).for_each(|row| self.0[row] += other.0[row]);
    }
}

impl<const D: usize> Mul<f64> for Matrix<D> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self(from_fn(|row| self.0[row] * factor))
    }
}
