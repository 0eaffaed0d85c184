//! What a viewer would show otherwise than the outlines do, and the warning for each sort.

use std::collections::BTreeMap;

use usvg::roxmltree::{Document, Node};

use crate::import::Tally;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Omission {
    Text,
    Image,
    Mask,
    Marker,
    Foreign,
    Animation,
    Language,
    Clone,
    CloneVariable,
    SyntaxError,
    Sheet,
    /// One of [`AT_RULES`].
    AtRule(&'static str),
    Rule,
    /// A value of this property or attribute.
    Value(&'static str),
}

/// The at-rules that a warning calls by name.
pub(super) const AT_RULES: [&str; 6] =
    ["media", "import", "supports", "keyframes", "layer", "container"];

pub(super) struct Omissions {
    /// Where each line of the file ends.
    breaks: Vec<usize>,
    tallies: BTreeMap<Omission, Tally>,
}

impl Omissions {
    pub fn new(document: &Document<'_>) -> Self {
        let breaks = document.input_text().match_indices('\n').map(|(at, _)| at).collect();
        Self { breaks, tallies: BTreeMap::new() }
    }

    pub fn add(&mut self, omission: Omission, node: Node<'_, '_>) {
        let line = 1 + self.breaks.partition_point(|&at| at < node.range().start);
        self.tallies.entry(omission).or_default().add(line as u32);
    }

    pub fn warnings(&self) -> Vec<String> {
        self.tallies.iter().filter_map(|(&omission, tally)| warning(omission, tally)).collect()
    }
}

fn warning(omission: Omission, tally: &Tally) -> Option<String> {
    let say = |verb: &str, noun: &str| tally.warning(verb, [noun, &format!("{noun}s")]);
    let ignored = |noun: &str| say("ignored", noun);
    match omission {
        Omission::Text => Some(ignored("text")? + "; convert text to paths to keep it"),
        Omission::Image => ignored("image"),
        Omission::Mask => ignored("mask"),
        Omission::Marker => say("ignored the markers of", "element"),
        Omission::Foreign => ignored("foreign or unknown element"),
        Omission::Animation => {
            tally.warning("ignored", ["animation or script", "animations or scripts"])
        }
        Omission::Language => say("took English as the language for", "element"),
        Omission::Clone => say("found no original for", "clone"),
        Omission::CloneVariable => say("ignored the variables of", "clone"),
        Omission::SyntaxError => say("stopped at an error in", "path"),
        Omission::Sheet => ignored("external or conditional style sheet"),
        Omission::AtRule(name) => ignored(&format!("`@{name}` rule")),
        Omission::Rule => ignored("unsupported CSS rule"),
        Omission::Value(name) => ignored(&format!("unsupported `{name}` value")),
    }
}
