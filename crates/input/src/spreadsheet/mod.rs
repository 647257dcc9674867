//! Reads a table of numbers as people and spreadsheets save it.

mod number;
mod unit;

pub use unit::unit_in_si;

use crate::{InputError, UnknownName, read_file_limited, read_limited};
use encoding_rs::UTF_8;
use number::CellNumber;
use std::path::Path;

const MAX_TABLE_BYTES: u64 = 256 << 20;
/// A title and notes may stand above the header.
const MAX_LINES_ABOVE_HEADER: usize = 20;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// What loggers write where they have no reading.
const GAPS: [&str; 8] = ["", "nan", "na", "n/a", "#n/a", "null", "-", "--"];
/// Labels of rows that add up other rows.
const TOTALS: [&str; 9] = [
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "somme",
    "totale",
];
/// Labels of rows that average other rows. They may also label a row of data, so they count only at
/// the foot of the table.
const AVERAGES: [&str; 4] = ["average", "avg", "mean", "median"];

/// A table of numbers, read from a CSV file that a person, a spreadsheet or a logger wrote.
pub struct Spreadsheet {
    name: String,
    /// The headings of the columns, as they were written.
    pub columns: Vec<String>,
    /// The rows of data, without comments, units and totals.
    pub rows: Vec<SpreadsheetRow>,
    header_line: usize,
    units: Option<SpreadsheetRow>,
    /// The table's decimal mark, or `None` if it does not show which it uses, or uses both.
    decimal_mark: Option<char>,
}

/// One row of a [`Spreadsheet`].
pub struct SpreadsheetRow {
    line: usize,
    /// The text of the row's cells, without the spaces around it.
    pub cells: csv::StringRecord,
}

impl SpreadsheetRow {
    /// Returns the text of a cell, which is empty if the row is too short to have it.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// Returns whether the row has no reading in this column.
    pub fn has_gap(&self, column: usize) -> bool {
        GAPS.iter()
            .any(|gap| gap.eq_ignore_ascii_case(self.cell(column)))
    }

    fn has_label(&self, labels: &[&str]) -> bool {
        let is_label = |cell: &str| {
            let words = cell.trim_matches(|letter: char| !letter.is_alphanumeric());
            labels.iter().any(|label| label.eq_ignore_ascii_case(words))
        };
        self.cells.iter().any(is_label)
    }
}

impl Spreadsheet {
    /// Reads a table from a file, or from standard input if the path is `-`. Its header is the line
    /// that has most of the `wanted` columns.
    pub fn read(path: &Path, wanted: &[&str]) -> Result<Self, InputError> {
        let name = path.display().to_string();
        let bytes = read_bytes(path).map_err(|cause| InputError::new(&name, cause))?;
        let (text, ..) = UTF_8.decode(&bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let Some(layout) = find_header(&text, wanted) else {
            let cause = format!(
                "found no header with the columns {} in its first {MAX_LINES_ABOVE_HEADER} lines, \
                 parted by commas, semicolons, tabs or bars",
                wanted.join(",")
            );
            return Err(InputError::new(name, cause));
        };
        let mut rows = read_rows(&text, layout).map_err(|cause| InputError::new(&name, cause))?;
        let header = rows.remove(0);
        let mut columns: Vec<String> = header.cells.iter().map(Into::into).collect();
        while columns.last().is_some_and(String::is_empty) {
            columns.pop();
        }

        let mut table = Self {
            name,
            columns,
            rows,
            header_line: header.line,
            units: None,
            decimal_mark: None,
        };
        let numeric: Vec<usize> = wanted
            .iter()
            .filter_map(|name| table.column(name).ok())
            .collect();
        table.check_widths()?;
        table.take_units(&numeric);
        if table.units.is_none() {
            table.units = units_beside_header(&text, layout, &numeric);
        }
        table.drop_totals();
        table.decimal_mark = table.find_decimal_mark(&numeric, layout.separator);
        Ok(table)
    }

    fn check_widths(&self) -> Result<(), InputError> {
        let width = self.columns.len();
        for row in &self.rows {
            if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                let cause = format!("{} cells under {width} columns", row.cells.len());
                return Err(self.error(row, cause));
            }
        }
        Ok(())
    }

    /// Takes the first row as the row of units, if it has words and no number but a plain 1.
    fn take_units(&mut self, numeric: &[usize]) {
        let Some(first) = self.rows.first() else {
            return;
        };
        let filled = numeric.iter().filter(|&&column| !first.has_gap(column));
        let cells: Vec<&str> = filled.map(|&column| first.cell(column)).collect();
        let is_unit = |cell: &&str| *cell == "1" || !CellNumber::parse(cell).is_number();
        let has_only_ones = !cells.is_empty() && cells.iter().all(|cell| *cell == "1");
        if cells.iter().all(is_unit) && !has_only_ones {
            self.units = Some(self.rows.remove(0));
        }
    }

    fn drop_totals(&mut self) {
        let is_summary = |row: &SpreadsheetRow| row.has_label(&TOTALS) || row.has_label(&AVERAGES);
        let last_data = self.rows.iter().rfind(|row| !is_summary(row));
        let last_data_line = last_data.map_or(usize::MAX, |row| row.line);
        self.rows.retain(|row| {
            let is_data = row.line <= last_data_line && !row.has_label(&TOTALS);
            if !is_data {
                tracing::warn!(
                    "{}:{}: this row sums up others, so it is left out",
                    self.name,
                    row.line
                );
            }
            is_data
        });
    }

    fn find_decimal_mark(&self, numeric: &[usize], separator: u8) -> Option<char> {
        let cells = self
            .rows
            .iter()
            .flat_map(|row| numeric.iter().map(|&column| row.cell(column)));
        let mut proven = cells.filter_map(|cell| CellNumber::parse(cell).decimal_mark());
        match proven.next() {
            Some(first) => proven.all(|mark| mark == first).then_some(first),
            // Spreadsheets choose semicolons where the comma is the decimal mark, but so do some
            // loggers that write points.
            None if separator == b';' => None,
            None => Some('.'),
        }
    }

    /// Returns the index of the column whose [`column_key`] is `name`. Its heading may add a unit
    /// in brackets.
    pub fn column(&self, name: &str) -> Result<usize, InputError> {
        let mut matches =
            (0..self.columns.len()).filter(|&index| heading_matches(&self.columns[index], name));
        let cause = match (matches.next(), matches.next()) {
            (Some(index), None) => return Ok(index),
            (Some(_), Some(_)) => format!("there are two columns called '{name}'"),
            (None, _) => {
                let keys: Vec<String> = self.columns.iter().map(|name| column_key(name)).collect();
                let cause = UnknownName::new("column", name, keys.iter().map(String::as_str));
                cause.to_string().replacen("unknown", "missing", 1)
            }
        };
        Err(InputError::new(&self.name, cause))
    }

    /// Returns whether any column has `name` as its [`column_key`].
    pub fn has_column(&self, name: &str) -> bool {
        self.columns
            .iter()
            .any(|heading| heading_matches(heading, name))
    }

    /// Returns a column's unit, as the row of units gives it, or else as its heading does.
    pub fn unit(&self, column: usize) -> Option<&str> {
        let in_row = self
            .units
            .as_ref()
            .map(|row| row.cell(column).trim_matches(['(', ')', '[', ']', ' ']));
        let in_heading = unit::split_heading(&self.columns[column]).map(|(_, unit)| unit);
        let is_present = |unit: &&str| !GAPS.contains(unit);
        in_row.filter(is_present).or(in_heading.filter(is_present))
    }

    /// Returns the factor that converts a column's [unit](Self::unit) to SI. If the unit is
    /// unknown, the error ends with `advice`.
    pub fn factor_to_si(&self, column: usize, advice: &str) -> Result<f64, InputError> {
        let Some(unit) = self.unit(column) else {
            return Ok(1.0);
        };
        unit_in_si(unit).ok_or_else(|| {
            let line = self.units.as_ref().map_or(self.header_line, |row| row.line);
            let cause = format!("{}: unknown unit '{unit}'; {advice}", self.columns[column]);
            InputError::new(format!("{}:{line}", self.name), cause)
        })
    }

    /// Returns a cell's number, in its column's unit. `1.000` or `1,000` is read only if its mark
    /// is the table's decimal mark.
    pub fn number(&self, row: &SpreadsheetRow, column: usize) -> Result<f64, InputError> {
        let cell = row.cell(column);
        let refuse =
            |cause: String| Err(self.error(row, format!("{}: {cause}", self.columns[column])));
        let number = CellNumber::parse(cell);
        match (number.with_point, number.with_comma) {
            (None, None) => refuse(format!("expected a finite number, got {cell:?}")),
            (Some(value), None) | (None, Some(value)) => Ok(value),
            (Some(a), Some(b)) if a == b => Ok(a),
            (Some(value), _) if self.decimal_mark == Some('.') && cell.contains('.') => Ok(value),
            (_, Some(value)) if self.decimal_mark == Some(',') && cell.contains(',') => Ok(value),
            (Some(a), Some(b)) => refuse(format!(
                "{cell:?} is ambiguous, since it may be {a} or {b}; use one decimal mark, and no \
                 mark for thousands"
            )),
        }
    }

    /// Returns an error that names the table's file and the line of `row`.
    pub fn error(&self, row: &SpreadsheetRow, cause: impl ToString) -> InputError {
        InputError::new(format!("{}:{}", self.name, row.line), cause)
    }
}

/// Returns a column's name without what differs between writers: case, quotes, spaces and hyphens.
pub fn column_key(column: &str) -> String {
    column
        .trim_matches([' ', '"', '#'])
        .to_lowercase()
        .replace([' ', '\u{a0}', '-'], "_")
}

/// Returns whether `heading` is that of the column with this key.
fn heading_matches(heading: &str, key: &str) -> bool {
    column_key(heading) == key
        || unit::split_heading(heading).is_some_and(|(name, _)| column_key(name) == key)
}

/// Where a file's header stands, and what parts its cells.
#[derive(Clone, Copy)]
struct CsvLayout {
    lines_above: usize,
    separator: u8,
}

/// Finds the line and the separator that give most of the `wanted` columns.
fn find_header(text: &str, wanted: &[&str]) -> Option<CsvLayout> {
    let mut best = None;
    let mut max_found = 0;
    for (lines_above, line) in text.lines().take(MAX_LINES_ABOVE_HEADER).enumerate() {
        for separator in SEPARATORS {
            let cells = line.split(char::from(separator));
            let found = cells
                .filter(|cell| wanted.iter().any(|key| heading_matches(cell.trim(), key)))
                .count();
            if found > max_found {
                max_found = found;
                best = Some(CsvLayout {
                    lines_above,
                    separator,
                });
            }
        }
    }
    best
}

/// Returns a comment just below the header, or else the line just above it, if it has a known unit
/// or a gap for each `numeric` column.
fn units_beside_header(text: &str, layout: CsvLayout, numeric: &[usize]) -> Option<SpreadsheetRow> {
    let lines_above = layout.lines_above;
    let units_in = |index: usize| {
        let line = text
            .lines()
            .nth(index)
            .filter(|line| index < lines_above || line.starts_with('#'))?;
        let cells = line
            .trim_start_matches('#')
            .split(char::from(layout.separator));
        let row = SpreadsheetRow {
            line: index + 1,
            cells: cells
                .map(|cell| cell.trim_matches(['(', ')', '[', ']', '"', ' ']))
                .collect(),
        };
        // A plain 1 is a unit too, but a line of them is more likely data that was commented out.
        let has_unit =
            |column: &usize| row.cell(*column) != "1" && unit_in_si(row.cell(*column)).is_some();
        let fits = |column: &usize| {
            *column < row.cells.len()
                && (row.has_gap(*column) || unit_in_si(row.cell(*column)).is_some())
        };
        (numeric.iter().all(fits) && numeric.iter().any(has_unit)).then_some(row)
    };
    units_in(lines_above + 1).or_else(|| units_in(lines_above.checked_sub(1)?))
}

/// Returns the header, and then each row that is neither empty nor a comment.
fn read_rows(text: &str, layout: CsvLayout) -> Result<Vec<SpreadsheetRow>, csv::Error> {
    let from_header = text.splitn(layout.lines_above + 1, '\n').last();
    let body = from_header.unwrap_or_default().trim_start_matches('#');
    let reader = csv::ReaderBuilder::new()
        .delimiter(layout.separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(body.as_bytes());
    let mut rows = Vec::new();
    for record in reader.into_records() {
        let cells = record?;
        let line = layout.lines_above + cells.position().map_or(0, csv::Position::line) as usize;
        // The space tells a comment from a cell such as #DIV/0!, whose row must not vanish unseen.
        let is_comment = cells
            .get(0)
            .is_some_and(|cell| cell == "#" || cell.starts_with("# "));
        if rows.is_empty() || !is_comment && cells.iter().any(|cell| !cell.is_empty()) {
            rows.push(SpreadsheetRow { line, cells });
        }
    }
    Ok(rows)
}

fn read_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    if path == Path::new("-") {
        read_limited(std::io::stdin(), MAX_TABLE_BYTES)
    } else {
        read_file_limited(path, MAX_TABLE_BYTES)
    }
}
