//! A scene as it was written: a tree in which every key and value knows where it came from.
//!
//! The tree is ours rather than the parser's because it mixes several texts, the file and each
//! override, and an error must quote the right one.

pub(crate) mod assign;
pub(crate) mod names;
pub(crate) mod parse;
pub(crate) mod write;

use crate::Fault;
use crate::format::fault::Step;

/// A text that part of a document came from.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// What messages call the file. An override has none.
    pub path: Option<String>,
    pub text: String,
}

/// A range of bytes in one of a scene's sources, which are numbered with the file first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub source: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Where it starts in `text`. The end of a file counts as the end of its last line.
    pub fn start_in(self, text: &str) -> usize {
        text.floor_char_boundary(self.start.min(text.trim_end_matches('\n').len()))
    }

    /// The line of `text` that it starts on, from 1.
    pub fn line_in(self, text: &str) -> usize {
        1 + text[..self.start_in(text)].matches('\n').count()
    }
}

/// A value and its place.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub span: Span,
    pub data: Data,
}

#[derive(Clone, Debug)]
pub(crate) enum Data {
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    /// No key takes a date, so which one it is does not matter.
    Date,
    List(Vec<Node>),
    /// In the order written.
    Table(Vec<Entry>),
}

/// A key, its place and its value.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub span: Span,
    pub value: Node,
}

impl Node {
    /// A table's entries. Anything else has none.
    pub fn entries(&self) -> &[Entry] {
        match &self.data {
            Data::Table(entries) => entries,
            _ => &[],
        }
    }

    /// A list's items. Anything else has none.
    pub fn items(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            _ => &[],
        }
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The value of `key`, if it is text.
    pub fn text(&self, key: &str) -> Option<&str> {
        match &self.get(key)?.data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    /// What it is, for a message.
    pub fn describe(&self) -> &'static str {
        match self.data {
            Data::Boolean(_) => "true or false",
            Data::Integer(_) => "a whole number",
            Data::Float(_) => "a decimal number",
            Data::Text(_) => "text",
            Data::Date => "a date",
            Data::List(_) => "a list",
            Data::Table(_) => "a table",
        }
    }

    /// Where a fault lies. A path that leads to a key left at its default stops at the table.
    pub fn locate(&self, fault: &Fault) -> Span {
        let (mut node, mut key) = (self, self.span);
        for step in &fault.path {
            let next = match step {
                Step::Key(name) => node.entry(name).map(|entry| (&entry.value, entry.span)),
                Step::Item(index) => node.items().get(*index).map(|item| (item, item.span)),
            };
            let Some(next) = next else { return node.span };
            (node, key) = next;
        }
        if fault.blames_key { key } else { node.span }
    }

    /// The place of the latest override in this value, if it has any.
    pub fn last_override(&self) -> Option<Span> {
        let children = self.items().iter().chain(self.entries().iter().map(|entry| &entry.value));
        let own = (self.span.source > 0).then_some(self.span);
        children.filter_map(Self::last_override).chain(own).max_by_key(|span| span.source)
    }
}
