//! The pools and the shader.

use glam::{DQuat, DVec2, DVec3, dvec2, dvec3};
use image::RgbImage;
use octopaint::{color::Srgb, editor::Command, mesh::Soup, render::Shading};

use crate::support::*;

const SCRIBBLES: &str = r##"Brush(radius: 0.04, reach: Through), Drag(pixels: [(110, 190), (290, 160), (150, 270), (210, 110)]),
    Brush(color: "#00c040", radius: 0.3, hardness: 0), Drag(pixels: [(140, 140), (260, 260)]),
    Brush(color: "#101010", radius: 0.01, hardness: 1), Drag(pixels: [(200, 100), (201, 300), (100, 199), (300, 202)])"##;

/// The pixels that the model covers whole, with their places.
fn covered(studio: &Studio, picture: &RgbImage) -> Vec<(DVec2, [u8; 3])> {
    let pixels = picture.enumerate_pixels().map(|(x, y, pixel)| (dvec2(x.into(), y.into()) + 0.5, pixel.0));
    let around = [dvec2(-0.6, -0.6), dvec2(0.6, -0.6), dvec2(-0.6, 0.6), dvec2(0.6, 0.6)];
    let covered: Vec<_> = pixels
        .filter(|&(center, _)| around.iter().all(|&to| studio.editor.hit_at(center + to).is_some()))
        .collect();
    assert!(!covered.is_empty());
    covered
}

#[test]
fn the_gpu_lookup_equals_the_cpu_one() {
    let facets = Soup::default().with_ball("", DVec3::ZERO, 1.0, 5);
    // From ten pixels a texel to thirteen texels a pixel. The whole ball is in view, because a
    // clipped triangle is drawn as several.
    for (resolution, size) in [(32, 350), (128, 300), (512, 300), (512, 90), (512, 44)] {
        let mut studio = Studio::with_gpu(&facets, resolution);
        studio.run(SCRIBBLES);
        studio.run(&format!("Camera(eye: (1, 0.6, 5), ortho_height: 2.2, size: ({size}, {size}))"));
        let picture = studio.picture();
        let (skin, view, mut compared) = (studio.skin(), *studio.editor.view(), 0);
        for (center, drawn) in covered(&studio, &picture) {
            let hit = |offset| studio.editor.hit_at(center + offset).unwrap();
            let point = hit(DVec2::ZERO);

            let slant = point.normal.as_dvec3().dot(-view.camera.forward());
            // Across a triangle's edge, a pixel is a mix of two lookups.
            let corners = [dvec2(-0.5, -0.5), dvec2(0.5, -0.5), dvec2(-0.5, 0.5), dvec2(0.5, 0.5)];
            if slant > 0.3 && corners.iter().all(|&corner| hit(corner).on == point.on) {
                let footprint = view.pixel_size(1.0) / skin.tree().mesh().fit().size / slant.sqrt();
                let expected =
                    skin.sample_level(point.position_cube, point.normal, -footprint.log2() as f32 - 3.0);
                let expected = Srgb::from_linear(expected.truncate()).0;
                assert!(
                    difference(drawn, expected) <= 1,
                    "{drawn:?} for {expected:?} at {center}, size {size}"
                );
                compared += 1;
            }
        }
        assert!(compared > size * size / 5);
    }
}

#[test]
fn fine_black_and_white_stripes_average_to_188_from_afar() {
    let mut studio = Studio::with_gpu(&slab(Soup::default(), -1.0, 0.0), 512);
    studio.run(r##"Brush(color: "#000000", radius: 0.0125, spacing: 0.05)"##);
    // They run aslant, so that they do not beat with the texels.
    let turn = DQuat::from_rotation_z(0.5);
    for stripe in -19..=19 {
        let half = (0.97f64.powi(2) - (f64::from(stripe) * 0.05).powi(2)).sqrt();
        let points = [-half, half].map(|y| turn * dvec3(f64::from(stripe) * 0.05, y, 0.0));
        studio.editor.apply(Command::Stroke { points: points.to_vec(), pressures: Vec::new() }).unwrap();
    }
    assert_eq!((studio.color(0.0, 0.0, 0.0), studio.colors([turn * DVec3::X * 0.025])[0]), (BLACK, WHITE));
    studio.run("Camera(ortho_height: 1, size: (4, 4))");
    let grays: Vec<f64> = studio.picture().pixels().map(|pixel| pixel[0].into()).collect();
    assert!(grays.iter().all(|gray| (gray - 188.0).abs() <= 2.0), "{grays:?}");
}

#[test]
fn no_background_and_no_darkening_at_any_zoom() {
    let ridged = Soup::default().with_lathe("", DVec3::ZERO, [90, 60], |v| {
        DVec2::from_angle(std::f64::consts::PI * (v - 0.5)) * (0.9 + 0.1 * (v * 40.0).cos())
    });
    for soup in [ridged, slab(Soup::default(), -0.01, 0.0)] {
        // Red and yellow paint all over black: whatever bleeds in lowers the red.
        let mut studio = Studio::with_gpu(&soup, 512);
        studio.run(
            r##"Fill(color: "#000000"), Brush(radius: 9, reach: Through), Stroke(points: [(0, 0, 1)])"##,
        );
        studio.run(r##"Brush(color: "#ffff00", radius: 1.3, hardness: 0), Stroke(points: [(0, 0, 1)])"##);
        for eye in ["(0, 0, 3.5)", "(3.5, 0.4, 0.9)"] {
            for factor in [0.02, 0.07, 0.3, 1.0, 5.0, 40.0, 900.0] {
                studio.run(&format!("Camera(eye: {eye}, target: (0, 0, 0), size: (200, 200)), Navigate(Zoom(factor: {factor}, at: (100, 100)))"));
                // On a magenta background, the silhouette counts too.
                let picture =
                    studio.editor.picture(Some(Shading::Unlit), Some(Srgb([255, 0, 255])), None).unwrap();
                assert!(picture.pixels().all(|pixel| pixel[0] == 255), "from {eye}, zoomed by {factor}");
                assert!(picture.pixels().any(|pixel| pixel[2] < 255));
            }
        }
    }
}

#[test]
fn every_n_gives_the_same_picture_also_when_changed_live() {
    let pictures = [2, 4, 8].map(|n| {
        let mut studio = Studio::with_gpu(&ball(), 1024);
        studio.run(&format!("Display(branching: {n}), {SCRIBBLES}"));
        let (picture, stats) = (studio.picture(), studio.stats());
        studio.run(&format!("Display(branching: {})", n % 8 * 2 + 2 * (n / 8)));
        assert!(studio.picture() == picture && studio.stats().nodes != stats.nodes);
        (picture, stats.depth)
    });
    assert_eq!(pictures.each_ref().map(|picture| picture.1), [7, 4, 3]);
    assert!(pictures[0].0 == pictures[1].0 && pictures[1].0 == pictures[2].0);
    assert!(pictures[0].0.pixels().any(|pixel| pixel.0 == RED));
}

#[test]
fn unlit_gives_the_stored_colours_exactly() {
    let mut studio = Studio::with_gpu(&ball(), 64);
    studio.run("Camera(size: (40, 40))");
    for value in (0..=255).step_by(3) {
        let color = Srgb([value, value.saturating_add(1), value.saturating_add(2)]);
        for how in ["Fill()", r##"Fill(color: "#123456"), Drag(pixels: [(20, 20)])"##] {
            studio.run(&format!(r#"Brush(color: "{color}", radius: 0.8), {how}"#));
            let picture = studio.picture();
            assert_eq!((picture[(20, 20)].0, picture[(0, 0)].0), (color.0, BACKGROUND));
        }
    }
}

#[test]
fn a_small_dab_uploads_kilobytes() {
    let mut studio = Studio::with_gpu(&ball(), 2048);
    studio.editor.apply(Command::Close).unwrap();
    studio.run(r#"Open(path: "$/model.obj"), Brush(radius: 0.4, hardness: 0), Stroke(points: [(0, 0, 1)])"#);
    assert!(studio.stats().uploaded_bytes > 3_000_000);
    for place in ["(0, 0, 1)", "(0, 0, -1)"] {
        let before = studio.stats().uploaded_bytes;
        studio.run(&format!(r##"Brush(color: "#00ff00", radius: 0.01), Stroke(points: [{place}])"##));
        let uploaded = studio.stats().uploaded_bytes - before;
        assert!((1_000..50_000).contains(&uploaded), "{uploaded} bytes at {place}");
    }
}

#[test]
fn pools_grow_and_reuse_freed_space() {
    let mut studio = Studio::with_gpu(&ball(), 1024);
    let (blank, empty) = (studio.picture(), studio.stats());
    studio.run("Brush(radius: 1.3, hardness: 0, reach: Through), Drag(pixels: [(200, 200)])");
    let (painted, full) = (studio.picture(), studio.stats());
    assert!(full.gpu_bytes > empty.gpu_bytes);
    for _ in 0..3 {
        studio.run("Undo");
        assert!(studio.picture() == blank && studio.stats().nodes == empty.nodes);
        studio.run("Redo");
        assert!(studio.picture() == painted && studio.stats().gpu_bytes == full.gpu_bytes);
    }
    studio.run("Display(branching: 2), Display(branching: 4)");
    assert!(studio.picture() == painted, "uploading in parts is the same as all at once");
}

#[test]
fn a_full_budget_softens_the_picture_and_loses_nothing() {
    let mut studio = Studio::with_gpu(&ball(), 1024);
    studio.run(&format!("Display(gpu_budget: 300000), {SCRIBBLES}, Camera(ortho_height: 1)"));
    let shown = studio.editor.display().unwrap().models()[0].skin.finest().resolution();
    assert!(
        (64..1024).contains(&shown)
            && studio.editor.softened().unwrap().contains(&format!("resolution {shown};"))
    );
    let (soft, paint) = (studio.picture(), studio.paint());
    studio.run("Display(gpu_budget: 100000000)");
    let sharp = studio.picture();
    assert!(studio.editor.softened().is_none() && studio.paint() == paint && soft != sharp);
    let error: u32 = soft.pixels().zip(sharp.pixels()).map(|(a, b)| u32::from(difference(a.0, b.0))).sum();
    assert!(error < 10 * 400 * 400);

    studio.run("Display(gpu_budget: 300000), Undo, Undo, Undo");
    assert!(studio.editor.softened().is_none(), "detail comes back with room for it");
}

#[test]
fn drawing_only_what_changed_gives_the_whole_picture() {
    let mut studio = Studio::with_gpu(&ball(), 512);
    let shown = |studio: &Studio| studio.editor.display().unwrap().read().unwrap().unwrap();
    studio.run("Brush(radius: 0.1), Press(pixel: (150, 200))");
    for x in [150.0, 180.0, 230.0] {
        studio.run(&format!("Move(pixels: [({x}, 210)])"));
        assert!(studio.editor.draw(Some(dvec2(x, 210.0)), 1.0).unwrap());
    }
    assert!(!studio.editor.draw(Some(dvec2(230.0, 210.0)), 1.0).unwrap(), "nothing changed");
    let with_outline = shown(&studio);
    studio.editor.draw(None, 1.0).unwrap();
    let patched = shown(&studio);
    assert!(patched != with_outline);
    studio.picture();
    assert!(
        studio.editor.picture(None, None, None).unwrap() == image::DynamicImage::from(patched).into_rgb8()
    );
}

#[test]
fn the_lod_view_shows_coarser_levels_from_further_off() {
    let mut studio = Studio::with_gpu(&slab(Soup::default(), -1.0, 0.0), 2048);
    let mut middle = |height: f64| {
        studio.run(&format!("Camera(ortho_height: {height}, size: (32, 32))"));
        let [r, g, b] = studio.editor.picture(Some(Shading::Lod), None, None).unwrap()[(16, 16)].0;
        glam::U8Vec3::new(r, g, b).max_position()
    };
    // Blue at full detail, green at a quarter, red at a 64th.
    assert_eq!([0.01, 0.125, 2.0].map(&mut middle), [2, 1, 0]);
}

#[test]
fn far_off_and_tiny_models_are_painted_and_drawn_alike() {
    let pictures = [(1.0, 0.0), (0.05, 4e6), (1e-9, 0.0), (1e9, -1e9)].map(|(scale, offset): (f64, f64)| {
        let mut studio =
            Studio::with_gpu(&Soup::default().with_ball("", DVec3::splat(offset), scale, 24), 256);
        studio.run(&format!(
            "Camera(eye: ({offset}, {offset}, {}), target: ({offset}, {offset}, {offset}))",
            offset + 5.0 * scale
        ));
        studio.run(&format!(
            "Brush(radius: {:e}, hardness: 0), Drag(pixels: [(150, 150), (250, 220)])",
            0.3 * scale
        ));
        studio.editor.picture(None, None, None).unwrap()
    });
    for picture in &pictures[1..] {
        let differing = picture.pixels().zip(pictures[0].pixels()).filter(|(a, b)| difference(a.0, b.0) > 2);
        assert!(differing.count() < 20);
    }
}
