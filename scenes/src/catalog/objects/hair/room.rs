//! The room that is left for another strand, among those that have grown and the faces that they grow from.

use std::collections::BTreeMap;

use sinew_core::{Bounds, Tree, piercing, point_triangle, segment_segment};

type Vector = sinew_core::Vector<3>;

pub(super) struct Room {
    faces: Vec<[Vector; 3]>,
    tree: Tree<3>,
    /// How far a strand keeps from another, and from a face.
    gaps: [f64; 2],
    /// The width of a cell. Two segments that are too close have their middles in cells that touch.
    cell: f64,
    segments: BTreeMap<[i64; 3], Vec<[Vector; 2]>>,
}

impl Room {
    /// For strands of one `radius`, with segments of one `length`, on faces of the `other`.
    pub fn new(
        vertices: &[Vector],
        faces: &[[u32; 3]],
        [radius, other]: [f64; 2],
        length: f64,
    ) -> Self {
        let faces =
            Vec::from_iter(faces.iter().map(|face| face.map(|corner| vertices[corner as usize])));
        let (tree, gaps) = (
            Tree::around(faces.iter().copied()),
            [2.0 * radius, (radius + other).min(other + 0.25 * length)],
        );
        Self { faces, tree, gaps, cell: length + gaps[0], segments: BTreeMap::new() }
    }

    fn cell_of(&self, [a, b]: [Vector; 2]) -> [i64; 3] {
        a.lerp(b, 0.5).0.map(|it| (it / self.cell).floor().clamp(-1e18, 1e18) as i64)
    }

    fn meets_strand(&self, ends: [Vector; 2]) -> bool {
        let [x, y, z] = self.cell_of(ends);
        let columns = (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| (x, y)));
        let mut near = columns
            .flat_map(|(x, y)| self.segments.range([x, y, z - 1]..=[x, y, z + 1]))
            .flat_map(|it| it.1);
        near.any(|&other| segment_segment(ends, other).distance < self.gaps[0])
    }

    fn meets_face(&self, ends: [Vector; 2]) -> bool {
        let gap = self.gaps[1];
        self.tree
            .overlapping(Bounds::around(ends).grown(gap))
            .map(|it| self.faces[it as usize])
            .any(|face @ [a, b, c]| {
                piercing(ends, face, 0.0).is_some()
                    || point_triangle(ends[1], face).distance < gap
                    || [[a, b], [b, c], [c, a]]
                        .into_iter()
                        .any(|side| segment_segment(ends, side).distance < gap)
            })
    }

    /// Takes the room for a strand through these `points`, if it is there. Its first segment may be in the faces.
    pub fn take(&mut self, points: &[Vector]) -> bool {
        let segments = points.windows(2).map(|it| [it[0], it[1]]);
        let is_clear = segments
            .clone()
            .enumerate()
            .all(|(k, ends)| !self.meets_strand(ends) && (k == 0 || !self.meets_face(ends)));
        for ends in segments.filter(|_| is_clear) {
            self.segments.entry(self.cell_of(ends)).or_default().push(ends);
        }
        is_clear
    }
}
