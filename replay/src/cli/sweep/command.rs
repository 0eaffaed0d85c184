//! `sinew sweep`: finds the runs that the file lacks, makes them, and says how that went.

use std::path::Path;

use sinew_export::Outputs;
use sinew_scenes::Registry;

use super::{Grid, Results, Sweep};
use crate::cli::arguments::SweepArguments;
use crate::cli::console::{Console, Progress};
use crate::cli::summary::counted;
use crate::cli::{Failure, Status, interrupt};

pub(in crate::cli) fn command(
    arguments: &SweepArguments,
    registry: &Registry,
    console: &mut Console,
) -> Result<Status, Failure> {
    let mut scene = arguments.scene.open()?;
    if let Some(duration) = arguments.duration {
        scene.set(&format!("duration={duration:?}"))?;
    }
    let imports = scene.imports().clone();
    let sweep = Sweep::new(scene, Grid::new(&arguments.vary)?, registry, arguments.audit)?;
    for warning in &sweep.warnings {
        console.tell(format_args!("warning: {warning}"));
    }
    interrupt::listen(console);
    let (mut outputs, out) = (Outputs::default(), arguments.out.display());
    outputs.spare_scene(Path::new(&arguments.scene.scene), &imports);
    let mut results = Results::open(&sweep, &mut outputs, &arguments.out, arguments.restart)?;
    let runs = Vec::from_iter(arguments.shard.runs(&sweep.grid).filter(|&run| !results.has(run)));
    let (kept, _) = results.counts();

    let progress = Progress::of("run", runs.len() as u64);
    super::carry_out(&sweep, &runs, arguments.threads.count(), interrupt::requested, |row| {
        progress.advance();
        results.add(&row)
    })?;
    drop(progress);
    results.sort()?;

    let (rows, failed) = results.counts();
    if failed > 0 {
        console.tell(format_args!(
            "warning: {} failed; see the `status` and `error` columns",
            counted(failed as u64, "run")
        ));
    }
    let made = counted((rows - kept) as u64, "run");
    console.print(format_args!(
        "Made {made}; {out} has {rows} of the sweep's {}",
        sweep.grid.runs()
    ))?;
    if rows - kept < runs.len() {
        console.tell("Interrupted; the same command goes on from here");
        return Ok(interrupt::status());
    }
    Ok(Status::Done)
}
