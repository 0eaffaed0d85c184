//! The recordings in `fixtures/recordings` repeat bit for bit.
//!
//! `SINEW_PROGRAM` names another build of `sinew` to verify them with.

use std::path::PathBuf;
use std::process::Command;

use sinew_replay::{Fingerprint, Recording};
use sinew_scenes::Registry;

use crate::formats::assert_has_the_whole_catalogue;
use crate::support::{Folder, fixture};

const NAMES: [&str; 16] = [
    "projection-2d",
    "implicit-cg-2d",
    "impulse-2d",
    "projection-3d",
    "implicit-cg-3d",
    "impulse-3d",
    "v1-2d",
    "v1-3d",
    "v2-character",
    "v2-fluid",
    "v2-looks",
    "v2-materials",
    "v2-mechanisms",
    "v2-removals",
    "v2-tears",
    "stirred-2d",
];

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
fn every_kind_joint_force_and_command_is_in_a_fixture() {
    let scene = |name| Recording::open(recording(name)).unwrap().scene().unwrap().text().to_owned();
    assert_has_the_whole_catalogue(&String::from_iter(NAMES.map(scene)));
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
        assert!(keyframes.len() >= 3);
        keyframes[1..].iter().for_each(|tick| verify(&[], name, &format!("--from-tick {tick}")));
    }
}

#[test]
#[ignore = "needs qemu-x86_64, and SINEW_EVERY_CPU=1"]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn cpus_with_narrower_vectors_give_the_same_bits() {
    let has_every_kernel = sinew_core::lanes::EVERY_CPU || std::env::var("SINEW_PROGRAM").is_ok();
    assert!(has_every_kernel, "build with SINEW_EVERY_CPU=1, or every CPU runs the same kernels");
    let hash = |under: &[&str], scene: &str| {
        let flags = ["--duration", "0.4", "--threads", "1", "--json"];
        let output = program(under).arg("run").arg(fixture(scene)).args(flags).output().unwrap();
        let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(summary["least_gap"].is_number(), "nothing touched in {scene}");
        summary["hash"].clone()
    };
    let check = |cpu: &str| {
        let under = ["qemu-x86_64", "-cpu", cpu];
        NAMES.iter().for_each(|name| verify(&under, name, "--threads 1"));
        for scene in ["scenes/laundry.toml", "scenes/rope-heap.toml"] {
            assert_eq!(hash(&under, scene), hash(&[], scene), "{scene} on {cpu}");
        }
    };
    std::thread::scope(|scope| {
        // SSE2, SSE4.2 and AVX2 with FMA.
        for cpu in ["core2duo", "Nehalem", "Haswell"] {
            scope.spawn(move || check(cpu));
        }
    });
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
}
