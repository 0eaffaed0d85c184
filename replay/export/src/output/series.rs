//! Numbered files that replace an earlier set together or not at all.
//!
//! They are drafted in a hidden folder and then renamed one by one. Each file of the earlier set is
//! first moved into that folder, so that a failure part of the way can be undone. Only files with
//! Sinew's [stamp] are ever moved.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

use super::lock::Lock;
use super::paths::{folder_of, has_content, replaceable, resolve};
use super::{drafts, hold_drafts, stamp};

/// What marks the place of the number in a name. A single `#` is common in ordinary names.
const MARK: &str = "##";

/// Names that differ by a number, counted from 0, in a folder that need not exist yet.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    folder: PathBuf,
    prefix: String,
    /// The least number of digits.
    digits: usize,
    suffix: String,
}

impl Pattern {
    pub fn new(pattern: &Path) -> io::Result<Self> {
        let name = pattern.file_name().and_then(|name| name.to_str());
        let (head, suffix) =
            name.and_then(|name| name.rsplit_once(MARK)).ok_or(ErrorKind::InvalidFilename)?;
        let (prefix, given) = (head.trim_end_matches('#'), folder_of(pattern));
        let folder = resolve(given)?;
        if folder.exists() && !folder.is_dir() {
            return Err(io::Error::other(format!("{} is not a folder", given.display())));
        }
        let digits = head.len() - prefix.len() + MARK.len();
        Ok(Self { folder, prefix: prefix.to_owned(), digits, suffix: suffix.to_owned() })
    }

    /// The number of the file at this full path, if it is one of them.
    pub fn number_of(&self, path: &Path) -> Option<usize> {
        let name = path.file_name()?.to_str()?;
        let number = name.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)?.parse().ok()?;
        (self.path(number) == path).then_some(number)
    }

    /// Whether the two could give the same name. They may if they differ only in digits by the number.
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_digit = |letter: char| letter.is_ascii_digit();
        self.folder == other.folder
            && self.prefix.trim_end_matches(is_digit) == other.prefix.trim_end_matches(is_digit)
            && self.suffix.trim_start_matches(is_digit) == other.suffix.trim_start_matches(is_digit)
    }

    pub fn path(&self, number: usize) -> PathBuf {
        self.folder.join(self.name(number))
    }

    fn name(&self, number: usize) -> String {
        let digits = number.to_string();
        let zeros = "0".repeat(self.digits.saturating_sub(digits.len()));
        [&self.prefix, &zeros, &digits, &self.suffix].map(String::as_str).concat()
    }

    /// The name for a file's stamp. It has the pattern too, as `shot100` may be of `shot1##`.
    fn stamp_name(&self, number: usize) -> String {
        format!("{}/{}/{number}", self.prefix, self.suffix)
    }

    fn nearest_folder(&self) -> &Path {
        if self.folder.is_dir() { &self.folder } else { folder_of(&self.folder) }
    }
}

/// Numbered files that can be written, and that nothing else is writing.
#[derive(Debug)]
pub struct Series {
    pattern: Pattern,
    _lock: Lock,
}

impl Series {
    /// Whether the file's name has a place for a number.
    pub fn is_pattern(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.to_string_lossy().contains(MARK))
    }

    pub(super) fn new(pattern: Pattern) -> io::Result<Self> {
        let (first, folder) = (pattern.path(0), pattern.nearest_folder());
        let parts = first.iter().skip(folder.iter().count()).map(|part| part.to_string_lossy());
        let lock = Lock::take(folder, &Vec::from_iter(parts).join("#"))?;
        let series = Self { pattern, _lock: lock };
        // A name that is too long is found out now, and not after the run.
        series.draft().add(&[])?;
        Ok(series)
    }

    /// The file that each number in the folder leads to. Any that is not an earlier frame of Sinew's is
    /// an error, since replacing it would lose it, and leaving it would splice it into a video.
    pub fn existing(&self) -> io::Result<BTreeMap<usize, PathBuf>> {
        let (pattern, mut files) = (&self.pattern, BTreeMap::new());
        if !pattern.folder.is_dir() {
            return Ok(files);
        }
        for entry in fs::read_dir(&pattern.folder)? {
            let path = entry?.path();
            let Some(number) = pattern.number_of(&path) else { continue };
            let target = replaceable(&path, &path.display().to_string())?;
            let name = pattern.stamp_name(number);
            if has_content(&target) && !stamp::is_on(&fs::read(&target)?, &name) {
                return Err(io::Error::other(format!(
                    "{} has the name of a frame, and is not one as Sinew wrote it; move it, or \
                     export under another name",
                    path.display()
                )));
            }
            files.insert(number, target);
        }
        Ok(files)
    }

    /// A nameless file on the same disk, which vanishes with the process.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(self.pattern.nearest_folder())
    }

    /// No files so far. All that are added are deleted unless they are published.
    pub fn draft(&self) -> SeriesDraft<'_> {
        SeriesDraft { series: self, stagings: BTreeMap::new(), files: Vec::new() }
    }
}

/// The files of a series that have been written so far.
pub struct SeriesDraft<'a> {
    series: &'a Series,
    /// A hidden folder for each that the files are in, as a link may lead to another disk.
    stagings: BTreeMap<PathBuf, TempDir>,
    /// Where each file is drafted, and where it goes.
    files: Vec<[PathBuf; 2]>,
}

impl<'a> SeriesDraft<'a> {
    /// Stamps and writes the next file, and returns the name that it will have.
    pub fn add(&mut self, content: &[u8]) -> io::Result<String> {
        let (pattern, number) = (&self.series.pattern, self.files.len());
        let path = pattern.path(number);
        let target = if path.is_symlink() { resolve(&path)? } else { path };
        let drafted = self.staging(&target)?.join(pattern.name(number));
        let mut file = {
            let _no_quitting = hold_drafts();
            File::create_new(&drafted)?
        };
        if let Ok(replaced) = fs::metadata(&target) {
            file.set_permissions(replaced.permissions())?;
        }
        file.write_all(&stamp::put_on(content, &pattern.stamp_name(number)))?;
        file.sync_all()?;
        self.files.push([drafted, target]);
        Ok(pattern.name(number))
    }

    /// Checks the earlier set again, as the run may have been long, and makes room to set it aside.
    pub fn finish(mut self) -> io::Result<Replacement<'a>> {
        let mut earlier = Vec::new();
        for (number, target) in self.series.existing()? {
            if has_content(&target) {
                earlier.push([self.staging(&target)?.join(format!("{number}.old")), target]);
            }
        }
        let set_aside = earlier.into_iter().map(|[aside, target]| [target, aside]);
        let renames = set_aside.chain(std::mem::take(&mut self.files)).collect();
        Ok(Replacement { draft: self, renames, done: 0, is_new_folder: false })
    }

    fn staging(&mut self, target: &Path) -> io::Result<&Path> {
        let folder = folder_of(target);
        if !self.stagings.contains_key(folder) {
            let host = if folder.is_dir() { folder } else { folder_of(folder) };
            let staging =
                drafts::listed(|| Builder::new().prefix(drafts::PREFIX).tempdir_in(host))?;
            self.stagings.insert(folder.to_owned(), staging);
        }
        Ok(self.stagings[folder].path())
    }
}

/// The renames that put a new set in the place of the earlier one. Dropping it undoes those that have
/// been made.
pub struct Replacement<'a> {
    draft: SeriesDraft<'a>,
    /// From and to.
    renames: Vec<[PathBuf; 2]>,
    done: usize,
    is_new_folder: bool,
}

impl Replacement<'_> {
    /// Puts the files in place, for as long as this lives or is [kept](Self::keep).
    pub fn publish(&mut self) -> io::Result<()> {
        let folder = &self.draft.series.pattern.folder;
        // Another series may share the folder, and have made it.
        self.is_new_folder = fs::create_dir(folder).is_ok();
        for [from, to] in &self.renames {
            fs::rename(from, to)?;
            self.done += 1;
        }
        Ok(())
    }

    /// Leaves the files, and deletes the earlier set.
    pub fn keep(mut self) {
        (self.done, self.is_new_folder) = (0, false);
    }
}

impl Drop for Replacement<'_> {
    fn drop(&mut self) {
        // The error that led here is the one to report, and each step undoes a rename that worked.
        for [from, to] in self.renames[..self.done].iter().rev() {
            let _ = fs::rename(to, from);
        }
        if self.is_new_folder {
            let _ = fs::remove_dir(&self.draft.series.pattern.folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::Outputs;

    fn drafted<'a>(series: &'a Series, count: usize, content: &[u8]) -> Replacement<'a> {
        let mut draft = series.draft();
        (0..count).for_each(|_| drop(draft.add(content).unwrap()));
        draft.finish().unwrap()
    }

    #[test]
    fn failure_part_of_the_way_brings_back_the_earlier_set() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let series = Outputs::default().series(&path("f##.vtp")).unwrap();
        let mut earlier = drafted(&series, 2, b"earlier");
        earlier.publish().unwrap();
        earlier.keep();

        let mut later = drafted(&series, 4, b"later");
        fs::create_dir(path("f03.vtp")).unwrap();
        later.publish().unwrap_err();
        drop(later);
        drop(series);
        for name in ["f00.vtp", "f01.vtp"] {
            assert!(fs::read(path(name)).unwrap().starts_with(b"earlier"));
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }

    #[test]
    fn a_file_that_comes_in_mid_run_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let series = Outputs::default().series(&folder.path().join("##.vtp")).unwrap();
        let mut draft = series.draft();
        draft.add(b"new").unwrap();
        fs::write(folder.path().join("00.vtp"), "mine").unwrap();
        let error = draft.finish().err().unwrap().to_string();
        assert!(error.contains("00.vtp has the name of a frame"), "{error}");
    }
}
