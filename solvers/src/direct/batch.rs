//! Packs chains into chain batches, and those and the other blocks into pieces of parallel work.

use sinew_core::lanes::{Eight, Lanes, WIDTH};
use sinew_core::{WarmStart, with_lanes};

use super::block::{Block, Context};
use super::chain::{Chain, ChainBatch, Slot};

/// A batch holds about this many links in all.
const BATCH_LINKS: usize = 1024;

/// Chains share a chain batch if they have this many times the links of the longest. Eight lanes take about
/// as long as two chains in turn.
const LEAST_FILL: usize = 2;

enum Unit<const D: usize> {
    Chains(Box<ChainBatch<Eight, D>>),
    Chain(Box<ChainBatch<f64, D>>),
    Whole(Block<D>),
}

#[derive(Default)]
pub(super) struct BlockGroup<const D: usize> {
    units: Vec<Unit<D>>,
    /// The units that have a muscle, by index.
    flexing: Vec<usize>,
    /// Those that have a chain which is iterated with others.
    iterated: Vec<usize>,
    wide: Vec<Slot<Eight, D>>,
    narrow: Vec<Slot<f64, D>>,
}

impl<const D: usize> Unit<D> {
    fn blocks(&self) -> &[Block<D>] {
        match self {
            Self::Chains(chain_batch) => &chain_batch.blocks,
            Self::Chain(chain_batch) => &chain_batch.blocks,
            Self::Whole(block) => std::slice::from_ref(block),
        }
    }

    fn sweep(
        &mut self,
        wide: &mut Vec<Slot<Eight, D>>,
        narrow: &mut Vec<Slot<f64, D>>,
        context: &Context<'_, D>,
    ) -> f64 {
        match self {
            Self::Chains(chain_batch) => {
                with_lanes!(zero => chain_batch.sweep(zero, wide, context))
            }
            Self::Chain(chain_batch) => chain_batch.sweep(0.0, narrow, context),
            Self::Whole(block) => block.sweep(context),
        }
    }
}

/// Gives each chain the first colour that none of its particles has, and chain batches those of one colour.
fn chain_batches<const D: usize>(chains: Vec<Chain<D>>, particle_count: usize) -> Vec<Unit<D>> {
    let mut masks = vec![0u64; particle_count];
    let colour = |chain: Chain<D>| {
        let taken = chain.block.particles().fold(0, |taken, i| taken | masks[i as usize]);
        let free = !taken & taken.wrapping_add(1);
        chain.block.particles().for_each(|i| masks[i as usize] |= free);
        (taken.trailing_ones(), chain)
    };
    let mut waiting = Vec::from_iter(chains.into_iter().map(colour));
    waiting.sort_by_key(|(colour, chain)| (*colour, usize::MAX - chain.block.links.len()));
    let (mut waiting, mut units) = (waiting.into_iter(), Vec::new());
    while let [(colour, longest), ..] = waiting.as_slice() {
        let mates = waiting.as_slice().iter().take(WIDTH).filter(|mate| mate.0 == *colour);
        let (count, links) =
            mates.fold((0, 0), |sum, mate| (sum.0 + 1, sum.1 + mate.1.block.links.len()));
        let is_shared = *colour < u64::BITS && links > LEAST_FILL * longest.block.links.len();
        let chains = waiting
            .by_ref()
            .take(if is_shared { count } else { 1 })
            .map(|(_, chain)| chain)
            .collect();
        units.push(match is_shared {
            true => Unit::Chains(Box::new(ChainBatch::new(chains))),
            false => Unit::Chain(Box::new(ChainBatch::new(chains))),
        });
    }
    units
}

impl<const D: usize> BlockGroup<D> {
    pub fn all(chains: Vec<Chain<D>>, blocks: Vec<Block<D>>, particle_count: usize) -> Vec<Self> {
        let (mut batches, mut room) = (Vec::<Self>::new(), 0usize);
        for unit in chain_batches(chains, particle_count)
            .into_iter()
            .chain(blocks.into_iter().map(Unit::Whole))
        {
            if room == 0 {
                batches.push(Self::default());
                room = BATCH_LINKS;
            }
            room = room.saturating_sub(unit.blocks().iter().map(|block| block.links.len()).sum());
            let Self { units, iterated, .. } = batches.last_mut().expect("one was pushed");
            iterated.extend(unit.blocks().iter().any(Block::is_iterated).then_some(units.len()));
            units.push(unit);
        }
        batches
    }

    pub fn particles(&self) -> impl Iterator<Item = u32> {
        self.units.iter().flat_map(Unit::blocks).flat_map(Block::particles)
    }

    pub fn load(&mut self, warm: &WarmStart<D>, rest_lengths: &[f64], duration: f64) {
        for unit in &mut self.units {
            match unit {
                Unit::Chains(chain_batch) => chain_batch.load(warm, rest_lengths, duration),
                Unit::Chain(chain_batch) => chain_batch.load(warm, rest_lengths, duration),
                Unit::Whole(block) => block.load(warm, rest_lengths, duration),
            }
        }
    }

    pub fn find_muscles(&mut self, is_muscle: &[bool]) {
        let has_one = |&index: &usize| {
            let mut links = self.units[index].blocks().iter().flat_map(|block| &block.links);
            links.any(|row| is_muscle[row.index as usize])
        };
        self.flexing = (0..self.units.len()).filter(has_one).collect();
    }

    /// Takes the muscles' new rest lengths.
    pub fn flex(&mut self, rest_lengths: &[f64]) {
        for &index in &self.flexing {
            match &mut self.units[index] {
                Unit::Chains(chain_batch) => chain_batch.flex(rest_lengths),
                Unit::Chain(chain_batch) => chain_batch.flex(rest_lengths),
                Unit::Whole(block) => block.flex(rest_lengths),
            }
        }
    }

    pub fn store(&self, warm: &mut WarmStart<D>, duration: f64) {
        for unit in &self.units {
            match unit {
                Unit::Chains(chain_batch) => chain_batch.store(warm, duration),
                Unit::Chain(chain_batch) => chain_batch.store(warm, duration),
                Unit::Whole(block) => block.store(warm, duration),
            }
        }
    }

    pub fn begin(&mut self, context: &Context<'_, D>) {
        in_turn(&mut self.units, |unit| match unit {
            Unit::Chains(chain_batch) => {
                with_lanes!(zero => chain_batch.begin(zero, &mut self.wide, context))
            }
            Unit::Chain(chain_batch) => chain_batch.begin(0.0, &mut self.narrow, context),
            Unit::Whole(block) => block.begin(context),
        });
    }

    pub fn sweep(&mut self, context: &Context<'_, D>) -> f64 {
        let mut most = 0.0;
        in_turn(&mut self.units, |unit| {
            most = unit.sweep(&mut self.wide, &mut self.narrow, context).greater(most);
        });
        most
    }

    /// The same for the chains that are iterated.
    pub fn iterate(&mut self, context: &Context<'_, D>) -> f64 {
        let Self { units, iterated, wide, narrow, .. } = self;
        iterated.iter().map(|&index| units[index].sweep(wide, narrow, context)).fold(0.0, f64::max)
    }

    /// The [work](ChainBatch::iterated_work) of each unit that has such chains.
    pub fn iterated_work(&self) -> impl Iterator<Item = [f64; 2]> {
        self.iterated.iter().map(|&index| match &self.units[index] {
            Unit::Chains(chain_batch) => chain_batch.iterated_work(),
            Unit::Chain(chain_batch) => chain_batch.iterated_work(),
            Unit::Whole(_) => [0.0; 2],
        })
    }
}

/// Calls `work` on each unit, while the next is fetched.
#[inline(always)]
fn in_turn<const D: usize>(units: &mut [Unit<D>], mut work: impl FnMut(&mut Unit<D>)) {
    for index in 0..units.len() {
        if let Some(Unit::Chains(next)) = units.get(index + 1) {
            next.prefetch();
        }
        work(&mut units[index]);
    }
}
