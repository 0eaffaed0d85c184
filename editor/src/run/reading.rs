//! What is measured of one thing in one tick.

use sinew_core::{BodyMotion, Loads, Vector};
use sinew_frame::{Frame, TopologyLog};

/// Something that can be measured, by its index in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Particle(u32),
    Object(u32),
    Link(u32),
    Joint(u32),
}

/// In SI units. What the thing does not have, or was not measured, is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// Of its centre of mass.
    pub position: Vector<3>,
    pub velocity: Vector<3>,
    /// About z, anticlockwise: a body's turn, a link's from straight down, or that of a joint's `a` on its `b`.
    pub angle: f64,
    pub spin: Vector<3>,
    pub length: f64,
    /// A link's, or the greatest in an object's. A thrust is negative.
    pub tension: f64,
    /// That of all contacts on an object, or that on a joint's `a`.
    pub force: Vector<3>,
}

const UNKNOWN: Vector<3> = Vector([f64::NAN; 3]);

const NOTHING: Reading = Reading {
    position: UNKNOWN,
    velocity: UNKNOWN,
    angle: f64::NAN,
    spin: UNKNOWN,
    length: f64::NAN,
    tension: f64::NAN,
    force: UNKNOWN,
};

impl Reading {
    /// The later of two, but with the greater forces, so that thinning a plot hides no spike.
    pub fn merge(self, later: Self) -> Self {
        let force =
            if self.force.length() > later.force.length() { self.force } else { later.force };
        Self { tension: greater(self.tension, later.tension), force, ..later }
    }
}

fn greater(a: f64, b: f64) -> f64 {
    if a.abs() > b.abs() { a } else { b }
}

impl Subject {
    /// `None` if it does not exist in this frame.
    pub fn read(self, frame: &Frame, topology: &TopologyLog) -> Option<Reading> {
        let none = Loads::default();
        let (loads, version) = (frame.loads.as_ref().unwrap_or(&none), frame.version);
        let (particles, links) = (topology.particles(), topology.links());
        let velocity = |particle: usize| frame.velocities.get(particle).copied().unwrap_or(UNKNOWN);
        let tension = |link: usize| loads.tensions.get(link).copied().unwrap_or(f64::NAN);
        let body = |object: u32| {
            let index = frame.bodies.binary_search_by_key(&object, |it| it.object).ok()?;
            topology.has_body(index, version).then_some(&frame.bodies[index])
        };
        let angle =
            |body: &BodyMotion<3>| libm::atan2(body.rotation.0[0][1], body.rotation.0[0][0]);
        match self {
            Self::Particle(particle) => {
                let i = Some(particle as usize).filter(|&i| {
                    i < particles.born_by(version) && particles.lifetime(i).contains(&version)
                })?;
                Some(Reading { position: frame.positions[i], velocity: velocity(i), ..NOTHING })
            }
            Self::Link(link) => {
                let i = Some(link as usize).filter(|&i| {
                    i < links.born_by(version) && links.lifetime(i).contains(&version)
                })?;
                let [a, b] = links.corners(i).map(|end: u32| end as usize);
                let arm = frame.positions[b] - frame.positions[a];
                let spin = arm.cross(velocity(b) - velocity(a)) / arm.length_squared();
                Some(Reading {
                    angle: libm::atan2(arm[0], -arm[1]),
                    spin,
                    length: arm.length(),
                    tension: tension(i),
                    ..NOTHING
                })
            }
            Self::Object(object) => {
                let force = loads.contacts.get(object as usize).copied().unwrap_or(UNKNOWN);
                if let Some(it) = body(object) {
                    return Some(Reading {
                        position: it.position,
                        velocity: it.velocity,
                        angle: angle(it),
                        spin: it.spin,
                        force,
                        ..NOTHING
                    });
                }
                let is_own = |&particle: &usize| topology.particle(particle).0 == object;
                let (mut mass, mut moment, mut momentum) = (0.0, Vector::ZERO, Vector::ZERO);
                for i in particles.existing(version).filter(is_own) {
                    // What is fixed may have no mass.
                    let own = topology.mass(i, frame.version).max(f64::MIN_POSITIVE.sqrt());
                    (mass, moment, momentum) = (
                        mass + own,
                        moment + frame.positions[i] * own,
                        momentum + velocity(i) * own,
                    );
                }
                let own = links
                    .existing(version)
                    .filter(|&link| is_own(&(links.corners::<2>(link)[0] as usize)));
                let tension = own.map(tension).reduce(greater).unwrap_or(f64::NAN);
                Some(Reading {
                    position: moment / mass,
                    velocity: momentum / mass,
                    tension,
                    force,
                    ..NOTHING
                })
            }
            Self::Joint(joint) => {
                let (ends, drawn) =
                    (frame.lines_of(joint).first().map(|line| line.ends), topology.joint(joint)?);
                let turn = |object: Option<u32>| {
                    object.and_then(body).map_or((0.0, Vector::ZERO), |it| (angle(it), it.spin))
                };
                let (a, b) = (turn(Some(drawn.a)), turn(drawn.b));
                Some(Reading {
                    angle: a.0 - b.0,
                    spin: a.1 - b.1,
                    length: ends.map_or(f64::NAN, |[a, b]| (b - a).length()),
                    force: loads.joints.get(joint as usize).copied().unwrap_or(UNKNOWN),
                    ..NOTHING
                })
            }
        }
    }
}
