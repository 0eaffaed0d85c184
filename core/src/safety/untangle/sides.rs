//! Which side of a body a garment belongs on: the side that most of it is on.
//!
//! The body's winding number (Jacobson et al. 2013) falls by 1 through a face, along its normal. So this needs no closed surface.

use std::collections::BTreeMap;

use crate::safety::admission::Crossing;
use crate::{Model, Placement, Vector};

/// The winding number is taken at about this many of a garment's vertices, and at as many crossings.
const SAMPLES: usize = 64;

/// For a garment and a body, 1 if the garment belongs where the body's normals point, and otherwise −1.
pub(super) struct Sides(BTreeMap<[u32; 2], f64>);

/// How often some `faces` wind round a point, by their solid angles (Van Oosterom and Strackee 1983).
pub fn winding_number(faces: impl Iterator<Item = [Vector<3>; 3]>, point: Vector<3>) -> f64 {
    let half_angle = |face: [Vector<3>; 3]| {
        let [a, b, c] = face.map(|corner| (corner - point).direction());
        libm::atan2(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    faces.map(half_angle).sum::<f64>() / std::f64::consts::TAU
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

impl Sides {
    /// Of two objects that cross, the garment is the one that may move, or else the later. `ranges` has how far each particle may.
    pub fn new<const D: usize>(
        model: &Model<D>,
        at: Placement<'_, D>,
        crossings: &[Crossing<D>],
        ranges: &[f64],
    ) -> Self {
        let particles = |object: u32| model.extents[object as usize].particles.clone();
        let mut places = BTreeMap::<[u32; 2], Vec<Vector<D>>>::new();
        for crossing in crossings.iter().filter(|it| it.pair.is_none()) {
            places.entry(crossing.objects(model)).or_default().push(crossing.place);
        }
        let side = |([later, earlier], places): ([u32; 2], Vec<Vector<D>>)| {
            let moves = particles(later).any(|i| ranges[i as usize] > 0.0);
            let [garment, body] = if moves { [later, earlier] } else { [earlier, later] };
            let faces = model.extents[body as usize]
                .triangles
                .clone()
                .map(|it| model.triangles[it as usize]);
            let corners = |face: [u32; 3]| face.map(|corner| at.at(corner));
            let winding = |point: Vector<D>, left_out: Option<[u32; 3]>| {
                let others = faces.clone().filter(|&it| Some(it) != left_out);
                winding_number(others.map(|it| corners(it).map(Vector::resized)), point.resized())
            };
            // With the face that it is on left out, a place has the mean of the numbers on either side.
            let on_surface = |&place: &Vector<D>| {
                let gap = |&face: &[u32; 3]| {
                    crate::collision::geometry::point_triangle(place, corners(face)).distance
                };
                let (_, face) =
                    faces.clone().map(|it| (gap(&it), it)).min_by(|a, b| a.0.total_cmp(&b.0))?;
                Some(winding(
                    corners(face).into_iter().fold(Vector::ZERO, |sum, it| sum + it / 3.0),
                    Some(face),
                ))
            };
            let own = particles(garment).step_by(particles(garment).len().div_ceil(SAMPLES).max(1));
            let usual = median(own.map(|i| winding(at.at(i), None)))?;
            let between = median(
                places.iter().step_by(places.len().div_ceil(SAMPLES)).filter_map(on_surface),
            )?;
            Some(([garment, body], (between - usual).signum()))
        };
        Self(places.into_iter().filter(|([a, b], _)| a != b).filter_map(side).collect())
    }

    pub fn of(&self, objects: [u32; 2]) -> Option<f64> {
        self.0.get(&objects).copied()
    }
}
