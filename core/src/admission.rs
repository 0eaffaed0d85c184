//! Admission: nothing enters a world crossed or below the floor.
//!
//! The gate's proof starts from a safe state, and this is where that comes from. It tests whole
//! edges against each other, since two long ones can cross with every endpoint far away.

use std::collections::BTreeSet;

use crate::gate::END_MARGIN;
use crate::geometry::{Bounds, Tree};
use crate::limits::{MIN_LENGTH, WORLD_SIZE};
use crate::model::Size;
use crate::model::validate::in_world;
use crate::pair::MIN_FLOOR;
use crate::{Blueprint, Model, Motion, Pair, Placement, Refusal, State};

/// Most crossings that are listed for a blueprint. A heap of objects has them by the million.
const MOST_CROSSINGS: usize = 100;

/// How things come into a world.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Built,
    /// What the model has gained since it had this size.
    Spawned(Size),
    /// From a snapshot. The gate passed that state by its own normals, which may have had a rounding
    /// error more of room than these, and links may have shrunk since they were built.
    Restored,
}

/// Checks what enters against everything in the model.
pub(crate) fn admit<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry,
) -> Result<(), Refusal> {
    let margin = if entry == Entry::Restored { 0.0 } else { END_MARGIN };
    screen(model, at, entry, &mut |pair| check(model, at, pair, margin))
}

impl<const D: usize> Blueprint<D> {
    /// A refusal for each two objects that start crossed, up to 100, where a world gives only the
    /// first. If an object is unfit in itself, that is the only one.
    pub fn crossings(&self) -> Vec<Refusal> {
        let model = match Model::new(self) {
            Ok(model) => model,
            Err(refusal) => return vec![refusal],
        };
        let (state, mut found, mut known) =
            (State::starting(&model, self), Vec::new(), BTreeSet::new());
        let outcome = screen(&model, state.placement(), Entry::Built, &mut |pair| {
            let mut objects = model.objects(pair);
            objects.sort_unstable();
            if !known.contains(&objects)
                && let Err(refusal) = check(&model, state.placement(), pair, END_MARGIN)
            {
                known.insert(objects);
                if known.len() == MOST_CROSSINGS {
                    return Err(refusal);
                }
                found.push(refusal);
            }
            Ok(())
        });
        found.extend(outcome.err());
        found
    }
}

/// Shows `check` each pair that what enters may be too close in, until it refuses one.
fn screen<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry,
    check: &mut dyn FnMut(Pair) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let known = if let Entry::Spawned(size) = entry { Some(size) } else { None };
    let (size, is_fresh) = (known.unwrap_or_default(), entry != Entry::Restored);
    let name = |node: u32| &model.names[model.object_of(node) as usize];
    let refuse = |node: u32, cause: String| {
        Err(Refusal::new(&[model.object_of(node)], format!("\"{}\": {cause}", name(node))))
    };
    let obstacles = model.obstacle_nodes().filter(|_| known.is_none());
    let new_nodes = (size.particles as u32..model.particle_count() as u32).chain(obstacles);
    if let Some(node) = new_nodes.clone().find(|&node| !in_world(at.at(node))) {
        return refuse(node, format!("it starts past the limit of {WORLD_SIZE} m"));
    }
    for &[a, b] in &model.edges[size.edges..] {
        if is_fresh && (at.at(a) - at.at(b)).length() < MIN_LENGTH {
            let place = at.at(a);
            return refuse(
                a,
                format!("the edge at {place} has zero length (the least is {MIN_LENGTH} m)"),
            );
        }
    }

    let points = |node: u32| [node; 2];
    let bounded = |&node: &u32| !model.is_plane(node);
    let new: Vec<[u32; 2]> = new_nodes
        .clone()
        .filter(bounded)
        .map(points)
        .chain(model.edges[size.edges..].iter().copied())
        .collect();
    let bounds = |ends: [u32; 2]| {
        let margin = model.core_of(ends[0]) + at.solid(ends[0]) + MIN_FLOOR;
        Bounds::around(ends.map(|node| at.at(node))).grown(margin)
    };
    let tree = Tree::new(&new.iter().map(|&ends| bounds(ends)).collect::<Vec<_>>());
    let nodes = (0..model.particle_count() as u32).chain(model.obstacle_nodes()).filter(bounded);
    for primitive in model.edges.iter().copied().chain(nodes.map(points)) {
        for other in tree.overlapping(bounds(primitive)).map(|index| new[index as usize]) {
            let is_point = other[0] == other[1];
            check(if is_point {
                Pair::new(other, primitive)
            } else {
                Pair::new(primitive, other)
            })?;
        }
    }
    for plane in model.obstacle_nodes().filter(|&node| model.is_plane(node)) {
        for node in new_nodes.clone().filter(bounded) {
            check(Pair::new(points(node), points(plane)))?;
        }
    }
    Ok(())
}

/// Asks for a direction that separates the pair, as the gate will. Crossed edges have none.
fn check<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    pair: Pair,
    margin: f64,
) -> Result<(), Refusal> {
    if !model.is_guarded(pair) {
        return Ok(());
    }
    let [a, b, c, _] = pair.slots();
    let floor = model.floor(pair);
    let (closest, separation) = if model.is_plane(c) {
        let closest = at.closest(pair);
        (closest, closest.distance)
    } else {
        let swept = Motion { start: at, end: at }.swept(pair);
        let closest = swept.closest(0.0);
        (
            closest,
            swept
                .leads(closest.normal)
                .into_iter()
                .map(|lead| lead.0)
                .fold(f64::INFINITY, f64::min),
        )
    };
    if separation > floor + margin {
        return Ok(());
    }
    let [first, second] = model.objects(pair);
    let objects = [first.max(second), first.min(second)];
    let [later, earlier] = objects.map(|object| &model.names[object as usize]);
    let who = if first == second {
        format!("\"{later}\" starts crossed with itself")
    } else {
        format!("\"{later}\" starts crossed with \"{earlier}\"")
    };
    let place = at.at(a).lerp(at.at(b), closest.along[0]) - closest.normal * at.solid(a);
    let message = format!("{who} at {place}; they must start more than {floor:.2e} m apart");
    let refusal = Refusal::new(&objects[..1 + usize::from(first != second)], message);
    Err(Refusal { place: Some(place.resized().0), ..refusal })
}
