//! What objects and forces are called, by overrides and by messages alike.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Node;
use crate::Fault;
use crate::format::fault::excerpt;
use crate::limits::MAX_NAME_LENGTH;

/// Each table's name: the one given, or else its kind and its place among the tables of that kind,
/// as in `strand-2`. A default that another table has taken moves on to the next number.
pub(crate) fn of(tables: &[Node]) -> Vec<String> {
    let given = BTreeSet::from_iter(tables.iter().filter_map(|table| table.text("name")));
    let mut counts = BTreeMap::new();
    let name = |table| {
        let kind = Node::text(table, "kind").unwrap_or("unnamed");
        let count = counts.entry(kind).or_insert(0_usize);
        *count += 1;
        if let Some(name) = table.text("name") {
            return name.to_owned();
        }
        loop {
            let name = format!("{}-{count}", excerpt(kind));
            if !given.contains(name.as_str()) {
                return name;
            }
            *count += 1;
        }
    };
    tables.iter().map(name).collect()
}

/// The table that each name stands for, in the sections that overrides have looked in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index(BTreeMap<String, Arc<BTreeMap<String, usize>>>);

impl Index {
    /// The first of a section's `tables` that goes by `name`.
    pub fn find(&mut self, section: &str, tables: &[Node], name: &str) -> Option<usize> {
        let index = self.0.entry(section.to_owned()).or_insert_with(|| {
            let mut index = BTreeMap::new();
            for (table, name) in of(tables).into_iter().enumerate() {
                index.entry(name).or_insert(table);
            }
            Arc::new(index)
        });
        index.get(name).copied()
    }

    /// Must be called when a section's names may have changed.
    pub fn forget(&mut self, section: &str) {
        self.0.remove(section);
    }
}

/// Checks that a name can be shown on one line.
pub(crate) fn check(name: &str) -> Result<(), Fault> {
    let advice = if name.trim().is_empty() {
        "a name cannot be blank".to_owned()
    } else if name.contains(char::is_control) {
        "a name cannot hold line breaks or other control characters".to_owned()
    } else if name.chars().count() > MAX_NAME_LENGTH {
        format!("it is past the limit of {MAX_NAME_LENGTH} characters")
    } else {
        return Ok(());
    };
    Err(Fault::invalid("name", advice))
}
