//! An SVG file, in each role and as a pattern.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let keys = |role| format!("kind = 'drawing', file = 'in.svg', role = '{role}'");
    sinew_fuzz::import(&[("in.svg", bytes)], 2, ["strand", "fixed"].map(keys));
    sinew_fuzz::import(&[("in.svg", bytes)], 3, ["kind = 'pattern', file = 'in.svg'".to_owned()]);
});
