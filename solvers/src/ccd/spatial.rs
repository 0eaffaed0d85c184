//! Finds when a point first touches a triangle, or an edge another edge, in space.
//!
//! The origin is outside the pair's [`Polygon`] exactly when one of these is a *witness*:
//!
//! 1. The volume between them is not zero.
//! 2. Seen along some axis, the origin is to the left of one side and to the right of another.
//! 3. On some axis, all the corners are to one side of the origin.
//!
//! With no volume, all lies in one plane, which some view shows faithfully. The second test then
//! decides, unless all lies in one line, where the third does. So coplanar, parallel and collapsed
//! pairs need no case of their own.
//!
//! # Why no contact is missed
//!
//! A witness is the signs of a few polynomials in time. Time only advances by lapses through which
//! those signs are proven to last, with all rounding counted against them. Whatever stops it short
//! of the end of the substep is reported as an impact.
//!
//! # Why false alarms are rare
//!
//! Time stops only where every witness is lost in rounding, which at 32 digits is 4e-26 of the
//! extent, or of its square or cube. Pairs of ordinary shape that pass by the last bit of a
//! coordinate are thus told apart. The worst case is a polygon that shrinks to a point as it
//! passes, where the cube root, some 1e-8 of the extent, counts as contact.

use std::array::from_fn;
use std::cell::LazyCell;

use sinew_core::Vector;

use super::polygon::Polygon;
use super::polynomial::Polynomial;
use super::wide::Wide;
use super::{Impact, touch};

/// Most lapses in a query, after which the time reached is reported as an impact. Closing in on a
/// simple root takes about ten, and on a triple root, which is the slowest, about ninety.
const MOST_LAPSES: u32 = 2048;

/// The first contact of the nodes `[point, corner, corner, corner]`, which move in straight lines
/// from `start` to `end`.
///
/// ```
/// use sinew_core::Vector;
/// use sinew_solvers::ccd::point_triangle;
///
/// let nodes = |y| [[1.0, y, 2.0], [0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 0.0, 4.0]].map(Vector);
/// let impact = point_triangle(nodes(1.0), nodes(-3.0)).unwrap();
/// assert_eq!((impact.time, impact.along), (0.25, [0.25, 0.5]));
/// assert_eq!(impact.normal, Vector([0.0, 1.0, 0.0]));
/// ```
pub fn point_triangle(start: [Vector<3>; 4], end: [Vector<3>; 4]) -> Option<Impact<3>> {
    first_contact(&Polygon::new([start, end], [[0, 1], [0, 2], [0, 3]])?)
}

/// The first contact of two edges, whose ends move in straight lines from `start` to `end`. The
/// first two nodes are one edge, and the last two are the other.
pub fn edge_edge(start: [Vector<3>; 4], end: [Vector<3>; 4]) -> Option<Impact<3>> {
    first_contact(&Polygon::new([start, end], [[0, 2], [1, 2], [1, 3], [0, 3]])?)
}

fn first_contact<const N: usize>(polygon: &Polygon<N>) -> Option<Impact<3>> {
    let volume = polygon.volume();
    // Most pairs never come to lie in a plane, and need no areas.
    let views: LazyCell<[[Polynomial<3>; N]; 3], _> =
        LazyCell::new(|| from_fn(|axis| from_fn(|side| polygon.area(side, axis))));
    let mut clock = Clock { time: Wide::default(), lapses: 0 };
    loop {
        let before = clock.lapses;
        clock.follow(&[volume])?;
        for axis in 0..3 {
            let areas = &views[axis];
            let signs = areas.map(|area| area.is_positive(clock.time));
            let side = |sign| signs.iter().position(|&found| found == Some(sign));
            if let (Some(left), Some(right)) = (side(true), side(false)) {
                clock.follow(&[areas[left], areas[right]])?;
            }

            let coordinates = polygon.corners.map(|corner| corner[axis]);
            let signs = coordinates.map(|coordinate| coordinate.is_positive(clock.time));
            if signs.iter().all(|&sign| sign == signs[0]) {
                clock.follow(&coordinates)?;
            }
        }
        if clock.lapses == before {
            return Some(touch::describe(polygon, &views, clock.time));
        }
    }
}

/// The time before which the pair is proven to be apart.
struct Clock {
    time: Wide,
    lapses: u32,
}

impl Clock {
    /// Advances for as long as all these keep their signs. `None` if that is the rest of the substep.
    fn follow<const N: usize>(&mut self, witness: &[Polynomial<N>]) -> Option<()> {
        while self.lapses < MOST_LAPSES {
            let lapse = witness.iter().map(|part| part.safe_lapse(self.time)).fold(1.0, f64::min);
            if lapse == 0.0 {
                break;
            }
            self.time = self.time + lapse.into();
            self.lapses += 1;
            if (self.time - 1.0.into()).high >= 0.0 {
                return None;
            }
        }
        Some(())
    }
}
