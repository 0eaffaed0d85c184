//! Contact by sequential impulses, tile by tile.
//!
//! Contacts are speculative: one that is still open allows just the approach that closes it, so
//! speed costs no depth. They are found afresh in each substep and inherit the last one's impulses.
#![allow(unsafe_code)]

mod detect;
mod row;

use detect::Detector;
use row::{History, Row};
use sinew_core::{
    Candidate, Constraint, ContactResponse, Executor, Hazard, Proposal, Schedule, Shared, Stage,
    Substep, Vector,
};

use super::{Duty, pace};

/// Fewest and most sweeps in a substep, when the scene does not give the number.
const SWEEPS: (u32, u32) = (2, 4);

/// Passes over the contacts in a sweep. A block of elements is solved at once, but a load crosses a
/// pile one contact at a time. Each pass covers every tile, or their seams would be soft.
const PASSES: usize = 3;

/// Runs of rows that a pass takes side by side. More hide more latency, but carry a load less far.
const STREAMS: usize = 3;

/// A sweep whose last pass moves no contact by more than this share of its thickness is the last.
const TOLERANCE: f64 = 0.02;

/// Sweeps in a round of repair.
const REPAIR_SWEEPS: u32 = 2;

/// From this round on a repair ignores the elements: a stretched link recovers in the next
/// substeps, which is better than a hold.
const ROUNDS_WITH_ELEMENTS: u32 = 6;

/// Restitution from which a bounce is worth passing on through resting contacts, ...
const LIVELY: f64 = 0.05;

/// ... in this many sweeps.
const BOUNCE_SWEEPS: u32 = 8;

/// The contacts of one tile.
#[derive(Default)]
struct Tile<const D: usize> {
    candidates: Vec<Candidate<D>>,
    /// In order of rank, then the repairs.
    rows: Vec<Row<D>>,
    /// One for each row that is not a repair.
    histories: Vec<History<D>>,
    /// The contacts that pressed in the last substep, in order of rank.
    previous: Vec<History<D>>,
    /// The rows that began with an impact, with the speed to part at and the restitution of each.
    impacts: Vec<(usize, f64, f64)>,
    /// The equations of the bounce that ends the substep.
    bounces: Vec<Row<D>>,
    /// The deepest overlap at the start of the substep, as a share of thickness.
    squeeze: f64,
}

impl<const D: usize> Tile<D> {
    /// Solves each row once, and returns the most that any moved, as a share of its thickness.
    fn pass(&mut self, drift: Shared<'_, Vector<D>>, inverse_mass: &[f64]) -> f64 {
        let mut most = 0.0;
        interleaved(
            &mut self.rows,
            #[inline(always)]
            |row| {
                let moved = row.solve(drift, inverse_mass);
                most = if moved > most { moved } else { most };
            },
        );
        most
    }

    /// Moves what the last substep's contacts should pass on into `previous`.
    fn retire(&mut self) {
        // An impact's impulse says nothing about the next substep.
        self.impacts.drain(..).for_each(|(row, ..)| self.rows[row].impulse = Vector::ZERO);

        let pressing =
            self.rows.iter().zip(&self.histories).filter(|(row, _)| row.impulse[0] > 0.0);
        self.previous.extend(pressing.map(|(row, history)| history.after(row)));
        self.rows.clear();
        self.histories.clear();
    }
}

/// Visits the rows as `STREAMS` runs side by side. Neighbouring rows share particles, so in their
/// own order each would wait for the last one's result.
#[inline(always)]
fn interleaved<T>(rows: &mut [T], mut visit: impl FnMut(&mut T)) {
    let run = rows.len().div_ceil(STREAMS);
    for first in 0..run {
        let mut index = first;
        while let Some(row) = rows.get_mut(index) {
            visit(row);
            index += run;
        }
    }
}

pub(super) struct Contacts<const D: usize> {
    duty: Duty,
    sweeps: (u32, u32),
    tiles: Vec<Tile<D>>,
    schedule: Schedule,
    /// Rounds of repair so far in this substep.
    repairs: u32,
}

impl<const D: usize> Contacts<D> {
    pub fn new(sweeps: Option<u32>, duty: Duty) -> Self {
        let sweeps = sweeps.map_or(SWEEPS, |count| (count, count));
        Self { duty, sweeps, tiles: Vec::new(), schedule: Schedule::default(), repairs: 0 }
    }

    fn plan(&mut self, step: &Substep<'_, D>) {
        self.schedule.plan(step.positions.len(), &self.tiles, |tile| {
            tile.rows.iter().flat_map(Row::particles)
        });
    }

    /// Runs `work` on every tile, with a value for each particle.
    fn run(
        &mut self,
        exec: &Executor,
        values: &mut [Vector<D>],
        work: impl Fn(&mut Tile<D>, Shared<'_, Vector<D>>) -> f64 + Sync,
    ) -> f64 {
        // SAFETY: every `work` reaches the values only through the tile's rows, whose particles
        // were planned after the last row was added.
        unsafe { self.schedule.run(exec, &mut self.tiles, values, work) }
    }

    /// Passes over the contacts, then once over the elements. Returns the error that they found.
    fn sweep(
        &mut self,
        step: &mut Substep<'_, D>,
        constraints: &mut [Box<dyn Constraint<D>>],
    ) -> f64 {
        let inverse_mass = step.inverse_mass;
        let mut moved = 0.0;
        for _ in 0..PASSES {
            moved = self.run(step.exec, &mut step.proposal.drift, |tile, drift| {
                tile.pass(drift, inverse_mass)
            });
        }
        constraints
            .iter_mut()
            .map(|constraint| constraint.sweep(step))
            .fold(moved / TOLERANCE, f64::max)
    }
}

impl<const D: usize> Stage<D> for Contacts<D> {
    /// Takes the stored forces of the pairs that can move. Those of sleepers stay stored.
    fn open(&mut self, step: &mut Substep<'_, D>) {
        self.tiles.resize_with(step.surroundings.tile_count(), Tile::default);
        step.warm.contacts.retain(|contact| {
            let is_free =
                contact.pair.particles().any(|particle| step.inverse_mass[particle as usize] > 0.0);
            if is_free && let Some((tile, rank)) = step.surroundings.locate(contact.pair) {
                self.tiles[tile].previous.push(History::load(rank, contact, step.duration));
            }
            !is_free
        });
        step.exec
            .each(&mut self.tiles, |_, tile| tile.previous.sort_by_key(|history| history.rank));
    }

    fn close(&mut self, step: &mut Substep<'_, D>) {
        let squeeze =
            self.tiles.iter_mut().map(|tile| std::mem::take(&mut tile.squeeze)).fold(0.0, f64::max);
        pace::adapt(step.warm, squeeze, !step.warm.contacts.is_empty());
        for tile in &mut self.tiles {
            tile.retire();
            step.warm
                .contacts
                .extend(tile.previous.drain(..).map(|history| history.store(step.duration)));
        }
    }
}

impl<const D: usize> ContactResponse<D> for Contacts<D> {
    fn respond(
        &mut self,
        step: &mut Substep<'_, D>,
        constraints: &mut [Box<dyn Constraint<D>>],
    ) -> bool {
        step.surroundings.survey(&step.proposal.drift);
        let detector = Detector::new(step);
        step.exec.each(&mut self.tiles, |index, tile| {
            tile.retire();
            detector.fill(index, tile);
        });
        self.plan(step);
        self.repairs = 0;

        let inverse_mass = step.inverse_mass;
        self.run(step.exec, &mut step.proposal.drift, |tile, drift| {
            interleaved(
                &mut tile.rows,
                #[inline(always)]
                |row| row.apply(row.impulse, drift, inverse_mass),
            );
            0.0
        });
        for sweep in 1..=self.sweeps.1 {
            if self.sweep(step, constraints) < 1.0 && sweep >= self.sweeps.0 {
                break;
            }
        }
        true
    }

    fn repair(
        &mut self,
        step: &mut Substep<'_, D>,
        hazards: &[Hazard<D>],
        constraints: &mut [Box<dyn Constraint<D>>],
    ) -> bool {
        let (detector, mut added) = (Detector::new(step), false);
        for hazard in hazards {
            if let Some((tile, _)) = step.surroundings.locate(hazard.pair)
                && let Some(row) = detector.repair(hazard, self.repairs)
            {
                self.tiles[tile].rows.push(row);
                added = true;
            }
        }
        if added {
            self.plan(step);
            self.repairs += 1;
            let constraints =
                if self.repairs > ROUNDS_WITH_ELEMENTS { &mut [] } else { constraints };
            for _ in 0..REPAIR_SWEEPS {
                self.sweep(step, constraints);
            }
        }
        added
    }

    /// An impact ends the substep just touching. This gives it the velocity to leave with, taken
    /// from before the substep's gravity so that no bounce gains energy.
    fn finish(&mut self, step: &mut Substep<'_, D>) {
        if self.duty == Duty::Rigid {
            // The next substep reads slip from the velocities, but the kick in them moved nothing.
            let (kick, duration) = (&step.proposal.kick, step.duration);
            step.exec.each(&mut self.tiles, |_, tile| {
                for (row, history) in tile.rows.iter().zip(&mut tile.histories) {
                    history.slip -= row.relative(|particle| kick[particle as usize]) * duration;
                }
            });
        }
        let impacts = || self.tiles.iter().flat_map(|tile| &tile.impacts);
        let Some(liveliest) = impacts().map(|&(.., restitution)| restitution).reduce(f64::max)
        else {
            return;
        };
        let (inverse_mass, is_lively) = (step.inverse_mass, liveliest >= LIVELY);
        let Proposal { drift, kick, .. } = &mut *step.proposal;
        let drift = &drift[..];
        step.exec.each(&mut self.tiles, |_, tile| {
            tile.bounces.clear();
            let mut impacts = tile.impacts.iter().peekable();
            for (index, row) in tile.rows.iter().enumerate() {
                let impact =
                    impacts.next_if(|impact| impact.0 == index).filter(|_| row.impulse[0] > 0.0);
                if impact.is_some() || is_lively {
                    tile.bounces.push(row.bounce(impact.map(|&(_, speed, _)| speed), drift));
                }
            }
        });
        for _ in 0..if is_lively { BOUNCE_SWEEPS } else { 1 } {
            self.run(step.exec, kick, |tile, kick| {
                tile.bounces.iter_mut().map(|row| row.solve(kick, inverse_mass)).fold(0.0, f64::max)
            });
        }
    }
}
