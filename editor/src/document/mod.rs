//! The scene as the user has it: TOML that keeps its comments and order, with its history.
//!
//! Every edit goes through [`Document::edit`] and a step of history is a whole text, so nothing can
//! be done that cannot be undone, and undoing gives back the very bytes.

pub mod clipboard;
pub mod draft;
pub mod entries;
pub mod fixes;
pub mod hems;
pub mod join;
pub mod joints;
pub mod keys;
pub mod links;
pub mod muscles;
pub mod particles;
pub mod paths;
pub mod places;
pub mod references;
pub mod rewind;
pub mod selection;
pub mod selectors;
pub mod starter;
pub mod surface;
pub mod transform;
pub mod tree;
pub mod tying;

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sinew_scenes::import::Imports;
use sinew_scenes::limits::MAX_FILE_SIZE;
use sinew_scenes::{Registry, Scene};
use toml_edit::{DocumentMut, Item};

/// Most bytes of history. The oldest steps are forgotten first.
const HISTORY_SIZE: usize = 256 << 20;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Document {
    tree: DocumentMut,
    text: String,
    /// The tree and text from before the step that is still being made.
    before: Option<(DocumentMut, String)>,
    /// The id of each step, and the text on its far side.
    undo: VecDeque<(u64, String)>,
    redo: Vec<(u64, String)>,
    last_step: Option<HistoryStep>,
    /// Goes up with every change of the text, or of a file that it imports.
    version: u64,
    name: String,
    /// The text that there is no need to save.
    saved: String,
    file: Option<File>,
    imports: Imports,
}

/// One step of editing, as it was last gone through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HistoryStep {
    pub id: u64,
    /// Whether it was undone or redone, rather than made.
    pub is_revisited: bool,
}

/// The file that a document came from or went to, as it was then.
struct File {
    path: PathBuf,
    contents: String,
}

impl Document {
    /// A document with no file.
    pub fn new(name: &str, text: &str) -> Result<Self, String> {
        let text = Scene::parse(name, text).map_err(|error| error.to_string())?.text().to_owned();
        Ok(Self {
            tree: text.parse().map_err(|error| format!("{name} cannot be edited: {error}"))?,
            saved: text.clone(),
            text,
            before: None,
            undo: VecDeque::new(),
            redo: Vec::new(),
            last_step: None,
            version: 0,
            name: name.to_owned(),
            file: None,
            imports: Imports::default(),
        })
    }

    /// Opens a file or, if there is none, the built-in scene of that name.
    pub fn open(path: &Path) -> Result<Self, String> {
        let scene = Scene::open(path).map_err(|error| error.to_string())?;
        let mut document = Self::new(&name_of(path), scene.text())?;
        if path.is_file() {
            let unreadable = |error: io::Error| format!("cannot read {}: {error}", path.display());
            let contents = fs::read_to_string(path).map_err(unreadable)?;
            document.file =
                Some(File { path: std::path::absolute(path).map_err(unreadable)?, contents });
        }
        Ok(document.with_imports(&Imports::default()))
    }

    /// The same with whatever files `imports` has stored. It looks for others from its own folder.
    pub fn with_imports(self, imports: &Imports) -> Self {
        Self { imports: imports.refreshed(self.folder().unwrap_or(Path::new(""))), ..self }
    }

    /// Writes the file, with the line endings and byte order mark that its last had. In another
    /// folder the paths in it change, and so do those in its history.
    pub fn save(&mut self, path: &Path, registry: &Registry) -> io::Result<()> {
        let (path, from) = (std::path::absolute(path)?, self.folder().map(Path::to_owned));
        let folder = path.parent().unwrap_or(&path).to_owned();
        if let Some(name) = self.import_at(&path, registry) {
            return Err(io::Error::other(format!("the scene imports that file, as `{name}`")));
        }
        let is_moving = from.as_ref() != Some(&folder);
        let moved = |text: &str| paths::moved(text, registry, from.as_deref(), &folder);
        let text = if is_moving { moved(&self.text) } else { self.text.clone() };
        let last = self.file.as_ref().map_or("", |file| &file.contents);
        let mark = if last.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let ending = if last.contains("\r\n") { "\r\n" } else { "\n" };
        let contents = format!("{mark}{}", text.replace('\n', ending));
        if contents.len() > MAX_FILE_SIZE {
            return Err(io::Error::other(too_large()));
        }
        sinew_export::write_file(&path, |mut file| file.write_all(contents.as_bytes()))?;
        if is_moving {
            self.seal();
            self.undo.iter_mut().chain(&mut self.redo).for_each(|step| step.1 = moved(&step.1));
            self.imports = self.imports.refreshed(&folder);
            self.revisit(text);
        }
        (self.name, self.saved) = (name_of(&path), self.text.clone());
        self.file = Some(File { path, contents });
        Ok(())
    }

    /// The name by which the scene imports the file at `path`, if it does.
    fn import_at(&self, path: &Path, registry: &Registry) -> Option<String> {
        let (file, folder) = (path.canonicalize().ok()?, self.folder().unwrap_or(Path::new("")));
        let mut names = paths::of(self.root(), registry).into_iter().map(|(_, name)| name);
        names.find(|name| folder.join(name).canonicalize().is_ok_and(|import| import == file))
    }

    /// Whether another program has written its file since it was opened or saved.
    pub fn is_outdated(&self) -> bool {
        let differs =
            |file: &File| fs::read(&file.path).is_ok_and(|now| now != file.contents.as_bytes());
        self.file.as_ref().is_some_and(differs)
    }

    /// Forgets each imported file that has changed on the disk, and returns whether any had.
    pub fn reread(&mut self) -> bool {
        let is_outdated = self.imports.is_outdated();
        if is_outdated {
            self.imports = self.imports.refreshed(self.folder().unwrap_or(Path::new("")));
            self.version += 1;
            self.last_step.take_if(|_| self.before.is_none());
        }
        is_outdated
    }

    pub fn imports(&self) -> &Imports {
        &self.imports
    }

    /// What its paths are relative to, once it has a file.
    pub fn folder(&self) -> Option<&Path> {
        self.path()?.parent()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn root(&self) -> &Item {
        self.tree.as_item()
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// The step that led to this version, if one did.
    pub fn last_step(&self) -> Option<HistoryStep> {
        self.last_step
    }

    pub fn is_modified(&self) -> bool {
        self.text != self.saved
    }

    /// Makes a change as part of the open step, or opens one. On an error nothing has changed.
    pub fn edit<T>(
        &mut self,
        change: impl FnOnce(&mut Item) -> Result<T, String>,
    ) -> Result<T, String> {
        self.edit_tree(self.tree.clone(), change)
    }

    /// The same in place of all that the open step has done, so that a drag gathers no rounding.
    pub fn edit_afresh<T>(
        &mut self,
        change: impl FnOnce(&mut Item) -> Result<T, String>,
    ) -> Result<T, String> {
        self.edit_tree(self.before.as_ref().map_or(&self.tree, |before| &before.0).clone(), change)
    }

    fn edit_tree<T>(
        &mut self,
        mut tree: DocumentMut,
        change: impl FnOnce(&mut Item) -> Result<T, String>,
    ) -> Result<T, String> {
        let outcome = change(tree.as_item_mut())?;
        let text = tree.to_string();
        if text.len() > MAX_FILE_SIZE {
            return Err(too_large());
        }
        self.take(tree, text);
        Ok(outcome)
    }

    /// Takes a whole new text, as an edit.
    pub fn replace(&mut self, text: &str) -> Result<(), String> {
        let Self { tree, text, .. } = Self::new(&self.name, text)?;
        self.take(tree, text);
        Ok(())
    }

    /// Takes a whole new text as part of `step` if that was the last, and otherwise as an edit.
    pub fn amend(&mut self, step: Option<u64>, text: &str) -> Result<(), String> {
        let Some(last) = self.last_step.as_mut().filter(|last| Some(last.id) == step) else {
            return self.replace(text);
        };
        Self { tree: self.tree, text: self.text, .. } = Self::new(&self.name, text)?;
        last.is_revisited = false;
        self.version += 1;
        Ok(())
    }

    fn take(&mut self, tree: DocumentMut, text: String) {
        if text != self.text {
            let old =
                (std::mem::replace(&mut self.tree, tree), std::mem::replace(&mut self.text, text));
            if self.before.is_none() {
                self.before = Some(old);
                self.last_step = Some(HistoryStep { id: self.version, is_revisited: false });
            }
            self.version += 1;
        }
    }

    /// Closes the open step, so that the next edit starts another.
    pub fn seal(&mut self) {
        if let Some((_, before)) = self.before.take().filter(|before| before.1 != self.text) {
            self.redo.clear();
            self.undo.push_back((self.last_step.map_or(0, |step| step.id), before));
            let mut size: usize = self.undo.iter().map(|step| step.1.len()).sum();
            while size > HISTORY_SIZE {
                size -= self.undo.pop_front().map_or(0, |oldest| oldest.1.len());
            }
        }
    }

    /// Takes back all that the open step has done.
    pub fn abandon(&mut self) {
        if let Some(before) = self.before.take() {
            (self.tree, self.text) = before;
            self.version += 1;
        }
    }

    pub fn is_sealed(&self) -> bool {
        self.before.is_none()
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        self.seal();
        if let Some(step) = self.undo.pop_back() {
            let back = self.cross(step);
            self.redo.push(back);
        }
    }

    pub fn redo(&mut self) {
        self.seal();
        if let Some(step) = self.redo.pop() {
            let back = self.cross(step);
            self.undo.push_back(back);
        }
    }

    /// Goes through a step of the history, and returns the step that leads back.
    fn cross(&mut self, (id, text): (u64, String)) -> (u64, String) {
        self.last_step = Some(HistoryStep { id, is_revisited: true });
        (id, self.revisit(text))
    }

    /// Goes to a text from the history, and returns the one that it leaves.
    fn revisit(&mut self, text: String) -> String {
        self.tree = text.parse().expect("every text in the history was parsed or printed as TOML");
        self.version += 1;
        std::mem::replace(&mut self.text, text)
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn too_large() -> String {
    format!("the scene would be past the limit of {} MiB", MAX_FILE_SIZE >> 20)
}
