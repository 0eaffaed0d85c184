//! Gas in closed surfaces, at a steady pressure p above the outside.
//!
//! ```text
//! fᵢ = p ∂V/∂xᵢ = p Σ (area × outward normal) / D        over the facets at particle i
//! ```
//!
//! On a closed surface these have no net force or torque. One that has been holed would be a rocket, so it holds nothing.

use std::sync::Arc;

use super::NONE;
use super::subset::place_in;
use super::validate::{Verdict, require};
use crate::{Force, Model, Sample, Vector};

/// One closed surface, and the pressure in it.
#[derive(Clone, Debug)]
pub struct Vessel<const D: usize> {
    /// Above the outside.
    pub pascals: f64,
    /// Its triangles, anticlockwise as seen from outside. In 2D they are its edges, anticlockwise round it.
    pub facets: Vec<[u32; D]>,
}

impl<const D: usize> Vessel<D> {
    /// Checks it for an object of so many `particles`.
    pub(super) fn check(&self, particles: usize) -> Verdict {
        let exist = self.facets.as_flattened().iter().all(|&it| (it as usize) < particles);
        require!(
            self.pascals.is_finite() && exist,
            "a pressure must be finite, and act on its own particles"
        );
        Ok(())
    }

    /// The same on the particles that `renumber` gives.
    pub(super) fn renumbered(&self, renumber: impl Fn(u32) -> u32) -> Self {
        Self { facets: self.facets.iter().map(|it| it.map(&renumber)).collect(), ..*self }
    }
}

/// A facet's area times its outward normal. A 2D scene is a metre deep.
fn area<const D: usize>(facet: &[u32; D], positions: &[Vector<D>]) -> Vector<D> {
    let side =
        |k: usize| (positions[facet[k] as usize] - positions[facet[0] as usize]).resized::<3>();
    let across = if D == 2 { Vector::axis(2) } else { side(D - 1) * 0.5 };
    side(1).cross(across).resized()
}

/// All the vessels of a model, each with its particles in order.
pub(super) struct Pressure<const D: usize>(Vec<(Vessel<D>, Vec<u32>)>);

impl<const D: usize> Pressure<D> {
    pub fn new(vessels: impl IntoIterator<Item = Vessel<D>>) -> Self {
        let with_particles = |vessel: Vessel<D>| {
            let mut particles = vessel.facets.as_flattened().to_vec();
            particles.sort_unstable();
            particles.dedup();
            (vessel, particles)
        };
        Self(vessels.into_iter().map(with_particles).collect())
    }

    /// Those that have lost no facet.
    fn whole<'a>(&'a self, model: &'a Model<D>) -> impl Iterator<Item = &'a (Vessel<D>, Vec<u32>)> {
        self.0.iter().filter(move |(_, particles)| {
            let is_own = |nodes: &[u32]| nodes.iter().all(|it| particles.binary_search(it).is_ok());
            match D {
                2 => {
                    !model.links.removed().iter().any(|&it| is_own(&model.links[it as usize].ends))
                }
                _ => !model
                    .triangles
                    .removed()
                    .iter()
                    .any(|&it| is_own(&model.triangles[it as usize])),
            }
        })
    }
}

impl<const D: usize> Force<D> for Pressure<D> {
    fn accumulate(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        for (vessel, _) in self.whole(sample.model) {
            for facet in &vessel.facets {
                let push = area(facet, sample.positions) * (vessel.pascals / D as f64);
                facet.iter().for_each(|&corner| forces[corner as usize] += push);
            }
        }
    }

    fn is_steady(&self) -> bool {
        true
    }

    fn restrict(self: Arc<Self>, model: &Model<D>, particles: &[u32]) -> Option<Arc<dyn Force<D>>> {
        let among = self
            .whole(model)
            .filter(|(_, own)| own.iter().all(|&it| place_in(particles, it) != NONE));
        let vessels = among.map(|(vessel, _)| vessel.renumbered(|it| place_in(particles, it)));
        Some(Arc::new(Self::new(vessels)))
    }

    /// The push turns with the surface, which makes a wave as short as the facets swing or grow at ω² = p × (side or 1 m) / mass.
    /// Like a sheet's hinges, it is taken for a typical particle.
    fn fastest_rate(&self, sample: &Sample<'_, D>) -> f64 {
        let squared = |(vessel, particles): &(Vessel<D>, Vec<u32>)| {
            let count = particles.len() as f64;
            let mass =
                particles.iter().map(|&it| sample.model.mass[it as usize]).sum::<f64>() / count;
            let areas = vessel.facets.iter().map(|it| area(it, sample.positions).length());
            let side = if D == 2 { 1.0 } else { (areas.sum::<f64>() / count).sqrt() };
            vessel.pascals.abs() * side / mass
        };
        self.whole(sample.model).map(squared).fold(0.0, f64::max).sqrt()
    }
}
