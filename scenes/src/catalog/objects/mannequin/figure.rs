//! The mannequin's skin as it stands: closed tubes that overlap at the hips, the shoulders and the neck.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

type Vector = sinew_core::Vector<3>;

/// The metres that it is drawn at.
pub(super) const HEIGHT: f64 = 1.7;

/// A section of a tube: its centre, and its half widths along x and z.
type Ring = ([f64; 3], [f64; 2]);

#[rustfmt::skip]
const TORSO: [Ring; 14] = [
    ([0.0, 0.81, 0.0], [0.09, 0.06]), ([0.0, 0.85, 0.0], [0.145, 0.095]), ([0.0, 0.90, 0.0], [0.172, 0.112]),
    ([0.0, 0.95, 0.0], [0.172, 0.114]), ([0.0, 1.00, 0.0], [0.152, 0.102]), ([0.0, 1.04, 0.0], [0.13, 0.09]),
    ([0.0, 1.08, 0.0], [0.122, 0.086]), ([0.0, 1.16, 0.0], [0.132, 0.094]), ([0.0, 1.26, 0.0], [0.155, 0.108]),
    ([0.0, 1.35, 0.0], [0.172, 0.095]), ([0.0, 1.40, 0.0], [0.165, 0.072]), ([0.0, 1.43, 0.0], [0.10, 0.056]),
    ([0.0, 1.455, 0.0], [0.048, 0.046]), ([0.0, 1.53, 0.0], [0.042, 0.044]),
];

#[rustfmt::skip]
const LEG: [Ring; 13] = [
    ([0.085, 0.005, 0.055], [0.04, 0.105]), ([0.085, 0.035, 0.045], [0.042, 0.095]), ([0.085, 0.08, 0.0], [0.032, 0.04]),
    ([0.085, 0.16, 0.0], [0.034, 0.036]), ([0.085, 0.32, 0.0], [0.05, 0.054]), ([0.085, 0.41, 0.0], [0.048, 0.05]),
    ([0.085, 0.48, 0.0], [0.048, 0.05]), ([0.085, 0.55, 0.0], [0.054, 0.056]), ([0.085, 0.63, 0.0], [0.063, 0.066]),
    ([0.085, 0.71, 0.0], [0.071, 0.075]), ([0.085, 0.79, 0.0], [0.077, 0.082]), ([0.085, 0.87, 0.0], [0.078, 0.085]),
    ([0.08, 0.94, 0.0], [0.06, 0.07]),
];

#[rustfmt::skip]
const ARM: [Ring; 9] = [
    ([0.345, 0.76, 0.0], [0.012, 0.025]), ([0.335, 0.82, 0.0], [0.018, 0.038]), ([0.32, 0.88, 0.0], [0.02, 0.024]),
    ([0.285, 1.02, 0.0], [0.032, 0.035]), ([0.262, 1.11, 0.0], [0.033, 0.035]), ([0.245, 1.18, 0.0], [0.036, 0.038]),
    ([0.215, 1.30, 0.0], [0.043, 0.046]), ([0.19, 1.375, 0.0], [0.048, 0.05]), ([0.17, 1.41, 0.0], [0.03, 0.035]),
];

/// The middle of the head, and its half widths.
const HEAD: [[f64; 3]; 2] = [[0.0, 1.595, 0.008], [0.078, 0.105, 0.092]];

/// Hair grows where the direction from the middle of the head has this much along that of the crown.
const CROWN: ([f64; 3], f64) = ([0.0, 0.75, -0.66], 0.1);

/// What moves a vertex. A limb has 1 on the side of +x, and otherwise −1.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Limb {
    Torso,
    Head,
    Leg(f64),
    Arm(f64),
}

#[derive(Default)]
pub(super) struct Figure {
    pub vertices: Vec<(Vector, Limb)>,
    pub triangles: Vec<[u32; 3]>,
    pub groups: BTreeMap<String, Vec<u32>>,
}

impl Figure {
    pub fn get() -> &'static Self {
        static FIGURE: LazyLock<Figure> = LazyLock::new(Figure::new);
        &FIGURE
    }

    fn new() -> Self {
        let (mut figure, [middle, size]) = (Self::default(), HEAD);
        figure.add_tube(&TORSO, 20, Limb::Torso, "torso");
        let head = (1..12).map(|k| {
            let (sine, cosine) = libm::sincos(PI * f64::from(k) / 12.0);
            ([middle[0], middle[1] - size[1] * cosine, middle[2]], [size[0] * sine, size[2] * sine])
        });
        figure.add_tube(&Vec::from_iter(head), 20, Limb::Head, "head");
        for side in [1.0, -1.0] {
            let mirrored = |&([x, y, z], widths): &Ring| ([side * x, y, z], widths);
            figure.add_tube(&LEG.each_ref().map(mirrored), 12, Limb::Leg(side), "legs");
            figure.add_tube(&ARM.each_ref().map(mirrored), 10, Limb::Arm(side), "arms");
        }
        let is_scalp = |&i: &u32| {
            (figure.vertices[i as usize].0 - middle.into()).direction().dot(CROWN.0.into())
                > CROWN.1
        };
        let scalp = figure.groups["head"].iter().copied().filter(is_scalp).collect();
        figure.groups.insert("scalp".to_owned(), scalp);
        figure
    }

    /// Adds one through some `rings`, from the lowest up, with so many `sides`. Each end is a low cone.
    fn add_tube(&mut self, rings: &[Ring], sides: u32, limb: Limb, group: &str) {
        let (first, count) = (self.vertices.len() as u32, rings.len() as u32);
        for (centre, [wide, deep]) in rings {
            self.vertices.extend((0..sides).map(|side| {
                let (sine, cosine) = libm::sincos(TAU * f64::from(side) / f64::from(sides));
                (Vector::from(*centre) + [wide * sine, 0.0, deep * cosine].into(), limb)
            }));
        }
        for (ring, way) in [(rings[0], -1.0), (rings[rings.len() - 1], 1.0)] {
            self.vertices.push((Vector::from(ring.0) + Vector::axis(1) * (way * 0.0035), limb));
        }
        let (at, bottom) =
            (|ring: u32, side: u32| first + ring * sides + side % sides, first + count * sides);
        for side in 0..sides {
            self.triangles.extend([
                [bottom, at(0, side + 1), at(0, side)],
                [bottom + 1, at(count - 1, side), at(count - 1, side + 1)],
            ]);
            for ring in 1..count {
                let [a, b, c, d] = [
                    at(ring - 1, side),
                    at(ring - 1, side + 1),
                    at(ring, side + 1),
                    at(ring, side),
                ];
                self.triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        self.groups.entry(group.to_owned()).or_default().extend(first..bottom + 2);
    }
}
