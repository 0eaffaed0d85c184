//! The shape of a bell at any contraction, and how its particles are joined.
//!
//! Particle 0 is the apex. The rings follow it, from the apex to the rim, each with a particle on
//! every meridian. A meridian keeps its length and curls up as it contracts. In 2D there are two.

use std::f64::consts::TAU;

use sinew_core::Vector;

pub(super) struct Bell<const D: usize>;

impl<const D: usize> Bell<D> {
    pub const RINGS: u32 = if D == 2 { 6 } else { 4 };
    pub const MERIDIANS: u32 = if D == 2 { 2 } else { 12 };
    pub const PARTICLES: u32 = 1 + Self::RINGS * Self::MERIDIANS;

    /// Radians that a meridian turns through from the apex to the rim, at rest.
    pub const CURL: f64 = if D == 2 { 1.7 } else { 0.9 };

    /// The particle on a ring, from 0, and a meridian, which wraps round.
    pub fn particle(ring: u32, meridian: u32) -> u32 {
        1 + ring * Self::MERIDIANS + meridian % Self::MERIDIANS
    }

    pub fn rim(meridian: u32) -> u32 {
        Self::particle(Self::RINGS - 1, meridian)
    }

    /// Each particle's place, with the apex at the origin and swimming along x. `curl` gives that of
    /// the stretch above a ring on a meridian. The unit is the length of a meridian.
    pub fn shape(curl: impl Fn(u32, u32) -> f64) -> Vec<Vector<3>> {
        let (mut places, rings) =
            (vec![Vector::ZERO; Self::PARTICLES as usize], f64::from(Self::RINGS));
        for meridian in 0..Self::MERIDIANS {
            let (outward_z, outward_y) =
                libm::sincos(TAU * f64::from(meridian) / f64::from(Self::MERIDIANS));
            let (mut place, mut angle) = (Vector::ZERO, 0.0);
            for ring in 0..Self::RINGS {
                let turn = curl(ring, meridian) / rings;
                let (back, out) = libm::sincos(angle + 0.5 * turn);
                place += Vector([-back, out * outward_y, out * outward_z]) / rings;
                (places[Self::particle(ring, meridian) as usize], angle) = (place, angle + turn);
            }
        }
        places
    }

    /// The faces in 3D, anticlockwise from outside. The diagonals alternate, so that a stroke does not spin it.
    pub fn triangles() -> Vec<[u32; 3]> {
        let (mut triangles, particle) = (Vec::new(), Self::particle);
        for meridian in (0..Self::MERIDIANS).filter(|_| D == 3) {
            triangles.push([0, particle(0, meridian), particle(0, meridian + 1)]);
            for ring in 1..Self::RINGS {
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

    /// The edges in 2D.
    pub fn edges() -> impl Iterator<Item = [u32; 2]> {
        (1..Self::PARTICLES).filter(|_| D == 2).map(|it| [it.saturating_sub(Self::MERIDIANS), it])
    }

    /// The springs that stand for the jelly. An open shell alone would fold flat without stretching.
    pub fn braces() -> Vec<[u32; 2]> {
        let (particle, rings) = (Self::particle, Self::RINGS);
        let each = |meridian: u32| -> Vec<[u32; 2]> {
            if D == 2 {
                let ties = (0..rings - meridian)
                    .map(|ring| [particle(ring, meridian), Self::rim(meridian + 1)]);
                return ties.chain([[0, Self::rim(meridian)]]).collect();
            }
            let chords =
                (1..rings).map(|ring| [particle(ring, meridian), particle(ring, meridian + 2)]);
            chords
                .chain([
                    [particle(0, meridian), Self::rim(meridian)],
                    [0, particle(rings - 2, meridian)],
                ])
                .collect()
        };
        (0..Self::MERIDIANS).flat_map(each).collect()
    }
}
