//! One number as one lane, so that a kernel also serves a lone element.

use super::{Lanes, WIDTH, Wide};
use crate::Vector;

impl Lanes for f64 {
    type Pack = f64;
    type Mask = bool;

    #[inline(always)]
    fn all(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn load(self, pack: &f64) -> Self {
        *pack
    }

    #[inline(always)]
    fn pack(self) -> f64 {
        self
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn size(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn equals(self, other: Self) -> bool {
        self == other
    }

    #[inline(always)]
    fn when(self, mask: bool, other: Self) -> Self {
        if mask { self } else { other }
    }

    #[inline(always)]
    fn bits(mask: bool) -> u64 {
        u64::from(mask)
    }

    #[inline(always)]
    fn mask(self, bits: u8) -> bool {
        bits & 1 == 1
    }

    #[inline(always)]
    fn gather<const D: usize>(
        self,
        nodes: &[u32; WIDTH],
        value: impl Fn(u32) -> Vector<D>,
    ) -> Wide<Self, D> {
        Wide(value(nodes[0]).0)
    }

    #[inline(always)]
    fn scatter<const D: usize>(
        vectors: Wide<Self, D>,
        nodes: &[u32; WIDTH],
        set: impl Fn(u32, Vector<D>),
    ) {
        set(nodes[0], Vector(vectors.0));
    }
}
