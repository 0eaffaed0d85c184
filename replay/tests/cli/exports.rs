//! Tables and drawings, and what holds for every format alike.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{AWKWARD_NAME, Folder, NOZZLE, ROPE, assert_mentions, awkward_rope};

#[test]
fn a_table_has_the_totals_of_each_frame_and_the_work_since_the_one_before() {
    let folder = Folder::with(
        "dimension = 2\ngravity = [0, -10]\nsolver = { substeps = 4 }\n\
         object = [{ kind = 'network', points = [[0, 5]], mass = 2, velocity = [3, 0] }]",
    );
    folder.run("--duration 0.5 --fps 10 --export out.csv");
    let mut table = csv::Reader::from_path(folder.path("out.csv")).unwrap();
    let rows: Vec<BTreeMap<String, Option<f64>>> =
        table.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 6);
    for (frame, row) in (0..).zip(&rows) {
        let time = f64::from(frame) / 10.0;
        for (column, expected) in [
            ("time", time),
            ("momentum_x", 6.0),
            ("momentum_y", -20.0 * time),
            ("kinetic_energy", 9.0 + 100.0 * time * time),
            ("substeps", if frame == 0 { 0.0 } else { 24.0 }),
        ] {
            assert!((row[column].unwrap() - expected).abs() < 1e-6, "{column} in {row:?}");
        }
        assert!((row["total_energy"].unwrap() - 109.0).abs() < 0.5 && row["least_gap"].is_none());
    }
}

#[test]
fn a_drawing_has_a_titled_group_of_paths_for_each_object() {
    let folder = Folder::with(&awkward_rope());
    folder.run("--duration 0 --export out.svg");
    let text = folder.text("out.svg");
    let drawing = roxmltree::Document::parse(&text).unwrap();
    let title = drawing.descendants().find(|node| node.has_tag_name("title")).unwrap();
    assert_eq!(title.text(), Some(AWKWARD_NAME));
    let path = title.next_sibling_element().unwrap().attribute("d").unwrap();
    assert_eq!((path.matches('M').count(), path.matches('L').count()), (1, 8));
}

#[test]
fn a_recording_exports_the_same_bytes_as_its_run_on_other_threads() {
    let folder = Folder::with(NOZZLE);
    let names = ["a.usda", "a.pvd", "a.csv", "a.svg", "a.gif"];
    let contents = || {
        let files = names.iter().chain(&["a-frames/0001.vtp"]).map(|name| folder.path(name));
        Vec::from_iter(files.map(|path| (fs::read(&path).unwrap(), fs::remove_file(path).unwrap())))
    };
    let exports = names.join(" --export ");
    folder.run(&format!("--duration 0.5 --fps 2 --threads 1 --record a.sinew --export {exports}"));
    let first = contents();
    folder.sinew(&format!("export a.sinew {} --fps 2 --threads 3", names.join(" ")), 0);
    assert!(first == contents());
}

#[cfg(unix)]
#[test]
fn one_export_that_fails_at_the_end_leaves_every_file_as_it_was() {
    let folder = Folder::with(ROPE);
    folder.run("--duration 0 --export a.usda --export a.pvd");
    let before = folder.contents();
    // Only the picture is too large.
    let exports = "--export a.usda --export new.csv --export a.pvd --export a.png";
    let error =
        folder.on_a_small_disk(16, &format!("run scene.toml --duration 0.3 --fps 1 {exports}"));
    assert_mentions(&error, &["cannot export to a.png"]);
    assert!(folder.contents() == before);
}
