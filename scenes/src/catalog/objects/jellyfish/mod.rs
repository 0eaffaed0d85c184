//! The `jellyfish` kind: a bell of springs that swims by pulsing in a fluid.
//!
//! Its springs follow from its mass and its period, so jellyfish of any size and pace move alike.

mod bell;
mod gait;
mod stroke;

use std::collections::BTreeSet;
use std::f64::consts::PI;
use std::sync::Arc;

use sinew_core::limits::WORLD_SIZE;
use sinew_core::{Bend, Link, Object, Part, Particle, Vector};
use sinew_solvers::forces::voronoi_shares;

use self::bell::Bell;
use self::stroke::Stroke;
use crate::schema::Coordinates;
use crate::{Context, Fault, ObjectKind, Role, Size, parameters};

/// The default radius, in sizes.
const RADIUS: f64 = 0.03;

/// A spring's stiffness, in masses of the bell over the square of the period.
const STIFFNESS: f64 = 1000.0;

/// Its dashpot is its stiffness times this many periods, which smooths the steps from tick to tick.
const DAMPING: f64 = 0.015;

/// The segments of a tentacle, and the length of each in sizes.
const SEGMENTS: u32 = 6;
const SEGMENT: f64 = 0.25;

/// The stiffness of a tentacle's joints, in masses of a segment times its length² over the period².
/// Stiffer ones act as a rudder, and it wanders off its course.
const SPINE: f64 = 10.0;

parameters! {
    /// A bell of springs that contracts fast and relaxes slowly, and so [swims](#how-the-jellyfish-swims)
    /// in a `fluid`. Particle 0 is its apex.
    pub(crate) struct Jellyfish {
        /// Where the middle of its rim starts.
        center: Coordinates = place(),
        /// The radius of its rim, relaxed.
        size: f64 = default(0.2).unit("m").at_least(1e-3).at_most(WORLD_SIZE),
        /// The way that it faces, and keeps swimming until it is steered.
        heading: Coordinates = default([0.0, 1.0, 0.0]),
        /// The time of one beat.
        period: f64 = default(1.0).unit("s").at_least(0.01).at_most(1e6),
        /// How far into its beat it starts, as a share of it.
        phase: f64 = default(0.0),
        /// Whether it trails tentacles: six, or in 2D two.
        tentacles: bool = default(true),
        /// That of its flesh. In a fluid as dense, with buoyancy, it neither sinks nor rises.
        density: f64 = default(1000.0).unit("kg/m³").at_least(1e-3).at_most(1e9),
        /// Half the thickness of its bell and tentacles. Left out, 0.03 × `size`.
        radius: Option<f64> = unit("m").above(0.0).at_most(WORLD_SIZE),
    }
}

impl Jellyfish {
    fn radius(&self) -> f64 {
        self.radius.unwrap_or(RADIUS * self.size)
    }

    /// Gives the bell's particles their mass, faces and springs.
    fn add_flesh<const D: usize>(&self, part: &mut Part<D>) {
        part.triangles = Bell::<D>::triangles();
        let mut sides = BTreeSet::new();
        for &corners @ [a, b, c] in &part.triangles {
            let [p, q, r] = corners.map(|corner| part.particles[corner as usize].position);
            let mass = self.density * self.radius() * (q - p).cross(r - p).length();
            for (corner, share) in corners.into_iter().zip(voronoi_shares([p, q, r])) {
                part.particles[corner as usize].mass += mass * share;
            }
            sides.extend([[a, b], [b, c], [c, a]].map(|[a, b]| [a.min(b), a.max(b)]));
        }
        for ends in Bell::<D>::edges() {
            let [a, b] = ends.map(|end| part.particles[end as usize].position);
            let half = self.density * self.radius() * (b - a).length();
            ends.into_iter().for_each(|end| part.particles[end as usize].mass += half);
            sides.insert(ends);
        }
        let mass: f64 = part.particles.iter().map(|particle| particle.mass).sum();
        let stiffness = STIFFNESS * mass / (self.period * self.period);
        let (sides, braces) = (
            sides.into_iter().map(|ends| (ends, true)),
            Bell::<D>::braces().into_iter().map(|ends| (ends, false)),
        );
        for (ends, collide) in sides.chain(braces) {
            let [a, b] = ends.map(|end| part.particles[end as usize].position);
            let mut link = Link::spring(ends, (b - a).length(), stiffness);
            (link.damping, link.collide) = (DAMPING * self.period * stiffness, collide);
            part.links.push(link);
        }
    }

    fn add_tentacle<const D: usize>(&self, part: &mut Part<D>, root: u32, heading: Vector<D>) {
        let length = SEGMENT * self.size;
        let (width, depth) = if D == 2 { (2.0, 1.0) } else { (PI, self.radius()) };
        let mass = self.density * width * self.radius() * depth * length;
        let stiffness = SPINE * mass * length * length / (self.period * self.period);
        let (mut before, mut last) = (None, root);
        for _ in 0..SEGMENTS {
            let (next, end) = (part.particles.len() as u32, &mut part.particles[last as usize]);
            end.mass += 0.5 * mass;
            let place = end.position - heading * length;
            part.particles.push(Particle::free(place, 0.5 * mass));
            part.links.push(Link::rod([last, next], length));
            part.bends.extend(before.map(|before| Bend::new([before, last, next], stiffness, 0.0)));
            (before, last) = (Some(last), next);
        }
    }
}

impl ObjectKind for Jellyfish {
    const ROLE: Role = Role::Body;

    fn size(&self) -> Size {
        let particles = u64::from(Bell::<3>::PARTICLES + SEGMENTS * Bell::<3>::MERIDIANS / 2);
        Size::new(particles, 3 * particles)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let (heading, relaxed) = (
            self.heading.nonzero::<D>("heading")?.direction(),
            Bell::<D>::shape(|_, _| Bell::<D>::CURL),
        );
        let Vector([depth, width, _]) = relaxed[Bell::<D>::rim(0) as usize];
        let (length, axes, part) = (self.size / width, heading.basis(), &mut object.part);
        let apex = self.center.vector() - heading * (depth * length);
        for local in relaxed {
            let place = (0..D).fold(apex, |place, k| place + axes[k] * (local[k] * length));
            part.particles.push(Particle::free(place, 0.0));
        }
        self.add_flesh(part);
        for meridian in (0..Bell::<D>::MERIDIANS).step_by(D - 1).filter(|_| self.tentacles) {
            self.add_tentacle(part, Bell::<D>::rim(meridian), heading);
        }
        (object.surface.radius, object.steerable) = (self.radius(), true);
        object.controller =
            Some(Arc::new(Stroke { length, period: self.period, phase: self.phase, heading }));
        Ok(())
    }
}
