//! Two numbered OBJ files, which are the halves of the input.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (first, second) = bytes.split_at(bytes.len() / 2);
    let keys = |rest| format!("kind = 'mesh', file = '#.obj', fps = 60, {rest}");
    let each = ["role = 'fixed'", "pins = [0], repeat = true"];
    sinew_fuzz::import(&[("1.obj", first), ("2.obj", second)], 3, each.map(keys));
});
