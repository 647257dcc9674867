//! Rows as Parquet, a group of them at a time.

use super::columns::{Cell, Kind};
use super::rows::RowWriter;
use crate::ReportError;
use parquet::basic::{Compression, ConvertedType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use std::io::Write;

/// Of the rows that wait in memory.
const GROUP_BYTES: usize = 32 << 20;

pub struct Writer<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<(Kind, Vec<Cell>)>,
    waiting_bytes: usize,
}

impl From<ParquetError> for ReportError {
    fn from(error: ParquetError) -> Self {
        Self::Output(match error {
            ParquetError::External(cause) => cause
                .downcast()
                .map_or_else(std::io::Error::other, |cause| *cause),
            other => std::io::Error::other(other),
        })
    }
}

impl<W: Write + Send> Writer<W> {
    pub fn new(named: &[(&str, Kind)], out: W) -> Result<Self, ReportError> {
        let field = |&(name, kind): &(&str, Kind)| {
            let (physical, meaning) = match kind {
                Kind::Bool => (Physical::BOOLEAN, ConvertedType::NONE),
                Kind::Integer | Kind::Signed => (Physical::INT64, ConvertedType::NONE),
                Kind::Unsigned => (Physical::INT64, ConvertedType::UINT_64),
                Kind::Float => (Physical::DOUBLE, ConvertedType::NONE),
                Kind::Text => (Physical::BYTE_ARRAY, ConvertedType::UTF8),
            };
            let field = Type::primitive_type_builder(name, physical).with_converted_type(meaning);
            field
                .with_repetition(Repetition::OPTIONAL)
                .build()
                .map(Into::into)
        };
        let schema = Type::group_type_builder("row")
            .with_fields(named.iter().map(field).collect::<Result<_, _>>()?);
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .build();
        let file = SerializedFileWriter::new(out, schema.build()?.into(), properties.into())?;
        Ok(Self {
            file,
            columns: named.iter().map(|column| (column.1, Vec::new())).collect(),
            waiting_bytes: 0,
        })
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for (kind, cells) in &mut self.columns {
            let Some(mut column) = group.next_column()? else {
                break;
            };
            match kind {
                Kind::Bool => write::<BoolType>(&mut column, cells, |cell| cell.integer() != 0),
                // An unsigned one is stored as the same 64 bits.
                Kind::Integer | Kind::Signed | Kind::Unsigned => {
                    write::<Int64Type>(&mut column, cells, |cell| cell.integer() as i64)
                }
                Kind::Float => write::<DoubleType>(&mut column, cells, Cell::float),
                Kind::Text => write::<ByteArrayType>(&mut column, cells, |cell| {
                    ByteArray::from(cell.text().into_bytes())
                }),
            }?;
            column.close()?;
            cells.clear();
        }
        self.waiting_bytes = 0;
        group.close().map(drop)
    }
}

fn write<T: DataType>(
    column: &mut SerializedColumnWriter,
    cells: &[Cell],
    value: impl Fn(&Cell) -> T::T,
) -> Result<(), ParquetError> {
    let is_given = |cell: &&Cell| !matches!(cell, Cell::Missing);
    let levels: Vec<i16> = cells.iter().map(|cell| is_given(&cell).into()).collect();
    let values: Vec<T::T> = cells.iter().filter(is_given).map(value).collect();
    column
        .typed::<T>()
        .write_batch(&values, Some(&levels), None)
        .map(drop)
}

impl<W: Write + Send> RowWriter for Writer<W> {
    fn add_row(&mut self, time_ns: Option<u64>, cells: &[Cell]) -> Result<(), ReportError> {
        let time = time_ns.map(|own| Cell::Float(own as f64 / 1e9));
        for ((_, column), cell) in self.columns.iter_mut().zip(time.iter().chain(cells)) {
            self.waiting_bytes += size_of::<Cell>()
                + if let Cell::Text(text) = cell {
                    32 + text.len()
                } else {
                    0
                };
            column.push(cell.clone());
        }
        if self.waiting_bytes > GROUP_BYTES {
            self.write_group()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), ReportError> {
        if self.waiting_bytes > 0 {
            self.write_group()?;
        }
        self.file.close()?;
        Ok(())
    }
}
