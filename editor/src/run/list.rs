//! Every recorded run of this editor: the one that is open, and the earlier ones.
//!
//! A run is listed from its first tick, and whatever replaces it or cuts it short only closes its
//! [`Listing`]. So no command has to remember to keep it. A run that was steered and is in no file
//! leaves the list only by [`RunList::discard`].

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sinew_scenes::import::Imports;

use super::RecordingBuffer;

/// Most earlier runs that are kept of those that their scene or a file can give again.
pub const MOST_REPEATABLE: usize = 10;

/// The text of each version of a scene that a run has had, with the tick that it came after.
pub type Versions = Vec<(u64, Arc<str>)>;

#[derive(Clone)]
pub struct ListedRun {
    /// Counts from 1, in the order in which the runs began.
    pub number: u64,
    /// The name of its scene, and the files that this imported.
    pub name: String,
    pub imports: Imports,
    pub versions: Versions,
    pub buffer: RecordingBuffer,
    pub ticks: u64,
    /// Ticks a second.
    pub rate: f64,
    /// The ticks, in order, at which the user acted on it or changed its scene.
    pub steered: Vec<u64>,
    /// The file that holds it, and up to which tick.
    pub file: Option<(PathBuf, u64)>,
    /// Whether it is on the timeline.
    pub is_open: bool,
    /// The run that it branched from, and after which tick.
    origin: Option<(u64, u64)>,
    document: u64,
    /// The step of editing that replaced it, and the tick that was shown then.
    replaced_by: Option<(u64, u64)>,
}

impl ListedRun {
    /// A run of no ticks.
    pub fn new(name: &str, imports: &Imports, buffer: &RecordingBuffer, rate: f64) -> Self {
        Self {
            number: 0,
            name: name.to_owned(),
            imports: imports.clone(),
            versions: Versions::new(),
            buffer: buffer.clone(),
            ticks: 0,
            rate,
            steered: Vec::new(),
            file: None,
            is_open: true,
            origin: None,
            document: 0,
            replaced_by: None,
        }
    }

    /// Whether the user has put something into it that no file holds.
    pub fn is_unsaved(&self) -> bool {
        let saved = self.file.as_ref().map_or(0, |file| file.1);
        self.steered.last().is_some_and(|&tick| tick > saved)
    }

    /// The latest version of its scene.
    pub fn text(&self) -> &str {
        self.versions.last().map_or("", |version| &version.1)
    }
}

#[derive(Default)]
struct Shared {
    /// The earlier runs are in the order in which they were closed.
    runs: Vec<ListedRun>,
    last_number: u64,
    last_document: u64,
    /// The runs that have been closed, and that the user should be told about.
    news: Vec<u64>,
}

/// A handle to the list, on behalf of one document.
#[derive(Clone, Default)]
pub struct RunList {
    shared: Arc<Mutex<Shared>>,
    document: u64,
}

impl RunList {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn for_new_document(&self) -> Self {
        let mut shared = self.lock();
        shared.last_document += 1;
        Self { shared: self.shared.clone(), document: shared.last_document }
    }

    /// Whether `run` was last open with this handle's document.
    pub fn is_own(&self, run: &ListedRun) -> bool {
        run.document == self.document
    }

    pub fn get(&self, number: u64) -> Option<ListedRun> {
        self.matching(|run| run.number == number).pop()
    }

    /// The runs that pass a test, with the one that was closed last at the end.
    pub fn matching(&self, test: impl Fn(&ListedRun) -> bool) -> Vec<ListedRun> {
        self.lock().runs.iter().filter(|run| test(run)).cloned().collect()
    }

    pub fn count(&self, test: impl Fn(&ListedRun) -> bool) -> usize {
        self.lock().runs.iter().filter(|run| test(run)).count()
    }

    /// The earlier run that a step of editing replaced, and the tick that was shown then.
    pub fn replaced_by(&self, step: u64) -> Option<(u64, u64)> {
        let shared = self.lock();
        let mut own = shared.runs.iter().rev().filter(|run| self.is_own(run) && !run.is_open);
        own.find_map(|run| Some((run.number, run.replaced_by.filter(|by| by.0 == step)?.1)))
    }

    /// The runs that were cut short or steered, and have been closed since the last call.
    pub fn take_news(&self) -> Vec<u64> {
        std::mem::take(&mut self.lock().news)
    }

    pub(super) fn add(&self, run: ListedRun) -> Listing {
        let mut shared = self.lock();
        shared.last_number += 1;
        let number = shared.last_number;
        shared.runs.push(ListedRun { number, document: self.document, ..run });
        Listing { list: self.clone(), number }
    }

    /// Opens an earlier run again.
    pub(super) fn reopen(&self, number: u64) -> Option<(ListedRun, Listing)> {
        let mut shared = self.lock();
        let run = shared.runs.iter_mut().find(|run| run.number == number && !run.is_open)?;
        (run.is_open, run.document, run.replaced_by) = (true, self.document, None);
        Some((run.clone(), Listing { list: self.clone(), number }))
    }

    /// Notes that the file at `path` now holds this run up to a tick, and so no other.
    pub fn note_saved(&self, number: u64, path: &Path, ticks: u64) {
        let path = real(path);
        for run in &mut self.lock().runs {
            if run.number == number {
                run.file = Some((path.clone(), ticks));
            } else {
                run.file.take_if(|file| file.0 == path);
            }
        }
    }

    pub fn discard(&self, number: u64) {
        self.lock().runs.retain(|run| run.number != number || run.is_open);
    }
}

/// The one name for a file that may have several.
pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// An open run's place in the list. Dropping it makes that an earlier run, on the disk.
pub(super) struct Listing {
    list: RunList,
    pub number: u64,
}

impl Listing {
    pub fn update<T>(&self, change: impl FnOnce(&mut ListedRun) -> T) -> T {
        let mut shared = self.list.lock();
        let run = shared.runs.iter_mut().find(|run| run.number == self.number);
        change(run.expect("an open run stays in the list"))
    }

    /// Says which step of editing is being carried out, if one is, and at which tick.
    pub fn expect_step(&self, step: Option<(u64, u64)>) {
        self.update(|run| run.replaced_by = step);
    }

    /// Lists a new run on `buffer`, which is this one up to `tick`.
    pub fn branch(&self, tick: u64, buffer: &RecordingBuffer) -> Self {
        let mut run = self.update(|run| run.clone());
        (run.buffer, run.ticks) = (buffer.clone(), tick);
        (run.origin, run.replaced_by) = (Some((self.number, tick)), None);
        run.steered.retain(|&steered| steered <= tick);
        run.file.iter_mut().for_each(|file| file.1 = file.1.min(tick));
        self.list.add(run)
    }

    /// Goes on with the same run on another buffer.
    pub fn move_to(&self, buffer: &RecordingBuffer) {
        self.update(|run| run.buffer = buffer.clone());
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        let mut shared = self.list.lock();
        let Shared { runs, news, .. } = &mut *shared;
        let Some(index) = runs.iter().position(|run| run.number == self.number) else { return };
        let mut run = runs.remove(index);
        let is_held_by = |other: &ListedRun| run.origin == Some((other.number, run.ticks));
        if run.ticks == 0 || runs.iter().any(is_held_by) {
            return;
        }
        let is_branch = |other: &ListedRun| other.origin.is_some_and(|it| it.0 == run.number);
        if run.is_unsaved() || runs.iter().any(is_branch) {
            news.push(run.number);
        }
        run.is_open = false;
        let buffer = run.buffer.clone();
        runs.push(run);
        let is_repeatable = |run: &ListedRun| !run.is_open && !run.is_unsaved();
        let count = runs.iter().filter(|run| is_repeatable(run)).count();
        let mut excess = count.saturating_sub(MOST_REPEATABLE);
        runs.retain(|run| {
            let goes = excess > 0 && is_repeatable(run);
            excess -= usize::from(goes);
            !goes
        });
        drop(shared);
        // If the disk will not take it, it stays in memory.
        let _ = buffer.move_to_disk();
    }
}
