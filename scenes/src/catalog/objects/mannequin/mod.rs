//! The `mannequin` kind: a figure that walks, to dress and to grow hair on.

mod figure;
mod gait;

use std::sync::Arc;

use sinew_core::limits::WORLD_SIZE;
use sinew_core::{Object, Particle};

use self::figure::{Figure, HEIGHT};
use self::gait::Gait;
use super::sheet;
use crate::limits::MAX_TIME;
use crate::schema::Coordinates;
use crate::{Context, Fault, ObjectKind, Provenance, Role, Size, parameters};

parameters! {
    /// A figure that walks along +z, as a [collider that deforms](#colliders-that-deform). Its groups are `torso`, `head`, `scalp`,
    /// `arms` and `legs`. It is for 3D scenes.
    pub(crate) struct Mannequin {
        /// The place on the floor between its feet, at the start.
        point: Coordinates = default([0.0; 3]).place(),
        /// From there to the top of its head.
        height: f64 = default(HEIGHT).unit("m").at_least(0.01).at_most(WORLD_SIZE),
        /// Steps a second.
        cadence: f64 = default(1.8).unit("1/s").at_least(0.0).at_most(100.0),
        /// How far each thigh swings either way. At 0 it stands.
        swing: f64 = default(20.0).unit("degrees").at_least(0.0).at_most(45.0),
        /// How long it stands before it sets off.
        delay: f64 = default(0.0).unit("s").at_least(0.0).at_most(MAX_TIME),
        /// Whether it stays where it is, as on a treadmill.
        in_place: bool = default(false),
    }
}

impl ObjectKind for Mannequin {
    const ROLE: Role = Role::Outline;
    const ONLY_DIMENSION: Option<usize> = Some(3);

    fn size(&self) -> Size {
        let Figure { vertices, triangles, .. } = Figure::get();
        Size::new(vertices.len() as u64, 3 * triangles.len() as u64 / 2)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let gait = Gait {
            origin: self.point.vector(),
            scale: self.height / HEIGHT,
            cadence: self.cadence,
            swing: self.swing.to_radians(),
            delay: self.delay,
            advances: !self.in_place,
        };
        object.part.particles.extend(gait.pose(0.0).map(|it| Particle::fixed(it.resized())));
        sheet::add_fixed(&mut object.part, Figure::get().triangles.clone());
        object.animation = Some(Arc::new(gait));
        Ok(())
    }

    fn provenance(&self) -> Option<Provenance> {
        Some(Provenance::of_lists(Figure::get().groups.clone()))
    }
}
