//! A whole run in one process, and the files that it leaves.

mod output;
pub mod recorded;
mod recorder;
mod rerun;
mod runner;
mod simulation;

pub use output::{REPORT_FILE, RunFolder};
pub use recorder::Recorder;
pub use rerun::{Comparison, Original};
pub use runner::{run, run_with};
pub use simulation::Simulation;
