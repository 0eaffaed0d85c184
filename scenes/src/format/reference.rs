//! Keeps the key tables in `docs/scenes.md`, `docs/scenes` and the gallery equal to the schemas.
//!
//! Each page is prose with generated blocks, each between `<!-- keys: NAME -->` and `<!-- end -->`.
//! `UPDATE_DOCS=1 cargo test --workspace reference` rewrites them.

use std::collections::BTreeMap;

use sinew_core::limits::{
    MAX_CROWDING, MAX_LINKS, MAX_OBJECTS, MAX_PARTICLES, MAX_PLANES, MAX_SPOKES, MIN_LENGTH,
    WORLD_SIZE,
};

use crate::build::common::Common;
use crate::build::inputs::{Timing, commands};
use crate::build::joints::{self, Joining};
use crate::build::settings::{Named, Space, Version, WorldKeys};
use crate::build::solver::Solver;
use crate::format::fault::list;
use crate::format::selection::Selector;
use crate::limits::{
    MAX_BIRTHS, MAX_CHANGES, MAX_CORNERS, MAX_CURVES, MAX_FILE_SIZE, MAX_FRAMES, MAX_GLTF_SIZE,
    MAX_NAME_LENGTH, MAX_NESTING, MAX_NUMBER, MAX_NUMBERS, MAX_OBJ_SIZE, MAX_REMOVED, MAX_SEARCHED,
    MAX_STYLE_STEPS, MAX_SVG_DEPTH, MAX_SVG_SIZE,
};
use crate::schema::{Absence, Field, Parameters, Type};
use crate::{Builtin, Registry, Schema, builtin_scenes};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");
const OPEN: &str = "<!-- keys: ";
const CLOSE: &str = "<!-- end -->";

fn describe(form: &Type) -> String {
    match form {
        Type::Boolean => "boolean".to_owned(),
        Type::Count => "integer".to_owned(),
        Type::Number => "number".to_owned(),
        Type::Text => "text".to_owned(),
        Type::Colour => "`\"#rrggbb\"`".to_owned(),
        Type::Choice(words) => format!("one of {}", list(words.iter().copied())),
        Type::Label => "text or integer".to_owned(),
        Type::File(extensions) => format!("path of an `.{}` file", extensions.join("` or `.")),
        Type::Vector => "vector".to_owned(),
        Type::Turn => "number in 2D, vector in 3D".to_owned(),
        Type::Particle => "particle".to_owned(),
        Type::Table(_) => "table".to_owned(),
        Type::List(item) => match &**item {
            Type::Pair(half) => format!("pairs of {}s", describe(half)),
            item => format!("{}s", describe(item)),
        },
        Type::Pair(item) => format!("2 {}s", describe(item)),
        Type::OneOrEach(item) => format!("{}, or one per point", describe(item)),
    }
}

/// The row for `field`, then those of any table in it, unless one like it has been `shown`.
fn rows<'a>(field: &'a Field, prefix: &str, shown: &mut Vec<&'a Schema>, text: &mut String) {
    let Field { key, unit, help, .. } = field;
    let default = match &field.absence {
        Absence::Refused => "required".to_owned(),
        Absence::Allowed => String::new(),
        Absence::Default(value) => format!("`{value}`"),
    };
    // Every place has the bounds of the world, which the page states once.
    let is_place = field.bounds.least == Some(-WORLD_SIZE);
    let bounds = if is_place { String::new() } else { field.bounds.to_string() };
    let fewest =
        if field.fewest > 1 { format!("{} or more ", field.fewest) } else { String::new() };
    let parts = [fewest + &describe(&field.form), bounds];
    let form = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(", ");
    *text += &format!("| `{prefix}{key}` | {form} | {unit} | {default} | {help} |\n");
    if let Type::List(item) = &field.form
        && let Type::Table(schema) = &**item
        && !shown.contains(&schema)
    {
        shown.push(schema);
        for field in &schema.fields {
            rows(field, &format!("{prefix}{key}[i]."), shown, text);
        }
    } else if let Type::Table(schema) = &field.form {
        for field in &schema.fields {
            rows(field, &format!("{prefix}{key}."), shown, text);
        }
    }
}

fn table(schemas: &[&Schema]) -> String {
    let mut text = "| Key | Value | Unit | Default | Meaning |\n|---|---|---|---|---|\n".to_owned();
    let mut fields = Vec::from_iter(schemas.iter().flat_map(|schema| &schema.fields));
    fields.sort_by_key(|field| field.key == "handles");
    let mut shown = Vec::new();
    fields.into_iter().for_each(|field| rows(field, "", &mut shown, &mut text));
    text
}

fn section(name: &str, schema: &Schema, remark: &str) -> String {
    let keys =
        if schema.fields.is_empty() { String::new() } else { format!("\n{}", table(&[schema])) };
    format!("### `{name}`\n\n{}{remark}\n{keys}", schema.summary)
}

/// A table for each set of presets.
fn presets(registry: &Registry) -> String {
    let schema = |name| &registry.objects().find(|kind| kind.name == name).unwrap().schema;
    let Type::Table(filling) = &schema("mesh").field("solid").unwrap().form else { unreachable!() };
    let sorts = [("cloth", schema("cloth")), ("strand", schema("strand")), ("solid", filling)];
    let tables = sorts.map(|(name, schema)| {
        let presets = schema.field("material").unwrap().presets;
        let keys =
            String::from_iter(presets[0].values.iter().map(|(key, _)| format!(" `{key}` |")));
        let rows = presets.iter().map(|preset| {
            let values = preset
                .values
                .iter()
                .map(|&(_, value)| format!(" {} |", crate::schema::Value::Number(value)));
            format!("| `{}` |{}\n", preset.name, String::from_iter(values))
        });
        format!(
            "| For a {name} |{keys}\n|---|{}\n{}",
            "---|".repeat(presets[0].values.len()),
            String::from_iter(rows)
        )
    });
    tables.join("\n")
}

fn limits() -> String {
    let limits = [
        ("Particles, with all that emitters will feed", MAX_PARTICLES.to_string()),
        ("Springs and rods", MAX_LINKS.to_string()),
        ("Objects", MAX_OBJECTS.to_string()),
        (
            "Rows of joints: one for each attached particle or stitch, and four for any other joint",
            sinew_core::limits::MAX_COUPLINGS.to_string(),
        ),
        ("Planes", MAX_PLANES.to_string()),
        ("Cells in a fluid's grid", sinew_core::limits::MAX_FLUID_CELLS.to_string()),
        ("Edges at one particle", MAX_SPOKES.to_string()),
        ("Particles within three radii of one, along the links", MAX_CROWDING.to_string()),
        ("`set` inputs", MAX_CHANGES.to_string()),
        ("Particles that `remove` inputs name", MAX_REMOVED.to_string()),
        (
            "Tables that choose particles, each times the size of its object",
            MAX_SEARCHED.to_string(),
        ),
        ("Any coordinate", format!("±{WORLD_SIZE:e} m")),
        ("Shortest edge, and least radius of what moves freely", format!("{MIN_LENGTH:e} m")),
        ("Any other number", format!("±{MAX_NUMBER:e}")),
        ("Segments that an emitter feeds in a tick", MAX_BIRTHS.to_string()),
        ("File size", format!("{} MiB", MAX_FILE_SIZE >> 20)),
        ("Size of an OBJ file", format!("{} MiB", MAX_OBJ_SIZE >> 20)),
        ("Size of a glTF file with its buffers", format!("{} MiB", MAX_GLTF_SIZE >> 20)),
        ("Numbered OBJ files in a run", MAX_FRAMES.to_string()),
        ("Numbers taken from a glTF file, or from such a run", MAX_NUMBERS.to_string()),
        ("Corners of one face", MAX_CORNERS.to_string()),
        ("Size of an SVG file, packed or unpacked", format!("{} MiB", MAX_SVG_SIZE >> 20)),
        ("Lines and curves in an SVG file", MAX_CURVES.to_string()),
        ("SVG elements inside each other", MAX_SVG_DEPTH.to_string()),
        (
            "Steps in applying an SVG file's styles, one for each byte compared or copied",
            MAX_STYLE_STEPS.to_string(),
        ),
        ("Lists and tables inside each other", MAX_NESTING.to_string()),
        ("Characters in a name", MAX_NAME_LENGTH.to_string()),
    ];
    let rows = limits.map(|(what, limit)| format!("| {what} | {limit} |\n"));
    format!("| What | Limit |\n|---|---|\n{}", rows.concat())
}

fn blocks() -> BTreeMap<&'static str, String> {
    let (registry, common) = (Registry::standard(), Common::schema());
    let kinds = registry.objects().map(|kind| {
        let absent = list(common.keys().filter(|&key| !kind.keys().any(|own| own == key)));
        let remark =
            if absent.is_empty() { absent } else { format!(" It does not take {absent}.") };
        (kind.name, section(kind.name, &kind.schema, &remark))
    });
    let forces = registry.forces().map(|force| section(force.name, &force.schema, ""));
    let backends = registry.backends().map(|backend| section(backend.name, &backend.schema, ""));
    let stages = registry.contacts().map(|stage| {
        format!("| `{}` | {} | {} |\n", stage.name, stage.schema.summary, list(stage.schema.keys()))
    });
    let inputs = commands::<2>().into_iter().map(|(name, (schema, _))| section(name, &schema, ""));
    let join = |first: &Schema, rest: &mut dyn Iterator<Item = String>| {
        Vec::from_iter([table(&[first])].into_iter().chain(rest)).join("\n")
    };
    let tables = [
        ("top", table(&[&Version::schema(), &Space::schema(), &WorldKeys::schema()])),
        ("solver", join(&Solver::schema(), &mut { backends })),
        (
            "contact",
            format!(
                "| Stage | What it does | Keys |\n|---|---|---|\n{}",
                String::from_iter(stages)
            ),
        ),
        ("camera", table(&[&registry.camera()])),
        ("common", table(&[&common])),
        ("selection", table(&[&Selector::schema()])),
        (
            "joints",
            join(
                &Joining::schema(),
                &mut joints::kinds().iter().map(|(name, schema)| section(name, schema, "")),
            ),
        ),
        ("forces", join(&Named::schema(), &mut { forces })),
        ("inputs", join(&Timing::schema(), &mut { inputs })),
        ("presets", presets(&registry)),
        ("limits", limits()),
        ("builtin", gallery()),
    ];
    tables.into_iter().chain(kinds).collect()
}

fn gallery() -> String {
    let cell = |scene: &Builtin| {
        let Builtin { name, summary, .. } = scene;
        format!(" ![](../editor/thumbnails/{name}.png) `{name}`<br>{summary} |")
    };
    let rows = builtin_scenes().chunks(3).map(|row| String::from_iter(row.iter().map(cell)));
    format!("| | | |\n|---|---|---|\n{}", String::from_iter(rows.map(|row| format!("|{row}\n"))))
}

/// The help of a key links to a heading as `#anchor`, or to a page of `docs`. This makes those lead there from `page`.
fn linked(block: &str, page: &str, homes: &BTreeMap<String, &str>) -> String {
    let up = if page.contains('/') { "../" } else { "" };
    let mut pieces = block.split("](");
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let way = match piece.strip_prefix('#').map(|it| homes[it.split(')').next().unwrap()]) {
            Some(home) if home == page => String::new(),
            Some(home) => format!("{up}{home}").replace("../scenes/", ""),
            None => up.to_owned(),
        };
        text += &format!("]({way}{piece}");
    }
    text
}

#[test]
fn reference_tables_match_the_schemas() {
    let subjects = std::fs::read_dir(format!("{DOCS}/scenes")).unwrap();
    let names = subjects.map(|it| format!("scenes/{}", it.unwrap().file_name().display()));
    let read = |name: String| {
        let text = std::fs::read_to_string(format!("{DOCS}/{name}")).unwrap();
        (name, text.replace("\r\n", "\n"))
    };
    let pages =
        Vec::from_iter(names.chain(["scenes.md", "gallery.md"].map(String::from)).map(read));
    let mut homes = BTreeMap::new();
    for (name, page) in &pages {
        let titles = page.lines().filter_map(|line| line.strip_prefix("## "));
        homes.extend(titles.map(|title| (title.to_lowercase().replace(' ', "-"), name.as_str())));
    }
    let mut blocks = blocks();
    for (name, page) in &pages {
        let mut pieces = page.split(OPEN);
        let mut current = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (key, _) = piece.split_once(" -->").unwrap();
            let (_, prose) = piece.split_once(CLOSE).unwrap();
            let block = linked(&blocks.remove(key).unwrap(), name, &homes);
            current += &format!("{OPEN}{key} -->\n{block}{CLOSE}{prose}");
        }
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(format!("{DOCS}/{name}"), &current).unwrap();
        } else {
            assert!(*page == current, "run `UPDATE_DOCS=1 cargo test --workspace reference`");
        }
    }
    assert!(blocks.is_empty(), "no page has a place for {:?}", blocks.keys());
}

#[test]
fn first_example_in_the_reference_starts() {
    let page = std::fs::read_to_string(format!("{DOCS}/scenes.md")).unwrap();
    let example = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let scene = crate::Scene::parse("example", example).unwrap();
    let simulation = scene.start(&Registry::standard(), sinew_core::Executor::serial()).unwrap();
    assert_eq!(simulation.duration(), 3.0);
}
