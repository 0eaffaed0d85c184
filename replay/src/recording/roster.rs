//! All that a recording says has ever existed. What exists at any one tick is the start of each list.

use sinew_core::Link;
use sinew_core::limits::{MAX_LINKS, MAX_PARTICLES, MAX_TRIANGLES, WORLD_SIZE};

use super::wire::v1;
use crate::frame::Cast;

#[derive(Default)]
pub struct Roster {
    pub object: Vec<u32>,
    mass: Vec<f64>,
    radius: Vec<f64>,
    pinned: Vec<bool>,
    pub links: Vec<Link>,
    edges: Vec<[u32; 2]>,
    triangles: Vec<[u32; 3]>,
    /// For the links, edges and triangles: how many particles those up to each one need.
    needs: [Vec<u32>; 3],
}

/// What a cast has past these counts of particles, links, edges and triangles.
pub fn beyond(cast: Cast<'_>, counts: [u32; 4]) -> v1::Cast {
    let [particles, links, edges, triangles] = counts.map(|count| count as usize);
    let particle = |i: usize| (cast.object[i], cast.mass[i], cast.radius[i], cast.pinned[i]);
    v1::Cast {
        particles: (particles..cast.mass.len()).map(particle).collect(),
        links: cast.links[links..].iter().map(|link| (link.ends, link.collide)).collect(),
        edges: cast.edges[edges..].to_vec(),
        triangles: cast.triangles[triangles..].to_vec(),
    }
}

impl Roster {
    /// Adds a chunk of a recording that has so many `objects`.
    pub fn extend(&mut self, chunk: v1::Cast, objects: usize) -> Result<(), String> {
        if self.mass.len() + chunk.particles.len() > MAX_PARTICLES
            || (self.links.len() + chunk.links.len()).max(self.edges.len() + chunk.edges.len())
                > MAX_LINKS
            || self.triangles.len() + chunk.triangles.len() > MAX_TRIANGLES
        {
            return Err("it has more particles or elements than the limit".to_owned());
        }
        for (object, mass, radius, pinned) in chunk.particles {
            let is_massive = (0.0..f64::INFINITY).contains(&mass) && (pinned || mass > 0.0);
            if object as usize >= objects || !is_massive || !(0.0..=WORLD_SIZE).contains(&radius) {
                return Err(format!(
                    "particle {} has an impossible object, mass or radius",
                    self.mass.len()
                ));
            }
            self.object.push(object);
            self.mass.push(mass);
            self.radius.push(radius);
            self.pinned.push(pinned);
        }
        let mut note = |list: usize, particles: &[u32]| {
            let (last, needs) =
                (particles.iter().copied().fold(0, u32::max), &mut self.needs[list]);
            if last as usize >= self.mass.len() {
                return Err(format!("an element names particle {last}, which does not exist"));
            }
            needs.push(needs.last().map_or(last + 1, |&before| before.max(last + 1)));
            Ok(())
        };
        chunk.links.iter().try_for_each(|(ends, _)| note(0, ends))?;
        chunk.edges.iter().try_for_each(|ends| note(1, ends))?;
        chunk.triangles.iter().try_for_each(|corners| note(2, corners))?;
        self.links.extend(chunk.links.into_iter().map(|(ends, collide)| {
            let mut link = Link::spring(ends, 0.0, 0.0);
            link.collide = collide;
            link
        }));
        self.edges.extend(chunk.edges);
        self.triangles.extend(chunk.triangles);
        Ok(())
    }

    pub fn elements(&self) -> usize {
        self.mass.len() + self.links.len()
    }

    /// The first so many particles, links, edges and triangles, if there are that many and those
    /// elements join only those particles.
    pub fn cast(&self, counts: [u32; 4]) -> Option<Cast<'_>> {
        let is_within = |(needs, &count): (&Vec<u32>, &u32)| {
            count == 0 || needs.get(count as usize - 1).is_some_and(|&needed| needed <= counts[0])
        };
        let Self { object, mass, radius, pinned, links, edges, triangles, needs } = self;
        let fits =
            counts[0] as usize <= mass.len() && needs.iter().zip(&counts[1..]).all(is_within);
        fits.then(|| Cast { object, mass, radius, pinned, links, edges, triangles }.first(counts))
    }
}
