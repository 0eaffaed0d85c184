//! Linear solvers whose arithmetic is the same on every CPU.

mod assembly;
mod band;
mod compressed;
mod envelope;
mod matrix;
mod pcg;

pub(crate) use assembly::{Assembly, Slot};
pub(crate) use band::Band;
pub(crate) use compressed::Compressed;
pub(crate) use envelope::Envelope;
pub(crate) use matrix::Matrix;
pub(crate) use pcg::{Parts, Pcg, System};
use sinew_core::Vector;

/// A particle's vector in a flat array of unknowns.
#[inline(always)]
pub(crate) fn get<const D: usize>(values: &[f64], particle: usize) -> Vector<D> {
    Vector(values.as_chunks().0[particle])
}

/// Adds to a particle's vector in a flat array of unknowns.
#[inline(always)]
pub(crate) fn add<const D: usize>(values: &mut [f64], particle: usize, change: Vector<D>) {
    let value = &mut values.as_chunks_mut().0[particle];
    *value = (Vector(*value) + change).0;
}

/// The inner product, in four running sums. Their order is fixed here, where a library's would
/// follow the width of the CPU's vectors.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|k| sums[k] += a[k] * b[k]);
    }
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (a, b)| sum + a * b);
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + rest
}
