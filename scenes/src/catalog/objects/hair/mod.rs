//! The `hair` kind: strands that grow from the faces of another object, and follow it.

mod room;
mod scalp;

use serde::Deserialize;
use sinew_core::limits::{MAX_PARTICLES, MIN_LENGTH, WORLD_SIZE};
use sinew_core::{Object, Particle, Vector};

use self::room::Room;
use self::scalp::{Root, Scalp};
use super::cord::Cord;
use super::curl::{Curl, TRACED};
use super::lines;
use crate::schema::{Coordinates, Parameters, Preset, Selection};
use crate::{Context, Fault, ObjectKind, Role, Schema, Size, parameters};

/// A lock of about 150 fibres.
const LOCK: Preset =
    Preset::new("lock", &[("density", 0.001), ("bend", 1.2e-6), ("bend_damping", 0.01)]);
const RADIUS: f64 = 0.001;

/// The fewest segments that a strand is given.
const FEWEST_SEGMENTS: u32 = 12;

/// Places that are tried for a strand before the scalp is taken to be full.
const TRIES: u32 = 200;

parameters! {
    /// Strands that grow from the faces of another object and [follow](#following) it. Its material is that of a lock of
    /// about 150 hairs, with a `radius` of 1 mm, unless others are given. It is for 3D scenes.
    struct Keys {
        /// The name of the earlier object that it grows from.
        follow: String,
        /// Particles of that object. It grows from the faces that have only these, outwards. Left out, from all of them.
        scalp: Option<Selection>,
        /// How many strands there are. Each is numbered from its root, and its first two particles are held.
        count: u32 = default(100).at_least(1.0).at_most(MAX_PARTICLES as f64),
        /// That of each strand, along its curls.
        length: f64 = default(0.2).unit("m").at_least(1e-4).at_most(WORLD_SIZE),
        /// Those of each strand. Left out, 8 to a turn and at least 12.
        segments: Option<u32> = at_least(2.0).at_most(MAX_PARTICLES as f64),
        /// The way that it is combed: the part of this that lies along the surface is added to the unit normal.
        comb: Coordinates = default([0.0; 3]).at_least(-10.0).at_most(10.0),
        /// Chooses another scatter of the roots.
        seed: u32 = default(0),
        ..curls: Curl,
        ..cord: Cord,
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Hair(Keys);

impl Parameters for Hair {
    fn schema() -> Schema {
        Keys::schema().under(&LOCK)
    }
}

impl Keys {
    fn segments(&self) -> u32 {
        self.segments
            .unwrap_or(self.curls.segments(self.curls.turns_in(self.length)).max(FEWEST_SEGMENTS))
    }

    /// The particles of a strand that grows along x from the origin. Its first segment is straight.
    fn shape(&self) -> Vec<Vector<3>> {
        let (segments, segment) = (self.segments(), self.length / f64::from(self.segments()));
        let (mut points, turns) = (
            vec![Vector::ZERO, Vector::axis(0) * segment],
            self.curls.turns_in(segment / f64::from(TRACED)),
        );
        let on_curl = |step: u32| {
            Vector::axis(0) * segment + self.curls.at(turns * f64::from(step), f64::INFINITY)
        };
        // Each segment heads for the first place on the curl that is as far off as it is long.
        for ahead in (1..).map(on_curl) {
            let last = points[points.len() - 1];
            if points.len() > segments as usize {
                break;
            } else if (ahead - last).length() >= segment {
                points.push(last + (ahead - last).direction() * segment);
            }
        }
        points
    }
}

impl ObjectKind for Hair {
    const ROLE: Role = Role::Body;
    const ONLY_DIMENSION: Option<usize> = Some(3);

    fn default_radius(&self) -> Option<f64> {
        self.0.cord.material().radius().or(Some(RADIUS))
    }

    fn size(&self) -> Size {
        let (count, segments) = (u64::from(self.0.count), u64::from(self.0.segments()));
        Size::new(count * (segments + 1), count * segments)
    }

    fn build<const D: usize>(
        &self,
        object: &mut Object<D>,
        context: &Context,
    ) -> Result<(), Fault> {
        let (keys, radius) = (&self.0, object.surface.radius);
        let host = context.object(&keys.follow).map_err(|fault| fault.at("follow"))?;
        let (surface, vertices) = (context.surface_of(host), context.start_of(host));
        let chosen = keys
            .scalp
            .as_ref()
            .map(|it| it.resolve("scalp", &context.candidates_of(host)))
            .transpose()?;
        let scalp =
            Scalp::new(&vertices, &surface.faces, chosen.as_deref()).ok_or_else(
                || match chosen {
                    Some(_) => Fault::invalid("scalp", "no face has all its corners among these"),
                    None => Fault::invalid(
                        "follow",
                        format!("\"{}\" has no faces to grow from", keys.follow),
                    ),
                },
            )?;
        let segment = keys.length / f64::from(keys.segments());
        keys.curls.check(keys.segments(), keys.curls.turns_in(keys.length))?;
        if segment < 2.0 * MIN_LENGTH {
            return Err(Fault::invalid(
                "segments",
                format!("each must be over {:e} m long", 2.0 * MIN_LENGTH),
            ));
        }
        let (shape, mut room) =
            (keys.shape(), Room::new(&vertices, &surface.faces, [radius, surface.radius], segment));
        let grown = |Root { place, normal, phase }: Root| {
            let [axis, first, second] =
                (normal + keys.comb.vector::<3>().across(normal)).direction().basis();
            let ((sine, cosine), origin) = (libm::sincos(phase), place + normal * surface.radius);
            let sides = [first * cosine + second * sine, second * cosine - first * sine];
            Vec::from_iter(
                shape.iter().map(|it| origin + axis * it[0] + sides[0] * it[1] + sides[1] * it[2]),
            )
        };
        let (part, mut segments, mut refused) = (&mut object.part, Vec::new(), 0);
        for strand in (0..).map(|index| grown(scalp.root(keys.seed, index))) {
            let (first, count) = (part.particles.len() as u32, part.particles.len() / shape.len());
            if count == keys.count as usize {
                break;
            } else if room.take(&strand) {
                segments.extend((first + 1..first + shape.len() as u32).map(|end| [end - 1, end]));
                part.particles.extend(strand.iter().map(|it| Particle::free(it.resized(), 0.0)));
                part.particles[first as usize..][..2].iter_mut().for_each(|it| it.pinned = true);
                refused = 0;
            } else if refused == TRIES {
                let advice = format!(
                    "there is room for only {count}; use fewer strands, a smaller `radius` or `curl`, or more `scalp`"
                );
                return Err(Fault::invalid("count", advice));
            } else {
                refused += 1;
            }
        }
        lines::add_strands(part, &segments, keys.cord.material());
        (object.rod, object.follows) = (keys.cord.rod::<D>(true)?, Some(keys.follow.clone()));
        Ok(())
    }
}
