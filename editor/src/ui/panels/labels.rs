//! What the inspector calls keys, how it groups them, and what it says of those that are left out.

use sinew_core::Link;
use sinew_scenes::Piece;
use sinew_scenes::schema::{Field, Type};
use toml_edit::Item;

use crate::document::tree;
use crate::platform::words::{self, capitalised};

pub fn of(key: &str) -> String {
    let known = match key {
        "a" => "First object",
        "b" => "Second object",
        "at" => "Time",
        "bend" => "Bend stiffness",
        "bulk" => "Bulk modulus",
        "center" => "Centre",
        "cg_iterations" => "CG iterations",
        "collide" => "Collides",
        "color" => "Colour",
        "contact" => "Contact stages",
        "fps" => "Frames a second",
        "max_force" => "Greatest force",
        "max_strain" => "Greatest strain",
        "max_torque" => "Greatest torque",
        "motion" => "Keys",
        "poisson" => "Poisson's ratio",
        "rest" => "At rest",
        "restitution" => "Bounce",
        "self_collide" => "Hits itself",
        "shear" => "Shear",
        "stretch" => "Stretch stiffness",
        "twist" => "Twist stiffness",
        "u" => "First side",
        "v" => "Second side",
        "young" => "Young's modulus",
        _ => return capitalised(&key.replace('_', " ")),
    };
    known.to_owned()
}

/// The groups of an object's keys, in order. The first has no title.
pub const GROUPS: [&str; 5] = ["", "Shape", "Material", "Contact", "Motion"];

/// Which of those a key is in. A `radius` may be the object's size, which it cannot do without.
pub fn group(field: &Field) -> usize {
    match field.key {
        "name" | "color" => 0,
        "friction" | "restitution" | "self_collide" => 3,
        "radius" if field.absence != sinew_scenes::schema::Absence::Refused => 3,
        "velocity" | "spin" | "fixed" | "pins" | "handles" | "motion" | "pivot" | "axis"
        | "muscles" | "steer" | "period" | "phase" | "follow" | "animation" | "fps" | "delay"
        | "repeat" | "cadence" | "swing" | "in_place" => 4,
        "count" | "seed" | "twist_angle" => 1,
        "material" | "rest" | "grain" | "solid" | "sheet" | "strand" | "springs" | "rods" => 2,
        _ if field.unit == "m" || !matches!(field.form, Type::Number | Type::OneOrEach(_)) => 1,
        _ => 2,
    }
}

/// What a key that is left out means, as far as its help says.
pub fn meaning(field: &Field) -> String {
    let said = field
        .help
        .split_once("Left out, ")
        .map(|it| it.1.split(". ").next().unwrap_or_default().trim_end_matches('.'));
    match said.map(|it| {
        it.trim_start_matches("there is ").trim_start_matches("they are ").replace('`', "")
    }) {
        Some(words) if words.replace(',', "").parse::<f64>().is_ok() => {
            format!("{words} {}", field.unit)
        }
        Some(words) => words,
        None if field.form == Type::Turn => "0".to_owned(),
        None => "none".to_owned(),
    }
}

/// The value that an object has been built with, for a key of its `table` that is left out.
pub fn in_use(field: &Field, table: &Item, piece: &Piece, fields: &[Field]) -> Option<String> {
    let (part, is_roller) = (&piece.part, tree::text(table, "kind") == Some("roller"));
    let number = |key: &str| {
        let default = crate::document::starter::default(fields.iter().find(|it| it.key == key)?, 3)
            .map(Item::Value);
        tree::read_number(table.get(key).or(default.as_ref())?)
    };
    let spring = part.links.iter().rfind(|link| !link.is_rod());
    let value = match field.key {
        "name" => return Some(piece.name.clone()),
        "density" if table.get("mass").is_some() => return Some("from its mass".to_owned()),
        "stretch" => return Some("does not stretch".to_owned()),
        "mass" => part.particles.iter().map(|particle| particle.mass).sum(),
        "radius" => piece.radius,
        "segments" => part.links.len() as f64,
        "segment_length" => {
            part.links.iter().map(|link| link.rest).sum::<f64>() / part.links.len() as f64
        }
        "shear" => 0.1 * number("stretch")?,
        "stiffness" if is_roller => spring?.stiffness,
        "damping" if is_roller => spring?.damping,
        _ => return None,
    };
    value.is_finite().then(|| format!("{} {}", words::figure(value, 4), field.unit))
}

/// The same for a key of a link.
pub fn in_use_by_link(field: &Field, link: &Link) -> Option<String> {
    (field.key == "rest").then(|| format!("{} m", words::figure(link.rest, 4)))
}
