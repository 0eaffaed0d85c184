//! NumPy's `.npz`: the exact state at each frame, and all that ever exists.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::mem::ManuallyDrop;

use npyz::{AutoSerialize, NpyWriter, WriteOptions, WriterBuilder};
use sinew_core::{BodyMotion, Loads, Rotation, Vector};
use sinew_frame::{TableLog, TopologyLog};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::cache::{CachedFrames, Wanted};
use crate::file::{BUFFER, Source};

pub(crate) fn write(source: &mut Source, file: &File) -> io::Result<()> {
    let Source { frames, topology, metadata, starts, .. } = source;
    let (count, last, particles) = (frames.count, frames.last, topology.particles());
    let (mut archive, mut versions) =
        (Archive(ManuallyDrop::new(ZipWriter::new(file))), Vec::new());

    archive.array("time", &[count], |array| {
        frames.skim(Wanted::NOTHING, |frame| {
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
    archive.list("mass", ever(particles).map(|i| topology.mass(i, last.version)))?;
    archive.list("radius", each.clone().map(|(_, _, radius, _)| radius))?;
    archive.list("pinned", each.clone().map(|(.., pinned)| pinned))?;
    archive.list("object", each.map(|(object, ..)| i64::from(object)))?;
    let parents = ever(particles).map(|i| topology.parent(i as u32).map_or(-1, i64::from));
    archive.list("parent", parents)?;
    if let Some(colours) = metadata.colours() {
        archive.array("color", &[colours.len(), 3], |array| array.extend(colours.concat()))?;
    }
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
    write_bodies(&mut archive, frames, topology, starts)?;
    // Frames that were not simulated have no forces, and so none of these arrays.
    if last.loads.is_some() {
        write_forces(&mut archive, frames, [metadata.names.len(), topology.joints().len()])?;
        write_tensions(&mut archive, frames, topology)?;
    }
    write_field(&mut archive, frames)?;
    ManuallyDrop::into_inner(archive.0).finish()?;
    Ok(())
}

/// The rotations are from the `starts`.
fn write_bodies(
    archive: &mut Archive<'_>,
    frames: &mut CachedFrames<'_>,
    topology: &TopologyLog,
    starts: &[Rotation],
) -> io::Result<()> {
    type Numbers<'a> = &'a dyn Fn(usize, &BodyMotion<3>) -> Vec<f64>;
    let (bodies, dimension) = (&frames.last.bodies, frames.last.dimension);
    archive.list("body_object", bodies.iter().map(|body| i64::from(body.object)))?;
    let matrix = |index: usize, body: &BodyMotion<3>| {
        let columns = [0, 1, 2].map(|k| body.rotation.apply(starts[index].undo(Vector::axis(k))));
        Vec::from_iter((0..dimension * dimension).map(|k| columns[k % dimension][k / dimension]))
    };
    let arrays: [(&str, &[usize], Numbers); 4] = [
        ("body_positions", &[dimension], &|_, body| body.position.0[..dimension].to_vec()),
        ("body_velocities", &[dimension], &|_, body| body.velocity.0[..dimension].to_vec()),
        ("body_rotations", &[dimension; 2], &matrix),
        ("body_spins", &[3], &|_, body| body.spin.0.to_vec()),
    ];
    for (name, each, numbers) in arrays {
        archive.array(name, &[&[frames.count, bodies.len()], each].concat(), |array| {
            frames.skim(Wanted::BODIES, |frame| {
                array.extend(frame.bodies.iter().enumerate().flat_map(|(index, body)| {
                    let exists = topology.has_body(index, frame.version);
                    numbers(index, body).into_iter().map(move |x| if exists { x } else { f64::NAN })
                }))
            })
        })?;
    }
    Ok(())
}

/// For so many `objects` and `joints`. Any force that a frame lacks is NaN, but with no fluid there is none.
fn write_forces(
    archive: &mut Archive<'_>,
    frames: &mut CachedFrames<'_>,
    [objects, joints]: [usize; 2],
) -> io::Result<()> {
    type Forces = fn(&Loads<3>) -> &[Vector<3>];
    let arrays: [(&str, usize, Forces, f64); 3] = [
        ("contact_forces", objects, |it| &it.contacts, f64::NAN),
        ("joint_forces", joints, |it| &it.joints, f64::NAN),
        ("fluid_forces", objects, |it| &it.fluids, 0.0),
    ];
    for (name, count, forces, lacking) in arrays {
        archive.array(name, &[frames.count, count, frames.last.dimension], |array| {
            frames.skim(Wanted { forces: true, ..Wanted::NOTHING }, |frame| {
                let known = frame.loads.as_ref().map_or(&[][..], forces);
                let each = (0..count).map(|i| known.get(i).map_or([lacking; 3], |force| force.0));
                array.extend(each.flat_map(|force| force.into_iter().take(frame.dimension)))
            })
        })?;
    }
    Ok(())
}

/// The last axis changes fastest, as NumPy has it. A frame whose grid is not that of the last has NaN.
fn write_field(archive: &mut Archive<'_>, frames: &mut CachedFrames<'_>) -> io::Result<()> {
    let Some(cells) = frames.last.field.as_ref().map(|it| it.cells) else { return Ok(()) };
    let (dimension, [nx, ny, nz]) = (frames.last.dimension, cells.counts);
    archive.list("fluid_min", cells.min.0.into_iter().take(dimension))?;
    archive.array("fluid_cell", &[], |array| array.push(&cells.cell))?;
    let shape = [&[frames.count], &cells.counts[..dimension], &[dimension]].concat();
    archive.array("fluid_velocities", &shape, |array| {
        frames.skim(Wanted { field: true, ..Wanted::NOTHING }, |frame| {
            let field = frame.field.as_ref().filter(|it| it.cells == cells);
            array.extend((0..nx * ny * nz).flat_map(|i| {
                let cell = i / (ny * nz) + nx * (i / nz % ny + ny * (i % nz));
                field.map_or([f64::NAN; 3], |it| it.velocities[cell].0).into_iter().take(dimension)
            }))
        })
    })
}

fn write_tensions(
    archive: &mut Archive<'_>,
    frames: &mut CachedFrames<'_>,
    topology: &TopologyLog,
) -> io::Result<()> {
    let (version, links) = (frames.last.version, topology.links());
    let of_edges = topology.links_of_edges(version).into_iter().enumerate();
    let passive = (0..links.born_by(version)).filter(|&link| !topology.collides(link));
    // Each column is a row of a table, with the links that pull along it.
    let arrays = [
        ("tensions", topology.edges(), Vec::from_iter(of_edges)),
        ("link_tensions", links, Vec::from_iter(passive.map(|link| (link, vec![link])))),
    ];
    for (name, table, columns) in arrays {
        archive.array(name, &[frames.count, columns.len()], |array| {
            frames.skim(Wanted { tensions: true, ..Wanted::NOTHING }, |frame| {
                let known = frame.loads.as_ref().map_or(&[][..], |it| &it.tensions);
                array.extend(columns.iter().map(|(row, links)| {
                    let sum = links
                        .iter()
                        .filter_map(|&link| known.get(link))
                        .fold(0.0, |sum, it| sum + it);
                    if table.lifetime(*row).contains(&frame.version) { sum } else { f64::NAN }
                }))
            })
        })?;
    }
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
