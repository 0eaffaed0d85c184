//! The commands that read recordings and run nothing new: `info`, `verify`, `diff` and `export`.

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::{Value, json};
use sinew_core::Executor;
use sinew_export::ExportError;
use sinew_scenes::Registry;

use super::arguments::{DiffArguments, ExportArguments, InfoArguments, VerifyArguments};
use super::console::{Console, Progress};
use super::summary::{counted, counted_parts};
use super::{Failure, Status, interrupt};
use crate::{Divergence, Export, ExportFailure, Exported, Recording, RecordingError};

/// Opens a recording, and warns if it was cut short.
pub(super) fn open(path: &Path, console: &mut Console) -> Result<Recording, Failure> {
    let recording = Recording::open(path).map_err(Failure::reading(path))?;
    if !recording.is_whole() {
        let (name, ticks) = (path.display(), counted(recording.ticks(), "tick"));
        console.tell(format_args!(
            "warning: {name} was cut short; it is read up to the cut, after {ticks}"
        ));
    }
    Ok(recording)
}

fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

pub(super) fn info(
    arguments: &InfoArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let recording = open(&arguments.recording, console)?;
    let (contents, ticks, hash) = (recording.contents(), recording.ticks(), hex(recording.hash()));
    let (time, mismatch) =
        (ticks as f64 / recording.rate(), recording.check_revisions(registry).err());
    if arguments.json {
        console.print(json!({
            "format": contents.format,
            "program": contents.program,
            "scene": contents.scene,
            "dimension": recording.dimension(),
            "rate": recording.rate(),
            "ticks": ticks,
            "time": time,
            "hash": hash,
            "particles": contents.particles,
            "bodies": contents.bodies,
            "joints": contents.joints,
            "inputs": contents.inputs,
            "keyframes": Vec::from_iter(recording.keyframes()),
            "frames": contents.frames,
            "revisions": recording.revisions(),
            "verifiable": mismatch.is_none(),
            "whole": recording.is_whole(),
        }))?;
        return Ok(Status::Done);
    }
    let revisions =
        recording.revisions().iter().map(|(name, revision)| format!("{name} {revision}"));
    let objects = counted_parts(contents.names.len(), contents.bodies, contents.joints);
    let particles = counted(contents.particles.into(), "particle");
    let rows = [
        (
            "scene",
            format!("{}: {}D, {objects}, {particles}", contents.scene, recording.dimension()),
        ),
        ("length", format!("{}, {time:.3} s", counted(ticks, "tick"))),
        ("hash", hash),
        ("inputs", contents.inputs.to_string()),
        ("keyframes", recording.keyframes().len().to_string()),
        ("view frames", contents.frames.to_string()),
        ("made by", format!("Sinew {}, format {}", contents.program, contents.format)),
        ("revisions", Vec::from_iter(revisions).join(", ")),
    ];
    let rows = String::from_iter(
        rows.map(|(label, value)| format!("\n  {label:14}{}", value.escape_debug())),
    );
    console.print(format_args!("{}{rows}", arguments.recording.display()))?;
    if let Some(mismatch) = mismatch {
        console.print(format_args!(
            "It plays from its view frames and cannot be verified, as {mismatch}"
        ))?;
    }
    Ok(Status::Done)
}

/// The keys of a comparison. Those that do not apply are null.
fn outcome(status: &str, divergence: Option<&Divergence>) -> Value {
    json!({
        "status": status,
        "tick": divergence.map(|found| found.tick),
        "field": divergence.map(|found| &found.field),
        "object": divergence.and_then(|found| found.object.as_ref()),
        "particle": divergence.and_then(|found| found.particle),
        "suspects": divergence.and_then(|found| found.suspects.as_ref()).map(|run| [run.start, run.end - 1]),
        "size": divergence.and_then(|found| found.size),
        "measured_at": divergence.and_then(|found| found.measured_at),
    })
}

pub(super) fn verify(
    arguments: &VerifyArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let (executor, mut reports) = (arguments.threads.executor()?, Vec::new());
    for path in &arguments.recordings {
        reports.push(verify_one(path, arguments, (registry, &executor), console)?);
    }
    let gravity = [Status::Refused, Status::Diverged, Status::Unjudged, Status::Done];
    let worst =
        reports.iter().min_by_key(|(status, _)| gravity.iter().position(|known| known == status));
    let (status, mut report) = worst.expect("one recording is required").clone();
    if arguments.json {
        report["recordings"] = reports.into_iter().map(|(_, report)| report).collect();
        console.print(report)?;
    }
    Ok(status)
}

/// Says how one recording fared, and returns the same as JSON.
fn verify_one(
    path: &Path,
    arguments: &VerifyArguments,
    (registry, executor): (&Registry, &Executor),
    console: &mut Console,
) -> Result<(Status, Value), Failure> {
    let (name, mut end) = (path.display(), None);
    let verdict = open(path, console).and_then(|recording| {
        end = Some((recording.ticks(), hex(recording.hash())));
        recording
            .verify(registry, executor.clone(), arguments.from_tick)
            .map_err(Failure::reading(path))
    });
    let (status, mut report, words) = match (&verdict, &end) {
        (Ok(None), Some((ticks, hash))) => (
            Status::Done,
            outcome("same", None),
            format!("the same bits up to tick {ticks}, hash {hash}"),
        ),
        (Ok(Some(found)), _) => {
            (Status::Diverged, outcome("diverged", Some(found)), found.to_string())
        }
        (Err(Failure::Recording(_, error @ RecordingError::OtherRevisions(_))), _) => {
            console.tell(format_args!("warning: {name} cannot be judged, as {error}"));
            (Status::Unjudged, outcome("other-revisions", None), "not judged".to_owned())
        }
        _ => {
            verdict.as_ref().err().inspect(|failure| console.tell(failure));
            (Status::Refused, outcome("error", None), "not read".to_owned())
        }
    };
    report["file"] = name.to_string().into();
    report["error"] = verdict.err().map(|failure| failure.to_string()).into();
    (report["ticks"], report["hash"]) =
        (json!(end.as_ref().map(|end| end.0)), json!(end.map(|end| end.1)));
    if !arguments.json && status != Status::Refused {
        console.print(format_args!("{name}: {words}"))?;
    }
    Ok((status, report))
}

pub(super) fn diff(
    arguments: &DiffArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let (first, second) = (open(&arguments.first, console)?, open(&arguments.second, console)?);
    let names = format!("{} and {}", arguments.first.display(), arguments.second.display());
    let found = first.diff(&second, registry, &arguments.threads.executor()?);
    let found = found.map_err(|error| Failure::Recording(format!("one of {names}"), error))?;
    match &found {
        _ if arguments.json => console
            .print(outcome(if found.is_some() { "diverged" } else { "same" }, found.as_ref())),
        Some(divergence) => console.print(format_args!("{names}: {divergence}")),
        None => console.print(format_args!("{names}: the same bits up to tick {}", first.ticks())),
    }?;
    Ok(if found.is_some() { Status::Diverged } else { Status::Done })
}

pub(super) fn export(
    arguments: &ExportArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let (path, executor) = (&arguments.recording, arguments.threads.executor()?);
    let recording = open(path, console)?;
    let (files, inputs) = (arguments.files.clone(), vec![path.clone()]);
    let export =
        Export { files, fps: arguments.fps, fields: arguments.fields, inputs, ..Export::default() };
    interrupt::listen(console);
    let progress = Progress::new(recording.ticks());
    let outcome = recording.export(&export, registry, executor, move |tick| {
        progress.reach(tick);
        if interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    match outcome {
        Ok(Exported::Exactly) => Ok(Status::Done),
        Ok(Exported::Approximately(cause)) => {
            let name = path.display();
            console.tell(format_args!(
                "warning: {name} is exported from its view frames, which are approximate, as {cause}"
            ));
            Ok(Status::Done)
        }
        Err(ExportFailure::Writing(ExportError::Cancelled)) => Ok(interrupt::status()),
        Err(ExportFailure::Reading(error)) => Err(Failure::reading(path)(error)),
        Err(ExportFailure::Writing(error)) => Err(error.into()),
    }
}
