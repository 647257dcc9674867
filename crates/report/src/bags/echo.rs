//! Prints the messages of a bag's topic as YAML.

use super::each_message;
use crate::ReportError;
use lodestone_bag::{BagReader, TimeWindow};
use lodestone_messages::write_yaml;
use lodestone_record::Decoders;
use lodestone_record::recorded::find_topic;
use std::io::{BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

/// Writes the messages of `topic` that lie in the window as YAML, or with `once` only the first.
pub fn echo(
    bag: &Path,
    topic: &str,
    window: &TimeWindow,
    once: bool,
    out: impl Write,
) -> Result<(), ReportError> {
    let mut reader = BagReader::open_with_topics(bag)?;
    let topic = find_topic(&mut reader, topic)?;
    let mut out = BufWriter::new(out);
    let mut decoders = Decoders::new(bag);
    let mut text = String::new();
    each_message(&mut reader, &topic, window, |entry| {
        text.clear();
        decoders.walk(entry, |place, leaf| write_yaml(&mut text, place, leaf))?;
        writeln!(out, "{text}---")?;
        Ok(if once {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    })?;
    out.flush()?;
    if text.is_empty() {
        tracing::warn!("{topic} has no message in that time");
    }
    reader.warn_if_cut_short();
    Ok(())
}
