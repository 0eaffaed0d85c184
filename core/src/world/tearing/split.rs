//! Gives one side of a fan to a copy of its particle.
//!
//! Each new element has the strain that its parent had, and no more material. So a split keeps mass and momentum, and adds no
//! elastic energy.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::fan::{Fan, Side};
use super::{Split, Tear, hinges};
use crate::collision::pair::{LIP_FLOORS, MIN_FLOOR};
use crate::model::validate;
use crate::safety::admission::{Entry, is_drawn_clear};
use crate::{
    Bend, Controls, Hinge, Item, Link, Model, Muscle, Part, Particle, State, TOUCH, Vector,
};

/// The floors between the lips of a new tear. They are then just too far apart to touch.
const GAP: f64 = 1.04 * TOUCH * LIP_FLOORS;

/// The most of the way across its side that a copy is drawn back.
const MOST_DRAWN: f64 = 0.45;

/// The least share of its area that a face keeps.
const LEAST_AREA: f64 = 0.3;

/// How a way across a face ranks against one along a spoke, which keeps two faces in their planes.
const ACROSS_A_FACE: f64 = 0.8;

/// How many ways to draw a copy back are tried.
const TRIES: usize = 3;

/// A fan in two.
struct Division<'a> {
    fan: &'a Fan,
    /// Whether the copy takes each face.
    takes: Vec<bool>,
    /// The neighbours on the copy's side, and those of them that the crack runs to. The parent keeps a spoke to those too.
    taken: BTreeSet<u32>,
    lips: Vec<u32>,
    /// The rows that are made again for the copy, in order, and all that goes.
    parents: Vec<Item>,
    removed: Vec<Item>,
}

/// A way to draw a copy back: towards the middle of two neighbours, which may be one.
#[derive(Clone, Copy)]
struct Way {
    towards: [u32; 2],
    /// The gap that opens for each metre.
    clearance: f64,
    is_pinned: bool,
}

impl<'a> Division<'a> {
    fn new<const D: usize>(controls: &Controls<'_, D>, fan: &'a Fan, side: &Side) -> Self {
        let (model, mut takes) = (&**controls.model, vec![false; fan.faces.len()]);
        let taken = match side {
            Side::Faces(faces) => {
                faces.iter().for_each(|&face| takes[face] = true);
                BTreeSet::from_iter(faces.iter().flat_map(|&face| fan.faces[face].rim))
            }
            &Side::Strand(neighbour) => BTreeSet::from([neighbour]),
        };
        let left = fan.faces.iter().zip(&takes).filter(|it| !it.1).flat_map(|it| it.0.rim);
        let lips = Vec::from_iter(BTreeSet::from_iter(left.filter(|it| taken.contains(it))));
        let goes = |far: &u32| taken.contains(far) && !lips.contains(far);
        let (mut parents, mut removed) = (Vec::new(), Vec::new());
        for &item in &fan.items {
            let far = |nodes: &[u32]| nodes[0] ^ nodes[1] ^ fan.particle;
            let [is_remade, is_lost] = match (item, model.nodes_of(item)) {
                (Item::Link(index), ends) => {
                    let link = &model.links[index as usize];
                    let is_side = lips.contains(&far(ends)) && link.stiffness == 0.0;
                    [goes(&far(ends)) || is_side, goes(&far(ends))].map(|it| it && link.collide)
                }
                (Item::Edge(_), ends) => [false, goes(&far(ends))],
                (Item::Bend(_), &[a, b, c]) if b == fan.particle => {
                    [goes(&a) && goes(&c), goes(&a) || goes(&c)]
                }
                (Item::Bend(_), &[_, b, _]) => [goes(&b); 2],
                _ => [false; 2],
            };
            parents.extend(is_remade.then_some(item));
            removed.extend(is_lost.then_some(item));
        }
        let faces = fan.faces.iter().zip(&takes).filter(|it| *it.1);
        let faces =
            Vec::from_iter(faces.flat_map(|(it, _)| [Item::Triangle(it.triangle), it.item]));
        let [moved, lost] = match side {
            Side::Faces(_) => hinges::sort((model, controls.edits.incidence), fan, &takes, &lips),
            Side::Strand(_) => Default::default(),
        };
        parents.extend(faces.iter().chain(&moved));
        removed.extend(faces.into_iter().chain(moved).chain(lost));
        parents.sort_unstable();
        removed.sort_unstable();
        Self { fan, takes, taken, lips, parents, removed }
    }

    fn faces(&self) -> impl Iterator<Item = &super::fan::Face> {
        self.fan.faces.iter().zip(&self.takes).filter(|it| *it.1).map(|it| it.0)
    }

    /// The links at the particle that collide.
    fn links<const D: usize>(&self, model: &Model<D>) -> Vec<(u32, Link)> {
        let links = self.fan.items.iter().filter(|it| matches!(it, Item::Link(_)));
        let links = links.map(|it| it.address()[1]).map(|it| (it, model.links[it as usize]));
        links.filter(|it| it.1.collide).collect()
    }

    /// The copy's share of the mass: by area on a sheet, and otherwise by length.
    fn share<const D: usize>(&self, model: &Model<D>) -> f64 {
        let sizes = match self.faces().next() {
            Some(_) => Vec::from_iter(
                self.takes.iter().copied().zip(self.fan.faces.iter().map(|it| it.membrane.area)),
            ),
            None => {
                let is_taken = |link: &Link| self.taken.contains(&link.far_end(self.fan.particle));
                self.links(model).iter().map(|(_, it)| (is_taken(it), it.rest)).collect()
            }
        };
        sizes.iter().filter(|it| it.0).map(|it| it.1).sum::<f64>()
            / sizes.iter().map(|it| it.1).sum::<f64>()
    }

    /// The best first. A pinned particle's copy goes along a pinned edge if it has one, and so stays pinned.
    fn ways<const D: usize>(&self, model: &Model<D>, at: &[Vector<D>]) -> Vec<Way> {
        let (fan, mount) =
            (self.fan, model.mount(self.fan.particle).filter(|&it| !model.deforms(it)));
        let spokes = Vec::from_iter(self.links(model).iter().map(|it| it.1.far_end(fan.particle)));
        let way = |towards @ [a, b]: [u32; 2]| {
            let middle = at[a as usize].lerp(at[b as usize], 0.5);
            let direction = (middle - at[fan.particle as usize]).direction();
            // The copy passes a spoke that is left ahead of it, and one that it takes from behind passes the parent.
            let gap = |far: &u32| {
                let spoke = fan.way(*far, at);
                let passes = self.lips.contains(far)
                    || self.taken.contains(far) == (spoke.dot(direction) < 0.0);
                if passes { direction.across(spoke).length() } else { 1.0 }
            };
            let is_pinned = mount.is_some() && a == b && model.mount(a) == mount;
            Way { towards, clearance: spokes.iter().map(gap).fold(1.0, f64::min), is_pinned }
        };
        let along = self.taken.iter().filter(|it| !self.lips.contains(it)).map(|&it| [it; 2]);
        let mut ways = Vec::from_iter(along.chain(self.faces().map(|it| it.rim)).map(way));
        let rank = |it: &Way| {
            let kind = if it.towards[0] == it.towards[1] { 1.0 } else { ACROSS_A_FACE };
            f64::from(it.is_pinned) + it.clearance * kind
        };
        ways.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        ways
    }

    /// The split that goes some `way`, with how far that may lift its faces off the old ones. It has none if it would flatten one.
    fn split<const D: usize>(
        &self,
        model: &Model<D>,
        state: &State<D>,
        way: Way,
    ) -> Option<(Split<D>, f64)> {
        let (parent, copy) = (self.fan.particle, model.particle_count() as u32);
        let old = |i: u32| state.positions[i as usize];
        // The gap must still be there when the material has shrunk back.
        let stretch = |&(index, link): &(u32, Link)| {
            (old(link.ends[1]) - old(link.ends[0])).length() / state.rest_lengths[index as usize]
        };
        let stretch = self.links(model).iter().map(stretch).fold(1.0, f64::max);
        let cores = self.taken.iter().chain([&parent]).map(|&it| model.core[it as usize]);
        let floor = (model.core[parent as usize] + cores.fold(0.0, f64::max)).max(MIN_FLOOR);
        let span = (old(way.towards[0]).lerp(old(way.towards[1]), 0.5) - old(parent)).length();
        let share = (GAP * floor * stretch / (way.clearance * span)).min(MOST_DRAWN);

        let (towards, parents) = (way.towards.map(|it| (it, 0.5 * share)), self.parents.clone());
        let mut split = Split { parent, copy, towards, part: Part::default(), parents };
        let (place, mut lift) = (split.place(&state.positions), 0.0f64);
        for [a, b] in self.faces().map(|it| it.rim.map(old)) {
            let [from, to] = [old(parent), place].map(|it| (a - it).cross(b - it));
            (to.dot(from) > LEAST_AREA * from.length_squared()).then_some(())?;
            lift = lift.max(2.0 * from.direction().dot(place - old(parent)).abs());
        }
        let mass = model.mass[parent as usize] * self.share(model);
        let particle = Particle::free(split.place(&model.rest_positions), mass);
        split.part.particles.push(Particle { pinned: way.is_pinned, ..particle });
        self.parents.iter().for_each(|&item| remake(&mut split, item, model, state));
        let is_shared = mass.is_normal() && (model.mass[parent as usize] - mass).is_normal();
        is_shared.then(|| (split, lift.min((place - old(parent)).length())))
    }
}

/// Adds to a split the row that takes the place of an item.
fn remake<const D: usize>(split: &mut Split<D>, item: Item, model: &Model<D>, state: &State<D>) {
    let (place, parent, copy) = (split.place(&state.positions), split.parent, split.copy);
    let (part, row) = (&mut split.part, item.address()[1]);
    let renumbered = |i: u32| if i == parent { copy } else { i };
    let old = |i: u32| state.positions[i as usize];
    let new = |i: u32| if i == parent { place } else { old(i) };
    match item {
        Item::Link(_) => {
            let it @ Link { ends: [a, b], .. } = model.links[row as usize];
            let rest = it.rest * (new(b) - new(a)).length() / (old(b) - old(a)).length();
            let muscle = model.muscles.iter().find(|muscle| muscle.link == row);
            part.muscles.extend(muscle.map(|&it| Muscle { link: part.links.len() as u32, ..it }));
            part.links.push(Link { ends: it.ends.map(renumbered), rest, ..it });
        }
        Item::Triangle(_) => part.triangles.push(model.triangles[row as usize].map(renumbered)),
        Item::Bend(_) => {
            let it = model.bends[row as usize];
            part.bends.push(Bend { particles: it.particles.map(renumbered), ..it });
        }
        Item::Hinge(_) => {
            let it = model.hinges[row as usize];
            let turn = Hinge::angle(it.particles.map(new)) - Hinge::angle(it.particles.map(old));
            let rest = (it.rest + turn).clamp(-std::f64::consts::PI, std::f64::consts::PI);
            part.hinges.push(Hinge { particles: it.particles.map(renumbered), rest, ..it });
        }
        Item::Element { kind, .. } => {
            let Some(it) = model.elements[kind as usize].get::<crate::Membrane>(row) else {
                return;
            };
            let corner = it.particles.iter().position(|&i| i == parent).unwrap_or(0);
            let mut membrane = it.with_corner(it.particles.map(old), corner, place);
            membrane.particles = it.particles.map(renumbered);
            part.add(membrane);
        }
        _ => {}
    }
}

impl<const D: usize> Controls<'_, D> {
    pub(super) fn fan(&mut self, particle: u32) -> Fan {
        Fan::new(self.model, self.edits.incidence, particle)
    }

    /// Gives a `side` of a fan to a copy of its particle, if admission finds room for that.
    pub(super) fn split_off(&mut self, fan: &Fan, side: &Side) -> Option<Tear<D>> {
        let division = Division::new(self, fan, side);
        division.ways(self.model, &self.state.positions).into_iter().take(TRIES).find_map(|way| {
            let (split, lift) = division.split(self.model, self.state, way)?;
            let radius = self.model.radius[fan.particle as usize];
            validate::particles(&split.part.particles, radius, self.model.particle_count()).ok()?;
            validate::addition(&split.part, self.model, self.edits.incidence).ok()?;
            let (split, removed) = (Some(split), division.removed.clone());
            self.try_tear(Tear { split, removed, respites: Vec::new() }, lift)
        })
    }

    fn try_tear(&mut self, tear: Tear<D>, lift: f64) -> Option<Tear<D>> {
        let model = Arc::make_mut(self.model);
        let addition = tear.enter(model, self.state)?;
        let (at, new) = (self.state.placement(), &addition.primitives);
        let near = self.edits.search.around(model, at, new);
        if !is_drawn_clear(model, at, Entry { new, near: &near }, lift) {
            model.lineage.forget_from(addition.before.particles as u32);
            self.unspawn(addition);
            self.unmark(&tear.removed);
            return None;
        }
        tear.confirm(model, self.state, Some(&addition));
        self.announce(addition);
        self.wake_around(&tear.removed);
        Some(tear)
    }

    /// Removes some links, or some faces with the sides that no other has, unless what they lay bare is crushed.
    pub(super) fn tear_out(&mut self, mut items: Vec<Item>) -> Option<Tear<D>> {
        let (model, incidence) = (&**self.model, &mut *self.edits.incidence);
        incidence.catch_up(model);
        let faces = items.iter().filter_map(|&it| <[u32; 3]>::try_from(model.nodes_of(it)).ok());
        let is_left = |it: Item| matches!(it, Item::Triangle(_)) && !items.contains(&it);
        let sides = faces.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let bare = sides.filter(|&side| !incidence.joining(model, side).any(is_left));
        let is_limp = |it: &Item| model.links[it.address()[1] as usize].stiffness == 0.0;
        let links =
            Vec::from_iter(bare.flat_map(|it| incidence.colliding(model, it)).filter(is_limp));
        items.extend(links);
        let removed = self.try_removal(&items).ok()?;
        self.keep_removed(removed.clone());
        Some(Tear { split: None, removed, respites: Vec::new() })
    }
}
