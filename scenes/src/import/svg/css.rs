//! The syntax of CSS: terms, declarations and rules, on cssparser's tokens.
//!
//! Everything here reads one level of brackets and gives back slices of the text, so nothing recurses.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};

/// A token, with all that it encloses if it is a function or a block.
#[derive(Clone)]
pub(super) struct Term<'a> {
    pub token: Token<'a>,
    pub range: Range<usize>,
    /// What is between its brackets.
    pub inside: &'a str,
}

/// `name: value`, perhaps with `!important`.
pub(super) struct Declaration<'a> {
    /// In lower case, unless it is a custom property.
    pub name: String,
    pub value: &'a str,
    pub is_important: bool,
}

impl Term<'_> {
    /// Its name in lower case, if it is a function.
    pub fn function(&self) -> Option<String> {
        let Token::Function(name) = &self.token else { return None };
        Some(name.to_ascii_lowercase())
    }

    pub fn is_word(&self, word: &str) -> bool {
        matches!(&self.token, Token::Ident(own) if own.eq_ignore_ascii_case(word))
    }

    /// The text in it, if it is `name("…")`.
    pub fn quoted(&self, name: &str) -> Option<String> {
        let Token::QuotedString(text) = terms(self.inside).next()?.token else { return None };
        (self.function()? == name).then(|| text.to_string())
    }

    /// The id that it names, if it is `url(#id)`.
    pub fn link(&self) -> Option<String> {
        let url = match &self.token {
            Token::UnquotedUrl(url) => url.to_string(),
            _ => self.quoted("url")?,
        };
        Some(url.strip_prefix('#').unwrap_or(&url).to_owned())
    }
}

/// The terms of `text`, without spaces and comments.
pub(super) fn terms(text: &str) -> impl Iterator<Item = Term<'_>> {
    use Token::{CurlyBracketBlock, Function, ParenthesisBlock, SquareBracketBlock};
    let mut parser = Parser::new(text);
    std::iter::from_fn(move || {
        parser.skip_whitespace();
        let start = parser.position().byte_index();
        let token = parser.next().ok()?.clone();
        let inside = match token {
            Function(_) | ParenthesisBlock | SquareBracketBlock | CurlyBracketBlock => {
                parser.parse_nested_block(rest).ok()?
            }
            _ => "",
        };
        Some(Term { token, range: start..parser.position().byte_index(), inside })
    })
}

fn rest<'a>(parser: &mut Parser<'a>) -> Result<&'a str, ParseError<()>> {
    let start = parser.position();
    while parser.next().is_ok() {}
    Ok(parser.slice_from(start))
}

/// The pieces of `text` between the terms that `is_end` picks, each with the term that ends it.
fn split<'a>(
    text: &'a str,
    is_end: fn(&Token<'_>) -> bool,
) -> impl Iterator<Item = (&'a str, Option<Term<'a>>)> {
    // Old files wrap a style sheet in `<!--` and `-->`.
    let mut terms = terms(text).filter(|term| !matches!(term.token, Token::CDO | Token::CDC));
    std::iter::from_fn(move || {
        let mut piece: Option<Range<usize>> = None;
        for term in terms.by_ref() {
            if is_end(&term.token) {
                return Some((piece.map_or("", |piece| &text[piece]), Some(term)));
            }
            piece = Some(piece.map_or(term.range.start, |piece| piece.start)..term.range.end);
        }
        Some((&text[piece?], None))
    })
}

/// The items of a list with commas.
pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    split(text, |token| *token == Token::Comma).map(|(item, _)| item)
}

/// Each declaration or rule in `text`: all up to its block or semicolon, and what is in that block.
pub(super) fn statements(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    split(text, |token| matches!(token, Token::Semicolon | Token::CurlyBracketBlock)).map(
        |(head, end)| {
            (head, end.filter(|end| end.token == Token::CurlyBracketBlock).map(|end| end.inside))
        },
    )
}

/// `None` for a statement that is not one, which every viewer skips.
pub(super) fn declaration(statement: &str) -> Option<Declaration<'_>> {
    let mut terms = terms(statement);
    let (Token::Ident(name), Token::Colon) = (terms.next()?.token, terms.next()?.token) else {
        return None;
    };
    let (mut range, mut is_important) = (terms.next()?.range, false);
    while let Some(term) = terms.next() {
        if term.token == Token::Delim('!') {
            is_important = terms.next()?.is_word("important");
            break;
        }
        range.end = term.range.end;
    }
    let name = if name.starts_with("--") { name.to_string() } else { name.to_ascii_lowercase() };
    Some(Declaration { name, value: &statement[range], is_important })
}

/// A value without the keywords that every property takes. `None` is as if it were not given.
pub(super) fn specified(value: &str, initial: &str) -> Option<String> {
    match value.trim().to_ascii_lowercase().as_str() {
        "inherit" | "unset" | "revert" | "revert-layer" => None,
        "initial" => Some(initial.to_owned()),
        _ => Some(value.to_owned()),
    }
}
