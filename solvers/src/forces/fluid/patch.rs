//! Cuts all that a fluid touches into patches, each of which belongs to one particle.
//!
//! Faces and edges are shared among their particles as their mass is. A 2D scene is a metre
//! deep, so its edges are plates and its loose particles are rods.

use std::f64::consts::PI;

use sinew_core::{Sample, Vector};

use crate::forces::voronoi_shares;

/// A ball has this share of the pressure drag of a plate as wide: 0.47 against 1.2.
pub(super) const BALL: f64 = 0.39;

/// How a patch meets the flow.
#[derive(Clone, Copy)]
pub(super) enum Form<const D: usize> {
    /// With this unit normal.
    Plate(Vector<D>),
    /// Along this unit vector.
    Rod(Vector<D>),
    Ball,
}

#[derive(Clone, Copy)]
pub(super) struct Patch<const D: usize> {
    pub particle: usize,
    pub form: Form<D>,
    /// The square metres that it shows to a flow that meets it squarely.
    pub frontal_area: f64,
    /// The square metres that are wet.
    pub wetted_area: f64,
    /// Cubic metres, at rest. Stretching a thing does not make it float.
    pub volume: f64,
}

impl<const D: usize> Patch<D> {
    /// The normal and tangential parts of a relative velocity.
    pub fn split(&self, velocity: Vector<D>) -> [Vector<D>; 2] {
        let tangential = match self.form {
            Form::Plate(normal) => velocity.across(normal),
            Form::Rod(axis) => axis * axis.dot(velocity),
            Form::Ball => Vector::ZERO,
        };
        [velocity - tangential, tangential]
    }
}

/// Shows `visit` the patches of every particle that is not pinned.
pub(super) fn each<const D: usize>(sample: &Sample<'_, D>, mut visit: impl FnMut(Patch<D>)) {
    let Sample { model, topology, positions, .. } = *sample;
    let is_free = |particle: &u32| !model.pinned[*particle as usize];
    let mut share_out = |particles: &[u32], shares: &[f64], form: Form<D>, sizes: [f64; 3]| {
        for (&particle, share) in particles.iter().zip(shares).filter(|(i, _)| is_free(i)) {
            let [frontal_area, wetted_area, volume] = sizes.map(|size| size * share);
            // A rigid body is borne up as a whole, and its faces are wet on one side.
            let (sides, volume) = match model.rigid_at(particle) {
                Some(body) => (if body.particles.len() > 2 { 0.5 } else { 1.0 }, 0.0),
                None => (1.0, volume),
            };
            let [frontal_area, wetted_area] = [frontal_area, wetted_area].map(|area| area * sides);
            visit(Patch { particle: particle as usize, form, frontal_area, wetted_area, volume });
        }
    };
    let radius = |particle: u32| model.radius[particle as usize];

    // A solid's faces are wet on one side, and those of its cavities on none.
    let mut wet_sides = vec![2.0; if model.solids.is_empty() { 0 } else { positions.len() }];
    for (_, solid) in model.solids.live() {
        for (faces, sides) in [(&solid.faces[..], 0.0), (solid.outside(), 1.0)] {
            faces.as_flattened().iter().for_each(|&corner| wet_sides[corner as usize] = sides);
        }
    }
    for (_, face) in model.triangles.live().filter(|(_, face)| D == 3 && face.iter().any(is_free)) {
        let ((area, normal), rest_area) = (
            area_of(face, positions).length_and_direction(),
            area_of(face, &model.rest_positions).length(),
        );
        let sides = wet_sides.get(face[0] as usize).unwrap_or(&2.0);
        let sizes = [0.5 * area, area, radius(face[0]) * rest_area].map(|size| sides * size);
        let shares = voronoi_shares(face.map(|corner| model.rest_positions[corner as usize]));
        share_out(face, &shares, Form::Plate(normal), sizes);
    }

    let is_bare = |(_, ends): &(u32, &[u32; 2])| {
        ends.iter().any(is_free) && topology.faces_on(model, **ends).next().is_none()
    };
    for (_, ends @ &[a, b]) in model.edges.live().filter(is_bare) {
        let between = |places: &[Vector<D>]| places[b as usize] - places[a as usize];
        let ((length, axis), rest_length) =
            (between(positions).length_and_direction(), between(&model.rest_positions).length());
        let width = 2.0 * radius(a);
        let sizes = match D {
            2 => [length, 2.0 * length, width * rest_length],
            _ => [width * length, PI * width * length, 0.25 * PI * width * width * rest_length],
        };
        share_out(ends, &[0.5; 2], Form::Rod(axis), sizes);
    }

    let is_loose = |&i: &u32| topology.edges_at[i].is_empty() && !model.is_inner(i);
    for particle in (0..positions.len() as u32).filter(is_loose) {
        let disc = PI * radius(particle) * radius(particle);
        let sizes = match D {
            2 => [2.0 * radius(particle), 0.0, disc],
            _ => [BALL * disc, 0.0, 4.0 / 3.0 * disc * radius(particle)],
        };
        share_out(&[particle], &[1.0], Form::Ball, sizes);
    }
}

/// A face's normal, as long as its area.
pub(super) fn area_of<const D: usize>(face: &[u32; 3], places: &[Vector<D>]) -> Vector<D> {
    let [a, b, c] = face.map(|corner| places[corner as usize]);
    (b - a).cross(c - a) * 0.5
}
