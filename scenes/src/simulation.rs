//! A started scene: its world in either dimension, and the inputs still to be sent.

use std::fmt;

use sinew_core::{BlowUp, Command, Figures, Overlap, Report, World};

use crate::compile::inputs::Timetable;

/// A world of either dimension.
pub enum AnyWorld {
    /// A 2D world.
    Two(World<2>),
    /// A 3D world.
    Three(World<3>),
}

/// Evaluates the same expression on a world of either dimension.
macro_rules! either {
    ($any:expr, $world:ident => $body:expr) => {
        match $any {
            AnyWorld::Two($world) => $body,
            AnyWorld::Three($world) => $body,
        }
    };
}

/// The scene's commands. Those of the other dimension are empty.
#[derive(Default)]
pub(crate) struct Inputs {
    pub two: Timetable<2>,
    pub three: Timetable<3>,
}

/// What the scene says that its world does not keep.
pub(crate) struct Facts {
    pub duration: f64,
    pub backend: String,
    /// Each object that feeds strands, in order, with the number of particles in one.
    pub feeders: Vec<(u32, u32)>,
}

/// A world with its scene's scripted input.
pub struct Simulation {
    world: AnyWorld,
    inputs: Inputs,
    facts: Facts,
}

impl Simulation {
    pub(crate) fn new(world: AnyWorld, inputs: Inputs, facts: Facts) -> Self {
        Self { world, inputs, facts }
    }

    /// Runs one tick, with the `[[input]]` commands that are due at its start.
    pub fn step(&mut self) -> Result<Report, BlowUp> {
        fn due<const D: usize>(timetable: &Timetable<D>, tick: u64) -> &[Command<D>] {
            timetable.get(&tick).map_or(&[], Vec::as_slice)
        }
        let tick = self.tick();
        match &mut self.world {
            AnyWorld::Two(world) => world.step(due(&self.inputs.two, tick)),
            AnyWorld::Three(world) => world.step(due(&self.inputs.three, tick)),
        }
    }

    /// The world as it is now.
    pub fn world(&self) -> &AnyWorld {
        &self.world
    }

    /// How long the scene asks to be run, in seconds.
    pub fn duration(&self) -> f64 {
        self.facts.duration
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        either!(&self.world, world => world.model().rate)
    }

    /// How many ticks have run.
    pub fn tick(&self) -> u64 {
        either!(&self.world, world => world.state().tick)
    }

    /// A digest of every bit of the state.
    pub fn hash(&self) -> u64 {
        either!(&self.world, world => world.state().hash())
    }

    /// The physical totals of the present frame.
    pub fn figures(&mut self) -> Figures {
        either!(&mut self.world, world => world.figures())
    }

    /// Checks the present frame for edges that overlap, independently of the gate.
    pub fn audit(&self) -> Result<(), Overlap> {
        either!(&self.world, world => world.audit())
    }

    /// Forgets every cache. It changes no result.
    pub fn drop_scratch(&mut self) {
        either!(&mut self.world, world => world.drop_scratch());
    }

    /// The name of the backend.
    pub fn backend(&self) -> &str {
        &self.facts.backend
    }

    /// How many strands have had their last particle fed, over all emitters, or `None` if the
    /// scene has no emitter.
    pub fn strands_fed(&self) -> Option<u64> {
        let feeders = &self.facts.feeders;
        if feeders.is_empty() {
            return None;
        }
        let mut born = vec![0_u64; feeders.len()];
        for owner in either!(&self.world, world => &world.model().object) {
            if let Ok(feeder) = feeders.binary_search_by_key(owner, |&(object, _)| object) {
                born[feeder] += 1;
            }
        }
        let strands =
            born.iter().zip(feeders).filter_map(|(born, &(_, size))| born.checked_div(size.into()));
        Some(strands.sum())
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("backend", &self.backend())
            .field("tick", &self.tick())
            .finish_non_exhaustive()
    }
}
