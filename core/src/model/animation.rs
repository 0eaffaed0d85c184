//! Animations, which move each pinned particle of an object by itself, and the anchors of what follows their surface.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Vector;

/// Poses that are remembered. Planning a tick asks for the same three many times.
const REMEMBERED: usize = 4;

/// The shape of an object at each time. It must give the same bits on every machine.
pub trait Animation<const D: usize>: Send + Sync {
    /// Writes where each of the object's particles is at `time`. At 0 that is where it was drawn.
    fn place(&self, time: f64, positions: &mut [Vector<D>]);

    /// The seconds until it ends, or first repeats.
    fn duration(&self) -> f64;

    /// Differs between two that an object may have and that move differently.
    fn identity(&self) -> String;
}

/// A place on an animated face, with an offset that turns with the smoothed surface there.
#[derive(Clone, Debug)]
pub(super) struct Anchor<const D: usize> {
    /// Vertices of the animation.
    pub corners: [u32; 3],
    weights: [f64; 3],
    /// Along the normal and then along two tangents.
    offset: [f64; 3],
}

impl<const D: usize> Anchor<D> {
    /// That of a `point` whose nearest place is `along` a face, with the vertices `at` these places.
    pub fn new(
        point: Vector<D>,
        (corners, [s, t]): ([u32; 3], [f64; 2]),
        at: &[Vector<D>],
        normals: &[Vector<D>],
    ) -> Self {
        let anchor = Self { corners, weights: [1.0 - s - t, s, t], offset: [0.0; 3] };
        let arm = point - anchor.blend(at);
        Self { offset: anchor.axes(at, normals).map(|axis| axis.dot(arm)), ..anchor }
    }

    fn blend(&self, values: &[Vector<D>]) -> Vector<D> {
        let each = self.corners.iter().zip(self.weights);
        each.fold(Vector::ZERO, |sum, (&corner, weight)| sum + values[corner as usize] * weight)
    }

    fn axes(&self, at: &[Vector<D>], normals: &[Vector<D>]) -> [Vector<D>; 3] {
        let [a, b, c] = self.corners.map(|corner| at[corner as usize]);
        // A little of the face's own, for where those of its neighbours cancel.
        let normal = (self.blend(normals) + (b - a).cross(c - a) * 1e-3).direction();
        let tangent = (b - a).across(normal).direction();
        [normal, tangent, normal.cross(tangent)]
    }

    fn place(&self, at: &[Vector<D>], normals: &[Vector<D>]) -> Vector<D> {
        let each = self.axes(at, normals).into_iter().zip(self.offset);
        each.fold(self.blend(at), |sum, (axis, length)| sum + axis * length)
    }
}

/// An animation in a model. Its vertices are the particles of its object, and then its anchors.
#[derive(Clone)]
pub(crate) struct Deformation<const D: usize> {
    pub(super) animation: Arc<dyn Animation<D>>,
    /// How many particles its object was built with.
    pub(super) count: usize,
    /// Its faces, if it has any anchors.
    pub(super) faces: Vec<[u32; 3]>,
    pub(super) anchors: Vec<Anchor<D>>,
    recent: Arc<Mutex<Poses<D>>>,
}

/// Some times, with where an animation has its particles at each.
type Poses<const D: usize> = VecDeque<(f64, Vec<Vector<D>>)>;

impl<const D: usize> Deformation<D> {
    pub(super) fn new(animation: Arc<dyn Animation<D>>, count: usize) -> Self {
        Self { animation, count, faces: Vec::new(), anchors: Vec::new(), recent: Arc::default() }
    }

    /// The sum of the faces' areas at each vertex, as vectors.
    pub(super) fn normals(&self, at: &[Vector<D>]) -> Vec<Vector<D>> {
        let mut normals = vec![Vector::ZERO; if self.faces.is_empty() { 0 } else { self.count }];
        for face in &self.faces {
            let [a, b, c] = face.map(|corner| at[corner as usize]);
            let area = (b - a).cross(c - a);
            face.iter().for_each(|&corner| normals[corner as usize] += area);
        }
        normals
    }

    /// Where each vertex is at `time`.
    pub(super) fn vertices(&self, time: f64) -> Vec<Vector<D>> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|it| it.0 == time).map(|it| it.1.clone());
        let mut at = known.unwrap_or_else(|| {
            let mut at = vec![Vector::ZERO; self.count];
            self.animation.place(time, &mut at);
            let mut recent = recent();
            recent.truncate(REMEMBERED - 1);
            recent.push_front((time, at.clone()));
            at
        });
        let normals = self.normals(&at);
        let anchored = Vec::from_iter(self.anchors.iter().map(|it| it.place(&at, &normals)));
        at.extend(anchored);
        at
    }
}
