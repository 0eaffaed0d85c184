//! Two primitives that may touch, and the distances that the model sets between them.
//!
//! A primitive is a point, an edge or a triangle, and its nodes are particles or an obstacle. A sphere
//! is a point with a solid radius, so it needs no pair kinds of its own.

use crate::{Model, Placement, Shape, Vector};

/// The node of obstacle 0. Every particle's index is below it.
pub(crate) const FIRST_OBSTACLE: u32 = 1 << 31;

/// The floor between two things of no thickness, in metres: ten times the gate's margin.
pub(crate) const MIN_FLOOR: f64 = 1e-7;

/// Two primitives that have been torn apart rest this many floors from each other. They were joined, so at their whole thickness
/// they would spring apart.
pub(crate) const LIP_FLOORS: f64 = 2.5;

/// A point and an edge, two points, or a point and a plane; in 3D also two edges, or a point and a
/// triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair([u32; 4], bool);

impl Pair {
    #[inline]
    pub(crate) fn new([a, b]: [u32; 2], [c, d]: [u32; 2]) -> Self {
        Self([a, b, c, d], false)
    }

    #[inline]
    pub(crate) fn with_face(point: u32, [b, c, d]: [u32; 3]) -> Self {
        Self([point, b, c, d], true)
    }

    /// The first primitive's two nodes and then the second's, with a point repeated; or a point and
    /// three corners. A node is a particle's index; an obstacle's is past the end of every particle
    /// array.
    #[inline]
    pub fn slots(self) -> [u32; 4] {
        self.0
    }

    /// The same pair with other numbers for its nodes, if each has one.
    pub(crate) fn renumbered(self, number: impl Fn(u32) -> Option<u32>) -> Option<Self> {
        let [a, b, c, d] = self.0.map(number);
        Some(Self([a?, b?, c?, d?], self.1))
    }

    /// Whether it is a point and a triangle.
    #[inline]
    pub fn has_face(self) -> bool {
        self.1
    }

    /// The nodes of each primitive.
    #[inline]
    pub fn primitives(&self) -> [&[u32]; 2] {
        self.0.split_at(2 - usize::from(self.1)).into()
    }

    /// The particles among the nodes, with repeats.
    #[inline]
    pub fn particles(self) -> impl Iterator<Item = u32> {
        self.0.into_iter().filter(|&node| node < FIRST_OBSTACLE)
    }

    /// The weights of the four nodes that give the vector between the [places](crate::Closest::along)
    /// `along`, from the second primitive to the first.
    #[inline]
    pub fn weights(self, [s, t]: [f64; 2]) -> [f64; 4] {
        if self.1 { [1.0, s + t - 1.0, -s, -t] } else { [1.0 - s, s, t - 1.0, -t] }
    }

    /// Interpolates a value of the nodes at the place `along` on each primitive.
    #[inline(always)]
    pub fn at_places<const D: usize>(
        self,
        [s, t]: [f64; 2],
        value: impl Fn(u32) -> Vector<D>,
    ) -> [Vector<D>; 2] {
        let [a, b, c, d] = std::array::from_fn(|k| value(self.0[k]));
        if D == 3 && self.1 {
            [a, b + (c - b) * s + (d - b) * t]
        } else {
            [a.lerp(b, s), c.lerp(d, t)]
        }
    }

    /// The primitive that a slot belongs to: 0 or 1.
    pub(crate) fn side_of(self, slot: usize) -> usize {
        usize::from(slot >= self.primitives()[0].len())
    }

    #[inline]
    pub(crate) fn shares_a_node(self) -> bool {
        let [a, b, c, d] = self.0;
        a == c || a == d || if self.1 { a == b } else { b == c || b == d }
    }
}

/// The obstacle that a node stands for, if it is not a particle.
#[inline]
pub(crate) fn obstacle_of(node: u32) -> Option<usize> {
    node.checked_sub(FIRST_OBSTACLE).map(|index| index as usize)
}

impl<const D: usize> Model<D> {
    /// The distance at which a pair rests: the sum of the radii, unless they are the two lips of a tear.
    #[inline(always)]
    pub fn thickness(&self, pair: Pair) -> f64 {
        let whole = self.radius_of(pair.0[0]) + self.radius_of(pair.0[2]);
        if self.lineage.are_kin(pair) { whole.min(LIP_FLOORS * self.floor(pair)) } else { whole }
    }

    /// The distance that the gate never lets a pair close below.
    #[inline]
    pub fn floor(&self, pair: Pair) -> f64 {
        let [a, b, c, d] = std::array::from_fn(|k| self.core_of(pair.0[k]));
        let cores = if D == 3 && pair.1 { a + b.min(c).min(d) } else { a.min(b) + c.min(d) };
        cores.max(MIN_FLOOR)
    }

    /// How far apart a pair was drawn, unless a script starts some of it elsewhere.
    #[doc(hidden)]
    pub fn drawn_distance(&self, pair: Pair) -> Option<f64> {
        let is_moved = |node: u32| {
            let kinematic = self.mount(node).and_then(|index| self.kinematics.get(index as usize));
            let pose = kinematic.map(|kinematic| kinematic.script.pose_at(0.0));
            pose.is_some_and(|pose| pose.offset != Vector::ZERO || pose.angle != 0.0)
        };
        if pair.0.into_iter().any(is_moved) {
            return None;
        }
        // A pair that has a free particle has one obstacle at most.
        let obstacle = pair.0.into_iter().find_map(obstacle_of);
        let shape = obstacle.map(|index| self.obstacles[index].shape);
        let drawn = Placement { positions: &self.rest_positions, shapes: shape.as_slice() };
        Some(drawn.closest(Pair(pair.0.map(|node| node.min(FIRST_OBSTACLE)), pair.1)).distance)
    }

    /// The objects of a pair's two primitives.
    #[inline]
    pub fn objects(&self, pair: Pair) -> [u32; 2] {
        [self.object_of(pair.0[0]), self.object_of(pair.0[2])]
    }

    /// A pair's friction coefficient and restitution.
    #[inline(always)]
    pub fn friction_and_restitution(&self, pair: Pair) -> (f64, f64) {
        let [first, second] = self.objects(pair);
        let (a, b) = (&self.surfaces[first as usize], &self.surfaces[second as usize]);
        let friction =
            if a.friction == b.friction { a.friction } else { (a.friction * b.friction).sqrt() };
        (friction, a.restitution.max(b.restitution))
    }

    #[inline]
    pub(crate) fn object_of(&self, node: u32) -> u32 {
        match self.object.get(node as usize) {
            Some(&object) => object,
            None => self.obstacles[(node - FIRST_OBSTACLE) as usize].object,
        }
    }

    #[inline]
    pub(crate) fn radius_of(&self, node: u32) -> f64 {
        match self.radius.get(node as usize) {
            Some(&radius) => radius,
            None => self.surfaces[self.object_of(node) as usize].radius,
        }
    }

    #[inline]
    pub(crate) fn core_of(&self, node: u32) -> f64 {
        self.core.get(node as usize).copied().unwrap_or(0.0)
    }

    pub(crate) fn has_node(&self, node: u32) -> bool {
        obstacle_of(node)
            .map_or((node as usize) < self.particle_count(), |it| it < self.obstacles.len())
    }

    pub(crate) fn is_plane(&self, node: u32) -> bool {
        obstacle_of(node)
            .is_some_and(|index| matches!(self.obstacles[index].shape, Shape::Plane { .. }))
    }

    /// The kinematic body that a node is fixed to, which is `NONE` for the ground. A free particle has none.
    #[inline]
    pub(crate) fn mount(&self, node: u32) -> Option<u32> {
        match obstacle_of(node) {
            Some(index) => Some(self.obstacles[index].kinematic),
            None => self.pinned[node as usize].then(|| self.kinematic[node as usize]),
        }
    }

    /// Whether the gate watches a pair: it shares no node, and is neither [inert](Self::are_inert) nor exempt.
    #[inline]
    pub(crate) fn is_guarded(&self, pair: Pair) -> bool {
        !pair.shares_a_node() && !self.are_inert(&pair.0) && !self.is_exempt(pair)
    }

    /// Each obstacle's node.
    pub(crate) fn obstacle_nodes(&self) -> impl Iterator<Item = u32> + Clone + use<D> {
        FIRST_OBSTACLE..FIRST_OBSTACLE + self.obstacles.len() as u32
    }
}
