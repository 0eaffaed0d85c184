//! The files in `fixtures/formats` open and play. Neither they nor these snapshots may ever change.

use sinew_replay::Recording;
use sinew_scenes::import::Geometry;
use sinew_scenes::{Registry, Scene};

use crate::support::{Folder, assert_mentions, fixture};

/// Each is a scene, and a recording of it.
const NAMES: [&str; 9] = [
    "v1-2d",
    "v1-3d",
    "v2-removals",
    "v2-mechanisms",
    "v2-looks",
    "v2-character",
    "v2-tears",
    "v2-fluid",
    "v2-materials",
];

#[test]
fn every_kind_joint_force_and_command_is_in_a_frozen_scene() {
    let open = |name| Scene::open(fixture(&format!("formats/{name}.toml"))).unwrap();
    assert_has_the_whole_catalogue(&String::from_iter(
        NAMES.map(|name| open(name).text().to_owned()),
    ));
}

pub fn assert_has_the_whole_catalogue(text: &str) {
    let registry = Registry::standard();
    let kinds = registry.objects().chain(registry.forces()).map(|kind| ("kind", kind.name));
    let commands = registry.commands().map(|command| ("command", command.name));
    kinds
        .chain(registry.joints().map(|joint| ("kind", joint.name)))
        .chain(commands)
        .for_each(|(key, name)| assert_mentions(text, &[&format!("{key} = \"{name}\"")]));
}

#[test]
fn frozen_scenes_still_run_as_they_were_recorded() {
    for name in NAMES {
        let folder = Folder::with("");
        let scene = fixture(&format!("formats/{name}.toml"));
        let run = folder.command("run --audit --export out.npz").arg(scene).output().unwrap();
        let warnings = String::from_utf8_lossy(&run.stderr);
        assert!(
            run.status.success() && warnings.lines().all(|it| it.ends_with(" broke")),
            "{run:?}"
        );

        // Solvers may change, but what a file means may not: it is within 2 cm for a third of a second.
        let (shape, positions) = folder.array::<f64>("positions");
        let recording = Recording::open(fixture(&format!("formats/{name}.sinew"))).unwrap();
        let frames = recording.frames_around(20).unwrap();
        let then = &frames.iter().find(|frame| frame.tick == 20).unwrap().positions;
        let now = positions.chunks(shape[2] as usize).skip(20 * shape[1] as usize);
        for (particle, (then, now)) in then.iter().zip(now).enumerate() {
            let agree = |(then, now): (&f64, &f64)| {
                (then - now).abs() < 0.02 || (then.is_nan() && now.is_nan())
            };
            let is_near = then.0.iter().zip(now).all(agree);
            assert!(is_near, "particle {particle} of {name} was at {then:?}, and is at {now:?}");
        }
    }
}

#[test]
fn frozen_recordings_still_play_export_and_rebase() {
    for name in NAMES {
        let (folder, path) = (Folder::with(""), fixture(&format!("formats/{name}.sinew")));
        let recording = Recording::open(&path).unwrap();
        let last = recording.frames_around(36).unwrap().pop().unwrap();
        let existing = last.positions.iter().filter(|position| position.is_finite());
        let sum: f64 = existing.clone().flat_map(|position| position.0).sum();
        let (count, hash) = (existing.count(), recording.hash());
        insta::assert_snapshot!(
            name,
            format!(
                "tick {}: hash {hash:016x}, {count} positions, which add up to {sum:.4}",
                last.tick
            )
        );

        std::fs::copy(path, folder.path("old.sinew")).unwrap();
        folder.sinew("export old.sinew out.npz out.usda out.pvd out.csv out.svg --fps 5", 0);
        assert_eq!(folder.frame_ticks(), [0, 12, 24, 36]);
        assert_eq!(folder.sinew("rebase old.sinew new.sinew --json", 0).json()["particles"], count);
    }
}

/// It names a force that no program has, so it is always of other revisions.
fn with_a_plugins_run() -> Folder {
    let folder = Folder::with("");
    std::fs::copy(fixture("formats/v1-plugin.sinew"), folder.path("v1.sinew")).unwrap();
    folder
}

#[test]
fn every_input_of_the_first_format_still_decodes() {
    let recording = Recording::open(fixture("formats/v1-plugin.sinew")).unwrap();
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
            "Muscle {",
            "Bend {",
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
    assert_eq!((name.as_str(), counts), ("v1-flag.obj", [2, 7, 6, 1]));
    let info = with_a_plugins_run().sinew("info v1.sinew --json", 0).json();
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
fn a_run_of_other_revisions_plays_and_says_that_it_is_approximate() {
    let folder = with_a_plugins_run();
    assert_mentions(
        &folder.sinew("verify v1.sinew", 125).err,
        &["cannot be judged", "force breeze"],
    );
    assert_mentions(&folder.sinew("rebase v1.sinew new.sinew", 2).err, &["unknown kind `breeze`"]);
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
