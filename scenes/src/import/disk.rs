//! Reading from the disk, with a note of all that was looked at.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flate2::read::MultiGzDecoder;

/// What a compressed file, such as an `.svgz`, starts with.
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// A file's size and the time of its last change, if it exists.
type Stamp = Option<(u64, Option<SystemTime>)>;

/// What one import has looked at, and what was there.
#[derive(Clone, Default)]
pub(super) struct Disk {
    files: Vec<(PathBuf, Stamp)>,
    /// A folder whose names were listed.
    folder: Option<(PathBuf, Stamp)>,
}

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|facts| (facts.len(), facts.modified().ok()))
}

impl Disk {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|it| &it.0)
    }

    /// Whether any of it has changed, come or gone.
    pub fn is_outdated(&self) -> bool {
        self.files.iter().chain(&self.folder).any(|(path, then)| stamp(path) != *then)
    }

    pub fn watch_names(&mut self, folder: &Path) {
        self.folder = Some((folder.to_owned(), stamp(folder)));
    }

    /// The bytes of a file, up to a `limit`.
    pub fn bytes(&mut self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.files.push((path.to_owned(), stamp(path)));
        // Opening a pipe would wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        at_most(limit, File::open(path)?)
    }

    /// The same, unpacked if it is compressed. `limit` holds before and after.
    pub fn contents(&mut self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let bytes = self.bytes(path, limit)?;
        if bytes.starts_with(&GZIP) {
            at_most(limit, MultiGzDecoder::new(&bytes[..]))
        } else {
            Ok(bytes)
        }
    }
}

fn at_most(limit: usize, source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(io::Error::other(format!("it is past the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}
