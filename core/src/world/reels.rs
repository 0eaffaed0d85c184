//! Winches: a strand is paid out or taken in at one of its ends.
//!
//! In each substep the rest length of the end segment changes. Between ticks that segment is split in two when it has room
//! for another, or merged with the next when it is about to run out. A split keeps the line and the tension. So the speed is
//! that of the strand as it is stretched, as it is on a drum.

use super::Controls;
use crate::{Bend, Item, Link, Model, Part, Particle};

/// The end segment is kept to at least this share of a whole one, and so to under one more than that.
const SHORTEST: f64 = 0.75;

/// If it cannot be merged, the winch stalls when it is down to this share.
const STALLED: f64 = 0.5;

/// Most segments that are paid out or taken in before a tick.
const MOST_EDITS: usize = 64;

/// A winch that is running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reel {
    /// The end of the strand.
    pub particle: u32,
    /// The m/s that it was told to pay out.
    pub(crate) speed: f64,
    /// The end segment in this tick, and the m/s that it grows by. Both follow from the rest, and are not state.
    pub link: u32,
    pub rate: f64,
}

impl Reel {
    pub(super) fn new(particle: u32, speed: f64) -> Self {
        Self { particle, speed, link: 0, rate: 0.0 }
    }

    /// Whether it draws a [stitch](super::seams) in for one tick. A winch with no speed is stopped instead.
    pub(super) fn is_stitch(&self) -> bool {
        self.speed == 0.0
    }
}

/// The end of a strand.
struct End {
    particle: u32,
    /// The segment there, and the particle at its far end.
    link: u32,
    next: u32,
    /// The joint at that one, if it has one.
    bend: Option<Bend>,
}

impl<const D: usize> Controls<'_, D> {
    /// The live links at a particle, in order.
    fn links_at(&mut self, particle: u32) -> Vec<u32> {
        let mut links =
            Vec::from_iter(self.items_at(particle).into_iter().filter_map(|item| match item {
                Item::Link(index) => Some(index),
                _ => None,
            }));
        links.sort_unstable();
        links
    }

    fn items_at(&mut self, particle: u32) -> Vec<Item> {
        self.edits.incidence.catch_up(self.model);
        self.edits.incidence.at(self.model, particle).collect()
    }

    /// The bend that has `middle` between `end` and some other.
    fn bend_at(&mut self, middle: u32, end: u32) -> Option<Bend> {
        let bends = self.items_at(middle).into_iter().filter_map(|item| match item {
            Item::Bend(index) => Some((index, self.model.bends[index as usize])),
            _ => None,
        });
        let own = bends.filter(|(_, it)| it.particles[1] == middle && it.particles.contains(&end));
        own.min_by_key(|it| it.0).map(|it| it.1)
    }

    /// Whether a particle is the end of a strand, as a winch needs.
    pub(super) fn is_end(&mut self, particle: u32) -> bool {
        self.end_at(particle).is_some()
    }

    fn end_at(&mut self, particle: u32) -> Option<End> {
        let &[link] = &self.links_at(particle)[..] else { return None };
        let (model, own) = (&**self.model, self.model.links[link as usize]);
        let is_plain = own.rest > 0.0
            && model.rigid_at(particle).is_none()
            && model.muscles.iter().all(|it| it.link != link);
        let next = own.far_end(particle);
        is_plain.then(|| End { particle, link, next, bend: self.bend_at(next, particle) })
    }

    /// Starts a winch, or with no `speed` stops it.
    pub(super) fn reel(&mut self, particle: u32, speed: f64) {
        let found = self.state.reels.binary_search_by_key(&particle, |it| it.particle);
        let place = found.map_or_else(|index| index..index, |index| index..index + 1);
        self.state.reels.splice(place, (speed != 0.0).then(|| Reel::new(particle, speed)));
    }

    /// Readies each winch for the coming tick. One whose strand has gone is stopped.
    pub(super) fn follow_reels(&mut self) {
        for Reel { particle, speed, .. } in std::mem::take(&mut self.state.reels) {
            let travel = speed / self.model.rate;
            for _ in 0..MOST_EDITS {
                let Some(end) = self.end_at(particle) else { break };
                if !(if speed > 0.0 { self.split(&end) } else { self.merge(&end, travel) }) {
                    break;
                }
            }
            if let Some(End { link, next, .. }) = self.end_at(particle) {
                let whole = self.model.links[link as usize].rest;
                let room = (self.state.rest_lengths[link as usize] - STALLED * whole).max(0.0);
                let rate = speed.max(-room * self.model.rate);
                self.state.reels.push(Reel { particle, speed, link, rate });
                self.wake([particle, next].into_iter().filter(|_| rate != 0.0));
            }
        }
    }

    /// The metres by which a link's tension stretches it.
    fn stretch_of(&self, index: u32) -> f64 {
        let link = &self.model.links[index as usize];
        let [a, b] = link.ends.map(|end| self.state.positions[end as usize]);
        if link.is_rod() {
            0.0
        } else {
            ((b - a).length() - self.state.rest_lengths[index as usize]).max(0.0)
        }
    }

    /// Puts a particle on the end segment, a whole segment from the next, if there is room.
    fn split(&mut self, &End { particle, link, next, bend }: &End) -> bool {
        let (model, state) = (&**self.model, &*self.state);
        let (own, new) = (model.links[link as usize], model.particle_count() as u32);
        let ([near, far], taken) =
            ([particle, next].map(|i| i as usize), own.rest + self.stretch_of(link));
        let left = state.rest_lengths[link as usize] - taken;
        if left < SHORTEST * own.rest {
            return false;
        }
        let (share, along) = (
            taken / (taken + left + taken - own.rest),
            state.positions[near] - state.positions[far],
        );
        let swing = (state.velocities[near] - state.velocities[far]).across(along.direction());
        let added = Particle {
            velocity: state.velocities[far] + swing * share,
            ..Particle::free(
                state.positions[far] + along * share,
                segment_mass(model, [particle, next]),
            )
        };
        let joints = bend.into_iter().flat_map(|it| {
            let beyond = it.particles[0] ^ it.particles[2] ^ particle;
            [[particle, new, next], [new, next, beyond]].map(|particles| Bend { particles, ..it })
        });
        let part = Part {
            particles: vec![added],
            links: vec![Link { ends: [particle, new], ..own }, Link { ends: [new, next], ..own }],
            bends: joints.collect(),
            ..Part::default()
        };
        self.replace_end(Item::Link(link), link, &part, left)
    }

    /// Takes the next particle in, if the end segment would otherwise be too short after this `travel`. A knot stops it: a
    /// particle that is pinned, held or joined to more than the strand.
    fn merge(&mut self, &End { particle, link, next, .. }: &End, travel: f64) -> bool {
        let (rest, whole) =
            (self.state.rest_lengths[link as usize], self.model.links[link as usize].rest);
        let &[one, other] = &self.links_at(next)[..] else { return false };
        let is_plain = |item: &Item| matches!(item, Item::Link(_) | Item::Edge(_) | Item::Bend(_));
        if rest + travel >= SHORTEST * whole
            || !self.items_at(next).iter().all(is_plain)
            || self.model.pinned[next as usize]
            || self.state.manipulators.iter().any(|it| it.0 == next)
            || self.model.joints.iter().any(|bond| bond.particles().any(|it| it == next))
        {
            return false;
        }
        let second = one ^ other ^ link;
        let own = self.model.links[second as usize];
        let beyond = own.far_end(next);
        let joint = self.bend_at(beyond, next).map(|it| Bend {
            particles: it.particles.map(|i| if i == next { particle } else { i }),
            ..it
        });
        let links = vec![Link { ends: [particle, beyond], ..own }];
        let part = Part { links, bends: Vec::from_iter(joint), ..Part::default() };
        let rest = rest + self.state.rest_lengths[second as usize] + self.stretch_of(second);
        self.replace_end(Item::Particle(next), link, &part, rest)
    }

    /// Puts a `part` in the place of an item, unless admission refuses either. Its links take the tension of the `old` one,
    /// and the first has this `rest` length.
    fn replace_end(&mut self, item: Item, old: u32, part: &Part<D>, rest: f64) -> bool {
        let (first, tension) = (self.model.links.len(), self.state.warm.tensions[old as usize]);
        let Ok(removal) = self.try_removal(&[item]) else { return false };
        let Ok(addition) = self.try_spawn(self.model.object[part.links[0].ends[0] as usize], part)
        else {
            self.unmark(&removal);
            return false;
        };
        self.keep_spawned(addition, part);
        self.keep_removed(removal);
        self.state.rest_lengths[first] = rest;
        self.state.warm.tensions[first..].fill(tension);
        true
    }
}

/// The kilograms of a whole segment. An `end` has half of them, unless it has been given more.
fn segment_mass<const D: usize>(model: &Model<D>, [end, next]: [u32; 2]) -> f64 {
    let halves = [end, next].map(|i| 2.0 * model.mass[i as usize]);
    halves.into_iter().filter(|&it| it > 0.0).fold(f64::INFINITY, f64::min)
}
