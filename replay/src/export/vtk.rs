//! `.pvd` for ParaView: a list of times, each with a VTK PolyData file in a folder beside it.
//!
//! Arrays are binary, so they hold the exact state, and names in them need no escaping.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sinew_core::Vector;

use super::file::Source;
use crate::frame::Frame;
use crate::markup::escaped;
use crate::output::{Destination, SeriesDraft};

/// The name of the folder beside a `.pvd` file that its frames go in.
pub(super) fn frame_folder(list: &Destination) -> io::Result<String> {
    let stem = list.path().file_stem().and_then(|stem| stem.to_str());
    match stem.filter(|stem| !stem.contains(char::is_control)) {
        Some(stem) => Ok(format!("{stem}-frames")),
        None => Err(io::Error::other("its name has characters that XML cannot hold")),
    }
}

pub(super) fn write<const D: usize>(
    source: &mut Source<D>,
    folder: &str,
    frames: &mut SeriesDraft,
    out: &mut impl Write,
) -> io::Result<()> {
    let names = Vec::from_iter(source.credits.names.iter().map(|name| name.replace('\0', " ")));
    let (sides, folder) = (source.reel.last.cast.sides(), escaped(folder));
    writeln!(out, "{}<Collection>", opening("Collection"))?;
    source.reel.play(|frame| {
        let file = frames.add(poly_data(frame, &sides, &names).as_bytes())?;
        writeln!(out, r#"<DataSet timestep="{}" part="0" file="{folder}/{file}"/>"#, frame.time)
    })?;
    writeln!(out, "</Collection>\n</VTKFile>")
}

fn opening(kind: &str) -> String {
    let layout = r#"version="1.0" byte_order="LittleEndian" header_type="UInt64""#;
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"{kind}\" {layout}>\n")
}

/// One frame. `is_side` says which edges are the sides of faces, and so need no line.
fn poly_data<const D: usize>(frame: Frame<D>, is_side: &[bool], names: &[String]) -> String {
    let cast = frame.cast;
    let mut is_loose = vec![true; frame.positions.len()];
    cast.edges.as_flattened().iter().for_each(|&end| is_loose[end as usize] = false);
    let loose = Vec::from_iter((0..).zip(is_loose).filter_map(|(i, is)| is.then_some([i])));
    let edges = cast.edges.iter().zip(is_side).filter_map(|(&ends, &is)| (!is).then_some(ends));
    let mut lines = Vec::from_iter(edges);
    let colliding = loose.len() + lines.len();
    lines.extend(frame.passive_links());
    let passive = colliding..loose.len() + lines.len();
    let collides = (0..passive.end + cast.triangles.len()).map(|cell| !passive.contains(&cell));

    let vectors = |name, vectors: &[Vector<D>]| {
        let values = vectors.iter().flat_map(|vector| vector.resized::<3>().0);
        array("Float64", name, 3, values.flat_map(f64::to_le_bytes))
    };
    let scalars = |name, values: &[f64]| {
        array("Float64", name, 1, values.iter().flat_map(|x| x.to_le_bytes()))
    };
    let point_data = [
        vectors("velocity", frame.velocities),
        scalars("radius", cast.radius),
        scalars("mass", cast.mass),
        array("UInt8", "pinned", 1, cast.pinned.iter().map(|&pinned| pinned.into())),
        array("UInt32", "object", 1, cast.object.iter().flat_map(|object| object.to_le_bytes())),
    ];
    let name_list = format!(
        "<Array type=\"String\" Name=\"object_names\" NumberOfTuples=\"{}\" format=\"binary\">{}</Array>\n",
        names.len(),
        encoded(names.iter().flat_map(|name| name.bytes().chain([0]))),
    );
    let piece = format!(
        "<Piece NumberOfPoints=\"{}\" NumberOfVerts=\"{}\" NumberOfLines=\"{}\" NumberOfPolys=\"{}\">\n",
        frame.positions.len(),
        loose.len(),
        lines.len(),
        cast.triangles.len(),
    );
    [
        opening("PolyData") + "<PolyData>\n",
        element("FieldData", &name_list),
        piece,
        element("PointData", &point_data.concat()),
        element("CellData", &array("UInt8", "collides", 1, collides.map(u8::from))),
        element("Points", &vectors("position", frame.positions)),
        element("Verts", &cells(&loose)),
        element("Lines", &cells(&lines)),
        element("Polys", &cells(cast.triangles)),
        "</Piece>\n</PolyData>\n</VTKFile>\n".to_owned(),
    ]
    .concat()
}

fn element(tag: &str, content: &str) -> String {
    format!("<{tag}>\n{content}</{tag}>\n")
}

fn cells<const N: usize>(cells: &[[u32; N]]) -> String {
    let corners = cells.as_flattened().iter().flat_map(|&corner| (corner as i32).to_le_bytes());
    let ends = (1..=cells.len()).flat_map(|count| ((count * N) as i32).to_le_bytes());
    array("Int32", "connectivity", 1, corners) + &array("Int32", "offsets", 1, ends)
}

fn array(kind: &str, name: &str, width: usize, bytes: impl Iterator<Item = u8>) -> String {
    let keys = format!(r#"type="{kind}" Name="{name}" NumberOfComponents="{width}""#);
    format!("<DataArray {keys} format=\"binary\">{}</DataArray>\n", encoded(bytes))
}

/// The length and then the bytes, in base 64.
fn encoded(bytes: impl Iterator<Item = u8>) -> String {
    let bytes = Vec::from_iter(bytes);
    BASE64_STANDARD.encode([&(bytes.len() as u64).to_le_bytes()[..], &bytes].concat())
}
