//! Restates a 3D pair as one moving polygon: all the offsets to the first primitive from the second.
//!
//! A point and a triangle make a triangle, and two edges make a parallelogram. Either is flat and
//! convex, though it may collapse, and the pair touches exactly when it holds the origin. Offsets
//! are taken with no rounding, in a unit that puts the largest coordinate between 1 and 2.

use std::array::from_fn;

use sinew_core::Vector;

use super::polynomial::Polynomial;
use super::relative::units_in_a_metre;
use super::wide::Wide;

/// A polygon whose `N` corners move in straight lines.
pub(super) struct Polygon<const N: usize> {
    /// Each coordinate of each corner, in order round the polygon.
    pub corners: [[Polynomial<2>; 3]; N],
}

impl<const N: usize> Polygon<N> {
    /// Corner i is the offset to node `offsets[i][0]` from node `offsets[i][1]`. Gives `None` if an
    /// axis parts the pair throughout, as it usually does, or if a node is not finite.
    #[inline]
    pub fn new(nodes: [[Vector<3>; 4]; 2], offsets: [[usize; 2]; N]) -> Option<Self> {
        let stays_to_one_side = |axis: usize| {
            let ends = || nodes.iter().flat_map(|at| offsets.map(|pair| pair.map(|i| at[i][axis])));
            ends().all(|[to, from]| to > from) || ends().all(|[to, from]| to < from)
        };
        if (0..3).any(stays_to_one_side) {
            return None;
        }
        // The difference of two finite numbers can overflow, but that of their quarters cannot.
        let [start, end] = [1.0, 0.25].into_iter().find_map(|shrink| {
            let exact = nodes.map(|at| {
                offsets.map(|[to, from]| {
                    [0, 1, 2].map(|k| Wide::sum(at[to][k] * shrink, -at[from][k] * shrink))
                })
            });
            let fits = |value: &Wide| value.high.abs() <= 0.5 * f64::MAX;
            exact.as_flattened().as_flattened().iter().all(fits).then_some(exact)
        })?;
        let scale = units_in_a_metre(start.iter().chain(&end).flatten().map(|value| value.high));
        let path = |first: Wide, last: Wide| Polynomial([first, last - first]);
        let corner =
            |i: usize| from_fn(|k| path(start[i][k].scaled(scale), end[i][k].scaled(scale)));
        Some(Self { corners: from_fn(corner) })
    }

    /// Twice the signed area between the origin and the side that starts at corner `side`, as seen
    /// along `axis`.
    #[inline]
    pub fn area(&self, side: usize, axis: usize) -> Polynomial<3> {
        let (from, to) = (&self.corners[side], &self.corners[(side + 1) % N]);
        let (x, y) = ((axis + 1) % 3, (axis + 2) % 3);
        Polynomial::product(&from[x], &to[y]).minus(&Polynomial::product(&from[y], &to[x]))
    }

    /// Six times the signed volume between the origin and the first three corners.
    #[inline]
    pub fn volume(&self) -> Polynomial<4> {
        let term = |axis| Polynomial::product(&self.area(0, axis), &self.corners[2][axis]);
        term(0).plus(&term(1)).plus(&term(2))
    }
}
