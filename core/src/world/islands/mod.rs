//! Islands: the bodies that could meet within a tick are stepped together, and apart from all others.
//!
//! An island is a world of its own, so nothing outside it can change one bit of it. The gate sees only what is
//! inside, so each island notes where it has been. If that brings two together, or one to something fixed that
//! it had no copy of, the tick is done again with them joined.

mod bodies;
mod island;
mod partition;

use std::collections::BTreeMap;

pub(super) use bodies::Bodies;
pub(super) use island::Island;
use partition::Roster;

use super::ladder::{Outcome, Terms};
use super::legs;
use super::probe::Glimpse;
use crate::collision::geometry::Bounds;
use crate::collision::neighbours::reach;
use crate::model::NONE;
use crate::{CsrLists, Pair, World};

/// After this many tries the whole world is taken as one island.
const TRIES: usize = 4;

/// Runs a tick of a whole world, on these `terms`.
pub(super) fn step<const D: usize>(world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
    let speeds = world.script_speeds();
    let mut restricted = world.model.forces.iter().map(|it| it.clone().restrict(&world.model, &[]));
    if !world.mix.is_adaptive() || restricted.any(|force| force.is_none()) {
        return legs::step(world, terms);
    }
    let World { model, state, scratch, .. } = &mut *world;
    let bodies = scratch
        .bodies
        .take()
        .unwrap_or_else(|| Bodies::new(model, &scratch.topology, state.placement()));
    let mut reaches = partition::reaches(model, state, &bodies, &speeds);
    let mut plan = partition::divide(state, &bodies, &reaches);
    let mut outcome = None;
    for _ in 0..TRIES {
        if plan.len() < 2 {
            break;
        }
        let stirring = plan.iter().filter(|(roster, _)| stirs(world, &bodies, roster, &speeds));
        let stirring = Vec::from_iter(stirring.cloned());
        let mut tick = Apart::new(world, &bodies, stirring, terms);
        tick.run(world);
        let is_settled = !tick.widen(&bodies, &mut reaches) || {
            let before =
                std::mem::replace(&mut plan, partition::divide(&world.state, &bodies, &reaches));
            before.iter().map(|it| &it.0).eq(plan.iter().map(|it| &it.0))
        };
        outcome = is_settled.then(|| tick.commit(world, terms));
        let islands = tick.islands.into_iter().map(|it| it.island);
        world.scratch.islands = islands.filter(|it| !it.is_torn()).collect();
        if is_settled {
            break;
        }
    }
    world.scratch.bodies = Some(bodies);
    if outcome.as_ref().is_some_and(|it| !it.tears.is_empty()) {
        let untouched = std::mem::take(&mut world.scratch.islands);
        world.scratch.follow(&world.model);
        world.scratch.islands = untouched;
    }
    outcome.unwrap_or_else(|| {
        world.scratch.islands.clear();
        let is_near_fixed = plan.iter().any(|&(_, is_near_fixed)| is_near_fixed);
        legs::step(world, Terms { is_near_fixed, ..terms })
    })
}

/// Whether anything in an island is awake or scripted.
fn stirs<const D: usize>(
    world: &World<D>,
    bodies: &Bodies<D>,
    roster: &Roster,
    speeds: &[Option<f64>],
) -> bool {
    let mut nodes = roster.members.iter().flat_map(|&body| &bodies.nodes[body]);
    nodes.any(|&node| match world.model.mount(node) {
        Some(kinematic) => speeds.get(kinematic as usize).is_some_and(Option::is_some),
        None => !world.state.is_asleep(node as usize),
    })
}

/// An island in a tick.
struct Running<'a, const D: usize> {
    island: Island<D>,
    terms: Terms<'a>,
    outcome: Outcome<D>,
}

/// A tick of the islands that stir. It leaves the whole world as it is until it is committed.
struct Apart<'a, const D: usize> {
    islands: Vec<Running<'a, D>>,
    /// The island of each of the world's contacts, or `NONE`.
    homes: Vec<u32>,
}

impl<'a, const D: usize> Apart<'a, D> {
    fn new(
        world: &mut World<D>,
        bodies: &Bodies<D>,
        plan: Vec<(Roster, bool)>,
        terms: Terms<'a>,
    ) -> Self {
        let kept = world.scratch.islands.drain(..).map(|island| (island.roster.members[0], island));
        let (mut kept, mut islands) = (BTreeMap::from_iter(kept), Vec::new());
        let mut island_of = vec![NONE; bodies.nodes.iter().len()];
        for (roster, is_near_fixed) in plan {
            roster.members.iter().for_each(|&body| island_of[body as usize] = islands.len() as u32);
            let named = roster.by_nodes(bodies);
            let island = kept.remove(&named.members[0]).filter(|island| island.roster == named);
            islands.push(Running {
                island: island.unwrap_or_else(|| Island::new(world, bodies, roster)),
                terms: Terms { is_near_fixed, leaves_trail: true, ..terms },
                outcome: Outcome::default(),
            });
        }
        let home = |pair: Pair| {
            let homes = pair.slots().map(|node| island_of.get(bodies.of(node) as usize).copied());
            homes.into_iter().flatten().min().unwrap_or(NONE)
        };
        Self { homes: world.state.warm.contacts.iter().map(|it| home(it.pair)).collect(), islands }
    }

    fn run(&mut self, world: &mut World<D>) {
        let homes = self.homes.iter().copied().zip(0..).filter(|&(home, _)| home != NONE);
        let contacts = CsrLists::new(self.islands.len(), homes);
        let World { model, state, exec, stopwatch, .. } = world;
        let run = |index: usize, Running { island, terms, outcome }: &mut Running<'_, D>| {
            island.gather(model, state, &contacts[index as u32]);
            *outcome = legs::step(&mut island.world, *terms);
        };
        if stopwatch.0.is_none() {
            return exec.each(&mut self.islands, run);
        }
        // There is one stopwatch, so they take turns with it.
        for (index, running) in self.islands.iter_mut().enumerate() {
            std::mem::swap(stopwatch, &mut running.island.world.stopwatch);
            run(index, running);
            std::mem::swap(stopwatch, &mut running.island.world.stopwatch);
        }
    }

    /// Grows the members' `reaches` to hold where they have been, and says whether any grew.
    fn widen(&self, bodies: &Bodies<D>, reaches: &mut [Bounds<D>]) -> bool {
        let mut has_grown = false;
        for Running { island, outcome, .. } in &self.islands {
            let World { model, state, .. } = &island.world;
            let nodes = (0..model.particle_count() as u32).chain(model.obstacle_nodes());
            for (node, trail) in nodes.zip(&outcome.trails) {
                let trail =
                    trail.grown(reach(model.radius_of(node)) + state.placement().solid(node));
                // What it has torn off in this tick is still part of the same body.
                let eldest = std::iter::successors(Some(node), |&it| model.parent_of(it)).last();
                if let Some(index) = bodies.member(island.outer(eldest.unwrap_or(node)))
                    && !reaches[index].contains(&trail)
                {
                    (reaches[index], has_grown) = (reaches[index].union(trail), true);
                }
            }
        }
        has_grown
    }

    fn commit(&mut self, world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
        let mut tears = Vec::new();
        for Running { island, outcome, .. } in &mut self.islands {
            tears.extend(outcome.tears.drain(..).map(|tear| island.pass_on(tear, world)));
        }
        let glimpses = terms.times.iter().map(|_| Glimpse::of(&world.state)).collect();
        let (mut whole, mut homes) =
            (Outcome { glimpses, tears, ..Outcome::default() }, self.homes.iter());
        world.state.warm.contacts.retain(|_| homes.next() == Some(&NONE));
        if terms.senses {
            whole.loads = world.standing_loads(1.0);
        }
        let World { model, state, scratch, .. } = world;
        for Running { island, outcome, .. } in &mut self.islands {
            let Outcome { report, loads, lost, glimpses, .. } = std::mem::take(outcome);
            island.scatter(model, state);
            island.sense(&loads, &mut whole.loads);
            island.report(report, &mut whole.report);
            glimpses.iter().zip(&mut whole.glimpses).for_each(|(own, all)| island.show(own, all));
            whole.lost = whole.lost.or(lost.map(|node| island.outer(node)));
        }
        if !self.islands.is_empty() {
            scratch.has_lost_places = true;
        }
        whole
    }
}
