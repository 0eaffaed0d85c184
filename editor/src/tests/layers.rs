//! The order of the modules, read from their source.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 7] = ["platform", "document", "run", "viewport", "tools", "session", "ui"];

/// Each file in or under a folder of the source, with its text.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let (mut found, mut waiting) =
        (Vec::new(), vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder)]);
    while let Some(path) = waiting.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => found.push((path.clone(), fs::read_to_string(path).unwrap())),
        }
    }
    found
}

#[test]
fn no_module_uses_one_above_it() {
    for (level, layer) in LAYERS.into_iter().enumerate() {
        for (path, text) in sources(layer) {
            // Any other way out of a module would hide from this test.
            let is_root = path.ends_with(Path::new(layer).join("mod.rs"));
            assert!(!text.contains(if is_root { "super::" } else { "super::super::" }), "{path:?}");
            for rest in text.split("crate::").skip(1) {
                let used = rest.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                assert!(LAYERS[..=level].contains(&used), "{path:?} uses `crate::{used}`");
            }
        }
    }
}

#[test]
fn no_panel_can_change_the_session() {
    for (path, text) in sources("ui/panels") {
        assert!(!text.contains("&mut Session"), "{path:?} should return a request");
    }
}
