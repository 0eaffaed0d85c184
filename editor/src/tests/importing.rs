use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::files::Dropped;
use super::user::{BRIDGE, SHIFTED, Setup, User, assert_near};

/// A square with sides of 1,000, in the plane z = 0.
const SQUARE: &str = "v 0 0 0\nv 1000 0 0\nv 1000 1000 0\nv 0 1000 0\nf 1 2 3 4\n";
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const HOOP: &str = "<svg xmlns='http://www.w3.org/2000/svg'><circle r='9'/><text>a</text></svg>";

const SAIL: &str = "dimension = 3\n\n[[object]]\nkind = \"mesh\"\nname = \"sail\"\n\
                    file = \"sail.obj\"   # beside the scene\nrole = \"fixed\"\n";

fn put(user: &User, name: &str, contents: &str) -> PathBuf {
    let path = user.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, contents).unwrap();
    path
}

fn drop_file(user: &mut User, name: &str, contents: &str) {
    let path = put(user, name, contents);
    user.harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
    user.settle();
}

fn with_sail() -> User {
    let setup = Setup::new();
    fs::write(setup.folder.path().join("sail.obj"), TRIANGLE).unwrap();
    setup.editing(SAIL)
}

#[test]
fn a_drawing_from_the_menu_is_one_step_with_a_relative_path_and_its_warning() {
    let mut user = User::editing(BRIDGE);
    put(&user, "art/hoop.SVG", HOOP);
    user.choose(&["File", "Import…"]);
    user.enter_path("art/hoop.SVG");
    user.settle();
    assert_eq!(user.names(), ["rope", "ball", "hoop-1"]);
    assert!(user.text().contains("file = \"art/hoop.SVG\"") && user.sees("ignored 1 text"));
    let ball = user.particles("ball")[0];
    assert!(user.particles("hoop-1").iter().all(|particle| particle[1] > ball[1]));

    user.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.text(), BRIDGE);
}

#[test]
fn a_dropped_mesh_starts_a_scene_in_metres_and_its_choices_are_in_the_inspector() {
    let mut user = Setup::new().start(None);
    drop_file(&mut user, "flag.obj", SQUARE);
    let side = |user: &User| {
        let corners = user.particles("flag-1");
        [0, 1, 2].map(|axis| corners[3][axis] - corners[0][axis])
    };
    assert_eq!(user.session().draft.dimension, 3);
    assert_near(side(&user), [0.0, 1.0, 0.0], 1e-9);
    user.choose(&["up", "z"]);
    assert_near(side(&user), [0.0, 0.0, -1.0], 1e-9);

    user.choose(&["role", "cloth"]);
    let height = user.particles("flag-1")[0][1];
    user.run(10);
    assert!(user.particles("flag-1")[0][1] < height - 0.05);

    let ticks = user.status().end;
    user.chord(Modifiers::COMMAND, Key::S);
    user.enter_path("mine");
    user.settle();
    assert!(fs::read_to_string(user.path("mine.toml")).unwrap().contains("file = \"flag.obj\""));
    assert_eq!(user.status().end, ticks);
}

#[test]
fn a_file_that_does_not_fit_or_cannot_be_read_changes_nothing_and_says_why() {
    let mut user = User::editing(BRIDGE);
    drop_file(&mut user, "flag.obj", SQUARE);
    assert!(user.sees("a mesh is for 3D scenes, and this one is 2D"));
    drop_file(&mut user, "torn.svg", "<svg>\n<g></svg>");
    assert!(user.sees("line 2 of `torn.svg`"));
    user.choose(&["File", "Import…"]);
    user.enter_path("scene.toml");
    assert!(user.sees("must end in .glb or .gltf or .obj or .svg or .svgz"));
    assert_eq!(user.text(), BRIDGE);

    user.click("Place");
    assert!(user.sees("sphere") && user.harness.query_by_label("drawing").is_none());
}

#[test]
fn a_scene_that_is_saved_elsewhere_still_finds_its_files_and_so_does_its_history() {
    let mut user = with_sail();
    user.click("sail");
    user.fill_in("scale", "2");
    fs::create_dir(user.path("deeper")).unwrap();
    user.chord(SHIFTED, Key::S);
    user.enter_path("deeper/moved");
    let moved = SAIL.replace("sail.obj", "../sail.obj");
    assert!(fs::read_to_string(user.path("deeper/moved.toml")).unwrap().starts_with(&moved));
    assert!(!user.session().document.is_modified());
    user.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!((user.text(), user.particles("sail").len()), (moved, 3));
}

#[test]
fn a_scene_is_not_saved_over_a_file_that_it_imports() {
    let setup = Setup::new();
    fs::write(setup.folder.path().join("sail.toml"), TRIANGLE).unwrap();
    let mut user = setup.editing(&SAIL.replace("sail.obj", "sail.toml"));
    user.chord(SHIFTED, Key::S);
    user.enter_path("sail.toml");
    user.click("Replace");
    user.until_seen("the scene imports that file, as `sail.toml`");
    assert_eq!(fs::read_to_string(user.path("sail.toml")).unwrap(), TRIANGLE);
}

#[test]
fn a_run_comes_back_with_its_own_mesh_after_the_file_has_changed() {
    let mut user = with_sail();
    user.run(3);
    let hash = user.hash();
    put(&user, "sail.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    user.harness.event(Event::WindowFocused(true));
    user.settle();
    assert_eq!((user.status().end, user.particles("sail").len()), (0, 4));
    user.choose(&["Run", "Earlier runs…", "Bring back run 1"]);
    user.settle();
    assert_eq!((user.hash(), user.particles("sail").len()), (hash, 3));
    user.run(2);
    assert_eq!(user.particles("sail").len(), 3);
}

#[test]
fn a_changed_file_is_read_when_the_window_is_returned_to_and_not_by_an_edit() {
    let mut user = with_sail();
    put(&user, "sail.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    user.click("sail");
    user.fill_in("friction", "0.5");
    user.run(2);
    assert_eq!(user.particles("sail").len(), 3);
    user.harness.event(Event::WindowFocused(true));
    user.settle();
    user.run(2);
    assert_eq!(user.particles("sail").len(), 4);
}

#[test]
fn a_drawing_with_no_offset_can_be_dragged() {
    let setup = Setup::new();
    fs::write(setup.folder.path().join("hoop.svg"), HOOP).unwrap();
    let mut user = setup
        .editing("dimension = 2\n[[object]]\nkind = 'drawing'\nname = 'hoop'\nfile = 'hoop.svg'\n");
    user.drag(&[[1.0, 0.5], [0.8, 0.6]]);
    assert_near(user.particles("hoop")[0], [0.8, 0.6], 0.01);
}

#[test]
fn a_recording_opens_and_goes_on_without_its_files() {
    let mut user = with_sail();
    user.run(5);
    user.choose(&["File", "Save recording…"]);
    user.enter_path("run");
    user.settle();
    fs::remove_file(user.path("sail.obj")).unwrap();

    let mut later = Setup::within(user.folder.clone()).opening(user.path("run.sinew"));
    later.harness.event(Event::WindowFocused(true));
    later.click("sail");
    later.fill_in("scale", "2");
    later.run(2);
    assert_near(later.particles("sail")[1], [2.0, 0.0, 0.0], 0.0);
}

#[test]
fn a_mesh_that_is_freed_while_crossed_has_its_faces_named_and_marked() {
    let setup = Setup::new();
    let blade = "v 0.2 0.1 -1\nv 0.2 0.1 1\nv 0.3 0.2 1\nf 4 5 6\n";
    fs::write(setup.folder.path().join("sail.obj"), format!("{TRIANGLE}{blade}")).unwrap();
    let mut user = setup.editing(SAIL);
    user.choose(&["sail", "role", "cloth"]);
    user.until_seen("face 1 (line 4) and face 2 (line 8) of ‘sail.obj’");
    assert_eq!(user.session().draft.problems().flat_map(|problem| &problem.faces).count(), 2);

    user.choose(&["role", "solid"]);
    user.until_seen("a hole beside face 1 (line 4)");
}
