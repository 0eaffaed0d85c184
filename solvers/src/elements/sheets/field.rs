//! A vector at each node, kept eight abreast for the arithmetic of conjugate gradients.

use sinew_core::lanes::{Eight, Lanes, Packed, WIDTH};
use sinew_core::with_lanes;

use super::Vector;

/// Its spare lanes are zero.
#[derive(Clone)]
pub(super) struct Field(pub Vec<Packed<Eight, 3>>);

impl Field {
    pub fn zero(nodes: usize) -> Self {
        Self(vec![Packed::default(); nodes.div_ceil(WIDTH)])
    }

    #[inline]
    pub fn get(&self, node: usize) -> Vector {
        self.0[node / WIDTH].get(node % WIDTH)
    }

    #[inline]
    pub fn set(&mut self, node: usize, value: Vector) {
        self.0[node / WIDTH].set(node % WIDTH, value);
    }

    pub fn read(&mut self, values: &[Vector]) {
        let (eights, rest) = values.as_chunks::<WIDTH>();
        with_lanes!(zero => for (pack, eight) in self.0.iter_mut().zip(eights) {
            *pack = zero.gather(&[0, 1, 2, 3, 4, 5, 6, 7], #[inline(always)] |i| eight[i as usize]).pack();
        });
        (WIDTH * eights.len()..).zip(rest).for_each(|(node, &value)| self.set(node, value));
    }

    pub fn write(&self, values: &mut [Vector]) {
        let (eights, rest) = values.as_chunks_mut::<WIDTH>();
        for (pack, eight) in self.0.iter().zip(&mut *eights) {
            for lane in 0..WIDTH {
                eight[lane] = pack.get(lane);
            }
        }
        (WIDTH * eights.len()..).zip(rest).for_each(|(node, value)| *value = self.get(node));
    }

    /// Σ aᵢ·bᵢ, summed in each lane first.
    pub fn dot(&self, other: &Self) -> f64 {
        let sums = with_lanes!(zero => {
            let mut sum = zero;
            for (a, b) in self.0.iter().zip(&other.0) {
                sum += zero.vectors(a).dot(zero.vectors(b));
            }
            sum.pack()
        });
        sums.0.iter().sum()
    }

    /// Becomes `own` times itself, plus `share` times the `other`.
    pub fn blend(&mut self, own: f64, other: &Self, share: f64) {
        with_lanes!(zero => for (a, b) in self.0.iter_mut().zip(&other.0) {
            *a = (zero.vectors(a) * zero.all(own) + zero.vectors(b) * zero.all(share)).pack();
        });
    }

    /// Adds the `other`, with a weight for each node.
    pub fn add_weighted(&mut self, other: &Self, weights: &[Eight]) {
        with_lanes!(zero => for ((a, b), weight) in self.0.iter_mut().zip(&other.0).zip(weights) {
            *a = (zero.vectors(a) + zero.vectors(b) * zero.load(weight)).pack();
        });
    }
}

/// A number at each node, laid out alike.
pub(super) fn abreast(values: &[f64]) -> Vec<Eight> {
    let pack = |eight: &[f64]| Eight(std::array::from_fn(|k| eight.get(k).copied().unwrap_or(0.0)));
    values.chunks(WIDTH).map(pack).collect()
}
