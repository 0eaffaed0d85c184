//! A scene's text, and after each zero byte an override.
#![no_main]

use sinew_scenes::Scene;
use sinew_scenes::import::Imports;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.split('\0');
    if let Ok(mut scene) = Scene::parse("fuzz", parts.next().unwrap()) {
        parts.for_each(|assignment| drop(scene.set(assignment)));
        // With no files, so that a made-up path opens nothing.
        sinew_fuzz::load(&scene.with_imports(Imports::stored([]).unwrap()));
    }
});
