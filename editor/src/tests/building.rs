use egui::{Key, Modifiers, PointerButton, vec2};

use super::user::{BRIDGE, SHIFTED, User, assert_near, headless};

#[test]
fn every_tool_is_one_step_that_undoes_to_the_empty_scene_and_redoes() {
    let mut user = User::new_scene(2);
    let jobs: [fn(&mut User); 11] = [
        |user| {
            user.click("Strand");
            [[-1.0, 1.0], [0.0, 0.8], [1.0, 1.0]].into_iter().for_each(|corner| user.tap(corner));
            user.key(Key::Enter);
        },
        |user| {
            user.key(Key::N);
            user.tap([-1.0, 1.0]);
        },
        |user| {
            user.key(Key::W);
            user.drag(&[[-1.5, 0.2], [-1.2, 0.3], [-0.9, 0.2]]);
        },
        |user| {
            user.key(Key::P);
            user.tap([0.0, 1.5]);
        },
        |user| {
            user.key(Key::S);
            user.drag(&[[0.0, 1.5], [0.2, 1.5], [0.4, 1.5]]);
        },
        |user| {
            user.key(Key::R);
            user.tap([0.4, 1.5]);
            user.tap([0.4, 1.8]);
        },
        |user| {
            user.choose(&["Place", "sphere"]);
            user.tap([1.0, 0.4]);
        },
        |user| user.drag(&[[1.0, 0.4], [0.9, 0.4], [0.7, 0.35], [0.5, 0.3]]),
        |user| user.chord(Modifiers::COMMAND, Key::D),
        |user| user.key(Key::Delete),
        |user| user.choose(&["Solver", "impulse"]),
    ];
    let mut texts = vec![user.text()];
    for job in jobs {
        job(&mut user);
        assert!(!texts.last().unwrap().eq(&user.text()), "job {} changed nothing", texts.len());
        texts.push(user.text());
    }
    assert_eq!(user.names(), ["ground", "rope-1", "wall-1", "particle-1", "sphere-1"]);
    assert_eq!(user.particles("particle-1").len(), 3);
    headless(&user.text(), 5);

    for text in texts.iter().rev().skip(1) {
        user.chord(Modifiers::COMMAND, Key::Z);
        assert_eq!(&user.text(), text);
    }
    assert_eq!(user.names(), ["ground"]);
    assert!(!user.session().document.can_undo() && !user.session().document.is_modified());
    for text in &texts[1..] {
        user.chord(SHIFTED, Key::Z);
        assert_eq!(&user.text(), text);
    }
}

#[test]
fn a_freehand_stroke_that_ends_at_its_start_is_a_hoop_that_stands() {
    let mut user = User::new_scene(2);
    user.key(Key::D);
    let circle = |step: u32| libm::sincos(f64::from(step) * std::f64::consts::TAU / 24.0);
    user.drag(&Vec::from_iter((0..=24).map(circle).map(|(sin, cos)| [0.2 * cos, 0.4 + 0.2 * sin])));
    user.run(90);
    let heights = Vec::from_iter(user.particles("hoop-1").iter().map(|at| at[1]));
    let [low, high] =
        [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick).unwrap());
    assert!(low < 0.05 && high > 0.25, "it lies between {low} and {high}");
}

#[test]
fn a_box_selects_and_a_snapped_drag_moves_all_that_is_selected_onto_the_grid() {
    let mut user = User::editing(BRIDGE);
    let step = user.session().view.projection.grid_step();
    user.drag(&[[-0.5, 1.1], [0.0, 0.5], [0.5, -0.1]]);
    assert_eq!(user.session().selection.objects, [0, 1].into());
    user.key(Key::X);
    user.drag(&[[0.1, 1.0], [0.1 + 2.3 * step, 1.0 - 0.8 * step]]);
    assert_near(user.particles("rope")[0], [-1.0 + 2.0 * step, -step], 1e-9);
    assert_near(user.particles("ball")[0], [0.1 + 2.0 * step, 1.0 - step], 1e-9);

    user.click_at(user.screen([0.0, -step]), Modifiers::SHIFT);
    assert_eq!(user.session().selection.objects, [1].into());
}

#[test]
fn escape_takes_back_a_drag() {
    let mut user = User::editing(BRIDGE);
    let trail = [user.screen([0.1, 1.0]), user.screen([0.6, 0.7])];
    user.pull(&trail);
    assert_ne!(user.text(), BRIDGE);
    user.key(Key::Escape);
    user.let_go(trail[1]);
    assert_eq!(user.text(), BRIDGE);
    assert!(!user.session().document.can_undo());
}

#[test]
fn crossed_objects_are_named_during_the_drag_and_stop_the_run_until_they_part() {
    let mut user = User::editing(&format!(
        "{BRIDGE}[[object]]\nkind = \"strand\"\nname = \"post\"\npoints = [[-0.5, 0.3], [-0.5, 0.8]]\n"
    ));
    let trail = [user.screen([-0.5, 0.55]), user.screen([-0.5, 0.05])];
    user.pull(&trail);
    user.until_seen("\"post\" starts crossed with \"rope\"");
    let problem = user.session().draft.problems().next().unwrap().clone();
    assert_eq!(problem.objects, [2, 0]);
    assert_near(problem.place.unwrap().0, [-0.5, 0.0], 1e-9);
    user.let_go(trail[1]);
    user.key(Key::Space);
    user.settle();
    assert_eq!(user.status().end, 0);

    user.chord(Modifiers::COMMAND, Key::Z);
    user.settle();
    assert!(!user.sees("crossed"));
    user.run(3);
}

#[test]
fn linking_two_networks_keeps_the_masses_pins_and_links_of_both() {
    let mut user = User::editing(
        r#"dimension = 2
        object = [
            { kind = "network", name = "a", points = [[0, 0], [1, 0]], mass = 2, pins = [-1], rods = [{ ends = [0, -1] }] },
            { kind = "network", name = "b", points = [[0, 1], [1, 1]], mass = [3, 4], pins = [1], velocity = [1, 0], springs = [{ ends = [0, 1] }] },
        ]"#,
    );
    user.key(Key::R);
    user.drag(&[[0.0, 1.0], [0.0, 0.0]]);
    let part = user.session().draft.pieces()[0].part.clone();
    let particles =
        Vec::from_iter(part.particles.iter().map(|it| (it.mass, it.pinned, it.velocity[0])));
    assert_eq!(user.names(), ["a"]);
    assert_eq!(
        particles,
        [(2.0, false, 0.0), (2.0, true, 0.0), (3.0, false, 1.0), (4.0, true, 0.0)]
    );
    let links = Vec::from_iter(part.links.iter().map(|link| (link.ends, link.is_rod())));
    assert_eq!(links, [([2, 3], false), ([0, 1], true), ([2, 0], true)]);

    // Taking out the first point takes its two rods with it.
    user.key(Key::V);
    user.tap([0.0, 0.0]);
    user.key(Key::Delete);
    let part = &user.session().draft.pieces()[0].part;
    assert_eq!(
        Vec::from_iter(part.particles.iter().map(|it| (it.mass, it.pinned))),
        [(2.0, true), (3.0, false), (4.0, true)]
    );
    assert_eq!(Vec::from_iter(part.links.iter().map(|link| link.ends)), [[1, 2]]);
}

#[test]
fn a_spring_on_a_strand_is_refused_with_the_reason() {
    let mut user = User::editing(BRIDGE);
    user.key(Key::S);
    user.drag(&[[0.1, 1.0], [0.0, 0.0]]);
    user.until_seen("\"rope\" is a strand");
    assert_eq!(user.text(), BRIDGE);
}

#[test]
fn inputs_follow_the_objects_that_they_name_through_a_deletion_and_a_renaming() {
    let ball = |x: u32| format!("[[object]]\nkind = \"network\"\npoints = [[{x}, 0]]\n");
    let push = |name: &str| {
        format!("[[input]]\ncommand = \"push\"\nobject = \"{name}\"\nvalue = [0, 60]\n")
    };
    let mut user = User::editing(
        &[
            "dimension = 2\ngravity = [0, 0]\n",
            &ball(0),
            &ball(1),
            &ball(2),
            &push("network-1"),
            &push("network-2"),
        ]
        .concat(),
    );
    user.choose(&["network-1", "Delete", "network-2"]);
    user.fill_in("name", "Ωμέγα \"odd\" one");
    user.key(Key::Escape);
    user.key(Key::ArrowRight);
    user.settle();
    assert_near(user.particles("Ωμέγα \"odd\" one")[0], [1.0, 1.0], 1e-9);
    assert_near(user.particles(&user.names()[1])[0], [2.0, 0.0], 0.0);
}

#[test]
fn a_3d_scene_is_drawn_on_the_work_plane_and_moved_by_its_axis_handles() {
    let mut user = User::new_scene(3);
    user.choose(&["Work plane", "Level", "Strand"]);
    user.tap([-0.6, 1.0, 0.2]);
    user.tap([0.6, 1.0, 0.2]);
    user.key(Key::Enter);
    assert_near(user.particles("rope-1")[0], [-0.6, 1.0, 0.2], 2e-3);

    user.key(Key::V);
    user.drag(&[[0.0, 1.2, 0.2], [0.3, 1.4, 0.2]]);
    let moved = user.particles("rope-1")[0];
    assert!((moved[1] - 1.4).abs() < 0.25 && moved[1] > 1.1, "{moved:?}");
    assert_near([moved[0], 0.0, moved[2]], [-0.6, 0.0, 0.2], 2e-3);

    let (before, middle) = (user.screen(moved), user.screen([0.0, 0.8, 0.0]));
    user.button(PointerButton::Secondary, middle, true, Modifiers::NONE);
    user.harness.hover_at(middle + vec2(40.0, 0.0));
    user.button(PointerButton::Secondary, middle + vec2(80.0, 0.0), false, Modifiers::NONE);
    assert!(user.screen(moved).distance(before) > 10.0, "it did not orbit");
    assert!(user.screen([0.0, 0.8, 0.0]).distance(middle) < 0.01);

    user.key(Key::W);
    user.drag(&[[-0.5, 0.0, -0.6], [0.5, 0.0, -0.6]]);
    user.run(60);
    assert_eq!(user.names(), ["ground", "rope-1", "wall-1"]);
    assert!(user.particles("rope-1").iter().all(|at| (0.0..0.05).contains(&at[1])));
}

#[test]
fn every_kind_that_needs_no_file_can_be_placed_and_then_runs() {
    for dimension in [2, 3] {
        let mut user = User::new_scene(dimension);
        let registry = user.session().engine.registry.clone();
        for plugin in registry
            .objects()
            .filter(|plugin| {
                crate::document::paths::file_key(plugin).is_none() && plugin.name != "hair"
            })
            .filter(|plugin| plugin.only_dimension.is_none_or(|only| only == dimension))
        {
            user.choose(&["Place", plugin.name]);
            user.tap([0.0, 0.3]);
            assert_eq!(user.names()[1], format!("{}-1", plugin.name));
            headless(&user.text(), 2);
            user.chord(Modifiers::COMMAND, Key::Z);
        }
    }
}
