//! Edits that go by an object's particles: pins, links, and taking a point out.
//!
//! A link cannot leave its object, so linking two networks makes them one.

use std::collections::BTreeSet;

use sinew_core::Vector;
use sinew_scenes::schema::{Field, Type};
use sinew_scenes::{Piece, Registry};
use toml_edit::{InlineTable, Item, Value};

use super::entries::{self, Section};
use super::starter;
use super::tree::{self, Address, Step};

/// One particle of one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub object: usize,
    pub particle: usize,
}

/// An end of a new link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Old(Member),
    New(Vector<3>),
}

/// What these edits need to know of the scene as it was before them.
#[derive(Clone, Copy)]
pub struct Surgeon<'a> {
    pub registry: &'a Registry,
    pub pieces: &'a [Piece],
    pub dimension: usize,
}

/// An index from 0, in an object with `count` particles.
fn resolve(index: i64, count: usize) -> i64 {
    if index < 0 { index + count as i64 } else { index }
}

impl Surgeon<'_> {
    fn count(self, object: usize) -> usize {
        self.pieces[object].part.particles.len()
    }

    fn table(self, root: &mut Item, object: usize) -> Result<(&mut Item, Vec<Field>), String> {
        let table = Section::Object.address(object).get_mut(root).ok_or("The object has gone")?;
        let fields = Section::Object.fields(table, self.registry).ok_or("Its kind is unknown")?;
        Ok((table, fields))
    }

    /// Pins a particle, or frees one that is pinned.
    pub fn toggle_pin(self, root: &mut Item, member: Member) -> Result<(), String> {
        let ((table, fields), count) =
            (self.table(root, member.object)?, self.count(member.object));
        if fields.iter().all(|field| field.key != "pins") {
            return Err(format!(
                "\"{}\" takes no pins: it is fixed already",
                self.pieces[member.object].name
            ));
        }
        let is_this = |pin: &Item| {
            pin.as_integer().is_some_and(|pin| resolve(pin, count) == member.particle as i64)
        };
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

    /// Adds `link` to the list `key` of a network, and returns that network. If both ends are new,
    /// so is the network, and it has the keys `fresh`.
    pub fn link(
        self,
        root: &mut Item,
        ends: [End; 2],
        (key, link): (&str, InlineTable),
        fresh: Vec<(&str, Value)>,
    ) -> Result<usize, String> {
        let mut owners = BTreeSet::new();
        for end in ends {
            let End::Old(Member { object, .. }) = end else { continue };
            let kind = tree::text(self.table(root, object)?.0, "kind").unwrap_or_default();
            if kind != "network" {
                let name = &self.pieces[object].name;
                return Err(format!(
                    "Springs and rods join loose particles and networks, and \"{name}\" is a {kind}"
                ));
            }
            owners.insert(object);
        }
        let network = match (owners.first(), owners.last()) {
            (Some(&first), Some(&last)) if first != last => self.merge(root, first, last)?,
            (Some(&only), _) => only,
            _ => {
                let keys = [("points", tree::list([]))].into_iter().chain(fresh);
                entries::add_object(root, self.pieces, ["network"; 2], keys)
            }
        };
        let (table, fields) = self.table(root, network)?;
        let indices = ends.map(|end| match end {
            End::Old(Member { object, particle }) if object == network => particle as i64,
            End::Old(Member { particle, .. }) => (self.count(network) + particle) as i64,
            End::New(point) => self.add_point(table, &fields, point) as i64,
        });
        if indices[0] == indices[1] {
            return Err("A link needs two particles: drag from one to another".to_owned());
        }
        let mut whole = InlineTable::from_iter([("ends", Value::from_iter(indices))]);
        whole.extend(link);
        tree::push(table, key, whole.into());
        Ok(network)
    }

    /// Adds a point that is like the last one, and returns its index.
    fn add_point(self, table: &mut Item, fields: &[Field], point: Vector<3>) -> usize {
        let count = tree::count(table.get("points"));
        anchor_indices(table, fields, count);
        for field in fields {
            if let Some(last) =
                each(table, field).and_then(|values| tree::copy(values.get(count.checked_sub(1)?)?))
            {
                tree::push(table, field.key, last);
            }
        }
        tree::push(table, "points", tree::vector(point, self.dimension));
        count
    }

    /// Moves the network `later` into `earlier`, whose surface it takes, and returns that.
    fn merge(self, root: &mut Item, earlier: usize, later: usize) -> Result<usize, String> {
        let (name, counts) =
            (&self.pieces[later].name, [earlier, later].map(|object| self.count(object)));
        if entries::referred_to(root).contains(name) {
            return Err(format!(
                "\"{name}\" cannot join another network while a force or input names it"
            ));
        }
        let mut guest = self.table(root, later)?.0.clone();
        let (host, fields) = self.table(root, earlier)?;
        if [&*host, &guest].iter().any(|table| table.get("motion").is_some()) {
            return Err("A network that has a `motion` cannot be joined to another".to_owned());
        }
        anchor_indices(host, &fields, counts[0]);
        renumber_table(&mut guest, &fields, &|index| {
            Some(resolve(index, counts[1]) + counts[0] as i64)
        });
        for field in &fields {
            match &field.form {
                Type::List(_) => {
                    let items = tree::items(guest.get(field.key)).filter_map(tree::copy);
                    items.for_each(|item| tree::push(host, field.key, item));
                }
                Type::OneOrEach(_) => {
                    let values = [
                        self.spread(host, field, counts[0]),
                        self.spread(&guest, field, counts[1]),
                    ]
                    .concat();
                    if values.iter().any(|value| value.to_string() != values[0].to_string()) {
                        tree::set(host, field.key, tree::list(values));
                    } else if each(host, field).is_some() {
                        tree::set(host, field.key, values[0].clone());
                    }
                }
                _ => {}
            }
        }
        entries::delete(root, self.pieces, &BTreeSet::from([later]));
        Ok(earlier)
    }

    /// The value of a key for each of `count` points, however it is given.
    fn spread(self, table: &Item, field: &Field, count: usize) -> Vec<Value> {
        if let Some(values) = each(table, field) {
            return tree::items(Some(values)).filter_map(tree::copy).collect();
        }
        let one =
            table.get(field.key).and_then(tree::copy).or(starter::default(field, self.dimension));
        vec![one.unwrap_or_else(|| tree::vector(Vector::ZERO, self.dimension)); count]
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
            entries::revise_references(root, |section, name, table| {
                let fields = section.fields(table, self.registry).unwrap_or_default();
                name != self.pieces[object].name || renumber_table(table, &fields, &map)
            });
        }
        Ok(true)
    }
}

/// The list under a key that gives one value for all points or one for each, if it does the latter.
fn each<'a>(table: &'a Item, field: &Field) -> Option<&'a Item> {
    let Type::OneOrEach(one) = &field.form else { return None };
    table.get(field.key).filter(|item| is_each(item, one))
}

/// Whether `item` is a list of values of the form `one`, rather than just one of them.
pub fn is_each(item: &Item, one: &Type) -> bool {
    if *one == Type::Vector { item.get(0).is_some_and(Item::is_array) } else { item.is_array() }
}

/// Counts every index from the start, since the end is about to move.
fn anchor_indices(table: &mut Item, fields: &[Field], count: usize) {
    renumber_table(table, fields, &|index| Some(resolve(index, count)));
}

/// Sends each particle's index to its new one, or to `None` if it has gone.
type Renumbering<'a> = &'a dyn Fn(i64) -> Option<i64>;

/// Renumbers the particles that a table names, and says whether it still means anything.
fn renumber_table(table: &mut Item, fields: &[Field], map: Renumbering<'_>) -> bool {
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
