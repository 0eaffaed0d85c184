//! The JSON Schema, judged by a validator that is not ours.

use serde_json::Value;
use sinew_scenes::{Registry, builtin_scenes};

use crate::{ROPE, try_start};

fn validator() -> impl Fn(&str) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema = serde_json::from_str(&Registry::standard().json_schema()).unwrap();
    compiler.add_resource("urn:sinew", schema).unwrap();
    let index = compiler.compile("urn:sinew", &mut schemas).unwrap();
    move |text| {
        schemas
            .validate(&toml::from_str::<Value>(text).unwrap(), index)
            .map_err(|error| format!("{error:#}"))
    }
}

#[test]
fn it_accepts_every_built_in_scene_and_fixture() {
    let validate = validator();
    builtin_scenes().iter().for_each(|scene| validate(scene.text).unwrap());
    for file in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/scenes")).unwrap()
    {
        let path = file.unwrap().path();
        if path.extension().unwrap() == "toml" {
            validate(&std::fs::read_to_string(path).unwrap()).unwrap();
        }
    }
}

#[test]
fn it_accepts_tables_that_choose_particles() {
    let validate = validator();
    for pins in ["{ box = [[0, 0], [1, 1]] }", "[0, { near = [1, 1] }, { vertices = [2] }]"] {
        validate(&ROPE.replace("[0]", pins)).unwrap();
    }
}

#[test]
fn it_names_the_wrong_key_and_no_other_kind() {
    let report = validator()(&ROPE.replace("density", "densty")).unwrap_err();
    assert!(report.contains("densty"), "{report}");
    assert!(!report.contains("segments") && !report.contains("cloth"), "{report}");
}

#[test]
fn it_refuses_the_slips_that_the_loader_does() {
    let validate = validator();
    validate(ROPE).unwrap();
    let slips = [
        ("density", "densty"),
        ("density = 0.1", "density = 0"),
        ("segments = 8", "segments = 1.5"),
        ("dimension = 2", ""),
        ("dimension = 2", "dimension = 4"),
        ("\"strand\"", "\"stand\""),
        ("\"projection\"", "\"project\""),
        ("[1, 1]]", "[1]]"),
        ("points = [[0, 1], [1, 1]]", ""),
        ("pins = [0]", "muscles = [{ ends = [0, 1], amplitude = 2 }]"),
        ("[0]", "{}"),
        ("[0]", "{ naer = [0, 1] }"),
        ("[0]", "[{ near = [0, 1], group = 'a' }]"),
    ];
    for (old, new) in slips {
        let text = ROPE.replace(old, new);
        assert!(validate(&text).is_err() && try_start(&text, &[]).is_err(), "{old} to {new}");
    }
}
