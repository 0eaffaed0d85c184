//! Sorts each object's particles into a surface, strands and loose points, as they are in any frame.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::frame::Cast;

/// Particles in the order that a prim lists them.
#[derive(Default)]
pub(super) struct Listing {
    pub particles: Vec<u32>,
    /// How many points each curve has, or how many corners each face has.
    pub sizes: Vec<u32>,
    /// For a mesh, each corner's place in `particles`.
    pub corners: Vec<u32>,
}

/// All that one object ever has, each with its index in the cast. A frame has the start of each list.
#[derive(Default)]
pub(super) struct Parts {
    pub particles: Vec<u32>,
    triangles: Vec<(u32, [u32; 3])>,
    /// The edges that are not the side of a face.
    edges: Vec<(u32, [u32; 2])>,
}

impl Parts {
    /// One for each object. An element belongs to the object of its first particle.
    pub fn of_each(objects: usize, cast: Cast<'_>) -> Vec<Self> {
        let mut all = Vec::from_iter((0..objects).map(|_| Self::default()));
        let owner = |particle: u32| cast.object[particle as usize] as usize;
        (0..cast.object.len() as u32).for_each(|i| all[owner(i)].particles.push(i));
        for (index, &corners) in (0..).zip(cast.triangles) {
            all[owner(corners[0])].triangles.push((index, corners));
        }
        for ((index, &ends), is_side) in (0..).zip(cast.edges).zip(cast.sides()) {
            if !is_side {
                all[owner(ends[0])].edges.push((index, ends));
            }
        }
        all
    }

    /// The indices that cover every particle that it uses.
    pub fn span(&self) -> Range<usize> {
        let corners = self.triangles.iter().flat_map(|(_, corners)| corners);
        let used =
            corners.chain(self.edges.iter().flat_map(|(_, ends)| ends)).chain(&self.particles);
        used.clone().min().map_or(0, |&i| i as usize)..used.max().map_or(0, |&i| i as usize + 1)
    }

    /// How many of its particles, edges and triangles are in a frame.
    pub fn counts(&self, cast: Cast<'_>) -> [usize; 3] {
        let [particles, _, edges, triangles] = cast.counts();
        [
            self.particles.partition_point(|&index| index < particles),
            self.edges.partition_point(|&(index, _)| index < edges),
            self.triangles.partition_point(|&(index, _)| index < triangles),
        ]
    }

    /// The triangles, on their particles in order.
    pub fn surface(&self, [.., triangles]: [usize; 3]) -> Listing {
        let corners = || self.triangles[..triangles].iter().flat_map(|&(_, corners)| corners);
        let particles = Vec::from_iter(BTreeSet::from_iter(corners()));
        let place = |corner: u32| particles.partition_point(|&particle| particle < corner) as u32;
        Listing { corners: corners().map(place).collect(), sizes: vec![3; triangles], particles }
    }

    /// The edges, joined into curves that run from a tip or fork to the next. A ring ends on the
    /// particle that it starts from.
    pub fn strands(&self, [_, edges, _]: [usize; 3]) -> Listing {
        let edges = &self.edges[..edges];
        let mut edges_at: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        for (index, (_, ends)) in edges.iter().enumerate() {
            ends.iter().for_each(|&end| edges_at.entry(end).or_default().push(index));
        }
        let (mut curves, mut is_used) = (Listing::default(), vec![false; edges.len()]);
        let tips = edges_at.iter().filter(|(_, edges)| edges.len() != 2);
        for (&start, leaving) in tips.chain(&edges_at) {
            for &first in leaving {
                let (mut curve, mut here, mut edge) = (vec![start], start, first);
                while !std::mem::replace(&mut is_used[edge], true) {
                    let [a, b] = edges[edge].1;
                    here = if a == here { b } else { a };
                    curve.push(here);
                    if let [one, other] = edges_at[&here][..] {
                        edge = if one == edge { other } else { one };
                    }
                }
                if curve.len() > 1 {
                    curves.sizes.push(curve.len() as u32);
                    curves.particles.extend(curve);
                }
            }
        }
        curves
    }

    /// The particles that are on no edge. `first_edge` has the first edge of each in the cast.
    pub fn points(
        &self,
        [particles, ..]: [usize; 3],
        first_edge: &[usize],
        edges: usize,
    ) -> Listing {
        let born = self.particles[..particles].iter().copied();
        let particles = born.filter(|&i| first_edge[i as usize] >= edges).collect();
        Listing { particles, ..Listing::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::Parts;

    #[test]
    fn edges_join_into_curves_that_stop_at_forks_and_close_on_rings() {
        let edges = [[1, 0], [1, 2], [2, 3], [2, 4], [5, 6], [7, 5], [6, 7]];
        let parts = Parts { edges: (0..).zip(edges).collect(), ..Parts::default() };
        let curves = parts.strands([8, 7, 0]);
        assert_eq!(curves.sizes, [3, 2, 2, 4]);
        assert_eq!(curves.particles, [0, 1, 2, 2, 3, 2, 4, 5, 6, 7, 5]);
        assert_eq!(parts.strands([2, 1, 0]).particles, [0, 1]);
    }
}
