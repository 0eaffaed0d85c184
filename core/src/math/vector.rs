//! Points and directions in `D` dimensions.
//!
//! Sums run in axis order with no fused multiply-add, so every CPU rounds them alike.

use std::array::from_fn;
use std::fmt;
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub, SubAssign};

/// A point or direction. `D` is 2 or 3, and y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Vector<const D: usize>(pub [f64; D]);

impl<const D: usize> Vector<D> {
    /// The origin.
    pub const ZERO: Self = Self([0.0; D]);

    /// The unit vector along coordinate `axis`.
    #[inline]
    pub fn axis(axis: usize) -> Self {
        Self(from_fn(|k| if k == axis { 1.0 } else { 0.0 }))
    }

    /// The inner product.
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        (1..D).fold(self[0] * other[0], |sum, k| sum + self[k] * other[k])
    }

    /// The square of the length.
    #[inline]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    /// The Euclidean length.
    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// The length and the direction. A vector too short to have one gets the x axis.
    #[inline]
    pub fn length_and_direction(self) -> (f64, Self) {
        let length = self.length();
        if length > 1e-150 { (length, self * (1.0 / length)) } else { (length, Self::axis(0)) }
    }

    /// The direction, as in [`Self::length_and_direction`].
    #[inline]
    pub fn direction(self) -> Self {
        self.length_and_direction().1
    }

    /// What remains after removing the part along the unit vector `direction`.
    #[inline]
    pub fn across(self, direction: Self) -> Self {
        self - direction * self.dot(direction)
    }

    /// The point `share` of the way to `other`.
    #[inline]
    pub fn lerp(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// This vector, shortened to `limit` if it is longer.
    #[inline]
    pub fn capped(self, limit: f64) -> Self {
        let length = self.length();
        if length > limit { self * (limit / length) } else { self }
    }

    /// The cross product. It has a meaning only in 3D.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self(from_fn(|k| {
            let (i, j) = ((k + 1) % D, (k + 2) % D);
            self[i] * other[j] - self[j] * other[i]
        }))
    }

    /// A quarter turn anticlockwise in the xy plane, with z dropped.
    #[inline]
    pub fn perpendicular(self) -> Self {
        Self(from_fn(|k| match k {
            0 => -self[1],
            1 => self[0],
            _ => 0.0,
        }))
    }

    /// A right-handed orthonormal basis whose first member is this unit vector.
    #[inline(always)]
    pub fn basis(self) -> [Self; D] {
        if D == 2 {
            return from_fn(|k| if k == 0 { self } else { self.perpendicular() });
        }
        // The rotation that takes the nearer end of the z axis to this vector needs no square root.
        let (x, y, z) = (self[0], self[1], self[D - 1]);
        let sign = if z < 0.0 { -1.0 } else { 1.0 };
        let scale = -1.0 / (sign + z);
        let mixed = x * y * scale;
        let second = Vector([1.0 + sign * x * x * scale, sign * mixed, -sign * x]);
        let third = Vector([mixed, sign + y * y * scale, -y]);
        from_fn(|k| [self, second.resized(), third.resized()][k])
    }

    /// The same in `E` dimensions: z is dropped, or is 0.
    #[inline]
    pub fn resized<const E: usize>(self) -> Vector<E> {
        Vector(from_fn(|k| if k < D { self[k] } else { 0.0 }))
    }

    /// The coordinates of these vectors, one after another.
    #[allow(unsafe_code)]
    pub fn flatten(vectors: &[Self]) -> &[f64] {
        // SAFETY: a vector is laid out as its array, since it is `repr(transparent)`.
        unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), D * vectors.len()) }
    }

    /// Whether no coordinate is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.0.iter().all(|value| value.is_finite())
    }
}

impl<const D: usize> Default for Vector<D> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<const D: usize> From<[f64; D]> for Vector<D> {
    fn from(coordinates: [f64; D]) -> Self {
        Self(coordinates)
    }
}

impl<const D: usize> fmt::Display for Vector<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", self.0.map(|value| format!("{value:.4}")).join(", "))
    }
}

impl<const D: usize> Index<usize> for Vector<D> {
    type Output = f64;
    #[inline]
    fn index(&self, axis: usize) -> &f64 {
        &self.0[axis]
    }
}

impl<const D: usize> IndexMut<usize> for Vector<D> {
    #[inline]
    fn index_mut(&mut self, axis: usize) -> &mut f64 {
        &mut self.0[axis]
    }
}

impl<const D: usize> Add for Vector<D> {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|k| self[k] + other[k]))
    }
}

impl<const D: usize> Sub for Vector<D> {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|k| self[k] - other[k]))
    }
}

impl<const D: usize> Neg for Vector<D> {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(from_fn(|k| -self[k]))
    }
}

impl<const D: usize> Mul<f64> for Vector<D> {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self(from_fn(|k| self[k] * factor))
    }
}

impl<const D: usize> Div<f64> for Vector<D> {
    type Output = Self;
    #[inline]
    fn div(self, divisor: f64) -> Self {
        Self(from_fn(|k| self[k] / divisor))
    }
}

impl<const D: usize> AddAssign for Vector<D> {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<const D: usize> SubAssign for Vector<D> {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
