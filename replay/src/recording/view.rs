//! View frames: positions rounded to a grid and stored as small differences, which any later program
//! can show with no solver or plugin.

use std::array::from_fn;

use sinew_core::limits::WORLD_SIZE;
use sinew_core::{Shape, Vector};

use super::wire::v1::{self, Manifest};
use super::{Recording, RecordingError};
use crate::frame::{Cast, Frame};

/// Grid steps in the least radius. Rounding then moves nothing by more than a tenth of the gate's
/// floor, and a slow particle takes a byte for each coordinate.
const STEPS_IN_RADIUS: f64 = 50.0;

/// The coarsest grid, in metres.
const COARSEST: f64 = 1e-3;

/// The finest. A whole world's width of it is still exact in an `f64`.
const FINEST: f64 = 1e-9;

/// The grid for objects of these radii.
pub fn grid(radii: impl Iterator<Item = f64>) -> f64 {
    radii
        .filter(|&radius| radius > 0.0)
        .map(|radius| radius / STEPS_IN_RADIUS)
        .fold(COARSEST, f64::min)
        .max(FINEST)
}

/// The coordinates of the frame before, in grid steps. Those that it lacks start from the particle
/// before.
fn base(previous: &[i64], index: usize, dimension: usize) -> i64 {
    previous
        .get(index)
        .or_else(|| previous.get(index.checked_sub(dimension)?))
        .copied()
        .unwrap_or(0)
}

fn replace(previous: &mut Vec<i64>, index: usize, steps: i64) {
    match previous.get_mut(index) {
        Some(old) => *old = steps,
        None => previous.push(steps),
    }
}

/// Gathers a chunk of frames.
pub struct Encoder {
    chunk: v1::Frames,
    previous: Vec<i64>,
}

impl Encoder {
    pub fn new(grid: f64) -> Self {
        Self { chunk: v1::Frames { grid, frames: Vec::new() }, previous: Vec::new() }
    }

    pub fn add<const D: usize>(&mut self, frame: Frame<'_, D>) {
        let coordinates = frame.positions.iter().flat_map(|position| position.0).enumerate();
        let moves = coordinates.map(|(index, x)| {
            let (steps, from) =
                ((x / self.chunk.grid).round() as i64, base(&self.previous, index, D));
            replace(&mut self.previous, index, steps);
            steps - from
        });
        let shape = |shape: &Shape<D>| {
            let normal =
                if let Shape::Plane { normal, .. } = *shape { normal } else { Vector::ZERO };
            [shape.origin().resized().0, normal.resized().0]
        };
        let (moves, shapes) = (moves.collect(), frame.shapes.iter().map(shape).collect());
        self.chunk.frames.push(v1::Frame {
            tick: frame.tick,
            counts: frame.cast.counts(),
            moves,
            shapes,
        });
    }

    /// How many numbers are waiting.
    pub fn size(&self) -> usize {
        let size = |frame: &v1::Frame| frame.moves.len() + 6 * frame.shapes.len();
        self.chunk.frames.last().map_or(0, size) * self.chunk.frames.len()
    }

    /// Ends the chunk, if it has any frames.
    pub fn take(&mut self) -> Option<v1::Frames> {
        let Self { chunk, .. } = std::mem::replace(self, Self::new(self.chunk.grid));
        (!chunk.frames.is_empty()).then_some(chunk)
    }
}

/// Calls `visit` with each frame of a chunk and its coordinates in grid steps.
fn decode<E>(
    chunk: &v1::Frames,
    dimension: usize,
    mut visit: impl FnMut(&v1::Frame, &[i64]) -> Result<(), E>,
) -> Result<(), E> {
    let mut previous = Vec::new();
    chunk.frames.iter().try_for_each(|frame| {
        for (index, &moved) in frame.moves.iter().enumerate() {
            let steps = base(&previous, index, dimension).wrapping_add(moved);
            replace(&mut previous, index, steps);
        }
        visit(frame, &previous[..frame.moves.len()])
    })
}

/// Checks that every frame of a chunk has a place for everything, inside the world.
pub fn check(chunk: &v1::Frames, manifest: &Manifest) -> Result<(), String> {
    let dimension = manifest.dimension as usize;
    let in_world = |x: f64| x.abs() <= WORLD_SIZE + COARSEST;
    let is_shape = |([origin, normal], radius): (&[[f64; 3]; 2], &Option<f64>)| {
        origin.iter().copied().all(in_world)
            && (radius.is_some() || (Vector(*normal).length() - 1.0).abs() < 1e-6)
    };
    decode(chunk, dimension, |frame, steps| {
        let is_possible = (FINEST..=COARSEST).contains(&chunk.grid)
            && steps.len() == frame.counts[0] as usize * dimension
            && steps.iter().all(|&steps| in_world(steps as f64 * chunk.grid))
            && frame.shapes.len() == manifest.obstacles.len()
            && frame.shapes.iter().zip(&manifest.obstacles).all(is_shape);
        if is_possible {
            Ok(())
        } else {
            Err(format!("the view of tick {} is impossible", frame.tick))
        }
    })
}

/// Where everything was after a tick, to within a fiftieth of the least radius. In 2D, z is 0.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ViewFrame {
    /// How many ticks had run.
    pub tick: u64,
    /// Each particle's position, in metres.
    pub positions: Vec<Vector<3>>,
    /// The planes and spheres.
    pub shapes: Vec<Shape<3>>,
    counts: [u32; 4],
}

impl Recording {
    /// A run of view frames in order, among which is the last that is not after `tick`. They need no
    /// solver or plugin.
    pub fn frames_around(&self, tick: u64) -> Result<Vec<ViewFrame>, RecordingError> {
        let entries = &self.index.frames;
        self.frames_at(
            entries[entries.partition_point(|entry| entry.tick <= tick).max(1) - 1].offset,
        )
    }

    /// What exists in a frame, or `None` if that cannot be one of this recording's.
    pub fn cast(&self, frame: &ViewFrame) -> Option<Cast<'_>> {
        self.index.roster.cast(frame.counts)
    }

    /// Each object's name.
    pub(crate) fn names(&self) -> &[String] {
        &self.index.manifest.names
    }

    fn frames_at(&self, offset: u64) -> Result<Vec<ViewFrame>, RecordingError> {
        let (chunk, mut frames) = (self.chunk::<v1::Frames>(offset)?, Vec::new());
        let place = |steps: &[i64]| {
            Vector(from_fn(|k| steps.get(k).map_or(0.0, |&x| x as f64 * chunk.grid)))
        };
        let shape = |(&[origin, normal], radius): (&[[f64; 3]; 2], &Option<f64>)| match *radius {
            Some(radius) => Shape::Sphere { center: Vector(origin), radius },
            None => Shape::Plane { point: Vector(origin), normal: Vector(normal) },
        };
        decode::<RecordingError>(&chunk, self.dimension(), |frame, steps| {
            frames.push(ViewFrame {
                tick: frame.tick,
                positions: steps.chunks(self.dimension()).map(place).collect(),
                shapes: frame
                    .shapes
                    .iter()
                    .zip(&self.index.manifest.obstacles)
                    .map(shape)
                    .collect(),
                counts: frame.counts,
            });
            Ok(())
        })?;
        Ok(frames)
    }

    /// Shows `visit` each view frame up to tick `last`, and whether it is the last to be shown.
    /// Velocities are the mean since the frame before. `D` must be the recording's dimension.
    pub(crate) fn play<const D: usize, E: From<RecordingError>>(
        &self,
        last: u64,
        mut visit: impl FnMut(Frame<'_, D>, bool) -> Result<(), E>,
    ) -> Result<(), E> {
        let near_end = self.frames_around(last)?;
        let last = near_end[near_end.partition_point(|frame| frame.tick <= last).max(1) - 1].tick;
        let (mut positions, mut then) = (Vec::<Vector<D>>::new(), 0.0);
        for entry in self.index.frames.iter().take_while(|entry| entry.tick <= last) {
            for frame in self.frames_at(entry.offset)?.iter().take_while(|frame| frame.tick <= last)
            {
                let now = frame.positions.iter().map(|position| position.resized()).collect();
                let before = std::mem::replace(&mut positions, now);
                let time = frame.tick as f64 / self.rate();
                let seconds = time - std::mem::replace(&mut then, time);
                let velocity = |(i, &now): (usize, &Vector<D>)| {
                    before.get(i).map_or(Vector::ZERO, |&was| (now - was) / seconds)
                };
                let shown = Frame {
                    cast: self.cast(frame).expect("it was checked on opening"),
                    tick: frame.tick,
                    time,
                    positions: &positions,
                    velocities: &Vec::from_iter(positions.iter().enumerate().map(velocity)),
                    shapes: &Vec::from_iter(frame.shapes.iter().map(|shape| shape.resized())),
                };
                visit(shown, frame.tick == last)?;
            }
        }
        Ok(())
    }
}
