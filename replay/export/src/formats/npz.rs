//! NumPy's `.npz`: the exact state at each frame, and all that ever exists.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::mem::ManuallyDrop;

use npyz::{AutoSerialize, NpyWriter, WriteOptions, WriterBuilder};
use sinew_frame::TableLog;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::file::{BUFFER, Source};

pub(crate) fn write(source: &mut Source, file: &File) -> io::Result<()> {
    let Source { frames, topology, .. } = source;
    let (count, last, particles) = (frames.count, frames.last, topology.particles());
    let (mut archive, mut versions) =
        (Archive(ManuallyDrop::new(ZipWriter::new(file))), Vec::new());

    archive.array("time", &[count], |array| {
        frames.skim(0..0, |frame| {
            versions.push(frame.version);
            array.push(&frame.time)
        })
    })?;
    let ever = |table: &TableLog| 0..table.born_by(last.version);
    for name in ["positions", "velocities"] {
        archive.array(name, &[count, ever(particles).len(), last.dimension], |array| {
            frames.play(|frame| {
                let vectors =
                    if name == "positions" { &frame.positions } else { &frame.velocities };
                array.extend(ever(particles).flat_map(|i| {
                    let exists = particles.lifetime(i).contains(&frame.version);
                    let vector = if exists { vectors[i].0 } else { [f64::NAN; 3] };
                    vector.into_iter().take(last.dimension)
                }))
            })
        })?;
    }

    let each = ever(particles).map(|i| topology.particle(i));
    archive.list("mass", each.clone().map(|(_, mass, ..)| mass))?;
    archive.list("radius", each.clone().map(|(_, _, radius, _)| radius))?;
    archive.list("pinned", each.clone().map(|(.., pinned)| pinned))?;
    archive.list("object", each.map(|(object, ..)| i64::from(object)))?;
    let passive = ever(topology.links()).filter(|&link| !topology.collides(link));
    let elements = [
        ("edge", topology.edges(), 2, Vec::from_iter(ever(topology.edges()))),
        ("link", topology.links(), 2, Vec::from_iter(passive)),
        ("triangle", topology.triangles(), 3, Vec::from_iter(ever(topology.triangles()))),
    ];
    // Indices are signed and 64-bit, so that arithmetic on them in NumPy does not wrap.
    let first_frame_with = |version: u32| versions.partition_point(|&it| it < version) as i64;
    for (noun, table, width, rows) in elements {
        let nodes = rows.iter().flat_map(|&row| table.nodes(row)).map(i64::from);
        archive.array(&format!("{noun}s"), &[rows.len(), width], |array| array.extend(nodes))?;
        let lifetimes = rows.iter().map(|&row| table.lifetime(row));
        let spans = lifetimes.flat_map(|it| [it.start, it.end]).map(first_frame_with);
        archive.array(&format!("{noun}_frames"), &[rows.len(), 2], |array| array.extend(spans))?;
    }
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
}
