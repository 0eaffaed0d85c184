//! The one door to the files that a command writes.
//!
//! A [`Destination`] or a [`Series`] comes only from [`Outputs`], so these hold for every output:
//!
//! - It replaces no input of the command, no source of its recording, and no other output.
//! - No other program of Sinew's is writing it.
//! - A symbolic link is followed, even to a file that does not exist yet, and stays a link.
//! - It is drafted under another name, and takes its place only when it is whole.

mod destination;
mod drafts;
mod lock;
mod paths;
mod series;
pub mod stamp;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub use destination::Destination;
pub use drafts::{discard_drafts, hold_drafts};
use paths::is_same_file;
use series::Pattern;
pub use series::{Replacement, Series, SeriesDraft};
use sinew_scenes::import::Imports;

/// Has `write` fill a new file, which takes the place of any at `path` only once it is whole and on
/// the disk. Links are followed, and the permissions are kept.
pub fn write_file(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    Outputs::default().file(path)?.write(write)
}

/// What a command reads, and what it has been given to write so far.
#[derive(Clone, Default)]
pub struct Outputs {
    /// Each with the reason for sparing it.
    inputs: Vec<(PathBuf, &'static str)>,
    /// The name of the scene that a recording was made from, and what that imported.
    sources: Option<(String, Imports)>,
    files: Vec<PathBuf>,
    patterns: Vec<Pattern>,
}

impl Outputs {
    /// Spares these files.
    pub fn spare(&mut self, inputs: impl IntoIterator<Item = PathBuf>) {
        self.inputs.extend(inputs.into_iter().map(|path| (path, "it is an input of the run")));
    }

    /// Spares a scene's file, and all that has been imported for it.
    pub fn spare_scene(&mut self, path: &Path, imports: &Imports) {
        self.inputs.push((path.to_owned(), "it is the scene"));
        self.inputs.extend(imports.paths().into_iter().map(|path| (path, "the scene imports it")));
    }

    /// Spares the files that a recording was made from, wherever they now are.
    pub fn spare_sources(&mut self, scene_name: &str, imports: &Imports) {
        self.sources = Some((scene_name.to_owned(), imports.clone()));
    }

    /// Takes a file, or says why it cannot be written. It is not touched.
    pub fn file(&mut self, path: &Path) -> io::Result<Destination> {
        let target = paths::replaceable(path, "it")?;
        if let Some((_, reason)) = self.inputs.iter().find(|input| is_same_file(&input.0, &target))
        {
            return Err(io::Error::other(*reason));
        }
        if self.is_source(path, &target) {
            return Err(io::Error::other("the recording was made from it"));
        }
        self.take(target)
    }

    /// Takes a file that may be an input, if `check` passes what it holds.
    pub fn file_if(
        &mut self,
        path: &Path,
        check: impl FnOnce(File) -> io::Result<()>,
    ) -> io::Result<Destination> {
        let destination = self.take(paths::replaceable(path, "it")?)?;
        if paths::has_content(destination.path()) {
            check(File::open(destination.path())?)?;
        }
        Ok(destination)
    }

    /// Takes numbered files. The last run of `#` in the name stands for the number.
    pub(crate) fn series(&mut self, pattern: &Path) -> io::Result<Series> {
        let pattern = Pattern::new(pattern)?;
        if self.patterns.iter().any(|other| other.overlaps(&pattern))
            || self.files.iter().any(|file| pattern.number_of(file).is_some())
        {
            return Err(given_twice());
        }
        let series = Series::new(pattern.clone())?;
        for (number, target) in series.existing()? {
            if target != pattern.path(number) {
                self.reserve(&target)?;
            }
        }
        self.patterns.push(pattern);
        Ok(series)
    }

    fn take(&mut self, target: PathBuf) -> io::Result<Destination> {
        self.reserve(&target)?;
        Destination::new(target)
    }

    fn reserve(&mut self, target: &Path) -> io::Result<()> {
        if self.files.iter().any(|file| file == target)
            || self.patterns.iter().any(|pattern| pattern.number_of(target).is_some())
        {
            return Err(given_twice());
        }
        self.files.push(target.to_owned());
        Ok(())
    }

    /// A recording does not say where its sources were. One is known by its geometry, or in case it
    /// has been edited since, by its name. An earlier export may have that name too.
    fn is_source(&self, path: &Path, target: &Path) -> bool {
        let Some((scene, imports)) = self.sources.as_ref().filter(|_| paths::has_content(target))
        else {
            return false;
        };
        let files = imports.files();
        let names = files.iter().map(|(name, _)| name).chain([scene]);
        let mut names = names.filter_map(|name| name.rsplit(['/', '\\']).find(|it| !it.is_empty()));
        let is_named = names.any(|name| [path, target].iter().any(|path| path.ends_with(name)));
        let is_export = || fs::read(target).is_ok_and(|bytes| stamp::is_on(&bytes, stamp::SINGLE));
        (is_named && !is_export()) || imports.holds(target)
    }
}

fn given_twice() -> io::Error {
    io::Error::other("it is given twice")
}
