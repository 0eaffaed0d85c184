//! Finds when two primitives first touch, as their nodes move in straight lines over a substep.
//!
//! No contact is missed, as judged by exact arithmetic on the inputs. A pair that all but touches
//! may be reported too. Call the greatest distance between its nodes, at the start or the end, its
//! extent. In space, a false alarm is within about 1e-8 of the extent at the very worst, and closer
//! than the last bit of a coordinate unless the pair is parallel or collapsed as well.
//!
//! The pair should be apart at the start. One that touches there, or is within rounding of it, may
//! be reported at once, at the least positive time, whichever way it moves; an exact touch always
//! is. Input that is not finite gives no impact.

mod point_edge;
mod point_point;
mod polygon;
mod polynomial;
mod relative;
mod spatial;
mod touch;
mod wide;

#[cfg(test)]
mod exact;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod spatial_tests;
#[cfg(test)]
mod tests;

use sinew_core::Vector;

pub(crate) use point_edge::point_edge;
pub(crate) use point_point::point_point;
pub use spatial::{edge_edge, point_triangle};

/// The time given to a pair that touches at the start, so that every time is positive.
const AT_ONCE: f64 = f64::MIN_POSITIVE;

/// The first contact of a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact<const D: usize> {
    /// The share of the substep, in (0, 1].
    pub time: f64,
    /// For two edges, the place on each, from 0 at its start to 1 at its end; a point in place of
    /// an edge has 0. For a point and a triangle, the weights of the second and third corners.
    pub along: [f64; 2],
    /// The unit direction at that time, from the second primitive to the side that the first comes
    /// from.
    pub normal: Vector<D>,
}
