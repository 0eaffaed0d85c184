//! Keeps a run's frames on disk until it ends, and reads them back as often as a format needs.
//!
//! Most formats cannot be written in one pass: a header counts the frames, an attribute lists all
//! its times together, or a camera must know where things will go. The cache keeps memory from
//! growing with the length of the run.

use std::array::from_fn;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::iter::repeat_n;
use std::ops::Range;
use std::sync::Arc;

use sinew_core::{BodyMotion, Cells, JointLine, Loads, Rotation, Shape, Vector};
use sinew_frame::{FluidField, Frame, TopologyLog, Wake};

use crate::file::BUFFER;
use crate::{ExportError, OnTick};

/// Numbers at the head of a frame: its tick, its time, its version, and how many particles, lines of joints, contact
/// forces, joint forces, fluid forces, tensions, wakes and fields it has.
const HEAD: usize = 11;

/// Vectors for each rigid body: its position, its velocity, its spin and its three axes.
const BODY: usize = 6;

/// Bytes in a number.
const WORD: usize = size_of::<f64>();

/// What a pass reads besides the head and the shapes. The positions and velocities of other particles are stale, as are
/// other bodies. Other joints have no lines, and other forces are left out.
#[derive(Clone)]
pub(crate) struct Wanted {
    pub particles: Range<usize>,
    pub bodies: Range<usize>,
    pub joints: Range<usize>,
    /// Those of contacts, joints and fluids.
    pub forces: bool,
    pub tensions: bool,
    pub wake: bool,
    pub field: bool,
}

impl Wanted {
    pub const NOTHING: Self = Self {
        particles: 0..0,
        bodies: 0..0,
        joints: 0..0,
        forces: false,
        tensions: false,
        wake: false,
        field: false,
    };
    pub const BODIES: Self = Self { bodies: 0..usize::MAX, ..Self::NOTHING };
    /// All that can be drawn.
    pub const MOTION: Self =
        Self { particles: 0..usize::MAX, joints: 0..usize::MAX, wake: true, ..Self::BODIES };

    pub fn particles(particles: Range<usize>) -> Self {
        Self { particles, ..Self::NOTHING }
    }
}

/// Frames as `f64`s: the head, each shape's origin and normal, the positions, the velocities, the ends of the joints'
/// lines, the forces, the bodies, where each joint's lines start, the tensions, and any wake and field. A vector has as many numbers as
/// the world has dimensions, but a body's have three.
pub(crate) struct FrameCache {
    file: BufWriter<File>,
    count: usize,
    /// How many joints the run has.
    joints: usize,
}

impl FrameCache {
    pub fn new(scratch: File) -> Self {
        Self { file: BufWriter::with_capacity(BUFFER, scratch), count: 0, joints: 0 }
    }

    pub fn add(&mut self, frame: &Frame, topology: &TopologyLog) -> io::Result<()> {
        let Frame {
            dimension,
            tick,
            time,
            version,
            positions,
            velocities,
            shapes,
            bodies,
            joints,
            loads,
            wake,
            field,
        } = frame;
        let none = Loads::default();
        let Loads { tensions, contacts, joints: pulls, fluids, .. } =
            loads.as_ref().unwrap_or(&none);
        let counts = [
            positions.len(),
            joints.len(),
            contacts.len(),
            pulls.len(),
            fluids.len(),
            tensions.len(),
            wake.iter().len(),
            field.iter().len(),
        ];
        let head = [*tick as f64, *time, f64::from(*version)]
            .into_iter()
            .chain(counts.map(|it| it as f64));
        let poses = shapes.iter().flat_map(|shape| match *shape {
            Shape::Plane { point, normal } => [point, normal],
            _ => [shape.origin(), Vector::ZERO],
        });
        let ends = joints.iter().flat_map(|line| &line.ends);
        let vectors = positions
            .iter()
            .chain(velocities)
            .chain(ends)
            .chain(contacts)
            .chain(pulls)
            .chain(fluids);
        let vectors =
            poses.chain(vectors.copied()).flat_map(|it| it.0.into_iter().take(*dimension));
        let bodies =
            bodies.iter().flat_map(|it| [[it.position, it.velocity, it.spin], it.rotation.0]);
        self.joints = topology.joints().len();
        let starts = (0..=self.joints as u32)
            .map(|joint| joints.partition_point(|it| it.joint < joint) as f64);
        let numbers =
            bodies.flatten().flat_map(|it| it.0).chain(starts).chain(tensions.iter().copied());
        for value in head.chain(vectors).chain(numbers) {
            self.file.write_all(&value.to_le_bytes())?;
        }
        wake.iter().try_for_each(|it| self.add_wake(it))?;
        if let Some(FluidField { cells: Cells { min, cell, counts }, velocities }) = field {
            let head = min.0.into_iter().chain([*cell]).chain(counts.map(|it| it as f64));
            let values = velocities.iter().flat_map(|it| it.0.into_iter().take(*dimension));
            head.chain(values).try_for_each(|it| self.file.write_all(&it.to_le_bytes()))?;
        }
        self.count += 1;
        Ok(())
    }

    /// Its head, and then the bytes of its tracers and its shades, made up to a whole number of words.
    fn add_wake(&mut self, wake: &Wake) -> io::Result<()> {
        let mut bytes = wake.head().map(f64::to_le_bytes).concat();
        bytes.extend(wake.tracers.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
        bytes.extend(wake.shades.iter().map(|it| it.cast_unsigned()));
        bytes.resize(bytes.len().next_multiple_of(WORD), 0);
        self.file.write_all(&bytes)
    }

    /// Ends the cache. `last` is the last frame that was added.
    pub fn reader<'a>(
        &'a mut self,
        last: &'a Frame,
        progress: OnTick<'a>,
    ) -> io::Result<CachedFrames<'a>> {
        self.file.flush()?;
        let (file, current) = (self.file.get_ref(), last.clone());
        Ok(CachedFrames { file, count: self.count, joints: self.joints, last, progress, current })
    }
}

pub(crate) struct CachedFrames<'a> {
    pub count: usize,
    pub last: &'a Frame,
    joints: usize,
    file: &'a File,
    progress: OnTick<'a>,
    /// It has room for every particle of the last frame, whichever frame it holds.
    current: Frame,
}

impl CachedFrames<'_> {
    /// Shows `visit` each frame in turn, with no forces.
    pub fn play(&mut self, visit: impl FnMut(&Frame) -> io::Result<()>) -> io::Result<()> {
        self.read(&Wanted::MOTION, true, visit)
    }

    /// The same with any forces and field.
    pub fn play_with_loads(
        &mut self,
        visit: impl FnMut(&Frame) -> io::Result<()>,
    ) -> io::Result<()> {
        self.read(
            &Wanted { forces: true, tensions: true, field: true, ..Wanted::MOTION },
            true,
            visit,
        )
    }

    /// A quick pass that reads only what is wanted.
    pub fn skim(
        &mut self,
        wanted: Wanted,
        visit: impl FnMut(&Frame) -> io::Result<()>,
    ) -> io::Result<()> {
        self.read(&wanted, false, visit)
    }

    fn read(
        &mut self,
        wanted: &Wanted,
        shows_progress: bool,
        mut visit: impl FnMut(&Frame) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut cursor = Cursor { file: self.file, start: 0 };
        for _ in 0..self.count {
            cursor.frame(&mut self.current, self.joints, wanted)?;
            // A bar that went back to the start for each skim would only flicker.
            if (self.progress)(if shows_progress { self.current.tick } else { self.last.tick })
                .is_break()
            {
                return Err(io::Error::other(ExportError::Cancelled));
            }
            visit(&self.current)?;
        }
        Ok(())
    }
}

/// A place in the file, so many numbers from its `start`.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    file: &'a File,
    start: usize,
}

impl Cursor<'_> {
    /// Reads the next frame of a run with so many `joints`.
    fn frame(&mut self, frame: &mut Frame, joints: usize, wanted: &Wanted) -> io::Result<()> {
        let (width, all) = (frame.dimension, 0..usize::MAX);
        let Vector([tick, time, version, counts @ ..]) = self.list::<HEAD>(1, HEAD, &all)?[0];
        let [particles, lines, contacts, pulls, fluids, tensions, wakes, fields] =
            counts.map(|count| count as usize);
        (frame.tick, frame.time, frame.version) = (tick as u64, time, version as u32);
        let poses = self.list(2 * frame.shapes.len(), width, &all)?;
        for (shape, pose) in frame.shapes.iter_mut().zip(poses.chunks(2)) {
            *shape = match *shape {
                Shape::Sphere { radius, .. } => Shape::Sphere { center: pose[0], radius },
                _ => Shape::Plane { point: pose[0], normal: pose[1] },
            };
        }
        for vectors in [&mut frame.positions, &mut frame.velocities] {
            let found = self.list(particles, width, &wanted.particles)?;
            vectors[wanted.particles.start.min(particles)..][..found.len()].copy_from_slice(&found);
        }
        let mut at_ends = *self;
        self.start += 2 * lines * width;
        let only_if = |is_wanted: bool| if is_wanted { 0..usize::MAX } else { 0..0 };
        let contacts = self.list(contacts, width, &only_if(wanted.forces))?;
        let pulls = self.list(pulls, width, &only_if(wanted.forces))?;
        let fluids = self.list(fluids, width, &only_if(wanted.forces))?;

        let rows = self.list::<{ 3 * BODY }>(frame.bodies.len(), 3 * BODY, &wanted.bodies)?;
        for (body, row) in frame.bodies.iter_mut().skip(wanted.bodies.start).zip(rows) {
            let [position, velocity, spin, x, y, z] = from_fn(|k| Vector(row.0.as_chunks().0[k]));
            *body = BodyMotion::new(body.object, [position, velocity], Rotation([x, y, z]), spin);
        }

        let Range { start: first, end } = wanted.joints;
        let starts =
            self.list::<1>(joints + 1, 1, &(first..end.saturating_add((first < end).into())))?;
        let starts = Vec::from_iter(starts.iter().map(|start| start[0] as usize));
        let span = starts.first().zip(starts.last()).map_or(0..0, |(from, to)| 2 * from..2 * to);
        let ends = at_ends.list(2 * lines, width, &span)?;
        let owners = starts
            .windows(2)
            .zip(first as u32..)
            .flat_map(|(run, joint)| repeat_n(joint, run[1] - run[0]));
        frame.joints = owners
            .zip(ends.as_chunks().0)
            .map(|(joint, &ends)| JointLine { joint, ends })
            .collect();

        let tensions = self.list::<1>(tensions, 1, &only_if(wanted.tensions))?;
        if let Some(loads) = &mut frame.loads {
            *loads = Loads::new(Vector::flatten(&tensions).to_vec(), [contacts, pulls, fluids]);
        }
        frame.wake = if wakes > 0 { self.wake(wanted.wake)?.map(Arc::new) } else { None };
        frame.field = if fields > 0 { self.field(width, wanted.field)? } else { None };
        Ok(())
    }

    fn wake(&mut self, is_wanted: bool) -> io::Result<Option<Wake>> {
        let Vector(head) = self.list(1, Wake::HEAD, &(0..1))?[0];
        let [shades, tracers] = Wake::counts(&head);
        let words = (4 * tracers + shades).div_ceil(WORD);
        let bytes = self.bytes(words, 1, &(0..if is_wanted { words } else { 0 }))?;
        let Some((tracers, rest)) = bytes.split_at_checked(4 * tracers).filter(|_| is_wanted)
        else {
            return Ok(None);
        };
        let tracers = tracers
            .as_chunks()
            .0
            .iter()
            .map(|&[a, b, c, d]| [[a, b], [c, d]].map(u16::from_le_bytes));
        Ok(Wake::from_parts(
            &head,
            rest[..shades].iter().map(|it| it.cast_signed()).collect(),
            tracers.collect(),
        ))
    }

    fn field(&mut self, width: usize, is_wanted: bool) -> io::Result<Option<FluidField>> {
        let Vector([x, y, z, cell, counts @ ..]) = self.list::<7>(1, 7, &(0..1))?[0];
        let cells = Cells { min: Vector([x, y, z]), cell, counts: counts.map(|it| it as usize) };
        let count = cells.counts.iter().product();
        let velocities = self.list(count, width, &(0..if is_wanted { count } else { 0 }))?;
        Ok(is_wanted.then_some(FluidField { cells, velocities }))
    }

    /// Passes so many rows of `width` words, and returns those that are `wanted`.
    fn bytes(&mut self, count: usize, width: usize, wanted: &Range<usize>) -> io::Result<Vec<u8>> {
        let wanted = wanted.start..wanted.end.min(count);
        let mut bytes = vec![0; wanted.len() * width * WORD];
        if !bytes.is_empty() {
            self.file
                .seek(SeekFrom::Start((self.start + wanted.start * width) as u64 * WORD as u64))?;
            self.file.read_exact(&mut bytes)?;
        }
        self.start += count * width;
        Ok(bytes)
    }

    /// The same as vectors.
    fn list<const N: usize>(
        &mut self,
        count: usize,
        width: usize,
        wanted: &Range<usize>,
    ) -> io::Result<Vec<Vector<N>>> {
        let bytes = self.bytes(count, width, wanted)?;
        let vector = |words: &[[u8; WORD]]| {
            Vector(from_fn(|k| words.get(k).map_or(0.0, |&word| f64::from_le_bytes(word))))
        };
        Ok(bytes.as_chunks().0.chunks(width).map(vector).collect())
    }
}
