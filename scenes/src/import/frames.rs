//! Reads a run of numbered OBJ files, such as `body/####.obj`, as one mesh that moves.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Disk, Geometry, Mesh, Movement, Reading};
use crate::Fault;
use crate::format::fault::excerpt;
use crate::limits::{MAX_FRAMES, MAX_NUMBERS};

/// What comes before and after the last run of `#` in the name of a file, if it has one.
fn pattern(path: &Path) -> Option<(&str, &str)> {
    let (before, after) = path.file_name()?.to_str()?.rsplit_once('#')?;
    Some((before.trim_end_matches('#'), after))
}

/// The files that a `path` stands for, by their numbers. With `None` it is the name of one file.
pub(super) fn find(
    name: &str,
    path: &Path,
    disk: &mut Disk,
) -> Option<Result<BTreeMap<u32, PathBuf>, Fault>> {
    let (before, after) = pattern(path).filter(|_| !path.exists())?;
    let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let fault = |cause: String| Fault::new(format!("cannot read `{}`", excerpt(name)), cause);
    let list = || {
        let mut files = BTreeMap::new();
        for entry in
            fs::read_dir(folder).map_err(|error| super::unreadable(name, folder, &error))?.flatten()
        {
            let own = entry.file_name();
            let digits = own.to_str().and_then(|it| it.strip_prefix(before)?.strip_suffix(after));
            let Some(number) = digits.and_then(|it| it.parse::<i32>().ok()) else { continue };
            if files.insert(number, entry.path()).is_some() {
                return Err(fault(format!("two files have the number {number}")));
            } else if files.len() > MAX_FRAMES {
                return Err(fault(format!("it is past the limit of {MAX_FRAMES} files")));
            }
        }
        let none = || fault("no file there has a number in place of the `#`".to_owned());
        let first = *files.keys().next().ok_or_else(none)?;
        Ok(files.into_iter().map(|(number, path)| (number.abs_diff(first), path)).collect())
    };
    disk.watch_names(folder);
    Some(list())
}

/// `name` is what the scene calls them all.
pub(super) fn read(
    name: &str,
    files: &BTreeMap<u32, PathBuf>,
    disk: &mut Disk,
) -> Result<Reading, Fault> {
    let (mut first, mut frames) = (None::<(String, Mesh, Vec<String>)>, Vec::new());
    for (&number, path) in files {
        let own = Path::new(name).with_file_name(path.file_name().unwrap_or_default());
        let own = excerpt(&own.to_string_lossy());
        let Reading { geometry: Geometry::Mesh(mesh), warnings } =
            super::read_mesh(&own, path, disk)?
        else {
            unreachable!("it was read as a mesh")
        };
        let fault = |cause: String| Err(Fault::new(format!("cannot import `{own}`"), cause));
        if mesh.movement.is_some() {
            return fault(
                "numbered files must be OBJ, since glTF has its own animations".to_owned(),
            );
        }
        let Some((called, start, _)) = &first else {
            if 3 * mesh.vertices.len() * files.len() > MAX_NUMBERS {
                return fault(format!(
                    "with all its frames, it is past the limit of {MAX_NUMBERS} numbers"
                ));
            }
            first = Some((own, Arc::unwrap_or_clone(mesh), warnings));
            continue;
        };
        let counts = [&*mesh, start].map(|it| it.vertices.len());
        if counts[0] != counts[1] {
            return fault(format!(
                "it has {} vertices, and `{called}` has {}; every frame needs the same",
                counts[0], counts[1]
            ));
        } else if !is_cut_alike(&mesh, start) {
            return fault(format!(
                "its faces are not those of `{called}`; export every frame with the same vertex order"
            ));
        }
        let moves = mesh.vertices.iter().zip(&start.vertices);
        frames.push((
            number,
            moves.map(|(to, from)| [0, 1, 2].map(|k| (to[k] - from[k]) as f32)).collect(),
        ));
    }
    let (_, mut mesh, warnings) = first.unwrap_or_default();
    mesh.movement = Some(Arc::new(Movement::Frames(frames)));
    Ok(Reading { geometry: Geometry::Mesh(Arc::new(mesh)), warnings })
}

fn is_cut_alike(a: &Mesh, b: &Mesh) -> bool {
    (&a.corners, &a.segments) == (&b.corners, &b.segments)
        && a.faces.iter().map(|it| it.size).eq(b.faces.iter().map(|it| it.size))
}
