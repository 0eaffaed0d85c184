//! Divides the bodies into islands, by a box round all that each may reach in the tick.
//!
//! The boxes are cut apart along the axes for as long as a gap can be found. A cut that is open stays open
//! when other boxes are taken away, so the result does not depend on the order of the cuts, or on what is
//! far off.

use super::bodies::{Bodies, SMALL, bounds_of};
use crate::collision::geometry::Bounds;
use crate::{Model, State, Vector};

/// Metres by which every box is grown. Many small islands cost far more than one large one, and so do
/// islands that keep parting and meeting.
const MARGIN: f64 = 0.25;

/// A large body's box is grown by this share of its size instead.
const MARGIN_SHARE: f64 = 0.25;

/// A box has room for this many ticks at the present velocities.
const TICKS: f64 = 2.0;

/// The bodies of an island, each list in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Roster {
    pub members: Vec<u32>,
    /// The fixed things that it has copies of.
    pub copies: Vec<u32>,
}

impl Roster {
    /// The same with the first node of each body.
    pub fn by_nodes<const D: usize>(&self, bodies: &Bodies<D>) -> Self {
        let [members, copies] = [&self.members, &self.copies]
            .map(|list| list.iter().map(|&body| bodies.nodes[body][0]).collect());
        Self { members, copies }
    }
}

/// The box of each of the members, in their order. `speeds` has that of each script.
pub(super) fn reaches<const D: usize>(
    model: &Model<D>,
    state: &State<D>,
    bodies: &Bodies<D>,
    speeds: &[Option<f64>],
) -> Vec<Bounds<D>> {
    let seconds = TICKS / model.rate;
    let fall = model.gravity * (seconds * seconds);
    let reach = |&body: &u32| {
        let nodes = &bodies.nodes[body];
        if nodes.last().is_some_and(|&node| model.is_plane(node)) {
            return Bounds::ALL;
        }
        let now = bounds_of(model, state.placement(), nodes);
        let velocities = nodes.iter().filter_map(|&node| state.velocities.get(node as usize));
        let range = Bounds::around(velocities.copied().chain([Vector::ZERO]));
        let ahead =
            Bounds { low: now.low + range.low * seconds, high: now.high + range.high * seconds };
        let scripted = nodes.iter().filter_map(|&node| *speeds.get(model.mount(node)? as usize)?);
        let margin = MARGIN.max(MARGIN_SHARE * (now.high - now.low).length());
        ahead.union(ahead.shifted(fall)).grown(margin + seconds * scripted.fold(0.0, f64::max))
    };
    bodies.members.iter().map(reach).collect()
}

/// The islands, in order of their first members, each with whether anything fixed is within its reach.
pub(super) fn divide<const D: usize>(
    state: &State<D>,
    bodies: &Bodies<D>,
    reaches: &[Bounds<D>],
) -> Vec<(Roster, bool)> {
    let (mut open, mut islands) = (vec![Vec::from_iter(0..reaches.len())], Vec::new());
    while let Some(mut group) = open.pop() {
        match (0..D).find_map(|axis| cut(&mut group, reaches, axis)) {
            Some(pieces) => open.extend(pieces),
            None => islands.push(roster(state, bodies, reaches, group)),
        }
    }
    islands.sort_by_key(|(roster, _)| roster.members.first().copied());
    islands
}

/// The pieces that the gaps along an `axis` leave, if there are any.
fn cut<const D: usize>(
    group: &mut [usize],
    reaches: &[Bounds<D>],
    axis: usize,
) -> Option<Vec<Vec<usize>>> {
    group.sort_unstable_by(|&a, &b| reaches[a].low[axis].total_cmp(&reaches[b].low[axis]));
    let mut end = f64::NEG_INFINITY;
    let pieces = group.chunk_by_mut(|&last, &next| {
        end = end.max(reaches[last].high[axis]);
        reaches[next].low[axis] <= end
    });
    Some(Vec::from_iter(pieces.map(|piece| piece.to_vec()))).filter(|pieces| pieces.len() > 1)
}

fn roster<const D: usize>(
    state: &State<D>,
    bodies: &Bodies<D>,
    reaches: &[Bounds<D>],
    mut group: Vec<usize>,
) -> (Roster, bool) {
    group.sort_unstable();
    let bounds = group.iter().fold(Bounds::EMPTY, |all, &index| all.union(reaches[index]));
    let meets = |&plane: &u32| {
        let plane = state.placement().plane(bodies.nodes[plane][0]);
        plane.is_some_and(|(point, normal)| normal.dot(bounds.rearmost(normal) - point) <= 0.0)
    };
    let near = bodies.tree.overlapping(bounds).map(|index| bodies.fixtures[index as usize]);
    let near = Vec::from_iter(near);
    let is_near_fixed = !near.is_empty() || bodies.planes.iter().any(meets);
    // While they are few it has them all, and so is not made again as it passes among them.
    let mut copies = if bodies.fixture_nodes <= SMALL { bodies.fixtures.clone() } else { near };
    copies.extend(&bodies.planes);
    copies.sort_unstable();
    let members = group.into_iter().map(|index| bodies.members[index]).collect();
    (Roster { members, copies }, is_near_fixed)
}
