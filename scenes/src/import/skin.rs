//! A surface as its file had it, so that an export can give it back with only the positions changed.
//!
//! A simulation needs seams welded and polygons cut into triangles. An artist's textures and
//! modifiers need neither done, so both forms are kept.

use std::collections::BTreeSet;

use sinew_core::Refusal;

/// Most faces of one file that a message names.
const MOST_NAMED: usize = 6;

/// The vertices and polygons that an object was made from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Skin {
    /// For each vertex in the file's order, the particle of the object that it follows. Welded
    /// vertices share one. A vertex that nothing uses follows particle 0, and so keeps its number.
    pub particles: Vec<u32>,
    /// How many corners each polygon has. Degenerate ones are left out.
    pub polygon_sizes: Vec<u32>,
    /// The vertex at each corner, one polygon after another.
    pub corners: Vec<u32>,
    /// The texture coordinates at each corner, or none at all.
    pub uvs: Vec<[f32; 2]>,
    /// The red, green and blue of each vertex, from 0 to 1, or none at all.
    pub colours: Vec<[f32; 3]>,
    /// What messages call the file.
    pub(crate) file: String,
    /// For each triangle of the object, the number of its face in the file and the line of that.
    pub(crate) sources: Vec<[u32; 2]>,
}

impl Skin {
    /// Whether its lists agree with each other, and with an object of so many particles.
    pub(crate) fn fits(&self, particles: usize) -> bool {
        let (vertices, corners) = (self.particles.len(), self.corners.len());
        self.particles.iter().all(|&particle| (particle as usize) < particles)
            && self.polygon_sizes.iter().all(|&size| size >= 3)
            && self.polygon_sizes.iter().map(|&size| size as usize).sum::<usize>() == corners
            && self.corners.iter().all(|&vertex| (vertex as usize) < vertices)
            && [0, corners].contains(&self.uvs.len())
            && [0, vertices].contains(&self.colours.len())
    }

    /// The faces of the file that these triangles were cut from, in words, if there are any.
    pub(crate) fn name_faces(&self, triangles: impl Iterator<Item = u32>) -> Option<String> {
        let mut known = BTreeSet::new();
        let faces = triangles.filter_map(|triangle| self.sources.get(triangle as usize));
        let mut faces = Vec::from_iter(faces.filter(|&face| known.insert(face)));
        let rest = faces.split_off(faces.len().min(MOST_NAMED)).len();
        faces.sort_unstable();
        let named = faces.iter().map(|[number, line]| match line {
            0 => format!("face {number}"),
            _ => format!("face {number} (line {line})"),
        });
        let mut named = Vec::from_iter(named.chain((rest > 0).then(|| format!("{rest} more"))));
        let last = named.pop()?;
        let others = if named.is_empty() { String::new() } else { named.join(", ") + " and " };
        Some(format!("{others}{last} of `{}`", self.file))
    }
}

/// A line for each file that has faces in a refused crossing. `skin` gives that of an object.
pub(crate) fn crossed_faces<'a>(
    refusal: &Refusal,
    skin: impl Fn(usize) -> Option<&'a Skin>,
) -> Vec<String> {
    let line = |&object: &u32| {
        let own = refusal.faces.iter().filter(|face| face[0] == object).map(|face| face[1]);
        Some(format!("look at {}", skin(object as usize)?.name_faces(own)?))
    };
    refusal.objects.iter().filter_map(line).collect()
}
