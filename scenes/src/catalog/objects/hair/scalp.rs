//! The faces that hair grows from, and roots that are spread evenly over them.

use sinew_core::winding_number;

type Vector = sinew_core::Vector<3>;

/// The powers of the inverse of the real root of x⁵ = x + 1. Their multiples fill a cube evenly (Roberts 2018).
const STEPS: [f64; 4] = [
    0.856_674_883_854_502_9,
    0.733_891_856_627_126,
    0.628_706_721_037_808_7,
    0.538_597_257_223_610_1,
];

pub(super) struct Root {
    pub place: Vector,
    /// The smoothed normal there, outwards.
    pub normal: Vector,
    /// The radians at which its curl starts.
    pub phase: f64,
}

pub(super) struct Scalp<'a> {
    vertices: &'a [Vector],
    normals: Vec<Vector>,
    /// Each with the area of all up to it.
    faces: Vec<([u32; 3], f64)>,
}

impl<'a> Scalp<'a> {
    /// That of those of `all` the faces whose corners are `chosen`, if there are any.
    pub fn new(vertices: &'a [Vector], all: &[[u32; 3]], chosen: Option<&[u32]>) -> Option<Self> {
        let corners = |face: &[u32; 3]| face.map(|corner| vertices[corner as usize]);
        let area = |[a, b, c]: [Vector; 3]| (b - a).cross(c - a);
        let mut is_chosen = vec![chosen.is_none(); vertices.len()];
        chosen.into_iter().flatten().for_each(|&it| is_chosen[it as usize] = true);
        let (mut normals, mut faces, mut total) =
            (vec![Vector::ZERO; vertices.len()], Vec::new(), 0.0);
        for face in all {
            face.iter().for_each(|&corner| normals[corner as usize] += area(corners(face)));
            if face.iter().all(|&corner| is_chosen[corner as usize]) {
                total += area(corners(face)).length();
                faces.push((*face, total));
            }
        }
        // Just in front of a surface that is inside out, it winds round once backwards.
        let first = corners(&faces.first()?.0);
        let ahead = (first[0] + first[1] + first[2]) / 3.0
            + area(first).direction() * (1e-3 * area(first).length().sqrt());
        let side = if winding_number(all.iter().map(corners), ahead) < -0.55 { -1.0 } else { 1.0 };
        normals.iter_mut().for_each(|it| *it = it.direction() * side);
        Some(Self { vertices, normals, faces })
    }

    /// The root with this `index`, in the scatter with this `seed`.
    pub fn root(&self, seed: u32, index: u32) -> Root {
        let [share, s, t, phase] = STEPS.map(|step| {
            (step * (f64::from(index) + 0.5) + (f64::from(seed) * step.sqrt()).fract()).fract()
        });
        let area = share * self.faces[self.faces.len() - 1].1;
        let (face, _) =
            self.faces[self.faces.partition_point(|it| it.1 < area).min(self.faces.len() - 1)];
        let [s, t] = if s + t > 1.0 { [1.0 - s, 1.0 - t] } else { [s, t] };
        let blend = |values: &[Vector]| {
            let [a, b, c] = face.map(|corner| values[corner as usize]);
            a + (b - a) * s + (c - a) * t
        };
        Root {
            place: blend(self.vertices),
            normal: blend(&self.normals).direction(),
            phase: std::f64::consts::TAU * phase,
        }
    }
}
