//! Adds, renames and deletes the tables of a scene: its objects, joints, forces and inputs.

use std::collections::{BTreeMap, BTreeSet};

use sinew_scenes::schema::{Field, Type};
use sinew_scenes::{Plugin, Registry, Schema};
use toml_edit::{InlineTable, Item, Value};

use super::references;
use super::tree::{self, Address, Step};

/// A list of tables at the top of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Object,
    Joint,
    Force,
    Input,
}

impl Section {
    pub const ALL: [Self; 4] = [Self::Object, Self::Joint, Self::Force, Self::Input];

    pub fn key(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Joint => "joint",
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

    /// What each of its tables is called. One with no `name` goes by its kind and its place among those of that kind.
    pub fn names(self, root: &Item) -> Vec<String> {
        let given = BTreeSet::from_iter(self.tables(root).filter_map(|it| tree::text(it, "name")));
        let mut counts = BTreeMap::new();
        let name = |table| {
            let kind = tree::text(table, "kind").unwrap_or("unnamed");
            let count: &mut usize = counts.entry(kind).or_default();
            *count += 1;
            let own = tree::text(table, "name");
            while own.is_none() && given.contains(&*format!("{kind}-{count}")) {
                *count += 1;
            }
            own.map_or_else(|| format!("{kind}-{count}"), str::to_owned)
        };
        self.tables(root).map(name).collect()
    }

    pub fn plugins(self, registry: &Registry) -> Vec<Plugin> {
        match self {
            Self::Object => registry.objects().cloned().collect(),
            Self::Joint => registry.joints().collect(),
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
            Self::Joint => registry.joints().find(|plugin| plugin.name == name),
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

/// The keys of the table at an address, which is one of an object or inside it.
pub fn fields_at(root: &Item, registry: &Registry, address: &Address) -> Option<Vec<Field>> {
    let [_, Step::Index(object), rest @ ..] = &address.0[..] else { return None };
    let own = Section::Object.fields(Section::Object.address(*object).get(root)?, registry)?;
    rest.iter().try_fold(own, |fields, step| {
        let Step::Key(key) = step else { return Some(fields) };
        match &fields.iter().find(|field| field.key == key)?.form {
            Type::List(each) if let Type::Table(schema) = &**each => Some(schema.fields.clone()),
            _ => None,
        }
    })
}

/// A name without any number at its end.
pub fn stem(name: &str) -> &str {
    match name.rsplit_once('-') {
        Some((stem, number)) if number.parse::<u32>().is_ok() => stem,
        _ => name,
    }
}

/// The first of `stem-1`, `stem-2` and so on that is not `taken`.
pub fn fresh_name(name: &str, taken: &BTreeSet<String>) -> String {
    let stem = stem(name);
    let mut names = (1_u64..).map(|number| format!("{stem}-{number}"));
    names.find(|name| !taken.contains(name)).expect("there are more numbers than objects")
}

/// Adds an object or a joint with these keys, named after `stem`, and returns its index.
pub fn add<'a>(
    root: &mut Item,
    section: Section,
    [kind, stem]: [&str; 2],
    keys: impl IntoIterator<Item = (&'a str, Value)>,
) -> usize {
    let name = fresh_name(stem, &BTreeSet::from_iter(section.names(root)));
    let head = [("kind", kind.into()), ("name", name.into())];
    tree::push_table(root, section.key(), InlineTable::from_iter(head.into_iter().chain(keys)));
    tree::count(root.get(section.key())) - 1
}

/// Deletes some tables of a section, and all that name them. What merely follows one is kept, unless it grew there.
pub fn delete(root: &mut Item, section: Section, indices: &BTreeSet<usize>) {
    let (names, named) = (section.names(root), references::named(root, section));
    let Some(tables) = tree::entry(root, section.key()).filter(|_| !indices.is_empty()) else {
        return;
    };
    tree::retain(tables, |index, table| {
        // A name that is left out follows from the table's place in the list, which now changes.
        if named.contains(&names[index]) && table.get("name").is_none() {
            tree::set(table, "name", names[index].as_str().into());
        }
        !indices.contains(&index)
    });
    let gone = BTreeSet::from_iter(indices.iter().filter_map(|&index| names.get(index)));
    if let Some(objects) = tree::entry(root, section.key()).filter(|_| section == Section::Object) {
        tree::retain(objects, |_, table| {
            let is_lost =
                tree::text(table, "follow").is_some_and(|it| gone.iter().any(|name| *name == it));
            if is_lost && tree::text(table, "kind") != Some("hair") {
                tree::remove(table, "follow");
            }
            true
        });
    }
    for other in Section::ALL {
        let is_lost = |(_, table): &(usize, &Item)| {
            references::in_table(other, table, section).iter().any(|name| gone.contains(name))
        };
        let lost = other.tables(root).enumerate().filter(is_lost).map(|it| it.0).collect();
        delete(root, other, &lost);
    }
}

/// Renames a table, wherever it is named. With no `new` name it goes by its kind.
pub fn rename(
    root: &mut Item,
    (section, index): (Section, usize),
    new: Option<&str>,
) -> Result<(), String> {
    let (before, address) =
        (section.names(root), |index: usize| section.address(index).key("name"));
    let Some(old) = before.get(index) else { return Ok(()) };
    match new {
        Some(new) if old != new && before.iter().any(|name| name == new) => {
            return Err(format!("Another {} is already called \"{new}\"", section.key()));
        }
        Some(new) => address(index).set(root, new.into()),
        None => address(index).remove(root),
    }
    // One that goes by its kind may have given way, and so has its name written out.
    for (other, now) in section.names(root).iter().enumerate() {
        if other != index && *now != before[other] {
            address(other).set(root, before[other].as_str().into());
        }
    }
    references::rename(root, section, old, &section.names(root)[index]);
    Ok(())
}
