//! One file that a command writes, and how it gets there without ever being half written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use super::lock::Lock;
use super::paths::folder_of;
use super::{drafts, is_same_file};

/// A file that can be written, and that nothing else is writing.
#[derive(Debug)]
pub struct Destination {
    /// In full, with every link followed.
    path: PathBuf,
    _lock: Lock,
}

impl Destination {
    pub(super) fn new(path: PathBuf) -> io::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let lock = Lock::take(folder_of(&path), &name)?;
        Ok(Self { path, _lock: lock })
    }

    /// Its full path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is the existing file at `path`.
    pub fn is(&self, path: &Path) -> bool {
        is_same_file(&self.path, path)
    }

    /// A nameless file that vanishes with the process. It is on the destination's disk, since the
    /// system's temporary folder is often memory.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(folder_of(&self.path))
    }

    /// Has `write` fill a draft, and publishes that.
    pub fn write(&self, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        self.publish(&mut self.draft(write)?)
    }

    /// A hidden file that `write` has filled, and that is on the disk. It is deleted unless it is
    /// published.
    pub fn draft(&self, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<NamedTempFile> {
        let draft = drafts::listed(|| self.beside(Builder::new().prefix(drafts::PREFIX)))?;
        write(draft.as_file())?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }

    /// A file to be written little by little, which stays if the program is killed. That is the
    /// destination itself if it does not exist, and otherwise a draft beside it that can be seen.
    pub fn stream(&self) -> io::Result<(File, Option<NamedTempFile>)> {
        if !self.path.exists() {
            return Ok((File::create_new(&self.path)?, None));
        }
        let prefix = format!("{}.partial-", self.path.file_stem().unwrap_or_default().display());
        let draft = self.beside(Builder::new().prefix(&prefix).suffix(".sinew"))?;
        Ok((draft.as_file().try_clone()?, Some(draft)))
    }

    /// A new file with the permissions of the one that it will replace, or else those of any new file.
    fn beside(&self, name: &Builder) -> io::Result<NamedTempFile> {
        let draft = name.make_in(folder_of(&self.path), |path| File::create_new(path))?;
        if let Ok(replaced) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(replaced.permissions())?;
        }
        Ok(draft)
    }

    /// Puts a finished draft in place, in one step.
    pub fn publish(&self, draft: &mut NamedTempFile) -> io::Result<()> {
        // On Windows this can replace a file that is open, and `persist` cannot.
        fs::rename(draft.path(), &self.path)?;
        draft.disable_cleanup(true);
        Ok(())
    }
}
