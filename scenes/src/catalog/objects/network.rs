//! The `network` kind: particles joined by springs and rods in any pattern.

use sinew_core::limits::{MIN_LENGTH, WORLD_SIZE};
use sinew_core::{Link, Object, Particle};

use super::muscle::Beat;
use crate::schema::{Coordinates, OneOrEach, ParticleIndex, Selection};
use crate::{Candidates, Context, Fault, ObjectKind, Role, Size, parameters};

parameters! {
    /// Particles joined by springs and rods in any pattern. A point with no link is a loose
    /// particle.
    pub(crate) struct Network {
        /// Where each particle starts.
        points: Vec<Coordinates> = place().fewest(1),
        /// The mass of each particle.
        mass: OneOrEach<f64> = default(1.0).unit("kg").above(0.0),
        /// Its springs.
        springs: Vec<Spring> = or_empty(),
        /// Its rods, which keep the length that they are drawn with.
        rods: Vec<Joining> = or_empty(),
        /// Whether its own particles and links collide with each other. The arms of a double pendulum should not. Left out, true.
        self_collide: Option<bool>,
    }
}

parameters! {
    /// A link between two particles.
    struct Joining {
        /// The two particles.
        ends: Selection<[ParticleIndex; 2]>,
        /// Whether it is also an edge that others collide with.
        collide: bool = default(true),
    }
}

parameters! {
    /// A damped spring.
    struct Spring {
        /// Force per extension.
        stiffness: f64 = default(100.0).unit("N/m").at_least(0.0),
        /// Force per rate of extension.
        damping: f64 = default(0.0).unit("N·s/m").at_least(0.0),
        /// Its length at rest. Left out, the length that it is drawn with.
        rest: Option<f64> = unit("m").at_least(0.0).at_most(WORLD_SIZE),
        /// It [breaks](#tearing-and-cutting) when it is longer than at rest by this share. Left out, it never does.
        tear_strain: Option<f64> = above(0.0),
        /// Makes its rest length follow [a sine](#muscles).
        muscle: Option<Beat>,
        ..joining: Joining,
    }
}

impl Joining {
    /// A link of this stiffness, at rest as drawn.
    fn link<const D: usize>(
        &self,
        stiffness: f64,
        particles: &[Particle<D>],
        among: &Candidates<'_>,
    ) -> Result<Link, Fault> {
        let ends = self.ends.resolve("ends", among)?;
        let (a, b) = (ends[0], ends[1]);
        if a == b {
            return Err(Fault::invalid("ends", format!("both are particle {a}")));
        }
        let length = (particles[b as usize].position - particles[a as usize].position).length();
        let mut link = Link::spring([a, b], length, stiffness);
        link.collide = self.collide;
        if length < MIN_LENGTH && (link.collide || link.is_rod()) {
            let advice = format!("points {a} and {b} are in the same place");
            return Err(Fault::new("zero-length edge", advice).at("ends"));
        }
        Ok(link)
    }
}

impl ObjectKind for Network {
    const ROLE: Role = Role::Body;

    fn size(&self) -> Size {
        Size::new(self.points.len() as u64, (self.springs.len() + self.rods.len()) as u64)
    }

    fn build<const D: usize>(
        &self,
        object: &mut Object<D>,
        context: &Context,
    ) -> Result<(), Fault> {
        object.self_collides = self.self_collide != Some(false);
        let (part, masses) = (&mut object.part, self.mass.spread("mass", self.points.len())?);
        let points = self.points.iter().zip(masses);
        part.particles.extend(points.map(|(point, mass)| Particle::free(point.vector(), mass)));
        let among = context.candidates(&part.particles);
        for (index, spring) in self.springs.iter().enumerate() {
            let link = spring.joining.link(spring.stiffness, &part.particles, &among);
            let mut link = link.map_err(|fault| fault.within("springs", index))?;
            link.rest = spring.rest.unwrap_or(link.rest);
            link.damping = spring.damping;
            link.tear_strain = spring.tear_strain.unwrap_or(f64::INFINITY);
            part.muscles.extend(spring.muscle.as_ref().map(|beat| beat.on(index)));
            part.links.push(link);
        }
        for (index, rod) in self.rods.iter().enumerate() {
            let link = rod.link(f64::INFINITY, &part.particles, &among);
            part.links.push(link.map_err(|fault| fault.within("rods", index))?);
        }
        Ok(())
    }
}
