//! The insides of solids and rigid bodies.
//!
//! The nodes of a lattice or a frame are not among a world's particles. So a world that has any, or has joints or rods, is stepped as a
//! *filled* world. There they are particles that touch nothing, and cells, ties and joints are ordinary elements.
//! Nothing outside a tick sees a node. Between ticks their motion is kept in tables.

use std::ops::Range;
use std::sync::Arc;

use super::ladder::{Outcome, Terms};
use super::state::SleepState;
use super::{World, rigids, seams, stirring};
use crate::collision::pair::obstacle_of;
use crate::model::lattice::Lattice;
use crate::model::validate::in_world;
use crate::{History, Item, Memory, Model, State, Vector};

/// The vectors in a node's row: its position, its velocity and those of its history, with its length and its wait.
pub(super) const VECTORS: usize = 6;

pub(super) type Row<const D: usize> = [Vector<D>; VECTORS];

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
) -> Vec<Row<D>> {
    let vectors = Vec::from_iter(
        state.interiors.table(&table_name(solid)).as_chunks().0.iter().map(|&it| Vector(it)),
    );
    let rows: &[Row<D>] = vectors.as_chunks().0;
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

/// Adds a node to a state. It sleeps, and works, as the particle `like` does.
fn add_node<const D: usize>(state: &mut State<D>, like: usize, row: Row<D>) {
    let [position, moving, drift, velocity, acceleration, times] = row;
    state.positions.push(position);
    state.velocities.push(moving);
    let (duration, wait) = (times[0], times[1] as u32);
    state.warm.history.push(History { duration, wait, drift, velocity, acceleration });
    state.sleep.push(SleepState { anchor: position, ..state.sleep[like] });
    state.paces.push(state.paces[like]);
}

/// Takes any of these `rows` out of a table of this `width`.
pub(super) fn take_out<T>(table: &mut Vec<T>, rows: &Range<u32>, width: usize) {
    let [start, end] = [rows.start, rows.end].map(|row| (width * row as usize).min(table.len()));
    table.drain(start..end);
}

/// The index that a row has once those `rows` are out. Only what a tear has made comes after them.
fn without(rows: &Range<u32>, index: u32) -> u32 {
    let is_later = index >= rows.end && obstacle_of(index).is_none();
    if is_later { index - rows.len() as u32 } else { index }
}

/// Moves the rows of a filled state's nodes to its tables, and leaves it with the particles of the `model`.
pub(super) fn fold<const D: usize>(model: &Model<D>, interior: &Interior<D>, state: &mut State<D>) {
    let Some(filled) = &interior.filled else { return };
    seams::fold(&filled.model, state);
    let lattices =
        live(&interior.lattices, model).map(|(solid, it)| (table_name(solid), it.nodes.len()));
    let (inner, frames) =
        (&filled.model.inner, (rigids::TABLE.to_owned(), (D + 1) * model.rigids.len()));
    let mut nodes = inner.start as usize..;
    for (name, length) in lattices.chain([frames]) {
        let table = state.interiors.table_mut(&name);
        for i in nodes.by_ref().take(length) {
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
    take_out(&mut state.positions, inner, 1);
    take_out(&mut state.velocities, inner, 1);
    take_out(&mut state.sleep, inner, 1);
    take_out(&mut state.paces, inner, 1);
    take_out(&mut state.warm.history, inner, 1);
    state.warm.memory.forces_mut().for_each(|table| take_out(table, inner, D));
    if filled.model.particle_count() > inner.end as usize {
        state.sleep.iter_mut().for_each(|it| it.island = without(inner, it.island));
        state.respites.iter_mut().for_each(|it| it.0 = without(inner, it.0));
        for it in &mut state.warm.contacts {
            it.pair = it.pair.renumbered(|node| Some(without(inner, node))).unwrap_or(it.pair);
        }
    }
}

/// Gives the pushes of a filled `state` to what they really move.
fn share_pushes<const D: usize>(filled: &Model<D>, state: &mut State<D>) {
    for (particle, impulse) in std::mem::take(&mut state.pushes) {
        let Some(body) = filled.rigid_at(particle) else {
            for (node, mobility) in filled.mobilities(particle) {
                state.velocities[node as usize] += impulse * mobility;
            }
            continue;
        };
        let rotation = body.frame.rotation(body.of_nodes(&state.positions));
        let change =
            |i: usize| if i == particle as usize { impulse / filled.mass[i] } else { Vector::ZERO };
        let (shift, spin) = body.fit(filled, &rotation, change);
        for i in body.members().map(|i| i as usize) {
            let arm = (filled.rest_positions[i] - body.shape.centre).resized();
            state.velocities[i] += shift + rotation.apply(spin.cross(arm)).resized();
        }
    }
}

impl<const D: usize> World<D> {
    /// Brings its filled world up to date, if it needs one.
    pub(super) fn fill(&mut self) {
        if self.model.solids.is_empty()
            && self.model.rigids.is_empty()
            && self.model.joints.is_empty()
            && self.model.rods.is_empty()
        {
            return;
        }
        let speeds = self.script_speeds();
        let Self { model, state, scratch, mix, exec, .. } = self;
        scratch.follow(model);
        let Interior { lattices, filled } = &mut scratch.interior;
        let new = &model.solids[lattices.len()..];
        lattices.extend(new.iter().map(|solid| Lattice::of(model, solid)));
        let world = filled.get_or_insert_with(|| {
            let mut filled = model.filled(live(lattices, model).map(|it| it.1));
            filled.fill_rigids();
            filled.fill_seams();
            let holders = filled.fill_joints();
            filled.rods.retain(|rod| mix.solves_rods() || !rod.is_optional());
            filled.fill_rods(holders);
            Box::new(World::of(filled, State::default(), mix.clone(), exec.clone()))
        });
        let mut whole = state.clone();
        // A push was given to the mass that a particle is counted with, and most of that may be inside.
        for &(particle, impulse) in &state.pushes {
            whole.velocities[particle as usize] -= impulse / model.mass[particle as usize];
        }
        whole.warm.history.resize(model.particle_count(), History::default());
        for it @ (_, lattice) in live(lattices, model) {
            let free = lattice.particles.iter().find(|&&i| !model.pinned[i as usize]);
            let like = *free.unwrap_or(&lattice.particles[0]) as usize;
            rows(it, model, &whole).into_iter().for_each(|row| add_node(&mut whole, like, row));
        }
        // Then come the frames of the rigid bodies, and those of the fixed sides of joints and clamps.
        let (filled, first) = (&*world.model, whole.positions.len());
        for i in first..filled.particle_count() {
            let (mut row, mount) = ([Vector::ZERO; VECTORS], filled.mount(i as u32));
            match filled.rigid_at(i as u32) {
                Some(_) => row = state.frame_row(i - first),
                None => row[0] = state.carry(model, filled.kinematic[i], filled.rest_positions[i]),
            }
            if mount.is_some_and(|it| speeds.get(it as usize).is_none_or(Option::is_none)) {
                row[1] = Vector::ZERO;
            }
            add_node(
                &mut whole,
                model.extents[filled.object[i] as usize].particles.start as usize,
                row,
            );
        }
        whole.interiors = Memory::default();
        seams::unfold(filled, &state.interiors, &mut whole);
        whole.direct_rods(filled);
        share_pushes(filled, &mut whole);
        world.take_state(whole, model.gravity);
    }
}

/// Runs a tick. Its glimpses and its tears have the numbers of any filled world.
pub(super) fn step<const D: usize>(world: &mut World<D>, terms: Terms<'_>) -> Outcome<D> {
    world.fill();
    let World { model, state, scratch, stopwatch, .. } = &mut *world;
    let Some(filled) = &mut scratch.interior.filled else { return stirring::step(world, terms) };
    std::mem::swap(stopwatch, &mut filled.stopwatch);
    let mut outcome = stirring::step(filled, terms);
    std::mem::swap(stopwatch, &mut filled.stopwatch);
    let (inner, stitches) = (&filled.model.inner, seams::links(&filled.model));
    let item = |item: Item| match item {
        Item::Link(index) => Item::Link(without(&stitches, index)),
        _ => item,
    };
    for tear in &outcome.tears {
        let tear = tear.clone().renumbered(&|node| without(inner, node), &item);
        tear.repeat(Arc::make_mut(model), state);
    }
    outcome.report.statistics.renumber(|particle| without(inner, particle));
    // A node is blamed as the first particle of its object.
    let owner = |node: u32| {
        let object =
            *filled.model.object.get(node as usize).filter(|_| filled.model.is_inner(node))?;
        model.object.iter().position(|&it| it == object).map(|it| it as u32)
    };
    outcome.lost = outcome.lost.map(|node| owner(node).unwrap_or(without(inner, node)));
    outcome.loads = outcome.loads.by_joint(model);
    seams::sense(&filled.model, &filled.state.positions, &mut outcome.loads);
    (*state, scratch.has_lost_places) = (filled.state.clone(), true);
    fold(model, &scratch.interior, state);
    outcome
}
