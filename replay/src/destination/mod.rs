//! Where a file goes, and how it gets there without ever being half written.
//!
//! A file is drafted under a temporary name in its own folder and then renamed into place.

mod series;

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{Builder, NamedTempFile};

pub use series::{Series, SeriesDraft};

/// How the name of a draft starts. The dot hides it.
const DRAFT_PREFIX: &str = ".sinew-";

/// The files and folders of drafts that may still exist, for an exit that runs no destructors.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While the result is held, no draft is started or discarded.
pub fn hold_drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the drafts that are being written. No more can be started while the result is held.
pub fn discard_drafts() -> impl Sized {
    let drafts = hold_drafts();
    for path in drafts.iter() {
        // A draft that was published or dropped is gone already.
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
    drafts
}

/// Has `write` fill a new file, which takes the place of any at `path` only once it is whole and on
/// the disk. Links are followed, and the permissions are kept.
pub fn write_file(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let destination = Destination::check(path)?;
    let draft = destination.draft()?;
    write(draft.as_file())?;
    draft.as_file().sync_all()?;
    destination.publish(draft)
}

/// A file that can be written, with links resolved so that two names for it are equal.
#[derive(Debug, PartialEq)]
pub struct Destination {
    path: PathBuf,
}

impl Destination {
    /// Checks that `path` can be written, and leaves no trace.
    pub fn check(path: &Path) -> io::Result<Self> {
        let path = match fs::metadata(path) {
            Ok(found) => require_replaceable(&found, "it").and_then(|()| fs::canonicalize(path))?,
            Err(error) if error.kind() == ErrorKind::NotFound => resolve_new(path)?,
            Err(error) => return Err(error),
        };
        let destination = Self { path };
        destination.draft()?;
        Ok(destination)
    }

    /// A nameless file that vanishes with the process. It is on the destination's disk, since the
    /// system's temporary folder is often memory.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(self.folder())
    }

    /// An empty file that is deleted unless it is published. It has the permissions of the file
    /// that it will replace, or else those of any new file.
    pub fn draft(&self) -> io::Result<NamedTempFile> {
        let mut drafts = hold_drafts();
        let create = |path: &Path| File::create_new(path);
        let draft = Builder::new().prefix(DRAFT_PREFIX).make_in(self.folder(), create)?;
        drafts.retain(|earlier| earlier.exists());
        drafts.push(draft.path().to_owned());
        if let Ok(replaced) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(replaced.permissions())?;
        }
        Ok(draft)
    }

    /// A file to be written little by little, which stays if the program is killed. That is the
    /// destination itself if it does not exist, and otherwise a draft beside it that can be seen.
    pub fn stream(&self) -> io::Result<(File, Option<NamedTempFile>)> {
        let Ok(replaced) = fs::metadata(&self.path) else {
            return Ok((File::create_new(&self.path)?, None));
        };
        let prefix = format!("{}.partial-", self.path.file_stem().unwrap_or_default().display());
        let draft = Builder::new().prefix(&prefix).suffix(".sinew").tempfile_in(self.folder())?;
        draft.as_file().set_permissions(replaced.permissions())?;
        Ok((draft.as_file().try_clone()?, Some(draft)))
    }

    /// Its full path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is the file at `path`.
    pub fn is(&self, path: &Path) -> bool {
        fs::canonicalize(path).or_else(|_| resolve_new(path)).is_ok_and(|path| path == self.path)
    }

    /// Puts a finished draft in place, in one step.
    pub fn publish(&self, draft: NamedTempFile) -> io::Result<()> {
        draft.persist(&self.path)?;
        Ok(())
    }

    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }
}

/// Refuses what an export should not replace. `subject` names it in the message.
fn require_replaceable(found: &Metadata, subject: &str) -> io::Result<()> {
    if !found.is_file() {
        Err(io::Error::other(format!("{subject} is not an ordinary file")))
    } else if found.permissions().readonly() {
        Err(io::Error::other(format!("{subject} is read-only")))
    } else {
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The full path of a file that does not exist yet.
fn resolve_new(path: &Path) -> io::Result<PathBuf> {
    let folder = folder_of(path);
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    Ok(fs::canonicalize(folder)?.join(path.file_name().ok_or(ErrorKind::InvalidFilename)?))
}
