//! Cuts a polygon in space into triangles that cover it and use every corner.
//!
//! A corner that was skipped for lying on a straight side would open a crack to the face next door.
//! Past four corners it is a constrained Delaunay triangulation (Chew 1989) in the plane of Newell's
//! normal, since slivers make stiff springs.

use std::collections::{BTreeMap, BTreeSet};

use sinew_core::Vector;
use sinew_core::limits::MIN_LENGTH;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// Whether a triangle is too thin to have a direction that it faces.
pub(super) fn is_flat(triangle: [u32; 3], points: &[Vector<3>]) -> bool {
    let [a, b, c] = triangle.map(|corner| points[corner as usize]);
    let longest = [b - a, c - b, a - c].map(Vector::length).into_iter().fold(0.0, f64::max);
    (b - a).cross(c - a).length() <= MIN_LENGTH * longest
}

/// Triangles that turn as the polygon does, or `None` if its outline crosses itself.
pub(super) fn triangulate(corners: &[u32], points: &[Vector<3>]) -> Option<Vec<[u32; 3]>> {
    let normal = |[a, b, c]: [u32; 3]| {
        let origin = points[a as usize];
        (points[b as usize] - origin).cross(points[c as usize] - origin)
    };
    if corners.len() <= 3 || fan(corners).all(|triangle| is_flat(triangle, points)) {
        return Some(fan(corners).collect());
    }
    let facing = fan(corners).map(normal).fold(Vector::ZERO, |sum, normal| sum + normal);
    if let [a, b, c, d] = *corners {
        let span = |from: u32, to: u32| (points[from as usize] - points[to as usize]).length();
        let mut cuts = [[[a, b, c], [a, c, d]], [[a, b, d], [b, c, d]]];
        if span(b, d) < span(a, c) {
            cuts.reverse();
        }
        let is_valid = |&half: &[u32; 3]| !is_flat(half, points) && normal(half).dot(facing) > 0.0;
        if let Some(cut) = cuts.into_iter().find(|cut| cut.iter().all(is_valid)) {
            return Some(cut.into());
        }
    }
    delaunay(corners, points, facing)
}

/// The triangles from the first corner to each side.
pub(super) fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(2).skip(1).map(|side| [corners[0], side[0], side[1]])
}

fn delaunay(corners: &[u32], points: &[Vector<3>], facing: Vector<3>) -> Option<Vec<[u32; 3]>> {
    if facing.length() <= MIN_LENGTH * MIN_LENGTH {
        return None;
    }
    let ([_, axes @ ..], origin) = (facing.direction().basis(), points[corners[0] as usize]);
    let distinct = Vec::from_iter(BTreeSet::from_iter(corners.iter().copied()));
    let flattened = distinct.iter().map(|&corner| {
        let [x, y] = axes.map(|axis| axis.dot(points[corner as usize] - origin));
        spade::mitigate_underflow(Point2::new(x, y))
    });

    // A hole is joined to the rim by a side that is walked both ways, and bounds nothing.
    let local = BTreeMap::from_iter(distinct.iter().copied().zip(0..));
    let mut sides = BTreeSet::<[usize; 2]>::new();
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let side = [local[from.min(to)], local[from.max(to)]];
        if !sides.insert(side) {
            sides.remove(&side);
        }
    }
    let mut is_crossed = false;
    let (vertices, sides) = (flattened.collect(), sides.into_iter().collect());
    let mesh =
        ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(vertices, sides, |_| {
            is_crossed = true
        });
    let mesh = mesh.ok().filter(|mesh| !is_crossed && mesh.num_vertices() == distinct.len())?;

    // Each side that is crossed on the way in from the hull leads into the polygon or out of it.
    let mut ahead = Vec::from_iter(mesh.convex_hull().map(|edge| (edge.rev(), false)));
    let (mut is_reached, mut triangles) = (vec![false; mesh.num_all_faces()], Vec::new());
    while let Some((edge, was_inside)) = ahead.pop() {
        let Some(face) = edge.face().as_inner() else { continue };
        if std::mem::replace(&mut is_reached[face.fix().index()], true) {
            continue;
        }
        let is_inside = was_inside != edge.is_constraint_edge();
        ahead.extend(face.adjacent_edges().map(|edge| (edge.rev(), is_inside)));
        if is_inside {
            triangles.push(face.vertices().map(|vertex| distinct[vertex.fix().index()]));
        }
    }
    // The order in which the library keeps them is no part of a run's bits.
    for triangle in &mut triangles {
        let least = (0..3).min_by_key(|&corner| triangle[corner]).unwrap_or(0);
        triangle.rotate_left(least);
    }
    triangles.sort_unstable();
    Some(triangles)
}
