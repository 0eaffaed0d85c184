//! `sinew run` and `sinew rebase`: they refuse all that they can before the first tick, and save
//! whatever ran after it.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use sinew_core::{Executor, Report};
use sinew_export::{Exports, FrameTimes, LiveExports, Outputs};
use sinew_scenes::{Registry, Simulation};

use super::arguments::{RebaseArguments, RunArguments};
use super::console::{Console, Progress};
use super::sink::{Sink, SinkTarget};
use super::summary::Summary;
use super::{Failure, Status, interrupt, recordings, scenes};
use crate::runner::{self, Audit, Ending};
use crate::{Recording, RecordingError};

/// Most ticks in a run. Below 2⁵³, every tick is exact as an `f64` and as a JSON number.
pub(super) const MAX_TICKS: f64 = 1e15;

/// Carries out `sinew run`.
pub(super) fn command(
    arguments: &RunArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    Job::prepare(arguments, registry, console, interrupt::listen)?.carry_out(console)
}

/// Carries out `sinew rebase`.
pub(super) fn rebase(
    arguments: &RebaseArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let (old, executor) =
        (recordings::open(&arguments.old, console)?, arguments.threads.executor()?);
    let scene = old.require_known_inputs().and_then(|()| old.scene());
    let started = scene.and_then(|scene| Ok(scene.start(registry, executor)?));
    let simulation = started.map_err(Failure::reading(&arguments.old))?;
    interrupt::listen(console);
    let (outputs, times) = (&mut Outputs::default(), FrameTimes::new(simulation.rate(), None)?);
    let target = SinkTarget::new(outputs, &arguments.new, arguments.spacing.spacing())?;
    let job = Job {
        last: old.ticks(),
        least: old.ticks(),
        inputs: Some(old),
        audit: None,
        exports: LiveExports::new(
            Exports::open(outputs, &[], times, Executor::serial())?,
            &simulation,
        ),
        sink: Some(target.start(&simulation, None)?),
        json: arguments.json,
        simulation,
    };
    job.carry_out(console)
}

/// A run that nothing is left to refuse. No existing file has been touched yet.
struct Job {
    simulation: Simulation,
    /// The tick to stop after.
    last: u64,
    /// The tick that the recording must reach to hold all that the one it stands for did.
    least: u64,
    /// Gives the inputs, in place of the scene.
    inputs: Option<Recording>,
    audit: Option<Audit>,
    exports: LiveExports,
    sink: Option<Sink>,
    json: bool,
}

impl Job {
    /// `when_loaded` is called before any file is made.
    fn prepare(
        arguments: &RunArguments,
        registry: &Registry,
        console: &mut Console,
        when_loaded: fn(&mut Console),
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
        let times = FrameTimes::new(simulation.rate(), arguments.fps)?;

        when_loaded(console);
        let mut outputs = Outputs::default();
        match &history {
            Some(history) => {
                outputs.spare([source.to_owned()]);
                history.spare_sources(&mut outputs);
            }
            None => outputs.spare_scene(source, simulation.scene().imports()),
        }
        let mut exports = Exports::open(&mut outputs, &arguments.export, times, executor.clone())?;
        exports.fields = arguments.fields;
        let mut exports = LiveExports::new(exports, &simulation);
        if let Some(history) =
            history.as_ref().filter(|_| exports.need_loads() && simulation.tick() > 0)
        {
            simulation = with_loads(history, simulation.tick(), &mut exports, registry, &executor)
                .map_err(Failure::reading(source))?;
            change(&mut simulation)?;
        }
        let (mut sink, mut least) = (None, 0);
        if let Some(path) = &arguments.record {
            let target = SinkTarget::new(&mut outputs, path, arguments.spacing.spacing())?;
            let is_changed = arguments.scene.assignments().next().is_some();
            if let Some(history) = history.as_ref().filter(|_| target.destination.is(source)) {
                least = history.ticks();
                require_no_loss(history, &simulation, last, is_changed)
                    .map_err(|error| target.failure(error))?;
            }
            // The copy of the history must end in the state from before the changes.
            let unchanged = history.as_ref().filter(|_| is_changed).map(sought).transpose()?;
            sink = Some(target.start(unchanged.as_ref().unwrap_or(&simulation), history.as_ref())?);
        }
        if arguments.profile {
            simulation.start_profile();
        }
        let audit = arguments.audit.then_some(Simulation::audit as Audit);
        Ok(Self {
            simulation,
            last,
            least,
            inputs: None,
            audit,
            exports,
            sink,
            json: arguments.json,
        })
    }

    fn carry_out(self, console: &mut Console) -> Result<Status, Failure> {
        let Self { mut simulation, last, least, inputs, audit, mut exports, mut sink, json } = self;

        // A continued run's first state is a frame even if none is due.
        exports.offer(&mut simulation, None)?;
        exports.take(&mut simulation)?;
        let (mut progress, mut seen) = (Progress::watching(&simulation, last), simulation.tick());
        let (mut recorded, mut cached) = (Ok(()), Ok(()));
        let mut record =
            |simulation: &Simulation| sink.iter_mut().try_for_each(|sink| sink.record(simulation));
        let observe = |exports: &mut LiveExports, simulation: &mut Simulation, report: &Report| {
            progress.show(simulation, report, console);
            seen = simulation.tick();
            (recorded, cached) = (record(simulation), exports.offer(simulation, Some(report)));
            let stop = recorded.is_err() || cached.is_err() || interrupt::requested();
            if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let (ending, totals) =
            runner::run(&mut simulation, last, inputs.as_ref(), audit, &mut exports, observe);
        drop(progress);
        // The tick that halted the run is the one that is most worth having.
        if seen < simulation.tick() {
            recorded = record(&simulation);
        }

        let status = match &ending {
            Ending::Done => Status::Done,
            Ending::Interrupted => interrupt::status(),
            Ending::Halted(halt) => {
                console.tell(format_args!("error: {halt}"));
                Status::Halted
            }
        };

        // A run that a failure has stopped replaces nothing. One that ended is saved in every way that
        // works, the recording first, as the exports can be made again from that.
        let is_cut = status != Status::Done && (recorded.is_err() || cached.is_err());
        let recorded = recorded.and_then(|()| match sink {
            Some(sink) if is_cut || simulation.tick() < least => sink.cut(&simulation, console),
            Some(sink) => sink.finish(&simulation),
            None => Ok(()),
        });
        let exported = cached.and_then(|()| {
            if is_cut {
                return Ok(());
            }
            exports.take(&mut simulation)?;
            let progress = Progress::new(simulation.tick());
            exports.save(&mut simulation, &mut |tick| {
                progress.reach(tick);
                ControlFlow::Continue(())
            })
        });
        if let (Err(_), Err(second)) = (&recorded, &exported) {
            console.tell(format_args!("error: {second}"));
        }

        // The summary is still worth having when the disk is full.
        let summary = Summary { simulation: &simulation, ending: &ending, totals: &totals };
        let printed = if json { console.print(summary.to_json()) } else { console.print(summary) };
        recorded?;
        exported?;
        printed.map(|()| status)
    }
}

/// The simulation after a `tick` of a `history`, with the mean forces of that tick, which no keyframe has. The `exports`
/// are told how the run started. So their first frame is as the run's own was.
fn with_loads(
    history: &Recording,
    tick: u64,
    exports: &mut LiveExports,
    registry: &Registry,
    executor: &Executor,
) -> Result<Simulation, RecordingError> {
    if history.topology().bodies().len() > 0 {
        exports.turn_from(&history.start_before(0, registry, executor.clone())?);
    }
    let mut simulation = history.seek(tick - 1, registry, executor.clone())?;
    simulation.average_loads(true);
    history.run_to(&mut simulation, tick);
    history.require_repeated(&simulation).map(|()| simulation)
}

/// Refuses to replace a `history` by a run from `simulation` up to tick `last`, unless that repeats all
/// the rest of it.
fn require_no_loss(
    history: &Recording,
    simulation: &Simulation,
    last: u64,
    is_changed: bool,
) -> io::Result<()> {
    let is_lost = |&tick: &u64| {
        is_changed || tick > last || history.inputs(tick) != simulation.scripted_for(tick)
    };
    match (simulation.tick() + 1..=history.ticks()).find(is_lost) {
        Some(tick) => Err(io::Error::other(format!(
            "it is the recording that is continued, and its ticks {tick} to {} would be lost; record \
             to another file",
            history.ticks()
        ))),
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
        let mut job = Job::prepare(&arguments, &Registry::standard(), console, |_| ()).unwrap();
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
