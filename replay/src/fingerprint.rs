//! A run's outcome in a few lines, for snapshot tests.

use std::fmt;
use std::ops::ControlFlow;

use sinew_core::{Executor, Figures};
use sinew_scenes::{Registry, Scene, SceneError, Simulation};

use crate::runner::{self, Ending, Totals};
use crate::{Recording, RecordingError};

/// How a run came out: its final hash, beside figures by which a reviewer can judge a change in that.
/// It displays the same on every machine, and every tick of the run is audited.
///
/// ```
/// use sinew_replay::Fingerprint;
/// use sinew_scenes::{Registry, Scene};
///
/// let mut scene = Scene::open("rope-drop")?;
/// scene.set("duration=0.1")?;
/// let fingerprint = Fingerprint::of_scene(&scene, &Registry::standard())?.to_string();
/// // In a test: insta::assert_snapshot!(fingerprint);
/// assert!(fingerprint.contains("ticks         6"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Fingerprint {
    ticks: u64,
    hash: u64,
    figures: Figures,
    ending: Ending,
    totals: Totals,
}

impl Fingerprint {
    /// Runs a scene for its duration.
    pub fn of_scene(scene: &Scene, registry: &Registry) -> Result<Self, SceneError> {
        let simulation = scene.start(registry, Executor::serial())?;
        let ticks = (simulation.duration() * simulation.rate()).round() as u64;
        Ok(Self::of_run(simulation, ticks, None))
    }

    /// Runs a recording's scene and inputs on this program's solvers, whichever it was made with.
    pub fn of_recording(
        recording: &Recording,
        registry: &Registry,
    ) -> Result<Self, RecordingError> {
        recording.require_known_inputs()?;
        let simulation = recording.scene()?.start(registry, Executor::serial())?;
        Ok(Self::of_run(simulation, recording.ticks(), Some(recording)))
    }

    /// The hash of the final state.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    fn of_run(mut simulation: Simulation, ticks: u64, inputs: Option<&Recording>) -> Self {
        let audit = Some(Simulation::audit as runner::Audit);
        let (ending, totals) =
            runner::run(&mut simulation, ticks, inputs, audit, &mut (), |_, _, _| {
                ControlFlow::Continue(())
            });
        Self {
            ticks: simulation.tick(),
            hash: simulation.hash(),
            figures: simulation.figures(),
            ending,
            totals,
        }
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks, hash, figures, ending, totals } = self;
        writeln!(f, "ticks         {ticks}")?;
        writeln!(f, "hash          {hash:016x}")?;
        writeln!(f, "kinetic       {:.5e} J", figures.kinetic_energy)?;
        writeln!(f, "gravitational {:.5e} J", figures.gravitational_energy)?;
        writeln!(f, "elastic       {:.5e} J", figures.elastic_energy)?;
        match totals.least_gap {
            Some(gap) => writeln!(f, "least gap     {gap:.3e} m")?,
            None => writeln!(f, "least gap     nothing touched")?,
        }
        writeln!(f, "worst strain  {:.3}%", 100.0 * totals.worst_strain)?;
        write!(f, "holds         {}", totals.held)?;
        match ending {
            Ending::Halted(halt) => write!(f, "\nhalted        {halt}"),
            _ => Ok(()),
        }
    }
}
