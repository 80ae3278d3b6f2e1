//! The automatic atlas: no overlap, little stretch, and no seam in the mipmaps.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec2, dvec3};
use image::{RgbImage, imageops};
use octopaint::{
    bake::Charts,
    formats,
    mesh::{Bounds, Soup, area_normal},
};

use crate::support::*;

/// Five turns of a screw's thread, each exactly over the last.
fn ramp() -> Soup {
    let points = (0..=160).flat_map(|step| {
        [0.5, 1.0].map(|radius| {
            (DVec2::from_angle(f64::from(step % 32) / 32.0 * TAU) * radius).extend(f64::from(step) / 400.0)
        })
    });
    let mut soup = Soup::default();
    soup.add_part(
        "",
        &points.collect::<Vec<_>>(),
        (0..160)
            .flat_map(|step| [[0, 1, 3], [0, 3, 2]].map(|triangle| triangle.map(|corner| 2 * step + corner))),
    );
    soup
}

fn rough_ball() -> Soup {
    let (mut soup, mut random) = (ball(), fastrand::Rng::with_seed(1));
    soup.positions.iter_mut().for_each(|position| *position *= 1.0 + 0.08 * random.f64());
    soup
}

#[test]
fn charts_keep_apart_keep_their_shape_and_fill_the_texture() {
    const SIZE: usize = 1024;
    let crowd = (0..300).fold(Soup::default(), |soup, i| {
        soup.with_box(
            "",
            Bounds(DVec3::X * f64::from(2 * i), dvec3(f64::from(2 * i + 1), 1.0, f64::from(1 + i % 5))),
        )
    });
    for (soup, least_coverage) in [
        (ball(), 0.55),
        (slab(Soup::default(), -1.0, 1.0), 0.5),
        (ramp(), 0.4),
        (rough_ball(), 0.3),
        (crowd, 0.3),
    ] {
        let mesh = soup.into_mesh().unwrap();
        let atlas = Charts::new(mesh.positions(), mesh.triangles()).pack(SIZE as u32).unwrap();
        let (mut owners, mut coverage) = (vec![0u8; SIZE * SIZE], 0.0);
        for (triangle, uvs) in (0..).zip(&atlas.uvs) {
            let [a, b, c] = uvs.map(|uv| uv * SIZE as f32);
            let (min, max, pixels) = (a.min(b).min(c), a.max(b).max(c), (c - a).perp_dot(b - a));
            assert!(min.min_element() >= 0.9 && max.max_element() <= SIZE as f32 - 0.9);
            // Positive, so it is not mirrored.
            let share =
                pixels / (area_normal(mesh.corners(triangle)).length() as f32 * atlas.density.powi(2));
            assert!((0.35..2.0).contains(&share), "{share}");
            coverage += pixels / 2.0 / (SIZE * SIZE) as f32;
            for (x, y) in (min.y as usize..=max.y as usize)
                .flat_map(|y| (min.x as usize..=max.x as usize).map(move |x| (x, y)))
            {
                let point = Vec2::new(x as f32 + 0.513, y as f32 + 0.479);
                owners[y * SIZE + x] += u8::from(
                    [(a, b), (b, c), (c, a)]
                        .iter()
                        .all(|&(from, to)| (point - from).perp_dot(to - from) > 1e-3),
                );
            }
        }
        assert!(owners.iter().all(|&count| count <= 1));
        assert!(coverage > least_coverage, "{coverage}");
    }
}

/// Each box has a colour of its own, so any that a mipmap takes from another chart is plain to see.
#[test]
fn no_seam_shows_in_the_mipmaps() {
    let soup = (0..12).fold(Soup::default(), |soup, i| {
        soup.with_ball(
            &format!("{i}"),
            dvec3(f64::from(i % 4), f64::from(i / 4), 0.0),
            0.2 + 0.02 * f64::from(i),
            16,
        )
    });
    let mut studio = Studio::with(&soup, 256);
    let color = |part: u32| [part % 3, part / 3 % 2 * 2, part / 6 * 2].map(|step| (step * 127) as u8);
    (0..12).for_each(|part| {
        _ = studio
            .run(&format!(r#"FillPart(part: {part}, color: "{}")"#, octopaint::color::Srgb(color(part))))
    });
    studio.run(r#"Export(path: "$/a.glb", texture_size: 1024)"#);
    let file = formats::read_model(&studio.path("a.glb"), false, &Default::default()).unwrap();
    let mut mipmap: RgbImage = image::DynamicImage::from(file.pixels[0].clone()).into();
    for level in 0..=4 {
        let corners = (0..file.mesh.triangles().len() as u32)
            .flat_map(|triangle| file.look.uvs.get(triangle).unwrap().map(|uv| (triangle, uv)));
        let gaps = corners.map(|(triangle, uv)| {
            difference(
                imageops::sample_bilinear(&mipmap, uv.x, uv.y).unwrap().0,
                color(file.mesh.solid().part_of(triangle)),
            )
        });
        let gaps: Vec<u8> = gaps.collect();
        let wrong = gaps.iter().filter(|&&gap| gap > 24).count() as f32 / gaps.len() as f32;
        assert!(
            if level <= 2 { wrong == 0.0 } else { wrong < 0.02 * 4f32.powi(level - 3) },
            "level {level}: {wrong}"
        );
        mipmap = imageops::thumbnail(&mipmap, mipmap.width() / 2, mipmap.height() / 2);
    }
}
