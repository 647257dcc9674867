//! Exports a bag as a table: every body's states, or one topic with a column for each field.

mod csv;
mod parquet;
mod table;

pub use table::{Cell, TableFormat};

use crate::ReportError;
use crate::bags::each_message;
use lodestone_bag::{BagReader, TimeWindow};
use lodestone_input::{InputError, UnknownName};
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_messages::{ColumnType, Columns, Leaf};
use lodestone_record::Decoders;
use lodestone_record::recorded::{decode, find_topic};
use lodestone_topics::MODEL_STATES_TOPIC;
use lodestone_topics::convert::{STATE_COLUMNS, state_numbers};
use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use table::Heading;

/// A request to export a part of a bag as a table.
pub struct Export {
    /// The run's folder, the bag's folder or the MCAP file to read.
    pub bag: PathBuf,
    /// The topic to export. `None` exports the bodies' states, with a row per body per tick.
    pub topic: Option<String>,
    /// The fields to keep, or whole branches of them. An empty list keeps every field.
    pub fields: Vec<String>,
    /// The span of time to export, and the rate at which it is sampled.
    pub window: TimeWindow,
    /// The file format of the table.
    pub format: TableFormat,
}

impl Export {
    /// Reads the bag, and writes the table to `out`.
    pub fn write(&self, out: &mut (dyn Write + Send)) -> Result<(), ReportError> {
        let mut reader = BagReader::open_with_topics(&self.bag)?;
        let wanted_topic = self.topic.as_deref().unwrap_or(MODEL_STATES_TOPIC);
        let topic = find_topic(&mut reader, wanted_topic);
        if topic.is_err() && self.topic.is_none() && !reader.topics().is_empty() {
            tracing::info!("this bag has no states of bodies; choose what to export with --topic");
        }
        let topic = topic?;
        let mut columns = self.find_columns(&mut reader, &topic)?;
        let mut headings = vec![Heading {
            name: "t",
            value_type: ColumnType::Float,
        }];
        headings.extend(columns.iter().map(|column| Heading {
            name: column.name(),
            value_type: column.value_type,
        }));
        let mut writer = self.format.writer(&headings, out)?;

        let mut row = vec![Cell::Missing; columns.iter().len()];
        let mut set_cell = |row: &mut [Cell], path: &str, leaf: Leaf| {
            if let Some(index) = columns.index_of(path) {
                row[index] = leaf.into();
            }
        };
        let mut decoders = Decoders::new(&self.bag);
        let mut is_empty = true;
        each_message(&mut reader, &topic, &self.window, |entry| {
            is_empty = false;
            if self.topic.is_some() {
                row.fill(Cell::Missing);
                decoders.walk(entry, |place, leaf| set_cell(&mut row, &place.path, leaf))?;
                writer.add_row(Some(entry.time_ns), &row)?;
            } else {
                let ModelStates { name, pose, twist } = decode(&self.bag, entry)?;
                for ((name, pose), twist) in name.iter().zip(&pose).zip(&twist) {
                    set_cell(&mut row, "body", Leaf::Text(name));
                    for (path, value) in STATE_COLUMNS.iter().zip(state_numbers(pose, twist)) {
                        set_cell(&mut row, path, Leaf::Float(value));
                    }
                    writer.add_row(Some(entry.time_ns), &row)?;
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        writer.finish()?;
        if is_empty {
            tracing::warn!("{topic} has no message in that time");
        }
        reader.warn_if_cut_short();
        Ok(())
    }

    /// Returns the table's columns. Lists change in length, so for a topic this takes a pass of
    /// its own through the bag.
    fn find_columns(&self, reader: &mut BagReader, topic: &str) -> Result<Columns, ReportError> {
        let refuse = |cause| InputError::new(format!("{}: {topic}", self.bag.display()), cause);
        let mut selected = Columns::selecting(&self.fields);
        let mut skipped = Columns::default();
        let mut add = |path: &str, leaf: Leaf| {
            let is_key = self.topic.is_none() && path == "body";
            if !is_key && !selected.selects(path) {
                // Skipped fields serve only to suggest a name, so any beyond the limit may be lost.
                return Ok(skipped.insert(path, leaf).unwrap_or_default());
            }
            selected.insert(path, leaf).map_err(|error| {
                let path = &error.path;
                refuse(format!("at '{path}' {error}; choose some with --field"))
            })
        };
        if self.topic.is_none() {
            add("body", Leaf::Text(""))?;
            for path in STATE_COLUMNS {
                add(path, Leaf::Float(0.0))?;
            }
        } else {
            let mut decoders = Decoders::new(&self.bag);
            each_message(reader, topic, &self.window, |entry| {
                let mut added = Ok(None);
                decoders.walk(entry, |place, leaf| {
                    if added.is_ok() {
                        added = add(&place.path, leaf);
                    }
                })?;
                added?;
                Ok(ControlFlow::Continue(()))
            })?;
        }
        let known = selected.iter().chain(skipped.iter());
        let known: Vec<&str> = known.map(|column| column.path.as_str()).collect();
        match selected.unmatched_field() {
            Some(field) if !known.is_empty() => {
                Err(refuse(UnknownName::new("field", field, known).to_string()).into())
            }
            _ => Ok(selected),
        }
    }
}
