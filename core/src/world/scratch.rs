//! Scratch: what a world keeps between ticks only to save time.

use crate::collision::neighbours::Neighbours;
use crate::model::{NONE, Size};
use crate::stages::substep::Ends;
use crate::world::state::Manipulator;
use crate::{Model, Proposal, Stages, State, Topology, Vector};

pub(super) struct Scratch<const D: usize> {
    pub stages: Stages<D>,
    pub topology: Topology,
    pub lists: Neighbours<D>,
    pub inverse_mass: Vec<f64>,
    /// Counts the changes to the model and the inverse masses.
    pub generation: u64,
    pub proposal: Proposal<D>,
    pub ends: Ends<D>,
    /// The velocities at the start of the tick.
    pub velocities_before: Vec<Vector<D>>,
    /// The size of the model that the topology and lists were made for.
    size: Size,
}

impl<const D: usize> Scratch<D> {
    pub fn new(model: &Model<D>, topology: Topology, stages: Stages<D>) -> Self {
        Self {
            stages,
            lists: Neighbours::new(model, &topology),
            topology,
            inverse_mass: Vec::new(),
            generation: 0,
            proposal: Proposal::default(),
            ends: Ends::default(),
            velocities_before: Vec::new(),
            size: model.size(),
        }
    }

    /// Catches up with a model that may have grown.
    pub fn follow(&mut self, model: &Model<D>) {
        if self.size != model.size() {
            self.size = model.size();
            self.topology = Topology::new(model);
            self.lists = Neighbours::new(model, &self.topology);
            self.generation += 1;
        }
    }

    /// Works out what is free to move, and cuts it into tiles.
    pub fn mobilise(&mut self, model: &Model<D>, state: &State<D>) {
        let inverse = |i: usize| {
            if model.pinned[i] || state.is_asleep(i) { 0.0 } else { 1.0 / model.mass[i] }
        };
        let mut inverse_mass: Vec<f64> = (0..model.particle_count()).map(inverse).collect();
        for (particle, _) in state
            .manipulators
            .iter()
            .filter(|(_, manipulator)| matches!(manipulator, Manipulator::Drive { .. }))
        {
            inverse_mass[*particle as usize] = 0.0;
        }
        self.generation += u64::from(inverse_mass != self.inverse_mass);
        self.inverse_mass = inverse_mass;
        self.lists.park(|node| match model.mount(node) {
            Some(kinematic) => kinematic == NONE,
            None => {
                let manipulator =
                    || state.manipulators.binary_search_by_key(&node, |&(particle, _)| particle);
                state.is_asleep(node as usize) && manipulator().is_err()
            }
        });
        self.lists.cut_tiles(&state.placement(), &self.inverse_mass);
    }
}
