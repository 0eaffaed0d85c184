//! An island's tick in legs. A leg ends with the substep that strains something past what it bears, and the next begins once that
//! has torn. So a jerk that is over within a tick still snaps a rope, and takes no more from its load than the rope could hold.
//!
//! A substep that overshoots is taken back, and its stretch of time is crossed in shorter ones. So is one in which a load sets in all
//! at once, since it may have smoothed away a peak that would break something.
//!
//! In a [medium](super::stirring), each of its steps ends a leg too.

use std::sync::Arc;

use super::ladder::{self, Outcome, Terms};
use super::stirring::Stirring;
use super::tearing::Tear;
use crate::World;
use crate::collision::geometry::Bounds;

/// The most that the [wear](super::tearing::Frail) may rise by in the substep that breaks something.
const OVERSHOOT: f64 = 0.05;

/// A rise of the wear in one substep is sudden if it is over this much, and over this share of what it reaches.
const SUDDEN: [f64; 2] = [0.03, 0.25];

/// The most that a substep is cut into, and the most times that those are cut again.
const MOST_CUTS: f64 = 32.0;
const DEEPEST: usize = 3;

/// What is too crushed to be torn is tried again when its wear has grown by this factor, and in the next tick.
const PUT_OFF: f64 = 1.25;

/// What a leg is to do.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    /// The share of the tick that it goes to, ...
    pub until: f64,
    /// ... unless something has more wear than this.
    pub most_wear: f64,
    /// The worst wear of the legs before it. A rise counts from there, so that what only rings is not chased.
    pub peak_wear: f64,
    /// The fewest substeps a tick.
    pub substeps: u32,
    /// Whether a substep may be taken back.
    may_retry: bool,
}

impl Leg {
    pub const WHOLE: Self =
        Self { until: 1.0, most_wear: 1.0, peak_wear: 0.0, substeps: 1, may_retry: false };

    /// Whether it must end with a substep that has taken the `wear` from one peak to this.
    pub fn ends_at(&self, wear: [f64; 2]) -> bool {
        wear[1] > self.most_wear || (self.may_retry && is_sudden(wear))
    }
}

fn is_sudden([before, after]: [f64; 2]) -> bool {
    after - before > SUDDEN[0].max(SUDDEN[1] * after)
}

/// The substep that has ended a leg: the shares of the tick at its start and its end, the worst wear before it, and that
/// at its end.
#[derive(Clone, Copy)]
pub(super) struct Overstrain {
    pub times: [f64; 2],
    pub wear: [f64; 2],
}

/// A substep that is being crossed in shorter ones.
struct Window {
    times: [f64; 2],
    substeps: u32,
    /// Whether those stand as they come. A crack that is running overshoots at every step.
    is_final: bool,
}

impl Window {
    /// The window for a substep that was too long, if it was.
    fn of(
        Overstrain { times: times @ [from, to], wear: wear @ [before, after] }: Overstrain,
    ) -> Option<Self> {
        let is_final = !is_sudden(wear);
        let cuts =
            ((after - before) / if is_final { OVERSHOOT } else { SUDDEN[0] }).ceil().min(MOST_CUTS);
        let substeps = (cuts / (to - from)).round() as u32;
        (cuts > 1.0).then_some(Self { times, substeps, is_final })
    }
}

/// Runs a tick of a world that is one island.
pub(super) fn step<const D: usize>(world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
    world.scratch.follow(&world.model);
    let is_whole = world.scratch.frail.is_empty() && world.model.medium().is_none();
    let outcome = if is_whole { ladder::step(world, terms) } else { in_legs(world, terms) };
    world.state.elapsed = 0.0;
    outcome
}

fn in_legs<const D: usize>(world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
    let (mut whole, mut most_wear) = (Outcome::default(), 1.0);
    // Each is inside the one before.
    let mut windows = Vec::<Window>::new();
    let mut stirring = Stirring::open(world);
    while world.state.elapsed < 1.0 {
        let now = world.state.elapsed;
        windows.retain(|it| now < it.times[1]);
        let may_retry = !world.has_given_steps()
            && windows.len() < DEEPEST
            && windows.last().is_none_or(|it| !it.is_final && it.times[0] <= now);
        let leg = windows.iter().fold(
            Leg { most_wear, peak_wear: whole.peak_wear, may_retry, ..Leg::WHOLE },
            |leg, it| match it.times {
                [from, _] if now < from => Leg { until: from, ..leg },
                [_, until] => Leg { until, substeps: it.substeps, ..leg },
            },
        );
        let terms = Terms { times: &terms.times[whole.glimpses.len()..], leg, ..terms };
        let start = (may_retry || stirring.is_some()).then(|| world.state.clone());
        let mut outcome = match &mut stirring {
            Some(stirring) => stirring.lead(world, terms),
            None => ladder::step(world, terms),
        };
        let overstrain = outcome.overstrain;
        if let Some(start) = start {
            let window = overstrain.filter(|_| may_retry).and_then(Window::of);
            let stands = window.is_none()
                && stirring.as_mut().is_none_or(|it| it.follow(world, &start, &mut outcome));
            if !stands {
                (world.state, world.scratch.has_lost_places) = (start, true);
                windows.extend(window);
                continue;
            }
        }
        whole.append(outcome);
        if let Some(Overstrain { wear: [_, wear], .. }) = overstrain {
            let tears = world.tear();
            most_wear = if tears.is_empty() { PUT_OFF * wear } else { most_wear };
            tears.into_iter().for_each(|tear| whole.add_tear(tear));
        }
    }
    stirring.into_iter().for_each(|it| it.close(world, &mut whole));
    whole.loads.tensions.resize(if terms.senses { world.model.links.len() } else { 0 }, 0.0);
    whole
}

impl<const D: usize> World<D> {
    /// Breaks what is worn through, and readies itself for another leg.
    fn tear(&mut self) -> Vec<Tear<D>> {
        self.stopwatch.switch("tearing");
        let worn = self.scratch.frail.worn(&self.model, &self.scratch.topology, &self.state);
        let tears = self.controls().rupture(worn);
        if !tears.is_empty() {
            Arc::make_mut(&mut self.model).part_rods();
        }
        self.stopwatch.switch("planning");
        tears
    }
}

impl<const D: usize> Outcome<D> {
    /// Goes on with the `next` leg.
    fn append(&mut self, next: Self) {
        self.report.substeps += next.report.substeps;
        self.report.awake = next.report.awake;
        self.report.absorb(next.report);
        // An island has one error in a tick, which is its worst.
        self.report.errors.sort_by(|a, b| b.size.total_cmp(&a.size));
        self.report.errors.truncate(1);
        self.loads.absorb(&next.loads);
        (self.lost, self.peak_wear) = (self.lost.or(next.lost), next.peak_wear);
        self.glimpses.extend(next.glimpses);
        self.trails.resize(self.trails.len().max(next.trails.len()), Bounds::EMPTY);
        self.trails.iter_mut().zip(next.trails).for_each(|(it, more)| *it = it.union(more));
    }

    /// What it has of the time before a tear is shown with the model after it, so there the tear is a hairline.
    fn add_tear(&mut self, tear: Tear<D>) {
        self.report.statistics.count("tears", 1);
        if let Some(split) = &tear.split {
            for glimpse in &mut self.glimpses {
                glimpse.positions.push(split.place(&glimpse.positions));
                glimpse.velocities.push(glimpse.velocities[split.parent as usize]);
            }
            if let Some(&trail) = self.trails.get(split.parent as usize) {
                self.trails.insert(split.copy as usize, trail);
            }
            let tensions = &mut self.loads.tensions;
            let links = split.parent_links().take_while(|_| !tensions.is_empty());
            tensions.extend(Vec::from_iter(links.map(|link| tensions[link as usize])));
        }
        self.tears.push(tear);
    }
}
