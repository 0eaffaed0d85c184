//! Changes a running world's materials, forces and solver, and leaves everything where it is.

use super::World;
use super::scratch::Scratch;
use super::sleep;
use crate::{Blueprint, Mix, Model, Refusal, Topology, View};

impl<const D: usize> World<D> {
    /// Takes the masses, stiffnesses, muscles, friction, forces, controllers and settings of `blueprint`, and
    /// the stages of `mix`. Everything wakes. On an error nothing has changed.
    ///
    /// The blueprint must describe the same things, built in the same places, at the same rate.
    /// Particles that were spawned keep their mass and their elements.
    pub fn retune(&mut self, blueprint: &Blueprint<D>, mix: Mix<D>) -> Result<(), Refusal> {
        let (tuned, old) = (Model::new(blueprint)?, &self.model);
        if tuned.rate != old.rate || tuned.names != old.names {
            let message = "the rate, and which objects there are, cannot change during a run";
            return Err(Refusal::new(&[], message.to_owned()));
        }
        if let Some(object) =
            (0..old.names.len()).find(|&i| tuned.spans[i].build != old.spans[i].build)
        {
            let message = format!(
                "the shape, thickness, pins, starting motion and script of \"{}\" cannot change during a run",
                old.names[object]
            );
            return Err(Refusal::new(&[object as u32], message));
        }
        let mut model = old.clone();
        model.mass[..tuned.mass.len()].copy_from_slice(&tuned.mass);
        model.links[..tuned.links.len()].copy_from_slice(&tuned.links);
        model.bends[..tuned.bends.len()].copy_from_slice(&tuned.bends);
        model.hinges[..tuned.hinges.len()].copy_from_slice(&tuned.hinges);
        model.solids[..tuned.solids.len()].clone_from_slice(&tuned.solids);
        model.muscles = [&tuned.muscles, old.spawned_muscles()].concat();
        // Gravity that a command has set stays, unless this is a change of gravity too.
        if tuned.given_gravity != old.given_gravity {
            (model.gravity, model.given_gravity) = (tuned.gravity, tuned.gravity);
        }
        (model.surfaces, model.forces, model.controllers) =
            (tuned.surfaces, tuned.forces, tuned.controllers);
        (model.substeps, model.sleep) = (tuned.substeps, tuned.sleep);

        let topology = Topology::new(&model);
        mix.check(&View {
            model: &model,
            topology: &topology,
            state: &self.state,
            scripted_speed: 0.0,
        })?;
        for link in old.muscles.iter().map(|muscle| muscle.link as usize) {
            self.state.rest_lengths[link] = model.links[link].rest;
        }
        self.state.flex(&model, self.state.tick as f64 / model.rate);
        sleep::wake(&mut self.state, 0..model.particle_count() as u32);
        self.scratch = Scratch::new(&model, topology, mix.stages());
        (self.model, self.mix) = (model, mix);
        Ok(())
    }
}
