//! All integration tests, in one binary, because each binary takes seconds to link.

mod cli;
mod display;
mod history;
mod interior;
mod liquid;
mod models;
mod navigation;
mod painting;
mod projects;
mod reach;
mod real_models;
mod sections;
mod support;
mod tree;
mod window;
