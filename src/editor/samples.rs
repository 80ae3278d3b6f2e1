//! The sample projects, built into the binary. `projects/generate` makes them.

pub struct Sample {
    pub name: &'static str,
    pub project: &'static str,
    /// A PNG.
    pub thumbnail: &'static [u8],
}

macro_rules! sample {
    ($name:literal, $file:literal) => {
        Sample {
            name: $name,
            project: include_str!(concat!("../../projects/", $file, ".ron")),
            thumbnail: include_bytes!(concat!("../../projects/", $file, ".png")),
        }
    };
}

pub static SAMPLES: [Sample; 7] = [
    sample!("Octopus", "octopus"),
    sample!("Robot", "robot"),
    sample!("Doughnut", "doughnut"),
    sample!("Melon", "melon"),
    sample!("Toadstools", "toadstools"),
    sample!("Vase", "vase"),
    sample!("Amphora", "amphora"),
];
