//! A cell of a solid: a trilinear hexahedron, of which any part may be material.
//!
//! The law is fixed corotated elasticity (Stomakhin et al. 2012). It is linear elasticity in small strains at any
//! rotation, and it turns an inverted cell back. With F = R S at the centroid of the material,
//!
//! ```text
//! E = V (μ |S − I|² + ½ λ (det F − 1)²)
//! ```
//!
//! That one point cannot see the cell bend. So the change of strain along each axis j is resisted as in a plate
//! across that axis, whose faces are free, by the material's own second moment σⱼ²:
//!
//! ```text
//! E += V σⱼ² (μ |∂ⱼε|² + ½ λ* (Fⱼ · ∂ⱼa)²)        λ* = 2μλ / (2μ + λ |a|²)
//! ```
//!
//! Here ε is the strain in the plane of the other two axes, and a = Fᵢ × Fₖ is its area. The second term is what is
//! left of the change of det F when the stretch along j is condensed out. In small strains it is ½ λ* tr(∂ⱼε)².
//!
//! A beam then bends truly with one cell through it, and nothing locks in shear or in volume. The shear in ∂ⱼε has
//! only a share of its stiffness, which stands for the warping that a trilinear cell lacks.

use std::array::from_fn;

use super::{Element, Strain};

type Vector = crate::Vector<3>;

/// The columns of a matrix.
type Columns = [Vector; 3];

/// The derivatives of the motion at the centroid: ∂₀, ∂₁, ∂₂, which are F; ∂₁∂₂, ∂₂∂₀, ∂₀∂₁; and ∂₀∂₁∂₂.
type Derivatives = [Vector; 7];

/// The axes that each of those is taken along, as bits.
const AXES: [usize; 7] = [1, 2, 4, 6, 5, 3, 7];

/// Most steps towards the nearest rotation. Only a cell that is inside out needs over five.
const POLAR_STEPS: usize = 16;

/// Node k is at the far end of the axes whose bits k has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// The particles at its corners.
    pub nodes: [u32; 8],
    /// The metres between them along each of its axes, which are right-handed.
    pub size: Vector,
    /// The centroid of its material, as shares of that.
    pub centroid: Vector,
    /// The variance of its material along each axis, in m².
    pub variance: Vector,
    /// The share of its stiffness that the change of shear along each axis has.
    pub twist: Vector,
    /// The cubic metres of its material.
    pub volume: f64,
    /// Lamé's μ and λ, in pascals.
    pub lame: [f64; 2],
    /// Its dashpots are this many seconds times its stiffnesses.
    pub damping: f64,
}

/// A strain that is linear in the unrotated derivatives: each term has a derivative, an axis and a factor.
#[derive(Clone, Copy)]
struct Mode {
    terms: [(usize, usize, f64); 2],
    stiffness: f64,
}

/// A cell's law, worked out once for many uses.
#[derive(Clone, Copy)]
pub struct CellLaw {
    /// What each node adds to each derivative.
    slopes: [[f64; 8]; 7],
    modes: [Mode; 18],
    /// The square of half its material's length along each axis.
    spans: Vector,
    /// λ V.
    bulk: f64,
    /// λ* V σⱼ², at rest.
    tapers: Vector,
    /// λ / (2μ + λ).
    thinning: f64,
    damping: f64,
}

/// How a cell is deformed.
#[derive(Clone, Copy, Default)]
pub struct Deformation {
    /// R.
    pub rotation: Columns,
    /// Rᵀ times each derivative. The first three are S.
    local: Derivatives,
    /// (tr S − S)⁻¹, which gives the turn of R from the skew part of Rᵀ dF.
    turning: Columns,
}

/// The trilinear weight of each corner at a `place`, which is given as shares of the cell.
pub fn corner_weights(place: Vector) -> [f64; 8] {
    let along = |node: usize, k: usize| if node >> k & 1 == 1 { place[k] } else { 1.0 - place[k] };
    from_fn(|node| along(node, 0) * along(node, 1) * along(node, 2))
}

#[inline]
fn times(matrix: &Columns, vector: Vector) -> Vector {
    matrix[0] * vector[0] + matrix[1] * vector[1] + matrix[2] * vector[2]
}

#[inline]
fn transpose_times(matrix: &Columns, vector: Vector) -> Vector {
    crate::Vector(from_fn(|k| matrix[k].dot(vector)))
}

/// The transpose of the inverse, times the determinant.
#[inline]
fn cofactors(matrix: &[Vector]) -> Columns {
    [matrix[1].cross(matrix[2]), matrix[2].cross(matrix[0]), matrix[0].cross(matrix[1])]
}

/// The rotation nearest to a matrix. A matrix and its cofactors have the same one, and their sum, each scaled to one
/// size, is nearer to it. That holds for a flat or inverted cell too.
fn nearest_rotation(mut matrix: Columns) -> Columns {
    let halved = |matrix: Columns| {
        let size = matrix.iter().map(|column| column.length_squared()).sum::<f64>();
        let scale = (0.75 / size.max(f64::MIN_POSITIVE)).sqrt();
        matrix.map(|column| column * scale)
    };
    for _ in 0..POLAR_STEPS {
        let own = halved(matrix);
        let other = halved(cofactors(&own));
        matrix = from_fn(|k| own[k] + other[k]);
        // What is left is about the square of this difference.
        if (0..3).map(|k| (own[k] - other[k]).length_squared()).sum::<f64>() < 1e-17 {
            break;
        }
    }
    matrix
}

impl Cell {
    /// Its law.
    pub fn law(&self) -> CellLaw {
        let Self { size, centroid, variance, twist, volume, lame: [mu, lambda], damping, .. } =
            *self;
        let slope = |axes: usize, node: usize| {
            let factor = |k: usize| match (axes >> k & 1 == 1, node >> k & 1 == 1) {
                (true, is_far) => (if is_far { 1.0 } else { -1.0 }) / size[k],
                (false, true) => centroid[k],
                (false, false) => 1.0 - centroid[k],
            };
            factor(0) * factor(1) * factor(2)
        };
        let plate = 2.0 * mu * lambda / (2.0 * mu + lambda);
        let mode = |number: usize| {
            let [j, i, k] = [0, 1, 2].map(|step| (number + step) % 3);
            // ∂ⱼ∂ᵢ is derivative 3 + k, and ∂ⱼ∂ₖ is 3 + i.
            let (terms, modulus) = match number / 3 {
                0 => ([(j, j, 0.5), (j, j, 0.5)], 2.0 * mu),
                1 => ([(i, k, 1.0), (k, i, 1.0)], mu),
                2 => ([(3 + k, i, 1.0), (3 + i, k, 1.0)], mu * variance[j]),
                3 => ([(3 + k, i, 1.0), (3 + i, k, -1.0)], mu * variance[j]),
                4 => ([(3 + k, k, 1.0), (3 + i, i, 1.0)], mu * variance[j] * twist[j]),
                _ => ([(6, j, 0.5), (6, j, 0.5)], (2.0 * mu + plate) * variance[i] * variance[k]),
            };
            Mode { terms, stiffness: modulus * volume }
        };
        let slopes = AXES.map(|axes| from_fn(|node| slope(axes, node)));
        CellLaw {
            slopes,
            modes: from_fn(mode),
            spans: variance * 3.0,
            bulk: lambda * volume,
            tapers: variance * (plate * volume),
            thinning: lambda / (2.0 * mu + lambda),
            damping,
        }
    }
}

impl Mode {
    #[inline]
    fn of(&self, derivatives: &Derivatives) -> f64 {
        let [first, second] = self.terms.map(|(m, axis, factor)| derivatives[m][axis] * factor);
        first + second
    }

    /// Adds `amount` times its gradient.
    #[inline]
    fn add_to(&self, sums: &mut Derivatives, amount: f64) {
        self.terms.iter().for_each(|&(m, axis, factor)| sums[m][axis] += factor * amount);
    }
}

impl Deformation {
    /// The derivatives less those at rest.
    fn strained(&self) -> Derivatives {
        from_fn(|m| if m < 3 { self.local[m] - Vector::axis(m) } else { self.local[m] })
    }
}

impl CellLaw {
    fn derivatives(&self, values: &[Vector; 8]) -> Derivatives {
        let relative = values.map(|value| value - values[0]);
        let sum =
            |slopes: &[f64; 8]| (1..8).fold(Vector::ZERO, |sum, n| sum + relative[n] * slopes[n]);
        from_fn(|m| sum(&self.slopes[m]))
    }

    /// What each node gets of a value for each derivative.
    fn spread(&self, values: &[Vector]) -> [Vector; 8] {
        let each = || values.iter().zip(&self.slopes);
        from_fn(|node| {
            each().fold(Vector::ZERO, |sum, (&value, slopes)| sum + value * slopes[node])
        })
    }

    /// Its change of volume, and the gradient of that in the unrotated derivatives.
    ///
    /// That is d = det F − 1, but for one thing. A twisted cell has straight edges, and so a waist that a real bar
    /// has not, which takes some q from d. A stretched bar would twist to gain that, so while d > 0 it is given back:
    ///
    /// ```text
    /// C = d + q d² / (d² + q²)        q = Σ Sⱼⱼ (twist about j × half the length)²
    /// ```
    fn swelling(&self, Deformation { local, .. }: &Deformation) -> (f64, Derivatives) {
        let cofactors = cofactors(local);
        let d = cofactors[0].dot(local[0]) - 1.0;
        let (mut q, mut slopes) = (0.0, [Vector::ZERO; 7]);
        for [j, i, k] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            let (twist, stretch) = (0.5 * (local[3 + k][k] - local[3 + i][i]), local[j][j]);
            q += self.spans[j] * stretch * twist * twist;
            slopes[j][j] = self.spans[j] * twist * twist;
            slopes[3 + k][k] += self.spans[j] * stretch * twist;
            slopes[3 + i][i] -= self.spans[j] * stretch * twist;
        }
        let (given, rest) = match d > 0.0 {
            true => (d * d / (d * d + q * q), q * q / (d * d + q * q)),
            false => (0.0, 0.0),
        };
        let by_d = 1.0 + if d > 0.0 { 2.0 * given * rest * q / d } else { 0.0 };
        slopes = slopes.map(|slope| slope * (given * (given - rest)));
        (0..3).for_each(|k| slopes[k] += cofactors[k] * by_d);
        (d + q * given, slopes)
    }

    /// The change of its section along axis `j`, and the gradient of that in the unrotated derivatives.
    ///
    /// Its stiffness grows with the stretch along j as that of the mean section does. If it did not, the section of a
    /// stretched bar would zigzag from node to node about that mean.
    ///
    /// ```text
    /// C = w Fⱼ · ∂ⱼa        w² = (2μ + λ) / (2μ + λ |a|²)
    /// ```
    fn taper(&self, Deformation { local, .. }: &Deformation, j: usize) -> (f64, Derivatives) {
        let (i, k) = ((j + 1) % 3, (j + 2) % 3);
        let area = local[i].cross(local[k]);
        let change = local[3 + k].cross(local[k]) + local[i].cross(local[3 + i]);
        let squared = 1.0 / (1.0 + self.thinning * (area.length_squared() - 1.0));
        let w = squared.sqrt();
        let (along, mut slopes) = (local[j] * w, [Vector::ZERO; 7]);
        let value = along.dot(change);
        let by_area = area * (-value * self.thinning * squared);
        slopes[j] = change * w;
        slopes[i] = local[3 + i].cross(along) + local[k].cross(by_area);
        slopes[k] = along.cross(local[3 + k]) + by_area.cross(local[i]);
        slopes[3 + k] = local[k].cross(along);
        slopes[3 + i] = along.cross(local[i]);
        (value, slopes)
    }

    /// The strains of its volume, which are its swelling and its three tapers. Each comes after its stiffness.
    fn volumetric(&self, deformation: &Deformation) -> [(f64, (f64, Derivatives)); 4] {
        from_fn(|number| match number.checked_sub(1) {
            None => (self.bulk, self.swelling(deformation)),
            Some(j) => (self.tapers[j], self.taper(deformation, j)),
        })
    }

    /// How it is deformed with its nodes `at` these places.
    pub fn deformation(&self, at: &[Vector; 8]) -> Deformation {
        let derivatives = self.derivatives(at);
        let rotation = nearest_rotation([derivatives[0], derivatives[1], derivatives[2]]);
        let local = derivatives.map(|it| transpose_times(&rotation, it));
        let trace = local[0][0] + local[1][1] + local[2][2];
        let resisting: Columns = from_fn(|k| Vector::axis(k) * trace - local[k]);
        let adjugate = cofactors(&resisting);
        // A cell that is crushed to a line has no one rotation.
        let determinant = adjugate[0].dot(resisting[0]).max(1e-3);
        Deformation { rotation, local, turning: adjugate.map(|column| column / determinant) }
    }

    /// The gradient at each node of Σ `weights` · the unrotated derivatives, with the turn of R that a node causes.
    fn gradient(&self, deformation: &Deformation, mut weights: Derivatives) -> [Vector; 8] {
        let Deformation { rotation, local, turning } = deformation;
        let torque = (0..7).fold(Vector::ZERO, |sum, m| sum + local[m].cross(weights[m]));
        let turn = times(turning, torque);
        (0..3).for_each(|k| weights[k] -= turn.cross(Vector::axis(k)));
        self.spread(&weights.map(|weight| times(rotation, weight)))
    }

    /// The newtons on each node, and V times the unrotated stress.
    pub fn forces(
        &self,
        deformation: &Deformation,
        velocities: &[Vector; 8],
    ) -> ([Vector; 8], Columns) {
        let Deformation { rotation, local, turning } = deformation;
        let mut rates = self.derivatives(velocities).map(|it| transpose_times(rotation, it));
        let skew = (0..3).fold(Vector::ZERO, |sum, k| sum + Vector::axis(k).cross(rates[k]));
        let spin = times(turning, skew);
        (0..7).for_each(|m| rates[m] -= spin.cross(local[m]));

        let strained = deformation.strained();
        let felt: Derivatives = from_fn(|m| strained[m] + rates[m] * self.damping);
        let mut stress = [Vector::ZERO; 7];
        self.modes
            .iter()
            .for_each(|mode| mode.add_to(&mut stress, mode.stiffness * mode.of(&felt)));
        for (stiffness, (value, slopes)) in self.volumetric(deformation) {
            let rate: f64 = (0..7).map(|m| slopes[m].dot(rates[m])).sum();
            let pressure = stiffness * (value + self.damping * rate);
            (0..7).for_each(|m| stress[m] += slopes[m] * pressure);
        }
        (self.gradient(deformation, stress).map(|it| -it), [stress[0], stress[1], stress[2]])
    }

    /// The stiffness between two nodes in its own axes, but for that of its volume: a row for each axis of the first.
    pub fn stiffness(&self, nodes: [usize; 2]) -> Columns {
        let mut rows = [Vector::ZERO; 3];
        for Mode { terms, stiffness } in &self.modes {
            let slope = |node: usize| {
                let each =
                    terms.map(|(m, axis, by)| Vector::axis(axis) * (by * self.slopes[m][node]));
                each[0] + each[1]
            };
            let [first, second] = nodes.map(slope);
            (0..3).for_each(|k| rows[k] += second * (stiffness * first[k]));
        }
        rows
    }

    /// A bound on the stiffness between two nodes that the giving back of q adds, for each unit of V × tension.
    pub fn twisting(&self, [first, second]: [usize; 2]) -> f64 {
        let spans = |j: usize| self.spans[(j + 1) % 3] + self.spans[(j + 2) % 3];
        (0..3).map(|j| spans(j) * self.slopes[3 + j][first] * self.slopes[3 + j][second]).sum()
    }

    /// The stiffness of each strain of its volume, and the gradient of that strain at each node.
    pub fn volume_stiffness(&self, deformation: &Deformation) -> [(f64, [Vector; 8]); 4] {
        self.volumetric(deformation)
            .map(|(stiffness, (_, slopes))| (stiffness, self.gradient(deformation, slopes)))
    }

    /// The gradient of a node's weight in the cell's own axes.
    pub fn slope(&self, node: usize) -> Vector {
        crate::Vector(from_fn(|k| self.slopes[k][node]))
    }
}

impl Element for Cell {
    const NAME: &'static str = "solid cell";
    const NODES: usize = 8;
    const COLUMNS: usize = 16;
    const STRAINS: usize = 22;

    fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    fn columns(&self) -> impl IntoIterator<Item = f64> {
        let shape = [self.size, self.centroid, self.variance, self.twist].map(|it| it.0);
        shape.into_iter().flatten().chain([self.volume, self.lame[0], self.lame[1], self.damping])
    }

    fn from_row(nodes: &[u32], columns: &[f64]) -> Self {
        let [size, centroid, variance, twist] =
            [0, 3, 6, 9].map(|at| crate::Vector(from_fn(|k| columns[at + k])));
        let (volume, lame, damping) = (columns[12], [columns[13], columns[14]], columns[15]);
        let nodes = from_fn(|k| nodes[k]);
        Self { nodes, size, centroid, variance, twist, volume, lame, damping }
    }

    /// Only the world makes one.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    fn strains<const D: usize>(
        &self,
        at: &[crate::Vector<D>],
    ) -> impl IntoIterator<Item = Strain<D>> {
        let law = self.law();
        let deformation = law.deformation(&from_fn(|k| at[k].resized()));
        let (strained, volumetric) = (deformation.strained(), law.volumetric(&deformation));
        (0..Self::STRAINS).map(move |number| {
            let (stiffness, (value, slopes)) = match law.modes.get(number) {
                Some(mode) => {
                    let mut weights = [Vector::ZERO; 7];
                    mode.add_to(&mut weights, 1.0);
                    (mode.stiffness, (mode.of(&strained), weights))
                }
                None => volumetric[number - law.modes.len()],
            };
            let gradient = law.gradient(&deformation, slopes).map(Vector::resized);
            Strain::new(value, gradient, stiffness, stiffness * law.damping)
        })
    }

    fn forces<const D: usize>(
        &self,
        at: &[crate::Vector<D>],
        velocities: &[crate::Vector<D>],
        forces: &mut [crate::Vector<D>],
    ) {
        let (law, [at, velocities]) =
            (self.law(), [at, velocities].map(|it| from_fn(|k| it[k].resized())));
        let own = law.forces(&law.deformation(&at), &velocities).0;
        forces.iter_mut().zip(own).for_each(|(force, own)| *force = own.resized());
    }
}
