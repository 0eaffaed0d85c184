//! Untangling: small moves of some objects' vertices, after which a blueprint that starts slightly crossed may pass admission.
//!
//! In each round, the vertices of each [contour](contours) take a short step and draw their neighbours along, and what is merely too
//! close is parted. Nothing here is trusted: the objects are built again where their vertices end, and admitted as any are.

mod contours;
mod sides;

use std::collections::{BTreeMap, BTreeSet};

use self::contours::Contour;
use self::sides::Sides;
pub use self::sides::winding_number;
use super::admission::{self, Crossing, Entry};
use crate::collision::geometry::Bounds;
use crate::collision::primitive::Primitive;
use crate::limits::MAX_UNTANGLING;
use crate::model::incidence::Incidence;
use crate::{Blueprint, JointKind, Model, Placement, Refusal, State, Topology, Vector};

/// Most crossings of edges and faces that are worked on.
const MOST_CROSSINGS: usize = 200_000;

/// Most contours that a refusal lists.
const MOST_LISTED: usize = 100;

/// Most rounds in an attempt.
const ROUNDS: usize = 150;

/// An attempt is given up after this many rounds that bring no fewer crossings.
const PATIENCE: usize = 40;

/// A step is at most this share of the mean side at its vertex.
const MOST_STEP: f64 = 0.15;

/// The share of a vertex's step that its neighbours take, so that no face is crushed.
const DRAWN_ALONG: f64 = 0.4;

/// What has moved is brought this many floors from everything, if it can be in the first half of an attempt, ...
const CLEARANCE: f64 = 3.0;

/// ... and otherwise this many.
const LEAST_CLEARANCE: f64 = 1.3;

/// One way to go about it.
#[derive(Clone, Copy)]
struct Attempt {
    /// Whether all of a contour steps one way, and not each crossing its own.
    is_global: bool,
    /// As a share of the farthest that a vertex may move.
    step: f64,
}

const ATTEMPTS: [Attempt; 4] = [
    Attempt { is_global: true, step: 0.02 },
    Attempt { is_global: false, step: 0.02 },
    Attempt { is_global: true, step: 0.08 },
    Attempt { is_global: false, step: 0.08 },
];

/// For each object that must change, the move of each of its particles.
pub type Moves<const D: usize> = BTreeMap<u32, Vec<Vector<D>>>;

struct Tangle<const D: usize> {
    model: Model<D>,
    topology: Topology,
    start: State<D>,
    primitives: Vec<Primitive>,
    /// The farthest that each particle may move.
    ranges: Vec<f64>,
    /// Each particle that may lie in an object that it is fastened to, with that object.
    fastened: BTreeSet<[u32; 2]>,
}

impl<const D: usize> Blueprint<D> {
    /// The moves that part whatever starts crossed, of the free particles of the objects that are `pliable`. If there are none
    /// such, the error has a refusal for each place where something crosses, up to 100.
    #[doc(hidden)]
    #[inline(never)]
    pub fn untangle(&self, pliable: &[bool]) -> Result<Moves<D>, Vec<Refusal>> {
        let mut tangle = Tangle::new(self, pliable).map_err(|refusal| vec![refusal])?;
        let (all, at) = (Entry { new: &tangle.primitives, near: &[] }, tangle.start.placement());
        let Some(crossings) = tangle.crossings(at, all) else { return Err(self.crossings()) };
        let can_part =
            |it: &Crossing<D>| it.nodes.iter().flatten().any(|&node| tangle.range(node) > 0.0);
        if D == 3 && crossings.iter().all(can_part) {
            let sides = Sides::new(&tangle.model, at, &crossings, &tangle.ranges);
            let nodes = BTreeSet::from_iter(crossings.iter().flat_map(|it| it.nodes.concat()));
            for attempt in ATTEMPTS {
                if let Some(ends) = tangle.try_to_part(attempt, &sides, nodes.clone()) {
                    return Ok(tangle.moves(&ends));
                }
            }
        }
        Err(tangle.refusals(&crossings))
    }
}

impl<const D: usize> Tangle<D> {
    fn new(blueprint: &Blueprint<D>, pliable: &[bool]) -> Result<Self, Refusal> {
        let mut model = Model::new(blueprint)?;
        let start = State::starting(&model, blueprint);
        model.start_joints(&start);
        let mut ranges = vec![0.0; model.particle_count()];
        for (extent, _) in model.extents.iter().zip(pliable).filter(|it| *it.1) {
            let own = extent.particles.clone().map(|i| i as usize);
            let bounds = Bounds::around(own.clone().map(|i| start.positions[i]));
            let size = (bounds.high - bounds.low)[bounds.longest_axis()];
            own.filter(|&i| !model.pinned[i]).for_each(|i| ranges[i] = MAX_UNTANGLING * size);
        }
        let mut fastened = BTreeSet::new();
        for it in &model.followings {
            fastened.extend(it.particles.iter().map(|&particle| [particle, it.objects[1]]));
        }
        for joint in model.joints.iter().map(|it| &it.joint) {
            if let (JointKind::Attach { particles, .. }, Some(b)) = (&joint.kind, joint.b) {
                let first = model.extents[joint.a as usize].particles.start;
                fastened
                    .extend(particles.iter().filter(|_| b != joint.a).map(|it| [first + it, b]));
            }
        }
        fastened.iter().for_each(|&[particle, _]| ranges[particle as usize] = 0.0);
        let (topology, primitives) = (Topology::new(&model), Primitive::all(&model).collect());
        Ok(Self { model, topology, start, primitives, ranges, fastened })
    }

    fn range(&self, node: u32) -> f64 {
        self.ranges.get(node as usize).copied().unwrap_or(0.0)
    }

    /// Those of an `entry`, but for any that a fastening will exempt.
    fn crossings(&self, at: Placement<'_, D>, entry: Entry<'_>) -> Option<Vec<Crossing<D>>> {
        let is_fastened = |own: &[u32], other: &[u32]| {
            own.iter().any(|&it| self.fastened.contains(&[it, self.model.object_of(other[0])]))
        };
        let mut crossings = admission::list(&self.model, at, entry, MOST_CROSSINGS)?;
        crossings.retain(|Crossing { nodes: [a, b], .. }| !is_fastened(a, b) && !is_fastened(b, a));
        Some(crossings)
    }

    /// Where the particles end, if the attempt parts everything. Only what has a `stirred` node can be crossed.
    fn try_to_part(
        &mut self,
        attempt: Attempt,
        sides: &Sides,
        mut stirred: BTreeSet<u32>,
    ) -> Option<Vec<Vector<D>>> {
        let (mut positions, cores) = (self.start.positions.clone(), self.model.core.clone());
        let (mut fewest, mut fewest_at, mut ends) = (usize::MAX, 0, None);
        for round in 0..ROUNDS {
            let is_early = round < ROUNDS / 2 && round < fewest_at + PATIENCE / 2;
            for i in
                stirred.iter().map(|&i| i as usize).filter(|&i| self.ranges.get(i) > Some(&0.0))
            {
                self.model.core[i] = cores[i] * if is_early { CLEARANCE } else { LEAST_CLEARANCE };
            }
            let is_stirred = |it: &Primitive| {
                it.nodes(&self.model)
                    .iter()
                    .any(|node| self.range(*node) > 0.0 && stirred.contains(node))
            };
            let (new, near): (Vec<_>, Vec<_>) =
                self.primitives.iter().copied().partition(is_stirred);
            let at = self.start.placement().with_particles(&positions);
            let Some(crossings) = self.crossings(at, Entry { new: &new, near: &near }) else {
                break;
            };
            if crossings.is_empty() {
                ends = Some(positions);
                break;
            } else if crossings.len() < fewest {
                (fewest, fewest_at) = (crossings.len(), round);
            } else if round > fewest_at + PATIENCE {
                break;
            }
            let steps = self.steps(at, attempt, sides, &crossings);
            stirred = crossings
                .iter()
                .flat_map(|it| it.nodes.concat())
                .chain(steps.keys().copied())
                .collect();
            for (i, step) in steps.into_iter().map(|(node, step)| (node as usize, step)) {
                let from = self.start.positions[i];
                positions[i] = from + (positions[i] + step - from).capped(self.ranges[i]);
            }
        }
        self.model.core = cores;
        ends
    }

    fn neighbours(&self, node: u32) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.topology.links_at[node]
            .iter()
            .map(move |&it| self.model.links[it as usize].far_end(node))
    }

    /// The step of each particle that moves in a round.
    fn steps(
        &self,
        at: Placement<'_, D>,
        attempt: Attempt,
        sides: &Sides,
        crossings: &[Crossing<D>],
    ) -> BTreeMap<u32, Vector<D>> {
        let mut ways = BTreeMap::<u32, Vector<D>>::new();
        for contour in Contour::all(&self.model, &self.topology, crossings) {
            for (crossing, way) in
                contour.ways(&self.model, &self.topology, at, sides, attempt.is_global)
            {
                for (node, weight) in contours::weights(crossing, at) {
                    *ways.entry(node).or_default() += way * weight;
                }
            }
        }
        ways.retain(|&node, way| self.range(node) > 0.0 && *way != Vector::ZERO);
        let mut steps = BTreeMap::new();
        for (&node, way) in &ways {
            let lengths = self.neighbours(node).map(|it| (at.at(it) - at.at(node)).length());
            let side = lengths.clone().sum::<f64>() / lengths.len().max(1) as f64;
            steps.insert(
                node,
                way.capped(1.0) * (attempt.step * self.range(node)).min(MOST_STEP * side),
            );
        }
        let beside = BTreeSet::from_iter(ways.keys().flat_map(|&node| self.neighbours(node)));
        let drawn = beside
            .into_iter()
            .filter(|it| self.range(*it) > 0.0 && !ways.contains_key(it))
            .map(|node| {
                let (sum, count) = self
                    .neighbours(node)
                    .filter_map(|it| steps.get(&it))
                    .fold((Vector::ZERO, 0.0), |(sum, count), &it| (sum + it, count + 1.0));
                (node, sum * (DRAWN_ALONG / count))
            });
        steps.extend(Vec::from_iter(drawn));

        // What is on its way through is not sent back.
        let is_passing =
            |it: &&Crossing<D>| it.nodes.iter().flatten().any(|node| ways.contains_key(node));
        for (pair, floor) in crossings
            .iter()
            .filter(|it| !is_passing(it))
            .filter_map(|it| Some((it.pair?, it.floor)))
        {
            let closest = at.closest(pair);
            let mut weights = BTreeMap::<u32, f64>::new();
            for (node, weight) in pair.slots().into_iter().zip(pair.weights(closest.along)) {
                *weights.entry(node).or_default() +=
                    if self.range(node) > 0.0 { weight } else { 0.0 };
            }
            let parted = |(node, weight): (&u32, &f64)| {
                steps.get(node).map_or(0.0, |it| weight * it.dot(closest.normal))
            };
            let lack = 1.5 * floor - closest.distance - weights.iter().map(parted).sum::<f64>();
            let leverage = weights.values().map(|it| it * it).sum::<f64>().max(0.1);
            for (node, weight) in weights.into_iter().filter(|it| it.1 != 0.0 && lack > 0.0) {
                *steps.entry(node).or_default() += closest.normal * (weight * lack / leverage);
            }
        }
        steps
    }

    fn moves(&self, ends: &[Vector<D>]) -> Moves<D> {
        let of = |extent: &crate::model::Extent| {
            Vec::from_iter(
                extent
                    .particles
                    .clone()
                    .map(|i| ends[i as usize] - self.start.positions[i as usize]),
            )
        };
        let all = (0..).zip(self.model.extents.iter().map(of));
        all.filter(|(_, moves)| moves.iter().any(|&it| it != Vector::ZERO)).collect()
    }

    /// One for each run of `crossings` that have particles in common.
    fn refusals(&self, crossings: &[Crossing<D>]) -> Vec<Refusal> {
        let (model, incidence) = (&self.model, Incidence::of(&self.model));
        let (mut sets, mut first_at) = (crate::UnionFind::new(crossings.len()), BTreeMap::new());
        for (crossing, index) in crossings.iter().zip(0..) {
            for &node in crossing
                .nodes
                .iter()
                .flatten()
                .filter(|&&it| (it as usize) < model.particle_count())
            {
                sets.join(index, *first_at.entry((crossing.objects(model), node)).or_insert(index));
            }
        }
        let mut refusals = BTreeMap::new();
        for (crossing, index) in crossings.iter().zip(0..) {
            let set = sets.find(index);
            if refusals.len() < MOST_LISTED || refusals.contains_key(&set) {
                let refusal: &mut Refusal =
                    refusals.entry(set).or_insert_with(|| crossing.refusal(model, &incidence));
                refusal.faces.extend(crossing.faces(model, &incidence));
            }
        }
        refusals.into_values().collect()
    }
}
