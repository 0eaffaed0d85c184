//! The tie of a particle to its place in a cell of a lattice.
//!
//! ```text
//! C = x − Σ wᵢ xᵢ        one strain along each axis
//! ```

use std::array::from_fn;

use super::{Element, Strain};
use crate::Vector;

/// A stiff spring of no length. It gives a little, so that pins and the gate may hold the particle anywhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tie {
    /// The cell's eight nodes, and then the particle.
    pub nodes: [u32; 9],
    /// The wᵢ, which add up to 1.
    pub weights: [f64; 8],
    /// N/m.
    pub stiffness: f64,
}

impl Tie {
    /// C, or its rate, from the value at each of its nodes. Differences come first, so it is as exact anywhere.
    #[inline]
    pub fn offset<const D: usize>(&self, at: impl Fn(usize) -> Vector<D>) -> Vector<D> {
        let particle = at(8);
        (0..8).fold(Vector::ZERO, |sum, k| sum + (particle - at(k)) * self.weights[k])
    }
}

impl Element for Tie {
    const NAME: &'static str = "solid tie";
    const NODES: usize = 9;
    const COLUMNS: usize = 9;
    const STRAINS: usize = 3;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        self.weights.into_iter().chain([self.stiffness])
    }

    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        Self {
            nodes: from_fn(|k| nodes[k]),
            weights: from_fn(|k| columns[k]),
            stiffness: columns[8],
        }
    }

    /// Only the world makes one.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    fn strains<const D: usize>(&self, at: &[Vector<D>]) -> impl IntoIterator<Item = Strain<D>> {
        let offset = self.offset(|k| at[k]);
        (0..D).map(move |axis| {
            let slope = |k: usize| Vector::axis(axis) * self.weights.get(k).map_or(1.0, |it| -it);
            Strain::new::<9>(offset[axis], from_fn(slope), self.stiffness, 0.0)
        })
    }
}
