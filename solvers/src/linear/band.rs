//! A preconditioner for one body: the exact inverse of the part of its matrix near the diagonal.
//!
//! Where the whole matrix is cheap to factor, that part is all of it. Otherwise the particles are cut
//! into runs, such as the rows of a grid, and what joins two runs is left out. Either way it is made
//! of principal submatrices, so it is positive definite.

use std::array::from_fn;

use sinew_core::{CsrLists, Vector};

use super::Matrix;

/// Most multiplications for each particle in a whole factorisation: enough for a 2D grid about 50
/// particles wide, or a 3D one of 15.
const DIRECT_COST: usize = 12_000;

/// A run ends before a particle that is coupled to one more than this many places back in it.
const RUN_WIDTH: u32 = 4;

pub(crate) struct Band<const D: usize> {
    /// The earliest particle whose block with each is kept.
    first: Vec<u32>,
    /// Where each particle's row of blocks starts. It ends with the one on the diagonal.
    starts: Vec<usize>,
    /// The lower half of the matrix, and then its factors L D Lᵀ: L, with the inverse of D on its diagonal.
    blocks: Vec<Matrix<D>>,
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
        let mut starts = vec![0];
        for (row, &column) in first.iter().enumerate() {
            starts.push(starts[row] + row - column as usize + 1);
        }
        (Self { first, blocks: vec![Matrix::ZERO; starts[count]], starts, is_whole }, places)
    }

    pub fn clear(&mut self) {
        self.blocks.fill(Matrix::ZERO);
    }

    /// Adds a block on or below the diagonal, if it is one that is kept.
    #[inline(always)]
    pub fn add(&mut self, [row, column]: [u32; 2], block: &Matrix<D>) {
        if let Some(place) = self.first.get(row as usize).and_then(|&it| column.checked_sub(it)) {
            self.blocks[self.starts[row as usize] + place as usize] += *block;
        }
    }

    /// Ends the adding. No true pivot is below `least_pivot`. One that comes out so is rounding, as is the rest of its column. It
    /// gives way to the matrix's own diagonal: a small one would magnify that column, and the error would grow from row to row.
    ///
    /// The pivots are single numbers. The inverse of a whole block would lose a mass beside the stiffness of a rod.
    pub fn factor(&mut self, least_pivot: f64) {
        for (i, first) in self.first.iter().map(|&first| first as usize).enumerate() {
            let (above, rest) = self.blocks.split_at_mut(self.starts[i]);
            let (corner, row) = rest[..=i - first].split_last_mut().expect("it has a diagonal");
            let diagonal: [f64; D] = from_fn(|k| corner.0[k][k]);
            // The row first becomes that of L D.
            for j in first..i {
                let (shared, end) = (j - first.max(self.first[j] as usize), self.starts[j + 1] - 1);
                let mut block = row[j - first];
                for (own, other) in row[j - first - shared..].iter().zip(&above[end - shared..end])
                {
                    (0..D).for_each(|k| block.0[k] -= other.apply(own.0[k]));
                }
                (0..D).for_each(|k| row[j - first].0[k] = forwards(&above[end], block.0[k]));
            }
            for (block, end) in row.iter_mut().zip(&self.starts[first + 1..]) {
                let scaled = Matrix(from_fn(|k| pivoted(&above[end - 1], block.0[k])));
                (0..D).for_each(|k| corner.0[k] -= scaled.apply(block.0[k]));
                *block = scaled;
            }
            for k in 0..D {
                let mut own = corner.0[k];
                for j in 0..k {
                    (0..j).for_each(|m| own[j] -= own[m] * corner.0[j][m]);
                    corner.0[k][j] = own[j] * corner.0[j][j];
                    own[k] -= own[j] * corner.0[k][j];
                }
                let is_lost = own[k] < least_pivot;
                corner.0[k][k] = 1.0 / if is_lost { diagonal[k] } else { own[k] }.max(least_pivot);
            }
        }
    }

    /// Multiplies by the inverse, in place.
    pub fn solve(&self, x: &mut [f64]) {
        let x = x.as_chunks_mut::<D>().0;
        for (i, bounds) in self.starts.windows(2).enumerate() {
            let (row, mut left) = (&self.blocks[bounds[0]..bounds[1] - 1], Vector(x[i]));
            for (block, &known) in row.iter().zip(&x[i - row.len()..i]) {
                left -= block.apply(Vector(known));
            }
            x[i] = forwards(&self.blocks[bounds[1] - 1], left).0;
        }
        for (it, end) in x.iter_mut().zip(&self.starts[1..]) {
            *it = pivoted(&self.blocks[end - 1], Vector(*it)).0;
        }
        for (i, bounds) in self.starts.windows(2).enumerate().rev() {
            let (row, mut known) = (&self.blocks[bounds[0]..bounds[1] - 1], Vector(x[i]));
            let corner = &self.blocks[bounds[1] - 1];
            (1..D).rev().for_each(|k| (0..k).for_each(|j| known[j] -= corner.0[k][j] * known[k]));
            x[i] = known.0;
            for (block, it) in row.iter().zip(&mut x[i - row.len()..i]) {
                *it = (Vector(*it) - block.apply_transposed(known)).0;
            }
        }
    }
}

/// L⁻¹ x, within the block of the factors at a `corner`.
#[inline(always)]
fn forwards<const D: usize>(corner: &Matrix<D>, mut x: Vector<D>) -> Vector<D> {
    (1..D).for_each(|k| (0..k).for_each(|j| x[k] -= corner.0[k][j] * x[j]));
    x
}

/// D⁻¹ x, likewise.
#[inline(always)]
fn pivoted<const D: usize>(corner: &Matrix<D>, x: Vector<D>) -> Vector<D> {
    Vector(from_fn(|k| x[k] * corner.0[k][k]))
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
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::linear::{add, get};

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
    fn a_ragged_system_gives_back_the_vector_it_was_made_from() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(3);
        let coupled = Vec::from_iter((1..30).map(|row| [row, random.random_range(0..row)]));
        let (mut band, places) = Band::<3>::new(30, &coupled);
        let mut vector = || Vector::<3>(from_fn(|_| random.random_range(-1.0..1.0)));
        let wanted = Vec::from_iter((0..30).flat_map(|_| vector().0));
        let mut x = wanted.clone();
        (0..30).for_each(|i| band.add([i; 2], &Matrix::identity(1.0)));
        for pair in coupled.iter().chain(&coupled).map(|pair| pair.map(|i| places[i as usize])) {
            let slopes = pair.map(|i| (i, vector() * 30.0));
            for ((row, a), (column, b)) in slopes.iter().flat_map(|&it| slopes.map(|to| (it, to))) {
                add(&mut x, row as usize, a * b.dot(get(&wanted, column as usize)));
                if row >= column {
                    band.add([row, column], &Matrix::outer(a, b));
                }
            }
        }
        band.factor(0.5);
        band.solve(&mut x);
        assert!(x.iter().zip(&wanted).all(|(got, wanted)| (got - wanted).abs() < 1e-10));
    }

    /// The masses are lost beside the stiffness, so what is left of most pivots is rounding. Nothing can move further than it would alone.
    #[test]
    fn rounding_does_not_grow_from_row_to_row() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(5);
        let coupled = Vec::from_iter((0..8).flat_map(|row| (0..row).map(move |it| [row, it])));
        let (mut band, _) = Band::<3>::new(8, &coupled);
        let slopes: [_; 8] =
            from_fn(|_| Vector::<3>(from_fn(|_| random.random_range(-1e10..1e10))));
        for row in 0..8 {
            band.add([row; 2], &Matrix::identity(1.0));
            for column in 0..=row {
                band.add(
                    [row, column],
                    &Matrix::outer(slopes[row as usize], slopes[column as usize]),
                );
            }
        }
        band.factor(0.5);
        let mut x = [1.0; 24];
        band.solve(&mut x);
        assert!(x.iter().all(|it| it.abs() < 24f64.sqrt()) && x.iter().sum::<f64>() > 0.0, "{x:?}");
    }

    #[test]
    fn a_wide_grid_is_cut_into_its_rows() {
        assert!(Band::<3>::new(100, &grid(10)).0.is_whole);
        let (band, _) = Band::<3>::new(6400, &grid(80));
        let expected: Vec<u32> = (0..6400).map(|i| if i % 80 == 0 { i } else { i - 1 }).collect();
        assert!(!band.is_whole && band.first == expected);
    }
}
