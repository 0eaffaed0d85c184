//! The ghost-contact filter: which near pairs need no contact, because another pair answers for the same place.
//!
//! A joint belongs to several edges, and a side or corner to several triangles. A contact for each would
//! repeat the nearest one's, or be a kerb for whatever slides along the strand or the surface.

use sinew_core::{Closest, Pair, Substep, Vector};

/// A neighbour is nearer if it is by this share of the thickness, so that on a flat surface rounding
/// cannot have two triangles each leave a contact to the other.
const ROUNDING: f64 = 1e-4;

/// The same for the triangles beside two crossing edges. Sheets that lie on each other need some such
/// contacts, but not where one slopes away from the other.
const SLOPE: f64 = 0.1;

/// No pair on a surface is left to another once it is within this share of its thickness. In a tight
/// fold the nearer triangle may be joined to the other primitive, and so answer for nothing.
const UNANSWERED: f64 = 0.7;

#[inline(always)]
pub(super) fn is_ghost<const D: usize>(
    step: &Substep<'_, D>,
    pair: Pair,
    closest: &Closest<D>,
    thickness: f64,
) -> bool {
    if D == 3 && step.topology.faces_at.has_values() {
        closest.distance > UNANSWERED * thickness && on_surfaces(step, pair, closest, thickness)
    } else {
        on_strands(step, pair, closest)
    }
}

/// Whether the closest place is a joint that the next edge answers for.
#[inline(always)]
fn on_strands<const D: usize>(step: &Substep<'_, D>, pair: Pair, closest: &Closest<D>) -> bool {
    let [a, b, c, d] = pair.slots();
    let at_joint = |edge: [u32; 2], along: f64, outward: Vector<D>| {
        let Some([joint, own]) = end_of(edge, along) else { return false };
        let [one, other] = step.topology.flanks[joint as usize];
        let beyond = one ^ other ^ own;
        // Outside the corner both edges are closest at the joint, and the first speaks for both.
        one != other && (lead(step, joint, beyond, outward) > 0.0 || own != one)
    };
    at_joint([c, d], closest.along[1], closest.normal)
        || at_joint([a, b], closest.along[0], -closest.normal)
}

fn on_surfaces<const D: usize>(
    step: &Substep<'_, D>,
    pair: Pair,
    closest: &Closest<D>,
    thickness: f64,
) -> bool {
    let ([a, b, c, d], model, topology) = (pair.slots(), step.model, step.topology);
    let around = |nodes: [u32; 2]| {
        topology.faces_on(model, nodes).map(|face| model.triangles[face as usize])
    };
    let has_nearer = |nodes: [u32; 2], outward: Vector<D>, share: f64| {
        around(nodes)
            .flatten()
            .any(|corner| lead(step, nodes[0], corner, outward) > share * thickness)
    };
    if pair.has_face() {
        let weights = pair.weights(closest.along);
        let mut used = (1..4).filter(|&k| weights[k] != 0.0).map(|k| pair.slots()[k]);
        let (Some(first), last, None) = (used.next(), used.next(), used.next()) else {
            return false;
        };
        // On a side or at a corner, the first triangle there speaks for all.
        let nodes = [first, last.unwrap_or(first)];
        return around(nodes).next() != Some([b, c, d])
            || has_nearer(nodes, closest.normal, ROUNDING);
    }
    let edges = [[a, b], [c, d]];
    let is_side = edges.map(|edge| edge[0] != edge[1] && around(edge).next().is_some());
    let ends = [0, 1].map(|k| end_of(edges[k], closest.along[k]));
    let is_answered = |k: usize, outward: Vector<D>| match ends[k] {
        // Every point is tested against the triangle itself.
        _ if ends[1 - k].is_some() => true,
        None => has_nearer(edges[k], outward, SLOPE),
        Some([joint, own]) => {
            around([joint; 2]).flatten().find(|&corner| corner != joint) != Some(own)
                || has_nearer([joint; 2], outward, ROUNDING)
        }
    };
    match is_side {
        [false, false] => on_strands(step, pair, closest),
        [true, true] if ends != [None; 2] => true,
        _ => {
            (is_side[0] && is_answered(0, -closest.normal))
                || (is_side[1] && is_answered(1, closest.normal))
        }
    }
}

/// If `along` is an end of an edge: that end, and then the other.
#[inline(always)]
fn end_of([first, second]: [u32; 2], along: f64) -> Option<[u32; 2]> {
    match along {
        _ if first == second => None,
        0.0 => Some([first, second]),
        1.0 => Some([second, first]),
        _ => None,
    }
}

/// How much farther `outward` one particle is than another.
#[inline(always)]
fn lead<const D: usize>(step: &Substep<'_, D>, from: u32, to: u32, outward: Vector<D>) -> f64 {
    (step.positions[to as usize] - step.positions[from as usize]).dot(outward)
}
