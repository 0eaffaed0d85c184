//! Puts a new world in the state of a snapshot, which may have come from anywhere.
//!
//! Nothing in it is trusted: every index is checked, and the geometry is admitted afresh.

use std::sync::Arc;

use super::World;
use super::edits::{self, Edits};
use super::pace::Pace;
use super::scratch::Scratch;
use super::snapshot::{INSIDE, memory_prefix};
use super::state::SleepState;
use super::tables::{Reader, index, indices, vector};
use crate::collision::primitive::Primitive;
use crate::limits::WORLD_SIZE;
use crate::model::incidence::Incidence;
use crate::model::validate::{self, Verdict, in_world, is_amount, require};
use crate::model::{NONE, Size};
use crate::safety::admission::{Entry, readmit};
use crate::{
    Command, ContactForce, Controls, Director, History, Item, Model, Pair, Particle, Pose, Reel,
    Refusal, Shape, Snapshot, Vector,
};

impl<const D: usize> World<D> {
    /// The state, and all that commands have done to the model.
    #[inline(never)]
    #[doc(hidden)]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.model, &self.state)
    }

    /// Takes this world, which must not have run, to a snapshot of one with the same blueprint. Its
    /// future is then that one's, bit for bit.
    #[inline(never)]
    #[doc(hidden)]
    pub fn restore(mut self, snapshot: &Snapshot) -> Result<Self, Refusal> {
        if self.state.tick > 0 {
            return Err(Refusal::invalid(
                "only a world that has not run can be restored".to_owned(),
            ));
        }
        let tables = Reader(&snapshot.fields);
        self.restore_growth(tables).map_err(Refusal::invalid)?;
        super::tearing::read(Arc::make_mut(&mut self.model), tables).map_err(Refusal::invalid)?;
        let incidence =
            restore_removals(Arc::make_mut(&mut self.model), tables).map_err(Refusal::invalid)?;
        super::joints::read(Arc::make_mut(&mut self.model), tables).map_err(Refusal::invalid)?;
        self.restore_commands(tables)?;
        self.restore_state(tables).map_err(Refusal::invalid)?;
        self.state.tick = snapshot.tick;
        edits::forget_removed(&mut self.model, &mut self.state);
        let entry = Entry { new: &Vec::from_iter(Primitive::all(&self.model)), near: &[] };
        readmit(&self.model, self.state.placement(), entry, &incidence)?;
        self.scratch = Scratch::new(self.mix.stages());
        Ok(self)
    }

    /// Adds what was spawned, and puts every particle in its place.
    fn restore_growth(&mut self, tables: Reader<'_>) -> Verdict {
        let (model, state) = (Arc::make_mut(&mut self.model), &mut self.state);
        let births = tables.rows("new particles", 3 + D, None)?;
        let (born, count) = (births.len(), model.particle_count() + births.len());
        state.positions = tables.rows("positions", D, Some(count))?.map(vector).collect();
        for row in births {
            let object = index(row[0])?;
            require!((object as usize) < model.names.len(), "there is no object {object}");
            let particle =
                [Particle { pinned: row[2] != 0.0, ..Particle::free(vector(&row[3..]), row[1]) }];
            let radius = model.surfaces[object as usize].radius;
            validate::particles(&particle, radius, model.particle_count())?;
            model.add_particles(object, &particle);
        }
        let (part, incidence) = (tables.elements()?, Incidence::of(model));
        validate::addition(&part, model, &incidence)?;
        model.add_elements(part, &incidence);
        state.grow(model, std::iter::repeat_n(&Particle::fixed(Vector::ZERO), born));
        Ok(())
    }

    /// Sends again the commands that are still in force, so that they are checked as they were.
    fn restore_commands(&mut self, tables: Reader<'_>) -> Result<(), Refusal> {
        let read = || {
            let mut commands = Vec::new();
            for row in tables.rows("gravity", D, Some(1))? {
                commands.push(Command::SetGravity(vector(row)));
            }
            for (row, link) in
                tables.rows("rest lengths", 1, Some(self.model.links.len()))?.zip(0..)
            {
                commands.push(Command::SetRestLength { link, length: row[0] });
            }
            for row in tables.rows("steering", 1 + D, None)? {
                commands
                    .push(Command::Steer { object: index(row[0])?, velocity: vector(&row[1..]) });
            }
            for row in tables.rows("grips", 2 + 2 * D, None)? {
                let (particle, max_force, target) = (index(row[0])?, row[1], vector(&row[2..]));
                commands.push(match vector(&row[2 + D..]) {
                    _ if max_force == -1.0 => Command::Drive { particle, velocity: target },
                    _ if self.model.rigid_at(particle).is_none() => {
                        Command::Grab { particle, target, max_force }
                    }
                    offset => Command::GrabAt { particle, offset, target, max_force },
                });
            }
            Ok(commands)
        };
        let commands = read().map_err(Refusal::invalid)?;
        // None of them searches the lists.
        let edits = Edits::new(&self.scratch.lists, &mut self.scratch.incidence);
        let mut controls = Controls {
            model: &mut self.model,
            state: &mut self.state,
            object: 0,
            edits,
            stalled: Vec::new(),
        };
        commands.iter().try_for_each(|command| controls.apply(command))
    }

    fn restore_state(&mut self, tables: Reader<'_>) -> Verdict {
        let Self { model, state, .. } = self;
        let count = model.particle_count();
        state.velocities = tables.rows("velocities", D, Some(count))?.map(vector).collect();
        require!(
            state.velocities.iter().all(|velocity| velocity.is_finite()),
            "a velocity is not finite"
        );
        for (row, rest) in tables.rows("sleep", 2 + D, Some(count))?.zip(&mut state.sleep) {
            let [ticks, island] = indices(row)?;
            require!(
                ticks < u32::MAX && (island == NONE || (island as usize) < count),
                "there is no island {island}"
            );
            *rest = SleepState { ticks, island, anchor: vector(&row[2..]) };
        }
        for (row, shape) in
            tables.rows("shapes", 1 + 2 * D, Some(state.shapes.len()))?.zip(&mut state.shapes)
        {
            match shape {
                Shape::Plane { point, normal } => {
                    (*point, *normal) = (vector(&row[1..]), vector(&row[1 + D..]));
                    require!(
                        (normal.length() - 1.0).abs() < 1e-9,
                        "a plane's normal is not a direction"
                    );
                }
                Shape::Sphere { center, .. } => *center = vector(&row[1..]),
            }
        }
        for (row, pose) in
            tables.rows("poses", 2 + D, Some(state.poses.len()))?.zip(&mut state.poses)
        {
            *pose = Pose { angle: row[1], offset: vector(&row[2..]) };
            require!(pose.angle.is_finite() && pose.offset.is_finite(), "a pose is not finite");
        }

        for row in tables.rows("controller memory", 2, None)? {
            let object = index(row[0])?;
            let owner = model.controllers.binary_search_by_key(&object, |&(object, _)| object);
            state.memories[owner.map_err(|_| format!("object {object} has no controller"))?]
                .push(row[1]);
        }
        for ((object, controller), memory) in model.controllers.iter().zip(&state.memories) {
            let name = &model.names[*object as usize];
            require!(
                controller.accepts(model, memory),
                "the memory of \"{name}\" is not one that it can have"
            );
        }

        let memories = state
            .force_memories
            .iter_mut()
            .enumerate()
            .map(|(force, it)| (memory_prefix(Some(force)), it));
        let others = [
            (memory_prefix(None), &mut state.warm.memory),
            (INSIDE.to_owned(), &mut state.interiors),
        ];
        for (prefix, memory) in memories.chain(others) {
            for table in tables.0 {
                if let Some(name) = table.name.strip_prefix(&prefix) {
                    memory.table_mut(name).clone_from(&table.values);
                }
            }
        }

        state.check_rigids(model)?;

        let is_particle = |node: u32| (node as usize) < count;
        let is_node = |node: u32| model.has_node(node);
        let is_primitive =
            |[a, b]: [u32; 2]| if a == b { is_node(a) } else { is_particle(a) && is_particle(b) };
        for row in tables.rows("contacts", 5 + 2 * D, None)? {
            let [a, b, c, d] = indices(row)?;
            let (pair, exists) = match row[4 + 2 * D] == 0.0 {
                true => (Pair::new([a, b], [c, d]), is_primitive([a, b]) && is_primitive([c, d])),
                false => (
                    Pair::with_face(a, [b, c, d]),
                    is_node(a) && [b, c, d].into_iter().all(is_particle),
                ),
            };
            require!(exists, "a contact names a particle that does not exist");
            let (force, slip) = (vector(&row[4..]), vector(&row[4 + D..]));
            state.warm.contacts.push(ContactForce { pair, force, slip });
        }
        state.warm.tensions =
            tables.rows("tensions", 1, Some(model.links.len()))?.map(|row| row[0]).collect();
        let moments = tables.rows("moments", 1 + D, Some(model.bends.len()))?;
        state.warm.moments = moments.map(|row| vector(&row[1..])).collect();
        for row in tables.any_rows("history", 3 + 3 * D)? {
            let [particle, wait] = indices(row)?;
            require!(is_particle(particle), "a history names a particle that does not exist");
            let [drift, velocity, acceleration] = [0, 1, 2].map(|k| vector(&row[3 + k * D..]));
            state.warm.history.resize(count, History::default());
            state.warm.history[particle as usize] =
                History { duration: row[2], wait, drift, velocity, acceleration };
        }
        for row in tables.any_rows("directors", 1 + Director::WIDTH)? {
            let link = index(row[0])? as usize;
            let is_sound = link < model.links.len() && row.iter().all(|it| it.is_finite());
            require!(is_sound, "a director must be finite, and of a link that exists");
            state.warm.directors.resize(model.links.len(), Director::default());
            state.warm.directors[link] = Director::from_numbers(&row[1..]);
        }
        // The strand of a winch may have been torn away in the last tick. It is then stopped in the next.
        for row in tables.any_rows("reels", 2)? {
            let (particle, speed) = (index(row[0])?, row[1]);
            let is_next =
                is_particle(particle) && state.reels.last().is_none_or(|it| it.particle < particle);
            require!(is_next && speed != 0.0 && speed.abs() <= WORLD_SIZE, "a winch is impossible");
            state.reels.push(Reel::new(particle, speed));
        }
        for row in tables.any_rows("respites", 2)? {
            require!(is_particle(index(row[0])?), "a respite names a particle that does not exist");
            state.respites.push((row[0] as u32, row[1] as u64));
        }
        state.paces.clear();
        let mut pace = Pace::default();
        for row in tables.rows("paces", 8, None)? {
            let [first, rung, wait, setbacks, pause] = indices(row)?;
            let is_next = is_particle(first) && first as usize >= state.paces.len();
            require!(is_next, "the paces must be of particles that exist, in order");
            require!(
                row[5..].iter().all(|&it| is_amount(it)),
                "an error and a support rate must be finite and not negative"
            );
            state.paces.resize(first as usize, pace);
            let (unmended, support_rate, is_crushed) = (row[5], row[6], row[7] != 0.0);
            pace = Pace { rung, wait, setbacks, pause, unmended, is_crushed, support_rate };
        }
        state.paces.resize(count, pace);
        require!(
            state.sleep.iter().all(|rest| in_world(rest.anchor)),
            "a particle rests outside the world"
        );
        Ok(())
    }
}

/// Marks what was removed, and checks that what is left has all that it needs.
fn restore_removals<const D: usize>(
    model: &mut Model<D>,
    tables: Reader<'_>,
) -> Result<Incidence, String> {
    if tables.has("new edges") {
        model.edges.rows.truncate(model.built.edges);
        for row in tables.any_rows("new edges", 2)? {
            let ends @ [a, b] = indices(row)?;
            let exists = a != b && (a.max(b) as usize) < model.particle_count();
            require!(exists, "edge {a}–{b} needs two different particles that exist");
            model.edges.rows.push(ends);
        }
    }
    let size = model.size();
    for item in tables.items("removed")? {
        require!(size.has(item) && model.is_live(item), "there is no {item} to be removed");
        model.tombstones_of(item).mark(item.address()[1], true);
        model.confirm_removal(item);
    }
    for body in &model.rigids {
        let is_gone = model.is_removed(body.particles.start);
        require!(
            body.particles.clone().all(|it| model.is_removed(it) == is_gone),
            "a rigid body is partly removed"
        );
    }
    let incidence = Incidence::of(model);
    if tables.has("removed") || tables.has("new edges") {
        for item in size.since(&Size::default()).filter(|&item| model.is_live(item)) {
            let nodes = model.nodes_of(item);
            let is_twin =
                |other: Item| matches!((item, other), (Item::Edge(a), Item::Edge(b)) if a != b);
            let has_twin = matches!(item, Item::Edge(_))
                && incidence.joining(model, [nodes[0], nodes[1]]).any(is_twin);
            let is_whole = nodes.iter().all(|&node| !model.is_removed(node))
                && incidence.supports(model, item);
            require!(is_whole && !has_twin, "{item} does not fit what has been removed");
        }
    }
    Ok(incidence)
}
