//! Gives triangles their elements: fixed sides, or springs and hinges, and the inside of a solid.

use sinew_core::{Link, Part, Solid, UnionFind};
use sinew_solvers::forces::voronoi_shares;

use super::fabric::{Fabric, Filling};
use crate::format::check;

/// One triangle's use of a side.
#[derive(Clone, Copy)]
struct Side {
    /// The lower first.
    ends: [u32; 2],
    face: u32,
    /// The triangle's third corner.
    far: u32,
    /// Whether the triangle runs from the lower end to the higher.
    ascends: bool,
}

/// Every use of a side, with those of one side together.
struct Sides(Vec<Side>);

impl Sides {
    fn of(triangles: &[[u32; 3]]) -> Self {
        let uses = triangles.iter().zip(0..).flat_map(|(&[a, b, c], face)| {
            [[a, b, c], [b, c, a], [c, a, b]].map(|[from, to, far]| Side {
                ends: [from.min(to), from.max(to)],
                face,
                far,
                ascends: from < to,
            })
        });
        let mut uses = Vec::from_iter(uses);
        uses.sort_by_key(|side| (side.ends[0], side.ends[1]));
        Self(uses)
    }

    fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.0.chunk_by(|a, b| a.ends == b.ends)
    }
}

fn length<const D: usize>(part: &Part<D>, [a, b]: [u32; 2]) -> f64 {
    (part.particles[b as usize].position - part.particles[a as usize].position).length()
}

fn area<const D: usize>(part: &Part<D>, corners: [u32; 3]) -> f64 {
    let [a, b, c] = corners.map(|corner| part.particles[corner as usize].position);
    0.5 * (b - a).cross(c - a).length()
}

/// Adds triangles on pinned particles.
pub(super) fn add_fixed<const D: usize>(part: &mut Part<D>, triangles: Vec<[u32; 3]>) {
    for ends in Sides::of(&triangles).iter().map(|uses| uses[0].ends) {
        part.links.push(Link::rod(ends, length(part, ends)));
    }
    part.triangles.extend(triangles);
}

/// Adds triangles of a fabric, and their mass. Each side is a spring for the area on both sides of it,
/// which gives a lattice of like triangles its `stretch` along each of their sides.
pub(super) fn add_fabric<const D: usize>(
    part: &mut Part<D>,
    triangles: Vec<[u32; 3]>,
    fabric: &Fabric,
) {
    let areas = Vec::from_iter(triangles.iter().map(|&corners| area(part, corners)));
    for (corners, area) in triangles.iter().zip(&areas) {
        let shares = voronoi_shares(corners.map(|corner| part.particles[corner as usize].position));
        for (&corner, share) in corners.iter().zip(shares) {
            part.particles[corner as usize].mass += fabric.density * area * share;
        }
    }
    for uses in Sides::of(&triangles).iter() {
        let (ends, area) = (uses[0].ends, uses.iter().map(|side| areas[side.face as usize]).sum());
        part.links.push(fabric.link(ends, length(part, ends), fabric.stretch, area));
    }
    hinge(part, triangles, fabric, |_| 1.0);
}

/// Adds triangles whose sides are springs already, with a hinge between each two that share one.
/// `share` scales the stiffness of the hinge on a side.
pub(super) fn hinge<const D: usize>(
    part: &mut Part<D>,
    triangles: Vec<[u32; 3]>,
    fabric: &Fabric,
    share: impl Fn([u32; 2]) -> f64,
) {
    for uses in Sides::of(&triangles)
        .iter()
        .flat_map(|uses| uses.windows(2))
        .filter(|uses| uses[0].far != uses[1].far)
    {
        let particles = [uses[0].ends[0], uses[0].ends[1], uses[0].far, uses[1].far];
        part.hinges.extend(fabric.hinge(
            particles,
            particles.map(|particle| part.particles[particle as usize].position),
            share(uses[0].ends),
        ));
    }
    part.triangles.extend(triangles);
}

/// Makes a solid of each closed surface, however its triangles are wound. An error is a side that does not
/// have exactly two of them.
pub(super) fn add_solids<const D: usize>(
    part: &mut Part<D>,
    filling: Option<&Filling>,
) -> Result<(), [u32; 2]> {
    let plain = check::defaults().expect("every key has a default");
    let &Filling { modulus, bulk, damping } = filling.unwrap_or(&plain);
    // Member 2i is triangle i as it is wound, and 2i + 1 is its reverse. A set is of those that agree.
    let mut windings = UnionFind::new(2 * part.triangles.len());
    for uses in Sides::of(&part.triangles).iter() {
        let &[one, other] = uses else { return Err(uses[0].ends) };
        let turned = u32::from(one.ascends == other.ascends);
        (0..2).for_each(|way| windings.join(2 * one.face + way, 2 * other.face + (way ^ turned)));
    }
    let mut faces = Vec::from_iter(part.triangles.iter().zip(0..).map(|(&[a, b, c], face)| {
        let set = windings.find(2 * face);
        (set / 2, if set.is_multiple_of(2) { [a, b, c] } else { [a, c, b] })
    }));
    faces.sort_by_key(|&(surface, _)| surface);
    for surface in faces.chunk_by(|a, b| a.0 == b.0) {
        part.solids.push(Solid::new(
            surface.iter().map(|&(_, face)| face).collect(),
            modulus,
            bulk,
            damping,
        ));
    }
    Ok(())
}
