//! A surface as its file had it, so that an export can give it back with only the positions changed.
//!
//! A simulation needs seams welded and polygons cut into triangles. An artist's textures and
//! modifiers need neither done, so both forms are kept.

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
}
