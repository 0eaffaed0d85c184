//! The markers of rigid bodies, solids and obstacles: a surface, and what fills it.

use std::array::from_fn;
use std::collections::BTreeMap;

use sinew_core::{Bounds, Cell, RigidBody, Shape, Solid, Vector, corner_weights};

use super::super::marker::Anchor;
use super::super::quadrature::{self, count};
use super::super::staggered::indices;
use super::{Cover, MOST, Shapes};
use crate::forces::fluid::patch::area_of;

/// The square of the mean normal at the sharpest corner that is mitred in full. A cube's has a third.
const SHARPEST: f64 = 0.2;

impl<'a, const D: usize> Cover<'a, D> {
    /// The facets of a closed surface, which share this `volume` by their areas. They take up the first half of the element's order.
    fn hull<const N: usize>(&mut self, facets: &[[u32; N]], volume: impl Fn(f64) -> f64) {
        let area = |facet: &[u32; N], at: &[Vector<D>]| match N {
            2 => -(at[facet[1] as usize] - at[facet[0] as usize]).perpendicular(),
            _ => area_of(&[facet[0], facet[1], facet[N - 1]], at),
        };
        let (rest, now) = (&self.view.model.rest_positions, &self.view.state.positions);
        let cone =
            |it: &[u32; N]| area(it, rest).dot(rest[it[0] as usize] - rest[facets[0][0] as usize]);
        let (enclosed, whole) = (
            facets.iter().map(cone).sum::<f64>() / D as f64,
            facets.iter().map(|it| area(it, rest).length()).sum::<f64>(),
        );
        // Each corner moves so that the facets at it are set back alike, by no more than about half of what is thin.
        let mut normals = BTreeMap::<u32, (Vector<D>, f64)>::new();
        for (facet, k) in facets.iter().flat_map(|it| (0..N).map(move |k| (it, k))) {
            let way = |other: usize| (self.at(facet[other % N]) - self.at(facet[k])).direction();
            let (sum, angle) = (
                normals.entry(facet[k]).or_default(),
                if N == 2 { 1.0 } else { (way(k + 1) - way(k + 2)).length() },
            );
            *sum = (sum.0 + area(facet, now).direction() * angle, sum.1 + angle);
        }
        let depth = (self.radius(facets[0][0]) - self.grid.retraction).max(-enclosed.abs() / whole)
            * enclosed.signum();
        let mitre = |corner: u32| {
            let normal = normals[&corner].0 / normals[&corner].1;
            normal * (depth / normal.length_squared().max(SHARPEST))
        };
        let (part, filling) = (0.5 / facets.len() as f64, volume(enclosed.abs()) / whole);
        for (k, facet) in facets.iter().enumerate() {
            let (size, corners) =
                (area(facet, rest).length(), facet.map(|it| self.at(it) + mitre(it)));
            for ([order, _], weights, share) in self.spots(*facet) {
                let place = (0..N).fold(Vector::ZERO, |sum, k| sum + corners[k] * weights[k]);
                self.add(
                    part * (k as f64 + order),
                    Anchor::of(facet, &weights),
                    place,
                    [1.0, filling].map(|it| it * size * share),
                    None,
                );
            }
        }
    }

    pub(super) fn rigid(&mut self, shapes: &mut Shapes<D>, body: &'a RigidBody<D>) {
        let (model, state, first) = (self.view.model, self.view.state, body.particles.start);
        let motion = body.motion(body.of_nodes(&state.positions), body.of_nodes(&state.velocities));
        self.body = Some((body, motion.position, motion.rotation));
        let corners = body.particles.len() as u32;
        if corners == 1 {
            return self.bead(shapes, first, Vector::ZERO, [0.0, 1.0]);
        } else if corners == 2 {
            let axis = (self.at(first + 1) - self.at(first)).direction();
            self.bead(shapes, first, -axis, [0.0, 0.25]);
            self.strand(shapes, [first, first + 1], [0.25, 0.5]);
            return self.bead(shapes, first + 1, axis, [0.75, 0.25]);
        }
        let facets: Vec<[u32; D]> = match D {
            2 => (0..corners).map(|k| from_fn(|end| first + (k + end as u32) % corners)).collect(),
            _ => body.shape.hull.iter().map(|face| from_fn(|k| first + face[k])).collect(),
        };
        let cells = self.grid.cells;
        let inside = shapes.interiors.entry(body.object).or_insert_with(|| {
            let drawn = Vec::from_iter(
                facets.iter().map(|it| it.map(|i| model.rest_positions[i as usize])),
            );
            quadrature::interior(
                &drawn,
                cells.cell,
                8.0 * cells.counts.iter().product::<usize>() as f64,
            )
        });
        let each: f64 = [cells.cell; D].iter().product();
        // More than a surface can bear is left out, which matters only if the body is too large to be filled.
        let bearable = 2.0 * cells.cell * D as f64 / body.reach;
        self.hull(&facets, |whole| {
            if inside.is_empty() && bearable < 0.1 {
                0.0
            } else {
                (whole - each * inside.len() as f64).max(0.0)
            }
        });
        for (k, &drawn) in inside.iter().enumerate() {
            let place = motion.position
                + motion.rotation.apply((drawn - body.shape.centre).resized()).resized();
            self.add(
                0.5 + 0.5 * k as f64 / inside.len() as f64,
                Anchor::of(&[], &[]),
                place,
                [0.0, each],
                None,
            );
        }
    }

    pub(super) fn skin(&mut self, solid: &Solid) {
        self.hull(solid.outside(), |_| 0.0);
    }

    /// The material in a solid's cell is taken as a box with its centroid and its variance.
    pub(super) fn cell(&mut self, cell: &Cell) {
        let widths = cell.variance.0.map(|it| (12.0 * it).sqrt());
        let counts = widths.map(|it| count(it, self.grid.cells.cell));
        let total = counts.iter().product::<usize>();
        for (order, point) in indices(counts).take(MOST).enumerate() {
            let along = |k: usize| {
                ((point[k] as f64 + 0.5) / counts[k] as f64 - 0.5) * widths[k] / cell.size[k]
            };
            let within = Vector(from_fn(|k| (cell.centroid[k] + along(k)).clamp(0.0, 1.0)));
            let anchor = Anchor::of(&cell.nodes, &corner_weights(within));
            let place = anchor.blend(|i| self.view.state.positions[i]);
            self.add(
                order as f64 / total as f64,
                anchor,
                place,
                [0.0, cell.volume / total as f64],
                None,
            );
        }
    }

    pub(super) fn obstacle(&mut self, shapes: &mut Shapes<D>, index: usize) {
        let (anchor, size, cell) =
            (Anchor::Obstacle(index), self.grid.size(), self.grid.cells.cell);
        let middle = self.grid.cells.min + size * 0.5;
        let (point, normal, curvature) = match self.view.state.shapes[index] {
            Shape::Sphere { center, radius } if radius < size.length() => {
                let section = shapes.section(self.grid, D, radius, self.view.is_scripted(index));
                for (k, node) in section.iter().enumerate() {
                    let order = k as f64 / section.len() as f64;
                    self.add(
                        order,
                        anchor,
                        center + node.offset.resized(),
                        [node.surface, node.volume],
                        None,
                    );
                }
                return;
            }
            Shape::Sphere { center, radius } => {
                let normal = (middle - center).direction();
                (center + normal * radius, normal, 1.0 / radius)
            }
            Shape::Plane { point, normal } => (point, normal, 0.0),
            _ => return,
        };
        // A plane, or a sphere that is larger than the grid, has a patch of markers about the grid's middle. One that lies along a side
        // keeps them just inside.
        let (axes, spacing) = (normal.basis(), self.spacing());
        let (foot, across) =
            (point + (middle - point).across(normal), count(size.length(), spacing));
        let own = Bounds { low: self.grid.cells.min, high: self.grid.cells.min + size };
        let total = [across; D][1..].iter().product::<usize>();
        for (order, spot) in indices::<D>(from_fn(|k| if k == 0 { 1 } else { across })).enumerate()
        {
            let aside = (1..D).fold(Vector::ZERO, |sum, k| {
                sum + axes[k] * ((spot[k] as f64 - 0.5 * across as f64) * spacing)
            });
            let sag = curvature * aside.length_squared();
            let surface = foot + aside - normal * (sag / (1.0 + (1.0 - curvature * sag).sqrt()));
            if own.grown(1e-6 * cell).contains(&Bounds::at(surface)) {
                let place = surface - normal * self.grid.retraction;
                let place = Vector(from_fn(|k| place[k].clamp(own.low[k], own.high[k])));
                self.add(
                    order as f64 / total as f64,
                    anchor,
                    place,
                    [[spacing; D][1..].iter().product(), 0.0],
                    None,
                );
            }
        }
    }
}
