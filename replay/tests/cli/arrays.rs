//! The `.npz` export, read back.

use std::fs::{self, File};

use crate::support::{Folder, NOZZLE, ROPE};

#[test]
fn the_archive_has_exactly_the_documented_arrays_uncompressed() {
    let folder = Folder::with(ROPE);
    folder.run("--export out.npz");
    let mut archive = zip::ZipArchive::new(File::open(folder.path("out.npz")).unwrap()).unwrap();
    let names = "time positions velocities mass radius pinned object parent edges links triangles \
                 edge_frames link_frames triangle_frames body_object body_positions body_velocities \
                 body_rotations body_spins tensions link_tensions contact_forces joint_forces fluid_forces";
    assert_eq!(archive.len(), names.split(' ').count());
    for name in names.split(' ') {
        let entry = archive.by_name(&format!("{name}.npy")).unwrap();
        assert_eq!(entry.compression(), zip::CompressionMethod::Stored);
    }
    assert_eq!(folder.files(), ["out.npz", "scene.toml"]);
}

#[test]
fn frame_zero_is_the_scene_as_written() {
    let folder = Folder::with(
        r#"
        dimension = 3
        duration = 0.05
        [[object]]
        kind = "plane"
        point = [0, 0, 0]
        normal = [0, 1, 0]
        [[object]]
        kind = "network"
        points = [[0, 1, 0], [1, 1, 0.1], [2, 3, 4]]
        velocity = [0.5, 0, 0]
        mass = [1, 2, 3]
        radius = 0.01
        pins = [0]
        springs = [
            { ends = [0, 1], stiffness = 9 },
            { ends = [1, 2], stiffness = 9, collide = false },
        ]
        "#,
    );
    folder.run("--export out.npz");
    let (shape, positions) = folder.array::<f64>("positions");
    assert_eq!(shape, [4, 3, 3]);
    assert_eq!(positions[..9], [0.0, 1.0, 0.0, 1.0, 1.0, 0.1, 2.0, 3.0, 4.0]);
    assert!(positions[3 * 9 + 7] < 3.0, "the last particle has not fallen");
    let (shape, velocities) = folder.array::<f64>("velocities");
    assert_eq!(shape, [4, 3, 3]);
    assert_eq!(velocities[..9], [0.0, 0.0, 0.0, 0.5, 0.0, 0.0, 0.5, 0.0, 0.0]);
    assert_eq!(folder.array("mass"), (vec![3], vec![1.0, 2.0, 3.0]));
    assert_eq!(folder.array("radius"), (vec![3], vec![0.01; 3]));
    assert_eq!(folder.array("pinned"), (vec![3], vec![true, false, false]));
    assert_eq!(folder.array("object"), (vec![3], vec![1_i64; 3]));
    assert_eq!(folder.array("edges"), (vec![1, 2], vec![0_i64, 1]));
    assert_eq!(folder.array("links"), (vec![1, 2], vec![1_i64, 2]));
    assert_eq!(folder.array::<i64>("triangles"), (vec![0, 3], vec![]));
}

#[test]
fn triangles_number_their_corners_through_the_whole_scene() {
    let folder = Folder::with(
        r#"dimension = 3
        object = [{ kind = "network", points = [[5, 0, 0]] }, { kind = "roller", center = [0, 0, 0] }]"#,
    );
    folder.run("--duration 0 --export out.npz");
    let ((shape, triangles), (_, edges)) =
        (folder.array::<i64>("triangles"), folder.array::<i64>("edges"));
    assert_eq!(shape, [60, 3]);
    assert_eq!((triangles.iter().min(), triangles.iter().max()), (Some(&1), Some(&32)));
    for edge in edges.chunks(2) {
        let has_edge = |corners: &&[i64]| edge.iter().all(|end| corners.contains(end));
        assert_eq!(triangles.chunks(3).filter(has_edge).count(), 2);
    }
}

#[test]
fn particles_are_nan_until_they_are_born() {
    let folder = Folder::with(NOZZLE);
    assert_eq!(folder.run("--export out.npz")["particles"], 12);
    for name in ["positions", "velocities"] {
        let (shape, values) = folder.array::<f64>(name);
        assert_eq!(shape, [121, 12, 2]);
        let born = |frame: &[f64]| {
            let known = frame.iter().take_while(|value| value.is_finite()).count();
            assert!(
                known % 2 == 0 && frame[known..].iter().all(|value| value.is_nan()),
                "{frame:?}"
            );
            known / 2
        };
        let counts: Vec<_> = values.chunks(24).map(born).collect();
        assert!(counts.is_sorted() && counts[0] == 2 && counts[120] == 12, "{counts:?}");
    }
}

#[test]
fn an_empty_scene_keeps_every_shape() {
    let folder = Folder::with("dimension = 3");
    folder.run("--duration 0 --export out.npz");
    assert_eq!(folder.array("time"), (vec![1], vec![0.0]));
    assert_eq!(folder.array::<f64>("positions").0, [1, 0, 3]);
    assert_eq!(folder.array::<bool>("pinned").0, [0]);
    assert_eq!(folder.array::<i64>("edges").0, [0, 2]);
}

#[test]
fn fps_thins_the_frames_and_keeps_the_first_and_the_last() {
    let folder = Folder::with(ROPE);
    folder.run("--duration 1 --fps 10 --export out.npz");
    assert_eq!(folder.frame_ticks(), [0, 6, 12, 18, 24, 30, 36, 42, 48, 54, 60]);

    folder.run("--duration 0.25 --export out.npz");
    let every_tick = folder.array::<f64>("positions").1;
    folder.run("--duration 0.25 --fps 15 --export out.npz");
    let ticks = [0, 4, 8, 12, 15];
    assert_eq!(folder.frame_ticks(), ticks);
    let expected = ticks.map(|tick| &every_tick[18 * tick as usize..][..18]).concat();
    assert_eq!(folder.array::<f64>("positions").1, expected);
}

#[test]
fn equal_runs_give_equal_bytes() {
    let folder = Folder::with(NOZZLE);
    folder.run("--threads 1 --export a.npz --export a.png");
    folder.run("--threads 2 --export b.NPZ --export b.PNG");
    let bytes = |name| fs::read(folder.path(name)).unwrap();
    assert!(bytes("a.npz") == bytes("b.NPZ") && bytes("a.png") == bytes("b.PNG"));
}

#[cfg(unix)]
#[test]
fn an_export_gets_ordinary_permissions_or_those_of_the_file_it_replaces() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(ROPE);
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    fs::write(folder.path("out.npz"), "earlier result").unwrap();
    fs::set_permissions(folder.path("out.npz"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("out.npz", folder.path("link.npz")).unwrap();

    folder.run("--export new.png --export link.npz");
    assert_eq!((mode("new.png"), mode("out.npz")), (mode("scene.toml"), 0o640));
    assert!(folder.path("link.npz").is_symlink());
    assert_eq!(folder.frame_ticks().len(), 31);
}
