//! Changes a running world's materials, forces and solver, and leaves everything where it is.

use super::World;
use super::sleep::Islands;
use crate::model::reshaped;
use crate::{Blueprint, Memory, Mix, Model, Refusal, RefusalKind};

impl<const D: usize> World<D> {
    /// Takes the masses, stiffnesses, muscles, friction, forces, controllers and settings of `blueprint`, and
    /// the stages of `mix`. Everything wakes. On an error nothing has changed.
    ///
    /// The blueprint must describe the same things, built in the same places, at the same rate.
    /// Particles that were spawned keep their mass and their elements, and what was removed stays so. What was torn
    /// from something changes with that.
    /// Each force keeps its memory, unless there come to be more or fewer of them.
    #[inline(never)]
    pub fn retune(&mut self, blueprint: &Blueprint<D>, mix: Mix<D>) -> Result<(), Refusal> {
        let (tuned, old) = (Model::new(blueprint)?, &*self.model);
        if tuned.rate != old.rate || tuned.names != old.names {
            let message = "the rate, and which objects there are, cannot change during a run";
            return Err(Refusal::invalid(message.to_owned()).with_kind(RefusalKind::Unchangeable));
        }
        if let Some(object) =
            (0..old.names.len()).find(|&i| tuned.extents[i].build != old.extents[i].build)
        {
            return Err(reshaped(object as u32, &old.names[object]));
        }
        let bare = |model: &Model<D>| Vec::from_iter(model.joints.iter().map(|it| it.joint.bare()));
        if bare(&tuned) != bare(old) {
            let message = "which joints there are, what they join, where and from when cannot change during a run";
            return Err(Refusal::invalid(message.to_owned()).with_kind(RefusalKind::Unchangeable));
        }
        let mut model = old.clone();
        for (bond, new) in model.joints.iter_mut().zip(&tuned.joints) {
            // A motor that a command has set stays, unless this is a change of that motor too.
            bond.motor = if new.motor == bond.joint.motor { bond.motor } else { new.motor };
            bond.joint = new.joint.clone();
        }
        // The nodes of a body stay where they are in it, which its mass has no say in.
        model.rigids.iter_mut().zip(&tuned.rigids).for_each(|(body, new)| body.mass = new.mass);
        model.mass[..tuned.mass.len()].copy_from_slice(&tuned.mass);
        model.links.rows[..tuned.links.len()].copy_from_slice(&tuned.links);
        model.bends.rows[..tuned.bends.len()].copy_from_slice(&tuned.bends);
        model.hinges.rows[..tuned.hinges.len()].copy_from_slice(&tuned.hinges);
        model.solids.rows[..tuned.solids.len()].clone_from_slice(&tuned.solids);
        for (table, tuned) in model.elements.iter_mut().zip(&tuned.elements) {
            table.rows.columns[..tuned.rows.columns.len()].copy_from_slice(&tuned.rows.columns);
        }
        model.rods = tuned.rods;
        model.muscles = [&tuned.muscles, old.spawned_muscles()].concat();
        model.retune_descendants(old);
        // Gravity that a command has set stays, unless this is a change of gravity too.
        if tuned.given_gravity != old.given_gravity {
            (model.gravity, model.given_gravity) = (tuned.gravity, tuned.gravity);
        }
        (model.surfaces, model.forces, model.controllers) =
            (tuned.surfaces, tuned.forces, tuned.controllers);
        (model.substeps, model.accuracy, model.sleep) =
            (tuned.substeps, tuned.accuracy, tuned.sleep);

        let mut state = self.state.clone();
        if state.force_memories.len() != model.forces.len() {
            state.force_memories = vec![Memory::default(); model.forces.len()];
        }
        for link in old.live_muscles().map(|muscle| muscle.link as usize) {
            state.rest_lengths[link] = model.links[link].rest;
        }
        state.warm.history.clear();
        state.warm.directors.truncate(if model.rods.is_empty() { 0 } else { usize::MAX });
        state.flex(&model, state.tick as f64 / model.rate);
        Islands::default().wake(&mut state, 0..model.particle_count() as u32);
        let mut tuned =
            World { loads: self.loads.clone(), ..World::of(model, state, mix, self.exec.clone()) };
        tuned.scratch.follow(&tuned.model);
        tuned.check_mix()?;
        tuned.stopwatch = std::mem::take(&mut self.stopwatch);
        *self = tuned;
        Ok(())
    }
}
