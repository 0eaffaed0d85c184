//! An object kind, and the controller that brings it to life.

use std::sync::Arc;

use sinew_core::{Command, Controller, Controls, Link, Model, Object, Particle, Vector};
use sinew_scenes::schema::Coordinates;
use sinew_scenes::{Context, Fault, ObjectKind, Role, Size, parameters};

parameters! {
    /// Two jaws that shut on whatever falls between them, and open again after a while.
    pub struct Flytrap {
        /// Where the jaws meet.
        root: Coordinates = place(),
        /// The length of a jaw.
        size: f64 = default(0.3).unit("m").above(0.0),
        /// How long it stays shut.
        patience: f64 = default(1.0).unit("s").at_least(0.0),
    }
}

impl ObjectKind for Flytrap {
    const ROLE: Role = Role::Body;

    fn size(&self) -> Size {
        Size::new(4, 4)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        if self.size < 10.0 * object.surface.radius {
            return Err(Fault::invalid("size", "a jaw must be at least 10 radii long"));
        }
        let at = |x: f64, y: f64| self.root.vector() + Vector([x, y]).resized() * self.size;
        let part = &mut object.part;
        part.particles.extend([at(0.0, 0.0), at(0.0, 1.0)].map(Particle::fixed));
        part.particles.extend([at(-0.8, 0.6), at(0.8, 0.6)].map(|tip| Particle::free(tip, 0.1)));
        // Each tip is held out by a tendon from the point above the root.
        for tip in [2, 3] {
            let mut tendon = Link::spring([1, tip], OPEN * self.size, 200.0);
            (tendon.damping, tendon.collide) = (8.0, false);
            part.links.extend([tendon, Link::rod([0, tip], self.size)]);
        }
        object.controller = Some(Arc::new(self.clone()));
        Ok(())
    }
}

/// The length of a tendon, in jaws.
const OPEN: f64 = 0.894;
const SHUT: f64 = 0.3;

/// Its memory is the tick at which it last shut, if it has.
impl<const D: usize> Controller<D> for Flytrap {
    fn update(&self, controls: &mut Controls<'_, D>, memory: &mut Vec<f64>) {
        let (model, state) = (controls.model(), controls.state());
        let throat = self.root.vector() + Vector::axis(1) * (0.3 * self.size);
        let is_prey = |(&owner, &place): (&u32, &Vector<D>)| {
            owner != controls.object() && (place - throat).length() < 0.25 * self.size
        };
        let now = state.tick as f64;
        let since = memory.first().map_or(f64::INFINITY, |shut| (now - shut) / model.rate);
        if since > 2.0 * self.patience && model.object.iter().zip(&state.positions).any(is_prey) {
            *memory = vec![now];
        }
        let length = self.size * if since < self.patience { SHUT } else { OPEN };
        for link in controls.links().step_by(2) {
            controls.apply(&Command::SetRestLength { link, length }).expect("a tendon is a spring");
        }
    }

    fn accepts(&self, _: &Model<D>, memory: &[f64]) -> bool {
        memory.len() <= 1
    }
}
