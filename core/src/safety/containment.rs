//! Nothing enters a world inside a rigid body, where it would cross nothing and never get out.
//!
//! A point is inside a closed surface if a ray from it along x passes through that an odd number of times.

use crate::collision::geometry::{Bounds, Tree};
use crate::collision::primitive::Primitive;
use crate::model::rigid::RigidBody;
use crate::{Model, Placement, Refusal, RefusalKind, Vector};

/// What is within this share of the radius of a ball or a capsule is inside it.
const INSIDE: f64 = 1.0 - 1e-6;

/// Refuses the first of the `new` points that is inside a body which no joint joins it to.
pub(super) fn check<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    new: &[Primitive],
) -> Result<(), Refusal> {
    if model.rigids.is_empty() {
        return Ok(());
    }
    let points = new.iter().filter(|it| matches!(it, Primitive::Point(_)) && !it.is_plane(model));
    let points = Vec::from_iter(points.map(|it| it.nodes(model)[0]));
    let tree = Tree::new(&Vec::from_iter(points.iter().map(|&node| Bounds::at(at.at(node)))));
    for body in model.rigids.iter().filter(|body| !model.is_removed(body.particles.start)) {
        let first = body.particles.start;
        let is_stranger = |&node: &u32| {
            let objects = [model.object_of(node), body.object];
            objects[0] != objects[1]
                && model.exemptions.joined.binary_search(&objects).is_err()
                && !model.are_inert(&[first, node])
        };
        let bounds = Bounds::around(body.particles.clone().map(|i| at.at(i)));
        let near = tree.overlapping(bounds.grown(model.radius[first as usize]));
        let near = Vec::from_iter(near.map(|index| points[index as usize]).filter(is_stranger));
        if near.is_empty() {
            continue;
        }
        let contains = interior(model, at, body);
        if let Some(node) = near.into_iter().filter(|&node| contains(at.at(node))).min() {
            let (objects, place) = ([model.object_of(node), body.object], at.at(node));
            let [inner, outer] = objects.map(|object| &model.names[object as usize]);
            let message = format!(
                "\"{inner}\" starts inside \"{outer}\", at {place}; move it out, or join the two"
            );
            let refusal = Refusal::new(&objects, message).with_kind(RefusalKind::Crossing);
            return Err(Refusal { place: Some(place.resized().0), ..refusal });
        }
    }
    Ok(())
}

/// The test of whether a point is inside a body.
fn interior<'a, const D: usize>(
    model: &'a Model<D>,
    at: Placement<'a, D>,
    body: &'a RigidBody<D>,
) -> impl Fn(Vector<D>) -> bool + 'a {
    let mut pieces = model.primitives_of(body.object);
    let width = body.particles.len().min(D);
    pieces.retain(|it| it.nodes(model).len() == width);
    let tree = Tree::new(&Vec::from_iter(pieces.iter().map(|it| it.bounds(model, at))));
    move |point| {
        if body.particles.len() <= 2 {
            let within = |it: &Primitive| {
                it.closest_to(model, at, point).distance < INSIDE * it.radius(model)
            };
            return pieces.iter().any(within);
        }
        let mut ray = Bounds::at(point);
        ray.high[0] = f64::INFINITY;
        let is_met =
            |&index: &u32| is_ahead(pieces[index as usize].nodes(model), &|i| at.at(i) - point);
        tree.overlapping(ray).filter(is_met).count() % 2 == 1
    }
}

/// Whether the ray from the origin passes through an edge in 2D, or a face. Two that share an end or a side agree on which of
/// them has it.
fn is_ahead<const D: usize>(nodes: &[u32], at: &dyn Fn(u32) -> Vector<D>) -> bool {
    // Where a side passes y = 0, if it does.
    let crossing = |[i, j]: [u32; 2]| {
        let (a, b) = (at(i.min(j)), at(i.max(j)));
        ((a[1] > 0.0) != (b[1] > 0.0)).then(|| a.lerp(b, a[1] / (a[1] - b[1])))
    };
    let &[a, b, c] = nodes else {
        return crossing([nodes[0], nodes[1]]).is_some_and(|it| it[0] > 0.0);
    };
    let mut ends = [[a, b], [b, c], [c, a]].into_iter().filter_map(crossing);
    ends.next().zip(ends.next()).is_some_and(|(p, q)| {
        (p[D - 1] > 0.0) != (q[D - 1] > 0.0) && p.lerp(q, p[D - 1] / (p[D - 1] - q[D - 1]))[0] > 0.0
    })
}
