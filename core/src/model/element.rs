//! The elastic elements, in physical units.

use crate::topology::other_end;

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
