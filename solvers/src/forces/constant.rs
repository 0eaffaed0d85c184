//! A dead load: the same steady force on each of some particles.

use std::ops::Range;
use std::sync::Arc;

use sinew_core::{Force, Model, Sample, Vector};

use crate::prebuilt::prebuilt;

/// The particles that a force acts on, by their index in the world.
pub enum Targets {
    /// Every particle.
    All,
    /// Those in a range.
    Range(Range<u32>),
    /// Those in a list, which has none twice.
    Listed(Vec<u32>),
    /// Those of an object that is still making them, so they must be looked for.
    Object(u32),
}

/// `value` newtons on each of the `targets`.
pub fn constant<const D: usize>(targets: Targets, value: Vector<D>) -> Arc<dyn Force<D>> {
    fn make<const D: usize>(mut targets: Targets, value: Vector<3>) -> Arc<dyn Force<D>> {
        if let Targets::Listed(list) = &mut targets {
            list.sort_unstable();
        }
        Arc::new(Constant { targets, value: value.resized() })
    }
    let value = value.resized();
    prebuilt!(make::<D>(targets: Targets, value: Vector<3>))
}

struct Constant<const D: usize> {
    targets: Targets,
    value: Vector<D>,
}

/// A load stays with its particle when that is split, and so is not doubled.
fn bears<const D: usize>(model: &Model<D>, particle: u32) -> bool {
    !model.is_inner(particle) && model.parent_of(particle).is_none()
}

impl<const D: usize> Force<D> for Constant<D> {
    fn accumulate(&self, sample: &Sample<'_, D>, forces: &mut [Vector<D>]) {
        let everything = (0..forces.len() as u32).filter(|&i| bears(sample.model, i));
        let load = |particle: u32| forces[particle as usize] += self.value;
        match &self.targets {
            Targets::All => everything.for_each(load),
            Targets::Range(particles) => particles.clone().for_each(load),
            Targets::Listed(particles) => particles.iter().copied().for_each(load),
            Targets::Object(object) => {
                everything.filter(|&i| sample.model.object[i as usize] == *object).for_each(load);
            }
        }
    }

    fn is_steady(&self) -> bool {
        true
    }

    fn restrict(self: Arc<Self>, model: &Model<D>, particles: &[u32]) -> Option<Arc<dyn Force<D>>> {
        let those = |test: &dyn Fn(u32) -> bool| {
            Vec::from_iter(
                (0..).zip(particles).filter(|it| test(*it.1) && bears(model, *it.1)).map(|it| it.0),
            )
        };
        let listed = match &self.targets {
            Targets::All => those(&|_| true),
            Targets::Range(range) => those(&|i| range.contains(&i)),
            Targets::Listed(list) => those(&|i| list.binary_search(&i).is_ok()),
            Targets::Object(object) => those(&|i| model.object[i as usize] == *object),
        };
        Some(Arc::new(Self { targets: Targets::Listed(listed), value: self.value }))
    }
}
