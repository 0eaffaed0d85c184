//! What the things in a frame are called, and the files that they were made from.

use sinew_core::Model;
use sinew_scenes::{AnyWorld, Simulation, Skin};

use crate::frame::{Cast, Census};

/// Facts about the objects that frames do not carry.
pub(super) struct Credits<'a> {
    /// Each object's name.
    pub names: &'a [String],
    /// A simulation of the same objects. A recording whose scene no longer builds has none.
    built: Option<&'a Simulation>,
}

impl<'a> Credits<'a> {
    pub fn of(simulation: &'a Simulation) -> Self {
        Self { names: Census::of(simulation.world()).names, built: Some(simulation) }
    }

    /// For the view frames of a recording. `rebuilt` is its scene as this program builds it, which
    /// is trusted only if it has the recorded objects, particles and faces.
    pub fn recorded(names: &'a [String], cast: Cast<'_>, rebuilt: Option<&'a Simulation>) -> Self {
        let agrees = |simulation: &&Simulation| {
            let ours = Cast::in_world(simulation.world());
            Census::of(simulation.world()).names == names
                && cast.object.starts_with(ours.object)
                && cast.triangles.starts_with(ours.triangles)
        };
        Self { names, built: rebuilt.filter(agrees) }
    }

    pub fn skin(&self, object: usize) -> Option<&'a Skin> {
        self.built?.skin(object as u32)
    }

    /// The name of a plane or sphere, by its place among a frame's shapes.
    pub fn shape_name(&self, shape: usize) -> Option<&'a str> {
        fn owner<const D: usize>(model: &Model<D>, shape: usize) -> Option<usize> {
            model.obstacles.get(shape).map(|obstacle| obstacle.object as usize)
        }
        let object = match self.built?.world() {
            AnyWorld::Two(world) => owner(world.model(), shape),
            AnyWorld::Three(world) => owner(world.model(), shape),
        };
        Some(&self.names[object?])
    }
}
