//! Follows the `o` and `g` records of an OBJ file. Each names the faces and lines that come after it.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::import::Groups;

/// How many faces and how many segments have been read.
pub(super) type Progress = [u32; 2];

#[derive(Default)]
pub(super) struct Grouping {
    object: Open,
    groups: Open,
    /// Each stretch of the file that a name has stood over.
    closed: BTreeMap<String, Vec<Range<Progress>>>,
}

/// Names that are in force, and since when.
type Open = (Vec<String>, Progress);

impl Grouping {
    /// Takes an `o`. It ends the groups of the object before, but not those that were just begun.
    pub fn object<'a>(&mut self, words: impl Iterator<Item = &'a str>, now: Progress) {
        let name = Vec::from_iter(words).join(" ");
        let ended = std::mem::replace(&mut self.object, (vec![name], now));
        self.close(ended, now);
        if self.groups.1 != now {
            self.groups(std::iter::empty(), now);
        }
    }

    /// Takes a `g`. Each word is a group, and so are all together, as exporters leave spaces in names.
    pub fn groups<'a>(&mut self, words: impl Iterator<Item = &'a str>, now: Progress) {
        let mut names = Vec::from_iter(words.map(str::to_owned));
        if names.len() > 1 {
            names.push(names.join(" "));
        }
        let ended = std::mem::replace(&mut self.groups, (names, now));
        self.close(ended, now);
    }

    fn close(&mut self, (names, since): Open, now: Progress) {
        for name in names.into_iter().filter(|name| since != now && !name.is_empty()) {
            self.closed.entry(name).or_default().push(since..now);
        }
    }

    pub fn finish(mut self, end @ [faces, _]: Progress) -> Groups {
        for open in [std::mem::take(&mut self.object), std::mem::take(&mut self.groups)] {
            self.close(open, end);
        }
        let runs = |Range { start, end }: Range<Progress>| {
            [start[0]..end[0], faces + start[1]..faces + end[1]]
        };
        let named = self.closed.into_iter();
        named
            .map(|(name, stretches)| (name, stretches.into_iter().flat_map(runs).collect()))
            .collect()
    }
}
