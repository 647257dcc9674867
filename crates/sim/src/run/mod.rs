//! A whole run in one process, and the files that it leaves.

mod comparison;
mod earlier_run;
mod output;
pub mod recorded;
mod recorder;
mod rerun;
mod runner;
mod simulation;
mod source_files;

pub use comparison::Comparison;
pub use earlier_run::{EarlierRun, is_report};
pub use output::{REPORT_FILE, RunFolder};
pub use recorder::Recorder;
pub use rerun::Original;
pub use runner::{run, run_with};
pub use simulation::Simulation;
pub use source_files::check_not_a_source;
