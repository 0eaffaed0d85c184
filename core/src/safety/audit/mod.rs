//! The overlap audit: does any edge overlap another, or a triangle, in this frame?
//!
//! It is the check on the gate, so it shares no code with it. It reads only the model's arrays and
//! the raw coordinates, finds candidates with a tree of its own, and judges them by exact
//! predicates with no tolerance.

mod exact;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::{Executor, Model, Vector};
use tree::{Bounds, Tree};

/// What the audit found wrong with a frame.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Overlap {
    /// Two edges have a point in common that is not a particle of both.
    #[error(
        "edge {} of \"{}\" (particles {} and {}) overlaps edge {} of \"{}\" (particles {} and {})",
        edges[0], names[0], particles[0][0], particles[0][1],
        edges[1], names[1], particles[1][0], particles[1][1]
    )]
    #[non_exhaustive]
    Edges {
        /// Their indices in the model's edges, the lower first.
        edges: [u32; 2],
        /// The two particles of each.
        particles: [[u32; 2]; 2],
        /// The name of each one's object.
        names: [String; 2],
    },
    /// An edge and a triangle have a point in common that is not a particle of both.
    #[error(
        "edge {edge} of \"{}\" (particles {} and {}) passes through triangle {triangle} of \"{}\" (particles {}, {} and {})",
        names[0], ends[0], ends[1], names[1], corners[0], corners[1], corners[2]
    )]
    #[non_exhaustive]
    Face {
        /// Its index in the model's edges.
        edge: u32,
        /// Its index in the model's triangles.
        triangle: u32,
        /// The edge's particles.
        ends: [u32; 2],
        /// The triangle's particles.
        corners: [u32; 3],
        /// The names of the edge's object and of the triangle's.
        names: [String; 2],
    },
    /// A position is not a number, or is so large that the frame cannot be judged.
    #[error(
        "particle {particle} of \"{name}\" has a position that is not a number or is out of range"
    )]
    #[non_exhaustive]
    Unmeasurable {
        /// The particle's index in the world.
        particle: u32,
        /// The name of its object.
        name: String,
    },
}

/// Checks that no two of the model's edges overlap when its particles are at `positions`, and in 3D
/// that no edge meets a triangle.
///
/// Edges are their centre lines, and touching counts. Two edges that share a particle overlap only
/// when one folds back exactly onto the other, and in 3D not if a third closes the triangle, which has then only gone flat. Fixed geometry may cross itself, and so may a group
/// that one script moves rigidly, an animated collider with all else that is fixed, a rigid body, and what a joint exempts. The same input always gives the same pair.
///
/// # Panics
///
/// If `positions` does not have one entry for each of the model's particles.
#[inline(never)]
pub fn find_overlap<const D: usize>(
    model: &Model<D>,
    positions: &[Vector<D>],
) -> Result<(), Overlap> {
    find_overlap_on(&Executor::serial(), model, positions)
}

/// The same on these threads.
#[inline(never)]
pub(crate) fn find_overlap_on<const D: usize>(
    exec: &Executor,
    model: &Model<D>,
    positions: &[Vector<D>],
) -> Result<(), Overlap> {
    assert_eq!(positions.len(), model.object.len(), "the positions belong to another model");
    let name_of = |particle: u32| model.names[model.object[particle as usize] as usize].clone();

    let mut points = Vec::with_capacity(positions.len());
    for (particle, position) in (0..).zip(positions) {
        let unmeasurable = || Overlap::Unmeasurable { particle, name: name_of(particle) };
        points.push(exact::in_range(position.0).ok_or_else(unmeasurable)?);
    }

    let around =
        |ends: &[u32; 2]| Bounds::between(points[ends[0] as usize], points[ends[1] as usize]);
    let lines = Vec::from_iter(model.edges.live());
    let faces = Vec::from_iter(model.triangles.live().filter(|_| D == 3));
    let boxes = (lines.iter().map(|(_, ends)| around(ends)))
        .chain(faces.iter().map(|&(_, &[a, b, c])| around(&[a, b]).join(around(&[b, c]))));
    let joined = OnceLock::new();
    let is_triangle = |[first, second]: [[u32; 2]; 2]| {
        let far =
            |own: [u32; 2], other: [u32; 2]| own.into_iter().filter(move |it| !other.contains(it));
        let ends = Vec::from_iter(far(first, second).chain(far(second, first)));
        let all = || BTreeSet::from_iter(lines.iter().flat_map(|&(_, &[a, b])| [[a, b], [b, a]]));
        D == 3 && matches!(ends[..], [a, b] if joined.get_or_init(all).contains(&[a, b]))
    };
    // Triangles are numbered after the edges. Two that meet have a side of one in the other.
    let judge = |[first, second]: [u32; 2]| {
        let &(edge, &ends) = lines.get(first as usize)?;
        let names = |other: u32| [ends[0], other].map(name_of);
        match (second as usize).checked_sub(lines.len()) {
            None => {
                let (other, &others) = lines[second as usize];
                let (edges, particles) = ([edge, other], [ends, others]);
                (!may_meet(model, ends, &others)
                    && overlap(&points, particles)
                    && !is_triangle(particles))
                .then(|| Overlap::Edges { edges, particles, names: names(others[0]) })
            }
            Some(place) => {
                let (triangle, &corners) = faces[place];
                (!may_meet(model, ends, &corners) && enters(&points, ends, corners)).then(|| {
                    Overlap::Face { edge, triangle, ends, corners, names: names(corners[0]) }
                })
            }
        }
    };
    Tree::new(exec, boxes)
        .find_pair(exec, |pair| judge(pair).is_some())
        .and_then(judge)
        .map_or(Ok(()), Err)
}

/// Whether two things are parts of one body that keeps its shape, or a joint exempts them.
fn may_meet<const D: usize>(model: &Model<D>, ends: [u32; 2], others: &[u32]) -> bool {
    let (objects, exempt) =
        ([ends[0], others[0]].map(|i| model.object[i as usize]), &model.exemptions);
    let is_tied =
        |&end: &u32| others.iter().any(|&other| exempt.nodes.binary_search(&[end, other]).is_ok());
    move_as_one(model, ends, others)
        || (objects[0] == objects[1] && model.rigid_of(objects[0]).is_some())
        || exempt.objects.binary_search(&objects).is_ok()
        || ends.iter().any(is_tied)
}

/// Whether all the particles are fixed, or all follow the same script. If one is animated, they must all be scenery.
fn move_as_one<const D: usize>(model: &Model<D>, ends: [u32; 2], others: &[u32]) -> bool {
    let all = || ends.iter().chain(others).map(|&particle| particle as usize);
    let is_animated = |i: usize| {
        model.kinematics.get(model.kinematic[i] as usize).is_some_and(|it| it.deformation.is_some())
    };
    all().all(|i| model.pinned[i])
        && match all().any(is_animated) {
            true => all().all(|i| model.is_scenery[model.object[i] as usize]),
            false => all().all(|i| model.kinematic[i] == model.kinematic[ends[0] as usize]),
        }
}

/// An edge from a corner can enter its triangle only by lying in it.
fn enters<const D: usize>(points: &[[f64; D]], [a, b]: [u32; 2], corners: [u32; 3]) -> bool {
    let at = |particle: u32| points[particle as usize];
    let outside = match (corners.contains(&a), corners.contains(&b)) {
        (true, true) => return false,
        (true, false) => [b, b],
        (false, true) => [a, a],
        (false, false) => [a, b],
    };
    exact::enters_triangle(outside.map(at), corners.map(at))
}

fn overlap<const D: usize>(points: &[[f64; D]], [first, second]: [[u32; 2]; 2]) -> bool {
    let at = |particle: u32| points[particle as usize];
    for i in 0..2 {
        if let Some(j) = second.iter().position(|&particle| particle == first[i]) {
            return exact::folds_back(at(first[i]), at(first[1 - i]), at(second[1 - j]));
        }
    }
    exact::segments_meet(first.map(at), second.map(at))
}
