//! The hidden files and folders that are in use, so that an exit which runs no destructors can
//! still delete them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How their names start. The dot hides them.
pub(super) const PREFIX: &str = ".sinew-";

static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While the result is held, no draft is started or discarded.
pub fn hold_drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lists what `make` makes.
pub(super) fn listed<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mut drafts = hold_drafts();
    drafts.retain(|earlier| earlier.exists());
    make().inspect(|draft| drafts.push(draft.as_ref().to_owned()))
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
