//! Springs, rods, strain limits and bending, as compliant constraints solved in blocks.
//!
//! A block is solved directly, so a load at one end of a rope reaches the other in one sweep,
//! whatever the mass ratio. A body is one block where that is cheap, and is otherwise cut into
//! chains that take turns.
#![allow(unsafe_code)]

mod block;
mod chain;
mod frame;
mod plan;
mod row;

use block::{Block, Context};
use sinew_core::{Constraint, Schedule, Shared, Stage, Substep, Vector};

use crate::elements::Duty;

/// A piece of parallel work holds blocks of about this many links in all.
const BATCH_LINKS: usize = 512;

/// Gives the duty in each body of a model.
type Duties<const D: usize> = Box<dyn Fn(&Substep<'_, D>) -> Vec<Duty> + Send>;

pub(crate) struct Blocks<const D: usize> {
    duties: Duties<D>,
    batches: Vec<Vec<Block<D>>>,
    schedule: Schedule,
    /// The generation and substep that the blocks were made for.
    planned_for: Option<(u64, f64)>,
}

impl<const D: usize> Blocks<D> {
    pub fn new(duty: Duty) -> Self {
        Self::by_body(move |step| vec![duty; step.topology.bodies.iter().len()])
    }

    /// With a duty for each body, which may depend on the model alone.
    pub fn by_body(duties: impl Fn(&Substep<'_, D>) -> Vec<Duty> + Send + 'static) -> Self {
        Self {
            duties: Box::new(duties),
            batches: Vec::new(),
            schedule: Schedule::default(),
            planned_for: None,
        }
    }

    fn plan(&mut self, step: &Substep<'_, D>) {
        self.batches.clear();
        let mut room = 0;
        for block in plan::blocks(step, &(self.duties)(step)) {
            if room == 0 {
                self.batches.push(Vec::new());
                room = BATCH_LINKS;
            }
            room = room.saturating_sub(block.links.len());
            self.batches.last_mut().expect("one was pushed").push(block);
        }
        self.schedule.plan(step.positions.len(), &self.batches, |batch| {
            batch.iter().flat_map(Block::particles)
        });
    }

    fn run(
        &mut self,
        step: &mut Substep<'_, D>,
        work: impl Fn(&mut Block<D>, &Context<'_, D>) -> f64 + Sync,
    ) -> f64 {
        let (positions, velocities, duration) = (step.positions, step.velocities, step.duration);
        let batch_work = |batch: &mut Vec<Block<D>>, drift: Shared<'_, Vector<D>>| {
            let context = Context { positions, velocities, drift, duration };
            batch.iter_mut().map(|block| work(block, &context)).fold(0.0, f64::max)
        };
        // SAFETY: a block uses the drift of its own `particles` only, and they were planned.
        unsafe {
            self.schedule.run(step.exec, &mut self.batches, &mut step.proposal.drift, batch_work)
        }
    }
}

impl<const D: usize> Stage<D> for Blocks<D> {
    fn open(&mut self, step: &mut Substep<'_, D>) {
        let wanted = Some((step.generation, step.duration));
        if std::mem::replace(&mut self.planned_for, wanted) != wanted {
            self.plan(step);
        }
        self.batches
            .iter_mut()
            .flatten()
            .for_each(|block| block.load(step.warm, step.rest_lengths, step.duration));
    }

    fn close(&mut self, step: &mut Substep<'_, D>) {
        self.batches.iter().flatten().for_each(|block| block.store(step.warm, step.duration));
    }
}

impl<const D: usize> Constraint<D> for Blocks<D> {
    fn begin(&mut self, step: &mut Substep<'_, D>) {
        self.run(step, |block, context| {
            block.begin(context);
            0.0
        });
    }

    fn sweep(&mut self, step: &mut Substep<'_, D>) -> f64 {
        self.run(step, Block::sweep)
    }
}
