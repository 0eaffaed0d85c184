//! The one description of what to draw: points, lines and faces, sorted into bodies.
//!
//! It has no positions, so it changes only when the topology does. Bodies go by all that has *ever*
//! been joined. So the halves of a cut strand keep its colour, and no removal recolours anything else.

use std::collections::{BTreeMap, BTreeSet};

use sinew_core::{Item, UnionFind};

use crate::{DrawnJoint, DrawnRigid, RigidForm, TopologyLog};

/// The largest that a weight inside a shell is drawn, in its radii, so that it still fits.
const MOST_SWELLING: f64 = 6.0;

/// An object with more pinned bodies than this is taken for hair.
const MOST_ROOTED: usize = 16;

#[derive(Debug, Default)]
pub struct DrawList {
    /// Each particle that has been born, by its index in the world.
    pub particles: Vec<DrawnParticle>,
    /// In the order of their first particles.
    pub bodies: Vec<Body>,
    /// The particles that are on no edge.
    pub points: Vec<u32>,
    /// The edges, then the links that do not collide, and then the elements of plugins.
    pub lines: Vec<Line>,
    pub faces: Vec<[u32; 3]>,
    /// The rigid bodies that exist, in the order of their objects.
    pub rigids: Vec<DrawnRigid>,
    /// Each joint, by its index in the world, whether or not it holds.
    pub joints: Vec<DrawnJoint>,
    /// For each link of the world, the line that shows it. Links with the same ends share an edge. A rigid body's
    /// edges are no springs, and show no link.
    line_of_link: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug)]
pub struct DrawnParticle {
    pub object: u32,
    /// Kilograms.
    pub mass: f64,
    /// Metres.
    pub radius: f64,
    /// The radius to show. A weight inside a shell has the size that its mass would have at the density
    /// of a corner, or it would pass for a joint.
    pub shown_radius: f64,
    /// Whether it is fixed or scripted.
    pub is_pinned: bool,
    /// Whether it is among the points.
    pub is_loose: bool,
    /// Whether it is part of a rigid body, and so no mass by itself.
    pub is_rigid: bool,
    /// False once it has been removed.
    pub exists: bool,
    pub body: u32,
}

/// Particles that are joined, directly or not, and so share a colour. Only an edge joins two objects.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// The first object that has a particle in it.
    pub object: u32,
    /// Whether it is scenery: it has edges or is rigid, and every particle is pinned.
    pub is_wall: bool,
    pub has_faces: bool,
    /// Whether it is a shell with a weight inside, which must show through the faces.
    pub is_cage: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub ends: [u32; 2],
    pub kind: LineKind,
    /// The link or element that it shows. For an edge it is the first link.
    pub item: Option<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// An edge on no face.
    Strand,
    /// An edge of a rigid polygon.
    Side,
    /// An edge on one face.
    Border,
    /// An edge between faces.
    Interior,
    /// It has no thickness, as it does not collide.
    Thin,
}

impl DrawList {
    pub(crate) fn new(topology: &TopologyLog, version: u32) -> Self {
        let mut list = Self::default();
        list.add_particles(topology, version);
        list.faces = topology.triangles().existing_nodes(version).collect();
        list.add_rigids(topology);
        list.add_bodies(topology, version);
        list.joints = topology.joints().collect();
        list.add_lines(topology, version);
        list.points = list.existing().filter(|it| it.1.is_loose).map(|it| it.0).collect();
        list
    }

    /// Each particle that exists, with its index.
    pub fn existing(&self) -> impl Iterator<Item = (u32, &DrawnParticle)> {
        (0..).zip(&self.particles).filter(|(_, particle)| particle.exists)
    }

    pub fn particle(&self, index: u32) -> &DrawnParticle {
        &self.particles[index as usize]
    }

    pub fn body_of(&self, particle: u32) -> &Body {
        &self.bodies[self.particle(particle).body as usize]
    }

    /// The rigid body that a particle is part of.
    pub fn rigid_at(&self, particle: u32) -> Option<&DrawnRigid> {
        let next = self.rigids.get(self.rigids.partition_point(|it| it.particles.end <= particle));
        next.filter(|rigid| rigid.particles.contains(&particle))
    }

    /// The rigid body that an object is.
    pub fn rigid_of(&self, object: u32) -> Option<&DrawnRigid> {
        Some(&self.rigids[self.rigids.binary_search_by_key(&object, |it| it.object).ok()?])
    }

    /// The pinned particles that are marked as such. Those of a wall are not, nor the roots of a head of hair.
    pub fn pins(&self) -> impl Iterator<Item = u32> {
        let pinned =
            self.existing().filter(|&(index, it)| it.is_pinned && !self.body_of(index).is_wall);
        let rooted = self
            .existing()
            .filter(|&(index, it)| it.is_pinned && !it.is_loose && !self.body_of(index).is_wall);
        let mut strands = BTreeMap::<u32, BTreeSet<u32>>::new();
        rooted.for_each(|(_, it)| _ = strands.entry(it.object).or_default().insert(it.body));
        let is_hair =
            move |object: u32| strands.get(&object).is_some_and(|it| it.len() > MOST_ROOTED);
        pinned.filter(move |it| !is_hair(it.1.object)).map(|it| it.0)
    }

    /// Whether a line lies inside an opaque surface, and so is not seen.
    pub fn is_hidden(&self, line: &Line) -> bool {
        line.kind == LineKind::Interior && !self.body_of(line.ends[0]).is_cage
    }

    /// The index of the line that shows a link of the world, if the link exists.
    pub fn line_of(&self, link: usize) -> Option<usize> {
        Some((*self.line_of_link.get(link)?)? as usize)
    }

    /// Each link that exists, with the index of its line.
    pub fn links(&self) -> impl Iterator<Item = (u32, usize)> {
        (0..).zip(&self.line_of_link).filter_map(|(link, line)| Some((link, (*line)? as usize)))
    }

    fn add_particles(&mut self, topology: &TopologyLog, version: u32) {
        let table = topology.particles();
        self.particles.extend((0..table.born_by(version)).map(|index| {
            let (object, _, radius, is_pinned) = topology.particle(index);
            DrawnParticle {
                object,
                mass: topology.mass(index, version),
                radius,
                shown_radius: radius,
                is_pinned,
                is_loose: true,
                is_rigid: false,
                exists: table.lifetime(index).contains(&version),
                body: 0,
            }
        }));
    }

    fn add_rigids(&mut self, topology: &TopologyLog) {
        let mut has_face = vec![false; self.particles.len()];
        self.faces.iter().for_each(|face| has_face[face[0] as usize] = true);
        for (object, particles) in topology.bodies() {
            let span = particles.start as usize..particles.end as usize;
            let Some(own) = self.particles.get_mut(span.clone()) else { continue };
            own.iter_mut().for_each(|particle| particle.is_rigid = true);
            if own.iter().all(|particle| particle.exists) {
                self.rigids.push(DrawnRigid::new(
                    object,
                    particles,
                    has_face[span].contains(&true),
                ));
            }
        }
    }

    fn add_bodies(&mut self, topology: &TopologyLog, version: u32) {
        let mut sets = UnionFind::new(self.particles.len());
        for table in topology.element_tables() {
            // A sheet that is tied to another object's bead is no shell with a weight inside.
            let spans_objects = std::ptr::eq(table, topology.edges());
            for nodes in (0..table.born_by(version)).map(|row| table.nodes(row)) {
                for (a, b) in nodes.clone().zip(nodes.skip(1)) {
                    if spans_objects || self.particle(a).object == self.particle(b).object {
                        sets.join(a, b);
                    }
                }
            }
        }
        for (_, particles) in
            topology.bodies().filter(|it| it.1.end as usize <= self.particles.len())
        {
            particles.clone().for_each(|particle| sets.join(particles.start, particle));
        }
        let (edges, triangles) = (topology.edges(), topology.triangles());
        let mut has_had_edge = vec![false; self.particles.len()];
        for end in (0..edges.born_by(version)).flat_map(|row| edges.nodes(row)) {
            has_had_edge[end as usize] = true;
        }

        // For each body: whether it has an edge, and whether all of it is pinned.
        let mut tests = Vec::new();
        for index in 0..self.particles.len() {
            let first = sets.find(index as u32) as usize;
            let number =
                if first == index { tests.len() as u32 } else { self.particles[first].body };
            if first == index {
                let object = u32::MAX;
                self.bodies.push(Body { object, is_wall: false, has_faces: false, is_cage: false });
                tests.push((false, true));
            }
            let (particle, body) = (&mut self.particles[index], &mut self.bodies[number as usize]);
            let (has_edge, is_pinned) = &mut tests[number as usize];
            *has_edge |= has_had_edge[index] || particle.is_rigid;
            *is_pinned &= particle.is_pinned;
            particle.body = number;
            (body.object, body.is_wall) =
                (body.object.min(particle.object), *has_edge && *is_pinned);
        }

        let mut corner_masses = vec![None; self.bodies.len()];
        for corner in (0..triangles.born_by(version)).filter_map(|row| triangles.nodes(row).next())
        {
            let DrawnParticle { body, mass, .. } = *self.particle(corner);
            corner_masses[body as usize].get_or_insert(mass);
            self.bodies[body as usize].has_faces = true;
        }
        for (weight, _) in self.particles.iter_mut().zip(has_had_edge).filter(|it| !it.1) {
            let Some(corner_mass) = corner_masses[weight.body as usize] else { continue };
            self.bodies[weight.body as usize].is_cage = true;
            let swelling = libm::cbrt(weight.mass / corner_mass);
            if swelling > 1.0 {
                weight.shown_radius *= swelling.min(MOST_SWELLING);
            }
        }
    }

    /// The form of the rigid body that has both these particles.
    fn rigid_between(&self, [a, b]: [u32; 2]) -> Option<RigidForm> {
        self.rigid_at(a).filter(|rigid| rigid.particles.contains(&b)).map(|rigid| rigid.form)
    }

    fn add_lines(&mut self, topology: &TopologyLog, version: u32) {
        let unordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let edges = topology.edges().existing_nodes(version);
        self.lines.extend(edges.map(|ends| Line { ends, kind: LineKind::Strand, item: None }));
        let mut sorted = Vec::from_iter(self.lines.iter().map(|it| unordered(it.ends)).zip(0u32..));
        sorted.sort_unstable();
        let edge_between = |ends: [u32; 2]| {
            let ends = unordered(ends);
            let rest = &sorted[sorted.partition_point(|edge| edge.0 < ends)..];
            rest.first().filter(|edge| edge.0 == ends).map(|edge| edge.1)
        };
        for &(ends, _) in &sorted {
            ends.iter().for_each(|&end| self.particles[end as usize].is_loose = false);
        }
        let sides = self.faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        for edge in sides.filter_map(edge_between) {
            let kind = &mut self.lines[edge as usize].kind;
            *kind = if *kind == LineKind::Strand { LineKind::Border } else { LineKind::Interior };
        }

        for edge in 0..self.lines.len() {
            if self.rigid_between(self.lines[edge].ends) == Some(RigidForm::Polygon) {
                self.lines[edge].kind = LineKind::Side;
            }
        }

        let links = topology.links();
        self.line_of_link = vec![None; links.born_by(version)];
        for link in links.existing(version) {
            let (ends, item) = (links.corners(link), Item::Link(link as u32));
            self.line_of_link[link] = if self.rigid_between(ends).is_some() {
                None
            } else if topology.collides(link) {
                edge_between(ends).inspect(|&edge| {
                    self.lines[edge as usize].item.get_or_insert(item);
                })
            } else {
                self.lines.push(Line { ends, kind: LineKind::Thin, item: Some(item) });
                Some(self.lines.len() as u32 - 1)
            };
        }
        for (kind, table) in topology.plugin_tables() {
            for row in table.existing(version) {
                let (nodes, item) = (table.nodes(row), Item::Element { kind, index: row as u32 });
                let line = |(a, b)| Line { ends: [a, b], kind: LineKind::Thin, item: Some(item) };
                self.lines.extend(nodes.clone().zip(nodes.skip(1)).map(line));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LineKind::{Border, Interior, Side, Strand, Thin};
    use super::*;
    use crate::topology::tests::{table, with_particles};

    /// A square of two faces with a tail from corner 3, and a plugin's element from 0 through 4 to 5.
    fn kite() -> TopologyLog {
        let mut topology = with_particles(&[0; 7]);
        let edges = [0, 1, 1, 2, 2, 3, 3, 0, 2, 0, 3, 4];
        let edit = [
            table("edges", 2, &edges),
            table("links", 3, &[4, 3, 1, 1, 3, 0, 3, 4, 1]),
            table("triangles", 3, &[0, 1, 2, 0, 2, 3]),
            table("elements 0 pulley", 3, &[0, 4, 5]),
        ];
        topology.apply(&edit).unwrap();
        topology
    }

    #[test]
    fn lines_are_sorted_by_the_faces_on_them_and_know_what_they_show() {
        let list = kite().draw_list(2);
        let kinds = Vec::from_iter(list.lines.iter().map(|line| line.kind));
        assert_eq!(kinds, [Border, Border, Border, Border, Interior, Strand, Thin, Thin, Thin]);
        assert_eq!([0, 1, 2].map(|link| list.line_of(link)), [Some(5), Some(6), Some(5)]);
        let element = Some(Item::Element { kind: 0, index: 0 });
        let shown = Vec::from_iter(list.lines[5..].iter().map(|line| (line.ends, line.item)));
        let links = [([3, 4], Some(Item::Link(0))), ([1, 3], Some(Item::Link(1)))];
        assert_eq!(shown, [links, [([0, 4], element), ([4, 5], element)]].concat());
        assert_eq!(list.points, [5, 6]);
    }

    #[test]
    fn rigid_bodies_have_their_forms_and_show_no_links_or_pins() {
        // A fixed ball, a capsule, a triangle, a face, and a strand from the triangle.
        let mut topology = TopologyLog::default();
        let objects = [0, 1, 1, 2, 2, 2, 3, 3, 3, 4];
        let particles = objects.map(|object| [object, 1, 1, u32::from(object == 0)]);
        let bodies = [[0, 0, 1], [1, 1, 2], [2, 3, 3], [3, 6, 3]];
        let edges = [[1, 2], [3, 4], [4, 5], [5, 3], [6, 7], [7, 8], [8, 6], [5, 9]];
        let edit = [
            table("particles", 4, particles.as_flattened()),
            table("edges", 2, edges.as_flattened()),
            table("links", 3, edges.map(|[a, b]| [a, b, 1]).as_flattened()),
            table("triangles", 3, &[6, 7, 8]),
            table("bodies", 12, &bodies.map(|body| [&body[..], &[0; 9]].concat()).concat()),
        ];
        topology.apply(&edit).unwrap();
        topology.apply(&[table("removed particles", 1, &[0])]).unwrap();
        let list = topology.draw_list(1);
        let forms = [RigidForm::Ball, RigidForm::Capsule, RigidForm::Polygon, RigidForm::Mesh];
        assert_eq!(Vec::from_iter(list.rigids.iter().map(|it| it.form)), forms);
        let kinds = Vec::from_iter(list.lines.iter().map(|line| line.kind));
        assert_eq!(kinds, [Strand, Side, Side, Side, Border, Border, Border, Strand]);
        assert_eq!((Vec::from_iter(list.links()), list.pins().count()), (vec![(7, 7)], 0));
        assert_eq!(
            [0, 5, 9].map(|it| list.rigid_at(it).map(|it| it.object)),
            [Some(0), Some(2), None]
        );
        assert!(list.rigid_of(0).is_some() && topology.draw_list(2).rigid_of(0).is_none());
    }

    #[test]
    fn a_tie_between_objects_makes_no_body_of_them() {
        let mut topology = with_particles(&[0, 0, 0, 1, 2, 3]);
        let edit = [
            table("edges", 2, &[0, 1, 1, 2, 2, 0, 2, 5]),
            table("triangles", 3, &[0, 1, 2]),
            table("links", 3, &[0, 3, 0]),
            table("elements 0 pulley", 2, &[1, 4]),
        ];
        topology.apply(&edit).unwrap();
        let list = topology.draw_list(2);
        assert_eq!(Vec::from_iter(list.particles.iter().map(|it| it.body)), [0, 0, 0, 1, 2, 0]);
        assert!(!list.body_of(0).is_cage);
    }

    #[test]
    fn a_removal_changes_what_is_drawn_and_no_body() {
        let mut topology = kite();
        let edit = [
            table("removed particles", 1, &[1]),
            table("removed edges", 1, &[0, 1, 5]),
            table("removed links", 1, &[0, 1, 2]),
            table("removed triangles", 1, &[0]),
            table("removed elements 0 pulley", 1, &[0]),
        ];
        topology.apply(&edit).unwrap();
        let [before, after] = [2, 3].map(|version| topology.draw_list(version));
        assert_eq!(Vec::from_iter(after.lines.iter().map(|line| line.kind)), [Border; 3]);
        assert_eq!((&after.points[..], &after.faces[..]), (&[4, 5, 6][..], &[[0, 2, 3]][..]));
        for list in [before, after] {
            let bodies = list.particles.iter().map(|particle| particle.body);
            assert_eq!(Vec::from_iter(bodies), [0, 0, 0, 0, 0, 0, 1]);
        }
    }
}
