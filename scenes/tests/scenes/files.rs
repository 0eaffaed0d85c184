//! Opening scenes: from files however they were saved, and by built-in name.

use std::path::Path;

use sinew_core::Executor;
use sinew_scenes::limits::MAX_FILE_SIZE;
use sinew_scenes::{Registry, Scene, SceneError, Simulation, builtin_scenes};

use crate::{ROPE, assert_blames, run, start, utf16};

fn open(name_or_path: impl AsRef<Path>) -> Result<Simulation, SceneError> {
    Scene::open(name_or_path)?.start(&Registry::standard(), Executor::serial())
}

fn open_saved(bytes: impl AsRef<[u8]>) -> Result<Simulation, SceneError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my scène.toml");
    std::fs::write(&path, bytes).unwrap();
    open(path)
}

#[test]
fn byte_order_mark_and_line_endings_change_nothing() {
    let windows = format!("\u{feff}{}", ROPE.replace('\n', "\r\n"));
    for text in [&windows, ROPE.trim_end()] {
        assert_eq!(open_saved(text).unwrap().hash(), start(ROPE).hash());
    }
    assert_blames(
        &open_saved(windows.replace("density", "densty")).unwrap_err(),
        Some(13),
        &["13:1"],
    );
}

#[test]
fn other_encodings_are_refused_at_the_first_bad_byte() {
    assert_blames(&open_saved(b"dimension = 2\n# Gr\xf6\xdfe\n").unwrap_err(), Some(2), &["UTF-8"]);
}

#[test]
fn utf16_is_read_by_its_byte_order_mark() {
    for bytes in utf16(&format!("# Größe\n{ROPE}")) {
        assert_eq!(open_saved(bytes).unwrap().hash(), start(ROPE).hash());
    }
}

#[test]
fn oversized_file_is_refused() {
    assert_blames(&open_saved(vec![b'#'; MAX_FILE_SIZE + 1]).unwrap_err(), None, &["limit"]);
}

#[test]
fn missing_file_suggests_the_nearest_built_in() {
    assert_blames(
        &open("spagetti-factory").unwrap_err(),
        None,
        &["did you mean `spaghetti-factory`"],
    );
    assert_blames(&open("nowhere/x.toml").unwrap_err(), None, &["nowhere/x.toml", "`rope-drop`"]);
    assert_blames(&open(env!("CARGO_MANIFEST_DIR")).unwrap_err(), None, &["cannot read"]);
}

#[test]
fn every_built_in_scene_runs_without_a_hold() {
    for builtin in builtin_scenes() {
        let mut simulation = open(builtin.name).unwrap();
        assert_eq!(run(&mut simulation, 120), 0, "{}", builtin.name);
    }
}

#[test]
fn every_file_in_the_builtin_folder_is_listed() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/builtin")).unwrap();
    assert_eq!(folder.count(), builtin_scenes().len());
}
