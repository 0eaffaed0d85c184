//! Cuts a log up by object, so that a pass over one object's history does not cost the whole world's.

use super::{TableLog, TopologyLog};

/// An object's particles, every element at one of them, and the other particles of those. It has the
/// versions of the whole log, and the same order.
pub struct Excerpt {
    pub topology: TopologyLog,
    /// Each of its particles' index in the world.
    pub particles: Vec<u32>,
    /// For each of them, the one that it was part of before any tear.
    pub ancestors: Vec<u32>,
}

impl Excerpt {
    /// A number that rises with each version in which the excerpt changes.
    pub fn changes_by(&self, version: u32) -> usize {
        let births = self.topology.tables.iter().map(|table| table.born_by(version));
        births.sum::<usize>() + self.removals_by(version)
    }

    /// How many of its particles and elements a version has lost.
    pub fn removals_by(&self, version: u32) -> usize {
        self.topology.tables.iter().map(|table| table.removed_by(version).len()).sum()
    }
}

impl TopologyLog {
    /// An excerpt for each of so many objects, in turn. It has no links, rigid bodies, joints or elements of plugins.
    pub fn by_object(&self, objects: usize) -> impl Iterator<Item = Excerpt> {
        let owner = |particle: u32| self.particle(particle as usize).0 as usize;
        let mut members = vec![[const { Vec::new() }; 3]; objects];
        (0..self.particles().rows() as u32).for_each(|i| members[owner(i)][0].push(i));
        for (table, list) in [(self.edges(), 1), (self.triangles(), 2)] {
            for row in 0..table.rows() as u32 {
                for node in table.nodes(row as usize) {
                    let rows = &mut members[owner(node)][list];
                    rows.extend((rows.last() != Some(&row)).then_some(row));
                }
            }
        }
        members.into_iter().map(|[mut particles, edges, triangles]| {
            for (table, rows) in [(self.edges(), &edges), (self.triangles(), &triangles)] {
                particles.extend(rows.iter().flat_map(|&row| table.nodes(row as usize)));
            }
            particles.sort_unstable();
            particles.dedup();
            let mut ancestors = Vec::new();
            for (&particle, own) in particles.iter().zip(0..) {
                let parent = self.parent(particle).and_then(|it| particles.binary_search(&it).ok());
                ancestors.push(parent.map_or(own, |place| ancestors[place]));
            }
            let rows: [&[u32]; 7] = [&particles, &[], &edges, &triangles, &[], &[], &[]];
            let tables =
                self.tables.iter().zip(rows).map(|(it, rows)| it.excerpt(rows, &particles));
            Excerpt { topology: Self::with(tables.collect()), particles, ancestors }
        })
    }
}

impl TableLog {
    /// These rows, with their nodes numbered by their place among `particles`.
    fn excerpt(&self, rows: &[u32], particles: &[u32]) -> Self {
        let mut excerpt = Self::new(&self.name, self.width, self.arity);
        for &row in rows {
            let place = |node: u32| particles.partition_point(|&other| other < node) as f64;
            excerpt.values.extend(self.nodes(row as usize).map(place));
            excerpt.values.extend(&self.row(row as usize)[self.arity..]);
            excerpt.lifetimes.push(self.lifetime(row as usize));
        }
        let end = |row: &u32| excerpt.lifetimes[*row as usize].end;
        excerpt.removals = (0..rows.len() as u32).filter(|row| end(row) < u32::MAX).collect();
        excerpt.removals.sort_by_key(end);
        excerpt
    }
}

#[cfg(test)]
mod tests {
    use crate::topology::tests::{table, with_particles};

    #[test]
    fn an_edge_between_two_objects_is_in_both_and_changes_no_third() {
        let mut topology = with_particles(&[0, 1, 2, 1]);
        topology.apply(&[table("edges", 2, &[1, 3, 3, 0])]).unwrap();
        topology.apply(&[table("removed edges", 1, &[1])]).unwrap();
        let excerpts = Vec::from_iter(topology.by_object(3));
        let particles = Vec::from_iter(excerpts.iter().map(|it| &it.particles[..]));
        assert_eq!(particles, [&[0, 3][..], &[0, 1, 3], &[2]]);
        assert_eq!(excerpts[0].topology.draw_list(2).lines[0].ends, [1, 0]);
        assert_eq!(excerpts[1].topology.draw_list(3).points, [0]);
        let changes = excerpts.iter().map(|it| [1, 2, 3].map(|version| it.changes_by(version)));
        assert_eq!(Vec::from_iter(changes), [[2, 3, 4], [3, 5, 6], [1, 1, 1]]);
    }
}
