//! The keys of the built-in forces, but for the fluid. Their physics is in `sinew-solvers`.

use std::sync::Arc;

use sinew_core::Force;
use sinew_core::limits::{MIN_LENGTH, WORLD_SIZE};
use sinew_solvers::forces::{self, Targets};

use crate::schema::{Coordinates, Selection};
use crate::{Context, Fault, ForceKind, Role, parameters};

parameters! {
    /// The gravity of a fixed planet: acceleration = `strength` / distance², towards `center`. Nothing collides with it.
    pub(crate) struct Attractor {
        /// Where it pulls to.
        center: Coordinates = default([0.0; 3]).place(),
        /// Its mass times the constant of gravitation.
        strength: f64 = default(1.0).unit("m³/s²").at_least(0.0),
        /// Its size. Inside that the pull falls evenly to nothing.
        radius: f64 = default(0.1).unit("m").at_least(MIN_LENGTH).at_most(WORLD_SIZE),
    }
}

impl ForceKind for Attractor {
    fn build<const D: usize>(&self, _: &Context) -> Result<Arc<dyn Force<D>>, Fault> {
        Ok(forces::attractor(self.center.vector(), self.strength, self.radius))
    }
}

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

impl Constant {
    fn targets(&self, context: &Context) -> Result<Targets, Fault> {
        let Some(name) = &self.object else {
            return match self.particles {
                Some(_) => {
                    Err(Fault::meaningless("particles", "say whose they are, with `object`"))
                }
                None => Ok(Targets::All),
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
                Ok(Targets::Listed(listed))
            }
            (Role::Source, None) => Ok(Targets::Object(member.index)),
            (Role::Body | Role::Rigid, None) => Ok(Targets::Range(member.particles.clone())),
        }
    }
}

impl ForceKind for Constant {
    fn build<const D: usize>(&self, context: &Context) -> Result<Arc<dyn Force<D>>, Fault> {
        Ok(forces::constant(self.targets(context)?, self.value.vector()))
    }
}

parameters! {
    /// Slows every particle alike, whatever its mass: acceleration = −`rate` × velocity.
    pub(crate) struct Drag {
        /// How fast speed decays.
        rate: f64 = default(1.0).unit("1/s").at_least(0.0),
    }
}

impl ForceKind for Drag {
    fn build<const D: usize>(&self, _: &Context) -> Result<Arc<dyn Force<D>>, Fault> {
        Ok(forces::linear_drag(self.rate))
    }
}
