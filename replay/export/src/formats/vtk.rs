//! `.pvd` for ParaView: a list of times, each with a VTK PolyData file in a folder beside it, and an ImageData file for any field.
//!
//! Arrays are binary, so they hold the exact state, and names in them need no escaping.

use std::io::{self, Write};
use std::iter::repeat_n;

use base64::prelude::{BASE64_STANDARD, Engine};
use sinew_core::{JointLine, Loads, Vector};
use sinew_frame::{DrawList, DrawnParticle, FluidField, Frame, Line, LineKind};

use crate::file::Source;
use crate::markup::escaped;
use crate::output::{Destination, SeriesDraft};

/// The name of the folder beside a `.pvd` file that its frames go in.
pub(crate) fn frame_folder(list: &Destination) -> io::Result<String> {
    let stem = list.path().file_stem().and_then(|stem| stem.to_str());
    match stem.filter(|stem| !stem.contains(char::is_control)) {
        Some(stem) => Ok(format!("{stem}-frames")),
        None => Err(io::Error::other("its name has characters that XML cannot hold")),
    }
}

pub(crate) fn write(
    source: &mut Source,
    folder: &str,
    [frames, fields]: &mut [SeriesDraft; 2],
    out: &mut impl Write,
) -> io::Result<()> {
    let (metadata, joints) = (source.metadata, source.topology.joints().len());
    let mut names = name_list("object_names", metadata.names);
    if joints > 0 {
        names += &name_list(
            "joint_names",
            &Vec::from_iter((0..joints).map(|it| metadata.joint_name(it))),
        );
    }
    let (folder, colours) = (escaped(folder), metadata.colours());
    writeln!(out, "{}<Collection>", opening("Collection"))?;
    source.frames.play_with_loads(|frame| {
        let list = source.topology.draw_list(frame.version);
        let file = frames.add(poly_data(frame, &list, &names, colours.as_deref()).as_bytes())?;
        writeln!(out, r#"<DataSet timestep="{}" part="0" file="{folder}/{file}"/>"#, frame.time)?;
        let Some(field) = &frame.field else { return Ok(()) };
        let file = fields.add(image_data(field, frame.dimension).as_bytes())?;
        writeln!(out, r#"<DataSet timestep="{}" part="1" file="{folder}/{file}"/>"#, frame.time)
    })?;
    writeln!(out, "</Collection>\n</VTKFile>")
}

fn opening(kind: &str) -> String {
    let layout = r#"version="1.0" byte_order="LittleEndian" header_type="UInt64""#;
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<VTKFile type=\"{kind}\" {layout}>\n")
}

/// Its points are the centres of the cells.
fn image_data(FluidField { cells, velocities }: &FluidField, dimension: usize) -> String {
    let ([x, y, z], cell) = (cells.counts.map(|it| it - 1), cells.cell);
    let [left, bottom, back] =
        [0, 1, 2].map(|k| if k < dimension { cells.min[k] + 0.5 * cell } else { 0.0 });
    let (extent, data) =
        (format!("0 {x} 0 {y} 0 {z}"), vectors("velocity", velocities.iter().copied()));
    let place = format!(r#"Origin="{left} {bottom} {back}" Spacing="{cell} {cell} {cell}""#);
    format!(
        "{}<ImageData WholeExtent=\"{extent}\" {place}>\n<Piece Extent=\"{extent}\">\n{}</Piece>\n</ImageData>\n</VTKFile>\n",
        opening("ImageData"),
        element("PointData", &data)
    )
}

/// One frame, with these arrays of `names`, and any `colours` of the objects.
fn poly_data(frame: &Frame, list: &DrawList, names: &str, colours: Option<&[[u8; 3]]>) -> String {
    let piece = Piece::new(frame, list);
    let mut places = vec![0; list.particles.len()];
    (0..).zip(&piece.particles).for_each(|(place, &(index, _))| places[index as usize] = place);
    let (place, first_end) =
        (|particle: u32| places[particle as usize], piece.particles.len() as u32);
    let loose = Vec::from_iter(list.points.iter().map(|&point| [place(point)]));
    let joints = (0..frame.joints.len() as u32).map(|k| [0, 1].map(|end| first_end + 2 * k + end));
    let lines = Vec::from_iter(piece.lines.iter().map(|it| it.1.ends.map(place)).chain(joints));
    let faces = Vec::from_iter(piece.faces.iter().map(|corners| corners.map(place)));
    let positions =
        piece.of_points(|index, _| frame.positions[index as usize], |line, side| line.ends[side]);

    let mut field_data = names.to_owned();
    if let Some(loads) = &frame.loads {
        field_data += &force_list("contact_forces", &loads.contacts);
        field_data += &force_list("joint_forces", &loads.joints);
        field_data += &force_list("fluid_forces", &loads.fluids);
    }
    let counts = format!(
        "<Piece NumberOfPoints=\"{}\" NumberOfVerts=\"{}\" NumberOfLines=\"{}\" NumberOfPolys=\"{}\">\n",
        piece.particles.len() + 2 * frame.joints.len(),
        loose.len(),
        lines.len(),
        faces.len(),
    );
    [
        opening("PolyData") + "<PolyData>\n",
        element("FieldData", &field_data),
        counts,
        element("PointData", &piece.point_data(colours)),
        element("CellData", &piece.cell_data()),
        element("Points", &vectors("position", positions)),
        element("Verts", &cells(&loose)),
        element("Lines", &cells(&lines)),
        element("Polys", &cells(&faces)),
        "</Piece>\n</PolyData>\n</VTKFile>\n".to_owned(),
    ]
    .concat()
}

/// What a frame shows. Its points are the particles that exist, numbered afresh, and then both ends of each line of a
/// joint. Its cells are the loose particles, the lines, those of the joints, and the faces.
struct Piece<'a> {
    frame: &'a Frame,
    list: &'a DrawList,
    particles: Vec<(u32, &'a DrawnParticle)>,
    /// Those that are on no face, each with its index in the list.
    lines: Vec<(usize, &'a Line)>,
    faces: Vec<[u32; 3]>,
}

impl<'a> Piece<'a> {
    fn new(frame: &'a Frame, list: &'a DrawList) -> Self {
        let is_bare = |kind| !matches!(kind, LineKind::Border | LineKind::Interior);
        let fillings = list.rigids.iter().flat_map(|rigid| rigid.filling(&frame.positions));
        Self {
            frame,
            list,
            particles: list.existing().collect(),
            lines: list.lines.iter().enumerate().filter(|it| is_bare(it.1.kind)).collect(),
            faces: list.faces.iter().chain(fillings).copied().collect(),
        }
    }

    /// A value for each point. The end of a joint's line is on side 0 or 1.
    fn of_points<T>(
        &self,
        particle: impl Fn(u32, &DrawnParticle) -> T,
        end: impl Fn(&JointLine<3>, usize) -> T,
    ) -> impl Iterator<Item = T> {
        let ends =
            self.frame.joints.iter().flat_map(move |line| [0, 1].map(|side| end(line, side)));
        self.particles.iter().map(move |&(index, it)| particle(index, it)).chain(ends)
    }

    /// A value for each cell. All but the lines have the `other`.
    fn of_cells<T: Clone>(
        &self,
        other: T,
        line: impl Fn(usize, &Line) -> T,
        joint: impl Fn(&JointLine<3>) -> T,
    ) -> impl Iterator<Item = T> {
        let lines = self.lines.iter().map(move |&(index, it)| line(index, it));
        let loose = repeat_n(other.clone(), self.list.points.len());
        loose
            .chain(lines)
            .chain(self.frame.joints.iter().map(joint))
            .chain(repeat_n(other, self.faces.len()))
    }

    fn point_data(&self, colours: Option<&[[u8; 3]]>) -> String {
        let Self { frame, list, .. } = self;
        let scalars = |name, value: fn(&DrawnParticle) -> f64| {
            array(
                "Float64",
                name,
                1,
                self.of_points(|_, it| value(it), |_, _| 0.0).flat_map(f64::to_le_bytes),
            )
        };
        let owner = |line: &JointLine<3>, side: usize| {
            let joint = &list.joints[line.joint as usize];
            joint.b.filter(|_| side == 1).unwrap_or(joint.a)
        };
        let mut arrays = vec![
            vectors(
                "velocity",
                self.of_points(|i, _| frame.velocities[i as usize], |_, _| Vector::ZERO),
            ),
            scalars("radius", |particle| particle.radius),
            scalars("mass", |particle| particle.mass),
            array("UInt8", "pinned", 1, self.of_points(|_, it| it.is_pinned.into(), |_, _| 0)),
            array(
                "UInt32",
                "object",
                1,
                self.of_points(|_, it| it.object, owner).flat_map(u32::to_le_bytes),
            ),
        ];
        if let Some(colours) = colours {
            let objects = self.of_points(|_, it| it.object, owner);
            arrays.push(array("UInt8", "color", 3, objects.flat_map(|it| colours[it as usize])));
        }
        if !frame.bodies.is_empty() {
            let spin = |_, particle: &DrawnParticle| {
                let body = frame.bodies.binary_search_by_key(&particle.object, |it| it.object);
                body.map_or(Vector::ZERO, |index| frame.bodies[index].spin)
            };
            arrays.push(vectors("spin", self.of_points(spin, |_, _| Vector::ZERO)));
        }
        arrays.concat()
    }

    fn cell_data(&self) -> String {
        let collides = self.of_cells(true, |_, line| line.kind != LineKind::Thin, |_| false);
        let mut arrays = array("UInt8", "collides", 1, collides.map(u8::from));
        if !self.list.joints.is_empty() {
            let joints = self.of_cells(-1, |_, _| -1, |line| line.joint as i32);
            arrays += &array("Int32", "joint", 1, joints.flat_map(i32::to_le_bytes));
        }
        arrays + &self.frame.loads.as_ref().map(|loads| self.cell_forces(loads)).unwrap_or_default()
    }

    /// A cell that has no tension has NaN, which ParaView leaves out of a range of colours.
    fn cell_forces(&self, loads: &Loads<3>) -> String {
        let mut sums = vec![None; self.list.lines.len()];
        for (link, line) in self.list.links() {
            *sums[line].get_or_insert(0.0) +=
                loads.tensions.get(link as usize).unwrap_or(&f64::NAN);
        }
        let force = |line: &JointLine<3>| {
            loads.joints.get(line.joint as usize).copied().unwrap_or(Vector([f64::NAN; 3]))
        };
        let pull = |line: &JointLine<3>| match self.list.joints[line.joint as usize].form.is_span()
        {
            true => force(line).dot((line.ends[1] - line.ends[0]).direction()),
            false => f64::NAN,
        };
        let tensions = self.of_cells(f64::NAN, |index, _| sums[index].unwrap_or(f64::NAN), pull);
        let mut arrays = array("Float64", "tension", 1, tensions.flat_map(f64::to_le_bytes));
        if !self.list.joints.is_empty() {
            arrays +=
                &vectors("joint_force", self.of_cells(Vector::ZERO, |_, _| Vector::ZERO, force));
        }
        arrays
    }
}

fn name_list(name: &str, names: &[String]) -> String {
    let bytes =
        names.iter().flat_map(|it| it.replace('\0', " ").into_bytes().into_iter().chain([0]));
    let keys = format!(r#"type="String" Name="{name}" NumberOfTuples="{}""#, names.len());
    format!("<Array {keys} format=\"binary\">{}</Array>\n", encoded(bytes))
}

/// Field data, which must say how long it is. A list of nothing is left out.
fn force_list(name: &str, forces: &[Vector<3>]) -> String {
    let length = format!(r#"<DataArray NumberOfTuples="{}""#, forces.len());
    if forces.is_empty() {
        String::new()
    } else {
        vectors(name, forces.iter().copied()).replacen("<DataArray", &length, 1)
    }
}

fn vectors(name: &str, vectors: impl Iterator<Item = Vector<3>>) -> String {
    array("Float64", name, 3, vectors.flat_map(|it| it.0).flat_map(f64::to_le_bytes))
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
