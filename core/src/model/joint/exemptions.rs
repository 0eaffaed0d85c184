//! The pairs that joints take from the gate and from contact.
//!
//! | Joint | Exempt |
//! |---|---|
//! | A hinge, pivot, slider or weld between two rigid bodies | All of one from all of the other |
//! | An attachment, or pins that follow `b` | What has an attached particle, from what has a node of `b` that was *near* |
//!
//! A node is near if a point, edge or face with it touched one with that particle when the joint began.
//! An object that does not collide with itself is a linkage, and is exempt from itself.

use super::{Joint, JointKind};
use crate::collision::geometry::{Tree, piercing, segment_segment};
use crate::collision::primitive::Primitive;
use crate::{Model, Pair, Placement, TOUCH};

/// Each list has both orders of each pair, and is sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Exemptions {
    /// Objects that pass through each other.
    pub objects: Vec<[u32; 2]>,
    /// Nodes whose points, edges and faces pass through each other's.
    pub nodes: Vec<[u32; 2]>,
    /// Objects of which one may be inside the other.
    pub joined: Vec<[u32; 2]>,
}

impl Exemptions {
    /// Whether an object passes through itself.
    pub fn is_linkage(&self, object: u32) -> bool {
        self.objects.binary_search(&[object; 2]).is_ok()
    }

    /// The nodes that one is exempt from.
    pub fn of_node(&self, node: u32) -> impl Iterator<Item = u32> {
        let later = &self.nodes[self.nodes.partition_point(|it| it[0] < node)..];
        later.iter().take_while(move |it| it[0] == node).map(|it| it[1])
    }

    /// The same with other numbers, which keep their order. What has none is left out.
    pub fn renumbered(
        &self,
        object: impl Fn(u32) -> Option<u32>,
        node: impl Fn(u32) -> Option<u32>,
    ) -> Self {
        let each = |list: &[[u32; 2]], number: &dyn Fn(u32) -> Option<u32>| {
            list.iter().filter_map(|&[a, b]| Some([number(a)?, number(b)?])).collect()
        };
        Self {
            objects: each(&self.objects, &object),
            nodes: each(&self.nodes, &node),
            joined: Vec::new(),
        }
    }
}

impl<const D: usize> Model<D> {
    /// Lists what its joints exempt.
    pub(crate) fn list_exemptions(&mut self) {
        let mut all = Exemptions::default();
        let linkages = (0..).zip(&self.extents).filter(|(_, extent)| !extent.self_collides);
        all.objects.extend(linkages.map(|(object, _)| [object; 2]));
        for bond in self.joints.iter().filter(|bond| bond.is_exempting) {
            let (joint, objects) = (&bond.joint, bond.joint.b.map(|b| [bond.joint.a, b]));
            all.joined.extend(objects);
            all.objects
                .extend(objects.filter(|it| joint.is_mount() && self.rigid_of(it[1]).is_some()));
            all.nodes.extend(&bond.near);
        }
        for following in &self.followings {
            all.joined.push(following.objects);
            all.nodes.extend(&following.near);
        }
        for list in [&mut all.objects, &mut all.nodes, &mut all.joined] {
            *list = list.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
            list.sort_unstable();
            list.dedup();
        }
        self.exemptions = all;
    }

    /// Whether a pair is all of one rigid body, or a joint exempts it.
    #[inline]
    pub(crate) fn is_exempt(&self, pair: Pair) -> bool {
        !(self.rigids.is_empty()
            && self.exemptions.nodes.is_empty()
            && self.exemptions.objects.is_empty())
            && self.are_exempt(pair.primitives())
    }

    /// The same for the nodes of any two primitives.
    pub(crate) fn are_exempt(&self, [first, second]: [&[u32]; 2]) -> bool {
        let objects @ [a, b] = [first[0], second[0]].map(|node| self.object_of(node));
        (a == b && self.rigid_at(first[0]).is_some())
            || self.exemptions.objects.binary_search(&objects).is_ok()
            || first
                .iter()
                .any(|&node| self.exemptions.of_node(node).any(|it| second.contains(&it)))
    }

    /// Each particle of an attachment with each node that is near it, with everything `at` these places.
    pub(crate) fn near_nodes(&self, at: Placement<'_, D>, joint: &Joint<D>) -> Vec<[u32; 2]> {
        let (JointKind::Attach { particles, .. }, Some(b)) = (&joint.kind, joint.b) else {
            return Vec::new();
        };
        let first = self.extents[joint.a as usize].particles.start;
        self.nodes_near(at, particles.iter().map(|index| first + index).collect(), [joint.a, b])
    }

    /// The same for some `particles` of an object `a`, and an object `b`.
    pub(crate) fn nodes_near(
        &self,
        at: Placement<'_, D>,
        mut particles: Vec<u32>,
        [a, b]: [u32; 2],
    ) -> Vec<[u32; 2]> {
        particles.sort_unstable();
        let (planes, others): (Vec<_>, Vec<_>) =
            self.primitives_of(b).into_iter().partition(|it| it.is_plane(self));
        let tree = Tree::new(&Vec::from_iter(others.iter().map(|it| it.reach(self, at))));
        let mut near = Vec::new();
        for own in self.primitives_of(a) {
            let attached = own.nodes(self).iter().filter(|it| particles.binary_search(it).is_ok());
            for &particle in attached {
                let found = tree.overlapping(own.reach(self, at)).map(|it| &others[it as usize]);
                for other in found.chain(&planes) {
                    let nodes = other.nodes(self);
                    if !own.nodes(self).iter().any(|it| nodes.contains(it))
                        && self.touches(at, [own, *other])
                    {
                        near.extend(nodes.iter().map(|&node| [particle, node]));
                    }
                }
            }
        }
        near.sort_unstable();
        near.dedup();
        near
    }

    /// Whether two primitives touch or cross. Faces meet only by their sides and corners.
    fn touches(&self, at: Placement<'_, D>, both @ [own, other]: [Primitive; 2]) -> bool {
        let range = TOUCH * (own.radius(self) + other.radius(self)) + crate::limits::MIN_LENGTH;
        let ends = |nodes: &[u32]| [nodes[0], nodes[nodes.len() - 1]].map(|node| at.at(node));
        match both.each_ref().map(|it| it.nodes(self)) {
            [&[point], _] => other.closest_to(self, at, at.at(point)).distance < range,
            [_, &[point]] => {
                !other.is_plane(self)
                    && own.closest_to(self, at, at.at(point)).distance - at.solid(point) < range
            }
            [[_, _, _], [_, _, _]] => false,
            [edge, &[a, b, c]] | [&[a, b, c], edge] => {
                piercing(ends(edge), [a, b, c].map(|it| at.at(it)), range).is_some()
            }
            [first, second] => segment_segment(ends(first), ends(second)).distance < range,
        }
    }
}
