//! Runs that go wrong or are stopped: what is said, and what is kept.

use crate::support::{Folder, ROPE, assert_mentions};

/// A plate that its script drives into the floor within the first ticks, and keeps there.
const JAMMED: &str = r#"dimension = 2

[[object]]
kind = "wall"
name = "floor"
points = [[-1, 0], [1, 0]]
radius = 0.01

[[object]]
kind = "wall"
name = "plate"
points = [[-0.5, 0.1], [0.5, 0.1]]
radius = 0.01
motion = [{ at = 0, offset = [0, 0] }, { at = 0.1, offset = [0, -0.2] }]
"#;

#[test]
fn a_blow_up_names_the_tick_and_object_and_keeps_what_ran() {
    // At 3.6e7 m/s² the mote leaves the world after a quarter of a second or so.
    let mote = r#"
        [[object]]
        kind = "network"
        name = "mote"
        points = [[5, 0]]
        mass = 1
        [[force]]
        kind = "constant"
        object = "mote"
        particles = [0]
        value = [3.6e7, 0]
    "#;
    let folder = Folder::with(&format!("{ROPE}{mote}"));
    let printed = folder.sinew("run scene.toml --json --export out.npz --export out.png", 3);
    let summary = printed.json();
    assert_eq!(summary["status"], "blow-up");
    assert_mentions(
        &printed.err,
        &["error: ", "tick 15", "\"mote\"", summary["error"].as_str().unwrap()],
    );

    let ticks = summary["ticks"].as_u64().unwrap();
    assert_eq!(folder.frame_ticks(), (0..=ticks).collect::<Vec<_>>());
    assert!(folder.array::<f64>("positions").1.iter().all(|value| value.is_finite()));
    assert_eq!(folder.files(), ["out.npz", "out.png", "scene.toml"]);
}

#[test]
fn a_blocked_script_is_warned_of_once() {
    let printed = Folder::with(JAMMED).sinew("run scene.toml --duration 1 --json", 0);
    assert_eq!(printed.err.lines().count(), 1, "{}", printed.err);
    assert_mentions(&printed.err, &["warning: ", "\"plate\" lags", "\"floor\" blocks"]);
    assert!(printed.json()["held"].as_u64().unwrap() > 0);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_has_run() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    let folder = Folder::with(JAMMED);
    let mut command =
        folder.command("run scene.toml --duration 1e9 --fps 1e-6 --json --export out.npz");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

    // The warning about the plate shows that the run is under way.
    let mut warning = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut warning).unwrap();
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    let output = child.wait_with_output().unwrap();

    assert_eq!(output.status.code(), Some(130), "{warning}");
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(summary["status"], "interrupted");
    assert_eq!(folder.frame_ticks(), [0, summary["ticks"].as_u64().unwrap()]);
    assert_eq!(folder.files(), ["out.npz", "scene.toml"]);
}

#[cfg(unix)]
#[test]
fn running_out_of_room_leaves_earlier_files_whole() {
    use std::fs;

    let folder = Folder::with(ROPE);
    fs::write(folder.path("out.npz"), "earlier result").unwrap();
    // The endless run fills it while it gathers frames, and the other while it writes the archive.
    for duration in ["1e9", "0"] {
        let message = folder
            .on_a_small_disk(1, &format!("run scene.toml --export out.npz --duration {duration}"));
        assert!(message.starts_with("error: cannot export to out.npz"), "{message}");
        assert_eq!(fs::read_to_string(folder.path("out.npz")).unwrap(), "earlier result");
        assert_eq!(folder.files(), ["out.npz", "scene.toml"]);
    }
}
