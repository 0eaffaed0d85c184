//! The `lathe` kind: a fixed surface of revolution.

use std::f64::consts::TAU;

use sinew_core::limits::{MAX_PARTICLES, MIN_LENGTH};
use sinew_core::{Object, Particle, Vector};

use super::sheet;
use crate::schema::Coordinates;
use crate::{Context, Fault, ObjectKind, Role, Size, parameters};

parameters! {
    /// A fixed surface turned about an upright axis, such as a bowl, a funnel or a round table. It stops
    /// things from either side. It is for 3D scenes.
    pub(crate) struct Lathe {
        /// A point on its axis.
        center: Coordinates = place(),
        /// Its outline: each a distance from the axis, and a height above `center`.
        profile: Vec<[f64; 2]> = default(BOWL).shift().fewest(2),
        /// Flat sides round the axis.
        sides: u32 = default(32).at_least(3.0).at_most(MAX_PARTICLES as f64),
    }
}

const BOWL: [[f64; 2]; 4] = [[0.0, 0.0], [0.15, 0.0], [0.3, 0.08], [0.4, 0.22]];

impl ObjectKind for Lathe {
    const ROLE: Role = Role::Outline;
    const ONLY_DIMENSION: Option<usize> = Some(3);

    fn size(&self) -> Size {
        let particles = self.profile.len() as u64 * u64::from(self.sides);
        Size::new(particles, 3 * particles)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let (part, mut triangles, mut inner) = (&mut object.part, Vec::new(), None);
        for (index, &[distance, height]) in self.profile.iter().enumerate() {
            let fault = |advice: &str| Err(Fault::invalid("profile", advice).item(index));
            let before = index.checked_sub(1).map(|before| self.profile[before]);
            if distance < 0.0 {
                return fault("a distance from the axis cannot be negative");
            } else if before.is_some_and(|[x, y]| {
                (distance - x).abs().max((height - y).abs()) < MIN_LENGTH || distance + x == 0.0
            }) {
                return fault("there is no surface between this point and the one before it");
            }
            // A ring on the axis is one particle.
            let ring = (part.particles.len() as u32, if distance == 0.0 { 1 } else { self.sides });
            part.particles.extend((0..ring.1).map(|side| {
                let (sine, cosine) = libm::sincos(TAU * f64::from(side) / f64::from(self.sides));
                Particle::fixed(
                    self.center.vector()
                        + Vector([distance * cosine, height, distance * sine]).resized(),
                )
            }));
            let Some(before) = inner.replace(ring) else { continue };
            let at = |(first, count): (u32, u32), side: u32| first + side % count;
            for side in 0..self.sides {
                let [a, b, c, d] =
                    [at(before, side), at(ring, side), at(ring, side + 1), at(before, side + 1)];
                triangles.extend(
                    [(b != c).then_some([a, b, c]), (a != d).then_some([a, c, d])]
                        .into_iter()
                        .flatten(),
                );
            }
        }
        sheet::add_fixed(part, triangles);
        Ok(())
    }
}
