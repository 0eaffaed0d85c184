//! Where each cluster goes in a substep.

use super::cluster::Cluster;
use crate::collision::geometry::Bounds;
use crate::lanes::{Eight, Lanes, WIDTH, Wide};
use crate::{Motion, Vector};

#[derive(Clone, Copy, Debug)]
pub(super) struct Sweep<const D: usize> {
    /// A shift that every node's is within `spread` of.
    pub shift: Vector<D>,
    pub spread: f64,
    /// The cluster's, so that most cluster pairs need not look at the cluster.
    pub radius: f64,
    /// The most that any node moves.
    pub stride: f64,
    /// The radius of a cluster that is a sphere.
    pub solid: f64,
    /// Holds every node at both ends of the substep.
    pub bounds: Bounds<D>,
}

impl<const D: usize> Sweep<D> {
    pub fn unknown(cluster: &Cluster, solid: f64) -> Self {
        Self {
            shift: Vector::ZERO,
            spread: 0.0,
            radius: cluster.radius,
            stride: 0.0,
            solid,
            bounds: Bounds::EMPTY,
        }
    }

    /// Measures up to eight clusters, whose `nodes` are side by side. With `partial`, the sweeps also
    /// hold for any node that goes only part of its way.
    #[inline(always)]
    pub fn measure<L: Lanes<Pack = Eight>>(
        zero: L,
        sweeps: &mut [Self],
        nodes: &[[u32; WIDTH]],
        motion: &Motion<'_, D>,
        partial: bool,
    ) {
        let (none, far) = (Wide([zero; D]), Wide([zero.all(f64::INFINITY); D]));
        let (mut low, mut high) = (far, -far);
        let (mut least, mut most) = if partial { (none, none) } else { (far, -far) };
        for nodes in nodes {
            let start = zero.gather(nodes, |node| motion.start.at(node));
            let end = zero.gather(nodes, |node| motion.end.at(node));
            for k in 0..D {
                let (start, end) = (start.0[k], end.0[k]);
                (low.0[k], high.0[k]) =
                    (start.lesser(end).lesser(low.0[k]), start.greater(end).greater(high.0[k]));
                (least.0[k], most.0[k]) =
                    ((end - start).lesser(least.0[k]), (end - start).greater(most.0[k]));
            }
        }
        let (shift, spread) =
            ((least + most) * zero.all(0.5), (most - least).length_squared().root() * 0.5);
        let stride = (shift.length_squared().root() + spread).pack();
        let (shift, spread, low, high) = (shift.pack(), spread.pack(), low.pack(), high.pack());
        for (lane, sweep) in sweeps.iter_mut().enumerate().take(WIDTH) {
            (sweep.shift, sweep.spread, sweep.stride) =
                (shift.get(lane), spread.0[lane], stride.0[lane]);
            sweep.bounds = Bounds { low: low.get(lane), high: high.get(lane) };
        }
    }
}
