//! Reads the visible outlines of an SVG file.
//!
//! usvg resolves styles, units, shapes and clones. An outline is the path itself: the width, dashes
//! and arrowheads of its stroke are how it is painted, and are left out.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread;

use usvg::roxmltree::{self, Document, ParsingOptions};
use usvg::tiny_skia_path::{PathSegment, Point};
use usvg::{Group, ImageHrefResolver, Node, Options, Resolvers, Transform, Tree};

use super::geometry::is_moderate;
use super::{Curve, Drawing, Flaw, Geometry, Outline, Reading, Tally, expansion};
use crate::limits::{MAX_CURVES, MAX_NUMBER, MAX_SVG_DEPTH};

/// Bytes of stack for usvg, which recurses through groups and references.
const STACK_SIZE: usize = 64 << 20;

/// Turns off what is only paint, and would add outlines or hide them for the wrong reason.
const PLAIN: &str = "* { marker: none !important; filter: none !important; \
                     mask: none !important; background-color: none !important }";

/// The share of its size by which a shape may stick out of a clipping path unremarked. A frame is
/// often drawn exactly round what it holds.
const CLIP_SLACK: f32 = 0.01;

pub(super) fn read(text: &str) -> Result<Reading, Flaw> {
    thread::scope(|scope| {
        let reader = thread::Builder::new().stack_size(STACK_SIZE);
        let reader = reader.spawn_scoped(scope, || parse(text)).map_err(unplaced)?;
        reader.join().unwrap_or_else(|_| Err(unplaced("the SVG parser failed on it")))
    })
}

fn unplaced(cause: impl ToString) -> Flaw {
    Flaw { line: None, cause: cause.to_string() }
}

fn parse(text: &str) -> Result<Reading, Flaw> {
    expansion::check_entities(text).map_err(unplaced)?;
    // Illustrator declares its namespaces as entities.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
        let is_at_end = matches!(error, NoRootNode | UnclosedRootNode | UnexpectedEndOfStream);
        let line = if is_at_end { text.lines().count().max(1) as u32 } else { error.pos().row };
        Flaw { line: Some(line), cause: format!("it is not well-formed SVG: {error}") }
    })?;
    if document.root_element().tag_name().name() != "svg" {
        return Err(unplaced("it is XML, but not SVG"));
    }
    expansion::check_references(&document).map_err(unplaced)?;

    let style_sheet = Some(PLAIN.to_owned());
    // A `use` adds a level of its own.
    let options = Options { style_sheet, max_depth: 2 * MAX_SVG_DEPTH, ..Options::default() };
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    let tree = Tree::from_xmltree(&document, &options, &Resolvers { image_href });

    let mut tracer = Tracer::default();
    tracer.group(tree.map_err(unplaced)?.root(), Affine::UPRIGHT).map_err(unplaced)?;
    let mut warnings = omissions(&document);
    if tracer.drawing.outlines.is_empty() {
        let reasons = ["it has no visible outline".to_owned()].into_iter().chain(warnings);
        return Err(unplaced(Vec::from_iter(reasons).join("; ")));
    }
    if tracer.is_clipped {
        warnings.push("ignored its clipping, so outlines are whole".to_owned());
    }
    Ok(Reading { geometry: Geometry::Drawing(Arc::new(tracer.drawing)), warnings })
}

/// What a viewer would show otherwise than the outlines do.
fn omissions(document: &Document<'_>) -> Vec<String> {
    let [mut texts, mut images, mut masks, mut misprints] = [(); 4].map(|()| Tally::default());
    let breaks = Vec::from_iter(document.input_text().match_indices('\n').map(|(at, _)| at));
    for node in document.descendants() {
        let is_misprinted = |data| svgtypes::PathParser::from(data).any(|step| step.is_err());
        let tally = match node.tag_name().name() {
            "text" | "flowRoot" => &mut texts,
            "image" => &mut images,
            "mask" => &mut masks,
            "path" if node.attribute("d").is_some_and(is_misprinted) => &mut misprints,
            _ => continue,
        };
        tally.add(1 + breaks.partition_point(|&at| at < node.range().start) as u32);
    }
    let advised = |warning| format!("{warning}; convert text to paths to keep it");
    let warnings = [
        texts.warning("ignored", ["text", "texts"]).map(advised),
        images.warning("ignored", ["image", "images"]),
        masks.warning("ignored", ["mask", "masks"]),
        misprints.warning("stopped at an error in", ["path", "paths"]),
    ];
    warnings.into_iter().flatten().collect()
}

/// The rows of a transform, in `f64` so that nested ones add no rounding to the file's own.
#[derive(Clone, Copy)]
struct Affine([[f64; 3]; 2]);

impl Affine {
    /// SVG has y down.
    const UPRIGHT: Self = Self([[1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]);

    fn after(self, inner: Transform) -> Self {
        let [sx, ky, kx, sy, tx, ty] =
            [inner.sx, inner.ky, inner.kx, inner.sy, inner.tx, inner.ty].map(f64::from);
        Self(self.0.map(|[a, b, c]| [a * sx + b * ky, a * kx + b * sy, a * tx + b * ty + c]))
    }

    fn apply(self, point: Point) -> [f64; 2] {
        self.0.map(|[a, b, c]| a * f64::from(point.x) + b * f64::from(point.y) + c)
    }
}

#[derive(Default)]
struct Tracer {
    drawing: Drawing,
    curves: usize,
    /// The bits of each outline so far. Figma writes a shape twice, for its fill and its stroke.
    known: BTreeSet<Vec<u64>>,
    /// Whether a clipping path hides part of something.
    is_clipped: bool,
}

impl Tracer {
    fn group(&mut self, group: &Group, outer: Affine) -> Result<(), String> {
        if group.opacity().get() == 0.0 {
            return Ok(());
        }
        self.is_clipped |= sticks_out(group) == Some(true);
        let transform = outer.after(group.transform());
        group.children().iter().try_for_each(|child| match child {
            Node::Group(group) => self.group(group, transform),
            Node::Path(path) if is_painted(path) => self.path(path, transform),
            _ => Ok(()),
        })
    }

    fn path(&mut self, path: &usvg::Path, transform: Affine) -> Result<(), String> {
        let mut outline = Outline { start: [0.0; 2], curves: Vec::new() };
        let at = |point| transform.apply(point);
        for segment in path.data().segments() {
            let pen = outline.curves.last().map_or(outline.start, |curve| curve.end);
            let (controls, end) = match segment {
                PathSegment::MoveTo(start) => {
                    let next = Outline { start: at(start), curves: Vec::new() };
                    self.keep(std::mem::replace(&mut outline, next))?;
                    continue;
                }
                PathSegment::LineTo(end) => (None, at(end)),
                PathSegment::Close => (None, outline.start),
                PathSegment::CubicTo(first, second, end) => {
                    (Some([at(first), at(second)]), at(end))
                }
                PathSegment::QuadTo(control, end) => {
                    let raised = |end: [f64; 2]| {
                        [0, 1].map(|axis| (end[axis] + 2.0 * at(control)[axis]) / 3.0)
                    };
                    (Some([pen, at(end)].map(raised)), at(end))
                }
            };
            if end != pen || controls.is_some_and(|controls| controls != [pen; 2]) {
                outline.curves.push(Curve { controls, end });
            }
        }
        self.keep(outline)
    }

    fn keep(&mut self, outline: Outline) -> Result<(), String> {
        let numbers = || outline.points().flatten();
        if outline.curves.is_empty() || !self.known.insert(numbers().map(f64::to_bits).collect()) {
            return Ok(());
        }
        if !numbers().all(is_moderate) {
            return Err(format!("it has a point past the limit of ±{MAX_NUMBER:e}"));
        }
        self.curves += outline.curves.len();
        if self.curves > MAX_CURVES {
            return Err(format!("it is past the limit of {MAX_CURVES} lines and curves"));
        }
        self.drawing.outlines.push(outline);
        Ok(())
    }
}

fn is_painted(path: &usvg::Path) -> bool {
    let opacities =
        [path.fill().map(usvg::Fill::opacity), path.stroke().map(usvg::Stroke::opacity)];
    path.is_visible() && opacities.into_iter().flatten().any(|opacity| opacity.get() > 0.0)
}

/// Whether a group reaches beyond the box round its clipping path, if it has one.
fn sticks_out(group: &Group) -> Option<bool> {
    let (clip, inner) = (group.clip_path()?, group.bounding_box()?);
    let frame = clip.root().bounding_box()?.transform(clip.transform())?;
    let excess = [
        frame.left() - inner.left(),
        frame.top() - inner.top(),
        inner.right() - frame.right(),
        inner.bottom() - frame.bottom(),
    ];
    Some(excess.iter().any(|&excess| excess > CLIP_SLACK * frame.width().max(frame.height())))
}
