//! How a triangle's mass, and any load on it, is lumped at its corners: by Voronoi area (Meyer et al. 2003).
//!
//! ```text
//! shareᵢ = ½ (1 − wᵢ / Σ w)        wᵢ = (opposite side)² × max(cot θᵢ, 0)
//! ```

use sinew_core::Vector;

/// The share of a triangle that is nearest to each corner, with at most half for an obtuse one. Equal
/// thirds would dimple a grid, whose particles are on four or eight triangles by turns.
pub fn voronoi_shares<const D: usize>(corners: [Vector<D>; 3]) -> [f64; 3] {
    let far = [0, 1, 2].map(|k| {
        let [u, v] = [1, 2].map(|step| corners[(k + step) % 3] - corners[k]);
        (u - v).length_squared() * u.dot(v).max(0.0)
    });
    let sum: f64 = far.iter().sum();
    far.map(|own| if sum > 0.0 { 0.5 - 0.5 * own / sum } else { 1.0 / 3.0 })
}
