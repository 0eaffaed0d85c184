//! Axis-aligned boxes.

use std::array::from_fn;

use crate::Vector;

#[derive(Clone, Copy, Debug)]
pub struct Bounds<const D: usize> {
    pub low: Vector<D>,
    pub high: Vector<D>,
}

/// `f64::min` also looks for NaN, which no box holds; this is a single instruction.
#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl<const D: usize> Bounds<D> {
    pub const EMPTY: Self =
        Self { low: Vector([f64::INFINITY; D]), high: Vector([f64::NEG_INFINITY; D]) };

    pub const ALL: Self = Self { low: Self::EMPTY.high, high: Self::EMPTY.low };

    #[inline]
    pub fn at(point: Vector<D>) -> Self {
        Self { low: point, high: point }
    }

    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vector<D>>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self::at(point)))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: Vector(from_fn(|k| lesser(self.low[k], other.low[k]))),
            high: Vector(from_fn(|k| greater(self.high[k], other.high[k]))),
        }
    }

    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self { low: self.low - Vector([margin; D]), high: self.high + Vector([margin; D]) }
    }

    pub fn shifted(self, shift: Vector<D>) -> Self {
        Self { low: self.low + shift, high: self.high + shift }
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..D).fold(true, |all, k| {
            all & (self.low[k] <= other.high[k]) & (other.low[k] <= self.high[k])
        })
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        (0..D).all(|k| self.low[k] <= other.low[k] && other.high[k] <= self.high[k])
    }

    /// The square of the distance between two boxes.
    #[inline]
    pub fn gap_squared(&self, other: &Self) -> f64 {
        let gap = |k: usize| {
            greater(greater(self.low[k] - other.high[k], other.low[k] - self.high[k]), 0.0)
        };
        Vector::<D>(from_fn(gap)).length_squared()
    }

    /// The corner that lies farthest against `direction`.
    pub fn rearmost(&self, direction: Vector<D>) -> Vector<D> {
        Vector(from_fn(|k| if direction[k] > 0.0 { self.low[k] } else { self.high[k] }))
    }

    pub fn centre(&self) -> Vector<D> {
        (self.low + self.high) * 0.5
    }

    /// Its second greatest size.
    pub fn width(&self) -> f64 {
        let (size, longest) = (self.high - self.low, self.longest_axis());
        (0..D).filter(|&k| k != longest).fold(0.0, |width, k| greater(size[k], width))
    }

    pub fn longest_axis(&self) -> usize {
        let size = self.high - self.low;
        (1..D).fold(0, |longest, k| if size[k] > size[longest] { k } else { longest })
    }
}
