//! Admission: nothing enters a world crossed or below the floor.
//!
//! The gate's proof starts from a safe state, and this is where that comes from. It tests whole
//! edges against each other and against triangles, since they can cross with every endpoint far away.

use std::collections::{BTreeMap, BTreeSet};

use crate::collision::geometry::{Tree, piercing};
use crate::collision::pair::{MIN_FLOOR, obstacle_of};
use crate::collision::primitive::Primitive;
use crate::limits::{MIN_LENGTH, WORLD_SIZE};
use crate::model::incidence::Incidence;
use crate::model::validate::in_world;
use crate::safety::containment;
use crate::safety::gate::END_MARGIN;
use crate::{
    Blueprint, Closest, Item, Model, Motion, Pair, Placement, Refusal, RefusalKind, State, Vector,
};

/// Most crossings that are listed for a blueprint. A heap of objects has them by the million.
const MOST_CROSSINGS: usize = 100;

/// Most crossed triangles that are listed with them.
const MOST_FACES: usize = 20_000;

/// Most new primitives that are screened at once. Their trees take more memory than the model does.
const BATCH: usize = 1 << 20;

/// Some primitives that are to be checked, and the others that are near them. Both are in order.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub new: &'a [Primitive],
    pub near: &'a [Primitive],
}

/// Checks what enters a world.
pub(crate) fn admit<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry<'_>,
    incidence: &Incidence,
) -> Result<(), Refusal> {
    check_extent(model, at, entry.new, MIN_LENGTH)?;
    let test = |pair: Pair| Crossing::of_new_pair(model, at, pair);
    screen(
        model,
        at,
        entry,
        (&test, 0.0),
        &mut |crossing| Err(crossing.refusal(model, incidence)),
    )?;
    containment::check(model, at, entry.new)
}

/// Checks a state from a snapshot, or what a removal has laid bare. It must pass all that the gate can
/// lead to, so it asks less than [`admit`]: links may have shrunk, and only the pairs that the lists hold
/// need be above their floor.
pub(crate) fn readmit<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry<'_>,
    incidence: &Incidence,
) -> Result<(), Refusal> {
    check_extent(model, at, entry.new, 0.0)?;
    let edges = |node: u32| {
        incidence.at(model, node).filter(|item| matches!(item, Item::Edge(_))).take(2).count()
    };
    let is_side =
        |ends| incidence.joining(model, ends).any(|item| matches!(item, Item::Triangle(_)));
    let is_listed = |pair: Pair| match pair.slots() {
        [a, b, c, _] if a != b || pair.has_face() || model.is_plane(c) => true,
        [a, _, c, d] if c == d => edges(a) + edges(c) == 0,
        [a, _, c, d] => D == 2 || (edges(a) < 2 && !is_side([c, d])),
    };
    let test = |pair: Pair| {
        let closest = model.is_guarded(pair).then(|| at.closest(pair))?;
        Crossing::unless_above(model, at, pair, &closest, closest.distance)
            .filter(|_| is_listed(pair))
    };
    screen(model, at, entry, (&test, 0.0), &mut |crossing| Err(crossing.refusal(model, incidence)))
}

/// Whether what a tear has drawn back is above its floors. Nothing can have been swept through if all but its own lips are
/// farther off than that by the `lift`, which is how far it has left the surface that it was part of.
pub(crate) fn is_drawn_clear<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry<'_>,
    lift: f64,
) -> bool {
    let margin = |pair: Pair| if model.lineage.are_kin(pair) { 0.0 } else { lift };
    let test = |pair: Pair| Crossing::within(model, at, pair, margin(pair));
    let mut refuse = |_| Err(Refusal::invalid(String::new()));
    check_extent(model, at, entry.new, MIN_LENGTH).is_ok()
        && screen(model, at, entry, (&test, lift), &mut refuse).is_ok()
}

impl<const D: usize> Blueprint<D> {
    /// A refusal for each two objects that start crossed, up to 100, where a world gives only the
    /// first. Each lists all their crossed faces. If an object is unfit in itself, that is the only one.
    #[inline(never)]
    pub fn crossings(&self) -> Vec<Refusal> {
        let mut model = match Model::new(self) {
            Ok(model) => model,
            Err(refusal) => return vec![refusal],
        };
        let (state, incidence) = (State::starting(&model, self), Incidence::of(&model));
        model.start_joints(&state);
        let entry = Entry { new: &Vec::from_iter(Primitive::all(&model)), near: &[] };
        if let Err(refusal) = check_extent(&model, state.placement(), entry.new, MIN_LENGTH) {
            return vec![refusal];
        }
        let (mut found, mut known, mut faces) =
            (Vec::<Refusal>::new(), BTreeMap::new(), BTreeSet::new());
        let test = |pair: Pair| Crossing::of_new_pair(&model, state.placement(), pair);
        let outcome = screen(&model, state.placement(), entry, (&test, 0.0), &mut |crossing| {
            match known.get(&crossing.objects(&model)) {
                Some(&index) => {
                    let refusal: &mut Refusal = &mut found[index];
                    let is_new = |&face: &[u32; 2]| faces.len() < MOST_FACES && faces.insert(face);
                    refusal.faces.extend(crossing.faces(&model, &incidence).filter(is_new));
                }
                None if found.len() + 1 == MOST_CROSSINGS => {
                    return Err(crossing.refusal(&model, &incidence));
                }
                None => {
                    known.insert(crossing.objects(&model), found.len());
                    found.push(crossing.refusal(&model, &incidence));
                    faces.extend(crossing.faces(&model, &incidence));
                }
            }
            Ok(())
        });
        found.extend(outcome.err());
        if found.is_empty() {
            found.extend(containment::check(&model, state.placement(), entry.new).err());
        }
        found
    }
}

/// Each crossing that some of what is to enter a world is in, unless there are over `most`.
pub(super) fn list<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry<'_>,
    most: usize,
) -> Option<Vec<Crossing<D>>> {
    let (mut found, test) = (Vec::new(), |pair: Pair| Crossing::of_new_pair(model, at, pair));
    let outcome = screen(model, at, entry, (&test, 0.0), &mut |crossing| {
        found.push(crossing);
        if found.len() > most { Err(Refusal::invalid(String::new())) } else { Ok(()) }
    });
    outcome.ok().map(|()| found)
}

/// Checks that points are inside the world, and that edges are no shorter than `shortest`.
fn check_extent<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    primitives: &[Primitive],
    shortest: f64,
) -> Result<(), Refusal> {
    let refuse = |node: u32, cause: String| {
        let object = model.object_of(node);
        Err(Refusal::of(object, &model.names[object as usize], cause))
    };
    for primitive in primitives {
        if let &[node] = primitive.nodes(model)
            && !in_world(at.at(node))
        {
            return refuse(node, format!("it starts past the limit of {WORLD_SIZE} m"));
        }
    }
    for primitive in primitives {
        if let &[a, b] = primitive.nodes(model)
            && (at.at(a) - at.at(b)).length() < shortest
        {
            let place = at.at(a);
            return refuse(
                a,
                format!("the edge at {place} has zero length (the least is {MIN_LENGTH} m)"),
            );
        }
    }
    Ok(())
}

/// Shows `judge` each crossing that what enters is in, until it refuses one. The `test` asks for at most a `margin` over the floor.
fn screen<const D: usize>(
    model: &Model<D>,
    at: Placement<'_, D>,
    entry: Entry<'_>,
    (test, margin): (&dyn Fn(Pair) -> Option<Crossing<D>>, f64),
    judge: &mut dyn FnMut(Crossing<D>) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let bounds = |primitive: &Primitive| {
        let cores = primitive.nodes(model).iter().map(|&node| model.core_of(node));
        primitive.bounds(model, at).grown(cores.fold(0.0, f64::max) + MIN_FLOOR + margin)
    };
    let mut crossing = |first: Primitive, second: Primitive| {
        let against = |[a, b]: [u32; 2], face: [u32; 3]| match a == b {
            true => test(Pair::with_face(a, face)),
            false => Crossing::of_edge_and_face(model, at, [a, b], face),
        };
        let ends = |nodes: &[u32]| [nodes[0], nodes[nodes.len() - 1]];
        let found = match (first.nodes(model), second.nodes(model)) {
            ([_, _, _], [_, _, _]) => None,
            (other, &[a, b, c]) | (&[a, b, c], other) => against(ends(other), [a, b, c]),
            (other, &[point]) => test(Pair::new([point; 2], ends(other))),
            (first, second) => test(Pair::new(ends(first), ends(second))),
        };
        found.map_or(Ok(()), &mut *judge)
    };
    let is_face = |primitive: &Primitive| matches!(primitive, Primitive::Face(_));
    let olds =
        || entry.near.iter().map(|&it| (it, false)).chain(entry.new.iter().map(|&it| (it, true)));
    for batch in entry.new.chunks(BATCH) {
        // Faces come first, then points, then edges. That decides which crossing is the one reported.
        let bounded = batch.iter().copied().filter(|new| !new.is_plane(model));
        let (faces, mut lines): (Vec<_>, Vec<_>) = bounded.partition(is_face);
        lines.sort_by_key(|line| matches!(line, Primitive::Edge(_)));
        let [faces, lines] =
            [faces, lines].map(|new| (Tree::new(&Vec::from_iter(new.iter().map(bounds))), new));
        for (old, is_new) in olds().filter(|(old, _)| !old.is_plane(model) && !is_face(old)) {
            for (tree, new) in [&faces, &lines] {
                let met = tree.overlapping(bounds(&old)).map(|index| new[index as usize]);
                // Two that are both new meet twice.
                met.filter(|&new| !is_new || old < new).try_for_each(|new| crossing(old, new))?;
            }
        }
        for &face in entry.near.iter().filter(|old| is_face(old)) {
            lines
                .0
                .overlapping(bounds(&face))
                .try_for_each(|index| crossing(face, lines.1[index as usize]))?;
        }
        for (plane, _) in olds().filter(|(old, _)| old.is_plane(model)) {
            for &point in lines.1.iter().filter(|line| matches!(line, Primitive::Point(_))) {
                crossing(plane, point)?;
            }
        }
    }
    Ok(())
}

/// Two primitives that are not above their floor.
pub(super) struct Crossing<const D: usize> {
    pub nodes: [Vec<u32>; 2],
    pub place: Vector<D>,
    pub floor: f64,
    /// With none, the first is an edge that passes through the second, which is a face.
    pub pair: Option<Pair>,
}

impl<const D: usize> Crossing<D> {
    /// Asks for a direction that separates the pair, as the gate will. Crossed edges have none.
    fn of_new_pair(model: &Model<D>, at: Placement<'_, D>, pair: Pair) -> Option<Self> {
        Self::within(model, at, pair, 0.0)
    }

    /// The same, with a `margin` of so many metres more.
    fn within(model: &Model<D>, at: Placement<'_, D>, pair: Pair, margin: f64) -> Option<Self> {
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
        Self::unless_above(model, at, pair, &closest, separation - END_MARGIN - margin)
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
        Some(Self { nodes: pair.primitives().map(<[u32]>::to_vec), place, floor, pair: Some(pair) })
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
            || model.are_exempt([&ends, &face])
        {
            return None;
        }
        let place = piercing(
            ends.map(|end| at.at(end)),
            face.map(|corner| at.at(corner)),
            0.5 * MIN_FLOOR,
        )?;
        Some(Self {
            nodes: [ends.to_vec(), face.to_vec()],
            place,
            floor: model.floor(pairs[0]),
            pair: None,
        })
    }

    /// The later one first.
    pub fn objects(&self, model: &Model<D>) -> [u32; 2] {
        let [first, second] = self.nodes.each_ref().map(|nodes| model.object_of(nodes[0]));
        [first.max(second), first.min(second)]
    }

    /// For each primitive, the first triangle that it is part of, as a [`Refusal`] lists it.
    pub fn faces(&self, model: &Model<D>, incidence: &Incidence) -> impl Iterator<Item = [u32; 2]> {
        let particles = self.nodes.iter().filter(|nodes| D == 3 && obstacle_of(nodes[0]).is_none());
        particles.filter_map(move |nodes| {
            let has_all =
                |item: &Item| nodes.iter().all(|node| model.nodes_of(*item).contains(node));
            let faces =
                incidence.at(model, nodes[0]).filter(|item| matches!(item, Item::Triangle(_)));
            let (face, object) =
                (faces.filter(has_all).min()?.address()[1], model.object_of(nodes[0]));
            let built = &model.extents.get(object as usize)?.triangles;
            built.contains(&face).then(|| [object, face - built.start])
        })
    }

    pub fn refusal(&self, model: &Model<D>, incidence: &Incidence) -> Refusal {
        let (objects, Self { place, floor, .. }) = (self.objects(model), self);
        let [later, earlier] = objects.map(|object| &model.names[object as usize]);
        let is_alone = objects[0] == objects[1];
        let other = if is_alone { "itself".to_owned() } else { format!("\"{earlier}\"") };
        let message = format!(
            "\"{later}\" starts crossed with {other} at {place}; they must start more than {floor:.2e} m apart"
        );
        let refusal = Refusal::new(&objects[..2 - usize::from(is_alone)], message);
        Refusal {
            kind: RefusalKind::Crossing,
            place: Some(place.resized().0),
            faces: self.faces(model, incidence).collect(),
            ..refusal
        }
    }
}
