//! The names that a file gives to its parts: OBJ's `g` and `o`, glTF's nodes and meshes, and SVG's `id`.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::Fault;
use crate::format::fault::excerpt;

/// Named sets of a file's elements, which may overlap.
///
/// The elements of a [`Mesh`](super::Mesh) are its faces and then its segments, and those of a
/// [`Drawing`](super::Drawing) are its outlines. A set is kept as runs of their indices, so that it
/// takes no more room than the file's own lines did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Groups(BTreeMap<String, Vec<Range<u32>>>);

impl Groups {
    /// Each name in order, with its runs, which rise and do not touch.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[Range<u32>])> {
        self.0.iter().map(|(name, runs)| (name.as_str(), runs.as_slice()))
    }

    /// The elements of one group, in order.
    pub fn get(&self, name: &str) -> Option<impl Iterator<Item = u32> + use<'_>> {
        Some(self.0.get(name)?.iter().cloned().flatten())
    }

    /// The same, or a fault that suggests the nearest name.
    pub(crate) fn named(&self, name: &str) -> Result<impl Iterator<Item = usize> + use<'_>, Fault> {
        let elements = self.get(name).ok_or_else(|| unknown_group(name, self.0.keys()))?;
        Ok(elements.map(|element| element as usize))
    }

    /// Whether they are all among so many elements.
    pub(super) fn fit(&self, elements: usize) -> bool {
        self.0.values().flatten().all(|run| run.end as usize <= elements)
    }
}

pub(crate) fn unknown_group<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> Fault {
    Fault::unknown(
        "group",
        name,
        Vec::from_iter(known.map(|it| excerpt(it))).iter().map(String::as_str),
    )
}

/// The runs may come in any order, and a name more than once. A group with no elements is left out.
impl FromIterator<(String, Vec<Range<u32>>)> for Groups {
    fn from_iter<I: IntoIterator<Item = (String, Vec<Range<u32>>)>>(parts: I) -> Self {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (name, runs) in parts {
            groups.entry(name).or_default().extend(runs.into_iter().filter(|run| !run.is_empty()));
        }
        groups.retain(|_, runs| !runs.is_empty());
        for runs in groups.values_mut() {
            runs.sort_unstable_by_key(|run| run.start);
            runs.dedup_by(|next, kept| {
                let is_joined = next.start <= kept.end;
                if is_joined {
                    kept.end = kept.end.max(next.end);
                }
                is_joined
            });
        }
        Self(groups)
    }
}
