//! What came of a run.

mod judge;
mod summary;
mod tally;

pub use summary::{Status, Summary, Verdict};
pub use tally::{Ending, Tally};
