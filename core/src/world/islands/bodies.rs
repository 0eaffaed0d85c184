//! The things that are never divided between islands. They follow from the model alone.

use std::sync::OnceLock;

use crate::collision::geometry::{Bounds, Tree};
use crate::collision::neighbours::reach;
use crate::collision::pair::obstacle_of;
use crate::model::{NONE, Size};
use crate::{CsrLists, Item, Model, Placement, Topology, UnionFind};

/// Something fixed with up to this many particles is copied into each island that needs it. A larger one
/// is a member, and so joins all that comes near it.
pub(super) const SMALL: usize = 256;

/// A body is an obstacle or an assembly, with all that a script ties to it.
pub(crate) struct Bodies<const D: usize> {
    /// The body of each particle, and then of each obstacle. One that was removed has `NONE`.
    of: Vec<u32>,
    particle_count: usize,
    /// The nodes of each, in order.
    pub nodes: CsrLists,
    /// Those that are not copied.
    pub members: Vec<u32>,
    /// The planes that never move.
    pub planes: Vec<u32>,
    /// The others that are copied, with a tree of their boxes and the number of their nodes.
    pub fixtures: Vec<u32>,
    pub tree: Tree<D>,
    pub fixture_nodes: usize,
    contents: OnceLock<Contents>,
}

/// What is in each body besides its nodes.
pub(super) struct Contents {
    /// The [address](Item::address) of each live item.
    pub items: CsrLists<[u32; 2]>,
    pub muscles: CsrLists,
    pub kinematics: CsrLists,
}

impl<const D: usize> Bodies<D> {
    pub fn new(model: &Model<D>, topology: &Topology, at: Placement<'_, D>) -> Self {
        let particle_count = model.particle_count();
        let all = (0..particle_count as u32).chain(model.obstacle_nodes());
        let slot = |node: u32| slot_of(node, particle_count) as u32;
        let mut sets = UnionFind::new(particle_count + model.obstacles.len());
        let scripts = Vec::from_iter(model.kinematics.iter().map(|it| Vec::from_iter(it.nodes())));
        let scripts = scripts.iter().map(Vec::as_slice);
        for tied in topology.assemblies().1.iter().chain(scripts) {
            tied.iter().for_each(|&node| sets.join(slot(tied[0]), slot(node)));
        }
        let (mut of, mut count) = (Vec::new(), 0);
        for node in all.clone() {
            let first = sets.find(slot(node));
            let is_first = first == slot(node) && !model.is_removed(node);
            of.push(if is_first { count } else { of.get(first as usize).copied().unwrap_or(NONE) });
            count += u32::from(is_first);
        }
        let live = of.iter().copied().zip(all).filter(|&(body, _)| body != NONE);
        let nodes = CsrLists::new(count as usize, live);

        let is_copied = |&body: &u32| {
            nodes[body].len() <= SMALL
                && nodes[body].iter().all(|&it| model.mount(it) == Some(NONE))
        };
        let (copied, members): (Vec<u32>, _) = (0..count).partition(is_copied);
        let (planes, fixtures): (_, Vec<u32>) =
            copied.into_iter().partition(|&body| model.is_plane(nodes[body][0]));
        let boxes = Vec::from_iter(fixtures.iter().map(|&body| bounds_of(model, at, &nodes[body])));
        let fixture_nodes = fixtures.iter().map(|&body| nodes[body].len()).sum();
        let (tree, contents) = (Tree::new(&boxes), OnceLock::new());
        Self { of, particle_count, nodes, members, planes, fixtures, tree, fixture_nodes, contents }
    }

    pub fn of(&self, node: u32) -> u32 {
        self.of[slot_of(node, self.particle_count)]
    }

    /// The place among the members of a node's body, if it is one.
    pub fn member(&self, node: u32) -> Option<usize> {
        self.members.binary_search(&self.of(node)).ok()
    }

    /// It is listed on first use, since a world that is one island has no need of it.
    pub(super) fn contents(&self, model: &Model<D>) -> &Contents {
        self.contents.get_or_init(|| {
            let (count, size, none) = (self.nodes.iter().len(), model.size(), Size::default());
            let live = size.since(&none).filter(|&item| model.is_live(item));
            let home = |item: Item| Some((self.of(*model.nodes_of(item).first()?), item.address()));
            let items = Vec::from_iter(live.filter_map(home));
            let muscles = model.muscles.iter().zip(0..).filter(|it| model.links.is_live(it.0.link));
            let muscles =
                muscles.map(|(it, index)| (self.of(model.links[it.link as usize].ends[0]), index));
            let scripts = model.kinematics.iter().zip(0..);
            let scripts = scripts.filter_map(|(it, i)| Some((self.of(it.nodes().next()?), i)));
            Contents {
                items: CsrLists::new(count, items.iter().copied()),
                muscles: CsrLists::new(count, muscles),
                kinematics: CsrLists::new(count, scripts),
            }
        })
    }
}

/// A node's place in a list of the particles and then the obstacles.
fn slot_of(node: u32, particle_count: usize) -> usize {
    obstacle_of(node).map_or(node as usize, |index| particle_count + index)
}

/// The box of these nodes, grown so that two things which touch have boxes that overlap.
pub(super) fn bounds_of<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    nodes: &[u32],
) -> Bounds<D> {
    let margins = nodes.iter().map(|&node| reach(model.radius_of(node)) + at.solid(node));
    Bounds::around(nodes.iter().map(|&node| at.at(node))).grown(margins.fold(0.0, f64::max))
}
