//! The files that a scene's objects name. They are found from the schemas, and are relative to the
//! scene's own file, so they are rewritten when that moves.

use std::path::{Component, Path, PathBuf};

use sinew_scenes::schema::{Field, Type};
use sinew_scenes::{Plugin, Registry};
use toml_edit::{DocumentMut, Item};

use super::entries::Section;
use super::tree::{self, Address};

/// A kind's key for a file, and the extensions that this may have.
pub fn file_key(plugin: &Plugin) -> Option<(&'static str, &'static [&'static str])> {
    plugin.schema.fields.iter().find_map(|field: &Field| match field.form {
        Type::File(extensions) => Some((field.key, extensions)),
        _ => None,
    })
}

/// The extensions of the files that a kind is made from.
pub fn extensions(plugin: &Plugin) -> Vec<&'static str> {
    let own = file_key(plugin).map_or(&[][..], |it| it.1);
    own.iter().copied().chain(own.contains(&"svg").then_some("svgz")).collect()
}

/// The kind that is made from files like this one, by its extension. Of several, it is the first that suits the `dimension`.
pub fn importer<'a>(
    registry: &'a Registry,
    file: &Path,
    dimension: Option<usize>,
) -> Option<&'a Plugin> {
    let given = file.extension()?;
    let takes = |extension: &str| given.eq_ignore_ascii_case(extension);
    let able = registry.objects().filter(|plugin| extensions(plugin).into_iter().any(takes));
    able.min_by_key(|it| {
        it.only_dimension.zip(dimension).is_some_and(|(only, wanted)| only != wanted)
    })
}

/// Each path that an object gives, and where it does.
pub fn of(root: &Item, registry: &Registry) -> Vec<(Address, String)> {
    let path = |(index, table): (usize, &Item)| {
        let kind = tree::text(table, "kind")?;
        let (key, _) = file_key(registry.objects().find(|plugin| plugin.name == kind)?)?;
        Some((Section::Object.address(index).key(key), tree::text(table, key)?.to_owned()))
    };
    Section::Object.tables(root).enumerate().filter_map(path).collect()
}

/// The text of a scene that moves between folders, with its paths leading to the same files. A
/// scene that had no folder has whole paths, and those become relative too.
pub fn moved(text: &str, registry: &Registry, from: Option<&Path>, to: &Path) -> String {
    let Ok(mut tree) = text.parse::<DocumentMut>() else { return text.to_owned() };
    let mut is_changed = false;
    for (address, old) in of(tree.as_item(), registry) {
        let file = from.unwrap_or(Path::new("")).join(&old);
        let is_meant_whole = from.is_some() && Path::new(&old).is_absolute();
        if !is_meant_whole
            && is_there(&file)
            && let Some(new) = written(&file, Some(to))
        {
            address.set(tree.as_item_mut(), new.into());
            is_changed = true;
        }
    }
    if is_changed { tree.to_string() } else { text.to_owned() }
}

/// Whether a file is there, or the folder of some numbered ones.
pub fn is_there(file: &Path) -> bool {
    let is_numbered = file.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'#'));
    file.is_file() || (is_numbered && file.parent().is_some_and(Path::is_dir))
}

/// How a scene in `folder` names a file: by a relative path if they have a folder in common. It is
/// `None` for a path that is not Unicode, which TOML cannot hold.
pub fn written(file: &Path, folder: Option<&Path>) -> Option<String> {
    let file = std::path::absolute(file).ok()?;
    let path = folder.and_then(|folder| relative(&file, folder)).unwrap_or(file);
    // Every system takes a forward slash.
    Some(path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

fn relative(file: &Path, folder: &Path) -> Option<PathBuf> {
    // Past a link, `..` leads to the parent of its target.
    let (home, folder) = (file.parent()?.canonicalize().ok()?, folder.canonicalize().ok()?);
    let common = folder.ancestors().find(|above| home.starts_with(above))?;
    let climb = folder.strip_prefix(common).ok()?.components().map(|_| Component::ParentDir);
    let path = PathBuf::from_iter(climb).join(home.strip_prefix(common).ok()?);
    common.parent().and(Some(path.join(file.file_name()?)))
}
