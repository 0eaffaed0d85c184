//! Totals by which a person can judge a state.

use crate::collision::neighbours::Scope;
use crate::{Executor, Hinge, Model, Nearby, Pair, ShapeMatching, State, TOUCH, Topology, Vector};

/// Measurements of one state, in SI units. Pinned particles add no energy or momentum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// Joules of motion.
    pub kinetic_energy: f64,
    /// Joules of height, from the origin.
    pub gravitational_energy: f64,
    /// Joules stored in springs, bends, hinges and solids.
    pub elastic_energy: f64,
    /// kg·m/s. In 2D the last is 0.
    pub momentum: [f64; 3],
    /// The least distance between the centre lines of a pair that touches, or from the surface of
    /// a plane or sphere. `None` if nothing touches.
    pub least_gap: Option<f64>,
    /// The most that a link's length differs from its rest length, as a share of that.
    pub worst_strain: f64,
}

impl Figures {
    /// `nearby` is at rest in `state`.
    pub(crate) fn measure<const D: usize>(
        exec: &Executor,
        model: &Model<D>,
        topology: &Topology,
        state: &State<D>,
        nearby: &Nearby<'_, D>,
    ) -> Self {
        let mut figures = Self::default();
        for i in (0..model.particle_count()).filter(|&i| !model.pinned[i]) {
            let (mass, velocity) = (model.mass[i], state.velocities[i]);
            figures.kinetic_energy += 0.5 * mass * velocity.length_squared();
            figures.gravitational_energy -= mass * model.gravity.dot(state.positions[i]);
            (0..D).for_each(|k| figures.momentum[k] += mass * velocity[k]);
        }
        let between = |a: u32, b: u32| state.positions[b as usize] - state.positions[a as usize];
        for (link, &rest) in model.links.iter().zip(&state.rest_lengths) {
            let extension = between(link.ends[0], link.ends[1]).length() - rest;
            if !link.is_rod() {
                figures.elastic_energy += 0.5 * link.stiffness * extension * extension;
            }
            if rest > 0.0 {
                figures.worst_strain = figures.worst_strain.max(extension.abs() / rest);
            }
        }
        for bend in &model.bends {
            let [a, b, c] = bend.particles;
            let (first, second) = (between(a, b).direction(), between(b, c).direction());
            // This is 4 (1 − cos(θ/2)), in a form that keeps its digits at small angles.
            let per_stiffness =
                (second - first).length_squared() / (1.0 + 0.5 * (first + second).length());
            figures.elastic_energy += bend.stiffness * per_stiffness;
        }
        for hinge in &model.hinges {
            let angle = Hinge::angle(hinge.particles.map(|i| state.positions[i as usize]));
            let sine = libm::sin(0.25 * (angle - hinge.rest));
            figures.elastic_energy += 8.0 * hinge.stiffness * sine * sine;
        }
        for solid in &model.solids {
            figures.elastic_energy += ShapeMatching::new(model, solid).energy(&state.positions);
        }
        let note = |least: &mut Option<f64>, pair: Pair| {
            let gap = nearby.motion.start.closest(pair).distance;
            if least.is_none_or(|least| gap < least) && touches(model, topology, pair, gap) {
                *least = Some(gap);
            }
        };
        let gaps = nearby.lists.scan(exec, Scope::All, note);
        figures.least_gap = gaps.into_iter().flatten().reduce(f64::min);
        figures
    }
}

fn touches<const D: usize>(model: &Model<D>, topology: &Topology, pair: Pair, gap: f64) -> bool {
    gap < TOUCH * model.thickness(pair) && !topology.is_excluded(pair)
}

/// Where each pair that touches does so, on the surface of its first primitive.
pub(crate) fn contacts<const D: usize>(
    exec: &Executor,
    model: &Model<D>,
    topology: &Topology,
    nearby: &Nearby<'_, D>,
) -> Vec<Vector<D>> {
    let at = nearby.motion.start;
    let note = |places: &mut Vec<Vector<D>>, pair: Pair| {
        let ([a, ..], closest) = (pair.slots(), at.closest(pair));
        if touches(model, topology, pair, closest.distance) {
            let depth = at.solid(a) + model.radius_of(a).min(closest.distance);
            places.push(
                pair.at_places(closest.along, |node| at.at(node))[0] - closest.normal * depth,
            );
        }
    };
    nearby.lists.scan(exec, Scope::All, note).concat()
}
