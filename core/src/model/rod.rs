//! Elastic rods: rows of bends that twist, or are curved at rest.
//!
//! Twist runs out at a free end of a rod that is straight at rest. So such a rod is solved only while it is a ring or has two clamps,
//! and is otherwise left to its bends. A filled model has just the rods that are solved, and their bends are limp there.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::NONE;
use super::frame::Frame;
use super::subset::{Subset, place_in};
use super::validate::{Verdict, is_amount, require};
use crate::{Bend, Director, Item, JointKind, Model, RodEdge, RodJoint, Vector};

/// What makes an object's strands more than their links and bends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RodMaterial {
    /// The stiffness in twisting, GJ, in N·m². It is for 3D.
    pub twist: f64,
    /// Whether stages that have no twist may leave it out. Otherwise they refuse a strand that holds one.
    pub is_twist_optional: bool,
    /// Whether they are at rest as drawn, and not when straight.
    pub is_curved: bool,
    /// The radians that one end of a ring was turned by before the two were joined, as a right-handed screw.
    pub twist_angle: f64,
}

impl RodMaterial {
    pub(super) fn check(&self) -> Verdict {
        require!(
            is_amount(self.twist) && self.twist_angle.is_finite(),
            "its stiffness in twisting must be finite and not negative, and its twist finite"
        );
        Ok(())
    }
}

/// What decides how an edge turns about itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clamp {
    /// The moments on it.
    Free,
    /// It does not turn.
    Fixed,
    /// It turns with these particles, which may repeat.
    Carried([u32; 4]),
}

impl Clamp {
    /// The two of its particles whose line lies farthest across a `tangent`, if any does.
    pub fn lever<const D: usize>(self, tangent: Vector<3>, at: &[Vector<D>]) -> Option<[u32; 2]> {
        let Self::Carried(nodes) = self else { return None };
        let reach =
            |[a, b]: [u32; 2]| (at[b as usize] - at[a as usize]).resized().across(tangent).length();
        let lines = (1..4).flat_map(|j| (0..j).map(move |i| [nodes[i], nodes[j]]));
        lines.max_by(|&a, &b| reach(a).total_cmp(&reach(b))).filter(|&it| reach(it) > 1e-9)
    }
}

/// A link of a rod.
#[derive(Clone, Copy, Debug)]
pub struct RodLink {
    pub link: u32,
    /// In order along the rod.
    pub ends: [u32; 2],
    pub clamp: Clamp,
    /// About itself, in kg·m².
    pub inertia: f64,
    /// Its director as drawn.
    drawn: Vector<3>,
}

impl RodLink {
    /// From its first end to its second.
    #[inline]
    pub fn between<const D: usize>(&self, at: impl Fn(usize) -> Vector<D>) -> Vector<3> {
        (at(self.ends[1] as usize) - at(self.ends[0] as usize)).resized()
    }

    /// The angle that it turns by, from being this `edge` with everything at the `start` to everything being at the `end`, unless it is free.
    pub fn clamped_turn<const D: usize>(
        &self,
        edge: &RodEdge,
        start: &[Vector<D>],
        end: impl Fn(usize) -> Vector<D>,
    ) -> Option<f64> {
        let turn = |[a, b]: [usize; 2]| {
            let levers = [start[b] - start[a], end(b) - end(a)];
            edge.turn_with(self.between(&end), levers.map(Vector::resized))
        };
        let lever = self.clamp.lever(edge.span.direction, start);
        (self.clamp != Clamp::Free).then(|| lever.map_or(0.0, |it| turn(it.map(|i| i as usize))))
    }
}

/// A row of links, with a joint after each but the last. A ring has one after that too.
#[derive(Clone, Debug, Default)]
pub struct Rod {
    pub links: Vec<RodLink>,
    pub joints: Vec<RodJoint>,
    /// The bend at each joint.
    bends: Vec<u32>,
    material: RodMaterial,
    /// Whether it is open, and its links have no limits and meet no others.
    pub is_plain: bool,
}

impl Rod {
    fn is_ring(&self) -> bool {
        self.joints.len() == self.links.len()
    }

    /// Whether its bends will do, for stages that have no twist.
    pub(crate) fn is_optional(&self) -> bool {
        self.material.is_twist_optional
            && !self.material.is_curved
            && self.material.twist_angle == 0.0
    }

    /// Whether it must be solved, with so many `clamps`.
    fn acts(&self, clamps: usize) -> bool {
        !self.joints.is_empty() && (self.material.is_curved || self.is_ring() || clamps > 1)
    }

    /// The places among its links of those on either side of a joint.
    #[inline]
    pub fn sides(&self, joint: usize) -> [usize; 2] {
        [joint, if joint + 1 == self.links.len() { 0 } else { joint + 1 }]
    }

    /// Its edges `at` these places, with the `directors` of all the model's links.
    pub fn edges<const D: usize>(
        &self,
        at: &[Vector<D>],
        directors: &[Director],
    ) -> impl Iterator<Item = RodEdge> {
        let edge = |it: &RodLink| {
            RodEdge::new(it.between(|i| at[i]), directors[it.link as usize].direction)
        };
        self.links.iter().map(edge)
    }

    /// The joules of its bending, twisting and spinning there.
    pub(crate) fn energy<const D: usize>(&self, at: &[Vector<D>], directors: &[Director]) -> f64 {
        let edges = Vec::from_iter(self.edges(at, directors));
        let own = |k: usize| &directors[self.links[k].link as usize];
        let joints = self.joints.iter().enumerate().map(|(k, joint)| {
            joint.energy(joint.measure(self.sides(k).map(|it| &edges[it]), own(k).twist).values)
        });
        let spins = self
            .links
            .iter()
            .enumerate()
            .map(|(k, it)| 0.5 * it.inertia * own(k).spin * own(k).spin);
        joints.chain(spins).sum()
    }

    /// Its edges `at` these places, with no twist from the first to the last (Bishop 1975).
    fn untwisted<const D: usize>(&self, at: &[Vector<D>]) -> Vec<RodEdge> {
        let mut last = RodEdge::new(self.links[0].between(|i| at[i]), Vector::axis(2));
        let next = |link: &RodLink| {
            let between = link.between(|i| at[i]);
            last = RodEdge::new(between, last.carried(between, 0.0).director);
            last
        };
        self.links.iter().map(next).collect()
    }

    /// The directors of its links when it comes to be solved `at` these places.
    pub(crate) fn first_directors<const D: usize>(
        &self,
        model: &Model<D>,
        at: &[Vector<D>],
        is_start: bool,
    ) -> Vec<Director> {
        let mut edges = self.untwisted(at);
        if is_start && self.acts(0) {
            for (edge, link) in edges.iter_mut().zip(&self.links) {
                let drawn = RodEdge::new(link.between(|i| model.rest_positions[i]), link.drawn);
                *edge = drawn.carried(link.between(|i| at[i]), 0.0);
            }
        }
        let shares = self.shares(model).into_iter().chain([0.0]);
        let director = |(edge, share): (RodEdge, f64)| Director {
            direction: edge.director,
            twist: if self.is_ring() { share * self.material.twist_angle } else { 0.0 },
            ..Director::default()
        };
        edges.into_iter().zip(shares).map(director).collect()
    }

    /// The metres of it that each joint stands for.
    fn lengths<const D: usize>(&self, model: &Model<D>) -> Vec<f64> {
        let half = |k: usize| 0.5 * model.links[self.links[k].link as usize].rest;
        (0..self.bends.len()).map(|k| self.sides(k).into_iter().map(half).sum()).collect()
    }

    /// The same as shares of their sum.
    fn shares<const D: usize>(&self, model: &Model<D>) -> Vec<f64> {
        let lengths = self.lengths(model);
        let total: f64 = lengths.iter().sum();
        lengths.into_iter().map(|it| it / total).collect()
    }

    /// Gives one that has only its links and bends its joints, and its directors as drawn.
    fn shape<const D: usize>(&mut self, model: &Model<D>) {
        let (edges, material) = (self.untwisted(&model.rest_positions), self.material);
        for (k, length) in self.lengths(model).into_iter().enumerate() {
            let Bend { stiffness, damping, .. } = model.bends[self.bends[k] as usize];
            let (mut joint, sides) = (RodJoint::default(), self.sides(k).map(|it| &edges[it]));
            if k + 1 == edges.len() {
                joint.offset = -joint.measure(sides, 0.0).values[2];
            }
            if material.is_curved {
                let [first, second, _] = joint.measure(sides, 0.0).values;
                joint.rest = [first, second, 0.0];
            }
            joint.stiffness = [stiffness, stiffness, material.twist / length];
            joint.relaxation = if stiffness > 0.0 { damping / stiffness } else { 0.0 };
            self.joints.push(joint);
        }
        let whole = if self.is_ring() && D == 3 { material.twist_angle } else { 0.0 };
        let (mut angle, shares) = (0.0, self.shares(model).into_iter().chain([0.0]));
        for ((link, edge), share) in self.links.iter_mut().zip(&edges).zip(shares) {
            link.drawn = edge.carried(edge.span.direction, angle).director;
            angle += whole * share;
        }
        self.joints.last_mut().into_iter().for_each(|it| it.offset += whole);
    }

    /// The runs of it that its live bends join, with the rows that tears have made in place of its own.
    fn pieces<const D: usize>(mut self, model: &Model<D>) -> Vec<Self> {
        self.bends.iter_mut().for_each(|it| *it = model.lineage.latest(Item::Bend(*it)));
        for it in &mut self.links {
            let is_reversed = model.links[it.link as usize].ends[0] != it.ends[0];
            it.link = model.lineage.latest(Item::Link(it.link));
            it.ends = model.links[it.link as usize].ends;
            it.ends.rotate_left(is_reversed.into());
        }
        let is_live = |&k: &usize| self.bends.get(k).is_some_and(|&it| model.bends.is_live(it));
        let count = self.links.len();
        let Some(gap) = (0..count).rfind(|k| !is_live(k)) else { return vec![self] };
        let order = Vec::from_iter((1..=count).map(|k| (gap + k) % count));
        let piece = |run: &[usize]| {
            let joints = &run[..run.len() - 1];
            Self {
                links: run.iter().map(|&k| self.links[k]).collect(),
                joints: joints.iter().map(|&k| self.joints[k]).collect(),
                bends: joints.iter().map(|&k| self.bends[k]).collect(),
                ..self
            }
        };
        order.split_inclusive(|k| !is_live(k)).map(piece).collect()
    }
}

/// What a particle is fastened to: an object, or with `NONE` the ground, and the clamp that two such make.
pub(super) type Holders = BTreeMap<u32, (u32, Clamp)>;

impl<const D: usize> Model<D> {
    /// Makes rods of the `bends` of the object that was added last.
    pub(super) fn add_rods(&mut self, material: RodMaterial, bends: Range<usize>) {
        let material = RodMaterial { twist: if D == 3 { material.twist } else { 0.0 }, ..material };
        let Some(extent) =
            self.extents.last().filter(|_| material.is_curved || material.twist > 0.0)
        else {
            return;
        };
        let unordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let links = BTreeMap::from_iter(
            extent.links.clone().map(|it| (unordered(self.links[it as usize].ends), it)),
        );
        // Each way into a bend, with the bend and the particle beyond it.
        let mut onward = BTreeMap::new();
        for index in bends {
            let [a, b, c] = self.bends[index].particles;
            onward.extend([([a, b], (index as u32, c)), ([c, b], (index as u32, a))]);
        }
        // Walks start at the ends, and then in the rings that are left.
        let (from_ends, in_rings): (Vec<_>, Vec<_>) =
            onward.keys().copied().partition(|&[a, b]| !onward.contains_key(&[b, a]));
        let mut taken = BTreeSet::new();
        for first in from_ends.into_iter().chain(in_rings) {
            let (mut rod, mut ends) = (Rod { material, ..Rod::default() }, first);
            while let Some(&link) = links.get(&unordered(ends)).filter(|&&it| taken.insert(it)) {
                let [mass, radius] = [&self.mass, &self.radius]
                    .map(|it| it[ends[0] as usize].max(it[ends[1] as usize]));
                let (clamp, inertia) = (Clamp::Free, 0.5 * mass * radius * radius);
                rod.links.push(RodLink { link, ends, clamp, inertia, drawn: Vector::ZERO });
                let Some(&(bend, next)) = onward.get(&ends) else { break };
                rod.bends.push(bend);
                ends = [ends[1], next];
            }
            rod.bends.truncate(rod.links.len().saturating_sub((ends != first).into()));
            if !rod.bends.is_empty() {
                rod.shape(self);
                self.rods.push(rod);
            }
        }
    }

    /// Drops the rods that can never need solving, once it has its joints.
    pub(super) fn keep_acting_rods(&mut self) {
        let mut attached = BTreeSet::new();
        for joint in self.joints.iter().map(|it| &it.joint) {
            if let JointKind::Attach { particles, .. } = &joint.kind {
                let first = self.extents[joint.a as usize].particles.start;
                attached.extend(particles.iter().map(|it| first + it));
            }
        }
        let is_held = |end: &u32| self.pinned[*end as usize] || attached.contains(end);
        let clamps = |rod: &Rod| rod.links.iter().filter(|it| it.ends.iter().all(is_held)).count();
        self.rods.retain(|rod| rod.acts(clamps(rod)));
    }

    /// Parts the rods of a filled model wherever they have been broken.
    pub(crate) fn part_rods(&mut self) {
        let pieces = std::mem::take(&mut self.rods).into_iter().flat_map(|rod| rod.pieces(self));
        self.rods = pieces.filter(|rod| !rod.joints.is_empty()).collect();
    }

    /// Leaves a filled model with the rods that must be solved now. `holders` has those of the attached particles.
    pub(crate) fn fill_rods(&mut self, mut holders: Holders) {
        if self.rods.is_empty() {
            return;
        }
        for (particle, [a, b, c]) in self.anchored() {
            let is_whole = [a, b, c].iter().all(|&it| !self.is_removed(it));
            let clamp = if is_whole { Clamp::Carried([a, b, c, a]) } else { Clamp::Fixed };
            holders.insert(particle, (self.object[a as usize], clamp));
        }
        let (mut degrees, mut frames) = (vec![0; self.particle_count()], BTreeMap::new());
        self.links.live().flat_map(|it| it.1.ends).for_each(|end| degrees[end as usize] += 1);
        self.part_rods();
        for mut rod in std::mem::take(&mut self.rods) {
            for link in &mut rod.links {
                link.clamp = self.clamp_of(link, &holders, &mut frames);
            }
            if !rod.acts(rod.links.iter().filter(|it| it.clamp != Clamp::Free).count()) {
                continue;
            }
            for bend in rod.bends.iter().map(|&it| it as usize) {
                self.bends.rows[bend] = Bend::new(self.bends[bend].particles, 0.0, 0.0);
            }
            let particles = rod.links.iter().map(|it| it.ends[1]).chain([rod.links[0].ends[0]]);
            rod.is_plain = !rod.is_ring()
                && particles.map(|it| degrees[it as usize]).sum::<usize>() == 2 * rod.links.len()
                && rod.links.iter().all(|it| self.links[it.link as usize].max_strain.is_infinite());
            self.rods.push(rod);
        }
        self.rods.sort_by_key(|rod| rod.links[0].link);
    }

    /// `frames` has the nodes that each script has been given so far.
    fn clamp_of(
        &mut self,
        link: &RodLink,
        holders: &Holders,
        frames: &mut BTreeMap<u32, Clamp>,
    ) -> Clamp {
        let holder = |end: u32| match (holders.get(&end), self.mount(end)) {
            (Some(&holder), _) => Some(holder),
            (None, mount) => Some((
                self.kinematics.get(mount? as usize).map_or(NONE, |it| it.object),
                Clamp::Fixed,
            )),
        };
        match (link.ends.map(holder), link.ends.map(|end| self.mount(end))) {
            _ if D == 2 => Clamp::Fixed,
            (_, [Some(mount), Some(other)]) if mount != other => Clamp::Free,
            (_, [Some(mount), Some(_)]) if mount != NONE && !self.deforms(mount) => {
                *frames.entry(mount).or_insert_with(|| {
                    let (first, size) =
                        (link.ends[0] as usize, self.links[link.link as usize].rest);
                    let frame = Frame::even(self.rest_positions[first], size);
                    let nodes = self.add_frame(self.object[first], &frame, 0.0, Some(mount));
                    Clamp::Carried(std::array::from_fn(|k| nodes.start + k as u32))
                })
            }
            ([Some((a, first)), Some((b, second))], _) if a == b => {
                if first == Clamp::Fixed {
                    second
                } else {
                    first
                }
            }
            _ => Clamp::Free,
        }
    }

    /// The rods of a filled model that are in a `subset`, with its numbers.
    pub(super) fn rods_in(&self, subset: &Subset) -> Vec<Rod> {
        let (links, particle) = (subset.of(Item::Link), |it: u32| place_in(&subset.particles, it));
        let starting =
            |&link: &u32| self.rods.binary_search_by_key(&link, |it| it.links[0].link).ok();
        let mut rods =
            Vec::from_iter(links.iter().filter_map(starting).map(|it| self.rods[it].clone()));
        for bend in rods.iter_mut().flat_map(|rod| &mut rod.bends) {
            *bend = place_in(subset.of(Item::Bend), *bend);
        }
        for it in rods.iter_mut().flat_map(|rod| &mut rod.links) {
            (it.link, it.ends) = (place_in(links, it.link), it.ends.map(particle));
            if let Clamp::Carried(nodes) = &mut it.clamp {
                *nodes = nodes.map(particle);
            }
        }
        rods
    }
}
