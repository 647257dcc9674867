//! Writes a table as Parquet, one row group at a time.

use super::table::{Cell, Heading, RowWriter};
use crate::ReportError;
use lodestone_messages::ColumnType;
use parquet::basic::{Compression, ConvertedType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use std::io::Write;

/// The memory that buffered rows may take before they are written as a row group.
const GROUP_BYTES: usize = 32 << 20;

/// A writer of rows as Parquet.
pub struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<BufferedColumn>,
    buffered_bytes: usize,
}

struct BufferedColumn {
    value_type: ColumnType,
    cells: Vec<Cell>,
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

impl<W: Write + Send> ParquetWriter<W> {
    /// Returns a writer for rows with these columns, any of whose cells may be missing.
    pub fn new(headings: &[Heading], out: W) -> Result<Self, ReportError> {
        let mut fields = Vec::new();
        let mut columns = Vec::new();
        for &Heading { name, value_type } in headings {
            let (physical, converted) = match value_type {
                ColumnType::Bool => (Physical::BOOLEAN, ConvertedType::NONE),
                ColumnType::Integer | ColumnType::Signed => (Physical::INT64, ConvertedType::NONE),
                ColumnType::Unsigned => (Physical::INT64, ConvertedType::UINT_64),
                ColumnType::Float => (Physical::DOUBLE, ConvertedType::NONE),
                ColumnType::Text => (Physical::BYTE_ARRAY, ConvertedType::UTF8),
            };
            let field = Type::primitive_type_builder(name, physical).with_converted_type(converted);
            fields.push(field.with_repetition(Repetition::OPTIONAL).build()?.into());
            columns.push(BufferedColumn {
                value_type,
                cells: Vec::new(),
            });
        }
        let schema = Type::group_type_builder("row").with_fields(fields);
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .build();
        let file = SerializedFileWriter::new(out, schema.build()?.into(), properties.into())?;
        Ok(Self {
            file,
            columns,
            buffered_bytes: 0,
        })
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for BufferedColumn { value_type, cells } in &mut self.columns {
            let Some(mut column) = group.next_column()? else {
                break;
            };
            match value_type {
                ColumnType::Bool => {
                    write_column::<BoolType>(&mut column, cells, |cell| cell.integer() != 0)
                }
                // An unsigned integer is stored as the same 64 bits.
                ColumnType::Integer | ColumnType::Signed | ColumnType::Unsigned => {
                    write_column::<Int64Type>(&mut column, cells, |cell| cell.integer() as i64)
                }
                ColumnType::Float => write_column::<DoubleType>(&mut column, cells, Cell::float),
                ColumnType::Text => write_column::<ByteArrayType>(&mut column, cells, |cell| {
                    ByteArray::from(cell.text().into_bytes())
                }),
            }?;
            column.close()?;
            cells.clear();
        }
        self.buffered_bytes = 0;
        group.close()?;
        Ok(())
    }
}

fn write_column<T: DataType>(
    column: &mut SerializedColumnWriter,
    cells: &[Cell],
    value: impl Fn(&Cell) -> T::T,
) -> Result<(), ParquetError> {
    let is_present = |cell: &&Cell| !matches!(cell, Cell::Missing);
    let definition_levels: Vec<i16> = cells.iter().map(|cell| is_present(&cell).into()).collect();
    let values: Vec<T::T> = cells.iter().filter(is_present).map(value).collect();
    let writer = column.typed::<T>();
    writer.write_batch(&values, Some(&definition_levels), None)?;
    Ok(())
}

impl<W: Write + Send> RowWriter for ParquetWriter<W> {
    fn add_row(&mut self, time_ns: Option<u64>, cells: &[Cell]) -> Result<(), ReportError> {
        let time = time_ns.map(|time_ns| Cell::Float(time_ns as f64 / 1e9));
        let row = time.as_slice().iter().chain(cells);
        for (column, cell) in self.columns.iter_mut().zip(row) {
            self.buffered_bytes += size_of::<Cell>();
            if let Cell::Text(text) = cell {
                self.buffered_bytes += 32 + text.len();
            }
            column.cells.push(cell.clone());
        }
        if self.buffered_bytes > GROUP_BYTES {
            self.write_group()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), ReportError> {
        if self.buffered_bytes > 0 {
            self.write_group()?;
        }
        self.file.close()?;
        Ok(())
    }
}
