//! The cells of a table, and the file formats in which a table is written.

use super::{csv, parquet};
use crate::ReportError;
use crate::cells::number_cell;
use lodestone_messages::{ColumnType, Leaf};
use std::io::Write;

/// One value in a table.
#[derive(Clone, Debug)]
pub enum Cell {
    /// The row has no value in this column.
    Missing,
    /// The value is true or false.
    Bool(bool),
    /// The value is a signed or an unsigned integer of up to 64 bits.
    Integer(i128),
    /// The value is a floating-point number.
    Float(f64),
    /// The value is text.
    Text(String),
}

impl From<Leaf<'_>> for Cell {
    fn from(leaf: Leaf) -> Self {
        match leaf {
            Leaf::Empty(_) => Self::Missing,
            Leaf::Bool(value) => Self::Bool(value),
            Leaf::Integer(value) => Self::Integer(value),
            Leaf::Float(value) => Self::Float(value),
            Leaf::Text(text) => Self::Text(text.into()),
        }
    }
}

impl Cell {
    fn column_type(&self) -> Option<ColumnType> {
        match self {
            Self::Missing => None,
            Self::Bool(_) => Some(ColumnType::Bool),
            Self::Integer(_) => Some(ColumnType::Signed),
            Self::Float(_) => Some(ColumnType::Float),
            Self::Text(_) => Some(ColumnType::Text),
        }
    }

    /// Returns the cell as text, with every digit. A missing value is empty.
    pub fn text(&self) -> String {
        match self {
            Self::Missing => String::new(),
            Self::Bool(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => number_cell(*value),
            Self::Text(text) => text.clone(),
        }
    }

    pub(super) fn integer(&self) -> i128 {
        match *self {
            Self::Bool(value) => value.into(),
            Self::Integer(value) => value,
            Self::Missing | Self::Float(_) | Self::Text(_) => 0,
        }
    }

    /// Returns the cell as a number. True is 1, and text or a missing value is 0.
    pub fn float(&self) -> f64 {
        match *self {
            Self::Float(value) => value,
            _ => self.integer() as f64,
        }
    }
}

/// The name and the type of a column that is to be written.
pub struct Heading<'a> {
    /// The name of the column.
    pub name: &'a str,
    /// The type of the column's values.
    pub value_type: ColumnType,
}

/// Writes the rows of a table in one file format.
pub trait RowWriter {
    /// Adds a row. Its time, if it has one, goes in the first column, before the cells.
    fn add_row(&mut self, time_ns: Option<u64>, cells: &[Cell]) -> Result<(), ReportError>;

    /// Writes the rows that are still buffered, and ends the file.
    fn finish(self: Box<Self>) -> Result<(), ReportError>;
}

/// A file format for tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableFormat {
    /// Comma-separated values, under a row of headings.
    Csv,
    /// Apache Parquet, compressed with Snappy.
    Parquet,
}

impl TableFormat {
    /// Writes a whole table in this format. A column that mixes numbers and text becomes text.
    pub fn write(
        self,
        names: &[String],
        rows: &[Vec<Cell>],
        out: &mut (dyn Write + Send),
    ) -> Result<(), ReportError> {
        let mut headings = Vec::new();
        for (column, name) in names.iter().enumerate() {
            let types = rows.iter().filter_map(|row| row[column].column_type());
            let value_type = types.max().unwrap_or(ColumnType::Float);
            headings.push(Heading { name, value_type });
        }
        let mut writer = self.writer(&headings, out)?;
        for row in rows {
            writer.add_row(None, row)?;
        }
        writer.finish()
    }

    pub(super) fn writer<'a>(
        self,
        headings: &[Heading],
        out: &'a mut (dyn Write + Send),
    ) -> Result<Box<dyn RowWriter + 'a>, ReportError> {
        Ok(match self {
            Self::Csv => Box::new(csv::CsvWriter::new(headings, out)?),
            Self::Parquet => Box::new(parquet::ParquetWriter::new(headings, out)?),
        })
    }
}
