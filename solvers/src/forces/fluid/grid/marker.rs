//! A point at which a thing and the fluid meet.

use std::array::from_fn;

use sinew_core::{Vector, View};

use super::slender::Slender;

/// What a marker moves with.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    /// So many of these particles, each with its weight.
    Blend(usize, [(u32, f64); 8]),
    Obstacle(usize),
}

impl Anchor {
    pub fn of(nodes: &[u32], weights: &[f64]) -> Self {
        Self::Blend(
            nodes.len(),
            from_fn(|k| nodes.get(k).map_or((0, 0.0), |&node| (node, weights[k]))),
        )
    }

    #[inline]
    pub fn nodes(&self) -> &[(u32, f64)] {
        match self {
            Self::Blend(count, nodes) => &nodes[..*count],
            Self::Obstacle(_) => &[],
        }
    }

    #[inline]
    pub fn blend<const D: usize>(&self, value: impl Fn(usize) -> Vector<D>) -> Vector<D> {
        self.nodes()
            .iter()
            .fold(Vector::ZERO, |sum, &(node, weight)| sum + value(node as usize) * weight)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Marker<const D: usize> {
    /// The element that it is on, and how far through that's markers it comes. They are in order of these.
    pub key: [f64; 2],
    pub object: u32,
    pub anchor: Anchor,
    pub place: Vector<D>,
    /// The square metres of surface that it stands for. What is thin counts as a cell wide.
    pub surface: f64,
    /// The cubic metres that it displaces.
    pub volume: f64,
    pub slender: Option<Slender<D>>,
    /// Whether it is part of a rigid body, a solid or an obstacle, which have no water to hold.
    pub is_filled: bool,
    /// Whether it holds the fluid to itself. Those of a solid's cells only displace it: they are not set back from the surface, and would swell it.
    pub holds: bool,
}

impl<const D: usize> Marker<D> {
    pub fn size(&self, cell: f64) -> f64 {
        self.surface * cell + self.volume
    }

    /// A vector whose parts across it and along it are scaled by these.
    pub fn scaled(&self, vector: Vector<D>, [across, along]: [f64; 2]) -> Vector<D> {
        match self.slender.and_then(|it| it.rod) {
            Some((_, axis)) => vector * across + axis * (axis.dot(vector) * (along - across)),
            None => vector * across,
        }
    }

    /// How far it has gone.
    pub fn shift(&self, [start, end]: [&View<'_, D>; 2]) -> Vector<D> {
        match self.anchor {
            Anchor::Obstacle(index) => start.carried(index, self.place, end),
            anchor => anchor.blend(|i| end.state.positions[i] - start.state.positions[i]),
        }
    }
}
