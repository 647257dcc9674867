//! Any bag as text: a summary of its contents, or the messages of one topic.

mod echo;
mod info;

pub use echo::echo;
pub use info::info;

use crate::ReportError;
use lodestone_bag::{BagEntry, BagReader, TimeWindow};
use std::ops::ControlFlow;

/// Rewinds the bag, and calls `visit` with each message of `topic` that lies in the window.
pub fn each_message(
    reader: &mut BagReader,
    topic: &str,
    window: &TimeWindow,
    mut visit: impl FnMut(&BagEntry) -> Result<ControlFlow<()>, ReportError>,
) -> Result<(), ReportError> {
    let mut window = window.clone();
    reader.go_to(Default::default());
    while let Some(entry) = reader.next_entry()? {
        let is_wanted = window.keeps(&entry) && entry.topic.name == topic;
        if (is_wanted && visit(&entry)?.is_break()) || window.is_over(&entry) {
            break;
        }
    }
    Ok(())
}
