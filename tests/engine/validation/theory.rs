//! The right answers that have no closed form, by methods that share nothing with the engine. Lengths are in
//! those of the strip, and forces in its stiffness over the square of that.

use std::array::from_fn;
use std::f64::consts::FRAC_PI_2;

use libm::{cos, sin};

/// Steps along a strip.
const STEPS: usize = 200;

/// The root of a function that changes sign between `low` and `high`.
pub fn bisect(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> f64 {
    let is_rising = function(low) < 0.0;
    for _ in 0..45 {
        let middle = 0.5 * (low + high);
        *if (function(middle) < 0.0) == is_rising { &mut low } else { &mut high } = middle;
    }
    low
}

/// Follows the elastica θ″ = `bending`(s, θ) by RK4, from an end that is at the angle `tip` and bears no
/// moment. Gives θ, θ′, ∫ sin θ and ∫ cos θ at the other end.
fn elastica(tip: f64, bending: impl Fn(f64, f64) -> f64) -> [f64; 4] {
    let h = 1.0 / STEPS as f64;
    (0..STEPS).fold([tip, 0.0, 0.0, 0.0], |state, step| {
        let slope = |share: f64, last: [f64; 4]| {
            let [angle, curvature] = from_fn(|k| state[k] + share * h * last[k]);
            [curvature, bending((step as f64 + share) * h, angle), sin(angle), cos(angle)]
        };
        let first = slope(0.0, [0.0; 4]);
        let second = slope(0.5, first);
        let third = slope(0.5, second);
        let fourth = slope(1.0, third);
        from_fn(|k| state[k] + h / 6.0 * (first[k] + 2.0 * (second[k] + third[k]) + fourth[k]))
    })
}

/// The drop of a heavy cantilever's tip over its reach: θ″ = −Γ s cos θ, with s from the tip.
pub fn cantilever(gamma: f64) -> f64 {
    let shape = |tip: f64| elastica(tip, |s, angle| -gamma * s * cos(angle));
    let [_, _, drop, reach] = shape(bisect(0.0, FRAC_PI_2, |tip| shape(tip)[0]));
    drop / reach
}

/// How far a clamped strip is pressed down when its foot, straight below the clamp, starts to slip. The
/// floor then pushes with P and μ P, so θ″ = −P (sin θ − μ cos θ).
pub fn slip(friction: f64) -> f64 {
    let shape =
        |tip: f64, push: f64| elastica(tip, |_, angle| push * (friction * cos(angle) - sin(angle)));
    // For each angle of the foot, the push that leaves the clamp upright.
    let clamped = |tip: f64| shape(tip, bisect(12.0, 40.0, |push| shape(tip, push)[0]));
    1.0 - clamped(bisect(3.5 * friction, 6.0 * friction, |tip| clamped(tip)[2]))[3]
}

/// The Γ at which a plate of this width, standing on edge, buckles sideways. Its sections stay straight
/// (Reissner and Stein 1951), and Poisson's ratio is 0. With s from the clamp, the twist φ obeys
///
/// ```text
/// 2 φ′ − (w² / 12) φ‴ = Γ² ∫ₛ¹ ¼ (1 − u)⁴ φ du        φ(0) = φ′(0) = φ″(1) = 0
/// ```
///
/// Inverse iteration finds the least Γ.
pub fn lateral_buckling(width: f64) -> f64 {
    let h = 1.0 / STEPS as f64;
    let warping = width * width / (12.0 * h * h);
    let mut twist = [1.0; STEPS];
    for _ in 0..20 {
        // The Thomas algorithm from the tip: φ′ at each step is a share of that at the one before, and a rest.
        let (mut torque, mut law, mut laws) = (0.0, (1.0, 0.0), [(0.0, 0.0); STEPS]);
        for step in (0..STEPS).rev() {
            torque += 0.25 * libm::pow(1.0 - (step + 1) as f64 * h, 4.0) * twist[step]
                / twist[STEPS - 1]
                * h;
            let pivot = 2.0 + warping * (2.0 - law.0);
            law = (warping / pivot, (torque + warping * law.1) / pivot);
            laws[step] = law;
        }
        let (mut rate, mut sum) = (0.0, 0.0);
        twist = laws.map(|(share, rest)| {
            rate = share * rate + rest;
            sum += rate * h;
            sum
        });
    }
    1.0 / twist[STEPS - 1].sqrt()
}

/// Whether a hanging rod is stable in its plane. It is `length` times as long as its radius of curvature at rest, and that radius is
/// the unit here. With T = `weight` × the length below, θ from straight down, and M = θ′ − 1, it hangs with θ″ = T sin θ. Small turns φ
/// about its tangent and ψ about its normal then cost
///
/// ```text
/// ∫ ⅔ a² + b² − M (φ b − ψ a) + T ψ (ψ cos θ + φ sin θ)        a = φ′ − θ′ ψ,  b = ψ′ + θ′ φ
/// ```
fn hangs_flat(length: f64, weight: f64) -> bool {
    // From the tip, where M = 0, to the top, where θ = 0.
    let h = length / STEPS as f64;
    let shape = |tip: f64| {
        let step = |[angle, curvature]: &mut [f64; 2], k: usize| {
            let (middle, tension, before) =
                (*angle - 0.5 * h * *curvature, weight * h * (k as f64 + 0.5), *curvature);
            *curvature -= h * tension * sin(middle);
            *angle = middle - 0.5 * h * *curvature;
            Some([middle, 0.5 * (before + *curvature), tension, *angle])
        };
        Vec::from_iter((0..STEPS).scan([tip, 1.0], step))
    };
    let overshoot = |tip: f64| {
        shape(tip).iter().map(|it| it[3]).find(|it| !(0.0..=tip).contains(it)).unwrap_or(1.0)
    };
    // Each step's lower node is eliminated in turn, and every pivot must be positive.
    let mut below = [[0.0; 2]; 2];
    shape(bisect(1.0, 4.0, overshoot)).into_iter().all(|[angle, curvature, tension, _]| {
        let (phi, psi) = ([0.5, 0.0, 0.5, 0.0], [0.0, 0.5, 0.0, 0.5]);
        let a: [f64; 4] = from_fn(|k| [1.0, 0.0, -1.0, 0.0][k] / h - curvature * psi[k]);
        let b: [f64; 4] = from_fn(|k| [0.0, 1.0, 0.0, -1.0][k] / h + curvature * phi[k]);
        let term = |i: usize, j: usize| {
            2.0 / 3.0 * a[i] * a[j] + b[i] * b[j]
                - (curvature - 1.0) * (phi[i] * b[j] - psi[i] * a[j])
                + tension * psi[i] * (psi[j] * cos(angle) + phi[j] * sin(angle))
        };
        let mut form: [[f64; 4]; 4] = from_fn(|i| {
            from_fn(|j| term(i, j) + term(j, i) + if i.max(j) < 2 { below[i][j] } else { 0.0 })
        });
        let is_positive = (0..2).all(|k| {
            let row = form[k];
            form[k + 1..]
                .iter_mut()
                .for_each(|it| *it = from_fn(|j| it[j] - it[k] * row[j] / row[k]));
            row[k] > 0.0
        });
        below = from_fn(|i| from_fn(|j| form[2 + i][2 + j]));
        is_positive
    })
}

/// The R / (EI / weight)^⅓ above which such a rod hangs flat, and below which it coils.
pub fn bend_twist(length: f64) -> f64 {
    bisect(0.55, 0.75, |ratio| if hangs_flat(length, ratio * ratio * ratio) { 1.0 } else { -1.0 })
}

#[test]
fn each_gives_its_classical_limit() {
    use crate::support::assert_near;
    // A stiff beam drops by Γ / 8.
    assert_near(cantilever(0.01) / 0.01, 1.0 / 8.0, 1e-6);
    // A strut that has just buckled has tan k = k, and is shortened by ¼ k² μ².
    assert_near(slip(0.005) / (0.005 * 0.005), 0.25 * 4.4934 * 4.4934, 0.01);
    // Prandtl's narrow beam buckles under 12.85 √(EI GJ), and a plate has GJ = 2 EI.
    assert_near(lateral_buckling(0.0), 12.85 * 2.0f64.sqrt(), 0.02);
}
