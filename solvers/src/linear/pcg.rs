//! Preconditioned conjugate gradients, on inner products that every CPU rounds alike.

use sinew_core::Executor;

use super::dot;

/// A residual this far below the right-hand side, both squared, is rounding.
const ROUNDING: f64 = 1e-18;

/// The unknowns of a system, cut into pieces of parallel work.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub exec: &'a Executor,
    /// How many are in each.
    pub lengths: &'a [usize],
}

impl Parts<'_> {
    /// Calls `work` with each part's number, its first unknown and its stretch of these `vectors`. Returns the sum of the results.
    #[inline]
    fn sum<const N: usize>(
        self,
        mut vectors: [&mut [f64]; N],
        work: impl Fn(usize, usize, [&mut [f64]; N]) -> f64 + Sync,
    ) -> f64 {
        if self.lengths.len() == 1 {
            return work(0, 0, vectors);
        }
        let mut end = 0;
        let mut pieces = Vec::from_iter(self.lengths.iter().map(|&length| {
            end += length;
            (
                end - length,
                vectors.each_mut().map(|it| it.split_off_mut(..length).unwrap_or(&mut [])),
            )
        }));
        let sums = self.exec.chunks(&mut pieces, 1, |part, pieces| {
            let (first, vectors) = &mut pieces[0];
            work(part, *first, vectors.each_mut().map(|it| &mut **it))
        });
        sums.iter().sum()
    }
}

/// A symmetric positive definite matrix, with an approximate inverse that is one too and that joins no two parts.
pub(crate) trait System: Sync {
    fn parts(&self) -> Parts<'_>;

    /// Writes one part of the product with the whole of `x`.
    fn multiply(&self, part: usize, x: &[f64], product: &mut [f64]);

    /// Multiplies one part by the approximate inverse, in place.
    fn precondition(&self, part: usize, x: &mut [f64]);

    /// Whether the approximation leaves out some stiffness altogether, so that its answer may be far too long.
    fn may_overshoot(&self) -> bool {
        false
    }
}

/// The vectors of a solve.
#[derive(Default)]
pub(crate) struct Pcg {
    pub solution: Vec<f64>,
    /// The right-hand side less the product with the solution.
    pub residual: Vec<f64>,
    eased: Vec<f64>,
    direction: Vec<f64>,
    product: Vec<f64>,
}

impl Pcg {
    /// Iterates until the residual has shrunk to `tolerance` of the first, or `most` times. Returns
    /// the number of iterations and the share that is left.
    ///
    /// The first iteration is the preconditioner's own answer. What it gets exactly, such as the huge
    /// force in a stretched rod, then does not set the scale for the rest.
    pub fn solve(
        &mut self,
        system: &impl System,
        right: &[f64],
        tolerance: f64,
        most: u32,
    ) -> (u32, f64) {
        let Self { solution, residual, eased, direction, product } = self;
        let parts = system.parts();
        for vector in [&mut *eased, direction, product] {
            vector.resize(right.len(), 0.0);
        }
        right.clone_into(solution);
        right.clone_into(residual);
        let multiply = |x: &[f64], product: &mut [f64]| {
            parts.sum([product], |part, first, [product]| {
                system.multiply(part, x, product);
                dot(&x[first..][..product.len()], product)
            })
        };
        let ease = |part: usize, residual: &[f64], eased: &mut [f64]| {
            eased.copy_from_slice(residual);
            system.precondition(part, eased);
            dot(residual, eased)
        };
        let slope = parts.sum([residual, solution], |part, _, [right, x]| ease(part, right, x));
        let curvature = multiply(solution, product);
        let length = if system.may_overshoot() { (slope / curvature).min(1.0) } else { 1.0 };
        let first = parts.sum([solution, residual, direction], |part, at, [x, residual, eased]| {
            x.iter_mut().for_each(|x| *x *= length);
            residual.iter_mut().zip(&product[at..]).for_each(|(r, change)| *r -= length * change);
            ease(part, residual, eased)
        });

        let rounding = ROUNDING * length * slope;
        let (mut size, mut iterations) = (first, 1);
        while size > rounding.max(tolerance * tolerance * first) && iterations < most {
            let curvature = multiply(direction, product);
            if curvature <= 0.0 {
                break;
            }
            let length = size / curvature;
            let next = parts.sum([solution, residual, eased], |part, at, [x, residual, eased]| {
                x.iter_mut().zip(&direction[at..]).for_each(|(x, step)| *x += length * step);
                let changes = residual.iter_mut().zip(&product[at..]);
                changes.for_each(|(r, change)| *r -= length * change);
                ease(part, residual, eased)
            });
            let kept = next / std::mem::replace(&mut size, next);
            parts.sum([direction], |_, at, [steps]| {
                steps
                    .iter_mut()
                    .zip(&eased[at..])
                    .for_each(|(step, new)| *step = new + kept * *step);
                0.0
            });
            iterations += 1;
        }
        (iterations, if size > rounding { (size / first).sqrt() } else { 0.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second difference along a string with both ends held.
    struct String(Executor);

    impl System for String {
        fn parts(&self) -> Parts<'_> {
            Parts { exec: &self.0, lengths: &[20, 20, 9] }
        }

        fn multiply(&self, part: usize, x: &[f64], product: &mut [f64]) {
            let at = |i: usize| x.get(i).copied().unwrap_or(0.0);
            for (i, product) in (20 * part..).zip(product) {
                *product = 2.0 * x[i] - at(i.wrapping_sub(1)) - at(i + 1);
            }
        }

        fn precondition(&self, _: usize, x: &mut [f64]) {
            x.iter_mut().for_each(|x| *x /= 2.0);
        }
    }

    #[test]
    fn an_evenly_loaded_string_hangs_in_a_parabola() {
        let mut pcg = Pcg::default();
        let (iterations, left) =
            pcg.solve(&String(Executor::new(2).unwrap()), &[1.0; 49], 1e-12, 1000);
        assert!(iterations <= 26 && left < 1e-12, "{iterations} {left}");
        for (i, x) in (1..).zip(&pcg.solution) {
            assert!((x - f64::from(i * (50 - i)) / 2.0).abs() < 1e-6);
        }
    }

    #[test]
    fn a_solve_that_is_cut_short_says_how_much_is_left() {
        let (iterations, left) =
            Pcg::default().solve(&String(Executor::serial()), &[1.0; 49], 1e-12, 5);
        assert!(iterations == 5 && left > 0.1, "{iterations} {left}");
    }
}
