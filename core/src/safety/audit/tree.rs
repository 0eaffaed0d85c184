//! The audit's broad phase: a tree of boxes, searched against itself.
//!
//! Boxes are made by comparing coordinates and never by arithmetic, so rounding cannot lose a pair.
//! A tree has no cell size to suit to the edges, and a very long edge costs one walk over the
//! boxes that it meets.

use std::array::from_fn;
use std::ops::Range;

use crate::Executor;

/// Most boxes in a leaf. Below this, comparing them all is cheaper than splitting again.
const LEAF_SIZE: usize = 6;

/// Boxes or nodes in a piece of parallel work.
const CHUNK: usize = 1024;

/// A closed, axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds<const D: usize> {
    low: [f64; D],
    high: [f64; D],
}

impl<const D: usize> Bounds<D> {
    const EMPTY: Self = Self { low: [f64::INFINITY; D], high: [f64::NEG_INFINITY; D] };

    /// The box with these opposite corners.
    pub fn between(a: [f64; D], b: [f64; D]) -> Self {
        Self { low: from_fn(|k| a[k].min(b[k])), high: from_fn(|k| a[k].max(b[k])) }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            low: from_fn(|k| self.low[k].min(other.low[k])),
            high: from_fn(|k| self.high[k].max(other.high[k])),
        }
    }

    fn meets(&self, other: &Self) -> bool {
        (0..D).all(|k| self.low[k] <= other.high[k] && other.low[k] <= self.high[k])
    }

    fn middle(&self, axis: usize) -> f64 {
        0.5 * (self.low[axis] + self.high[axis])
    }

    fn side(&self, axis: usize) -> f64 {
        self.high[axis] - self.low[axis]
    }

    fn girth(&self) -> f64 {
        (0..D).map(|axis| self.side(axis)).sum()
    }
}

struct Item<const D: usize> {
    bounds: Bounds<D>,
    index: u32,
}

struct Node<const D: usize> {
    bounds: Bounds<D>,
    items: Range<usize>,
    /// How many places before it they are.
    children: Option<[usize; 2]>,
}

/// A balanced tree over numbered boxes.
pub(super) struct Tree<const D: usize> {
    items: Vec<Item<D>>,
    /// Children come before their parent, so the root is last.
    nodes: Vec<Node<D>>,
}

impl<const D: usize> Tree<D> {
    /// Builds the tree. Its shape depends only on the boxes, as ties are broken by index.
    pub fn new(exec: &Executor, boxes: impl Iterator<Item = Bounds<D>>) -> Self {
        let mut items =
            Vec::from_iter(boxes.zip(0..).map(|(bounds, index)| Item { bounds, index }));
        let mut nodes = Vec::new();
        add_node(exec, &mut items, 0, &mut nodes);
        Self { items, nodes }
    }

    /// Offers `wanted` each pair of boxes that meet, once and with the lower index first, and
    /// returns the first pair that it accepts.
    pub fn find_pair(
        &self,
        exec: &Executor,
        wanted: impl Fn([u32; 2]) -> bool + Sync,
    ) -> Option<[u32; 2]> {
        let find_under = |node: usize| match self.children(node) {
            Some([left, right]) => self.find_across(left, right, &wanted),
            None => {
                let items = &self.items[self.nodes[node].items.clone()];
                (1..items.len()).find_map(|i| find_with(&items[i], &items[..i], &wanted))
            }
        };
        let found = exec.ranges(self.nodes.len(), CHUNK, |mut nodes| nodes.find_map(find_under));
        found.into_iter().flatten().next()
    }

    fn children(&self, node: usize) -> Option<[usize; 2]> {
        self.nodes[node].children.map(|[left, right]| [node - left, node - right])
    }

    /// Searches the pairs with one box under each node. The larger node is opened first, which
    /// singles out a long edge before it can drag its neighbours in the tree along.
    fn find_across(
        &self,
        first: usize,
        second: usize,
        wanted: &impl Fn([u32; 2]) -> bool,
    ) -> Option<[u32; 2]> {
        let (a, b) = (&self.nodes[first], &self.nodes[second]);
        if !a.bounds.meets(&b.bounds) {
            return None;
        }
        let (large, small) =
            if a.bounds.girth() >= b.bounds.girth() { (first, second) } else { (second, first) };
        match (self.children(large), self.children(small), large, small) {
            (Some(children), _, _, other) | (None, Some(children), other, _) => {
                children.iter().find_map(|&child| self.find_across(child, other, wanted))
            }
            (None, None, ..) => {
                let others = &self.items[b.items.clone()];
                let mut near =
                    self.items[a.items.clone()].iter().filter(|it| it.bounds.meets(&b.bounds));
                near.find_map(|item| find_with(item, others, wanted))
            }
        }
    }
}

/// Adds the nodes over some `items`, which begin at the place `first` among all.
fn add_node<const D: usize>(
    exec: &Executor,
    items: &mut [Item<D>],
    first: usize,
    nodes: &mut Vec<Node<D>>,
) {
    let range = first..first + items.len();
    if items.len() <= LEAF_SIZE {
        items.sort_unstable_by_key(|item| item.index);
        let bounds = items.iter().map(|item| item.bounds).fold(Bounds::EMPTY, Bounds::join);
        return nodes.push(Node { bounds, items: range, children: None });
    }
    let (axis, half) = (widest_axis(items), items.len().div_ceil(2));
    items.select_nth_unstable_by(half, |a, b| {
        a.bounds.middle(axis).total_cmp(&b.bounds.middle(axis)).then(a.index.cmp(&b.index))
    });
    let mut ends = [0; 2];
    if half > CHUNK {
        let halves = exec.chunks(items, half, |at, items| {
            let mut own = Vec::new();
            add_node(exec, items, first + at, &mut own);
            own
        });
        for (end, own) in ends.iter_mut().zip(halves) {
            nodes.extend(own);
            *end = nodes.len();
        }
    } else {
        for (k, items) in items.chunks_mut(half).enumerate() {
            add_node(exec, items, first + k * half, nodes);
            ends[k] = nodes.len();
        }
    }
    let bounds = nodes[ends[0] - 1].bounds.join(nodes[ends[1] - 1].bounds);
    nodes.push(Node { bounds, items: range, children: Some([ends[1] - ends[0] + 1, 1]) });
}

fn find_with<const D: usize>(
    item: &Item<D>,
    others: &[Item<D>],
    wanted: &impl Fn([u32; 2]) -> bool,
) -> Option<[u32; 2]> {
    others
        .iter()
        .filter(|other| item.bounds.meets(&other.bounds))
        .map(|other| [item.index.min(other.index), item.index.max(other.index)])
        .find(|&pair| wanted(pair))
}

/// The axis along which the middles of the boxes are most spread.
fn widest_axis<const D: usize>(items: &[Item<D>]) -> usize {
    let spread = items.iter().fold(Bounds::<D>::EMPTY, |spread, item| {
        let middle = from_fn(|axis| item.bounds.middle(axis));
        spread.join(Bounds { low: middle, high: middle })
    });
    (1..D).fold(
        0,
        |widest, axis| {
            if spread.side(axis) > spread.side(widest) { axis } else { widest }
        },
    )
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    fn assert_offers_the_pairs_of_brute_force<const D: usize>(count: u32) {
        let mut random = Pcg64::seed_from_u64(u64::from(count));
        let mut random_box = |index: u32| {
            let reach = if index.is_multiple_of(50) { 40 } else { 2 };
            let corner: [f64; D] = from_fn(|_| f64::from(random.random_range(0..30)));
            Bounds::between(
                corner,
                corner.map(|x| x + f64::from(random.random_range(-reach..=reach))),
            )
        };
        let boxes: Vec<_> = (0..count).map(&mut random_box).collect();

        let (exec, offered) = (Executor::new(2).unwrap(), std::sync::Mutex::new(Vec::new()));
        let found = Tree::new(&exec, boxes.iter().copied()).find_pair(&exec, |pair| {
            offered.lock().unwrap().push(pair);
            false
        });
        let mut offered = offered.into_inner().unwrap();
        offered.sort_unstable();

        let all = (0..count).flat_map(|i| (i + 1..count).map(move |j| [i, j]));
        let expected: Vec<_> =
            all.filter(|&[i, j]| boxes[i as usize].meets(&boxes[j as usize])).collect();
        assert_eq!((found, offered), (None, expected));
    }

    #[test]
    fn every_pair_of_boxes_that_meet_is_offered_exactly_once() {
        for count in [0, 1, 2, 6, 7, 13, 100, 2500] {
            assert_offers_the_pairs_of_brute_force::<2>(count);
            assert_offers_the_pairs_of_brute_force::<3>(count);
        }
    }
}
