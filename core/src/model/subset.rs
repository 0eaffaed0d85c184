//! A model of some of another's bodies, with everything numbered afresh in the same order.

use super::{KinematicBody, NONE};
use crate::collision::pair::{FIRST_OBSTACLE, obstacle_of};
use crate::{Blueprint, ElementTable, Item, Model, Muscle, Obstacle, RigidBody};

/// Things in a model, each list in order. It has all that any of them refers to.
#[derive(Default)]
pub(crate) struct Subset {
    pub particles: Vec<u32>,
    pub obstacles: Vec<u32>,
    pub objects: Vec<u32>,
    pub kinematics: Vec<u32>,
    pub muscles: Vec<u32>,
    /// The rows of each table, by its [number](Item::address).
    pub rows: Vec<Vec<u32>>,
}

/// The place in an ordered list of something that is in it, or `NONE` for `NONE`.
pub(crate) fn place_in(list: &[u32], index: u32) -> u32 {
    list.binary_search(&index).map_or(NONE, |place| place as u32)
}

/// The values at these indices.
pub(crate) fn picked<T: Clone>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize].clone()).collect()
}

impl Subset {
    /// The rows of the table that such an item is in.
    pub fn of(&self, item: impl Fn(u32) -> Item) -> &[u32] {
        &self.rows[item(0).address()[0] as usize]
    }
}

impl<const D: usize> Model<D> {
    /// It can be stepped and torn, but takes no commands: it has no controllers, and no record of how it was built.
    pub(crate) fn subset(&self, subset: &Subset) -> Self {
        let Subset { particles, obstacles, objects, kinematics, muscles, .. } = subset;
        let renumber =
            |nodes: &mut [u32]| nodes.iter_mut().for_each(|it| *it = place_in(particles, *it));
        let places = |list: &[u32], values: &[u32]| {
            Vec::from_iter(particles.iter().map(|&i| place_in(list, values[i as usize])))
        };
        let before = |index: u32| particles.partition_point(|&it| it < index) as u32;
        let restricted = self.forces.iter().filter_map(|it| it.clone().restrict(self, particles));
        let mut model = Self {
            gravity: self.gravity,
            rate: self.rate,
            substeps: self.substeps,
            accuracy: self.accuracy,
            sleep: self.sleep,
            forces: restricted.collect(),
            rods: self.rods_in(subset),
            names: picked(&self.names, objects),
            surfaces: picked(&self.surfaces, objects),
            is_scenery: picked(&self.is_scenery, objects),
            object: places(objects, &self.object),
            kinematic: places(kinematics, &self.kinematic),
            mass: picked(&self.mass, particles),
            radius: picked(&self.radius, particles),
            core: picked(&self.core, particles),
            inner: before(self.inner.start)..before(self.inner.end),
            lineage: self.lineage.subset(particles),
            pinned: picked(&self.pinned, particles),
            rest_positions: picked(&self.rest_positions, particles),
            ..Self::empty(&Blueprint::default())
        };
        model.links.rows = picked(&self.links, subset.of(Item::Link));
        model.links.rows.iter_mut().for_each(|link| renumber(&mut link.ends));
        model.edges.rows = picked(&self.edges, subset.of(Item::Edge));
        renumber(model.edges.rows.as_flattened_mut());
        model.triangles.rows = picked(&self.triangles, subset.of(Item::Triangle));
        renumber(model.triangles.rows.as_flattened_mut());
        model.bends.rows = picked(&self.bends, subset.of(Item::Bend));
        model.bends.rows.iter_mut().for_each(|bend| renumber(&mut bend.particles));
        model.hinges.rows = picked(&self.hinges, subset.of(Item::Hinge));
        model.hinges.rows.iter_mut().for_each(|hinge| renumber(&mut hinge.particles));
        model.solids.rows = picked(&self.solids, subset.of(Item::Solid));
        model.solids.rows.iter_mut().for_each(|solid| renumber(solid.faces.as_flattened_mut()));
        for (table, rows) in self.elements.iter().zip(&subset.rows[Item::FIRST_KIND as usize..]) {
            let mut own = ElementTable::new(table.kind);
            for (nodes, columns) in rows.iter().map(|&index| table.rows.row(index as usize)) {
                own.rows.nodes.extend(nodes);
                own.rows.columns.extend(columns);
            }
            renumber(&mut own.rows.nodes);
            model.elements.push(own);
        }
        for muscle in picked(&self.muscles, muscles) {
            let link = place_in(subset.of(Item::Link), muscle.link);
            model.muscles.push(Muscle { link, ..muscle });
        }
        for Obstacle { object, shape, kinematic } in picked(&self.obstacles, obstacles) {
            let (object, kinematic) = (place_in(objects, object), place_in(kinematics, kinematic));
            model.obstacles.push(Obstacle { object, shape, kinematic });
        }
        let mut bodies =
            Vec::from_iter(objects.iter().filter_map(|&it| self.rigid_of(it)).cloned());
        bodies.retain(|body| place_in(particles, body.particles.start) != NONE);
        for body in &mut bodies {
            body.object = place_in(objects, body.object);
            for range in [&mut body.particles, &mut body.nodes] {
                let first = place_in(particles, range.start);
                *range = first..first + range.len() as u32;
            }
        }
        let ranges =
            [|it: &RigidBody<D>| it.particles.clone(), |it: &RigidBody<D>| it.nodes.clone()];
        for range in ranges {
            bodies
                .iter()
                .enumerate()
                .for_each(|(index, body)| model.mark_rigid(range(body), index));
        }
        model.rigids = bodies;
        let among = |list: &[u32], index: u32| Some(place_in(list, index)).filter(|&it| it != NONE);
        model.exemptions = self.exemptions.renumbered(
            |object| among(objects, object),
            |node| match obstacle_of(node) {
                Some(index) => Some(FIRST_OBSTACLE + among(obstacles, index as u32)?),
                None => among(particles, node),
            },
        );
        for mut body in picked(&self.kinematics, kinematics) {
            body.particles.iter_mut().for_each(|it| it.particle = place_in(particles, it.particle));
            let obstacle = body.obstacle.map(|index| place_in(obstacles, index as u32) as usize);
            let object = place_in(objects, body.object);
            model.kinematics.push(KinematicBody { object, obstacle, ..body });
        }
        model
    }
}
