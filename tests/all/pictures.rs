//! Pictures of any size, turntables, and models that are drawn from 2D textures when they are small.

use glam::dvec3;
use image::{DynamicImage, RgbImage};

use crate::{exports::export, support::*};

fn open(studio: &Studio, name: &str) -> DynamicImage {
    image::open(studio.path(name)).unwrap()
}

#[test]
fn a_picture_in_tiles_is_the_one_that_is_drawn_whole() {
    let mut studio = Studio::with_gpu(&ball(), 256);
    studio.run(&format!("{PATTERN}, Section(plane: 0, point: (0, 0, 0.7), normal: (1, 0.3, 2)), Caps(hatching: true), Pour(at: (-0.5, 0.2, 1), radius: 0.2)"));
    for (size, camera) in [
        ("2300, 200", "eye: (-9, 0, 3), target: (-9, 0, 0), ortho_height: 2"),
        ("150, 2300", "eye: (0, -1, 6), target: (0, 1.6, 0)"),
    ] {
        studio.run(&format!(r#"Camera({camera}, size: ({size})), Render(path: "$/a.png")"#));
        let (tiled, whole) =
            (open(&studio, "a.png").into_rgb8(), studio.editor.picture(None, None, None).unwrap());
        let (mean, wrong) = mismatch(&tiled, &whole);
        assert!(mean < 0.1 && wrong < 2e-4, "{size}: {mean}, {wrong}");
    }
    export(&mut studio, "wide.png", "size: (20000, 30)");
    assert_eq!(open(&studio, "wide.png").width(), 20000);
}

#[test]
fn a_transparent_picture_has_the_models_area_and_no_dark_fringe() {
    let mut studio = Studio::with_gpu(&ball(), 32);
    export(&mut studio, "a.png", "transparent: true, shading: Unlit, size: (200, 200)");
    let picture = open(&studio, "a.png").into_rgba8();
    let area = picture.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum::<f64>();
    assert!((area / (std::f64::consts::PI * 2500.0) - 1.0).abs() < 0.003, "{area}");
    assert!(picture.pixels().all(|pixel| pixel[3] == 0 || pixel.0[..3] == WHITE));
    assert!(picture.pixels().filter(|pixel| (1..255).contains(&pixel[3])).count() > 100);
}

#[test]
fn a_turntable_goes_once_round_and_leaves_the_camera_alone() {
    let mut studio = Studio::with_gpu(&ball(), 64);
    studio.run("Stroke(points: [(0, 0, 1)])");
    let before = *studio.editor.view();
    (0..2).for_each(|_| _ = export(&mut studio, "turn.png", "turntable: 8, shading: Unlit"));
    for (number, x) in [(1, 200), (2, 271), (8, 129)] {
        assert_eq!(open(&studio, &format!("turn_{number:04}.png")).into_rgb8()[(x, 200)].0, RED, "{number}");
    }
    assert!(open(&studio, "turn_0005.png").into_rgb8().pixels().all(|pixel| pixel.0 != RED));
    assert_eq!(*studio.editor.view(), before);
}

/// A whole frame as the window draws it, once all textures are baked.
fn window_frame(studio: &mut Studio, distant: bool) -> RgbImage {
    studio.run(&format!("Display(distant_textures: {distant})"));
    while studio.editor.draw(None, 1.0).unwrap() | studio.editor.display().unwrap().is_baking() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    studio.editor.draw(None, 1.5).unwrap();
    DynamicImage::from(studio.editor.display().unwrap().read().unwrap().unwrap()).into_rgb8()
}

fn has_texture(studio: &Studio) -> bool {
    studio.editor.display().unwrap().models()[0]
        .distant
        .as_ref()
        .is_some_and(|distant| distant.texture.is_some())
}

#[test]
fn a_small_model_is_drawn_from_a_texture_that_looks_the_same_and_goes_when_it_is_painted() {
    let mut studio = Studio::with_gpu(&ball().with_ball("", dvec3(0.8, 0.8, 0.0), 0.3, 16), 1024);
    studio.run(&format!("{PATTERN}, Camera(ortho_height: 2.3)"));
    window_frame(&mut studio, true);
    assert!(!has_texture(&studio), "it is large");

    for pixels in [220, 90, 36] {
        studio.run(&format!("Camera(eye: (1, 1, 5), ortho_height: 2.3, size: ({pixels}, {pixels}))"));
        let (baked, looked_up) = (window_frame(&mut studio, true), window_frame(&mut studio, false));
        let (mean, wrong) = mismatch(&baked, &looked_up);
        assert!(
            has_texture(&studio) && baked != looked_up && mean < 1.2 && wrong < 0.004,
            "{pixels}: {mean}, {wrong}"
        );
    }
    studio.run(r##"Brush(color: "#ff00ff", radius: 0.6, hardness: 1), Drag(pixels: [(18, 18)]), Display(shading: Unlit)"##);
    assert!(!has_texture(&studio));
    assert_eq!(window_frame(&mut studio, true)[(18, 18)].0, [255, 0, 255]);
    assert!(has_texture(&studio));

    // Hiding a part drops the geometry that had it.
    studio.run("Part(part: 0, hidden: true)");
    assert_ne!(window_frame(&mut studio, true)[(18, 18)].0, [255, 0, 255]);
}

#[test]
fn a_model_with_much_surface_is_baked_only_once_it_is_small_enough_for_its_coarser_texture() {
    let plates = (0..20).map(|index| f64::from(index) / 10.0 - 1.0);
    let mut studio =
        Studio::with_gpu(&plates.fold(Default::default(), |soup, z| slab(soup, z, z + 0.05)), 128);
    studio.run(PATTERN);
    for (pixels, is_baked) in [(220, false), (40, true)] {
        studio.run(&format!("Camera(ortho_height: 2.3, size: ({pixels}, {pixels}))"));
        let same = window_frame(&mut studio, true) == window_frame(&mut studio, false);
        assert_eq!((has_texture(&studio), same), (is_baked, !is_baked), "{pixels}");
    }
}
