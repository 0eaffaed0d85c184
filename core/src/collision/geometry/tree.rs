//! A bounding-box tree, built by halving and never updated.

use super::Bounds;
use crate::Vector;

/// Boxes in a leaf. Testing a few in a row costs less than descending to each.
const LEAF: usize = 4;

/// Reorders `items` so that the first half lies before the second along their longest axis, and
/// returns the size of the first. Ties break by id, so the halves depend on nothing else.
pub(crate) fn halve<const D: usize>(items: &mut [(Vector<D>, u32)]) -> usize {
    let axis = Bounds::around(items.iter().map(|item| item.0)).longest_axis();
    let middle = items.len() / 2;
    items
        .select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    middle
}

/// Nodes are in depth-first order, so a search needs no stack.
#[derive(Default)]
pub struct Tree<const D: usize> {
    nodes: Vec<Node<D>>,
}

struct Node<const D: usize> {
    bounds: Bounds<D>,
    /// The node after this one's descendants.
    skip: u32,
    /// The box that this node is, unless it only groups others.
    id: Option<u32>,
}

impl<const D: usize> Tree<D> {
    /// A tree of finite boxes, each known by its index.
    pub fn new(boxes: &[Bounds<D>]) -> Self {
        let mut items: Vec<_> = boxes.iter().map(Bounds::centre).zip(0..).collect();
        let mut tree = Self { nodes: Vec::with_capacity(2 * boxes.len()) };
        tree.build(boxes, &mut items);
        tree
    }

    /// A tree of the box round each of some sets of points.
    pub fn around<const N: usize>(sets: impl Iterator<Item = [Vector<D>; N]>) -> Self {
        Self::new(&Vec::from_iter(sets.map(Bounds::around)))
    }

    fn build(&mut self, boxes: &[Bounds<D>], items: &mut [(Vector<D>, u32)]) -> Bounds<D> {
        let at = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::EMPTY, skip: 0, id: None });
        let mut bounds = Bounds::EMPTY;
        if items.len() <= LEAF {
            for &(_, id) in &*items {
                let skip = self.nodes.len() as u32 + 1;
                self.nodes.push(Node { bounds: boxes[id as usize], skip, id: Some(id) });
                bounds = bounds.union(boxes[id as usize]);
            }
        } else {
            let middle = halve(items);
            let (first, second) = items.split_at_mut(middle);
            bounds = self.build(boxes, first).union(self.build(boxes, second));
        }
        self.nodes[at] = Node { bounds, skip: self.nodes.len() as u32, id: None };
        bounds
    }

    /// The boxes that overlap `bounds`.
    pub fn overlapping(&self, bounds: Bounds<D>) -> impl Iterator<Item = u32> {
        self.search(move |other| other.overlaps(&bounds))
    }

    /// The box whose contents have the least `distance` from a point.
    pub fn nearest(&self, point: Vector<D>, distance: impl Fn(u32) -> f64) -> Option<u32> {
        let (least, mut nearest) = (std::cell::Cell::new(f64::INFINITY), None);
        for id in self.search(|it| it.gap_squared(&Bounds::at(point)).sqrt() < least.get()) {
            let own = distance(id);
            if own < least.get() {
                least.set(own);
                nearest = Some(id);
            }
        }
        nearest
    }

    /// The boxes that pass a `test`, which every box round such a box passes too.
    #[inline]
    pub fn search(&self, test: impl Fn(&Bounds<D>) -> bool) -> impl Iterator<Item = u32> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while let Some(node) = self.nodes.get(next) {
                let overlaps = test(&node.bounds);
                next = if overlaps { next + 1 } else { node.skip as usize };
                if overlaps && node.id.is_some() {
                    return node.id;
                }
            }
            None
        })
    }
}
