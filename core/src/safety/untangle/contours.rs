//! Contours: the curves along which two surfaces cross, and the moves that shorten them (Volino and Magnenat-Thalmann 2006).
//!
//! An edge E passes through a face with the normal N. From there the contour runs along R into a face of that edge. It shortens as the
//! edge moves along
//!
//! ```text
//! G = Σ R − (E · R) / (E · N) N        over the faces of the edge
//! ```

use std::collections::BTreeMap;

use super::sides::Sides;
use crate::collision::geometry::point_triangle;
use crate::safety::admission::Crossing;
use crate::{Model, Placement, Topology, UnionFind, Vector};

/// The least E · N that is divided by.
const GRAZING: f64 = 0.02;

/// Its crossings of an edge and a face. Each has 1 if its edge is of one of the two surfaces, and −1 if of the other.
pub(super) struct Contour<'a, const D: usize>(Vec<(&'a Crossing<D>, f64)>);

fn sorted(mut face: [u32; 3]) -> [u32; 3] {
    face.sort_unstable();
    face
}

fn edge_and_face<const D: usize>(crossing: &Crossing<D>) -> ([u32; 2], [u32; 3]) {
    let [edge, face] = &crossing.nodes;
    ([edge[0], edge[1]], [face[0], face[1], face[2]])
}

pub(super) fn normal<const D: usize>(face: [u32; 3], at: Placement<'_, D>) -> Vector<D> {
    let [a, b, c] = face.map(|corner| at.at(corner));
    (b - a).cross(c - a).direction()
}

/// The share of a move of the edge, against the face, that each node of a crossing takes.
pub(super) fn weights<const D: usize>(
    crossing: &Crossing<D>,
    at: Placement<'_, D>,
) -> [(u32, f64); 5] {
    let ([p, q], face @ [a, b, c]) = edge_and_face(crossing);
    let along = (crossing.place - at.at(p)).length() / (at.at(q) - at.at(p)).length();
    let [s, t] = point_triangle(crossing.place, face.map(|corner| at.at(corner))).along;
    [(p, 1.0 - along), (q, along), (a, s + t - 1.0), (b, -s), (c, -t)]
}

impl<'a, const D: usize> Contour<'a, D> {
    /// Two crossings are on one contour if the same two faces meet at both.
    pub fn all(model: &Model<D>, topology: &Topology, crossings: &'a [Crossing<D>]) -> Vec<Self> {
        let through = Vec::from_iter(crossings.iter().filter(|it| it.pair.is_none()));
        // Member 2i is the surface of crossing i's edge, and 2i + 1 is that of its face.
        let (mut surfaces, mut known) = (UnionFind::new(2 * through.len()), BTreeMap::new());
        for (&crossing, index) in through.iter().zip(0u32..) {
            let (edge, face) = edge_and_face(crossing);
            for own in topology.faces_on(model, edge).map(|it| sorted(model.triangles[it as usize]))
            {
                let (face, lower) = (sorted(face), 2 * index + u32::from(own > sorted(face)));
                let other = *known.entry([own.min(face), own.max(face)]).or_insert(lower);
                if surfaces.find(lower) != surfaces.find(other ^ 1) {
                    (0..2).for_each(|side| surfaces.join(lower ^ side, other ^ side));
                }
            }
        }
        let mut contours = BTreeMap::<u32, Vec<_>>::new();
        for (&crossing, index) in through.iter().zip(0..) {
            let set = surfaces.find(2 * index);
            contours
                .entry(set / 2)
                .or_default()
                .push((crossing, if set.is_multiple_of(2) { 1.0 } else { -1.0 }));
        }
        contours.into_values().map(Self).collect()
    }

    /// Each crossing with the direction in which its edge should move against its face.
    pub fn ways(
        &self,
        model: &Model<D>,
        topology: &Topology,
        at: Placement<'_, D>,
        sides: &Sides,
        is_global: bool,
    ) -> Vec<(&'a Crossing<D>, Vector<D>)> {
        let own = Vec::from_iter(self.0.iter().map(|it| shortening(model, topology, at, it.0)));
        let whole = self.0.iter().zip(&own).fold(Vector::ZERO, |sum, (it, &way)| sum + way * it.1);
        let way = |(&(crossing, side), own): (&(&'a Crossing<D>, f64), Vector<D>)| {
            let (edge, face) = edge_and_face(crossing);
            let objects @ [of_edge, of_face] = [edge[0], face[0]].map(|node| model.object_of(node));
            let around =
                topology.faces_on(model, edge).map(|it| normal(model.triangles[it as usize], at));
            let way = match (sides.of(objects), sides.of([of_face, of_edge])) {
                (Some(side), _) => normal(face, at) * side,
                (_, Some(side)) if around.clone().next().is_some() => {
                    around.fold(Vector::ZERO, |sum, it| sum - it * side)
                }
                _ if is_global => whole * side,
                _ => own,
            };
            (crossing, if way == Vector::ZERO { way } else { way.direction() })
        };
        self.0.iter().zip(own).map(way).collect()
    }
}

/// G. An edge that has no faces is drawn out by its nearer end.
fn shortening<const D: usize>(
    model: &Model<D>,
    topology: &Topology,
    at: Placement<'_, D>,
    crossing: &Crossing<D>,
) -> Vector<D> {
    let (edge @ [p, q], face) = edge_and_face(crossing);
    let (along, across) = ((at.at(q) - at.at(p)).direction(), normal(face, at));
    let steepness = along.dot(across).abs().max(GRAZING).copysign(along.dot(across));
    let of_face = |index: u32| {
        let own = model.triangles[index as usize];
        let inward = (at.at(own[0] ^ own[1] ^ own[2] ^ p ^ q) - at.at(p)).across(along);
        let line = across.cross(normal(own, at)).direction();
        let line = if line.dot(inward) < 0.0 { -line } else { line };
        line - across * (along.dot(line) / steepness)
    };
    topology.faces_on(model, edge).map(of_face).reduce(|sum, it| sum + it).unwrap_or_else(|| {
        across * across.dot(at.at(p).lerp(at.at(q), 0.5) - crossing.place).signum()
    })
}
