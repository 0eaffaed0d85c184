//! A fluid that is simulated on a grid, and that bodies stir.

mod arrival;
mod check;
mod coupling;
mod cover;
mod kernel;
mod marker;
mod navier_stokes;
mod quadrature;
mod slender;
mod staggered;
mod tracers;
mod transform;

use std::array::from_fn;

use sinew_core::{Burden, Cells, Executor, Medium, MediumStage, Memory, Refusal, Vector, View};

pub use self::check::two_digits;
use self::coupling::Coupling;
use self::navier_stokes::NavierStokes;
pub use self::navier_stokes::stable_rate;
use self::staggered::{Staggered, indices, with};
use super::Fluid;

/// Fewest steps a second.
const LEAST_RATE: f64 = 120.0;

/// The tables of its memory.
const VELOCITY: &str = "velocity";
const MARKERS: &str = "markers";
const TRACERS: &str = "tracers";

/// What the fluid does at the sides of its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    /// It sticks to them.
    Walls,
    /// It comes in again at the other.
    Periodic,
    /// The flow enters by one and leaves by the other, and it slips along the rest.
    Tunnel,
    /// The same, but it sticks to the rest, and enters with a parabolic profile.
    Channel,
}

/// Where a fluid is simulated. A 2D world ignores z.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Its lowest corner.
    pub min: Vector<3>,
    /// The metres across a cell.
    pub cell: f64,
    /// The cells along each axis, which are at least four.
    pub counts: [usize; 3],
    /// Unless they are periodic, the fluid's mean flow must be along one axis. Between walls it must be zero.
    pub sides: Sides,
    /// The layer of cells across z that pictures show.
    pub slice: usize,
    /// μ, in Pa·s.
    pub viscosity: f64,
}

#[derive(Clone)]
pub(super) struct Stirred<const D: usize> {
    fluid: Fluid,
    keys: Grid,
    grid: Staggered<D>,
}

impl<const D: usize> Stirred<D> {
    pub fn new(fluid: Fluid, keys: Grid) -> Self {
        Self { fluid, keys, grid: Staggered::new(&keys, fluid.density, fluid.flow.mean.resized()) }
    }

    pub fn holds(&self, place: Vector<D>) -> bool {
        self.grid.holds(place)
    }

    /// The faces of each part in turn, unless the memory has none that fit.
    fn faces<'a>(&self, memory: &'a Memory) -> Option<&'a [f64]> {
        Some(memory.table(VELOCITY)).filter(|it| it.len() == self.faces_before(D))
    }

    fn faces_before(&self, part: usize) -> usize {
        (0..part).map(|it| self.grid.face_counts(it).iter().product::<usize>()).sum()
    }
}

impl<const D: usize> Medium<D> for Stirred<D> {
    fn check(&self, view: &View<'_, D>) -> Result<(), Refusal> {
        check::check(view, &self.grid)
    }

    fn stage(&self) -> Box<dyn MediumStage<D>> {
        Box::new(Stage {
            flow: NavierStokes::new(self.grid.clone(), self.keys.viscosity / self.fluid.density),
            coupling: Coupling::new(
                self.fluid,
                self.keys.viscosity,
                self.grid.cells.counts.iter().product(),
            ),
            tracers: Vec::new(),
            medium: self.clone(),
        })
    }

    fn cells(&self) -> Cells<D> {
        self.grid.cells
    }

    fn slice(&self) -> usize {
        self.keys.slice
    }

    fn velocities(&self, memory: &Memory, layer: Option<usize>) -> Vec<Vector<D>> {
        let (layer, counts) = (layer.filter(|_| D == 3), self.grid.cells.counts);
        let cells = indices(layer.map_or(counts, |_| with(counts, D - 1, 1)));
        let cells = cells.map(|cell| layer.map_or(cell, |z| with(cell, D - 1, z)));
        let Some(faces) = self.faces(memory) else {
            return cells
                .map(|cell| Vector(from_fn(|part| self.grid.undisturbed(part, cell))))
                .collect();
        };
        let parts: [_; D] =
            from_fn(|part| (&faces[self.faces_before(part)..], self.grid.face_counts(part)));
        let mean = |cell: [usize; D], part: usize| {
            let (faces, counts) = parts[part];
            let face =
                |at: [usize; D]| faces[(0..D).rev().fold(0, |sum, k| sum * counts[k] + at[k])];
            0.5 * (face(cell) + face(with(cell, part, cell[part] + 1)))
        };
        cells.map(|cell| Vector(from_fn(|part| mean(cell, part)))).collect()
    }

    fn tracers(&self, memory: &Memory) -> Vec<Vector<D>> {
        let (homes, kept) = (tracers::homes(&self.grid, self.keys.slice), memory.table(TRACERS));
        match kept.len() == D * homes.len() && kept.iter().all(|it| it.is_finite()) {
            true => kept.as_chunks().0.iter().map(|&it| Vector(it)).collect(),
            false => homes.collect(),
        }
    }
}

struct Stage<const D: usize> {
    medium: Stirred<D>,
    flow: NavierStokes<D>,
    coupling: Coupling<D>,
    tracers: Vec<Vector<D>>,
}

impl<const D: usize> MediumStage<D> for Stage<D> {
    fn open(&mut self, memory: &Memory) {
        self.flow.load(self.medium.faces(memory));
        self.coupling.load(memory.table(MARKERS));
        self.tracers = self.medium.tracers(memory);
    }

    fn rate(&self) -> f64 {
        let (own, others) = (self.flow.rate(), self.coupling.rate.max(LEAST_RATE));
        if own < others { others } else { own }
    }

    fn burden(&mut self, exec: &Executor, start: &View<'_, D>, duration: f64) -> Burden<D> {
        self.coupling.burden(exec, &self.flow, start, duration)
    }

    fn excess(&self, ends: [&View<'_, D>; 2]) -> f64 {
        self.coupling.excess(&self.flow.grid, ends)
    }

    fn advance(
        &mut self,
        exec: &Executor,
        ends: [&View<'_, D>; 2],
        duration: f64,
    ) -> Vec<Vector<D>> {
        let loads = self.coupling.advance(exec, &mut self.flow, ends, duration);
        tracers::carry(&self.flow, self.medium.keys.slice, &mut self.tracers, duration);
        loads
    }

    fn close(&self, memory: &mut Memory) {
        self.flow.store(memory.table_mut(VELOCITY));
        self.coupling.store(memory.table_mut(MARKERS));
        Vector::flatten(&self.tracers).clone_into(memory.table_mut(TRACERS));
    }
}
