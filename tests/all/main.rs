//! All integration tests, in one binary, because each binary takes seconds to link.

mod brushes;
mod cli;
mod detail;
mod display;
mod fills;
mod history;
mod interior;
mod layers;
mod liquid;
mod models;
mod navigation;
mod painting;
mod pools;
mod projects;
mod reach;
mod real_models;
mod scene;
mod sections;
mod support;
mod tree;
mod walls;
mod window;
