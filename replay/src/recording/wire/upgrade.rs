//! Reads the chunks of version 1 as those of version 2, so that nothing else need know of it.

use std::collections::VecDeque;

use sinew_core::{
    Bend, Command, Field, Hinge, Link, Muscle, Part, Particle, Solid, Subject, Vector,
};

use super::{Versioned, store_tables, v1, v2};

impl Versioned for v2::Manifest {
    type First = v1::Manifest;

    fn upgrade(base: v1::Manifest) -> Self {
        Self { groups: vec![v2::Groups::new(); base.imports.len()], base }
    }
}

impl Versioned for v2::Ticks {
    type First = v1::Ticks;

    fn upgrade(v1::Ticks { first, revisions, fields, ticks }: v1::Ticks) -> Self {
        let tick = |(inputs, digest): (Vec<_>, _)| {
            (inputs.into_iter().map(upgrade_input).collect(), digest)
        };
        Self { first, revisions, fields, ticks: ticks.into_iter().map(tick).collect() }
    }
}

impl Versioned for v2::Frames {
    type First = v1::Frames;

    /// The counts of its frames are for [`Unshown::edit_up_to`].
    fn upgrade(v1::Frames { grid, frames }: v1::Frames) -> Self {
        let frame = |frame: v1::Frame| v2::Frame::new(frame.tick, frame.moves, &frame.shapes);
        Self { grid, frames: frames.into_iter().map(frame).collect() }
    }
}

impl Versioned for v1::Keyframe {
    type First = Self;

    fn upgrade(keyframe: Self) -> Self {
        keyframe
    }
}

/// The names and widths of the tables that births have.
const TABLES: [(&str, usize); 4] = [("particles", 4), ("links", 3), ("edges", 2), ("triangles", 3)];

/// Version 1 lists what is born with no ticks, and each view frame counts how much of that it shows. This
/// holds the rows that no frame has shown yet.
#[derive(Default)]
pub struct Unshown {
    tables: [VecDeque<f64>; 4],
    /// The counts of the latest frame.
    shown: [u32; 4],
}

impl Unshown {
    pub fn add(&mut self, births: v1::Births) {
        let [particles, links, edges, triangles] = &mut self.tables;
        for (object, mass, radius, pinned) in births.particles {
            particles.extend([object.into(), mass, radius, pinned.into()]);
        }
        for ([a, b], collides) in births.links {
            links.extend([a, b, collides.into()].map(f64::from));
        }
        edges.extend(births.edges.into_flattened().into_iter().map(f64::from));
        triangles.extend(births.triangles.into_flattened().into_iter().map(f64::from));
    }

    /// How many particles, links, edges and triangles it holds.
    pub fn rows(&self) -> [usize; 4] {
        std::array::from_fn(|table| self.tables[table].len() / TABLES[table].1)
    }

    /// The edit that leads to a frame with these counts.
    pub fn edit_up_to(&mut self, counts: [u32; 4]) -> Result<Vec<Field>, String> {
        let (shown, rows) = (std::mem::replace(&mut self.shown, counts), self.rows());
        let mut edit = Vec::new();
        for (table, (name, width)) in TABLES.into_iter().enumerate() {
            match counts[table].checked_sub(shown[table]).map(|born| born as usize) {
                Some(0) => {}
                Some(born) if born <= rows[table] => {
                    let values = self.tables[table].drain(..born * width).collect();
                    edit.push(Field::new(name, Subject::World, width, values));
                }
                _ => return Err("a view frame shows what does not exist".to_owned()),
            }
        }
        Ok(edit)
    }
}

fn upgrade_input(input: v1::Input) -> v2::Input {
    let command: Command<3> = match input {
        v1::Input::Set(assignment) => return v2::Input::Set(assignment),
        v1::Input::Spawn {
            object,
            particles,
            links,
            muscles,
            bends,
            triangles,
            hinges,
            solids,
        } => {
            let mut part = Part::default();
            for (position, velocity, mass, pinned) in particles {
                let mut particle = Particle::free(Vector(position), mass);
                (particle.velocity, particle.pinned) = (Vector(velocity), pinned);
                part.particles.push(particle);
            }
            for (ends, [rest, stiffness, damping, max_strain], collide) in links {
                let mut link = Link::spring(ends, rest, stiffness);
                (link.damping, link.max_strain, link.collide) = (damping, max_strain, collide);
                part.links.push(link);
            }
            for (link, [amplitude, period, phase]) in muscles {
                part.muscles.push(Muscle::new(link, amplitude, period, phase));
            }
            part.bends
                .extend(bends.into_iter().map(|(particles, k, c)| Bend::new(particles, k, c)));
            part.triangles = triangles;
            for (particles, [rest, stiffness, damping]) in hinges {
                part.hinges.push(Hinge::new(particles, rest, stiffness, damping));
            }
            for (faces, [modulus, bulk, damping]) in solids {
                part.solids.push(Solid::new(faces, modulus, bulk, damping));
            }
            Command::Spawn { object, part }
        }
        v1::Input::Drive { particle, velocity } => {
            Command::Drive { particle, velocity: Vector(velocity) }
        }
        v1::Input::Grab { particle, target, max_force } => {
            Command::Grab { particle, target: Vector(target), max_force }
        }
        v1::Input::Release { particle } => Command::Release { particle },
        v1::Input::Push { particle, impulse } => {
            Command::Push { particle, impulse: Vector(impulse) }
        }
        v1::Input::SetRestLength { link, length } => Command::SetRestLength { link, length },
        v1::Input::Steer { object, velocity } => {
            Command::Steer { object, velocity: Vector(velocity) }
        }
        v1::Input::SetGravity(gravity) => Command::SetGravity(Vector(gravity)),
    };
    v2::Input::Command(store_tables(command.to_tables()))
}
