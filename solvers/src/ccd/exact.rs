//! Decides contacts in exact arithmetic, as the judge for the tests.
//!
//! Nothing here rounds or divides. An irrational time is kept as `(p ± √d) / q`, and questions
//! about it are settled by signs and squares.

use std::array::from_fn;
use std::cmp::Ordering;
use std::ops::{Add, Mul, Sub};

use num_bigint::BigInt;
use sinew_core::Vector;

/// `mantissa × 2^exponent`. Every `f64` is one, and so are their sums and products.
#[derive(Clone, Debug)]
pub(super) struct Exact {
    mantissa: BigInt,
    exponent: i32,
}

pub(super) fn exact(value: f64) -> Exact {
    assert!(value.is_finite());
    if value == 0.0 {
        return Exact { mantissa: BigInt::ZERO, exponent: 0 };
    }
    let bits = value.abs().to_bits();
    let (field, fraction) = ((bits >> 52) as i32, (bits & ((1 << 52) - 1)) as i64);
    let whole = if field == 0 { fraction } else { fraction | (1 << 52) };
    let zeros = whole.trailing_zeros() as i32;
    let mantissa = BigInt::from((whole >> zeros) * value.signum() as i64);
    Exact { mantissa, exponent: field.max(1) - 1075 + zeros }
}

impl Exact {
    /// How this number compares with zero.
    pub fn sign(&self) -> Ordering {
        self.mantissa.cmp(&BigInt::ZERO)
    }

    pub fn squared(&self) -> Self {
        self * self
    }

    pub fn at_most(&self, other: &Self) -> bool {
        (self - other).sign().is_le()
    }

    fn mantissa_at(&self, exponent: i32) -> BigInt {
        &self.mantissa << (self.exponent - exponent)
    }
}

impl Add for &Exact {
    type Output = Exact;
    fn add(self, other: Self) -> Exact {
        let exponent = self.exponent.min(other.exponent);
        Exact { mantissa: self.mantissa_at(exponent) + other.mantissa_at(exponent), exponent }
    }
}

impl Sub for &Exact {
    type Output = Exact;
    fn sub(self, other: Self) -> Exact {
        let exponent = self.exponent.min(other.exponent);
        Exact { mantissa: self.mantissa_at(exponent) - other.mantissa_at(exponent), exponent }
    }
}

impl Mul for &Exact {
    type Output = Exact;
    fn mul(self, other: Self) -> Exact {
        Exact {
            mantissa: &self.mantissa * &other.mantissa,
            exponent: self.exponent + other.exponent,
        }
    }
}

pub(super) fn dot<const D: usize>(first: &[Exact; D], second: &[Exact; D]) -> Exact {
    (1..D).fold(&first[0] * &second[0], |sum, k| &sum + &(&first[k] * &second[k]))
}

pub(super) fn cross(first: &[Exact; 2], second: &[Exact; 2]) -> Exact {
    &(&first[0] * &second[1]) - &(&first[1] * &second[0])
}

pub(super) fn minus<const D: usize>(first: &[Exact; D], second: &[Exact; D]) -> [Exact; D] {
    from_fn(|k| &first[k] - &second[k])
}

/// The straight path of the offset between two nodes.
pub(super) struct Path<const D: usize> {
    pub start: [Exact; D],
    pub velocity: [Exact; D],
}

impl<const D: usize> Path<D> {
    /// The offset to the first node from node `other`.
    pub fn between(start: &[Vector<D>], end: &[Vector<D>], other: usize) -> Self {
        let offset =
            |nodes: &[Vector<D>]| minus(&nodes[0].0.map(exact), &nodes[other].0.map(exact));
        let start = offset(start);
        Self { velocity: minus(&offset(end), &start), start }
    }

    /// The offset from the place `along` the way between two other nodes.
    pub fn blend([first, second]: &[Self; 2], along: f64) -> Self {
        let along = exact(along);
        let mix =
            |a: &[Exact; D], b: &[Exact; D]| from_fn(|k| &a[k] + &(&along * &(&b[k] - &a[k])));
        Self {
            start: mix(&first.start, &second.start),
            velocity: mix(&first.velocity, &second.velocity),
        }
    }

    pub fn at(&self, time: f64) -> [Exact; D] {
        let time = exact(time);
        from_fn(|k| &self.start[k] + &(&self.velocity[k] * &time))
    }

    /// A bilinear `product` of two paths, as a function of time.
    fn times(&self, other: &Self, product: fn(&[Exact; D], &[Exact; D]) -> Exact) -> Quadratic {
        Quadratic([
            product(&self.velocity, &other.velocity),
            &product(&self.start, &other.velocity) + &product(&self.velocity, &other.start),
            product(&self.start, &other.start),
        ])
    }
}

/// The coefficients of `a t² + b t + c`.
struct Quadratic([Exact; 3]);

impl Quadratic {
    /// The isolated roots from 0 to 1, earliest first.
    fn roots(&self) -> Vec<Time> {
        let [a, b, c] = &self.0;
        let d = &b.squared() - &(&exact(4.0) * &(a * c));
        let mut roots = if a.sign().is_ne() && d.sign().is_ge() {
            let flip = exact(if a.sign().is_gt() { 1.0 } else { -1.0 });
            let (p, q) = (&exact(-1.0) * &(b * &flip), &exact(2.0) * &(a * &flip));
            let root = |s| Time { p: p.clone(), s: exact(s), d: d.clone(), q: q.clone() };
            vec![root(-1.0), root(1.0)]
        } else if a.sign().is_eq() && b.sign().is_ne() {
            vec![Time::ratio(&exact(-1.0) * &(b * c), b.squared())]
        } else {
            vec![]
        };
        roots.retain(|root| root.compare(0.0).is_ge() && root.compare(1.0).is_le());
        roots
    }

    fn sign_at(&self, Time { p, s, d, q }: &Time) -> Ordering {
        let [a, b, c] = &self.0;
        let rational = &(a * &(&p.squared() + d)) + &(q * &(&(b * p) + &(c * q)));
        sign_of_surd(&rational, &(s * &(&(a * &(p + p)) + &(b * q))), d)
    }

    fn first_not_positive(&self) -> Option<Time> {
        if self.0[2].sign().is_le() {
            return Some(Time::ratio(exact(0.0), exact(1.0)));
        }
        self.roots().into_iter().next()
    }
}

/// The sign of `x + y √d`.
fn sign_of_surd(x: &Exact, y: &Exact, d: &Exact) -> Ordering {
    let surd = (y * d).sign();
    if x.sign() == surd {
        return surd;
    }
    match (&x.squared() - &(&y.squared() * d)).sign() {
        Ordering::Greater => x.sign(),
        Ordering::Equal => Ordering::Equal,
        Ordering::Less => surd,
    }
}

/// `(p + s √d) / q`, where `s` is ±1 and `q` is positive.
pub(super) struct Time {
    p: Exact,
    s: Exact,
    d: Exact,
    q: Exact,
}

impl Time {
    fn ratio(p: Exact, q: Exact) -> Self {
        Self { p, s: exact(1.0), d: exact(0.0), q }
    }

    pub fn compare(&self, time: f64) -> Ordering {
        sign_of_surd(&(&self.p - &(&self.q * &exact(time))), &self.s, &self.d)
    }
}

/// When the point first lies on the segment, given its offsets from the two ends. It does so when
/// they are parallel and do not point the same way.
pub(super) fn first_on_segment([first, second]: &[Path<2>; 2]) -> Option<Time> {
    let (area, agreement) = (first.times(second, cross), first.times(second, dot));
    if area.0.iter().all(|coefficient| coefficient.sign().is_eq()) {
        return agreement.first_not_positive();
    }
    area.roots().into_iter().find(|root| agreement.sign_at(root).is_le())
}

/// When an offset is first no longer than `distance`.
pub(super) fn first_within<const D: usize>(path: &Path<D>, distance: f64) -> Option<Time> {
    let mut excess = path.times(path, dot);
    excess.0[2] = &excess.0[2] - &exact(distance).squared();
    excess.first_not_positive()
}
