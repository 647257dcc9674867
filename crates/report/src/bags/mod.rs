//! Any bag as text: a summary of its contents, or the messages of one topic.

mod echo;
mod info;

pub use echo::echo;
pub use info::info;

use crate::ReportError;
use lodestone_bag::{BagReader, Entry, Window};
use std::ops::ControlFlow;

/// Rewinds the bag, and calls `visit` with each message of `topic` that lies in the window.
pub fn each_message(
    reader: &mut BagReader,
    topic: &str,
    window: &Window,
    mut visit: impl FnMut(&Entry) -> Result<ControlFlow<()>, ReportError>,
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
