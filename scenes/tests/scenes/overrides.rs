//! `KEY=VALUE` overrides: the grammar, and where the blame falls.

use sinew_core::Executor;
use sinew_scenes::{Registry, Scene};

use crate::{ROPE, assert_blames, flat, try_start, weightless};

#[track_caller]
fn refuses(assignment: &str, words: &[&str]) {
    let error = try_start(ROPE, &[assignment]).unwrap_err();
    assert_blames(&error, None, words);
    assert!(error.to_string().contains(&format!("--set {assignment}")), "{error}");
}

#[test]
fn override_is_the_same_as_editing_the_file() {
    let edited = try_start(&ROPE.replace("segments = 8", "segments = 5"), &[]).unwrap();
    for assignment in
        ["object.rope.segments=5", "object[0].segments=5", " object . 'rope'.segments = 0x5 "]
    {
        assert_eq!(
            try_start(ROPE, &["object.rope.segments=7", assignment]).unwrap().hash(),
            edited.hash()
        );
    }
}

#[test]
fn keys_take_quoted_names_default_names_and_indices() {
    let leg = weightless(
        "kind = 'network'\nname = 'left \"leg\" a.b=c'\npoints = [[0, 0], [1, 0]]\nsprings = [{ ends = [0, 1] }]
        [[object]]\nkind = 'network'\npoints = [[5, 5]]\n[[force]]\nkind = 'drag'",
    );
    let overrides = [
        r#"object."left \"leg\" a.b=c".springs[0].rest=0.5"#,
        "object.network-2.points[-1][1]=7",
        "object.network-2.name=größe two",
        "object.'größe two'.mass=[3]",
        "force.drag-1.rate=4",
        "solver.rate=120",
        "solver.backend=projection",
    ];
    let simulation = try_start(&leg, &overrides).unwrap();
    let (model, state) = (flat(&simulation).model(), flat(&simulation).state());
    assert_eq!((model.links[0].rest, state.positions[2].0, model.mass[2]), (0.5, [5.0, 7.0], 3.0));
    assert_eq!(model.rate, 120.0);
    assert_eq!(simulation.scene().flattened().matches("rate = 4\n").count(), 1);
}

#[test]
fn bad_path_blames_the_override() {
    refuses("object.rop.segments=5", &["unknown object `rop`", "did you mean `rope`"]);
    refuses("force.wind.rate=5", &["unknown force `wind`"]);
    refuses("object.rope.points[2]=[0,0]", &["no item 2"]);
    refuses("object.rope.points.x=1", &["no keys"]);
    refuses("duration.x=1", &["only a table"]);
    refuses("duration[0]=1", &["only a list"]);
    refuses("gravity[1]=-1", &["set the whole list"]);
    refuses(&format!("{}a=1", "a.".repeat(20)), &["limit"]);
}

#[test]
fn bad_grammar_blames_the_override() {
    for assignment in
        ["duration", "duration=", "=1", "solver..rate=1", "a[x]=1", "a[1=1", "\"a=1", "縄"]
    {
        refuses(assignment, &["KEY=VALUE"]);
    }
    refuses("gravity=[0,", &["not valid TOML"]);
}

#[test]
fn bad_key_or_value_blames_the_override() {
    refuses("object.rope.densty=1", &["did you mean `density`"]);
    refuses("solvr.rate=1", &["did you mean `solver`"]);
    refuses("object.rope.density=heavy", &["expected a number"]);
    refuses("object.rope.pins=[0, 99]", &["no particle 99"]);
    refuses("solver.backend=magic", &["unknown backend", "`implicit-cg`"]);
}

#[test]
fn fault_in_the_file_keeps_its_line_and_shows_the_override_beside_it() {
    let error = try_start(&ROPE.replace("[0]", "[8]"), &["object.rope.segments=5"]).unwrap_err();
    assert_blames(&error, Some(15), &["no particle 8", "--set object.rope.segments=5"]);
}

#[test]
fn refused_override_leaves_the_scene_unchanged() {
    let mut scene = Scene::parse("test.toml", ROPE).unwrap();
    scene.set("junk.deeper[0]=1").unwrap_err();
    scene.set("duration=2").unwrap();
    assert_eq!(scene.start(&Registry::standard(), Executor::serial()).unwrap().duration(), 2.0);
}

#[test]
fn a_star_sets_every_item_that_has_the_tables_on_the_way() {
    let springs = "springs = [{ ends = [0, 1], muscle = {} }, { ends = [1, 2] }, { ends = [0, 2], muscle = {} }]";
    let scene =
        weightless(&format!("kind = 'network'\npoints = [[0, 0], [1, 0], [0, 1]]\n{springs}"));
    let overrides = ["object[*].springs[*].muscle.period=3", "object[0].springs[*].stiffness=7"];
    let simulation = try_start(&scene, &overrides).unwrap();
    let model = flat(&simulation).model();
    assert_eq!(
        Vec::from_iter(model.muscles.iter().map(|it| (it.link, it.period))),
        [(0, 3.0), (2, 3.0)]
    );
    assert!(model.links.iter().all(|link| link.stiffness == 7.0));
    let error = try_start(&scene, &["object[0].springs[*].mussel.period=3"]).unwrap_err();
    assert_blames(&error, None, &["matches nothing"]);
}
