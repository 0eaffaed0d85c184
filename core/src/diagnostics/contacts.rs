//! Where things touch, and how hard.

use std::collections::BTreeMap;

use super::figures::touches;
use crate::collision::neighbours::Scope;
use crate::{Executor, Model, Nearby, Pair, State, Topology, Vector};

/// Two primitives that touch, or that have just pressed on each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<const D: usize> {
    /// The object of each.
    pub objects: [u32; 2],
    /// The two.
    pub pair: Pair,
    /// The place, on the surface of the first.
    pub point: Vector<D>,
    /// The unit direction from the second to the first.
    pub normal: Vector<D>,
    /// Metres between their surfaces. It is below 0 where they are pressed into each other.
    pub gap: f64,
    /// Newtons on the first in the last substep, friction included. What sleeps keeps its last.
    pub force: Vector<D>,
}

impl<const D: usize> Contact<D> {
    /// The same in `E` dimensions: z is dropped, or is 0.
    pub fn resized<const E: usize>(self) -> Contact<E> {
        let Self { objects, pair, gap, .. } = self;
        let [point, normal, force] = [self.point, self.normal, self.force].map(Vector::resized);
        Contact { objects, pair, point, normal, gap, force }
    }
}

/// Every contact, in order of pair. `nearby` is at rest in `state`.
pub(crate) fn contacts<const D: usize>(
    exec: &Executor,
    model: &Model<D>,
    topology: &Topology,
    state: &State<D>,
    nearby: &Nearby<'_, D>,
) -> Vec<Contact<D>> {
    let at = nearby.motion.start;
    let note = |found: &mut Vec<_>, pair: Pair| {
        let touches = touches(model, topology, pair, at.closest(pair).distance);
        found.extend(touches.then_some((pair, Vector::ZERO)));
    };
    let mut forces = BTreeMap::from_iter(nearby.lists.scan(exec, Scope::All, note).concat());
    for contact in &state.warm.contacts {
        *forces.entry(contact.pair).or_default() += contact.force;
    }
    let contact = |(pair, force): (Pair, Vector<D>)| {
        let ([a, ..], closest) = (pair.slots(), at.closest(pair));
        let depth = at.solid(a) + model.radius_of(a).min(closest.distance);
        let point = pair.at_places(closest.along, |node| at.at(node))[0] - closest.normal * depth;
        let (normal, gap) = (closest.normal, closest.distance - model.thickness(pair));
        Contact { objects: model.objects(pair), pair, point, normal, gap, force }
    };
    forces.into_iter().map(contact).collect()
}
