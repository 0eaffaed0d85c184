//! Restates a pair's motion as offsets between its nodes, in a unit near the pair's own size.
//!
//! Each offset is rounded once and the unit is a power of two. So errors are in proportion to the
//! pair's extent, however far it is from the origin, and no product of offsets overflows.

use sinew_core::Vector;

/// The gap that counts as contact, as a share of the extent. The worst rounding that can hide a
/// contact is 80 ε, added up in `point_edge`; the rest covers the terms of second order many times.
const TOLERANCE: f64 = 128.0 * f64::EPSILON;

/// The exponent field of an `f64`. Keeping only this rounds down to a power of two.
const EXPONENT_BITS: u64 = 0x7ff << 52;

/// The offsets to a point from `N` other nodes.
pub(super) struct Relative<const D: usize, const N: usize> {
    pub start: [Vector<D>; N],
    pub end: [Vector<D>; N],
    /// Units in a metre.
    pub scale: f64,
    /// The gap that counts as contact, in units.
    pub tolerance: f64,
}

impl<const D: usize, const N: usize> Relative<D, N> {
    /// Takes the point and the others, at the start and the end. `None` unless all are finite.
    #[inline]
    pub fn new(point: [Vector<D>; 2], others: [[Vector<D>; N]; 2]) -> Option<Self> {
        // The difference of two finite numbers can overflow, but that of their halves cannot.
        let (shrink, offsets) = [1.0, 0.5].into_iter().find_map(|shrink| {
            let offsets = [0, 1].map(|i| others[i].map(|node| point[i] * shrink - node * shrink));
            let finite = offsets.as_flattened().iter().all(|offset| offset.is_finite());
            finite.then_some((shrink, offsets))
        })?;
        let coordinates = offsets.as_flattened().iter().flat_map(|offset| offset.0);
        let scale = units_in_a_metre(coordinates);
        let [start, end] = offsets.map(|offsets| offsets.map(|offset| offset * scale));
        let squares = start.iter().chain(&end).map(|offset| offset.length_squared());
        let extent = squares.fold(0.0, f64::max).sqrt();
        Some(Self { start, end, scale: shrink * scale, tolerance: TOLERANCE * extent })
    }
}

/// The power of two that brings the largest of these finite coordinates to between 1 and 2.
#[inline]
pub(super) fn units_in_a_metre(coordinates: impl Iterator<Item = f64>) -> f64 {
    let largest = coordinates.map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
    1.0 / f64::from_bits(largest.to_bits() & EXPONENT_BITS)
}

/// The time at which `offset + velocity × time` is shortest. With no velocity it is NaN.
#[inline]
pub(super) fn time_of_least_length<const D: usize>(offset: Vector<D>, velocity: Vector<D>) -> f64 {
    -offset.dot(velocity) / velocity.length_squared()
}

/// The nearest value from 0 to 1. NaN, which is what 0 / 0 gives, becomes 0.
#[inline]
pub(super) fn clamp_share(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}
