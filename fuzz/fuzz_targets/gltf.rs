//! glTF and GLB, which are told apart by their contents.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| octopaint_fuzz::read_model("a.glb", bytes));
