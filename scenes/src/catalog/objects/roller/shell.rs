//! The roller's shell: a rhombic triacontahedron, with each rhombus cut along its short diagonal.
//!
//! Its corners are those of an icosahedron and of the dual dodecahedron. A rhombus faces each way
//! along each axis, so it starts with one level.

use std::array::from_fn;

use sinew_core::Vector;

pub(super) const CORNERS: usize = 32;
pub(super) const BARS: usize = 90;

const GOLDEN: f64 = 1.618_033_988_749_895;

/// Two corners are joined if they are nearer than this, in outer radii. The longer bars are 0.65,
/// and the next distance is 1.05.
const JOINED: f64 = 0.8;

/// A shell about the origin, with an outer radius of 1.
pub(super) struct Shell {
    /// The 12 outer corners, then the 20 inner ones.
    pub corners: Vec<Vector<3>>,
    /// The 60 edges, then the 30 short diagonals.
    pub bars: Vec<[u32; 2]>,
    /// Anticlockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Shell {
    pub fn new() -> Self {
        let corners = corners();
        let at = |corner: u32| corners[corner as usize];
        let are_joined = |a: u32, b: u32| (at(a) - at(b)).length() < JOINED;
        let joined_after = |a: u32| (a + 1..CORNERS as u32).filter(move |&b| are_joined(a, b));
        let (mut bars, mut triangles) = (Vec::new(), Vec::new());
        for a in 0..CORNERS as u32 {
            for b in joined_after(a) {
                bars.push([a, b]);
                for c in joined_after(b).filter(|&c| are_joined(a, c)) {
                    let faces_out = at(a).cross(at(b)).dot(at(c)) > 0.0;
                    triangles.push(if faces_out { [a, b, c] } else { [a, c, b] });
                }
            }
        }
        Self { corners, bars, triangles }
    }
}

fn corners() -> Vec<Vector<3>> {
    // Twelve points: the corners of three like rectangles, one in each coordinate plane.
    let rectangles = |y: f64, z: f64| {
        let rectangle = [[0.0, y, z], [0.0, y, -z], [0.0, -y, z], [0.0, -y, -z]];
        (0..3).flat_map(move |turn| rectangle.map(|point| from_fn(|k| point[(k + turn) % 3])))
    };
    let cube = (0..8).map(|signs| from_fn(|k| if signs >> k & 1 == 0 { 1.0 } else { -1.0 }));
    let points = rectangles(1.0, GOLDEN).chain(rectangles(GOLDEN, 1.0 / GOLDEN)).chain(cube);
    let outer_radius = (1.0 + GOLDEN * GOLDEN).sqrt();
    points.map(|point| Vector(point) / outer_radius).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{BARS, CORNERS, Shell};

    /// Checks a series against runs of equal values, each given as its length and its value.
    #[track_caller]
    fn assert_runs(found: impl Iterator<Item = f64>, runs: &[(usize, f64)]) {
        let rounded = Vec::from_iter(found.map(|value| (value * 1e6).round() / 1e6));
        let found = Vec::from_iter(rounded.chunk_by(f64::eq).map(|run| (run.len(), run[0])));
        assert_eq!(found, runs);
    }

    #[test]
    fn corners_and_bars_have_the_measures_of_a_rhombic_triacontahedron() {
        let Shell { corners, bars, .. } = Shell::new();
        assert_eq!((corners.len(), bars.len()), (CORNERS, BARS));
        assert_runs(corners.iter().map(|corner| corner.length()), &[(12, 1.0), (20, 0.910593)]);
        let length = |&[a, b]: &[u32; 2]| (corners[a as usize] - corners[b as usize]).length();
        assert_runs(bars.iter().map(length), &[(60, 0.618034), (30, 0.649839)]);
    }

    #[test]
    fn triangles_close_the_shell_and_face_outwards() {
        let Shell { corners, bars, triangles } = Shell::new();
        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let each_way = bars.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
        assert_eq!(BTreeSet::from_iter(sides), BTreeSet::from_iter(each_way));
        let height = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| corners[corner as usize]);
            (b - a).cross(c - a).direction().dot(a)
        };
        assert_runs(triangles.iter().map(height), &[(60, 0.850651)]);
    }

    /// Gram-Schmidt on the rigidity matrix. 32 points have 90 ways to move that are not rigid.
    #[test]
    fn bars_are_independent_and_so_make_it_rigid() {
        let Shell { corners, bars, .. } = Shell::new();
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for [a, b] in bars.iter().map(|ends| ends.map(|end| end as usize)) {
            let (mut row, along) = (vec![0.0; 3 * CORNERS], (corners[a] - corners[b]).direction());
            row[3 * a..][..3].copy_from_slice(&along.0);
            row[3 * b..][..3].copy_from_slice(&(-along).0);
            for earlier in &basis {
                let share = dot(&row, earlier);
                row.iter_mut().zip(earlier).for_each(|(value, earlier)| *value -= share * earlier);
            }
            let length = dot(&row, &row).sqrt();
            assert!(length > 0.1, "bar {a}–{b} adds nothing");
            basis.push(row.iter().map(|value| value / length).collect());
        }
    }
}
