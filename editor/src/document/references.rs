//! Where tables name other tables of the scene.

use std::collections::BTreeSet;

use sinew_scenes::Registry;
use sinew_scenes::schema::Field;
use toml_edit::{Item, Key};

use super::entries::Section;
use super::tree;

/// The keys by which a table of `section` names one of `target`.
pub fn keys(section: Section, target: Section) -> &'static [&'static str] {
    match (section, target) {
        (Section::Object, Section::Object) => &["follow"],
        (Section::Joint, Section::Object) => &["a", "b"],
        (Section::Force | Section::Input, Section::Object) => &["object"],
        (Section::Input, Section::Joint) => &["joint"],
        _ => &[],
    }
}

/// The table of `target` that a `set` input changes, and the rest of its override.
fn overridden(table: &Item, target: Section) -> Option<(String, &str)> {
    let value =
        tree::text(table, "value").filter(|_| tree::text(table, "command") == Some("set"))?;
    let path = value.trim_start().strip_prefix(target.key())?.strip_prefix('.')?;
    if !path.starts_with(['"', '\'']) {
        let (name, rest) = path.split_at(path.find(['.', '=', '['])?);
        return Some((name.trim().to_owned(), rest));
    }
    let key = |end: usize| Some((path[..end].parse::<Key>().ok()?.get().to_owned(), &path[end..]));
    path.match_indices(['"', '\'']).find_map(|(quote, _)| key(quote + 1))
}

/// The tables of `target` that one of `section` names.
pub fn in_table(section: Section, table: &Item, target: Section) -> Vec<String> {
    let keyed = keys(section, target).iter().filter_map(|key| tree::text(table, key));
    keyed.map(str::to_owned).chain(overridden(table, target).map(|it| it.0)).collect()
}

/// The tables of `target` that any other names.
pub fn named(root: &Item, target: Section) -> BTreeSet<String> {
    let of =
        |section: Section| section.tables(root).flat_map(move |it| in_table(section, it, target));
    Section::ALL.into_iter().flat_map(of).collect()
}

/// The key that names the object whose particles a `key` of a table lists. With none they are the table's own.
pub fn owner(section: Section, key: &str) -> Option<&'static str> {
    match (section, key) {
        (Section::Object, "scalp") => Some("follow"),
        (Section::Object, _) => None,
        (Section::Joint, "to") => Some("b"),
        _ => Some(keys(section, Section::Object)[0]),
    }
}

/// The tables that name the object with this `name`, each with those of its keys that may list particles of that.
pub fn to_particles_of(
    root: &Item,
    registry: &Registry,
    name: &str,
) -> Vec<(Section, usize, Vec<Field>)> {
    let of = |section: Section| {
        let naming = section
            .tables(root)
            .enumerate()
            .filter(move |it| in_table(section, it.1, Section::Object).iter().any(|it| it == name));
        naming.map(move |(index, table)| {
            let mut fields = section.fields(table, registry).unwrap_or_default();
            fields.retain(|it| {
                owner(section, it.key).and_then(|key| tree::text(table, key)) == Some(name)
            });
            (section, index, fields)
        })
    };
    Section::ALL.into_iter().flat_map(of).collect()
}

/// Has all that names the table `old` of `target` name `new`.
pub fn rename(root: &mut Item, target: Section, old: &str, new: &str) {
    for section in Section::ALL.into_iter().filter(|_| old != new) {
        let Some(tables) = tree::entry(root, section.key()) else { continue };
        tree::retain(tables, |_, table| {
            for key in keys(section, target) {
                if tree::text(table, key) == Some(old) {
                    tree::set(table, key, new.into());
                }
            }
            if let Some((_, rest)) = overridden(table, target).filter(|it| it.0 == old) {
                let value = format!("{}.{}{rest}", target.key(), Key::new(new));
                tree::set(table, "value", value.into());
            }
            true
        });
    }
}
