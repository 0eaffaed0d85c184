//! The CSS cascade: which value each property of an element has, with `var()` substituted.
//!
//! In rising order come its attributes, the rules of the style sheets by specificity and then by
//! place, its `style`, and the same again for what is `!important`.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use cssparser::Token;
use simplecss::{AttributeOperator, PseudoClass, Selector, SelectorToken, SelectorTokenizer};
use usvg::roxmltree::{Document, Node};

use super::css::{self, Declaration};
use super::omission::{AT_RULES, Omission, Omissions};
use crate::limits::{MAX_NESTING, MAX_STYLE_STEPS};

/// The properties that decide whether an outline is drawn, or where.
#[rustfmt::skip]
const PROPERTIES: [&str; 35] = [
    "display", "visibility", "opacity", "overflow", "clip-path", "font-size",
    "color", "fill", "fill-opacity", "stroke", "stroke-opacity", "stroke-width",
    "transform", "transform-origin", "transform-box", "translate", "rotate", "scale",
    "x", "y", "width", "height", "cx", "cy", "r", "rx", "ry", "d",
    "marker", "marker-start", "marker-mid", "marker-end", "offset", "offset-path", "zoom",
];

/// The at-rules that change no outline.
const HARMLESS: [&str; 4] = ["charset", "namespace", "font-face", "page"];

/// simplecss has no `:root`. This test of an attribute stands for it, and is as specific.
const ROOT: &str = "[_root]";

/// The longest selector, in bytes. Matching recurses through its parts.
const LONGEST_SELECTOR: usize = 1000;

/// The declared value of each of the [`PROPERTIES`] and each custom property that an element has.
pub(super) type Style<'a> = BTreeMap<String, &'a str>;

/// What the last part of a selector asks for. It is tried only on the elements that have that.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject<'a> {
    Any,
    Tag(&'a str),
    Class(&'a str),
    Id(&'a str),
}

/// A rule with one selector.
pub(super) struct Rule<'a> {
    selector: String,
    declarations: Rc<[Declaration<'a>]>,
}

pub(super) struct Cascade<'a> {
    /// In rising order of precedence.
    rules: Vec<(Selector<'a>, &'a [Declaration<'a>])>,
    by_subject: BTreeMap<Subject<'a>, Vec<usize>>,
    /// The work done so far, towards [`MAX_STYLE_STEPS`].
    steps: Cell<usize>,
}

/// The text of each style sheet that applies, with its element.
pub(super) fn sheets<'a, 'input>(
    document: &'a Document<'input>,
    omissions: &mut Omissions,
) -> Vec<(Node<'a, 'input>, String)> {
    let mut sheets = Vec::new();
    for node in document.descendants() {
        let is_among = |name, values: &[&str]| {
            let given = node.attribute(name).unwrap_or_default().trim();
            given.is_empty() || values.iter().any(|value| value.eq_ignore_ascii_case(given))
        };
        let is_style = node.has_tag_name("style");
        if is_style && is_among("type", &["text/css"]) && is_among("media", &["all", "screen"]) {
            let texts = node.children().filter(Node::is_text).filter_map(|child| child.text());
            sheets.push((node, texts.collect()));
        } else if is_style
            || node.pi().is_some_and(|instruction| instruction.target == "xml-stylesheet")
            || node.has_tag_name("link") && node.attribute("rel") == Some("stylesheet")
        {
            omissions.add(Omission::Sheet, node);
        }
    }
    sheets
}

/// The rules of `sheets` that may change an outline, in the order written.
pub(super) fn rules<'a>(
    sheets: &'a [(Node<'_, '_>, String)],
    omissions: &mut Omissions,
) -> Vec<Rule<'a>> {
    let mut rules = Vec::new();
    for (node, text) in sheets {
        for (head, block) in css::statements(text) {
            if let Some(Token::AtKeyword(name)) = css::terms(head).next().map(|term| term.token) {
                let is_it = |known: &&str| name.eq_ignore_ascii_case(known);
                if !HARMLESS.iter().any(is_it) {
                    let named = AT_RULES.into_iter().find(is_it).map(Omission::AtRule);
                    omissions.add(named.unwrap_or(Omission::Rule), *node);
                }
                continue;
            }
            let declarations = Rc::<[_]>::from(declarations(block.unwrap_or(""), *node, omissions));
            for selector in css::items(head).filter(|_| !declarations.is_empty()) {
                let selector = selector.replace(":root", ROOT);
                if selector.len() <= LONGEST_SELECTOR && Selector::parse(&selector).is_some() {
                    rules.push(Rule { selector, declarations: declarations.clone() });
                } else {
                    omissions.add(Omission::Rule, *node);
                }
            }
        }
    }
    rules
}

/// Those in `block` that may change an outline.
fn declarations<'a>(
    block: &'a str,
    node: Node<'_, '_>,
    omissions: &mut Omissions,
) -> Vec<Declaration<'a>> {
    let matters = |Declaration { name, .. }: &Declaration<'_>| {
        name.starts_with("--") || PROPERTIES.contains(&name.as_str())
    };
    let read = |(statement, nested): (&'a str, Option<&str>)| {
        if nested.is_some() {
            omissions.add(Omission::Rule, node);
            return None;
        }
        css::declaration(statement).filter(matters)
    };
    css::statements(block).filter_map(read).collect()
}

fn subject(selector: &str) -> Subject<'_> {
    use SelectorToken::{AdjacentCombinator, ChildCombinator, DescendantCombinator};
    let tokens = SelectorTokenizer::from(selector).map_while(Result::ok);
    tokens.fold(Subject::Any, |subject, token| match token {
        SelectorToken::TypeSelector(tag) => Subject::Tag(tag),
        SelectorToken::ClassSelector(class) => Subject::Class(class),
        SelectorToken::IdSelector(id) => Subject::Id(id),
        AdjacentCombinator | ChildCombinator | DescendantCombinator => Subject::Any,
        _ => subject,
    })
}

impl<'a> Cascade<'a> {
    pub fn new(rules: &'a [Rule<'a>]) -> Self {
        let parse = |rule: &'a Rule<'a>| Some((Selector::parse(&rule.selector)?, rule));
        let mut parsed = Vec::from_iter(rules.iter().filter_map(parse));
        parsed.sort_by_cached_key(|(selector, _)| selector.specificity());
        let mut by_subject = BTreeMap::<_, Vec<_>>::new();
        for (index, &(_, rule)) in parsed.iter().enumerate() {
            by_subject.entry(subject(&rule.selector)).or_default().push(index);
        }
        let rules = parsed.into_iter().map(|(selector, rule)| (selector, &*rule.declarations));
        Self { rules: rules.collect(), by_subject, steps: Cell::new(0) }
    }

    /// Counts so many steps of work, and says whether they are within the limit.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        self.steps.get() <= MAX_STYLE_STEPS
    }

    /// What the style sheets and its `style` declare for an element. It is cut short if the steps
    /// run out.
    pub fn style(&self, node: Node<'a, '_>, omissions: &mut Omissions) -> Style<'a> {
        let classes = node.attribute("class").unwrap_or("").split_whitespace().map(Subject::Class);
        let subjects = [Subject::Any, Subject::Tag(node.tag_name().name())].into_iter();
        let subjects = subjects.chain(classes).chain(node.attribute("id").map(Subject::Id));
        let tried = subjects.filter_map(|subject| self.by_subject.get(&subject)).flatten();
        let mut matched = Vec::from_iter(
            tried
                .take_while(|_| self.spend(1))
                .filter(|&&rule| self.rules[rule].0.matches(&Element { node, cascade: self })),
        );
        matched.sort_unstable();

        let own = declarations(node.attribute("style").unwrap_or(""), node, omissions);
        let mut style = Style::new();
        for is_important in [false, true] {
            let all = matched.iter().flat_map(|&&rule| self.rules[rule].1).chain(&own);
            for declaration in all.take_while(|declaration| self.spend(declaration.name.len())) {
                if declaration.is_important == is_important {
                    style.insert(declaration.name.clone(), declaration.value);
                }
            }
        }
        style
    }

    /// `value` with each `var()` replaced. `styles` run from the root to the element. It is `None`
    /// if a variable has neither a value nor a fallback.
    pub fn substitute<'v>(&self, value: &'v str, styles: &[Style<'_>]) -> Option<Cow<'v, str>> {
        if !value.as_bytes().windows(4).any(|word| word.eq_ignore_ascii_case(b"var(")) {
            return Some(Cow::Borrowed(value));
        }
        self.expand(value, styles, MAX_NESTING).map(Cow::Owned)
    }

    fn expand(&self, value: &str, styles: &[Style<'_>], depth: usize) -> Option<String> {
        let depth = depth.checked_sub(1).filter(|_| self.spend(value.len() + styles.len()))?;
        if !value.contains('(') {
            return Some(value.to_owned());
        }
        let (mut expanded, mut copied) = (String::new(), 0);
        for term in css::terms(value) {
            let replacement = match (term.function().as_deref(), &term.token) {
                (Some("var"), _) => {
                    let (name, fallback) = match term.inside.split_once(',') {
                        Some((name, fallback)) => (name.trim(), Some(fallback.trim())),
                        None => (term.inside.trim(), None),
                    };
                    // A variable's own variables are those of the element that declares it.
                    let owner = styles.iter().rposition(|style| style.contains_key(name));
                    let given =
                        owner.and_then(|at| self.expand(styles[at][name], &styles[..=at], depth));
                    given.or_else(|| self.expand(fallback?, styles, depth))?
                }
                (Some(name), _) => format!("{name}({})", self.expand(term.inside, styles, depth)?),
                (_, Token::ParenthesisBlock) => {
                    format!("({})", self.expand(term.inside, styles, depth)?)
                }
                _ => continue,
            };
            expanded += &value[copied..term.range.start];
            expanded += &replacement;
            copied = term.range.end;
        }
        Some(expanded + &value[copied..])
    }
}

/// An element as a selector sees it. Once the steps have run out it has no neighbours, which ends
/// any backtracking.
#[derive(Clone, Copy)]
struct Element<'c, 'a, 'input> {
    node: Node<'a, 'input>,
    cascade: &'c Cascade<'a>,
}

impl simplecss::Element for Element<'_, '_, '_> {
    fn parent_element(&self) -> Option<Self> {
        let node = self.node.parent_element().filter(|_| self.cascade.spend(1))?;
        Some(Self { node, ..*self })
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        let mut before = self.node.prev_siblings().skip(1).take_while(|_| self.cascade.spend(1));
        Some(Self { node: before.find(Node::is_element)?, ..*self })
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.node.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        if name == ROOT.trim_matches(['[', ']']) {
            return self.node.parent_element().is_none();
        }
        let value = self.node.attribute(name);
        let steps = self.node.attributes().len() + value.map_or(0, str::len);
        self.cascade.spend(steps) && value.is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass<'_>) -> bool {
        class == PseudoClass::FirstChild && self.prev_sibling_element().is_none()
    }
}
