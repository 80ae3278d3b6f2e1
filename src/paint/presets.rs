//! The brushes and tips that are built in.

use std::sync::LazyLock;

use super::Preset;

/// Each with its PNG.
pub static TIPS: [(&str, &[u8]); 3] = [
    ("chalk", include_bytes!("../../brushes/tips/chalk.png")),
    ("leaf", include_bytes!("../../brushes/tips/leaf.png")),
    ("star", include_bytes!("../../brushes/tips/star.png")),
];

/// The first is the default brush.
pub fn presets() -> &'static [Preset] {
    static PRESETS: LazyLock<[Preset; 12]> = LazyLock::new(|| {
        [
            include_str!("../../brushes/round.ron"),
            include_str!("../../brushes/hard.ron"),
            include_str!("../../brushes/soft.ron"),
            include_str!("../../brushes/airbrush.ron"),
            include_str!("../../brushes/glaze.ron"),
            include_str!("../../brushes/dots.ron"),
            include_str!("../../brushes/spatter.ron"),
            include_str!("../../brushes/noise.ron"),
            include_str!("../../brushes/chalk.ron"),
            include_str!("../../brushes/leaves.ron"),
            include_str!("../../brushes/stars.ron"),
            include_str!("../../brushes/dapple.ron"),
        ]
        .map(|text| ron::from_str(text).expect("a test reads every built-in preset"))
    });
    &*PRESETS
}
