//! Between the program's own types, which may change, and those on the wire, which may not.

use std::ops::Range;
use std::sync::Arc;

use sinew_core::{
    Bend, Command, Field, Hinge, Link, Muscle, Part, Particle, Snapshot, Solid, Subject, Vector,
};
use sinew_scenes::Input;
use sinew_scenes::import::{Curve, Drawing, Face, Geometry, Groups, Mesh, Outline};

use super::{v1, v2};

/// `None` for an input that the format has no place for.
pub fn store_input(input: &Input) -> Option<v1::Input> {
    let command = match input {
        Input::Set(assignment) => return Some(v1::Input::Set(assignment.clone())),
        Input::Command(command) => command,
        _ => return None,
    };
    Some(match *command {
        Command::Spawn { object, ref part } => {
            let particle = |p: &Particle<3>| (p.position.0, p.velocity.0, p.mass, p.pinned);
            let link =
                |l: &Link| (l.ends, [l.rest, l.stiffness, l.damping, l.max_strain], l.collide);
            let muscle = |m: &Muscle| (m.link, [m.amplitude, m.period, m.phase]);
            let hinge = |h: &Hinge| (h.particles, [h.rest, h.stiffness, h.damping]);
            let solid = |s: &Solid| (s.faces.clone(), [s.modulus, s.bulk, s.damping]);
            v1::Input::Spawn {
                object,
                particles: part.particles.iter().map(particle).collect(),
                links: part.links.iter().map(link).collect(),
                muscles: part.muscles.iter().map(muscle).collect(),
                bends: part
                    .bends
                    .iter()
                    .map(|bend| (bend.particles, bend.stiffness, bend.damping))
                    .collect(),
                triangles: part.triangles.clone(),
                hinges: part.hinges.iter().map(hinge).collect(),
                solids: part.solids.iter().map(solid).collect(),
            }
        }
        Command::Drive { particle, velocity } => {
            v1::Input::Drive { particle, velocity: velocity.0 }
        }
        Command::Grab { particle, target, max_force } => {
            v1::Input::Grab { particle, target: target.0, max_force }
        }
        Command::Release { particle } => v1::Input::Release { particle },
        Command::Push { particle, impulse } => v1::Input::Push { particle, impulse: impulse.0 },
        Command::SetRestLength { link, length } => v1::Input::SetRestLength { link, length },
        Command::Steer { object, velocity } => v1::Input::Steer { object, velocity: velocity.0 },
        Command::SetGravity(gravity) => v1::Input::SetGravity(gravity.0),
        _ => return None,
    })
}

pub fn load_input(input: v1::Input) -> Input {
    Input::Command(match input {
        v1::Input::Set(assignment) => return Input::Set(assignment),
        v1::Input::Spawn {
            object,
            particles,
            links,
            muscles,
            bends,
            triangles,
            hinges,
            solids,
        } => {
            let mut part = Part::default();
            for (position, velocity, mass, pinned) in particles {
                let mut particle = Particle::free(Vector(position), mass);
                (particle.velocity, particle.pinned) = (Vector(velocity), pinned);
                part.particles.push(particle);
            }
            for (ends, [rest, stiffness, damping, max_strain], collide) in links {
                let mut link = Link::spring(ends, rest, stiffness);
                (link.damping, link.max_strain, link.collide) = (damping, max_strain, collide);
                part.links.push(link);
            }
            for (link, [amplitude, period, phase]) in muscles {
                part.muscles.push(Muscle::new(link, amplitude, period, phase));
            }
            part.bends
                .extend(bends.into_iter().map(|(particles, k, c)| Bend::new(particles, k, c)));
            part.triangles = triangles;
            for (particles, [rest, stiffness, damping]) in hinges {
                part.hinges.push(Hinge::new(particles, rest, stiffness, damping));
            }
            for (faces, [modulus, bulk, damping]) in solids {
                part.solids.push(Solid::new(faces, modulus, bulk, damping));
            }
            Command::Spawn { object, part }
        }
        v1::Input::Drive { particle, velocity } => {
            Command::Drive { particle, velocity: Vector(velocity) }
        }
        v1::Input::Grab { particle, target, max_force } => {
            Command::Grab { particle, target: Vector(target), max_force }
        }
        v1::Input::Release { particle } => Command::Release { particle },
        v1::Input::Push { particle, impulse } => {
            Command::Push { particle, impulse: Vector(impulse) }
        }
        v1::Input::SetRestLength { link, length } => Command::SetRestLength { link, length },
        v1::Input::Steer { object, velocity } => {
            Command::Steer { object, velocity: Vector(velocity) }
        }
        v1::Input::SetGravity(gravity) => Command::SetGravity(Vector(gravity)),
    })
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

pub fn store_snapshot(snapshot: Snapshot, changes: Vec<String>) -> v1::Keyframe {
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
    v1::Keyframe {
        tick: snapshot.tick,
        changes,
        fields: snapshot.fields.into_iter().map(field).collect(),
    }
}

/// The snapshot, and the changes made to the scene before it.
pub fn load_snapshot(keyframe: v1::Keyframe) -> (Snapshot, Vec<String>) {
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
    (
        Snapshot::new(keyframe.tick, keyframe.fields.into_iter().map(field).collect()),
        keyframe.changes,
    )
}
