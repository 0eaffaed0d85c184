//! Reads a scene or a recording, whichever a path holds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinew_replay::{Recording, RecordingError};
use sinew_scenes::Scene;

use crate::document::Document;
use crate::run::Engine;
use crate::run::{RecordedRun, RecordingBuffer};

pub struct Loaded {
    pub document: Document,
    /// The run that was recorded from it, and the file of that.
    pub run: Option<(RecordedRun, PathBuf)>,
    pub warning: Option<String>,
}

impl From<Document> for Loaded {
    fn from(document: Document) -> Self {
        Self { document, run: None, warning: None }
    }
}

/// A scene with nothing in it but the ground.
pub fn blank(dimension: usize) -> Result<Loaded, String> {
    let z = if dimension == 3 { ", 0" } else { "" };
    let ground = format!(
        "kind = \"plane\"\nname = \"ground\"\npoint = [0, 0{z}]\nnormal = [0, 1{z}]\nfriction = 0.6"
    );
    Document::new("untitled", &format!("dimension = {dimension}\n\n[[object]]\n{ground}\n"))
        .map(Loaded::from)
}

pub fn load(path: &Path, engine: &Arc<Engine>) -> Result<Loaded, String> {
    let is_named_so =
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sinew"));
    match Recording::open(path) {
        Err(RecordingError::NotARecording | RecordingError::Io(_)) if !is_named_so => {
            Document::open(path).map(Loaded::from)
        }
        opened => opened
            .map_err(|error| error.to_string())
            .and_then(|recording| recorded(path, &recording, engine))
            .map_err(|cause| format!("Cannot open {}: {cause}", path.display())),
    }
}

/// Takes a copy of the recording, so that the run can be continued and saved over its own file.
fn recorded(path: &Path, recording: &Recording, engine: &Arc<Engine>) -> Result<Loaded, String> {
    let copy = || {
        let buffer = RecordingBuffer::new(engine.memory, &engine.folder);
        recording.write(buffer.clone())?;
        Ok((Recording::read(buffer.clone())?, buffer, recording.scene()?))
    };
    let (copy, buffer, recorded) = copy().map_err(|error: RecordingError| error.to_string())?;
    let (text, imports) = (recorded.flattened(), recorded.imports());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let scene = Scene::parse(&name, &text).map_err(|error| error.to_string())?;
    let scene = scene.with_imports(imports.clone());
    let cut = format!(
        "{name} was cut short; it is read up to the cut, after {} ticks",
        recording.ticks()
    );
    Ok(Loaded {
        document: Document::new(&name, &text)?.with_imports(imports),
        run: Some((RecordedRun::of(buffer, copy, scene, engine, engine.memory), path.to_owned())),
        warning: (!recording.is_whole()).then_some(cut),
    })
}
