//! The bytes of a chunk's contents. This is the only module that knows of bincode.

mod convert;
mod imports;
mod upgrade;
pub mod v1;
pub mod v2;

use bincode::config::{self, Config};
pub use convert::{
    load_input, load_snapshot, load_tables, rows, store_input, store_snapshot, store_tables,
};
pub use imports::{load_imports, store_import};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use upgrade::Unshown;

/// The most that decoding a chunk may ask for, in bytes. Nine bytes could otherwise ask for a terabyte.
pub const MOST_DECODED: usize = 1 << 30;

fn configuration() -> impl Config {
    config::standard().with_limit::<MOST_DECODED>()
}

pub fn encode(contents: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(contents, configuration())
        .expect("every wire type has a known length")
}

/// The contents of a chunk, in the latest version.
pub trait Versioned: DeserializeOwned {
    /// The same in version 1.
    type First: DeserializeOwned;

    fn upgrade(first: Self::First) -> Self;

    /// Decodes a chunk of a file of this version.
    fn decode(bytes: &[u8], version: u32) -> Result<Self, String> {
        if version == 1 { decode(bytes).map(Self::upgrade) } else { decode(bytes) }
    }
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    match bincode::serde::decode_from_slice(bytes, configuration()) {
        Ok((contents, length)) if length == bytes.len() => Ok(contents),
        Ok(_) => Err("it has bytes to spare".to_owned()),
        Err(error) => Err(format!("it cannot be decoded ({error})")),
    }
}
