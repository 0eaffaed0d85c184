//! The vertices and faces that a glTF file's nodes show, with what binds them to the rig.

use std::collections::BTreeMap;
use std::ops::Range;

use sinew_core::limits::MAX_TRIANGLES;

use super::accessors::Accessors;
use super::document::{Document, Primitive, find};
use crate::import::movement::{Affine, IDENTITY, Rig};
use crate::import::{Face, Mesh};

/// The controls of each node's morph targets.
pub(super) type Morphs = BTreeMap<usize, Range<u32>>;

pub(super) struct Shapes<'a> {
    document: &'a Document,
    accessors: &'a Accessors<'a>,
    /// The place in the rig of each node.
    places: &'a [u32],
    rig: &'a mut Rig,
    mesh: Mesh,
    morphs: Morphs,
    /// The bones of each skin that has been used.
    skins: BTreeMap<usize, Range<u32>>,
    /// Each name, with its faces and its segments.
    groups: Vec<(&'a String, [Range<u32>; 2])>,
    has_uvs: bool,
    has_colours: bool,
    has_points: bool,
}

/// From a 4 × 4 matrix, by columns.
pub(super) fn affine(matrix: [f32; 16]) -> Affine {
    std::array::from_fn(|column| std::array::from_fn(|row| matrix[4 * column + row]))
}

/// A share of light as sRGB has it.
fn encoded(linear: f32) -> f32 {
    let share = linear.clamp(0.0, 1.0);
    if share <= 0.003_130_8 {
        12.92 * share
    } else {
        (1.055 * libm::powf(share, 1.0 / 2.4) - 0.055).min(1.0)
    }
}

impl<'a> Shapes<'a> {
    pub fn new(
        document: &'a Document,
        accessors: &'a Accessors<'a>,
        places: &'a [u32],
        rig: &'a mut Rig,
    ) -> Self {
        let (mesh, morphs, skins, groups, has_uvs, has_colours, has_points) = Default::default();
        Self {
            document,
            accessors,
            places,
            rig,
            mesh,
            morphs,
            skins,
            groups,
            has_uvs,
            has_colours,
            has_points,
        }
    }

    fn progress(&self) -> [u32; 2] {
        [self.mesh.faces.len(), self.mesh.segments.len()].map(|it| it as u32)
    }

    /// Adds the mesh of a node, if it has one.
    pub fn add(&mut self, index: usize) -> Result<(), String> {
        let (document, before) = (self.document, self.progress());
        let node = &document.nodes[index];
        let Some(mesh) = node.mesh.map(|it| find(&document.meshes, it, "mesh")).transpose()? else {
            return Ok(());
        };
        let count = mesh.primitives.iter().map(|it| it.targets.len()).max().unwrap_or(0);
        self.accessors.take(mesh.primitives.len().saturating_mul(count + 1))?;
        let (first, weights) =
            (self.rig.controls.len() as u32, node.weights.as_ref().unwrap_or(&mesh.weights));
        self.rig.controls.extend(weights.iter().copied().chain(std::iter::repeat(0.0)).take(count));
        self.morphs.insert(index, first..first + count as u32);
        let skin = node.skin.map(|it| self.bones(it)).transpose()?;
        self.rig.bones.push((self.places[index], IDENTITY));
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            self.add_primitive(primitive, skin.clone(), first)
                .map_err(|cause| format!("primitive {number}: {cause}"))?;
        }
        let runs = [0, 1].map(|k| before[k]..self.progress()[k]);
        self.groups.extend(node.name.iter().chain(&mesh.name).map(|name| (name, runs.clone())));
        Ok(())
    }

    /// Those of a skin.
    fn bones(&mut self, index: usize) -> Result<Range<u32>, String> {
        if !self.skins.contains_key(&index) {
            let (skin, first) =
                (find(&self.document.skins, index, "skin")?, self.rig.bones.len() as u32);
            let matrices =
                skin.inverse_bind_matrices.map(|it| self.accessors.floats::<16>(it)).transpose()?;
            for (k, &joint) in skin.joints.iter().enumerate() {
                let matrix =
                    matrices.as_ref().map(|it| find(it, k, "inverse bind matrix")).transpose()?;
                self.rig.bones.push((
                    *find(self.places, joint, "node")?,
                    matrix.map_or(IDENTITY, |&it| affine(it)),
                ));
            }
            self.skins.insert(index, first..self.rig.bones.len() as u32);
        }
        Ok(self.skins[&index].clone())
    }

    /// The rows of one of some `attributes`, of which there must be so many.
    fn attribute<const N: usize>(
        &self,
        attributes: &BTreeMap<String, usize>,
        name: &str,
        count: usize,
    ) -> Result<Option<Vec<[f32; N]>>, String> {
        match attributes.get(name).map(|&it| self.accessors.floats(it)).transpose()? {
            Some(rows) if rows.len() != count => {
                Err(format!("{name} has {} rows for {count} vertices", rows.len()))
            }
            rows => Ok(rows),
        }
    }

    /// The last bone is that of its node, and its morph targets have the controls from `control` on.
    fn add_primitive(
        &mut self,
        primitive: &Primitive,
        skin: Option<Range<u32>>,
        control: u32,
    ) -> Result<(), String> {
        let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(()) };
        let (first, positions) =
            (self.mesh.vertices.len() as u32, self.accessors.rows::<3>(positions)?);
        let count = positions.len();
        self.mesh.vertices.extend(positions);
        for (target, control) in primitive.targets.iter().zip(control..) {
            let moves = self.attribute(target, "POSITION", count)?;
            self.rig.targets.extend(moves.map(|it| (control, first, it)));
        }
        self.bind(primitive, skin, first..first + count as u32)?;
        let colours = self.attribute::<3>(&primitive.attributes, "COLOR_0", count)?;
        self.has_colours |= colours.is_some();
        self.mesh.colours.extend(colours.into_iter().flatten().map(|it| it.map(encoded)));
        self.mesh.colours.resize(self.mesh.vertices.len(), [1.0; 3]);

        let indices = match primitive.indices {
            Some(it) => {
                Vec::from_iter(self.accessors.rows::<1>(it)?.into_iter().map(|[it]| it as u32))
            }
            None => Vec::from_iter(0..count as u32),
        };
        if let Some(vertex) = indices.iter().find(|&&it| it as usize >= count) {
            return Err(format!("there is no vertex {vertex}; it has {count}"));
        }
        let (triangles, segments) = elements(primitive.mode.unwrap_or(4), &indices)?;
        self.has_points |= primitive.mode == Some(0);
        if self.mesh.faces.len() + triangles.len() > MAX_TRIANGLES {
            return Err(format!("the mesh is past the limit of {MAX_TRIANGLES} triangles"));
        }
        let uvs = self.attribute::<2>(&primitive.attributes, "TEXCOORD_0", count)?;
        self.has_uvs |= uvs.is_some();
        for &corner in triangles.as_flattened() {
            // Its v runs downwards.
            let [u, v] = uvs.as_ref().map_or([0.0, 1.0], |it| it[corner as usize]);
            self.mesh.uvs.push([u, 1.0 - v]);
            self.mesh.corners.push(first + corner);
        }
        self.mesh.faces.extend(triangles.iter().map(|_| Face { size: 3, line: 0 }));
        self.mesh.segments.extend(segments.into_iter().map(|ends| ends.map(|end| first + end)));
        Ok(())
    }

    /// Gives a primitive's `vertices` their influences. One that has none goes with its node.
    fn bind(
        &mut self,
        primitive: &Primitive,
        skin: Option<Range<u32>>,
        vertices: Range<u32>,
    ) -> Result<(), String> {
        let (mut sets, own, skin) =
            (Vec::new(), self.rig.bones.len() as u32 - 1, skin.unwrap_or_default());
        while let Some(joints) = self
            .attribute::<4>(
                &primitive.attributes,
                &format!("JOINTS_{}", sets.len()),
                vertices.len(),
            )?
            .filter(|_| !skin.is_empty())
        {
            let name = format!("WEIGHTS_{}", sets.len());
            let weights = self.attribute::<4>(&primitive.attributes, &name, vertices.len())?;
            sets.push((joints, weights.ok_or_else(|| format!("it has joints but no {name}"))?));
        }
        for (row, vertex) in vertices.enumerate() {
            let each = || {
                sets.iter()
                    .flat_map(|it| it.0[row].into_iter().zip(it.1[row]))
                    .filter(|it| it.1 > 0.0)
            };
            let total: f32 = each().map(|it| it.1).sum();
            for (joint, weight) in each() {
                let bone = skin
                    .clone()
                    .nth(joint as usize)
                    .ok_or_else(|| format!("its skin has no joint {joint}"))?;
                self.rig.influences.push((vertex, bone, weight / total));
            }
            self.rig.influences.extend(each().next().is_none().then_some((vertex, own, 1.0)));
        }
        Ok(())
    }

    /// The mesh, the controls of its morph targets, and any warning.
    pub fn finish(mut self) -> (Mesh, Morphs, Vec<String>) {
        let faces = self.mesh.faces.len() as u32;
        let group = |(name, [own, lines]): (&String, [Range<u32>; 2])| {
            (name.clone(), vec![own, faces + lines.start..faces + lines.end])
        };
        self.mesh.groups = self.groups.into_iter().map(group).collect();
        self.mesh.uvs.retain(|_| self.has_uvs);
        self.mesh.colours.retain(|_| self.has_colours);
        (
            self.mesh,
            self.morphs,
            Vec::from_iter(self.has_points.then(|| "ignored its loose points".to_owned())),
        )
    }
}

type Elements = (Vec<[u32; 3]>, Vec<[u32; 2]>);

/// The triangles and the segments that some `indices` make in a primitive of this `mode`.
fn elements(mode: u32, indices: &[u32]) -> Result<Elements, String> {
    let (line, strip) =
        (indices.windows(2).map(|it| [it[0], it[1]]), indices.windows(3).enumerate());
    Ok(match mode {
        0 => Elements::default(),
        1 => (Vec::new(), indices.as_chunks().0.to_vec()),
        2 => (Vec::new(), line.chain(indices.last().map(|&last| [last, indices[0]])).collect()),
        3 => (Vec::new(), line.collect()),
        4 => (indices.as_chunks().0.to_vec(), Vec::new()),
        5 => (strip.map(|(k, it)| [it[0], it[1 + k % 2], it[2 - k % 2]]).collect(), Vec::new()),
        6 => (strip.map(|(_, it)| [it[1], it[2], indices[0]]).collect(), Vec::new()),
        _ => return Err(format!("{mode} is not a mode")),
    })
}
