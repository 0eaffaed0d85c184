//! The line from one particle to another.

use crate::Vector;
use crate::lanes::{Lanes, Wide};

/// The line from one particle to another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span<const D: usize> {
    pub length: f64,
    pub inverse_length: f64,
    pub direction: Vector<D>,
}

impl<const D: usize> Span<D> {
    #[inline]
    pub fn new(between: Vector<D>) -> Self {
        let Spans { length, inverse_length, direction } = Spans::new(Wide(between.0));
        Self { length, inverse_length, direction: Vector(direction.0) }
    }
}

/// A span in each lane.
#[derive(Clone, Copy)]
pub struct Spans<L, const D: usize> {
    pub length: L,
    pub inverse_length: L,
    pub direction: Wide<L, D>,
}

impl<L: Lanes, const D: usize> Spans<L, D> {
    /// Two particles in one place get the x axis, and a length too small to matter.
    #[inline(always)]
    pub fn new(mut between: Wide<L, D>) -> Self {
        let squared = between.length_squared();
        let is_collapsed = squared.below(squared.all(1e-24));
        between.0[0] = squared.all(1e-12).when(is_collapsed, between.0[0]);
        let length = (squared + 1e-24).when(is_collapsed, squared).root();
        let inverse_length = length.inverse();
        Self { length, inverse_length, direction: between * inverse_length }
    }
}
