//! Rows as CSV, with every digit kept.

use super::{Cell, Columns, Table};
use crate::{ReportError, seconds_text, text_cell};
use std::io::Write;

pub struct Writer<W: Write>(csv::Writer<W>);

impl<W: Write> Writer<W> {
    pub fn new(columns: &Columns, out: W) -> Result<Self, ReportError> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(["t".into()].into_iter().chain(columns.iter().map(|column| text_cell(column.name()))))?;
        Ok(Self(out))
    }
}

impl<W: Write> Table for Writer<W> {
    fn add_row(&mut self, time_ns: u64, cells: &[Cell]) -> Result<(), ReportError> {
        let text = |cell: &Cell| if let Cell::Text(text) = cell { text_cell(text) } else { cell.text() };
        Ok(self.0.write_record([seconds_text(time_ns)].into_iter().chain(cells.iter().map(text)))?)
    }

    fn finish(mut self: Box<Self>) -> Result<(), ReportError> {
        Ok(self.0.flush()?)
    }
}
