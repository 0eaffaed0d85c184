//! An SVG file, in each role.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    sinew_fuzz::import("in.svg", bytes, "drawing", 2, &["strand", "fixed"]);
});
