//! Ray casts, by conservative advancement.
//!
//! The gap g(t) between a ray's point o + t d and a convex primitive is convex in t. So Newton's step
//!
//! ```text
//! t ← t − g / (n · d)
//! ```
//!
//! never passes the first root, and a gap that has stopped closing has none.

use super::geometry::Bounds;
use super::neighbours::Neighbours;
use super::primitive::Primitive;
use crate::{Model, Placement, Vector};

/// Most steps towards one primitive. A flat one takes two, and a ray that grazes halves its way in each.
const STEPS: usize = 64;

/// A gap below this share of the size of the coordinates is lost in their rounding.
const ROUNDING: f64 = 1e-14;

/// Where a ray first meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit<const D: usize> {
    /// The object that it hits.
    pub object: u32,
    /// The nearest particle of the edge or triangle that it hits. A plane or a sphere has none.
    pub particle: Option<u32>,
    /// Metres along the ray.
    pub distance: f64,
    /// The place, on the surface.
    pub point: Vector<D>,
    /// The unit direction out of the surface there.
    pub normal: Vector<D>,
}

impl<const D: usize> RayHit<D> {
    /// The same in `E` dimensions: z is dropped, or is 0.
    pub fn resized<const E: usize>(self) -> RayHit<E> {
        let Self { object, particle, distance, point, normal } = self;
        RayHit { object, particle, distance, point: point.resized(), normal: normal.resized() }
    }
}

pub(crate) struct Ray<const D: usize> {
    origin: Vector<D>,
    /// Of unit length.
    direction: Vector<D>,
    length: f64,
}

impl<const D: usize> Ray<D> {
    /// `None` if it is not finite or has no direction. Its length may be infinite.
    pub fn new(origin: Vector<D>, direction: Vector<D>, length: f64) -> Option<Self> {
        let direction = direction / direction.0.iter().fold(0.0, |most: f64, x| most.max(x.abs()));
        (origin.is_finite() && direction.is_finite() && length >= 0.0).then(|| Self {
            origin,
            direction: direction.direction(),
            length,
        })
    }

    /// The first hit. A tie goes to the earlier primitive, whatever the age of the `lists`.
    pub fn cast(
        &self,
        model: &Model<D>,
        at: Placement<'_, D>,
        lists: &Neighbours<D>,
    ) -> Option<RayHit<D>> {
        let hit = |primitive: Primitive| Some((self.meet(model, at, primitive)?, primitive));
        let hits = lists.search(|bounds| self.crosses(bounds)).filter_map(hit);
        let ((distance, normal), primitive) =
            hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0).then(a.1.cmp(&b.1)))?;
        let (nodes, point) = (primitive.nodes(model), self.origin + self.direction * distance);
        let away = |node: u32| (at.at(node) - point).length_squared();
        let particles =
            nodes.iter().copied().filter(|&node| (node as usize) < model.particle_count());
        let particle = particles.min_by(|&a, &b| away(a).total_cmp(&away(b)));
        Some(RayHit { object: model.object_of(nodes[0]), particle, distance, point, normal })
    }

    /// The slab test. A ray that lies in a slab's face gives NaN there, which `max` and `min` pass over.
    fn crosses(&self, bounds: &Bounds<D>) -> bool {
        let (mut enters, mut leaves) = (0.0, self.length);
        for k in 0..D {
            let [low, high] = [bounds.low, bounds.high]
                .map(|side| (side[k] - self.origin[k]) / self.direction[k]);
            let (near, far) =
                if self.direction[k].is_sign_negative() { (high, low) } else { (low, high) };
            (enters, leaves) = (near.max(enters), far.min(leaves));
        }
        enters <= leaves
    }

    /// The distance and the normal at which it meets a primitive that it starts outside.
    fn meet(
        &self,
        model: &Model<D>,
        at: Placement<'_, D>,
        primitive: Primitive,
    ) -> Option<(f64, Vector<D>)> {
        let radius = primitive.radius(model);
        let size = self.origin.length() + at.at(primitive.nodes(model)[0]).length();
        let (mut distance, mut approach) = (0.0, None);
        for _ in 0..STEPS {
            let closest = primitive.closest_to(model, at, self.origin + self.direction * distance);
            let (gap, noise) = (closest.distance - radius, ROUNDING * (size + distance));
            if gap <= noise {
                // A thing of no thickness has no direction from a point that is on it.
                let has_side = closest.distance.abs() > 1e3 * noise;
                return approach
                    .map(|last| (distance, if has_side { closest.normal } else { last }));
            }
            let closing = -closest.normal.dot(self.direction);
            (distance, approach) = (distance + gap / closing, Some(closest.normal));
            if !(closing > 0.0 && distance <= self.length) {
                return None;
            }
        }
        None
    }
}
