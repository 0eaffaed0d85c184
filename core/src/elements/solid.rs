//! Shape matching (Müller et al. 2005) with a volume term: the forces that restore a solid.
//!
//! ```text
//! E = ½ ω² Σ mᵢ |xᵢ − c − R qᵢ|² + ½ (bulk / V₀) (V − V₀)²
//! ```
//!
//! The drawn shape is laid rigidly over the particles where it fits best, by mass, and each is pulled to
//! its place in that. The fit is a minimum, so the pull is the exact slope of an energy: it changes no
//! momentum, and every way of deforming rings at one frequency.

use std::array::from_fn;

use crate::{Model, Vector};

/// Steps of Newton's iteration for the nearest rotation. With scaling, five reach rounding.
const POLAR_STEPS: usize = 6;

/// The columns of a 3 × 3 matrix.
type Columns<const D: usize> = [Vector<D>; 3];

/// A closed surface whose inside keeps its drawn shape and its volume. It is for 3D.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// The triangles round it, all wound the same way.
    pub faces: Vec<[u32; 3]>,
    /// The stiffness against any change of shape, in pascals.
    pub modulus: f64,
    /// The further stiffness against a change of volume, in pascals.
    pub bulk: f64,
    /// Its dashpots are this many seconds times the stiffness of its shape.
    pub damping: f64,
}

impl Solid {
    /// A solid with these properties.
    pub fn new(faces: Vec<[u32; 3]>, modulus: f64, bulk: f64, damping: f64) -> Self {
        Self { faces, modulus, bulk, damping }
    }
}

/// What stays the same about a [`Solid`] as it moves.
#[derive(Clone, Debug)]
pub struct ShapeMatching<const D: usize> {
    particles: Vec<u32>,
    /// Their masses, and their drawn offsets from the centre of mass.
    masses: Vec<f64>,
    arms: Vec<Vector<D>>,
    /// As places in `particles`.
    faces: Vec<[usize; 3]>,
    /// As drawn. It is negative if the faces are wound inwards.
    volume: f64,
    /// Newtons per metre for each kilogram, which is the square of the shape's frequency.
    pull: f64,
    /// Pascals per cubic metre.
    squeeze: f64,
    /// Per second.
    decay: f64,
}

impl<const D: usize> ShapeMatching<D> {
    /// That of one of the model's solids.
    pub fn new(model: &Model<D>, solid: &Solid) -> Self {
        let mut particles = solid.faces.as_flattened().to_vec();
        particles.sort_unstable();
        particles.dedup();
        let place = |particle: u32| particles.partition_point(|&other| other < particle);
        let faces = solid.faces.iter().map(|face| face.map(place)).collect();
        let masses = particles.iter().map(|&i| model.mass[i as usize]).collect();
        let mut matching = Self {
            particles,
            masses,
            arms: Vec::new(),
            faces,
            volume: 0.0,
            pull: 0.0,
            squeeze: 0.0,
            decay: 0.0,
        };
        matching.arms = matching.centred(&model.rest_positions);
        matching.volume = matching.volume_of(&matching.arms).0;
        let spread: f64 = matching
            .arms
            .iter()
            .zip(&matching.masses)
            .map(|(arm, mass)| mass * arm.length_squared())
            .sum();
        if matching.volume.is_normal() && spread.is_normal() {
            // A ball stretched by ε along one axis then holds ½ × modulus × volume × ε².
            matching.pull = 3.0 * solid.modulus * matching.volume.abs() / spread;
            (matching.squeeze, matching.decay) =
                (solid.bulk / matching.volume.abs(), solid.damping * matching.pull);
        }
        matching
    }

    /// The frequencies of its shape and, as drawn, of its volume, in rad/s, and the rate at which its
    /// dashpots damp them.
    pub fn rates(&self) -> [f64; 3] {
        let mobility = self.mobility(&self.volume_of(&self.arms).1);
        [self.pull.sqrt(), (self.squeeze * mobility).sqrt(), self.decay]
    }

    /// The joules that it holds with the model's particles at `positions`.
    pub fn energy(&self, positions: &[Vector<D>]) -> f64 {
        let offsets = self.centred(positions);
        let errors = self
            .errors(&offsets)
            .zip(&self.masses)
            .map(|(error, mass)| mass * error.length_squared());
        let swelling = self.volume_of(&offsets).0 - self.volume;
        0.5 * (self.pull * errors.sum::<f64>() + self.squeeze * swelling * swelling)
    }

    /// Hands `add` the newtons on each particle. Each of its [`rates`](Self::rates) is first lowered to
    /// the `most` that the caller's step can follow.
    pub fn forces(
        &self,
        positions: &[Vector<D>],
        velocities: &[Vector<D>],
        most: [f64; 3],
        mut add: impl FnMut(u32, Vector<D>),
    ) {
        if self.pull + self.squeeze == 0.0 {
            return;
        }
        let (offsets, velocities) = (self.centred(positions), self.centred(velocities));
        let (volume, gradient) = self.volume_of(&offsets);
        let pressure =
            self.squeeze.min(most[1] * most[1] / self.mobility(&gradient)) * (self.volume - volume);
        let (pull, decay) = (self.pull.min(most[0] * most[0]), self.decay.min(most[2]));
        let spin = self.spin(&offsets, &velocities);
        for (i, error) in self.errors(&offsets).enumerate() {
            let wobble = velocities[i] - spin.cross(offsets[i]);
            add(
                self.particles[i],
                gradient[i] * pressure - (error * pull + wobble * decay) * self.masses[i],
            );
        }
    }

    /// Its particles' values, less their mean by mass.
    fn centred(&self, values: &[Vector<D>]) -> Vec<Vector<D>> {
        let own = self.particles.iter().map(|&i| values[i as usize]);
        let sum = own
            .clone()
            .zip(&self.masses)
            .fold(Vector::ZERO, |sum, (value, &mass)| sum + value * mass);
        let mean = sum / self.masses.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        own.map(|value| value - mean).collect()
    }

    /// The volume, and its gradient.
    fn volume_of(&self, offsets: &[Vector<D>]) -> (f64, Vec<Vector<D>>) {
        let (mut volume, mut gradient) = (0.0, vec![Vector::ZERO; offsets.len()]);
        for &[a, b, c] in &self.faces {
            let sixth = (offsets[b] - offsets[a]).cross(offsets[c] - offsets[a]) * (1.0 / 6.0);
            volume += sixth.dot(offsets[a]);
            [a, b, c].into_iter().for_each(|corner| gradient[corner] += sixth);
        }
        (volume, gradient)
    }

    fn mobility(&self, gradient: &[Vector<D>]) -> f64 {
        let massive = gradient.iter().zip(&self.masses).filter(|&(_, &mass)| mass > 0.0);
        massive.map(|(slope, mass)| slope.length_squared() / mass).sum()
    }

    /// How far each particle is from its place in the best fit.
    fn errors(&self, offsets: &[Vector<D>]) -> impl Iterator<Item = Vector<D>> {
        let mut moments = [Vector::ZERO; 3];
        for ((&offset, arm), mass) in offsets.iter().zip(&self.arms).zip(&self.masses) {
            (0..D).for_each(|k| moments[k] += offset * (mass * arm[k]));
        }
        let rotation = nearest_rotation(moments);
        offsets
            .iter()
            .zip(&self.arms)
            .map(move |(&offset, arm)| (0..D).fold(offset, |error, k| error - rotation[k] * arm[k]))
    }

    /// The angular velocity of a rigid body with the same angular momentum.
    fn spin(&self, offsets: &[Vector<D>], velocities: &[Vector<D>]) -> Vector<D> {
        let (mut inertia, mut momentum) = ([Vector::ZERO; 3], Vector::ZERO);
        for ((&offset, &velocity), &mass) in offsets.iter().zip(velocities).zip(&self.masses) {
            (0..D).for_each(|k| {
                inertia[k] +=
                    (Vector::axis(k) * offset.length_squared() - offset * offset[k]) * mass
            });
            momentum += offset.cross(velocity) * mass;
        }
        let rows = cofactors(inertia);
        let spin = Vector(from_fn(|k| rows[k].dot(momentum))) / rows[0].dot(inertia[0]);
        if spin.is_finite() { spin } else { Vector::ZERO }
    }
}

/// The transpose of the inverse, times the determinant.
fn cofactors<const D: usize>(matrix: Columns<D>) -> Columns<D> {
    from_fn(|k| matrix[(k + 1) % 3].cross(matrix[(k + 2) % 3]))
}

/// The rotation in a matrix's polar decomposition. A matrix and its cofactors have the same one, and
/// their sum, each scaled to one size, is nearer to it. That holds for a flat body too.
fn nearest_rotation<const D: usize>(mut matrix: Columns<D>) -> Columns<D> {
    let normalised = |matrix: Columns<D>| {
        let size = matrix.iter().map(|column| column.length_squared()).sum::<f64>().sqrt();
        matrix.map(|column| column * (0.75f64.sqrt() / size.max(f64::MIN_POSITIVE)))
    };
    for _ in 0..POLAR_STEPS {
        let own = normalised(matrix);
        let other = normalised(cofactors(own));
        matrix = from_fn(|k| own[k] + other[k]);
    }
    matrix
}
