//! Keeps a run's frames on disk until it ends, and plays them back as often as a format needs.
//!
//! Most formats cannot be written in one pass: a header counts the frames, an attribute lists all
//! its times together, or a camera must know where things will go. Spooling keeps memory from
//! growing with the length of the run. Particles and elements are only ever added, so a frame stores
//! just how many of the last frame's it has.

use std::array::from_fn;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use sinew_core::{Shape, Vector};

use super::{BUFFER, Progress};
use crate::frame::Frame;

/// Numbers at the head of a frame: its tick, its time and its four counts.
const HEAD: usize = 6;

/// Bytes in a number.
const WORD: usize = size_of::<f64>();

/// Frames as `f64`s: the head, each shape's origin and normal, the positions and the velocities.
pub(super) struct Spool {
    file: BufWriter<File>,
    frames: usize,
    counts: [u32; 4],
}

impl Spool {
    pub fn new(scratch: File) -> Self {
        Self { file: BufWriter::with_capacity(BUFFER, scratch), frames: 0, counts: [0; 4] }
    }

    pub fn add<const D: usize>(&mut self, frame: Frame<D>) -> io::Result<()> {
        let before = std::mem::replace(&mut self.counts, frame.cast.counts());
        if before.iter().zip(&self.counts).any(|(before, now)| now < before) {
            let tick = frame.tick;
            return Err(io::Error::other(format!("particles or elements vanish at tick {tick}")));
        }
        let head = [frame.tick as f64, frame.time].into_iter().chain(self.counts.map(f64::from));
        let shapes = frame.shapes.iter().flat_map(|shape| match *shape {
            Shape::Plane { point, normal } => [point, normal],
            _ => [shape.origin(), Vector::ZERO],
        });
        let vectors = shapes.chain(frame.positions.iter().chain(frame.velocities).copied());
        for value in head.chain(vectors.flat_map(|vector| vector.0)) {
            self.file.write_all(&value.to_le_bytes())?;
        }
        self.frames += 1;
        Ok(())
    }

    /// Ends the spool. `last` is the last frame that was added.
    pub fn reel<'a, const D: usize>(
        &'a mut self,
        last: Frame<'a, D>,
        progress: Progress<'a>,
    ) -> io::Result<Reel<'a, D>> {
        self.file.flush()?;
        Ok(Reel {
            file: self.file.get_ref(),
            frames: self.frames,
            last,
            progress,
            positions: last.positions.to_vec(),
            velocities: last.velocities.to_vec(),
        })
    }
}

/// A finished spool.
pub(super) struct Reel<'a, const D: usize> {
    pub frames: usize,
    /// It has every particle and element that ever existed.
    pub last: Frame<'a, D>,
    file: &'a File,
    progress: Progress<'a>,
    positions: Vec<Vector<D>>,
    velocities: Vec<Vector<D>>,
}

impl<const D: usize> Reel<'_, D> {
    /// Shows `visit` each frame in turn.
    pub fn play(&mut self, visit: impl FnMut(Frame<D>) -> io::Result<()>) -> io::Result<()> {
        self.read(None, visit)
    }

    /// A quick pass that reads only these particles. The positions and velocities of others are stale.
    pub fn skim(
        &mut self,
        particles: Range<usize>,
        visit: impl FnMut(Frame<D>) -> io::Result<()>,
    ) -> io::Result<()> {
        self.read(Some(particles), visit)
    }

    fn read(
        &mut self,
        only: Option<Range<usize>>,
        mut visit: impl FnMut(Frame<D>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut start, mut shapes) = (0, self.last.shapes.to_vec());
        let mut poses = vec![Vector::<D>::ZERO; 2 * shapes.len()];
        for _ in 0..self.frames {
            let mut head = [Vector::<HEAD>::ZERO];
            fill(self.file, start, &mut head)?;
            let [Vector([tick, time, counts @ ..])] = head;
            let (tick, count) = (tick as u64, counts[0] as usize);
            // A bar that went back to the start for each skim would only flicker.
            if (self.progress)(if only.is_some() { self.last.tick } else { tick }).is_break() {
                return Err(io::Error::other(super::ExportError::Cancelled));
            }

            fill(self.file, start + HEAD, &mut poses)?;
            for (shape, pose) in shapes.iter_mut().zip(poses.chunks(2)) {
                *shape = match *shape {
                    Shape::Sphere { radius, .. } => Shape::Sphere { center: pose[0], radius },
                    _ => Shape::Plane { point: pose[0], normal: pose[1] },
                };
            }
            start += HEAD + D * poses.len();
            let wanted = only.as_ref().map_or(0..count, |only| only.start..only.end.min(count));
            if !wanted.is_empty() {
                let first = start + D * wanted.start;
                fill(self.file, first, &mut self.positions[wanted.clone()])?;
                fill(self.file, first + D * count, &mut self.velocities[wanted])?;
            }
            start += 2 * D * count;

            visit(Frame {
                cast: self.last.cast.first(counts.map(|count| count as u32)),
                tick,
                time,
                positions: &self.positions[..count],
                velocities: &self.velocities[..count],
                shapes: &shapes,
            })?;
        }
        Ok(())
    }
}

/// Reads vectors, starting so many numbers into the file.
fn fill<const N: usize>(mut file: &File, start: usize, into: &mut [Vector<N>]) -> io::Result<()> {
    let mut bytes = vec![0; into.len() * N * WORD];
    file.seek(SeekFrom::Start(start as u64 * WORD as u64))?;
    file.read_exact(&mut bytes)?;
    for (vector, words) in into.iter_mut().zip(bytes.as_chunks::<WORD>().0.chunks(N)) {
        *vector = Vector(from_fn(|k| f64::from_le_bytes(words[k])));
    }
    Ok(())
}
