//! The stitches of seams. Each is a spring that collides with nothing, and only a filled model has it.

use std::collections::BTreeMap;

use super::{JointKind, JointPhase};
use crate::{Joint, Link, Model, at_nodes};

/// Where nothing elastic meets a stitch, it rings at this many rad/s with its particle.
const FREQUENCY: f64 = 2000.0;

/// A stitch is drawn in with no more than the force that would stretch the material beside it by this share.
const STRAIN: f64 = 0.25;

/// A stitch's link is listed as at least this many radii long, so that contact between its ends is not excluded.
const APART: f64 = 4.0;

/// A link that a seam draws in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stitch {
    pub joint: u32,
    pub link: u32,
    /// The ticks since the start at which its seam begins, and the ticks that it takes.
    pub times: [f64; 2],
    /// Its length when its ends touch.
    pub closed: f64,
    /// The newtons at which it stops drawing.
    pub most: f64,
}

impl<const D: usize> Model<D> {
    /// The two particles of each stitch of a joint.
    pub(super) fn sewn<'a>(
        &self,
        joint: &'a Joint<D>,
    ) -> impl Iterator<Item = [u32; 2]> + use<'a, D> {
        let pairs = if let JointKind::Seam { pairs, .. } = &joint.kind { &pairs[..] } else { &[] };
        let [a, b] = [joint.a, joint.b.unwrap_or(joint.a)]
            .map(|it| self.extents[it as usize].particles.start);
        pairs.iter().map(move |[i, j]| [a + i, b + j]).filter(|[i, j]| i != j)
    }

    /// Gives each seam that holds its links, in a model that is being filled.
    pub(crate) fn fill_seams(&mut self) {
        let holding = self.joints.iter().zip(0..).filter(|it| it.0.phase == JointPhase::Holding);
        let holding = Vec::from_iter(holding.map(|(bond, index)| (bond.joint.clone(), index)));
        let ends = Vec::from_iter(holding.iter().flat_map(|it| self.sewn(&it.0)).flatten());
        let fabric = self.fabric_at(&ends);
        for (joint, index) in holding {
            let JointKind::Seam { duration, max_force, .. } = joint.kind else { continue };
            let times = [(joint.from * self.rate).round(), (duration * self.rate).max(1.0)];
            for ends in self.sewn(&joint) {
                let free = ends.into_iter().filter(|&it| !self.pinned[it as usize]);
                let least = |k: usize| {
                    free.clone().map(|it| fabric[&it][k]).reduce(f64::min).unwrap_or(0.0)
                };
                let ([stiffness, spacing], link) = ([0, 1].map(least), self.links.len() as u32);
                let [own, other] = ends.map(|it| self.radius[it as usize]);
                let most = max_force.unwrap_or(STRAIN * stiffness * spacing);
                self.stitches.push(Stitch { joint: index, link, times, closed: own + other, most });
                let spring = Link::spring(ends, spacing.max(APART * own.max(other)), stiffness);
                self.links.rows.push(Link { collide: false, ..spring });
                let is_lost = stiffness == 0.0 || ends.iter().any(|&it| self.is_removed(it));
                self.links.tombstones.mark(link, is_lost);
            }
        }
    }

    /// For each of some `particles`, the N/m with which its elements hold it, and the length of its shortest link or its thickness.
    fn fabric_at(&self, particles: &[u32]) -> BTreeMap<u32, [f64; 2]> {
        let mut found = BTreeMap::from_iter(particles.iter().map(|&it| (it, [0.0, f64::INFINITY])));
        if found.is_empty() {
            return found;
        }
        let rests = Vec::from_iter(self.links.iter().map(|link| link.rest));
        self.each_element(&rests, &mut |element| {
            let nodes = element.particles();
            if nodes.iter().any(|node| found.contains_key(node)) {
                element.each_strain(&at_nodes(nodes, |i| self.rest_positions[i]), &mut |strain| {
                    for (node, slope) in
                        nodes.iter().zip(strain.gradient).filter(|_| !strain.is_rigid())
                    {
                        found
                            .entry(*node)
                            .and_modify(|it| it[0] += strain.stiffness * slope.length_squared());
                    }
                });
            }
        });
        for (_, link) in self.links.live() {
            for end in link.ends {
                let least = if link.is_rod() {
                    self.mass[end as usize] * FREQUENCY * FREQUENCY
                } else {
                    0.0
                };
                found.entry(end).and_modify(|it| *it = [it[0].max(least), it[1].min(link.rest)]);
            }
        }
        for (i, [stiffness, spacing]) in found.iter_mut().map(|(&i, it)| (i as usize, it)) {
            *stiffness =
                if *stiffness > 0.0 { *stiffness } else { self.mass[i] * FREQUENCY * FREQUENCY };
            *spacing = if spacing.is_finite() { *spacing } else { 2.0 * self.radius[i] };
        }
        found
    }
}
