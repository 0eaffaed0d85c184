//! The bytes of a chunk's contents. This is the only module that knows of bincode.

mod convert;
pub mod v1;
pub mod v2;

use bincode::config::{self, Config};
pub use convert::{
    load_geometry, load_input, load_snapshot, store_geometry, store_input, store_snapshot,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that decoding a chunk may ask for, in bytes. Nine bytes could otherwise ask for a terabyte.
pub const MOST_DECODED: usize = 1 << 30;

fn configuration() -> impl Config {
    config::standard().with_limit::<MOST_DECODED>()
}

pub fn encode(contents: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(contents, configuration())
        .expect("every wire type has a known length")
}

/// The manifest of a file of this version, in the latest form.
pub fn decode_manifest(bytes: &[u8], version: u32) -> Result<v2::Manifest, String> {
    if version == 1 { decode::<v1::Manifest>(bytes).map(Into::into) } else { decode(bytes) }
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    match bincode::serde::decode_from_slice(bytes, configuration()) {
        Ok((contents, length)) if length == bytes.len() => Ok(contents),
        Ok(_) => Err("it has bytes to spare".to_owned()),
        Err(error) => Err(format!("it cannot be decoded ({error})")),
    }
}
