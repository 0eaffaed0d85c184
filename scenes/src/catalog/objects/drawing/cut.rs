//! Cuts an outline into segments of about one length, and keeps its corners.
//!
//! The outline is first traced finely. Corners are found on that, so one inside a curve counts like
//! one between two, and each stretch from corner to corner is then divided evenly.

use sinew_core::Vector;
use sinew_core::limits::MIN_LENGTH;

use crate::catalog::objects::polyline::Polyline;
use crate::import::Outline;

/// The fewest steps in which a curve is traced, and the steps to a segment's length. Each then turns
/// by well under `SHARP`.
const FEWEST_STEPS: f64 = 16.0;
const STEPS_PER_SEGMENT: f64 = 4.0;

/// The turn, in radians, that makes a corner. At the end of a long straight line `SLIGHT` does.
const SHARP: f64 = 0.35;
const SLIGHT: f64 = 0.02;

/// The turn, in radians, that one segment should stand for at most. A circle gets 13 or more.
const WIDEST_TURN: f64 = 0.5;

/// How many times shorter than asked a segment may be, to follow a tight curve.
const REFINEMENT: f64 = 4.0;

/// The share of a segment under which a detail is smoothed over and a gap is closed. Files round
/// their numbers, so a path that is meant to return to its start seldom does exactly.
const DETAIL: f64 = 0.05;

/// The least and greatest coordinates that the outlines reach.
pub(super) fn bounds(outlines: &[Outline]) -> [Vector<2>; 2] {
    let [mut low, mut high] = [f64::INFINITY, f64::NEG_INFINITY].map(|far| Vector([far; 2]));
    for cubic in outlines.iter().flat_map(cubics) {
        for axis in 0..2 {
            let [p, q, r, s] = cubic.map(|point| point[axis]);
            // Where a t² + 2 b t + c, a third of the slope, is 0. What is not a number is no root.
            let (a, b, c) = (s - p + 3.0 * (q - r), p - 2.0 * q + r, q - p);
            let larger = -(b + (b * b - a * c).sqrt().copysign(b));
            let turns = [larger / a, c / larger].into_iter().filter(|t| (0.0..1.0).contains(t));
            for reach in turns.map(|t| along(cubic, t)[axis]).chain([p, s]) {
                (low[axis], high[axis]) = (low[axis].min(reach), high[axis].max(reach));
            }
        }
    }
    [low, high]
}

/// A length that the outline does not exceed, and that is near its own.
pub(super) fn reach(outline: &Outline) -> f64 {
    cubics(outline).map(hull_length).sum()
}

/// The outline, with each point moved by `place`, as segments of at most `spacing` metres. It is
/// `None` for a speck.
pub(super) fn cut(
    outline: &Outline,
    place: impl Fn(Vector<2>) -> Vector<2>,
    spacing: f64,
) -> Option<Polyline<2>> {
    let mut trace = vec![place(Vector(outline.start))];
    for (cubic, curve) in cubics(outline).zip(&outline.curves) {
        let cubic = cubic.map(&place);
        if curve.controls.is_some() {
            let steps = (STEPS_PER_SEGMENT * hull_length(cubic) / spacing).ceil().max(FEWEST_STEPS);
            trace.extend((1..steps as u64).map(|step| along(cubic, step as f64 / steps)));
        }
        trace.push(cubic[3]);
    }
    let shortest = (DETAIL * spacing).max(2.0 * MIN_LENGTH);
    let trace = Polyline::new(thinned(trace, 2.0 * MIN_LENGTH), false).ok()?;

    let (mut points, mut first, mut turned) = (vec![trace.points[0]], 0, 0.0);
    for point in 1..trace.points.len() {
        if let Some(&[before, after]) = trace.lengths.get(point - 1..=point) {
            let [a, b, c] = [point - 1, point, point + 1].map(|index| trace.points[index]);
            let turn = ((c - b) / after - (b - a) / before).length();
            if turn < if before.max(after) >= spacing { SLIGHT } else { SHARP } {
                turned += turn;
                continue;
            }
        }
        let stretch = Polyline::new(trace.points[first..=point].to_vec(), false).ok()?;
        // A length that is a whole number of segments must not gain one by rounding.
        let wanted = stretch.lengths.iter().sum::<f64>() / spacing * (1.0 - 1e-6);
        let segments = wanted.max((turned / WIDEST_TURN).min(REFINEMENT * wanted)).ceil();
        points.extend(&stretch.resample(&stretch.points, segments as u32)[1..]);
        (first, turned) = (point, 0.0);
    }

    let mut points = thinned(points, shortest);
    let is_home = |point: &mut Vector<2>| (*point - trace.points[0]).length() < shortest;
    let mut is_closed = false;
    while points.len() > 1 && points.pop_if(is_home).is_some() {
        is_closed = true;
    }
    // A line that is closed by going back along itself is one line.
    if is_closed && is_straight(&points, shortest) {
        let far = |&point: &usize| (points[point] - points[0]).length();
        let turn = (0..points.len()).max_by(|a, b| far(a).total_cmp(&far(b)))?;
        points.truncate(turn + 1);
        is_closed = false;
    }
    Polyline::new(points, is_closed).ok().filter(|line| !line.lengths.is_empty())
}

/// Whether the points run out from the first along one line, to within a hundredth of `detail`.
fn is_straight(points: &[Vector<2>], detail: f64) -> bool {
    let Some(&second) = points.get(1) else { return true };
    let direction = (second - points[0]).direction();
    points.iter().map(|&point| point - points[0]).all(|offset| {
        offset.dot(direction) >= 0.0 && offset.across(direction).length() < 0.01 * detail
    })
}

/// Leaves out each point that is nearer than `least` to the last one kept.
fn thinned(mut points: Vec<Vector<2>>, least: f64) -> Vec<Vector<2>> {
    points.dedup_by(|next, kept| (*next - *kept).length() < least);
    points
}

/// The four points of each curve. A straight line has its controls at its ends.
fn cubics(outline: &Outline) -> impl Iterator<Item = [Vector<2>; 4]> {
    outline.curves.iter().scan(outline.start, |pen, curve| {
        let start = std::mem::replace(pen, curve.end);
        let [first, second] = curve.controls.unwrap_or([start, curve.end]);
        Some([start, first, second, curve.end].map(Vector))
    })
}

fn hull_length([a, b, c, d]: [Vector<2>; 4]) -> f64 {
    (b - a).length() + (c - b).length() + (d - c).length()
}

fn along([a, b, c, d]: [Vector<2>; 4], t: f64) -> Vector<2> {
    let [ab, bc, cd] = [a.lerp(b, t), b.lerp(c, t), c.lerp(d, t)];
    ab.lerp(bc, t).lerp(bc.lerp(cd, t), t)
}
