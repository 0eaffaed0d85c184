//! Finds when two primitives first touch, as their nodes move in straight lines over a substep.
//!
//! No contact is missed, as judged by exact arithmetic on the inputs. At the time and place of any
//! impact reported, the pair is within 160 ε × its extent of touching, where ε is `f64::EPSILON`
//! and the extent is the greatest distance from the first node to another, at the start or the end.
//! An impact comes after the exact first contact only if the pair stays that close in between.
//!
//! The pair should be apart at the start. One that touches there, or is within rounding of it, may
//! be reported at once, at the least positive time, whichever way it moves; an exact touch always
//! is. Input that is not finite gives no impact.

mod point_edge;
mod point_point;
mod relative;

#[cfg(test)]
mod exact;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;

use sinew_core::Vector;

pub(crate) use point_edge::point_edge;
pub(crate) use point_point::point_point;

/// The time given to a pair that touches at the start, so that every time is positive.
const AT_ONCE: f64 = f64::MIN_POSITIVE;

/// The first contact of a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impact<const D: usize> {
    /// The share of the substep, in (0, 1].
    pub time: f64,
    /// The place on the edge, from 0 at its start to 1 at its end. Two points have 0.
    pub along: f64,
    /// The unit direction at that time, from the edge or second point to the side that the point
    /// comes from.
    pub normal: Vector<D>,
}
