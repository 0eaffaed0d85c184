//! Every export of a run that is cut or torn, from its exact states and from its view frames.

use std::fs;

use crate::support::{Folder, assert_near, fixture};
use crate::usd;

/// A kilogram of sheet drifts at 1 m/s, and in tick 3 is cut along a diagonal. Its UVs are where it starts.
const DRIFTING: &str = r#"dimension = 3
duration = 0.1
gravity = [0, 0, 0]
object = [{ kind = "cloth", name = "sheet", corner = [0, 0, 0], v = [0, 1, 0], resolution = [5, 5], density = 1, radius = 0.001, velocity = [0, 0, 1] }]
input = [{ at = 0.034, command = "cut", value = [[-1, -1, 0], [3, 3, -9], [3, 3, 9]] }]"#;

/// `check` sees an exact export, and then one from the view frames.
fn exported(name: &str, check: impl Fn(&Folder)) {
    let folder = Folder::with(DRIFTING);
    folder.run(&format!("--record run.sinew --view-fps 60 --export {name}"));
    check(&folder);
    folder.export_view_frames(name, None);
    check(&folder);
}

#[test]
fn arrays_have_each_copy_with_its_parent_and_its_share_of_the_mass() {
    exported("out.npz", |folder| {
        assert_eq!(folder.array::<i64>("parent").1[24..], [-1, 0, 6, 12, 18, 24]);
        assert_near(&[folder.array::<f64>("mass").1.iter().sum()], &[1.0], 1e-12);
        let positions = folder.array::<f64>("positions").1;
        let there =
            positions.chunks(90).map(|frame| frame.iter().filter(|x| x.is_finite()).count() / 3);
        assert_eq!(Vec::from_iter(there), [25, 25, 25, 30, 30, 30, 30]);
    });
}

#[test]
fn tables_keep_the_momentum() {
    exported("out.csv", |folder| {
        for row in &folder.rows("out.csv")[1..] {
            let is_just_cut = row["tick"] == "3";
            let tolerance = if is_just_cut { 0.11 } else { 2e-3 };
            assert_near(&[row["momentum_z"].parse().unwrap()], &[1.0], tolerance);
        }
    });
}

#[test]
fn usd_parts_the_polygons_along_a_cut_and_keeps_their_uvs() {
    let folder = Folder::with(DRIFTING);
    folder.run("--export out.usda");
    let stage = folder.text("out.usda");
    for (code, quads, triangles) in [(0.0, 16, 0), (9.0, 12, 8)] {
        let [sizes, corners, points, uvs] =
            ["faceVertexCounts", "faceVertexIndices", "points", "primvars:st"]
                .map(|name| usd::at(&usd::samples(&stage, "sheet_surface", name), code).to_vec());
        assert_eq!(
            [4.0, 3.0].map(|size| sizes.iter().filter(|&&it| it == size).count()),
            [quads, triangles]
        );
        assert_eq!(uvs.len(), 2 * corners.len());
        for (&corner, uv) in corners.iter().zip(uvs.chunks(2)) {
            assert_near(&points[3 * corner as usize..][..2], uv, 2e-3);
        }
        assert!((0..points.len() / 3).all(|point| corners.contains(&(point as f64))));
    }
}

/// Its frames fall between the tears of a tick, which changes no bit of it.
#[test]
fn a_torn_run_verifies_from_any_tick_and_exports_in_slow_motion() {
    let folder = Folder::with(&fs::read_to_string(fixture("scenes/torn.toml")).unwrap());
    let exports =
        ["npz", "usda", "pvd", "csv", "svg"].map(|it| format!("--export out.{it}")).join(" ");
    let run =
        folder.run(&format!("--fps 250 --record run.sinew --keyframe-interval 0.1 {exports}"));
    assert!(run["solver"]["tears"].as_u64() > Some(4), "{run}");
    for tick in [0, 7, 20, 33] {
        assert_eq!(
            folder.sinew(&format!("verify run.sinew --from-tick {tick} --json"), 0).json()["hash"],
            run["hash"]
        );
    }
    let ((shape, positions), edges) =
        (folder.array::<f64>("positions"), folder.array::<i64>("edges").1);
    for (ends, frames) in edges.chunks(2).zip(folder.array::<i64>("edge_frames").1.chunks(2)) {
        for frame in frames[0]..frames[1] {
            let at = |end: i64, axis: usize| {
                positions[3 * (frame * shape[1] as i64 + end) as usize + axis]
            };
            let squared: f64 =
                (0..3).map(|axis| at(ends[0], axis) - at(ends[1], axis)).map(|it| it * it).sum();
            assert!(squared < 0.01, "edge {ends:?} spans a tear in frame {frame}");
        }
    }
}
