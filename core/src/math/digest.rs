//! Hashes numbers alike on every CPU.

use xxhash_rust::xxh3::Xxh3;

use crate::Vector;

#[derive(Default)]
pub(crate) struct Digest(Xxh3);

impl Digest {
    pub fn integers(&mut self, values: impl IntoIterator<Item = u64>) {
        let (mut batch, mut count) = ([[0; 8]; 32], 0);
        for value in values {
            batch[count] = value.to_le_bytes();
            count = (count + 1) % batch.len();
            if count == 0 {
                self.0.update(batch.as_flattened());
            }
        }
        self.0.update(batch[..count].as_flattened());
    }

    /// The bits of NaN differ between CPUs, so every NaN counts as the same one.
    pub fn numbers(&mut self, values: impl IntoIterator<Item = f64>) {
        let bits = |value: f64| {
            if value.is_nan() { u64::MAX } else { value.to_bits() }
        };
        self.integers(values.into_iter().map(bits));
    }

    pub fn vectors<const D: usize>(&mut self, values: impl IntoIterator<Item = Vector<D>>) {
        self.numbers(values.into_iter().flat_map(|vector| vector.0));
    }

    pub fn text(&mut self, text: &str) {
        self.integers([text.len() as u64]);
        self.0.update(text.as_bytes());
    }

    pub fn finish(&self) -> u64 {
        self.0.digest()
    }
}
