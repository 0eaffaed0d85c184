//! The `lathe` kind: a surface of revolution, which is fixed, is a sheet or bounds a solid.

use std::f64::consts::TAU;

use sinew_core::limits::{MAX_PARTICLES, MIN_LENGTH};
use sinew_core::{Membrane, Object, Particle, Vector};

use super::fabric::Fabric;
use super::filling::Filling;
use super::{rigid, sheet, shell};
use crate::schema::{Coordinates, Turn};
use crate::{Context, Fault, ObjectKind, Role, Size, parameters};

parameters! {
    /// A surface turned about an upright axis, such as a bowl, a funnel or a round table. It is for 3D scenes.
    /// Unless it is a `sheet` or a `solid` it is fixed: it stops things from either side, has a `radius` of 0 by default, and
    /// takes no `velocity` or `pins`.
    pub(crate) struct Lathe {
        /// A point on its axis.
        center: Coordinates = place(),
        /// Its outline: each a distance from the axis, and a height above `center`.
        profile: Vec<[f64; 2]> = default(BOWL).shift().fewest(2),
        /// Its turn about `center`: about x, then y, then z.
        rotation: Option<Turn> = unit("degrees"),
        /// Flat sides round the axis.
        sides: u32 = default(32).at_least(3.0).at_most(MAX_PARTICLES as f64),
        /// Makes it a free solid with no skin, whose `density` is 1,000 by default. The profile must then end
        /// where it begins, or have both its ends on the axis.
        solid: Option<Filling>,
        /// Makes it a free sheet, such as a skirt or a cushion. It has the keys and defaults of a `cloth`'s material.
        sheet: Option<Fabric>,
        /// The [pressure](#pressure) inside a `sheet`, above the outside. The profile must be as for a `solid`.
        pressure: Option<f64> = unit("Pa"),
    }
}

/// kg/m³.
const WATER: f64 = 1000.0;

const BOWL: [[f64; 2]; 4] = [[0.0, 0.0], [0.15, 0.0], [0.3, 0.08], [0.4, 0.22]];

impl ObjectKind for Lathe {
    const ROLE: Role = Role::Body;
    const ONLY_DIMENSION: Option<usize> = Some(3);

    fn role(&self) -> Role {
        if self.solid.is_some() || self.sheet.is_some() { Role::Body } else { Role::Outline }
    }

    fn reconcile(&mut self, has: &dyn Fn(&[&str]) -> bool) -> Result<(), Fault> {
        if self.sheet.is_some() && self.solid.is_some() {
            return Err(Fault::meaningless("sheet", "it is a `solid`; remove one of the two"));
        } else if self.pressure.is_some() && self.sheet.is_none() {
            return Err(Fault::meaningless("pressure", "it is for a `sheet`"));
        }
        let Some(filling) = &mut self.solid else { return Ok(()) };
        if !has(&["solid", "density"]) && !has(&["solid", "material"]) {
            filling.density = WATER;
        } else if filling.density == 0.0 {
            return Err(Fault::invalid("solid", "with no skin, its `density` must be above 0"));
        }
        filling.check(has)
    }

    fn size(&self) -> Size {
        let particles = self.profile.len() as u64 * u64::from(self.sides);
        Size::new(particles, 3 * particles)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let (part, mut triangles, mut inner) = (&mut object.part, Vec::new(), None);
        let turn = rigid::rotation(self.rotation);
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
            let mut ring =
                (part.particles.len() as u32, if distance == 0.0 { 1 } else { self.sides });
            let is_last = index + 1 == self.profile.len();
            let closes =
                self.role() == Role::Body && is_last && self.profile[0] == [distance, height];
            ring.0 = if closes { 0 } else { ring.0 };
            part.particles.extend((0..ring.1).filter(|_| !closes).map(|side| {
                let (sine, cosine) = libm::sincos(TAU * f64::from(side) / f64::from(self.sides));
                Particle::fixed(
                    self.center.vector()
                        + turn
                            .apply(Vector([distance * cosine, height, distance * sine]))
                            .resized(),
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
        if self.role() == Role::Outline {
            sheet::add_fixed(part, triangles);
            return Ok(());
        }
        part.particles.iter_mut().for_each(|particle| particle.pinned = false);
        let is_sound = if let Some(fabric) = &self.sheet {
            let axis = turn.apply(Vector::axis(1)).resized();
            sheet::add_fabric(part, triangles, fabric, |_| [axis; 2]);
            object.declare::<Membrane>();
            self.pressure.is_none_or(|pascals| shell::inflate(object, pascals).is_ok())
        } else {
            sheet::add_bare(part, triangles);
            self.solid.iter().all(|it| it.fill(part).is_ok())
                && part.particles.iter().all(|it| it.mass > 0.0)
        };
        let need = if self.sheet.is_some() { "a `pressure`" } else { "a `solid`" };
        let advice = format!(
            "{need} needs one that goes round some room, and ends where it begins or has both ends on the axis"
        );
        is_sound.then_some(()).ok_or_else(|| Fault::invalid("profile", &advice))
    }
}
