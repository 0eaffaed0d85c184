//! Long work on a run's recording, with its progress and a way to cancel it. The run goes on meanwhile.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use egui::{ProgressBar, Ui};
use sinew_export::ExportError;
use sinew_replay::{Export, ExportFailure, Exported, Recording};

use crate::platform::notice::Notices;
use crate::platform::task::Task;
use crate::platform::theme;
use crate::run::Engine;
use crate::run::{ListedRun, RunList};

pub enum Work {
    Save(PathBuf),
    Verify,
    /// With the one file that it names.
    Export(PathBuf, Export),
}

#[derive(Default)]
struct Progress {
    tick: AtomicU64,
    last: AtomicU64,
    is_cancelled: AtomicBool,
}

pub struct Job {
    title: String,
    progress: Arc<Progress>,
    task: Task<Result<String, String>>,
    /// The recording that it makes, if it makes one.
    pub product: Option<PathBuf>,
}

impl Job {
    /// Does `work` on the run that will be sent.
    pub fn start(
        work: Work,
        run: Receiver<ListedRun>,
        engine: &Arc<Engine>,
        runs: &RunList,
        window: &egui::Context,
    ) -> Self {
        let progress = Arc::<Progress>::default();
        let (title, product) = match &work {
            Work::Save(path) => (format!("Saving {}", path.display()), Some(path.clone())),
            Work::Verify => ("Verifying the recording".to_owned(), None),
            Work::Export(path, _) => (format!("Exporting {}", path.display()), None),
        };
        let (engine, shared) = (engine.clone(), progress.clone());
        let (runs, file) = (runs.clone(), product.clone());
        let task = Task::spawn(window, move || {
            let run = run.recv().map_err(|_| "There is no recording of this run".to_owned())?;
            let recording = Recording::read(run.buffer)
                .map_err(|error| format!("The recording cannot be read, as {error}"))?;
            let report = carry_out(work, &recording, &engine, &shared)?;
            if let Some(file) = file {
                runs.note_saved(run.number, &file, recording.ticks());
            }
            Ok(report)
        });
        Self { title, progress, task, product }
    }

    /// Whether it succeeded, if it is over. It then says how it went.
    pub fn poll(&self, notices: &mut Notices) -> Option<bool> {
        let outcome = self.task.poll()?.flatten();
        match &outcome {
            Ok(done) => notices.tell(done),
            Err(error) => notices.error(error),
        }
        Some(outcome.is_ok())
    }

    pub fn show(&self, ui: &mut Ui) {
        let [tick, last] =
            [&self.progress.tick, &self.progress.last].map(|count| count.load(Ordering::Relaxed));
        theme::card().show(ui, |ui| {
            ui.label(&self.title);
            ui.horizontal(|ui| {
                ui.add(
                    ProgressBar::new(tick as f32 / last.max(1) as f32)
                        .desired_width(200.0)
                        .show_percentage(),
                );
                if self.product.is_none() && ui.button("Cancel").clicked() {
                    self.progress.is_cancelled.store(true, Ordering::Relaxed);
                }
            });
        });
        ui.request_repaint_after(Duration::from_millis(100));
    }

    /// Waits for a save, and cancels anything else, so that no file is left half made.
    pub fn wind_up(self) {
        self.progress.is_cancelled.store(true, Ordering::Relaxed);
        self.task.finish();
    }
}

fn carry_out(
    work: Work,
    recording: &Recording,
    engine: &Engine,
    progress: &Progress,
) -> Result<String, String> {
    let (ticks, hash, executor) = (recording.ticks(), recording.hash(), engine.executor.clone());
    let is_cancelled = || progress.is_cancelled.load(Ordering::Relaxed);
    let report = |tick: u64| {
        progress.tick.store(tick, Ordering::Relaxed);
        if is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let last = if let Work::Export(_, export) = &work { export.last } else { None };
    let last = last.unwrap_or(ticks);
    progress.last.store(last, Ordering::Relaxed);
    match work {
        Work::Save(path) => match recording.save(&path) {
            Ok(()) => Ok(format!("Saved {ticks} ticks to {}", path.display())),
            Err(error) => Err(format!("Cannot save the recording to {}: {error}", path.display())),
        },
        Work::Verify => match recording.verify_while(&engine.registry, executor, 0, report) {
            Ok(None) if is_cancelled() => Ok("The verification was cancelled".to_owned()),
            Ok(None) => Ok(format!("Verified: the same bits up to tick {ticks}, hash {hash:016x}")),
            Ok(Some(divergence)) => Err(format!("The recording does not verify: {divergence}")),
            Err(error) => Err(format!("The recording cannot be verified, as {error}")),
        },
        Work::Export(path, export) => {
            match recording.export(&export, &engine.registry, executor, report) {
                Ok(Exported::Exactly) => {
                    Ok(format!("Exported {}, up to tick {last}", path.display()))
                }
                Ok(Exported::Approximately(cause)) => Ok(format!(
                    "Exported {} from approximate view frames, as {cause}",
                    path.display()
                )),
                Err(ExportFailure::Writing(ExportError::Cancelled)) => {
                    Ok("The export was cancelled".to_owned())
                }
                Err(error) => Err(format!("The export failed: {error}")),
            }
        }
    }
}
