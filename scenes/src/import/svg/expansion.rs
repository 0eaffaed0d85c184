//! Refuses an SVG file that is small on the disk and huge once its references are followed.
//!
//! An entity, a `use` or a clipping path may each refer many times to the next, and the
//! parser follows them all. The sizes here are upper bounds, found without expanding anything.

use std::collections::BTreeMap;

use usvg::roxmltree::{Document, Node};

use crate::limits::{MAX_SVG_DEPTH, MAX_SVG_SIZE};

/// Most bytes that a file may stand for. Clones are an ordinary way to keep a drawing small.
const MOST_EXPANDED: usize = 4 * MAX_SVG_SIZE;

/// The most references that the XML parser follows within one entity.
const REFERENCES_IN_ENTITY: usize = 255;

/// Bytes that an element counts for besides its attributes, so that empty ones add up too.
const ELEMENT_SIZE: usize = 16;

pub(super) fn check_entities(text: &str) -> Result<(), String> {
    let values = text.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let quoted = &declaration[declaration.find(['"', '\''])?..];
        quoted[1..].split(&quoted[..1]).next()
    });
    let longest = values.clone().map(str::len).max().unwrap_or(0);
    let nesting =
        if values.clone().any(|value| value.contains('&')) { REFERENCES_IN_ENTITY } else { 1 };
    within_limit(longest.saturating_mul(nesting).saturating_mul(text.matches('&').count()))
}

/// `document` is plain SVG, in which no id is repeated.
pub(super) fn check_references(document: &Document<'_>) -> Result<(), String> {
    let mut scales = Scales { named: BTreeMap::new(), sizes: BTreeMap::new() };
    for node in document.descendants() {
        if let Some(id) = node.attribute("id") {
            scales.named.insert(id, node);
        }
    }
    scales.weigh(document.root_element(), 1).map(drop)
}

fn within_limit(size: usize) -> Result<(), String> {
    if size <= MOST_EXPANDED {
        return Ok(());
    }
    Err(format!(
        "with its references followed, it is past the limit of {} MiB",
        MOST_EXPANDED >> 20
    ))
}

struct Scales<'a, 'input> {
    /// The element with each id.
    named: BTreeMap<&'a str, Node<'a, 'input>>,
    /// The size of each element that has been reached, which is 0 while it is being weighed.
    sizes: BTreeMap<u32, usize>,
}

impl<'a, 'input> Scales<'a, 'input> {
    /// The bytes of an element, with all that it holds and refers to.
    fn weigh(&mut self, element: Node<'a, 'input>, depth: u32) -> Result<usize, String> {
        if let Some(&size) = self.sizes.get(&element.id().get()) {
            return Ok(size);
        }
        if depth > MAX_SVG_DEPTH {
            return Err(format!("its elements are nested past the limit of {MAX_SVG_DEPTH}"));
        }
        self.sizes.insert(element.id().get(), 0);
        let (mut size, mut parts) =
            (ELEMENT_SIZE, Vec::from_iter(element.children().filter(Node::is_element)));
        for attribute in element.attributes() {
            let value = attribute.value();
            size += value.len();
            let direct = value.trim().strip_prefix('#').filter(|_| attribute.name() == "href");
            let urls = value.split("url(").skip(1).filter_map(|url| {
                Some(url.split_once('#')?.1.split([')', '"', '\'']).next()?.trim())
            });
            parts.extend(direct.into_iter().chain(urls).filter_map(|id| self.named.get(id)));
        }
        for part in parts {
            size += self.weigh(part, depth + 1)?;
            within_limit(size)?;
        }
        self.sizes.insert(element.id().get(), size);
        Ok(size)
    }
}
