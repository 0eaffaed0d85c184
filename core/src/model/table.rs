//! Rows that keep their index for good, and the names of those that can be removed.

use std::ops::Deref;

/// One kind of thing in a model. As a slice it has every row that there has ever been, so that no
/// index changes; [`live`](Self::live) leaves out those that have been removed.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<T> {
    pub(crate) rows: Vec<T>,
    pub(crate) tombstones: Tombstones,
}

impl<T> Table<T> {
    /// Each row that has not been removed, after its index.
    #[inline]
    pub fn live(&self) -> impl Iterator<Item = (u32, &T)> + Clone {
        (0..).zip(&self.rows).filter(|&(index, _)| !self.tombstones.has(index))
    }

    /// Whether a row exists and has not been removed.
    #[inline]
    pub fn is_live(&self, index: u32) -> bool {
        (index as usize) < self.rows.len() && !self.tombstones.has(index)
    }

    /// The rows that have been removed, in the order in which they went.
    pub fn removed(&self) -> &[u32] {
        self.tombstones.log()
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), tombstones: Tombstones::default() }
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        &self.rows
    }
}

/// Which rows of a table have been removed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tombstones {
    /// It ends after the last that was ever marked.
    is_marked: Vec<bool>,
    log: Vec<u32>,
}

impl Tombstones {
    #[inline]
    pub fn has(&self, index: u32) -> bool {
        self.is_marked.get(index as usize) == Some(&true)
    }

    /// A mark can be taken back until it is [confirmed](Self::confirm).
    pub fn mark(&mut self, index: u32, is_removed: bool) {
        self.is_marked.resize(self.is_marked.len().max(index as usize + 1), false);
        self.is_marked[index as usize] = is_removed;
    }

    pub fn confirm(&mut self, index: u32) {
        self.log.push(index);
    }

    pub fn log(&self) -> &[u32] {
        &self.log
    }
}

/// Something in a model, by its index in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Item {
    /// A particle.
    Particle(u32),
    /// A spring or rod.
    Link(u32),
    /// An edge, which stands for every colliding link between its ends.
    Edge(u32),
    /// A triangle.
    Triangle(u32),
    /// A bend.
    Bend(u32),
    /// A hinge.
    Hinge(u32),
    /// A solid.
    Solid(u32),
    /// An element from a plugin.
    Element {
        /// Its table's place in [`Model::elements`](crate::Model::elements).
        kind: u32,
        /// Its index in that table.
        index: u32,
    },
}

/// The tables of [`Item`] in the order of their numbers, which files store. Those of plugins follow.
const TABLES: [fn(u32) -> Item; 7] =
    [Item::Particle, Item::Link, Item::Edge, Item::Triangle, Item::Bend, Item::Hinge, Item::Solid];

impl Item {
    /// The number of the first table of a plugin's elements.
    pub(crate) const FIRST_KIND: u32 = TABLES.len() as u32;

    /// The number of its table, and its index there.
    pub(crate) fn address(self) -> [u32; 2] {
        match self {
            Self::Particle(index) => [0, index],
            Self::Link(index) => [1, index],
            Self::Edge(index) => [2, index],
            Self::Triangle(index) => [3, index],
            Self::Bend(index) => [4, index],
            Self::Hinge(index) => [5, index],
            Self::Solid(index) => [6, index],
            Self::Element { kind, index } => [kind.saturating_add(Self::FIRST_KIND), index],
        }
    }

    pub(crate) fn at([table, index]: [u32; 2]) -> Self {
        match table.checked_sub(Self::FIRST_KIND) {
            Some(kind) => Self::Element { kind, index },
            None => TABLES[table as usize](index),
        }
    }
}

impl std::fmt::Display for Item {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = ["particle", "link", "edge", "triangle", "bend", "hinge", "solid"];
        match (*self, self.address()) {
            (Self::Element { kind, index }, _) => write!(f, "element {index} of kind {kind}"),
            (_, [table, index]) => write!(f, "{} {index}", names[table as usize]),
        }
    }
}
