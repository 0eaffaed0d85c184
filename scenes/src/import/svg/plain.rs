//! Writes a drawing again as plain SVG: no CSS, no colours, and only values that usvg can read.
//!
//! usvg skips what it cannot parse and tells only its log. So every value is judged here, and is
//! either put in a form that usvg knows or counted as an [`Omission`].

use std::borrow::Cow;
use std::collections::BTreeMap;

use svgtypes::{Length, NumberListParser, PathParser, ViewBox};
use usvg::roxmltree::{Document, Node, NodeId};

use super::cascade::{self, Cascade, Style};
use super::css::{self, specified};
use super::markup::{Tag, attribute, id, svg_name};
use super::omission::{Omission, Omissions};
use super::paint;
use super::transform::{FONT_SIZE, Metrics};
use crate::limits::{MAX_STYLE_STEPS, MAX_SVG_DEPTH};

const SHAPES: [&str; 7] = ["path", "rect", "circle", "ellipse", "line", "polyline", "polygon"];
const CONTAINERS: [&str; 8] = ["svg", "g", "a", "defs", "symbol", "use", "switch", "clipPath"];

/// The attributes that are lengths, with the axis that a percentage is along. A radius has none.
#[rustfmt::skip]
const LENGTHS: [(&str, Option<usize>); 13] = [
    ("x", Some(0)), ("width", Some(0)), ("cx", Some(0)), ("rx", Some(0)), ("x1", Some(0)), ("x2", Some(0)),
    ("y", Some(1)), ("height", Some(1)), ("cy", Some(1)), ("ry", Some(1)), ("y1", Some(1)), ("y2", Some(1)),
    ("r", None),
];

/// The size of the page of a file that gives none, as usvg takes it.
const PAGE: [f64; 2] = [100.0; 2];

/// A document as plain SVG.
pub(super) fn rewrite(
    document: &Document<'_>,
    omissions: &mut Omissions,
) -> Result<String, String> {
    let sheets = cascade::sheets(document, omissions);
    let rules = cascade::rules(&sheets, omissions);
    let mut ids = BTreeMap::new();
    for node in document.descendants() {
        if let Some(id) = node.attribute("id") {
            ids.entry(id).or_insert(node.id());
        }
    }
    let mut writer = Writer { cascade: Cascade::new(&rules), ids, styles: Vec::new(), omissions };
    writer.element(document.root_element(), Metrics { size: PAGE, font_size: FONT_SIZE })
}

struct Writer<'a, 'o> {
    cascade: Cascade<'a>,
    /// The first element with each id.
    ids: BTreeMap<&'a str, NodeId>,
    /// Of each element from the root to the present one.
    styles: Vec<Style<'a>>,
    omissions: &'o mut Omissions,
}

impl<'a> Writer<'a, '_> {
    /// The markup of an element and all that it holds. `outer` are the metrics of its parent.
    fn element(&mut self, node: Node<'a, '_>, outer: Metrics) -> Result<String, String> {
        if self.styles.len() == MAX_SVG_DEPTH as usize {
            return Err(format!("its elements are nested past the limit of {MAX_SVG_DEPTH}"));
        }
        self.styles.push(self.cascade.style(node, self.omissions));
        let font_size = self.given(node, "font-size");
        let font_size = font_size.and_then(|size| self.cascade.substitute(size, &self.styles));
        let font_size = font_size.and_then(|size| outer.quantity(&size, outer.font_size));
        let metrics = Metrics { font_size: font_size.unwrap_or(outer.font_size), ..outer };
        let inner = Metrics { size: viewport(node, metrics), ..metrics };
        let children = node.children().filter(Node::is_element);
        let content: String =
            children.map(|child| self.element(child, inner)).collect::<Result<_, _>>()?;

        let name = svg_name(node);
        let markup = if SHAPES.contains(&name) || CONTAINERS.contains(&name) {
            let mut tag = Tag::of(node);
            tag.set("font-size", font_size.map(|size| size.to_string()));
            self.links(node, &mut tag);
            self.geometry(node, metrics, &mut tag);
            self.presentation(node, &mut tag);
            self.transform(node, metrics, &content, &mut tag);
            tag.around(name, &content)
        } else {
            self.leave_out(node, &content)
        };
        self.styles.pop();
        if !self.cascade.spend(0) {
            return Err(format!("its styles are past the limit of {MAX_STYLE_STEPS} steps"));
        }
        Ok(markup)
    }

    /// What stands for an element that gives no outline. It keeps its `content` for clones.
    fn leave_out(&mut self, node: Node<'a, '_>, content: &str) -> String {
        let name = svg_name(node);
        let omission = match name {
            "text" | "flowRoot" => Some(Omission::Text),
            "image" => Some(Omission::Image),
            "mask" => Some(Omission::Mask),
            "animate" | "animateTransform" | "animateMotion" | "set" | "script" => {
                Some(Omission::Animation)
            }
            // Illustrator keeps its own data in one that no viewer shows.
            "foreignObject" if node.has_attribute("requiredExtensions") => None,
            "foreignObject" => Some(Omission::Foreign),
            "pattern" | "marker" | "flowRegion" | "font" | "glyph" | "missing-glyph" => None,
            _ if node.ancestors().any(|outer| svg_name(outer) == "text") => None,
            _ => (!content.is_empty()).then_some(Omission::Foreign),
        };
        omission.into_iter().for_each(|omission| self.omissions.add(omission, node));
        // A `switch` draws only the first child whose conditions hold, whatever that is.
        let is_choice = node.parent_element().is_some_and(|parent| svg_name(parent) == "switch");
        let is_kept =
            if is_choice { matches!(name, "text" | "image") } else { !content.is_empty() };
        if is_kept { Tag::of(node).around("defs", content) } else { String::new() }
    }

    /// What CSS declares for a property of the present element.
    fn declared(&self, name: &str) -> Option<&'a str> {
        let value = self.styles.last()?.get(name).copied();
        value.filter(|value| self.cascade.spend(value.len()))
    }

    /// That, or else its attribute.
    fn given(&self, node: Node<'a, '_>, name: &str) -> Option<&'a str> {
        self.declared(name).or(attribute(node, name)).map(str::trim)
    }

    /// That, with variables substituted.
    fn value(&mut self, node: Node<'a, '_>, name: &'static str) -> Option<Cow<'a, str>> {
        let value = self.cascade.substitute(self.given(node, name)?, &self.styles);
        self.known(node, name, value)
    }

    /// `value`, with an omission if there is none.
    fn known<T>(&mut self, node: Node<'a, '_>, name: &'static str, value: Option<T>) -> Option<T> {
        if value.is_none() {
            self.omissions.add(Omission::Value(name), node);
        }
        value
    }

    fn links(&mut self, node: Node<'a, '_>, tag: &mut Tag) {
        if svg_name(node) == "use" {
            let href = attribute(node, "href").or(node.attribute("href"));
            let original = href.and_then(|href| self.ids.get(href.trim().strip_prefix('#')?));
            match original.filter(|&&original| node.ancestors().all(|own| own.id() != original)) {
                Some(&original) => tag.set("href", Some(format!("#{}", id(original)))),
                None => self.omissions.add(Omission::Clone, node),
            }
            // An original is styled once, where it stands, so these do not reach it.
            if self.styles.last().into_iter().flatten().any(|(name, _)| name.starts_with("--")) {
                self.omissions.add(Omission::CloneVariable, node);
            }
        }
        if let Some(clip) = self.value(node, "clip-path").filter(|clip| clip != "none") {
            let link = css::terms(&clip).next().and_then(|term| term.link());
            let path = self.known(node, "clip-path", link).and_then(|link| self.ids.get(&*link));
            tag.set("clip-path", path.map(|&path| format!("url(#{})", id(path))));
        }
    }

    fn geometry(&mut self, node: Node<'a, '_>, metrics: Metrics, tag: &mut Tag) {
        let takes_css = SHAPES.contains(&svg_name(node));
        let [width, height] = metrics.size;
        let diagonal = ((width * width + height * height) / 2.0).sqrt();
        for (name, axis) in LENGTHS {
            let value = if takes_css {
                self.value(node, name)
            } else {
                attribute(node, name).map(Cow::from)
            };
            let Some(value) = value.filter(|value| !["", "auto"].contains(&value.trim())) else {
                continue;
            };
            let length = match value.parse::<Length>() {
                Ok(Length { number, .. }) => Some((number, value)),
                Err(_) => metrics
                    .quantity(&value, axis.map_or(diagonal, |axis| metrics.size[axis]))
                    .map(|number| (number, number.to_string().into())),
            };
            let is_size = matches!(name, "width" | "height" | "r");
            let length = length.filter(|&(number, _)| !is_size || number >= 0.0);
            tag.set(name, self.known(node, name, length).map(|(_, text)| text));
        }

        let is_misprinted = match svg_name(node) {
            "path" => {
                let data = self.value(node, "d").filter(|data| data != "none").map(path_data);
                tag.set("d", data.as_ref());
                data.is_some_and(|data| PathParser::from(&*data).any(|step| step.is_err()))
            }
            "polyline" | "polygon" => {
                let points = node.attribute("points").unwrap_or("").trim();
                let mut numbers = NumberListParser::from(points);
                let count = numbers.try_fold(0_usize, |count, number| number.map(|_| count + 1));
                !count.is_ok_and(|count| count.is_multiple_of(2))
            }
            _ => false,
        };
        if is_misprinted {
            self.omissions.add(Omission::SyntaxError, node);
        }
        if node.attribute("viewBox").is_some_and(|view| view.parse::<ViewBox>().is_err()) {
            self.omissions.add(Omission::Value("viewBox"), node);
        }
    }

    fn presentation(&mut self, node: Node<'a, '_>, tag: &mut Tag) {
        for (name, initial) in [("fill", "black"), ("stroke", "none"), ("color", "black")] {
            let Some(given) = self.given(node, name) else { continue };
            // The page that a drawing was cut from may have had the variable.
            let value = self.cascade.substitute(given, &self.styles).unwrap_or("black".into());
            let paint = specified(&value, initial)
                .and_then(|value| paint::plain(&value, |id| self.ids.contains_key(id)));
            tag.set(name, paint.filter(|&paint| name != "color" || paint != "currentColor"));
        }
        for (name, initial) in [
            ("display", "inline"),
            ("visibility", "visible"),
            ("overflow", "visible"),
            ("opacity", "1"),
            ("fill-opacity", "1"),
            ("stroke-opacity", "1"),
            ("stroke-width", "1"),
        ] {
            let value = self.value(node, name);
            tag.set(name, value.and_then(|value| specified(&value.to_ascii_lowercase(), initial)));
        }
        for (name, omission) in [
            ("systemLanguage", Omission::Language),
            ("offset", Omission::Value("offset")),
            ("offset-path", Omission::Value("offset-path")),
            ("zoom", Omission::Value("zoom")),
        ] {
            if self.is_set(node, name) {
                self.omissions.add(omission, node);
            }
        }
        let markers = ["marker", "marker-start", "marker-mid", "marker-end"];
        if markers.into_iter().any(|name| self.is_set(node, name)) {
            self.omissions.add(Omission::Marker, node);
        }
    }

    fn is_set(&self, node: Node<'a, '_>, name: &str) -> bool {
        self.given(node, name).is_some_and(|value| !["", "none", "normal", "1"].contains(&value))
    }

    fn transform(&mut self, node: Node<'a, '_>, metrics: Metrics, content: &str, tag: &mut Tag) {
        let given = ["translate", "rotate", "scale", "transform"].map(|name| {
            let is_given = name == "transform" || self.declared(name).is_some();
            let value = is_given.then(|| self.value(node, name)).flatten();
            Some((name, specified(&value?, "none")?))
        });
        if given.iter().all(Option::is_none) {
            return;
        }
        let reference = self.value(node, "transform-box").filter(|word| word != "view-box");
        let bounds = reference.and_then(|word| {
            let bounds = super::bounds(&tag.around(svg_name(node), content), metrics.size);
            // The box of the fill is the nearest thing to one that takes in the stroke.
            let is_exact = ["fill-box", "content-box"].contains(&&*word);
            self.known(node, "transform-box", bounds.filter(|_| is_exact));
            bounds
        });
        let (corner, size) = bounds.unwrap_or(([0.0; 2], metrics.size));
        let metrics = Metrics { size, ..metrics };

        let mut list = String::new();
        for (name, value) in given.into_iter().flatten() {
            let part = match name {
                "transform" => metrics.transform(&value),
                _ => metrics.property(name, &value),
            };
            // A viewer that cannot read a style goes by the attribute.
            let fallback =
                || metrics.transform(attribute(node, name).filter(|_| name == "transform")?);
            list += &self.known(node, name, part).or_else(fallback).unwrap_or_default();
        }
        tag.set("transform", Some(list));
        let name = "transform-origin";
        let origin = self.value(node, name).and_then(|origin| specified(&origin, "0 0"));
        let origin = origin.and_then(|origin| self.known(node, name, metrics.origin(&origin)));
        let origin = origin.or(bounds.map(|_| [0.0; 2]));
        tag.set(name, origin.map(|[x, y]| format!("{} {}", corner[0] + x, corner[1] + y)));
    }
}

/// The data of a path, which CSS gives as `path("…")`.
fn path_data(value: Cow<'_, str>) -> Cow<'_, str> {
    let quoted = css::terms(&value).next().and_then(|term| term.quoted("path"));
    quoted.map_or(value, Cow::Owned)
}

/// The size that percentages are of inside an element.
fn viewport(node: Node<'_, '_>, metrics: Metrics) -> [f64; 2] {
    if !matches!(svg_name(node), "svg" | "symbol") {
        return metrics.size;
    }
    if let Some(Ok(ViewBox { w, h, .. })) = node.attribute("viewBox").map(str::parse) {
        return [w, h];
    }
    [("width", metrics.size[0]), ("height", metrics.size[1])].map(|(name, whole)| {
        attribute(node, name).and_then(|length| metrics.quantity(length, whole)).unwrap_or(whole)
    })
}
