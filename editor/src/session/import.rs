//! Adds an object that is made from a file, at a size and a place where it can be seen.
//!
//! It starts fixed if its kind can be, since a file that was not drawn for simulation often crosses
//! itself. The file is tried by itself first, so one that cannot be read leaves the scene as it was.

use std::path::{Path, PathBuf};

use sinew_core::{Shape, Vector};
use sinew_scenes::schema::Type;
use sinew_scenes::{Piece, Plugin, Scene};
use toml_edit::{DocumentMut, Value};

use super::Session;
use crate::document::entries::Section;
use crate::document::{entries, paths, tree};
use crate::tools::Tool;
use crate::viewport::camera::round_up;

/// The share of the view's height that a new thing should take.
const SHARE_OF_VIEW: f64 = 0.3;

/// How many times larger or smaller than that a mesh may be and keep the size of its file.
const LEEWAY: f64 = 10.0;

/// The room that is left under it, as a share of its size.
const CLEARANCE: f64 = 0.1;

/// The least and the greatest coordinates of something.
type Extent = [Vector<3>; 2];

impl Session {
    /// Adds an object of this kind, as one step.
    pub fn import(&mut self, plugin: &Plugin, file: &Path) -> Result<(), String> {
        let dimension = self.draft.dimension;
        if let Some(needed) = plugin.only_dimension.filter(|&needed| needed != dimension) {
            return Err(format!(
                "a {} is for {needed}D scenes, and this one is {dimension}D. Choose New {needed}D first.",
                plugin.name
            ));
        }
        let (key, _) = paths::file_key(plugin).ok_or("this kind takes no file")?;
        let path = paths::written(file, self.document.folder()).ok_or("its path is not Unicode")?;
        let form = |key: &str| plugin.schema.field(key).map(|field| &field.form);
        let mut keys = vec![(key, Value::from(path))];
        if matches!(form("role"), Some(Type::Choice(roles)) if roles.contains(&"fixed")) {
            keys.push(("role", "fixed".into()));
        }
        self.reread();

        if let Some(all) = numbered(file).and_then(|it| paths::written(&it, self.document.folder()))
        {
            let frames = [&[(key, Value::from(all))], &keys[1..]].concat();
            keys = if self.try_out(plugin, &frames).is_ok() { frames } else { keys };
        }
        let [low, high] = self.try_out(plugin, &keys)?;
        let excess = longest([low, high]) / (SHARE_OF_VIEW * self.view.projection.span);
        if form("width").is_some() {
            keys.push(("width", tree::length(round_up(1.0 / excess))));
        } else if form("scale").is_some() && !(1.0 / LEEWAY..LEEWAY).contains(&excess) {
            // A power of ten is what a file in other metric units needs.
            keys.push(("scale", tree::number(libm::exp10(-libm::log10(excess).round()))));
        }
        if let Some(place) = ["offset", "center"].into_iter().find(|it| form(it).is_some()) {
            let offset = self.room_for(self.try_out(plugin, &keys)?);
            keys.push((place, tree::vector(offset, dimension)));
        }

        self.choose_tool(Tool::Select);
        self.document.seal();
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let stem = String::from_iter(stem.chars().filter(|letter| !letter.is_control()).take(100));
        self.add_object([plugin.name, &stem], keys);
        self.view.needs_framing = true;
        Ok(())
    }

    /// Reads again the imported files that another program has changed.
    pub fn reread(&mut self) {
        if self.document.reread() {
            self.refresh();
        }
    }

    /// The extent of an object with these keys, or why it cannot be built.
    fn try_out(&self, plugin: &Plugin, keys: &[(&str, Value)]) -> Result<Extent, String> {
        let mut alone = DocumentMut::new();
        tree::set(alone.as_item_mut(), "dimension", (self.draft.dimension as i64).into());
        entries::add(alone.as_item_mut(), Section::Object, [plugin.name; 2], keys.iter().cloned());
        let layout = Scene::parse("import", &alone.to_string()).and_then(|scene| {
            scene.with_imports(self.document.imports().clone()).layout(&self.engine.registry)
        });
        let layout = layout.map_err(|error| error.to_string())?;
        let piece = &layout.pieces()[0];
        extent(piece)
            .ok_or_else(|| piece.fault.clone().map_or("it is empty".to_owned(), |it| it.text))
    }

    /// The offset that takes something to the middle of the view, above whatever is there.
    fn room_for(&self, [low, high]: Extent) -> Vector<3> {
        let (projection, gap) = (&self.view.projection, CLEARANCE * longest([low, high]));
        let mut offset = projection.target() - low.lerp(high, 0.5);
        let is_under = |[from, to]: &Extent| {
            let meets = |axis: usize| {
                from[axis] <= high[axis] + offset[axis] + gap
                    && to[axis] >= low[axis] + offset[axis] - gap
            };
            meets(0) && meets(2)
        };
        let tops = self.draft.pieces().iter().filter_map(extent).filter(is_under);
        let grounds = self.draft.frame.shapes.iter().filter_map(|shape| match *shape {
            Shape::Plane { point, normal } if normal[1] > 0.0 => Some(point[1]),
            _ => None,
        });
        let heights = tops.map(|[_, top]| top[1]).chain(grounds);
        offset[1] = heights.map(|height| height + gap - low[1]).fold(offset[1], f64::max);
        let step = libm::exp10(libm::log10(gap).floor());
        Vector(offset.0.map(|metres| (metres / step).ceil() * step))
    }
}

/// What stands for a `file` and its fellows, if its name ends in a number with zeros in front and the next is there too.
fn numbered(file: &Path) -> Option<PathBuf> {
    let (stem, extension) = (file.file_stem()?.to_str()?, file.extension()?.to_str()?);
    let (name, digits) = stem.split_at(stem.trim_end_matches(|it: char| it.is_ascii_digit()).len());
    let (next, width) = (digits.parse::<u32>().ok()?.checked_add(1)?, digits.len());
    let with = |number: String| file.with_file_name(format!("{name}{number}.{extension}"));
    (digits.starts_with('0') && with(format!("{next:0width$}")).is_file())
        .then(|| with("#".repeat(width)))
}

fn extent(piece: &Piece) -> Option<Extent> {
    let ball = match piece.shape {
        Some(Shape::Sphere { center, radius }) => Some((center, radius)),
        _ => None,
    };
    let balls = piece.part.particles.iter().map(|particle| (particle.position, piece.radius));
    let extents =
        balls.chain(ball).map(|(at, radius)| [-radius, radius].map(|by| at + Vector([by; 3])));
    extents.reduce(|[low, high], [from, to]| {
        [
            Vector(std::array::from_fn(|axis| low[axis].min(from[axis]))),
            Vector(std::array::from_fn(|axis| high[axis].max(to[axis]))),
        ]
    })
}

fn longest([low, high]: Extent) -> f64 {
    (high - low).0.into_iter().fold(0.0, f64::max)
}
