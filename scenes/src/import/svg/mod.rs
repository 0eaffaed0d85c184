//! Reads the visible outlines of an SVG file.
//!
//! The file is first written again as [`plain`] SVG, with its styles applied. usvg resolves the
//! shapes, viewports and clones of that. An outline is the path itself: the width, dashes and
//! arrowheads of its stroke are how it is painted, and are left out.

mod cascade;
mod css;
mod duplicates;
mod expansion;
mod markup;
mod omission;
mod paint;
mod plain;
mod trace;
mod transform;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::thread;

use usvg::roxmltree::{self, Document, ParsingOptions};
use usvg::{Options, Resolvers, Tree};

use self::omission::Omissions;
use self::trace::Tracer;
use super::{Drawing, Geometry, Groups, ReadError, Reading};
use crate::limits::MAX_SVG_DEPTH;

/// Bytes of stack for usvg, which recurses through groups and references.
const STACK_SIZE: usize = 64 << 20;

pub(super) fn read(text: &str) -> Result<Reading, ReadError> {
    thread::scope(|scope| {
        let reader = thread::Builder::new().stack_size(STACK_SIZE);
        let reader = reader.spawn_scoped(scope, || parse(text)).map_err(unplaced)?;
        reader.join().unwrap_or_else(|_| Err(unplaced("the SVG parser failed on it")))
    })
}

fn unplaced(cause: impl ToString) -> ReadError {
    ReadError { line: None, cause: cause.to_string() }
}

fn parse(text: &str) -> Result<Reading, ReadError> {
    expansion::check_entities(text).map_err(unplaced)?;
    // Illustrator declares its namespaces as entities.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
        let is_at_end = matches!(error, NoRootNode | UnclosedRootNode | UnexpectedEndOfStream);
        let line = if is_at_end { text.lines().count().max(1) as u32 } else { error.pos().row };
        ReadError { line: Some(line), cause: format!("it is not well-formed SVG: {error}") }
    })?;
    if markup::svg_name(document.root_element()) != "svg" {
        return Err(unplaced("it is XML, but not SVG"));
    }

    let mut omissions = Omissions::new(&document);
    let tree = plain::rewrite(&document, &mut omissions).and_then(|plain| resolve(&plain));
    let tree = tree.map_err(unplaced)?;
    let Tracer { outlines, drawn, is_clipped, .. } = Tracer::of(&tree).map_err(unplaced)?;
    let mut warnings = omissions.warnings();
    if outlines.is_empty() {
        let reasons = ["it has no visible outline".to_owned()].into_iter().chain(warnings);
        return Err(unplaced(Vec::from_iter(reasons).join("; ")));
    }
    if is_clipped {
        warnings.push("ignored its clipping, so outlines are whole".to_owned());
    }
    let drawing = Drawing { outlines, groups: groups(&document, drawn) };
    Ok(Reading { geometry: Geometry::Drawing(Arc::new(drawing)), warnings })
}

/// Has usvg resolve plain SVG, which names no other file.
fn resolve(plain: &str) -> Result<Tree, String> {
    let document = Document::parse(plain).map_err(|error| error.to_string())?;
    expansion::check_references(&document)?;
    // A `use` adds a level of its own.
    let (max_depth, font_size) = (2 * MAX_SVG_DEPTH, transform::FONT_SIZE as f32);
    let options = Options { max_depth, font_size, ..Options::default() };
    Tree::from_xmltree(&document, &options, &Resolvers::default())
        .map_err(|error| error.to_string())
}

/// The corner and the size of the box round the outlines of one plain element, on a page of this
/// size. One that has a clone in it cannot be measured by itself.
fn bounds(markup: &str, [width, height]: [f64; 2]) -> Option<([f64; 2], [f64; 2])> {
    if markup.contains("<use") {
        return None;
    }
    let tree = resolve(&format!("<svg viewBox='0 0 {width} {height}'>{markup}</svg>")).ok()?;
    let bounds = tree.root().bounding_box()?;
    Some((
        [bounds.x(), bounds.y()].map(f64::from),
        [bounds.width(), bounds.height()].map(f64::from),
    ))
}

/// An outline is in a group for the id of each element that drew it, and of all those around that.
fn groups(document: &Document<'_>, mut drawn: Vec<(&str, u32)>) -> Groups {
    drawn.sort_by_key(|&(_, outline)| outline);
    drawn.dedup();
    let mut runs = BTreeMap::<_, Vec<Range<u32>>>::new();
    for (element, outline) in drawn {
        for node in markup::source(document, element).iter().flat_map(|node| node.ancestors()) {
            let runs = runs.entry(node.id().get()).or_default();
            match runs.last_mut() {
                Some(last) if last.end >= outline => last.end = outline + 1,
                _ => runs.push(outline..outline + 1),
            }
        }
    }
    let named = document.descendants().filter_map(|node| {
        Some((node.attribute("id")?.to_owned(), runs.remove(&node.id().get())?))
    });
    named.collect()
}
