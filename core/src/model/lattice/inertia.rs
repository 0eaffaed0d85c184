//! Shares out a solid's mass among points, so that they have its true centre of mass and inertia.
//!
//! Each of some first masses is changed as little as that allows, in the sense of entropy:
//!
//! ```text
//! mᵢ ← mᵢ exp(a · φ(xᵢ))        φ = 1, x, y, z, x², y², z², yz, zx, xy
//! ```

use std::array::from_fn;

use super::Vector;

/// How many of the φ fix the mass and its centre, and how many the inertia too.
pub(super) const CENTRE: usize = 4;
pub(super) const INERTIA: usize = 10;

/// The most that an exponent may be, so that no point is left with next to no mass.
const MOST_EXPONENT: f64 = 3.0;

/// Most steps of Newton's method for a.
const STEPS: usize = 40;

fn monomials(point: Vector) -> [f64; INERTIA] {
    let [x, y, z] = point.0;
    [1.0, x, y, z, x * x, y * y, z * z, y * z, z * x, x * y]
}

/// Weighted points that integrate any quadratic over a solid exactly: the corners and the middles of the sides of the
/// cone from an `apex` to each face.
pub(super) fn quadrature(
    faces: &[[Vector; 3]],
    apex: Vector,
) -> impl Iterator<Item = (Vector, f64)> {
    faces.iter().flat_map(move |&[a, b, c]| {
        let volume = (a - apex).dot((b - apex).cross(c - apex)) / 6.0;
        let sides = [(a, b), (b, c), (c, a), (a, apex), (b, apex), (c, apex)];
        let middles = sides.map(|(from, to)| (from.lerp(to, 0.5), volume / 5.0));
        [a, b, c, apex].map(|corner| (corner, volume / -20.0)).into_iter().chain(middles)
    })
}

/// Changes the `masses` at some `points` to have the first `N` moments of the `truth`. Their sum is right even if no
/// masses there could have the rest.
pub(super) fn fit<const N: usize>(
    masses: &mut [f64],
    points: &[Vector],
    truth: impl Iterator<Item = (Vector, f64)>,
) {
    let centre = points.iter().fold(Vector::ZERO, |sum, &it| sum + it) / points.len() as f64;
    let size = points.iter().map(|&it| (it - centre).length()).fold(0.0, f64::max);
    let basis = |point: Vector| -> [f64; N] {
        let all = monomials((point - centre) / size);
        from_fn(|k| all[k])
    };
    let mut wanted = [0.0; N];
    for (point, mass) in truth {
        wanted.iter_mut().zip(basis(point)).for_each(|(sum, it)| *sum += mass * it);
    }
    let (bases, first) = (Vec::from_iter(points.iter().copied().map(basis)), masses.to_vec());
    let mut exponents = vec![0.0; masses.len()];
    for _ in 0..STEPS {
        let (mut lack, mut slopes) = (wanted, [[0.0; N]; N]);
        for (&mass, basis) in masses.iter().zip(&bases) {
            for j in 0..N {
                lack[j] -= mass * basis[j];
                (0..N).for_each(|k| slopes[j][k] += mass * basis[j] * basis[k]);
            }
        }
        let step = solve(slopes, lack);
        let change = |basis: &[f64; N]| (0..N).map(|k| step[k] * basis[k]).sum::<f64>();
        let longest = bases.iter().map(|basis| change(basis).abs()).fold(0.0, f64::max);
        if longest < 1e-9 {
            break;
        }
        for (i, basis) in bases.iter().enumerate() {
            exponents[i] += change(basis) / longest.max(1.0);
            masses[i] = first[i] * libm::exp(exponents[i].clamp(-MOST_EXPONENT, MOST_EXPONENT));
        }
    }
    let scale = wanted[0] / masses.iter().sum::<f64>();
    masses.iter_mut().for_each(|mass| *mass *= scale);
}

/// Solves a symmetric system that may be singular, by elimination. An unknown that the others can stand in for is 0.
pub(crate) fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut x: [f64; N]) -> [f64; N] {
    let least: [f64; N] = from_fn(|k| 1e-10 * matrix[k][k]);
    let is_free = |matrix: &[[f64; N]; N], k: usize| matrix[k][k] > least[k];
    for k in 0..N {
        for row in (0..N).filter(|&row| row != k) {
            let factor = if is_free(&matrix, k) { matrix[row][k] / matrix[k][k] } else { 0.0 };
            (k..N).for_each(|column| matrix[row][column] -= factor * matrix[k][column]);
            x[row] -= factor * x[k];
        }
    }
    from_fn(|k| if is_free(&matrix, k) { x[k] / matrix[k][k] } else { 0.0 })
}
