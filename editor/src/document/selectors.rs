//! The tables that choose an object's particles by place, such as `pins = { box = … }`.
//!
//! They go by where particles start, so an edit that moves, adds or removes one could change what
//! they choose. Such an edit moves the table too, or else writes out the indices that it chose.

use sinew_core::Vector;
use sinew_core::limits::MIN_LENGTH;
use sinew_scenes::schema::{Field, Type};
use sinew_scenes::{Piece, Registry};
use toml_edit::{Item, Value};

use super::entries::Section;
use super::places::Place;
use super::references;
use super::tree::{self, Address};

/// A key whose value is, or holds, such a table.
#[derive(Clone)]
pub struct Selector {
    pub address: Address,
    /// The corners of its boxes, and the points that it looks near.
    pub places: Vec<Place>,
    /// The same value with indices in place of those tables.
    pub indices: Value,
}

/// Whether the value of a key that names particles has any table in it.
pub fn has_table(value: &Item) -> bool {
    value.is_table_like() || tree::items(Some(value)).any(Item::is_table_like)
}

/// The selectors of an object, and of the other tables that choose from its particles.
pub fn of(root: &Item, registry: &Registry, object: usize, piece: Option<&Piece>) -> Vec<Selector> {
    let mut search = Search::among(piece);
    let name = piece
        .map(|it| it.name.clone())
        .or_else(|| Section::Object.names(root).into_iter().nth(object));
    let own = Section::Object
        .address(object)
        .get(root)
        .and_then(|it| Section::Object.fields(it, registry));
    let own =
        own.into_iter().flatten().filter(|it| references::owner(Section::Object, it.key).is_none());
    let referring = references::to_particles_of(root, registry, &name.unwrap_or_default());
    for (section, index, fields) in
        [(Section::Object, object, own.collect())].into_iter().chain(referring)
    {
        let address = section.address(index);
        if let Some(table) = address.get(root) {
            search.table(table, &fields, &address);
        }
    }
    search.found
}

/// The particles of a `piece` that a list of indices and tables chooses, as far as they exist.
pub fn chosen(value: &Item, piece: &Piece) -> Vec<usize> {
    let (mut search, count) = (Search::among(Some(piece)), piece.part.particles.len());
    search.selection(value, &Type::List(Box::new(Type::Particle)), Address::default());
    let written = search.found.pop().map(|selector| Item::Value(selector.indices));
    let indices = tree::items(written.as_ref().or(Some(value))).filter_map(Item::as_integer);
    indices.map(|index| resolve(index, count) as usize).filter(|&index| index < count).collect()
}

impl Selector {
    /// Puts the indices in the place of the tables.
    pub fn write_out(&self, root: &mut Item) {
        self.address.set(root, self.indices.clone());
    }

    /// Whether it is the same key as `other`, and chooses the same particles.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.address == other.address && self.indices.to_string() == other.indices.to_string()
    }
}

struct Search {
    positions: Vec<Vector<3>>,
    found: Vec<Selector>,
}

impl Search {
    fn among(piece: Option<&Piece>) -> Self {
        let particles = piece.iter().flat_map(|piece| &piece.part.particles);
        Self { positions: particles.map(|it| it.position).collect(), found: Vec::new() }
    }

    fn table(&mut self, table: &Item, fields: &[Field], address: &Address) {
        for field in fields {
            let (Some(value), address) = (table.get(field.key), address.key(field.key)) else {
                continue;
            };
            if !field.is_selection {
                self.within(value, &field.form, &address);
            } else if has_table(value) {
                self.selection(value, &field.form, address);
            }
        }
    }

    fn within(&mut self, value: &Item, form: &Type, address: &Address) {
        match form {
            Type::Table(schema) => self.table(value, &schema.fields, address),
            Type::List(each) if matches!(**each, Type::Table(_)) => {
                for (index, item) in tree::items(Some(value)).enumerate() {
                    self.within(item, each, &address.index(index));
                }
            }
            _ => {}
        }
    }

    fn selection(&mut self, value: &Item, form: &Type, address: Address) {
        let listed = tree::items(Some(value)).enumerate().map(|(i, item)| (address.index(i), item));
        let whole = value.is_table_like().then(|| (address.clone(), value));
        let (mut places, mut items) = (Vec::new(), Vec::<Value>::new());
        let mut is_chosen = vec![false; self.positions.len()];
        for (address, item) in whole.into_iter().chain(listed) {
            let points = places_of(item, &address);
            let mut choose = |particle: usize| {
                is_chosen.get_mut(particle).is_some_and(|known| !std::mem::replace(known, true))
            };
            if let Some(chosen) = self.chosen(&points) {
                // In a list, a table adds no particle that is there already.
                let is_list = matches!(form, Type::List(_));
                let new = chosen.into_iter().filter(|&particle| choose(particle) || !is_list);
                items.extend(new.map(|particle| Value::from(particle as i64)));
            } else {
                if let Some(index) = item.as_integer() {
                    choose(resolve(index, self.positions.len()) as usize);
                }
                items.extend(tree::copy(item));
            }
            places.extend(points);
        }
        if !places.is_empty() {
            let one = items.pop_if(|_| *form == Type::Particle);
            let indices = one.unwrap_or_else(|| tree::list(items));
            self.found.push(Selector { address, places, indices });
        }
    }

    /// The particle that is nearest to one point, or those in the box between two.
    fn chosen(&self, places: &[Place]) -> Option<Vec<usize>> {
        let (all, at) = (0..self.positions.len(), |particle: &usize| self.positions[*particle]);
        match places {
            [near] => {
                let distance = |particle: &usize| (at(particle) - near.point).length();
                Some(all.min_by(|a, b| distance(a).total_cmp(&distance(b))).into_iter().collect())
            }
            [a, b] => {
                let is_between = |x: f64, a: f64, b: f64| {
                    (x - x.clamp(a.min(b), a.max(b))).abs() <= MIN_LENGTH / 2.0
                };
                let is_inside = |particle: &usize| {
                    (0..3).all(|axis| is_between(at(particle)[axis], a.point[axis], b.point[axis]))
                };
                Some(all.filter(is_inside).collect())
            }
            _ => None,
        }
    }
}

/// An index from 0, in an object with `count` particles.
pub fn resolve(index: i64, count: usize) -> i64 {
    if index < 0 { index + count as i64 } else { index }
}

fn places_of(table: &Item, address: &Address) -> Vec<Place> {
    let corners = Address::of("box");
    let place = |within: Address| {
        let point = tree::read_vector(within.get(table)?)?;
        Some(Place { address: Address([&address.0[..], &within.0].concat()), point })
    };
    [Address::of("near"), corners.index(0), corners.index(1)]
        .into_iter()
        .filter_map(place)
        .collect()
}
