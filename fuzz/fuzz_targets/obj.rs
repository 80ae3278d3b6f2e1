//! An OBJ, and after a zero byte its MTL.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = bytes.splitn(2, |&byte| byte == 0);
    let (model, materials) = (files.next().unwrap_or_default(), files.next().unwrap_or_default());
    octopaint_fuzz::write("a.mtl", materials);
    octopaint_fuzz::read_model("a.obj", model);
});
