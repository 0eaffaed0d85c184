//! One moment of a run, as exports and pictures see it.

use std::collections::BTreeSet;

use sinew_core::{Link, Model, Shape, State, Vector, World};
use sinew_scenes::AnyWorld;

/// What exists, as far as it shows. The arrays are those of a [`Model`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Cast<'a> {
    /// Each particle's object.
    pub object: &'a [u32],
    /// Each particle's mass, in kilograms.
    pub mass: &'a [f64],
    /// Each particle's radius, in metres.
    pub radius: &'a [f64],
    /// Whether each particle is fixed or scripted.
    pub pinned: &'a [bool],
    /// The springs and rods. Only their ends, and whether they collide, can be relied on.
    pub links: &'a [Link],
    /// Every edge that collides, once.
    pub edges: &'a [[u32; 2]],
    /// Every face.
    pub triangles: &'a [[u32; 3]],
}

impl<'a> Cast<'a> {
    fn of<const D: usize>(model: &'a Model<D>) -> Self {
        let Model { object, mass, radius, pinned, links, edges, triangles, .. } = model;
        Self { object, mass, radius, pinned, links, edges, triangles }
    }

    /// What exists in a world now.
    pub fn in_world(world: &'a AnyWorld) -> Self {
        match world {
            AnyWorld::Two(world) => Self::of(world.model()),
            AnyWorld::Three(world) => Self::of(world.model()),
        }
    }

    /// The numbers of particles, links, edges and triangles.
    pub(crate) fn counts(self) -> [u32; 4] {
        [self.mass.len(), self.links.len(), self.edges.len(), self.triangles.len()]
            .map(|count| count as u32)
    }

    /// What existed when the [counts](Self::counts) were these, which must be no higher.
    pub(crate) fn first(self, counts: [u32; 4]) -> Self {
        let [particles, links, edges, triangles] = counts.map(|count| count as usize);
        Self {
            object: &self.object[..particles],
            mass: &self.mass[..particles],
            radius: &self.radius[..particles],
            pinned: &self.pinned[..particles],
            links: &self.links[..links],
            edges: &self.edges[..edges],
            triangles: &self.triangles[..triangles],
        }
    }

    /// Whether each edge is the side of a face.
    pub(crate) fn sides(self) -> Vec<bool> {
        let in_order = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let sides = BTreeSet::from_iter(sides.map(in_order));
        self.edges.iter().map(|&ends| sides.contains(&in_order(ends))).collect()
    }
}

/// What exists and where it is. It borrows arrays, so that it need not come from a live world.
#[derive(Clone, Copy)]
pub struct Frame<'a, const D: usize> {
    pub cast: Cast<'a>,
    /// How many ticks have ended.
    pub tick: u64,
    /// Seconds since the start.
    pub time: f64,
    pub positions: &'a [Vector<D>],
    pub velocities: &'a [Vector<D>],
    /// The planes and spheres, where they are now.
    pub shapes: &'a [Shape<D>],
}

impl<'a, const D: usize> Frame<'a, D> {
    /// The world as it stands.
    pub fn of(world: &'a World<D>) -> Self {
        Self::at(world.time(), world.model(), world.state())
    }

    /// A state, which is that of `time`.
    pub fn at(time: f64, model: &'a Model<D>, state: &'a State<D>) -> Self {
        Self {
            cast: Cast::of(model),
            tick: state.tick,
            time,
            positions: &state.positions,
            velocities: &state.velocities,
            shapes: &state.shapes,
        }
    }

    /// The ends of each spring and rod that does not collide.
    pub fn passive_links(&self) -> impl Iterator<Item = [u32; 2]> {
        self.cast.links.iter().filter(|link| !link.collide).map(|link| link.ends)
    }
}

/// The parts of a model that messages use, which are the same in either dimension.
pub struct Census<'a> {
    pub dimension: usize,
    /// Each object's name.
    pub names: &'a [String],
    pub particles: usize,
    pub edges: usize,
}

impl<'a> Census<'a> {
    /// Counts the world as it stands.
    pub fn of(world: &'a AnyWorld) -> Self {
        match world {
            AnyWorld::Two(world) => Self::of_model(world.model()),
            AnyWorld::Three(world) => Self::of_model(world.model()),
        }
    }

    fn of_model<const D: usize>(model: &'a Model<D>) -> Self {
        let (particles, edges) = (model.particle_count(), model.edges.len());
        Self { dimension: D, names: &model.names, particles, edges }
    }
}
