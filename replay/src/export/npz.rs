//! NumPy's `.npz`: the exact state at each frame, and the topology.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::iter::repeat;
use std::mem::ManuallyDrop;

use npyz::{AutoSerialize, NpyWriter, WriteOptions, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::BUFFER;
use super::spool::Reel;

pub(super) fn write<const D: usize>(reel: &mut Reel<D>, file: &File) -> io::Result<()> {
    let (last, frames) = (reel.last, reel.frames);
    let (cast, particles) = (last.cast, last.positions.len());
    let mut archive = Archive(ManuallyDrop::new(ZipWriter::new(file)));

    archive.array("time", &[frames], |array| reel.skim(0..0, |frame| array.push(&frame.time)))?;
    for name in ["positions", "velocities"] {
        archive.array(name, &[frames, particles, D], |array| {
            reel.play(|frame| {
                let born = if name == "positions" { frame.positions } else { frame.velocities };
                let values = born.iter().flat_map(|vector| vector.0);
                array.extend(values.chain(repeat(f64::NAN)).take(particles * D))
            })
        })?;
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
