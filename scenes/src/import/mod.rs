//! The files that a scene names, and the geometry that is read from them.
//!
//! A reader may use any arithmetic, since a recording stores the [`Geometry`] that it gives. From
//! there to particles, every step must give the same bits on every machine.

mod disk;
mod frames;
mod geometry;
mod gltf;
mod groups;
pub mod movement;
mod obj;
mod posing;
pub(crate) mod skin;
mod svg;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use disk::Disk;
pub use geometry::{Curve, Drawing, Face, Geometry, Mesh, Outline};
pub use groups::Groups;
pub(crate) use groups::unknown_group;
use movement::Movement;

use crate::format::fault::excerpt;
use crate::limits::{MAX_GLTF_SIZE, MAX_OBJ_SIZE, MAX_SVG_SIZE};
use crate::{Fault, SceneError};

/// Where a scene's files are, and what has been read from them.
///
/// Clones share what is read, and no file is read twice. So a file that changes on the disk cannot
/// change a run. The default looks in the working directory.
#[derive(Clone, Default)]
pub struct Imports {
    folder: PathBuf,
    /// Whether it has only what it was made with, and never looks at the disk.
    is_closed: bool,
    entries: Arc<Mutex<BTreeMap<Key, Entry>>>,
}

/// A file's path as the scene gives it, and what it is read as.
pub(crate) type Key = (String, Format);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    Mesh,
    Svg,
}

#[derive(Clone)]
struct Entry {
    outcome: Result<Reading, Fault>,
    /// Where it was looked for and what was there, unless it came from a recording.
    source: Option<(PathBuf, Disk)>,
}

/// What a file gave, with a sentence for each sort of thing in it that was left out.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub geometry: Geometry,
    pub warnings: Vec<String>,
}

/// Why a file cannot be read.
struct ReadError {
    line: Option<u32>,
    cause: String,
}

impl Imports {
    /// For a scene whose paths are relative to `folder`.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    /// These [files](Self::files) and no others. They are checked, and so may come from anywhere.
    pub fn stored(files: impl IntoIterator<Item = (String, Geometry)>) -> Result<Self, SceneError> {
        let mut entries = BTreeMap::new();
        for (path, geometry) in files {
            if !geometry.is_sound() {
                let problem = format!("the geometry stored for `{}` is impossible", excerpt(&path));
                return Err(SceneError::unplaced(&Fault::new(problem, "")));
            }
            let key = (path, geometry.format());
            let outcome = Ok(Reading { geometry, warnings: Vec::new() });
            entries.insert(key, Entry { outcome, source: None });
        }
        Ok(Self::closed(entries))
    }

    /// Each file that has been read, by the path that the scene gives.
    pub fn files(&self) -> Vec<(String, Geometry)> {
        let file = |((path, _), entry): (&Key, &Entry)| {
            Some((path.clone(), entry.outcome.as_ref().ok()?.geometry.clone()))
        };
        self.entries().iter().filter_map(file).collect()
    }

    /// Where on the disk each file that was looked for is. What was [stored](Self::stored) is nowhere.
    pub fn paths(&self) -> Vec<PathBuf> {
        let entries = self.entries();
        entries
            .values()
            .flat_map(|entry| &entry.source)
            .flat_map(|(_, disk)| disk.paths())
            .cloned()
            .collect()
    }

    /// Whether `file` has the geometry of one of these files, whatever its name and wherever it is.
    /// One that cannot be read has none. Groups are not compared, since old recordings have none.
    pub fn holds(&self, file: &Path) -> bool {
        let files = self.files();
        let formats = BTreeSet::from_iter(files.iter().map(|(_, geometry)| geometry.format()));
        let mut readings =
            formats.into_iter().flat_map(|format| read("", file, format, &mut Disk::default()));
        readings.any(|reading| {
            files.iter().any(|(_, geometry)| geometry.is_shaped_as(&reading.geometry))
        })
    }

    /// Whether a file has changed, come or gone since it was looked for.
    pub fn is_outdated(&self) -> bool {
        let entries = self.entries();
        entries.values().flat_map(|entry| &entry.source).any(|(_, disk)| disk.is_outdated())
    }

    /// Looks in `folder`, and reads again whatever has changed or is at another place from there.
    /// What was [stored](Self::stored) is kept.
    pub fn refreshed(&self, folder: impl Into<PathBuf>) -> Self {
        let (folder, mut entries) = (folder.into(), self.entries().clone());
        entries.retain(|(name, _), entry| {
            let is_current =
                |(path, disk): &(PathBuf, Disk)| *path == folder.join(name) && !disk.is_outdated();
            entry.source.as_ref().is_none_or(is_current)
        });
        Self { folder, is_closed: false, entries: Arc::new(Mutex::new(entries)) }
    }

    /// Only the files of `keys`, as they have been read.
    pub(crate) fn closed_to(&self, keys: &BTreeSet<Key>) -> Self {
        let mut entries = self.entries().clone();
        entries.retain(|key, _| keys.contains(key));
        Self::closed(entries)
    }

    fn closed(entries: BTreeMap<Key, Entry>) -> Self {
        Self { folder: PathBuf::new(), is_closed: true, entries: Arc::new(Mutex::new(entries)) }
    }

    pub(crate) fn get(&self, key: &Key) -> Result<Reading, Fault> {
        let (mut entries, (name, format)) = (self.entries(), key);
        if let Some(entry) = entries.get(key) {
            return entry.outcome.clone();
        }
        if self.is_closed {
            let advice = "a run has only the files that it started with";
            return Err(Fault::new(format!("cannot import `{}`", excerpt(name)), advice));
        }
        let (path, mut disk) = (self.folder.join(name), Disk::default());
        let outcome = read(name, &path, *format, &mut disk);
        entries.insert(key.clone(), Entry { outcome: outcome.clone(), source: Some((path, disk)) });
        outcome
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<Key, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Imports {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Imports").field("folder", &self.folder).finish_non_exhaustive()
    }
}

fn read(name: &str, path: &Path, format: Format, disk: &mut Disk) -> Result<Reading, Fault> {
    match format {
        Format::Svg => {
            let bytes = disk
                .contents(path, MAX_SVG_SIZE)
                .map_err(|error| unreadable(name, path, &error))?;
            read_text(name, &bytes, svg::read)
        }
        Format::Mesh => match frames::find(name, path, disk) {
            Some(files) => frames::read(name, &files?, disk),
            None => read_mesh(name, path, disk),
        },
    }
}

/// Reads one OBJ or glTF file.
fn read_mesh(name: &str, path: &Path, disk: &mut Disk) -> Result<Reading, Fault> {
    let extension = path.extension().unwrap_or_default();
    let is_gltf = ["glb", "gltf", "vrm"].iter().any(|it| extension.eq_ignore_ascii_case(it));
    let bytes = disk.contents(path, if is_gltf { MAX_GLTF_SIZE } else { MAX_OBJ_SIZE });
    let bytes = bytes.map_err(|error| unreadable(name, path, &error))?;
    if !is_gltf {
        return read_text(name, &bytes, obj::read);
    }
    let folder = path.parent().unwrap_or(path);
    gltf::read(&bytes, &mut |beside, limit| disk.bytes(&folder.join(beside), limit))
        .map_err(|cause| ReadError { line: None, cause }.fault(name))
}

fn unreadable(name: &str, path: &Path, error: &io::Error) -> Fault {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let place = excerpt(&whole.to_string_lossy());
    Fault::new(format!("cannot read `{}`", excerpt(name)), error.to_string())
        .note(format!("paths are relative to the scene file, so this one is {place}"))
}

fn read_text(
    name: &str,
    bytes: &[u8],
    reader: fn(&str) -> Result<Reading, ReadError>,
) -> Result<Reading, Fault> {
    // A byte that is not UTF-8 can only be in a name or a comment, so it changes no shape.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.chars().take(2).any(|letter| letter == '\0') {
        let cause = "it is binary, or UTF-16 with no byte order mark; save it as UTF-8";
        return Err(ReadError { line: None, cause: cause.to_owned() }.fault(name));
    }
    reader(&text).map_err(|error| error.fault(name))
}

impl ReadError {
    fn fault(self, name: &str) -> Fault {
        let name = excerpt(name);
        match self.line {
            Some(line) => Fault::new(format!("cannot import line {line} of `{name}`"), self.cause),
            None => Fault::new(format!("cannot import `{name}`"), self.cause),
        }
    }
}

/// Counts the places in a file that share a fault, so that one warning can tell of them all.
#[derive(Default)]
pub(crate) struct Tally {
    count: usize,
    first_line: u32,
}

impl Tally {
    pub fn add(&mut self, line: u32) {
        self.first_line = if self.count == 0 { line } else { self.first_line.min(line) };
        self.count += 1;
    }

    /// As in "dropped 2 degenerate faces, the first on line 9".
    pub fn warning(&self, verb: &str, [one, many]: [&str; 2]) -> Option<String> {
        let line = self.first_line;
        match self.count {
            0 => None,
            count if line == 0 => {
                Some(format!("{verb} {count} {}", if count == 1 { one } else { many }))
            }
            1 => Some(format!("{verb} 1 {one}, on line {line}")),
            count => Some(format!("{verb} {count} {many}, the first on line {line}")),
        }
    }
}
