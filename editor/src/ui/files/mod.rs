//! Opening, saving and leaving a scene, and every question on the way.
//!
//! A session is replaced only once what replaces it has loaded, so no failure loses anything.

mod export;
mod job;
mod load;
mod question;
mod recordings;
mod recovery;
mod replacing;
mod runs;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui_wgpu::RenderState;
use egui::{UserAttentionType, ViewportCommand};
use sinew_scenes::{Builtin, builtin_scenes};

use self::export::Subject;
use self::export::shot::Shot;
use self::job::Job;
use self::load::Loaded;
use self::question::Question;
use self::recovery::Backup;
#[cfg(test)]
pub use self::runs::MOST_UNSAVED;
use self::runs::Occasion;
use crate::document::{Document, paths};
use crate::platform::notice::Notices;
use crate::platform::prompt::Dialog;
use crate::platform::prompt::PathPrompt;
use crate::platform::recent::Recent;
use crate::platform::task::Task;
use crate::run::Engine;
use crate::run::{ListedRun, RunList};
use crate::session::Session;
use crate::session::lessons::Lesson;
use crate::ui::action::{Action, FileAction};

const FACTORY: &str = "spaghetti-factory";

/// Whether the scene is the one that has a button of its own.
pub fn is_factory(session: &Session) -> bool {
    Path::new(session.document.name()).with_extension("") == Path::new(FACTORY)
}

/// What is to take the place of the open scene.
#[derive(Clone)]
pub enum Next {
    Gallery,
    New(usize),
    File(PathBuf),
    /// With whether to run it at once.
    Builtin(&'static Builtin, bool),
    Lesson(&'static Lesson),
    /// An earlier run that the open document cannot take.
    Run(Box<ListedRun>),
    Quit,
}

/// What a path is wanted for.
enum Purpose {
    Open,
    Import,
    /// With what to do once it is saved.
    Scene(Option<Next>),
    /// For the open run, or else the one with this number and the list that it was chosen in.
    Recording(Option<(u64, Occasion)>),
    Export(Subject),
}

pub struct Files {
    engine: Arc<Engine>,
    window: egui::Context,
    /// How to show the system's file dialog, if it is to be tried.
    dialog: Option<Dialog>,
    card: Option<RenderState>,
    last_shot: Option<Shot>,
    pub session: Option<Session>,
    pub runs: RunList,
    /// How many earlier runs may be unsaved before the user is asked about them.
    most_unsaved: usize,
    pub notices: Notices,
    pub recent: Recent,
    pub jobs: Vec<Job>,
    question: Option<Question>,
    /// The copy of the open scene's unsaved work, and the version of the document that was last seen to.
    backup: (Option<Backup>, Option<u64>),
    abandoned: Vec<Backup>,
    /// Whether the user has agreed to quit.
    is_quitting: bool,
}

impl Files {
    pub fn new(
        engine: &Arc<Engine>,
        window: &egui::Context,
        dialog: Option<Dialog>,
        card: Option<RenderState>,
    ) -> Self {
        // Whatever needs the folder reports its absence.
        let _ = std::fs::create_dir_all(&engine.folder);
        Self {
            engine: engine.clone(),
            window: window.clone(),
            dialog,
            card,
            last_shot: None,
            session: None,
            runs: RunList::default(),
            most_unsaved: runs::MOST_UNSAVED,
            notices: Notices::default(),
            recent: Recent::load(&engine.folder),
            jobs: Vec::new(),
            question: None,
            backup: (None, None),
            abandoned: Backup::abandoned(&engine.folder),
            is_quitting: false,
        }
    }

    /// Whether a question covers the window.
    pub fn is_asking(&self) -> bool {
        self.question.is_some() || !self.abandoned.is_empty()
    }

    fn is_modified(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.document.is_modified())
    }

    /// Puts a line that is being drawn into the document, where it counts as unsaved work.
    fn finish_tool(&mut self) {
        if let Some(session) = &mut self.session {
            session.finish_tool();
        }
    }

    pub fn perform(&mut self, action: FileAction) {
        self.finish_tool();
        match action {
            FileAction::Gallery => self.leave_for(Next::Gallery),
            FileAction::New(dimension) => self.leave_for(Next::New(dimension)),
            FileAction::Quit => self.leave_for(Next::Quit),
            FileAction::Open => self.ask_path(Purpose::Open, "toml", true),
            FileAction::OpenByPath => self.ask_path(Purpose::Open, "toml", false),
            FileAction::Import => self.ask_path(Purpose::Import, "", true),
            FileAction::Save => self.save(None),
            FileAction::SaveAs => self.ask_path(Purpose::Scene(None), "toml", true),
            FileAction::SaveRecording => self.ask_path(Purpose::Recording(None), "sinew", true),
            FileAction::EarlierRuns => self.question = Some(Question::Runs(Occasion::Browsing)),
            FileAction::Export(extension, _) => {
                self.ask_path(Purpose::Export(Subject::Data), extension, true)
            }
            FileAction::ExportPlot(index, extension) => {
                self.ask_path(Purpose::Export(Subject::Plot(index)), extension, true)
            }
            FileAction::Film => {
                self.pause();
                self.question = self
                    .session
                    .as_ref()
                    .map(|session| Question::Shot(Shot::new(session, self.last_shot)));
            }
            FileAction::Verify => self.verify(),
            FileAction::Factory => match &mut self.session {
                Some(session) if is_factory(session) => {
                    Action::Reset.perform(session, &self.window);
                    Action::RunOrPause.perform(session, &self.window);
                }
                _ => {
                    let factory = builtin_scenes().iter().find(|scene| scene.name == FACTORY);
                    self.leave_for(Next::Builtin(factory.expect("it is built in"), true));
                }
            },
        }
    }

    /// Goes on to `next`, once any unsaved work has been asked about. A mesh or a drawing takes the
    /// place of nothing, and is imported.
    pub fn leave_for(&mut self, next: Next) {
        self.finish_tool();
        if let Next::File(path) = &next
            && paths::importer(&self.engine.registry, path, None).is_some()
        {
            self.import(path);
        } else if self.is_modified() {
            self.question = Some(Question::Unsaved(next))
        } else {
            self.go(next)
        }
    }

    fn go(&mut self, next: Next) {
        match next {
            Next::Gallery => self.install(None),
            Next::New(dimension) => drop(self.open(load::blank(dimension))),
            Next::Builtin(scene, runs) => {
                self.open(Document::new(scene.name, scene.text).map(Loaded::from));
                if runs && let Some(session) = &mut self.session {
                    Action::RunOrPause.perform(session, &self.window);
                }
            }
            Next::Lesson(lesson) => {
                self.open(Document::new(lesson.name, lesson.text).map(Loaded::from));
                self.session.iter_mut().for_each(|session| session.teach(lesson));
            }
            Next::File(path) => {
                let (engine, source) = (self.engine.clone(), path.clone());
                self.question = Some(Question::Loading(
                    path,
                    Task::spawn(&self.window, move || load::load(&source, &engine)),
                ));
            }
            Next::Run(run) => self.open_run(&run),
            Next::Quit if self.runs.count(ListedRun::is_unsaved) > 0 => {
                self.question = Some(Question::Runs(Occasion::Quitting));
            }
            Next::Quit => self.quit(),
        }
    }

    fn quit(&mut self) {
        self.is_quitting = true;
        self.window.send_viewport_cmd(ViewportCommand::Close);
    }

    /// Returns whether there was anything to open.
    fn open(&mut self, loaded: Result<Loaded, String>) -> bool {
        let Ok(Loaded { document, run, warning }) = loaded.map_err(|it| self.notices.error(it))
        else {
            return false;
        };
        self.install(Some(Session::new(document, run, &self.engine, &self.runs, &self.window)));
        if let Some(warning) = warning {
            self.notices.error(warning);
        }
        true
    }

    /// Adds a file to the open scene, or else to a new one.
    fn import(&mut self, path: &Path) {
        if let Err(cause) = self.try_import(path) {
            self.notices.error(format!("Cannot import {}: {cause}", path.display()));
        }
    }

    fn try_import(&mut self, path: &Path) -> Result<(), String> {
        let engine = self.engine.clone();
        let dimension = self.session.as_ref().map(|it| it.draft.dimension);
        let plugin = paths::importer(&engine.registry, path, dimension)
            .ok_or_else(|| format!("its name must end in .{}", self.importable().join(" or .")))?;
        if let Some(session) = &mut self.session {
            return session.import(plugin, path);
        }
        let blank = load::blank(plugin.only_dimension.unwrap_or(3))?;
        let mut session = Session::new(blank.document, None, &engine, &self.runs, &self.window);
        session.import(plugin, path)?;
        self.install(Some(session));
        Ok(())
    }

    /// The extensions of the files that objects can be made from.
    fn importable(&self) -> Vec<&'static str> {
        let all = self.engine.registry.objects().flat_map(paths::extensions);
        Vec::from_iter(std::collections::BTreeSet::from_iter(all))
    }

    fn install(&mut self, session: Option<Session>) {
        if let (Some(backup), _) = std::mem::take(&mut self.backup) {
            backup.discard();
        }
        (self.session, self.notices) = (session, Notices::default());
    }

    fn ask_path(&mut self, purpose: Purpose, extension: &'static str, may_browse: bool) {
        let document = self.session.as_ref().map(|session| &session.document);
        let near =
            document.and_then(Document::path).or(self.recent.paths.first().map(PathBuf::as_path));
        let folder = near
            .and_then(Path::parent)
            .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned);
        let file = match purpose {
            Purpose::Recording(Some((number, _))) => folder.join(format!("run-{number}")),
            _ => folder.join(document.map_or("", Document::name)),
        };
        let is_plot = matches!(purpose, Purpose::Export(Subject::Plot(_)));
        let file = file.with_extension(if is_plot {
            format!("plot.{extension}")
        } else {
            extension.to_owned()
        });
        let tick = self.session.as_ref().map_or(0, export::last_tick);
        // The suggestion for numbered pictures ends in `####.png`.
        let extension = extension.rsplit('.').next().unwrap_or(extension);
        let saving = |title: String| PathPrompt::new(title, vec![extension], true, &file);
        let mut prompt = match purpose {
            Purpose::Open => PathPrompt::new(
                "Open a scene or a recording".to_owned(),
                vec![extension, "sinew"],
                false,
                &folder.join(""),
            ),
            Purpose::Import => PathPrompt::new(
                "Import a mesh or a drawing".to_owned(),
                self.importable(),
                false,
                &folder.join(""),
            ),
            Purpose::Scene(_) => saving("Save the scene".to_owned()),
            Purpose::Recording(_) => saving("Save the recording".to_owned()),
            Purpose::Export(Subject::Data) => saving(format!("Export the run up to tick {tick}")),
            Purpose::Export(Subject::Film(_)) => saving("Export the viewport".to_owned()),
            Purpose::Export(Subject::Plot(_)) => saving("Export the plot".to_owned()),
        };
        if may_browse {
            prompt.browse(&self.window, self.dialog);
        }
        self.pause();
        self.question = Some(Question::Path(purpose, prompt));
    }

    fn pause(&mut self) {
        if let Some(session) =
            self.session.as_mut().filter(|session| session.runner.status.is_playing)
        {
            Action::RunOrPause.perform(session, &self.window);
        }
    }

    fn save(&mut self, next: Option<Next>) {
        let Some(document) = self.session.as_ref().map(|session| &session.document) else { return };
        match document.path().map(Path::to_owned) {
            None => self.ask_path(Purpose::Scene(next), "toml", true),
            Some(path) if document.is_outdated() => {
                let text = format!("{} has been changed by another program.", path.display());
                self.question = Some(Question::Replace(Purpose::Scene(next), path, text));
            }
            Some(path) => self.use_path(Purpose::Scene(next), path),
        }
    }

    fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        match (purpose, &mut self.session) {
            (Purpose::Open, _) => self.leave_for(Next::File(path)),
            (Purpose::Import, _) => self.import(&path),
            (Purpose::Scene(next), Some(session)) => match session.save(&path) {
                Ok(()) => {
                    self.recent.add(&path);
                    self.notices.tell(format!("Saved {}", path.display()));
                    self.backup.1 = None;
                    if let Some(next) = next {
                        self.go(next);
                    }
                }
                Err(error) => {
                    let mut prompt =
                        PathPrompt::new("Save the scene".to_owned(), vec!["toml"], true, &path);
                    prompt.error = Some(format!("Cannot save to {}: {error}", path.display()));
                    self.question = Some(Question::Path(Purpose::Scene(next), prompt));
                }
            },
            (Purpose::Recording(chosen), _) => {
                self.save_recording(path, chosen.map(|(number, _)| number));
                self.question = chosen.map(|(_, occasion)| Question::Runs(occasion));
            }
            (Purpose::Export(subject), _) => self.export(subject, path),
            (_, None) => {}
        }
    }

    /// Turns a request to close the window into a question, if anything would be lost.
    pub fn guard_the_window(&mut self) {
        if self.is_quitting || !self.window.input(|input| input.viewport().close_requested()) {
            return;
        }
        self.finish_tool();
        if self.is_modified() || self.runs.count(ListedRun::is_unsaved) > 0 {
            self.leave_for(Next::Quit);
            // The question cannot be answered until the window is seen.
            let attention = ViewportCommand::RequestUserAttention(UserAttentionType::Critical);
            let show = [ViewportCommand::Minimized(false), ViewportCommand::Focus, attention];
            for command in [ViewportCommand::CancelClose].into_iter().chain(show) {
                self.window.send_viewport_cmd(command);
            }
        }
    }

    /// Sees to what the system and the other threads have asked for, and shows any question.
    pub fn attend(&mut self) {
        let dropped = self.window.input(|input| {
            Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().to_owned()))
        });
        for path in dropped {
            if self.question.is_none() {
                self.leave_for(Next::File(path));
            }
        }
        self.jobs.retain(|job| {
            let outcome = job.poll(&mut self.notices);
            if outcome == Some(true)
                && let Some(path) = &job.product
            {
                self.recent.add(path);
            }
            outcome.is_none()
        });
        if let Some(join) = self.session.as_mut().and_then(|session| session.join.take()) {
            self.question.get_or_insert(Question::Join(join));
        }
        self.watch_runs();
        match self.question.take() {
            Some(question) => self.pose(question),
            None => self.offer_recovery(),
        }
        self.back_up();
    }

    /// Keeps the copy of unsaved work equal to the document, after each step of editing.
    fn back_up(&mut self) {
        let Some(document) = self.session.as_ref().map(|session| &session.document) else { return };
        if !document.is_sealed()
            || self.backup.1.replace(document.version()) == Some(document.version())
        {
            return;
        }
        if !document.is_modified() {
            if let Some(backup) = self.backup.0.take() {
                backup.discard();
            }
            return;
        }
        let held = self.backup.0.take().map_or_else(|| Backup::new(&self.engine.folder), Ok);
        if let Err(error) = held.and_then(|backup| self.backup.0.insert(backup).write(document)) {
            let folder = self.engine.folder.display();
            self.notices.error(format!(
                "Unsaved work cannot be kept in {folder}, so a crash would lose it: {error}"
            ));
        }
    }

    /// Tidies up as the program ends. Unsaved work is kept unless the user gave it up.
    pub fn close(&mut self) {
        self.jobs.drain(..).for_each(Job::wind_up);
        if self.is_quitting {
            self.install(None);
        } else {
            self.rescue_runs();
        }
    }
}
