//! The `emitter` kind: its keys, and the checks that every particle it feeds can be admitted.
//!
//! A birth that is refused looks like a blocked nozzle, so whatever would refuse them all must be
//! caught here, where there is a line to point at.

mod nozzle;

use std::sync::Arc;

use sinew_core::Object;
use sinew_core::limits::{MAX_CROWDING, MAX_PARTICLES, MIN_LENGTH, WORLD_SIZE};

use self::nozzle::Nozzle;
use super::material::Material;
use crate::limits::MAX_BIRTHS;
use crate::schema::Coordinates;
use crate::{Context, Fault, ObjectKind, Role, Size, parameters};

parameters! {
    /// Feeds strands through a nozzle, one particle at a time, and waits while the nozzle is
    /// blocked.
    pub(crate) struct Emitter {
        /// Where the nozzle is.
        position: Coordinates = place(),
        /// The speed and direction at which strands leave it.
        velocity: Coordinates = default([0.0, -1.0, 0.0]).unit("m/s"),
        /// Segments in each strand.
        segments: u32 = default(12).at_least(1.0).at_most(MAX_PARTICLES as f64),
        /// The length of each segment.
        segment_length: f64 = default(0.05).unit("m").at_least(2.0 * MIN_LENGTH).at_most(WORLD_SIZE),
        /// How many strands it feeds.
        count: u32 = default(1).at_least(0.0).at_most(MAX_PARTICLES as f64),
        ..material: Material,
    }
}

impl Emitter {
    /// Checks the strands against the world's limits, given the metres fed in a tick.
    fn check(&self, radius: f64, stride: f64) -> Result<(), Fault> {
        if !self.material.half_mass(self.segment_length).is_normal() {
            return Err(Fault::invalid("density", "it leaves a particle with no mass"));
        }
        if stride > MAX_BIRTHS as f64 * self.segment_length {
            let problem = format!("`velocity` is past the limit of {MAX_BIRTHS} segments a tick");
            return Err(Fault::new(problem, "slow it, or raise `segment_length`").at("velocity"));
        }
        // Crowding counts the particles within three radii, on both sides.
        let crowd = (2.0 * 3.0 * radius / self.segment_length).min(self.segments.into());
        if crowd >= MAX_CROWDING as f64 {
            let problem = format!("crowding past the limit of {MAX_CROWDING} particles");
            let advice = "the segments are too short for a strand of this `radius`";
            return Err(Fault::new(problem, advice).at("segment_length"));
        }
        Ok(())
    }
}

impl ObjectKind for Emitter {
    const ROLE: Role = Role::Source;

    fn size(&self) -> Size {
        let (count, segments) = (u64::from(self.count), u64::from(self.segments));
        Size::new(count * (segments + 1), count * segments)
    }

    fn build<const D: usize>(
        &self,
        object: &mut Object<D>,
        context: &Context,
    ) -> Result<(), Fault> {
        let velocity = self.velocity.nonzero("velocity")?;
        let stride = velocity / context.rate();
        self.check(object.surface.radius, stride.length())?;
        object.controller = Some(Arc::new(Nozzle {
            position: self.position.vector(),
            velocity,
            stride,
            radius: object.surface.radius,
            segments: self.segments,
            segment_length: self.segment_length,
            count: self.count,
            material: self.material.clone(),
        }));
        Ok(())
    }

    fn particles_per_strand(&self) -> Option<u32> {
        Some(self.segments + 1)
    }
}
