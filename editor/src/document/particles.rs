//! Edits that go by an object's particles: pins, and taking a point out.

use std::collections::BTreeSet;

use sinew_scenes::schema::{Field, Type};
use sinew_scenes::{Piece, Registry};
use toml_edit::Item;

use super::entries::{self, Section};
use super::references;
use super::selectors::{self, resolve};
use super::tree::{self, Address, Step};

/// One particle of one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub object: usize,
    pub particle: usize,
}

/// What these edits need to know of the scene as it was before them.
#[derive(Clone, Copy)]
pub struct ParticleEditor<'a> {
    pub registry: &'a Registry,
    pub pieces: &'a [Piece],
    pub dimension: usize,
}

impl ParticleEditor<'_> {
    pub(super) fn count(self, object: usize) -> usize {
        self.pieces[object].part.particles.len()
    }

    pub(super) fn table(
        self,
        root: &mut Item,
        object: usize,
    ) -> Result<(&mut Item, Vec<Field>), String> {
        let table = Section::Object.address(object).get_mut(root).ok_or("The object has gone")?;
        let fields = Section::Object.fields(table, self.registry).ok_or("Its kind is unknown")?;
        Ok((table, fields))
    }

    /// Turns the tables that choose an object's particles by place into indices, which can be
    /// renumbered, and take in no newcomer.
    pub(super) fn write_out_selectors(self, root: &mut Item, object: usize) {
        for selector in selectors::of(root, self.registry, object, self.pieces.get(object)) {
            selector.write_out(root);
        }
    }

    /// Pins a particle, or frees one that is pinned. A rigid body is fixed or freed as a whole.
    pub fn toggle_pin(self, root: &mut Item, member: Member) -> Result<(), String> {
        let ((table, fields), count) =
            (self.table(root, member.object)?, self.count(member.object));
        if self.pieces[member.object].is_rigid {
            match table.get("fixed").and_then(Item::as_bool) {
                Some(true) => tree::remove(table, "fixed"),
                _ => tree::set(table, "fixed", true.into()),
            }
            return Ok(());
        }
        if fields.iter().all(|field| field.key != "pins") {
            return Err(format!(
                "\"{}\" takes no pins: it is fixed already",
                self.pieces[member.object].name
            ));
        }
        let is_this = |pin: &Item| {
            pin.as_integer().is_some_and(|pin| resolve(pin, count) == member.particle as i64)
        };
        let particles = &self.pieces[member.object].part.particles;
        if let Some(pins) = table.get("pins").filter(|pins| selectors::has_table(pins)) {
            let is_listed = tree::items(Some(pins)).any(is_this);
            if particles[member.particle].pinned && !is_listed {
                // A table cannot leave one out, so all that it chose are written out.
                let pinned = (0..).zip(particles).filter(|(_, particle)| particle.pinned);
                tree::set(
                    table,
                    "pins",
                    tree::list(pinned.map(|(index, _): (i64, _)| index.into())),
                );
            } else if pins.is_table_like() {
                tree::set(table, "pins", tree::list(tree::copy(pins)));
            } else if let Some(list) = tree::copy(pins).filter(|_| pins.is_array_of_tables()) {
                tree::set(table, "pins", list);
            }
        }
        if !tree::items(table.get("pins")).any(is_this) {
            // The end of a strand stays its end when it is cut into other segments.
            let is_end = table.get("segments").is_some() && member.particle + 1 == count;
            tree::push(table, "pins", if is_end { -1 } else { member.particle as i64 }.into());
        } else if let Some(pins) = tree::entry(table, "pins") {
            tree::retain(pins, |_, pin| !is_this(pin));
            if tree::count(Some(pins)) == 0 {
                tree::remove(table, "pins");
            }
        }
        Ok(())
    }

    /// Pins some particles of an object that is not rigid, or frees them. Those of handles stay as they are.
    pub fn set_pins(
        self,
        root: &mut Item,
        object: usize,
        chosen: &BTreeSet<u32>,
        pins: bool,
    ) -> Result<(), String> {
        let ((table, fields), piece) = (self.table(root, object)?, &self.pieces[object]);
        let is_pinned = |&particle: &u32| piece.part.particles[particle as usize].pinned;
        let changed =
            BTreeSet::from_iter(chosen.iter().copied().filter(|it| is_pinned(it) != pins));
        if changed.is_empty() || fields.iter().all(|field| field.key != "pins") {
            return Ok(());
        }
        let index = |particle: u32| toml_edit::Value::from(i64::from(particle));
        let old = table.get("pins");
        let new: Vec<_> = if pins {
            let lone = old.filter(|it| it.is_table_like());
            lone.into_iter()
                .chain(tree::items(old))
                .filter_map(tree::copy)
                .chain(changed.into_iter().map(index))
                .collect()
        } else {
            let handles = piece.scripted.iter().filter(|it| it.handle.is_some());
            let handled = BTreeSet::from_iter(handles.flat_map(|it| &it.particles));
            let stays = |it: &u32| is_pinned(it) && !changed.contains(it) && !handled.contains(it);
            (0..self.count(object) as u32).filter(stays).map(index).collect()
        };
        if new.is_empty() {
            tree::remove(table, "pins")
        } else {
            tree::set(table, "pins", tree::list(new))
        }
        Ok(())
    }

    /// Takes a point out of its list, with all that hangs on its particle. Returns false, and does
    /// nothing, if the object cannot do without it.
    pub fn remove_point(
        self,
        root: &mut Item,
        object: usize,
        address: &Address,
    ) -> Result<bool, String> {
        let [_, _, Step::Key(key), Step::Index(gone)] = &address.0[..] else { return Ok(false) };
        let ((table, fields), count) = (self.table(root, object)?, self.count(object));
        let points = tree::count(table.get(key));
        if fields.iter().any(|field| field.key == key && points <= field.fewest.max(1)) {
            return Ok(false);
        }
        self.write_out_selectors(root, object);
        let table = self.table(root, object)?.0;
        for field in &fields {
            if field.key == key || tree::count(each(table, field)) == points {
                Address::of(field.key).index(*gone).remove(table);
            }
        }
        if points == count && table.get("segments").is_none() {
            let gone = *gone as i64;
            let map = |index: i64| match resolve(index, count) {
                resolved if resolved == gone => None,
                resolved => Some(resolved - i64::from(resolved > gone)),
            };
            renumber_table(table, &fields, &map);
            self.renumber_references(root, object, &map);
        }
        Ok(true)
    }

    /// Renumbers an object's particles in the joints, forces and inputs, and deletes those that are left with none.
    pub(super) fn renumber_references(self, root: &mut Item, object: usize, map: Renumbering<'_>) {
        let referring = references::to_particles_of(root, self.registry, &self.pieces[object].name);
        // From the last, so that a deletion moves none that is still to come.
        for (section, index, fields) in referring.into_iter().rev() {
            let Some(table) = section.address(index).get_mut(root) else { continue };
            if !renumber_table(table, &fields, map) {
                entries::delete(root, section, &BTreeSet::from([index]));
            }
        }
    }
}

/// The list under a key that gives one value for all points or one for each, if it does the latter.
pub(super) fn each<'a>(table: &'a Item, field: &Field) -> Option<&'a Item> {
    let Type::OneOrEach(one) = &field.form else { return None };
    table.get(field.key).filter(|item| is_each(item, one))
}

/// Whether `item` is a list of values of the form `one`, rather than just one of them.
pub fn is_each(item: &Item, one: &Type) -> bool {
    if *one == Type::Vector { item.get(0).is_some_and(Item::is_array) } else { item.is_array() }
}

/// Sends each particle's index to its new one, or to `None` if it has gone.
type Renumbering<'a> = &'a dyn Fn(i64) -> Option<i64>;

/// Renumbers the particles that a table names, and says whether it still means anything.
pub(super) fn renumber_table(table: &mut Item, fields: &[Field], map: Renumbering<'_>) -> bool {
    let survives = |field: &Field| {
        tree::entry(table, field.key).is_none_or(|item| {
            let had_enough = tree::count(Some(item)) >= field.fewest;
            renumber(item, &field.form, map)
                && (tree::count(Some(item)) >= field.fewest || !had_enough)
        })
    };
    fields.iter().map(survives).filter(|survives| !survives).count() == 0
}

fn renumber(item: &mut Item, form: &Type, map: Renumbering<'_>) -> bool {
    match form {
        Type::Particle => item.as_integer().is_none_or(|old| {
            let new = map(old);
            new.filter(|&new| new != old)
                .into_iter()
                .for_each(|new| tree::assign(item, new.into()));
            new.is_some()
        }),
        Type::List(each) => {
            tree::retain(item, |_, item| renumber(item, each, map));
            true
        }
        Type::Pair(each) => {
            (0..2).all(|index| item.get_mut(index).is_none_or(|item| renumber(item, each, map)))
        }
        Type::Table(schema) => renumber_table(item, &schema.fields, map),
        _ => true,
    }
}
