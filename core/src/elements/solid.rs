//! A solid: closed surfaces, and the elastic material between them.

use crate::Vector;

/// The cells that a solid may be cut into, unless it says otherwise.
const CELLS: u32 = 150;

/// An elastic body, for 3D. The world fills it with a lattice of finite elements, and ties its surface to that.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// The triangles round it, all wound the same way as seen from the material.
    pub faces: Vec<[u32; 3]>,
    /// How many of those, at the end, line its cavities.
    pub lining: usize,
    /// Twice Lamé's μ, in pascals.
    pub modulus: f64,
    /// Lamé's λ, in pascals.
    pub bulk: f64,
    /// Its dashpots are this many seconds times its stiffness.
    pub damping: f64,
    /// kg/m³. This mass is counted among its particles', as [`Part::fill`](crate::Part::fill) adds it, but
    /// moves with the inside.
    pub density: f64,
    /// About the most cells that its lattice has. None is finer than its faces.
    pub cells: u32,
}

impl Solid {
    /// A solid with these properties, whose mass is all in its surface.
    pub fn new(faces: Vec<[u32; 3]>, modulus: f64, bulk: f64, damping: f64) -> Self {
        Self { faces, lining: 0, modulus, bulk, damping, density: 0.0, cells: CELLS }
    }

    /// The faces that are open to the world.
    pub fn outside(&self) -> &[[u32; 3]] {
        &self.faces[..self.faces.len() - self.lining]
    }

    /// Its particles, in order.
    pub fn particles(&self) -> Vec<u32> {
        let mut particles = self.faces.concat();
        particles.sort_unstable();
        particles.dedup();
        particles
    }

    /// The cubic metres of material, with its particles `at` these places.
    pub fn volume<const D: usize>(&self, at: impl Fn(u32) -> Vector<D>) -> f64 {
        let origin = at(self.faces[0][0]);
        let cone = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|corner| at(corner) - origin);
            a.dot(b.cross(c)) / 6.0
        };
        self.faces.iter().map(cone).sum::<f64>().abs()
    }
}
