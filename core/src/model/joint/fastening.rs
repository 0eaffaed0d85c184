//! Makes a joint's couplings from where its two sides are when it begins.

use std::array::from_fn;

use super::{Carrier, FRAME, Joint, JointKind, JointLine, JointPhase};
use crate::collision::geometry::{Bounds, Tree, nearest_on_segment, point_triangle};
use crate::elements::{Coupling, CouplingLaw};
use crate::limits::MIN_LENGTH;
use crate::model::frame::Frame;
use crate::{Element, Model, Rotation, State, Vector};

/// An offset of under this share of a particle's radius is none.
const SLIGHT: f64 = 0.01;

/// A frame, where it now is.
#[derive(Clone, Copy)]
struct Posed<const D: usize> {
    frame: Frame<D>,
    origin: Vector<D>,
    nodes: [Vector<D>; 4],
    rotation: Rotation,
    /// The side of its joint.
    side: usize,
}

/// A point or a vector, as weights on the four nodes of one side.
#[derive(Clone, Copy)]
struct Blend {
    nodes: [u32; 4],
    weights: [f64; 4],
    side: usize,
}

impl Blend {
    fn of(side: usize, particles: &[u32], weights: &[f64]) -> Self {
        let nodes = from_fn(|k| particles.get(k).copied().unwrap_or(particles[0]));
        Self { nodes, weights: from_fn(|k| weights.get(k).copied().unwrap_or(0.0)), side }
    }

    fn negated(self) -> Self {
        Self { weights: self.weights.map(|it| -it), ..self }
    }
}

impl<const D: usize> Posed<D> {
    /// Where a vector that was drawn on it now points.
    fn turned(&self, drawn: Vector<D>) -> Vector<D> {
        self.rotation.apply(drawn.resized()).resized()
    }

    /// Where a point that was drawn on it now is.
    fn carried(&self, drawn: Vector<D>) -> Vector<D> {
        self.origin + self.turned(drawn - self.frame.origin)
    }

    fn blend(&self, weights: [f64; 4]) -> Blend {
        let nodes = from_fn(|k| FRAME + (4 * self.side + k % (D + 1)) as u32);
        Blend { nodes, weights, side: self.side }
    }

    /// The vector of it that now points this way.
    fn vector(&self, now: Vector<D>) -> Blend {
        self.blend(self.frame.direction_weights(self.rotation.undo(now.resized()).resized()))
    }

    /// The point of it that is now here.
    fn point(&self, now: Vector<D>) -> Blend {
        let arm = self.rotation.undo((now - self.origin).resized()).resized();
        self.blend(self.frame.point_weights(self.frame.origin + arm))
    }
}

/// A coupling with these vectors, each a sum of blends. Both sides must be among them.
fn coupling(law: CouplingLaw, rest: f64, vectors: &[&[Blend]]) -> Coupling {
    let mut coupling = Coupling { law, rest, ..Coupling::default() };
    for (weights, blends) in coupling.weights.iter_mut().zip(vectors) {
        for blend in *blends {
            coupling.nodes[4 * blend.side..][..4].copy_from_slice(&blend.nodes);
            weights[4 * blend.side..][..4].copy_from_slice(&blend.weights);
        }
    }
    coupling
}

/// The coupling of the vector from a point on `b` to one on `a`.
fn between(law: CouplingLaw, rest: f64, [a, b]: [Blend; 2]) -> Coupling {
    coupling(law, rest, &[&[a, b.negated()]])
}

impl<const D: usize> Model<D> {
    fn posed(&self, state: &State<D>, joint: &Joint<D>, side: usize) -> Option<Posed<D>> {
        let frame = self.frame_of(joint, side)?;
        let nodes: [Vector<D>; 4] = match self.carrier([Some(joint.a), joint.b][side])? {
            Carrier::Rigid(index) => state.frame_nodes(index)[0],
            Carrier::Mount(mount) => {
                frame.arms.map(|arm| state.carry(self, mount, frame.origin + arm))
            }
        };
        Some(Posed {
            frame,
            origin: frame.blend(frame.origin, &nodes),
            nodes,
            rotation: frame.rotation(&nodes),
            side,
        })
    }

    /// Where the joints that hold are in a `state`, in order: one line for each attached particle or stitch, and one for any other joint.
    pub fn joint_lines(&self, state: &State<D>) -> Vec<JointLine<D>> {
        let mut lines = Vec::new();
        for (bond, joint) in
            self.joints.iter().zip(0..).filter(|it| it.0.phase == JointPhase::Holding)
        {
            let sides = [0, 1].map(|side| self.posed(state, &bond.joint, side));
            let at = |node: u32| match node.checked_sub(FRAME) {
                Some(place) => sides[place as usize / 4].map(|it| it.nodes[place as usize % 4]),
                None => (!self.is_removed(node)).then(|| state.positions[node as usize]),
            };
            let is_gone = |object: u32| {
                self.rigid_of(object).is_some_and(|it| self.is_removed(it.particles.start))
            };
            let stitches = self.sewn(&bond.joint).filter_map(|[a, b]| Some([at(a)?, at(b)?]));
            lines.extend(stitches.map(|ends| JointLine { joint, ends }));
            let count =
                if matches!(bond.joint.kind, JointKind::Attach { .. }) { usize::MAX } else { 1 };
            for it in bond
                .couplings
                .iter()
                .take(count)
                .filter(|_| !bond.joint.b.into_iter().chain([bond.joint.a]).any(is_gone))
            {
                let end = |side: usize| {
                    let mut each =
                        (4 * side..4 * side + 4).map(|k| Some(at(it.nodes[k])? * it.weights[0][k]));
                    each.try_fold(Vector::ZERO, |sum, term| Some(sum + term?))
                };
                lines.extend(end(0).zip(end(1)).map(|(a, b)| JointLine { joint, ends: [a, -b] }));
            }
        }
        lines
    }

    /// Keeps each attachment to one of these edges or `faces` at its place, now that a `copy` has taken them from its `parent`.
    pub(crate) fn refasten(&mut self, [parent, copy]: [u32; 2], faces: &[Vec<u32>]) {
        let (at, object) = (&self.rest_positions, self.object[parent as usize]);
        let moved = |mut it: Coupling| {
            let own = &it.nodes[4..];
            let is_it = |face: &&Vec<u32>| {
                own.iter().all(|i| face.contains(i)) && face.iter().all(|i| own.contains(i))
            };
            let others = faces.iter().find(is_it)?.iter().copied().filter(|&i| i != parent);
            let nodes = Vec::from_iter([copy].into_iter().chain(others));
            let places = Vec::from_iter(nodes.iter().map(|&i| at[i as usize]));
            let shares = foot(at[parent as usize], &places);
            it.nodes[4..].iter_mut().filter(|i| **i == parent).for_each(|i| *i = copy);
            let slot = |node: u32| (4..8).find(|&k| it.nodes[k] == node).unwrap_or(4);
            for weights in &mut it.weights {
                let whole = std::mem::take(&mut weights[slot(copy)]);
                nodes.iter().zip(shares).for_each(|(&i, share)| weights[slot(i)] += whole * share);
            }
            Some(it)
        };
        for bond in self.joints.iter_mut().filter(|bond| bond.joint.b == Some(object)) {
            bond.couplings.iter_mut().for_each(|it| *it = moved(*it).unwrap_or(*it));
        }
        if let Some(table) = self.elements.last_mut().filter(|table| table.holds::<Coupling>()) {
            for index in 0..table.count() {
                if let Some(it) = table.get(index as u32).and_then(moved) {
                    table.rows.set(index, it.nodes(), it.columns());
                }
            }
        }
    }

    /// Those of a `joint` that begins in this `state`.
    pub(crate) fn fasten(&self, state: &State<D>, joint: &Joint<D>) -> Vec<Coupling> {
        let sides = [0, 1].map(|side| self.posed(state, joint, side));
        match (&joint.kind, sides) {
            (JointKind::Attach { particles, .. }, [_, b]) => {
                let first = self.extents[joint.a as usize].particles.start;
                let particles = Vec::from_iter(particles.iter().map(|index| first + index));
                let to_frame = |b: Posed<D>| {
                    let ends = |&i: &u32| {
                        [Blend::of(0, &[i], &[1.0]), b.point(state.positions[i as usize])]
                    };
                    particles.iter().map(|i| between(CouplingLaw::Point, 0.0, ends(i))).collect()
                };
                b.map_or_else(|| self.attach_to_soft(state, joint, &particles), to_frame)
            }
            (JointKind::Spring { points, .. }, _) => {
                let [(a, from), (b, to)] = [0, 1].map(|side| match sides[side] {
                    Some(it) => (it.point(it.carried(points[side])), it.carried(points[side])),
                    None => {
                        let object = joint.b.filter(|_| side == 1).unwrap_or(joint.a);
                        let gap =
                            |&i: &u32| (self.rest_positions[i as usize] - points[side]).length();
                        let own = self.extents[object as usize].particles.clone();
                        let nearest = own.min_by(|i, j| gap(i).total_cmp(&gap(j))).unwrap_or(0);
                        (Blend::of(side, &[nearest], &[1.0]), state.positions[nearest as usize])
                    }
                });
                let length = Some((from - to).length()).filter(|&it| it >= MIN_LENGTH);
                vec![between(CouplingLaw::Distance, length.unwrap_or(0.0), [a, b])]
            }
            (kind, [Some(a), Some(b)]) if joint.is_mount() => {
                let centre = self.rigid_of(joint.a).map_or(Vector::ZERO, |body| body.shape.centre);
                mount(kind, centre, a, b)
            }
            _ => Vec::new(),
        }
    }

    /// Ties each particle to the nearest face, edge or loose particle of a soft `b`. On its own object, that is the nearest
    /// which has none of them.
    fn attach_to_soft(
        &self,
        state: &State<D>,
        joint: &Joint<D>,
        particles: &[u32],
    ) -> Vec<Coupling> {
        let (at, mut own) = (state.placement(), particles.to_vec());
        own.sort_unstable();
        let mut places = self.primitives_of(joint.b.unwrap_or(joint.a));
        places.retain(|it| it.nodes(self).iter().all(|node| own.binary_search(node).is_err()));
        // Of those that are as near, one with more nodes has more of a frame to carry the offset.
        places.sort_by_key(|it| std::cmp::Reverse(it.nodes(self).len()));
        let tree = Tree::new(&Vec::from_iter(places.iter().map(|it| it.bounds(self, at))));
        let tie = |&particle: &u32| {
            let (point, slight) =
                (at.at(particle), SLIGHT * self.radius[particle as usize] + MIN_LENGTH);
            let distance = |index: u32| places[index as usize].closest_to(self, at, point).distance;
            let least = std::cell::Cell::new(f64::INFINITY);
            let within =
                |it: &Bounds<D>| it.gap_squared(&Bounds::at(point)).sqrt() <= least.get() + slight;
            let near = tree.search(within).inspect(|&it| least.set(least.get().min(distance(it))));
            let nearest = Vec::from_iter(near)
                .into_iter()
                .filter(|&it| distance(it) <= least.get() + slight)
                .min();
            let nodes = nearest.map_or(&[][..], |it| places[it as usize].nodes(self));
            tie_to(particle, nodes, &|node| at.at(node), slight)
        };
        particles.iter().map(tie).collect()
    }
}

/// The weights of two or three `corners` that give the place on their line or plane which is nearest to a `point`.
fn foot<const D: usize>(point: Vector<D>, corners: &[Vector<D>]) -> [f64; 3] {
    let (u, arm) = (corners[1] - corners[0], point - corners[0]);
    let (exact, nearest) = match *corners {
        [a, b, c] => {
            let normal = u.cross(c - a);
            let areas = [arm.cross(c - a), u.cross(arm)];
            let exact = areas.map(|it| it.dot(normal) / normal.length_squared());
            (exact, point_triangle(point, [a, b, c]).along)
        }
        _ => {
            let nearest = nearest_on_segment(point, [corners[0], corners[1]]).0;
            ([arm.dot(u) / u.length_squared(), 0.0], [nearest, 0.0])
        }
    };
    let [s, t] = if (exact[0] + exact[1]).is_finite() { exact } else { nearest };
    [1.0 - s - t, s, t]
}

/// Ties a particle to the line or plane through some `nodes`, at the offset that it has.
fn tie_to<const D: usize>(
    particle: u32,
    nodes: &[u32],
    at: &dyn Fn(u32) -> Vector<D>,
    slight: f64,
) -> Coupling {
    let (own, point) = (Blend::of(0, &[particle], &[1.0]), at(particle));
    let real = |offset: f64| if offset.abs() > slight { offset } else { 0.0 };
    match *nodes {
        [a, b, c] => {
            let (normal, arm) = ((at(b) - at(a)).cross(at(c) - at(a)), point - at(a));
            let foot = Blend::of(1, nodes, &foot(point, &[a, b, c].map(at)));
            between(CouplingLaw::Point, real(arm.dot(normal.direction())), [own, foot])
        }
        [a, b] => {
            let (edge, arm) = (at(b) - at(a), point - at(a));
            let t = foot(point, &[a, b].map(at))[1];
            let (foot, offset) = (Blend::of(1, nodes, &[1.0 - t, t]), arm - edge * t);
            if D == 2 || real(offset.length()) == 0.0 {
                let height = real(offset.dot(edge.perpendicular().direction()));
                return between(CouplingLaw::Point, height, [own, foot]);
            }
            let along = Blend::of(1, nodes, &[-1.0, 1.0]);
            coupling(CouplingLaw::Ring, offset.length(), &[&[own, foot.negated()], &[along]])
        }
        // With nothing left to be tied to, it is tied to itself.
        _ => {
            let other = nodes.first().copied().unwrap_or(particle);
            let ends = [own, Blend::of(1, &[other], &[1.0])];
            between(CouplingLaw::Distance, real((point - at(other)).length()), ends)
        }
    }
}

/// Those of a hinge, a pivot, a slider or a weld, where `a` was drawn about this `centre`.
fn mount<const D: usize>(
    kind: &JointKind<D>,
    centre: Vector<D>,
    a: Posed<D>,
    b: Posed<D>,
) -> Vec<Coupling> {
    let (point, axis) = match *kind {
        JointKind::Hinge { point, axis } if D == 3 => (point, axis),
        JointKind::Hinge { point, .. } | JointKind::Pivot { point } => (point, Vector::axis(0)),
        JointKind::Slider { axis } => (centre, axis),
        _ => (centre, Vector::axis(0)),
    };
    let (place, basis) = (a.carried(point), a.turned(axis.direction()).basis());
    let (gap, of_a, of_b) = (
        [a.point(place), b.point(place).negated()],
        basis.map(|it| a.vector(it)),
        basis.map(|it| b.vector(it)),
    );
    // The last two of the basis are square to the axis of a hinge in either dimension.
    let across = [&of_b[D - 2..D - 1], &of_b[D - 1..]];
    let pinned = coupling(CouplingLaw::Point, 0.0, &[&gap]);
    let aligned =
        (D == 3).then(|| coupling(CouplingLaw::Aligned, 0.0, &[&of_a[..1], across[0], across[1]]));
    let untwisted = coupling(CouplingLaw::Square, 0.0, &[&of_a[D - 2..D - 1], across[1]]);
    let rows = match kind {
        JointKind::Hinge { .. } => {
            let turn =
                coupling(CouplingLaw::Turn, 0.0, &[&of_a[D - 2..D - 1], across[0], across[1]]);
            [Some(pinned), aligned, Some(turn), None]
        }
        JointKind::Pivot { .. } => [Some(pinned), None, None, None],
        JointKind::Slider { .. } => {
            let on_line = match D {
                2 => coupling(CouplingLaw::Square, 0.0, &[&gap, across[1]]),
                _ => coupling(CouplingLaw::Aligned, 0.0, &[&gap, across[0], across[1]]),
            };
            let travel = coupling(CouplingLaw::Travel, 0.0, &[&gap, &of_b[..1]]);
            [Some(on_line), aligned, Some(untwisted), Some(travel)]
        }
        _ => [Some(pinned), aligned, Some(untwisted), None],
    };
    rows.into_iter().flatten().collect()
}
