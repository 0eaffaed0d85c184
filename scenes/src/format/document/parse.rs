//! Turns TOML text into a document's tree.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Data, Entry, Node, Span};
use crate::Fault;
use crate::format::fault::excerpt;
use crate::limits::MAX_NESTING;

/// A fault in a text that has no tree yet, and so no path.
pub(crate) type SyntaxError = Box<(Span, Fault)>;

/// Where the text being parsed stands among a scene's sources.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub source: usize,
    pub offset: usize,
}

/// Parses a scene's file.
pub(crate) fn file(text: &str) -> Result<Node, SyntaxError> {
    let origin = Origin::default();
    let table = DeTable::parse(text).map_err(|error| origin.syntax_error(&error))?;
    origin.convert(Spanned::new(0..0, DeValue::Table(table.into_inner())), 0)
}

/// Parses one value.
pub(crate) fn value(text: &str, origin: Origin) -> Result<Node, SyntaxError> {
    origin.convert(DeValue::parse(text).map_err(|error| origin.syntax_error(&error))?, 0)
}

pub(crate) fn too_deep() -> Fault {
    Fault::new(format!("nesting past the limit of {MAX_NESTING} levels"), "flatten this")
}

impl Origin {
    pub fn span(self, range: Range<usize>) -> Span {
        Span { source: self.source, start: self.offset + range.start, end: self.offset + range.end }
    }

    fn syntax_error(self, error: &toml::de::Error) -> SyntaxError {
        // The parser has a deeper limit of its own, which only its message tells apart.
        let fault = match error.message() {
            message if message.contains("recursion") => too_deep(),
            message => Fault::new("this is not valid TOML", excerpt(message)),
        };
        Box::new((self.span(error.span().unwrap_or_default()), fault))
    }

    fn convert(self, value: Spanned<DeValue<'_>>, depth: usize) -> Result<Node, SyntaxError> {
        let span = self.span(value.span());
        if depth > MAX_NESTING {
            return Err(Box::new((span, too_deep())));
        }
        let unreadable = || {
            let advice = "write a large number with an exponent, such as 1e20";
            Box::new((span, Fault::new("a number past the limit of 64 bits", advice)))
        };
        let data = match value.into_inner() {
            DeValue::Boolean(truth) => Data::Boolean(truth),
            DeValue::Integer(digits) => Data::Integer(
                i64::from_str_radix(digits.as_str(), digits.radix()).map_err(|_| unreadable())?,
            ),
            DeValue::Float(digits) => {
                Data::Float(digits.as_str().parse().map_err(|_| unreadable())?)
            }
            DeValue::String(text) => Data::Text(text.into_owned()),
            DeValue::Datetime(_) => Data::Date,
            DeValue::Array(items) => {
                let mut nodes = Vec::with_capacity(items.len());
                for item in items {
                    nodes.push(self.convert(item, depth + 1)?);
                }
                Data::List(nodes)
            }
            DeValue::Table(table) => {
                let mut entries = Vec::with_capacity(table.len());
                for (key, value) in table {
                    let (span, value) = (self.span(key.span()), self.convert(value, depth + 1)?);
                    entries.push(Entry { key: key.into_inner().into_owned(), span, value });
                }
                Data::Table(entries)
            }
        };
        Ok(Node { span, data })
    }
}
