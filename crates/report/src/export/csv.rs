//! Rows as CSV, with every digit kept.

use super::columns::{Cell, Kind};
use super::rows::RowWriter;
use crate::ReportError;
use crate::cells::{seconds_text, text_cell};
use std::io::Write;

pub struct Writer<W: Write>(csv::Writer<W>);

impl<W: Write> Writer<W> {
    pub fn new(named: &[(&str, Kind)], out: W) -> Result<Self, ReportError> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(named.iter().map(|column| text_cell(column.0)))?;
        Ok(Self(out))
    }
}

impl<W: Write> RowWriter for Writer<W> {
    fn add_row(&mut self, time_ns: Option<u64>, cells: &[Cell]) -> Result<(), ReportError> {
        let text = |cell: &Cell| {
            if let Cell::Text(text) = cell {
                text_cell(text)
            } else {
                cell.text()
            }
        };
        Ok(self.0.write_record(
            time_ns
                .map(seconds_text)
                .into_iter()
                .chain(cells.iter().map(text)),
        )?)
    }

    fn finish(mut self: Box<Self>) -> Result<(), ReportError> {
        Ok(self.0.flush()?)
    }
}
