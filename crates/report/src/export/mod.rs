//! A bag as a table: every body's states, or one topic with a column for each field.

mod columns;
mod csv;
mod parquet;
mod rows;

use crate::ReportError;
use crate::bags::{Decoders, dotted, each_message, is_within};
pub use columns::Cell;
use columns::{Columns, Kind};
use lodestone_bag::{BagReader, Entry, Window};
use lodestone_input::{InputError, unknown};
use lodestone_messages::Leaf;
use lodestone_messages::gazebo_msgs::ModelStates;
use lodestone_record::recorded::{decode, find_topic};
use lodestone_topics::MODEL_STATES_TOPIC;
pub use lodestone_topics::convert::{STATE_COLUMNS, state_numbers};
use rows::RowWriter;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableFormat {
    Csv,
    Parquet,
}

pub struct Export {
    pub bag: PathBuf,
    /// `None` gives a row per body per tick.
    pub topic: Option<String>,
    /// The columns to keep, or whole branches of them. Empty keeps all.
    pub fields: Vec<String>,
    pub window: Window,
    pub format: TableFormat,
}

impl TableFormat {
    /// A column that mixes numbers and text is text.
    pub fn write(
        self,
        names: &[String],
        rows: &[Vec<Cell>],
        out: &mut (dyn Write + Send),
    ) -> Result<(), ReportError> {
        let kind = |column: usize| {
            rows.iter()
                .filter_map(|row| row[column].kind())
                .max()
                .unwrap_or(Kind::Float)
        };
        let named = Vec::from_iter(
            names
                .iter()
                .enumerate()
                .map(|(column, name)| (name.as_str(), kind(column))),
        );
        let mut table = self.table(&named, out)?;
        rows.iter().try_for_each(|row| table.add_row(None, row))?;
        table.finish()
    }

    fn table<'a>(
        self,
        named: &[(&str, Kind)],
        out: &'a mut (dyn Write + Send),
    ) -> Result<Box<dyn RowWriter + 'a>, ReportError> {
        Ok(match self {
            Self::Csv => Box::new(csv::Writer::new(named, out)?),
            Self::Parquet => Box::new(parquet::Writer::new(named, out)?),
        })
    }
}

impl Export {
    pub fn write(&self, out: &mut (dyn Write + Send)) -> Result<(), ReportError> {
        let mut reader = BagReader::open_with_topics(&self.bag)?;
        let topic = find_topic(
            &mut reader,
            self.topic.as_deref().unwrap_or(MODEL_STATES_TOPIC),
        )
        .inspect_err(|_| {
            if self.topic.is_none() && !reader.topics().is_empty() {
                tracing::info!(
                    "this bag has no states of bodies; choose what to export with --topic"
                );
            }
        })?;
        let (mut decoders, mut columns) =
            (Decoders::new(&self.bag), self.columns(&mut reader, &topic)?);
        let named = [("t", Kind::Float)]
            .into_iter()
            .chain(columns.iter().map(|own| (own.name(), own.kind)));
        let mut table = self.format.table(&Vec::from_iter(named), out)?;
        let (mut row, mut rows) = (vec![Cell::Missing; columns.iter().len()], 0_u64);
        each_message(&mut reader, &topic, &self.window, |entry| {
            rows += 1;
            if self.topic.is_none() {
                self.add_states(entry, &mut columns, &mut row, table.as_mut())?;
            } else {
                row.fill(Cell::Missing);
                decoders.walk(entry, |place, leaf| {
                    columns.fill(&mut row, &place.path, leaf)
                })?;
                table.add_row(Some(entry.time_ns), &row)?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        table.finish()?;
        if rows == 0 {
            tracing::warn!("{topic} has no message in that time");
        }
        reader.warn_if_cut_short();
        Ok(())
    }

    fn add_states(
        &self,
        entry: &Entry,
        columns: &mut Columns,
        row: &mut [Cell],
        table: &mut dyn RowWriter,
    ) -> Result<(), ReportError> {
        let states: ModelStates = decode(&self.bag, entry)?;
        for ((name, pose), twist) in states.name.iter().zip(&states.pose).zip(&states.twist) {
            columns.fill(row, "body", Leaf::Text(name));
            for (path, value) in STATE_COLUMNS.iter().zip(state_numbers(pose, twist)) {
                columns.fill(row, path, Leaf::Float(value));
            }
            table.add_row(Some(entry.time_ns), row)?;
        }
        Ok(())
    }

    /// Lists change in length, so for a topic it takes a first pass to find them all.
    fn columns(&self, reader: &mut BagReader, topic: &str) -> Result<Columns, ReportError> {
        let fields: Vec<String> = self.fields.iter().map(|field| dotted(field)).collect();
        let (mut chosen, mut others) = (Columns::default(), Columns::default());
        let mut note = |path: &str, leaf: Leaf, is_key: bool| {
            let is_chosen =
                is_key || fields.is_empty() || fields.iter().any(|field| is_within(path, field));
            if is_chosen {
                chosen.note(path, leaf)
            } else {
                others.note(path, leaf).or(Ok(()))
            }
        };
        let refuse =
            |cause: String| InputError::new(format!("{}: {topic}", self.bag.display()), cause);
        if self.topic.is_none() {
            note("body", Leaf::Text(""), true).map_err(refuse)?;
            STATE_COLUMNS
                .iter()
                .try_for_each(|path| note(path, Leaf::Float(0.0), false))
                .map_err(refuse)?;
        } else {
            let mut decoders = Decoders::new(&self.bag);
            each_message(reader, topic, &self.window, |entry| {
                let mut noted = Ok(());
                decoders.walk(entry, |place, leaf| {
                    if noted.is_ok() {
                        noted = note(&place.path, leaf, false);
                    }
                })?;
                Ok(noted.map(ControlFlow::Continue).map_err(refuse)?)
            })?;
        }
        let known = || {
            chosen
                .iter()
                .chain(others.iter())
                .map(|column| column.path.as_str())
        };
        let is_unknown = |field: &&String| {
            *field != "t" && known().next().is_some() && !known().any(|path| is_within(path, field))
        };
        match fields.iter().find(is_unknown) {
            Some(field) => Err(refuse(unknown("field", field, known())).into()),
            None => Ok(chosen),
        }
    }
}
