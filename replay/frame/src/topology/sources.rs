//! Where edits come from: a running world, or the objects of a layout.

use std::collections::BTreeSet;

use sinew_core::{Field, Joint, Link, Membrane, Model, RigidBody, Vector};
use sinew_scenes::{AnyWorld, Piece};

use super::{ELEMENTS, TableLog, TopologyLog, push_removals, push_rows};
use crate::JointForm;

impl TopologyLog {
    /// Catches up with a world. A log follows one world all its life.
    pub fn follow(&mut self, world: &AnyWorld) {
        match world {
            AnyWorld::Two(world) => self.follow_model(world.model()),
            AnyWorld::Three(world) => self.follow_model(world.model()),
        }
    }

    pub(crate) fn follow_model<const D: usize>(&mut self, model: &Model<D>) {
        let edit = self.edit_to_model(model);
        if !edit.is_empty() {
            self.apply(&edit).expect("a model's elements join particles that exist");
        }
    }

    /// A log that starts in the middle of a run. A world pins what it removes, so the log that was `recorded`
    /// of the run says what was pinned before.
    pub fn joining(world: &AnyWorld, recorded: &Self) -> Self {
        let mut topology = Self::default();
        topology.follow(world);
        let TableLog { values, width, removals, .. } = &mut topology.tables[0];
        for particle in
            removals.iter().map(|&it| it as usize).filter(|&it| it < recorded.particles().rows())
        {
            values[particle * *width + 3] = recorded.particle(particle).3.into();
        }
        topology
    }

    /// What a world has gained and lost beyond the latest version.
    pub fn edit_to(&self, world: &AnyWorld) -> Vec<Field> {
        match world {
            AnyWorld::Two(world) => self.edit_to_model(world.model()),
            AnyWorld::Three(world) => self.edit_to_model(world.model()),
        }
    }

    /// Takes the masses and radii that the followed world has now, for every version. A change of
    /// material is not an edit.
    pub fn retune(&mut self, world: &AnyWorld) {
        let (masses, radii) = match world {
            AnyWorld::Two(world) => (&world.model().mass, &world.model().radius),
            AnyWorld::Three(world) => (&world.model().mass, &world.model().radius),
        };
        for (i, (&mass, &radius)) in
            masses.iter().zip(radii).enumerate().take(self.particles().rows())
        {
            let (latest, TableLog { values, width, .. }) =
                (self.mass(i, u32::MAX), &mut self.tables[0]);
            let retuned = |old: f64| if old == latest { mass } else { old * (mass / latest) };
            let row = &mut values[i * *width..];
            (row[1], row[2]) = (retuned(row[1]), radius);
            let later = self.masses.range_mut((i as u32, 0)..=(i as u32, u32::MAX));
            later.for_each(|(_, it)| *it = retuned(*it));
        }
        self.drawn = Default::default();
    }

    fn edit_to_model<const D: usize>(&self, model: &Model<D>) -> Vec<Field> {
        let mut edit = Vec::new();
        let mut add =
            |name: &str, rows: usize, removed: &[u32], row: &dyn Fn(usize) -> Vec<f64>| {
                let known = self.by_name.get(name).map(|&index| &self.tables[index]);
                let (born, gone) = known.map_or((0, 0), |it| (it.rows(), it.removals.len()));
                let values = Vec::from_iter((born..rows).flat_map(row));
                push_rows(&mut edit, name, values.len() / rows.saturating_sub(born).max(1), values);
                push_removals(&mut edit, name, removed.get(gone..).unwrap_or_default());
            };
        let Model { links, edges, triangles, elements, rigids, joints, .. } = model;
        let particles = model.particle_count();
        add("particles", particles, model.removed_particles(), &|i| particle_row(model, i).into());
        add("links", links.len(), links.removed(), &|i| link_row(&links[i], 0).into());
        add("edges", edges.len(), edges.removed(), &|i| numbers(&edges[i], 0));
        add("triangles", triangles.len(), triangles.removed(), &|i| numbers(&triangles[i], 0));
        add("bodies", rigids.len(), &[], &|i| body_row(&rigids[i]));
        add("joints", joints.len(), &[], &|i| joint_row(&joints[i].joint).into());
        // A membrane is drawn as its triangle.
        for (kind, table) in elements.iter().enumerate().filter(|it| !it.1.holds::<Membrane>()) {
            let name = format!("{ELEMENTS}{kind} {}", table.name());
            add(&name, table.count(), table.removed(), &|i| numbers(table.nodes(i as u32), 0));
        }
        let copies = model.copies_from(self.particles().rows() as u32);
        let splits = copies
            .flat_map(|[copy, parent]| [copy.into(), parent.into(), model.mass[parent as usize]]);
        push_rows(&mut edit, "splits", 3, splits.collect());
        edit
    }

    /// A log with one version, which has the parts of a layout. What may join two objects is not in those, and nor is any inertia.
    pub(crate) fn of_pieces(pieces: &[Piece]) -> Self {
        let [mut particles, mut links, mut edges, mut triangles, mut bodies] =
            [const { Vec::new() }; 5];
        let (mut first, mut joined) = (0, BTreeSet::new());
        for (object, Piece { part, radius, is_rigid, .. }) in (0u32..).zip(pieces) {
            for particle in &part.particles {
                particles.extend([object.into(), particle.mass, *radius, particle.pinned.into()]);
            }
            // A plugin's indices are not checked until its scene starts.
            let count = part.particles.len() as u32;
            let is_sound = |nodes: &[u32]| nodes.iter().all(|&node| node < count);
            for link in part.links.iter().filter(|link| is_sound(&link.ends)) {
                links.extend(link_row(link, first));
                let [a, b] = link.ends.map(|end| first + end);
                if link.collide && joined.insert([a.min(b), a.max(b)]) {
                    edges.extend(numbers(&link.ends, first));
                }
            }
            let faces = part.triangles.iter().filter(|corners| is_sound(*corners));
            triangles.extend(faces.flat_map(|corners| numbers(corners, first)));
            if *is_rigid && count > 0 {
                bodies.extend([object, first, count].map(f64::from).into_iter().chain([0.0; 9]));
            }
            first += count;
        }
        let (mut topology, mut edit) = (Self::default(), Vec::new());
        for (table, values) in
            topology.tables.iter().zip([particles, links, edges, triangles, bodies])
        {
            push_rows(&mut edit, &table.name, table.width, values);
        }
        topology.apply(&edit).expect("only sound elements were taken");
        topology
    }
}

fn particle_row<const D: usize>(model: &Model<D>, i: usize) -> [f64; 4] {
    [model.object[i].into(), model.mass[i], model.radius[i], model.pinned[i].into()]
}

fn body_row<const D: usize>(
    RigidBody { object, particles, inertia, .. }: &RigidBody<D>,
) -> Vec<f64> {
    let head = [*object, particles.start, particles.end - particles.start].map(f64::from);
    [&head, Vector::flatten(inertia)].concat()
}

fn joint_row<const D: usize>(joint: &Joint<D>) -> [f64; 3] {
    [(JointForm::of(&joint.kind) as u8).into(), joint.a.into(), joint.b.map_or(-1.0, f64::from)]
}

fn link_row(link: &Link, first: u32) -> [f64; 3] {
    let [a, b] = link.ends.map(|end| f64::from(first + end));
    [a, b, link.collide.into()]
}

fn numbers(nodes: &[u32], first: u32) -> Vec<f64> {
    nodes.iter().map(|&node| f64::from(first + node)).collect()
}
