//! What a plugin may know about the rest of the scene while it builds.

use std::collections::BTreeMap;
use std::ops::Range;

use sinew_core::Object;

use crate::{Fault, Role};

/// The scene's settings and the objects built so far.
#[derive(Debug)]
pub struct Context {
    rate: f64,
    gravity: f64,
    members: BTreeMap<String, Member>,
    /// Whether each particle is pinned.
    pinned: Vec<bool>,
}

/// An object's place in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Its index among the objects.
    pub index: u32,
    /// The role of its kind.
    pub role: Role,
    /// The indices in the world of the particles that it starts with.
    pub particles: Range<u32>,
    /// Whether it takes the `steer` command.
    pub steerable: bool,
}

impl Context {
    pub(crate) fn new(rate: f64, gravity: f64) -> Self {
        Self { rate, gravity, members: BTreeMap::new(), pinned: Vec::new() }
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The strength of gravity at the start, in m/s².
    pub fn gravity(&self) -> f64 {
        self.gravity
    }

    /// The object called `name`, or a fault that suggests the nearest name.
    pub fn object(&self, name: &str) -> Result<&Member, Fault> {
        let unknown = || Fault::unknown("object", name, self.members.keys().map(String::as_str));
        self.members.get(name).ok_or_else(unknown)
    }

    /// How many objects have been built.
    pub(crate) fn objects(&self) -> usize {
        self.members.len()
    }

    pub(crate) fn is_pinned(&self, particle: u32) -> bool {
        self.pinned[particle as usize]
    }

    pub(crate) fn add<const D: usize>(&mut self, object: &Object<D>, role: Role) {
        let (index, first) = (self.members.len() as u32, self.pinned.len() as u32);
        self.pinned.extend(object.part.particles.iter().map(|particle| particle.pinned));
        let particles = first..self.pinned.len() as u32;
        let member = Member { index, role, particles, steerable: object.steerable };
        self.members.insert(object.name.clone(), member);
    }
}
