//! The elastic elements, in physical units.

mod shape_matching;

pub use shape_matching::ShapeMatching;

use crate::Vector;
use crate::model::topology::other_end;

/// A spring or rod between two particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The two particles.
    pub ends: [u32; 2],
    /// Length at rest as built, in metres. The state has the present one.
    pub rest: f64,
    /// N/m. Infinite for a rod.
    pub stiffness: f64,
    /// The dashpot along the link, in N·s/m.
    pub damping: f64,
    /// The most that the length may differ from `rest`, as a share of it. Infinite for no limit.
    pub max_strain: f64,
    /// Whether the link is also an edge that others collide with.
    pub collide: bool,
}

impl Link {
    /// An undamped, colliding spring with no strain limit.
    pub fn spring(ends: [u32; 2], rest: f64, stiffness: f64) -> Self {
        Self { ends, rest, stiffness, damping: 0.0, max_strain: f64::INFINITY, collide: true }
    }

    /// A colliding link that keeps its length.
    pub fn rod(ends: [u32; 2], rest: f64) -> Self {
        Self::spring(ends, rest, f64::INFINITY)
    }

    /// The end that is not `near`, which must be one of the two.
    pub fn far_end(&self, near: u32) -> u32 {
        other_end(self.ends, near)
    }

    /// Whether the link keeps its length.
    pub fn is_rod(&self) -> bool {
        self.stiffness == f64::INFINITY
    }
}

/// Makes a spring's rest length follow a sine: the built one times 1 + `amplitude` × sin 2π(t / `period`
/// + `phase`).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Muscle {
    /// The spring, by its index among the links of the same part or model.
    pub link: u32,
    /// From 0 to 1.
    pub amplitude: f64,
    /// Seconds.
    pub period: f64,
    /// How far into its cycle it is at the start, in periods.
    pub phase: f64,
}

impl Muscle {
    /// A muscle with these properties.
    pub fn new(link: u32, amplitude: f64, period: f64, phase: f64) -> Self {
        Self { link, amplitude, period, phase }
    }

    /// Its spring's rest length at `time`, over the built one.
    pub(crate) fn stretch_at(&self, time: f64) -> f64 {
        let cycle = (time / self.period).fract() + self.phase.fract();
        1.0 + self.amplitude * libm::sin(std::f64::consts::TAU * cycle)
    }
}

/// A joint that resists bending away from straight, with a moment of `stiffness × 2 sin(θ/2)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bend {
    /// Three particles in order along a strand; the joint is at the middle one.
    pub particles: [u32; 3],
    /// N·m per radian: the strand's EI over the mean rest length of the two segments.
    pub stiffness: f64,
    /// N·m·s per radian.
    pub damping: f64,
}

impl Bend {
    /// A joint with the given stiffness and damping.
    pub fn new(particles: [u32; 3], stiffness: f64, damping: f64) -> Self {
        Self { particles, stiffness, damping }
    }
}

/// Two triangles that resist folding along the side that they share, with a moment of
/// `stiffness × 2 sin(φ/2)` at an angle φ from rest. It is for 3D.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hinge {
    /// The ends of the shared side, then the far corner of each triangle.
    pub particles: [u32; 4],
    /// Its [angle](Self::angle) at rest.
    pub rest: f64,
    /// N·m per radian.
    pub stiffness: f64,
    /// N·m·s per radian.
    pub damping: f64,
}

impl Hinge {
    /// A hinge with these properties.
    pub fn new(particles: [u32; 4], rest: f64, stiffness: f64, damping: f64) -> Self {
        Self { particles, rest, stiffness, damping }
    }

    /// The radians from flat, between −π and π, of a hinge with its particles at these places.
    pub fn angle<const D: usize>([a, b, c, d]: [Vector<D>; 4]) -> f64 {
        let (first, second) = ((b - a).cross(c - a), (d - a).cross(b - a));
        libm::atan2(second.cross(first).dot((b - a).direction()), first.dot(second))
    }
}

/// A closed surface whose inside keeps its drawn shape and its volume. It is for 3D.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solid {
    /// The triangles round it, all wound the same way.
    pub faces: Vec<[u32; 3]>,
    /// The stiffness against any change of shape, in pascals.
    pub modulus: f64,
    /// The further stiffness against a change of volume, in pascals.
    pub bulk: f64,
    /// Its dashpots are this many seconds times the stiffness of its shape.
    pub damping: f64,
}

impl Solid {
    /// A solid with these properties.
    pub fn new(faces: Vec<[u32; 3]>, modulus: f64, bulk: f64, damping: f64) -> Self {
        Self { faces, modulus, bulk, damping }
    }
}
