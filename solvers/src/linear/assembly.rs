//! A symmetric sparse matrix over particles, whose pattern is built once and refilled.
//!
//! Elements add into blocks in a fixed order, and the product is faer's sequential one. Both give the
//! same bits on every CPU, which faer's constructor from triplets and its dense kernels do not.

use faer::sparse::linalg::matmul::sparse_dense_matmul;
use faer::sparse::{SparseColMat, SymbolicSparseColMat};
use faer::{Accum, ColMut, ColRef, Par};
use sinew_core::CsrLists;

use super::Matrix;

/// Where the block between two particles is kept.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot(u32);

pub(crate) struct Assembly<const D: usize> {
    /// The row and column of each block on or below the diagonal, sorted.
    pairs: Vec<[u32; 2]>,
    /// One for each pair, and a last that takes whatever is filtered out.
    blocks: Vec<Matrix<D>>,
    /// For each column of blocks, those in it from the top down.
    columns: CsrLists,
    sparse: SparseColMat<u32, f64>,
}

impl<const D: usize> Assembly<D> {
    /// A matrix over `count` particles, with blocks on the diagonal and between `coupled` ones.
    pub fn new(count: usize, coupled: impl Iterator<Item = [u32; 2]>) -> Self {
        let diagonal = (0..count as u32).map(|i| [i; 2]);
        let mut pairs: Vec<_> = coupled.map(lower).chain(diagonal).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let in_columns = |(&[row, column], index): (&[u32; 2], u32)| {
            [(row, index), (column, index)].into_iter().take(if row == column { 1 } else { 2 })
        };
        let columns = CsrLists::new(count, pairs.iter().zip(0..).flat_map(in_columns));
        let (mut starts, mut rows) = (vec![0], Vec::new());
        for (blocks, column) in columns.iter().zip(0..) {
            for _ in 0..D {
                for &block in blocks {
                    let [a, b] = pairs[block as usize];
                    rows.extend((0..D as u32).map(|k| D as u32 * (a + b - column) + k));
                }
                starts.push(rows.len() as u32);
            }
        }
        let values = vec![0.0; rows.len()];
        let pattern = SymbolicSparseColMat::new_checked(D * count, D * count, starts, None, rows);
        let blocks = vec![Matrix::ZERO; pairs.len() + 1];
        Self { pairs, blocks, columns, sparse: SparseColMat::new(pattern, values) }
    }

    /// The slot of two particles. What is added for a particle past the last is filtered out.
    pub fn slot(&self, pair: [u32; 2]) -> Slot {
        Slot(self.pairs.binary_search(&lower(pair)).unwrap_or(self.pairs.len()) as u32)
    }

    pub fn clear(&mut self) {
        self.blocks.fill(Matrix::ZERO);
    }

    /// Adds a block whose rows are those of the later particle.
    #[inline(always)]
    pub fn add(&mut self, slot: Slot, block: Matrix<D>) {
        self.blocks[slot.0 as usize] += block;
    }

    /// The blocks on and below the diagonal, each with its row and column.
    pub fn blocks(&self) -> impl Iterator<Item = ([u32; 2], &Matrix<D>)> {
        self.pairs.iter().copied().zip(&self.blocks)
    }

    /// Ends the adding, and returns the sum of all blocks: the stiffness against a shift of the whole.
    pub fn finish(&mut self) -> Matrix<D> {
        let (mut values, mut sum) = (self.sparse.val_mut().as_chunks_mut::<D>().0, Matrix::ZERO);
        for (blocks, column) in self.columns.iter().zip(0..) {
            for (place, &index) in blocks.iter().enumerate() {
                let block = self.blocks[index as usize];
                let is_below = self.pairs[index as usize][0] != column;
                let by_columns = if is_below { block.transposed() } else { block };
                (0..D).for_each(|k| values[k * blocks.len() + place] = by_columns.0[k].0);
                sum += by_columns;
            }
            values = &mut values[D * blocks.len()..];
        }
        sum
    }

    /// Writes the product with `x`, after [`Self::finish`].
    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        product_of(&self.sparse, x, product, Accum::Replace);
    }

    /// Adds that product to `sums`.
    pub fn multiply_onto(&self, x: &[f64], sums: &mut [f64]) {
        product_of(&self.sparse, x, sums, Accum::Add);
    }
}

/// Not generic, so that faer's code is generated once.
fn product_of(matrix: &SparseColMat<u32, f64>, x: &[f64], product: &mut [f64], accum: Accum) {
    let (x, product) =
        (ColRef::from_slice(x).as_mat(), ColMut::from_slice_mut(product).as_mat_mut());
    // The matrix is its own transpose, and by rows each entry of the product is written once.
    sparse_dense_matmul(product, accum, matrix.as_ref().transpose(), x, 1.0, Par::Seq);
}

fn lower([a, b]: [u32; 2]) -> [u32; 2] {
    [a.max(b), a.min(b)]
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};
    use sinew_core::Vector;

    use super::*;
    use crate::linear::{add, get};

    #[test]
    fn a_refilled_matrix_multiplies_as_its_blocks_do() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(5);
        // Particles 12 and 13 are pins.
        let pairs: Vec<[u32; 2]> =
            (0..40).map(|_| from_fn(|_| random.random_range(0..14))).collect();
        let is_free = |pair: &[u32; 2]| pair.iter().all(|&i| i < 12);
        let mut matrix = Assembly::<3>::new(12, pairs.iter().copied().filter(is_free));
        for _ in 0..2 {
            let mut vector = || Vector::<3>(from_fn(|_| f64::from(random.random_range(-9..9))));
            let x: Vec<f64> = (0..12).flat_map(|_| vector().0).collect();
            let (mut expected, mut product) = (vec![0.0; 36], vec![f64::NAN; 36]);
            matrix.clear();
            for pair in &pairs {
                let ([row, column], a) = (lower(*pair).map(|i| i as usize), vector());
                let b = if row == column { a } else { vector() };
                matrix.add(matrix.slot(*pair), Matrix::outer(a, b));
                if is_free(pair) {
                    add(&mut expected, row, a * b.dot(get(&x, column)));
                    if row != column {
                        add(&mut expected, column, b * a.dot(get(&x, row)));
                    }
                }
            }
            matrix.finish();
            matrix.multiply(&x, &mut product);
            assert_eq!(product, expected);
        }
    }
}
