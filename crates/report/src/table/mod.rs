//! Reads a table of numbers as people and spreadsheets save it.

mod number;
mod unit;

pub use unit::in_si as unit_in_si;

use encoding_rs::UTF_8;
use lodestone_input::{InputError, read_file_limited, read_limited, unknown};
use number::Readings;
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
/// These may also label a row of data, so they count only at the foot of the table.
const AVERAGES: [&str; 4] = ["average", "avg", "mean", "median"];

pub struct Table {
    name: String,
    /// As they were written.
    pub columns: Vec<String>,
    /// The data, without comments, units and totals.
    pub rows: Vec<Row>,
    header_line: usize,
    units: Option<Row>,
    /// `None` if the table does not show which it uses, or uses both.
    decimal_mark: Option<char>,
}

pub struct Row {
    line: usize,
    pub cells: csv::StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// Whether it has no reading in this column.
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

impl Table {
    /// The header is the line that has most of the `wanted` columns. A path of `-` is standard input.
    pub fn read(path: &Path, wanted: &[&str]) -> Result<Self, InputError> {
        let name = path.display().to_string();
        let bytes = read_bytes(path).map_err(|cause| InputError::new(&name, cause))?;
        let text = UTF_8
            .decode(&bytes)
            .0
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let (lines_above, separator) =
            find_header(&text, wanted).map_err(|cause| InputError::new(&name, cause))?;
        let mut rows = read_rows(&text, lines_above, separator)
            .map_err(|cause| InputError::new(&name, cause))?;
        let header = rows.remove(0);
        let mut columns: Vec<String> = header.cells.iter().map(Into::into).collect();
        columns.truncate(
            columns
                .iter()
                .rposition(|column| !column.is_empty())
                .map_or(0, |last| last + 1),
        );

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
            table.units = units_beside_header(&text, lines_above, separator, &numeric);
        }
        table.drop_totals();
        table.decimal_mark = table.find_decimal_mark(&numeric, separator);
        Ok(table)
    }

    fn check_widths(&self) -> Result<(), InputError> {
        let width = self.columns.len();
        match self
            .rows
            .iter()
            .find(|row| row.cells.iter().skip(width).any(|cell| !cell.is_empty()))
        {
            Some(row) => Err(self.error(
                row,
                format!("{} cells under {width} columns", row.cells.len()),
            )),
            None => Ok(()),
        }
    }

    /// A first row that has words, and no number but a plain 1, is a row of units.
    fn take_units(&mut self, numeric: &[usize]) {
        let Some(first) = self.rows.first() else {
            return;
        };
        let filled = || {
            numeric
                .iter()
                .filter(|&&column| !first.has_gap(column))
                .map(|&column| first.cell(column))
        };
        let is_word = |cell: &str| !Readings::of(cell).is_number();
        let has_only_ones = filled().next().is_some() && filled().all(|cell| cell == "1");
        if filled().all(|cell| cell == "1" || is_word(cell)) && !has_only_ones {
            self.units = Some(self.rows.remove(0));
        }
    }

    fn drop_totals(&mut self) {
        let is_summary = |row: &Row| row.has_label(&TOTALS) || row.has_label(&AVERAGES);
        let foot = self
            .rows
            .iter()
            .rfind(|row| !is_summary(row))
            .map_or(usize::MAX, |last_data| last_data.line);
        self.rows.retain(|row| {
            let is_data = row.line <= foot && !row.has_label(&TOTALS);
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
        let mut proven = cells.filter_map(|cell| Readings::of(cell).decimal_mark());
        match proven.next() {
            Some(first) => proven.all(|mark| mark == first).then_some(first),
            // Spreadsheets choose semicolons where the comma is the decimal mark, but so do some loggers.
            None if separator == b';' => None,
            None => Some('.'),
        }
    }

    /// `name` is a [`column_key`]. The heading may add a unit in brackets.
    pub fn column(&self, name: &str) -> Result<usize, InputError> {
        let places: Vec<usize> = (0..self.columns.len())
            .filter(|&place| heads(&self.columns[place], name))
            .collect();
        match places[..] {
            [place] => Ok(place),
            [] => {
                let keys: Vec<String> = self
                    .columns
                    .iter()
                    .map(|column| column_key(column))
                    .collect();
                let cause = unknown("column", name, keys.iter().map(String::as_str))
                    .replacen("unknown", "missing", 1);
                Err(InputError::new(&self.name, cause))
            }
            _ => Err(InputError::new(
                &self.name,
                format!("there are two columns called '{name}'"),
            )),
        }
    }

    /// Whether any column has this [`column_key`].
    pub fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|heading| heads(heading, name))
    }

    /// What the row of units says of a column, or else its heading.
    pub fn unit(&self, column: usize) -> Option<&str> {
        let in_row = self
            .units
            .as_ref()
            .map(|row| row.cell(column).trim_matches(['(', ')', '[', ']', ' ']));
        let in_heading = unit::split_heading(&self.columns[column]).map(|(_, unit)| unit);
        let is_given = |unit: &&str| !GAPS.contains(unit);
        in_row.filter(is_given).or(in_heading.filter(is_given))
    }

    /// One of a column's [unit](Self::unit) in SI. `advice` says what to do about a unit that is not known.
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

    /// As written, in the column's unit. `1.000` or `1,000` is read only if its mark is the table's decimal mark.
    pub fn number(&self, row: &Row, column: usize) -> Result<f64, InputError> {
        let cell = row.cell(column);
        let refuse =
            |cause: String| Err(self.error(row, format!("{}: {cause}", self.columns[column])));
        let Readings {
            with_point,
            with_comma,
        } = Readings::of(cell);
        match (with_point, with_comma) {
            (None, None) => refuse(format!("expected a finite number, got {cell:?}")),
            (Some(value), None) | (None, Some(value)) => Ok(value),
            (Some(a), Some(b)) if a == b => Ok(a),
            (Some(value), _) if self.decimal_mark == Some('.') && cell.contains('.') => Ok(value),
            (_, Some(value)) if self.decimal_mark == Some(',') && cell.contains(',') => Ok(value),
            (Some(a), Some(b)) => refuse(format!(
                "{cell:?} is ambiguous, since it may be {a} or {b}; use one decimal mark, and no mark for thousands"
            )),
        }
    }

    pub fn error(&self, row: &Row, cause: impl ToString) -> InputError {
        InputError::new(format!("{}:{}", self.name, row.line), cause)
    }
}

/// A column's name, without what differs from one writer to another.
pub fn column_key(column: &str) -> String {
    column
        .trim_matches([' ', '"', '#'])
        .to_lowercase()
        .replace([' ', '\u{a0}', '-'], "_")
}

/// Whether `heading` is that of the column with this key.
fn heads(heading: &str, key: &str) -> bool {
    column_key(heading) == key
        || unit::split_heading(heading).is_some_and(|(name, _)| column_key(name) == key)
}

/// Returns how many lines stand above the header, and its separator.
fn find_header(text: &str, wanted: &[&str]) -> Result<(usize, u8), String> {
    let mut best = None;
    let mut most_found = 0;
    for (lines_above, line) in text.lines().take(MAX_LINES_ABOVE_HEADER).enumerate() {
        for separator in SEPARATORS {
            let cells = line.split(char::from(separator));
            let found = cells
                .filter(|cell| wanted.iter().any(|key| heads(cell.trim(), key)))
                .count();
            if found > most_found {
                most_found = found;
                best = Some((lines_above, separator));
            }
        }
    }
    best.ok_or_else(|| {
        let place = format!("in its first {MAX_LINES_ABOVE_HEADER} lines, parted by commas, semicolons, tabs or bars");
        format!("found no header with the columns {} {place}", wanted.join(","))
    })
}

/// A comment just below the header, or the line just above it, if it has a known unit or a gap for each `numeric` column.
fn units_beside_header(
    text: &str,
    lines_above: usize,
    separator: u8,
    numeric: &[usize],
) -> Option<Row> {
    let units_in = |index: usize| {
        let line = text
            .lines()
            .nth(index)
            .filter(|line| index < lines_above || line.starts_with('#'))?;
        let cells = line.trim_start_matches('#').split(char::from(separator));
        let row = Row {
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

/// The header, and then each row that is neither empty nor a comment.
fn read_rows(text: &str, lines_above: usize, separator: u8) -> Result<Vec<Row>, csv::Error> {
    let body = text
        .splitn(lines_above + 1, '\n')
        .last()
        .unwrap_or_default();
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All);
    let mut rows = Vec::new();
    for record in builder
        .from_reader(body.trim_start_matches('#').as_bytes())
        .into_records()
    {
        let cells = record?;
        let line = lines_above
            + cells
                .position()
                .map_or(0, |position| position.line() as usize);
        // The space tells a comment from a spreadsheet's #DIV/0!, which must not drop its row unseen.
        let is_comment = cells
            .get(0)
            .is_some_and(|cell| cell == "#" || cell.starts_with("# "));
        if rows.is_empty() || !is_comment && cells.iter().any(|cell| !cell.is_empty()) {
            rows.push(Row { line, cells });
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
