//! Divides the elements that can move into blocks.

use std::ops::Range;

use sinew_core::{Bend, CsrLists, Link, Substep};

use super::block::Block;
use super::chain::Chain;
use super::compliance::Material;
use super::row::{BendRow, LinkRow};
use crate::elements::{ElementMask, rest_between};

/// A body is one block if factoring it takes at most this many multiplications a link, as for a
/// braced grid about ten particles wide, ...
const DIRECT_COST: usize = 2_500;

/// ... or if it has no more links than this, however they are joined.
const DIRECT_LINKS: usize = 128;

/// The inverse effective mass of a zigzag of joints over that of one: (1 + 2 + 1)² / (1² + 2² + 1²).
const ZIGZAG: f64 = 16.0 / 6.0;

/// On a surface a chain ends rather than turn by an angle with a smaller cosine. A load travels along
/// straight lines, and a chain that follows one carries it in one sweep.
const STRAIGHT: f64 = 0.8;

/// A link, with its ends in the order of a walk.
type Leg = (u32, [u32; 2]);

pub(super) struct Plan<const D: usize> {
    pub chains: Vec<Chain<D>>,
    pub blocks: Vec<Block<D>>,
    /// The lengths of substep that give this same plan.
    pub durations: Range<f64>,
}

pub(super) fn make<const D: usize>(step: &Substep<'_, D>, masks: &[ElementMask]) -> Plan<D> {
    let (model, count) = (step.model, step.positions.len());
    let moves = |particles: &[u32]| {
        particles.iter().any(|&particle| step.inverse_mass[particle as usize] > 0.0)
    };
    let mask = |particle: u32| masks[step.topology.body[particle as usize] as usize];
    let bends = model.bends.live().filter(|(_, bend)| {
        mask(bend.particles[1]).share_of_bend(bend).is_some() && moves(&bend.particles)
    });
    let mut planner = Planner {
        step,
        masks,
        bends_at: CsrLists::new(count, bends.map(|(index, bend)| (bend.particles[1], index))),
        link_taken: model
            .links
            .iter()
            .map(|link| mask(link.ends[0]).share_of(link).is_none() || !moves(&link.ends))
            .collect(),
        bend_taken: vec![false; model.bends.len()],
        first_use: vec![usize::MAX; count],
        visited_by: vec![u32::MAX; count],
        plan: Plan { chains: Vec::new(), blocks: Vec::new(), durations: 0.0..f64::INFINITY },
    };
    step.topology.bodies.iter().filter(|body| moves(body)).for_each(|body| planner.plan_body(body));
    planner.plan
}

struct Planner<'a, 's, const D: usize> {
    masks: &'a [ElementMask],
    step: &'a Substep<'s, D>,
    /// The bends that can move, by their middle particle.
    bends_at: CsrLists,
    /// Whether each element is in a block, or needs none.
    link_taken: Vec<bool>,
    bend_taken: Vec<bool>,
    /// The place of the first link at each particle, in its body's order for a direct solve.
    first_use: Vec<usize>,
    /// The first link of the last chain through each particle.
    visited_by: Vec<u32>,
    plan: Plan<D>,
}

impl<const D: usize> Planner<'_, '_, D> {
    fn plan_body(&mut self, body: &[u32]) {
        let chains = self.chains(body);
        let bends: Vec<u32> =
            body.iter().flat_map(|&particle| &self.bends_at[particle]).copied().collect();
        let is_iterated = chains.len() > 1;
        let stiffest = bends.iter().map(|&bend| self.bend_row(bend, false).material.stiff_from());
        let has_soft_bends = self.is_soft(stiffest.fold(f64::INFINITY, f64::min));
        let whole = match is_iterated {
            true => Some(self.breadth_first(body)).filter(|legs| self.is_cheap(body, legs)),
            false => (!has_soft_bends).then(|| chains.concat()),
        };
        if let Some(links) = whole.map(|legs| self.link_rows(&legs, false)) {
            let stiffest = links.iter().map(|row| row.material.stiff_from());
            if !has_soft_bends || !self.is_soft(stiffest.fold(f64::INFINITY, f64::min)) {
                let bends = bends.iter().map(|&bend| self.bend_row(bend, false)).collect();
                return self.plan.blocks.push(Block::new(links, bends));
            }
        }
        for chain in &chains {
            let joints = if has_soft_bends { self.joints(chain) } else { Vec::new() };
            let block = Block::new(self.link_rows(chain, is_iterated), Vec::new());
            self.plan.chains.push(Chain { block, joints });
        }
        for &bend in bends.iter().filter(|&&bend| !self.bend_taken[bend as usize]) {
            self.plan.blocks.push(Block::new(Vec::new(), vec![self.bend_row(bend, true)]));
        }
    }

    /// Whether the substep is shorter than `stiff_from`. The plan then depends on that.
    fn is_soft(&mut self, stiff_from: f64) -> bool {
        let (durations, is_soft) = (&mut self.plan.durations, self.step.duration < stiff_from);
        if is_soft {
            durations.end = durations.end.min(stiff_from);
        } else {
            durations.start = durations.start.max(stiff_from);
        }
        is_soft
    }

    /// Covers a body's links with chains that visit no particle twice, starting from its free ends.
    fn chains(&mut self, body: &[u32]) -> Vec<Vec<Leg>> {
        let (model, links_at) = (self.step.model, &self.step.topology.links_at);
        let ends_first = body.iter().filter(|&&particle| links_at[particle].len() == 1).chain(body);
        let mut chains: Vec<Vec<Leg>> = Vec::new();
        for &start in ends_first {
            for &first in &links_at[start] {
                let (mut chain, mut at, mut next) = (
                    Vec::new(),
                    start,
                    Some(first).filter(|&link| !self.link_taken[link as usize]),
                );
                let far_end = |link: u32, near: u32| model.links[link as usize].far_end(near);
                while let Some(link) = next {
                    self.visited_by[at as usize] = first;
                    self.link_taken[link as usize] = true;
                    chain.push((link, [at, far_end(link, at)]));
                    let from = at;
                    at = far_end(link, at);
                    let is_open = |&link: &u32| {
                        !self.link_taken[link as usize]
                            && self.visited_by[far_end(link, at) as usize] != first
                    };
                    let mut open = links_at[at].iter().copied().filter(is_open);
                    next = if self.step.topology.faces_at[at].is_empty() {
                        open.next()
                    } else {
                        let heading = |a: u32, b: u32| {
                            (model.rest_positions[b as usize] - model.rest_positions[a as usize])
                                .direction()
                        };
                        let turns = open.map(|link| {
                            (heading(from, at).dot(heading(at, far_end(link, at))), link)
                        });
                        turns
                            .filter(|turn| turn.0 > STRAIGHT)
                            .max_by(|a, b| a.0.total_cmp(&b.0))
                            .map(|turn| turn.1)
                    };
                }
                chains.extend((!chain.is_empty()).then_some(chain));
            }
        }
        chains
    }

    /// A body's links that can move, outwards from a particle with few, which keeps rows that share
    /// a particle close together.
    fn breadth_first(&mut self, body: &[u32]) -> Vec<Leg> {
        let (model, links_at) = (self.step.model, &self.step.topology.links_at);
        let mut queue: Vec<u32> = body
            .iter()
            .copied()
            .min_by_key(|&particle| links_at[particle].len())
            .into_iter()
            .collect();
        let (mut legs, mut done, mut next) = (Vec::new(), std::collections::BTreeSet::new(), 0);
        while let Some(&at) = queue.get(next) {
            next += 1;
            if done.insert(at) {
                for &link in &links_at[at] {
                    let far = model.links[link as usize].far_end(at);
                    if !done.contains(&far) {
                        queue.push(far);
                        let is_ours = self.link(link).is_some()
                            && self.inverse_effective_mass([at, far]) > 0.0;
                        legs.extend(is_ours.then_some((link, [at, far])));
                    }
                }
            }
        }
        legs
    }

    fn is_cheap(&mut self, body: &[u32], legs: &[Leg]) -> bool {
        if legs.len() <= DIRECT_LINKS {
            return true;
        }
        // A flat sheet's links are redundant, so its solves are taut ones, at 27 times the cost.
        if body.iter().any(|&particle| !self.step.topology.faces_at[particle].is_empty()) {
            return false;
        }
        let mut cost = 0;
        for (place, (_, ends)) in legs.iter().enumerate() {
            let mut first = place;
            for end in ends
                .map(|end| end as usize)
                .into_iter()
                .filter(|&end| self.step.inverse_mass[end] > 0.0)
            {
                self.first_use[end] = self.first_use[end].min(place);
                first = first.min(self.first_use[end]);
            }
            cost += (place - first) * (place - first);
        }
        cost <= DIRECT_COST * legs.len()
    }

    /// Takes the bends along a chain.
    fn joints(&mut self, chain: &[Leg]) -> Vec<[f64; 2]> {
        let mut joints = Vec::new();
        for link in 1..chain.len() {
            let ([a, b], [_, c]) = (chain[link - 1].1, chain[link].1);
            for &index in &self.bends_at[b] {
                let Bend { particles, stiffness, damping, .. } = self.bend(index);
                if (particles == [a, b, c] || particles == [c, b, a])
                    && !std::mem::replace(&mut self.bend_taken[index as usize], true)
                {
                    joints.resize(chain.len(), [0.0; 2]);
                    joints[link] = [joints[link][0] + stiffness, joints[link][1] + damping];
                }
            }
        }
        joints
    }

    fn link(&self, index: u32) -> Option<Link> {
        let link = &self.step.model.links[index as usize];
        self.mask(link.ends[0]).share_of(link)
    }

    /// One of `bends_at`.
    fn bend(&self, index: u32) -> Bend {
        let bend = &self.step.model.bends[index as usize];
        self.mask(bend.particles[1])
            .share_of_bend(bend)
            .expect("only those with a share are listed")
    }

    fn mask(&self, particle: u32) -> ElementMask {
        self.masks[self.step.topology.body[particle as usize] as usize]
    }

    /// The inverse masses of a link's ends, each counted once for every link that pulls on it.
    fn inverse_effective_mass(&self, ends: [u32; 2]) -> f64 {
        let share = |end: u32| {
            self.step.inverse_mass[end as usize] * self.step.topology.links_at[end].len() as f64
        };
        share(ends[0]) + share(ends[1])
    }

    fn bend_inverse_effective_mass(&self, bend: &Bend) -> f64 {
        let [a, b, c] = bend.particles;
        let rest = |end: u32| rest_between(self.step.model, self.step.topology, [b, end]);
        let (first, last) = (1.0 / rest(a), 1.0 / rest(c));
        let [wa, wb, wc] = bend.particles.map(|particle| self.step.inverse_mass[particle as usize]);
        ZIGZAG * (wa * first * first + wb * (first + last) * (first + last) + wc * last * last)
    }

    fn link_rows(&self, legs: &[Leg], is_iterated: bool) -> Vec<LinkRow<D>> {
        let row = |&(index, ends): &Leg| {
            let link @ Link { stiffness, damping, .. } = self.link(index)?;
            let material = Material {
                stiffness,
                damping,
                inverse_effective_mass: self.inverse_effective_mass(ends),
                is_iterated,
            };
            let inverse_mass = ends.map(|end| self.step.inverse_mass[end as usize]);
            Some(LinkRow::new(index, &link, ends, inverse_mass, material))
        };
        let mut rows = Vec::with_capacity(legs.len());
        rows.extend(legs.iter().filter_map(row));
        rows
    }

    fn bend_row(&self, index: u32, is_iterated: bool) -> BendRow<D> {
        let bend @ Bend { particles, stiffness, damping, .. } = self.bend(index);
        let material = Material {
            stiffness,
            damping,
            inverse_effective_mass: self.bend_inverse_effective_mass(&bend),
            is_iterated,
        };
        BendRow::new(
            index,
            particles,
            particles.map(|i| self.step.inverse_mass[i as usize]),
            material,
        )
    }
}
