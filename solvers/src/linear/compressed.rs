//! An assembly's numbers in compressed columns, for faer's product. That suits the long rows of a lattice.
//!
//! The product is the sequential one. It gives the same bits on every CPU, which faer's constructor from triplets and its dense
//! kernels do not.

use faer::sparse::linalg::matmul::sparse_dense_matmul;
use faer::sparse::{SparseColMat, SymbolicSparseColMat};
use faer::{Accum, ColMut, ColRef, Par};
use sinew_core::CsrLists;

use super::Assembly;

pub(crate) struct Compressed {
    /// For each column of blocks, those in it from the top down: the row of each, and its place in the assembly.
    columns: CsrLists<[u32; 2]>,
    sparse: SparseColMat<u32, f64>,
}

impl Compressed {
    /// One with the pattern of a `matrix` over `count` particles.
    pub fn new(count: usize, matrix: &Assembly<3>) -> Self {
        let in_columns = matrix.blocks().zip(0..).flat_map(|(([row, column], _), index)| {
            let both = [(row, [column, index]), (column, [row, index])];
            both.into_iter().take(if row == column { 1 } else { 2 })
        });
        let (columns, mut starts, mut rows) =
            (CsrLists::new(count, in_columns), vec![0], Vec::new());
        for blocks in columns.iter().flat_map(|blocks| [blocks; 3]) {
            rows.extend(blocks.iter().flat_map(|&[row, _]| 3 * row..3 * row + 3));
            starts.push(rows.len() as u32);
        }
        let values = vec![0.0; rows.len()];
        let pattern = SymbolicSparseColMat::new_checked(3 * count, 3 * count, starts, None, rows);
        Self { columns, sparse: SparseColMat::new(pattern, values) }
    }

    /// Takes the present values of that matrix.
    pub fn fill(&mut self, matrix: &Assembly<3>) {
        let mut values = self.sparse.val_mut().as_chunks_mut::<3>().0;
        for (blocks, column) in self.columns.iter().zip(0..) {
            for (place, &[row, index]) in blocks.iter().enumerate() {
                let block = matrix.block(index);
                let by_columns = if row > column { block.transposed() } else { block };
                (0..3).for_each(|k| values[k * blocks.len() + place] = by_columns.0[k].0);
            }
            values = &mut values[3 * blocks.len()..];
        }
    }

    /// Adds its product with `x` to `sums`.
    pub fn multiply_onto(&self, x: &[f64], sums: &mut [f64]) {
        let (x, sums) = (ColRef::from_slice(x).as_mat(), ColMut::from_slice_mut(sums).as_mat_mut());
        // The matrix is its own transpose, and by rows each entry of the product is written once.
        sparse_dense_matmul(sums, Accum::Add, self.sparse.as_ref().transpose(), x, 1.0, Par::Seq);
    }
}
