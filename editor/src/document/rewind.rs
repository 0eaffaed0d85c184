//! Takes back the changes between two versions of a scene, and keeps any that were made since.
//!
//! This is a three-way merge, value by value. A run that goes on from an earlier tick needs it, so
//! that it does not take on what was changed after that tick.

use std::collections::BTreeSet;
use std::sync::Arc;

use toml_edit::{DocumentMut, Item};

use super::tree;

#[derive(Clone, Debug, PartialEq)]
pub struct Rewind {
    pub earlier: Arc<str>,
    pub later: Arc<str>,
}

impl Rewind {
    /// `text` with the earlier version's value wherever it still has the later one's.
    pub fn apply(&self, text: &str) -> String {
        if text == &*self.later {
            return self.earlier.to_string();
        }
        let texts = [&*self.earlier, &*self.later, text];
        let [Ok(earlier), Ok(later), Ok(mut now)] = texts.map(str::parse::<DocumentMut>) else {
            return text.to_owned();
        };
        within(Some(earlier.as_item()), later.as_item(), now.as_item_mut());
        now.to_string()
    }
}

/// Rewinds the entries of a table, or the items of a list of tables that has kept its length.
fn within(earlier: Option<&Item>, later: &Item, now: &mut Item) {
    if now.is_table_like() {
        let tables = earlier.into_iter().chain([later]).filter_map(Item::as_table_like);
        let keys = BTreeSet::from_iter(tables.flat_map(|table| table.iter()).map(|entry| entry.0));
        for key in keys {
            entry(earlier.and_then(|table| table.get(key)), later.get(key), now, key);
        }
    } else if [earlier, Some(now)].map(tree::count) == [tree::count(Some(later)); 2] {
        for (index, later) in tree::items(Some(later)).enumerate() {
            if let Some(now) = now.get_mut(index).filter(|item| item.is_table_like()) {
                within(earlier.and_then(|list| list.get(index)), later, now);
            }
        }
    }
}

fn entry(earlier: Option<&Item>, later: Option<&Item>, table: &mut Item, key: &str) {
    let written = |item: Option<&Item>| item.and_then(tree::copy).map(|value| value.to_string());
    if written(earlier) == written(later) {
        return;
    }
    let is_untouched = written(table.get(key)) == written(later);
    match (earlier, later, tree::entry(table, key)) {
        (None, ..) if is_untouched => tree::remove(table, key),
        (Some(earlier), _, Some(now)) if is_untouched => *now = earlier.clone(),
        (Some(earlier), _, None) if is_untouched => {
            table.as_table_like_mut().and_then(|table| table.insert(key, earlier.clone()));
        }
        (_, Some(later), Some(now)) => within(earlier, later, now),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::Rewind;

    #[test]
    fn later_changes_go_and_the_newest_stay() {
        let rewind = Rewind {
            earlier: "a = 1 # one\nb = 1\n[[object]]\nc = 1\nd = 1\n".into(),
            later: "a = 2 # one\nb = 2\n[solver]\ne = 2\n[[object]]\nc = 2\n".into(),
        };
        assert_eq!(
            rewind.apply("a = 2 # one\nb = 3\n[solver]\ne = 2\nf = 3\n[[object]]\nc = 2\ng = 3\n"),
            "a = 1 # one\nb = 3\n[solver]\nf = 3\n[[object]]\nc = 1\ng = 3\nd = 1\n"
        );
    }
}
