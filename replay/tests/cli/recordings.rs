//! Recording a run, and the commands that read what was recorded.

use std::fs;

use crate::support::{Folder, NOZZLE, ROPE, assert_mentions};

#[test]
fn a_recording_needs_no_other_file_and_verifies_from_any_tick() {
    let folder = Folder::with(NOZZLE);
    let run = folder.run(
        "--record run.sinew --keyframe-interval 0.5 --view-fps 10 --set object.emitter-1.count=3",
    );
    fs::remove_file(folder.path("scene.toml")).unwrap();
    let info = folder.sinew("info run.sinew --json", 0).json();
    assert_eq!(
        [&info["ticks"], &info["hash"], &info["particles"]],
        [&run["ticks"], &run["hash"], &run["particles"]]
    );
    assert_eq!((&info["keyframes"], &info["frames"]), (&[0, 30, 60, 90, 120].into(), &21.into()));
    assert_mentions(
        &folder.sinew("info run.sinew", 0).out,
        &["scene.toml: 2D", "120 ticks", "backend projection"],
    );
    for flags in ["", "--from-tick 47 --threads 3", "--from-tick 120"] {
        let printed = folder.sinew(&format!("verify run.sinew --json {flags}"), 0);
        assert_eq!((&printed.json()["hash"], printed.err.as_str()), (&run["hash"], ""));
    }
    assert_mentions(&folder.sinew("verify run.sinew --from-tick 121", 2).err, &["its last is 120"]);
}

#[test]
fn an_export_of_a_recording_is_the_run() {
    let folder = Folder::with(NOZZLE);
    folder.run("--record run.sinew --export live.npz --export live.png --fps 25");
    assert_eq!(folder.sinew("export run.sinew again.npz --fps 25", 0).err, "");
    folder.sinew("export run.sinew again.png", 0);
    for kind in ["npz", "png"] {
        let [live, again] =
            ["live", "again"].map(|name| fs::read(folder.path(&format!("{name}.{kind}"))).unwrap());
        assert!(live == again, "the .{kind} differs");
    }
}

#[test]
fn diff_names_the_tick_object_particle_field_and_size() {
    let push = "[[input]]\nat = 0.2\ncommand = 'push'\nobject = 'rope'\nvalue = [0, 1e-6]\n";
    let folder = Folder::with(&format!("{ROPE}{push}"));
    folder.run("--record a.sinew");
    folder.run("--record b.sinew --set input[0].value=[0,2e-6]");
    folder.run("--record short.sinew --duration 0.3");
    assert_mentions(&folder.sinew("diff a.sinew a.sinew", 0).out, &["the same bits up to tick 30"]);
    let found = folder.sinew("diff a.sinew b.sinew --json", 1).json();
    assert_eq!([&found["tick"], &found["measured_at"]], [13, 13]);
    assert_eq!([&found["object"], &found["field"]], ["rope", "positions"]);
    assert!(found["particle"].is_u64() && found["size"].as_f64() < Some(1e-5), "{found}");
    assert_mentions(
        &folder.sinew("diff a.sinew b.sinew", 1).out,
        &["tick 13", "\"rope\"", "particle", "size"],
    );
    assert_mentions(&folder.sinew("diff a.sinew short.sinew", 1).out, &["ends after tick 18"]);
}

#[test]
fn a_run_continues_from_a_recording_as_if_it_had_never_stopped() {
    let folder = Folder::with(NOZZLE);
    let whole = folder.run("--record whole.sinew");
    folder.run("--record part.sinew --duration 0.9");
    let rest = folder.sinew("run part.sinew --record part.sinew --json", 0).json();
    assert_eq!(rest["hash"], whole["hash"]);
    folder.sinew("diff part.sinew whole.sinew", 0);

    let line = "run whole.sinew --from-tick 50 --duration 0.5 --backend impulse --record other.sinew --json";
    let other = folder.sinew(line, 0).json();
    assert_eq!((&other["ticks"], &other["backend"]), (&80.into(), &"impulse".into()));
    assert_eq!(folder.sinew("diff whole.sinew other.sinew --json", 1).json()["tick"], 51);
    folder.sinew("verify other.sinew", 0);
    let refused =
        folder.sinew("run whole.sinew --set object.wall-1.radius=0.001 --record bad.sinew", 2);
    assert_mentions(&refused.err, &["\"wall-1\" cannot change"]);
    assert_eq!(folder.files(), ["other.sinew", "part.sinew", "scene.toml", "whole.sinew"]);
}

#[test]
fn a_run_that_blows_up_is_recorded_up_to_the_tick_that_did() {
    let folder = Folder::with(&format!("{ROPE}[[force]]\nkind = 'constant'\nvalue = [1e12, 0]\n"));
    let run = folder
        .sinew("run scene.toml --record run.sinew --json --set object.rope.pins=[]", 3)
        .json();
    let verified = folder.sinew("verify run.sinew --json", 0).json();
    assert_eq!([&verified["ticks"], &verified["hash"]], [&run["ticks"], &run["hash"]]);
}

#[test]
fn files_that_are_not_whole_recordings_are_told_apart() {
    let folder = Folder::with(NOZZLE);
    folder.run("--record run.sinew");
    let whole = fs::read(folder.path("run.sinew")).unwrap();
    let changed = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let middle = whole.len() / 2;
    for (bytes, words) in [
        (NOZZLE.into(), "not a Sinew recording"),
        (Vec::new(), "not a Sinew recording"),
        (changed(10, 99), "format version 99"),
        ([&whole[..6], &whole[7..]].concat(), "copied as text"),
        (changed(middle, !whole[middle]), "damaged at byte"),
        (whole[..40].to_vec(), "cut short before"),
    ] {
        fs::write(folder.path("bad.sinew"), bytes).unwrap();
        for line in [
            "info bad.sinew",
            "verify bad.sinew",
            "diff run.sinew bad.sinew",
            "export bad.sinew x.npz",
            "rebase bad.sinew x.sinew",
        ] {
            assert_mentions(&folder.sinew(line, 2).err, &["bad.sinew", words]);
        }
    }
    assert_eq!(folder.files(), ["bad.sinew", "run.sinew", "scene.toml"]);
    let several = folder.sinew("verify bad.sinew run.sinew --json", 2).json();
    assert_eq!(
        [0, 1].map(|i| several["recordings"][i]["status"].as_str().unwrap()),
        ["error", "same"]
    );

    fs::write(folder.path("cut.sinew"), &whole[..whole.len() * 3 / 4]).unwrap();
    let cut = folder.sinew("verify cut.sinew --json", 0);
    assert_mentions(&cut.err, &["warning", "cut short"]);
    assert!((60..=120).contains(&cut.json()["ticks"].as_u64().unwrap()));
}

#[test]
fn a_recording_never_lands_on_the_scene_or_an_export() {
    let folder = Folder::with(ROPE);
    for flags in
        ["--record scene.toml", "--record out.npz --export out.npz", "--record nowhere/run.sinew"]
    {
        assert_mentions(
            &folder.sinew(&format!("run scene.toml {flags}"), 2).err,
            &["cannot record to"],
        );
    }
    assert_eq!(fs::read_to_string(folder.path("scene.toml")).unwrap(), ROPE);
    assert_eq!(folder.files(), ["scene.toml"]);
}

#[test]
fn a_killed_run_keeps_what_it_had_and_spares_an_older_file() {
    let folder = Folder::with(NOZZLE);
    for expected in ["run.sinew", "run.partial-"] {
        let older = fs::read(folder.path("run.sinew")).ok();
        let mut child =
            folder.command("run scene.toml --duration 1e9 --record run.sinew").spawn().unwrap();
        let name = folder.await_file(&mut child, expected, 20_000);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(
            folder.sinew(&format!("verify {name} --json"), 0).json()["ticks"].as_u64() >= Some(60)
        );
        assert!(older.is_none_or(|older| older == fs::read(folder.path("run.sinew")).unwrap()));
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_and_leaves_an_older_recording_whole() {
    let folder = Folder::with(NOZZLE);
    folder.run("--duration 0 --record old.sinew");
    let older = fs::read(folder.path("old.sinew")).unwrap();
    for name in ["old.sinew", "new.sinew"] {
        let output =
            folder.on_a_small_disk(40, &format!("run scene.toml --duration 1e9 --record {name}"));
        assert_mentions(&output, &["error: cannot record to", name]);
    }
    assert_eq!(fs::read(folder.path("old.sinew")).unwrap(), older);
    assert_eq!(folder.files(), ["new.sinew", "old.sinew", "scene.toml"]);
    assert_mentions(&folder.sinew("verify new.sinew", 0).err, &["cut short"]);
}
