//! Mends a scene that starts slightly crossed: meshes are untangled, and pins may stay in the fixed bodies that they are drawn in.

use std::collections::BTreeMap;

use sinew_core::{Blueprint, Bounds, Object, Refusal, Vector, winding_number};

/// What is done to one object.
#[derive(Clone, Debug, Default)]
pub(crate) struct Repair {
    /// The move of each of its particles, or none at all.
    pub moves: Vec<Vector<3>>,
    /// The object that its pins lie in.
    pub host: Option<String>,
}

/// By the objects' indices.
pub(crate) type Repairs = BTreeMap<u32, Repair>;

impl Repair {
    pub fn warning(&self) -> Option<String> {
        let lengths = self.moves.iter().map(|it| it.length()).filter(|&it| it > 0.0);
        let (count, farthest) = (lengths.clone().count(), 1e3 * lengths.reduce(f64::max)?);
        let noun = if count == 1 { "vertex" } else { "vertices" };
        Some(format!(
            "it started crossed, and was untangled by moving {count} {noun}, the farthest by {farthest:.2} mm"
        ))
    }
}

/// The repairs for a blueprint that starts crossed, in which some objects are `pliable`. An error has a refusal for each crossing,
/// or none if nothing here could be mended.
pub(super) fn find<const D: usize>(
    mut blueprint: Blueprint<D>,
    pliable: &[bool],
) -> Result<Repairs, Vec<Refusal>> {
    let mut repairs = Repairs::new();
    for refusal in blueprint.crossings() {
        let &[a, b] = &refusal.objects[..] else { continue };
        for [guest, host] in [[a, b], [b, a]].map(|it| it.map(|index| index as usize)) {
            if D == 3 && is_pinned_in(&blueprint.objects[guest], &blueprint.objects[host]) {
                let host = Some(blueprint.objects[host].name.clone());
                blueprint.objects[guest].follows.clone_from(&host);
                repairs.entry(guest as u32).or_default().host = host;
            }
        }
    }
    if repairs.is_empty() && !pliable.contains(&true) {
        return Err(Vec::new());
    }
    for (object, moves) in blueprint.untangle(pliable)? {
        repairs.entry(object).or_default().moves = moves.into_iter().map(Vector::resized).collect();
    }
    if repairs.is_empty() { Err(Vec::new()) } else { Ok(repairs) }
}

/// Whether a sheet has a pin to the ground inside a `host` that never moves.
fn is_pinned_in<const D: usize>(sheet: &Object<D>, host: &Object<D>) -> bool {
    let is_still = |it: &Object<D>| {
        it.motion.is_none()
            && it.animation.is_none()
            && it.handles.is_empty()
            && it.follows.is_none()
    };
    let corners = &host.part.particles;
    let bounds = Bounds::around(corners.iter().map(|it| it.position));
    let is_inside = |point: Vector<D>| {
        let faces = host
            .part
            .triangles
            .iter()
            .map(|face| face.map(|i| corners[i as usize].position.resized()));
        bounds.contains(&Bounds::at(point)) && winding_number(faces, point.resized()).abs() > 0.5
    };
    !sheet.part.triangles.is_empty()
        && is_still(sheet)
        && is_still(host)
        && corners.iter().all(|it| it.pinned)
        && sheet.part.particles.iter().any(|it| it.pinned && is_inside(it.position))
}
