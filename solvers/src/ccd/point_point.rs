//! Finds when two moving points first come within a distance of each other.
//!
//! The verdict rests on the gap at the closest approach, which is accurate to a few roundings of
//! the extent. A discriminant would lose half its digits when the distance is small.

use sinew_core::Vector;

use super::relative::{Relative, clamp_share, time_of_least_length};
use super::{AT_ONCE, Impact};

/// The first time that two points are within `distance` metres, which may be zero.
///
/// The normal lies along the line between them, or against their relative motion if they coincide.
pub(crate) fn point_point<const D: usize>(
    start: [Vector<D>; 2],
    end: [Vector<D>; 2],
    distance: f64,
) -> Option<Impact<D>> {
    let Relative { start: [first], end: [last], scale, tolerance } =
        Relative::new([start[0], end[0]], [[start[1]], [end[1]]])?;
    let (velocity, radius) = (last - first, distance * scale);
    let touches = |offset: Vector<D>| distance.is_finite() && offset.length() <= radius + tolerance;

    let (time, offset) = if touches(first) {
        (AT_ONCE, first)
    } else if touches(first + velocity * clamp_share(time_of_least_length(first, velocity))) {
        entry(first, velocity, radius)
    } else {
        return None;
    };
    let normal = if offset.length() > tolerance { offset } else { -velocity }.direction();
    Some(Impact { time, along: [0.0; 2], normal })
}

/// The time and offset at which a path enters a ball about the origin. A path that falls just
/// short gets its closest approach.
fn entry<const D: usize>(first: Vector<D>, velocity: Vector<D>, radius: f64) -> (f64, Vector<D>) {
    let (speed, heading) = velocity.length_and_direction();
    // One projection leaves rounding along the heading, which could turn a graze's normal forwards.
    let aside = first.across(heading).across(heading);
    let half_chord = (radius * radius - aside.length_squared()).max(0.0).sqrt();
    let lead = -first.dot(heading);
    let time = clamp_share((lead - half_chord) / speed).max(AT_ONCE);
    (time, aside - heading * half_chord.max(lead - speed))
}
