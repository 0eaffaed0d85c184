//! Dressing a character: its animation, seams, hair and twist.

use std::fs;

use egui::{Key, Modifiers};

use super::user::{User, assert_near};

const PANELS: &str = r#"dimension = 3
gravity = [0, 0, 0]
camera = { target = [0, 0.5, 0], span = 1.5, yaw = 0, pitch = 0 }
force = [{ kind = "drag", rate = 5 }]
object = [
    { kind = "cloth", name = "left", corner = [-0.5, 0.3, 0], u = [0.4, 0, 0], v = [0, 0.4, 0], resolution = [4, 5] },
    { kind = "cloth", name = "right", corner = [0.1, 0.7, 0], u = [0.4, 0, 0], v = [0, -0.4, 0], resolution = [4, 9] },
]
"#;

const WALKER: &str = "dimension = 3\n[[object]]\nkind = 'mannequin'\nname = 'body'\n";

#[test]
fn two_clicks_sew_two_edges_the_right_way_round() {
    let mut user = User::editing(PANELS);
    user.key(Key::Equals);
    user.tap([0.0, 0.9, 0.0]);
    assert!(user.sees("Click the open edge of a sheet"));
    user.tap([-0.1, 0.55, 0.0]);
    user.tap([0.1, 0.42, 0.0]);
    user.settle();
    assert!(user.text().contains("gather = true"), "{}", user.text());
    let lines = user.session().content().frame.joints.clone();
    assert_eq!(lines.len(), 5);
    lines.iter().for_each(|it| assert_near((it.ends[1] - it.ends[0]).0, [0.2, 0.0, 0.0], 1e-9));

    user.run(75);
    let lines = &user.session().content().frame.joints;
    assert!(lines.len() == 5 && lines.iter().all(|it| (it.ends[1] - it.ends[0]).length() < 0.03));
}

#[test]
fn one_of_some_numbered_files_imports_them_all_and_the_timeline_scrubs_them() {
    let mut user = User::new_scene(3);
    for frame in 0..3 {
        let text = format!("v 0 0 0\nv 1 0 0\nv 0 1 {frame}\nf 1 2 3\n");
        fs::write(user.path(&format!("pose0{frame}.obj")), text).unwrap();
    }
    user.choose(&["File", "Import…"]);
    user.enter_path(user.path("pose00.obj").to_str().unwrap());
    user.fill_in("fps", "1");
    assert!(user.text().contains("pose##.obj"));
    let lean = |user: &User| user.particles("pose00-1")[2][2] - user.particles("pose00-1")[0][2];
    assert_eq!(lean(&user), 0.0);
    user.scrub_to(1.5);
    assert!((lean(&user) - 1.5).abs() < 0.03, "{}", lean(&user));
}

#[test]
fn hair_grows_on_a_body_keeps_up_with_its_name_and_goes_with_it() {
    let mut user = User::editing(WALKER);
    user.choose(&["Place", "hair"]);
    user.tap([0.5, 0.0, 0.0]);
    assert_eq!(user.particles("hair-1").len(), 100 * 13);
    user.click("body");
    user.fill_in("name", "model");
    assert!(user.text().contains("follow = \"model\"") && user.session().draft.is_complete());
    user.key(Key::Delete);
    assert!(user.names().is_empty());
    user.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.names(), ["model", "hair-1"]);
}

#[test]
fn the_twist_overlay_has_a_stripe_that_turns_evenly_along_a_wrung_strand() {
    let mut user = User::editing(
        "dimension = 3\ngravity = [0, 0, 0]\n[[object]]\nkind = 'strand'\npoints = [[0, 0, 0], [1, 0, 0]]\nsegments = 9\n\
         bend = 0.1\ntwist = 0.1\nbend_damping = 0.01\npins = [0, 1]\n\
         handles = [{ particles = [-2, -1], axis = [1, 0, 0], motion = [{ at = 0 }, { at = 0.2, angle = 160 }] }]\n",
    );
    user.choose(&["Overlays", "Twist"]);
    user.key(Key::Escape);
    user.run(30);
    let directors = &user.session().content().diagnostics.unwrap().directors;
    assert_eq!(directors.len(), 9);
    for pair in directors.windows(2) {
        assert!((libm::acos(pair[0].1.dot(pair[1].1)).to_degrees() - 20.0).abs() < 0.2);
    }
}
