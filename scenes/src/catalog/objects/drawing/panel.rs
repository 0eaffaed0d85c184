//! Fills closed outlines with even triangles: a constrained Delaunay triangulation (Chew 1989) of them and a lattice inside.

use std::collections::BTreeSet;

use sinew_core::{Bounds, Tree, Vector, segment_segment};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// A point of the lattice keeps this share of the spacing from the outlines.
const MARGIN: f64 = 0.55;

/// The distance between rows of equilateral triangles, over their side.
pub(super) const ROW: f64 = 0.866_025_403_784_438_6;

/// Adds inner points to the `points` of some outlines, and returns the triangles, anticlockwise. What an even number of outlines
/// surround is a hole. An error is a place where they cross or touch.
pub(super) fn fill(
    points: &mut Vec<Vector<2>>,
    sides: &[[u32; 2]],
    spacing: f64,
) -> Result<Vec<[u32; 3]>, Vector<2>> {
    let lines = Vec::from_iter(sides.iter().map(|side| side.map(|end| points[end as usize])));
    let (tree, bounds) =
        (Tree::around(lines.iter().copied()), Bounds::around(points.iter().copied()));
    // Where the outlines pass a height, from left to right.
    let passes = |y: f64| {
        let across =
            Bounds { low: Vector([f64::NEG_INFINITY, y]), high: Vector([f64::INFINITY, y]) };
        let met = tree
            .overlapping(across)
            .map(|it| lines[it as usize])
            .filter(|[a, b]| (a[1] > y) != (b[1] > y));
        let mut places = Vec::from_iter(met.map(|[a, b]| a.lerp(b, (y - a[1]) / (b[1] - a[1]))[0]));
        places.sort_by(f64::total_cmp);
        places
    };
    let is_clear = |point: &Vector<2>| {
        let mut near = tree.overlapping(Bounds::at(*point).grown(MARGIN * spacing));
        near.all(|it| segment_segment([*point; 2], lines[it as usize]).distance > MARGIN * spacing)
    };
    let (centre, step) = (bounds.centre(), ROW * spacing);
    let rows = ((bounds.high[1] - centre[1]) / step) as i64;
    for row in -rows..=rows {
        let (y, shift) =
            (centre[1] + row as f64 * step, centre[0] + 0.5 * spacing * row.rem_euclid(2) as f64);
        for run in passes(y).as_chunks::<2>().0 {
            let [first, last] = run.map(|x| ((x - shift) / spacing).ceil() as i64);
            points.extend(
                (first..last)
                    .map(|column| Vector([shift + column as f64 * spacing, y]))
                    .filter(is_clear),
            );
        }
    }

    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut handles = Vec::with_capacity(points.len());
    for (index, &point) in points.iter().enumerate() {
        let handle = mesh.insert(spade::mitigate_underflow(Point2::new(point[0], point[1])));
        handles.push(handle.ok().filter(|it| it.index() == index).ok_or(point)?);
    }
    for (side, line) in sides.iter().zip(&lines) {
        let [a, b] = side.map(|end| handles[end as usize]);
        if mesh.try_add_constraint(a, b).len() != 1 {
            return Err(line[0]);
        }
    }
    // From the outside in, each outline that is passed changes what is kept.
    let (mut seen, mut triangles) = (BTreeSet::new(), Vec::new());
    let mut waiting = Vec::from_iter(mesh.convex_hull().map(|edge| (edge.rev(), false)));
    while let Some((edge, was_inside)) = waiting.pop() {
        let Some(face) = edge.face().as_inner().filter(|it| seen.insert(it.fix().index())) else {
            continue;
        };
        let is_inside = was_inside != edge.as_undirected().is_constraint_edge();
        triangles.extend(is_inside.then(|| face.vertices().map(|it| it.fix().index() as u32)));
        waiting.extend(face.adjacent_edges().map(|it| (it.rev(), is_inside)));
    }
    triangles.sort_by_key(|it| it.iter().min().copied());
    Ok(triangles)
}
