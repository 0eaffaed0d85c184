//! `sinew run` and `sinew rebase`: they refuse all that they can before the first tick, and save
//! whatever ran after it.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use sinew_core::Executor;
use sinew_scenes::{Registry, Simulation};

use super::arguments::{RebaseArguments, RunArguments};
use super::console::{Console, Progress};
use super::summary::Summary;
use super::tape::{Blank, Tape};
use super::{Failure, Status, interrupt, recordings, scenes};
use crate::Recording;
use crate::export::{Cadence, ExportError, Exports};
use crate::runner::{self, Audit, Ending};

/// Most ticks in a run. Below 2⁵³, every tick is exact as an `f64` and as a JSON number.
pub(super) const MAX_TICKS: f64 = 1e15;

/// Carries out `sinew run`.
pub(super) fn command(
    arguments: &RunArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let job = Job::prepare(arguments, registry, console)?;
    interrupt::listen(console);
    job.carry_out(console)
}

/// Carries out `sinew rebase`.
pub(super) fn rebase(
    arguments: &RebaseArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let (old, executor) =
        (recordings::open(&arguments.old, console)?, arguments.threads.executor()?);
    let started = old.scene().and_then(|scene| Ok(scene.start(registry, executor)?));
    let simulation = started.map_err(Failure::reading(&arguments.old))?;
    let job = Job {
        last: old.ticks(),
        inputs: Some(old),
        audit: None,
        exports: Exports::open(&[], Cadence::new(simulation.rate(), None), Executor::serial())?,
        tape: Some(
            Blank::check(&arguments.new, arguments.spacing.spacing())?.start(&simulation, None)?,
        ),
        json: arguments.json,
        simulation,
    };
    interrupt::listen(console);
    job.carry_out(console)
}

/// A run that nothing is left to refuse. No existing file has been touched yet.
struct Job {
    simulation: Simulation,
    /// The tick to stop after.
    last: u64,
    /// Gives the inputs, in place of the scene.
    inputs: Option<Recording>,
    audit: Option<Audit>,
    exports: Exports,
    tape: Option<Tape>,
    json: bool,
}

impl Job {
    fn prepare(
        arguments: &RunArguments,
        registry: &Registry,
        console: &mut Console,
    ) -> Result<Self, Failure> {
        let (source, executor) = (Path::new(&arguments.scene.scene), arguments.threads.executor()?);
        let is_recording = arguments.from_tick.is_some()
            || source.extension().is_some_and(|end| end.eq_ignore_ascii_case("sinew"));
        let history = is_recording.then(|| recordings::open(source, console)).transpose()?;
        let sought = |history: &Recording| {
            let tick = arguments.from_tick.unwrap_or(history.ticks());
            history.seek(tick, registry, executor.clone()).map_err(Failure::reading(source))
        };
        let change = |simulation: &mut Simulation| {
            let mut assignments = arguments.scene.assignments().filter(|_| is_recording);
            assignments.try_for_each(|assignment| simulation.change(&assignment))
        };
        let mut simulation = match &history {
            Some(history) => sought(history)?,
            None => scenes::start(&arguments.scene, registry, executor.clone(), console)?,
        };
        change(&mut simulation)?;

        let duration = arguments.duration.unwrap_or(simulation.duration());
        let ticks = (duration * simulation.rate()).round();
        if ticks > MAX_TICKS {
            return Err(Failure::TooLong(duration));
        }
        let last = ticks as u64 + arguments.duration.map_or(0, |_| simulation.tick());
        let cadence = Cadence::new(simulation.rate(), arguments.fps);
        let exports = Exports::open(&arguments.export, cadence, executor.clone())?;
        spare_imports(&simulation, source, &arguments.export)?;
        let mut tape = None;
        if let Some(path) = &arguments.record {
            let blank = Blank::check(path, arguments.spacing.spacing())?;
            let scene = Some(source).filter(|source| !is_recording && source.exists());
            if arguments
                .export
                .iter()
                .map(AsRef::as_ref)
                .chain(scene)
                .any(|other| blank.destination.is(other))
            {
                return Err(blank.failure(io::Error::other("it is the scene or an export too")));
            }
            // The copy of the history must end in the state from before the changes.
            let is_changed = arguments.scene.assignments().next().is_some();
            let unchanged = history.as_ref().filter(|_| is_changed).map(sought).transpose()?;
            tape = Some(blank.start(unchanged.as_ref().unwrap_or(&simulation), history.as_ref())?);
        }
        if arguments.profile {
            simulation.start_profile();
        }
        let audit = arguments.audit.then_some(Simulation::audit as Audit);
        Ok(Self { simulation, last, inputs: None, audit, exports, tape, json: arguments.json })
    }

    fn carry_out(self, console: &mut Console) -> Result<Status, Failure> {
        let Self { mut simulation, last, inputs, audit, mut exports, mut tape, json } = self;

        // A continued run's first state is a frame even if none is due.
        exports.offer(&mut simulation, None)?;
        exports.take(&mut simulation)?;
        let (mut progress, mut written, mut seen) =
            (Progress::new(last), Ok(()), simulation.tick());
        let mut record =
            |simulation: &Simulation| tape.iter_mut().try_for_each(|tape| tape.record(simulation));
        let (ending, totals) =
            runner::run(&mut simulation, last, inputs.as_ref(), audit, |simulation, report| {
                progress.show(simulation, report, console);
                seen = simulation.tick();
                written =
                    record(simulation).and_then(|()| Ok(exports.offer(simulation, Some(report))?));
                let stop = written.is_err() || interrupt::requested();
                if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        drop(progress);
        // The tick that halted the run is the one that is most worth having.
        if seen < simulation.tick() {
            written = record(&simulation);
        }

        let status = match &ending {
            Ending::Done => Status::Done,
            Ending::Interrupted => Status::Interrupted,
            Ending::Halted(halt) => {
                console.tell(format_args!("error: {halt}"));
                Status::Halted
            }
        };

        // The summary is still worth having when the disk is full.
        let written = written.and_then(|()| Ok(exports.take(&mut simulation)?));
        let export = || {
            let progress = Progress::new(simulation.tick());
            Ok(exports.save(&simulation, &mut |tick| {
                progress.reach(tick);
                ControlFlow::Continue(())
            })?)
        };
        let saved = written.and_then(|()| match tape {
            Some(tape) => tape.finish(&simulation, export),
            None => export(),
        });
        let summary = Summary { simulation: &simulation, ending: &ending, totals: &totals };
        let printed = if json { console.print(summary.to_json()) } else { console.print(summary) };
        saved?;
        printed.map(|()| status)
    }
}

/// Refuses an export that would replace a drawing that the scene at `source` is made from.
fn spare_imports(
    simulation: &Simulation,
    source: &Path,
    exports: &[PathBuf],
) -> Result<(), ExportError> {
    let (folder, files) = (source.parent().unwrap_or(source), simulation.scene().imports().files());
    let imported =
        Vec::from_iter(files.iter().flat_map(|(name, _)| folder.join(name).canonicalize()));
    match exports.iter().find(|path| path.canonicalize().is_ok_and(|path| imported.contains(&path)))
    {
        Some(path) => Err(ExportError::Writing {
            path: path.clone(),
            cause: io::Error::other("the scene imports it"),
        }),
        None => Ok(()),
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

        let (mut out, mut err) = (Vec::new(), Vec::new());
        let console = &mut Console { out: &mut out, err: &mut err };
        let mut job = Job::prepare(&arguments, &Registry::standard(), console).unwrap();
        assert!(job.audit.replace(audit_behind_a_leaky_gate).is_some(), "--audit chose no audit");
        let status = job.carry_out(console).unwrap();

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
