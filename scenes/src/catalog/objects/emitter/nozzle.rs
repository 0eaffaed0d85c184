//! The controller behind an emitter, which feeds strands into a running world.
//!
//! The newest two particles are driven, so a strand leaves straight, and each birth releases the
//! one before them. A driven particle yields to nothing, so the nozzle moves them only through
//! space that it has found clear. Otherwise it stands still. If one of its newest particles is
//! removed, the rest of the strand comes out as a piece of its own.

use sinew_core::{Command, Controller, Controls, Model, Part, Particle, Vector};

use crate::catalog::objects::material::Material;

/// How many of the newest particles are driven. Two fix the strand's direction.
const DRIVEN: usize = 2;

/// How far short of its distance a particle may be, as a share of it, and still count as there.
/// Without it, rounding would put off a birth that is due on this very tick.
const ROUNDING: f64 = 1e-6;

/// Share of the strand's radius that must be clear. At 1, a strand that merely lay against the
/// one being fed would stop the nozzle for good.
const CLEARANCE: f64 = 0.9;

/// Room left ahead of a driven particle, as a multiple of the least that it needs for a tick. It
/// lets what was just released lag a little without being taken for a blockage.
const HEADROOM: f64 = 1.25;

/// Share of its length below which the segment ahead of the driven pair counts as jammed. The
/// strand's own neighbours are not tested for clearance, so this is what keeps them from being
/// rammed.
const JAMMED: f64 = 0.8;

/// The radians, at most, by which a strand's first segment is askew. A column that is exactly straight cannot buckle, so one that
/// was fed squarely at a floor would be crushed.
const IMPERFECTION: f64 = 1e-8;

/// An emitter's settings, in the scene's dimension.
pub(super) struct Nozzle<const D: usize> {
    pub position: Vector<D>,
    pub velocity: Vector<D>,
    /// How far a driven particle goes in a tick.
    pub stride: Vector<D>,
    pub radius: f64,
    pub segments: u32,
    pub segment_length: f64,
    pub count: u32,
    pub material: Material,
}

/// How far the feeding has come. It is kept in the controller's memory.
#[derive(Default)]
struct Progress {
    /// How many strands have been let go.
    finished: u32,
    /// How many particles of the present strand have been born.
    born: u32,
    /// The latest of those, oldest first, by their index in the world.
    recent: Vec<u32>,
}

impl Progress {
    fn load(memory: &[f64]) -> Self {
        let [finished, born, recent @ ..] = memory else {
            return Self::default();
        };
        let recent = recent.iter().map(|&particle| particle as u32).collect();
        Self { finished: *finished as u32, born: *born as u32, recent }
    }

    fn store(&self, memory: &mut Vec<f64>) {
        memory.clear();
        memory
            .extend([self.finished, self.born].iter().chain(&self.recent).copied().map(f64::from));
    }

    /// Lets go of every particle that a removal has cut off from the nozzle.
    fn drop_severed<const D: usize>(&mut self, controls: &mut Controls<'_, D>) {
        let is_removed = |&particle: &u32| controls.model().is_removed(particle);
        let Some(cut) = self.recent.iter().rposition(is_removed) else { return };
        let first_driven = self.recent.len() - self.driven().len();
        for particle in self.recent.drain(..=cut).skip(first_driven) {
            send(controls, &Command::Release { particle });
        }
    }

    fn driven(&self) -> &[u32] {
        &self.recent[self.recent.len().saturating_sub(DRIVEN)..]
    }
}

/// The object that is in the way. It is the emitter if its strand is jammed, or the world refused a birth. The next
/// tick tries again.
struct Blocked(u32);

impl<const D: usize> Controller<D> for Nozzle<D> {
    fn update(&self, controls: &mut Controls<'_, D>, memory: &mut Vec<f64>) {
        let mut progress = Progress::load(memory);
        progress.drop_severed(controls);
        let way =
            self.feed(controls, &mut progress).and_then(|()| self.look_ahead(controls, &progress));
        let velocity = if way.is_ok() { self.velocity } else { Vector::ZERO };
        if let Err(Blocked(object)) = way {
            controls.wait_for(object);
        }
        for &particle in progress.driven() {
            send(controls, &Command::Drive { particle, velocity });
        }
        progress.store(memory);
    }

    fn accepts(&self, model: &Model<D>, memory: &[f64]) -> bool {
        let Progress { born, recent, .. } = Progress::load(memory);
        let is_own = |&particle: &u32| {
            model
                .pinned
                .get(particle as usize)
                .is_some_and(|&pinned| !pinned || model.is_removed(particle))
        };
        born as usize <= model.particle_count() && recent.iter().all(is_own)
    }
}

impl<const D: usize> Nozzle<D> {
    /// Metres ahead of a driven particle within which anything would be in its way, with headroom.
    fn reach(&self) -> f64 {
        HEADROOM * (self.stride.length() + 2.0 * self.radius)
    }

    /// Makes every birth that is due, and lets go of a strand whose tail has cleared the nozzle.
    fn feed(&self, controls: &mut Controls<'_, D>, progress: &mut Progress) -> Result<(), Blocked> {
        let direction = self.velocity.direction();
        while progress.finished < self.count {
            let is_complete = progress.born > self.segments;
            let spacing = if is_complete {
                self.segment_length.max(self.reach())
            } else {
                self.segment_length
            };
            let place = match progress.recent.last() {
                Some(&newest) => position(controls, newest) - direction * spacing,
                None => self.position,
            };
            if (place - self.position).dot(direction) < -ROUNDING * spacing {
                break;
            }
            if is_complete {
                progress
                    .driven()
                    .iter()
                    .for_each(|&particle| send(controls, &Command::Release { particle }));
                *progress = Progress { finished: progress.finished + 1, ..Progress::default() };
            }
            if progress.finished < self.count {
                self.spawn(controls, progress, place)?;
            }
        }
        Ok(())
    }

    /// Adds the present strand's next particle at `place`.
    fn spawn(
        &self,
        controls: &mut Controls<'_, D>,
        progress: &mut Progress,
        place: Vector<D>,
    ) -> Result<(), Blocked> {
        let ahead = progress
            .recent
            .last()
            .map_or(place + self.stride, |&newest| position(controls, newest));
        self.require_clear(controls, [place, ahead], progress)?;

        let (particle, length) = (controls.model().particle_count() as u32, self.segment_length);
        let is_end = progress.born == 0 || progress.born == self.segments;
        let aside = Vector([0.8, 0.36, 0.48]).resized::<D>().across(self.velocity.direction());
        let place =
            if progress.born == 1 { place + aside * (IMPERFECTION * length) } else { place };
        let mut newborn =
            Particle::free(place, self.material.half_mass(length) * if is_end { 1.0 } else { 2.0 });
        newborn.velocity = self.velocity;
        let mut part = Part::default();
        part.particles.push(newborn);
        part.links.extend(
            progress.recent.last().map(|&newest| self.material.link([newest, particle], length)),
        );
        if let [.., older, newest] = progress.recent[..] {
            part.bends.push(self.material.joint([older, newest, particle], [length; 2]));
        }
        let object = controls.object();
        let mut outcome = controls.apply(&Command::Spawn { object, part: part.clone() });
        // A joint is refused if the segment ahead has been removed.
        if outcome.is_err() && part.bends.pop().is_some() {
            outcome = controls.apply(&Command::Spawn { object, part });
        }
        outcome.map_err(|_| Blocked(object))?;

        if let Some(leading) = progress.recent.len().checked_sub(DRIVEN) {
            send(controls, &Command::Release { particle: progress.recent[leading] });
        }
        progress.born += 1;
        progress.recent.push(particle);
        if progress.recent.len() > self.neighbours().max(DRIVEN + 1) {
            progress.recent.remove(0);
        }
        Ok(())
    }

    /// Checks the stretch that the driven particles would sweep in this tick.
    fn look_ahead(
        &self,
        controls: &mut Controls<'_, D>,
        progress: &Progress,
    ) -> Result<(), Blocked> {
        let (Some(&leading), Some(&newest)) = (progress.driven().first(), progress.driven().last())
        else {
            return Ok(());
        };
        let front = position(controls, leading);
        if let Some(&released) = progress.recent.iter().nth_back(DRIVEN)
            && (position(controls, released) - front).length() < JAMMED * self.segment_length
        {
            return Err(Blocked(controls.object()));
        }
        self.require_clear(controls, [position(controls, newest), front + self.stride], progress)
    }

    /// How many of the strand's newest particles are in reach even when nothing is wrong.
    fn neighbours(&self) -> usize {
        DRIVEN.saturating_add((self.reach() / self.segment_length) as usize)
    }

    fn require_clear(
        &self,
        controls: &mut Controls<'_, D>,
        ends: [Vector<D>; 2],
        progress: &Progress,
    ) -> Result<(), Blocked> {
        let own = &progress.recent[progress.recent.len().saturating_sub(self.neighbours())..];
        controls.obstruction(ends, CLEARANCE * self.radius, own).map(Blocked).map_or(Ok(()), Err)
    }
}

fn position<const D: usize>(controls: &Controls<'_, D>, particle: u32) -> Vector<D> {
    controls.state().positions[particle as usize]
}

/// Drives or releases one of the nozzle's own particles.
fn send<const D: usize>(controls: &mut Controls<'_, D>, command: &Command<D>) {
    let outcome = controls.apply(command);
    debug_assert!(outcome.is_ok(), "the particle is free and the velocity finite: {outcome:?}");
}
