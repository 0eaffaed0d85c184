//! The fan at a particle: all that meets there, and the sides that a crack would divide it into.

use crate::model::incidence::Incidence;
use crate::{Item, Membrane, Model, UnionFind, Vector};

/// A triangle of sheet at the particle.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub triangle: u32,
    /// Its membrane, as an item and as it is.
    pub item: Item,
    pub membrane: Membrane,
    /// Its other two corners.
    pub rim: [u32; 2],
}

pub(super) struct Fan {
    pub particle: u32,
    /// Every live item there, in order.
    pub items: Vec<Item>,
    pub faces: Vec<Face>,
    /// Each corner of a rim with the place of its face, in order.
    spokes: Vec<(u32, usize)>,
}

/// What a copy takes: some faces by their places in the fan, or else the links to one neighbour.
pub(super) enum Side {
    Faces(Vec<usize>),
    Strand(u32),
}

impl Fan {
    pub fn new<const D: usize>(model: &Model<D>, incidence: &mut Incidence, particle: u32) -> Self {
        incidence.catch_up(model);
        let mut items = Vec::from_iter(incidence.at(model, particle));
        items.sort_unstable();
        let rim = |item: Item| {
            let nodes = model.nodes_of(item);
            let place = nodes.iter().position(|&it| it == particle).unwrap_or(0);
            let [a, b] = [1, 2].map(|k| nodes[(place + k) % 3]);
            [a.min(b), a.max(b)]
        };
        let triangles = items.iter().filter(|it| matches!(it, Item::Triangle(_)));
        let mut triangles = Vec::from_iter(triangles.map(|&it| (rim(it), it.address()[1])));
        triangles.sort_unstable();
        let face = |&item: &Item| {
            let Item::Element { kind, index } = item else { return None };
            let (membrane, rim) = (model.elements[kind as usize].get(index)?, rim(item));
            let place = triangles.binary_search_by_key(&rim, |it| it.0).ok()?;
            Some(Face { triangle: triangles[place].1, item, membrane, rim })
        };
        let faces = Vec::from_iter(items.iter().filter_map(face));
        let spokes = faces.iter().enumerate().flat_map(|(k, it)| it.rim.map(|far| (far, k)));
        let mut spokes = Vec::from_iter(spokes);
        spokes.sort_unstable();
        Self { particle, items, faces, spokes }
    }

    /// Whether the particle is on a solid or a rigid body, which do not tear.
    pub fn is_solid<const D: usize>(&self, model: &Model<D>) -> bool {
        model.rigid_at(self.particle).is_some()
            || self.items.iter().any(|it| matches!(it, Item::Solid(_)))
    }

    /// The far end of each side of a face, in order, with the faces on that side.
    pub fn spokes(&self) -> impl Iterator<Item = (u32, Vec<&Face>)> {
        let runs = self.spokes.chunk_by(|a, b| a.0 == b.0);
        runs.map(|run| (run[0].0, run.iter().map(|it| &self.faces[it.1]).collect()))
    }

    /// The far ends of those that have a face on each hand.
    pub fn inner_spokes(&self) -> impl Iterator<Item = (u32, Vec<&Face>)> {
        self.spokes().filter(|it| it.1.len() > 1)
    }

    /// Whether a crack ends here, so that two of its neighbours were once one.
    pub fn is_tip<const D: usize>(&self, model: &Model<D>) -> bool {
        let mut families = Vec::from_iter(self.spokes().map(|it| model.lineage.family(it.0)));
        families.sort_unstable();
        families.windows(2).any(|it| it[0] == it[1])
    }

    /// The sets of faces that hold together, with a crack along the spoke to each particle that `is_cracked`.
    pub fn sides(&self, is_cracked: impl Fn(u32) -> bool) -> Vec<Vec<usize>> {
        let mut sets = UnionFind::new(self.faces.len());
        for pair in self.spokes.windows(2).filter(|it| it[0].0 == it[1].0 && !is_cracked(it[0].0)) {
            sets.join(pair[0].1 as u32, pair[1].1 as u32);
        }
        let mut faces = Vec::from_iter((0..self.faces.len()).map(|k| (sets.find(k as u32), k)));
        faces.sort_unstable();
        faces.chunk_by(|a, b| a.0 == b.0).map(|run| run.iter().map(|it| it.1).collect()).collect()
    }

    /// The direction of the spoke to a `neighbour`, with the particles `at` these places.
    pub fn way<const D: usize>(&self, neighbour: u32, at: &[Vector<D>]) -> Vector<D> {
        (at[neighbour as usize] - at[self.particle as usize]).direction()
    }

    /// Whether a strand runs on through the particle from a `neighbour`.
    pub fn has_bend_from<const D: usize>(&self, model: &Model<D>, neighbour: u32) -> bool {
        let bends = self.items.iter().filter(|it| matches!(it, Item::Bend(_)));
        bends
            .map(|&it| model.nodes_of(it))
            .any(|it| it[1] == self.particle && it.contains(&neighbour))
    }
}
