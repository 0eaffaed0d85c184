//! Arithmetic on eight numbers at once, with the widest instructions that the CPU has.
//!
//! There are always eight lanes, and each does what one `f64` would, so the instructions change the
//! time and never a bit. Only operations that IEEE 754 fixes are offered. A kernel is written once
//! over [`Lanes`], and is handed a zero from which to make other values. All that it calls must be
//! `#[inline(always)]`, or that part is compiled for the oldest CPU.

mod scalar;
mod simd;
mod wide;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

pub use fearless_simd;
pub use simd::{EVERY_CPU, baseline};
pub use wide::Wide;

use crate::Vector;
pub use crate::collision::geometry::Couples;

/// The most lanes.
pub const WIDTH: usize = 8;

/// Asks for an item to be brought into the cache. Big scenes are read from main memory in each pass.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(item: Option<&T>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(first) = item.map(|item| std::ptr::from_ref(item).cast::<i8>()) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        for line in 0..size_of::<T>().div_ceil(64) {
            // SAFETY: every x86-64 CPU has the instruction, and it reads nothing.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(first.wrapping_add(64 * line)) };
        }
    }
}

/// Lanes as they are kept in memory.
pub trait Pack: Copy + Default + Send + Sync {
    fn lanes(&self) -> &[f64];

    fn lanes_mut(&mut self) -> &mut [f64];

    /// The greatest of the lanes that are not NaN, and 0.
    #[inline(always)]
    fn greatest(&self) -> f64 {
        self.lanes().iter().fold(0.0, |most, &lane| lane.greater(most))
    }
}

impl Pack for f64 {
    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        std::slice::from_mut(self)
    }
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Eight(pub [f64; WIDTH]);

impl Pack for Eight {
    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        &self.0
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}

/// A vector in each lane, as it is kept in memory.
#[derive(Clone, Copy, Debug)]
pub struct Packed<P, const D: usize>(pub [P; D]);

impl<P: Pack, const D: usize> Default for Packed<P, D> {
    #[inline(always)]
    fn default() -> Self {
        Self([P::default(); D])
    }
}

impl<P: Pack, const D: usize> Packed<P, D> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vector<D> {
        let mut vector = Vector::ZERO;
        for k in 0..D {
            vector[k] = self.0[k].lanes()[lane];
        }
        vector
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vector<D>) {
        for k in 0..D {
            self.0[k].lanes_mut()[lane] = vector[k];
        }
    }
}

/// One number or eight, in registers.
pub trait Lanes:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    type Pack: Pack;
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// `value` in every lane.
    fn all(self, value: f64) -> Self;

    fn load(self, pack: &Self::Pack) -> Self;

    fn pack(self) -> Self::Pack;

    fn root(self) -> Self;

    fn size(self) -> Self;

    fn below(self, other: Self) -> Self::Mask;

    fn equals(self, other: Self) -> Self::Mask;

    /// This where `mask` is set, and `other` elsewhere.
    fn when(self, mask: Self::Mask, other: Self) -> Self;

    /// A bit for each lane that is set.
    fn bits(mask: Self::Mask) -> u64;

    /// The reverse of [`Self::bits`].
    fn mask(self, bits: u8) -> Self::Mask;

    /// The `value` of each lane's node.
    fn gather<const D: usize>(
        self,
        nodes: &[u32; WIDTH],
        value: impl Fn(u32) -> Vector<D>,
    ) -> Wide<Self, D>;

    /// Hands each lane's node and vector to `set`, from the last lane to the first.
    fn scatter<const D: usize>(
        vectors: Wide<Self, D>,
        nodes: &[u32; WIDTH],
        set: impl Fn(u32, Vector<D>),
    );

    /// The nearest value from 0 to 1. NaN gives 0.
    #[inline(always)]
    fn unit(self) -> Self {
        self.greater(self.all(0.0)).lesser(self.all(1.0))
    }

    /// Gives `other` if either is NaN.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.when(self.below(other), other)
    }

    /// Gives `other` if either is NaN.
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.when(other.below(self), other)
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        self.all(1.0) / self
    }

    #[inline(always)]
    fn vectors<const D: usize>(self, packed: &Packed<Self::Pack, D>) -> Wide<Self, D> {
        let mut wide = [self; D];
        for k in 0..D {
            wide[k] = self.load(&packed.0[k]);
        }
        Wide(wide)
    }

    /// `vector` in every lane.
    #[inline(always)]
    fn spread<const D: usize>(self, vector: Vector<D>) -> Wide<Self, D> {
        let mut wide = [self; D];
        for k in 0..D {
            wide[k] = self.all(vector[k]);
        }
        Wide(wide)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::with_lanes;

    const AWKWARD: [f64; 8] = [0.0, -0.0, 1.0, -1.0, 1e-310, 1e300, f64::INFINITY, f64::NAN];

    #[inline(always)]
    fn every_operation<L: Lanes>(a: L, b: L) -> [L; 10] {
        let chosen = a.when(a.below(b) | a.equals(-b), b);
        let unfused = a * b + a;
        [
            a + b,
            a - b,
            unfused,
            a / b,
            a.root(),
            a.size(),
            a.unit(),
            a.lesser(b),
            a.greater(b),
            chosen,
        ]
    }

    #[test]
    fn each_lane_gives_the_bits_of_one_number() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        let mut ordinary = || [(); WIDTH].map(|()| random.random_range(-3.0..3.0));
        let awkward = AWKWARD.map(|value| (AWKWARD, [value; WIDTH]));
        for (a, b) in (0..200).map(|_| (ordinary(), ordinary())).chain(awkward) {
            let wide = with_lanes!(zero => {
                every_operation(zero.load(&Eight(a)), zero.load(&Eight(b))).map(Lanes::pack)
            });
            for lane in 0..WIDTH {
                for (wide, alone) in wide.iter().zip(every_operation(a[lane], b[lane])) {
                    let wide = wide.0[lane];
                    let is_same =
                        wide.to_bits() == alone.to_bits() || (wide.is_nan() && alone.is_nan());
                    assert!(is_same, "{wide} is not {alone}, from {} and {}", a[lane], b[lane]);
                }
            }
        }
    }

    #[test]
    fn what_is_gathered_is_scattered_back_with_the_first_lane_last() {
        let value = |node: u32| Vector([1.0, 2.0, 3.0]) * f64::from(node);
        let (nodes, written) = ([7, 3, 9, 4, 1, 8, 2, 6], std::cell::RefCell::new(Vec::new()));
        with_lanes!(zero => {
            let set = |node, vector| written.borrow_mut().insert(0, (node, vector));
            Lanes::scatter(zero.gather(&nodes, value), &nodes, set);
        });
        assert_eq!(written.take(), nodes.map(|node| (node, value(node))));
    }
}
