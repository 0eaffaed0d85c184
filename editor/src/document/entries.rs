//! Adds, copies, renames and deletes a scene's objects, forces and inputs, and keeps the forces and
//! inputs pointing at the objects that they meant.

use std::collections::BTreeSet;

use sinew_scenes::schema::Field;
use sinew_scenes::{Piece, Plugin, Registry, Schema};
use toml_edit::{InlineTable, Item, Value};

use super::tree::{self, Address};

/// A list of tables at the top of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Object,
    Force,
    Input,
}

/// The sections whose tables may name an object.
pub const REFERRING: [Section; 2] = [Section::Force, Section::Input];

impl Section {
    pub fn key(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Force => "force",
            Self::Input => "input",
        }
    }

    /// The key under which a table names its plugin.
    pub fn chooser(self) -> &'static str {
        if self == Self::Input { "command" } else { "kind" }
    }

    pub fn address(self, index: usize) -> Address {
        Address::of(self.key()).index(index)
    }

    pub fn tables(self, root: &Item) -> impl Iterator<Item = &Item> {
        tree::items(root.get(self.key()))
    }

    pub fn plugins(self, registry: &Registry) -> Vec<Plugin> {
        match self {
            Self::Object => registry.objects().cloned().collect(),
            Self::Force => registry.forces().cloned().collect(),
            Self::Input => registry.commands().collect(),
        }
    }

    /// Every key that a table takes besides its chooser, or `None` if its plugin is unknown.
    pub fn fields(self, table: &Item, registry: &Registry) -> Option<Vec<Field>> {
        let name = tree::text(table, self.chooser())?;
        let is_chosen = |plugin: &&Plugin| plugin.name == name;
        let Plugin { schema, common, .. } = match self {
            Self::Object => registry.objects().find(is_chosen).cloned(),
            Self::Force => registry.forces().find(is_chosen).cloned(),
            Self::Input => registry.commands().find(|plugin| plugin.name == name),
        }?;
        let all = Schema::new("", [schema.fields, common.fields].concat());
        Some(
            all.preset(|key| tree::text(table, key))
                .map_or(all.clone(), |preset| all.under(preset))
                .fields,
        )
    }
}

/// The first of `stem-1`, `stem-2` and so on that is not `taken`.
fn fresh_name(stem: &str, taken: &BTreeSet<String>) -> String {
    let stem = match stem.rsplit_once('-') {
        Some((stem, number)) if number.parse::<u32>().is_ok() => stem,
        _ => stem,
    };
    let mut names = (1_u64..).map(|number| format!("{stem}-{number}"));
    names.find(|name| !taken.contains(name)).expect("there are more numbers than objects")
}

fn names(pieces: &[Piece]) -> BTreeSet<String> {
    pieces.iter().map(|piece| piece.name.clone()).collect()
}

/// Adds an object with these keys, named after `stem`, and returns its index.
pub fn add_object<'a>(
    root: &mut Item,
    pieces: &[Piece],
    [kind, stem]: [&str; 2],
    keys: impl IntoIterator<Item = (&'a str, Value)>,
) -> usize {
    let head = [("kind", kind.into()), ("name", fresh_name(stem, &names(pieces)).into())];
    tree::push_table(root, "object", InlineTable::from_iter(head.into_iter().chain(keys)));
    tree::count(root.get("object")) - 1
}

/// Adds a copy of each of these objects, and returns the indices of the copies.
pub fn duplicate(root: &mut Item, pieces: &[Piece], objects: &BTreeSet<usize>) -> BTreeSet<usize> {
    let (first, mut taken) = (tree::count(root.get("object")), names(pieces));
    for (index, piece) in objects.iter().filter_map(|&index| Some((index, pieces.get(index)?))) {
        if let Some(Value::InlineTable(mut copy)) =
            Section::Object.address(index).get(root).and_then(tree::copy)
        {
            let name = fresh_name(&piece.name, &taken);
            copy.insert("name", name.as_str().into());
            taken.insert(name);
            tree::push_table(root, "object", copy);
        }
    }
    (first..tree::count(root.get("object"))).collect()
}

/// Shows `keep` each force and input that names an object, with that name, and drops those for
/// which it is false.
pub fn revise_references(root: &mut Item, mut keep: impl FnMut(Section, &str, &mut Item) -> bool) {
    for section in REFERRING {
        let Some(tables) = tree::entry(root, section.key()) else { continue };
        tree::retain(tables, |_, table| {
            let name = tree::text(table, "object").map(str::to_owned);
            name.is_none_or(|name| keep(section, &name, table))
        });
    }
}

/// The names of the objects that forces and inputs act on.
pub fn referred_to(root: &Item) -> BTreeSet<String> {
    let tables = REFERRING.into_iter().flat_map(|section| section.tables(root));
    tables.filter_map(|table| tree::text(table, "object").map(str::to_owned)).collect()
}

/// Deletes objects, and the forces and inputs that act on them.
pub fn delete(root: &mut Item, pieces: &[Piece], objects: &BTreeSet<usize>) {
    let referred = referred_to(root);
    let Some(tables) = tree::entry(root, "object") else { return };
    tree::retain(tables, |index, table| {
        // A name that is left out follows from the object's place in the list, which now changes.
        if let Some(piece) = pieces.get(index).filter(|piece| referred.contains(&piece.name))
            && table.get("name").is_none()
        {
            tree::set(table, "name", piece.name.as_str().into());
        }
        !objects.contains(&index)
    });
    let gone =
        BTreeSet::from_iter(objects.iter().filter_map(|&index| Some(&*pieces.get(index)?.name)));
    revise_references(root, |_, name, _| !gone.contains(name));
}

pub fn rename(root: &mut Item, pieces: &[Piece], object: usize, new: &str) -> Result<(), String> {
    let Some(old) = pieces.get(object).map(|piece| &piece.name).filter(|old| *old != new) else {
        return Ok(());
    };
    if names(pieces).contains(new) {
        return Err(format!("Another object is already called \"{new}\""));
    }
    Section::Object.address(object).key("name").set(root, new.into());
    revise_references(root, |_, name, table| {
        if name == old {
            tree::set(table, "object", new.into());
        }
        true
    });
    Ok(())
}
