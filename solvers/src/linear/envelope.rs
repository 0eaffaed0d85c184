//! LDLᵀ of a symmetric positive definite matrix, stored by rows from each one's first entry.
//!
//! Fill stays inside that envelope, so a strand costs its length, and a ring only adds the few long
//! rows that close it.

#[derive(Clone, Debug, Default)]
pub(crate) struct Envelope {
    /// Each row's first column.
    first: Vec<usize>,
    /// Where each row starts in `values`. It ends with its diagonal.
    starts: Vec<usize>,
    values: Vec<f64>,
}

impl Envelope {
    /// A zero matrix whose row `i` holds columns `first[i]..=i`.
    pub fn new(first: Vec<usize>) -> Self {
        let mut starts = vec![0];
        for (row, column) in first.iter().enumerate() {
            starts.push(starts[row] + row - column + 1);
        }
        Self { values: vec![0.0; starts[first.len()]], first, starts }
    }

    /// The number of entries.
    pub fn size(&self) -> usize {
        self.values.len()
    }

    pub fn clear(&mut self) {
        self.values.fill(0.0);
    }

    /// Adds to an entry on or below the diagonal.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        self.values[self.starts[row] + column - self.first[row]] += value;
    }

    /// Replaces the matrix by L and the inverse of D. No pivot is taken below `least_pivot`, which
    /// keeps redundant rows from dividing by their rounding error.
    pub fn factor(&mut self, least_pivot: f64) {
        for (i, &first) in self.first.iter().enumerate() {
            let (above, rest) = self.values.split_at_mut(self.starts[i]);
            let row = &mut rest[..=i - first];
            for j in first..i {
                let shared = j - first.max(self.first[j]);
                let other = &above[self.starts[j + 1] - 1 - shared..self.starts[j + 1] - 1];
                row[j - first] -= dot(&row[j - first - shared..j - first], other);
            }
            let mut pivot = row[i - first];
            for j in first..i {
                let scaled = row[j - first] * above[self.starts[j + 1] - 1];
                pivot -= scaled * row[j - first];
                row[j - first] = scaled;
            }
            row[i - first] = 1.0 / pivot.max(least_pivot);
        }
    }

    /// Solves in place, after [`Self::factor`].
    pub fn solve(&self, x: &mut [f64]) {
        let row = |i: usize| &self.values[self.starts[i]..self.starts[i + 1] - 1];
        for (i, &first) in self.first.iter().enumerate() {
            x[i] -= dot(row(i), &x[first..i]);
        }
        for (value, end) in x.iter_mut().zip(&self.starts[1..]) {
            *value *= self.values[end - 1];
        }
        for (i, &first) in self.first.iter().enumerate().rev() {
            let known = x[i];
            x[first..i].iter_mut().zip(row(i)).for_each(|(value, entry)| *value -= entry * known);
        }
    }
}

#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    // A strand's rows are a few entries long, and several running sums would only slow them.
    if a.len() >= 8 {
        super::dot(a, b)
    } else {
        a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_ragged_system_gives_back_the_vector_it_was_made_from() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(3);
        let first: Vec<usize> = (0..40).map(|row| random.random_range(0..=row)).collect();
        let wanted: Vec<f64> = (0..40).map(|_| random.random_range(-1.0..1.0)).collect();
        let (mut matrix, mut x) = (Envelope::new(first.clone()), vec![0.0; 40]);
        for row in 0..40 {
            matrix.add(row, row, 20.0);
            x[row] += 20.0 * wanted[row];
            for column in first[row]..row {
                let entry = random.random_range(-1.0..1.0);
                matrix.add(row, column, entry);
                x[row] += entry * wanted[column];
                x[column] += entry * wanted[row];
            }
        }
        matrix.factor(0.0);
        matrix.solve(&mut x);
        assert!(x.iter().zip(&wanted).all(|(got, wanted)| (got - wanted).abs() < 1e-12));
    }
}
