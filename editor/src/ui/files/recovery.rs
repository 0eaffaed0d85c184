//! Keeps a copy of unsaved work, for the next editor to offer if this one does not end well.
//!
//! Each copy has a folder with a lock that its editor holds. The system frees the lock when the
//! process dies, which is how abandoned work is told from that of an editor that is still running.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::document::Document;

const SHELF: &str = "unsaved";
const LOCK: &str = "lock";
const SCENE: &str = "scene.toml";
/// The document's path, or its name if it has none.
const ORIGIN: &str = "origin.txt";

/// A copy that this editor holds. Dropping it leaves the copy on the disk.
pub struct Backup {
    folder: PathBuf,
    _lock: File,
}

impl Backup {
    pub fn new(editor_folder: &Path) -> io::Result<Self> {
        let shelf = editor_folder.join(SHELF);
        fs::create_dir_all(&shelf)?;
        Self::hold(tempfile::Builder::new().prefix("scene-").tempdir_in(shelf)?.keep())
    }

    fn hold(folder: PathBuf) -> io::Result<Self> {
        let lock = File::create(folder.join(LOCK))?;
        lock.try_lock()?;
        Ok(Self { folder, _lock: lock })
    }

    /// The copies that no running editor holds.
    pub fn abandoned(editor_folder: &Path) -> Vec<Self> {
        let folders = fs::read_dir(editor_folder.join(SHELF))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        folders
            .filter(|folder| folder.join(SCENE).is_file())
            .filter_map(|folder| Self::hold(folder).ok())
            .collect()
    }

    pub fn write(&self, document: &Document) -> io::Result<()> {
        let origin = document.path().and_then(Path::to_str).unwrap_or(document.name());
        [(ORIGIN, origin), (SCENE, document.text())].into_iter().try_for_each(|(name, text)| {
            sinew_export::write_file(&self.folder.join(name), |mut file| {
                file.write_all(text.as_bytes())
            })
        })
    }

    pub fn origin(&self) -> String {
        fs::read_to_string(self.folder.join(ORIGIN)).unwrap_or_else(|_| "untitled".to_owned())
    }

    /// The work, as an unsaved edit of its file if that still opens.
    pub fn restore(&self) -> Result<Document, String> {
        let (work, origin) = (Document::open(&self.folder.join(SCENE))?, self.origin());
        let file = Some(Path::new(&origin)).filter(|path| path.is_absolute());
        let mut document = match file.and_then(|path| Document::open(path).ok()) {
            Some(document) => document,
            None => Document::new(&origin, "")?,
        };
        document.replace(work.text())?;
        Ok(document)
    }

    pub fn discard(self) {
        // What cannot be removed is offered again, which loses nothing.
        let _ = fs::remove_file(self.folder.join(SCENE));
        let Self { folder, _lock: lock } = self;
        drop(lock);
        let _ = fs::remove_dir_all(folder);
    }
}
