//! Opening, saving and leaving a scene, and every question on the way.
//!
//! A session is replaced only once what replaces it has loaded, so no failure loses anything.

mod job;
mod load;
mod prompt;
mod recent;
mod recovery;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinew_scenes::{Builtin, builtin_scenes};

use self::job::{Job, Work};
use self::load::Loaded;
use self::prompt::{PathPrompt, ask};
use self::recent::Recent;
use self::recovery::Backup;
use crate::action::{Action, FileAction};
use crate::document::Document;
use crate::engine::Engine;
use crate::notice::Notices;
use crate::session::Session;
use crate::task::Task;
use crate::tools;

const FACTORY: &str = "spaghetti-factory";

/// What is to take the place of the open scene.
#[derive(Clone)]
pub enum Next {
    Gallery,
    New(usize),
    File(PathBuf),
    /// With whether to run it at once.
    Builtin(&'static Builtin, bool),
    Quit,
}

/// What a path is wanted for.
enum Purpose {
    Open,
    /// With what to do once it is saved.
    Scene(Option<Next>),
    Recording,
    Export,
}

enum Question {
    Unsaved(Next),
    Path(Purpose, PathPrompt),
    /// The file exists, or has changed since it was read. It says which.
    Replace(Purpose, PathBuf, &'static str),
    Loading(PathBuf, Task<Result<Loaded, String>>),
}

pub struct Files {
    engine: Arc<Engine>,
    window: egui::Context,
    /// Whether to try the system's dialogs.
    has_dialogs: bool,
    pub session: Option<Session>,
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
    pub fn new(engine: &Arc<Engine>, window: &egui::Context, has_dialogs: bool) -> Self {
        // Whatever needs the folder reports its absence.
        let _ = std::fs::create_dir_all(&engine.folder);
        Self {
            engine: engine.clone(),
            window: window.clone(),
            has_dialogs,
            session: None,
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

    pub fn perform(&mut self, action: FileAction) {
        self.session.iter_mut().for_each(tools::finish);
        match action {
            FileAction::Gallery => self.leave_for(Next::Gallery),
            FileAction::New(dimension) => self.leave_for(Next::New(dimension)),
            FileAction::Quit => self.leave_for(Next::Quit),
            FileAction::Open => self.ask_path(Purpose::Open, "toml", true),
            FileAction::OpenByPath => self.ask_path(Purpose::Open, "toml", false),
            FileAction::Save => self.save(None),
            FileAction::SaveAs => self.ask_path(Purpose::Scene(None), "toml", true),
            FileAction::SaveRecording => self.ask_path(Purpose::Recording, "sinew", true),
            FileAction::Export(extension, _) => self.ask_path(Purpose::Export, extension, true),
            FileAction::Verify => self.start_job(Work::Verify),
            FileAction::Factory => match &mut self.session {
                Some(session)
                    if Path::new(session.document.name()).with_extension("")
                        == Path::new(FACTORY) =>
                {
                    [Action::Reset, Action::RunOrPause]
                        .into_iter()
                        .for_each(|action| action.perform(session));
                }
                _ => builtin_scenes()
                    .iter()
                    .filter(|scene| scene.name == FACTORY)
                    .for_each(|scene| self.leave_for(Next::Builtin(scene, true))),
            },
        }
    }

    /// Goes on to `next`, once any unsaved work has been asked about.
    pub fn leave_for(&mut self, next: Next) {
        if self.is_modified() {
            self.question = Some(Question::Unsaved(next))
        } else {
            self.go(next)
        }
    }

    fn go(&mut self, next: Next) {
        match next {
            Next::Gallery => self.install(None),
            Next::New(dimension) => self.open(load::blank(dimension)),
            Next::Builtin(scene, runs) => {
                self.open(Document::new(scene.name, scene.text).map(Loaded::from));
                self.session
                    .iter_mut()
                    .filter(|_| runs)
                    .for_each(|session| Action::RunOrPause.perform(session));
            }
            Next::File(path) => {
                let (engine, source) = (self.engine.clone(), path.clone());
                self.question = Some(Question::Loading(
                    path,
                    Task::spawn(&self.window, move || load::load(&source, &engine)),
                ));
            }
            Next::Quit => {
                self.is_quitting = true;
                self.window.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    fn open(&mut self, loaded: Result<Loaded, String>) {
        match loaded {
            Ok(Loaded { document, take, warning }) => {
                self.install(Some(Session::new(document, take, &self.engine, &self.window)));
                warning.into_iter().for_each(|warning| self.notices.error(warning));
            }
            Err(error) => self.notices.error(error),
        }
    }

    fn install(&mut self, session: Option<Session>) {
        std::mem::take(&mut self.backup).0.into_iter().for_each(Backup::discard);
        (self.session, self.notices) = (session, Notices::default());
    }

    fn ask_path(&mut self, purpose: Purpose, extension: &'static str, may_browse: bool) {
        let document = self.session.as_ref().map(|session| &session.document);
        let near =
            document.and_then(Document::path).or(self.recent.paths.first().map(PathBuf::as_path));
        let folder = near
            .and_then(Path::parent)
            .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned);
        let file = folder.join(document.map_or("", Document::name)).with_extension(extension);
        let tick = self.session.as_ref().map_or(0, Self::last_exported);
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
            Purpose::Scene(_) => saving("Save the scene".to_owned()),
            Purpose::Recording => saving("Save the recording".to_owned()),
            Purpose::Export => saving(format!("Export the run up to tick {tick}")),
        };
        if may_browse && self.has_dialogs {
            prompt.browse(&self.window);
        }
        if let Some(session) =
            self.session.as_mut().filter(|session| session.runner.status.is_playing)
        {
            Action::RunOrPause.perform(session);
        }
        self.question = Some(Question::Path(purpose, prompt));
    }

    /// An export ends with the tick that is shown, or from the start takes the whole run.
    fn last_exported(session: &Session) -> u64 {
        let status = &session.runner.status;
        if status.tick == 0 { status.end } else { status.tick }
    }

    fn save(&mut self, next: Option<Next>) {
        let Some(document) = self.session.as_ref().map(|session| &session.document) else { return };
        match document.path().map(Path::to_owned) {
            None => self.ask_path(Purpose::Scene(next), "toml", true),
            Some(path) if document.is_outdated() => {
                self.question = Some(Question::Replace(
                    Purpose::Scene(next),
                    path,
                    "has been changed by another program",
                ));
            }
            Some(path) => self.use_path(Purpose::Scene(next), path),
        }
    }

    fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        match (purpose, &mut self.session) {
            (Purpose::Open, _) => self.leave_for(Next::File(path)),
            (Purpose::Scene(next), Some(session)) => match session.document.save(&path) {
                Ok(()) => {
                    self.recent.add(&path);
                    self.notices.tell(format!("Saved {}", path.display()));
                    self.backup.1 = None;
                    next.into_iter().for_each(|next| self.go(next));
                }
                Err(error) => {
                    let mut prompt =
                        PathPrompt::new("Save the scene".to_owned(), vec!["toml"], true, &path);
                    prompt.error = Some(format!("Cannot save to {}: {error}", path.display()));
                    self.question = Some(Question::Path(Purpose::Scene(next), prompt));
                }
            },
            (Purpose::Recording, _) => self.start_job(Work::Save(path)),
            (Purpose::Export, Some(session)) => {
                let last = Self::last_exported(session);
                self.start_job(Work::Export(path, last));
            }
            (_, None) => {}
        }
    }

    fn start_job(&mut self, work: Work) {
        self.jobs
            .extend(self.session.as_mut().map(|session| Job::start(work, session, &self.window)));
    }

    /// Sees to what the system and the other threads have asked for, and shows any question.
    pub fn attend(&mut self) {
        let (closing, dropped) = self.window.input(|input| {
            (
                input.viewport().close_requested(),
                input.raw.dropped_files.first().map(|file| file.path().to_owned()),
            )
        });
        if closing && !self.is_quitting && self.is_modified() {
            self.window.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.question = Some(Question::Unsaved(Next::Quit));
        }
        if let Some(path) = dropped.filter(|_| self.question.is_none()) {
            self.leave_for(Next::File(path));
        }
        self.jobs.retain(|job| {
            let outcome = job.poll(&mut self.notices);
            job.product
                .iter()
                .filter(|_| outcome == Some(true))
                .for_each(|path| self.recent.add(path));
            outcome.is_none()
        });
        match self.question.take() {
            Some(question) => self.pose(question),
            None => self.offer_recovery(),
        }
        self.back_up();
    }

    fn pose(&mut self, mut question: Question) {
        let window = self.window.clone();
        let words = |text: String| move |ui: &mut egui::Ui| drop(ui.label(text));
        match &mut question {
            Question::Unsaved(next) => {
                let name = self.session.as_ref().map_or("", |session| session.document.name());
                let body = words(format!("{name} has changes that are not saved."));
                match ask(&window, "Save your changes?", body, &["Save", "Discard", "Cancel"]) {
                    Some(0) => self.save(Some(next.clone())),
                    Some(1) => self.go(next.clone()),
                    Some(_) => {}
                    None => self.question = Some(question),
                }
            }
            Question::Path(_, prompt) => match (prompt.show(&window), question) {
                (Some(Some((path, is_agreed))), Question::Path(purpose, _)) => {
                    if !is_agreed && !matches!(purpose, Purpose::Open) && path.is_file() {
                        self.question = Some(Question::Replace(purpose, path, "already exists"));
                    } else {
                        self.use_path(purpose, path);
                    }
                }
                (answer, question) => self.question = answer.is_none().then_some(question),
            },
            Question::Replace(_, path, reason) => {
                let body = words(format!("{} {reason}.", path.display()));
                match (ask(&window, "Replace the file?", body, &["Replace", "Cancel"]), question) {
                    (Some(0), Question::Replace(purpose, path, _)) => self.use_path(purpose, path),
                    (answer, question) => self.question = answer.is_none().then_some(question),
                }
            }
            Question::Loading(path, task) => match task.poll().map(Result::flatten) {
                Some(loaded) => {
                    if loaded.is_ok() && path.is_file() {
                        self.recent.add(path);
                    }
                    self.open(loaded);
                }
                None => {
                    let answer =
                        ask(&window, "Opening…", words(path.display().to_string()), &["Cancel"]);
                    self.question = answer.is_none().then_some(question);
                }
            },
        }
        if self.question.is_none() {
            window.request_repaint();
        }
    }

    fn offer_recovery(&mut self) {
        let Some(backup) = self.abandoned.last() else { return };
        let text =
            format!("The editor stopped before your changes to {} were saved.", backup.origin());
        let answer = ask(
            &self.window,
            "Recover unsaved work?",
            |ui| drop(ui.label(text)),
            &["Recover", "Discard", "Ask next time"],
        );
        match answer.and_then(|answer| Some((answer, self.abandoned.pop()?))) {
            Some((0, backup)) => {
                let restored = backup.restore();
                let is_restored = restored.is_ok();
                self.open(restored.map(Loaded::from));
                self.backup.0 = is_restored.then_some(backup);
                // One scene is open at a time, so any others wait for the next start.
                self.abandoned.clear();
            }
            Some((1, backup)) => backup.discard(),
            _ => {}
        }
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
            return self.backup.0.take().into_iter().for_each(Backup::discard);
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
        }
    }
}
