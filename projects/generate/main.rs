//! Makes the sample projects and their thumbnails: `cargo run --release --example samples`.
//! Each is modelled in code, and painted with the editor's own commands.

mod octopus;
mod painter;
mod sculpt;
mod toadstools;
mod vase;

fn main() -> painter::Result {
    octopus::make()?;
    toadstools::make()?;
    vase::make()
}
