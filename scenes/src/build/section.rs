//! The lists of tables at the top of a scene: what each table is called and which plugin reads it.

use std::collections::BTreeMap;

use crate::format::document::{Data, Node, names};
use crate::format::error::Mark;
use crate::format::fault::{Step, excerpt, is_near, list};
use crate::{Fault, Scene, SceneError};

/// All the `[[object]]` tables, or all of another such list.
pub(crate) struct Section<'a> {
    scene: &'a Scene,
    key: &'static str,
    pub tables: &'a [Node],
    /// Empty if its tables have no names.
    names: Vec<String>,
}

impl<'a> Section<'a> {
    /// A section whose tables go by number.
    pub fn numbered(scene: &'a Scene, key: &'static str) -> Result<Self, SceneError> {
        let is_table = |node: &Node| matches!(node.data, Data::Table(_));
        let tables = match scene.root.get(key).map(|node| &node.data) {
            None => &[][..],
            Some(Data::List(tables)) if tables.iter().all(is_table) => tables,
            Some(_) => {
                let advice = format!("start each one with [[{key}]], in double brackets");
                return Err(scene.blame(&scene.root, &Fault::invalid(key, advice)));
            }
        };
        Ok(Self { scene, key, tables, names: Vec::new() })
    }

    /// A section whose tables have names, of which two may be the same.
    pub fn loosely_named(scene: &'a Scene, key: &'static str) -> Result<Self, SceneError> {
        let section = Self::numbered(scene, key)?;
        Ok(Self { names: names::of(section.tables), ..section })
    }

    /// A section whose tables each have a different name.
    pub fn named(scene: &'a Scene, key: &'static str) -> Result<Self, SceneError> {
        let section = Self::loosely_named(scene, key)?;
        let mut seen = BTreeMap::new();
        for table in section.tables {
            let (Some(name), Some(node)) = (table.text("name"), table.get("name")) else {
                continue;
            };
            if let Some(first) = seen.insert(name, node.span) {
                // If one of the two is an override, it is the one to blame.
                let spans = if first.source > node.span.source {
                    [first, node.span]
                } else {
                    [node.span, first]
                };
                let labels = ["choose another name", "it is also used here"].map(str::to_owned);
                let marks = spans.into_iter().zip(labels).map(|(span, label)| Mark { span, label });
                let title = format!("two {key}s are named \"{}\"", excerpt(name));
                return Err(scene.report(&title, marks.collect(), &[], &[]));
            }
        }
        Ok(section)
    }

    /// What messages call a table.
    fn owner(&self, index: usize) -> String {
        match self.names.get(index) {
            Some(name) => owner(&self.tables[index], self.key, name),
            None => format!("{}[{index}]", self.key),
        }
    }

    /// Each table with its name, which is empty if they go by number.
    pub fn entries(&self) -> impl Iterator<Item = (&'a Node, &str)> {
        self.tables.iter().zip(self.names.iter().map(String::as_str).chain(std::iter::repeat("")))
    }

    /// Hands `read` each table and its name, and reports the first fault.
    pub fn each(
        &self,
        mut read: impl FnMut(&'a Node, &str) -> Result<(), Fault>,
    ) -> Result<(), SceneError> {
        self.entries().enumerate().try_for_each(|(index, (table, name))| {
            read(table, name).map_err(|fault| self.scene.blame(table, &self.own(index, fault)))
        })
    }

    /// Says which table a fault is in.
    pub fn own(&self, index: usize, fault: Fault) -> Fault {
        // A kind that is itself at fault is no way to refer to its table.
        let owner = match &fault.path[..] {
            [Step::Key(key)] if key == "kind" => format!("[[{}]]", self.key),
            _ => self.owner(index),
        };
        fault.owned_by(&owner)
    }
}

/// What messages call a table of the section `key` that has a name.
pub(crate) fn owner(table: &Node, key: &str, name: &str) -> String {
    format!("{} \"{}\"", excerpt(table.text("kind").unwrap_or(key)), excerpt(name))
}

/// The one of the `choices` that `table` names under `key`.
pub(crate) fn choose<'a, T>(
    table: &Node,
    key: &str,
    choices: &'a BTreeMap<&'static str, T>,
) -> Result<&'a T, Fault> {
    let words = || choices.keys().copied();
    if let Some(word) = table.text(key) {
        return choices.get(word).ok_or_else(|| {
            let fault = Fault::unknown(key, word, words()).at(key);
            let is_slip = key != "kind" || words().any(|known| is_near(word, known));
            if is_slip { fault } else { fault.or_a_plugin(word) }
        });
    }
    let advice = format!("`{key}` must be one of {}", list(words()));
    if table.get(key).is_some() {
        return Err(Fault::invalid(key, advice));
    }
    Err(match table.entries().iter().find(|entry| is_near(&entry.key, key)) {
        Some(slip) => Fault::unknown("key", &slip.key, [key]).on_key(&slip.key),
        None => Fault::new(format!("missing key `{key}`"), advice),
    })
}
