//! An island as a world of its own, and the passage of the state between that and the whole.

use std::sync::Arc;

use super::bodies::Bodies;
use super::partition::Roster;
use crate::collision::pair::{FIRST_OBSTACLE, obstacle_of};
use crate::model::NONE;
use crate::model::subset::{Subset, picked, place_in};
use crate::world::probe::Glimpse;
use crate::world::state::SleepState;
use crate::world::tearing::Tear;
use crate::{
    ContactForce, History, Item, Loads, Memory, Model, Reel, Report, State, WarmStart, World,
};

/// It is scratch: all of its state is taken from the whole at each tick.
pub(crate) struct Island<const D: usize> {
    /// Its bodies by their first nodes, which a tear elsewhere does not change as it does their numbers.
    pub(super) roster: Roster,
    subset: Subset,
    pub world: World<D>,
}

/// Writes each of `values` at its index.
fn put<T: Copy>(values: &[T], indices: &[u32], whole: &mut [T]) {
    values.iter().zip(indices).for_each(|(&value, &index)| whole[index as usize] = value);
}

impl<const D: usize> Island<D> {
    pub(super) fn new(whole: &World<D>, bodies: &Bodies<D>, roster: Roster) -> Self {
        let (model, contents) = (&*whole.model, bodies.contents(&whole.model));
        let rows = vec![Vec::new(); Item::FIRST_KIND as usize + model.elements.len()];
        let mut subset = Subset { rows, ..Subset::default() };
        for &body in roster.members.iter().chain(&roster.copies) {
            for &node in &bodies.nodes[body] {
                match obstacle_of(node) {
                    Some(index) => subset.obstacles.push(index as u32),
                    None => subset.particles.push(node),
                }
                subset.objects.push(model.object_of(node));
            }
            subset.muscles.extend(&contents.muscles[body]);
            subset.kinematics.extend(&contents.kinematics[body]);
            contents.items[body]
                .iter()
                .for_each(|&[table, row]| subset.rows[table as usize].push(row));
        }
        let Subset { particles, obstacles, objects, kinematics, muscles, rows } = &mut subset;
        for list in [particles, obstacles, objects, kinematics, muscles].into_iter().chain(rows) {
            list.sort_unstable();
            list.dedup();
        }
        let world = World::of(
            model.subset(&subset),
            State::default(),
            whole.mix.clone(),
            whole.exec.clone(),
        );
        Self { roster: roster.by_nodes(bodies), subset, world }
    }

    /// The node of the whole that one of its own is.
    pub fn outer(&self, node: u32) -> u32 {
        match obstacle_of(node) {
            Some(index) => FIRST_OBSTACLE + self.subset.obstacles[index],
            None => self.subset.particles[node as usize],
        }
    }

    /// Whether it has a model that the whole would no longer give it.
    pub fn is_torn(&self) -> bool {
        self.world.model.version() > 0
    }

    /// Makes the next of its own tears in the `whole`, and returns it with the numbers there.
    pub fn pass_on(&mut self, tear: Tear<D>, whole: &mut World<D>) -> Tear<D> {
        let before = whole.model.size();
        self.subset.particles.extend(tear.split.is_some().then_some(before.particles as u32));
        let tear = tear.renumbered(&|node| self.outer(node), &|item| {
            let [table, row] = item.address();
            Item::at([table, self.subset.rows[table as usize][row as usize]])
        });
        tear.repeat(Arc::make_mut(&mut whole.model), &mut whole.state);
        for [table, row] in whole.model.size().since(&before).map(Item::address) {
            self.subset.rows[table as usize].push(row);
        }
        tear
    }

    fn inner(&self, node: u32) -> Option<u32> {
        match obstacle_of(node) {
            Some(index) => {
                FIRST_OBSTACLE.checked_add(place_in(&self.subset.obstacles, index as u32))
            }
            None => Some(place_in(&self.subset.particles, node)).filter(|&place| place != NONE),
        }
    }

    /// The width of a table in the stages' memory, how many rows the whole has, and which are this island's.
    fn layout(&self, model: &Model<D>, name: &str) -> Option<(usize, usize, &[u32])> {
        let mut kinds = model.elements.iter().zip(&self.subset.rows[Item::FIRST_KIND as usize..]);
        match kinds.find(|(table, _)| table.tensions_name() == name) {
            Some((table, rows)) => Some((table.strain_count().max(1), table.count(), rows)),
            None => Memory::has_forces(name).then_some((
                D,
                model.particle_count(),
                &self.subset.particles,
            )),
        }
    }

    /// Takes its part of the state, and these `contacts`.
    pub fn gather(&mut self, model: &Model<D>, whole: &State<D>, contacts: &[u32]) {
        let (subset, warm) = (&self.subset, &whole.warm);
        let (particles, links) = (&subset.particles, subset.of(Item::Link));
        let contact = |&index: &u32| {
            let contact = warm.contacts[index as usize];
            Some(ContactForce {
                pair: contact.pair.renumbered(|node| self.inner(node))?,
                ..contact
            })
        };
        let rest = |(&i, own): (&u32, u32)| match whole.sleep[i as usize] {
            rest if rest.island == NONE => rest,
            rest => SleepState { island: self.inner(rest.island).unwrap_or(own), ..rest },
        };
        let history = |&i: &u32| warm.history.get(i as usize).copied().unwrap_or_default();
        let reel = |it: &Reel| {
            Some(Reel { particle: self.inner(it.particle)?, link: place_in(links, it.link), ..*it })
        };
        let manipulators = whole.manipulators.iter();
        let mut state = State {
            tick: whole.tick,
            positions: picked(&whole.positions, particles),
            velocities: picked(&whole.velocities, particles),
            shapes: picked(&whole.shapes, &subset.obstacles),
            rest_lengths: picked(&whole.rest_lengths, links),
            poses: picked(&whole.poses, &subset.kinematics),
            manipulators: manipulators.filter_map(|&(i, it)| Some((self.inner(i)?, it))).collect(),
            reels: whole.reels.iter().filter_map(reel).collect(),
            respites: whole
                .respites
                .iter()
                .filter_map(|&(i, it)| Some((self.inner(i)?, it)))
                .collect(),
            force_memories: whole.force_memories.clone(),
            sleep: particles.iter().zip(0..).map(rest).collect(),
            paces: picked(&whole.paces, particles),
            warm: WarmStart {
                contacts: contacts.iter().filter_map(contact).collect(),
                tensions: picked(&warm.tensions, links),
                moments: picked(&warm.moments, subset.of(Item::Bend)),
                directors: picked(
                    &warm.directors,
                    if warm.directors.is_empty() { &[] } else { links },
                ),
                history: particles
                    .iter()
                    .filter(|_| !warm.history.is_empty())
                    .map(history)
                    .collect(),
                ..WarmStart::default()
            },
            ..State::default()
        };
        for (name, table) in warm.memory.tables() {
            let (width, _, rows) = self.layout(model, name).unwrap_or_default();
            let places =
                rows.iter().flat_map(|&row| row as usize * width..(row as usize + 1) * width);
            let values = places.map(|place| table.get(place).copied().unwrap_or(0.0));
            state.warm.memory.table_mut(name).extend(values);
        }
        self.world.take_state(state, model.gravity);
    }

    /// Gives it back. The contacts that it was given must have been taken from the whole.
    pub fn scatter(&self, model: &Model<D>, whole: &mut State<D>) {
        let (subset, own) = (&self.subset, &self.world.state);
        let (particles, links, warm) = (&subset.particles, subset.of(Item::Link), &mut whole.warm);
        put(&own.positions, particles, &mut whole.positions);
        put(&own.velocities, particles, &mut whole.velocities);
        put(&own.paces, particles, &mut whole.paces);
        put(&own.shapes, &subset.obstacles, &mut whole.shapes);
        put(&own.poses, &subset.kinematics, &mut whole.poses);
        put(&own.rest_lengths, links, &mut whole.rest_lengths);
        put(&own.warm.tensions, links, &mut warm.tensions);
        put(&own.warm.directors, links, &mut warm.directors);
        put(&own.warm.moments, subset.of(Item::Bend), &mut warm.moments);
        for (&i, &rest) in particles.iter().zip(&own.sleep) {
            let island = if rest.island == NONE { NONE } else { self.outer(rest.island) };
            whole.sleep[i as usize] = SleepState { island, ..rest };
        }
        if !own.warm.history.is_empty() {
            warm.history.resize(model.particle_count(), History::default());
            put(&own.warm.history, particles, &mut warm.history);
        }
        warm.contacts.extend(own.warm.contacts.iter().filter_map(|&contact| {
            let pair = contact.pair.renumbered(|node| Some(self.outer(node)))?;
            Some(ContactForce { pair, ..contact })
        }));
        for (name, values) in own.warm.memory.tables() {
            let Some((width, count, rows)) = self.layout(model, name) else { continue };
            let table = warm.memory.table_mut(name);
            table.resize(width * count, 0.0);
            for (&row, values) in rows.iter().zip(values.chunks_exact(width)) {
                table[row as usize * width..][..width].copy_from_slice(values);
            }
        }
    }

    /// Writes its own glimpse into that of the whole.
    pub fn show(&self, own: &Glimpse<D>, whole: &mut Glimpse<D>) {
        put(&own.positions, &self.subset.particles, &mut whole.positions);
        put(&own.velocities, &self.subset.particles, &mut whole.velocities);
        put(&own.shapes, &self.subset.obstacles, &mut whole.shapes);
    }

    /// Adds the forces of its own tick to those of the whole. The couplings are the last table of a model that has any.
    pub fn sense(&self, own: &Loads<D>, whole: &mut Loads<D>) {
        put(&own.tensions, self.subset.of(Item::Link), &mut whole.tensions);
        put(&own.joints, self.subset.rows.last().map_or(&[], |rows| rows), &mut whole.joints);
        for (&force, &object) in own.contacts.iter().zip(&self.subset.objects) {
            whole.contacts[object as usize] += force;
        }
    }

    /// Adds the report of its own tick to that of the whole.
    pub fn report(&self, mut own: Report, whole: &mut Report) {
        let object = |index: u32| self.subset.objects[index as usize];
        own.statistics.renumber(|particle| self.outer(particle));
        own.errors.iter_mut().for_each(|error| error.object = object(error.object));
        own.blocked.as_flattened_mut().iter_mut().for_each(|it| *it = object(*it));
        whole.substeps = whole.substeps.max(own.substeps);
        whole.awake += own.awake;
        whole.absorb(own);
    }
}
