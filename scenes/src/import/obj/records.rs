//! Cuts the text of an OBJ file into records: comments are dropped, and continued lines are joined.

use std::borrow::Cow;

/// The records that say how a mesh is shaded, and nothing of its shape.
const SHADING: &str = "vn s mg mtllib usemtl maplib usemap lod bevel c_interp d_interp \
                       shadow_obj trace_obj";

/// All the other records of the format.
const OTHERS: &str = "v vt f l o g p vp cstype deg bmat step curv curv2 surf parm trim hole scrv \
                      sp end con ctech stech call csh";

/// Each record with the line that it starts on.
pub(super) fn records(text: &str) -> impl Iterator<Item = (u32, Cow<'_, str>)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let mut lines = (1..).zip(lines.map(without_comment)).peekable();
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut record = Cow::Borrowed(first);
        while record.ends_with('\\') {
            let joined = record.to_mut();
            joined.truncate(joined.trim_end_matches('\\').len());
            joined.push(' ');
            // A path or a name may end in a backslash too, and then a new record follows.
            joined.extend(lines.next_if(|(_, next)| !starts_record(next)).map(|(_, next)| next));
        }
        Some((number, record))
    })
}

/// Files that were joined end to end have a byte order mark in the middle.
pub(super) fn words(record: &str) -> impl Iterator<Item = &str> {
    let is_gap =
        |letter: char| letter.is_whitespace() || letter.is_control() || letter == '\u{feff}';
    record.split(is_gap).filter(|word| !word.is_empty())
}

pub(super) fn is_shading(keyword: &str) -> bool {
    SHADING.split(' ').any(|known| known == keyword)
}

fn starts_record(line: &str) -> bool {
    let first = words(line).next();
    first.is_some_and(|first| is_shading(first) || OTHERS.split(' ').any(|known| known == first))
}

fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices('#').map(|(at, _)| at).peekable();
    let has_names = marks.peek().is_some() && matches!(words(line).next(), Some("g" | "o"));
    let is_comment = |&at: &usize| {
        if has_names {
            // SketchUp calls its groups `Group#1` and so on.
            line[..at].ends_with(char::is_whitespace)
        } else {
            // Old Windows programs print what is not a number as `1.#INF` or `-1.#IND`.
            !(line[..at].ends_with("1.") && line[at..].len() > 1)
        }
    };
    line[..marks.find(is_comment).unwrap_or(line.len())].trim_end()
}
