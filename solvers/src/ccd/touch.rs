//! Works out the place and the normal of a 3D contact whose time is known.
//!
//! Nothing here decides whether there is a contact, so plain arithmetic will do.

use std::array::from_fn;

use sinew_core::Vector;

use super::polygon::Polygon;
use super::polynomial::Polynomial;
use super::relative::clamp_share;
use super::wide::Wide;
use super::{AT_ONCE, Impact};

/// A length or speed under this, in the polygon's units, is too small to take a direction from:
/// rounding would turn it by more than 1e-7 radians. It also bounds the width of a sliver, as a
/// share of its length.
const SLIGHT: f64 = 1e-9;

/// How far to look back for the side that a pair came from, in substeps. The nearest is the truest.
const LOOKS_BACK: [f64; 5] = [1e-7, 1e-5, 1e-3, 0.03, 1.0];

/// The area between the origin and each side, as seen along each axis.
type Views<const N: usize> = [[Polynomial<3>; N]; 3];

/// The impact of a pair that touches at `time`.
///
/// A pair that passes through its common plane takes that plane's normal. One that slides in within
/// the plane, grazes it, or has none takes the direction of the gap just before.
pub(super) fn describe<const N: usize>(
    polygon: &Polygon<N>,
    views: &Views<N>,
    time: Wide,
) -> Impact<3> {
    let pose = Pose::new(polygon, views, time);
    let along = pose.nearest();
    let velocities = polygon.corners.map(|corner| Vector(corner.map(|path| path.0[1].high)));
    let approach = blend(&velocities, along);
    let face = pose.face().map(|face| if face.dot(approach) > 0.0 { -face } else { face });
    let gap_before = |lapse: f64| {
        let pose = Pose::new(polygon, views, time - lapse.into());
        let gap = blend(&pose.corners, pose.nearest());
        (gap.length() > SLIGHT).then(|| gap.direction())
    };
    let normal = face
        .filter(|face| face.dot(approach) < -SLIGHT)
        .or_else(|| LOOKS_BACK.into_iter().find_map(gap_before))
        .or(face)
        .unwrap_or_else(|| (-approach).direction());
    Impact { time: time.high.clamp(AT_ONCE, 1.0), along, normal }
}

/// The value at a place, which is measured from the first corner towards the second and the last.
fn blend<const N: usize>(corners: &[Vector<3>; N], [s, t]: [f64; 2]) -> Vector<3> {
    corners[0] + (corners[1] - corners[0]) * s + (corners[N - 1] - corners[0]) * t
}

/// The polygon at one moment.
struct Pose<const N: usize> {
    corners: [Vector<3>; N],
    /// The cross product of the two ends of each side.
    areas: [Vector<3>; N],
    /// The cross product of the two sides at the first corner.
    span: Vector<3>,
}

impl<const N: usize> Pose<N> {
    fn new(polygon: &Polygon<N>, views: &Views<N>, time: Wide) -> Self {
        let whole = |areas: [Polynomial<3>; N]| {
            let sum = areas[1..].iter().fold(areas[0], |sum, area| sum.plus(area));
            sum.at(time) / (N - 2) as f64
        };
        Self {
            corners: polygon.corners.map(|corner| Vector(corner.map(|path| path.at(time)))),
            areas: from_fn(|side| Vector(from_fn(|axis| views[axis][side].at(time)))),
            span: Vector(views.map(whole)),
        }
    }

    fn side(&self, side: usize) -> Vector<3> {
        self.corners[(side + 1) % N] - self.corners[side]
    }

    /// The unit normal, unless the polygon has collapsed to a line or a point.
    fn face(&self) -> Option<Vector<3>> {
        let longest = (0..N).map(|side| self.side(side).length()).fold(0.0, f64::max);
        let (area, normal) = self.span.length_and_direction();
        (longest > SLIGHT && area > SLIGHT * longest * longest).then_some(normal)
    }

    /// The place that is nearest to the origin.
    fn nearest(&self) -> [f64; 2] {
        let share = |side: usize| self.areas[side].dot(self.span) / self.span.length_squared();
        let (s, t) = (clamp_share(share(N - 1)), clamp_share(share(0)));
        let inside = [s, if N == 3 { t.min(1.0 - s) } else { t }];
        let on_side = |side: usize| {
            let run = self.side(side);
            let share = clamp_share(-self.corners[side].dot(run) / run.length_squared());
            match (side, N) {
                (0, _) => [share, 0.0],
                (1, 3) => [1.0 - share, share],
                (1, _) => [1.0, share],
                (2, 4) => [1.0 - share, 1.0],
                _ => [0.0, 1.0 - share],
            }
        };
        let gap = |place: [f64; 2]| blend(&self.corners, place).length_squared();
        (0..N)
            .map(on_side)
            .fold(inside, |best, next| if gap(next) < gap(best) { next } else { best })
    }
}
