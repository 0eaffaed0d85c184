//! LDLᵀ of a rod's matrix. Each node has three velocities and the spin of the edge that leaves it, and a joint spans eleven of those.

/// The unknowns that a joint couples.
pub(super) const SPAN: usize = 11;

/// A column from its diagonal down. It is padded so that its loops fill whole vectors.
type Column = [f64; SPAN + 1];

/// It ends with `SPAN` spare columns, and so must any vector that it is used on, so that no loop has a special end.
#[derive(Default)]
pub(super) struct Band(Vec<Column>);

impl Band {
    /// Starts again with this diagonal.
    pub fn reset(&mut self, diagonal: &[f64]) {
        self.0.clear();
        self.0.extend(
            diagonal.iter().map(|&it| std::array::from_fn(|k| if k == 0 { it } else { 0.0 })),
        );
    }

    /// Adds `scale` times the square of a gradient that starts at the unknown `first`.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, first: usize, gradient: &[f64; N], scale: f64) {
        for (j, column) in self.0[first..first + N].iter_mut().enumerate() {
            let own = scale * gradient[j];
            (j..N).for_each(|k| column[k - j] += own * gradient[k]);
        }
    }

    /// Replaces the matrix by L, with the inverse of D on its diagonal. No pivot is taken below that of the `diagonal` that it
    /// started with. An unknown whose `mobility` is 0 stays 0.
    pub fn factor(&mut self, diagonal: &[f64], mobility: &[f64]) {
        for i in 0..self.0.len() - SPAN {
            let columns = &mut self.0[i..i + SPAN];
            let own = columns[0];
            let inverse = mobility[i] / own[0].max(diagonal[i]);
            for j in 1..SPAN {
                let scale = own[j] * inverse;
                (j..SPAN).for_each(|k| columns[j][k - j] -= scale * own[k]);
                columns[0][j] = scale;
            }
            columns[0][0] = inverse;
        }
    }

    /// Solves in place.
    pub fn solve(&self, x: &mut [f64]) {
        let columns = &self.0[..self.0.len() - SPAN];
        for (i, column) in columns.iter().enumerate() {
            let own = &mut x[i..i + SPAN];
            let known = own[0];
            (1..SPAN).for_each(|k| own[k] -= column[k] * known);
            own[0] = known * column[0];
        }
        x[columns.len()..].fill(0.0);
        for (i, column) in columns.iter().enumerate().rev() {
            let own = &mut x[i..i + SPAN];
            // The nearest has only just been found, so it comes last.
            own[0] = (1..SPAN).rev().fold(own[0], |left, k| left - column[k] * own[k]);
        }
    }
}
