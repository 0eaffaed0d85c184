//! From the polygons of a file to triangles and segments that a world can take.
//!
//! Vertices are welded on a uniform grid. Afterwards no two points are closer than a link may be short,
//! every point is used, no triangle is flat, and nothing is there twice. A closed surface stays closed.

use std::collections::{BTreeMap, BTreeSet};

use sinew_core::Vector;
use sinew_core::limits::MIN_LENGTH;

use super::backs;
use super::polygon::{fan, is_flat, triangulate};
use crate::Skin;
use crate::import::{Mesh, Tally};

/// Vertices closer than this, in metres, are one. Two sides of a seam often differ by rounding, and
/// what is left is still above the least length after it has been moved.
const WELD_DISTANCE: f64 = 2.0 * MIN_LENGTH;

/// The width, in metres, of the cells in which vertices look for each other. A wider cell holds
/// more of them, and with a narrower one each looks in more cells.
const CELL: f64 = 4.0 * WELD_DISTANCE;

#[derive(Clone, Debug, Default)]
pub(super) struct Welded {
    pub points: Vec<Vector<3>>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, the direction of its texture's u axis, or zero.
    pub grains: Vec<Vector<3>>,
    /// Those that are not also the side of a triangle.
    pub segments: Vec<[u32; 2]>,
    /// The point that each vertex of the file has become, if anything uses it.
    pub particles: Vec<Option<u32>>,
    pub skin: Skin,
    pub warnings: Vec<String>,
}

/// A triangle, and the index of the face that it is part of.
type Facet = ([u32; 3], u32);

impl Welded {
    /// `positions` are those of the mesh's vertices, in metres and within the world. Two are one only if their `courses` are too.
    /// Only the faces and segments that are `chosen` are taken.
    pub fn new(
        mesh: &Mesh,
        [positions, courses]: [&[Vector<3>]; 2],
        chosen: &[bool],
        is_solid: bool,
    ) -> Self {
        let (points, point_of) = merge(positions, courses);
        let (mut degenerate, mut crossed) = (Tally::default(), Tally::default());
        let (mut facets, mut flat, mut known) = (Vec::new(), Vec::new(), BTreeSet::new());
        for (index, (face, range)) in (0..).zip(mesh.faces_with_corners()) {
            let vertices = &mesh.corners[range];
            let corners = ring(vertices.iter().map(|&vertex| point_of[vertex as usize]));
            if chosen[index as usize] && known.insert(canonical(&corners)) {
                let triangles = triangulate(&corners, &points).unwrap_or_else(|| {
                    crossed.add(face.line);
                    fan(&corners).collect()
                });
                for triangle in triangles {
                    let list = if is_flat(triangle, &points) { &mut flat } else { &mut facets };
                    list.push((triangle, index));
                }
            }
        }
        let mut facets = mend(facets, &flat, &points);
        let mut known = BTreeSet::new();
        facets.retain(|&(mut triangle, _)| {
            triangle.sort_unstable();
            known.insert((triangle[0], triangle[1], triangle[2]))
        });
        let triangles = Vec::from_iter(facets.iter().map(|&(triangle, _)| triangle));
        let mut is_back = backs::find(&triangles, &points, is_solid).into_iter();
        facets.retain(|_| is_back.next() == Some(false));

        let (mut skin, mut is_kept) = (Skin::default(), vec![false; mesh.faces.len()]);
        facets.iter().for_each(|&(_, face)| is_kept[face as usize] = true);
        for (((face, range), is_kept), &is_chosen) in
            mesh.faces_with_corners().zip(is_kept).zip(chosen)
        {
            if is_kept {
                skin.polygon_sizes.push(face.size);
                skin.corners.extend(&mesh.corners[range.clone()]);
                skin.uvs.extend(mesh.uvs.get(range).into_iter().flatten());
            } else if is_chosen {
                degenerate.add(face.line);
            }
        }

        let mut known = BTreeSet::new();
        if !mesh.segments.is_empty() {
            known.extend(facets.iter().flat_map(|&(triangle, _)| sides(triangle)));
        }
        let segments = mesh.segments.iter().zip(&chosen[mesh.faces.len()..]).filter(|it| *it.1);
        let segments = segments.map(|(ends, _)| ends.map(|end| point_of[end as usize]));
        let segments = segments.filter(|&[a, b]| a != b && known.insert([a.min(b), a.max(b)]));

        skin.particles = point_of.clone();
        skin.colours.clone_from(&mesh.colours);
        let source = |&(_, face): &Facet| [face + 1, mesh.faces[face as usize].line];
        skin.sources = facets.iter().map(source).collect();
        let warnings = [
            degenerate.warning("dropped", ["degenerate face", "degenerate faces"]),
            crossed.warning(
                "guessed at the inside of",
                ["face that crosses itself", "faces that cross themselves"],
            ),
        ];
        let (segments, warnings) = (segments.collect(), warnings.into_iter().flatten().collect());
        let grains = grains(mesh, positions);
        let grains = facets.iter().map(|&(_, face)| grains[face as usize]).collect();
        let triangles = facets.into_iter().map(|(triangle, _)| triangle).collect();
        Self { points, triangles, grains, segments, particles: Vec::new(), skin, warnings }
            .without_loose_points()
    }

    fn without_loose_points(mut self) -> Self {
        let mut is_used = vec![false; self.points.len()];
        for &point in self.triangles.as_flattened().iter().chain(self.segments.as_flattened()) {
            is_used[point as usize] = true;
        }
        let (mut numbers, mut kept) = (vec![0; self.points.len()], Vec::new());
        for point in (0..self.points.len()).filter(|&point| is_used[point]) {
            numbers[point] = kept.len() as u32;
            kept.push(self.points[point]);
        }
        let own = |&point: &u32| is_used[point as usize].then(|| numbers[point as usize]);
        self.particles = self.skin.particles.iter().map(own).collect();
        let elements =
            self.triangles.as_flattened_mut().iter_mut().chain(self.segments.as_flattened_mut());
        for point in elements.chain(&mut self.skin.particles) {
            *point = numbers[*point as usize];
        }
        Self { points: kept, ..self }
    }
}

/// The direction on each face along which its texture's v stays the same: ∮ v dx, by Stokes' theorem.
fn grains(mesh: &Mesh, positions: &[Vector<3>]) -> Vec<Vector<3>> {
    let grain = |(_, range): (_, std::ops::Range<usize>)| {
        let (corners, uvs) =
            (&mesh.corners[range.clone()], mesh.uvs.get(range).unwrap_or_default());
        let v = |k: usize| f64::from(uvs[k % uvs.len()][1]) - f64::from(uvs[0][1]);
        let x = |k: usize| positions[corners[k % uvs.len()] as usize];
        (0..uvs.len()).fold(Vector::ZERO, |sum, k| sum + (x(k + 1) - x(k)) * (v(k) + v(k + 1)))
    };
    mesh.faces_with_corners().map(grain).collect()
}

/// Each side of a triangle, with its lower end first.
pub(super) fn sides([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)])
}

/// The distinct points in order of first appearance, and the one that each position is at.
fn merge(positions: &[Vector<3>], courses: &[Vector<3>]) -> (Vec<Vector<3>>, Vec<u32>) {
    // Rounding puts 0, where so many coordinates lie, in the middle of a cell.
    let cell = |coordinate: f64| (coordinate / CELL).round() as i64;
    let (mut firsts, mut grid) = (Vec::<usize>::new(), BTreeSet::<(i64, i64, i64, u32)>::new());
    let find = |(vertex, &course): (usize, &Vector<3>)| {
        let [xs, ys, zs] = course.0.map(|at| [cell(at - WELD_DISTANCE), cell(at + WELD_DISTANCE)]);
        let columns = (xs[0]..=xs[1]).flat_map(|x| (ys[0]..=ys[1]).map(move |y| (x, y)));
        let near =
            columns.flat_map(|(x, y)| grid.range((x, y, zs[0], 0)..=(x, y, zs[1], u32::MAX)));
        let is_same = |&point: &u32| {
            let gaps =
                [positions, courses].map(|it| (it[firsts[point as usize]] - it[vertex]).length());
            gaps.into_iter().all(|gap| gap < WELD_DISTANCE)
        };
        near.map(|&(.., point)| point).find(is_same).unwrap_or_else(|| {
            let [x, y, z] = course.0.map(cell);
            grid.insert((x, y, z, firsts.len() as u32));
            firsts.push(vertex);
            firsts.len() as u32 - 1
        })
    };
    let point_of = courses.iter().enumerate().map(find).collect();
    (firsts.into_iter().map(|vertex| positions[vertex]).collect(), point_of)
}

/// The corners of a polygon, with none the same as the one before it.
fn ring(corners: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut ring = Vec::from_iter(corners);
    ring.dedup();
    if ring.len() > 1 && ring.first() == ring.last() {
        ring.pop();
    }
    ring
}

/// The same for a polygon from any corner, either way round. A sheet is often saved with its back.
fn canonical(corners: &[u32]) -> Vec<u32> {
    let mut forwards = corners.to_vec();
    forwards.rotate_left((0..corners.len()).min_by_key(|&corner| corners[corner]).unwrap_or(0));
    let mut backwards = forwards.clone();
    backwards.get_mut(1..).into_iter().for_each(<[u32]>::reverse);
    forwards.min(backwards)
}

/// Closes the cracks that `flat` triangles leave. One joins a long side to two short ones along it,
/// so the triangle across the long side is cut in two at their common corner.
fn mend(facets: Vec<Facet>, flat: &[Facet], points: &[Vector<3>]) -> Vec<Facet> {
    let mut is_used = vec![false; points.len()];
    facets.iter().flat_map(|facet| facet.0).for_each(|corner| is_used[corner as usize] = true);
    let length = |[a, b]: [u32; 2]| (points[a as usize] - points[b as usize]).length();
    let mut middles = BTreeMap::new();
    for &(triangle, _) in flat {
        let sides = sides(triangle);
        let longest = (0..3).max_by(|&a, &b| length(sides[a]).total_cmp(&length(sides[b])));
        let crack = longest.map(|side| (sides[side], triangle[(side + 2) % 3]));
        middles.extend(crack.filter(|&(_, middle)| is_used[middle as usize]));
    }
    let (mut mended, mut waiting) = (Vec::with_capacity(facets.len()), facets);
    waiting.reverse();
    while let Some((triangle, face)) = waiting.pop() {
        let cut = |(index, side): (usize, [u32; 2])| {
            let ([a, b, c], middle) =
                ([0, 1, 2].map(|step| triangle[(index + step) % 3]), middles.remove(&side)?);
            let halves = [[middle, b, c], [a, middle, c]];
            (!halves.iter().any(|&half| is_flat(half, points))).then_some(halves)
        };
        match sides(triangle).into_iter().enumerate().find_map(cut) {
            Some(halves) => waiting.extend(halves.map(|half| (half, face))),
            None => mended.push((triangle, face)),
        }
    }
    mended
}
