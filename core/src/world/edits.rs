//! Adds to a running model and removes from it, at a cost in proportion to the edit.
//!
//! Each edit is made for trial and passed by admission, and is then kept or taken back. No index changes.

use std::sync::Arc;

use super::Controls;
use super::sleep::Islands;
use crate::collision::neighbours::Neighbours;
use crate::collision::primitive::Primitive;
use crate::collision::search::Search;
use crate::model::incidence::Incidence;
use crate::model::{Size, validate};
use crate::safety::admission::{Entry, admit, readmit};
use crate::{Item, Model, Part, Refusal, State, Vector};

/// What the commands of one tick share.
pub(super) struct Edits<'a, const D: usize> {
    pub search: Search<'a, D>,
    pub islands: Islands,
    pub incidence: &'a mut Incidence,
}

impl<'a, const D: usize> Edits<'a, D> {
    pub fn new(lists: &'a Neighbours<D>, incidence: &'a mut Incidence) -> Self {
        Self { search: Search::new(lists), islands: Islands::default(), incidence }
    }
}

/// A part that is in the model on trial.
pub(super) struct Addition {
    /// The size of the model without it.
    pub before: Size,
    /// The older particles that it joins, each with the core that it had.
    joined: Vec<(u32, f64)>,
    pub primitives: Vec<Primitive>,
}

impl Addition {
    /// Puts a validated part into a model, and no more of it into the `state` than its positions.
    pub fn new<const D: usize>(
        (model, state): (&mut Model<D>, &mut State<D>),
        object: u32,
        part: &Part<D>,
        incidence: &Incidence,
    ) -> Self {
        let (before, mut elements) = (model.size(), part.clone());
        let core = |node: &mut u32| Some((*node, *model.core.get(*node as usize)?));
        let joined = elements.nodes_mut().filter_map(core).collect();
        model.add_particles(object, &part.particles);
        model.add_elements(elements, incidence);
        state.positions.extend(part.particles.iter().map(|particle| particle.position));
        let mut new = Vec::from_iter(model.size().since(&before).filter_map(Primitive::of::<D>));
        new.sort_unstable();
        Self { before, joined, primitives: new }
    }
}

impl<const D: usize> Controls<'_, D> {
    /// Adds a part to an object that exists, if admission lets it in.
    pub(super) fn try_spawn(&mut self, object: u32, part: &Part<D>) -> Result<Addition, Refusal> {
        let (incidence, before) = (&mut *self.edits.incidence, self.model.size());
        incidence.catch_up(self.model);
        validate::particles(
            &part.particles,
            self.model.surfaces[object as usize].radius,
            before.particles,
        )
        .and_then(|()| validate::addition(part, self.model, incidence))
        .map_err(|cause| Refusal::of(object, &self.model.names[object as usize], cause))?;

        let model = Arc::make_mut(self.model);
        let addition = Addition::new((model, self.state), object, part, incidence);
        let (at, new) = (self.state.placement(), &addition.primitives);
        let near = self.edits.search.around(model, at, new);
        let verdict = admit(model, at, Entry { new, near: &near }, incidence);
        match verdict {
            Ok(()) => Ok(addition),
            Err(refusal) => {
                self.unspawn(addition);
                Err(refusal)
            }
        }
    }

    pub(super) fn unspawn(&mut self, addition: Addition) {
        Arc::make_mut(self.model).truncate(&addition.before, &addition.joined);
        self.state.positions.truncate(addition.before.particles);
    }

    pub(super) fn keep_spawned(&mut self, addition: Addition, part: &Part<D>) {
        Arc::make_mut(self.model).version += 1;
        self.state.grow(self.model, part.particles.iter());
        self.announce(addition);
    }

    /// Lets later edits find what has been kept, and wakes what it joins.
    pub(super) fn announce(&mut self, addition: Addition) {
        self.edits.search.add(self.model, self.state.placement(), addition.primitives);
        self.wake(addition.joined.into_iter().map(|(particle, _)| particle));
    }

    /// Marks `items` and all that needs them as removed, and gives those in order.
    ///
    /// An edge guards its ends, and a triangle its sides. Once they are bare they must be above a floor
    /// of their own, which only something crushed is not.
    pub(super) fn try_removal(&mut self, items: &[Item]) -> Result<Vec<Item>, Refusal> {
        let mut queue =
            Vec::from_iter(items.iter().copied().filter(|&item| self.model.is_live(item)));
        if queue.is_empty() {
            return Ok(queue);
        }
        let (model, incidence) = (Arc::make_mut(self.model), &mut *self.edits.incidence);
        incidence.catch_up(model);
        let mut marked = Vec::new();
        while let Some(item) = queue.pop() {
            if model.is_live(item) {
                model.tombstones_of(item).mark(item.address()[1], true);
                marked.push(item);
                queue.extend(dependents(model, incidence, item));
            }
        }
        marked.sort_unstable();

        let mut bare =
            Vec::from_iter(marked.iter().flat_map(|&item| bared(model, incidence, item)));
        bare.sort_unstable();
        bare.dedup();
        let at = self.state.placement();
        let near = self.edits.search.around(model, at, &bare);
        match readmit(model, at, Entry { new: &bare, near: &near }, incidence) {
            Ok(()) => Ok(marked),
            Err(refusal) => {
                self.unmark(&marked);
                let cause = "what would be left is pressed too hard to be kept apart";
                Err(Refusal { message: format!("{cause}: {}", refusal.message), ..refusal })
            }
        }
    }

    pub(super) fn unmark(&mut self, marked: &[Item]) {
        for &item in marked {
            Arc::make_mut(self.model).tombstones_of(item).mark(item.address()[1], false);
        }
    }

    /// Makes a removal final.
    pub(super) fn keep_removed(&mut self, marked: Vec<Item>) {
        self.wake_around(&marked);
        for item in marked {
            confirm_removal(Arc::make_mut(self.model), self.state, item);
            if let Item::Particle(particle) = item {
                self.manipulate(particle, None);
            }
        }
    }

    /// Wakes what was joined to some items that have been `marked`, or may have leant on them.
    pub(super) fn wake_around(&mut self, marked: &[Item]) {
        let model = &**self.model;
        let gone = Vec::from_iter(marked.iter().copied().filter_map(Primitive::of::<D>));
        let near = self.edits.search.around(model, self.state.placement(), &gone);
        let nodes = near.iter().chain(&gone).flat_map(|primitive| primitive.nodes(model));
        let nodes = nodes.chain(marked.iter().flat_map(|&item| model.nodes_of(item)));
        let particles = nodes.copied().filter(|&node| (node as usize) < model.particle_count());
        self.edits.islands.wake(self.state, particles);
    }
}

/// Makes final the removal of an item that has been marked.
pub(super) fn confirm_removal<const D: usize>(
    model: &mut Model<D>,
    state: &mut State<D>,
    item: Item,
) {
    model.confirm_removal(item);
    model.version += 1;
    match item {
        Item::Particle(particle) => state.velocities[particle as usize] = Vector::ZERO,
        Item::Link(link) => state.warm.tensions[link as usize] = 0.0,
        Item::Bend(bend) => state.warm.moments[bend as usize] = Vector::ZERO,
        _ => {}
    }
}

/// The live items that cannot stay now that `item` has gone.
fn dependents<const D: usize>(model: &Model<D>, incidence: &Incidence, item: Item) -> Vec<Item> {
    // A rigid body goes whole.
    let node = if let Item::Particle(particle) = item {
        Some(particle)
    } else {
        model.nodes_of(item).first().copied()
    };
    if let Some(body) = node.and_then(|node| model.rigid_at(node)) {
        let is_first = item == Item::Particle(body.particles.start);
        let particles = body.particles.clone().take(if is_first { usize::MAX } else { 1 });
        return particles
            .map(Item::Particle)
            .chain(node.into_iter().flat_map(|it| incidence.at(model, it)))
            .collect();
    }
    match (item, model.nodes_of(item)) {
        (Item::Particle(particle), _) => incidence.at(model, particle).collect(),
        (Item::Link(_) | Item::Edge(_), &[a, b]) => incidence
            .joining(model, [a, b])
            .filter(|&other| {
                !incidence.supports(model, other) || incidence.is_loose_hinge(model, other)
            })
            .collect(),
        (Item::Triangle(_), &[a, b, c]) => {
            let folds_it = |&other: &Item| {
                (matches!(other, Item::Hinge(_)) || model.is_membrane(other))
                    && model.nodes_of(other).contains(&c)
            };
            let near = [a, b, c].into_iter().flat_map(|corner| incidence.at(model, corner));
            let loose = near.filter(|&other| incidence.is_loose_hinge(model, other));
            incidence.joining(model, [a, b]).filter(folds_it).chain(loose).collect()
        }
        _ => Vec::new(),
    }
}

/// The live ends of an edge that has gone, or the live sides of a triangle.
fn bared<const D: usize>(model: &Model<D>, incidence: &Incidence, item: Item) -> Vec<Primitive> {
    match (item, model.nodes_of(item)) {
        (Item::Edge(_), ends) => ends
            .iter()
            .filter(|&&end| !model.is_removed(end))
            .map(|&end| Primitive::Point(end))
            .collect(),
        (Item::Triangle(_), &[a, b, c]) => {
            let joining = [[a, b], [b, c], [c, a]]
                .into_iter()
                .flat_map(|side| incidence.joining(model, side));
            joining
                .filter(|side| matches!(side, Item::Edge(_)))
                .filter_map(Primitive::of::<D>)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Drops removed particles from the scripts that moved them, and from the contacts. It passes over all
/// of both, so it is done once for all the removals of a tick.
pub(super) fn forget_removed<const D: usize>(model: &mut Arc<Model<D>>, state: &mut State<D>) {
    state.warm.contacts.retain(|contact| !contact.pair.particles().any(|it| model.is_removed(it)));
    let model = Arc::make_mut(model);
    let mut kinematics = std::mem::take(&mut model.kinematics);
    for kinematic in &mut kinematics {
        kinematic.particles.retain(|it| !model.is_removed(it.particle));
    }
    model.kinematics = kinematics;
}
