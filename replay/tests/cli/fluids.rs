//! The exports, the pictures and the recordings of a fluid that has a grid.

use std::fs;

use sinew_export::Picture;

use crate::support::{Folder, assert_mentions, assert_near};
use crate::vtk;

/// A stream of 24 × 16 cells, or 24 × 16 × 10, and a post that is below its middle.
fn stream(dimension: usize) -> Folder {
    let vector = |numbers: [f64; 3]| format!("{:?}", &numbers[..dimension]);
    let [centre, flow, min, max] =
        [[0.4, 0.3, 0.25], [1.0, 0.0, 0.0], [0.0; 3], [1.2, 0.8, 0.5]].map(vector);
    Folder::with(&format!(
        "dimension = {dimension}\nduration = 0.3\n\
         object = [{{ kind = 'sphere', name = 'post', center = {centre}, radius = 0.1 }}]\n\
         force = [{{ kind = 'fluid', viscosity = 2, flow = {flow}, grid = {{ min = {min}, max = {max}, cell = 0.05, sides = 'tunnel' }} }}]"
    ))
}

#[test]
fn arrays_and_frames_have_the_same_field_only_if_it_is_asked_for() {
    for (dimension, layers) in [(2, 1), (3, 10)] {
        let folder = stream(dimension);
        folder.run("--fps 10 --fields --export out.npz --export out.pvd --export out.csv --record run.sinew");
        let (shape, field) = folder.array::<f64>("fluid_velocities");
        assert_eq!(shape, [&[4, 24, 16, 10][..=dimension], &[dimension as u64]].concat());
        let along = |x: usize, y: usize, z: usize| {
            field[(((3 * 24 + x) * 16 + y) * layers + z) * dimension]
        };
        assert!(along(8, 6, layers / 2).abs() < 0.3 && along(8, 11, layers / 2) > 1.0);

        assert_mentions(&folder.text("out.pvd"), &[r#"part="1" file="out-frames/0003.vti""#]);
        let image = vtk::array(&folder.text("out-frames/0003.vti"), "PointData", "velocity");
        let image = Vec::from_iter(image.as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)));
        assert_eq!(image[3 * (8 + 24 * (11 + 16 * (layers / 2)))], along(8, 11, layers / 2));

        let drag = folder.array::<f64>("fluid_forces").1[3 * dimension];
        assert!(drag > 0.0);
        assert_near(
            &[folder.rows("out.csv")[3]["fluid_force_x.post"].parse().unwrap()],
            &[drag],
            1e-9 * drag,
        );

        let whole = fs::read(folder.path("out.npz")).unwrap();
        folder.sinew("export run.sinew out.npz --fps 10 --fields", 0);
        assert_eq!(fs::read(folder.path("out.npz")).unwrap(), whole);
        folder.sinew("export run.sinew out.npz out.pvd --fps 10", 0);
        assert!(fs::read(folder.path("out.npz")).unwrap().len() < 10_000);
        assert!(!folder.path("out-frames/0003.vti").exists());
    }
}

/// The mean row of the pixels that are plainly blue, and of those that are red.
fn spins(folder: &Folder) -> [f64; 2] {
    let Picture { size, rgba } =
        Picture::decode(&fs::read(folder.path("out.png")).unwrap()).unwrap();
    [[2, 0], [0, 2]].map(|[more, less]| {
        let pixels =
            rgba.chunks(4).zip(0..).filter(|(it, _)| it[more].saturating_sub(it[less]) > 60);
        let rows = Vec::from_iter(pixels.map(|(_, index)| f64::from(index / size[0])));
        assert!(rows.len() > 1000, "{}", rows.len());
        rows.iter().sum::<f64>() / rows.len() as f64
    })
}

#[test]
fn a_picture_has_clockwise_spin_above_the_post_even_from_view_frames() {
    for dimension in [2, 3] {
        let folder = stream(dimension);
        folder.run("--record run.sinew --export out.png --export out.svg");
        let exact @ [blue, red] = spins(&folder);
        assert!(blue + 50.0 < red, "{exact:?}");
        assert_mentions(&folder.text("out.svg"), &["<image "]);
        folder.export_view_frames("out.png", None);
        assert_near(&spins(&folder), &exact, 15.0);
    }
}

#[test]
fn a_recording_verifies_from_each_keyframe_and_is_far_smaller_than_its_fields() {
    let folder = stream(3);
    folder.run("--duration 2 --keyframe-interval 1 --record run.sinew");
    for flags in ["--threads 3", "--from-tick 60"] {
        folder.sinew(&format!("verify run.sinew {flags}"), 0);
    }
    assert!(fs::metadata(folder.path("run.sinew")).unwrap().len() < 6 * 24 * 16 * 10 * 24);
}
