//! Writes a table as CSV, with every digit kept.

use super::table::{Cell, Heading, RowWriter};
use crate::ReportError;
use crate::cells::{seconds_text, text_cell};
use std::io::Write;

/// A writer of rows as CSV.
pub struct CsvWriter<W: Write>(csv::Writer<W>);

impl<W: Write> CsvWriter<W> {
    /// Writes the headings, and returns a writer for the rows.
    pub fn new(headings: &[Heading], out: W) -> Result<Self, ReportError> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(headings.iter().map(|heading| text_cell(heading.name)))?;
        Ok(Self(out))
    }
}

impl<W: Write> RowWriter for CsvWriter<W> {
    fn add_row(&mut self, time_ns: Option<u64>, cells: &[Cell]) -> Result<(), ReportError> {
        if let Some(time_ns) = time_ns {
            self.0.write_field(seconds_text(time_ns))?;
        }
        let fields = cells.iter().map(|cell| match cell {
            Cell::Text(text) => text_cell(text),
            _ => cell.text(),
        });
        Ok(self.0.write_record(fields)?)
    }

    fn finish(mut self: Box<Self>) -> Result<(), ReportError> {
        Ok(self.0.flush()?)
    }
}
