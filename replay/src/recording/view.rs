//! View frames: positions rounded to a grid and stored as small differences, which any later program
//! can show with no solver or plugin.

use std::sync::Arc;

use sinew_core::limits::WORLD_SIZE;
use sinew_core::{BodyMotion, JointLine, Shape, Vector};
use sinew_frame::{Frame, RenderFrame, TopologyLog, Wake};

use super::model::RecordedModel;
use super::steps::{Differences, Grid};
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

/// About the most pixels of a wake, and what its shades and its tracers are divided by.
const WAKE_PIXELS: usize = 1 << 13;
const WAKE_STEPS: [i64; 2] = [4, 64];

/// The grid for objects of these radii.
pub fn grid(radii: impl Iterator<Item = f64>) -> f64 {
    radii
        .filter(|&radius| radius > 0.0)
        .map(|radius| radius / STEPS_IN_RADIUS)
        .fold(COARSEST, f64::min)
        .max(FINEST)
}

/// Gathers a chunk of frames.
#[derive(Clone)]
pub struct Encoder {
    chunk: v2::Frames,
    /// Those of the particles, the rigid bodies, the joints, and a wake's shades and tracers.
    lists: [Differences; 5],
}

impl Encoder {
    pub fn new(grid: f64) -> Self {
        Self { chunk: v2::Frames { grid, frames: Vec::new() }, lists: Default::default() }
    }

    /// A removed particle makes no move, which costs next to nothing.
    pub fn add(&mut self, frame: &Frame, topology: &TopologyLog) {
        let grid = Grid { step: self.chunk.grid, dimension: frame.dimension };
        let [particles, bodies, joints, shades, tracers] = &mut self.lists;
        let places = frame.positions.iter().enumerate().flat_map(|(particle, &position)| {
            let exists = topology.particles().lifetime(particle).contains(&frame.version);
            grid.of_place(position).map(move |steps| exists.then_some(steps))
        });
        let poses = frame.bodies.iter().flat_map(|body| grid.of_body(body)).map(Some);
        let ends = frame.joints.iter().flat_map(|it| it.ends).flat_map(|end| grid.of_place(end));
        let mut moves = Vec::with_capacity(frame.positions.len() * frame.dimension);
        moves.extend(particles.encode(places, frame.dimension));
        moves.extend(bodies.encode(poses, grid.body_width()));
        moves.extend(joints.encode(ends.map(Some), frame.dimension));
        let wake = frame.wake.as_ref().map(|it| it.shrunk(WAKE_PIXELS));
        let (pixels, specks) =
            wake.as_ref().map_or((&[][..], &[][..]), |it| (&it.shades, it.tracers.as_flattened()));
        moves
            .extend(shades.encode(pixels.iter().map(|&it| Some(i64::from(it) / WAKE_STEPS[0])), 1));
        moves.extend(
            tracers.encode(specks.iter().map(|&it| Some(i64::from(it) / WAKE_STEPS[1])), 2),
        );

        let shapes = frame.shapes.iter().map(|shape| match *shape {
            Shape::Plane { point, normal } => [point.0, normal.0],
            _ => [shape.origin().0, [0.0; 3]],
        });
        let stored = v2::Frame::new(frame.tick, moves, &Vec::from_iter(shapes))
            .with_wake(wake.map(|it| it.head()));
        self.chunk
            .frames
            .push(stored.with_joints(frame.joints.iter().map(|it| it.joint.into()).collect()));
    }

    /// How many numbers are waiting.
    pub fn size(&self) -> usize {
        let size =
            |frame: &v2::Frame| frame.moves.len() + 6 * frame.shapes().len() + frame.joints().len();
        self.chunk.frames.last().map_or(0, size) * self.chunk.frames.len()
    }

    /// Ends the chunk, if it has any frames.
    pub fn take(&mut self) -> Option<v2::Frames> {
        let Self { chunk, .. } = std::mem::replace(self, Self::new(self.chunk.grid));
        (!chunk.frames.is_empty()).then_some(chunk)
    }
}

/// Each frame of a chunk, unless it has the wrong number of something.
fn decode<'a>(
    chunk: &'a v2::Frames,
    manifest: &'a Manifest,
    model: &'a RecordedModel,
) -> impl Iterator<Item = Option<ViewFrame>> {
    let (dimension, topology) = (manifest.dimension as usize, &model.topology);
    let (grid, mut lists) = (Grid { step: chunk.grid, dimension }, <[Differences; 5]>::default());
    let shape = |(&[origin, normal], radius): (&[[f64; 3]; 2], &Option<f64>)| match *radius {
        Some(radius) => Shape::Sphere { center: Vector(origin), radius },
        None => Shape::Plane { point: Vector(origin), normal: Vector(normal) },
    };
    chunk.frames.iter().map(move |frame| {
        let (version, width) = (model.version_at(frame.tick), grid.body_width());
        let born = topology.particles().born_by(version);
        let (places, rest) = frame.moves.split_at_checked(born * dimension)?;
        let (poses, rest) = rest.split_at_checked(topology.bodies().len() * width)?;
        let (ends, rest) = rest.split_at_checked(2 * dimension * frame.joints().len())?;
        let counts = frame.wake().map_or([0; 2], Wake::counts);
        let (pixels, specks) = rest.split_at_checked(counts[0])?;
        let is_whole =
            specks.len() == 2 * counts[1] && frame.shapes().len() == manifest.obstacles.len();
        let [particles, bodies, joints, shades, tracers] = is_whole.then_some(&mut lists)?;
        let shades = shades
            .decode(pixels, 1)
            .iter()
            .map(|it| it.wrapping_mul(WAKE_STEPS[0]) as i8)
            .collect();
        let tracers = tracers.decode(specks, 2).as_chunks().0.iter();
        let tracers = tracers
            .map(|at: &[i64; 2]| at.map(|it| it.wrapping_mul(WAKE_STEPS[1]) as u16))
            .collect();
        let wake = match frame.wake() {
            Some(head) => Some(Arc::new(Wake::from_parts(head, shades, tracers)?)),
            None => None,
        };

        let places = particles.decode(places, dimension).chunks(dimension);
        let poses = topology.bodies().zip(bodies.decode(poses, width).chunks(width));
        let lines = frame.joints().iter().zip(joints.decode(ends, dimension).chunks(2 * dimension));
        let line = |(&joint, ends): (&f64, &[i64])| JointLine {
            joint: joint as u32,
            ends: [&ends[..dimension], &ends[dimension..]].map(|end| grid.place(end)),
        };
        Some(ViewFrame {
            tick: frame.tick,
            positions: places.map(|steps| grid.place(steps)).collect(),
            shapes: frame.shapes().iter().zip(&manifest.obstacles).map(shape).collect(),
            bodies: poses.map(|((object, _), steps)| grid.body(object, steps)).collect(),
            joints: lines.map(line).collect(),
            version,
            wake,
        })
    })
}

/// Checks that every frame of a chunk has a place for everything, inside the world.
pub fn check(chunk: &v2::Frames, manifest: &Manifest, model: &RecordedModel) -> Result<(), String> {
    let within = |size: f64, place: Vector<3>| place.0.iter().all(|x| x.abs() <= size + COARSEST);
    let is_shape = |shape: &Shape<3>| match *shape {
        Shape::Plane { normal, .. } => (normal.length() - 1.0).abs() < 1e-6,
        _ => true,
    };
    // A body may swing the point of a joint out of the world, but not far.
    let is_line = |line: &JointLine<3>| {
        (line.joint as usize) < model.topology.joints().len()
            && line.ends.iter().all(|&end| within(8.0 * WORLD_SIZE, end))
    };
    let is_possible = |ViewFrame { positions, shapes, bodies, joints, .. }| {
        let (origins, centres) =
            (shapes.iter().map(Shape::origin), bodies.iter().map(|it| it.position));
        (FINEST..=COARSEST).contains(&chunk.grid)
            && positions.into_iter().chain(origins).chain(centres).all(|it| within(WORLD_SIZE, it))
            && shapes.iter().all(is_shape)
            && joints.iter().all(is_line)
            && joints.is_sorted_by_key(|line| line.joint)
    };
    let verdicts = decode(chunk, manifest, model).map(|frame| frame.is_some_and(is_possible));
    match chunk.frames.iter().zip(verdicts).find(|it| !it.1) {
        Some((frame, _)) => Err(impossible(frame)),
        None => Ok(()),
    }
}

fn impossible(frame: &v2::Frame) -> String {
    format!("the view of tick {} is impossible", frame.tick)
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
    /// The rigid bodies, in the order of their objects. The position of a removed one is NaN.
    pub bodies: Vec<BodyMotion<3>>,
    /// The joints that hold, in order. An attachment has a line for each of its particles.
    pub joints: Vec<JointLine<3>>,
    /// What exists, as a version of the recording's topology.
    pub(crate) version: u32,
    wake: Option<Arc<Wake>>,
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
        let ViewFrame { positions, shapes, bodies, joints, version, wake, .. } = frame.clone();
        RenderFrame {
            list: self.topology().draw_list(version),
            positions,
            shapes,
            bodies,
            joints,
            wake,
        }
    }

    /// A view frame as a frame, which then has no velocities.
    #[doc(hidden)]
    pub fn frame(
        &self,
        ViewFrame { tick, positions, shapes, bodies, joints, version, wake }: ViewFrame,
    ) -> Frame {
        let (dimension, time) = (self.dimension(), tick as f64 / self.rate());
        Frame {
            dimension,
            tick,
            time,
            version,
            positions,
            shapes,
            bodies,
            joints,
            wake,
            ..Frame::default()
        }
    }

    fn frames_at(&self, offset: u64) -> Result<Vec<ViewFrame>, RecordingError> {
        let (chunk, topology) = (self.chunk::<v2::Frames>(offset)?, self.topology());
        let finish = |(stored, frame): (&v2::Frame, Option<ViewFrame>)| {
            let mut frame =
                frame.ok_or_else(|| RecordingError::damaged(offset, impossible(stored)))?;
            for &removed in topology.particles().removed_by(frame.version) {
                frame.positions[removed as usize] = Vector([f64::NAN; 3]);
            }
            for (index, body) in frame.bodies.iter_mut().enumerate() {
                if !topology.has_body(index, frame.version) {
                    body.position = Vector([f64::NAN; 3]);
                }
            }
            Ok(frame)
        };
        let frames = decode(&chunk, &self.index.manifest, &self.index.model);
        chunk.frames.iter().zip(frames).map(finish).collect()
    }
}
