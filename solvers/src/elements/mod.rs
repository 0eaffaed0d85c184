//! The geometry and forces of the elastic elements, apart from any way of solving them.

mod bend;
mod duty;
mod fold;
mod forces;
mod modes;

pub(crate) use bend::Joint;
pub(crate) use duty::Duty;
pub(crate) use fold::{Fold, Half};
pub(crate) use forces::add_elastic_forces;
pub(crate) use modes::{modes_at, modes_at_rest, rest_between, surface_modes};

use sinew_core::Vector;

/// The line from one particle to another.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span<const D: usize> {
    pub length: f64,
    pub inverse_length: f64,
    pub direction: Vector<D>,
}

impl<const D: usize> Span<D> {
    /// Two particles in one place get the x axis, and a length too small to matter.
    #[inline]
    pub fn new(between: Vector<D>) -> Self {
        let length = between.length();
        if length < 1e-12 {
            return Self { length: 1e-12, inverse_length: 1e12, direction: Vector::axis(0) };
        }
        let inverse_length = 1.0 / length;
        Self { length, inverse_length, direction: between * inverse_length }
    }
}
