//! Where eight pairs are closest, with no branch between them.

use super::closest::PARALLEL;
use crate::lanes::{Lanes, WIDTH, Wide};
use crate::{Pair, Placement};

/// The place on a segment that is nearest to the end of `arm`, which starts where it does.
#[inline(always)]
fn place<L: Lanes, const D: usize>(arm: Wide<L, D>, segment: Wide<L, D>) -> L {
    (arm.dot(segment) / segment.length_squared()).unit()
}

/// The closest places on two edges, either of which may be a point.
#[inline(always)]
fn on_edges<L: Lanes, const D: usize>([a, b, c, d]: [Wide<L, D>; 4]) -> [L; 2] {
    let (u, v, w) = (b - a, d - c, a - c);
    let (uu, uv, vv) = (u.length_squared(), u.dot(v), v.length_squared());
    let determinant = uu * vv - uv * uv;
    let s = ((uv * v.dot(w) - vv * u.dot(w)) / determinant).unit();
    let s = s.when((uu * vv * PARALLEL).below(determinant), s.all(0.0));
    let t = place(w + u * s, v);
    let is_inside = s.all(0.0).below(t) & t.below(s.all(1.0)) & s.all(0.0).below(vv);
    [s.when(is_inside, place(v * t - w, u)), t]
}

/// The weights of the second and third corners at the place on a triangle that is closest to a point.
#[inline(always)]
fn on_face<L: Lanes, const D: usize>([point, a, b, c]: [Wide<L, D>; 4]) -> [L; 2] {
    let (u, v, arm) = (b - a, c - a, point - a);
    // Rounded so that the two weights on the far side add up to exactly 1.
    let (normal, back) = (u.cross(v), -place(point - b, c - b) + 1.0);
    let (inverse, zero) = (normal.length_squared().inverse(), back.all(0.0));
    let (s, t) = (arm.cross(v).dot(normal) * inverse, u.cross(arm).dot(normal) * inverse);
    let is_inside = zero.below(s) & zero.below(t) & (s + t).below(zero.all(1.0));
    let (mut nearest, mut least) = ([zero; 2], zero.all(f64::INFINITY));
    let inside = [s.when(is_inside, zero), t.when(is_inside, zero)];
    for [s, t] in [[place(arm, u), zero], [zero, place(arm, v)], [back, -back + 1.0], inside] {
        let squared = (arm - u * s - v * t).length_squared();
        let is_nearer = squared.below(least);
        nearest = [s.when(is_nearer, nearest[0]), t.when(is_nearer, nearest[1])];
        least = squared.lesser(least);
    }
    nearest
}

impl Pair {
    /// A value for each of the four [slots](Self::slots), in the first `D + 1` places. In 2D a pair
    /// starts with a point, which needs only one.
    #[doc(hidden)]
    #[inline(always)]
    pub fn compact<T: Copy, const D: usize>([a, b, c, d]: [T; 4]) -> [T; 4] {
        if D == 2 { [a, c, d, d] } else { [a, b, c, d] }
    }
}

/// A pair in each lane, with its slots [compact](Pair::compact). A plane is taken as its point.
#[derive(Clone, Copy)]
pub struct Couples<L, const D: usize> {
    corners: [Wide<L, D>; 4],
    /// A bit for each lane that is a point and a triangle.
    faces: u8,
}

impl<L: Lanes, const D: usize> Couples<L, D> {
    /// `nodes` gives those in each slot.
    #[inline(always)]
    pub fn at<'n>(
        zero: L,
        at: &Placement<'_, D>,
        nodes: impl Fn(usize) -> &'n [u32; WIDTH],
        faces: u8,
    ) -> Self {
        let mut corners = [Wide([zero; D]); 4];
        for k in 0..D + 1 {
            corners[k] = zero.gather(nodes(k), |node| at.at(node));
        }
        Self { corners, faces }
    }

    /// Their closest [places](crate::Closest::along). Only the lanes in `live` need be right.
    #[inline(always)]
    pub fn places(&self, live: u8) -> [L; 2] {
        let (x, zero) = (self.corners, self.corners[0].0[0].all(0.0));
        if D == 2 {
            return [zero, place(x[0] - x[1], x[2] - x[1])];
        }
        let [s, t] = if self.faces == live { [zero; 2] } else { on_edges(x) };
        if self.faces == 0 {
            return [s, t];
        }
        let (on_face, has_face) = (on_face(x), zero.mask(self.faces));
        [on_face[0].when(has_face, s), on_face[1].when(has_face, t)]
    }

    /// As [`Pair::weights`], with the vector that they give.
    #[inline(always)]
    pub fn between(&self, [s, t]: [L; 2]) -> ([L; 4], Wide<L, D>) {
        let (x, one, has_face) = (self.corners, s.all(1.0), s.mask(self.faces));
        let weights = match D {
            2 => [one, t - 1.0, -t, one],
            _ => [
                one.when(has_face, one - s),
                (s + t - 1.0).when(has_face, s),
                (-s).when(has_face, t - 1.0),
                -t,
            ],
        };
        let mut offset = (x[1] - x[0]) * weights[1];
        for k in 2..D + 1 {
            offset = offset + (x[k] - x[0]) * weights[k];
        }
        (weights, offset)
    }

    /// How far the first primitive is wholly ahead of the second along `direction`.
    #[inline(always)]
    pub fn lead(&self, direction: Wide<L, D>) -> L {
        let x = self.corners;
        let (second, third) = (direction.dot(x[1] - x[0]), direction.dot(x[2] - x[0]));
        if D == 2 {
            return -second.greater(third);
        }
        let (far, zero) = (third.greater(direction.dot(x[3] - x[0])), second.all(0.0));
        (-far.greater(second)).when(zero.mask(self.faces), second.lesser(zero) - far)
    }
}
