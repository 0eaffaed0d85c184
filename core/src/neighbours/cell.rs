//! Cells: a few connected edges and their particles, which the lists treat as one thing.
//!
//! Cells follow from the model alone, so anything ordered by cell is ordered the same however old
//! the lists are.

use crate::model::NONE;
use crate::pair::obstacle_of;
use crate::{Model, Pair, Topology};

/// Most points, and most edges, in a cell: the pairs of two cells then fit the bits of a `u64`.
pub(super) const CAPACITY: usize = 8;

/// The kinds of pair between two cells, each of which has a mask. Bit `8i + j` stands for the
/// first primitive `i` and the second `j`.
pub(super) const POINT_EDGE: usize = 0;
/// A point of the second cell with an edge of the first.
pub(super) const EDGE_POINT: usize = 1;
pub(super) const EDGE_EDGE: usize = 2;
pub(super) const POINT_POINT: usize = 3;

/// Connected edges, a loose particle or an obstacle.
#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    /// The nodes that this cell owns, then the ends of its edges that other cells own.
    nodes: [u32; 2 * CAPACITY],
    edges: [[u32; 2]; CAPACITY],
    node_count: u8,
    point_count: u8,
    edge_count: u8,
    /// A bit for each point that is tested against edges. In 3D the edges guard each other, and
    /// only a free end or a loose point needs it.
    pub probes: u8,
    /// Whether this is one edge joined to no other, so that only its ends can meet each other.
    pub is_lone_edge: bool,
    pub is_plane: bool,
    pub has_unpinned: bool,
    /// The rig that every node is fixed to, if there is one.
    pub mount: Option<u32>,
    /// The greatest radius and core of any node.
    pub radius: f64,
    pub core: f64,
}

impl Cell {
    #[inline]
    pub fn nodes(&self) -> &[u32] {
        &self.nodes[..self.node_count as usize]
    }

    /// The nodes that belong to this cell and no other.
    #[inline]
    pub fn points(&self) -> &[u32] {
        &self.nodes[..self.point_count as usize]
    }

    #[inline]
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges[..self.edge_count as usize]
    }

    /// The pair that bit `bit` of mask `kind` stands for, between this cell and `other`.
    #[inline(always)]
    pub fn pair(&self, other: &Self, kind: usize, bit: usize) -> Pair {
        let (i, j) = (bit / CAPACITY % CAPACITY, bit % CAPACITY);
        match kind {
            POINT_EDGE => Pair::new([self.nodes[i]; 2], other.edges[j]),
            EDGE_POINT => Pair::new([other.nodes[i]; 2], self.edges[j]),
            EDGE_EDGE => Pair::new(self.edges[i], other.edges[j]),
            _ => Pair::new([self.nodes[i]; 2], [other.nodes[j]; 2]),
        }
    }

    fn own(&mut self, node: u32) {
        self.nodes[self.point_count as usize] = node;
        self.point_count += 1;
        self.node_count += 1;
    }

    fn finish<const D: usize>(&mut self, model: &Model<D>, topology: &Topology) {
        for node in self.edges.into_iter().take(self.edge_count as usize).flatten() {
            if !self.nodes().contains(&node) {
                self.nodes[self.node_count as usize] = node;
                self.node_count += 1;
            }
        }
        let is_end = |&node: &u32| obstacle_of(node).is_some() || topology.edges_at[node].len() < 2;
        let probes = self.points().iter().enumerate().filter(|(_, node)| D == 2 || is_end(node));
        self.probes = probes.fold(0, |bits, (slot, _)| bits | 1 << slot);
        self.is_lone_edge = self.edge_count == 1 && self.nodes().iter().all(is_end);
        self.is_plane = model.is_plane(self.nodes[0]);
        self.has_unpinned = self.nodes().iter().any(|&node| model.mount(node).is_none());
        let mount = model.mount(self.nodes[0]);
        self.mount = mount.filter(|_| self.nodes().iter().all(|&node| model.mount(node) == mount));
        self.radius = self.nodes().iter().map(|&node| model.radius_of(node)).fold(0.0, f64::max);
        self.core = self.nodes().iter().map(|&node| model.core_of(node)).fold(0.0, f64::max);
    }
}

/// Every cell, with planes last.
#[derive(Default)]
pub(super) struct Cells {
    pub all: Vec<Cell>,
    /// The number of cells that are not planes.
    pub bounded: usize,
    of_particle: Vec<u32>,
    of_edge: Vec<u32>,
    of_obstacle: Vec<u32>,
}

impl Cells {
    /// Each edge joins the latest cell at one of its ends while that has room.
    pub fn new<const D: usize>(model: &Model<D>, topology: &Topology) -> Self {
        let mut cells = Self {
            of_particle: vec![NONE; model.particle_count()],
            of_obstacle: vec![NONE; model.obstacles.len()],
            ..Self::default()
        };
        let mut latest = cells.of_particle.clone();
        for &ends in &model.edges {
            let new_points = ends.iter().filter(|&&end| latest[end as usize] == NONE).count();
            let has_room = |cell: &Cell| {
                cell.edges().len() < CAPACITY && cell.points().len() + new_points <= CAPACITY
            };
            let mut candidates = ends.into_iter().map(|end| latest[end as usize]);
            let joined =
                candidates.find(|&index| cells.all.get(index as usize).is_some_and(has_room));
            let index = joined.unwrap_or_else(|| cells.push());
            for end in ends {
                if std::mem::replace(&mut latest[end as usize], index) == NONE {
                    cells.own(index, end);
                }
            }
            let cell = &mut cells.all[index as usize];
            cell.edges[cell.edge_count as usize] = ends;
            cell.edge_count += 1;
            cells.of_edge.push(index);
        }
        let loose = (0..model.particle_count() as u32)
            .filter(|&particle| latest[particle as usize] == NONE);
        let (planes, spheres): (Vec<u32>, Vec<u32>) =
            model.obstacle_nodes().partition(|&node| model.is_plane(node));
        for node in loose.chain(spheres).chain(planes.iter().copied()) {
            let index = cells.push();
            cells.own(index, node);
        }
        cells.bounded = cells.all.len() - planes.len();
        cells.all.iter_mut().for_each(|cell| cell.finish(model, topology));
        cells
    }

    fn push(&mut self) -> u32 {
        self.all.push(Cell::default());
        self.all.len() as u32 - 1
    }

    fn own(&mut self, cell: u32, node: u32) {
        self.all[cell as usize].own(node);
        match obstacle_of(node) {
            Some(index) => self.of_obstacle[index] = cell,
            None => self.of_particle[node as usize] = cell,
        }
    }

    fn of_node(&self, node: u32) -> u32 {
        match obstacle_of(node) {
            Some(index) => self.of_obstacle[index],
            None => self.of_particle[node as usize],
        }
    }

    /// The cells in which a node appears, with repeats.
    pub fn around<'a>(&'a self, topology: &'a Topology, node: u32) -> impl Iterator<Item = u32> {
        let edges = if obstacle_of(node).is_some() { &[] } else { &topology.edges_at[node] };
        edges.iter().map(|&edge| self.of_edge[edge as usize]).chain([self.of_node(node)])
    }

    /// The cells of a pair, its mask and its bit. `None` if the lists would never hold it as given,
    /// as when the model has grown since they did.
    pub fn locate(&self, topology: &Topology, pair: Pair) -> Option<([u32; 2], usize, usize)> {
        let place = |ends @ [a, b]: [u32; 2]| {
            if a == b {
                let cell = self.of_node(a);
                return Some((
                    cell,
                    self.all[cell as usize].points().iter().position(|&node| node == a)?,
                ));
            }
            self.around(topology, a).find_map(|cell| {
                Some((cell, self.all[cell as usize].edges().iter().position(|&edge| edge == ends)?))
            })
        };
        let [a, b, c, d] = pair.slots();
        let ((first, i), (second, j)) = (place([a, b])?, place([c, d])?);
        let kind = match (a == b, c == d, first <= second) {
            (true, false, true) => POINT_EDGE,
            (true, false, false) => EDGE_POINT,
            (false, false, true) => EDGE_EDGE,
            (true, true, true) => POINT_POINT,
            _ => return None,
        };
        Some(([first.min(second), first.max(second)], kind, CAPACITY * i + j))
    }
}
