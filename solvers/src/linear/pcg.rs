//! Preconditioned conjugate gradients, on inner products that every CPU rounds alike.

use super::dot;

/// A residual this far below the right-hand side, both squared, is rounding.
const ROUNDING: f64 = 1e-18;

/// A symmetric positive definite matrix, with an approximate inverse that is one too.
pub(crate) trait System {
    fn multiply(&self, x: &[f64], product: &mut [f64]);

    /// Multiplies by the approximate inverse, in place.
    fn precondition(&self, x: &mut [f64]);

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
        let copy = |to: &mut Vec<f64>, from: &[f64]| from.clone_into(to);
        copy(solution, right);
        system.precondition(solution);
        product.resize(right.len(), 0.0);
        system.multiply(solution, product);
        if system.may_overshoot() {
            let length = (dot(right, solution) / dot(solution, product)).min(1.0);
            solution.iter_mut().chain(product.iter_mut()).for_each(|it| *it *= length);
        }
        residual.clear();
        residual.extend(right.iter().zip(&*product).map(|(right, product)| right - product));
        copy(direction, residual);
        system.precondition(direction);

        let first = dot(residual, direction);
        let rounding = ROUNDING * dot(right, solution);
        let (mut size, mut iterations) = (first, 1);
        while size > rounding.max(tolerance * tolerance * first) && iterations < most {
            system.multiply(direction, product);
            let curvature = dot(direction, product);
            if curvature <= 0.0 {
                break;
            }
            let length = size / curvature;
            solution.iter_mut().zip(&*direction).for_each(|(x, step)| *x += length * step);
            residual.iter_mut().zip(&*product).for_each(|(r, change)| *r -= length * change);
            copy(eased, residual);
            system.precondition(eased);
            let before = std::mem::replace(&mut size, dot(residual, eased));
            let kept = size / before;
            direction.iter_mut().zip(&*eased).for_each(|(step, new)| *step = new + kept * *step);
            iterations += 1;
        }
        (iterations, if size > rounding { (size / first).sqrt() } else { 0.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second difference along a string with both ends held.
    struct String;

    impl System for String {
        fn multiply(&self, x: &[f64], product: &mut [f64]) {
            let at = |i: usize| x.get(i).copied().unwrap_or(0.0);
            (0..x.len()).for_each(|i| product[i] = 2.0 * x[i] - at(i.wrapping_sub(1)) - at(i + 1));
        }

        fn precondition(&self, x: &mut [f64]) {
            x.iter_mut().for_each(|x| *x /= 2.0);
        }
    }

    #[test]
    fn an_evenly_loaded_string_hangs_in_a_parabola() {
        let mut pcg = Pcg::default();
        let (iterations, left) = pcg.solve(&String, &[1.0; 49], 1e-12, 1000);
        assert!(iterations <= 26 && left < 1e-12, "{iterations} {left}");
        for (i, x) in (1..).zip(&pcg.solution) {
            assert!((x - f64::from(i * (50 - i)) / 2.0).abs() < 1e-6);
        }
    }

    #[test]
    fn a_solve_that_is_cut_short_says_how_much_is_left() {
        let (iterations, left) = Pcg::default().solve(&String, &[1.0; 49], 1e-12, 5);
        assert!(iterations == 5 && left > 0.1, "{iterations} {left}");
    }
}
