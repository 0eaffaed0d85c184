//! Verifies a recording as WebAssembly, for `verify.mjs`. Both the recording and the verdict pass through one buffer.
#![allow(unsafe_code)]

use std::io::Cursor;
use std::sync::Mutex;

use sinew_core::Executor;
use sinew_replay::{Recording, RecordingError};
use sinew_scenes::Registry;

static BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Gives the buffer this length, and returns where it is.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    let mut buffer = BUFFER.lock().unwrap();
    buffer.resize(length, 0);
    buffer.as_mut_ptr()
}

/// Replaces the recording in the buffer with the verdict, and returns the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn verify() -> usize {
    let mut buffer = BUFFER.lock().unwrap();
    let verdict = verdict(std::mem::take(&mut buffer)).unwrap_or_else(|error| error.to_string());
    *buffer = verdict.into_bytes();
    buffer.len()
}

fn verdict(bytes: Vec<u8>) -> Result<String, RecordingError> {
    let recording = Recording::read(Cursor::new(bytes))?;
    Ok(match recording.verify(&Registry::standard(), Executor::serial(), 0)? {
        Some(divergence) => divergence.to_string(),
        None => format!("the same bits up to tick {}", recording.ticks()),
    })
}
