//! Clusters: a few connected edges or triangles and their particles, which the lists treat as one thing.
//!
//! Clusters follow from the model alone, so anything ordered by cluster is ordered the same however old
//! the lists are.

use std::sync::OnceLock;

use crate::collision::pair::{FIRST_OBSTACLE, obstacle_of};
use crate::collision::primitive::Primitive;
use crate::lanes::WIDTH;
use crate::model::NONE;
use crate::model::exclusions::Exclusions;
use crate::{CsrLists, Model, Pair, Topology};

/// Most points, edges and triangles in a cluster: the pairs of two clusters then fit the bits of a `u64`.
pub(super) const CAPACITY: usize = 8;

/// The kinds of pair between two clusters, each of which has a mask. Bit `8i + j` stands for the
/// first primitive `i` and the second `j`. A cluster's *pieces* are its triangles if it has any, and
/// otherwise its edges.
pub(super) const POINT_PIECE: usize = 0;
/// A point of the second cluster with a piece of the first.
pub(super) const PIECE_POINT: usize = 1;
pub(super) const EDGE_EDGE: usize = 2;
pub(super) const POINT_POINT: usize = 3;

/// Connected edges, a patch of triangles with some of their sides, a loose particle or an obstacle.
#[derive(Clone, Debug, Default)]
pub(super) struct Cluster {
    /// The nodes that this cluster owns, then those of its pieces that other clusters own.
    nodes: [u32; 2 * CAPACITY],
    edges: [[u32; 2]; CAPACITY],
    /// Corners, as places in `nodes`.
    faces: [[u8; 3]; CAPACITY],
    face_count: u8,
    node_count: u8,
    point_count: u8,
    edge_count: u8,
    /// A bit for each point that is tested against edges. In 3D the edges guard each other, and
    /// only a free end or a loose point needs it. Every point is tested against triangles.
    pub probes: u8,
    /// Whether this is one edge joined to no other, so that only its ends can meet each other.
    pub is_lone_edge: bool,
    pub is_plane: bool,
    /// Whether some of its pairs may not be [guarded](Model::is_guarded), though they share no node.
    pub may_be_exempt: bool,
    pub has_unpinned: bool,
    /// The kinematic body that every node is fixed to, if there is one and they are [inert](Model::are_inert).
    pub mount: Option<u32>,
    /// Its object, if that is a rigid body.
    pub rigid: Option<u32>,
    /// The greatest radius and core of any node.
    pub radius: f64,
    pub core: f64,
}

impl Cluster {
    #[inline]
    pub fn nodes(&self) -> &[u32] {
        &self.nodes[..self.node_count as usize]
    }

    /// The nodes that belong to this cluster and no other.
    #[inline]
    pub fn points(&self) -> &[u32] {
        &self.nodes[..self.point_count as usize]
    }

    #[inline]
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges[..self.edge_count as usize]
    }

    #[inline]
    pub fn faces(&self) -> impl ExactSizeIterator<Item = [u32; 3]> {
        (0..self.face_count as usize).map(|index| self.face(index))
    }

    #[inline(always)]
    pub fn face(&self, index: usize) -> [u32; 3] {
        std::array::from_fn(|k| self.nodes[self.faces[index][k] as usize % (2 * CAPACITY)])
    }

    #[inline]
    pub fn is_patch(&self) -> bool {
        self.face_count > 0
    }

    /// Whether it is a loose particle or an obstacle.
    #[inline]
    pub fn is_point(&self) -> bool {
        self.node_count == 1
    }

    #[inline(always)]
    fn against(&self, point: u32, piece: usize) -> Pair {
        if self.is_patch() {
            Pair::with_face(point, self.face(piece))
        } else {
            Pair::new([point; 2], self.edges[piece])
        }
    }

    /// The pair that bit `bit` of mask `kind` stands for, between this cluster and `other`.
    #[inline(always)]
    pub fn pair(&self, other: &Self, kind: usize, bit: usize) -> Pair {
        let (i, j) = (bit / CAPACITY % CAPACITY, bit % CAPACITY);
        match kind {
            POINT_PIECE => other.against(self.nodes[i], j),
            PIECE_POINT => self.against(other.nodes[i], j),
            EDGE_EDGE => Pair::new(self.edges[i], other.edges[j]),
            _ => Pair::new([self.nodes[i]; 2], [other.nodes[j]; 2]),
        }
    }

    fn has_room(&self, points: usize, edges: usize) -> bool {
        self.points().len() + points <= CAPACITY && self.edges().len() + edges <= CAPACITY
    }

    fn own(&mut self, node: u32) {
        self.nodes[self.point_count as usize] = node;
        self.point_count += 1;
        self.node_count += 1;
    }

    /// A node's place in `nodes`, where it is put if it is not yet. No point may be owned after this.
    fn place(&mut self, node: u32) -> u8 {
        let known = self.nodes().iter().position(|&other| other == node);
        known.unwrap_or_else(|| {
            self.nodes[self.node_count as usize] = node;
            self.node_count += 1;
            self.nodes().len() - 1
        }) as u8
    }

    fn finish<const D: usize>(&mut self, model: &Model<D>, topology: &Topology) {
        for node in self.edges.into_iter().take(self.edge_count as usize).flatten() {
            self.place(node);
        }
        let is_end = |&node: &u32| obstacle_of(node).is_some() || topology.edges_at[node].len() < 2;
        let probes = self.points().iter().enumerate().filter(|(_, node)| D == 2 || is_end(node));
        self.probes = probes.fold(0, |bits, (slot, _)| bits | 1 << slot);
        self.is_lone_edge = self.edge_count == 1 && self.nodes().iter().all(is_end);
        self.is_plane = model.is_plane(self.nodes[0]);
        self.may_be_exempt = self.nodes().iter().any(|&node| {
            model.mount(node).is_some()
                || model.rigid_at(node).is_some()
                || model.exemptions.of_node(node).next().is_some()
                || model.exemptions.is_linkage(model.object_of(node))
        });
        self.rigid = model.rigid_at(self.nodes[0]).map(|body| body.object);
        self.has_unpinned = self.nodes().iter().any(|&node| model.mount(node).is_none());
        let mount = model.mount(self.nodes[0]).filter(|_| model.are_inert(self.nodes()));
        self.mount = mount.filter(|_| self.nodes().iter().all(|&node| model.mount(node) == mount));
        self.radius = self.nodes().iter().map(|&node| model.radius_of(node)).fold(0.0, f64::max);
        self.core = self.nodes().iter().map(|&node| model.core_of(node)).fold(0.0, f64::max);
    }
}

/// Every cluster, with planes last.
#[derive(Default)]
pub(super) struct Clusters {
    pub all: Vec<Cluster>,
    /// The number of clusters that are not planes.
    pub bounded: usize,
    /// For each eight of those, their nodes side by side. A cluster with fewer repeats its first.
    pub abreast: CsrLists<[u32; WIDTH]>,
    pub exclusions: Exclusions,
    of_particle: Vec<u32>,
    of_edge: Vec<u32>,
    of_face: Vec<u32>,
    of_obstacle: Vec<u32>,
    /// The inverse of those four, made when it is first asked for.
    members: OnceLock<CsrLists<[u32; 2]>>,
}

impl Clusters {
    /// Patches come first. Each other edge joins the latest cluster at one of its ends while that has room.
    pub fn new<const D: usize>(model: &Model<D>, topology: &Topology) -> Self {
        let mut clusters = Self {
            exclusions: topology.excluded.clone(),
            of_particle: vec![NONE; model.particle_count()],
            of_obstacle: vec![NONE; model.obstacles.len()],
            of_edge: vec![NONE; model.edges.len()],
            of_face: vec![NONE; if D == 3 { model.triangles.len() } else { 0 }],
            ..Self::default()
        };
        for (face, _) in model.faces() {
            if clusters.of_face[face as usize] == NONE {
                clusters.grow_patch(model, topology, face);
            }
        }
        let mut latest = clusters.of_particle.clone();
        for (edge, &ends) in model.edges.live() {
            if clusters.of_edge[edge as usize] != NONE {
                continue;
            }
            let new_points = ends.iter().filter(|&&end| latest[end as usize] == NONE).count();
            let has_room =
                |cluster: &Cluster| !cluster.is_patch() && cluster.has_room(new_points, 1);
            let mut candidates = ends.into_iter().map(|end| latest[end as usize]);
            let joined =
                candidates.find(|&index| clusters.all.get(index as usize).is_some_and(has_room));
            let index = joined.unwrap_or_else(|| clusters.push());
            for end in ends {
                if std::mem::replace(&mut latest[end as usize], index) == NONE {
                    clusters.own(index, end);
                }
            }
            clusters.own_edge(index, edge, ends);
        }
        let loose = model
            .outer_particles()
            .filter(|&particle| latest[particle as usize] == NONE && !model.is_removed(particle));
        let (planes, spheres): (Vec<u32>, Vec<u32>) =
            model.obstacle_nodes().partition(|&node| model.is_plane(node));
        for node in loose.chain(spheres).chain(planes.iter().copied()) {
            let index = clusters.push();
            clusters.own(index, node);
        }
        clusters.bounded = clusters.all.len() - planes.len();
        clusters.all.iter_mut().for_each(|cluster| cluster.finish(model, topology));
        let eights = clusters.all[..clusters.bounded].chunks(WIDTH);
        let abreast = eights.clone().zip(0..).flat_map(|(eight, index)| {
            let node = move |lane: usize, slot: usize| {
                let nodes = eight[lane % eight.len()].nodes();
                nodes.get(slot).copied().unwrap_or(nodes[0])
            };
            let most = eight.iter().map(|cluster| cluster.nodes().len()).max().unwrap_or(0);
            (0..most).map(move |slot| (index, std::array::from_fn(|lane| node(lane, slot))))
        });
        clusters.abreast = CsrLists::new(eights.len(), Vec::from_iter(abreast).into_iter());
        clusters
    }

    /// Makes a cluster that spreads from the triangle `seed` across sides, and takes the sides and
    /// corners that no cluster has yet.
    fn grow_patch<const D: usize>(&mut self, model: &Model<D>, topology: &Topology, seed: u32) {
        let (index, mut queue, mut next, mut taken) = (self.push(), vec![seed], 0, Vec::new());
        while taken.len() < CAPACITY
            && let Some(&face) = queue.get(next)
        {
            next += 1;
            if self.of_face[face as usize] != NONE {
                continue;
            }
            let corners @ [a, b, c] = model.triangles[face as usize];
            let sides = [[a, b], [b, c], [c, a]];
            let points = corners.map(|it| Some(it).filter(|&it| self.of_node(it) == NONE));
            let edges = sides.map(|side| topology.edge_between(model, side));
            let edges = edges.map(|it| Some(it).filter(|&it| self.of_edge[it as usize] == NONE));
            let [points, edges] = [points, edges].map(|it| it.into_iter().flatten());
            if self.all[index as usize].has_room(points.clone().count(), edges.clone().count()) {
                self.of_face[face as usize] = index;
                points.for_each(|point| self.own(index, point));
                edges.for_each(|edge| self.own_edge(index, edge, model.edges[edge as usize]));
                taken.push(corners);
                queue.extend(sides.into_iter().flat_map(|side| topology.faces_on(model, side)));
            }
        }
        let cluster = &mut self.all[index as usize];
        cluster.face_count = taken.len() as u8;
        for (slot, corners) in taken.into_iter().enumerate() {
            cluster.faces[slot] = corners.map(|corner| cluster.place(corner));
        }
    }

    fn own_edge(&mut self, index: u32, edge: u32, ends: [u32; 2]) {
        let cluster = &mut self.all[index as usize];
        cluster.edges[cluster.edge_count as usize] = ends;
        cluster.edge_count += 1;
        self.of_edge[edge as usize] = index;
    }

    fn push(&mut self) -> u32 {
        self.all.push(Cluster::default());
        self.all.len() as u32 - 1
    }

    fn own(&mut self, cluster: u32, node: u32) {
        self.all[cluster as usize].own(node);
        match obstacle_of(node) {
            Some(index) => self.of_obstacle[index] = cluster,
            None => self.of_particle[node as usize] = cluster,
        }
    }

    fn of_node(&self, node: u32) -> u32 {
        match obstacle_of(node) {
            Some(index) => self.of_obstacle[index],
            None => self.of_particle[node as usize],
        }
    }

    /// The primitives that belong to a cluster and to no other.
    pub fn members(&self, cluster: u32) -> impl Iterator<Item = Primitive> {
        const KINDS: [fn(u32) -> Primitive; 3] =
            [Primitive::Point, Primitive::Edge, Primitive::Face];
        let members = self.members.get_or_init(|| {
            let owners = [
                (0, 0, &self.of_particle),
                (0, FIRST_OBSTACLE, &self.of_obstacle),
                (1, 0, &self.of_edge),
                (2, 0, &self.of_face),
            ];
            let members = owners.into_iter().flat_map(|(kind, first, owners)| {
                owners.iter().zip(first..).map(move |(&owner, index)| (owner, [kind, index]))
            });
            CsrLists::new(self.all.len(), members.filter(|&(owner, _)| owner != NONE))
        });
        members[cluster].iter().map(|&[kind, index]| KINDS[kind as usize](index))
    }

    /// The clusters in which a node appears, with repeats.
    pub fn around<'a>(&'a self, topology: &'a Topology, node: u32) -> impl Iterator<Item = u32> {
        let at =
            |groups: &'a CsrLists| if obstacle_of(node).is_some() { &[] } else { &groups[node] };
        let edges = at(&topology.edges_at).iter().map(|&edge| self.of_edge[edge as usize]);
        let faces = at(&topology.faces_at).iter().map(|&face| self.of_face[face as usize]);
        edges.chain(faces).chain([self.of_node(node)])
    }

    /// The clusters of a pair, its mask and its bit. `None` if the lists would never hold it as given,
    /// as when the model has been edited since they did.
    pub fn locate(&self, topology: &Topology, pair: Pair) -> Option<([u32; 2], usize, usize)> {
        let place = |ends @ [a, b]: [u32; 2]| {
            if a == b {
                let cluster = self.of_node(a);
                return Some((
                    cluster,
                    self.all[cluster as usize].points().iter().position(|&node| node == a)?,
                ));
            }
            self.around(topology, a).find_map(|cluster| {
                Some((
                    cluster,
                    self.all[cluster as usize].edges().iter().position(|&edge| edge == ends)?,
                ))
            })
        };
        let [a, b, c, d] = pair.slots();
        let place_face = |cluster: u32| {
            Some((cluster, self.all[cluster as usize].faces().position(|face| face == [b, c, d])?))
        };
        let ((first, i), (second, j)) = match pair.has_face() {
            true => (place([a, a])?, self.around(topology, b).find_map(place_face)?),
            false => (place([a, b])?, place([c, d])?),
        };
        let kind = match (a == b || pair.has_face(), c == d, first <= second) {
            (true, false, true) => POINT_PIECE,
            (true, false, false) => PIECE_POINT,
            (false, false, true) => EDGE_EDGE,
            (true, true, true) => POINT_POINT,
            _ => return None,
        };
        Some(([first.min(second), first.max(second)], kind, CAPACITY * i + j))
    }
}
