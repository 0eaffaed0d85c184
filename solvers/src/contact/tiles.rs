//! The contacts of a substep, tile by tile, and the Gauss-Seidel passes over them.
#![allow(unsafe_code)]

use sinew_core::{Candidate, Executor, Hazard, Pair, Proposal, Schedule, Shared, Substep, Vector};

use super::finder::{Finder, Reach, Touch};
use super::row::{Cap, History, Row};

/// Runs of rows that a pass takes side by side. More hide more latency, but carry a load less far.
const STREAMS: usize = 3;

/// Restitution from which a bounce is worth passing on through resting contacts, ...
const LIVELY: f64 = 0.05;

/// ... in this many sweeps.
const BOUNCE_SWEEPS: u32 = 8;

/// The contacts of one tile. `N` is what a response notes about each.
#[derive(Default)]
pub(crate) struct Tile<const D: usize, N> {
    pub(super) candidates: Vec<Candidate<D>>,
    /// In order of rank, then the repairs.
    pub rows: Vec<Row<D>>,
    /// One for each row.
    pub notes: Vec<N>,
    /// One for each row that is not a repair.
    pub(super) histories: Vec<History<D>>,
    /// The contacts that pressed in the last substep, in order of rank.
    pub(super) previous: Vec<History<D>>,
    /// The rows that began with an impact, with the speed to part at and the restitution of each.
    pub(super) impacts: Vec<(usize, f64, f64)>,
    /// The equations of the bounce that ends the substep.
    bounces: Vec<Row<D>>,
    /// The deepest overlap at the start of the substep, as a share of thickness.
    pub(super) squeeze: f64,
}

impl<const D: usize, N> Tile<D, N> {
    /// Adds a row that lasts for this substep alone, with any [`Finder::rebound`].
    pub fn push(&mut self, row: Row<D>, note: N, rebound: Option<(f64, f64)>) {
        let index = self.rows.len();
        self.impacts.extend(rebound.map(|(parting, restitution)| (index, parting, restitution)));
        self.rows.push(row);
        self.notes.push(note);
    }

    /// Solves each row once, and returns the most that any moved, as a share of its thickness.
    fn pass(&mut self, drift: Shared<'_, Vector<D>>, inverse_mass: &[f64]) -> f64
    where
        N: Cap,
    {
        let mut most = 0.0;
        interleaved(
            &mut self.rows,
            #[inline(always)]
            |index, row| {
                let moved = row.solve(drift, inverse_mass, &self.notes[index]);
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
        self.notes.clear();
        self.histories.clear();
    }
}

/// Visits the rows as `STREAMS` runs side by side. Neighbouring rows share particles, so in their
/// own order each would wait for the last one's result.
#[inline(always)]
fn interleaved<T>(rows: &mut [T], mut visit: impl FnMut(usize, &mut T)) {
    let run = rows.len().div_ceil(STREAMS);
    for first in 0..run {
        let mut index = first;
        while let Some(row) = rows.get_mut(index) {
            visit(index, row);
            index += run;
        }
    }
}

#[derive(Default)]
pub(crate) struct Tiles<const D: usize, N = ()> {
    tiles: Vec<Tile<D, N>>,
    schedule: Schedule,
    /// Whether the schedule knows every row.
    is_planned: bool,
}

impl<const D: usize, N: Default + Send> Tiles<D, N> {
    /// Starts a run of substeps with no contacts.
    pub fn reset(&mut self, step: &Substep<'_, D>) {
        self.tiles.resize_with(step.surroundings.tile_count(), Tile::default);
        self.edit().iter_mut().for_each(Tile::retire);
    }

    /// Starts a run of substeps with the stored forces of the pairs that can move. Those of sleepers
    /// stay stored.
    pub fn load(&mut self, step: &mut Substep<'_, D>) {
        self.reset(step);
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

    /// Ends a run of substeps, and stores the forces of the contacts that press.
    pub fn store(&mut self, step: &mut Substep<'_, D>) {
        for tile in self.edit() {
            tile.retire();
            tile.squeeze = 0.0;
            step.warm
                .contacts
                .extend(tile.previous.drain(..).map(|history| history.store(step.duration)));
        }
    }

    /// The deepest overlap of a lasting contact in the last substep, as a share of its thickness.
    pub fn squeeze(&self) -> f64 {
        self.tiles.iter().map(|tile| tile.squeeze).fold(0.0, f64::max)
    }

    pub fn all(&self) -> &[Tile<D, N>] {
        &self.tiles
    }

    pub fn edit(&mut self) -> &mut [Tile<D, N>] {
        self.is_planned = false;
        &mut self.tiles
    }

    /// Replaces the last substep's contacts by this one's. `law` sets each one's equation.
    pub fn find(
        &mut self,
        step: &mut Substep<'_, D>,
        reach: Reach,
        law: impl Fn(&mut Touch<D>) -> N + Sync,
    ) {
        step.surroundings.survey(&step.proposal.drift);
        let finder = Finder::new(step);
        step.exec.each(self.edit(), |index, tile| {
            tile.retire();
            finder.fill(index, tile, reach, &law);
        });
    }

    /// Adds a [`Finder::repair`] for each hazard that can take one, and says whether any could.
    pub fn add_repairs(
        &mut self,
        step: &Substep<'_, D>,
        hazards: &[Hazard<D>],
        round: u32,
        mut note: impl FnMut(Pair, &Row<D>) -> N,
    ) -> bool {
        let (finder, mut added) = (Finder::new(step), false);
        for &Hazard { pair, ref closest, .. } in hazards {
            if let Some((tile, _)) = step.surroundings.locate(pair)
                && let Some(row) = finder.repair(pair, closest, round)
            {
                let note = note(pair, &row);
                self.edit()[tile].push(row, note, None);
                added = true;
            }
        }
        added
    }

    /// Runs `work` on every tile, with a value for each particle.
    fn run(
        &mut self,
        exec: &Executor,
        values: &mut [Vector<D>],
        work: impl Fn(&mut Tile<D, N>, Shared<'_, Vector<D>>) -> f64 + Sync,
    ) -> f64 {
        if !std::mem::replace(&mut self.is_planned, true) {
            self.schedule
                .plan(values.len(), &self.tiles, |tile| tile.rows.iter().flat_map(Row::particles));
        }
        // SAFETY: every `work` reaches the values only through the tile's rows. Those change only
        // through `edit`, after which they are planned again.
        unsafe { self.schedule.run(exec, &mut self.tiles, values, work) }
    }

    /// Applies the impulses that the rows start with.
    pub fn start(&mut self, step: &mut Substep<'_, D>) {
        let inverse_mass = step.inverse_mass;
        self.run(step.exec, &mut step.proposal.drift, |tile, drift| {
            interleaved(
                &mut tile.rows,
                #[inline(always)]
                |_, row| row.apply(row.impulse, drift, inverse_mass),
            );
            0.0
        });
    }

    /// Solves each row in turn, `times` over. Returns the most that any moved the last time, as a
    /// share of its thickness. Each pass covers every tile, or their seams would be soft.
    pub fn pass(&mut self, step: &mut Substep<'_, D>, times: u32) -> f64
    where
        N: Cap,
    {
        let inverse_mass = step.inverse_mass;
        (0..times).fold(0.0, |_, _| {
            self.run(step.exec, &mut step.proposal.drift, |tile, drift| {
                tile.pass(drift, inverse_mass)
            })
        })
    }

    /// An impact ends the substep just touching. This gives it the velocity to leave with.
    pub fn finish(&mut self, step: &mut Substep<'_, D>) {
        let Proposal { drift, kick, .. } = &mut *step.proposal;
        if kick.iter().any(|&kick| kick != Vector::ZERO) {
            // The next substep reads slip from the velocities, but the kick in them moved nothing.
            let (kick, duration) = (&kick[..], step.duration);
            step.exec.each(&mut self.tiles, |_, tile| {
                for (row, history) in tile.rows.iter().zip(&mut tile.histories) {
                    history.slip -= row.relative(|particle| kick[particle as usize]) * duration;
                }
            });
        }
        let impacts = self.tiles.iter().flat_map(|tile| &tile.impacts);
        let Some(liveliest) = impacts.map(|&(.., restitution)| restitution).reduce(f64::max) else {
            return;
        };
        let (drift, inverse_mass, is_lively) = (&drift[..], step.inverse_mass, liveliest >= LIVELY);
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
                tile.bounces
                    .iter_mut()
                    .map(|row| row.solve(kick, inverse_mass, &()))
                    .fold(0.0, f64::max)
            });
        }
    }
}
