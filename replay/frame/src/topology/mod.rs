//! All that has ever existed in a run, as named tables, and the edits that made them.
//!
//! An *edit* is a list of tables too. `NAME` has rows to add, and `removed NAME` has the indices of rows to
//! remove. Indices are those of the world, and are never used again. *Version* n is what exists after n
//! edits. In every version, each element's particles exist.
//!
//! | Table | Columns |
//! |---|---|
//! | `particles` | object, mass, radius, pinned |
//! | `links` | two particles, collides |
//! | `edges`, `triangles` | particles |
//! | `bodies` | object, first particle, number of particles, inertia tensor as drawn for a kilogram |
//! | `joints` | [form](crate::JointForm), object `a`, object `b` or −1 |
//! | `splits` | a copy that a tear has made, its parent, and the mass that the parent has after the edit |
//! | `elements KIND NAME` | particles |
//!
//! Recordings store edits, so these names and columns never change. A table of any other name is skipped.

mod excerpt;
mod sources;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

pub use excerpt::Excerpt;
use sinew_core::{Field, Subject, Vector};
pub use table::TableLog;

use crate::{DrawList, DrawnJoint};

/// The tables that every log starts with: each name, its width, and how many of its columns are particles.
const BUILT_IN: [(&str, usize, usize); 7] = [
    ("particles", 4, 0),
    ("links", 3, 2),
    ("edges", 2, 2),
    ("triangles", 3, 3),
    ("bodies", 12, 0),
    ("joints", 3, 0),
    ("splits", 3, 0),
];

/// The place of that table among those.
const SPLITS: usize = 6;

const REMOVED: &str = "removed ";
const ELEMENTS: &str = "elements ";

pub struct TopologyLog {
    tables: Vec<TableLog>,
    by_name: BTreeMap<String, usize>,
    /// The tables that each edit changed.
    edited: Vec<Vec<u32>>,
    /// How many existing elements each particle has.
    degrees: Vec<u32>,
    /// The mass of each particle that has been split, from each version in which it was.
    masses: BTreeMap<(u32, u32), f64>,
    /// The draw list that was last asked for, and its version.
    drawn: Mutex<Option<(u32, Arc<DrawList>)>>,
}

impl Clone for TopologyLog {
    fn clone(&self) -> Self {
        let (tables, by_name) = (self.tables.clone(), self.by_name.clone());
        Self {
            tables,
            by_name,
            edited: self.edited.clone(),
            degrees: self.degrees.clone(),
            masses: self.masses.clone(),
            drawn: Mutex::default(),
        }
    }
}

impl Default for TopologyLog {
    fn default() -> Self {
        Self::with(BUILT_IN.map(|(name, width, arity)| TableLog::new(name, width, arity)).into())
    }
}

impl TopologyLog {
    fn with(tables: Vec<TableLog>) -> Self {
        let by_name = tables.iter().map(|table| table.name.clone()).zip(0..).collect();
        let (edited, degrees, masses, drawn) = Default::default();
        Self { tables, by_name, edited, degrees, masses, drawn }
    }

    /// The latest version.
    pub fn version(&self) -> u32 {
        self.edited.len() as u32
    }

    pub fn particles(&self) -> &TableLog {
        &self.tables[0]
    }

    pub fn links(&self) -> &TableLog {
        &self.tables[1]
    }

    pub fn edges(&self) -> &TableLog {
        &self.tables[2]
    }

    pub fn triangles(&self) -> &TableLog {
        &self.tables[3]
    }

    /// Each rigid body's object and particles, in order. All are there from the start, and one lasts as its particles do.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = (u32, Range<u32>)> + Clone {
        let body = |[object, first, count]: [u32; 3]| (object, first..first.saturating_add(count));
        (0..self.tables[4].rows()).map(move |row| body(self.tables[4].corners(row)))
    }

    /// Whether a version has the rigid body with this index.
    pub fn has_body(&self, body: usize, version: u32) -> bool {
        self.particles().lifetime(self.tables[4].row(body)[1] as usize).contains(&version)
    }

    /// The inertia tensor of that body for a kilogram, in its own axes.
    pub fn inertia(&self, body: usize) -> [Vector<3>; 3] {
        std::array::from_fn(|k| Vector(self.tables[4].row(body).as_chunks().0[1 + k]))
    }

    /// The joint with this index, if there is one.
    pub fn joint(&self, index: u32) -> Option<DrawnJoint> {
        self.tables[5].values.as_chunks().0.get(index as usize).map(DrawnJoint::of_row)
    }

    /// Each joint, whether or not it ever holds. A frame has the lines of those that do.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = DrawnJoint> {
        self.tables[5].values.as_chunks().0.iter().map(DrawnJoint::of_row)
    }

    /// Every table but the particles.
    pub fn element_tables(&self) -> &[TableLog] {
        &self.tables[1..]
    }

    /// Those of plugins, each with its kind in the world.
    pub(crate) fn plugin_tables(&self) -> impl Iterator<Item = (u32, &TableLog)> {
        self.tables[BUILT_IN.len()..].iter().filter_map(|it| Some((kind_of(&it.name)?, it)))
    }

    /// The particle that a tear has split this one from, if any has.
    pub fn parent(&self, particle: u32) -> Option<u32> {
        let splits = self.tables[SPLITS].values.as_chunks::<3>().0;
        let place = splits.binary_search_by_key(&particle, |row| row[0] as u32).ok()?;
        Some(splits[place][1] as u32)
    }

    /// A particle's object, its mass at birth, its radius, and whether it is pinned.
    pub fn particle(&self, index: usize) -> (u32, f64, f64, bool) {
        let row = self.particles().row(index);
        (row[0] as u32, row[1], row[2], row[3] != 0.0)
    }

    /// Its mass in a version. What is torn from it takes some.
    pub fn mass(&self, index: usize, version: u32) -> f64 {
        let since = self.masses.range((index as u32, 0)..=(index as u32, version)).next_back();
        since.map_or(self.particle(index).1, |it| *it.1)
    }

    pub fn collides(&self, link: usize) -> bool {
        self.links().row(link)[2] != 0.0
    }

    /// For each edge that there has been by a `version`, the colliding links that have ever joined its ends.
    pub fn links_of_edges(&self, version: u32) -> Vec<Vec<usize>> {
        let ends = |table: &TableLog, row: usize| {
            let [a, b] = [0, 1].map(|k| table.row(row)[k] as u32);
            [a.min(b), a.max(b)]
        };
        let mut links = BTreeMap::<_, Vec<_>>::new();
        for link in (0..self.links().born_by(version)).filter(|&link| self.collides(link)) {
            links.entry(ends(self.links(), link)).or_default().push(link);
        }
        let of_edge =
            |edge: usize| links.get(&ends(self.edges(), edge)).cloned().unwrap_or_default();
        (0..self.edges().born_by(version)).map(of_edge).collect()
    }

    /// What to draw for a version. Asking for the same one again costs nothing.
    pub fn draw_list(&self, version: u32) -> Arc<DrawList> {
        let mut drawn = self.drawn.lock().unwrap_or_else(PoisonError::into_inner);
        drawn.take_if(|known| known.0 != version);
        drawn.get_or_insert_with(|| (version, Arc::new(DrawList::new(self, version)))).1.clone()
    }

    /// Makes the next version, at a cost in proportion to the edit. After an error the log is of no use.
    pub fn apply(&mut self, edit: &[Field]) -> Result<(), String> {
        let (version, mut edited) = (self.version() + 1, Vec::new());
        let (removals, births): (Vec<&Field>, _) =
            edit.iter().partition(|field| field.name.starts_with(REMOVED));
        for field in births {
            edited.extend(self.add_rows(field, version)?);
        }
        let removed_before = self.particles().removals.len();
        for field in removals {
            edited.extend(self.remove_rows(field, version)?);
        }
        edited.sort_unstable();
        edited.dedup();
        self.edited.push(edited);
        let removed = &self.particles().removals[removed_before..];
        match removed.iter().find(|&&particle| self.degrees[particle as usize] > 0) {
            Some(particle) => Err(format!("an element outlives its particle {particle}")),
            None => Ok(()),
        }
    }

    /// The edit that made a version.
    pub fn edit(&self, version: u32) -> Vec<Field> {
        let mut edit = Vec::new();
        for table in self.edited[version as usize - 1].iter().map(|&i| &self.tables[i as usize]) {
            let [start, end] = [version - 1, version].map(|it| table.born_by(it) * table.width);
            let removed = &table.removed_by(version)[table.removed_by(version - 1).len()..];
            push_rows(&mut edit, &table.name, table.width, table.values[start..end].to_vec());
            push_removals(&mut edit, &table.name, removed);
        }
        edit
    }

    /// Returns the index of the table, if its name is known.
    fn add_rows(&mut self, field: &Field, version: u32) -> Result<Option<u32>, String> {
        let Field { name, width, values, .. } = field;
        if kind_of(name).is_some() && !self.by_name.contains_key(name) {
            self.by_name.insert(name.clone(), self.tables.len());
            self.tables.push(TableLog::new(name, *width, *width));
        }
        let Some(&index) = self.by_name.get(name) else { return Ok(None) };
        let table = &self.tables[index];
        if *width == 0 || *width != table.width || !values.len().is_multiple_of(*width) {
            return Err(format!("the table {name:?} has the wrong shape"));
        }
        for &node in values.chunks(*width).flat_map(|row| &row[..table.arity]) {
            let missing = || format!("an element names particle {node}, which does not exist");
            self.degrees[self.tables[0].existing_row(node).ok_or_else(missing)?] += 1;
        }
        if index == SPLITS {
            self.add_splits(values.as_chunks().0, version)?;
        }
        self.tables[index].add(values, version);
        self.degrees.resize(self.particles().rows(), 0);
        Ok(Some(index as u32))
    }

    /// Checks them, and gives the parents their masses.
    fn add_splits(&mut self, rows: &[[f64; 3]], version: u32) -> Result<(), String> {
        let mut last = self.tables[SPLITS].values.iter().nth_back(2).copied().unwrap_or(0.0);
        for &[copy, parent, mass] in rows {
            let is_alike = || self.particle(copy as usize).0 == self.particle(parent as usize).0;
            let is_whole = copy.fract() == 0.0 && parent.fract() == 0.0 && parent >= 0.0;
            let is_in_order =
                is_whole && parent.max(last) < copy && copy < self.particles().rows() as f64;
            if !(is_in_order && is_alike() && mass.is_normal() && mass > 0.0) {
                return Err(format!("particle {copy} cannot have been split from {parent}"));
            }
            self.masses.insert((parent as u32, version), mass);
            last = copy;
        }
        Ok(())
    }

    fn remove_rows(&mut self, field: &Field, version: u32) -> Result<Option<u32>, String> {
        let Some(&index) = self.by_name.get(&field.name[REMOVED.len()..]) else { return Ok(None) };
        let table = &mut self.tables[index];
        for &number in &field.values {
            let Some(row) = table.remove(number, version) else {
                return Err(format!(
                    "it removes row {number} of {:?}, which does not exist",
                    table.name
                ));
            };
            table.nodes(row).for_each(|node| self.degrees[node as usize] -= 1);
        }
        Ok(Some(index as u32))
    }
}

/// The kind of plugin element that a table holds, if it holds any.
fn kind_of(name: &str) -> Option<u32> {
    name.strip_prefix(ELEMENTS)?.split(' ').next()?.parse().ok()
}

/// Adds rows to an edit, if there are any.
fn push_rows(edit: &mut Vec<Field>, name: &str, width: usize, values: Vec<f64>) {
    if !values.is_empty() {
        edit.push(Field::new(name, Subject::World, width, values));
    }
}

fn push_removals(edit: &mut Vec<Field>, name: &str, rows: &[u32]) {
    push_rows(edit, &format!("{REMOVED}{name}"), 1, rows.iter().map(|&row| row.into()).collect());
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn table(name: &str, width: usize, values: &[u32]) -> Field {
        Field::new(name, Subject::World, width, values.iter().map(|&it| it.into()).collect())
    }

    /// A log whose first version has a free particle in each of these objects.
    pub fn with_particles(objects: &[u32]) -> TopologyLog {
        let mut topology = TopologyLog::default();
        let rows = Vec::from_iter(objects.iter().flat_map(|&object| [object, 1, 1, 0]));
        topology.apply(&[table("particles", 4, &rows)]).unwrap();
        topology
    }

    #[test]
    fn each_edit_comes_back_less_the_tables_that_are_not_known() {
        let mut topology = with_particles(&[0; 3]);
        let edits = [
            vec![table("edges", 2, &[0, 1, 1, 2]), table("elements 2 pulley", 3, &[0, 1, 2])],
            vec![table("edges", 2, &[0, 2]), table("removed edges", 1, &[2, 0])],
        ];
        for edit in &edits {
            let future = [table("tetrahedra", 4, &[9; 4]), table("removed seams", 1, &[7])];
            topology.apply(&[edit, &future[..]].concat()).unwrap();
        }
        assert_eq!([2, 3].map(|version| topology.edit(version)), edits);
        let edges = |version| Vec::from_iter(topology.edges().existing(version));
        assert_eq!([1, 2, 3].map(edges), [vec![], vec![0, 1], vec![1]]);
    }

    #[test]
    fn an_edit_that_would_leave_an_element_without_a_particle_is_refused() {
        let cases = [
            (table("edges", 2, &[0, 3]), "names particle 3"),
            (table("edges", 2, &[0, 2]), "names particle 2"),
            (table("edges", 1, &[0]), "wrong shape"),
            (table("elements 0 nothing", 0, &[]), "wrong shape"),
            (table("removed edges", 1, &[0, 0]), "removes row 0"),
            (table("splits", 3, &[3, 0, 1]), "particle 3 cannot"),
            (table("splits", 3, &[1, 1, 1]), "particle 1 cannot"),
            (table("splits", 3, &[1, 0, 0]), "particle 1 cannot"),
            (table("removed particles", 1, &[1]), "outlives its particle 1"),
        ];
        for (field, cause) in cases {
            let mut topology = with_particles(&[0; 3]);
            topology
                .apply(&[table("edges", 2, &[0, 1]), table("removed particles", 1, &[2])])
                .unwrap();
            let error = topology.apply(&[field]).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
