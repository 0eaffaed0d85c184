//! A recording, with good checksums on whatever the fuzzer makes.
//!
//! The input is a whole recording, which is read as it is; or a version and plain chunks, each after a
//! [`MARK`] and its tag, which are packed first. A mutation of the former is unpacked into the latter.
#![no_main]

use std::io::Cursor;
use std::ops::ControlFlow;

use sinew_core::Executor;
use sinew_replay::{Export, Recording};
use sinew_scenes::Registry;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const SIGNATURE: &[u8] = b"\x89SINEW\r\n\x1a\n";
const MARK: &[u8] = b"\xf1\xf2\xf3\xf4";

fn pack(plain: &[u8]) -> Vec<u8> {
    let (version, mut plain) = plain.split_at(plain.len().min(4));
    let mut file = [SIGNATURE, version].concat();
    while let Some((tag, rest)) = plain.get(MARK.len()..).and_then(<[u8]>::split_first_chunk::<4>) {
        let length = rest.windows(MARK.len()).position(|it| it == MARK).unwrap_or(rest.len());
        let (stored, offset) = (lz4_flex::block::compress(&rest[..length]), file.len() as u64);
        let header =
            [*tag, (stored.len() as u32).to_le_bytes(), (length as u32).to_le_bytes()].concat();
        let checks = [&header, &stored].map(|bytes| xxh3_64_with_seed(bytes, offset).to_le_bytes());
        file.extend([&header, &checks[0][..4], &stored, &checks[1]].concat());
        plain = &rest[length..];
    }
    file
}

fn unpack(file: &[u8]) -> Option<Vec<u8>> {
    let (version, mut rest) = file.strip_prefix(SIGNATURE)?.split_at_checked(4)?;
    let mut plain = version.to_vec();
    while let Some(header) = rest.first_chunk::<16>() {
        let [stored, length] =
            [4, 8].map(|at| u32::from_le_bytes(*header[at..].first_chunk().unwrap()) as usize);
        let chunk =
            lz4_flex::block::decompress(rest.get(16..16 + stored)?, length.min(1 << 20)).ok()?;
        plain.extend([MARK, &header[..4], &chunk].concat());
        rest = rest.get(24 + stored..)?;
    }
    Some(plain)
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, _seed: u32| {
    match unpack(&data[..size]).filter(|plain| plain.len() <= most) {
        Some(plain) => {
            data[..plain.len()].copy_from_slice(&plain);
            plain.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = if bytes.starts_with(SIGNATURE) { bytes.to_vec() } else { pack(bytes) };
    let Ok(recording) = Recording::read(Cursor::new(file)) else { return };
    for tick in recording.keyframes() {
        if let Ok(mut simulation) =
            recording.start_before(tick, &Registry::standard(), Executor::serial())
            && simulation.change("solver.substeps=1").is_ok()
        {
            let _ = simulation.replay(recording.inputs(tick + 1));
            sinew_fuzz::step(simulation);
        }
    }
    // With no plugins, an export goes by the view frames.
    let (folder, mut export) = (tempfile::tempdir().unwrap(), Export::default());
    // A picture takes as long as a hundred other exports.
    let format = ["out.usda", "out.npz", "out.csv", "out.pvd"][bytes.len() % 4];
    export.files.push(folder.path().join(if bytes.len() % 499 == 0 { "out.svg" } else { format }));
    let _ = recording
        .export(&export, &Registry::default(), Executor::serial(), |_| ControlFlow::Continue(()));
});
