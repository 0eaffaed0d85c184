//! What an imported file describes, in its own units and with nothing welded or cut.

use std::ops::Range;
use std::sync::Arc;

use sinew_core::limits::MAX_TRIANGLES;

use super::{Format, Groups, Movement};
use crate::limits::{MAX_CORNERS, MAX_CURVES, MAX_NUMBER};

/// The contents of an imported file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Geometry {
    /// From OBJ or glTF.
    Mesh(Arc<Mesh>),
    /// From an SVG file.
    Drawing(Arc<Drawing>),
}

/// Polygons and lines in 3D.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The position of each vertex.
    pub vertices: Vec<[f64; 3]>,
    /// The red, green and blue of each vertex, from 0 to 1, or none at all.
    pub colours: Vec<[f32; 3]>,
    /// The polygons, degenerate or not.
    pub faces: Vec<Face>,
    /// The vertex at each corner, one face after another.
    pub corners: Vec<u32>,
    /// The texture coordinates at each corner, or none at all.
    pub uvs: Vec<[f32; 2]>,
    /// The two vertices of each segment of each line.
    pub segments: Vec<[u32; 2]>,
    /// The faces and segments of each `g` and `o`, or of each glTF node and mesh.
    pub groups: Groups,
    /// Where the vertices really are [at each time](Self::posed), for glTF or numbered files.
    pub movement: Option<Arc<Movement>>,
}

/// A polygon of a [`Mesh`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Face {
    /// How many corners it has.
    pub size: u32,
    /// The line of the file that it starts on, from 1, or 0 if the file has no lines.
    pub line: u32,
}

/// Outlines in 2D, with y up.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// The outlines, in the order in which they are drawn.
    pub outlines: Vec<Outline>,
    /// The outlines under each `id`.
    pub groups: Groups,
}

/// One unbroken line of a [`Drawing`].
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// Where it starts.
    pub start: [f64; 2],
    /// Each goes on from the end of the one before. A closed outline ends at its start.
    pub curves: Vec<Curve>,
}

/// A piece of an [`Outline`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve {
    /// The inner control points of a cubic Bézier curve, or nothing for a straight line.
    pub controls: Option<[[f64; 2]; 2]>,
    /// Where it ends.
    pub end: [f64; 2],
}

impl Outline {
    /// Its start, its controls and its ends. It lies within their hull.
    pub(crate) fn points(&self) -> impl Iterator<Item = [f64; 2]> {
        let points = |curve: &Curve| curve.controls.into_iter().flatten().chain([curve.end]);
        [self.start].into_iter().chain(self.curves.iter().flat_map(points))
    }
}

impl Geometry {
    pub(super) fn format(&self) -> Format {
        match self {
            Self::Mesh(_) => Format::Mesh,
            Self::Drawing(_) => Format::Svg,
        }
    }

    /// Whether they are the same but for their groups and movement.
    pub(super) fn is_shaped_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Mesh(own), Self::Mesh(other)) => {
                **own
                    == Mesh {
                        groups: own.groups.clone(),
                        movement: own.movement.clone(),
                        ..Mesh::clone(other)
                    }
            }
            (Self::Drawing(own), Self::Drawing(other)) => own.outlines == other.outlines,
            _ => false,
        }
    }

    /// Whether a reader could have given it. The kinds rely on that.
    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Mesh(mesh) => mesh.is_sound(),
            Self::Drawing(drawing) => {
                let outlines = || drawing.outlines.iter();
                outlines().map(|outline| outline.curves.len().max(1)).sum::<usize>() <= MAX_CURVES
                    && outlines().flat_map(Outline::points).flatten().all(is_moderate)
                    && drawing.groups.fit(drawing.outlines.len())
            }
        }
    }
}

impl Mesh {
    /// Each face, with its place among the corners.
    pub(crate) fn faces_with_corners(&self) -> impl Iterator<Item = (&Face, Range<usize>)> {
        self.faces.iter().scan(0, |end, face| {
            let start = std::mem::replace(end, *end + face.size as usize);
            Some((face, start..*end))
        })
    }

    fn is_sound(&self) -> bool {
        let Self { vertices, colours, faces, corners, uvs, segments, groups, movement } = self;
        let sizes = || faces.iter().map(|face| face.size as usize);
        let mut indices = corners.iter().chain(segments.as_flattened());
        vertices.as_flattened().iter().copied().all(is_moderate)
            && [0, vertices.len()].contains(&colours.len())
            && colours.as_flattened().iter().all(|share| (0.0..=1.0).contains(share))
            && sizes().all(|size| size <= MAX_CORNERS)
            && sizes().sum::<usize>() == corners.len()
            && sizes().map(|size| size.saturating_sub(2)).sum::<usize>() <= MAX_TRIANGLES
            && [0, corners.len()].contains(&uvs.len())
            && uvs.as_flattened().iter().all(|number| number.is_finite())
            && indices.all(|&vertex| (vertex as usize) < vertices.len())
            && groups.fit(faces.len() + segments.len())
            && movement.as_ref().is_none_or(|it| it.is_sound(vertices.len()))
    }
}

/// NaN is not.
pub(super) fn is_moderate(number: f64) -> bool {
    number.abs() <= MAX_NUMBER
}
