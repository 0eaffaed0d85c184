//! Vector arithmetic on lanes.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Lanes, Packed};

/// A vector in each lane, in registers. Its arithmetic is a [`Vector`](crate::Vector)'s.
#[derive(Clone, Copy)]
pub struct Wide<L, const D: usize>(pub [L; D]);

/// A `Wide` whose coordinate `k` is an expression. A closure might not be inlined.
macro_rules! by_axis {
    ($like:ident, $k:ident => $coordinate:expr) => {{
        let mut wide = $like;
        for $k in 0..D {
            wide.0[$k] = $coordinate;
        }
        wide
    }};
}

impl<L: Lanes, const D: usize> Wide<L, D> {
    #[inline(always)]
    pub fn pack(self) -> Packed<L::Pack, D> {
        let mut packed = Packed::default();
        for k in 0..D {
            packed.0[k] = self.0[k].pack();
        }
        packed
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        let mut sum = self.0[0] * other.0[0];
        for k in 1..D {
            sum = sum + self.0[k] * other.0[k];
        }
        sum
    }

    #[inline(always)]
    pub fn length_squared(self) -> L {
        self.dot(self)
    }

    #[inline(always)]
    pub fn across(self, direction: Self) -> Self {
        self - direction * self.dot(direction)
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        by_axis!(self, k => a[(k + 1) % D] * b[(k + 2) % D] - a[(k + 2) % D] * b[(k + 1) % D])
    }

    #[inline(always)]
    pub fn when(self, mask: L::Mask, other: Self) -> Self {
        by_axis!(self, k => self.0[k].when(mask, other.0[k]))
    }
}

impl<L: Lanes, const D: usize> Add for Wide<L, D> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        by_axis!(self, k => self.0[k] + other.0[k])
    }
}

impl<L: Lanes, const D: usize> Sub for Wide<L, D> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        by_axis!(self, k => self.0[k] - other.0[k])
    }
}

impl<L: Lanes, const D: usize> Neg for Wide<L, D> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        by_axis!(self, k => -self.0[k])
    }
}

impl<L: Lanes, const D: usize> Mul<L> for Wide<L, D> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: L) -> Self {
        by_axis!(self, k => self.0[k] * factor)
    }
}
