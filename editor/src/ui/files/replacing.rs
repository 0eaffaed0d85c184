//! Finds the files that a path would cost, and asks before they go.

use std::path::{Path, PathBuf};

use sinew_replay::Export;

use super::question::Question;
use super::{Files, Purpose};
use crate::session::Session;

/// An export ends with the tick that is shown, or from the start takes the whole run.
pub fn last_exported(session: &Session) -> u64 {
    let status = &session.runner.status;
    if status.tick == 0 { status.end } else { status.tick }
}

/// An export to `path` that spares all that the run was made from.
pub fn export(session: &Session, path: &Path) -> Export {
    let (mut export, document) = (Export::default(), &session.document);
    (export.files, export.last) = (vec![path.to_owned()], Some(last_exported(session)));
    export.inputs = document.imports().paths();
    export.inputs.extend(document.path().map(Path::to_owned));
    export.inputs.extend(session.recording.clone());
    export
}

impl Files {
    /// Uses a path once the user has agreed to all that it replaces. If it `is_agreed`, a system
    /// dialog has asked about the path itself, but that knows nothing of numbered frames.
    pub(super) fn confirm_path(&mut self, purpose: Purpose, path: PathBuf, is_agreed: bool) {
        let mut replaced = match (&purpose, &self.session) {
            (Purpose::Open | Purpose::Import, _) => Vec::new(),
            (Purpose::Export, Some(session)) => match export(session, &path).replaced() {
                Ok(replaced) => replaced,
                Err(error) => return self.notices.error(format!("The export failed: {error}")),
            },
            _ => Vec::from_iter(path.is_file().then(|| path.clone())),
        };
        let agreed = path.canonicalize().ok().filter(|_| is_agreed);
        replaced.retain(|file| agreed.is_none() || file.canonicalize().ok() != agreed);
        let text = match &replaced[..] {
            [] => return self.use_path(purpose, path),
            [only] => format!("{} already exists.", only.display()),
            [first, .., last] => format!(
                "{} files will be replaced or deleted, from {} to {}.",
                replaced.len(),
                first.display(),
                last.file_name().unwrap_or_default().display()
            ),
        };
        self.question = Some(Question::Replace(purpose, path, text));
    }
}
