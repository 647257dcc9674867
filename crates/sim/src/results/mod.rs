//! What came of a run.

mod judge;
mod loads;
mod logic;
mod lost_goals;
mod summary;
mod tally;

pub use summary::{SUMMARY_FILE, Status, Summary, Verdict};
pub use tally::{Ending, Tally};
