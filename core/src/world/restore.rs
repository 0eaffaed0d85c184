//! Puts a new world in the state of a snapshot, which may have come from anywhere.
//!
//! Nothing in it is trusted: every index is checked, and the geometry is admitted afresh.

use std::array::from_fn;

use super::World;
use super::scratch::Scratch;
use crate::collision::pair::obstacle_of;
use crate::model::NONE;
use crate::model::validate::{self, Verdict, in_world, is_amount, require};
use crate::safety::admission::readmit;
use crate::world::state::SleepState;
use crate::{
    Bend, Command, ContactForce, Controls, Hinge, Link, Muscle, Pair, Part, Particle, Pose,
    Refusal, Shape, Snapshot, Solid, Topology, Vector,
};

impl<const D: usize> World<D> {
    /// The state, and all that commands have done to the model.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(&self.model, &self.state)
    }

    /// Takes this world, which must not have run, to a snapshot of one with the same blueprint. Its
    /// future is then that one's, bit for bit.
    pub fn restore(mut self, snapshot: &Snapshot) -> Result<Self, Refusal> {
        let refusal = |cause: String| Refusal::new(&[], cause);
        if self.state.tick > 0 {
            return Err(refusal("only a world that has not run can be restored".to_owned()));
        }
        let tables = Tables(snapshot);
        self.restore_growth(tables).map_err(refusal)?;
        self.restore_commands(tables)?;
        self.restore_state(tables).map_err(refusal)?;
        let topology = Topology::new(&self.model);
        readmit(&self.model, &topology, self.state.placement())?;
        self.scratch = Scratch::new(&self.model, topology, self.mix.stages());
        Ok(self)
    }

    /// Adds what was spawned, and puts every particle in its place.
    fn restore_growth(&mut self, tables: Tables<'_>) -> Verdict {
        let Self { model, state, .. } = self;
        let births = tables.rows("new particles", 3 + D, None)?;
        let (built, count) = (model.size(), model.particle_count() + births.len());
        state.positions = tables.rows("positions", D, Some(count))?.map(vector).collect();
        for (row, i) in births.zip(built.particles..) {
            let (object, mut part) = (index(row[0])?, Part::default());
            require!((object as usize) < model.names.len(), "there is no object {object}");
            part.particles.push(Particle {
                pinned: row[2] != 0.0,
                ..Particle::free(vector(&row[3..]), row[1])
            });
            validate::part(&part, model.surfaces[object as usize].radius, model.size(), i, &[])?;
            model.add_part(object, &part, 0);
        }

        let mut part = Part::<D>::default();
        for row in tables.rows("new links", 7, None)? {
            let link = Link::spring(indices(row)?, row[2], row[3]);
            part.links.push(Link {
                damping: row[4],
                max_strain: row[5],
                collide: row[6] != 0.0,
                ..link
            });
        }
        for row in tables.rows("new muscles", 4, None)? {
            part.muscles.push(Muscle::new(index(row[0])?, row[1], row[2], row[3]));
        }
        for row in tables.rows("new bends", 5, None)? {
            part.bends.push(Bend::new(indices(row)?, row[3], row[4]));
        }
        part.triangles =
            tables.rows("new triangles", 3, None)?.map(indices).collect::<Result<_, _>>()?;
        for row in tables.rows("new hinges", 7, None)? {
            part.hinges.push(Hinge::new(indices(row)?, row[4], row[5], row[6]));
        }
        for row in tables.rows("new solids", 7, None)? {
            match part.solids.last_mut() {
                Some(solid) if row[3] == 0.0 => solid.faces.push(indices(row)?),
                _ => part.solids.push(Solid::new(vec![indices(row)?], row[4], row[5], row[6])),
            }
        }
        validate::elements(&part, built, built.particles..count, &model.links)?;
        model.add_elements(&part, 0);
        let newborn = Particle::fixed(Vector::ZERO);
        state.grow(model, std::iter::repeat_n(&newborn, count - built.particles));
        Ok(())
    }

    /// Sends again the commands that are still in force, so that they are checked as they were.
    fn restore_commands(&mut self, tables: Tables<'_>) -> Result<(), Refusal> {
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
            for row in tables.rows("grips", 2 + D, None)? {
                let (particle, max_force, target) = (index(row[0])?, row[1], vector(&row[2..]));
                commands.push(match max_force == -1.0 {
                    true => Command::Drive { particle, velocity: target },
                    false => Command::Grab { particle, target, max_force },
                });
            }
            Ok(commands)
        };
        let commands = read().map_err(|cause| Refusal::new(&[], cause))?;
        let mut controls = Controls { model: &mut self.model, state: &mut self.state, object: 0 };
        commands.iter().try_for_each(|command| controls.apply(command))
    }

    fn restore_state(&mut self, tables: Tables<'_>) -> Verdict {
        let Self { model, state, .. } = self;
        let count = model.particle_count();
        state.tick = tables.0.tick;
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

        let is_particle = |node: u32| (node as usize) < count;
        let is_node = |node: u32| {
            obstacle_of(node).map_or(is_particle(node), |index| index < model.obstacles.len())
        };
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
        for row in tables.rows("support rate", 1, Some(1))? {
            require!(is_amount(row[0]), "the support rate must be finite and not negative");
            state.warm.support_rate = row[0];
        }
        require!(
            state.sleep.iter().all(|rest| in_world(rest.anchor)),
            "a particle rests outside the world"
        );
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Tables<'a>(&'a Snapshot);

impl<'a> Tables<'a> {
    /// The rows of a table, which must be of this `width` and, if it is given, this `count`.
    fn rows(
        self,
        name: &str,
        width: usize,
        count: Option<usize>,
    ) -> Result<std::slice::ChunksExact<'a, f64>, String> {
        let field = self.0.fields.iter().find(|field| field.name == name);
        let field = field.ok_or_else(|| format!("its {name} are missing"))?;
        let rows = field.values.chunks_exact(width);
        let is_whole = field.width == width && rows.remainder().is_empty();
        require!(
            is_whole && count.is_none_or(|count| count == rows.len()),
            "its {name} do not fit the scene"
        );
        Ok(rows)
    }
}

fn vector<const D: usize>(row: &[f64]) -> Vector<D> {
    Vector(from_fn(|k| row[k]))
}

fn index(number: f64) -> Result<u32, String> {
    require!(f64::from(number as u32) == number, "{number} is not an index");
    Ok(number as u32)
}

fn indices<const N: usize>(row: &[f64]) -> Result<[u32; N], String> {
    row[..N].iter().try_for_each(|&number| index(number).map(drop))?;
    Ok(from_fn(|k| row[k] as u32))
}
