//! The shape of a bell at any contraction, and how its particles are joined.
//!
//! Particle 0 is the apex. The rings follow it, from the apex to the rim, each with a particle on
//! every meridian. A meridian keeps its length and curls up as it contracts.

use std::f64::consts::TAU;

use sinew_core::Vector;

pub(super) const RINGS: u32 = 4;
pub(super) const MERIDIANS: u32 = 12;
pub(super) const PARTICLES: u32 = 1 + RINGS * MERIDIANS;

/// Radians that a meridian turns through from the apex to the rim, relaxed and contracted.
const CURL: [f64; 2] = [0.9, 2.2];

/// The particle on a ring, from 0, and a meridian, which wraps round.
pub(super) fn particle(ring: u32, meridian: u32) -> u32 {
    1 + ring * MERIDIANS + meridian % MERIDIANS
}

/// Each particle's place, with the apex at the origin and swimming along x. `contraction` gives that of
/// the stretch above a ring on a meridian, from 0 to 1. The unit is the length of a meridian.
pub(super) fn shape(contraction: impl Fn(u32, u32) -> f64) -> [Vector<3>; PARTICLES as usize] {
    let mut places = [Vector::ZERO; PARTICLES as usize];
    for meridian in 0..MERIDIANS {
        let (outward_z, outward_y) = libm::sincos(TAU * f64::from(meridian) / f64::from(MERIDIANS));
        let (mut place, mut angle) = (Vector::ZERO, 0.0);
        for ring in 0..RINGS {
            let turn =
                (CURL[0] + (CURL[1] - CURL[0]) * contraction(ring, meridian)) / f64::from(RINGS);
            let (back, out) = libm::sincos(angle + 0.5 * turn);
            place += Vector([-back, out * outward_y, out * outward_z]) / f64::from(RINGS);
            (places[particle(ring, meridian) as usize], angle) = (place, angle + turn);
        }
    }
    places
}

/// The faces, anticlockwise from outside. The diagonals alternate, so that a stroke does not spin it.
pub(super) fn triangles() -> Vec<[u32; 3]> {
    let mut triangles = Vec::new();
    for meridian in 0..MERIDIANS {
        triangles.push([0, particle(0, meridian), particle(0, meridian + 1)]);
        for ring in 1..RINGS {
            let [a, b] = [ring - 1, ring].map(|ring| particle(ring, meridian));
            let [d, c] = [ring - 1, ring].map(|ring| particle(ring, meridian + 1));
            triangles.extend(if meridian % 2 == 0 {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            });
        }
    }
    triangles
}

/// The springs that stand for the jelly. An open shell alone would fold flat without stretching.
pub(super) fn braces() -> impl Iterator<Item = [u32; 2]> {
    (0..MERIDIANS).flat_map(|meridian| {
        let chords =
            (1..RINGS).map(move |ring| [particle(ring, meridian), particle(ring, meridian + 2)]);
        let tie = [particle(0, meridian), particle(RINGS - 1, meridian)];
        chords.chain([tie, [0, particle(RINGS - 2, meridian)]])
    })
}
