//! A simulation that the editor steps, audits and shows.

use std::collections::BTreeMap;
use std::time::Instant;

use sinew_core::{BlowUp, Command, Loads, Moment, Overlap, Probe, Report, Statistics};
use sinew_frame::{Frame, RenderFrame, TopologyLog};
use sinew_replay::Recording;
use sinew_scenes::{AnyWorld, Input, Simulation};

use super::diagnostics::Commanded;
use super::log::{Log, Sample};
use super::{Diagnostics, Engine, Halt};

/// The seconds for which an emitter must be blocked before that is said. One that is in a pile waits often.
const STALL: f64 = 0.25;

pub struct Live {
    pub simulation: Simulation,
    /// What its last tick reported.
    statistics: Statistics,
    topology: TopologyLog,
    /// How many changes to the scene the topology's masses and radii have had.
    changes: usize,
    pub commanded: Commanded,
    /// For each emitter that is blocked, the object in its way and the ticks that it has waited.
    stalled: BTreeMap<u32, (u32, u32)>,
    /// The mean forces of its last tick, if they were measured.
    loads: Option<Loads<3>>,
}

impl Live {
    /// For a simulation at any tick of `recording`.
    pub fn new(simulation: Simulation, recording: &Recording) -> Self {
        let topology = TopologyLog::joining(simulation.world(), recording.topology());
        let changes = simulation.changes().len();
        let mut commanded = Commanded::default();
        (1..=simulation.tick())
            .for_each(|tick| commanded.note(recording.inputs(tick), simulation.scripted_for(tick)));
        Self {
            simulation,
            statistics: Statistics::default(),
            topology,
            changes,
            commanded,
            stalled: BTreeMap::new(),
            loads: None,
        }
    }

    /// How many particles there have ever been, which is the index of the next.
    pub fn next_particle(&self) -> usize {
        self.simulation.masses().len()
    }

    pub fn render(&mut self, with_contacts: bool) -> (RenderFrame, Diagnostics) {
        let (world, changes) = (self.simulation.world(), self.simulation.changes().len());
        let Frame { version, positions, shapes, bodies, joints, wake, .. } =
            Frame::of(world, &mut self.topology);
        if std::mem::replace(&mut self.changes, changes) != changes {
            self.topology.retune(world);
        }
        let list = self.topology.draw_list(version);
        let frame = RenderFrame { list, positions, shapes, bodies, joints, wake };
        let own = Diagnostics::of(&mut self.simulation, &self.statistics, with_contacts);
        // Those of the last substep stand in for means that were not taken.
        let loads = self.loads.clone().or_else(|| with_contacts.then(|| self.simulation.loads()));
        let stalled =
            self.stalled.iter().filter(|(_, it)| f64::from(it.1) >= STALL * self.simulation.rate());
        let stalled = stalled.map(|(&emitter, it)| [emitter, it.0]).collect();
        (frame, Diagnostics { commanded: self.commanded.clone(), stalled, loads, ..own })
    }

    /// The state at a time inside the next tick, which has these `inputs`. The time is in ticks.
    pub fn moment(&self, inputs: &[Input], time: f64) -> Option<RenderFrame> {
        let mut glimpse = Glimpse {
            time,
            topology: TopologyLog::joining(self.simulation.world(), &self.topology),
            frame: None,
        };
        self.simulation.clone().replay_probed(inputs, &mut glimpse).ok()?;
        Some(RenderFrame::new(&glimpse.frame?, &glimpse.topology))
    }

    /// Adds the tick that it is at to a log. That gave this `report`, and took so many `seconds`.
    pub fn measure(&mut self, log: &mut Log, report: &Report, seconds: f64) {
        log.samples
            .add(self.simulation.tick(), Sample::new(self.simulation.figures(), report, seconds));
        if log.wants_frames() {
            let frame = Frame {
                loads: self.loads.clone(),
                ..Frame::of(self.simulation.world(), &mut self.topology)
            };
            log.read(&frame, &self.topology);
        }
    }

    /// Runs a tick by `step`, measures it and audits it. Returns what was refused, and any halt.
    ///
    /// Forces take time to measure, so that is done only if it is asked `with_forces` or something is watched.
    pub fn advance(
        &mut self,
        engine: &Engine,
        (log, with_forces): (&mut Log, bool),
        step: impl FnOnce(&mut Simulation) -> Result<Report, BlowUp>,
    ) -> (Vec<String>, Option<Halt>) {
        let with_forces = with_forces || !log.readings.is_empty();
        self.simulation.average_loads(with_forces);
        let start = Instant::now();
        let outcome = step(&mut self.simulation);
        let (seconds, tick) = (start.elapsed().as_secs_f64(), self.simulation.tick());
        let blow_up =
            outcome.as_ref().err().map(|error| Halt::other(tick, format!("Halted: {error}")));
        let overlap = (engine.audit)(&self.simulation).err().map(|overlap| Halt {
            tick,
            message: format!("The overlap audit halted the run at tick {tick}: {overlap}"),
            is_overlap: true,
            outlines: match overlap {
                Overlap::Edges { particles, .. } => particles.map(Vec::from).into(),
                Overlap::Face { ends, corners: [a, b, c], .. } => {
                    vec![ends.into(), vec![a, b, c, a]]
                }
                _ => Vec::new(),
            },
        });
        let report = outcome.unwrap_or_default();
        self.loads = with_forces.then(|| self.simulation.loads());
        self.measure(log, &report, seconds);
        self.commanded.note(self.simulation.inputs(), self.simulation.scripted_for(tick.max(1)));
        let waited = |&[emitter, other]: &[u32; 2]| {
            (emitter, (other, 1 + self.stalled.get(&emitter).map_or(0, |it| it.1)))
        };
        self.stalled = report.stalled.iter().map(waited).collect();
        self.statistics = report.statistics;
        (report.refused.into_iter().map(|refusal| refusal.message).collect(), overlap.or(blow_up))
    }

    /// Lets go of each particle that the pointer was holding, since it is no longer there.
    pub fn releases(&self) -> Vec<Input> {
        let grabbed: Vec<u32> = match self.simulation.world() {
            AnyWorld::Two(world) => world.state().grabs().map(|grab| grab.0).collect(),
            AnyWorld::Three(world) => world.state().grabs().map(|grab| grab.0).collect(),
        };
        let is_scripted = |held: u32| {
            let grabs = |input: &Input| matches!(input, Input::Command(Command::Grab { particle, .. }) if *particle == held);
            self.simulation.scripted_inputs().any(grabs)
        };
        let by_hand = grabbed.into_iter().filter(|&particle| !is_scripted(particle));
        by_hand.map(|particle| Input::Command(Command::Release { particle })).collect()
    }
}

/// Takes one frame inside a tick.
struct Glimpse {
    time: f64,
    topology: TopologyLog,
    frame: Option<Frame>,
}

impl<const D: usize> Probe<D> for Glimpse {
    fn time(&self, after: usize) -> f64 {
        if after == 0 && self.frame.is_none() { self.time } else { f64::INFINITY }
    }

    fn take(&mut self, moment: &Moment<'_, D>) {
        self.frame = Some(Frame::at(0.0, moment.model, moment.state, &mut self.topology));
    }
}
