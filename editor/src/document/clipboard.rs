//! Objects as the text of a scene, which another window, or a text editor, can take.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use sinew_scenes::{Registry, Scene};
use toml_edit::{DocumentMut, InlineTable, Item, Value};

use super::entries::{Section, fresh_name};
use super::{paths, tree};

/// A scene of these objects, and of the joints that hold them to nothing else but the ground.
pub fn excerpt(root: &Item, objects: &BTreeSet<usize>) -> DocumentMut {
    let mut excerpt = DocumentMut::new();
    tree::set(excerpt.as_item_mut(), "dimension", (tree::dimension(root) as i64).into());
    copy_tables(root, excerpt.as_item_mut(), objects);
    excerpt
}

/// The text of one, whose paths no longer depend on the `folder` of its scene.
pub fn text(mut excerpt: DocumentMut, registry: &Registry, folder: Option<&Path>) -> String {
    repath(excerpt.as_item_mut(), registry, |old| {
        paths::written(&folder.unwrap_or(Path::new("")).join(old), None)
    });
    excerpt.to_string()
}

/// Reads any scene's text, for a scene of this `dimension` in this `folder`.
pub fn read(
    text: &str,
    dimension: usize,
    registry: &Registry,
    folder: Option<&Path>,
) -> Result<DocumentMut, String> {
    let scene = Scene::parse("the clipboard", text)
        .map_err(|it| format!("it is not a scene's text: {}", it.headline()))?;
    let mut excerpt: DocumentMut = scene.text().parse().map_err(|_| "it is not a scene's text")?;
    let root = excerpt.as_item_mut();
    if !Section::Object.tables(root).any(Item::is_table_like) {
        return Err("it has no [[object]]".to_owned());
    }
    if root.get("dimension").is_some() && tree::dimension(root) != dimension {
        return Err(format!(
            "it is from a {}D scene, and this one is {dimension}D",
            tree::dimension(root)
        ));
    }
    repath(root, registry, |old| paths::written(old, folder).filter(|_| old.is_absolute()));
    Ok(excerpt)
}

fn repath(root: &mut Item, registry: &Registry, new: impl Fn(&Path) -> Option<String>) {
    for (address, old) in paths::of(root, registry) {
        new(Path::new(&old)).into_iter().for_each(|new| address.set(root, new.into()));
    }
}

/// Adds the objects and joints of an excerpt, and returns the indices of the new objects.
pub fn merge(root: &mut Item, excerpt: &Item) -> BTreeSet<usize> {
    let first = tree::count(root.get("object"));
    copy_tables(excerpt, root, &(0..tree::count(excerpt.get("object"))).collect());
    (first..tree::count(root.get("object"))).collect()
}

fn copy_tables(from: &Item, to: &mut Item, objects: &BTreeSet<usize>) {
    let renamed = copy_section(from, to, Section::Object, |index, _| objects.contains(&index));
    copy_section(from, to, Section::Joint, |_, joint| {
        ["a", "b"].into_iter().all(|key| {
            let Some(old) = joint.get(key).and_then(Value::as_str) else { return key == "b" };
            renamed.get(old).map(|new| joint.insert(key, new.into())).is_some()
        })
    });
}

/// Shows `keep` a copy of each table of a section, and adds those for which it is true. One whose name is taken gets
/// another. Returns their names, by the old ones.
fn copy_section(
    from: &Item,
    to: &mut Item,
    section: Section,
    keep: impl Fn(usize, &mut InlineTable) -> bool,
) -> BTreeMap<String, String> {
    let (mut taken, mut renamed) =
        (BTreeSet::from_iter(section.names(to)), BTreeMap::<String, String>::new());
    for (index, (table, old)) in section.tables(from).zip(section.names(from)).enumerate() {
        if let Some(Value::InlineTable(mut copy)) = tree::copy(table)
            && keep(index, &mut copy)
        {
            let name = if taken.contains(&old) { fresh_name(&old, &taken) } else { old.clone() };
            copy.insert("name", name.as_str().into());
            if let Some(host) = copy.get("follow").and_then(|it| renamed.get(it.as_str()?)) {
                copy.insert("follow", Value::from(host));
            }
            tree::push_table(to, section.key(), copy);
            taken.insert(name.clone());
            renamed.insert(old, name);
        }
    }
    renamed
}
