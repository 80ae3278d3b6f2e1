//! What is too large is refused before it takes the memory.

use std::fs;

use crate::support::*;

#[test]
fn a_project_or_a_mesh_beyond_the_budget_is_refused() {
    let mut studio = Studio::with(&ball(), 512);
    studio.run(&format!(r#"{PATTERN}, Save(path: "$/a.ron")"#));
    for (memory, name) in [(3_000_000, "a.ron"), (500_000, "model.obj")] {
        studio.run(&format!("Limits(memory: {memory})"));
        assert!(studio.refusal(&format!(r#"Open(path: "$/{name}")"#)).contains("MB of memory"), "{name}");
    }
    // Whatever could be painted can be opened again.
    let held = studio.editor.document().unwrap().bytes_at_most();
    studio.run(&format!(r#"Limits(memory: {held}), Open(path: "$/a.ron")"#));
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_memory_cap_ordinary_work_goes_on_and_the_rest_gets_a_message() {
    use std::io::Write;

    let studio = Studio::with(&ball(), 8);
    let sparse = |name: &str, start: &[u8], size: u64| {
        let mut file = fs::File::create(studio.path(name)).unwrap();
        file.write_all(start).and_then(|()| file.set_len(size)).unwrap();
    };
    sparse("huge.obj", b"v", 1 << 33);
    sparse("many.stl", &[&[0; 80][..], &5_000_000u32.to_le_bytes()].concat(), 250_000_084);
    sparse("lying.stl", &[&[0; 80][..], &[0xff; 4]].concat(), 184);
    let ply = "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty float x\nproperty float y\nproperty float z\nelement face 4000000000\nproperty list uint int vertex_indices\nend_header\n";
    sparse("lying.ply", ply.as_bytes(), 400);
    // A TGA's header, for 60,000 pixels each way.
    sparse("wide.tga", &[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x60, 0xea, 0x60, 0xea, 24, 0], 99);
    fs::write(studio.path("wide.mtl"), "newmtl skin\nmap_Kd wide.tga\n").unwrap();
    fs::write(studio.path("wide.obj"), format!("mtllib wide.mtl\n{}", crate::imports::SQUARE)).unwrap();
    let mut zip = zip::ZipWriter::new(fs::File::create(studio.path("bomb.3mf")).unwrap());
    zip.start_file("_rels/.rels", zip::write::SimpleFileOptions::default().compression_level(Some(1)))
        .unwrap();
    (0..700).for_each(|_| zip.write_all(&[b' '; 1 << 20]).unwrap());
    zip.finish().unwrap();

    let open = |name: &str| format!("Open(path: {name:?})");
    let paint = |resolution: u32| {
        format!(
            r#"Open(path: "model.obj", resolution: {resolution}), Brush(radius: 0.9), Stroke(points: [(0, 0, 1)]), Save(path: "a.ron"), Open(path: "a.ron")"#
        )
    };
    for (commands, cause) in [
        (paint(1024), ""),
        (paint(32768), "memory budget"),
        (open("huge.obj"), "it would need over 17179 MB"),
        (open("many.stl"), "its triangles would need over 800 MB"),
        (open("lying.stl"), "truncated"),
        (open("lying.ply"), "truncated"),
        (open("wide.obj"), "its textures would need"),
        (open("bomb.3mf"), "would need over 734 MB"),
    ] {
        fs::write(studio.path("s.ron"), format!("[{commands}]")).unwrap();
        let ran = crate::cli::program(&studio, "ulimit -d 1200000")
            .env("RAYON_NUM_THREADS", "2")
            .args(["run", "s.ron"])
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&ran.stderr);
        assert!(
            ran.status.code() == Some((!cause.is_empty()).into()) && errors.contains(cause),
            "{commands}: {errors}"
        );
    }
}

#[test]
fn a_script_that_is_nested_without_end_and_a_path_without_end_are_refused() {
    let deep = format!("[{}Undo{}]", "Amend(".repeat(100_000), ")".repeat(100_000));
    assert!(octopaint::editor::parse_script(&deep).err().unwrap().to_string().contains("recursion"));
    assert!(Studio::with(&ball(), 8).refusal("Drag(pixels: [(0, 0), (1e12, 0)])").contains("too long"));
}
