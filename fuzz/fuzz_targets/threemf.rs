//! A 3MF's model, which is put into an archive here because few mutations would pass that one's checksums.
#![no_main]

use std::io::{Cursor, Write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, contents) in [("_rels/.rels", &b"<Relationships/>"[..]), ("3D/3dmodel.model", bytes)] {
        zip.start_file(name, options).unwrap();
        zip.write_all(contents).unwrap();
    }
    octopaint_fuzz::read_model("a.3mf", &zip.finish().unwrap().into_inner());
});
