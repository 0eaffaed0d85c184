//! Quadratic drag against a given flow, and buoyancy. Within a [grid], the fluid is simulated in place of that drag.
//!
//! The drag is that of Morison's equation (Morison et al. 1950), with no added mass. By the cross-flow
//! principle (Hoerner 1965), the normal and tangential parts of the relative velocity v act apart:
//!
//! ```text
//! f = −½ ρ (Cₚ A_frontal |vₙ| vₙ + Cₛ A_wetted |vₜ| vₜ) − ρ V g
//! ```
//!
//! Water stops a light sheet in microseconds, so the drag is taken linearly implicitly. Its slope R is that of
//! the chord from a particle's present speed v to the speed that the substep h leads to. For f = −k v², that
//! is backward Euler exactly, even from rest:
//!
//! ```text
//! R = k (2 v + Δv)        (m / h + R) Δv = |f + weight + lift|
//! ```

mod afloat;
mod flow;
mod grid;
mod patch;

use std::sync::Arc;

use sinew_core::{Force, Medium, Model, Sample, Solid, Vector};

pub use self::flow::Flow;
use self::flow::VelocityField;
use self::grid::Stirred;
pub use self::grid::{Grid, Sides, stable_rate, two_digits};
use crate::prebuilt::prebuilt;

/// The fastest decay that it asks to have followed, per second.
const MAX_RATE: f64 = 7_680.0;

/// Air or water.
#[derive(Clone, Copy, Debug)]
pub struct Fluid {
    /// ρ, in kg/m³.
    pub density: f64,
    /// Cₚ, for flow that meets a surface squarely.
    pub pressure_drag: f64,
    /// Cₛ, for flow along a surface.
    pub skin_drag: f64,
    /// Whether it bears things up by the weight of what they displace.
    pub buoyancy: bool,
    /// The height of its surface against gravity, in metres, if it has one.
    pub level: Option<f64>,
    /// How it moves.
    pub flow: Flow,
    /// Where it is simulated. It then has no surface, shear or gusts.
    pub grid: Option<Grid>,
}

/// The force of `fluid` on every face, edge and loose particle.
pub fn fluid<const D: usize>(fluid: Fluid) -> Arc<dyn Force<D>> {
    fn make<const D: usize>(fluid: Fluid) -> Arc<dyn Force<D>> {
        let stirred = fluid.grid.map(|grid| Stirred::new(fluid, grid));
        Arc::new(FluidForce { fluid, field: VelocityField::new(&fluid.flow), stirred })
    }
    prebuilt!(make::<D>(fluid: Fluid))
}

struct FluidForce<const D: usize> {
    fluid: Fluid,
    field: VelocityField<D>,
    stirred: Option<Stirred<D>>,
}

/// What the fluid does to one particle.
#[derive(Clone, Copy, Default)]
struct Load<const D: usize> {
    /// Whether it is in the grid, and so has no drag.
    is_immersed: bool,
    /// Its velocity through the fluid.
    relative: Vector<D>,
    /// The share of it that is under the surface.
    wet: f64,
    drag: Vector<D>,
    /// The most newtons that the drag is for each m/s.
    resistance: f64,
    /// k: the most that it is for each (m/s)², in any direction.
    coefficient: f64,
    /// Cubic metres, wet or dry.
    volume: f64,
}

/// The kilograms that the drag on a particle has to move. On a rigid body, most of them are inside.
fn moved_mass<const D: usize>(model: &Model<D>, i: usize) -> f64 {
    model.rigid_at(i as u32).map_or(model.mass[i], |body| body.mass / body.particles.len() as f64)
}

impl<const D: usize> FluidForce<D> {
    fn up(sample: &Sample<'_, D>) -> Vector<D> {
        let gravity = sample.model.gravity;
        if gravity == Vector::ZERO { Vector::axis(1) } else { -gravity.direction() }
    }

    /// The newtons that bear up a cubic metre.
    fn lift(&self, sample: &Sample<'_, D>) -> Vector<D> {
        sample.model.gravity * if self.fluid.buoyancy { -self.fluid.density } else { 0.0 }
    }

    fn loads(&self, sample: &Sample<'_, D>) -> Vec<Load<D>> {
        let (Fluid { density, pressure_drag, skin_drag, level, .. }, up) =
            (self.fluid, Self::up(sample));
        let start = |i: usize| {
            if sample.model.pinned[i] {
                return Load::default();
            }
            let (place, width) = (sample.positions[i], 2.0 * sample.model.radius[i]);
            let wet =
                level.map_or(1.0, |level| ((level - up.dot(place)) / width + 0.5).clamp(0.0, 1.0));
            let relative = sample.velocities[i] - self.field.at(place, sample.time);
            let is_immersed = self.stirred.as_ref().is_some_and(|it| it.holds(place));
            Load { is_immersed, relative, wet, ..Load::default() }
        };
        let mut loads = Vec::from_iter((0..sample.positions.len()).map(start));
        let is_dragged = |(load, &pinned): (&Load<D>, &bool)| !(load.is_immersed || pinned);
        if self.lift(sample) == Vector::ZERO
            && !loads.iter().zip(&sample.model.pinned).any(is_dragged)
        {
            return loads;
        }
        patch::each(sample, |patch| {
            let load = &mut loads[patch.particle];
            load.volume += patch.volume;
            if load.is_immersed {
                return;
            }
            let ([normal, tangential], half_density) =
                (patch.split(load.relative), 0.5 * density * load.wet);
            let across = half_density * pressure_drag * patch.frontal_area * normal.length();
            let along = half_density * skin_drag * patch.wetted_area * tangential.length();
            load.drag -= normal * across + tangential * along;
            load.resistance += across.max(along);
            load.coefficient += half_density
                * (pressure_drag * patch.frontal_area).max(skin_drag * patch.wetted_area);
        });
        loads
    }

    fn add_forces(&self, sample: &Sample<'_, D>, loads: &[Load<D>], forces: &mut [Vector<D>]) {
        let lift = self.lift(sample);
        for (force, load) in forces.iter_mut().zip(loads) {
            *force += load.drag;
            *force += lift * (load.volume * load.wet);
        }
        for (_, solid) in sample.model.solids.live().filter(|_| self.fluid.buoyancy) {
            self.add_hydrostatic_pressure(sample, solid, forces);
        }
        let (up, level) = (Self::up(sample), self.fluid.level.unwrap_or(f64::INFINITY));
        for body in
            sample.model.free_rigids().filter(|it| self.fluid.buoyancy && !it.nodes.is_empty())
        {
            let (volume, centre) = afloat::displaced(sample, body, up, level);
            let nodes = body.of_nodes(sample.positions);
            let arm = centre - body.frame.blend(body.shape.centre, nodes);
            let drawn =
                body.shape.centre + body.frame.rotation(nodes).undo(arm.resized()).resized();
            for (node, weight) in body.nodes.clone().zip(body.frame.point_weights(drawn)) {
                forces[node as usize] += lift * (volume * weight);
            }
        }
    }

    /// Adds each particle's R.
    fn add_resistance(&self, sample: &Sample<'_, D>, loads: &[Load<D>], resistance: &mut [f64]) {
        let (model, lift) = (sample.model, self.lift(sample));
        for (i, load) in loads.iter().enumerate().filter(|&(i, _)| !model.pinned[i]) {
            let net =
                load.drag + lift * (load.volume * load.wet) + model.gravity * moved_mass(model, i);
            let slope = 2.0 * load.resistance;
            let (linear, quadratic) =
                (moved_mass(model, i) / sample.duration + slope, load.coefficient * net.length());
            // k Δv, from the root of that quadratic.
            let chord = 2.0 * quadratic / (linear + (linear * linear + 4.0 * quadratic).sqrt());
            resistance[i] += slope + chord;
        }
    }

    /// Presses on a solid's faces. Depth counts from its own top if that is under the surface, which
    /// gives the same lift and does not crush it.
    fn add_hydrostatic_pressure(
        &self,
        sample: &Sample<'_, D>,
        solid: &Solid,
        forces: &mut [Vector<D>],
    ) {
        let (up, at) = (Self::up(sample), |corner: u32| sample.positions[corner as usize]);
        let top = solid
            .faces
            .as_flattened()
            .iter()
            .map(|&corner| up.dot(at(corner)))
            .fold(f64::MIN, f64::max);
        let top = self.fluid.level.map_or(top, |level| level.min(top));
        let origin = at(solid.faces[0][0]);
        let cone =
            |face: &[u32; 3]| patch::area_of(face, sample.positions).dot(at(face[0]) - origin);
        let outward = solid.outside().iter().map(cone).sum::<f64>().signum();
        let weight = self.fluid.density * sample.model.gravity.length();
        for face in solid.outside() {
            let pressures = face.map(|corner| weight * (top - up.dot(at(corner))).max(0.0));
            let (area, sum) =
                (patch::area_of(face, sample.positions) * outward, pressures.iter().sum::<f64>());
            for (&corner, pressure) in face.iter().zip(pressures) {
                forces[corner as usize] -= area * ((pressure + sum) / 12.0);
            }
        }
    }
}

impl<const D: usize> Force<D> for FluidForce<D> {
    fn accumulate(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        self.add_forces(sample, &self.loads(sample), forces);
    }

    fn resist(&self, sample: &Sample<'_, D>, resistance: &mut [f64]) {
        self.add_resistance(sample, &self.loads(sample), resistance);
    }

    fn linearise(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>], resistance: &mut [f64]) {
        let loads = self.loads(sample);
        self.add_forces(sample, &loads, forces);
        self.add_resistance(sample, &loads, resistance);
    }

    fn is_steady(&self) -> bool {
        self.field.is_steady() && self.stirred.is_none()
    }

    fn is_fluid(&self) -> bool {
        true
    }

    fn medium(&self) -> Option<&dyn Medium<D>> {
        Some(self.stirred.as_ref()?)
    }

    fn restrict(self: Arc<Self>, _: &Model<D>, _: &[u32]) -> Option<Arc<dyn Force<D>>> {
        self.stirred.is_none().then_some(self)
    }

    /// Twice the resistance over the mass, as the drag is quadratic; and the bobbing of what floats.
    fn fastest_rate(&self, sample: &Sample<'_, D>) -> f64 {
        let (model, floats) = (sample.model, self.fluid.buoyancy && self.fluid.level.is_some());
        let weight = if floats { self.fluid.density * model.gravity.length() } else { 0.0 };
        let rate = |(i, load): (usize, Load<D>)| {
            let (section, mass) = match model.rigid_at(i as u32) {
                Some(body) => {
                    let width = 2.0 * (body.reach + model.radius[i]);
                    (if D == 2 { width } else { width * width }, body.mass)
                }
                None => (load.volume / (2.0 * model.radius[i]), model.mass[i]),
            };
            2.0 * load.resistance / moved_mass(model, i) + (weight * section / mass).sqrt()
        };
        let free = self.loads(sample).into_iter().enumerate().filter(|&(i, _)| !model.pinned[i]);
        free.map(rate).fold(0.0, f64::max).min(MAX_RATE)
    }
}
