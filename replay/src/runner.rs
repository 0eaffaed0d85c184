//! The run loop: steps a simulation until it is done or must stop, and keeps the run's totals.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use sinew_core::{AnyProbe, BlowUp, Figures, Overlap, Report, Statistics};
use sinew_scenes::Simulation;

use crate::Recording;

/// A check on a frame, such as [`Simulation::audit`].
pub type Audit = fn(&Simulation) -> Result<(), Overlap>;

/// Why the simulation could not go on.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    BlowUp(BlowUp),
    #[error("the audit failed at tick {tick}: {overlap}")]
    Overlap { tick: u64, overlap: Overlap },
}

/// How a run ended.
#[derive(Debug)]
pub enum Ending {
    /// Every tick ran.
    Done,
    /// The observer asked to stop.
    Interrupted,
    Halted(Halt),
}

impl Ending {
    /// Its word in summaries and tables. Scripts rely on these.
    pub fn status(&self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Interrupted => "interrupted",
            Self::Halted(Halt::BlowUp(_)) => "blow-up",
            Self::Halted(Halt::Overlap { .. }) => "overlap",
        }
    }

    pub fn error(&self) -> Option<String> {
        if let Self::Halted(halt) = self { Some(halt.to_string()) } else { None }
    }
}

/// Figures over every tick of a run.
#[derive(Debug, Default)]
pub struct Totals {
    /// How often the gate slowed or stopped a particle.
    pub held: u64,
    pub substeps: u64,
    /// Simulated seconds, which a continued run has fewer of than its clock shows.
    pub simulated: f64,
    /// Metres between centre lines, among pairs that touched. `None` if nothing did.
    pub least_gap: Option<f64>,
    /// As a share of the rest length.
    pub worst_strain: f64,
    /// What the solver stages say about their work.
    pub statistics: Statistics,
    /// Time on the clock, the observer's included.
    pub elapsed: Duration,
}

impl Totals {
    fn include(&mut self, figures: &Figures) {
        self.least_gap = self.least_gap.into_iter().chain(figures.least_gap).reduce(f64::min);
        self.worst_strain = self.worst_strain.max(figures.worst_strain);
    }
}

/// Steps `simulation` up to tick `last`, showing each tick that passes to `observe`. It takes the `inputs`
/// of a recording, or else its scene's. `probe` is shown what it wants inside each tick.
///
/// `audit` sees the starting state and every later one. A tick that halts the run is not observed,
/// and the simulation is left as that tick left it.
pub fn run<P: AnyProbe>(
    simulation: &mut Simulation,
    last: u64,
    inputs: Option<&Recording>,
    audit: Option<Audit>,
    probe: &mut P,
    observe: impl FnMut(&mut P, &mut Simulation, &Report) -> ControlFlow<()>,
) -> (Ending, Totals) {
    let (start, mut totals) = (Instant::now(), Totals::default());
    let first = simulation.tick();
    let ending = step_until(simulation, last, inputs, audit, probe, observe, &mut totals);
    totals.elapsed = start.elapsed();
    totals.simulated = (simulation.tick() - first) as f64 / simulation.rate();
    (ending.unwrap_or_else(Ending::Halted), totals)
}

fn step_until<P: AnyProbe>(
    simulation: &mut Simulation,
    last: u64,
    inputs: Option<&Recording>,
    audit: Option<Audit>,
    probe: &mut P,
    mut observe: impl FnMut(&mut P, &mut Simulation, &Report) -> ControlFlow<()>,
    totals: &mut Totals,
) -> Result<Ending, Halt> {
    let check = |simulation: &Simulation| {
        let verdict = audit.map_or(Ok(()), |audit| audit(simulation));
        verdict.map_err(|overlap| Halt::Overlap { tick: simulation.tick(), overlap })
    };
    totals.include(&simulation.extremes());
    check(simulation)?;
    while simulation.tick() < last {
        let tick = simulation.tick() + 1;
        let due = inputs.map_or(simulation.scripted_for(tick), |it| it.inputs(tick)).to_vec();
        let report = simulation.replay_probed(&due, probe).map_err(Halt::BlowUp)?;
        totals.held += report.held;
        totals.substeps += u64::from(report.substeps);
        totals.statistics.merge(&report.statistics);
        // A sleeping world has the figures that it had. The audit takes no such word for it.
        if report.awake > 0 {
            totals.include(&simulation.extremes());
        }
        check(simulation)?;
        if observe(probe, simulation, &report).is_break() && simulation.tick() < last {
            return Ok(Ending::Interrupted);
        }
    }
    Ok(Ending::Done)
}
