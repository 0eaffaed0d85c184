//! No command destroys a file that it reads, that it did not write, or that another is writing.

use std::fs;

use crate::support::{Folder, ROPE, assert_mentions};

const DRAWING: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg"><rect width="10" height="10"/></svg>"#;

/// A scene that imports `art.svg`, and its recording `art.sinew`.
fn with_a_drawing() -> Folder {
    let folder = Folder::with(
        "dimension = 2\nduration = 0.1\nobject = [{ kind = 'drawing', file = 'art.svg' }]",
    );
    fs::write(folder.path("art.svg"), DRAWING).unwrap();
    folder.run("--record art.sinew");
    folder
}

/// Checks that the command is refused with these words, and changes nothing.
#[track_caller]
fn assert_spared(folder: &Folder, line: &str, words: &[&str]) {
    let before = folder.contents();
    assert_mentions(&folder.sinew(line, 2).err, words);
    assert!(folder.contents() == before, "`{line}` changed a file");
}

#[test]
fn a_recording_replaces_only_a_recording_or_an_empty_file() {
    let folder = with_a_drawing();
    fs::write(folder.path("notes.sinew"), "dimension = 2\n").unwrap();
    for target in ["art.svg", "scene.toml", "notes.sinew"] {
        for command in ["run scene.toml --record", "run art.sinew --record", "rebase art.sinew"] {
            assert_spared(&folder, &format!("{command} {target}"), &[target, "not a recording"]);
        }
    }
    fs::write(folder.path("reserved"), "").unwrap();
    folder.run("--record reserved");
    folder.sinew("diff reserved art.sinew", 0);
}

#[test]
fn an_export_spares_what_its_recording_was_made_from_wherever_that_is() {
    let folder = with_a_drawing();
    fs::create_dir(folder.path("runs")).unwrap();
    fs::rename(folder.path("art.sinew"), folder.path("runs/a.sinew")).unwrap();
    fs::write(folder.path("renamed.svg"), DRAWING).unwrap();
    fs::write(folder.path("art.svg"), DRAWING.replace("10", "12")).unwrap();
    for target in ["art.svg", "runs/../art.svg", "renamed.svg"] {
        for command in ["export runs/a.sinew", "run runs/a.sinew --export"] {
            assert_spared(&folder, &format!("{command} {target}"), &[target, "made from it"]);
        }
    }

    // Another drawing, and an earlier export of the same name, are the user's to replace.
    fs::write(folder.path("other.svg"), DRAWING.replace("10", "7")).unwrap();
    for target in ["other.svg", "runs/art.svg", "runs/art.svg"] {
        folder.sinew(&format!("export runs/a.sinew {target}"), 0);
        assert_mentions(&folder.text(target), &["<title>"]);
    }
}

#[test]
fn no_output_replaces_the_file_that_is_read_whatever_it_is_called() {
    let folder = Folder::with(ROPE);
    fs::write(folder.path("scene.csv"), ROPE).unwrap();
    folder.run("--record run.npz");
    assert_spared(&folder, "run scene.csv --export scene.csv", &["it is the scene"]);
    let sweep = "sweep scene.csv --vary duration=0 --restart --out scene.csv";
    assert_spared(&folder, sweep, &["it is the scene"]);
    for line in ["export run.npz run.npz", "run run.npz --from-tick 3 --export run.npz"] {
        assert_spared(&folder, line, &["an input of the run"]);
    }
}

#[test]
fn no_output_replaces_another() {
    let folder = Folder::with(ROPE);
    fs::create_dir(folder.path("a-frames")).unwrap();
    for flags in [
        "--export ##.png --record 07.png",
        "--export ##.png --export ###.png",
        "--export a##.png --export a1##.png",
        "--export a.pvd --record a-frames/0000.vtp",
    ] {
        assert_spared(&folder, &format!("run scene.toml {flags}"), &["twice"]);
    }
}

#[test]
fn a_recording_is_continued_onto_itself_only_if_nothing_is_lost() {
    let folder = Folder::with(ROPE);
    folder.run("--record run.sinew");
    let onto_itself = "run run.sinew --record ./run.sinew --from-tick";
    let shorter = format!("{onto_itself} 6 --duration 0.1");
    assert_spared(&folder, &shorter, &["ticks 13 to 30 would be lost"]);
    let otherwise = format!("{onto_itself} 6 --duration 9 --backend impulse");
    assert_spared(&folder, &otherwise, &["ticks 7 to 30 would be lost"]);

    folder.sinew(&format!("{onto_itself} 6 --duration 0.5"), 0);
    folder.sinew(&format!("{onto_itself} 36 --duration 0.1 --backend impulse"), 0);
    assert_eq!(folder.sinew("verify run.sinew --json", 0).json()["ticks"], 42);
    // The change of backend is an input that the scene would not send again.
    assert_spared(&folder, &format!("{onto_itself} 6 --duration 9"), &["ticks 37 to 42"]);
}

#[test]
fn a_shorter_export_leaves_no_frame_of_the_longer() {
    let folder = Folder::with(ROPE);
    for seconds in ["0.4", "0.1"] {
        folder.run(&format!("--duration {seconds} --fps 10 --export f/##.png --export a.pvd"));
    }
    let frames = ["a-frames/0000.vtp", "a-frames/0001.vtp", "a.pvd", "f/00.png", "f/01.png"];
    assert_eq!(
        Vec::from_iter(folder.contents().into_keys()),
        [&frames[..], &["scene.toml"]].concat()
    );
}

#[test]
fn a_file_with_the_name_of_a_frame_is_kept_unless_it_is_that_frame_as_it_was_written() {
    let folder = Folder::with(ROPE);
    let line = "run scene.toml --duration 0 --export shot##.png";
    folder.sinew(&format!("{line} --export still.png"), 0);
    folder.sinew("run scene.toml --duration 0 --export shot1##.png", 0);
    assert_spared(&folder, line, &["shot100.png has the name of a frame"]);
    fs::remove_file(folder.path("shot100.png")).unwrap();

    let frame = fs::read(folder.path("shot00.png")).unwrap();
    let mut retouched = frame.clone();
    retouched[frame.len() / 2] ^= 1;
    for (name, content) in [
        ("shot99.png", fs::read(folder.path("still.png")).unwrap()),
        ("shot01.png", frame),
        ("shot00.png", retouched),
        ("shot00.png", b"mine".to_vec()),
    ] {
        fs::write(folder.path(name), content).unwrap();
        assert_spared(&folder, line, &[name, "has the name of a frame"]);
        fs::remove_file(folder.path(name)).unwrap();
    }
    folder.sinew(line, 0);
}

#[cfg(unix)]
#[test]
fn every_output_follows_a_link_and_leaves_it_a_link() {
    use std::os::unix::fs::symlink;

    let folder = Folder::with(ROPE);
    fs::create_dir(folder.path("store")).unwrap();
    let links = ["a.npz", "a.sinew", "00.png", "a-frames", "table.csv", "copy.toml"];
    links.iter().for_each(|name| symlink(format!("store/far-{name}"), folder.path(name)).unwrap());
    folder.sinew("copy rope-drop copy.toml", 0);
    // The links lead nowhere the first time.
    for segments in [3, 4] {
        let (before, set) = (folder.contents(), format!("--set object.rope.segments={segments}"));
        let outputs = "--export a.npz --record a.sinew --export ##.png --export a.pvd";
        folder.run(&format!("--duration 0 {set} {outputs}"));
        folder.sinew(
            &format!("sweep scene.toml --vary duration=0 {set} --restart --out table.csv"),
            0,
        );
        let after = folder.contents();
        for name in ["a.npz", "a.sinew", "a-frames/0000.vtp", "table.csv"] {
            let name = format!("store/far-{name}");
            assert!(before.get(&name) != Some(&after[&name]), "{name} is as it was");
        }
    }
    assert!(links.iter().all(|name| folder.path(name).is_symlink() && folder.path(name).exists()));
    assert_mentions(&folder.text("a.pvd"), &["file=\"a-frames/0000.vtp\""]);

    symlink("scene.toml", folder.path("scene.npz")).unwrap();
    assert_spared(&folder, "run scene.toml --export scene.npz", &["it is the scene"]);
    assert_spared(&folder, "run scene.toml --export ##.png --export store/far-00.png", &["twice"]);
}

#[test]
fn two_runs_cannot_write_one_output_and_a_killed_one_is_no_obstacle() {
    let folder = Folder::with(ROPE);
    let outputs = ["--record run.sinew", "--export out.npz", "--export f/##.png"];
    let line = format!("run scene.toml --duration 1e9 --fps 1e-6 {}", outputs.join(" "));
    let mut first = folder.command(&line).spawn().unwrap();
    folder.await_file(&mut first, "run.sinew", 1);
    let seconds = outputs.map(|flag| folder.command(&format!("run scene.toml {flag}")).output());
    first.kill().unwrap();
    first.wait().unwrap();
    for second in seconds.map(Result::unwrap) {
        assert_eq!(second.status.code(), Some(2));
        assert_mentions(&String::from_utf8_lossy(&second.stderr), &["another run is writing it"]);
    }
    folder.run(&format!("--duration 0 {}", outputs.join(" ")));
    assert_eq!(folder.files(), ["f", "out.npz", "run.sinew", "scene.toml"]);
}

#[cfg(unix)]
#[test]
fn an_export_that_fails_does_not_take_the_recording_with_it() {
    let folder = Folder::with(ROPE);
    folder.run("--duration 0 --record run.sinew");
    // The recording fits, and the picture does not.
    let error = folder
        .on_a_small_disk(16, "run scene.toml --duration 0.2 --record run.sinew --export a.png");
    assert_mentions(&error, &["cannot export to a.png"]);
    assert_eq!(folder.sinew("verify run.sinew --json", 0).json()["ticks"], 12);
    assert_eq!(folder.files(), ["run.sinew", "scene.toml"]);
}
