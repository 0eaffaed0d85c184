//! Whether two segments, or a segment and a triangle, have a point in common, decided with no rounding.
//!
//! Every decision is a comparison of coordinates or the sign of one of Shewchuk's adaptive
//! determinants. Those are exact unless a product overflows or underflows, which [`in_range`]
//! rules out.

use std::cmp::Ordering;

use robust::{Coord, Coord3D, orient2d, orient3d};

/// Largest coordinate that can be judged, in metres. The cube of a difference must stay finite.
const LARGEST: f64 = 1e80;

/// Coordinates below this, in metres, are read as zero. The cube of the last bit of any other is
/// still a normal number.
const SMALLEST: f64 = 1e-80;

/// The point as the predicates may take it, or `None` if it is not a number or too large.
pub(super) fn in_range<const D: usize>(point: [f64; D]) -> Option<[f64; D]> {
    let measurable = point.iter().all(|value| value.abs() <= LARGEST);
    measurable.then(|| point.map(|value| if value.abs() < SMALLEST { 0.0 } else { value }))
}

/// Whether two closed segments have a point in common. Either may have no length.
///
/// In 3D they must lie in one plane. At least one of the three views along an axis then keeps the
/// points of that plane distinct, so the segments meet exactly when they meet in every view.
pub(super) fn segments_meet<const D: usize>(first: [[f64; D]; 2], second: [[f64; D]; 2]) -> bool {
    let ([a, b], [c, d]) = (first, second);
    let spans_meet =
        |k: usize| a[k].min(b[k]) <= c[k].max(d[k]) && c[k].min(d[k]) <= a[k].max(b[k]);
    (0..D).all(spans_meet)
        && views::<D>()
            .all(|view| reaches_line(view, first, second) && reaches_line(view, second, first))
        && coplanar([a, b, c, d])
}

/// Whether the segments from `joint` to `a` and from `joint` to `b` share more than the joint.
pub(super) fn folds_back<const D: usize>(joint: [f64; D], a: [f64; D], b: [f64; D]) -> bool {
    let same_way = |k: usize| a[k].partial_cmp(&joint[k]) == b[k].partial_cmp(&joint[k]);
    a != joint && (0..D).all(same_way) && views::<D>().all(|view| side(view, [joint, a], b).is_eq())
}

/// Whether a closed segment passes through a closed triangle in 3D, or has an end in it. One that only
/// lies across it, or meets a triangle of no area, also meets one of its sides.
pub(super) fn enters_triangle<const D: usize>(
    [p, q]: [[f64; D]; 2],
    [a, b, c]: [[f64; D]; 3],
) -> bool {
    let agree = |signs: [Ordering; 3]| {
        signs.iter().all(|sign| sign.is_ge()) || signs.iter().all(|sign| sign.is_le())
    };
    let sides = [[a, b], [b, c], [c, a]];
    match [p, q].map(|end| handedness([a, b, c, end])) {
        [Ordering::Equal, Ordering::Equal] => {
            views::<D>().find(|&view| side(view, [a, b], c).is_ne()).is_some_and(|view| {
                [p, q].into_iter().any(|end| agree(sides.map(|line| side(view, line, end))))
            })
        }
        [from, to] => from != to && agree(sides.map(|[start, end]| handedness([p, q, start, end]))),
    }
}

/// Each pair of axes: one in 2D and three in 3D.
fn views<const D: usize>() -> impl Iterator<Item = [usize; 2]> {
    (0..D).flat_map(|second| (0..second).map(move |first| [first, second]))
}

/// Whether `segment` touches or crosses the endless `line` in this view.
fn reaches_line<const D: usize>(
    view: [usize; 2],
    segment: [[f64; D]; 2],
    line: [[f64; D]; 2],
) -> bool {
    let [start, end] = segment.map(|point| side(view, line, point));
    start != end || start.is_eq()
}

/// Which side of `line` the point is on in this view. Every point is on a line of no length.
fn side<const D: usize>([x, y]: [usize; 2], line: [[f64; D]; 2], point: [f64; D]) -> Ordering {
    let [a, b, c] = [line[0], line[1], point].map(|p| Coord { x: p[x], y: p[y] });
    let area = orient2d(a, b, c);
    (area > 0.0).cmp(&(area < 0.0))
}

fn coplanar<const D: usize>(points: [[f64; D]; 4]) -> bool {
    D == 2 || handedness(points).is_eq()
}

/// Which side of the plane of the first three points the last is on, in 3D.
fn handedness<const D: usize>(points: [[f64; D]; 4]) -> Ordering {
    let [a, b, c, d] = points.map(|p| Coord3D { x: p[0], y: p[1], z: p[D - 1] });
    let volume = orient3d(a, b, c, d);
    (volume > 0.0).cmp(&(volume < 0.0))
}
