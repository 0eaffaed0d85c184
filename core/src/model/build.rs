//! Makes a model from a blueprint, and adds parts to it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::animation::Deformation;
use super::incidence::Incidence;
use super::kinematic::Carried;
use super::object::FIRST_FOREIGN;
use super::pressure::Pressure;
use super::rigid::RigidBody;
use super::table::Tombstones;
use super::validate::{self, Verdict, require};
use super::{Extent, KinematicBody, NONE, Size};
use crate::collision::geometry::nearest_on_segment;
use crate::{
    Blueprint, ElementTable, Model, Muscle, Object, Obstacle, Part, Particle, Refusal, Script,
    Shape, Table,
};

/// The share of a particle's radius that the gate defends. The response works in the rest, so the
/// gate has nothing to do unless a contact is crushed to a tenth of its thickness.
const CORE_SHARE: f64 = 0.1;

fn no_object(name: &str) -> String {
    format!("there is no object called \"{name}\"")
}

impl<const D: usize> Model<D> {
    /// Checks a blueprint's settings and objects, though not whether they cross.
    pub(crate) fn new(blueprint: &Blueprint<D>) -> Result<Self, Refusal> {
        validate::settings(blueprint).map_err(|cause| Refusal::new(&[], cause))?;
        let mut model = Self::empty(blueprint);
        for (index, object) in (0..).zip(&blueprint.objects) {
            let blame = |cause: String| Refusal::of(index, &object.name, cause);
            model.declare(object).map_err(blame)?;
            validate::object(object, &model.size(), &model.elements).map_err(blame)?;
            model.add_object(object);
        }
        let (mut indices, mut incidence) = (BTreeMap::new(), Incidence::default());
        for (index, object) in (0..).zip(&blueprint.objects) {
            if object.ties == Part::default() && object.follows.is_none() {
                continue;
            }
            if indices.is_empty() {
                indices = blueprint.objects.iter().map(|it| &it.name[..]).zip(0..).collect();
            }
            let blame = |cause: String| Refusal::of(index, &object.name, cause);
            if let Some(name) = &object.follows {
                let host = indices.get(&name[..]).ok_or_else(|| blame(no_object(name)))?;
                model.add_following(index, *host).map_err(blame)?;
            }
            if object.ties != Part::default() {
                incidence.catch_up(&model);
                model.add_ties(index, object, &indices, &incidence).map_err(blame)?;
            }
        }
        model.add_joints(&blueprint.joints)?;
        model.keep_acting_rods();
        let vessels = blueprint.objects.iter().zip(&model.extents).flat_map(|(object, extent)| {
            object.vessels.iter().map(|it| it.renumbered(|own| extent.particles.start + own))
        });
        if vessels.clone().next().is_some() {
            model.forces.push(Arc::new(Pressure::new(vessels)));
        }
        model.built = model.size();
        Ok(model)
    }

    pub(crate) fn empty(blueprint: &Blueprint<D>) -> Self {
        Self {
            gravity: blueprint.gravity,
            rate: blueprint.rate,
            load: None,
            names: Vec::new(),
            surfaces: Vec::new(),
            object: Vec::new(),
            mass: Vec::new(),
            radius: Vec::new(),
            pinned: Vec::new(),
            rest_positions: Vec::new(),
            hinges: Table::default(),
            solids: Table::default(),
            links: Table::default(),
            muscles: Vec::new(),
            bends: Table::default(),
            edges: Table::default(),
            triangles: Table::default(),
            elements: Vec::new(),
            tombstones: Tombstones::default(),
            version: 0,
            rigids: Vec::new(),
            rigid: Vec::new(),
            rods: Vec::new(),
            stitches: Vec::new(),
            joints: Vec::new(),
            exemptions: Default::default(),
            obstacles: Vec::new(),
            forces: blueprint.forces.clone(),
            core: Vec::new(),
            inner: 0..0,
            lineage: Default::default(),
            substeps: blueprint.substeps,
            accuracy: blueprint.accuracy,
            sleep: blueprint.sleep,
            kinematics: Vec::new(),
            kinematic: Vec::new(),
            is_scenery: Vec::new(),
            followings: Vec::new(),
            controllers: Vec::new(),
            steerable: Vec::new(),
            extents: Vec::new(),
            built: Size::default(),
            given_gravity: blueprint.gravity,
        }
    }

    /// Makes a table for each of an object's kinds of element that has none.
    pub(super) fn declare(&mut self, object: &Object<D>) -> Verdict {
        for &kind in &object.kinds {
            match self.elements.iter().find(|table| table.name() == kind.name) {
                Some(table) => {
                    let is_same = table.kind.id == kind.id;
                    require!(is_same, "two kinds of element are called `{}`", kind.name);
                }
                None => self.elements.push(ElementTable::new(kind)),
            }
        }
        Ok(())
    }

    /// Adds the elements that an object was [given](Object::add), which may join it to others.
    fn add_ties(
        &mut self,
        index: u32,
        object: &Object<D>,
        indices: &BTreeMap<&str, u32>,
        incidence: &Incidence,
    ) -> Verdict {
        let find = |index: u32, particle: i64| {
            let (name, own) =
                (&self.names[index as usize], &self.extents[index as usize].particles);
            let place = if particle < 0 { particle + own.len() as i64 } else { particle };
            let found = usize::try_from(place).ok().and_then(|place| own.clone().nth(place));
            found.ok_or_else(|| format!("\"{name}\" has no particle {particle}"))
        };
        let mut ties = object.ties.clone();
        for node in ties.nodes_mut() {
            let foreign = node.checked_sub(FIRST_FOREIGN);
            *node = match foreign.and_then(|place| object.foreign.get(place as usize)) {
                Some((name, particle)) => match indices.get(&name[..]) {
                    Some(&other) => find(other, *particle)?,
                    None => return Err(no_object(name)),
                },
                None => find(index, (*node).into())?,
            };
        }
        validate::addition(&ties, self, incidence)?;
        self.add_elements(ties, incidence);
        Ok(())
    }

    /// Adds a validated object.
    pub(crate) fn add_object(&mut self, object: &Object<D>) {
        let (index, first) = (self.names.len() as u32, self.particle_count() as u32);
        self.names.push(object.name.clone());
        self.surfaces.push(object.surface);
        self.steerable.push(object.steerable);
        let before = self.size();
        let mut part = object.part.clone();
        part.renumber(first);
        self.add_particles(index, &part.particles);
        self.add_elements(part, &Incidence::default());
        self.extents.push(Extent {
            particles: first..self.particle_count() as u32,
            links: before.links as u32..self.links.len() as u32,
            edges: before.edges as u32..self.edges.len() as u32,
            triangles: before.triangles as u32..self.triangles.len() as u32,
            mount: None,
            self_collides: object.self_collides,
            build: object.build(),
        });
        self.add_rods(object.rod, before.bends..self.bends.len());
        for handle in &object.handles {
            self.add_kinematic(index, &handle.script, &object.part, handle.particles.clone());
        }
        let still = object.animation.as_ref().map(|_| Script::still());
        let kinematic = object.motion.as_ref().or(still.as_ref()).map_or(NONE, |script| {
            let unclaimed = |&i: &u32| {
                object.part.particles[i as usize].pinned
                    && self.kinematic[(first + i) as usize] == NONE
            };
            let members = (0..object.part.particles.len() as u32).filter(unclaimed).collect();
            self.add_kinematic(index, script, &object.part, members)
        });
        if let Some(animation) = object.animation.clone() {
            let deformation = Deformation::new(animation, object.part.particles.len());
            self.kinematics[kinematic as usize].deformation = Some(Arc::new(deformation));
        }
        if let Some(mut shape) = object.shape {
            if let Shape::Plane { normal, .. } = &mut shape {
                *normal = normal.direction();
            }
            if let Some(kinematic) = self.kinematics.get_mut(kinematic as usize) {
                kinematic.obstacle = Some(self.obstacles.len());
            }
            self.obstacles.push(Obstacle { object: index, shape, kinematic });
        }
        let mounts = || (first..self.particle_count() as u32).map(|i| self.mount(i));
        let is_rigid = mounts().all(|it| it == Some(kinematic)) && object.animation.is_none();
        let has_shape = mounts().len() > 0 || object.shape.is_some();
        let is_scenery = has_shape && mounts().all(|it| it.is_some());
        self.extents[index as usize].mount = is_rigid.then_some(kinematic);
        self.is_scenery.push(is_scenery);
        if let Some(shape) = &object.rigid {
            self.mark_rigid(first..self.particle_count() as u32, self.rigids.len());
            self.rigids.push(RigidBody::new(index, first, &object.part.particles, shape));
        }
        self.controllers.extend(object.controller.clone().map(|controller| (index, controller)));
    }

    /// Scripts `members` of `part`, which must be the part added last.
    fn add_kinematic(
        &mut self,
        object: u32,
        script: &Script<D>,
        part: &Part<D>,
        members: Vec<u32>,
    ) -> u32 {
        let first = self.particle_count() - part.particles.len();
        let kinematic = self.kinematics.len() as u32;
        let mut particles = Vec::new();
        for member in members {
            let particle = first + member as usize;
            self.pinned[particle] = true;
            self.kinematic[particle] = kinematic;
            let drawn = part.particles[member as usize].position;
            particles.push(Carried { particle: particle as u32, drawn, vertex: member });
        }
        self.kinematics.push(KinematicBody {
            object,
            script: script.clone(),
            top_rates: script.top_rates(),
            deformation: None,
            particles,
            obstacle: None,
        });
        kinematic
    }

    /// Adds validated particles to an object.
    pub(crate) fn add_particles(&mut self, object: u32, particles: &[Particle<D>]) {
        let radius = self.surfaces[object as usize].radius;
        for particle in particles {
            self.object.push(object);
            self.mass.push(particle.mass);
            self.rest_positions.push(particle.position);
            self.radius.push(radius);
            self.core.push(CORE_SHARE * radius);
            self.pinned.push(particle.pinned);
            self.kinematic.push(NONE);
        }
    }

    /// Adds a validated part's elements, which use world indices. A colliding link makes an edge,
    /// unless the part or the `incidence` has one there.
    pub(crate) fn add_elements(&mut self, part: Part<D>, incidence: &Incidence) {
        let mut seen = BTreeSet::new();
        for link in &part.links {
            let ends @ [a, b] = link.ends;
            for end in ends {
                let core = &mut self.core[end as usize];
                *core = core.min(CORE_SHARE * 0.5 * link.rest);
            }
            if link.collide && seen.insert([a.min(b), a.max(b)]) && !incidence.has_edge(self, ends)
            {
                self.edges.rows.push(ends);
            }
        }
        for face in part.triangles.iter().filter(|_| D == 3) {
            let [a, b, c] = face.map(|corner| self.rest_positions[corner as usize]);
            let heights = [(a, [b, c]), (b, [c, a]), (c, [a, b])]
                .map(|(corner, side)| nearest_on_segment(corner, side).1.length());
            for &corner in face {
                let core = &mut self.core[corner as usize];
                *core =
                    heights.iter().fold(*core, |core, height| core.min(CORE_SHARE * 0.5 * height));
            }
        }
        let first = self.links.len() as u32;
        self.muscles.extend(
            part.muscles.iter().map(|&muscle| Muscle { link: first + muscle.link, ..muscle }),
        );
        self.links.rows.extend(part.links);
        self.bends.rows.extend(part.bends);
        self.triangles.rows.extend(part.triangles);
        self.hinges.rows.extend(part.hinges);
        self.solids.rows.extend(part.solids);
        for rows in part.others {
            for table in self.elements.iter_mut().filter(|table| table.name() == rows.name) {
                table.rows.nodes.extend(&rows.nodes);
                table.rows.columns.extend(&rows.columns);
            }
        }
    }

    /// The muscles that commands have added. They come after the others.
    pub(crate) fn spawned_muscles(&self) -> &[Muscle] {
        let built =
            self.muscles.partition_point(|muscle| (muscle.link as usize) < self.built.links);
        &self.muscles[built..]
    }

    /// The particles and elements that commands have added, with the particles at their rest
    /// positions.
    pub(crate) fn spawned(&self) -> Part<D> {
        let built = &self.built;
        let particle = |i: usize| Particle {
            pinned: self.pinned[i],
            ..Particle::free(self.rest_positions[i], self.mass[i])
        };
        let muscle = |&muscle: &Muscle| Muscle { link: muscle.link - built.links as u32, ..muscle };
        let tails = self.elements.iter().zip(&built.elements);
        let tails = tails.map(|(table, &first)| table.rows.tail(first));
        Part {
            particles: (built.particles..self.particle_count()).map(particle).collect(),
            links: self.links[built.links..].to_vec(),
            muscles: self.spawned_muscles().iter().map(muscle).collect(),
            bends: self.bends[built.bends..].to_vec(),
            triangles: self.triangles[built.triangles..].to_vec(),
            hinges: self.hinges[built.hinges..].to_vec(),
            solids: self.solids[built.solids..].to_vec(),
            others: tails.filter(|rows| rows.len() > 0).collect(),
        }
    }

    /// Takes back the parts added since the model had `size`. `cores` are those of the older
    /// particles that they joined.
    pub(crate) fn truncate(&mut self, size: &Size, cores: &[(u32, f64)]) {
        cores.iter().for_each(|&(particle, core)| self.core[particle as usize] = core);
        self.core.truncate(size.particles);
        self.object.truncate(size.particles);
        self.mass.truncate(size.particles);
        self.radius.truncate(size.particles);
        self.pinned.truncate(size.particles);
        self.kinematic.truncate(size.particles);
        self.rest_positions.truncate(size.particles);
        self.links.rows.truncate(size.links);
        while self.muscles.pop_if(|muscle| muscle.link as usize >= size.links).is_some() {}
        self.bends.rows.truncate(size.bends);
        self.edges.rows.truncate(size.edges);
        self.triangles.rows.truncate(size.triangles);
        self.hinges.rows.truncate(size.hinges);
        self.solids.rows.truncate(size.solids);
        for (table, &count) in self.elements.iter_mut().zip(&size.elements) {
            table.rows.truncate(count);
        }
    }
}
