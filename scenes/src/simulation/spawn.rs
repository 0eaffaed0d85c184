//! Adds parts to a running scene.
//!
//! A part's particles are numbered after those of the parts before it in its tick, so none of those may
//! be refused later. Each is therefore checked against the world, and against the others.

use std::ops::Range;

use sinew_core::limits::{MAX_PARTICLES, MIN_LENGTH};
use sinew_core::{Blueprint, Command, Model, Object, Part, Refusal, Vector};

use super::{Error, Simulation};

/// The spawns that wait for the next tick.
#[derive(Clone, Default)]
pub(super) struct Spawns {
    parts: Vec<Waiting>,
    particles: usize,
    /// Whether one was [sent](Simulation::send) as a command. It may join older particles, and so
    /// cannot be checked against another.
    pub is_closed: bool,
}

#[derive(Clone)]
struct Waiting {
    object: u32,
    /// Only what collides, numbered from 0.
    part: Part<3>,
    /// The corners of a box round its surface.
    low: Vector<3>,
    high: Vector<3>,
}

impl Waiting {
    fn new(object: u32, whole: &Part<3>, radius: f64) -> Self {
        let mut part = Part::default();
        part.particles.clone_from(&whole.particles);
        (part.links, part.triangles) = (whole.links.clone(), whole.triangles.clone());
        let corner = |sign: f64| {
            Vector(std::array::from_fn(|axis| {
                let reach = part.particles.iter().map(|particle| sign * particle.position[axis]);
                sign * (reach.fold(f64::MIN, f64::max) + radius + MIN_LENGTH)
            }))
        };
        Self { object, low: corner(-1.0), high: corner(1.0), part }
    }

    /// Admits the two to a world of their own.
    fn check_against<const D: usize>(&self, other: &Self, model: &Model<D>) -> Result<(), Refusal> {
        if (0..D).any(|axis| self.high[axis] < other.low[axis] || other.high[axis] < self.low[axis])
        {
            return Ok(());
        }
        let (mut blueprint, both) = (Blueprint::<D>::default(), [other, self]);
        for Waiting { object, part, .. } in both {
            let mut object =
                Object::new(&model.names[*object as usize], model.surfaces[*object as usize]);
            object.part = part.resized();
            blueprint.objects.push(object);
        }
        let Some(mut refusal) = blueprint.crossings().pop() else { return Ok(()) };
        refusal.objects.iter_mut().for_each(|object| *object = both[*object as usize].object);
        refusal.faces.clear();
        Err(refusal)
    }
}

impl Spawns {
    pub fn require_none(&self) -> Result<(), Refusal> {
        if self.parts.is_empty() { self.require_open() } else { Err(not_alone()) }
    }

    fn require_open(&self) -> Result<(), Refusal> {
        if self.is_closed { Err(not_alone()) } else { Ok(()) }
    }
}

fn not_alone() -> Refusal {
    let message =
        "a `Spawn` that is sent as a command must be the only one of its tick; use `spawn`";
    Refusal::new(&[], message.to_owned())
}

impl Simulation {
    /// Adds a `part` to an object, whose radius and friction it takes. Its elements number its own
    /// particles from 0. Gives the numbers that those will have in the world after the next tick.
    pub fn spawn<const D: usize>(
        &mut self,
        object: &str,
        part: &Part<D>,
    ) -> Result<Range<u32>, Error> {
        self.require_dimension(D)?;
        Ok(self.queue_spawn(self.object(object)?, part.resized())?)
    }

    fn queue_spawn(&mut self, object: u32, mut part: Part<3>) -> Result<Range<u32>, Refusal> {
        self.spawns.require_open()?;
        let (present, count) = (self.masses().len(), part.particles.len());
        let first = present + self.spawns.particles;
        if first + count > MAX_PARTICLES {
            let message = format!("more particles than the limit of {MAX_PARTICLES}");
            return Err(Refusal::new(&[object], message));
        }
        let waiting = either!(&mut self.world, world => {
            let waiting = Waiting::new(object, &part, world.model().surfaces[object as usize].radius);
            let mut alone = part.resized();
            alone.renumber(present as u32);
            world.check(&Command::Spawn { object, part: alone })?;
            self.spawns.parts.iter().try_for_each(|other| waiting.check_against(other, world.model()))?;
            waiting
        });
        part.renumber(first as u32);
        self.commands.push(Command::Spawn { object, part });
        self.spawns.parts.push(waiting);
        self.spawns.particles += count;
        Ok(first as u32..(first + count) as u32)
    }
}
