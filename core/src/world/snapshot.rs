//! A world between ticks as plain tables of numbers, to be stored, compared and restored.
//!
//! A snapshot has the whole state, and all that commands have done to the model. With the blueprint
//! that the world was built from, that is all that its future depends on.

use crate::world::state::Manipulator;
use crate::{Model, Shape, State, Vector};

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

/// One table of a snapshot. Indices and truths are numbers too, and every NaN has the same bits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// What it holds.
    pub name: String,
    /// What a row is about.
    pub subject: Subject,
    /// Numbers in a row.
    pub width: usize,
    /// The rows, one after another.
    pub values: Vec<f64>,
}

/// What a row of a [`Field`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The particle with the row's index.
    EachParticle,
    /// The link with the row's index.
    EachLink,
    /// The particle that its first number names.
    Particle,
    /// The object that its first number names.
    Object,
    /// The world as a whole.
    World,
}

impl Field {
    /// A table with these values.
    pub fn new(name: &str, subject: Subject, width: usize, values: Vec<f64>) -> Self {
        Self { name: name.to_owned(), subject, width, values }
    }
}

impl Snapshot {
    /// A snapshot with these tables.
    pub fn new(tick: u64, fields: Vec<Field>) -> Self {
        Self { tick, fields }
    }

    pub(crate) fn of<const D: usize>(model: &Model<D>, state: &State<D>) -> Self {
        use Subject::{EachLink, EachParticle, Object, Particle, World};
        let (built, warm) = (model.built, &state.warm);
        let mut tables = Tables(Vec::new());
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
            2 + D,
            &state.manipulators,
            |row, &(particle, manipulator)| match manipulator {
                // A force is never negative, so −1 marks a drive.
                Manipulator::Drive { velocity } => {
                    row.number(particle).number(-1.0).vector(velocity)
                }
                Manipulator::MouseSpring { target, max_force } => {
                    row.number(particle).number(max_force).vector(target)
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
        tables.add("support rate", World, 1, [warm.support_rate], Row::number);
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
        tables.add("new links", Particle, 7, &model.links[built.links..], |row, link| {
            let row = row.indices(&link.ends).number(link.rest).number(link.stiffness);
            row.number(link.damping).number(link.max_strain).number(link.collide)
        });
        tables.add("new muscles", World, 4, model.spawned_muscles(), |row, muscle| {
            let row = row.number(muscle.link - built.links as u32);
            row.number(muscle.amplitude).number(muscle.period).number(muscle.phase)
        });
        tables.add("new bends", Particle, 5, &model.bends[built.bends..], |row, bend| {
            row.indices(&bend.particles).number(bend.stiffness).number(bend.damping)
        });
        let triangles = &model.triangles[built.triangles..];
        tables.add("new triangles", Particle, 3, triangles, |row, corners| row.indices(corners));
        tables.add("new hinges", Particle, 7, &model.hinges[built.hinges..], |row, hinge| {
            row.indices(&hinge.particles)
                .number(hinge.rest)
                .number(hinge.stiffness)
                .number(hinge.damping)
        });
        // A row for each face, which says whether it is the first of a solid.
        let solids = model.solids[built.solids..].iter();
        let faces =
            solids.flat_map(|solid| solid.faces.iter().enumerate().map(move |face| (solid, face)));
        tables.add("new solids", Particle, 7, faces, |row, (solid, (index, face))| {
            row.indices(face)
                .number(index == 0)
                .number(solid.modulus)
                .number(solid.bulk)
                .number(solid.damping)
        });
        Self { tick: state.tick, fields: tables.0 }
    }
}

struct Tables(Vec<Field>);

impl Tables {
    fn add<T>(
        &mut self,
        name: &str,
        subject: Subject,
        width: usize,
        items: impl IntoIterator<Item = T>,
        write: impl Fn(Row, T) -> Row,
    ) {
        let items = items.into_iter();
        let empty = Row(Vec::with_capacity(width * items.size_hint().0));
        self.0.push(Field::new(name, subject, width, items.fold(empty, write).0));
    }
}

/// A table's values, to which a row is being added.
struct Row(Vec<f64>);

impl Row {
    #[inline]
    fn number(mut self, value: impl Into<f64>) -> Self {
        let value = value.into();
        self.0.push(if value.is_nan() { f64::from_bits(0x7ff8 << 48) } else { value });
        self
    }

    #[inline]
    fn indices(self, indices: &[u32]) -> Self {
        indices.iter().copied().fold(self, Self::number)
    }

    #[inline]
    fn vector<const D: usize>(self, vector: Vector<D>) -> Self {
        vector.0.into_iter().fold(self, Self::number)
    }
}
