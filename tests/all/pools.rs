//! Deep liquid: pools that level out and overflow, and heaps that slide.

use glam::{DQuat, DVec2, DVec3, dvec2, dvec3};
use octopaint::{document::WetCell, mesh::Soup};

use crate::{
    liquid::{census, cup, disc, gravity, pour, wet_points},
    support::*,
};

/// How far the highest wet point rises and falls round the vertical axis, among those that `counts`.
pub fn unevenness(points: &[DVec3], level_of: impl Fn(DVec3) -> (DVec2, f64)) -> (f64, f64) {
    let mut levels = [f64::MIN; 16];
    for (across, level) in points.iter().map(|&point| level_of(point)) {
        let sector = &mut levels[((across.to_angle() / std::f64::consts::TAU + 0.5) * 16.0) as usize % 16];
        *sector = sector.max(level);
    }
    (levels.into_iter().fold(f64::MAX, f64::min), levels.into_iter().fold(f64::MIN, f64::max))
}

#[test]
fn a_fast_pour_levels_out_with_no_tide_mark_and_then_overflows() {
    let mut studio = Studio::with_gpu(&cup(), 64);
    let up = dvec3(-0.2, 1.0, 0.0).normalize();
    for (resolution, pours) in [(256, 140), (64, 60)] {
        studio
            .run(&format!("ClearLiquid, Liquid(resolution: {resolution}, drying: 0, gravity: (0.2, -1, 0))"));
        for _ in 0..pours {
            studio.run(&format!("{}, Simulate(steps: 2)", pour(dvec3(0.25, 0.1, 0.1), 0.25)));
        }
        assert_eq!(census(&mut studio, "Simulate(steps: 1000)").masses.dripped_mass, 0);
        let (lowest, highest) =
            unevenness(&wet_points(&studio), |point| (dvec2(point.x, point.z), point.dot(up)));
        assert!(
            lowest > 0.2 && highest - lowest < 2.0 * 1.2 / f64::from(resolution),
            "from {lowest} to {highest}"
        );
    }

    let overflowed = census(&mut studio, "AddTap(at: (0, 0.1, 0), radius: 0.3), Simulate(steps: 12000)");
    assert!(
        overflowed.masses.dripped_mass > 0
            && wet_points(&studio).iter().any(|point| point.x > 0.59 && point.y < 0.1)
    );
}

/// A cup 1.2 wide with a flat floor at y = 0.1. A ring up to y = 0.3, whose foot is 0.003 thick,
/// parts a well of radius 0.3 from the moat round it.
fn well() -> Soup {
    let profile = [
        (0.0, 0.0),
        (0.6, 0.0),
        (0.6, 0.6),
        (0.55, 0.6),
        (0.55, 0.1),
        (0.303, 0.1),
        (0.31, 0.3),
        (0.29, 0.3),
        (0.3, 0.1),
        (0.0, 0.1),
    ];
    Soup::default().with_lathe("", DVec3::ZERO, [48, 9], |v| profile[(v * 9.0).round() as usize].into())
}

/// Blue and then red, quickly, into the middle of the [`well`].
fn fill_well(pours: usize) -> String {
    let pour =
        |color| format!(r##"Pour(at: (0, 0.1, 0), radius: 0.2, color: "{color}"), Simulate(steps: 4),"##);
    pour("#0000ff").repeat(pours / 2) + &pour("#ff0000").repeat(pours / 2)
}

#[test]
fn a_pool_keeps_its_pigment_and_stays_behind_its_wall_until_it_is_full() {
    let mut studio = Studio::with_gpu(&well(), 64);
    studio.run(&format!("Liquid(resolution: 128, drying: 0), {} Simulate(steps: 500)", fill_well(40)));
    assert!(wet_points(&studio).iter().all(|point| point.x.hypot(point.z) < 0.3005 && point.y < 0.28));
    let cells = studio.editor.liquid().unwrap().run().unwrap().read().unwrap();
    let [red, blue] = [0, 2].map(|channel| {
        cells.iter().map(|cell| f64::from(cell.wet) * f64::from(cell.wet_color[channel])).sum::<f64>()
    });
    assert!((red / blue - 1.0).abs() < 0.01, "{red} and {blue}");

    // The moat takes what runs over, and does not draw the well down to its own level.
    let full = census(&mut studio, &format!("{} Simulate(steps: 3000)", fill_well(80)));
    let cells = studio.editor.liquid().unwrap().run().unwrap().read().unwrap();
    let fit = studio.skin().tree().mesh().fit();
    let floor_mass = |radius: f64| {
        let distance =
            |cell: &&WetCell| fit.to_world(cell.position).distance_squared(dvec3(radius, 0.1, 0.0)).to_bits();
        cells.iter().min_by_key(distance).unwrap().wet
    };
    let (inner, outer) = (floor_mass(0.0), [0.43, -0.43].map(floor_mass));
    assert!(
        full.masses.dripped_mass == 0 && outer.iter().all(|&outer| outer > 0 && inner > 2 * outer),
        "{inner}, {outer:?}"
    );
}

#[test]
fn pools_are_the_same_however_the_steps_are_grouped_and_go_on_after_reopening() {
    let mut studios = [vec![100], vec![3, 1, 60, 7, 29]].map(|groups| {
        let mut studio = Studio::with_gpu(&well(), 64);
        studio.run("Liquid(resolution: 128, drying: 0), AddTap(at: (0.55, 0.4, 0), radius: 0.1)");
        studio.run(&vec![pour(dvec3(0.1, 0.1, 0.0), 0.15); 40].join(","));
        groups.iter().for_each(|steps| _ = studio.run(&format!("Simulate(steps: {steps})")));
        studio.run(r#"Save(path: "$/a.ron")"#);
        studio
    });
    let [first, second] = studios.each_ref().map(|studio| std::fs::read(studio.path("a.ron")).unwrap());
    assert!(first == second);

    census(&mut studios[0], r#"Open(path: "$/a.ron"), Simulate(steps: 400)"#);
    let mut points = wet_points(&studios[0]);
    points.retain(|point| point.x.hypot(point.z) < 0.3005);
    let (lowest, highest) = unevenness(&points, |point| (dvec2(point.x, point.z), point.y));
    assert!(lowest > 0.12 && highest - lowest < 2.0 * 1.2 / 128.0, "from {lowest} to {highest}");
}

#[test]
fn a_deep_puddle_spreads_as_a_circle_and_runs_off_a_level_sheet() {
    for turn in [DQuat::IDENTITY, DQuat::from_axis_angle(dvec3(0.6, 0.8, 0.0), 0.8)] {
        let mut studio = Studio::with_gpu(&disc(turn), 64);
        let heap = |radius| vec![pour(DVec3::ZERO, radius); 20].join(",");
        studio.run(&format!("Liquid(resolution: 256, drying: 0), {}", gravity(turn * DVec3::NEG_Z)));
        studio.run(&format!("{}, Simulate(steps: 200)", heap(0.15)));
        let points: Vec<DVec2> =
            wet_points(&studio).iter().map(|&point| (turn.inverse() * point).truncate()).collect();
        let points: Vec<DVec3> = points.iter().map(|point| point.extend(point.length())).collect();
        let (least, most) = unevenness(&points, |point| (point.truncate(), point.z));
        assert!(least > 0.4 && least > 0.92 * most, "from {least} to {most}");

        let spilt = census(&mut studio, &format!("{}, Simulate(steps: 1000)", heap(0.8))).masses;
        assert!(spilt.dripped_mass > spilt.poured_mass / 10, "{spilt:?}");
    }
}

#[test]
fn a_heap_slides_down_a_wall_nearly_as_fast_as_a_film() {
    let [film, heap] = [1, 15].map(|pours| {
        let mut studio = Studio::with_gpu(&disc(DQuat::IDENTITY), 64);
        studio.run("Liquid(resolution: 256, drying: 0)");
        let start = census(&mut studio, &vec![pour(DVec3::Y * 0.6, 0.25); pours].join(",")).centroid.unwrap();
        census(&mut studio, "Simulate(steps: 300)").centroid.unwrap() - start
    });
    assert!(
        heap.y < 0.8 * film.y && heap.angle_between(DVec3::NEG_Y).to_degrees() < 5.0,
        "{heap} and {film}"
    );
}
