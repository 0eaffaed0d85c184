//! Tears and cuts.
//!
//! Both split particles (O'Brien and Hodgins 1999). The particle stays, and one side of it goes to a copy, which is drawn back into
//! that side by a few floors. Admission checks the result. What cannot be split is removed, which crosses nothing.
//!
//! An island tears its own model in the middle of a tick. Each world round it then repeats that, with no geometry to check.

mod blade;
mod fan;
mod frail;
mod hinges;
mod rupture;
mod split;

pub(super) use frail::Frail;

use super::edits::{Addition, confirm_removal};
use super::tables::{Reader, Writer, index, indices, vector};
use crate::model::NONE;
use crate::model::incidence::Incidence;
use crate::model::validate::{Verdict, in_world, require};
use crate::{Item, Model, Part, State, Subject, Vector};

/// One edit of a model.
#[derive(Clone)]
pub(super) struct Tear<const D: usize> {
    pub split: Option<Split<D>>,
    /// All that goes, in order.
    removed: Vec<Item>,
    /// What it adds to the state's.
    respites: Vec<(u32, u64)>,
}

/// What a split adds.
#[derive(Clone)]
pub(super) struct Split<const D: usize> {
    pub parent: u32,
    pub copy: u32,
    /// The copy is this share of the way to each of two neighbours.
    towards: [(u32, f64); 2],
    /// The copy, at its rest position, and its side.
    part: Part<D>,
    /// The parent of each of that's rows, other than the copy, in the order of [`Size::since`](crate::model::Size::since).
    parents: Vec<Item>,
}

impl<const D: usize> Split<D> {
    /// Where the copy is, with the other particles `at` these places.
    pub fn place(&self, at: &[Vector<D>]) -> Vector<D> {
        self.blend(|i| at[i as usize])
    }

    fn blend(&self, value: impl Fn(u32) -> Vector<D>) -> Vector<D> {
        let own = value(self.parent);
        self.towards.iter().fold(own, |sum, &(other, share)| sum + (value(other) - own) * share)
    }

    /// The parent of each new link.
    pub fn parent_links(&self) -> impl Iterator<Item = u32> {
        self.parents.iter().filter(|it| matches!(it, Item::Link(_))).map(|it| it.address()[1])
    }

    /// Puts it into a model on trial.
    fn enter(&self, model: &mut Model<D>, state: &mut State<D>) -> Addition {
        let object = model.object[self.parent as usize];
        let addition = Addition::new((model, state), object, &self.part, &Incidence::default());
        state.positions[self.copy as usize] = self.place(&state.positions);
        model.lineage.join(self.copy, self.parent);
        if self.part.particles[0].pinned {
            model.kinematic[self.copy as usize] = model.kinematic[self.parent as usize];
        }
        addition
    }

    /// Makes that final. Each new row takes the material and the state of its parent, and the copy takes its mass from it.
    fn confirm(&self, model: &mut Model<D>, state: &mut State<D>, addition: &Addition) {
        let (parent, copy) = (self.parent as usize, self.copy as usize);
        let share = model.mass[copy] / model.mass[parent];
        model.mass[parent] -= model.mass[copy];
        if model.kinematic[copy] != NONE {
            let drawn = self.blend(|i| model.drawn_on_mount(i).unwrap_or_default());
            model.fix_to(model.kinematic[copy], self.copy, drawn);
        }
        model.lineage.add(Item::Particle(self.copy), Item::Particle(self.parent));
        state.grow(model, self.part.particles.iter());
        (state.velocities[copy], state.paces[copy]) =
            (state.velocities[parent], state.paces[parent]);
        copy_row(&mut state.warm.history, [parent, copy], 1);
        for table in state.warm.memory.forces_mut() {
            copy_row(table, [parent, copy], D);
            for (row, share) in [(parent, 1.0 - share), (copy, share)] {
                table.iter_mut().skip(D * row).take(D).for_each(|it| *it *= share);
            }
        }
        let size = model.size();
        let has_parent = |it: &Item| !matches!(it, Item::Particle(_) | Item::Edge(_));
        for (child, &parent) in size.since(&addition.before).filter(has_parent).zip(&self.parents) {
            model.inherit(child, parent);
            model.lineage.add(child, parent);
            inherit_state(model, state, child, parent);
        }
    }
}

/// Gives a row of a table of this `width` the values of an earlier one, unless the table is empty.
fn copy_row<T: Copy + Default>(table: &mut Vec<T>, [from, to]: [usize; 2], width: usize) {
    if !table.is_empty() {
        table.resize(table.len().max(width * (to + 1)), T::default());
        table.copy_within(width * from..width * (from + 1), width * to);
    }
}

fn inherit_state<const D: usize>(
    model: &Model<D>,
    state: &mut State<D>,
    child: Item,
    parent: Item,
) {
    let (rows @ [from, to], warm) =
        ([parent, child].map(|it| it.address()[1] as usize), &mut state.warm);
    match child {
        Item::Link(link) => {
            if model.links[from].rest > 0.0 {
                state.rest_lengths[to] *= state.rest_lengths[from] / model.links[from].rest;
            }
            copy_row(&mut warm.tensions, rows, 1);
            copy_row(&mut warm.directors, rows, 1);
            state
                .reels
                .iter_mut()
                .filter(|it| it.link as usize == from)
                .for_each(|it| it.link = link);
        }
        Item::Bend(_) => copy_row(&mut warm.moments, rows, 1),
        Item::Element { kind, .. } => {
            let table = &model.elements[kind as usize];
            copy_row(warm.memory.table_mut(&table.tensions_name()), rows, table.strain_count());
        }
        _ => {}
    }
}

impl<const D: usize> Tear<D> {
    /// The same in a world that has other numbers for its particles and its other items.
    pub fn renumbered(
        mut self,
        particle: &dyn Fn(u32) -> u32,
        item: &dyn Fn(Item) -> Item,
    ) -> Self {
        self.removed.iter_mut().for_each(|it| *it = item(*it));
        self.respites.iter_mut().for_each(|it| it.0 = particle(it.0));
        if let Some(Split { parent, copy, towards: [first, second], part, parents }) =
            &mut self.split
        {
            let nodes = part.nodes_mut().chain([parent, copy, &mut first.0, &mut second.0]);
            nodes.for_each(|it| *it = particle(*it));
            parents.iter_mut().for_each(|it| *it = item(*it));
        }
        self
    }

    /// Makes one that admission has passed in another world.
    pub fn repeat(&self, model: &mut Model<D>, state: &mut State<D>) {
        let addition = self.enter(model, state);
        self.confirm(model, state, addition.as_ref());
        state.respites.extend(&self.respites);
    }

    /// Puts it into a model on trial.
    fn enter(&self, model: &mut Model<D>, state: &mut State<D>) -> Option<Addition> {
        self.removed.iter().for_each(|&it| model.tombstones_of(it).mark(it.address()[1], true));
        self.split.as_ref().map(|split| split.enter(model, state))
    }

    fn confirm(&self, model: &mut Model<D>, state: &mut State<D>, addition: Option<&Addition>) {
        if let Some((split, addition)) = self.split.as_ref().zip(addition) {
            split.confirm(model, state, addition);
            let taken =
                self.removed.iter().filter(|it| matches!(it, Item::Edge(_) | Item::Triangle(_)));
            let taken = Vec::from_iter(taken.map(|&it| model.nodes_of(it).to_vec()));
            model.refasten([split.parent, split.copy], &taken);
        }
        for &item in &self.removed {
            confirm_removal(model, state, item);
            // The force there has stopped dead, so a multistep method must not carry it on.
            for &node in model.nodes_of(item) {
                state
                    .warm
                    .history
                    .get_mut(node as usize)
                    .into_iter()
                    .for_each(|it| it.wait = it.wait.max(1));
            }
        }
    }
}

/// Adds to a snapshot what splits have done to a model, beyond adding rows and removing them.
pub(super) fn write<const D: usize>(model: &Model<D>, tables: &mut Writer) {
    tables.add("descents", Subject::World, 3, model.lineage.descents(), |row, (child, parent)| {
        row.indices(&child.address()).number(parent.address()[1])
    });
    let parents = model.copies_from(0).map(|[_, parent]| parent);
    tables.add("split masses", Subject::Particle, 2, parents, |row, parent| {
        row.number(parent).number(model.mass[parent as usize])
    });
    let carried = model.copies_from(0).filter_map(|[it, _]| Some((it, model.drawn_on_mount(it)?)));
    tables.add("carried copies", Subject::Particle, 2 + D, carried, |row, (copy, drawn)| {
        row.indices(&[copy, model.kinematic[copy as usize]]).vector(drawn)
    });
}

/// Reads that back into a model that has all its rows.
pub(super) fn read<const D: usize>(model: &mut Model<D>, tables: Reader<'_>) -> Verdict {
    for row in tables.any_rows("descents", 3)? {
        let [table, child, parent] = indices(row)?;
        model.restore_descent(Item::at([table, child]), Item::at([table, parent]))?;
    }
    for row in tables.any_rows("split masses", 2)? {
        let mass = model.mass.get_mut(index(row[0])? as usize);
        *mass
            .filter(|_| row[1].is_normal() && row[1] > 0.0)
            .ok_or("a split mass is impossible")? = row[1];
    }
    for row in tables.any_rows("carried copies", 2 + D)? {
        let ([copy, mount], drawn) = (indices(row)?, vector(&row[2..]));
        let is_fit = model.parent_of(copy).is_some() && model.mount(copy) == Some(NONE);
        let is_rigid = (mount as usize) < model.kinematics.len() && !model.deforms(mount);
        require!(is_fit && is_rigid && in_world(drawn), "particle {copy} cannot follow a script");
        model.fix_to(mount, copy, drawn);
    }
    Ok(())
}
