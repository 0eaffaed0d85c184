//! Eight lanes in SIMD registers, and the choice of instructions at run time.

use fearless_simd::{
    Select, Simd, SimdBase, SimdCombine, SimdFloat, SimdMask, SimdSplit, f64x2, f64x8, mask64x8,
};

use super::{Eight, Lanes, WIDTH, Wide};
use crate::Vector;

/// Whether kernels are compiled for every kind of CPU. That is half the time of a build and changes no
/// bit, so a debug build has only the oldest kind, unless it is made with `SINEW_EVERY_CPU` set.
pub const EVERY_CPU: bool = !cfg!(debug_assertions) || option_env!("SINEW_EVERY_CPU").is_some();

/// The instructions that every CPU of this architecture has.
#[inline(always)]
pub fn baseline() -> impl Simd {
    #[cfg(target_arch = "x86_64")]
    return fearless_simd::Level::baseline().as_sse2().expect("every x86-64 CPU has SSE2");
    #[cfg(target_arch = "aarch64")]
    return fearless_simd::Level::baseline().as_neon().expect("every AArch64 CPU has Neon");
    #[cfg(target_feature = "simd128")]
    return fearless_simd::Level::baseline().as_wasm_simd128().expect("it is built with them");
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128")))]
    fearless_simd::Fallback::new()
}

/// Evaluates an expression with `zero` bound to eight lanes of the best kind for this CPU. SSE4.2 has no
/// kernels of its own: they would take the longest to compile, and serve only CPUs from before AVX2.
#[doc(hidden)]
#[macro_export]
macro_rules! with_lanes {
    ($zero:ident => $body:expr) => {
        'done: {
            #[cfg(target_arch = "x86_64")]
            if const { $crate::lanes::EVERY_CPU } {
                let level = $crate::lanes::fearless_simd::Level::new();
                if let Some(simd) = level.as_avx512() {
                    break 'done $crate::with_lanes!(simd, $zero => $body);
                }
                if let Some(simd) = level.as_avx2() {
                    break 'done $crate::with_lanes!(simd, $zero => $body);
                }
            }
            let simd = $crate::lanes::baseline();
            break 'done $crate::with_lanes!(simd, $zero => $body);
        }
    };
    ($simd:ident, $zero:ident => $body:expr) => {{
        use $crate::lanes::fearless_simd::{Simd, SimdBase, f64x8};
        $simd.vectorize(
            #[inline(always)]
            || {
                let $zero = f64x8::splat($simd, 0.0);
                $body
            },
        )
    }};
}

impl<S: Simd> Lanes for f64x8<S> {
    type Pack = Eight;
    type Mask = mask64x8<S>;

    #[inline(always)]
    fn all(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn load(self, pack: &Eight) -> Self {
        Self::load_array_ref(self.simd, &pack.0)
    }

    #[inline(always)]
    fn pack(self) -> Eight {
        Eight(self.to_array())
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
    fn below(self, other: Self) -> Self::Mask {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn equals(self, other: Self) -> Self::Mask {
        self.simd_eq(other)
    }

    #[inline(always)]
    fn when(self, mask: Self::Mask, other: Self) -> Self {
        mask.select(self, other)
    }

    #[inline(always)]
    fn bits(mask: Self::Mask) -> u64 {
        mask.to_bitmask()
    }

    // On x86 these two instructions do just that, in half the time.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.min(other)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.max(other)
    }

    #[inline(always)]
    fn mask(self, bits: u8) -> Self::Mask {
        mask64x8::from_bitmask(self.simd, bits.into())
    }

    /// x and y move as one, and are then sorted out.
    #[inline(always)]
    fn gather<const D: usize>(
        self,
        nodes: &[u32; WIDTH],
        value: impl Fn(u32) -> Vector<D>,
    ) -> Wide<Self, D> {
        let (mut xy, mut z) = ([f64x2::splat(self.simd, 0.0); WIDTH], [0.0; WIDTH]);
        for lane in 0..WIDTH {
            let vector = value(nodes[lane]);
            (xy[lane], z[lane]) =
                (f64x2::load_array(self.simd, [vector[0], vector[1]]), vector[D - 1]);
        }
        let low = xy[0].combine(xy[1]).combine(xy[2].combine(xy[3]));
        let high = xy[4].combine(xy[5]).combine(xy[6].combine(xy[7]));
        let mut wide = [Self::load_array(self.simd, z); D];
        (wide[0], wide[1]) = low.deinterleave(high);
        Wide(wide)
    }

    #[inline(always)]
    fn scatter<const D: usize>(
        vectors: Wide<Self, D>,
        nodes: &[u32; WIDTH],
        set: impl Fn(u32, Vector<D>),
    ) {
        let ((low, high), z) = (vectors.0[0].interleave(vectors.0[1]), vectors.0[D - 1].to_array());
        let (low, high) = (low.split(), high.split());
        let xy = [low.0.split(), low.1.split(), high.0.split(), high.1.split()];
        for lane in (0..WIDTH).rev() {
            let mut vector = Vector([z[lane]; D]);
            [vector[0], vector[1]] =
                if lane % 2 == 0 { xy[lane / 2].0 } else { xy[lane / 2].1 }.to_array();
            set(nodes[lane], vector);
        }
    }
}
