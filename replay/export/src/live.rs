//! Exports a simulation as it runs, with the exact state at each frame's time.

use sinew_core::{Figures, Moment, Probe, Report};
use sinew_frame::{FluidField, Frame, TopologyLog};
use sinew_scenes::{AnyWorld, Simulation};

use crate::{ExportError, Exports, Gauges, Metadata, OnTick};

/// A table has columns for this many objects and this many joints, so that a spreadsheet can open it.
const MOST_GAUGED: usize = 100;

/// As a [`Probe`] it takes the frames inside a tick, and it is [offered](Self::offer) the state after each.
pub struct LiveExports {
    exports: Exports,
    topology: TopologyLog,
    /// What went wrong inside the tick.
    failure: Option<ExportError>,
}

impl LiveExports {
    /// For a simulation that is where the export starts.
    pub fn new(mut exports: Exports, simulation: &Simulation) -> Self {
        if exports.need_figures() {
            exports.measure(&Gauges::of(simulation, MOST_GAUGED));
        }
        Self { exports, topology: TopologyLog::default(), failure: None }
    }

    /// For a simulation that has come from a keyframe of a recording with this topology.
    pub fn joining(exports: Exports, simulation: &Simulation, recorded: &TopologyLog) -> Self {
        let topology = TopologyLog::joining(simulation.world(), recorded);
        Self { topology, ..Self::new(exports, simulation) }
    }

    /// Whether any file has forces.
    pub fn need_loads(&self) -> bool {
        self.exports.need_loads()
    }

    /// Has the bodies' rotations be from those of a simulation at its `start`, and not from the first frame.
    pub fn turn_from(&mut self, start: &Simulation) {
        self.exports.starts = Some(start.bodies().iter().map(|body| body.rotation).collect());
    }

    /// Takes the simulation's state as a frame, if one is due. `report` is of the tick just run.
    pub fn offer(
        &mut self,
        simulation: &mut Simulation,
        report: Option<&Report>,
    ) -> Result<(), ExportError> {
        self.failure.take().map_or(Ok(()), Err)?;
        if self.exports.need_loads() {
            simulation.average_loads(true);
        }
        if !self.exports.is_empty() {
            self.topology.follow(simulation.world());
        }
        if let Some(report) = report {
            self.exports.note(report);
        }
        if self.exports.times.pass(simulation.tick()) { self.take(simulation) } else { Ok(()) }
    }

    /// Takes the simulation's state as a frame, whether or not one is due, unless it has been.
    pub fn take(&mut self, simulation: &mut Simulation) -> Result<(), ExportError> {
        self.failure.take().map_or(Ok(()), Err)?;
        if self.exports.need_only_the_end() {
            return Ok(());
        }
        let figures = self.exports.need_figures().then(|| simulation.figures());
        let frame = self.frame(simulation);
        self.add(frame, figures)
    }

    /// Writes the files. The simulation's state must have been [taken](Self::take).
    pub fn save(
        mut self,
        simulation: &mut Simulation,
        progress: OnTick<'_>,
    ) -> Result<(), ExportError> {
        if self.exports.is_empty() {
            return Ok(());
        }
        let last = self.frame(simulation);
        self.topology.retune(simulation.world());
        self.exports.write(&last, &self.topology, Metadata::of(simulation), progress)
    }

    fn frame(&mut self, simulation: &mut Simulation) -> Frame {
        let loads = self.exports.need_loads().then(|| simulation.loads());
        let field = match simulation.world() {
            _ if !self.exports.fields => None,
            AnyWorld::Two(world) => FluidField::of(world.model(), world.state()),
            AnyWorld::Three(world) => FluidField::of(world.model(), world.state()),
        };
        Frame { loads, field, ..Frame::of(simulation.world(), &mut self.topology) }
    }

    fn add(&mut self, frame: Frame, figures: Option<Figures>) -> Result<(), ExportError> {
        self.exports.add(&frame, &self.topology, figures)
    }
}

impl<const D: usize> Probe<D> for LiveExports {
    fn time(&self, after: usize) -> f64 {
        let is_wanted = self.failure.is_none() && !self.exports.need_only_the_end();
        if is_wanted { self.exports.times.ticks_after(after as u64) } else { f64::INFINITY }
    }

    fn take(&mut self, moment: &Moment<'_, D>) {
        let time = self.exports.times.take();
        let loads = moment.loads.filter(|_| self.exports.need_loads()).map(|it| it.resized());
        let field =
            self.exports.fields.then(|| FluidField::of(moment.model, moment.state)).flatten();
        let frame = Frame {
            loads,
            field,
            ..Frame::at(time, moment.model, moment.state, &mut self.topology)
        };
        self.failure = self.add(frame, self.exports.need_figures().then(|| moment.figures())).err();
    }
}
