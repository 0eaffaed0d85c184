//! Which clusters have barely moved since a response last looked at their pairs.
//!
//! It goes by each cluster's own motion since the run of substeps opened, so the answer does not depend
//! on the age of the lists.

use super::Neighbours;
use super::nearby::clusters_of;
use crate::{Surroundings, TOUCH};

/// A cluster is still until it has gone this share of its radius. What slides past a joint unseen then
/// sinks by half a percent of the thickness at most.
pub const STILL: f64 = 0.1;

/// With the motion that is proposed, it may go this share. Nothing that was out of touch can then
/// come to its thickness.
const STILL_AHEAD: f64 = TOUCH - 1.02;

/// What one response knows of how far each cluster has gone. It lasts for one run of substeps.
#[derive(Clone, Debug, Default)]
pub struct Stillness {
    /// Each cluster's odometer when it was last looked at.
    marks: Vec<f64>,
    is_still: Vec<bool>,
}

impl Stillness {
    /// Makes every pair due for a look, as when a run of substeps opens.
    pub fn forget(&mut self) {
        self.marks.clear();
        self.is_still.clear();
    }

    /// Catches up with the last survey. The caller must then look again at each pair that is not still.
    pub fn update<const D: usize>(&mut self, world: &Surroundings<'_, D>) {
        let Neighbours { clusters, sweeps, odometers, .. } = &*world.lists;
        self.marks.resize(sweeps.len(), f64::NEG_INFINITY);
        self.is_still.resize(sweeps.len(), false);
        let motion = world.nearby().motion;
        let is_carried = |&node: &u32| {
            let pose = |poses: &[_]| poses.get(world.model.mount(node)? as usize).copied();
            world.inverse_mass.get(node as usize).is_none_or(|&inverse| inverse == 0.0)
                && (motion.moves(node) || pose(world.poses) != pose(&world.ends.poses))
        };
        for (index, (mark, sweep)) in self.marks.iter_mut().zip(sweeps).enumerate() {
            let (gone, ahead) = (odometers[index] - *mark, STILL_AHEAD * sweep.radius);
            let is_fast = sweep.stride > ahead
                || (world.lists.tiles.is_held[index]
                    && clusters.all[index].nodes().iter().any(is_carried));
            let is_still = !is_fast && gone <= STILL * sweep.radius && gone + sweep.stride <= ahead;
            if !is_still {
                // Pairs that only pass at speed make no contact, so they are due again at once.
                *mark = if is_fast { f64::NEG_INFINITY } else { odometers[index] };
            }
            self.is_still[index] = is_still;
        }
    }

    /// Whether the pair of this [rank](crate::Candidate::rank) is still. No scripted or driven part of
    /// such a pair moves at all.
    #[inline]
    pub fn holds(&self, rank: u64) -> bool {
        self.holds_between(clusters_of(rank))
    }

    /// Whether the pairs of these ranks are always still together.
    #[inline]
    pub fn are_alike(first: u64, second: u64) -> bool {
        clusters_of(first) == clusters_of(second)
    }

    #[inline]
    pub(super) fn holds_between(&self, [first, second]: [u32; 2]) -> bool {
        let is_still = |cluster: u32| self.is_still.get(cluster as usize) == Some(&true);
        is_still(first) & is_still(second)
    }
}
