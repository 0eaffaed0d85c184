//! The `constant` force.

use std::ops::Range;
use std::sync::Arc;

use sinew_core::{Force, Sample, Vector};

use crate::schema::{Coordinates, Selection};
use crate::{Context, Fault, ForceKind, Role, parameters};

parameters! {
    /// The same steady force on each of some particles.
    pub(crate) struct Constant {
        /// The name of the object that it acts on. Left out, it acts on all of them.
        object: Option<String>,
        /// Which of that object's particles. Left out, all of them, with any that it feeds later.
        particles: Option<Selection> = fewest(1),
        /// The force on each particle.
        value: Coordinates = default([0.0; 3]).unit("N"),
    }
}

/// The particles that a force acts on, by their index in the world.
enum Reach {
    All,
    Run(Range<u32>),
    Listed(Vec<u32>),
    /// Those of an object that is still making them, so they must be looked for.
    FedBy(u32),
}

impl Constant {
    fn reach(&self, context: &Context) -> Result<Reach, Fault> {
        let Some(name) = &self.object else {
            return match self.particles {
                Some(_) => {
                    Err(Fault::meaningless("particles", "say whose they are, with `object`"))
                }
                None => Ok(Reach::All),
            };
        };
        let member = context.object(name).map_err(|fault| fault.at("object"))?;
        match (member.role, &self.particles) {
            (Role::Outline | Role::Solid, _) => {
                Err(Fault::invalid("object", "it is fixed, so no force moves it"))
            }
            (_, Some(particles)) => {
                let mut listed = particles.resolve("particles", &context.candidates_of(member))?;
                listed.iter_mut().for_each(|particle| *particle += member.particles.start);
                listed.sort_unstable();
                listed.dedup();
                Ok(Reach::Listed(listed))
            }
            (Role::Source, None) => Ok(Reach::FedBy(member.index)),
            (Role::Body, None) => Ok(Reach::Run(member.particles.clone())),
        }
    }
}

impl ForceKind for Constant {
    fn build<const D: usize>(&self, context: &Context) -> Result<Arc<dyn Force<D>>, Fault> {
        Ok(Arc::new(Load { reach: self.reach(context)?, value: self.value.vector() }))
    }
}

/// A `constant` whose particles have been found.
struct Load<const D: usize> {
    reach: Reach,
    value: Vector<D>,
}

impl<const D: usize> Force<D> for Load<D> {
    fn accumulate(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        let everything = 0..forces.len() as u32;
        let load = |particle: u32| forces[particle as usize] += self.value;
        match &self.reach {
            Reach::All => everything.for_each(load),
            Reach::Run(particles) => particles.clone().for_each(load),
            Reach::Listed(particles) => particles.iter().copied().for_each(load),
            Reach::FedBy(object) => {
                everything.filter(|&i| sample.model.object[i as usize] == *object).for_each(load);
            }
        }
    }

    fn is_steady(&self) -> bool {
        true
    }
}
