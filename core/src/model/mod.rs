//! The model: what exists, as parallel arrays. It changes only by commands.

pub(crate) mod animation;
mod build;
pub(crate) mod exclusions;
mod following;
#[allow(missing_docs)]
pub(crate) mod frame;
pub(crate) mod incidence;
pub(crate) mod joint;
mod kinematic;
pub(crate) mod lattice;
pub mod limits;
mod lineage;
mod object;
mod part;
pub(crate) mod pressure;
#[allow(missing_docs)]
pub(crate) mod rigid;
#[allow(missing_docs)]
pub(crate) mod rod;
mod script;
pub(crate) mod subset;
pub(crate) mod table;
pub(crate) mod topology;
pub(crate) mod validate;

use std::ops::Range;
use std::sync::Arc;

use following::Following;
use joint::{Bond, Exemptions};
use kinematic::KinematicBody;
use lineage::Lineage;
pub(crate) use object::reshaped;
pub use object::{Blueprint, Handle, Object, Shape, Surface};
pub use part::{Part, Particle};
use rigid::RigidBody;
pub use script::{Key, Pose, Script};
use table::Tombstones;

use crate::{
    AnyElement, Bend, Controller, ElementTable, Force, Hinge, Item, Link, Muscle, Placement, Solid,
    Table, Vector,
};

/// Marks the absence of an index.
pub(crate) const NONE: u32 = u32::MAX;

/// Masses, radii, elements and collision topology.
#[derive(Clone)]
#[non_exhaustive]
pub struct Model<const D: usize> {
    /// m/s².
    pub gravity: Vector<D>,
    /// Ticks a second.
    pub rate: f64,
    /// Each object's name.
    pub names: Vec<String>,
    /// Each object's contact properties.
    pub surfaces: Vec<Surface>,
    /// Each particle's object.
    pub object: Vec<u32>,
    /// Each particle's mass, in kilograms.
    pub mass: Vec<f64>,
    /// Each particle's radius, in metres.
    pub radius: Vec<f64>,
    /// Whether each particle is fixed, scripted or removed.
    pub pinned: Vec<bool>,
    /// Where each particle was when it entered, before any script moved it.
    pub rest_positions: Vec<Vector<D>>,
    /// Every spring and rod.
    pub links: Table<Link>,
    /// The springs whose rest length follows a sine.
    pub muscles: Vec<Muscle>,
    /// Every bending joint.
    pub bends: Table<Bend>,
    /// Every edge that collides, once, however many links join its ends.
    pub edges: Table<[u32; 2]>,
    /// Every face, anticlockwise as seen from outside. Its sides are edges.
    pub triangles: Table<[u32; 3]>,
    /// Every folding joint.
    pub hinges: Table<Hinge>,
    /// The insides of closed surfaces.
    pub solids: Table<Solid>,
    /// Membranes and the elements of plugins, with a table for each kind.
    pub elements: Vec<ElementTable<D>>,
    /// The rigid bodies, in the order of their objects.
    #[doc(hidden)]
    pub rigids: Vec<RigidBody<D>>,
    /// The strands that twist, or are curved at rest.
    #[doc(hidden)]
    pub rods: Vec<rod::Rod>,
    /// The blueprint's joints. A model that is shown to forces and stages has them as elements instead.
    pub joints: Vec<Bond<D>>,
    /// The planes and spheres.
    pub obstacles: Vec<Obstacle<D>>,
    /// Forces other than gravity and elasticity.
    pub forces: Vec<Arc<dyn Force<D>>>,
    /// Substeps a tick. With `None` the backend chooses at each tick.
    pub substeps: Option<u32>,
    /// The greatest error that a tick may have, as a share.
    pub accuracy: f64,
    /// Each particle's half of the gate's floor. It is also kept well under the particle's shortest
    /// link and thinnest triangle, so that a thick, finely cut thing clears the floor at rest.
    pub(crate) core: Vec<f64>,
    /// The particles that are [inner](Self::is_inner).
    pub(crate) inner: Range<u32>,
    pub(crate) lineage: Lineage,
    /// Each particle's rigid body, or `NONE`. It ends after the last that has one.
    pub(crate) rigid: Vec<u32>,
    pub(crate) exemptions: Exemptions,
    /// Those of the particles.
    tombstones: Tombstones,
    pub(crate) version: u64,
    pub(crate) sleep: bool,
    pub(crate) kinematics: Vec<KinematicBody<D>>,
    /// Each particle's kinematic body, or `NONE`.
    pub(crate) kinematic: Vec<u32>,
    /// Whether all that each object was built with is fixed, scripted or animated.
    pub(crate) is_scenery: Vec<bool>,
    /// In a filled model, those of the seams that hold.
    pub(crate) stitches: Vec<joint::Stitch>,
    pub(crate) followings: Vec<Following>,
    pub(crate) controllers: Vec<(u32, Arc<dyn Controller<D>>)>,
    /// Whether each object can be steered.
    pub(crate) steerable: Vec<bool>,
    /// What each object was built with.
    pub(crate) extents: Vec<Extent>,
    /// Its size before anything was spawned.
    pub(crate) built: Size,
    /// The blueprint's gravity, which a command may have replaced.
    pub(crate) given_gravity: Vector<D>,
    /// What a medium lays on it for one step. Its masses then include that.
    pub(crate) load: Option<Arc<crate::stages::medium::Load<D>>>,
}

/// Where the particles, links, edges and triangles that an object was built with lie in the model's arrays.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    pub particles: Range<u32>,
    pub links: Range<u32>,
    pub edges: Range<u32>,
    pub triangles: Range<u32>,
    /// The kinematic body that all of it is fixed to, if there is one that keeps its shape. That is `NONE` for the ground.
    pub mount: Option<u32>,
    pub self_collides: bool,
    /// See [`Object::build`].
    pub build: u64,
}

/// A plane or sphere in a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Obstacle<const D: usize> {
    /// Its object.
    pub object: u32,
    /// The shape as drawn. The state says where it is now.
    pub shape: Shape<D>,
    /// The kinematic body that moves it, or `NONE`.
    pub(crate) kinematic: u32,
}

impl<const D: usize> Model<D> {
    /// The number of particles.
    pub fn particle_count(&self) -> usize {
        self.mass.len()
    }

    /// The particles at their [rest positions](Self::rest_positions). It has no obstacles.
    pub fn rest_placement(&self) -> Placement<'_, D> {
        Placement { positions: &self.rest_positions, shapes: &[] }
    }

    /// Whether a particle has been removed. It then stays where it was, pinned, and touches nothing.
    #[inline]
    pub fn is_removed(&self, particle: u32) -> bool {
        self.tombstones.has(particle)
    }

    /// Whether a particle is a node inside a solid or a rigid body, which has mass and touches nothing. Only forces and
    /// stages are shown those, after all the others that their tick began with.
    #[inline]
    pub fn is_inner(&self, particle: u32) -> bool {
        self.inner.contains(&particle)
    }

    /// Makes the latest particles inner, from the `first`. They follow any others that are.
    fn mark_inner(&mut self, first: u32) {
        self.inner = first - self.inner.len() as u32..self.particle_count() as u32;
    }

    /// The particles that are not.
    #[doc(hidden)]
    pub fn outer_particles(&self) -> impl Iterator<Item = u32> + Clone + use<D> {
        (0..self.inner.start).chain(self.inner.end..self.particle_count() as u32)
    }

    /// The particles that have been removed, in the order in which they went.
    pub fn removed_particles(&self) -> &[u32] {
        self.tombstones.log()
    }

    /// Changes whenever something is added or removed. It is for caches, and differs between a world
    /// and one that was restored from it.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The muscles whose links have not been removed.
    pub fn live_muscles(&self) -> impl Iterator<Item = &Muscle> {
        self.muscles.iter().filter(|muscle| self.links.is_live(muscle.link))
    }

    /// Shows `visit` every live element, with the links at these `rest_lengths`.
    #[doc(hidden)]
    pub fn each_element(&self, rest_lengths: &[f64], visit: &mut dyn FnMut(&dyn AnyElement<D>)) {
        for (index, link) in self.links.live() {
            visit(&Link { rest: rest_lengths[index as usize], ..*link });
        }
        self.bends.live().for_each(|(_, bend)| visit(bend));
        self.hinges.live().for_each(|(_, hinge)| visit(hinge));
        for table in &self.elements {
            table.live().for_each(|(index, _)| table.lend(index, visit));
        }
    }

    /// The live triangles that collide, which in 2D are none.
    pub(crate) fn faces(&self) -> impl Iterator<Item = (u32, &[u32; 3])> + Clone {
        self.triangles.live().take_while(|_| D == 3)
    }

    /// The tombstones of each table, in the order of their [numbers](Item::address).
    pub(crate) fn tombstones(&self) -> impl Iterator<Item = &Tombstones> {
        let Self { tombstones, links, edges, triangles, bends, hinges, solids, .. } = self;
        [tombstones, &links.tombstones, &edges.tombstones, &triangles.tombstones]
            .into_iter()
            .chain([&bends.tombstones, &hinges.tombstones, &solids.tombstones])
            .chain(self.elements.iter().map(|table| &table.tombstones))
    }

    /// Those of the table of an item that exists.
    pub(crate) fn tombstones_of(&mut self, item: Item) -> &mut Tombstones {
        match item {
            Item::Particle(_) => &mut self.tombstones,
            Item::Link(_) => &mut self.links.tombstones,
            Item::Edge(_) => &mut self.edges.tombstones,
            Item::Triangle(_) => &mut self.triangles.tombstones,
            Item::Bend(_) => &mut self.bends.tombstones,
            Item::Hinge(_) => &mut self.hinges.tombstones,
            Item::Solid(_) => &mut self.solids.tombstones,
            Item::Element { kind, .. } => &mut self.elements[kind as usize].tombstones,
        }
    }

    /// Makes final the removal of an item that has been marked.
    pub(crate) fn confirm_removal(&mut self, item: Item) {
        self.tombstones_of(item).confirm(item.address()[1]);
        if let Item::Particle(particle) = item {
            (self.pinned[particle as usize], self.kinematic[particle as usize]) = (true, NONE);
        }
    }

    /// Whether an item that exists has not been removed.
    pub(crate) fn is_live(&self, item: Item) -> bool {
        let [table, index] = item.address();
        self.tombstones().nth(table as usize).is_some_and(|tombstones| !tombstones.has(index))
    }

    pub(crate) fn is_membrane(&self, item: Item) -> bool {
        matches!(item, Item::Element { kind, .. } if self.elements[kind as usize].holds::<crate::Membrane>())
    }

    /// The particles that an item joins. Those of a solid repeat.
    pub(crate) fn nodes_of(&self, item: Item) -> &[u32] {
        match item {
            Item::Particle(_) => &[],
            Item::Link(index) => &self.links[index as usize].ends,
            Item::Edge(index) => &self.edges[index as usize],
            Item::Triangle(index) => &self.triangles[index as usize],
            Item::Bend(index) => &self.bends[index as usize].particles,
            Item::Hinge(index) => &self.hinges[index as usize].particles,
            Item::Solid(index) => self.solids[index as usize].faces.as_flattened(),
            Item::Element { kind, index } => self.elements[kind as usize].nodes(index),
        }
    }

    pub(crate) fn size(&self) -> Size {
        Size {
            particles: self.particle_count(),
            links: self.links.len(),
            edges: self.edges.len(),
            triangles: self.triangles.len(),
            bends: self.bends.len(),
            hinges: self.hinges.len(),
            solids: self.solids.len(),
            elements: self.elements.iter().map(ElementTable::count).collect(),
        }
    }
}

/// The lengths of a model's tables. Whatever lies past them was added later.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Size {
    pub particles: usize,
    pub links: usize,
    pub edges: usize,
    pub triangles: usize,
    pub bends: usize,
    pub hinges: usize,
    pub solids: usize,
    pub elements: Vec<usize>,
}

impl Size {
    /// The length of the table with this [number](Item::address), or 0 if there is none.
    pub fn of(&self, table: u32) -> usize {
        let Self { particles, links, edges, triangles, bends, hinges, solids, ref elements } =
            *self;
        let own = [particles, links, edges, triangles, bends, hinges, solids];
        own.iter().chain(elements).nth(table as usize).copied().unwrap_or(0)
    }

    pub fn has(&self, item: Item) -> bool {
        let [table, index] = item.address();
        (index as usize) < self.of(table)
    }

    /// What a model of this size has gained since it had the `earlier` one.
    pub fn since(&self, earlier: &Self) -> impl Iterator<Item = Item> {
        (0..Item::FIRST_KIND + self.elements.len() as u32).flat_map(|table| {
            (earlier.of(table)..self.of(table)).map(move |index| Item::at([table, index as u32]))
        })
    }
}
