//! A preconditioner for one body: the exact inverse of the part of its matrix near the diagonal.
//!
//! Where the whole matrix is cheap to factor, that part is all of it. Otherwise the particles are cut
//! into runs, such as the rows of a grid, and what joins two runs is left out. Either way it is made
//! of principal submatrices, so it is positive definite.

use sinew_core::CsrLists;

use super::{Envelope, Matrix};

/// Most multiplications for each particle in a whole factorisation: enough for a 2D grid about 50
/// particles wide, or a 3D one of 15.
const DIRECT_COST: usize = 12_000;

/// A run ends before a particle that is coupled to one more than this many places back in it.
const RUN_WIDTH: u32 = 4;

pub(crate) struct Band<const D: usize> {
    /// The earliest particle whose block with each is kept.
    first: Vec<u32>,
    factors: Envelope,
    /// Whether nothing is left out.
    pub is_whole: bool,
}

impl<const D: usize> Band<D> {
    /// Plans for `count` particles. Also returns each one's place in the order to number them in.
    pub fn new(count: usize, coupled: &[[u32; 2]]) -> (Self, Vec<u32>) {
        Self::within(DIRECT_COST, count, coupled)
    }

    /// The same, but whole only if that takes at `most` so many multiplications for each particle.
    pub fn within(most: usize, count: usize, coupled: &[[u32; 2]]) -> (Self, Vec<u32>) {
        let neighbours = CsrLists::new(count, coupled.iter().flat_map(|&[a, b]| [(a, b), (b, a)]));
        let as_given: Vec<u32> = (0..count as u32).collect();
        let planned = [as_given.clone(), reverse_breadth_first(&neighbours)].map(|places| {
            let mut first = as_given.clone();
            for [a, b] in coupled.iter().map(|pair| pair.map(|i| places[i as usize])) {
                first[a.max(b) as usize] = first[a.max(b) as usize].min(a.min(b));
            }
            (cost::<D>(&first), first, places)
        });
        let [given, searched] = planned;
        let (cost, first, places) = if searched.0 < given.0 { searched } else { given };
        let is_whole = cost <= most.saturating_mul(count);
        let (first, places) =
            if is_whole { (first, places) } else { (runs(&neighbours), as_given) };
        let rows = first.iter().flat_map(|&first| [D * first as usize; D]).collect();
        (Self { first, factors: Envelope::new(rows), is_whole }, places)
    }

    pub fn clear(&mut self) {
        self.factors.clear();
    }

    /// Adds a block on or below the diagonal, if it is one that is kept.
    #[inline(always)]
    pub fn add(&mut self, [row, column]: [u32; 2], block: &Matrix<D>) {
        if self.first.get(row as usize).is_some_and(|&first| column >= first) {
            let (top, left) = (D * row as usize, D * column as usize);
            for i in 0..D {
                for j in 0..if row == column { i + 1 } else { D } {
                    self.factors.add(top + i, left + j, block.0[i][j]);
                }
            }
        }
    }

    /// Ends the adding. No pivot is taken below `least_pivot`.
    pub fn factor(&mut self, least_pivot: f64) {
        self.factors.factor(least_pivot);
    }

    /// Multiplies by the inverse, in place.
    pub fn solve(&self, x: &mut [f64]) {
        self.factors.solve(x);
    }
}

/// About how many multiplications a factorisation takes. A long row costs the short ones above it.
fn cost<const D: usize>(first: &[u32]) -> usize {
    let mut widths_before = vec![0];
    let mut total = 0usize;
    for (row, &first) in first.iter().enumerate() {
        let width = row - first as usize + 1;
        widths_before.push(widths_before[row] + width);
        let overlap = (widths_before[row + 1] - widths_before[first as usize]).min(width * width);
        total = total.saturating_add(overlap * D * D * D / 2);
    }
    total
}

/// Each particle's place in the reverse of a breadth-first walk from one with few neighbours.
fn reverse_breadth_first(neighbours: &CsrLists) -> Vec<u32> {
    let count = neighbours.iter().len() as u32;
    let mut seeds: Vec<u32> = (0..count).collect();
    seeds.sort_by_key(|&particle| neighbours[particle].len());
    let (mut places, mut queue, mut next) = (vec![u32::MAX; count as usize], Vec::new(), 0);
    for seed in seeds {
        let mut found: &[u32] = &[seed];
        loop {
            for &particle in found {
                if places[particle as usize] == u32::MAX {
                    queue.push(particle);
                    places[particle as usize] = count - queue.len() as u32;
                }
            }
            let Some(&particle) = queue.get(next) else { break };
            (found, next) = (&neighbours[particle], next + 1);
        }
    }
    places
}

/// The earliest neighbour of each particle in its own run.
fn runs(neighbours: &CsrLists) -> Vec<u32> {
    let mut start = 0;
    let earliest = |(others, particle): (&[u32], u32)| {
        let first = others.iter().copied().filter(|&other| other >= start).fold(particle, u32::min);
        if particle - first > RUN_WIDTH {
            start = particle;
        }
        first.max(start)
    };
    neighbours.iter().zip(0..).map(earliest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(side: u32) -> Vec<[u32; 2]> {
        let along = (0..side * side).filter(|i| i % side > 0).map(|i| [i - 1, i]);
        along.chain((side..side * side).map(|i| [i - side, i])).collect()
    }

    #[test]
    fn a_shuffled_chain_is_put_back_in_order() {
        let chain: Vec<_> = (0..100).map(|i| [i * 37 % 101, (i + 1) * 37 % 101]).collect();
        let (band, places) = Band::<2>::new(101, &chain);
        assert!(band.is_whole);
        assert!(chain.iter().all(|&[a, b]| places[a as usize].abs_diff(places[b as usize]) == 1));
    }

    #[test]
    fn a_wide_grid_is_cut_into_its_rows() {
        assert!(Band::<3>::new(100, &grid(10)).0.is_whole);
        let (band, _) = Band::<3>::new(6400, &grid(80));
        let expected: Vec<u32> = (0..6400).map(|i| if i % 80 == 0 { i } else { i - 1 }).collect();
        assert!(!band.is_whole && band.first == expected);
    }
}
