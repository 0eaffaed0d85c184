//! An OBJ file, in each role.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let keys = |role| format!("kind = 'mesh', file = 'in.obj', role = '{role}'");
    sinew_fuzz::import(&[("in.obj", bytes)], 3, ["cloth", "solid", "fixed"].map(keys));
});
