//! Totals by which a person can judge a state.

use crate::collision::neighbours::Scope;
use crate::{Executor, Link, Model, Nearby, Pair, State, TOUCH, Topology, Vector};

/// Measurements of one state, in SI units. Pinned particles add no energy or momentum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// Joules of motion.
    pub kinetic_energy: f64,
    /// Joules of height, from the origin, and of the forces' [potentials](crate::Force::potential).
    pub gravitational_energy: f64,
    /// Joules stored in the elements.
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
    /// `nearby` is at rest in `state`. `filled` is the same model and state, with the nodes of any solids.
    pub(crate) fn measure<const D: usize>(
        exec: &Executor,
        model: &Model<D>,
        topology: &Topology,
        state: &State<D>,
        nearby: &Nearby<'_, D>,
        filled: Option<(&Model<D>, &State<D>)>,
    ) -> Self {
        let mut figures = Self {
            worst_strain: worst_strain(model, state),
            least_gap: least_gap(exec, model, topology, nearby),
            ..Self::default()
        };
        let (model, state) = filled.unwrap_or((model, state));
        for i in (0..model.particle_count()).filter(|&i| !model.pinned[i]) {
            let (mass, velocity) = (model.mass[i], state.velocities[i]);
            figures.kinetic_energy += 0.5 * mass * velocity.length_squared();
            figures.gravitational_energy -= mass * model.gravity.dot(state.positions[i]);
            (0..D).for_each(|k| figures.momentum[k] += mass * velocity[k]);
        }
        for force in &model.forces {
            figures.gravitational_energy += force.potential(model, &state.positions);
        }
        figures.elastic_energy = elastic_energy(model, state, &state.positions);
        figures
    }
}

/// The most that a link's length is out, as a share of its rest length. What an animation moves has no rest.
pub(crate) fn worst_strain<const D: usize>(model: &Model<D>, state: &State<D>) -> f64 {
    let links =
        model.links.live().filter(|it| !it.1.ends.iter().all(|&end| model.is_animated(end)));
    let strain = |(index, &Link { ends: [a, b], .. }): (u32, &Link)| {
        let rest = state.rest_lengths[index as usize];
        let length = (state.positions[b as usize] - state.positions[a as usize]).length();
        if rest > 0.0 { (length - rest).abs() / rest } else { 0.0 }
    };
    links.map(strain).fold(0.0, f64::max)
}

/// The least distance between any two things that touch.
pub(crate) fn least_gap<const D: usize>(
    exec: &Executor,
    model: &Model<D>,
    topology: &Topology,
    nearby: &Nearby<'_, D>,
) -> Option<f64> {
    let note = |least: &mut Option<f64>, pair: Pair| {
        let gap = nearby.motion.start.closest(pair).distance;
        if least.is_none_or(|least| gap < least) && touches(model, topology, pair, gap) {
            *least = Some(gap);
        }
    };
    nearby.lists.scan(exec, Scope::All, note).into_iter().flatten().reduce(f64::min)
}

/// The joules in the elements of a `state`, with the particles at `positions`.
pub(crate) fn elastic_energy<const D: usize>(
    model: &Model<D>,
    state: &State<D>,
    positions: &[Vector<D>],
) -> f64 {
    let mut energy = 0.0;
    model.each_element(&state.rest_lengths, &mut |element| energy += element.energy(positions));
    for rod in model.rods.iter().filter(|_| !state.warm.directors.is_empty()) {
        energy += rod.energy(positions, &state.warm.directors);
    }
    energy
}

pub(crate) fn touches<const D: usize>(
    model: &Model<D>,
    topology: &Topology,
    pair: Pair,
    gap: f64,
) -> bool {
    gap < TOUCH * model.thickness(pair) && !topology.is_excluded(pair)
}
