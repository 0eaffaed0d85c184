//! Bad usage and bad input: exit status 2, the cause in the message, and no file touched.

use std::fs;

use crate::support::{Folder, ROPE, assert_mentions};

/// Runs with two good exports besides `flags`, and for so long that a late refusal would hang.
#[track_caller]
fn assert_refused(folder: &Folder, flags: &str, words: &[&str]) {
    fs::write(folder.path("keep.npz"), "earlier result").unwrap();
    let before = folder.files();
    let endless = if flags.contains("--duration") { "" } else { "--duration 1e9" };
    let line =
        format!("run scene.toml --json --export keep.npz --export new.png {endless} {flags}");
    let printed = folder.sinew(&line, 2);
    assert!(printed.err.starts_with("error: "), "{}", printed.err);
    assert_mentions(&printed.err, words);
    assert_eq!(printed.out, "");
    assert_eq!(folder.files(), before);
    assert_eq!(fs::read_to_string(folder.path("keep.npz")).unwrap(), "earlier result");
}

#[test]
fn bad_flag_values_are_refused() {
    let folder = Folder::with(ROPE);
    let cases = [
        ("--duration", vec!["nan", "inf", "-inf", "-1", "soon"]),
        ("--fps", vec!["nan", "inf", "0", "-30"]),
        ("--threads", vec!["0", "-1", "1.5", "100000"]),
    ];
    for (flag, values) in cases {
        for value in values {
            assert_refused(&folder, &format!("{flag} {value}"), &[flag, value]);
        }
    }
    assert_refused(&folder, "--duration 1e300", &["1e300", "limit"]);
    assert_refused(&folder, "--exprot out.npz", &["--exprot", "--export"]);
}

#[test]
fn bad_overrides_are_refused() {
    let folder = Folder::with(ROPE);
    assert_refused(&folder, "--backend magic", &["magic", "projection"]);
    assert_refused(&folder, "--set object.rop.segments=5", &["rop"]);
    assert_refused(&folder, "--set segments", &["segments"]);
}

#[test]
fn a_bad_scene_is_refused_by_run_and_by_check() {
    let folder = Folder::with(&ROPE.replace("density", "densty"));
    let words = ["scene.toml:9", "densty", "density"];
    assert_refused(&folder, "", &words);
    assert_mentions(&folder.sinew("check scene.toml", 2).err, &words);
    assert_mentions(&folder.sinew("run missing.toml", 2).err, &["missing.toml"]);
}

#[test]
fn exports_that_cannot_be_written_are_refused_before_the_run() {
    let folder = Folder::with(ROPE);
    fs::create_dir(folder.path("folder.png")).unwrap();
    fs::write(folder.path("locked.png"), "").unwrap();
    let mut permissions = fs::metadata(folder.path("locked.png")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("locked.png"), permissions).unwrap();

    assert_refused(&folder, "--export out.mp4", &["out.mp4", ".npz", ".png"]);
    assert_refused(&folder, "--export out", &[".npz", ".png"]);
    assert_refused(&folder, "--export nowhere/out.png", &["no folder nowhere"]);
    assert_refused(&folder, "--export scene.toml/out.png", &["scene.toml/out.png"]);
    assert_refused(&folder, "--export folder.png", &["folder.png", "not an ordinary file"]);
    assert_refused(&folder, "--export locked.png", &["locked.png", "read-only"]);
    assert_refused(&folder, &format!("--export {}.png", "long".repeat(100)), &["longlong"]);
}

#[test]
fn the_same_export_twice_is_refused_however_it_is_spelt() {
    let folder = Folder::with(ROPE);
    fs::create_dir(folder.path("sub")).unwrap();
    for again in ["keep.npz", "./new.png", "sub/../keep.npz"] {
        assert_refused(&folder, &format!("--export {again}"), &[again, "twice"]);
    }
}

#[test]
fn no_command_is_bad_usage() {
    assert_mentions(&Folder::with(ROPE).sinew("", 2).err, &["Usage:"]);
}
