//! Follows the painted paths of usvg's tree, and gives their outlines with y up.

use usvg::tiny_skia_path::{PathSegment, Point};
use usvg::{Group, Node, Transform, Tree};

use super::duplicates::Duplicates;
use crate::import::geometry::is_moderate;
use crate::import::{Curve, Outline};
use crate::limits::{MAX_CURVES, MAX_NUMBER};

/// The share of its size by which a shape may stick out of a clipping path unremarked. A frame is
/// often drawn exactly round what it holds.
const CLIP_SLACK: f32 = 0.01;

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
pub(super) struct Tracer<'a> {
    pub outlines: Vec<Outline>,
    /// Each time that an outline was drawn: the id of the element that drew it, and its index.
    pub drawn: Vec<(&'a str, u32)>,
    /// Whether a clipping path hides part of something.
    pub is_clipped: bool,
    /// The id of the element that is being followed. What a clone holds has the clone's.
    element: &'a str,
    curves: usize,
    duplicates: Duplicates,
}

impl<'a> Tracer<'a> {
    pub fn of(tree: &'a Tree) -> Result<Self, String> {
        let mut tracer = Self::default();
        tracer.group(tree.root(), Affine::UPRIGHT)?;
        Ok(tracer)
    }

    fn group(&mut self, group: &'a Group, outer: Affine) -> Result<(), String> {
        if group.opacity().get() == 0.0 {
            return Ok(());
        }
        self.is_clipped |= sticks_out(group) == Some(true);
        let (transform, element) = (outer.after(group.transform()), self.element);
        group.children().iter().try_for_each(|child| {
            self.element = if child.id().is_empty() { element } else { child.id() };
            match child {
                Node::Group(group) => self.group(group, transform),
                Node::Path(path) if is_painted(path) => self.path(path, transform),
                _ => Ok(()),
            }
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
        if outline.curves.is_empty() {
            return Ok(());
        }
        if !outline.points().flatten().all(is_moderate) {
            return Err(format!("it has a point past the limit of ±{MAX_NUMBER:e}"));
        }
        let index = self.outlines.len() as u32;
        let original = self.duplicates.find_or_add(&outline, index);
        self.drawn.push((self.element, original.unwrap_or(index)));
        if original.is_some() {
            return Ok(());
        }
        self.curves += outline.curves.len();
        if self.curves > MAX_CURVES {
            return Err(format!("it is past the limit of {MAX_CURVES} lines and curves"));
        }
        self.outlines.push(outline);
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
