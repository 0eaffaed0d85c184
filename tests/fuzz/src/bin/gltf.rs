//! A glTF file, as a collider and as cloth.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let keys = |rest| format!("kind = 'mesh', file = 'in.glb', {rest}");
    let each = ["role = 'fixed'", "pins = [0], repeat = true"];
    sinew_fuzz::import(&[("in.glb", bytes)], 3, each.map(keys));
});
