//! Lists one object's surface, strands and loose points as USD's prims have them, in any version.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sinew_frame::{Excerpt, LineKind};
use sinew_scenes::Skin;

/// Particles in the order that a prim lists them, by their index in the world.
#[derive(Default)]
pub(super) struct Listing {
    pub particles: Vec<u32>,
    /// How many points each curve has, or how many corners each face has.
    pub sizes: Vec<u32>,
    /// For a mesh, each corner's place in `particles`.
    pub corners: Vec<u32>,
    /// For a mesh with a skin, the texture coordinates at each corner and the colour at each point.
    pub uvs: Vec<[f32; 2]>,
    pub colours: Vec<[f32; 3]>,
}

/// A triangle as it was drawn, and its corners now unless it has been removed.
type Fate = ([u32; 3], Option<[u32; 3]>);

/// An object through the run. A line or a face belongs to the object of its first particle.
pub(super) struct History<'a> {
    pub object: u32,
    pub excerpt: Excerpt,
    pub skin: Option<&'a Skin>,
    /// Whether it has a colour, which takes the place of its skin's.
    pub is_coloured: bool,
}

impl History<'_> {
    /// The indices that cover every particle that it uses.
    pub fn span(&self) -> Range<usize> {
        let particles = &self.excerpt.particles;
        particles.first().map_or(0, |&i| i as usize)
            ..particles.last().map_or(0, |&i| i as usize + 1)
    }

    /// Whether one of the excerpt's particles is the object's own.
    fn owns(&self, particle: u32) -> bool {
        self.excerpt.topology.particle(particle as usize).0 == self.object
    }

    fn in_world(&self, particles: impl IntoIterator<Item = u32>) -> Vec<u32> {
        particles.into_iter().map(|i| self.excerpt.particles[i as usize]).collect()
    }

    /// The polygons of the skin, or else the triangles, on their particles in order.
    pub fn surface(&self, version: u32) -> Listing {
        if let Some(skin) = self.skin {
            return self.polygons(skin, version);
        }
        let list = self.excerpt.topology.draw_list(version);
        let faces = Vec::from_iter(list.faces.iter().copied().filter(|face| self.owns(face[0])));
        let particles = Vec::from_iter(BTreeSet::from_iter(faces.as_flattened().iter().copied()));
        let place = |&corner: &u32| particles.partition_point(|&particle| particle < corner) as u32;
        Listing {
            corners: faces.as_flattened().iter().map(place).collect(),
            sizes: vec![3; faces.len()],
            particles: self.in_world(particles),
            ..Listing::default()
        }
    }

    /// A polygon that has lost a triangle, or has a tear across it, gives way to its triangles. The vertices of removed particles go, and
    /// those of copies come last. Every corner keeps its texture coordinates.
    fn polygons(&self, skin: &Skin, version: u32) -> Listing {
        let topology = &self.excerpt.topology;
        let own =
            Vec::from_iter((0..self.excerpt.particles.len() as u32).filter(|&i| self.owns(i)));
        let particle_of = |vertex: u32| own[skin.particles[vertex as usize] as usize];
        let exists = |particle: u32| topology.particles().lifetime(particle as usize).end > version;

        // Each corner of the skin that is left, with the particle that is there now.
        let (by_corner, mut sizes, mut corners) = (self.fates(version), Vec::new(), Vec::new());
        let mut start = 0;
        for &size in &skin.polygon_sizes {
            let polygon = start..start + size as usize;
            start = polygon.end;
            let drawn = polygon.map(|corner| (corner, particle_of(skin.corners[corner])));
            let corner_at = BTreeMap::from_iter(drawn.clone().map(|(corner, it)| (it, corner)));
            let inside = |&(face, now): &Fate| {
                let [a, b, c] = face.map(|particle| corner_at.get(&particle).copied());
                let places = [a?, b?, c?];
                Some(now.map(|now| [0, 1, 2].map(|k| (places[k], now[k]))))
            };
            let near = corner_at.keys().filter_map(|particle| by_corner.get(particle)).flatten();
            let faces = Vec::from_iter(near.filter_map(inside));
            let left = Vec::from_iter(faces.iter().flatten().flatten().copied());
            let now = BTreeMap::from_iter(left.iter().copied());
            let whole =
                drawn.map(|(corner, it)| (corner, *now.get(&corner_at[&it]).unwrap_or(&it)));
            if faces.iter().all(Option::is_some)
                && left.iter().all(|(corner, it)| now[corner] == *it)
                && whole.clone().all(|it| exists(it.1))
            {
                sizes.push(size);
                corners.extend(whole);
            } else {
                sizes.extend(faces.iter().flatten().map(|_| 3));
                corners.extend(left);
            }
        }
        // A vertex is one of the skin's, after any copy that has taken it.
        let vertex = |&(corner, particle): &(usize, u32)| {
            let vertex = skin.corners[corner];
            ((particle != particle_of(vertex)).then_some(particle), vertex)
        };
        let lasting = (0..skin.particles.len() as u32).filter(|&it| exists(particle_of(it)));
        let copied = BTreeSet::from_iter(corners.iter().map(vertex).filter(|it| it.0.is_some()));
        let vertices = Vec::from_iter(lasting.map(|it| (None, it)).chain(copied));
        let place = |corner| vertices.partition_point(|&it| it < vertex(corner)) as u32;
        let colours = vertices.iter().filter_map(|it| skin.colours.get(it.1 as usize).copied());
        Listing {
            particles: self.in_world(vertices.iter().map(|it| it.0.unwrap_or(particle_of(it.1)))),
            sizes,
            corners: corners.iter().map(place).collect(),
            uvs: corners.iter().filter_map(|it| skin.uvs.get(it.0).copied()).collect(),
            colours: colours.filter(|_| !self.is_coloured).collect(),
        }
    }

    /// What has become of each triangle that no tear has made, by its first corner. It is empty while none has gone.
    fn fates(&self, version: u32) -> BTreeMap<u32, Vec<Fate>> {
        let (triangles, mut fates) =
            (self.excerpt.topology.triangles(), BTreeMap::<_, Vec<_>>::new());
        if self.excerpt.removals_by(version) == 0 {
            return fates;
        }
        let drawn = |face: [u32; 3]| face.map(|it| self.excerpt.ancestors[it as usize]);
        let now = BTreeMap::from_iter(triangles.existing_nodes(version).map(|it| (drawn(it), it)));
        for face in (0..triangles.born_by(version)).map(|row| triangles.corners(row)) {
            if drawn(face) == face {
                fates.entry(face[0]).or_default().push((face, now.get(&face).copied()));
            }
        }
        fates
    }

    /// The edges that are on no face, as curves.
    pub fn strands(&self, version: u32) -> Listing {
        let list = self.excerpt.topology.draw_list(version);
        let strands = list.lines.iter().filter(|line| line.kind == LineKind::Strand);
        let edges = strands.map(|line| line.ends).filter(|ends| self.owns(ends[0]));
        let (sizes, particles) = curves(&Vec::from_iter(edges));
        Listing { particles: self.in_world(particles), sizes, ..Listing::default() }
    }

    /// The particles that are on no edge.
    pub fn points(&self, version: u32) -> Listing {
        let list = self.excerpt.topology.draw_list(version);
        let own = list.points.iter().copied().filter(|&particle| self.owns(particle));
        Listing { particles: self.in_world(own), ..Listing::default() }
    }
}

/// Joins edges into curves that run from a tip or fork to the next, and gives their sizes and their
/// particles. A ring ends on the particle that it starts from.
fn curves(edges: &[[u32; 2]]) -> (Vec<u32>, Vec<u32>) {
    let mut edges_at: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (index, ends) in edges.iter().enumerate() {
        ends.iter().for_each(|&end| edges_at.entry(end).or_default().push(index));
    }
    let (mut sizes, mut particles, mut is_used) =
        (Vec::new(), Vec::new(), vec![false; edges.len()]);
    let tips = edges_at.iter().filter(|(_, edges)| edges.len() != 2);
    for (&start, leaving) in tips.chain(&edges_at) {
        for &first in leaving {
            let (mut curve, mut here, mut edge) = (vec![start], start, first);
            while !std::mem::replace(&mut is_used[edge], true) {
                let [a, b] = edges[edge];
                here = if a == here { b } else { a };
                curve.push(here);
                if let [one, other] = edges_at[&here][..] {
                    edge = if one == edge { other } else { one };
                }
            }
            if curve.len() > 1 {
                sizes.push(curve.len() as u32);
                particles.extend(curve);
            }
        }
    }
    (sizes, particles)
}

#[cfg(test)]
mod tests {
    use super::curves;

    #[test]
    fn edges_join_into_curves_that_stop_at_forks_and_close_on_rings() {
        let edges = [[1, 0], [1, 2], [2, 3], [2, 4], [5, 6], [7, 5], [6, 7]];
        let (sizes, particles) = curves(&edges);
        assert_eq!(sizes, [3, 2, 2, 4]);
        assert_eq!(particles, [0, 1, 2, 2, 3, 2, 4, 5, 6, 7, 5]);
        assert_eq!(curves(&edges[..1]).1, [0, 1]);
    }
}
