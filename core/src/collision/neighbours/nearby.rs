//! The lists as a solver reads them: in tiles of space, each a piece of parallel work.
//!
//! Tiles are cut when a run of substeps opens, from the positions then, so they do not depend on
//! the age of the lists.

use super::cluster::Cluster;
use super::{ClusterPair, Neighbours};
use crate::collision::geometry::halve;
use crate::{CsrLists, Motion, Pair, Placement, Topology, Vector};

/// Most clusters in a tile: some 1,000 particles, or tens of microseconds for a sweep of their contacts.
const TILE_CLUSTERS: usize = 128;

/// Clusters are placed on a grid of this many radii for cutting. Otherwise the least tremor would move
/// some to another tile, change the order of the solve, and so keep a resting pile trembling.
const TILE_GRID: f64 = 16.0;

#[derive(Default)]
pub(super) struct Tiles {
    /// The tile of each cluster that has a particle free to move.
    of_cluster: Vec<Option<u32>>,
    /// Whether each cluster has a node that is not.
    pub is_held: Vec<bool>,
    count: usize,
    /// The cluster pairs of each tile, in order, with their clusters.
    pub cluster_pairs: CsrLists<(u32, [u32; 2])>,
}

impl Tiles {
    fn cut<const D: usize>(&mut self, items: &mut [(Vector<D>, u32)]) {
        if items.len() <= TILE_CLUSTERS {
            items.iter().for_each(|&(_, cluster)| {
                self.of_cluster[cluster as usize] = Some(self.count as u32)
            });
            self.count += 1;
        } else {
            let middle = halve(items);
            let (first, second) = items.split_at_mut(middle);
            self.cut(first);
            self.cut(second);
        }
    }

    fn home(&self, clusters: [u32; 2]) -> Option<u32> {
        clusters.into_iter().find_map(|cluster| *self.of_cluster.get(cluster as usize)?)
    }

    pub fn sort_cluster_pairs(&mut self, cluster_pairs: &[ClusterPair], active: &[u32]) {
        let homes = Vec::from_iter(active.iter().filter_map(|&index| {
            let clusters = cluster_pairs[index as usize].clusters;
            Some((self.home(clusters)?, (index, clusters)))
        }));
        self.cluster_pairs = CsrLists::new(self.count, homes.iter().copied());
    }
}

impl<const D: usize> Neighbours<D> {
    /// Cuts the clusters into tiles. Sleeping ones are cut too and then left out, so that an island
    /// which falls asleep does not change the order of the solve for those still settling.
    pub fn cut_tiles(&mut self, at: &Placement<'_, D>, inverse_mass: &[f64]) {
        let place = |cluster: &Cluster| {
            let grid = TILE_GRID * cluster.radius;
            Vector(
                at.at(cluster.nodes()[cluster.nodes().len() / 2])
                    .0
                    .map(|x| (x / grid).round() * grid),
            )
        };
        let movable = self.clusters.all.iter().zip(0..).filter(|(cluster, _)| cluster.has_unpinned);
        let mut items: Vec<_> = movable.map(|(cluster, index)| (place(cluster), index)).collect();
        self.tiles = Tiles { of_cluster: vec![None; self.clusters.all.len()], ..Tiles::default() };
        self.tiles.cut(&mut items);
        let is_free = |&node: &u32| inverse_mass.get(node as usize).is_some_and(|&w| w > 0.0);
        for (cluster, tile) in self.clusters.all.iter().zip(&mut self.tiles.of_cluster) {
            *tile = tile.filter(|_| cluster.nodes().iter().any(is_free));
        }
        let is_held = |cluster: &Cluster| !cluster.nodes().iter().all(is_free);
        self.tiles.is_held = self.clusters.all.iter().map(is_held).collect();
        self.tiles.sort_cluster_pairs(&self.cluster_pairs, &self.active);
        self.odometers.clear();
        self.odometers.resize(self.clusters.all.len(), 0.0);
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.count
    }

    /// The tile and rank with which [`Nearby::candidates`] would give a pair.
    pub fn locate(&self, topology: &Topology, pair: Pair) -> Option<(usize, u64)> {
        let (clusters, kind, bit) = self.clusters.locate(topology, pair)?;
        Some((self.tiles.home(clusters)? as usize, rank(clusters) + (64 * kind + bit) as u64))
    }
}

/// The rank of the first of the 256 pairs between two clusters. The limits keep clusters below 2²⁸.
pub(super) fn rank([first, second]: [u32; 2]) -> u64 {
    u64::from(first) << 36 | u64::from(second) << 8
}

#[inline]
pub(super) fn clusters_of(rank: u64) -> [u32; 2] {
    [(rank >> 36) as u32, (rank >> 8) as u32 & ((1 << 28) - 1)]
}

/// The pairs that may touch during a proposed motion.
#[derive(Clone, Copy)]
pub struct Nearby<'a, const D: usize> {
    /// That motion.
    pub motion: Motion<'a, D>,
    pub(crate) lists: &'a Neighbours<D>,
}
