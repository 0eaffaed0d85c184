//! Finds when a moving point first touches a moving edge in the plane.
//!
//! The point is on the edge's line when a quadratic in time, the area `edge × arm`, is zero.
//! Rounding can move or erase its roots, so they only nominate times. The verdict at each time is
//! the distance to the segment, which bounds every false alarm.
//!
//! At the time and place of any impact, the pair is within 160 ε × its extent of touching, where ε
//! is `f64::EPSILON` and the extent is the greatest distance from the point to another node, at the
//! start or the end. An impact comes after the exact first contact only if the pair stays that close
//! in between. The same holds for two points.
//!
//! # Why no contact is missed
//!
//! Time τ is counted from when the edge is shortest. Then neither `|edge(0)|` nor `|τ × stretch|`
//! exceeds `|edge(τ)|`, and the error in the area is in proportion to the length that the edge has
//! at τ. So it is a small error in the distance from the line, even if the edge collapses.
//!
//! At an exact contact the computed area is thus small beside the greater of those two lengths.
//! From there follow `|area|` downhill if that is the first, and `|area / τ|` if it is the second.
//! The point keeps close to the line all the way, and the way ends at a root, a turning point, or
//! an end of the substep. Either the point is still beside the segment, or it has passed close by a
//! vertex, and comes closer yet at its closest approach to it. All those times are nominated.
//!
//! The worst errors, in ε × extent, are 9 in the nodes' paths, which counts twice as the edge can
//! be twice the greater length; 9 in the coefficients, at the contact and again at the nominee; and
//! 18 in a root. These 54 become 68 as the shortest time is itself rounded, and measuring the
//! distance adds 12. That is 80, against a tolerance of 128. A false alarm can be 9 + 12 wider than
//! the tolerance and 2 more for its rounded time, which is within the 160 promised.

use std::array::from_fn;

use sinew_core::Vector;

use super::relative::{Relative, clamp_share, time_of_least_length};
use super::{AT_ONCE, Impact};

/// The first contact of the nodes `[point, edge start, edge end]`, seen in the xy plane.
///
/// The normal is square to the edge, with two exceptions. A point that runs end-on into a vertex
/// gets the edge's direction, away from that vertex. An edge of no length gets the direction
/// against the relative motion.
pub(crate) fn point_edge<const D: usize>(
    start: [Vector<D>; 3],
    end: [Vector<D>; 3],
) -> Option<Impact<D>> {
    let [start, end] = [start, end].map(|nodes| nodes.map(|node| Vector([node[0], node[1]])));
    let relative = Relative::new([start[0], end[0]], [[start[1], start[2]], [end[1], end[2]]])?;
    if stays_to_one_side(&relative) {
        return None;
    }
    let motion = Motion::new(&relative);
    let time = motion.first_contact()?;
    let (along, _) = motion.nearest(time);
    let normal = motion.normal(time, along);
    Some(Impact {
        time: clamp_share(motion.epoch + time).max(AT_ONCE),
        along: [0.0, along],
        normal: Vector(from_fn(|k| if k < 2 { normal[k] } else { 0.0 })),
    })
}

/// Whether an axis parts the point from the edge throughout. Rounding never flips an offset's sign.
fn stays_to_one_side(relative: &Relative<2, 2>) -> bool {
    let offsets = [relative.start, relative.end];
    (0..2).any(|axis| {
        let coordinates = || offsets.as_flattened().iter().map(|offset| offset[axis]);
        coordinates().all(|value| value > 0.0) || coordinates().all(|value| value < 0.0)
    })
}

/// The pair as seen from the edge's start. Its times are counted from `epoch`.
struct Motion {
    /// The share of the substep at which the edge is shortest.
    epoch: f64,
    /// From the edge's start to its end, at the epoch.
    edge: Vector<2>,
    /// The change in `edge` over the substep.
    stretch: Vector<2>,
    /// From the edge's start to the point, at the epoch.
    arm: Vector<2>,
    /// The change in `arm` over the substep.
    velocity: Vector<2>,
    /// The gap that counts as contact.
    tolerance: f64,
}

impl Motion {
    fn new(&Relative { start, end, tolerance, .. }: &Relative<2, 2>) -> Self {
        let edge = start[0] - start[1];
        let (stretch, velocity) = (end[0] - end[1] - edge, end[0] - start[0]);
        let epoch = clamp_share(time_of_least_length(edge, stretch));
        let (edge, arm) = (edge + stretch * epoch, start[0] + velocity * epoch);
        Self { epoch, edge, stretch, arm, velocity, tolerance }
    }

    /// The edge and the arm.
    fn at(&self, time: f64) -> (Vector<2>, Vector<2>) {
        (self.edge + self.stretch * time, self.arm + self.velocity * time)
    }

    /// The place on the segment that is nearest to the point, and the gap there.
    fn nearest(&self, time: f64) -> (f64, f64) {
        let (edge, arm) = self.at(time);
        let along = clamp_share(arm.dot(edge) / edge.length_squared());
        (along, (arm - edge * along).length())
    }

    /// The earliest nominated time at which the point is on the segment.
    fn first_contact(&self) -> Option<f64> {
        let (first, last) = (-self.epoch, 1.0 - self.epoch);
        let (a, c) = (area(self.stretch, self.velocity), area(self.edge, self.arm));
        let b = area(self.edge, self.velocity) + area(self.stretch, self.arm);
        // This form never cancels, and `c / q` is the linear root when `a` vanishes.
        let q = -0.5 * (b + (b * b - 4.0 * a * c).sqrt().copysign(b));
        let turn_over_time = (c / a).sqrt();
        let nominees = [
            // The roots.
            q / a,
            c / q,
            // The turning points of the area, and of the area over time.
            -0.5 * b / a,
            turn_over_time,
            -turn_over_time,
            // The closest approach to each vertex.
            time_of_least_length(self.arm, self.velocity),
            time_of_least_length(self.arm - self.edge, self.velocity - self.stretch),
            // The ends of the substep.
            first,
            last,
        ];
        // A time that does not exist is infinite or NaN, and so falls outside the substep.
        nominees
            .into_iter()
            .filter(|time| (first..=last).contains(time))
            .filter(|&time| self.nearest(time).1 <= self.tolerance)
            .reduce(f64::min)
    }

    /// The unit direction that opposes the point's approach to the place `along`.
    fn normal(&self, time: f64, along: f64) -> Vector<2> {
        let approach = self.velocity - self.stretch * along;
        let (length, tangent) = self.at(time).0.length_and_direction();
        if length <= self.tolerance {
            return (-approach).direction();
        }
        let left = tangent.perpendicular();
        let (forwards, leftwards) = (approach.dot(tangent), approach.dot(left));

        // The shorter the edge, the less sure its direction, and the more that counts as parallel.
        let parallel = leftwards.abs() <= self.tolerance * (1.0 + forwards.abs() / length);
        let (entrance, outwards) = if forwards > 0.0 { (0.0, -tangent) } else { (1.0, tangent) };
        let at_entrance = (along - entrance).abs() * length <= self.tolerance;
        if parallel && at_entrance && forwards.abs() > leftwards.abs() {
            return outwards;
        }

        // A graze has no speed across the edge, but its double root leaves it on the side it began.
        let comes_from_left = if leftwards.abs() > self.tolerance {
            leftwards < 0.0
        } else {
            let (edge, arm) = self.at(-self.epoch);
            area(edge, arm) >= 0.0
        };
        if comes_from_left { left } else { -left }
    }
}

/// The area of the parallelogram on two vectors, positive if the second points left of the first.
fn area(first: Vector<2>, second: Vector<2>) -> f64 {
    first.perpendicular().dot(second)
}
