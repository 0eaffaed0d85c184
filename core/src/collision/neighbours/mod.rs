//! Neighbour lists: the pairs that may touch during a substep. They are Verlet lists over cluster
//! pairs, as in molecular dynamics (Páll and Hess 2013).
//!
//! There are two levels. Clusters whose padded boxes overlap have a cluster pair, and a cluster pair lists the
//! near pairs of primitives. After [`Neighbours::cover`] every pair that comes within `TOUCH`
//! thicknesses during the motion is listed. Which others are listed too depends on the age of the
//! lists, so whoever reads them must apply a test of their own that those others fail.

mod broad_phase;
mod candidates;
mod cluster;
mod cluster_pair;
mod mid_phase;
mod motion_bound;
mod nearby;
mod still;
mod sweep;
#[cfg(test)]
mod tests;

use broad_phase::BroadPhase;
pub use candidates::{Batch, Candidate};
use cluster::Clusters;
use cluster_pair::ClusterPair;
pub use cluster_pair::TOUCH;
pub(crate) use cluster_pair::reach;
use motion_bound::{BOUND_SUBSTEPS, MotionBound};
pub use nearby::Nearby;
use nearby::Tiles;
pub use still::{STILL, Stillness};
use sweep::Sweep;

use super::geometry::Bounds;
use super::primitive::Primitive;
use crate::lanes::{WIDTH, prefetch};
use crate::{CsrLists, Executor, Model, Motion, Pair, Placement, Topology, with_lanes};

/// Clusters in a piece of parallel work.
const CLUSTER_CHUNK: usize = 256;

/// Cluster pairs in a piece of parallel work.
const PAIR_CHUNK: usize = 256;

/// Cluster pairs by which prefetching leads.
const AHEAD: usize = 16;

#[derive(Default)]
pub(crate) struct Neighbours<const D: usize> {
    clusters: Clusters,
    sweeps: Vec<Sweep<D>>,
    /// The most that any node of each cluster has gone since the tiles were cut.
    odometers: Vec<f64>,
    broad_phase: BroadPhase<D>,
    /// Sorted by their clusters.
    cluster_pairs: Vec<ClusterPair>,
    /// The cluster pairs that are not dormant, in order.
    active: Vec<u32>,
    /// Those of them with a cluster that is not parked.
    stirring: Vec<u32>,
    /// Whether each cluster is asleep or fixed, with no script, for this run of substeps.
    is_parked: Vec<bool>,
    /// Whether a cover has measured the parked clusters, after which they are passed over.
    knows_parked: bool,
    motion_bounds: Vec<MotionBound<D>>,
    /// Working space, for the motion bounds before those.
    ended: Vec<MotionBound<D>>,
    /// The substeps that have happened on the motion bounds.
    age: u32,
    tiles: Tiles,
    /// Whether the motion last covered has been committed.
    moved: bool,
    /// Whether any motion has been covered. The padded boxes then hold everything where it is.
    is_placed: bool,
}

impl<const D: usize> Neighbours<D> {
    pub fn new(model: &Model<D>, topology: &Topology) -> Self {
        let clusters = Clusters::new(model, topology);
        let shapes = Vec::from_iter(model.obstacles.iter().map(|obstacle| obstacle.shape));
        let at = Placement { positions: &[], shapes: &shapes };
        let sweeps = clusters
            .all
            .iter()
            .map(|cluster| Sweep::unknown(cluster, at.solid(cluster.nodes()[0])))
            .collect();
        let (broad_phase, motion_bounds) =
            (BroadPhase::new(&clusters), vec![MotionBound::default(); clusters.all.len()]);
        let is_parked = vec![false; clusters.all.len()];
        Self { clusters, sweeps, broad_phase, motion_bounds, is_parked, ..Self::default() }
    }

    /// Says which nodes cannot move until this is next called.
    pub fn park(&mut self, is_parked: impl Fn(u32) -> bool) {
        for (cluster, was_parked) in self.clusters.all.iter().zip(&mut self.is_parked) {
            let is_parked = cluster.nodes().iter().all(|&node| is_parked(node));
            self.knows_parked &= std::mem::replace(was_parked, is_parked) == is_parked;
        }
    }

    /// Makes the lists hold for `motion`. With `partial`, they also hold if any node goes only part
    /// of its way, which bounds absolute rather than relative motion and so costs more.
    pub fn cover(
        &mut self,
        exec: &Executor,
        model: &Model<D>,
        motion: &Motion<'_, D>,
        partial: bool,
    ) {
        self.is_placed = true;
        let (has_escaped, has_strayed) = self.sweep(exec, motion, partial);
        if has_escaped {
            self.broad_phase.update(exec, &self.clusters, &self.sweeps, &mut self.cluster_pairs);
        }
        let mut planes =
            self.clusters.all[self.clusters.bounded..].iter().map(|plane| plane.nodes()[0]);
        let renews = !std::mem::replace(&mut self.knows_parked, true)
            || has_escaped
            || has_strayed
            || self.age >= BOUND_SUBSTEPS
            || planes.any(|plane| motion.moves(plane));
        if renews {
            std::mem::swap(&mut self.motion_bounds, &mut self.ended);
            self.motion_bounds.clone_from(&self.ended);
            for (cluster, motion_bound) in self.motion_bounds.iter_mut().enumerate() {
                match self.is_parked[cluster] {
                    true => *motion_bound = MotionBound::default(),
                    false => motion_bound.renew(&self.sweeps[cluster]),
                }
            }
        }
        let Self { clusters, sweeps, motion_bounds, ended, stirring, is_parked, .. } = self;
        let (sides, moved) = ((&*clusters, &sweeps[..]), std::mem::take(&mut self.moved));
        let found = exec.chunks(&mut self.cluster_pairs, PAIR_CHUNK, |first, cluster_pairs| {
            let mut awake = [Vec::new(), Vec::new()];
            if renews {
                for (cluster_pair, index) in cluster_pairs.iter_mut().zip(first as u32..) {
                    cluster_pair.wake(ended);
                    cluster_pair.cover(model, motion, sides, moved, partial);
                    if !cluster_pair.make_dormant(motion_bounds) {
                        let stirs = cluster_pair
                            .clusters
                            .iter()
                            .any(|&cluster| !is_parked[cluster as usize]);
                        awake[0].push(index);
                        awake[1].extend(stirs.then_some(index));
                    }
                }
            } else {
                let own = |end: usize| stirring.partition_point(|&index| (index as usize) < end);
                let own = &stirring[own(first)..own(first + cluster_pairs.len())];
                for (place, &index) in own.iter().enumerate() {
                    prefetch(
                        own.get(place + AHEAD).map(|&later| &cluster_pairs[later as usize - first]),
                    );
                    cluster_pairs[index as usize - first]
                        .cover(model, motion, sides, moved, partial);
                }
            }
            awake
        });
        if renews {
            for (k, list) in [&mut self.active, &mut self.stirring].into_iter().enumerate() {
                list.clear();
                found.iter().for_each(|awake| list.extend_from_slice(&awake[k]));
            }
            self.tiles.sort_cluster_pairs(&self.cluster_pairs, &self.stirring);
            self.age = 0;
        }
    }

    /// Measures the sweeps. Says whether any leaves its padded box, and whether any leaves its motion bound.
    fn sweep(&mut self, exec: &Executor, motion: &Motion<'_, D>, partial: bool) -> (bool, bool) {
        let Self {
            clusters, sweeps, broad_phase, motion_bounds, age, is_parked, knows_parked, ..
        } = self;
        let found = exec.chunks(&mut sweeps[..clusters.bounded], CLUSTER_CHUNK, |first, sweeps| {
            let is_known = |cluster: usize| *knows_parked && is_parked[cluster];
            with_lanes!(zero => for (eight, first) in sweeps.chunks_mut(WIDTH).zip((first..).step_by(WIDTH)) {
                if !(first..first + eight.len()).all(is_known) {
                    Sweep::measure(zero, eight, &clusters.abreast[(first / WIDTH) as u32], motion, partial);
                }
            });
            let unknown = (first..).zip(sweeps).filter(|&(index, _)| !is_known(index));
            unknown.fold((false, false), |(escaped, strayed), (index, sweep)| {
                let is_inside = broad_phase.holds(index, sweep);
                (escaped | !is_inside, strayed | !motion_bounds[index].admits(sweep, *age))
            })
        });
        found.into_iter().fold((false, false), |any, found| (any.0 | found.0, any.1 | found.1))
    }

    /// The pairs that touch where everything stands.
    pub fn at_rest<'a>(
        &'a mut self,
        exec: &Executor,
        model: &Model<D>,
        at: Placement<'a, D>,
    ) -> Nearby<'a, D> {
        let motion = Motion { start: at, end: at };
        self.cover(exec, model, &motion, false);
        Nearby { motion, lists: self }
    }

    /// Makes sure that [`Self::search`] knows where everything is.
    pub fn place(&mut self, exec: &Executor, model: &Model<D>, at: Placement<'_, D>) {
        if !self.is_placed {
            self.cover(exec, model, &Motion { start: at, end: at }, false);
        }
    }

    /// The planes, and at least each primitive whose [reach](Primitive::reach) passes a `test`. Every
    /// box round one that passes must pass too.
    pub fn search(&self, test: impl Fn(&Bounds<D>) -> bool) -> impl Iterator<Item = Primitive> {
        debug_assert!(self.is_placed);
        let planes = self.clusters.bounded as u32..self.clusters.all.len() as u32;
        let clusters = self.broad_phase.tree.search(test).chain(planes);
        clusters.flat_map(|cluster| self.clusters.members(cluster))
    }

    /// Notes that the motion last covered, or after a partial cover any part of it, has happened.
    pub fn commit(&mut self) {
        (self.moved, self.age) = (true, self.age + 1);
        let clusters = self.sweeps.iter().zip(&mut self.odometers).zip(&mut self.motion_bounds);
        for (((sweep, gone), motion_bound), _) in
            clusters.zip(&self.is_parked).filter(|cluster| !cluster.1)
        {
            *gone += sweep.stride;
            motion_bound.commit(sweep);
        }
    }

    /// Calls `visit` on the listed pairs, in parallel pieces with a result each, in order.
    pub fn scan<R: Default + Send>(
        &self,
        exec: &Executor,
        scope: Scope<'_>,
        visit: impl Fn(&mut R, Pair) + Sync,
    ) -> Vec<R> {
        let clusters = &self.clusters.all;
        let listed = if matches!(scope, Scope::All) { &self.active } else { &self.stirring };
        let wanted = |cluster_pair: &&ClusterPair| match scope {
            Scope::All => true,
            Scope::Unproven => cluster_pair.needs_proof(),
            Scope::Between(test) => {
                !cluster_pair.is_empty()
                    && test(
                        cluster_pair.clusters.map(|cluster| clusters[cluster as usize].nodes()[0]),
                    )
            }
        };
        exec.ranges(listed.len(), PAIR_CHUNK, |range| {
            let mut result = R::default();
            for cluster_pair in listed[range]
                .iter()
                .map(|&index| &self.cluster_pairs[index as usize])
                .filter(wanted)
            {
                cluster_pair.for_each(clusters, !matches!(scope, Scope::All), |_, pair| {
                    visit(&mut result, pair)
                });
            }
            result
        })
    }

    /// Indexes the pairs of `Scope::Unproven` by node.
    pub fn unproven_by_node<'a>(
        &'a self,
        topology: &'a Topology,
    ) -> impl Fn(&[u32]) -> Vec<Pair> + 'a {
        let unproven = self
            .cluster_pairs
            .iter()
            .zip(0u32..)
            .filter(|(cluster_pair, _)| cluster_pair.needs_proof());
        let at_clusters = unproven.flat_map(|(cluster_pair, index)| {
            cluster_pair.clusters.map(|cluster| (cluster, index))
        });
        let cluster_pairs_of = CsrLists::new(self.clusters.all.len(), at_clusters);
        // Takes sorted nodes, and gives each pair that has one of them, once.
        move |nodes| {
            let mut clusters: Vec<u32> =
                nodes.iter().flat_map(|&node| self.clusters.around(topology, node)).collect();
            clusters.sort_unstable();
            clusters.dedup();
            let mut cluster_pairs: Vec<u32> =
                clusters.iter().flat_map(|&cluster| &cluster_pairs_of[cluster]).copied().collect();
            cluster_pairs.sort_unstable();
            cluster_pairs.dedup();
            let mut pairs = Vec::new();
            for cluster_pair in cluster_pairs {
                self.cluster_pairs[cluster_pair as usize].for_each(
                    &self.clusters.all,
                    true,
                    |_, pair| {
                        pairs.extend(
                            pair.slots()
                                .iter()
                                .any(|node| nodes.binary_search(node).is_ok())
                                .then_some(pair),
                        );
                    },
                );
            }
            pairs
        }
    }
}

/// Which pairs a scan visits.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// All that may be contacts. Those that are excluded need not be among them.
    All,
    /// Those that the lists alone cannot show to stay above the floor.
    Unproven,
    /// Those between two bodies or obstacles that pass a test, which gets one node of each. It must
    /// not need any pair that is wholly parked.
    Between(&'a (dyn Fn([u32; 2]) -> bool + Sync)),
}
