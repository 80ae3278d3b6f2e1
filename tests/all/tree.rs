//! Masks, laziness and the levels of detail, with no GPU.

use std::sync::Arc;

use glam::{DVec3, UVec3, Vec3, dvec3};
use octopaint::{
    mesh::{ShadedMesh, Soup},
    tree::{BrickKey, Level, Tree},
};

use crate::support::*;

#[test]
fn a_mask_holds_every_surface_point_and_nothing_further_than_a_texel_reaches() {
    let slivers = Soup::default()
        .with_sheet("slivers", [300, 1], |u, v| dvec3(u + 0.3 * v, 2.0 * v - u, 0.7 * u + 0.4 * v));
    for soup in [ball(), slivers, slab(Soup::default(), 0.0, 0.7)] {
        let mesh = Arc::new(soup.into_mesh().unwrap());
        for level in [Level(0), Level(2), Level(4)] {
            let (mut tree, resolution) = (Tree::new(Arc::clone(&mesh)), level.resolution() as f32);
            for id in tree.select(level, level.0 == 2, usize::MAX, |_| true).unwrap() {
                tree[id].mask.for_each(|_, [x, y, z, _]| {
                    let center =
                        (Vec3::from(tree[id].key.corner()) + Vec3::from([x, y, z].map(f32::from)) + 0.5)
                            / resolution;
                    let nearest = mesh.nearest(center.as_dvec3()).unwrap().position;
                    assert!(nearest.distance(center) * resolution < 0.87);
                });
            }
            for probe in sphere_points(20_000) {
                let point = mesh.nearest(probe * 0.4 + 0.5).unwrap();
                let texel: UVec3 = (point.position * resolution).as_uvec3();
                let place = BrickKey::new(level, texel / 8, 0);
                let sheet =
                    tree[tree.find(place).unwrap()].wall.map_or(0, |wall| wall.sheet_for(point.normal));
                let brick = &tree[tree.find(place.on_sheet(sheet)).unwrap()];
                assert!(brick.mask.rank(texel % 8).is_some());
            }
        }
    }
}

#[test]
fn a_flat_face_is_one_texel_thick() {
    let mesh = Arc::new(slab(Soup::default(), -1.0, 1.0).into_mesh().unwrap());
    let mut tree = Tree::new(mesh);
    let texels: usize = tree
        .select(Level(5), false, usize::MAX, |_| true)
        .unwrap()
        .into_iter()
        .map(|id| tree[id].texels())
        .sum();
    assert_eq!(texels, 256usize.pow(3) - 254usize.pow(3));
}

#[test]
fn opening_and_filling_voxelise_nothing_and_a_dab_costs_its_own_area() {
    let mut studio = Studio::with(&ball(), 65536);
    assert_eq!((studio.skin().tree().brick_count(), studio.stats().paint_bytes), (0, 0));
    studio.run("Brush(radius: 0.002), Drag(pixels: [(200, 200)])");
    let (stats, disc) = (studio.stats(), std::f64::consts::PI * (0.002f64 * 32768.0).powi(2));
    assert!((disc..5.0 * disc).contains(&(stats.texels as f64)), "{stats:?}");
    assert!(stats.paint_bytes < 1 << 20, "{stats:?}");
    assert!(
        studio
            .try_run("Brush(radius: 1), Drag(pixels: [(200, 200)])")
            .unwrap_err()
            .to_string()
            .contains("too many texels")
    );
}

#[test]
fn a_dot_keeps_its_amount_of_paint_as_it_recedes() {
    let mut studio = Studio::with(&slab(Soup::default(), -1.0, 0.0), 1024);
    studio.run(r##"Fill(color: "#000000"), Brush(color: "#ffffff", radius: 0.02), Stroke(points: [(0.01, -0.003, 0)])"##);
    let (skin, fit) = (studio.skin(), studio.skin().tree().mesh().fit());
    for level in 2..=7 {
        let grid =
            (0..400 * 400).map(|i| dvec3(f64::from(i % 400 - 200), f64::from(i / 400 - 200), 0.0) / 1000.0);
        let light = |point: DVec3| skin.sample_level(fit.to_cube(point).as_vec3(), Vec3::Z, level as f32).x;
        let area = grid.map(light).sum::<f32>() / 1e6;
        assert!((area / (std::f32::consts::PI * 0.02 * 0.02) - 1.0).abs() < 0.03, "{area} on level {level}");
    }
}

#[test]
fn normals_are_smooth_on_a_ball_and_sharp_on_a_box() {
    let normal = |packed: [i16; 4]| Vec3::from([0, 1, 2].map(|axis| f32::from(packed[axis]))).normalize();
    let mesh = ball().into_mesh().unwrap();
    let shaded = ShadedMesh::new(mesh.positions(), mesh.triangles());
    assert_eq!(shaded.vertices.len(), mesh.positions().len());
    for vertex in shaded.vertices {
        assert!(normal(vertex.normal).angle_between(mesh.fit().to_world(vertex.position).as_vec3()) < 0.02);
    }
    let mesh = slab(Soup::default(), 0.0, 1.0).into_mesh().unwrap();
    let shaded = ShadedMesh::new(mesh.positions(), mesh.triangles());
    assert_eq!(shaded.vertices.len(), 24);
    assert!(shaded.vertices.iter().all(|vertex| normal(vertex.normal).abs().max_element() == 1.0));
}

#[test]
fn on_a_mesh_far_finer_than_the_texels_a_mask_is_the_same_however_it_is_made() {
    // Hollow, so that it has walls.
    let (mut soup, inner) = (
        Soup::default().with_ball("", DVec3::ZERO, 1.0, 150),
        Soup::default().with_ball("", DVec3::ZERO, 0.97, 100),
    );
    soup.add_part("inner", &inner.positions, inner.triangles.into_iter().map(|[a, b, c]| [a, c, b]));
    let mesh = Arc::new(soup.into_mesh().unwrap());
    for level in (0..5).map(Level) {
        // Without normals it skips all boxes that can add nothing.
        let [(quick, ids), (thorough, _)] = [false, true].map(|with_normals| {
            let mut tree = Tree::new(Arc::clone(&mesh));
            let ids = tree.select(level, with_normals, usize::MAX, |_| true).unwrap();
            (tree, ids)
        });
        assert!(ids.iter().any(|&id| quick[id].wall.is_some()));
        for brick in ids.into_iter().map(|id| &quick[id]) {
            assert_eq!(brick.mask, thorough[thorough.find(brick.key).unwrap()].mask);
        }
        for &vertex in mesh.positions() {
            let texel = (vertex * level.resolution() as f32).as_uvec3();
            let mut sheets = quick.sheets_at(BrickKey::new(level, texel / 8, 0));
            assert!(sheets.any(|id| quick[id].mask.rank(texel % 8).is_some()));
        }
    }
}

#[test]
fn a_tree_that_has_grown_meanwhile_adopts_only_what_it_lacks() {
    let (mesh, level) = (Arc::new(slab(ball(), 1.2, 1.21).into_mesh().unwrap()), Level(3));
    let left = |most: f32| move |key: BrickKey| key.bounds().0.x < most;
    let mut tree = Tree::new(Arc::clone(&mesh));
    tree.select(level, false, usize::MAX, left(0.3));
    let mut scouted = tree.empty();
    scouted.grow_from(tree.frontier(level, |_| true), level, (true, usize::MAX), |_| true);
    tree.select(level, false, usize::MAX, left(0.6));
    tree.adopt(scouted);
    assert!(tree.frontier(level, |_| true).is_empty());

    let mut direct = Tree::new(mesh);
    direct.select(level, false, usize::MAX, |_| true);
    assert!(direct.ids().any(|id| direct[id].wall.is_some()));
    assert_eq!((tree.brick_count(), tree.texel_count()), (direct.brick_count(), direct.texel_count()));
    assert!(direct.ids().all(|id| tree[tree.find(direct[id].key).unwrap()].mask == direct[id].mask));
}
