//! A world between ticks as plain tables of numbers, to be stored, compared and restored.
//!
//! A snapshot has the whole state, and all that commands have done to the model. With the blueprint
//! that the world was built from, that is all that its future depends on.

use super::state::Manipulator;
use super::tables::{Row, Writer};
use crate::{Director, Field, Item, Model, Shape, State, Subject, Vector};

/// What comes before the name of a solid's table.
pub(super) const INSIDE: &str = "inside ";

/// Everything about a world that its blueprint does not say.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// How many ticks have run.
    pub tick: u64,
    /// The tables. The first two are `positions` and `velocities`. Which others there are, and what
    /// their columns mean, may change with [`REVISION`](crate::REVISION).
    pub fields: Vec<Field>,
}

impl Snapshot {
    /// A snapshot with these tables.
    pub fn new(tick: u64, fields: Vec<Field>) -> Self {
        Self { tick, fields }
    }

    pub(crate) fn of<const D: usize>(model: &Model<D>, state: &State<D>) -> Self {
        use Subject::{EachLink, EachParticle, Object, Particle, World};
        let (built, warm) = (&model.built, &state.warm);
        let mut tables = Writer::default();
        tables.add("positions", EachParticle, D, &state.positions, |row, &x| row.vector(x));
        tables.add("velocities", EachParticle, D, &state.velocities, |row, &v| row.vector(v));
        tables.add("rest lengths", EachLink, 1, &state.rest_lengths, |row, &x| row.number(x));
        tables.add("gravity", World, D, [model.gravity], Row::vector);
        tables.add("steering", Object, 1 + D, &state.steering, |row, &(object, velocity)| {
            row.number(object).vector(velocity)
        });
        tables.add(
            "grips",
            Particle,
            2 + 2 * D,
            &state.manipulators,
            |row, &(particle, manipulator)| match manipulator {
                // A force is never negative, so −1 marks a drive.
                Manipulator::Drive { velocity } => {
                    row.number(particle).number(-1.0).vector(velocity).vector(Vector::<D>::ZERO)
                }
                Manipulator::MouseSpring { target, max_force, offset } => {
                    row.number(particle).number(max_force).vector(target).vector(offset)
                }
            },
        );
        let memories = model.controllers.iter().zip(&state.memories);
        let memories =
            memories.flat_map(|(&(object, _), memory)| memory.iter().map(move |&x| (object, x)));
        tables.add("controller memory", Object, 2, memories, |row, (object, x)| {
            row.number(object).number(x)
        });
        let shapes = model.obstacles.iter().zip(&state.shapes);
        tables.add("shapes", Object, 1 + 2 * D, shapes, |row, (obstacle, shape)| {
            let normal =
                if let Shape::Plane { normal, .. } = *shape { normal } else { Vector::ZERO };
            row.number(obstacle.object).vector(shape.origin()).vector(normal)
        });
        tables.add(
            "poses",
            Object,
            2 + D,
            model.kinematics.iter().zip(&state.poses),
            |row, (kinematic, pose)| {
                row.number(kinematic.object).number(pose.angle).vector(pose.offset)
            },
        );
        tables.add("contacts", Particle, 5 + 2 * D, &warm.contacts, |row, contact| {
            row.indices(&contact.pair.slots())
                .vector(contact.force)
                .vector(contact.slip)
                .number(contact.pair.has_face())
        });
        tables.add("tensions", EachLink, 1, &warm.tensions, |row, &x| row.number(x));
        tables.add(
            "moments",
            Particle,
            1 + D,
            model.bends.iter().zip(&warm.moments),
            |row, (bend, &moment)| row.number(bend.particles[1]).vector(moment),
        );
        tables.add("paces", Particle, 8, state.pace_runs(), |row, (first, pace)| {
            let row = row.indices(&[first, pace.rung, pace.wait, pace.setbacks, pace.pause]);
            row.numbers([pace.unmended, pace.support_rate]).number(pace.is_crushed)
        });
        tables.add("sleep", EachParticle, 2 + D, &state.sleep, |row, rest| {
            row.indices(&[rest.ticks, rest.island]).vector(rest.anchor)
        });
        tables.add(
            "new particles",
            Object,
            3 + D,
            built.particles..model.particle_count(),
            |row, i| {
                row.number(model.object[i])
                    .number(model.mass[i])
                    .number(model.pinned[i])
                    .vector(model.rest_positions[i])
            },
        );
        tables.add_elements(&model.spawned());

        // The rest are left out when they are empty.
        let always = tables.0.len();
        let logs = (0..).zip(model.tombstones());
        let removed =
            logs.flat_map(|(table, it)| it.log().iter().map(move |&row| Item::at([table, row])));
        tables.add_items("removed", removed);
        // A link makes an edge only where none is live, so after a removal the links do not tell.
        let edges = model.edges[built.edges..].iter().filter(|_| !model.edges.removed().is_empty());
        tables.add("new edges", Particle, 2, edges, |row, ends| row.indices(ends));
        tables.add("history", Particle, 3 + 3 * D, warm.histories(), |row, (particle, last)| {
            let row = row.indices(&[particle, last.wait]).number(last.duration);
            row.vector(last.drift).vector(last.velocity).vector(last.acceleration)
        });
        tables.add("directors", World, 1 + Director::WIDTH, warm.directed(), |row, (link, it)| {
            row.number(link).numbers(it.numbers())
        });
        tables.add("reels", Particle, 2, &state.reels, |row, it| {
            row.number(it.particle).number(it.speed)
        });
        tables.add("respites", Particle, 2, &state.respites, |row, &(particle, last)| {
            row.number(particle).number(last as f64)
        });
        super::joints::write(model, &mut tables);
        super::tearing::write(model, &mut tables);
        let memories = state.force_memories.iter().enumerate();
        let memories = memories.map(|(force, memory)| (memory_prefix(Some(force)), memory));
        for (prefix, memory) in memories
            .chain([(memory_prefix(None), &warm.memory), (INSIDE.to_owned(), &state.interiors)])
        {
            for (name, table) in memory.tables() {
                tables.add(&format!("{prefix}{name}"), World, 1, table, |row, &x| row.number(x));
            }
        }
        let mut fields = tables.0;
        fields.extract_if(always.., |table| table.values.is_empty()).for_each(drop);
        Self { tick: state.tick, fields }
    }
}

/// What comes before the name of a table in the memory of a force, or with none in that of the stages.
pub(super) fn memory_prefix(force: Option<usize>) -> String {
    force.map_or("stages: ".to_owned(), |index| format!("force {index}: "))
}
