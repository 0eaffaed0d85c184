//! Paths of links that share no particle, solved side by side with a lane for each.
//!
//! Each link of a path shares a particle with the next and no other, so a Newton step is tridiagonal:
//! one pass down the path and one back. A path whose step would be taut is handed to its [`Block`].

use sinew_core::WarmStart;
use sinew_core::lanes::{Lanes, Pack, Packed, WIDTH, Wide, prefetch};

use super::block::{Block, Context, NEWTON_STEPS, NEWTON_TOLERANCE, SWEEP_TOLERANCE, TAUT};
use super::law::{Pull, limits};
use crate::WARM_START;
use crate::elements::{Spans, joint_forces};

/// Links that are asked for ahead of time.
const PREFETCHED: usize = 16;

/// A path, with the bends that are so soft that their forces are simply applied.
pub(super) struct Path<const D: usize> {
    pub block: Block<D>,
    /// The stiffness and damping of the joint before each link, or nothing.
    pub joints: Vec<[f64; 2]>,
}

/// A particle of each path. A path that has ended repeats its last, and a spare lane the first lane's.
#[derive(Clone, Copy, Default)]
struct Station<P> {
    particles: [u32; WIDTH],
    /// 0 in a lane that repeats.
    inverse_mass: P,
}

/// A link of each path, as a sweep reads it.
#[derive(Clone, Copy, Default)]
struct Rung<P: Pack, const D: usize> {
    /// The vector between its ends at the start of the substep.
    start: Packed<P, D>,
    target: P,
    compliance: P,
    impulse: P,
}

/// Working space for a station and the rung after it.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot<P: Pack, const D: usize> {
    drift: Packed<P, D>,
    direction: Packed<P, D>,
    inverse_length: P,
    /// The rung's impulse is `[0] + [1] ×` the next one's.
    eliminated: [P; 2],
}

pub(super) struct Bundle<P: Pack, const D: usize> {
    pub blocks: Vec<Block<D>>,
    stations: Vec<Station<P>>,
    rungs: Vec<Rung<P, D>>,
    /// For each rung, its rest length and its recovery.
    rests: Vec<[P; 2]>,
    /// If any link has a strain limit, then for each rung the lengths that it allows, and those that
    /// it does in this substep.
    limits: Vec<[[P; 2]; 2]>,
    /// If any path has a joint, the stiffness and damping of the one before each rung.
    joints: Vec<[P; 2]>,
    /// The number of links in each path.
    counts: P,
    softening: P,
}

impl<P: Pack, const D: usize> Bundle<P, D> {
    /// The longest path comes first.
    pub fn new(paths: Vec<Path<D>>) -> Self {
        let (count, none) = (paths[0].block.links.len(), P::default());
        let has_joints = paths.iter().any(|path| !path.joints.is_empty());
        let has_limits =
            paths.iter().flat_map(|path| &path.block.links).any(|row| row.has_limits());
        let first =
            Station { particles: [paths[0].block.links[0].ends[0]; WIDTH], inverse_mass: none };
        let mut bundle = Self {
            blocks: Vec::new(),
            stations: vec![first; count + 1],
            rungs: vec![Rung::default(); count],
            rests: vec![[none; 2]; count],
            limits: vec![[[none; 2]; 2]; if has_limits { count } else { 0 }],
            joints: vec![[none; 2]; if has_joints { count } else { 0 }],
            counts: none,
            softening: none,
        };
        for (lane, Path { block, joints }) in paths.into_iter().enumerate() {
            let last = block.links.len() - 1;
            for (i, station) in bundle.stations.iter_mut().enumerate() {
                let (row, end) = (&block.links[i.min(last)], usize::from(i > last));
                station.particles[lane] = row.ends[end];
                if i <= last + 1 {
                    station.inverse_mass.lanes_mut()[lane] = row.inverse_mass[end];
                }
            }
            for (packs, joint) in bundle.joints.iter_mut().zip(joints) {
                (0..2).for_each(|k| packs[k].lanes_mut()[lane] = joint[k]);
            }
            bundle.counts.lanes_mut()[lane] = block.links.len() as f64;
            bundle.softening.lanes_mut()[lane] = block.softening.each_row;
            bundle.blocks.push(block);
        }
        bundle
    }

    /// Asks for what a sweep reads. Each list is too short for the CPU to see it coming.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.stations.iter().take(PREFETCHED).for_each(|station| prefetch(Some(station)));
        self.rungs.iter().take(PREFETCHED).for_each(|rung| prefetch(Some(rung)));
    }

    pub fn load(&mut self, warm: &WarmStart<D>, rest_lengths: &[f64], duration: f64) {
        for (lane, block) in self.blocks.iter_mut().enumerate() {
            block.load(warm, rest_lengths, duration);
            for (i, row) in block.links.iter().enumerate() {
                self.rungs[i].compliance.lanes_mut()[lane] = row.law.compliance;
                self.rungs[i].impulse.lanes_mut()[lane] = row.impulse;
                self.rests[i][1].lanes_mut()[lane] = row.law.recovery;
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
                if let Some([allowed, _]) = self.limits.get_mut(i) {
                    (0..2).for_each(|k| allowed[k].lanes_mut()[lane] = row.allowed()[k]);
                }
            }
        }
    }

    pub fn store(&self, warm: &mut WarmStart<D>, duration: f64) {
        for (lane, block) in self.blocks.iter().enumerate() {
            for (row, rung) in block.links.iter().zip(&self.rungs) {
                warm.tensions[row.index as usize] = rung.impulse.lanes()[lane] / -duration;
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
        for (slot, station) in slots.iter_mut().zip(&self.stations) {
            slot.drift = zero.gather(&station.particles, |i| context.positions[i as usize]).pack();
        }
        let mut tautest = zero;
        for (i, rung) in self.rungs.iter_mut().enumerate() {
            let start = zero.vectors(&slots[i + 1].drift) - zero.vectors(&slots[i].drift);
            let Spans { length, inverse_length, direction } = Spans::new(start);
            let [rest, recovery] = &self.rests[i];
            rung.start = start.pack();
            rung.target = (length - zero.load(recovery) * (length - zero.load(rest))).pack();
            if let Some([[least, most], now]) = self.limits.get_mut(i) {
                let [least, most] = limits(length, [zero.load(least), zero.load(most)], duration);
                *now = [least.pack(), most.pack()];
            }
            let mobility = zero.load(&self.stations[i].inverse_mass)
                + zero.load(&self.stations[i + 1].inverse_mass);
            tautest =
                (zero.load(&rung.impulse).size() * mobility * inverse_length).greater(tautest);
            (slots[i].direction, slots[i].inverse_length) =
                (direction.pack(), inverse_length.pack());
        }

        // The slots now sum the impulse on each particle.
        let share = (zero.all(TAUT) / (tautest * duration)).lesser(zero.all(WARM_START));
        let mut behind = Wide([zero; D]);
        for (rung, slot) in self.rungs.iter_mut().zip(slots.iter_mut()) {
            let impulse = zero.load(&rung.impulse) * share;
            let pull = zero.vectors(&slot.direction) * impulse;
            (rung.impulse, slot.drift) = (impulse.pack(), (behind - pull).pack());
            behind = pull;
        }
        slots[self.rungs.len()].drift = behind.pack();
        self.bend(zero, slots, context);
        for (slot, station) in slots.iter_mut().zip(&self.stations) {
            let drift = zero.gather(&station.particles, |i| context.drift.get(i));
            slot.drift =
                (drift + zero.vectors(&slot.drift) * zero.load(&station.inverse_mass)).pack();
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
                    velocities[k] = zero.gather(&self.stations[i + k - 1].particles, |i| {
                        context.velocities[i as usize]
                    });
                }
                dashpot = Some((zero.load(damping) * context.duration, velocities));
            }
            let (first, second) = (&slots[i - 1], &slots[i]);
            let impulses = joint_forces(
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

    /// Solves each path for the present drift, and returns the error that it found.
    #[inline(always)]
    pub fn sweep<L: Lanes<Pack = P>>(
        &mut self,
        zero: L,
        slots: &mut Vec<Slot<P, D>>,
        context: &Context<'_, D>,
    ) -> f64 {
        let slots = self.room_in(slots);
        for (slot, station) in slots.iter_mut().zip(&self.stations) {
            slot.drift = zero.gather(&station.particles, |i| context.drift.get(i)).pack();
        }
        let (mut is_open, mut taut, mut found) = (zero.below(zero.load(&self.counts)), 0, zero);
        for _ in 0..NEWTON_STEPS {
            let is_taut = is_open & zero.all(TAUT).below(self.solve(zero, slots, context.duration));
            (taut, is_open) = (taut | L::bits(is_taut), is_open & !is_taut);
            let change = self.apply(zero, is_open, slots) * context.duration;
            found = change.greater(found);
            is_open = is_open & zero.all(NEWTON_TOLERANCE).below(change * change * 0.5);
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

    /// Leaves the impulses of one Newton step in the slots, and returns the greatest tautness.
    #[inline(always)]
    fn solve<L: Lanes<Pack = P>>(&self, zero: L, slots: &mut [Slot<P, D>], duration: f64) -> L {
        let (counts, softening, rate) =
            (zero.load(&self.counts), zero.load(&self.softening), 1.0 / duration);
        let (mut direction, mut inverse_pivot, mut partial) = (Wide([zero; D]), zero, zero);
        let (mut behind, mut near) =
            (zero.vectors(&slots[0].drift), zero.load(&self.stations[0].inverse_mass));
        for (i, (rung, station)) in self.rungs.iter().zip(&self.stations[1..]).enumerate() {
            let (ahead, far) =
                (zero.vectors(&slots[i + 1].drift), zero.load(&station.inverse_mass));
            let span =
                Spans::new(zero.vectors(&rung.start) + (ahead - behind) * zero.all(duration));
            let pull = Pull {
                length: span.length,
                target: zero.load(&rung.target),
                compliance: zero.load(&rung.compliance),
                impulse: zero.load(&rung.impulse),
                mobility: near + far,
            };
            let equation = match self.limits.get(i) {
                Some([_, [least, most]]) => {
                    pull.equation(Some([zero.load(least), zero.load(most)]), rate)
                }
                None => pull.equation(None, rate),
            };
            let coupling = near * direction.dot(span.direction);
            slots[i.saturating_sub(1)].eliminated[1] = (coupling * inverse_pivot).pack();
            let pivot = pull.mobility + equation.compliance + softening
                - coupling * coupling * inverse_pivot;
            inverse_pivot = pivot.inverse().when(zero.all(i as f64).below(counts), zero);
            partial = (coupling * partial - equation.error) * inverse_pivot;
            slots[i].eliminated = [partial.pack(), zero.pack()];
            (slots[i].direction, slots[i].inverse_length) =
                (span.direction.pack(), span.inverse_length.pack());
            (direction, behind, near) = (span.direction, ahead, far);
        }

        let (mut impulse, mut tautest, mut far) = (zero, zero, near);
        for (slot, station) in slots.iter_mut().zip(&self.stations[..self.rungs.len()]).rev() {
            impulse = zero.load(&slot.eliminated[0]) + zero.load(&slot.eliminated[1]) * impulse;
            slot.eliminated[0] = impulse.pack();
            let near = zero.load(&station.inverse_mass);
            tautest =
                (impulse.size() * (near + far) * zero.load(&slot.inverse_length)).greater(tautest);
            far = near;
        }
        tautest * duration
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
        for (i, (slot, station)) in slots.iter_mut().zip(&self.stations).enumerate() {
            let mut pull = none;
            if let Some(rung) = self.rungs.get_mut(i) {
                let impulse = zero.load(&slot.eliminated[0]).when(is_open, zero);
                rung.impulse = (zero.load(&rung.impulse) + impulse).pack();
                pull = zero.vectors(&slot.direction) * impulse;
            }
            let change = (behind - pull) * zero.load(&station.inverse_mass);
            slot.drift = (zero.vectors(&slot.drift) + change).pack();
            greatest = ((change - moved) * inverse_length).length_squared().greater(greatest);
            let is_link = zero.all(i as f64).below(zero.load(&self.counts));
            (behind, moved, inverse_length) =
                (pull, change, zero.load(&slot.inverse_length).when(is_link, zero));
        }
        greatest.root()
    }

    #[inline(never)]
    fn finish_taut(&mut self, lanes: u64, context: &Context<'_, D>) -> f64 {
        let mut found: f64 = 0.0;
        for (lane, block) in
            self.blocks.iter_mut().enumerate().filter(|(lane, _)| lanes >> lane & 1 == 1)
        {
            for (row, rung) in block.links.iter_mut().zip(&self.rungs) {
                row.impulse = rung.impulse.lanes()[lane];
                row.begin(context);
            }
            found = found.max(block.converge(false, context));
            for (row, rung) in block.links.iter().zip(&mut self.rungs) {
                rung.impulse.lanes_mut()[lane] = row.impulse;
            }
        }
        found
    }

    #[inline(always)]
    fn room_in<'s>(&self, slots: &'s mut Vec<Slot<P, D>>) -> &'s mut [Slot<P, D>] {
        if slots.len() < self.stations.len() {
            slots.resize(self.stations.len(), Slot::default());
        }
        &mut slots[..self.stations.len()]
    }

    /// It goes backwards, so that what is repeated is written last from its true place.
    #[inline(always)]
    fn scatter<L: Lanes<Pack = P>>(&self, zero: L, slots: &[Slot<P, D>], context: &Context<'_, D>) {
        for (slot, station) in slots.iter().zip(&self.stations).rev() {
            L::scatter(zero.vectors(&slot.drift), &station.particles, |i, drift| {
                context.drift.set(i, drift)
            });
        }
    }
}
