//! What a run leaves on disk: its folder and its bag, which can be read back and simulated again.
//!
//! [`poses`] also reads the motion of bodies from the bags of other programs.

mod comparison;
mod decoders;
mod difference;
mod earlier_run;
pub mod poses;
pub mod recorded;
mod recorder;
mod rerun;
mod run_folder;
mod source_files;
mod topic_filter;

pub use comparison::Comparison;
pub use decoders::Decoders;
pub use earlier_run::{EarlierRun, is_report};
pub use recorder::{BagPlan, Recorder};
pub use rerun::RecordedRun;
pub use run_folder::{REPLAY_CSV_FILE, REPLAY_JSON_FILE, REPORT_FILE, RunFolder};
pub use source_files::check_not_a_source;
