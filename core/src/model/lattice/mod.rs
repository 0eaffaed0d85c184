//! A solid's lattice: the nodes and cells that fill it, and the ties of its surface to them.
//!
//! The surface is embedded in a grid, so there is no mesher to fail, and it may be hollow or have any faces. The
//! lattice follows from the solid and its rest positions alone.

mod grid;
mod inertia;
mod pieces;
mod warping;

use std::array::from_fn;

use grid::Grid;
use pieces::{Piece, Pieces, corner_of};

use crate::elements::{Cell, ElementKind, Tie, corner_weights};
use crate::{ElementTable, Model, Particle, Solid};

type Vector = crate::Vector<3>;

/// A tie is this many times as stiff as the material behind its particle, so it gives about the inverse share.
const TIE: f64 = 50.0;

/// The least `modulus`, as a share of `bulk`. That is a Poisson's ratio of 0.499, past which a lattice would flow.
const LEAST_SHEAR: f64 = 2e-3;

/// The share of the filling's mass that starts on the surface, and of the skin's that starts inside. Each point
/// needs some.
const LENT: f64 = 0.15;

/// A body with under this share of the cube of its size inside has no inside.
const FLAT: f64 = 1e-9;

/// A solid's surface at rest, in its own numbering.
struct Boundary {
    particles: Vec<u32>,
    vertices: Vec<Vector>,
    /// Anticlockwise as seen from outside the material, as vertices and as places.
    faces: Vec<[usize; 3]>,
    triangles: Vec<[Vector; 3]>,
    /// Each vertex's share of the faces at it, in m².
    areas: Vec<f64>,
    volume: f64,
}

impl Boundary {
    fn new(solid: &Solid, at: &dyn Fn(u32) -> Vector) -> Option<Self> {
        let particles = solid.particles();
        let vertices = Vec::from_iter(particles.iter().map(|&particle| at(particle)));
        let place = |particle: u32| particles.partition_point(|&other| other < particle);
        let mut faces = Vec::from_iter(solid.faces.iter().map(|face| face.map(place)));
        let mut triangles = Vec::from_iter(solid.faces.iter().map(|face| face.map(at)));
        let volume: f64 = inertia::quadrature(&triangles, vertices[0]).map(|it| it.1).sum();
        if volume < 0.0 {
            faces.iter_mut().for_each(|face| face.reverse());
            triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        let mut areas = vec![0.0; vertices.len()];
        for (face, &[a, b, c]) in faces.iter().zip(&triangles) {
            face.iter().for_each(|&corner| areas[corner] += (b - a).cross(c - a).length() / 6.0);
        }
        let size = vertices.iter().map(|&it| (it - vertices[0]).length()).fold(0.0, f64::max);
        let has_inside = volume.abs() > FLAT * size * size * size;
        has_inside.then(|| Self {
            particles,
            vertices,
            faces,
            triangles,
            areas,
            volume: volume.abs(),
        })
    }

    /// Points that have the moments of the material, at this `density`.
    fn filling(&self, density: f64) -> impl Iterator<Item = (Vector, f64)> {
        inertia::quadrature(&self.triangles, self.vertices[0]).map(move |(x, it)| (x, density * it))
    }

    /// The kilograms of the filling that each vertex is counted with: by area, but with the true centre.
    fn shares(&self, density: f64) -> Vec<f64> {
        let each = self.volume / self.areas.iter().sum::<f64>();
        let mut volumes = Vec::from_iter(self.areas.iter().map(|area| area * each));
        inertia::fit::<{ inertia::CENTRE }>(&mut volumes, &self.vertices, self.filling(1.0));
        volumes.into_iter().map(|volume| density * volume).collect()
    }
}

/// Each of a solid's particles, with the kilograms of the filling that it is counted with.
pub(super) fn filling_masses(solid: &Solid, at: &dyn Fn(u32) -> Vector) -> Vec<(u32, f64)> {
    let Some(boundary) = Boundary::new(solid, at) else { return Vec::new() };
    boundary.particles.iter().copied().zip(boundary.shares(solid.density)).collect()
}

pub(crate) struct Lattice {
    /// The solid's particles, in order.
    pub particles: Vec<u32>,
    /// Where each node is at rest.
    pub nodes: Vec<Vector>,
    /// Those of the particles, and then of the nodes.
    masses: Vec<f64>,
    /// The nodes are numbered from 0 in both. A tie's particle has its number in the model.
    cells: Vec<Cell>,
    ties: Vec<Tie>,
    /// The least metres across a cell.
    spacing: f64,
}

impl Lattice {
    /// That of one of a model's solids, unless it has no inside or no stiffness.
    pub fn of<const D: usize>(model: &Model<D>, solid: &Solid) -> Option<Self> {
        Self::new(solid, &|i| model.rest_positions[i as usize].resized(), &model.mass)
    }

    fn new(solid: &Solid, at: &dyn Fn(u32) -> Vector, masses: &[f64]) -> Option<Self> {
        let boundary = Boundary::new(solid, at).filter(|_| solid.modulus + solid.bulk > 0.0)?;
        let grid = Grid::new(&boundary.triangles, boundary.volume, solid.cells);
        let coordinates = Vec::from_iter(boundary.vertices.iter().map(|&it| grid.coordinates(it)));
        let pieces = Pieces::new(&grid, &coordinates, &boundary.faces);

        // A piece's nodes may be nearer together than its cell is wide.
        let span = |piece: &Piece| [0, 7].map(|node| grid.node(corner_of(piece.cell, node)));
        let within = |piece: &Piece, at: Vector| {
            let [low, high] = span(piece);
            Vector::from(from_fn(|k| (at[k] - low[k]) / (high[k] - low[k])))
        };
        let (spacing, modulus) = (grid.spacing, solid.modulus.max(LEAST_SHEAR * solid.bulk));
        let full = boundary.volume / pieces.all.iter().map(|piece| piece.share).sum::<f64>();
        let cell = |(piece, twist): (&Piece, Vector)| {
            let [low, high] = span(piece);
            Cell {
                nodes: piece.nodes,
                size: Vector::from(from_fn(|k| (high[k] - low[k]) * spacing[k])),
                centroid: within(piece, piece.centroid),
                variance: Vector::from(from_fn(|k| piece.variance[k] * spacing[k] * spacing[k])),
                twist,
                volume: piece.share * full,
                lame: [0.5 * modulus, solid.bulk],
                damping: solid.damping,
            }
        };
        let least = spacing.0.into_iter().fold(f64::INFINITY, f64::min);
        let tie = |(vertex, &particle): (usize, &u32)| {
            let piece = &pieces.all[pieces.homes[vertex]];
            let width = boundary.areas[vertex].min(full / least).sqrt();
            Tie {
                nodes: from_fn(|k| piece.nodes.get(k).copied().unwrap_or(particle)),
                weights: corner_weights(within(piece, coordinates[vertex])),
                stiffness: TIE * (modulus + solid.bulk) * width,
            }
        };
        let twists = warping::twist_shares(&pieces.all, spacing);
        let mut lattice = Self {
            nodes: pieces.corners.iter().map(|&corner| grid.point(grid.node(corner))).collect(),
            masses: Vec::new(),
            cells: pieces.all.iter().zip(twists).map(cell).collect(),
            ties: boundary.particles.iter().enumerate().map(tie).collect(),
            particles: boundary.particles.clone(),
            spacing: least,
        };
        lattice.weigh(&boundary, solid.density, masses)?;
        Some(lattice)
    }

    /// Shares out the mass. `counted` has that of each of the model's particles.
    fn weigh(&mut self, boundary: &Boundary, density: f64, counted: &[f64]) -> Option<()> {
        let shares = boundary.shares(density);
        let skin = |(&i, share): (&u32, &f64)| (counted[i as usize] - share).max(0.0);
        let skins = Vec::from_iter(self.particles.iter().zip(&shares).map(skin));
        let inside = (1.0 - LENT) * density * boundary.volume + LENT * skins.iter().sum::<f64>();
        let mut volumes = vec![0.0; self.nodes.len()];
        for cell in &self.cells {
            // By the mean square of each node's weight (Hinton, Rock and Zienkiewicz 1976). A node that the material
            // barely holds then has barely any mass, and does not swing by itself.
            let far = |k: usize| {
                let spread = cell.variance[k] / (cell.size[k] * cell.size[k]);
                let [near, far] =
                    [1.0 - cell.centroid[k], cell.centroid[k]].map(|it| it * it + spread);
                far / (near + far)
            };
            for (&node, weight) in cell.nodes.iter().zip(corner_weights(from_fn(far).into())) {
                volumes[node as usize] += weight * cell.volume;
            }
        }
        let each = inside / volumes.iter().sum::<f64>();
        let outer =
            skins.iter().zip(&shares).map(|(skin, share)| (1.0 - LENT) * skin + LENT * share);
        self.masses = outer.chain(volumes.iter().map(|volume| volume * each)).collect();
        let points = [&boundary.vertices[..], &self.nodes].concat();
        let truth = boundary.vertices.iter().copied().zip(skins).chain(boundary.filling(density));
        (inside > 0.0)
            .then(|| inertia::fit::<{ inertia::INERTIA }>(&mut self.masses, &points, truth))
    }

    /// Carries a `value` from the particles to each node: by the best affine fit, and by inverse distances for what
    /// that leaves. So a rigid motion is carried exactly. `rest` gives where the particles are at rest.
    pub fn interpolate(
        &self,
        rest: &dyn Fn(u32) -> Vector,
        value: &dyn Fn(u32) -> Vector,
    ) -> Vec<Vector> {
        let basis = |point: Vector| {
            let [x, y, z] = ((point - self.nodes[0]) / self.spacing).0;
            [1.0, x, y, z]
        };
        let (mut normal, mut right) = ([[0.0; 4]; 4], [[0.0; 4]; 3]);
        for (&particle, mass) in self.particles.iter().zip(&self.masses) {
            let (basis, value) = (basis(rest(particle)), value(particle));
            for j in 0..4 {
                (0..4).for_each(|k| normal[j][k] += mass * basis[j] * basis[k]);
                (0..3).for_each(|k| right[k][j] += mass * basis[j] * value[k]);
            }
        }
        let map = right.map(|right| inertia::solve(normal, right));
        let affine = |point: Vector| {
            Vector::from(map.map(|row| row.iter().zip(basis(point)).map(|(a, b)| a * b).sum()))
        };
        let left =
            Vec::from_iter(self.particles.iter().map(|&i| (rest(i), value(i) - affine(rest(i)))));
        let carried = |&node: &Vector| {
            let (sum, weights) =
                left.iter().fold((Vector::ZERO, 0.0), |(sum, weights), &(at, left)| {
                    let nearness = 1.0 / (((at - node) / self.spacing).length_squared() + 0.01);
                    (sum + left * (nearness * nearness), weights + nearness * nearness)
                });
            affine(node) + sum / weights
        };
        self.nodes.iter().map(carried).collect()
    }
}

impl<const D: usize> Model<D> {
    /// The same with these lattices in it. Their nodes come after its particles, in order.
    pub(crate) fn filled<'a>(&self, lattices: impl Iterator<Item = &'a Lattice>) -> Self {
        let (mut model, mut is_taken) = (self.clone(), vec![false; self.particle_count()]);
        let [mut cells, mut ties] = ElementKind::of_lattices().map(ElementTable::new);
        for lattice in lattices {
            let (first, (outer, inner)) =
                (model.particle_count(), lattice.masses.split_at(lattice.particles.len()));
            // A particle that two solids share is counted by both, so the second gives that up.
            let shared = lattice.particles.iter().filter(|&&i| is_taken[i as usize]);
            let twice: f64 = shared.map(|&i| self.mass[i as usize]).sum();
            let kept = (1.0 - twice / lattice.masses.iter().sum::<f64>()).max(LENT);
            for (i, mass) in lattice.particles.iter().map(|&i| i as usize).zip(outer) {
                let other =
                    if std::mem::replace(&mut is_taken[i], true) { model.mass[i] } else { 0.0 };
                model.mass[i] = other + kept * mass;
            }
            let node = |(at, &mass): (&Vector, _)| Particle::free(at.resized(), kept * mass);
            let nodes = Vec::from_iter(lattice.nodes.iter().zip(inner).map(node));
            model.add_particles(self.object[lattice.particles[0] as usize], &nodes);
            // They touch nothing, so this is only the scale of their motion.
            model.radius[first..].iter_mut().for_each(|it| *it = it.max(0.1 * lattice.spacing));
            model.mark_inner(first as u32);
            for mut cell in lattice.cells.iter().copied() {
                cell.nodes.iter_mut().for_each(|node| *node += first as u32);
                cells.rows.push(&cell);
            }
            for mut tie in lattice.ties.iter().copied() {
                tie.nodes[..8].iter_mut().for_each(|node| *node += first as u32);
                ties.rows.push(&tie);
            }
        }
        model.elements.extend([cells, ties].into_iter().filter(|it| it.count() > 0));
        model
    }

    /// The particles that a sudden impulse on one moves, itself last, each with its m/s for each N·s. On a solid, that
    /// one goes with its place in its cell.
    pub(crate) fn mobilities(&self, particle: u32) -> Vec<(u32, f64)> {
        let mut ties =
            self.elements.iter().filter(|table| table.holds::<Tie>()).flat_map(|table| {
                table
                    .live()
                    .filter(|it| it.1[8] == particle)
                    .filter_map(|it| table.get::<Tie>(it.0))
            });
        let own = 1.0 / self.mass[particle as usize];
        let Some(Tie { nodes, weights, .. }) = ties.next() else { return vec![(particle, own)] };
        let each: [f64; 8] = from_fn(|k| weights[k] / self.mass[nodes[k] as usize]);
        let passed = own / (own + (0..8).map(|k| weights[k] * each[k]).sum::<f64>());
        let moved = (0..8).map(|k| (nodes[k], passed * each[k]));
        moved.chain([(particle, (1.0 - passed) * own)]).collect()
    }

    /// The kilograms that such an impulse moves.
    pub(crate) fn pulled_mass(&self, particle: u32) -> f64 {
        match self.mobilities(particle)[..] {
            [_, .., (_, mobility)] => 1.0 / mobility,
            _ => self.mass[particle as usize],
        }
    }
}
