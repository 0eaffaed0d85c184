//! How a scene finds its files and holds on to them, and what it does with damaged ones.

use std::fs;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use sinew_core::Executor;
use sinew_scenes::import::Imports;
use sinew_scenes::limits::MAX_SVG_SIZE;
use sinew_scenes::{Registry, Scene, SceneError, Simulation};
use tempfile::TempDir;

use crate::{assert_blames, spatial, utf16};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";

/// A weightless scene of one object called "it", whose `file` is on line 6 and `keys` on line 7.
pub fn scene_of(name: &str, keys: &str) -> String {
    let (kind, dimension) = if name.contains(".svg") { ("drawing", 2) } else { ("mesh", 3) };
    let gravity = vec![0; dimension];
    format!(
        "dimension = {dimension}\ngravity = {gravity:?}\n[[object]]\nkind = '{kind}'\n\
         name = 'it'\nfile = '{name}'\n{keys}\n"
    )
}

fn begin(scene: &Scene) -> Result<Simulation, SceneError> {
    scene.start(&Registry::standard(), Executor::serial())
}

/// Starts a scene that imports a file with these contents.
pub fn import(
    name: &str,
    contents: impl AsRef<[u8]>,
    keys: &str,
) -> Result<Simulation, SceneError> {
    among(&[(name, contents.as_ref())], &scene_of(name, keys))
}

/// Starts the scene with this `text`, beside some files.
pub fn among(files: &[(&str, &[u8])], text: &str) -> Result<Simulation, SceneError> {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    begin(&Scene::parse("test.toml", text)?.with_imports(Imports::in_folder(folder.path())))
}

/// A scene file that imports a triangle from a folder beside it.
fn on_disk() -> (TempDir, Scene) {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("parts")).unwrap();
    fs::write(folder.path().join("parts/a.obj"), TRIANGLE).unwrap();
    fs::write(folder.path().join("test.toml"), scene_of("parts/a.obj", "role = 'fixed'")).unwrap();
    let scene = Scene::open(folder.path().join("test.toml")).unwrap();
    (folder, scene)
}

fn triangles(simulation: &Simulation) -> usize {
    spatial(simulation).model().triangles.len()
}

#[test]
fn a_file_is_read_once_until_the_imports_are_refreshed() {
    let (folder, scene) = on_disk();
    let mut simulation = begin(&scene.clone()).unwrap();
    assert!(!scene.imports().is_outdated());
    fs::write(folder.path().join("parts/a.obj"), SQUARE).unwrap();
    simulation.change("object.it.friction=0.9").unwrap();
    assert_eq!(triangles(&begin(&scene).unwrap()), 1);

    assert!(scene.imports().is_outdated());
    let refreshed = scene.imports().refreshed(folder.path());
    assert_eq!(triangles(&begin(&scene.with_imports(refreshed)).unwrap()), 2);
}

#[test]
fn a_run_keeps_the_files_that_it_started_with_and_takes_no_other() {
    let (folder, mut scene) = on_disk();
    fs::write(folder.path().join("b.obj"), TRIANGLE).unwrap();
    begin(&scene).unwrap();
    scene.set("object.it.file='b.obj'").unwrap();
    let mut simulation = begin(&scene).unwrap();
    let files = simulation.scene().imports().files();
    assert_eq!(Vec::from_iter(files.iter().map(|(path, _)| path)), ["b.obj"]);
    let error = simulation.change("object.it.file='parts/a.obj'").unwrap_err();
    assert_blames(&error, None, &["only the files that it started with"]);
}

#[test]
fn a_missing_file_is_reported_with_where_it_was_looked_for() {
    let (folder, scene) = on_disk();
    let path = folder.path().join("parts/a.obj");
    fs::remove_file(&path).unwrap();
    let words = ["cannot read `parts/a.obj`", path.to_str().unwrap()];
    assert_blames(&begin(&scene).unwrap_err(), Some(6), &words);
    fs::create_dir(&path).unwrap();
    let scene = scene.clone().with_imports(scene.imports().refreshed(folder.path()));
    assert_blames(&begin(&scene).unwrap_err(), Some(6), &["not an ordinary file"]);
}

#[test]
fn imports_know_their_files_by_place_and_by_shape() {
    let (folder, scene) = on_disk();
    let run = begin(&scene).unwrap();
    assert_eq!(scene.imports().paths(), [folder.path().join("parts/a.obj")]);
    let stored = Imports::stored(run.scene().imports().files()).unwrap();
    assert!(stored.paths().is_empty());
    let copy = folder.path().join("copy");
    assert!(!stored.holds(&copy));
    for (text, is_held) in [(TRIANGLE, true), (SQUARE, false), ("<svg/>", false)] {
        fs::write(&copy, text).unwrap();
        assert_eq!(stored.holds(&copy), is_held, "{text}");
    }
}

#[test]
fn imports_that_have_no_groups_still_know_their_file() {
    let (folder, text) = (TempDir::new().unwrap(), "<svg><circle id='a' r='1'/></svg>");
    let run = import("a.svg", text.replace("id='a'", ""), "").unwrap();
    fs::write(folder.path().join("a.svg"), text).unwrap();
    assert!(run.scene().imports().holds(&folder.path().join("a.svg")));
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn encoding_and_compression_change_nothing() {
    let drawing = |encoding| {
        format!("<?xml version='1.0' encoding='{encoding}'?><svg id='é'><circle r='1'/></svg>")
    };
    let hash = |name, bytes: &[u8]| import(name, bytes, "").unwrap().hash();
    let expected = hash("a.svg", drawing("UTF-8").as_bytes());
    let latin = Vec::from_iter(drawing("ISO-8859-1").chars().map(|letter| letter as u8));
    for bytes in utf16(&drawing("UTF-16")).into_iter().chain([latin]) {
        assert_eq!([hash("a.svg", &bytes), hash("a.svgz", &gzip(&bytes))], [expected; 2]);
    }
    for bytes in utf16(SQUARE) {
        assert_eq!(hash("a.obj", &bytes), hash("a.obj", SQUARE.as_bytes()));
        let error = import("a.obj", &bytes[2..], "").unwrap_err();
        assert_blames(&error, Some(6), &["UTF-16 with no byte order mark"]);
    }
}

#[test]
fn a_compressed_file_that_is_huge_or_cut_short_is_refused() {
    let mebibyte = gzip(&vec![b' '; 1 << 20]);
    let bomb = mebibyte.repeat(10 * (MAX_SVG_SIZE >> 20));
    assert_blames(&import("a.svgz", bomb, "").unwrap_err(), Some(6), &["limit of 32 MiB"]);
    let error = import("a.svgz", &mebibyte[..99], "").unwrap_err();
    assert_blames(&error, Some(6), &["cannot read `a.svgz`"]);
}

#[test]
fn a_role_is_one_of_its_words_and_decides_the_common_keys() {
    let error = import("a.obj", TRIANGLE, "role = 'fixd'").unwrap_err();
    assert_blames(&error, Some(7), &["unknown role `fixd`", "did you mean `fixed`?"]);
    let error = import("a.obj", TRIANGLE, "pins = [0]\nrole = 'fixed'").unwrap_err();
    assert_blames(&error, Some(7), &["`pins` has no meaning"]);

    let motion = "role = 'fixed'\nmotion = [{ at = 0 }, { at = 0.1, offset = [0, 2, 0] }]";
    let mut simulation = import("a.obj", TRIANGLE, motion).unwrap();
    crate::run(&mut simulation, 10);
    let world = spatial(&simulation);
    assert_eq!(world.model().surfaces[0].radius, 0.0);
    crate::assert_close(&world.state().positions[2].0, &[0.0, 3.0, 0.0], 1e-9);
}

#[test]
fn files_that_are_cut_short_or_have_a_byte_changed_never_panic() {
    let mesh = "v 0 0 0 1 0 0\nv 2 0 0\nv 2 2 1\nv 1 1 0\nv 0 2 0\nv 1 0 0\nv 5 5 5\nvt 1 1\n\
                f 1/1 2/1 3/1 \\\n4/1 5/1 4\nf 1 6 2\nf -2 -6 3 5\nl 3 7 4 # é\n";
    let drawing = "<svg viewBox='0 0 9 9'><g id='a' transform='scale(2 1)'>\
                   <path d='M1 1C9 1 0 5 5 1a1 2 0 1 1 2 0zl1 1q1 1 2 0'/></g><use href='#a' y='9'/></svg>";
    for (name, text) in [("a.obj", mesh), ("a.svg", drawing)] {
        let (mut started, mut refused) = (0, 0);
        for at in 0..text.len() {
            let changed = b"09-e \n\xff"
                .map(|byte| [&text.as_bytes()[..at], &[byte], &text.as_bytes()[at + 1..]].concat());
            for bytes in changed.iter().map(Vec::as_slice).chain([&text.as_bytes()[..at]]) {
                match import(name, bytes, "role = 'fixed'") {
                    Ok(_) => started += 1,
                    Err(error) => {
                        assert_blames(&error, Some(6), &[name]);
                        refused += 1;
                    }
                }
            }
        }
        assert!(started > 50 && refused > 50, "{name}: {started} started, {refused} refused");
    }
}
