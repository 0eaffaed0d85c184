//! Which file a path means, and whether that can be replaced.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// The full path, with every link followed. The last part need not exist.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        // A loop of links gives another error, so this ends.
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        found => return found,
    }
    let folder = folder_of(path);
    if let Ok(target) = fs::read_link(path) {
        return resolve(&folder.join(target));
    }
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    Ok(fs::canonicalize(folder)?.join(path.file_name().ok_or(ErrorKind::InvalidFilename)?))
}

/// The same, if nothing is there or a file that may be written. `subject` names it in the message.
pub(super) fn replaceable(path: &Path, subject: &str) -> io::Result<PathBuf> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => {
            Err(io::Error::other(format!("{subject} is not an ordinary file")))
        }
        Ok(found) if found.permissions().readonly() => {
            Err(io::Error::other(format!("{subject} is read-only")))
        }
        _ => resolve(path),
    }
}

/// Whether replacing it would lose anything. Scripts often reserve a name with an empty file.
pub(super) fn has_content(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.len() > 0)
}

/// Whether two paths lead to one ordinary file, by any links or spellings.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both, and opening a pipe would wait for ever.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
