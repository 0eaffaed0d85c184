//! Between the program's own types, which may change, and those on the wire, which may not.

use std::ops::Range;
use std::sync::Arc;

use sinew_core::{Command, Field, Snapshot, Subject};
use sinew_scenes::Input;
use sinew_scenes::import::{Curve, Drawing, Face, Geometry, Groups, Mesh, Outline};

use super::{v1, v2};

/// `None` for an input that is neither a change nor a command.
pub fn store_input(input: &Input) -> Option<v2::Input> {
    match input {
        Input::Set(assignment) => Some(v2::Input::Set(assignment.clone())),
        Input::Command(command) => Some(v2::Input::Command(store_tables(command.to_tables()))),
        _ => None,
    }
}

/// It is an error if this program does not know the command.
pub fn load_input(input: v2::Input) -> Result<Input, String> {
    match input {
        v2::Input::Set(assignment) => Ok(Input::Set(assignment)),
        v2::Input::Command(tables) => Command::from_tables(&load_tables(tables))
            .map(Input::Command)
            .map_err(|refusal| refusal.message),
    }
}

/// `None` for geometry that the format has no place for.
pub fn store_geometry(geometry: &Geometry) -> Option<(v1::Geometry, v2::Groups)> {
    let groups = |groups: &Groups| -> v2::Groups {
        let store = |run: &Range<u32>| [run.start, run.end];
        groups
            .iter()
            .map(|(name, runs)| (name.to_owned(), runs.iter().map(store).collect()))
            .collect()
    };
    match geometry {
        Geometry::Mesh(mesh) => {
            let Mesh { vertices, colours, faces, corners, uvs, segments, .. } = Mesh::clone(mesh);
            let faces = faces.iter().map(|face| [face.size, face.line]).collect();
            let stored = v1::Geometry::Mesh { vertices, colours, faces, corners, uvs, segments };
            Some((stored, groups(&mesh.groups)))
        }
        Geometry::Drawing(drawing) => {
            let outline = |Outline { start, curves }: &Outline| {
                (*start, curves.iter().map(|curve| (curve.controls, curve.end)).collect())
            };
            let stored = v1::Geometry::Drawing(drawing.outlines.iter().map(outline).collect());
            Some((stored, groups(&drawing.groups)))
        }
        _ => None,
    }
}

pub fn load_geometry(geometry: v1::Geometry, groups: &v2::Groups) -> Geometry {
    let load = |runs: &[[u32; 2]]| Vec::from_iter(runs.iter().map(|&[start, end]| start..end));
    let groups = groups.iter().map(|(name, runs)| (name.clone(), load(runs)));
    match geometry {
        v1::Geometry::Mesh { vertices, colours, faces, corners, uvs, segments } => {
            let mut mesh = Mesh::default();
            (mesh.vertices, mesh.colours, mesh.segments) = (vertices, colours, segments);
            (mesh.corners, mesh.uvs, mesh.groups) = (corners, uvs, groups.collect());
            mesh.faces.extend(faces.into_iter().map(|[size, line]| Face { size, line }));
            Geometry::Mesh(Arc::new(mesh))
        }
        v1::Geometry::Drawing(outlines) => {
            let mut drawing = Drawing::default();
            drawing.groups = groups.collect();
            for (start, curves) in outlines {
                let curves = curves.into_iter().map(|(controls, end)| Curve { controls, end });
                drawing.outlines.push(Outline { start, curves: curves.collect() });
            }
            Geometry::Drawing(Arc::new(drawing))
        }
    }
}

pub fn store_tables(tables: Vec<Field>) -> Vec<v1::Field> {
    let field = |Field { name, subject, width, values, .. }| {
        let subject = match subject {
            Subject::EachParticle => v1::Subject::EachParticle,
            Subject::EachLink => v1::Subject::EachLink,
            Subject::Particle => v1::Subject::Particle,
            Subject::Object => v1::Subject::Object,
            Subject::World => v1::Subject::World,
        };
        v1::Field { name, subject, width: width as u32, values }
    };
    tables.into_iter().map(field).collect()
}

pub fn load_tables(tables: Vec<v1::Field>) -> Vec<Field> {
    let field = |v1::Field { name, subject, width, values }| {
        let subject = match subject {
            v1::Subject::EachParticle => Subject::EachParticle,
            v1::Subject::EachLink => Subject::EachLink,
            v1::Subject::Particle => Subject::Particle,
            v1::Subject::Object => Subject::Object,
            v1::Subject::World => Subject::World,
        };
        Field::new(&name, subject, width as usize, values)
    };
    tables.into_iter().map(field).collect()
}

/// How many rows some tables have in all.
pub fn rows(tables: &[v1::Field]) -> usize {
    tables.iter().map(|table| table.values.len() / table.width.max(1) as usize).sum()
}

pub fn store_snapshot(snapshot: Snapshot, changes: Vec<String>) -> v1::Keyframe {
    v1::Keyframe { tick: snapshot.tick, changes, fields: store_tables(snapshot.fields) }
}

/// The snapshot, and the changes made to the scene before it.
pub fn load_snapshot(keyframe: v1::Keyframe) -> (Snapshot, Vec<String>) {
    (Snapshot::new(keyframe.tick, load_tables(keyframe.fields)), keyframe.changes)
}
