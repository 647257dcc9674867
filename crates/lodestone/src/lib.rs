//! Lodestone's public Rust API.

mod runner;

pub use runner::{run, run_with};
