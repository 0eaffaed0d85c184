//! A table that chooses particles: `box`, `near`, `group` or `vertices`.

use std::collections::BTreeSet;

use serde::Deserialize;
use sinew_core::Vector;
use sinew_core::limits::MIN_LENGTH;

use super::Candidates;
use crate::build::usage::Resource;
use crate::limits::MAX_SEARCHED;
use crate::schema::{Coordinates, Field, Parameters};
use crate::{Fault, Schema};

/// How far outside a `box`, in metres, a particle may be. One that is meant to be on its side is
/// often off it by rounding.
const SLACK: f64 = MIN_LENGTH / 2.0;

/// Its schema is written out because `box` is a keyword of Rust.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Selector {
    r#box: Option<[Coordinates; 2]>,
    near: Option<Coordinates>,
    group: Option<String>,
    vertices: Option<Vec<u32>>,
}

impl Parameters for Selector {
    fn schema() -> Schema {
        let fields = vec![
            Field::of::<Option<[Coordinates; 2]>>(
                "box",
                "Those that start between these opposite corners, or on a side.",
            )
            .place(),
            Field::of::<Option<Coordinates>>("near", "The one that starts nearest to this point.")
                .place(),
            Field::of::<Option<String>>(
                "group",
                "Those of an OBJ file's `g` or `o`, or of an SVG file's `id`.",
            ),
            Field::of::<Option<Vec<u32>>>(
                "vertices",
                "Those of these vertices of an OBJ file, counted from 0, in this order.",
            )
            .fewest(1),
        ];
        Schema::new("Chooses particles, by one of these keys.", fields)
    }
}

impl Selector {
    /// At least one particle, and none twice. A fault is placed at `key`.
    pub(super) fn choose(&self, key: &str, among: &Candidates<'_>) -> Result<Vec<u32>, Fault> {
        let nothing =
            |advice: &str| Fault::new(format!("`{key}` chooses no particle"), advice).at(key);
        let positions = &among.positions[..];
        if positions.is_empty() {
            return Err(nothing("the object starts with no particles"));
        }
        let file = |own: &str| {
            let advice = "the object is not from a file; use `box`, `near` or indices";
            among.provenance.ok_or_else(|| nothing(advice).at(own))
        };
        let chosen = match self {
            Self { r#box: Some(corners), near: None, group: None, vertices: None } => {
                search(key, among, positions.len())?;
                inside(positions, bounds(&corners.map(Coordinates::vector)))
            }
            Self { r#box: None, near: Some(point), group: None, vertices: None } => {
                search(key, among, positions.len())?;
                vec![nearest(positions, point.vector())]
            }
            Self { r#box: None, near: None, group: Some(name), vertices: None } => {
                let file = file("group")?;
                search(key, among, file.size())?;
                file.group(name).map_err(|fault| fault.at(key).at("group"))?
            }
            Self { r#box: None, near: None, group: None, vertices: Some(vertices) } => {
                let (file, mut known) = (file("vertices")?, BTreeSet::new());
                let particle = |(item, &vertex): (usize, &u32)| {
                    file.vertex(vertex).map_err(|fault| fault.at(key).at("vertices").item(item))
                };
                let mut chosen: Vec<_> =
                    vertices.iter().enumerate().map(particle).collect::<Result<_, _>>()?;
                chosen.retain(|&particle| known.insert(particle));
                chosen
            }
            _ => {
                let advice = "give one of `box`, `near`, `group` and `vertices`; a list may hold several tables";
                return Err(Fault::invalid(key, advice));
            }
        };
        match (chosen.is_empty(), &self.group) {
            (false, _) => Ok(chosen),
            (true, Some(_)) => Err(nothing("all of that group was dropped from the file")),
            (true, None) => {
                let axes = if positions.iter().all(|at| at[2] == 0.0) { 2 } else { 3 };
                let [low, high] = bounds(positions).map(|at| at.0.map(|at| at as f32));
                let (low, high) = (&low[..axes], &high[..axes]);
                Err(nothing(&format!(
                    "none is in the `box`; the particles start between {low:?} and {high:?}"
                )))
            }
        }
    }
}

/// Counts a search through so many particles towards the limit.
fn search(key: &str, among: &Candidates<'_>, count: usize) -> Result<(), Fault> {
    if among.meter.charge(Resource::Searched, count as u64) <= MAX_SEARCHED {
        return Ok(());
    }
    let problem = format!("tables that search more particles than the limit of {MAX_SEARCHED}");
    Err(Fault::new(problem, "use fewer tables, or indices").at(key))
}

/// The points in a box. This and `nearest` spell out the axes: the crate is optimised for size, which would leave a
/// call for each of them.
fn inside(points: &[Vector<3>], [Vector(low), Vector(high)]: [Vector<3>; 2]) -> Vec<u32> {
    let [x_span, y_span, z_span] = [0, 1, 2].map(|axis| low[axis] - SLACK..=high[axis] + SLACK);
    let mut chosen = Vec::new();
    for (index, Vector([x, y, z])) in points.iter().enumerate() {
        if x_span.contains(x) && y_span.contains(y) && z_span.contains(z) {
            chosen.push(index as u32);
        }
    }
    chosen
}

/// The first of the points that are nearest to a place.
fn nearest(points: &[Vector<3>], Vector(place): Vector<3>) -> u32 {
    let (mut best, mut least) = (0, f64::INFINITY);
    for (index, Vector(at)) in points.iter().enumerate() {
        let (x, y, z) = (at[0] - place[0], at[1] - place[1], at[2] - place[2]);
        let square = x * x + y * y + z * z;
        if square < least {
            (best, least) = (index as u32, square);
        }
    }
    best
}

/// The least and greatest coordinates of some points.
fn bounds(points: &[Vector<3>]) -> [Vector<3>; 2] {
    [f64::min, f64::max].map(|pick| {
        Vector([0, 1, 2].map(|axis| points.iter().map(|at| at[axis]).reduce(pick).unwrap_or(0.0)))
    })
}
