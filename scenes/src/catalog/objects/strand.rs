//! The `strand` kind: a rope, hair or hoop of one material.

use sinew_core::limits::{MAX_PARTICLES, MIN_LENGTH};
use sinew_core::{Object, Particle, Vector};

use super::cord::Cord;
use super::curl::Curl;
use super::polyline::Polyline;
use super::shell;
use crate::schema::Coordinates;
use crate::{Context, Fault, ObjectKind, Role, Size, parameters};

parameters! {
    /// A rope, hair or hoop of one material. The same material behaves alike at any number of
    /// segments.
    pub(crate) struct Strand {
        /// The line that it starts along, or curls round.
        points: Vec<Coordinates> = place().fewest(2),
        /// Cuts the line into this many equal stretches. Left out, each point is a particle, or each turn of a `curl` has 8.
        segments: Option<u32> = at_least(1.0).at_most(MAX_PARTICLES as f64),
        /// Whether the last point is joined to the first.
        closed: bool = default(false),
        /// The [pressure](#pressure) inside it, above the outside. It is for a closed strand in 2D.
        pressure: Option<f64> = unit("Pa"),
        /// How far one end was turned, as a right-handed screw, before the two were joined. It is for a closed strand with a `twist`.
        twist_angle: Option<f64> = unit("degrees").at_least(-1e9).at_most(1e9),
        ..curls: Curl,
        ..cord: Cord,
    }
}

impl Strand {
    /// How many it is cut into, if it is cut.
    fn segments(&self) -> Option<u32> {
        let length = || {
            self.points.windows(2).map(|it| (it[1].vector::<3>() - it[0].vector()).length()).sum()
        };
        let curled =
            self.curls.exists().then(|| self.curls.segments(self.curls.turns_along(length())));
        self.segments.or(curled)
    }

    /// The line through its particles.
    fn line<const D: usize>(&self) -> Result<Polyline<D>, Fault> {
        let mut drawn = Polyline::drawn(&self.points, self.closed)?;
        let Some(segments) = self.segments() else {
            return Ok(drawn);
        };
        if self.curls.exists() {
            if D == 2 || self.closed {
                return Err(Fault::meaningless("curl", "only an open strand in 3D can curl"));
            }
            drawn = self.curls.wind(&drawn, segments)?;
        }
        if self.closed && segments < 3 {
            return Err(Fault::invalid("segments", "a closed strand needs at least 3"));
        }
        Polyline::new(drawn.resample(&drawn.points, segments), self.closed).map_err(|edge| {
            let advice = format!("segment {edge} would be under the limit of {MIN_LENGTH:e} m");
            Fault::new("zero-length edge", advice).at("segments")
        })
    }
}

impl ObjectKind for Strand {
    const ROLE: Role = Role::Body;

    fn size(&self) -> Size {
        let open = u64::from(!self.closed);
        let links = self.segments().map_or(self.points.len() as u64 - open, u64::from);
        Size::new(links + open, links)
    }

    fn build<const D: usize>(&self, object: &mut Object<D>, _: &Context) -> Result<(), Fault> {
        let (line, part) = (self.line::<D>()?, &mut object.part);
        part.particles.extend(line.points.iter().map(|&point| Particle::free(point, 0.0)));
        for (ends, rest) in line.edges() {
            part.links.push(self.cord.material().link(ends, rest));
            for end in ends {
                part.particles[end as usize].mass += self.cord.material().half_mass(rest);
            }
        }
        let next = part.links.iter().skip(1).chain(part.links.first().filter(|_| self.closed));
        part.bends.extend(part.links.iter().zip(next).map(|(before, after)| {
            let particles = [before.ends[0], after.ends[0], after.ends[1]];
            self.cord.material().joint(particles, [before.rest, after.rest])
        }));
        object.rod = self.cord.rod::<D>(self.curls.exists())?;
        if let Some(degrees) = self.twist_angle {
            if D == 2 || !self.closed || (object.rod.twist == 0.0 && degrees != 0.0) {
                return Err(Fault::meaningless(
                    "twist_angle",
                    "only a closed strand in 3D that has a `twist` can hold one",
                ));
            }
            object.rod.twist_angle = degrees.to_radians();
        }
        if let Some(pascals) = self.pressure {
            if D == 3 || !self.closed {
                return Err(Fault::meaningless(
                    "pressure",
                    "only a closed strand in 2D has an inside",
                ));
            }
            shell::inflate_hoop(object, pascals);
        }
        Ok(())
    }

    fn resample<const D: usize>(&self, velocities: &[Vector<D>]) -> Option<Vec<Vector<D>>> {
        let segments = self.segments().filter(|_| velocities.len() == self.points.len())?;
        Some(Polyline::drawn(&self.points, self.closed).ok()?.resample(velocities, segments))
    }
}
