//! Liquid, against what is known of liquids.

use glam::{DQuat, DVec2, DVec3, dvec3};
use octopaint::{
    document::{Masses, liquid_presets},
    editor::{Command, Outcome},
    liquid::Census,
    mesh::{Bounds, Soup},
    render::Shading,
};

use crate::support::*;

pub fn census(studio: &mut Studio, commands: &str) -> Census {
    let Outcome::Liquid { census, .. } = studio.run(commands) else { panic!("{commands}") };
    let Masses { wet_mass, dried_mass, dripped_mass, poured_mass } = census.masses;
    assert_eq!(wet_mass + dried_mass + dripped_mass, poured_mass, "after {commands}");
    census
}

/// In the world.
pub fn wet_points(studio: &Studio) -> Vec<DVec3> {
    let (cells, fit) =
        (studio.editor.liquid().unwrap().run().unwrap().read().unwrap(), studio.skin().tree().mesh().fit());
    cells.iter().filter(|cell| cell.wet > 0).map(|cell| fit.to_world(cell.position)).collect()
}

pub fn pour(at: DVec3, radius: f64) -> String {
    format!("Pour(at: ({}, {}, {}), radius: {radius})", at.x, at.y, at.z)
}

pub fn gravity(DVec3 { x, y, z }: DVec3) -> String {
    format!("Liquid(gravity: ({x}, {y}, {z}))")
}

/// A disc of radius 1 across z, turned. A speck at each end of a diagonal fixes the cube.
pub fn disc(turn: DQuat) -> Soup {
    let soup = Soup::default().with_sheet("", [48, 1], |u, v| {
        turn * (DVec2::from_angle(-u * std::f64::consts::TAU) * v).extend(0.0)
    });
    [-1.0, 1.0]
        .into_iter()
        .fold(soup, |soup, end| soup.with_box("", Bounds(DVec3::splat(end - 0.01), DVec3::splat(end + 0.01))))
}

/// A cup with straight walls: its floor is at y = 0.1, its rim at 0.6, and its inner radius 0.5.
pub fn cup() -> Soup {
    let profile = [(0.0, 0.0), (0.6, 0.0), (0.6, 0.6), (0.5, 0.6), (0.5, 0.2), (0.3, 0.1), (0.0, 0.1)];
    Soup::default().with_lathe("", DVec3::ZERO, [48, 6], |v| profile[(v * 6.0).round() as usize].into())
}

#[test]
fn mass_is_exact_after_ten_thousand_steps() {
    let mut studio = Studio::with_gpu(&ball(), 64);
    studio.run("Liquid(resolution: 32), AddTap(at: (0.3, 1, 0), radius: 0.3)");
    let poured = census(&mut studio, &pour(DVec3::Y, 0.5)).masses.wet_mass;
    let Masses { wet_mass, dried_mass, dripped_mass, poured_mass } =
        census(&mut studio, "Simulate(steps: 10000)").masses;
    assert!(wet_mass > 0 && dried_mass > 0 && dripped_mass > 0 && poured_mass > 10 * poured);
}

#[test]
fn mass_is_exact_at_the_ends_of_every_range() {
    let mut studio = Studio::with_gpu(&cup(), 64);
    for corner in 0..16 {
        let [viscosity, spread, drying, far] = [1, 2, 4, 8].map(|bit| u8::from(corner & bit != 0));
        let (resolution, radius, gravity) =
            if far == 1 { (2048, 0.01, "(3e9, -9e9, 0)") } else { (32, 0.4, "(0, 0, 0)") };
        studio.run(&format!("ClearLiquid, Liquid(resolution: {resolution}, gravity: {gravity}, viscosity: {viscosity}, spread: {spread}, drying: {drying})"));
        let poured = census(
            &mut studio,
            &[pour(dvec3(0.58, 0.6, 0.0), radius), pour(dvec3(0.58, 0.6, 0.0), radius)].join(","),
        )
        .masses;
        let after = census(&mut studio, "Simulate(steps: 150)").masses;
        assert!(
            poured.wet_mass > 0
                && after.poured_mass == poured.wet_mass
                && (after.dried_mass > 0) == (drying == 1)
        );
    }
}

#[test]
fn two_runs_give_identical_bytes_however_the_steps_are_grouped() {
    let files = [vec![200], vec![3, 1, 96, 7, 93]].map(|groups| {
        let mut studio = Studio::with_gpu(&ball(), 128);
        studio.run(&format!(
            "Liquid(resolution: 128), {}, AddTap(at: (-1, 1, 0), radius: 0.1)",
            pour(dvec3(0.3, 1.0, 0.3), 0.3)
        ));
        groups.iter().for_each(|steps| _ = studio.run(&format!("Simulate(steps: {steps})")));
        studio.run(r#"Save(path: "$/a.ron")"#);
        std::fs::read(studio.path("a.ron")).unwrap()
    });
    assert!(files[0] == files[1]);
}

#[test]
fn it_runs_downhill_as_far_however_the_slope_lies_in_the_grid() {
    let turns = [
        (DVec3::Z, 0.0),
        (DVec3::Z, 0.4),
        (DVec3::Z, 0.785),
        (DVec3::X, 0.6),
        (DVec3::ONE, 0.9),
        (dvec3(1.0, -1.0, 0.0), 0.955),
        (dvec3(0.2, 1.0, -0.5), 2.0),
    ];
    let distances = turns.map(|(axis, angle)| {
        let turn = DQuat::from_axis_angle(axis.normalize(), angle);
        let mut studio = Studio::with_gpu(&disc(turn), 64);
        studio
            .run(&format!("Liquid(resolution: 256, drying: 0), {}", gravity(turn * dvec3(0.0, -0.8, -0.6))));
        let start = census(&mut studio, &pour(turn * DVec3::Y * 0.5, 0.25)).centroid.unwrap();
        let moved = census(&mut studio, "Simulate(steps: 300)").centroid.unwrap() - start;
        let degrees = moved.angle_between(turn * DVec3::NEG_Y).to_degrees();
        assert!(degrees < 5.0, "{degrees}° off, turned about {axis}");
        moved.length()
    });
    let (least, most) =
        (distances.into_iter().fold(9.0, f64::min), distances.into_iter().fold(0.0, f64::max));
    assert!(least > 0.2 && most / least < 1.15, "{distances:?}");
}

#[test]
fn with_no_gravity_a_drop_spreads_as_a_circle() {
    for turn in [DQuat::IDENTITY, DQuat::from_axis_angle(dvec3(0.6, 0.8, 0.0), 0.8)] {
        let mut studio = Studio::with_gpu(&disc(turn), 64);
        studio.run(&format!(
            "Liquid(resolution: 256, gravity: (0, 0, 0), spread: 1, drying: 0), {}, Simulate(steps: 600)",
            pour(DVec3::ZERO, 0.12)
        ));
        let points = wet_points(&studio);
        for step in 0..24 {
            let outwards = turn * DVec2::from_angle(f64::from(step) * 0.2618).extend(0.0);
            let reach = points.iter().map(|point| point.dot(outwards)).fold(0.0, f64::max);
            let furthest = points.iter().map(|point| point.length()).fold(0.0, f64::max);
            assert!(reach > 0.18 && reach > 0.94 * furthest, "{reach} of {furthest}");
        }
    }
}

#[test]
fn a_front_breaks_into_rivulets() {
    let mut studio = Studio::with_gpu(&disc(DQuat::IDENTITY), 64);
    studio.run(&format!(
        "Liquid(resolution: 512, drying: 0), {}, Simulate(steps: 400)",
        pour(DVec3::Y * 0.6, 0.3)
    ));
    let mut across: Vec<f64> = wet_points(&studio)
        .iter()
        .filter(|point| (0.1..0.11).contains(&point.y))
        .map(|point| point.x)
        .collect();
    across.sort_by(f64::total_cmp);
    assert!(across.windows(2).filter(|pair| pair[1] - pair[0] > 0.012).count() >= 3);
}

#[test]
fn it_never_crosses_a_gap_or_soaks_through_a_wall() {
    // A cell is 0.03. The gap is a tenth of that, and the wall a third.
    let block = |soup: Soup, low: f64, high: f64| {
        soup.with_box("", Bounds(dvec3(-1.0, low, -0.01), dvec3(1.0, high, 0.0)))
    };
    let mut studio = Studio::with_gpu(&block(block(Soup::default(), 0.003, 1.0), -1.0, 0.0), 1024);
    studio.run(&format!(
        "Liquid(resolution: 64, spread: 1), {}, Simulate(steps: 10)",
        pour(dvec3(0.0, 0.65, 0.1), 0.2)
    ));
    assert!(wet_points(&studio).iter().all(|point| point.z > -0.001));
    assert!(census(&mut studio, "Simulate(steps: 400)").masses.dripped_mass > 0);
    assert!(wet_points(&studio).iter().all(|point| point.y > 0.002 && (point.z > -0.001 || point.y < 0.15)));
    studio.run("Camera(eye: (0, 0, -5), ortho_height: 4)");
    assert_eq!(studio.picture()[(200, 140)].0, WHITE);
    studio.run("Dry");
    assert!(studio.color(0.0, 0.6, 0.0)[1] < 100);
    studio.assert_all(patch(0.3, -0.01).map(|point| point + DVec3::Y * 0.6), WHITE);
    studio.assert_all(patch(0.3, 0.0).map(|point| point - DVec3::Y * 0.31), WHITE);
}

#[test]
fn it_passes_a_seam_of_t_junctions_but_not_the_narrowest_slit() {
    for (slit, passes) in [(0.0, true), (0.0005, false)] {
        let upper = Soup::default().with_sheet("", [3, 1], |u, v| dvec3(2.0 * u - 1.0, v + slit, 0.0));
        let both = upper.with_sheet("", [7, 1], |u, v| dvec3(2.0 * u - 1.0, v - 1.0, 0.0));
        let mut studio = Studio::with_gpu(&both, 64);
        let run = format!(
            "Liquid(resolution: 128, drying: 0), {}, Simulate(steps: 150)",
            pour(DVec3::Y * 0.35, 0.3)
        );
        let dripped = census(&mut studio, &run).masses.dripped_mass;
        let below = wet_points(&studio).iter().any(|point| point.y < 0.0);
        assert_eq!((below, dripped == 0), (passes, passes), "{dripped} dripped at a slit of {slit}");
    }
}

#[test]
fn it_drips_off_the_edge_of_a_sheet_and_the_bottom_of_a_ball() {
    for (soup, at) in [(disc(DQuat::IDENTITY), DVec3::Y * -0.7), (ball(), dvec3(0.8, -0.5, 0.0))] {
        let mut studio = Studio::with_gpu(&soup, 64);
        let early = census(
            &mut studio,
            &format!("Liquid(resolution: 128, drying: 0), {}, Simulate(steps: 5)", pour(at, 0.2)),
        );
        let late = census(&mut studio, "Simulate(steps: 1500)").masses;
        assert!(early.masses.dripped_mass == 0 && late.dripped_mass > late.poured_mass / 4, "{late:?}");
    }
}

#[test]
fn a_wash_stays_in_a_groove_that_runs_downhill() {
    // An upright pillar with grooves at +z and every eighth of a turn from there.
    let pillar = Soup::default().with_sheet("", [96, 40], |u, v| {
        let (around, (rise, girth)) =
            (u * std::f64::consts::TAU, (std::f64::consts::PI * (v - 0.5)).sin_cos());
        let radius = girth.max(0.0).powf(0.2) * (0.4 + 0.05 * (4.0 * around).sin().abs());
        dvec3(radius * around.sin(), rise, radius * around.cos())
    });
    let mut studio = Studio::with_gpu(&pillar, 256);
    studio.run(&format!(
        r#"Liquid(preset: "wash", resolution: 128, drying: 0), {}, Simulate(steps: 1500), Dry"#,
        pour(dvec3(0.0, 0.3, 0.4), 0.4)
    ));
    let (groove, ridge) = (studio.color(0.0, 0.4, 0.38)[1], studio.color(0.17, 0.4, 0.41)[1]);
    assert!(ridge < 255 && groove + 20 < ridge, "{groove} and {ridge}");
}

#[test]
fn colours_mix_and_dry_with_a_smooth_darker_edge_as_one_step() {
    let mut studio = Studio::with_gpu(&slab(Soup::default(), -0.2, 0.0), 1024);
    let before = studio.paint();
    studio.run(r##"Liquid(resolution: 128, gravity: (0, 0, 0)), Pour(at: (0, 0, 0), radius: 0.5), Pour(at: (0, 0, 0), radius: 0.5, color: "#0000ff")"##);
    let wet = studio.picture()[(200, 200)].0;
    studio.run("Dry");
    let middle = studio.color(0.0, 0.0, 0.0);
    assert!(
        difference(middle, [188, 0, 188]) <= 3 && difference(wet, middle) <= 3,
        "{middle:?}, wet {wet:?}"
    );
    // A cell is 0.016 and a texel 0.002. The edge is sharper than a cell, and rounder than its grid.
    for step in 0..40 {
        let ray: Vec<DVec3> = (0..100)
            .map(|i| DVec2::from_angle(f64::from(step) * 0.157).extend(0.0) * (0.45 + f64::from(i) * 0.001))
            .collect();
        let colors = studio.colors(ray);
        let (covered, reached) = (
            colors.iter().filter(|color| color[1] < 60).count(),
            colors.iter().filter(|&&color| color != WHITE).count(),
        );
        assert!((40..=56).contains(&covered) && reached - covered < 12, "{covered} and {reached}");
        assert!(colors.iter().any(|color| color[0] + 10 < middle[0]));
    }
    studio.run("Undo");
    assert!(studio.paint() == before);
}

#[test]
fn a_run_ends_by_itself_and_undo_takes_back_one_that_has_not() {
    let mut studio = Studio::with_gpu(&ball(), 128);
    let before = studio.paint();
    let run = format!("Liquid(resolution: 64, drying: 1), {}", pour(DVec3::Z, 0.3));
    assert_eq!(census(&mut studio, &format!("{run}, Simulate(steps: 2000)")).wet_cells, 0);
    assert!(studio.color(0.0, 0.0, 1.0)[1] < 60 && !studio.editor.liquid().unwrap().is_under_way());
    studio.run(&format!("Undo, {run}, Simulate(steps: 5), Drag(pixels: [(200, 130)]), Undo"));
    assert!(
        studio.editor.liquid().unwrap().is_under_way() && studio.paint() == before,
        "the stroke came last"
    );
    studio.run("Undo");
    assert!(!studio.editor.liquid().unwrap().is_under_way() && studio.paint() == before);
    studio.run("Redo");
    assert!(studio.paint() != before);
}

#[test]
fn drying_much_is_a_job_that_can_be_given_up_and_paints_what_a_script_does() {
    let poured = || {
        let mut studio = Studio::with_gpu(&ball(), 1024);
        studio.run(&format!("Liquid(resolution: 64), {}, Simulate(steps: 3)", pour(DVec3::Z, 1.0)));
        studio
    };
    let (mut scripted, mut studio) = (poured(), poured());
    let (before, wet) = (studio.paint(), *studio.editor.liquid().unwrap().census());
    scripted.run("Dry");
    let job = |studio: &mut Studio, command| {
        studio.editor.begin(&command).unwrap().unwrap().run_aside(&Default::default()).unwrap()
    };
    for command in [Command::Dry, Command::Undo] {
        drop(job(&mut studio, command));
        assert!(studio.paint() == before && *studio.editor.liquid().unwrap().census() == wet);
    }
    let undone = job(&mut studio, Command::Undo);
    studio.editor.finish(undone);
    assert!(studio.paint() == before && !studio.editor.liquid().unwrap().is_under_way());
    studio.run("Redo");
    assert!(studio.paint() == scripted.paint() && studio.paint() != before);
    assert_eq!(studio.editor.liquid().unwrap().census(), scripted.editor.liquid().unwrap().census());
}

#[test]
fn wet_liquid_and_taps_are_saved_and_look_wet() {
    let mut studio = Studio::with_gpu(&ball(), 128);
    let run = format!(
        "Liquid(resolution: 128), {}, AddTap(at: (1, 1, 1), radius: 0.1), Simulate(steps: 80)",
        pour(dvec3(-0.3, 0.5, 1.0), 0.4)
    );
    let lit = |studio: &mut Studio| studio.editor.picture(Some(Shading::Shaded), None, None).unwrap();
    let (saved, wet) = (census(&mut studio, &run), lit(&mut studio));
    studio
        .run(r#"Save(path: "$/a.ron"), Open(path: "$/a.ron"), Save(path: "$/a.ron"), Open(path: "$/a.ron")"#);
    assert!(
        lit(&mut studio).pixels().zip(wet.pixels()).all(|(a, b)| difference(a.0, b.0) <= 6)
            && !studio.editor.has_unsaved_work()
    );
    let reopened = census(&mut studio, "Simulate(steps: 0)");
    assert_eq!((reopened.masses, reopened.wet_cells), (saved.masses, saved.wet_cells));
    assert!(census(&mut studio, "Simulate(steps: 10)").masses.poured_mass > saved.masses.poured_mass);

    let highlight = |picture: &image::RgbImage| {
        (165..178).flat_map(|y| (165..185).map(move |x| (x, y))).map(|at| picture[at][1]).max().unwrap()
    };
    studio.run(r#"Open(path: "$/a.ron"), Dry"#);
    assert!(highlight(&wet) > highlight(&lit(&mut studio)) + 60);
}

#[test]
fn only_the_wet_part_is_built_and_stepped() {
    let mut studio = Studio::with_gpu(&ball(), 64);
    studio.run(&format!("Liquid(resolution: 2048), {}", pour(DVec3::Z, 0.01)));
    let Outcome::Liquid { census, cell_updates } = studio.run("Simulate(steps: 10)") else { panic!() };
    assert!(census.wet_cells > 200 && cell_updates < 10 * 10_000, "{census:?}, {cell_updates}");
}

#[test]
fn frames_are_written_as_it_runs() {
    let mut studio = Studio::with_gpu(&ball(), 64);
    studio.run(&format!(
        r#"Liquid(resolution: 64), {}, Frames(path: "$/clip", frames: 2, steps: 50)"#,
        pour(DVec3::Z, 0.3)
    ));
    let [first, second] =
        [0, 1].map(|frame| image::open(studio.path(&format!("clip/frame_0000{frame}.png"))).unwrap());
    assert!(first != second);
}

#[test]
fn every_liquid_file_is_a_preset_and_wrong_settings_lose_nothing() {
    let mut studio = Studio::with_gpu(&ball(), 64);
    let files: Vec<_> = std::fs::read_dir(repository().join("brushes/liquids"))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert_eq!(files.len(), liquid_presets().len());
    files.iter().for_each(|path| _ = studio.run(&format!("Liquid(preset: {:?})", path.file_stem().unwrap())));
    let before = census(&mut studio, &format!("Liquid(resolution: 2048), {}", pour(DVec3::Z, 0.02)));
    for (command, cause) in [
        ("Liquid(viscosity: 1.5)", "viscosity must be from 0 to 1"),
        ("Liquid(drying: NaN)", "drying"),
        ("Liquid(resolution: 4096)", "32 to 2048"),
        ("Liquid(resolution: 64)", "dry or clear it"),
        ("Liquid(gravity: (inf, 0, 0))", "gravity"),
        (r#"Liquid(preset: "tea")"#, "choose from Paint"),
        ("Pour(at: (0, 0, 1), radius: -1)", "radius"),
        ("Pour(at: (0, 0, 1), radius: 5)", "more cells than the GPU can hold"),
        ("AddTap(at: (0, 0, 1), radius: 5)", "more cells than the GPU can hold"),
        ("RemoveTap(tap: 0)", "no tap 0"),
        ("Simulate(steps: 4000000000)", "steps"),
    ] {
        assert!(studio.refusal(command).contains(cause), "{command}");
        assert_eq!(census(&mut studio, "Simulate(steps: 0)"), before);
    }
}

#[test]
fn a_pour_that_is_refused_leaves_room_for_the_next() {
    // Together they have a tenth more cells than fit, which shows only once most are laid out.
    let sheet = Soup::default().with_sheet("", [1, 1], |u, v| dvec3(u, v, 0.0));
    let mut studio = Studio::with_gpu(&sheet.with_sheet("", [1, 1], |u, v| dvec3(u, 0.1 * v, -0.1)), 64);
    studio.run(&format!("Liquid(resolution: 2048), {}", pour(dvec3(0.1, 0.1, 0.0), 0.005)));
    assert!(studio.refusal(&pour(dvec3(0.5, 0.5, 0.0), 1.0)).contains("more cells than the GPU can hold"));
    census(&mut studio, &pour(dvec3(0.9, 0.9, 0.0), 0.005));
    assert!(studio.editor.liquid().unwrap().run().unwrap().map().cells < 100_000);
}
