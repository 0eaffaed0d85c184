//! `sinew run`: refuses all that it can before the first tick, and saves whatever ran after it.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::thread::available_parallelism;

use sinew_core::limits::MAX_THREADS;
use sinew_scenes::{Registry, Simulation};

use super::arguments::RunArguments;
use super::console::{Console, Progress};
use super::summary::Summary;
use super::{Failure, Status, interrupt, start};
use crate::export::{Cadence, Exports};
use crate::runner::{self, Audit, Ending};

/// Most ticks in a run. Below 2⁵³, every tick is exact as an `f64` and as a JSON number.
pub(super) const MAX_TICKS: f64 = 1e15;

/// Carries out `sinew run`.
pub(super) fn command(
    arguments: &RunArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let job = Job::prepare(arguments, registry)?;
    if let Err(error) = interrupt::listen() {
        console.tell(format_args!("warning: Ctrl-C will not save the run: {error}"));
    }
    job.carry_out(console)
}

/// A run that nothing is left to refuse. No file has been touched yet.
struct Job {
    simulation: Simulation,
    ticks: u64,
    audit: Option<Audit>,
    exports: Exports,
    json: bool,
}

impl Job {
    fn prepare(arguments: &RunArguments, registry: &Registry) -> Result<Self, Failure> {
        let all_cores = || available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        let simulation =
            start(&arguments.scene, registry, arguments.threads.unwrap_or_else(all_cores))?;
        let duration = arguments.duration.unwrap_or(simulation.duration());
        let ticks = (duration * simulation.rate()).round();
        if ticks > MAX_TICKS {
            return Err(Failure::TooLong(duration));
        }
        Ok(Self {
            exports: Exports::open(
                &arguments.export,
                Cadence::new(simulation.rate(), arguments.fps),
            )?,
            simulation,
            ticks: ticks as u64,
            audit: arguments.audit.then_some(Simulation::audit),
            json: arguments.json,
        })
    }

    fn carry_out(self, console: &mut Console) -> Result<Status, Failure> {
        let Self { mut simulation, ticks, audit, mut exports, json } = self;

        exports.offer(simulation.world())?;
        let (mut progress, mut written) = (Progress::new(ticks), Ok(()));
        let (ending, totals) = runner::run(&mut simulation, ticks, audit, |simulation, report| {
            progress.show(simulation, report, console);
            written = exports.offer(simulation.world());
            let stop = written.is_err() || interrupt::requested();
            if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        drop(progress);

        let status = match &ending {
            Ending::Done => Status::Done,
            Ending::Interrupted => Status::Interrupted,
            Ending::Halted(halt) => {
                console.tell(format_args!("error: {halt}"));
                Status::Halted
            }
        };

        // The summary is still worth having when the disk is full.
        let saved = written.and_then(|()| exports.save(simulation.world()));
        let summary = Summary { simulation: &simulation, ending: &ending, totals: &totals };
        let printed = if json { console.print(summary.to_json()) } else { console.print(summary) };
        saved?;
        printed.map(|()| status)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use clap::Parser;
    use sinew_core::{Overlap, Vector, find_overlap};
    use sinew_scenes::AnyWorld;

    use super::super::arguments::{Arguments, Command};
    use super::*;

    const TWO_STRANDS: &str = r#"
        dimension = 2
        object = [
            { kind = "strand", name = "upper", points = [[0, 1], [1, 1]] },
            { kind = "strand", name = "lower", points = [[0, 0], [1, 0]] },
        ]
    "#;

    /// The real audit, shown what a faulty gate might have let through at the third tick.
    fn audit_behind_a_leaky_gate(simulation: &Simulation) -> Result<(), Overlap> {
        let AnyWorld::Two(world) = simulation.world() else { panic!("the scene is 2D") };
        let mut positions = world.state().positions.clone();
        if simulation.tick() == 3 {
            positions[1] = Vector([0.5, -1.0]);
        }
        find_overlap(world.model(), &positions)
    }

    #[test]
    fn an_overlap_halts_the_run_names_both_edges_and_keeps_what_ran() {
        let folder = tempfile::tempdir().unwrap();
        let [scene, export] = ["scene.toml", "out.npz"].map(|name| folder.path().join(name));
        fs::write(&scene, TWO_STRANDS).unwrap();
        let [scene, path] = [&scene, &export].map(|path| path.to_str().unwrap());
        let line = ["sinew", "run", scene, "--audit", "--json", "--export", path];
        let Command::Run(arguments) = Arguments::parse_from(line).command else {
            panic!("not `run`")
        };

        let mut job = Job::prepare(&arguments, &Registry::standard()).unwrap();
        assert!(job.audit.replace(audit_behind_a_leaky_gate).is_some(), "--audit chose no audit");
        let (mut out, mut err) = (Vec::new(), Vec::new());
        let status = job.carry_out(&mut Console { out: &mut out, err: &mut err }).unwrap();

        assert_eq!(status as u8, 3);
        assert_eq!(
            String::from_utf8(err).unwrap(),
            "error: the audit failed at tick 3: edge 0 of \"upper\" (particles 0 and 1) overlaps \
             edge 1 of \"lower\" (particles 2 and 3)\n"
        );
        let summary: serde_json::Value = serde_json::from_slice(&out).unwrap();
        assert_eq!((&summary["status"], &summary["ticks"]), (&"overlap".into(), &3.into()));
        let mut archive = zip::ZipArchive::new(fs::File::open(export).unwrap()).unwrap();
        assert_eq!(npyz::NpyFile::new(archive.by_name("time.npy").unwrap()).unwrap().shape(), [4]);
    }
}
