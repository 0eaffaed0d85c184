//! Admission: nothing enters a world crossed or below the floor.
//!
//! The gate's proof starts from a safe state, and this is where that comes from. It tests whole
//! edges against each other and against triangles, since they can cross with every endpoint far away.

use std::collections::{BTreeMap, BTreeSet};

use crate::collision::geometry::{Bounds, Tree, piercing};
use crate::collision::pair::{MIN_FLOOR, obstacle_of};
use crate::limits::{MIN_LENGTH, WORLD_SIZE};
use crate::model::Size;
use crate::model::validate::in_world;
use crate::safety::gate::END_MARGIN;
use crate::{
    Blueprint, Closest, CsrLists, Model, Motion, Pair, Placement, Refusal, State, Topology, Vector,
};

/// Most crossings that are listed for a blueprint. A heap of objects has them by the million.
const MOST_CROSSINGS: usize = 100;

/// Most crossed triangles that are listed with them.
const MOST_FACES: usize = 20_000;

/// How things come into a world.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Built,
    /// What the model has gained since it had this size.
    Spawned(Size),
    Restored,
}

/// Checks what enters against everything in the model.
pub(crate) fn admit<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry,
) -> Result<(), Refusal> {
    let test = |pair: Pair| Crossing::of_new_pair(model, at, pair);
    screen(model, at, entry, &test, &mut |crossing| Err(crossing.refusal(model, &model.faces_at())))
}

/// Checks a state from a snapshot. It must pass all that the gate can lead to, so it asks less than
/// [`admit`]: links may have shrunk, and only the pairs that the lists hold need be above their floor.
pub(crate) fn readmit<const D: usize>(
    model: &Model<D>,
    topology: &Topology,
    at: Placement<'_, D>,
) -> Result<(), Refusal> {
    let edges =
        |node: u32| if obstacle_of(node).is_some() { 0 } else { topology.edges_at[node].len() };
    let is_listed = |pair: Pair| match pair.slots() {
        [a, b, c, _] if a != b || pair.has_face() || model.is_plane(c) => true,
        [a, _, c, d] if c == d => edges(a) + edges(c) == 0,
        [a, _, c, d] => {
            D == 2 || (edges(a) < 2 && topology.faces_on(model, [c, d]).next().is_none())
        }
    };
    let test = |pair: Pair| {
        let closest = (model.is_guarded(pair) && is_listed(pair)).then(|| at.closest(pair))?;
        Crossing::unless_above(model, at, pair, &closest, closest.distance)
    };
    screen(model, at, Entry::Restored, &test, &mut |crossing| {
        Err(crossing.refusal(model, &topology.faces_at))
    })
}

impl<const D: usize> Blueprint<D> {
    /// A refusal for each two objects that start crossed, up to 100, where a world gives only the
    /// first. Each lists all their crossed faces. If an object is unfit in itself, that is the only one.
    pub fn crossings(&self) -> Vec<Refusal> {
        let model = match Model::new(self) {
            Ok(model) => model,
            Err(refusal) => return vec![refusal],
        };
        let (state, faces_at) = (State::starting(&model, self), model.faces_at());
        let (mut found, mut known, mut faces) =
            (Vec::<Refusal>::new(), BTreeMap::new(), BTreeSet::new());
        let test = |pair: Pair| Crossing::of_new_pair(&model, state.placement(), pair);
        let outcome = screen(&model, state.placement(), Entry::Built, &test, &mut |crossing| {
            match known.get(&crossing.objects(&model)) {
                Some(&index) => {
                    let refusal: &mut Refusal = &mut found[index];
                    let is_new = |&face: &[u32; 2]| faces.len() < MOST_FACES && faces.insert(face);
                    refusal.faces.extend(crossing.faces(&model, &faces_at).filter(is_new));
                }
                None if found.len() + 1 == MOST_CROSSINGS => {
                    return Err(crossing.refusal(&model, &faces_at));
                }
                None => {
                    known.insert(crossing.objects(&model), found.len());
                    found.push(crossing.refusal(&model, &faces_at));
                    faces.extend(crossing.faces(&model, &faces_at));
                }
            }
            Ok(())
        });
        found.extend(outcome.err());
        found
    }
}

/// Shows `judge` each crossing that what enters is in, until it refuses one.
fn screen<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry,
    near: &dyn Fn(Pair) -> Option<Crossing<D>>,
    judge: &mut dyn FnMut(Crossing<D>) -> Result<(), Refusal>,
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
    let bounds = |nodes: &[u32]| {
        let cores = nodes.iter().map(|&node| model.core_of(node));
        let margin = cores.fold(0.0, f64::max) + at.solid(nodes[0]) + MIN_FLOOR;
        Bounds::around(nodes.iter().map(|&node| at.at(node))).grown(margin)
    };
    let mut judge = |crossing: Option<Crossing<D>>| crossing.map_or(Ok(()), &mut *judge);
    let against = |ends: [u32; 2], face: [u32; 3]| match ends[0] == ends[1] {
        true => near(Pair::with_face(ends[0], face)),
        false => Crossing::of_edge_and_face(model, at, ends, face),
    };
    let (old_faces, new_faces) = model.faces().split_at(size.triangles.min(model.faces().len()));
    let tree = Tree::new(&Vec::from_iter(new.iter().map(|ends| bounds(ends))));
    let face_tree = Tree::new(&Vec::from_iter(new_faces.iter().map(|face| bounds(face))));
    let nodes = (0..model.particle_count() as u32).chain(model.obstacle_nodes()).filter(bounded);
    for primitive in model.edges.iter().copied().chain(nodes.map(points)) {
        let around = bounds(&primitive);
        for face in face_tree.overlapping(around) {
            judge(against(primitive, new_faces[face as usize]))?;
        }
        for other in tree.overlapping(around).map(|index| new[index as usize]) {
            let is_point = other[0] == other[1];
            judge(near(if is_point {
                Pair::new(other, primitive)
            } else {
                Pair::new(primitive, other)
            }))?;
        }
    }
    for &face in old_faces {
        tree.overlapping(bounds(&face))
            .try_for_each(|index| judge(against(new[index as usize], face)))?;
    }
    for plane in model.obstacle_nodes().filter(|&node| model.is_plane(node)) {
        for node in new_nodes.clone().filter(bounded) {
            judge(near(Pair::new(points(node), points(plane))))?;
        }
    }
    Ok(())
}

/// Two primitives that are not above their floor.
struct Crossing<const D: usize> {
    nodes: [Vec<u32>; 2],
    place: Vector<D>,
    floor: f64,
}

impl<const D: usize> Crossing<D> {
    /// Asks for a direction that separates the pair, as the gate will. Crossed edges have none.
    fn of_new_pair(model: &Model<D>, at: Placement<'_, D>, pair: Pair) -> Option<Self> {
        if !model.is_guarded(pair) {
            return None;
        }
        let closest = at.closest(pair);
        let (closest, separation) = if model.is_plane(pair.slots()[2]) {
            (closest, closest.distance)
        } else {
            let swept = Motion { start: at, end: at }.swept(pair);
            let closest = swept.closest(0.0);
            let leads = swept.leads(closest.normal).into_iter().map(|lead| lead.0);
            (closest, leads.fold(f64::INFINITY, f64::min))
        };
        Self::unless_above(model, at, pair, &closest, separation - END_MARGIN)
    }

    fn unless_above(
        model: &Model<D>,
        at: Placement<'_, D>,
        pair: Pair,
        closest: &Closest<D>,
        gap: f64,
    ) -> Option<Self> {
        let (a, floor) = (pair.slots()[0], model.floor(pair));
        if gap > floor {
            return None;
        }
        let place =
            pair.at_places(closest.along, |node| at.at(node))[0] - closest.normal * at.solid(a);
        Some(Self { nodes: pair.primitives().map(<[u32]>::to_vec), place, floor })
    }

    /// An edge can pass through a triangle far from its own ends and from the triangle's sides.
    fn of_edge_and_face(
        model: &Model<D>,
        at: Placement<'_, D>,
        ends: [u32; 2],
        face: [u32; 3],
    ) -> Option<Self> {
        let pairs = ends.map(|end| Pair::with_face(end, face));
        if pairs.iter().any(|pair| pair.shares_a_node())
            || !pairs.iter().any(|&pair| model.is_guarded(pair))
        {
            return None;
        }
        let place = piercing(
            ends.map(|end| at.at(end)),
            face.map(|corner| at.at(corner)),
            0.5 * MIN_FLOOR,
        )?;
        Some(Self { nodes: [ends.to_vec(), face.to_vec()], place, floor: model.floor(pairs[0]) })
    }

    /// The later one first.
    fn objects(&self, model: &Model<D>) -> [u32; 2] {
        let [first, second] = self.nodes.each_ref().map(|nodes| model.object_of(nodes[0]));
        [first.max(second), first.min(second)]
    }

    /// For each primitive, the first triangle that it is part of, as a [`Refusal`] lists it.
    fn faces(&self, model: &Model<D>, faces_at: &CsrLists) -> impl Iterator<Item = [u32; 2]> {
        self.nodes.iter().filter(|nodes| (nodes[0] as usize) < model.particle_count()).filter_map(
            move |nodes| {
                let has_all = |&&face: &&u32| {
                    nodes.iter().all(|node| model.triangles[face as usize].contains(node))
                };
                let (face, object) =
                    (faces_at[nodes[0]].iter().find(has_all)?, model.object_of(nodes[0]));
                let built = &model.spans[object as usize].triangles;
                built.contains(face).then(|| [object, face - built.start])
            },
        )
    }

    fn refusal(&self, model: &Model<D>, faces_at: &CsrLists) -> Refusal {
        let (objects, Self { place, floor, .. }) = (self.objects(model), self);
        let [later, earlier] = objects.map(|object| &model.names[object as usize]);
        let is_alone = objects[0] == objects[1];
        let other = if is_alone { "itself".to_owned() } else { format!("\"{earlier}\"") };
        let message = format!(
            "\"{later}\" starts crossed with {other} at {place}; they must start more than {floor:.2e} m apart"
        );
        let refusal = Refusal::new(&objects[..2 - usize::from(is_alone)], message);
        Refusal {
            place: Some(place.resized().0),
            faces: self.faces(model, faces_at).collect(),
            ..refusal
        }
    }
}
