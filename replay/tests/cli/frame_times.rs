//! With `--fps N`, frame k is the state at exactly k/N seconds, in a tick or between two.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Folder, ROPE, assert_mentions, fixture};

/// A bead and a wall that both go at 1 m/s.
const STEADY: &str = "dimension = 2\ngravity = [0, 0]\nduration = 0.5\nobject = [\n\
    { kind = 'network', points = [[0, 0]], velocity = [1, 0] },\n\
    { kind = 'wall', points = [[0, 1], [0, 2]], motion = [{ at = 0 }, { at = 9, offset = [9, 0] }] }]";

#[test]
fn steady_motion_is_steady_at_any_frame_rate_on_every_backend() {
    let folder = Folder::with(STEADY);
    for backend in ["projection", "implicit-cg", "impulse"] {
        for (fps, count) in [(24.0, 13), (25.0, 14), (29.97, 16), (1000.0, 501)] {
            folder.run(&format!("--backend {backend} --fps {fps} --export out.npz"));
            let times = Vec::from_iter((0..count).map(|k| (f64::from(k) / fps).min(0.5)));
            assert_eq!(folder.array::<f64>("time").1, times);
            let [positions, velocities] =
                ["positions", "velocities"].map(|it| folder.array::<f64>(it).1);
            for ((x, v), time) in positions.chunks(6).zip(velocities.chunks(6)).zip(times).skip(1) {
                let is_steady = |i: usize| (x[i] - time).abs() < 1e-12 && (v[i] - 1.0).abs() < 1e-9;
                assert!(is_steady(0) && is_steady(2), "{backend} at {time} s: {x:?}, {v:?}");
            }
        }
    }
}

/// A blend of the ticks on either side would miss the bounce, and have the bead a hand's width up.
#[test]
fn a_frame_inside_a_tick_follows_the_substeps() {
    let folder = Folder::with(
        "dimension = 2\ngravity = [0, 0]\nduration = 0.1\nsolver = { rate = 10, substeps = 100 }\nobject = [\n\
         { kind = 'network', points = [[0, 0.11]], radius = 0.01, velocity = [0, -2], restitution = 1 },\n\
         { kind = 'plane', point = [0, 0], normal = [0, 1], restitution = 1 }]",
    );
    folder.run("--fps 70 --export out.npz");
    let (times, positions) = (folder.array::<f64>("time").1, folder.array::<f64>("positions").1);
    assert_eq!(times.len(), 8);
    for (time, place) in times.iter().zip(positions.chunks(2)) {
        let height = 0.01 + 2.0 * (time - 0.05).abs();
        assert!((place[1] - height).abs() < 0.003, "at {time} s it is at {place:?}");
    }
}

#[test]
fn a_table_measures_the_state_inside_the_tick() {
    let folder = Folder::with(
        "dimension = 2\ngravity = [0, 0]\nobject = [{ kind = 'network', points = [[0, 0], [1.2, 0]], \
         mass = 1, pins = [0], springs = [{ ends = [0, 1], rest = 1, stiffness = 400 }] }]",
    );
    let hash = folder.run("--duration 0.3")["hash"].clone();
    assert_eq!(
        folder.run("--duration 0.3 --fps 23 --export out.csv --export out.npz")["hash"],
        hash
    );
    let mut table = csv::Reader::from_path(folder.path("out.csv")).unwrap();
    let rows: Vec<BTreeMap<String, Option<f64>>> =
        table.deserialize().map(Result::unwrap).collect();
    let [positions, velocities] = ["positions", "velocities"].map(|it| folder.array::<f64>(it).1);
    assert_eq!(rows.len(), 8);
    for ((row, x), v) in rows.iter().zip(positions.chunks(4)).zip(velocities.chunks(4)) {
        let (stretch, speed) = (x[2] - 1.0, v[2]);
        assert!((row["elastic_energy"].unwrap() - 200.0 * stretch * stretch).abs() < 1e-9);
        assert!((row["kinetic_energy"].unwrap() - 0.5 * speed * speed).abs() < 1e-9);
    }
}

#[test]
fn a_world_in_which_nothing_moves_has_its_frames_too() {
    let folder =
        Folder::with("dimension = 2\nobject = [{ kind = 'wall', points = [[0, 0], [1, 0]] }]");
    assert_eq!(folder.run("--duration 0.2 --fps 25 --export out.npz")["substeps"], 0);
    assert_eq!(folder.array::<f64>("time").1, [0.0, 0.04, 0.08, 0.12, 0.16, 0.2]);
}

#[test]
fn a_continued_run_keeps_the_beat() {
    let folder = Folder::with(ROPE);
    folder.run("--record run.sinew");
    folder.sinew("run run.sinew --from-tick 6 --duration 0.1 --fps 25 --export out.npz", 0);
    assert_eq!(folder.array::<f64>("time").1, [0.1, 0.12, 0.16, 0.2]);
}

#[test]
fn view_frames_are_blended_to_keep_the_beat() {
    let folder = Folder::with("");
    fs::copy(fixture("formats/v1-plugin.sinew"), folder.path("old.sinew")).unwrap();
    folder.sinew("export old.sinew out.npz", 0);
    let (shape, views) = folder.array::<f64>("positions");
    folder.sinew("export old.sinew out.npz --fps 24", 0);
    assert_eq!(folder.array::<f64>("time").1[..4], [0., 1., 2., 3.].map(|k| k / 24.0));
    // Frame 1 is at tick 2.5, between the view frames of ticks 2 and 4.
    let (size, blends) = ((shape[1] * shape[2]) as usize, folder.array::<f64>("positions").1);
    let born = (size..2 * size).filter(|&i| views[i].is_finite());
    assert!(born.clone().any(|i| views[i] != views[i + size]));
    born.for_each(|i| {
        assert!((blends[i] - 0.75 * views[i] - 0.25 * views[i + size]).abs() < 1e-12)
    });
}

#[test]
fn a_frame_rate_past_the_limit_is_refused() {
    let refusal = Folder::with(ROPE).sinew("run scene.toml --fps 1e300 --export out.npz", 2).err;
    assert_mentions(&refusal, &["1e300 frames a second", "600000"]);
}

#[test]
fn a_wall_that_has_stopped_has_no_velocity() {
    let folder = Folder::with(
        "dimension = 2\nobject = [{ kind = 'wall', points = [[0, 0], [0, 1]], \
         motion = [{ at = 0 }, { at = 0.1, offset = [1, 0] }] }]",
    );
    folder.run("--duration 0.2 --fps 19 --export out.npz");
    let velocities = folder.array::<f64>("velocities").1;
    assert_eq!(Vec::from_iter(velocities.chunks(4).map(|v| v[0].round())), [0., 10., 0., 0., 0.]);
}
