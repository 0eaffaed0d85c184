//! Numbers of about 32 digits, each kept as the unrounded sum of two `f64`s (Dekker 1971).
//!
//! With u = 2⁻⁵³, a sum errs by under 4 u² (|a| + |b|) and a product by under 9 u² |a b|. Operands
//! must be far from overflow. An underflow adds an error near the least `f64`.

use std::ops::{Add, Mul, Sub};

/// Multiplying by 2²⁷ + 1 is the first step in cutting an `f64` into halves of 26 bits.
const SPLITTER: f64 = 134_217_729.0;

/// `high + low`, where `high` is that sum rounded.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wide {
    pub high: f64,
    low: f64,
}

impl Wide {
    /// The exact sum of any two numbers, unless it overflows.
    #[inline]
    pub fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// The exact product, without a fused multiply-add, which older CPUs emulate slowly.
    #[inline]
    fn product(a: f64, b: f64) -> Self {
        let halves = |value: f64| {
            let spread = SPLITTER * value;
            let upper = spread - (spread - value);
            (upper, value - upper)
        };
        let (high, (a1, a2), (b1, b2)) = (a * b, halves(a), halves(b));
        Self { high, low: a1 * b1 - high + a1 * b2 + a2 * b1 + a2 * b2 }
    }

    /// This number times a power of two.
    #[inline]
    pub fn scaled(self, power: f64) -> Self {
        Self { high: self.high * power, low: self.low * power }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for Wide {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        let leading = Self::sum(self.high, other.high);
        Self::sum(leading.high, leading.low + (self.low + other.low))
    }
}

impl Sub for Wide {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self + other.scaled(-1.0)
    }
}

impl Mul for Wide {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let leading = Self::product(self.high, other.high);
        Self::sum(leading.high, leading.low + (self.high * other.low + self.low * other.high))
    }
}
