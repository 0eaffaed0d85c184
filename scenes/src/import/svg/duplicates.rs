//! Finds an outline that has been drawn before: either way round, from any corner, and to within
//! rounding. Figma writes a shape twice, for its fill and its stroke, and so do many converters.

use std::collections::BTreeMap;

use sinew_core::Vector;

use crate::import::Outline;

/// Points are the same within this share of the outline's size, for the digits that files drop.
const OF_SIZE: f64 = 5e-5;

/// And within this share of their distance from the origin, for the `f32` that usvg works in.
const OF_DISTANCE: f64 = 1e-6;

/// The sine of the turn under which two straight lines are one.
const STRAIGHT: f64 = 1e-5;

/// The most outlines on each side of a key, and the most first corners, that are tried. It keeps the
/// time linear where thousands nearly coincide.
const MOST_TRIED: usize = 16;

/// Weights of a box's corners in a key. They have no simple ratio, so a grid gives no equal keys.
const WEIGHTS: [f64; 4] = [0.173_205, 0.223_607, 0.264_575, 0.331_662];

/// The outlines so far, by their key and then their index.
#[derive(Default)]
pub(super) struct Duplicates {
    known: BTreeMap<(i64, u32), Shape>,
}

/// An outline as cubic curves, with no corner in the middle of a straight line.
struct Shape {
    /// Each curve's start and two controls, and the last end unless it is closed.
    points: Vec<Vector<2>>,
    is_closed: bool,
    tolerance: f64,
    /// Those of duplicates are within the tolerance of each other.
    key: f64,
}

impl Duplicates {
    /// The index of an earlier copy of `outline`. If it has none, it is remembered under `index`.
    pub fn find_or_add(&mut self, outline: &Outline, index: u32) -> Option<u32> {
        let shape = Shape::of(outline);
        let [low, own, high] =
            [-1.0, 0.0, 1.0].map(|side| (ordered(shape.key + side * shape.tolerance), u32::MAX));
        let below = self.known.range((low.0, 0)..own).rev().take(MOST_TRIED);
        let above = self.known.range(own..high).take(MOST_TRIED);
        let original = below.chain(above).find(|(_, other)| shape.is_like(other));
        let original = original.map(|(&(_, original), _)| original);
        if original.is_none() {
            self.known.insert((own.0, index), shape);
        }
        original
    }
}

/// An integer that is in the same order as the number.
fn ordered(number: f64) -> i64 {
    let size = number.abs().to_bits() as i64;
    if number < 0.0 { -size } else { size }
}

impl Shape {
    fn of(outline: &Outline) -> Self {
        let extreme = |pick: fn(f64, f64) -> f64| {
            let both = |a: [f64; 2], b: [f64; 2]| [pick(a[0], b[0]), pick(a[1], b[1])];
            Vector(outline.points().fold(outline.start, both))
        };
        let (low, high) = (extreme(f64::min), extreme(f64::max));
        let tolerance =
            OF_SIZE * (high - low).length() + OF_DISTANCE * low.length().max(high.length());
        let key = [low.0, high.0].as_flattened().iter().zip(WEIGHTS).map(|(at, by)| at * by).sum();

        // Each corner, with the controls of the curve that leaves it, unless that is straight.
        let (mut corners, mut pen) = (Vec::new(), Vector(outline.start));
        for curve in &outline.curves {
            let end = Vector(curve.end);
            let is_off = |&control: &Vector<2>| {
                (control - pen).length() + (end - control).length()
                    > (1.0 + STRAIGHT * STRAIGHT) * (end - pen).length()
            };
            let controls = curve.controls.map(|controls| controls.map(Vector));
            corners.push((pen, controls.filter(|controls| controls.iter().any(is_off))));
            pen = end;
        }
        let is_home = |point: Vector<2>| (point - Vector(outline.start)).length() <= tolerance;
        let is_closed = is_home(pen);
        if !is_closed {
            corners.push((pen, None));
        } else if corners.len() > 1 {
            // A path that misses its start by rounding is closed by a speck of a line.
            corners.pop_if(|(corner, controls)| controls.is_none() && is_home(*corner));
        }

        let count = corners.len();
        let is_corner = |&index: &usize| {
            let [(before, entering), (at, leaving), (after, _)] =
                [count - 1, 0, 1].map(|step| corners[(index + step) % count]);
            let (a, b) = (at - before, after - at);
            let is_end = !is_closed && (index == 0 || index == count - 1);
            is_end
                || entering.or(leaving).is_some()
                || a.dot(b) <= 0.0
                || (a[0] * b[1] - a[1] * b[0]).abs() > STRAIGHT * a.length() * b.length()
        };
        let kept = Vec::from_iter((0..count).filter(is_corner).map(|index| corners[index]));
        let mut points = Vec::with_capacity(3 * kept.len());
        for (index, &(start, controls)) in kept.iter().enumerate() {
            let [first, second] = controls.unwrap_or([start, kept[(index + 1) % kept.len()].0]);
            points.extend([start, first, second]);
        }
        points.truncate(points.len() - if is_closed { 0 } else { 2 });
        Self { points, is_closed, tolerance, key }
    }

    fn is_like(&self, other: &Self) -> bool {
        let count = self.points.len();
        if (count, self.is_closed) != (other.points.len(), other.is_closed) {
            return false;
        }
        let is_near = |own: usize, theirs: usize| {
            (self.points[own] - other.points[theirs % count]).length() <= self.tolerance
        };
        let forwards = |first: usize| (0..count).all(|step| is_near(step, first + step));
        let backwards = |first: usize| (0..count).all(|step| is_near(step, first + count - step));
        if !self.is_closed {
            return forwards(0) || backwards(count - 1);
        }
        let firsts = (0..count).step_by(3).filter(|&first| is_near(0, first));
        firsts.take(MOST_TRIED).any(|first| forwards(first) || backwards(first))
    }
}
