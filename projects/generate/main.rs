//! Makes the sample projects and their thumbnails: `cargo run --release --example samples`.
//! Each is modelled in code, and all but the robot are painted with the editor's own commands.

mod amphora;
mod doughnut;
mod melon;
mod octopus;
mod painter;
mod robot;
mod sculpt;
mod toadstools;
mod vase;

/// Makes those that are named on the command line, or else all.
fn main() -> painter::Result {
    let names: Vec<String> = std::env::args().skip(1).collect();
    let all = [
        ("amphora", amphora::make as fn() -> _),
        ("doughnut", doughnut::make),
        ("melon", melon::make),
        ("octopus", octopus::make),
        ("robot", robot::make),
        ("toadstools", toadstools::make),
        ("vase", vase::make),
    ];
    all.into_iter()
        .filter(|(name, _)| names.is_empty() || names.iter().any(|own| own == name))
        .try_for_each(|(_, make)| make())
}
