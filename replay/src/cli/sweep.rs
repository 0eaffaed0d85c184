//! `sinew sweep`.

use std::path::Path;

use sinew_scenes::Registry;

use super::arguments::SweepArguments;
use super::console::{Console, Progress};
use super::summary::counted;
use super::{Failure, Status, interrupt};
use crate::output::Outputs;
use crate::sweep::{self, Grid, Sheet, Sweep};

pub(super) fn command(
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
    let mut sheet = Sheet::open(&sweep, &mut outputs, &arguments.out, arguments.restart)?;
    let runs = Vec::from_iter(arguments.shard.runs(&sweep.grid).filter(|&run| !sheet.has(run)));
    let (kept, _) = sheet.counts();

    let progress = Progress::of("run", runs.len() as u64);
    sweep::carry_out(&sweep, &runs, arguments.threads.count(), interrupt::requested, |row| {
        progress.advance();
        sheet.add(&row)
    })?;
    drop(progress);
    sheet.sort()?;

    let (rows, failed) = sheet.counts();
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
