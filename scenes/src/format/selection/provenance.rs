//! Which particles an imported file's vertices and groups have become.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::Fault;
use crate::import::{Drawing, Mesh, unknown_group};

/// Where an object's particles came from, so that a scene can choose them by `group` and `vertices`.
#[derive(Clone, Debug, PartialEq)]
pub struct Provenance(Source);

#[derive(Clone, Debug, PartialEq)]
enum Source {
    Mesh(Arc<Mesh>, Arc<[Option<u32>]>),
    Drawing(Arc<Drawing>, Arc<[Range<u32>]>),
    Lists(Arc<BTreeMap<String, Vec<u32>>>),
}

impl Provenance {
    /// `particles` has the particle of each vertex of `mesh`, if it has one.
    pub fn of_mesh(mesh: Arc<Mesh>, particles: Vec<Option<u32>>) -> Self {
        Self(Source::Mesh(mesh, particles.into()))
    }

    /// `particles` has those of each outline of `drawing`.
    pub fn of_drawing(drawing: Arc<Drawing>, particles: Vec<Range<u32>>) -> Self {
        Self(Source::Drawing(drawing, particles.into()))
    }

    /// For what has only `groups`, each with its particles in an order of its own.
    pub fn of_lists(groups: BTreeMap<String, Vec<u32>>) -> Self {
        Self(Source::Lists(Arc::new(groups)))
    }

    /// Whether it agrees with its file, and with an object of so many particles.
    pub(crate) fn fits(&self, count: usize) -> bool {
        match &self.0 {
            Source::Mesh(mesh, particles) => {
                particles.len() == mesh.vertices.len()
                    && particles.iter().flatten().all(|&particle| (particle as usize) < count)
            }
            Source::Drawing(drawing, particles) => {
                particles.len() == drawing.outlines.len()
                    && particles.iter().all(|run| run.end as usize <= count)
            }
            Source::Lists(groups) => groups.values().flatten().all(|&it| (it as usize) < count),
        }
    }

    /// The most that finding a group looks through.
    pub(super) fn size(&self) -> usize {
        match &self.0 {
            Source::Mesh(mesh, _) => {
                mesh.faces.len() + mesh.corners.len() + 2 * mesh.segments.len()
            }
            Source::Drawing(_, particles) => particles.iter().map(|run| 1 + run.len()).sum(),
            Source::Lists(groups) => groups.values().map(Vec::len).max().unwrap_or(0),
        }
    }

    /// The particles of a group, in order.
    pub(super) fn group(&self, name: &str) -> Result<Vec<u32>, Fault> {
        let mut chosen: Vec<u32> = match &self.0 {
            Source::Mesh(mesh, particles) => {
                let faces = Vec::from_iter(mesh.faces_with_corners().map(|(_, corners)| corners));
                let vertices =
                    mesh.groups.named(name)?.flat_map(|element| match faces.get(element) {
                        Some(corners) => &mesh.corners[corners.clone()],
                        None => &mesh.segments[element - faces.len()][..],
                    });
                vertices.filter_map(|&vertex| particles[vertex as usize]).collect()
            }
            Source::Drawing(drawing, particles) => {
                drawing.groups.named(name)?.flat_map(|outline| particles[outline].clone()).collect()
            }
            Source::Lists(groups) => {
                return groups.get(name).cloned().ok_or_else(|| unknown_group(name, groups.keys()));
            }
        };
        chosen.sort_unstable();
        chosen.dedup();
        Ok(chosen)
    }

    pub(super) fn vertex(&self, vertex: u32) -> Result<u32, Fault> {
        let advice = match &self.0 {
            Source::Mesh(_, particles) => match particles.get(vertex as usize) {
                Some(&Some(particle)) => return Ok(particle),
                Some(None) => "no face or line uses it; vertices count from 0 here".to_owned(),
                None => format!("the file has {}, and they count from 0 here", particles.len()),
            },
            Source::Drawing(..) | Source::Lists(_) => {
                "a drawing has no vertices; use `group`, `box` or `near`".to_owned()
            }
        };
        Err(Fault::new(format!("no particle for vertex {vertex}"), advice))
    }
}
