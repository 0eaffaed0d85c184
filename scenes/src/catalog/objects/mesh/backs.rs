//! Finds the back of a double-sided sheet, where it is cut into other triangles than its front.
//!
//! The triangles are joined into patches across each side that has just two of them and is not folded
//! shut. A quad, or any polygon, of the front is then one patch and its back is another, with the
//! same rim and the same corners.

use std::collections::BTreeSet;

use sinew_core::{UnionFind, Vector};

use super::weld::sides;

/// The cosine of the angle, 45°, under which two faces on one side are a front and a back. At the rim
/// of a quad that is warped by 60° they are at about that.
const FOLDED: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// Whether each triangle is in a patch that repeats an earlier one. No two triangles may be the same.
///
/// A warped quad with its back is also a thin tetrahedron. Where that stands alone, `is_solid` decides.
pub(super) fn find(triangles: &[[u32; 3]], points: &[Vector<3>], is_solid: bool) -> Vec<bool> {
    let own_sides = |(index, &triangle)| sides(triangle).map(|side| (side, index));
    let mut uses = Vec::<([u32; 2], u32)>::from_iter((0..).zip(triangles).flat_map(own_sides));
    uses.sort_unstable_by_key(|&([a, b], index)| (a, b, index));
    let is_folded = |[a, b]: [u32; 2], pair: [u32; 2]| {
        let origin = points[a as usize];
        let along = (points[b as usize] - origin).direction();
        let [first, second] = pair.map(|index| {
            let tip = triangles[index as usize].into_iter().find(|&tip| tip != a && tip != b);
            (points[tip.unwrap_or(a) as usize] - origin).across(along).direction()
        });
        first.dot(second) > FOLDED
    };

    // A patch goes by its first triangle.
    let mut joined = UnionFind::new(triangles.len());
    let mut rims = Vec::new();
    for sharing in uses.chunk_by(|a, b| a.0 == b.0) {
        match *sharing {
            [(side, a), (_, b)] if !is_folded(side, [a, b]) => joined.join(a, b),
            _ => rims.extend(sharing.iter().map(|&(side, index)| (index, side, sharing.len()))),
        }
    }
    let patches = Vec::from_iter((0..triangles.len() as u32).map(|index| joined.find(index)));
    rims.iter_mut().for_each(|(index, ..)| *index = patches[*index as usize]);
    rims.sort_unstable();
    let corners = patches.iter().zip(triangles).flat_map(|(&patch, own)| own.map(|at| (patch, at)));
    let mut corners = Vec::from_iter(corners);
    corners.sort_unstable();
    corners.dedup();

    let (mut known, mut is_back) = (BTreeSet::new(), vec![false; triangles.len()]);
    for rim in rims.chunk_by(|a, b| a.0 == b.0) {
        let (patch, sharing) = (rim[0].0, || rim.iter().map(|&(.., sharing)| sharing));
        if sharing().any(|count| count == 1) || is_solid && sharing().all(|count| count == 2) {
            continue;
        }
        let [start, end] = [patch, patch + 1].map(|to| corners.partition_point(|own| own.0 < to));
        let rim = Vec::from_iter(rim.iter().map(|&(_, side, _)| side));
        let corners = Vec::from_iter(corners[start..end].iter().map(|&(_, corner)| corner));
        is_back[patch as usize] = !known.insert((rim, corners));
    }
    patches.into_iter().map(|patch| is_back[patch as usize]).collect()
}
