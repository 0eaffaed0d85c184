//! The names that a file gives to its parts: OBJ's `g` and `o`, and SVG's `id`.

use std::collections::BTreeMap;
use std::ops::Range;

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

    /// Whether they are all among so many elements.
    pub(super) fn fit(&self, elements: usize) -> bool {
        self.0.values().flatten().all(|run| run.end as usize <= elements)
    }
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
