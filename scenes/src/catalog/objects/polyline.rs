//! A line through points, open or closed: its edges, and evenly spaced places along it.

use sinew_core::Vector;
use sinew_core::limits::MIN_LENGTH;

use crate::Fault;
use crate::schema::Coordinates;

/// A line with at least one edge, and no edge of zero length.
pub(super) struct Polyline<const D: usize> {
    pub points: Vec<Vector<D>>,
    /// Edge `i` runs from point `i` to the next, or back to the first.
    pub lengths: Vec<f64>,
}

impl<const D: usize> Polyline<D> {
    /// The line through the key `points`, of which there are at least two.
    pub fn drawn(points: &[Coordinates], closed: bool) -> Result<Self, Fault> {
        if closed && points.len() < 3 {
            return Err(Fault::invalid("points", "a closed line needs at least 3"));
        }
        Self::new(points.iter().map(|point| point.vector()).collect(), closed).map_err(|edge| {
            let (point, advice) = if edge + 1 == points.len() {
                (edge, "`closed` joins the last point to the first, so leave this one out")
            } else {
                (edge + 1, "this point lies on the one before it")
            };
            Fault::new("zero-length edge", advice).at("points").item(point)
        })
    }

    /// The line through `points`, or the index of an edge that is too short.
    pub fn new(points: Vec<Vector<D>>, closed: bool) -> Result<Self, usize> {
        let edges = 0..points.len() - usize::from(!closed);
        let length = |edge: usize| (points[(edge + 1) % points.len()] - points[edge]).length();
        let lengths = Vec::from_iter(edges.map(length));
        match lengths.iter().position(|&length| length < MIN_LENGTH) {
            Some(edge) => Err(edge),
            None => Ok(Self { points, lengths }),
        }
    }

    /// Each edge's two points and its length.
    pub fn edges(&self) -> impl Iterator<Item = ([u32; 2], f64)> {
        let count = self.points.len() as u32;
        (0..).zip(&self.lengths).map(move |(edge, &length)| ([edge, (edge + 1) % count], length))
    }

    /// Interpolates `values`, one for each point, at the ends of `segments` equal stretches of the
    /// line. Those at its ends are kept exactly. A closed line does not repeat its first.
    pub fn resample(&self, values: &[Vector<D>], segments: u32) -> Vec<Vector<D>> {
        let total: f64 = self.lengths.iter().sum();
        let (mut edge, mut passed) = (0, 0.0);
        let mut samples = Vec::with_capacity(segments as usize + 1);
        samples.push(values[0]);
        for segment in 1..segments {
            let distance = total * f64::from(segment) / f64::from(segments);
            while edge + 1 < self.lengths.len() && distance >= passed + self.lengths[edge] {
                passed += self.lengths[edge];
                edge += 1;
            }
            let share = (distance - passed) / self.lengths[edge];
            samples.push(values[edge].lerp(values[(edge + 1) % values.len()], share));
        }
        // Only an open line has a point beyond its last edge's start.
        samples.extend(values.get(self.lengths.len()));
        samples
    }
}
