//! Turns a document back into TOML: whole, or as the overrides that make it from another.

use std::fmt::{self, Display};

use super::{Data, Entry, Node};

/// A value on one line.
impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.data {
            Data::Boolean(truth) => write!(f, "{truth}"),
            Data::Integer(integer) => write!(f, "{integer}"),
            Data::Float(number) if number.is_nan() => f.write_str("nan"),
            Data::Float(number) => write!(f, "{number:?}"),
            Data::Text(text) => f.write_str(&quoted(text)),
            Data::Date => f.write_str("1970-01-01"),
            Data::List(items) => write!(f, "[{}]", joined(items)),
            Data::Table(entries) => write!(f, "{{ {} }}", joined(entries)),
        }
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", key(&self.key), self.value)
    }
}

fn joined(items: &[impl Display]) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join(", ")
}

fn quoted(text: &str) -> String {
    let escape = |symbol: char| match symbol {
        '"' | '\\' => format!("\\{symbol}"),
        _ if symbol.is_control() => format!("\\u{:04X}", symbol as u32),
        _ => symbol.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}

fn key(word: &str) -> String {
    let is_bare = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { word.to_owned() } else { quoted(word) }
}

fn is_table(node: &Node) -> bool {
    matches!(node.data, Data::Table(_))
}

/// A whole file, with a header for each table at its top.
pub(crate) fn file(root: &Node) -> String {
    let (mut head, mut body) = (String::new(), String::new());
    let lines = |table: &Node| String::from_iter(table.entries().iter().map(|e| format!("{e}\n")));
    for entry @ Entry { value, .. } in root.entries() {
        let (name, items) = (key(&entry.key), value.items());
        if is_table(value) {
            body.insert_str(0, &format!("\n[{name}]\n{}", lines(value)));
        } else if !items.is_empty() && items.iter().all(is_table) {
            body.extend(items.iter().map(|table| format!("\n[[{name}]]\n{}", lines(table))));
        } else {
            head += &format!("{entry}\n");
        }
    }
    head + &body
}

/// Overrides that turn `old` into `new`: at most one for each table, so that none is left half
/// changed between two of them. A top-level key that has gone is set to its value in `defaults`.
pub(crate) fn differences(old: &Node, new: &Node, defaults: &Node) -> Vec<String> {
    let mut overrides = Vec::new();
    let gone = defaults.entries().iter().filter(|entry| new.get(&entry.key).is_none());
    for Entry { key: name, value, .. } in new.entries().iter().chain(gone) {
        let (path, before) = (key(name), old.get(name).or(defaults.get(name)));
        let (was, now) = (before.map_or(&[][..], Node::items), value.items());
        if !now.is_empty() && was.len() == now.len() && now.iter().all(is_table) {
            let pairs = was.iter().zip(now).enumerate();
            let changed = |(i, (was, now))| difference(&format!("{path}[{i}]"), Some(was), now);
            overrides.extend(pairs.filter_map(changed));
        } else {
            overrides.extend(difference(&path, before, value));
        }
    }
    overrides
}

/// Sets the one key or table in a list that differs, or else the whole value.
fn difference(path: &str, old: Option<&Node>, new: &Node) -> Option<String> {
    let is_same = |old: Option<&Node>, new: &Node| old.is_some_and(|old| old.means(new));
    if is_same(old, new) {
        return None;
    }
    let keeps_keys =
        |old: &&Node| is_table(old) && old.entries().iter().all(|e| new.get(&e.key).is_some());
    if let Some(old) = old.filter(keeps_keys) {
        let changed = new.entries().iter().filter(|e| !is_same(old.get(&e.key), &e.value));
        if let [only] = changed.collect::<Vec<_>>()[..] {
            return difference(
                &format!("{path}.{}", key(&only.key)),
                old.get(&only.key),
                &only.value,
            );
        }
    }
    let (was, now) = (old.map_or(&[][..], Node::items), new.items());
    if was.len() == now.len() && now.iter().all(is_table) {
        let changed = Vec::from_iter((0..now.len()).filter(|&i| !was[i].means(&now[i])));
        if let [only] = changed[..] {
            return difference(&format!("{path}[{only}]"), Some(&was[only]), &now[only]);
        }
    }
    Some(format!("{path}={new}"))
}

impl Node {
    /// Whether two values are the same, wherever they were written and in whatever order of keys.
    fn means(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Boolean(a), Data::Boolean(b)) => a == b,
            (Data::Integer(a), Data::Integer(b)) => a == b,
            (Data::Float(a), Data::Float(b)) => a.to_bits() == b.to_bits(),
            (Data::Text(a), Data::Text(b)) => a == b,
            (Data::List(a), Data::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.means(b))
            }
            (Data::Table(a), Data::Table(b)) => {
                let is_shared = |a: &Entry| other.get(&a.key).is_some_and(|b| a.value.means(b));
                a.len() == b.len() && a.iter().all(is_shared)
            }
            _ => false,
        }
    }
}
