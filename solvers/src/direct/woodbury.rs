//! A Schur system's system, solved for the particles' velocities where those are far fewer than its rows.
//!
//! With C the rows' compliances, (J W Jᵀ + C) λ = e is the same as (M + Jᵀ C⁻¹ J) Δv = Jᵀ C⁻¹ e followed
//! by λ = C⁻¹ (e − J Δv). A taut roller has 366 rows and 99 velocities, and factoring goes with the cube.

use std::collections::BTreeMap;

use sinew_core::Vector;

use crate::linear::{Envelope, add, get};

/// The least compliance of a row, as a share of its inverse effective mass. Rounding errors grow by its inverse.
const STIFFEST: f64 = 1e-9;

#[derive(Debug)]
pub(super) struct Woodbury<const D: usize> {
    /// For each row, the slot of each free particle among its gradients, and its index in `masses`.
    rows: Vec<Vec<(usize, usize)>>,
    masses: Vec<f64>,
    matrix: Envelope,
    /// Each row's inverse compliance, and Δv.
    weights: Vec<f64>,
    changes: Vec<f64>,
}

impl<const D: usize> Woodbury<D> {
    /// Takes each row's particles and their inverse masses. It is `None` if its matrix would have more
    /// than `most_entries`.
    pub fn new<'a>(
        rows: impl Iterator<Item = (&'a [u32], &'a [f64])>,
        most_entries: usize,
    ) -> Option<Self> {
        let (mut indices, mut masses) = (BTreeMap::new(), Vec::new());
        let rows = Vec::from_iter(rows.map(|(particles, inverse_masses)| {
            let free = (0..particles.len()).filter(|&slot| inverse_masses[slot] > 0.0);
            Vec::from_iter(free.map(|slot| {
                let index = indices.entry(particles[slot]).or_insert_with(|| {
                    masses.push(1.0 / inverse_masses[slot]);
                    masses.len() - 1
                });
                (slot, *index)
            }))
        }));
        let unknowns = D * masses.len();
        (unknowns * (unknowns + 1) / 2 <= most_entries).then(|| Self {
            matrix: Envelope::new(vec![0; unknowns]),
            weights: vec![0.0; rows.len()],
            changes: vec![0.0; unknowns],
            rows,
            masses,
        })
    }

    /// Replaces each row's e by its λ. `softening` is added to each of the `compliances`.
    pub fn solve(
        &mut self,
        gradients: &[[Vector<D>; 3]],
        compliances: &[f64],
        softening: f64,
        values: &mut [f64],
    ) {
        let Self { rows, masses, matrix, weights, changes } = self;
        matrix.clear();
        changes.fill(0.0);
        (0..changes.len()).for_each(|unknown| matrix.add(unknown, unknown, masses[unknown / D]));
        for (row, (members, gradients)) in rows.iter().zip(gradients).enumerate() {
            let inverse_effective_mass =
                |&(slot, i): &(usize, usize)| gradients[slot].length_squared() / masses[i];
            let least = STIFFEST * members.iter().map(inverse_effective_mass).sum::<f64>();
            weights[row] = 1.0 / (compliances[row] + softening).max(least);
            for &(slot, i) in members {
                let weighted = gradients[slot] * weights[row];
                add(changes, i, weighted * values[row]);
                for &(other, j) in members.iter().filter(|&&(_, j)| j <= i) {
                    for a in 0..D {
                        for b in 0..if j == i { a + 1 } else { D } {
                            matrix.add(D * i + a, D * j + b, weighted[a] * gradients[other][b]);
                        }
                    }
                }
            }
        }
        // No true pivot is below the least mass.
        matrix.factor(masses.iter().copied().fold(f64::INFINITY, f64::min));
        matrix.solve(changes);
        for (row, (members, gradients)) in rows.iter().zip(gradients).enumerate() {
            let rate = |&(slot, i): &(usize, usize)| gradients[slot].dot(get(changes, i));
            values[row] = weights[row] * (values[row] - members.iter().map(rate).sum::<f64>());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn impulses_satisfy_the_system_of_the_rows() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(5);
        let (inverse_mass, softening) = ([0.0, 1.0, 1e-3, 2.0, 0.5, 30.0], 1e-3);
        let particles: [[u32; 3]; 40] = from_fn(|row| [0, 4, 2].map(|k| (row as u32 + k) % 6));
        let inverses = particles.map(|row| row.map(|particle| inverse_mass[particle as usize]));
        let mut number = || random.random_range(-1.0..1.0);
        let gradients: [[Vector<3>; 3]; 40] =
            from_fn(|_| from_fn(|_| Vector(from_fn(|_| number()))));
        let errors: [f64; 40] = from_fn(|_| number());
        let compliances: [f64; 40] = from_fn(|row| (row % 3) as f64);

        let rows = || particles.iter().zip(&inverses).map(|(a, b)| (&a[..], &b[..]));
        assert!(Woodbury::<3>::new(rows(), 119).is_none());
        let mut impulses = errors;
        Woodbury::new(rows(), 120).unwrap().solve(
            &gradients,
            &compliances,
            softening,
            &mut impulses,
        );

        let mut changes = [Vector::ZERO; 6];
        for (row, slot) in (0..40).flat_map(|row| (0..3).map(move |slot| (row, slot))) {
            changes[particles[row][slot] as usize] +=
                gradients[row][slot] * (impulses[row] * inverses[row][slot]);
        }
        for row in 0..40 {
            let rate: f64 =
                (0..3).map(|k| gradients[row][k].dot(changes[particles[row][k] as usize])).sum();
            let left = errors[row] - rate - (compliances[row] + softening) * impulses[row];
            assert!(left.abs() < 1e-8, "row {row} is out by {left}");
        }
    }
}
