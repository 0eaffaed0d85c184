//! Reads the elements of an SVG file by their namespace, and writes those of the plain one.

use usvg::roxmltree::{Document, Node, NodeId};

const SVG: &str = "http://www.w3.org/2000/svg";

/// The attributes that usvg gets as they are.
#[rustfmt::skip]
const VERBATIM: [&str; 7] = [
    "viewBox", "preserveAspectRatio", "points", "clipPathUnits",
    "requiredExtensions", "requiredFeatures", "systemLanguage",
];

/// An element's name, or nothing if it is of another namespace.
pub(super) fn svg_name<'a>(node: Node<'a, '_>) -> &'a str {
    let name = node.tag_name();
    if name.namespace().is_none_or(|space| space == SVG) { name.name() } else { "" }
}

/// An attribute of SVG's own. Inkscape's `sodipodi:rx` is no `rx`.
pub(super) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let mut own = node.attributes().filter(|own| own.namespace().is_none_or(|space| space == SVG));
    own.find(|own| own.name() == name).map(|own| own.value())
}

/// The id that an element has in the plain SVG. It is its number, so that no two have the same.
pub(super) fn id(node: NodeId) -> String {
    format!("e{}", node.get())
}

/// The element that has this [`id`].
pub(super) fn source<'a, 'input>(
    document: &'a Document<'input>,
    id: &str,
) -> Option<Node<'a, 'input>> {
    document.get_node(NodeId::new(id.strip_prefix('e')?.parse().ok()?))
}

/// The attributes of a start tag.
pub(super) struct Tag(String);

impl Tag {
    /// With the id of `node`, and those of its attributes that need no change.
    pub fn of(node: Node<'_, '_>) -> Self {
        let mut tag = Self(String::new());
        tag.set("id", Some(id(node.id())));
        VERBATIM.into_iter().for_each(|name| tag.set(name, attribute(node, name)));
        tag
    }

    pub fn set(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        if let Some(value) = value {
            let value = value.as_ref().replace('&', "&amp;").replace('<', "&lt;");
            self.0 += &format!(" {name}=\"{}\"", value.replace('"', "&quot;"));
        }
    }

    pub fn around(&self, name: &str, content: &str) -> String {
        format!("<{name}{}>{content}</{name}>", self.0)
    }
}
