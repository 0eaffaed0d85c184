//! The recordings in `fixtures`: they repeat bit for bit, and the oldest still opens.
//!
//! `SINEW_PROGRAM` names another build of `sinew` to verify them with.

use std::path::{Path, PathBuf};
use std::process::Command;

use sinew_replay::{Fingerprint, Recording};
use sinew_scenes::Registry;
use sinew_scenes::import::Geometry;

use crate::support::{Folder, assert_mentions};

const NAMES: [&str; 6] = [
    "projection-2d",
    "implicit-cg-2d",
    "impulse-2d",
    "projection-3d",
    "implicit-cg-3d",
    "impulse-3d",
];

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(path)
}

fn recording(name: &str) -> PathBuf {
    fixture(&format!("recordings/{name}.sinew"))
}

/// The program, which runs `under` another if that is not empty.
fn program(under: &[&str]) -> Command {
    let program = std::env::var("SINEW_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_sinew").to_owned());
    let line = [under, &[&program]].concat();
    let mut command = Command::new(line[0]);
    command.args(&line[1..]);
    command
}

fn verify(under: &[&str], name: &str, flags: &str) {
    let mut line = program(under);
    let output = line.arg("verify").args(flags.split(' ')).arg(recording(name)).output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(
        output.status.success() && out.contains("the same bits up to tick 36"),
        "{line:?}\n{out}{err}"
    );
}

#[test]
fn each_fixture_comes_out_as_its_snapshot_says() {
    for name in NAMES {
        let recording = Recording::open(recording(name)).unwrap();
        let fingerprint = Fingerprint::of_recording(&recording, &Registry::standard()).unwrap();
        insta::assert_snapshot!(name, fingerprint);
        assert_eq!(fingerprint.hash(), recording.hash(), "{name} needs `sinew rebase`");
    }
}

#[test]
fn fixtures_verify_on_one_thread_and_on_three() {
    for name in NAMES {
        verify(&[], name, "--threads 1");
        verify(&[], name, "--threads 3");
    }
}

#[test]
fn fixtures_verify_from_each_keyframe() {
    for name in NAMES {
        let keyframes = Vec::from_iter(Recording::open(recording(name)).unwrap().keyframes());
        assert!(keyframes.len() >= 4);
        keyframes[1..].iter().for_each(|tick| verify(&[], name, &format!("--from-tick {tick}")));
    }
}

#[test]
#[ignore = "needs qemu-x86_64"]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn cpus_with_narrower_vectors_give_the_same_bits() {
    let hash = |under: &[&str], scene: &str| {
        let flags = ["--duration", "0.4", "--threads", "1", "--json"];
        let output = program(under).arg("run").arg(fixture(scene)).args(flags).output().unwrap();
        let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(summary["least_gap"].is_number(), "nothing touched in {scene}");
        summary["hash"].clone()
    };
    // SSE2, SSE4.2 and AVX2 with FMA.
    for cpu in ["core2duo", "Nehalem", "Haswell"] {
        let under = ["qemu-x86_64", "-cpu", cpu];
        NAMES.iter().for_each(|name| verify(&under, name, "--threads 1"));
        for scene in ["scenes/laundry.toml", "scenes/rope-heap.toml"] {
            assert_eq!(hash(&under, scene), hash(&[], scene), "{scene} on {cpu}");
        }
    }
}

/// It names a force that no program has, so it is always of other revisions.
fn with_first_format() -> Folder {
    let folder = Folder::with("");
    std::fs::copy(fixture("formats/v1.sinew"), folder.path("v1.sinew")).unwrap();
    folder
}

#[test]
fn the_first_format_still_decodes() {
    let recording = Recording::open(fixture("formats/v1.sinew")).unwrap();
    let inputs = String::from_iter(
        (1..=recording.ticks())
            .flat_map(|tick| recording.inputs(tick))
            .map(|input| format!("{input:?}\n")),
    );
    assert_mentions(
        &inputs,
        &[
            "Set(\"solver.backend=impulse\")",
            "Spawn",
            "Hinge {",
            "Solid {",
            "Drive",
            "Grab",
            "Release",
            "Push",
            "SetRestLength",
            "Steer",
            "SetGravity",
        ],
    );
    let files = recording.scene().unwrap().imports().files();
    let [(name, Geometry::Mesh(mesh))] = &files[..] else { panic!("it imports one mesh") };
    let counts = [mesh.faces.len(), mesh.uvs.len(), mesh.colours.len(), mesh.segments.len()];
    assert_eq!((name.as_str(), counts), ("flag.obj", [2, 7, 6, 1]));
    let info = with_first_format().sinew("info v1.sinew --json", 0).json();
    let keys = [
        "format",
        "scene",
        "dimension",
        "rate",
        "ticks",
        "hash",
        "particles",
        "inputs",
        "keyframes",
        "frames",
        "revisions",
        "whole",
    ];
    insta::assert_snapshot!(String::from_iter(keys.map(|key| format!("{key}: {}\n", info[key]))));
}

#[test]
fn the_first_format_still_plays_and_says_that_it_is_approximate() {
    let folder = with_first_format();
    assert_mentions(
        &folder.sinew("verify v1.sinew", 125).err,
        &["cannot be judged", "force breeze"],
    );
    assert_mentions(&folder.sinew("info v1.sinew", 0).out, &["plays from its view frames"]);
    assert_mentions(
        &folder.sinew("export v1.sinew out.npz out.png", 0).err,
        &["view frames", "approximate"],
    );
    assert_eq!(folder.frame_ticks(), Vec::from_iter((0..=36).step_by(2)));
    let ((shape, positions), triangles) =
        (folder.array::<f64>("positions"), folder.array::<i64>("triangles").0);
    let sum: f64 = positions.iter().filter(|x| x.is_finite()).sum();
    insta::assert_snapshot!(format!(
        "positions: {shape:?}, which add up to {sum:.4}\ntriangles: {triangles:?}"
    ));
    folder.sinew("export v1.sinew out.npz out.usda out.csv --fps 10", 0);
    assert_mentions(&folder.text("out.usda"), &["def Mesh \"flag_surface\"", "endTimeCode = 6\n"]);
    assert_eq!(folder.text("out.csv").lines().count(), 1 + 7);
    assert_eq!(folder.frame_ticks(), [0, 6, 12, 18, 24, 30, 36]);
}

#[test]
fn rebase_runs_a_recordings_inputs_again() {
    let folder = Folder::with("");
    std::fs::copy(recording("impulse-2d"), folder.path("old.sinew")).unwrap();
    folder.sinew("rebase old.sinew new.sinew", 0);
    folder.sinew("rebase new.sinew new.sinew --keyframe-interval 0.1", 0);
    folder.sinew("diff old.sinew new.sinew", 0);
    let [old, new] =
        ["old", "new"].map(|name| folder.sinew(&format!("info {name}.sinew --json"), 0).json());
    assert!(old["inputs"] == new["inputs"] && old["keyframes"] != new["keyframes"]);
    assert_mentions(
        &with_first_format().sinew("rebase v1.sinew new.sinew", 2).err,
        &["unknown kind `breeze`"],
    );
}
