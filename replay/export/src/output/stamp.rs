//! The mark by which Sinew knows a picture or a frame as its own work.
//!
//! It is a hash of the file's name and of all the bytes before it, in a PNG's last text chunk or an
//! XML file's closing comment. A file that has been edited or renumbered is its user's from then on.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The name of a file that is not one of a series, and so may be called anything.
pub const SINGLE: &str = "";

const PNG_START: &[u8] = b"\x89PNG";

/// The `IEND` chunk.
const PNG_END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

/// A whole PNG or XML file, with the stamp for this `name`.
pub fn put_on(content: &[u8], name: &str) -> Vec<u8> {
    let body = content.strip_suffix(PNG_END).unwrap_or(content);
    [body, &ending(body, name)].concat()
}

/// Whether a file is just as [`put_on`] gave it for this `name`.
pub fn is_on(content: &[u8], name: &str) -> bool {
    let length = ending(&content[..content.len().min(PNG_START.len())], name).len();
    let (body, found) = content.split_at(content.len().saturating_sub(length));
    found == ending(body, name)
}

fn ending(body: &[u8], name: &str) -> Vec<u8> {
    let text = format!("Sinew {:016x}", xxh3_64_with_seed(body, xxh3_64(name.as_bytes())));
    if !body.starts_with(PNG_START) {
        return format!("<!-- {text} -->\n").into_bytes();
    }
    let chunk = format!("tEXtSoftware\0{text}").into_bytes();
    let [length, check] = [chunk.len() as u32 - 4, crc32fast::hash(&chunk)].map(u32::to_be_bytes);
    [&length, &chunk[..], &check, PNG_END].concat()
}
