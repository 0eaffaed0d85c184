//! The `.pvd` export and its frames, read back and compared with the arrays of the same run.

use base64::prelude::{BASE64_STANDARD, Engine};
use roxmltree::Document;

use crate::support::{AWKWARD_NAME, Folder, NOZZLE, awkward_rope};

/// The time and the file of each frame.
fn frames(folder: &Folder, name: &str) -> Vec<(f64, String)> {
    let text = folder.text(name);
    let list = Document::parse(&text).unwrap();
    let frame = |node: roxmltree::Node| {
        Some((node.attribute("timestep")?.parse().unwrap(), node.attribute("file")?.to_owned()))
    };
    list.descendants().filter_map(frame).collect()
}

/// The bytes of the array with this name in this part of a frame.
pub fn array(frame: &str, part: &str, name: &str) -> Vec<u8> {
    let document = Document::parse(frame).unwrap();
    let part = document.descendants().find(|node| node.has_tag_name(part)).unwrap();
    let node = part.children().find(|node| node.attribute("Name") == Some(name)).unwrap();
    let bytes = BASE64_STANDARD.decode(node.text().unwrap()).unwrap();
    let (length, values) = bytes.split_first_chunk().unwrap();
    assert_eq!(u64::from_le_bytes(*length), values.len() as u64);
    values.to_vec()
}

#[test]
fn each_frame_has_the_exact_time_and_state_of_what_has_been_born() {
    let folder = Folder::with(NOZZLE);
    folder.run("--duration 1 --fps 7 --export out.pvd --export out.npz");
    let frames = frames(&folder, "out.pvd");
    assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.0)), folder.array::<f64>("time").1);
    for (exact, part, name) in
        [("positions", "Points", "position"), ("velocities", "PointData", "velocity")]
    {
        let (shape, exact) = folder.array::<f64>(exact);
        for ((_, file), exact) in frames.iter().zip(exact.chunks(2 * shape[1] as usize)) {
            let born = exact.chunks(2).filter(|vector| !vector[0].is_nan());
            let bytes =
                born.flat_map(|vector| [vector[0], vector[1], 0.0]).flat_map(f64::to_le_bytes);
            assert_eq!(array(&folder.text(file), part, name), Vec::from_iter(bytes), "{file}");
        }
    }
    let ends = array(&folder.text(&frames[7].1), "Lines", "connectivity");
    let ends = ends.as_chunks().0.iter().map(|&end| i64::from(i32::from_le_bytes(end)));
    assert_eq!(Vec::from_iter(ends), folder.array::<i64>("edges").1);
}

#[test]
fn faces_loose_particles_and_links_that_do_not_collide_are_cells_of_their_own() {
    let folder = Folder::with("dimension = 3\nobject = [{ kind = 'roller', center = [0, 0, 0] }]");
    folder.run("--duration 0 --export out.pvd");
    let frame = folder.text("out-frames/0000.vtp");
    let cells = ["Verts", "Lines", "Polys"].map(|part| array(&frame, part, "offsets").len() / 4);
    assert_eq!(cells, [1, 32, 60]);
    assert_eq!(array(&frame, "CellData", "collides"), [&[1][..], &[0; 32], &[1; 60]].concat());
}

#[test]
fn the_names_of_the_file_and_of_objects_stay_text() {
    let folder = Folder::with(&awkward_rope());
    folder.run("--duration 0 --export 絹&'##.pvd");
    let [(_, file)] = &frames(&folder, "絹&'##.pvd")[..] else { panic!("there is one frame") };
    let names = array(&folder.text(file), "FieldData", "object_names");
    assert_eq!(names, format!("{AWKWARD_NAME}\0").as_bytes());
}
