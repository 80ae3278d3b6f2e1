//! Binary and ASCII PLY.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| octopaint_fuzz::read_model("a.ply", bytes));
