//! A symmetric sparse matrix over particles, whose pattern is built once and refilled.
//!
//! Elements add into blocks in a fixed order, which gives the same bits on every CPU.

use sinew_core::Vector;

use super::{Matrix, add, get};

/// Where the block between two particles is kept.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slot(u32);

pub(crate) struct Assembly<const D: usize> {
    /// The row and column of each block on or below the diagonal, sorted.
    pairs: Vec<[u32; 2]>,
    /// One for each pair, and a last that takes whatever is filtered out.
    blocks: Vec<Matrix<D>>,
}

impl<const D: usize> Assembly<D> {
    /// A matrix over `count` particles, with blocks on the diagonal and between `coupled` ones.
    pub fn new(count: usize, coupled: impl Iterator<Item = [u32; 2]>) -> Self {
        let diagonal = (0..count as u32).map(|i| [i; 2]);
        let mut pairs: Vec<_> = coupled.map(lower).chain(diagonal).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self { blocks: vec![Matrix::ZERO; pairs.len() + 1], pairs }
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
    pub fn blocks(&self) -> impl Iterator<Item = ([u32; 2], &Matrix<D>)> + Clone {
        self.pairs.iter().copied().zip(&self.blocks)
    }

    /// The one at this `index` among those.
    #[inline]
    pub fn block(&self, index: u32) -> Matrix<D> {
        self.blocks[index as usize]
    }

    /// Writes the product with `x`. Each block is read once, for both halves of the matrix.
    pub fn multiply(&self, x: &[f64], product: &mut [f64]) {
        let mut sum = Vector::ZERO;
        for (pair, block) in self.blocks() {
            let [row, column] = pair.map(|it| it as usize);
            sum += block.apply(get(x, column));
            if row == column {
                product.as_chunks_mut().0[row] = std::mem::take(&mut sum).0;
            } else {
                add(product, column, block.apply_transposed(get(x, row)));
            }
        }
    }
}

fn lower([a, b]: [u32; 2]) -> [u32; 2] {
    [a.max(b), a.min(b)]
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::linear::Compressed;

    #[test]
    fn a_refilled_matrix_multiplies_as_its_blocks_do() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(5);
        // Particles 12 and 13 are pins.
        let pairs: Vec<[u32; 2]> =
            (0..40).map(|_| from_fn(|_| random.random_range(0..14))).collect();
        let is_free = |pair: &[u32; 2]| pair.iter().all(|&i| i < 12);
        let mut matrix = Assembly::<3>::new(12, pairs.iter().copied().filter(is_free));
        let mut compressed = Compressed::new(12, &matrix);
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
            matrix.multiply(&x, &mut product);
            assert_eq!(product, expected);
            compressed.fill(&matrix);
            product.fill(0.0);
            compressed.multiply_onto(&x, &mut product);
            assert_eq!(product, expected);
        }
    }
}
