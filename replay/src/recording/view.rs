//! View frames: positions rounded to a grid and stored as small differences, which any later program
//! can show with no solver or plugin.

use std::array::from_fn;

use sinew_core::limits::WORLD_SIZE;
use sinew_core::{Shape, Vector};
use sinew_frame::{Frame, RenderFrame, TopologyLog};

use super::model::RecordedModel;
use super::wire::v1::Manifest;
use super::wire::v2;
use super::{Recording, RecordingError};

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
    chunk: v2::Frames,
    previous: Vec<i64>,
}

impl Encoder {
    pub fn new(grid: f64) -> Self {
        Self { chunk: v2::Frames { grid, frames: Vec::new() }, previous: Vec::new() }
    }

    /// A removed particle makes no move, which costs next to nothing.
    pub fn add(&mut self, frame: &Frame, topology: &TopologyLog) {
        let mut moves = Vec::with_capacity(frame.positions.len() * frame.dimension);
        for (particle, position) in frame.positions.iter().enumerate() {
            let exists = topology.particles().lifetime(particle).contains(&frame.version);
            for x in &position.0[..frame.dimension] {
                let from = base(&self.previous, moves.len(), frame.dimension);
                let steps = if exists { (x / self.chunk.grid).round() as i64 } else { from };
                replace(&mut self.previous, moves.len(), steps);
                moves.push(steps - from);
            }
        }
        let shapes = frame.shapes.iter().map(|shape| match *shape {
            Shape::Plane { point, normal } => [point.0, normal.0],
            _ => [shape.origin().0, [0.0; 3]],
        });
        self.chunk.frames.push(v2::Frame::new(frame.tick, moves, &Vec::from_iter(shapes)));
    }

    /// How many numbers are waiting.
    pub fn size(&self) -> usize {
        let size = |frame: &v2::Frame| frame.moves.len() + 6 * frame.shapes().len();
        self.chunk.frames.last().map_or(0, size) * self.chunk.frames.len()
    }

    /// Ends the chunk, if it has any frames.
    pub fn take(&mut self) -> Option<v2::Frames> {
        let Self { chunk, .. } = std::mem::replace(self, Self::new(self.chunk.grid));
        (!chunk.frames.is_empty()).then_some(chunk)
    }
}

/// Calls `visit` with each frame of a chunk and its coordinates in grid steps.
fn decode<E>(
    chunk: &v2::Frames,
    dimension: usize,
    mut visit: impl FnMut(&v2::Frame, &[i64]) -> Result<(), E>,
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
pub fn check(chunk: &v2::Frames, manifest: &Manifest, model: &RecordedModel) -> Result<(), String> {
    let dimension = manifest.dimension as usize;
    let in_world = |x: f64| x.abs() <= WORLD_SIZE + COARSEST;
    let is_shape = |([origin, normal], radius): (&[[f64; 3]; 2], &Option<f64>)| {
        origin.iter().copied().all(in_world)
            && (radius.is_some() || (Vector(*normal).length() - 1.0).abs() < 1e-6)
    };
    decode(chunk, dimension, |frame, steps| {
        let born = model.topology.particles().born_by(model.version_at(frame.tick));
        let is_possible = (FINEST..=COARSEST).contains(&chunk.grid)
            && steps.len() == born * dimension
            && steps.iter().all(|&steps| in_world(steps as f64 * chunk.grid))
            && frame.shapes().len() == manifest.obstacles.len()
            && frame.shapes().iter().zip(&manifest.obstacles).all(is_shape);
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
    /// The position of each particle that has been born, in metres. That of a removed one is NaN.
    pub positions: Vec<Vector<3>>,
    /// The planes and spheres.
    pub shapes: Vec<Shape<3>>,
    /// What exists, as a version of the recording's topology.
    pub(crate) version: u32,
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

    /// Every view frame in turn.
    #[doc(hidden)]
    pub fn view_frames(&self) -> impl Iterator<Item = Result<ViewFrame, RecordingError>> {
        self.index.frames.iter().flat_map(|entry| match self.frames_at(entry.offset) {
            Ok(frames) => frames.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    /// What to draw for one of its own view frames.
    #[doc(hidden)]
    pub fn render_frame(&self, frame: &ViewFrame) -> RenderFrame {
        let list = self.topology().draw_list(frame.version);
        RenderFrame { list, positions: frame.positions.clone(), shapes: frame.shapes.clone() }
    }

    fn frames_at(&self, offset: u64) -> Result<Vec<ViewFrame>, RecordingError> {
        let (chunk, mut frames) = (self.chunk::<v2::Frames>(offset)?, Vec::new());
        let place = |steps: &[i64]| {
            Vector(from_fn(|k| steps.get(k).map_or(0.0, |&x| x as f64 * chunk.grid)))
        };
        let shape = |(&[origin, normal], radius): (&[[f64; 3]; 2], &Option<f64>)| match *radius {
            Some(radius) => Shape::Sphere { center: Vector(origin), radius },
            None => Shape::Plane { point: Vector(origin), normal: Vector(normal) },
        };
        decode::<RecordingError>(&chunk, self.dimension(), |frame, steps| {
            let version = self.index.model.version_at(frame.tick);
            let mut positions = Vec::from_iter(steps.chunks(self.dimension()).map(place));
            for &removed in self.topology().particles().removed_by(version) {
                positions[removed as usize] = Vector([f64::NAN; 3]);
            }
            let shapes =
                frame.shapes().iter().zip(&self.index.manifest.obstacles).map(shape).collect();
            frames.push(ViewFrame { tick: frame.tick, positions, shapes, version });
            Ok(())
        })?;
        Ok(frames)
    }
}
