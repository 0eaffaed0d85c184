//! Between the geometry of a scene's files and its form on the wire.

use std::ops::Range;
use std::sync::Arc;

use sinew_scenes::import::movement::{Channel, Interpolation, Movement, Rig};
use sinew_scenes::import::{Curve, Drawing, Face, Geometry, Groups, Mesh, Outline};

use super::{v1, v2};

/// A file's path with something that was read from it, and the groups of that.
type Entry = ((String, v1::Geometry), v2::Groups);

/// The entries of one file, or `None` for geometry that the format has no place for.
pub fn store_import(path: &str, geometry: &Geometry) -> Option<Vec<Entry>> {
    let entry = |stored: v1::Geometry, groups: &Groups| {
        let store = |run: &Range<u32>| [run.start, run.end];
        let groups =
            groups.iter().map(|(name, runs)| (name.to_owned(), runs.iter().map(store).collect()));
        ((path.to_owned(), stored), groups.collect())
    };
    match geometry {
        Geometry::Mesh(mesh) => {
            let Mesh { vertices, colours, faces, corners, uvs, segments, .. } = Mesh::clone(mesh);
            let faces = faces.iter().map(|face| [face.size, face.line]).collect();
            let stored = v1::Geometry::Mesh { vertices, colours, faces, corners, uvs, segments };
            let movement = mesh
                .movement
                .as_deref()
                .map(|it| v1::Geometry::Movement(store_movement(it.clone())));
            Some(
                [entry(stored, &mesh.groups)]
                    .into_iter()
                    .chain(movement.map(|it| entry(it, &Groups::default())))
                    .collect(),
            )
        }
        Geometry::Drawing(drawing) => {
            let outline = |Outline { start, curves }: &Outline| {
                (*start, curves.iter().map(|curve| (curve.controls, curve.end)).collect())
            };
            Some(vec![entry(
                v1::Geometry::Drawing(drawing.outlines.iter().map(outline).collect()),
                &drawing.groups,
            )])
        }
        _ => None,
    }
}

/// The files that some entries hold.
pub fn load_imports(
    entries: impl Iterator<Item = Entry>,
) -> Result<Vec<(String, Geometry)>, String> {
    let mut files = Vec::new();
    for ((path, geometry), groups) in entries {
        let load =
            |runs: Vec<[u32; 2]>| Vec::from_iter(runs.into_iter().map(|[start, end]| start..end));
        let groups = groups.into_iter().map(|(name, runs)| (name, load(runs))).collect();
        match (geometry, files.last_mut()) {
            (v1::Geometry::Mesh { vertices, colours, faces, corners, uvs, segments }, _) => {
                let mut mesh = Mesh::default();
                (mesh.vertices, mesh.colours, mesh.segments) = (vertices, colours, segments);
                (mesh.corners, mesh.uvs, mesh.groups) = (corners, uvs, groups);
                mesh.faces.extend(faces.into_iter().map(|[size, line]| Face { size, line }));
                files.push((path, Geometry::Mesh(Arc::new(mesh))));
            }
            (v1::Geometry::Drawing(outlines), _) => {
                let mut drawing = Drawing::default();
                drawing.groups = groups;
                for (start, curves) in outlines {
                    let curves = curves.into_iter().map(|(controls, end)| Curve { controls, end });
                    drawing.outlines.push(Outline { start, curves: curves.collect() });
                }
                files.push((path, Geometry::Drawing(Arc::new(drawing))));
            }
            (v1::Geometry::Movement(movement), Some((_, Geometry::Mesh(mesh)))) => {
                Arc::make_mut(mesh).movement = Some(Arc::new(load_movement(movement)));
            }
            (v1::Geometry::Movement(_), _) => {
                return Err("an animation in it has no mesh".to_owned());
            }
        }
    }
    Ok(files)
}

fn store_movement(movement: Movement) -> v2::Movement {
    let channel = |Channel { control, is_rotation, interpolation, times, values }| {
        let interpolation = match interpolation {
            Interpolation::Step => v2::Interpolation::Step,
            Interpolation::Linear => v2::Interpolation::Linear,
            Interpolation::Cubic => v2::Interpolation::Cubic,
        };
        (control, is_rotation, interpolation, times, values)
    };
    match movement {
        Movement::Frames(frames) => v2::Movement::Frames(frames),
        Movement::Rig(Rig { nodes, controls, bones, influences, targets, clips }) => {
            let clips = clips
                .into_iter()
                .map(|(name, it)| (name, it.into_iter().map(channel).collect()))
                .collect();
            v2::Movement::Rig { nodes, controls, bones, influences, targets, clips }
        }
    }
}

fn load_movement(movement: v2::Movement) -> Movement {
    let channel = |(control, is_rotation, interpolation, times, values)| {
        let interpolation = match interpolation {
            v2::Interpolation::Step => Interpolation::Step,
            v2::Interpolation::Linear => Interpolation::Linear,
            v2::Interpolation::Cubic => Interpolation::Cubic,
        };
        Channel { control, is_rotation, interpolation, times, values }
    };
    match movement {
        v2::Movement::Frames(frames) => Movement::Frames(frames),
        v2::Movement::Rig { nodes, controls, bones, influences, targets, clips } => {
            let clips = clips
                .into_iter()
                .map(|(name, it)| (name, it.into_iter().map(channel).collect()))
                .collect();
            Movement::Rig(Rig { nodes, controls, bones, influences, targets, clips })
        }
    }
}
