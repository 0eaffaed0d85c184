//! The insides of solids.
//!
//! The nodes of a lattice are not among a world's particles. So a world that has any is stepped as a *filled* world,
//! in which they are particles that touch nothing, joined by ordinary elements. No stage needs to know of solids,
//! and nothing outside a tick sees a node. Between ticks their motion is kept in a table for each solid.

use std::sync::Arc;

use super::ladder::Outcome;
use super::scratch::Scratch;
use super::state::SleepState;
use super::{World, islands};
use crate::model::lattice::Lattice;
use crate::model::validate::in_world;
use crate::{History, Memory, Model, State, Vector};

/// The vectors in a node's row: its position, its velocity and those of its history, with its length and its wait.
const VECTORS: usize = 6;

/// It is scratch: the filled world takes all of its state from the other at each tick.
#[derive(Default)]
pub(super) struct Interior<const D: usize> {
    /// That of each solid that there has been.
    lattices: Vec<Option<Lattice>>,
    pub filled: Option<Box<World<D>>>,
}

fn table_name(solid: u32) -> String {
    format!("solid {solid}")
}

/// The lattices of the solids that are live, each after its solid.
fn live<'a, const D: usize>(
    lattices: &'a [Option<Lattice>],
    model: &'a Model<D>,
) -> impl Iterator<Item = (u32, &'a Lattice)> {
    model.solids.live().filter_map(|(index, _)| Some((index, lattices[index as usize].as_ref()?)))
}

/// The rows of a lattice's nodes. If the state has none that fit, they take their motion from the surface.
fn rows<const D: usize>(
    (solid, lattice): (u32, &Lattice),
    model: &Model<D>,
    state: &State<D>,
) -> Vec<[Vector<D>; VECTORS]> {
    let vectors = Vec::from_iter(
        state.interiors.table(&table_name(solid)).as_chunks().0.iter().map(|&it| Vector(it)),
    );
    let rows: &[[Vector<D>; VECTORS]] = vectors.as_chunks().0;
    if rows.len() == lattice.nodes.len()
        && rows.iter().all(|it| in_world(it[0]) && it[1].is_finite())
    {
        return rows.to_vec();
    }
    let rest = |i: u32| model.rest_positions[i as usize].resized();
    let shifts = lattice.interpolate(&rest, &|i| state.positions[i as usize].resized() - rest(i));
    let velocities = lattice.interpolate(&rest, &|i| state.velocities[i as usize].resized());
    let row = |node: usize| {
        let mut row = [Vector::ZERO; VECTORS];
        (row[0], row[1]) =
            ((lattice.nodes[node] + shifts[node]).resized(), velocities[node].resized());
        row
    };
    (0..lattice.nodes.len()).map(row).collect()
}

impl<const D: usize> World<D> {
    /// Brings its filled world up to date, if it needs one.
    pub(super) fn fill(&mut self) {
        if D != 3 || self.model.solids.is_empty() {
            return;
        }
        let Self { model, state, scratch, mix, exec, .. } = self;
        scratch.follow(model);
        let Interior { lattices, filled } = &mut scratch.interior;
        let new = &model.solids[lattices.len()..];
        lattices.extend(new.iter().map(|solid| Lattice::of(model, solid)));
        if live(lattices, model).next().is_none() {
            return;
        }
        let world = filled.get_or_insert_with(|| {
            Box::new(World {
                model: Arc::new(model.filled(live(lattices, model).map(|it| it.1))),
                state: State::default(),
                scratch: Scratch::new(mix.stages()),
                mix: mix.clone(),
                exec: exec.clone(),
                stopwatch: Default::default(),
            })
        });
        // A push was given to the mass that a particle is counted with, and most of that may be inside.
        let mut whole = state.clone();
        whole.pushes.retain(|push| {
            live(lattices, model).any(|it| it.1.particles.binary_search(&push.0).is_ok())
        });
        for &(particle, impulse) in &whole.pushes {
            whole.velocities[particle as usize] -= impulse / model.mass[particle as usize];
        }
        whole.warm.history.resize(model.particle_count(), History::default());
        for it @ (_, lattice) in live(lattices, model) {
            // The nodes sleep, and work, as the surface does.
            let free = lattice.particles.iter().find(|&&i| !model.pinned[i as usize]);
            let like = *free.unwrap_or(&lattice.particles[0]) as usize;
            for [position, moving, drift, velocity, acceleration, times] in rows(it, model, &whole)
            {
                whole.positions.push(position);
                whole.velocities.push(moving);
                let (duration, wait) = (times[0], times[1] as u32);
                whole.warm.history.push(History { duration, wait, drift, velocity, acceleration });
                whole.sleep.push(SleepState { anchor: position, ..state.sleep[like] });
                whole.paces.push(state.paces[like]);
            }
        }
        whole.interiors = Memory::default();
        for (particle, impulse) in std::mem::take(&mut whole.pushes) {
            for (node, mobility) in world.model.mobilities(particle) {
                whole.velocities[node as usize] += impulse * mobility;
            }
        }
        world.take_state(whole, model.gravity);
    }

    /// Takes back the state of its filled world.
    fn empty(&mut self) {
        let Interior { lattices, filled: Some(filled) } = &self.scratch.interior else { return };
        let (model, mut state) = (&*self.model, filled.state.clone());
        let mut nodes = model.particle_count()..;
        for (solid, lattice) in live(lattices, model) {
            let table = state.interiors.table_mut(&table_name(solid));
            for i in nodes.by_ref().take(lattice.nodes.len()) {
                let last = state.warm.history.get(i).copied().unwrap_or_default();
                let times = Vector([last.duration, last.wait.into()]).resized();
                let row = [
                    state.positions[i],
                    state.velocities[i],
                    last.drift,
                    last.velocity,
                    last.acceleration,
                    times,
                ];
                table.extend(Vector::flatten(&row));
            }
        }
        let count = model.particle_count();
        state.positions.truncate(count);
        state.velocities.truncate(count);
        state.sleep.truncate(count);
        state.paces.truncate(count);
        state.warm.history.truncate(count);
        state.warm.memory.truncate_forces(D * count);
        (self.state, self.scratch.has_lost_places) = (state, true);
    }
}

/// Runs a tick, with a glimpse at each of these `times`. Those have the nodes in them, after the particles.
pub(super) fn step<const D: usize>(world: &mut World<D>, times: &[f64]) -> Outcome<D> {
    world.fill();
    let World { model, scratch, stopwatch, .. } = &mut *world;
    let Some(filled) = &mut scratch.interior.filled else {
        (world.state.interiors, world.state.pushes) = Default::default();
        return islands::step(world, times);
    };
    std::mem::swap(stopwatch, &mut filled.stopwatch);
    let mut outcome = islands::step(filled, times);
    std::mem::swap(stopwatch, &mut filled.stopwatch);
    // A node is blamed as a particle of its solid.
    let owner = |node: u32| {
        let lattices = live(&scratch.interior.lattices, model);
        let mut owners =
            lattices.flat_map(|(_, it)| std::iter::repeat_n(it.particles[0], it.nodes.len()));
        owners.nth((node as usize).checked_sub(model.particle_count())?)
    };
    outcome.lost = outcome.lost.and_then(owner).or(outcome.lost);
    world.empty();
    outcome
}
