//! Numbered files that appear together or not at all.
//!
//! They are drafted in a hidden folder and then renamed one by one. Each file that they replace is
//! first moved into that folder, so that a failure part of the way can be undone.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

use super::{DRAFT_PREFIX, folder_of, hold_drafts, require_replaceable, resolve_new};

/// What marks the place of the number in a name. A single `#` is common in ordinary names.
const MARK: &str = "##";

/// Files whose names differ by a number, counted from 0, in a folder that need not exist yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    folder: PathBuf,
    prefix: String,
    /// The least number of digits.
    digits: usize,
    suffix: String,
}

impl Series {
    /// Whether the file's name has a place for a number.
    pub fn is_pattern(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.to_string_lossy().contains(MARK))
    }

    /// Checks that files can be written where `pattern` says, and leaves no trace. The last run of
    /// `#` in its name stands for the number.
    pub fn check(pattern: &Path) -> io::Result<Self> {
        let name = pattern.file_name().and_then(|name| name.to_str());
        let (head, suffix) =
            name.and_then(|name| name.rsplit_once(MARK)).ok_or(ErrorKind::InvalidFilename)?;
        let prefix = head.trim_end_matches('#');
        let folder = match folder_of(pattern) {
            folder if folder.is_dir() => fs::canonicalize(folder)?,
            folder if fs::symlink_metadata(folder).is_ok() => {
                return Err(io::Error::other(format!("{} is not a folder", folder.display())));
            }
            folder => resolve_new(folder)?,
        };
        let digits = head.len() - prefix.len() + MARK.len();
        let series = Self { folder, prefix: prefix.to_owned(), digits, suffix: suffix.to_owned() };
        series.draft()?.add(&[])?;
        Ok(series)
    }

    /// Whether the file at this full path could be one of them.
    pub fn includes(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str());
        let number =
            name.and_then(|name| name.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix));
        number
            .and_then(|number| number.parse().ok())
            .is_some_and(|number| self.path(number) == path)
    }

    /// A nameless file on the same disk, which vanishes with the process.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(self.nearest_folder())
    }

    /// No files so far. All that are added are deleted unless they are published.
    pub fn draft(&self) -> io::Result<SeriesDraft> {
        let mut drafts = hold_drafts();
        let staging = Builder::new().prefix(DRAFT_PREFIX).tempdir_in(self.nearest_folder())?;
        drafts.push(staging.path().to_owned());
        Ok(SeriesDraft { series: self.clone(), staging, count: 0 })
    }

    fn nearest_folder(&self) -> &Path {
        if self.folder.is_dir() { &self.folder } else { folder_of(&self.folder) }
    }

    fn name(&self, number: usize) -> String {
        let digits = number.to_string();
        let zeros = "0".repeat(self.digits.saturating_sub(digits.len()));
        [&self.prefix, &zeros, &digits, &self.suffix].map(String::as_str).concat()
    }

    fn path(&self, number: usize) -> PathBuf {
        self.folder.join(self.name(number))
    }
}

/// The files of a series that have been written so far.
pub struct SeriesDraft {
    series: Series,
    staging: TempDir,
    count: usize,
}

impl SeriesDraft {
    /// Writes the next file, and returns the path that it will have.
    pub fn add(&mut self, content: &[u8]) -> io::Result<PathBuf> {
        let path = self.series.path(self.count);
        let mut file = {
            let _no_quitting = hold_drafts();
            File::create_new(self.drafted(self.count))?
        };
        if let Ok(replaced) = fs::metadata(&path) {
            require_replaceable(&replaced, &path.display().to_string())?;
            file.set_permissions(replaced.permissions())?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        self.count += 1;
        Ok(path)
    }

    /// Puts the files in place, for as long as the result lives or is [kept](Placed::keep).
    pub fn publish(self) -> io::Result<Placed> {
        let is_new_folder = !self.series.folder.is_dir();
        if is_new_folder {
            fs::create_dir(&self.series.folder)?;
        }
        let mut placed = Placed { draft: self, count: 0, is_new_folder };
        for number in 0..placed.draft.count {
            let path = placed.draft.series.path(number);
            if let Ok(replaced) = fs::metadata(&path) {
                require_replaceable(&replaced, &path.display().to_string())?;
                fs::rename(&path, placed.draft.set_aside(number))?;
            }
            placed.count += 1;
            fs::rename(placed.draft.drafted(number), &path)?;
        }
        Ok(placed)
    }

    fn drafted(&self, number: usize) -> PathBuf {
        self.staging.path().join(self.series.name(number))
    }

    fn set_aside(&self, number: usize) -> PathBuf {
        self.staging.path().join(format!("{number}.old"))
    }
}

/// Files that are in place. Dropping it takes them away, and brings back those that they replaced.
pub struct Placed {
    draft: SeriesDraft,
    count: usize,
    is_new_folder: bool,
}

impl Placed {
    /// Leaves the files, and deletes those that they replaced.
    pub fn keep(mut self) {
        (self.count, self.is_new_folder) = (0, false);
    }
}

impl Drop for Placed {
    fn drop(&mut self) {
        // The error that led here is the one to report, and each step undoes a rename that worked.
        for number in 0..self.count {
            let (old, path) = (self.draft.set_aside(number), self.draft.series.path(number));
            let _ = if old.exists() { fs::rename(old, path) } else { fs::remove_file(path) };
        }
        if self.is_new_folder {
            let _ = fs::remove_dir(&self.draft.series.folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failure_part_of_the_way_brings_back_what_was_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::write(path("f01.png"), "earlier").unwrap();
        let mut draft = Series::check(&path("f##.png")).unwrap().draft().unwrap();
        (0..3).for_each(|_| drop(draft.add(b"new").unwrap()));

        fs::create_dir(path("f02.png")).unwrap();
        let error = draft.publish().err().unwrap();
        assert!(error.to_string().contains("f02.png is not an ordinary file"), "{error}");
        assert_eq!(fs::read_to_string(path("f01.png")).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
