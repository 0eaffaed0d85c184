//! Scratch: what a world keeps between ticks only to save time.

use super::interior::Interior;
use super::islands::{Bodies, Island};
use super::tearing::Frail;
use crate::collision::neighbours::Neighbours;
use crate::model::NONE;
use crate::model::incidence::Incidence;
use crate::stages::substep::Ends;
use crate::world::state::Manipulator;
use crate::{MediumStage, Model, Proposal, Stages, State, Topology};

pub(super) struct Scratch<const D: usize> {
    pub stages: Stages<D>,
    /// Those of the backend's fallback, once it has been needed.
    pub fallback: Option<Stages<D>>,
    pub topology: Topology,
    pub lists: Neighbours<D>,
    pub frail: Frail,
    pub medium: Option<Box<dyn MediumStage<D>>>,
    /// Whether things have moved without the lists.
    pub has_lost_places: bool,
    pub bodies: Option<Bodies<D>>,
    /// Those that stirred in the last tick, unless the world was one.
    pub islands: Vec<Island<D>>,
    pub interior: Interior<D>,
    pub inverse_mass: Vec<f64>,
    /// Counts the changes to the model and the inverse masses.
    pub generation: u64,
    pub proposal: Proposal<D>,
    pub ends: Ends<D>,
    /// It catches up with the model only when an edit needs it.
    pub incidence: Incidence,
    /// The version of the model that the topology and lists were made for.
    version: Option<u64>,
}

impl<const D: usize> Scratch<D> {
    /// Scratch that has yet to [follow](Self::follow) a model.
    pub fn new(stages: Stages<D>) -> Self {
        Self {
            stages,
            lists: Neighbours::default(),
            topology: Topology::default(),
            frail: Frail::default(),
            medium: None,
            inverse_mass: Vec::new(),
            generation: 0,
            proposal: Proposal::default(),
            ends: Ends::default(),
            fallback: None,
            has_lost_places: false,
            bodies: None,
            islands: Vec::new(),
            interior: Interior::default(),
            incidence: Incidence::default(),
            version: None,
        }
    }

    /// Catches up with a model that may have been edited.
    pub fn follow(&mut self, model: &Model<D>) {
        if self.version != Some(model.version()) {
            self.adopt(model, Topology::new(model));
        }
    }

    /// The same, with a topology that has been made already.
    pub fn adopt(&mut self, model: &Model<D>, topology: Topology) {
        (self.lists, self.topology) = (Neighbours::new(model, &topology), topology);
        (self.has_lost_places, self.bodies, self.islands, self.interior.filled) =
            Default::default();
        (self.frail, self.version) = (Frail::of(model, &self.topology), Some(model.version()));
        self.generation += 1;
    }

    /// Makes the lists afresh, after a jump of the state.
    pub fn lose_places(&mut self, model: &Model<D>) {
        (self.lists, self.has_lost_places) = (Neighbours::new(model, &self.topology), false);
    }

    /// Catches up with the model, and with any motion that the lists have missed.
    pub fn find_places(&mut self, model: &Model<D>) {
        self.follow(model);
        if self.has_lost_places {
            self.lose_places(model);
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
