//! What came of a run.

mod judge;
mod loads;
mod logic;
mod summary;
mod tally;

pub use summary::{SUMMARY_FILE, Status, Summary, Verdict};
pub use tally::{Ending, Tally};
