//! The files that were last opened or saved, kept as lines of text in the editor's folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

const MOST_KEPT: usize = 8;

pub struct Recent {
    list: PathBuf,
    pub paths: Vec<PathBuf>,
}

impl Recent {
    pub fn load(folder: &Path) -> Self {
        let list = folder.join("recent.txt");
        Self { paths: read(&list), list }
    }

    /// Puts a file first. The list is a convenience, so a failure to store it is not reported.
    pub fn add(&mut self, path: &Path) {
        let Ok(path) = std::path::absolute(path) else { return };
        // Another editor may have added to it.
        let others = read(&self.list).into_iter().filter(|other| *other != path);
        self.paths = [path.clone()].into_iter().chain(others).take(MOST_KEPT).collect();
        let lines =
            self.paths.iter().filter_map(|path| path.to_str()).map(|path| format!("{path}\n"));
        let text = String::from_iter(lines);
        let _ = sinew_export::write_file(&self.list, |mut file| file.write_all(text.as_bytes()));
    }
}

fn read(list: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(list).unwrap_or_default();
    text.lines().map(PathBuf::from).filter(|path| path.is_file()).take(MOST_KEPT).collect()
}
