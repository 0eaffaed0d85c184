//! Elements whose type is not known: membranes and those of plugins, kept as rows of numbers.

use std::any::TypeId;

use super::{Cell, Coupling, Element, Membrane, Strain, Tie, at_nodes};
use crate::Vector;
use crate::limits::MAX_NODES;
use crate::model::table::Tombstones;

/// An element of any kind. Values of its nodes may be followed by others, which are ignored.
pub trait AnyElement<const D: usize> {
    /// Its [nodes](Element::nodes).
    fn particles(&self) -> &[u32];

    /// Shows `visit` its [strains](Element::strains).
    fn each_strain(&self, at: &[Vector<D>], visit: &mut dyn FnMut(&Strain<D>));

    /// The joules that it holds, with the model's particles at `positions`.
    fn energy(&self, positions: &[Vector<D>]) -> f64;

    /// Whether it has a rigid strain that is not slack there.
    fn is_constrained(&self, positions: &[Vector<D>]) -> bool;

    /// Writes its [forces](Element::forces).
    fn node_forces(&self, at: &[Vector<D>], velocities: &[Vector<D>], forces: &mut [Vector<D>]);
}

impl<const D: usize, E: Element> AnyElement<D> for E {
    fn particles(&self) -> &[u32] {
        self.nodes()
    }

    fn each_strain(&self, at: &[Vector<D>], visit: &mut dyn FnMut(&Strain<D>)) {
        let strains = self.strains(&at[..E::NODES]).into_iter().take(E::STRAINS);
        strains.for_each(|strain| visit(&strain));
    }

    // This and the next are written for each type, so that the gradients are never worked out.
    fn energy(&self, positions: &[Vector<D>]) -> f64 {
        let at = at_nodes(&self.nodes()[..E::NODES], |i| positions[i]);
        self.strains(&at[..E::NODES]).into_iter().take(E::STRAINS).map(|it| it.energy()).sum()
    }

    fn is_constrained(&self, positions: &[Vector<D>]) -> bool {
        let at = at_nodes(&self.nodes()[..E::NODES], |i| positions[i]);
        let mut strains = self.strains(&at[..E::NODES]).into_iter().take(E::STRAINS);
        strains.any(|strain| strain.is_rigid() && !strain.is_slack())
    }

    fn node_forces(&self, at: &[Vector<D>], velocities: &[Vector<D>], forces: &mut [Vector<D>]) {
        self.forces(&at[..E::NODES], &velocities[..E::NODES], &mut forces[..E::NODES]);
    }
}

type Visit<'a, const D: usize> = &'a mut dyn FnMut(&dyn AnyElement<D>);

/// What a world needs of an [`Element`] type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ElementKind<const D: usize> {
    pub name: &'static str,
    pub id: TypeId,
    pub nodes: usize,
    pub columns: usize,
    strains: usize,
    pub check: fn(&[u32], &[f64]) -> Result<(), String>,
    lend: fn(&[u32], &[f64], Visit<'_, D>),
}

impl<const D: usize> ElementKind<D> {
    pub fn of<E: Element>() -> Self {
        if TypeId::of::<E>() == TypeId::of::<Membrane>() {
            Self::of_membranes()
        } else {
            Self::new::<E>()
        }
    }

    /// Its code is in this crate, which is optimised for speed, whoever declares it.
    #[inline(never)]
    pub fn of_membranes() -> Self {
        Self::new::<Membrane>()
    }

    /// The same for the cells and the ties of solids.
    #[inline(never)]
    pub fn of_lattices() -> [Self; 2] {
        [Self::new::<Cell>(), Self::new::<Tie>()]
    }

    /// And for the couplings of joints.
    #[inline(never)]
    pub fn of_couplings() -> Self {
        Self::new::<Coupling>()
    }

    fn new<E: Element>() -> Self {
        Self {
            name: E::NAME,
            id: TypeId::of::<E>(),
            nodes: E::NODES,
            columns: E::COLUMNS,
            strains: E::STRAINS,
            check: |nodes, columns| E::from_row(nodes, columns).check(),
            lend: |nodes, columns, visit| visit(&E::from_row(nodes, columns)),
        }
    }
}

/// Elements of one kind, as their nodes and their columns.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ElementRows {
    pub name: String,
    /// Nodes and columns in a row. There is at least one node.
    pub widths: [usize; 2],
    pub nodes: Vec<u32>,
    pub columns: Vec<f64>,
}

impl ElementRows {
    pub fn new(name: &str, widths: [usize; 2]) -> Self {
        Self { name: name.to_owned(), widths, nodes: Vec::new(), columns: Vec::new() }
    }

    pub fn push<E: Element>(&mut self, element: &E) {
        const { assert!(E::NODES > 0 && E::NODES <= MAX_NODES) };
        self.nodes.extend(element.nodes());
        self.columns.extend(element.columns());
    }

    /// Writes over a row.
    pub fn set(&mut self, index: usize, nodes: &[u32], columns: impl IntoIterator<Item = f64>) {
        let [width, count] = self.widths;
        self.nodes[index * width..][..width].copy_from_slice(nodes);
        self.columns[index * count..][..count].iter_mut().zip(columns).for_each(|it| *it.0 = it.1);
    }

    pub fn len(&self) -> usize {
        self.nodes.len() / self.widths[0]
    }

    /// Whether each element gave as many nodes and columns as its kind says.
    pub fn is_whole(&self) -> bool {
        [self.nodes.len(), self.columns.len()] == self.widths.map(|width| width * self.len())
    }

    pub fn row(&self, index: usize) -> (&[u32], &[f64]) {
        let [nodes, columns] = self.widths;
        (&self.nodes[index * nodes..][..nodes], &self.columns[index * columns..][..columns])
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u32], &[f64])> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// Those from `first` on.
    pub fn tail(&self, first: usize) -> Self {
        let nodes = self.nodes[first * self.widths[0]..].to_vec();
        let columns = self.columns[first * self.widths[1]..].to_vec();
        Self { nodes, columns, ..Self::new(&self.name, self.widths) }
    }

    pub fn truncate(&mut self, count: usize) {
        self.nodes.truncate(count * self.widths[0]);
        self.columns.truncate(count * self.widths[1]);
    }
}

/// A model's elements of one kind, such as a plugin's. Each keeps its index for good, even once removed.
#[derive(Clone, Debug)]
pub struct ElementTable<const D: usize> {
    pub(crate) kind: ElementKind<D>,
    pub(crate) rows: ElementRows,
    pub(crate) tombstones: Tombstones,
}

impl<const D: usize> ElementTable<D> {
    pub(crate) fn new(kind: ElementKind<D>) -> Self {
        let rows = ElementRows::new(kind.name, [kind.nodes, kind.columns]);
        Self { kind, rows, tombstones: Tombstones::default() }
    }

    /// The kind's [name](Element::NAME).
    pub fn name(&self) -> &'static str {
        self.kind.name
    }

    /// How many there have ever been.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The particles of one.
    pub fn nodes(&self, index: u32) -> &[u32] {
        self.rows.row(index as usize).0
    }

    /// The index and the particles of each that has not been removed.
    pub fn live(&self) -> impl Iterator<Item = (u32, &[u32])> + Clone {
        let indices = (0..self.count() as u32).filter(|&index| !self.tombstones.has(index));
        indices.map(|index| (index, self.nodes(index)))
    }

    /// Whether its elements are of this type.
    #[inline]
    pub fn holds<E: Element>(&self) -> bool {
        self.kind.id == TypeId::of::<E>()
    }

    /// One of them, if they are of this type.
    #[inline]
    pub fn get<E: Element>(&self, index: u32) -> Option<E> {
        self.holds::<E>().then(|| {
            let (nodes, columns) = self.rows.row(index as usize);
            E::from_row(nodes, columns)
        })
    }

    /// Those that have been removed, in the order in which they went.
    pub fn removed(&self) -> &[u32] {
        self.tombstones.log()
    }

    /// The number of [strains](Element::STRAINS) of each.
    #[doc(hidden)]
    pub fn strain_count(&self) -> usize {
        self.kind.strains
    }

    /// The table in the stages' memory that has the tension of each strain of each of them.
    #[doc(hidden)]
    pub fn tensions_name(&self) -> String {
        format!("{} tensions", self.name())
    }

    /// Shows `visit` each strain of one of them, after its number, with the nodes `at` these places.
    #[doc(hidden)]
    pub fn each_strain(
        &self,
        index: u32,
        at: &[Vector<D>],
        mut visit: impl FnMut(usize, &Strain<D>),
    ) {
        let mut numbers = 0..;
        self.lend(index, &mut |element| {
            element.each_strain(at, &mut |strain| visit(numbers.next().unwrap_or(0), strain));
        });
    }

    /// Shows `visit` one of them.
    #[inline]
    pub(crate) fn lend(&self, index: u32, visit: Visit<'_, D>) {
        let (nodes, columns) = self.rows.row(index as usize);
        (self.kind.lend)(nodes, columns, visit);
    }
}
