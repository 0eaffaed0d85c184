//! Chains of links that share no particle, solved side by side with a lane for each.
//!
//! Each link of a chain shares a particle with the next and no other, so a Newton step is tridiagonal:
//! one pass down the chain and one back, by the Thomas algorithm. A chain whose step would be taut is handed to its [`Block`].

use sinew_core::lanes::{Lanes, Pack, Packed, WIDTH, Wide, prefetch};
use sinew_core::{Spans, WarmStart, bend_forces};

use super::block::{
    Block, Context, GEOMETRIC_LIMIT, NEWTON_STEPS, NEWTON_TOLERANCE, SWEEP_TOLERANCE,
};
use super::compliance::{Pull, limits};

/// Links that are asked for ahead of time.
const PREFETCHED: usize = 16;

/// A chain, with the bends that are so soft that their forces are simply applied.
pub(super) struct Chain<const D: usize> {
    pub block: Block<D>,
    /// The stiffness and damping of the joint before each link, or nothing.
    pub joints: Vec<[f64; 2]>,
}

/// A particle of each chain. A chain that has ended repeats its last, and a spare lane the first lane's.
#[derive(Clone, Copy, Default)]
struct Node<P> {
    particles: [u32; WIDTH],
    /// 0 in a lane that repeats.
    inverse_mass: P,
}

/// A link of each chain, as a sweep reads it.
#[derive(Clone, Copy, Default)]
struct ChainLink<P: Pack, const D: usize> {
    /// The vector between its ends at the start of the substep.
    start: Packed<P, D>,
    target: P,
    compliance: P,
    impulse: P,
}

/// Working space for a node and the link after it.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot<P: Pack, const D: usize> {
    drift: Packed<P, D>,
    direction: Packed<P, D>,
    inverse_length: P,
    /// The link's impulse is `[0] + [1] ×` the next one's.
    eliminated: [P; 2],
}

pub(super) struct ChainBatch<P: Pack, const D: usize> {
    pub blocks: Vec<Block<D>>,
    nodes: Vec<Node<P>>,
    links: Vec<ChainLink<P, D>>,
    /// For each link, its rest length and its Baumgarte factor.
    rests: Vec<[P; 2]>,
    /// If any link has a strain limit, then for each link the lengths that it allows, those that
    /// it does in this substep, and its last [stop](super::compliance::Linearised::stop).
    limits: Vec<[[P; 2]; 3]>,
    /// If any chain has a joint, the stiffness and damping of the one before each link.
    joints: Vec<[P; 2]>,
    /// The number of links in each chain.
    counts: P,
    softening: P,
    /// Σ compliance × impulse² over each chain's springs: for the change that the last step made, and for the whole.
    work: [P; 2],
}

impl<P: Pack, const D: usize> ChainBatch<P, D> {
    /// The longest chain comes first.
    pub fn new(chains: Vec<Chain<D>>) -> Self {
        let (count, none) = (chains[0].block.links.len(), P::default());
        let has_joints = chains.iter().any(|chain| !chain.joints.is_empty());
        let has_limits =
            chains.iter().flat_map(|chain| &chain.block.links).any(|row| row.has_limits());
        let first =
            Node { particles: [chains[0].block.links[0].ends[0]; WIDTH], inverse_mass: none };
        let mut chain_batch = Self {
            blocks: Vec::new(),
            nodes: vec![first; count + 1],
            links: vec![ChainLink::default(); count],
            rests: vec![[none; 2]; count],
            limits: vec![[[none; 2]; 3]; if has_limits { count } else { 0 }],
            joints: vec![[none; 2]; if has_joints { count } else { 0 }],
            counts: none,
            softening: none,
            work: [none; 2],
        };
        for (lane, Chain { block, joints }) in chains.into_iter().enumerate() {
            let last = block.links.len() - 1;
            for (i, node) in chain_batch.nodes.iter_mut().enumerate() {
                let (row, end) = (&block.links[i.min(last)], usize::from(i > last));
                node.particles[lane] = row.ends[end];
                if i <= last + 1 {
                    node.inverse_mass.lanes_mut()[lane] = row.inverse_mass[end];
                }
            }
            for (packs, joint) in chain_batch.joints.iter_mut().zip(joints) {
                (0..2).for_each(|k| packs[k].lanes_mut()[lane] = joint[k]);
            }
            chain_batch.counts.lanes_mut()[lane] = block.links.len() as f64;
            chain_batch.softening.lanes_mut()[lane] = block.softening.each_row;
            chain_batch.blocks.push(block);
        }
        chain_batch
    }

    /// Asks for what a sweep reads. Each list is too short for the CPU to see it coming.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.nodes.iter().take(PREFETCHED).for_each(|node| prefetch(Some(node)));
        self.links.iter().take(PREFETCHED).for_each(|link| prefetch(Some(link)));
    }

    pub fn load(&mut self, warm: &WarmStart<D>, rest_lengths: &[f64], duration: f64) {
        for (lane, block) in self.blocks.iter_mut().enumerate() {
            block.load(warm, rest_lengths, duration);
            for (i, row) in block.links.iter().enumerate() {
                self.links[i].compliance.lanes_mut()[lane] = row.softness.compliance;
                self.links[i].impulse.lanes_mut()[lane] = row.impulse;
                self.rests[i][1].lanes_mut()[lane] = row.softness.baumgarte;
            }
        }
        self.copy_rests();
    }

    pub fn flex(&mut self, rest_lengths: &[f64]) {
        self.blocks.iter_mut().for_each(|block| block.flex(rest_lengths));
        self.copy_rests();
    }

    fn copy_rests(&mut self) {
        for (lane, block) in self.blocks.iter().enumerate() {
            for (i, row) in block.links.iter().enumerate() {
                self.rests[i][0].lanes_mut()[lane] = row.rest;
                if let Some([allowed, ..]) = self.limits.get_mut(i) {
                    (0..2).for_each(|k| allowed[k].lanes_mut()[lane] = row.allowed()[k]);
                }
            }
        }
    }

    pub fn store(&self, warm: &mut WarmStart<D>, duration: f64) {
        for (lane, block) in self.blocks.iter().enumerate() {
            for (row, link) in block.links.iter().zip(&self.links) {
                warm.tensions[row.index as usize] = link.impulse.lanes()[lane] / -duration;
            }
        }
    }

    /// Applies the warm start and the joints, as [`Block::begin`] does.
    #[inline(always)]
    pub fn begin<L: Lanes<Pack = P>>(
        &mut self,
        zero: L,
        slots: &mut Vec<Slot<P, D>>,
        context: &Context<'_, D>,
    ) {
        let (slots, duration) = (self.room_in(slots), context.duration);
        for (slot, node) in slots.iter_mut().zip(&self.nodes) {
            slot.drift = zero.gather(&node.particles, |i| context.positions[i as usize]).pack();
        }
        let mut most_geometric = zero;
        for (i, link) in self.links.iter_mut().enumerate() {
            let start = zero.vectors(&slots[i + 1].drift) - zero.vectors(&slots[i].drift);
            let Spans { length, inverse_length, direction } = Spans::new(start);
            let [rest, baumgarte] = &self.rests[i];
            link.start = start.pack();
            link.target = (length - zero.load(baumgarte) * (length - zero.load(rest))).pack();
            if let Some([[least, most], now, _]) = self.limits.get_mut(i) {
                let [least, most] = limits(length, [zero.load(least), zero.load(most)], duration);
                *now = [least.pack(), most.pack()];
            }
            let inverse_effective_mass =
                zero.load(&self.nodes[i].inverse_mass) + zero.load(&self.nodes[i + 1].inverse_mass);
            most_geometric =
                (zero.load(&link.impulse).size() * inverse_effective_mass * inverse_length)
                    .greater(most_geometric);
            (slots[i].direction, slots[i].inverse_length) =
                (direction.pack(), inverse_length.pack());
        }

        // The slots now sum the impulse on each particle.
        let share = (zero.all(GEOMETRIC_LIMIT) / (most_geometric * duration))
            .lesser(zero.all(context.warm_start));
        let mut behind = Wide([zero; D]);
        for (link, slot) in self.links.iter_mut().zip(slots.iter_mut()) {
            let impulse = zero.load(&link.impulse) * share;
            let pull = zero.vectors(&slot.direction) * impulse;
            (link.impulse, slot.drift) = (impulse.pack(), (behind - pull).pack());
            behind = pull;
        }
        slots[self.links.len()].drift = behind.pack();
        self.bend(zero, slots, context);
        for (slot, node) in slots.iter_mut().zip(&self.nodes) {
            let drift = zero.gather(&node.particles, |i| context.drift.get(i));
            slot.drift = (drift + zero.vectors(&slot.drift) * zero.load(&node.inverse_mass)).pack();
        }
        self.scatter(zero, slots, context);
    }

    #[inline(always)]
    fn bend<L: Lanes<Pack = P>>(
        &self,
        zero: L,
        slots: &mut [Slot<P, D>],
        context: &Context<'_, D>,
    ) {
        for (i, [stiffness, damping]) in self.joints.iter().enumerate().skip(1) {
            let mut dashpot = None;
            if L::bits(zero.below(zero.load(damping))) != 0 {
                let mut velocities = [Wide([zero; D]); 3];
                for k in 0..3 {
                    velocities[k] = zero.gather(&self.nodes[i + k - 1].particles, |i| {
                        context.velocities[i as usize]
                    });
                }
                dashpot = Some((zero.load(damping) * context.duration, velocities));
            }
            let (first, second) = (&slots[i - 1], &slots[i]);
            let impulses = bend_forces(
                [zero.vectors(&first.direction), zero.vectors(&second.direction)],
                [zero.load(&first.inverse_length), zero.load(&second.inverse_length)],
                zero.load(stiffness) * context.duration,
                dashpot,
            );
            for k in 0..3 {
                slots[i + k - 1].drift =
                    (zero.vectors(&slots[i + k - 1].drift) + impulses[k]).pack();
            }
        }
    }

    /// Solves each chain for the present drift, and returns the error that it found.
    #[inline(always)]
    pub fn sweep<L: Lanes<Pack = P>>(
        &mut self,
        zero: L,
        slots: &mut Vec<Slot<P, D>>,
        context: &Context<'_, D>,
    ) -> f64 {
        let slots = self.room_in(slots);
        for (slot, node) in slots.iter_mut().zip(&self.nodes) {
            slot.drift = zero.gather(&node.particles, |i| context.drift.get(i)).pack();
        }
        let (mut is_open, mut taut, mut found) = (zero.below(zero.load(&self.counts)), 0, zero);
        for _ in 0..NEWTON_STEPS {
            let is_taut = is_open
                & zero.all(GEOMETRIC_LIMIT).below(self.solve(zero, slots, context.duration));
            (taut, is_open) = (taut | L::bits(is_taut), is_open & !is_taut);
            let change = self.apply(zero, is_open, slots) * context.duration;
            found = change.greater(found);
            let is_curved = zero.all(NEWTON_TOLERANCE).below(change * change * 0.5);
            is_open = is_open & (is_curved | self.has_let_go(zero, slots));
            if L::bits(is_open) == 0 {
                break;
            }
        }
        self.scatter(zero, slots, context);
        let found = found.pack().greatest();
        if taut == 0 {
            found / SWEEP_TOLERANCE
        } else {
            self.finish_taut(taut, context).max(found / SWEEP_TOLERANCE)
        }
    }

    /// Leaves the impulses of one Newton step in the slots, and returns the greatest geometric stiffness.
    #[inline(always)]
    fn solve<L: Lanes<Pack = P>>(&mut self, zero: L, slots: &mut [Slot<P, D>], duration: f64) -> L {
        let (counts, softening, rate) =
            (zero.load(&self.counts), zero.load(&self.softening), 1.0 / duration);
        let (mut direction, mut inverse_pivot, mut partial) = (Wide([zero; D]), zero, zero);
        let (mut behind, mut near) =
            (zero.vectors(&slots[0].drift), zero.load(&self.nodes[0].inverse_mass));
        for (i, (link, node)) in self.links.iter().zip(&self.nodes[1..]).enumerate() {
            let (ahead, far) = (zero.vectors(&slots[i + 1].drift), zero.load(&node.inverse_mass));
            let span =
                Spans::new(zero.vectors(&link.start) + (ahead - behind) * zero.all(duration));
            let pull = Pull {
                length: span.length,
                target: zero.load(&link.target),
                compliance: zero.load(&link.compliance),
                impulse: zero.load(&link.impulse),
                inverse_effective_mass: near + far,
            };
            let equation = match self.limits.get_mut(i) {
                Some([_, [least, most], stop]) => {
                    let equation = pull.equation(Some([zero.load(least), zero.load(most)]), rate);
                    *stop = [equation.stop[0].pack(), equation.stop[1].pack()];
                    equation
                }
                None => pull.equation(None, rate),
            };
            let coupling = near * direction.dot(span.direction);
            slots[i.saturating_sub(1)].eliminated[1] = (coupling * inverse_pivot).pack();
            let pivot = pull.inverse_effective_mass + equation.compliance + softening
                - coupling * coupling * inverse_pivot;
            inverse_pivot = pivot.inverse().when(zero.all(i as f64).below(counts), zero);
            partial = (coupling * partial - equation.error) * inverse_pivot;
            slots[i].eliminated = [partial.pack(), zero.pack()];
            (slots[i].direction, slots[i].inverse_length) =
                (span.direction.pack(), span.inverse_length.pack());
            (direction, behind, near) = (span.direction, ahead, far);
        }

        let (mut impulse, mut most_geometric, mut far) = (zero, zero, near);
        for (slot, node) in slots.iter_mut().zip(&self.nodes[..self.links.len()]).rev() {
            impulse = zero.load(&slot.eliminated[0]) + zero.load(&slot.eliminated[1]) * impulse;
            slot.eliminated[0] = impulse.pack();
            let near = zero.load(&node.inverse_mass);
            most_geometric = (impulse.size() * (near + far) * zero.load(&slot.inverse_length))
                .greater(most_geometric);
            far = near;
        }
        most_geometric * duration
    }

    /// Takes the step in the open lanes. Returns the most that it changed a link's relative drift, over
    /// its length.
    #[inline(always)]
    fn apply<L: Lanes<Pack = P>>(
        &mut self,
        zero: L,
        is_open: L::Mask,
        slots: &mut [Slot<P, D>],
    ) -> L {
        let none = Wide([zero; D]);
        let (mut greatest, mut behind, mut moved, mut inverse_length) = (zero, none, none, zero);
        let mut work = [zero; 2];
        for (i, (slot, node)) in slots.iter_mut().zip(&self.nodes).enumerate() {
            let mut pull = none;
            if let Some(link) = self.links.get_mut(i) {
                let impulse = zero.load(&slot.eliminated[0]).when(is_open, zero);
                let (whole, compliance) =
                    (zero.load(&link.impulse) + impulse, zero.load(&link.compliance));
                work = [
                    work[0] + compliance * impulse * impulse,
                    work[1] + compliance * whole * whole,
                ];
                link.impulse = whole.pack();
                pull = zero.vectors(&slot.direction) * impulse;
            }
            let change = (behind - pull) * zero.load(&node.inverse_mass);
            slot.drift = (zero.vectors(&slot.drift) + change).pack();
            greatest = ((change - moved) * inverse_length).length_squared().greater(greatest);
            let is_link = zero.all(i as f64).below(zero.load(&self.counts));
            (behind, moved, inverse_length) =
                (pull, change, zero.load(&slot.inverse_length).when(is_link, zero));
        }
        self.work = [work[0].pack(), work[1].pack()];
        greatest.root()
    }

    /// Whether the last step had a limit pull its link towards itself. A limit only stops, so that one is a spring again.
    #[inline(always)]
    fn has_let_go<L: Lanes<Pack = P>>(&self, zero: L, slots: &[Slot<P, D>]) -> L::Mask {
        let mut least = zero;
        for (([.., [side, short]], link), slot) in self.limits.iter().zip(&self.links).zip(slots) {
            let (side, change) = (zero.load(side), zero.load(&slot.eliminated[0]));
            least =
                (side * (zero.load(short) - change * zero.load(&link.compliance))).lesser(least);
        }
        least.below(zero)
    }

    /// The sums of its `work` over the chains that are iterated with others.
    pub fn iterated_work(&self) -> [f64; 2] {
        let lanes = self.blocks.iter().enumerate().filter(|(_, block)| block.is_iterated());
        lanes.fold([0.0; 2], |sums, (lane, _)| [0, 1].map(|k| sums[k] + self.work[k].lanes()[lane]))
    }

    #[inline(never)]
    fn finish_taut(&mut self, lanes: u64, context: &Context<'_, D>) -> f64 {
        let mut found: f64 = 0.0;
        for (lane, block) in
            self.blocks.iter_mut().enumerate().filter(|(lane, _)| lanes >> lane & 1 == 1)
        {
            for (row, link) in block.links.iter_mut().zip(&self.links) {
                row.impulse = link.impulse.lanes()[lane];
                row.begin(context);
            }
            found = found.max(block.converge(false, context));
            for (row, link) in block.links.iter().zip(&mut self.links) {
                link.impulse.lanes_mut()[lane] = row.impulse;
            }
        }
        found
    }

    #[inline(always)]
    fn room_in<'s>(&self, slots: &'s mut Vec<Slot<P, D>>) -> &'s mut [Slot<P, D>] {
        if slots.len() < self.nodes.len() {
            slots.resize(self.nodes.len(), Slot::default());
        }
        &mut slots[..self.nodes.len()]
    }

    /// It goes backwards, so that what is repeated is written last from its true place.
    #[inline(always)]
    fn scatter<L: Lanes<Pack = P>>(&self, zero: L, slots: &[Slot<P, D>], context: &Context<'_, D>) {
        for (slot, node) in slots.iter().zip(&self.nodes).rev() {
            L::scatter(zero.vectors(&slot.drift), &node.particles, |i, drift| {
                context.drift.set(i, drift)
            });
        }
    }
}
