//! NumPy's `.npz`: the exact state at each frame, and the topology.
//!
//! An array's shape comes before its data, and neither the number of frames nor the number of
//! particles is known until the run ends. So frames wait in a scratch file, and memory does not
//! grow with the length of the run.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::mem::ManuallyDrop;

use npyz::{AutoSerialize, NpyWriter, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::frame::Frame;

/// Bytes gathered before each read or write, so that system calls cost little beside the copying.
const BUFFER: usize = 1 << 18;

/// The frames of a run that will become an `.npz` file.
pub(super) struct Npz {
    /// For each frame, as 8-byte words: its particle count, its time, its positions and then its
    /// velocities.
    spool: BufWriter<File>,
    frames: usize,
}

/// One of the arrays with a row for each frame, in the order of the spool.
#[derive(Clone, Copy)]
enum Series {
    Time,
    Positions,
    Velocities,
}

impl Npz {
    pub fn new(scratch: File) -> Self {
        Self { spool: BufWriter::with_capacity(BUFFER, scratch), frames: 0 }
    }

    pub fn add<const D: usize>(&mut self, frame: Frame<D>) -> io::Result<()> {
        self.spool.write_all(&(frame.positions.len() as u64).to_le_bytes())?;
        self.spool.write_all(&frame.time.to_le_bytes())?;
        for value in frame.positions.iter().chain(frame.velocities).flat_map(|vector| vector.0) {
            self.spool.write_all(&value.to_le_bytes())?;
        }
        self.frames += 1;
        Ok(())
    }

    /// Writes the archive. `last` gives the topology, as it has every particle that ever existed.
    pub fn write<const D: usize>(&mut self, last: Frame<D>, file: &File) -> io::Result<()> {
        let (cast, particles) = (last.cast, last.positions.len());
        let mut archive = Archive(ManuallyDrop::new(ZipWriter::new(file)));

        archive.array("time", &[self.frames], |array| self.copy(Series::Time, D, 1, array))?;
        for (name, series) in [("positions", Series::Positions), ("velocities", Series::Velocities)]
        {
            let shape = [self.frames, particles, D];
            archive.array(name, &shape, |array| self.copy(series, D, particles * D, array))?;
        }

        archive.list("mass", cast.mass.iter().copied())?;
        archive.list("radius", cast.radius.iter().copied())?;
        archive.list("pinned", cast.pinned.iter().copied())?;
        archive.list("object", cast.object.iter().map(|&object| i64::from(object)))?;
        archive.indices("edges", cast.edges)?;
        archive.indices("links", &last.passive_links().collect::<Vec<_>>())?;
        archive.indices("triangles", cast.triangles)?;
        ManuallyDrop::into_inner(archive.0).finish()?;
        Ok(())
    }

    /// Copies one series out of the spool, filling each row up to `width` with NaN.
    fn copy(
        &mut self,
        series: Series,
        dimension: usize,
        width: usize,
        array: &mut Array<f64>,
    ) -> io::Result<()> {
        self.spool.rewind()?;
        let mut spool = BufReader::with_capacity(BUFFER, self.spool.get_ref());
        for _ in 0..self.frames {
            let coordinates = u64::from_le_bytes(word(&mut spool)?) as usize * dimension;
            let (before, length, after) = match series {
                Series::Time => (0, 1, 2 * coordinates),
                Series::Positions => (1, coordinates, coordinates),
                Series::Velocities => (1 + coordinates, coordinates, 0),
            };
            spool.seek_relative(8 * before as i64)?;
            for _ in 0..length {
                array.push(&f64::from_le_bytes(word(&mut spool)?))?;
            }
            array.extend((length..width).map(|_| f64::NAN))?;
            spool.seek_relative(8 * after as i64)?;
        }
        Ok(())
    }
}

fn word(reader: &mut impl Read) -> io::Result<[u8; 8]> {
    let mut bytes = [0; 8];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

type Array<'a, T> = NpyWriter<T, BufWriter<&'a mut dyn Write>>;

/// A zip file of `.npy` arrays. After an error the writer is abandoned: dropped, it would try to
/// finish the file and print a complaint of its own.
struct Archive<'a>(ManuallyDrop<ZipWriter<&'a File>>);

impl Archive<'_> {
    fn array<T: AutoSerialize>(
        &mut self,
        name: &str,
        shape: &[usize],
        fill: impl FnOnce(&mut Array<T>) -> io::Result<()>,
    ) -> io::Result<()> {
        // A fixed date gives equal runs equal bytes. Sizes are always 64-bit, as NumPy writes them.
        let entry = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(DateTime::default())
            .large_file(true);
        self.0.start_file(format!("{name}.npy"), entry)?;
        let shape: Vec<_> = shape.iter().map(|&length| length as u64).collect();
        let writer = BufWriter::with_capacity(BUFFER, &mut *self.0 as &mut dyn Write);
        let mut array =
            WriteOptions::new().default_dtype().shape(&shape).writer(writer).begin_nd()?;
        fill(&mut array)?;
        array.finish()
    }

    fn list<T: AutoSerialize>(
        &mut self,
        name: &str,
        values: impl ExactSizeIterator<Item = T>,
    ) -> io::Result<()> {
        self.array(name, &[values.len()], |array| array.extend(values))
    }

    /// Indices are signed and 64-bit, so that arithmetic on them in NumPy does not wrap.
    fn indices<const N: usize>(&mut self, name: &str, rows: &[[u32; N]]) -> io::Result<()> {
        let values = rows.as_flattened().iter().map(|&index| i64::from(index));
        self.array(name, &[rows.len(), N], |array| array.extend(values))
    }
}
