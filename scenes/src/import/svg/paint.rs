//! Whether a fill, a stroke or a colour shows. Which colour it is never matters.
//!
//! So a paint shows unless it says that it does not, and a syntax that is unknown here shows too.

use cssparser::Token;
use svgtypes::Color;

use super::css::{self, Term};

/// A paint that usvg reads, and that shows wherever `value` does. `None` is the inherited one.
/// `exists` says whether an id is in the file.
pub(super) fn plain(value: &str, exists: impl Fn(&str) -> bool) -> Option<&'static str> {
    let mut terms = css::terms(value);
    let mut term = terms.next()?;
    if let Some(id) = term.link() {
        // A gradient that is lost is still a paint, unless its fallback says otherwise.
        match terms.next().filter(|_| !exists(&id)) {
            Some(fallback) => term = fallback,
            None => return Some("black"),
        }
    }
    // Drawing programs in JavaScript write these for a paint that was never set.
    if term.is_word("null") || term.is_word("undefined") {
        return None;
    }
    let words = ["none", "currentColor", "context-fill", "context-stroke"];
    let word = words.into_iter().find(|word| term.is_word(word));
    Some(word.unwrap_or(if is_clear(&term, value) { "transparent" } else { "black" }))
}

/// Whether a colour in `text` has an alpha of 0.
fn is_clear(term: &Term<'_>, text: &str) -> bool {
    let is_plainly_clear = |text: &str| text.parse().is_ok_and(|colour: Color| colour.alpha == 0);
    if term.function().as_deref() == Some("light-dark") {
        return css::items(term.inside).all(is_plainly_clear);
    }
    let alpha = css::terms(term.inside).skip_while(|term| term.token != Token::Delim('/')).nth(1);
    match alpha.map(|alpha| alpha.token) {
        Some(Token::Number { value, .. } | Token::Percentage { unit_value: value, .. }) => {
            value <= 0.0
        }
        _ => is_plainly_clear(&text[term.range.clone()]),
    }
}
