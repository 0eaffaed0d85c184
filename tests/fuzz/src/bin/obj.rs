//! An OBJ file, in each role.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    sinew_fuzz::import("in.obj", bytes, "mesh", 3, &["cloth", "solid", "fixed"]);
});
