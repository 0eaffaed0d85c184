//! The overlap audit: does any pair of edges overlap in this frame?
//!
//! It is the check on the gate, so it shares no code with it. It reads only the model's arrays and
//! the raw coordinates, finds candidates with a tree of its own, and judges them by exact
//! predicates with no tolerance.

mod exact;
#[cfg(test)]
mod tests;
mod tree;

use crate::{Model, Vector};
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

/// Checks that no two of the model's edges overlap when its particles are at `positions`.
///
/// Edges are their centre lines, and touching counts. Two edges that share a particle overlap only
/// when one folds back exactly onto the other. Fixed geometry may cross itself, and so may a group
/// that one script moves rigidly. The same input always gives the same pair.
///
/// # Panics
///
/// If `positions` does not have one entry for each of the model's particles.
pub fn find_overlap<const D: usize>(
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
    let ends_of = |pair: [u32; 2]| pair.map(|edge| model.edges[edge as usize]);
    let found = Tree::new(model.edges.iter().map(around)).find_pair(|pair| {
        let ends = ends_of(pair);
        !move_as_one(model, ends) && overlap(&points, ends)
    });
    found.map_or(Ok(()), |edges| {
        let particles = ends_of(edges);
        Err(Overlap::Edges { edges, particles, names: particles.map(|ends| name_of(ends[0])) })
    })
}

/// Whether all four particles are fixed, or all follow the same script.
fn move_as_one<const D: usize>(model: &Model<D>, edges: [[u32; 2]; 2]) -> bool {
    let rig = model.rig[edges[0][0] as usize];
    let follows =
        |&particle: &u32| model.pinned[particle as usize] && model.rig[particle as usize] == rig;
    edges.as_flattened().iter().all(follows)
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
