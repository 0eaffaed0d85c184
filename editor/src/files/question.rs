//! The questions that cover the window, and what each answer leads to.

use std::path::PathBuf;

use super::load::Loaded;
use super::prompt::{PathPrompt, ask};
use super::{Files, Next, Purpose};
use crate::task::Task;

pub(super) enum Question {
    Unsaved(Next),
    Path(Purpose, PathPrompt),
    /// The file exists, or has changed since it was read. It says which.
    Replace(Purpose, PathBuf, &'static str),
    Loading(PathBuf, Task<Result<Loaded, String>>),
}

impl Files {
    pub(super) fn pose(&mut self, mut question: Question) {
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
                    if !is_agreed
                        && !matches!(purpose, Purpose::Open | Purpose::Import)
                        && path.is_file()
                    {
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

    pub(super) fn offer_recovery(&mut self) {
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
}
