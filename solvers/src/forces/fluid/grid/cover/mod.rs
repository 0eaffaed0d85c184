//! Covers all that is in a grid with markers, and fills what is thick with them. They follow from where things are, so they keep
//! close together however a thing is stretched or torn.

mod bodies;
mod swept;

use std::array::from_fn;
use std::collections::BTreeMap;

use sinew_core::{Bounds, Cell, RigidBody, Rotation, Vector, View};

use super::marker::{Anchor, Marker};
use super::quadrature::{self, BLUR, Node, SPACING, clipped, count, measure};
use super::slender::Slender;
use super::staggered::Staggered;

/// Most markers. Far fewer fill any grid that is allowed, unless things in it are many times as large as it is.
pub(super) const MOST: usize = 1 << 23;

/// An edge keeps the markers of its rest length until it is this many times as long, so that their number does not flicker.
const STRETCH: f64 = 1.2;

/// The sorts of element, in order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Sort {
    Face,
    Edge,
    Loose,
    Rigid,
    Solid,
    Cell,
    Obstacle,
}

/// What costs too much to work out at each step. It is scratch.
#[derive(Default)]
pub(super) struct Shapes<const D: usize> {
    /// By their dimensions, the bits of their radius, and whether they are filled.
    balls: BTreeMap<(usize, u64, bool), Vec<Node>>,
    /// The points inside each rigid body as it was drawn, by its object.
    interiors: BTreeMap<u32, Vec<Vector<D>>>,
}

/// Adds the markers of one element after another.
struct Cover<'a, const D: usize> {
    view: &'a View<'a, D>,
    grid: &'a Staggered<D>,
    markers: &'a mut Vec<Marker<D>>,
    sort: Sort,
    element: f64,
    object: u32,
    /// The rigid body that the element is, with its centre and its rotation.
    body: Option<(&'a RigidBody<D>, Vector<D>, Rotation)>,
}

/// A point of an edge or a face: how far through their points it comes, the gap to the next, the weights of the corners, and its share of
/// the whole.
type Spot<const N: usize> = ([f64; 2], [f64; N], f64);

pub(super) fn cover<const D: usize>(
    view: &View<'_, D>,
    grid: &Staggered<D>,
    shapes: &mut Shapes<D>,
    markers: &mut Vec<Marker<D>>,
) {
    markers.clear();
    let (model, mut cover) = (
        view.model,
        Cover { view, grid, markers, sort: Sort::Face, element: 0.0, object: 0, body: None },
    );
    let mut is_hull =
        Vec::from_iter((0..model.particle_count() as u32).map(|i| model.rigid_at(i).is_some()));
    model
        .solids
        .live()
        .flat_map(|it| it.1.faces.as_flattened())
        .for_each(|&i| is_hull[i as usize] = true);
    let is_own = |nodes: &[u32]| !nodes.iter().all(|&i| is_hull[i as usize]);
    let object = |particle: u32| model.object[particle as usize];

    for (index, face) in model.triangles.live().filter(|it| D == 3 && is_own(it.1)) {
        cover.begin(Sort::Face, index, object(face[0]));
        cover.sheet(shapes, face);
    }
    let is_bare =
        |ends: &[u32; 2]| is_own(ends) && view.topology.faces_on(model, *ends).next().is_none();
    for (index, &ends) in model.edges.live().filter(|it| is_bare(it.1)) {
        cover.begin(Sort::Edge, index, object(ends[0]));
        cover.strand(shapes, ends, [0.0, 1.0]);
    }
    let is_loose =
        |&i: &u32| is_own(&[i]) && view.topology.edges_at[i].is_empty() && !model.is_removed(i);
    for particle in model.outer_particles().filter(is_loose) {
        cover.begin(Sort::Loose, particle, object(particle));
        cover.bead(shapes, particle, Vector::ZERO, [0.0, 1.0]);
    }
    for body in model.rigids.iter().filter(|it| !model.is_removed(it.particles.start)) {
        cover.begin(Sort::Rigid, body.object, body.object);
        cover.rigid(shapes, body);
    }
    for (index, solid) in model.solids.live() {
        cover.begin(Sort::Solid, index, object(solid.faces[0][0]));
        cover.skin(solid);
    }
    for table in model.elements.iter().filter(|it| it.holds::<Cell>()) {
        for (index, cell) in
            table.live().filter_map(|(index, _)| Some((index, table.get::<Cell>(index)?)))
        {
            cover.begin(Sort::Cell, index, object(cell.nodes[0]));
            cover.cell(&cell);
        }
    }
    for (index, obstacle) in model.obstacles.iter().enumerate() {
        cover.begin(Sort::Obstacle, index as u32, obstacle.object);
        cover.obstacle(shapes, index);
    }
}

impl<const D: usize> Shapes<D> {
    /// The cross-section of something that is round in so many `dimensions`. One that is thin is a single point.
    fn section(
        &mut self,
        grid: &Staggered<D>,
        dimensions: usize,
        radius: f64,
        is_filled: bool,
    ) -> &[Node] {
        let cell = grid.cells.cell;
        self.balls.entry((dimensions, radius.to_bits(), is_filled)).or_insert_with(|| {
            if radius >= BLUR * cell {
                // What is wider than the grid has no more markers than that.
                return quadrature::ball(
                    dimensions,
                    radius.min(grid.size().length()),
                    [cell, grid.retraction],
                    is_filled,
                );
            }
            let surface = [1.0, cell, cell * cell][dimensions - 1];
            vec![Node { offset: Vector::ZERO, surface, volume: measure(dimensions, radius) }]
        })
    }
}

impl<'a, const D: usize> Cover<'a, D> {
    fn begin(&mut self, sort: Sort, index: u32, object: u32) {
        self.element = f64::from(sort as u8) * f64::from(u32::MAX) + f64::from(index);
        (self.sort, self.object, self.body) = (sort, object, None);
    }

    fn add(
        &mut self,
        order: f64,
        anchor: Anchor,
        place: Vector<D>,
        sizes: [f64; 2],
        slender: Option<Slender<D>>,
    ) {
        let [surface, volume] = sizes;
        if !self.grid.holds(place) || surface + volume <= 0.0 || self.markers.len() == MOST {
            return;
        }
        let anchor = self.body.map_or(anchor, |(body, centre, rotation)| {
            let drawn = body.shape.centre + rotation.undo((place - centre).resized()).resized();
            let nodes: [u32; 4] = from_fn(|k| body.nodes.start + k as u32);
            Anchor::of(&nodes[..=D], &body.frame.point_weights(drawn))
        });
        self.markers.push(Marker {
            key: [self.element, order],
            object: self.object,
            anchor,
            place,
            surface,
            volume,
            slender,
            is_filled: self.sort >= Sort::Rigid,
            holds: self.sort != Sort::Cell,
        });
    }

    fn at(&self, particle: u32) -> Vector<D> {
        self.view.state.positions[particle as usize]
    }

    fn radius(&self, particle: u32) -> f64 {
        self.view.model.radius[particle as usize]
    }

    fn spacing(&self) -> f64 {
        SPACING * self.grid.cells.cell
    }

    /// The points of an edge or a face that may be in the grid. A face has rows that are parallel to its longest side.
    fn spots<const N: usize>(&self, corners: [u32; N]) -> Vec<Spot<N>> {
        let (now, rest) = (
            corners.map(|i| self.at(i)),
            corners.map(|i| self.view.model.rest_positions[i as usize]),
        );
        let bounds = self.grid.bounds().grown(self.radius(corners[0]) + self.spacing());
        if !bounds.overlaps(&Bounds::around(now)) {
            return Vec::new();
        }
        let side = |at: &[Vector<D>; N], k: usize| (at[(k + 1) % N] - at[k]).length();
        let a = (0..N)
            .fold(0, |best, k| if side(&rest, k) > 1.01 * side(&rest, best) { k } else { best });
        let (b, c) = ((a + 1) % N, (a + 2) % N);
        let height =
            |at: &[Vector<D>; N]| (at[c] - at[a]).across((at[b] - at[a]).direction()).length();
        let width = side(&rest, a).max(side(&now, a) / STRETCH);
        let rows = count(height(&rest).max(height(&now) / STRETCH), self.spacing()).min(MOST);
        let mut spots = Vec::new();
        for row in 0..rows {
            let [near, far] = [row, row + 1].map(|it| it as f64 / rows as f64);
            let (share, moment) =
                (far * far - near * near, 2.0 / 3.0 * (far * far * far - near * near * near));
            // From the apex to the centroid of the row, as a share of the way to the base.
            let reach = if N == 2 { 1.0 } else { moment / share };
            let points = count(width * reach, self.spacing());
            let within = clipped([a, b].map(|k| now[c].lerp(now[k], reach)), points, &bounds);
            for point in within.take(MOST - spots.len()) {
                let (along, mut weights) = ((point as f64 + 0.5) / points as f64, [1.0 - reach; N]);
                (weights[a], weights[b]) = (reach * (1.0 - along), reach * along);
                let gap = (far - near) / points as f64;
                spots.push(([near + gap * point as f64, gap], weights, share / points as f64));
            }
        }
        spots
    }
}
