//! Scripts, which are not run, and brush files.
#![no_main]

use octopaint::{editor::read_script, formats::shelf::Shelf};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = octopaint_fuzz::write("a.ron", bytes);
    _ = read_script(&path);
    Shelf::open(path.parent().map(Into::into));
});
