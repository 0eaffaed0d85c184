//! What tears and cuts have made from what.
//!
//! A split leaves a particle where it is, and gives one side of it to a *copy*. The rows on that side are made again, so each new
//! row has a *parent*, whose material it keeps. A particle and all that descends from it are a *family*.

use std::collections::{BTreeMap, BTreeSet};

use super::NONE;
use super::subset::place_in;
use super::validate::{Verdict, require};
use crate::{Element, Item, Link, Membrane, Model, Muscle, Pair};

#[derive(Clone, Debug, Default)]
pub(crate) struct Lineage {
    parents: BTreeMap<Item, Item>,
    /// The latest child of each link and bend that has any.
    heirs: BTreeMap<Item, Item>,
    /// The first particle of each one's family. It ends after the last that is not its own.
    families: Vec<u32>,
    /// The particles that are copies, or have any.
    torn: BTreeSet<u32>,
}

impl Lineage {
    /// Each row that a split has made, with its parent, which is an earlier row of the same table.
    pub fn descents(&self) -> impl Iterator<Item = (Item, Item)> {
        self.parents.iter().map(|(&child, &parent)| (child, parent))
    }

    #[inline]
    pub fn family(&self, node: u32) -> u32 {
        self.families.get(node as usize).copied().unwrap_or(node)
    }

    /// Each particle that is not the first of its family, after the one that is.
    pub fn juniors(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.families.iter().copied().zip(0..).filter(|(family, own)| family != own)
    }

    /// Whether a particle is a copy, or has one.
    pub fn is_torn(&self, particle: u32) -> bool {
        self.torn.contains(&particle)
    }

    /// Whether a pair's two primitives shared a node before they were torn apart.
    #[inline]
    pub fn are_kin(&self, pair: Pair) -> bool {
        !self.families.is_empty() && {
            let [first, second] = pair.primitives();
            first.iter().any(|&a| second.iter().any(|&b| self.family(a) == self.family(b)))
        }
    }

    /// The rows that have taken the place of a link or a bend, one after another.
    pub fn heirs(&self, item: Item) -> impl Iterator<Item = u32> {
        std::iter::successors(self.heirs.get(&item), |it| self.heirs.get(it))
            .map(|it| it.address()[1])
    }

    /// The last of those, or with none its own row.
    pub fn latest(&self, item: Item) -> u32 {
        self.heirs(item).last().unwrap_or(item.address()[1])
    }

    /// The families of some `particles`, numbered by their places. It has no parents.
    pub(super) fn subset(&self, particles: &[u32]) -> Self {
        let mut firsts = BTreeMap::new();
        let each = particles.iter().zip(0..).take_while(|_| !self.families.is_empty());
        let families = each.map(|(&i, place)| *firsts.entry(self.family(i)).or_insert(place));
        let torn = self.torn.iter().map(|&it| place_in(particles, it)).filter(|&it| it != NONE);
        let mut subset =
            Self { families: families.collect(), torn: torn.collect(), ..Self::default() };
        subset.families.truncate(subset.juniors().last().map_or(0, |it| it.1 as usize + 1));
        subset
    }

    /// Children must be added in the order of their rows.
    pub fn add(&mut self, child: Item, parent: Item) {
        self.parents.insert(child, parent);
        match (child, parent) {
            (Item::Particle(copy), Item::Particle(parent)) => {
                self.join(copy, parent);
                self.torn.extend([copy, parent]);
            }
            (Item::Link(_) | Item::Bend(_), _) => _ = self.heirs.insert(parent, child),
            _ => {}
        }
    }

    /// Puts a `copy`, which comes after all others, in the family of its `parent`.
    pub fn join(&mut self, copy: u32, parent: u32) {
        self.forget_from(copy);
        self.families.extend(self.families.len() as u32..copy);
        self.families.push(self.family(parent));
    }

    /// Takes back the joining of this `copy` and any later ones.
    pub fn forget_from(&mut self, copy: u32) {
        self.families.truncate(copy as usize);
    }
}

impl<const D: usize> Model<D> {
    /// The particle that a tear or a cut has split this one from, if any has.
    pub fn parent_of(&self, particle: u32) -> Option<u32> {
        self.lineage.parents.get(&Item::Particle(particle)).map(|it| it.address()[1])
    }

    /// Each particle from the `first` on that has such a parent, with it.
    #[doc(hidden)]
    pub fn copies_from(&self, first: u32) -> impl Iterator<Item = [u32; 2]> {
        let copies = self.lineage.parents.range(Item::Particle(first)..Item::Link(0));
        copies.map(|(copy, parent)| [copy, parent].map(|it| it.address()[1]))
    }

    /// Adds a descent that has come from a file.
    pub(crate) fn restore_descent(&mut self, child: Item, parent: Item) -> Verdict {
        let is_next = self.lineage.parents.last_key_value().is_none_or(|it| *it.0 < child);
        let is_new = self.size().has(child) && !self.built.has(child);
        require!(
            is_next && is_new && parent < child && parent.address()[0] == child.address()[0],
            "{child} cannot have been torn from {parent}"
        );
        self.lineage.add(child, parent);
        Ok(())
    }

    /// Gives a row the material of its `parent`, and leaves it its own nodes and shape.
    pub(crate) fn inherit(&mut self, child: Item, parent: Item) {
        let [to, from] = [child, parent].map(|it| it.address()[1] as usize);
        match child {
            Item::Link(_) => {
                let Link { ends, rest, .. } = self.links[to];
                self.links.rows[to] = Link { ends, rest, ..self.links[from] };
            }
            Item::Bend(_) => {
                let (old, new) = (self.bends[from], &mut self.bends.rows[to]);
                (new.stiffness, new.damping) = (old.stiffness, old.damping);
            }
            Item::Hinge(_) => {
                let (old, new) = (self.hinges[from], &mut self.hinges.rows[to]);
                (new.stiffness, new.damping) = (old.stiffness, old.damping);
            }
            Item::Element { kind, index } => {
                let table = &mut self.elements[kind as usize];
                if let Some((old, new)) = table.get::<Membrane>(from as u32).zip(table.get(index)) {
                    let Membrane { particles, threads, slant, area, .. } = new;
                    let new = Membrane { particles, threads, slant, area, ..old };
                    table.rows.set(to, new.nodes(), new.columns());
                }
            }
            _ => {}
        }
    }

    /// Passes a change of what it was built with on to all that has been torn from that. It was the `old` model before.
    pub(crate) fn retune_descendants(&mut self, old: &Self) {
        let juniors = || old.lineage.juniors().map(|(first, own)| (first as usize, own as usize));
        let mut wholes = BTreeMap::new();
        for (first, own) in juniors().filter(|it| it.0 < old.built.particles) {
            *wholes.entry(first).or_insert(old.mass[first]) += old.mass[own];
        }
        for (first, own) in juniors().chain(wholes.keys().map(|&first| (first, first))) {
            if let Some(whole) = wholes.get(&first) {
                self.mass[own] = old.mass[own] * (self.mass[first] / whole);
            }
        }
        let mut muscles = BTreeMap::from_iter(self.muscles.iter().map(|&it| (it.link, it)));
        for (child, parent) in old.lineage.descents() {
            self.inherit(child, parent);
            if let (Item::Link(link), Item::Link(parent)) = (child, parent) {
                muscles.remove(&link);
                muscles.extend(muscles.get(&parent).map(|&it| (link, Muscle { link, ..it })));
            }
        }
        if !old.lineage.parents.is_empty() {
            self.muscles = muscles.into_values().collect();
        }
    }
}
