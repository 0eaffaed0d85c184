//! Closed surfaces, and the pressure in them.

use std::collections::BTreeMap;

use sinew_core::{Object, UnionFind, Vector, Vessel, winding_number};

use super::sheet::Sides;

/// One closed surface, wound outwards.
pub(super) struct Shell {
    pub faces: Vec<[u32; 3]>,
    /// Two corners of its box.
    pub bounds: [Vector<3>; 2],
}

impl Shell {
    fn new(mut faces: Vec<[u32; 3]>, at: &dyn Fn(u32) -> Vector<3>) -> Self {
        let origin = at(faces[0][0]);
        let cone = |face: &[u32; 3]| {
            let [a, b, c] = face.map(|corner| at(corner) - origin);
            a.dot(b.cross(c)) / 6.0
        };
        let volume: f64 = faces.iter().map(cone).sum();
        faces.iter_mut().filter(|_| volume < 0.0).for_each(|face| face.reverse());
        let corner = |pick: fn(f64, f64) -> f64| {
            let along =
                |k: usize| faces.as_flattened().iter().map(|&i| at(i)[k]).fold(origin[k], pick);
            Vector(std::array::from_fn(along))
        };
        Self { bounds: [corner(f64::min), corner(f64::max)], faces }
    }

    /// Whether its faces fill all the view from a `point`.
    pub fn surrounds(&self, point: Vector<3>, at: &dyn Fn(u32) -> Vector<3>) -> bool {
        (0..3).all(|k| self.bounds[0][k] < point[k] && point[k] < self.bounds[1][k])
            && winding_number(self.faces.iter().map(|face| face.map(at)), point) > 0.5
    }
}

/// The closed surfaces among some `triangles`, however those are wound. An error is a side that does not have exactly
/// two of them.
pub(super) fn shells(
    triangles: &[[u32; 3]],
    at: &dyn Fn(u32) -> Vector<3>,
) -> Result<Vec<Shell>, [u32; 2]> {
    // Member 2i is triangle i as it is wound, and 2i + 1 is its reverse. A set is of those that agree.
    let mut windings = UnionFind::new(2 * triangles.len());
    for uses in Sides::of(triangles).iter() {
        let &[one, other] = uses else { return Err(uses[0].ends) };
        let turned = u32::from(one.ascends == other.ascends);
        (0..2).for_each(|way| windings.join(2 * one.face + way, 2 * other.face + (way ^ turned)));
    }
    let mut surfaces = BTreeMap::<_, Vec<_>>::new();
    for (&[a, b, c], face) in triangles.iter().zip(0..) {
        let set = windings.find(2 * face);
        surfaces.entry(set / 2).or_default().push(if set.is_multiple_of(2) {
            [a, b, c]
        } else {
            [a, c, b]
        });
    }
    Ok(surfaces.into_values().map(|faces| Shell::new(faces, at)).collect())
}

/// Gives each closed surface of an object so many `pascals` inside. An error is as from [`shells`].
pub(super) fn inflate<const D: usize>(
    object: &mut Object<D>,
    pascals: f64,
) -> Result<(), [u32; 2]> {
    let at = |particle: u32| object.part.particles[particle as usize].position.resized();
    for Shell { faces, .. } in shells(&object.part.triangles, &at)? {
        let facets = faces.iter().map(|face| std::array::from_fn(|k| face[k])).collect();
        object.vessels.push(Vessel { pascals, facets });
    }
    Ok(())
}

/// The same for a 2D object that is one hoop of links, whichever way round that is drawn.
pub(super) fn inflate_hoop<const D: usize>(object: &mut Object<D>, pascals: f64) {
    let part = &object.part;
    let at = |particle: u32| {
        (part.particles[particle as usize].position - part.particles[0].position).resized::<3>()
    };
    let turn: f64 = part.links.iter().map(|link| at(link.ends[0]).cross(at(link.ends[1]))[2]).sum();
    let first = usize::from(turn < 0.0);
    let facets = part.links.iter().map(|link| std::array::from_fn(|k| link.ends[(first + k) % 2]));
    object.vessels.push(Vessel { pascals, facets: facets.collect() });
}
