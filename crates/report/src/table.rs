//! Reads a table of numbers as people and spreadsheets save it.

use lodestone_model::{InputError, decode_text, read_file_limited, read_limited, unknown};
use std::path::Path;

const MAX_TABLE_BYTES: u64 = 256 << 20;
/// A title and notes may stand above the header.
const MAX_LINES_ABOVE_HEADER: usize = 20;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub struct Table {
    name: String,
    /// As they were written.
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    separator: u8,
}

pub struct Row {
    line: usize,
    pub cells: csv::StringRecord,
}

impl Table {
    /// The header is the line that has most of the `wanted` columns. A path of `-` is standard input.
    pub fn read(path: &Path, wanted: &[&str]) -> Result<Self, InputError> {
        let name = path.display().to_string();
        let text = read_text(path).map_err(|cause| InputError::new(&name, cause))?;
        let score = |&(_, line, separator): &(usize, &str, u8)| {
            line.split(char::from(separator)).filter(|cell| wanted.contains(&&*column_key(cell))).count()
        };
        let lines = text.lines().take(MAX_LINES_ABOVE_HEADER).enumerate();
        let candidates = lines.flat_map(|(index, line)| SEPARATORS.map(|separator| (index, line, separator)));
        let best =
            candidates.min_by_key(|candidate| std::cmp::Reverse(score(candidate))).filter(|best| score(best) > 0);
        let no_header = || {
            let place =
                format!("in its first {MAX_LINES_ABOVE_HEADER} lines, parted by commas, semicolons, tabs or bars");
            InputError::new(&name, format!("found no header with the columns {} {place}", wanted.join(",")))
        };
        let (lines_above, _, separator) = best.ok_or_else(no_header)?;

        let body = text.splitn(lines_above + 1, '\n').last().unwrap_or_default();
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut rows = Vec::new();
        for record in builder.from_reader(body.trim_start_matches('#').as_bytes()).into_records() {
            let cells = record.map_err(|cause| InputError::new(&name, cause))?;
            let line = lines_above + cells.position().map_or(0, |position| position.line() as usize);
            // The space tells a comment from a spreadsheet's #DIV/0!, which must not drop its row unseen.
            let is_comment = cells.get(0).is_some_and(|cell| cell == "#" || cell.starts_with("# "));
            if rows.is_empty() || !is_comment && cells.iter().any(|cell| !cell.is_empty()) {
                rows.push(Row { line, cells });
            }
        }
        let mut columns: Vec<String> = rows.remove(0).cells.iter().map(Into::into).collect();
        columns.truncate(columns.iter().rposition(|column| !column.is_empty()).map_or(0, |last| last + 1));
        let table = Self { name, columns, rows, separator };
        match table.rows.iter().find(|row| row.cells.iter().skip(table.columns.len()).any(|cell| !cell.is_empty())) {
            Some(row) => {
                Err(table.error(row, format!("{} cells under {} columns", row.cells.len(), table.columns.len())))
            }
            None => Ok(table),
        }
    }

    pub fn column(&self, name: &str) -> Result<usize, InputError> {
        let keys: Vec<String> = self.columns.iter().map(|column| column_key(column)).collect();
        match (0..keys.len()).filter(|&index| keys[index] == name).collect::<Vec<_>>()[..] {
            [index] => Ok(index),
            [] => Err(InputError::new(
                &self.name,
                unknown("column", name, keys.iter().map(String::as_str)).replacen("unknown", "missing", 1),
            )),
            _ => Err(InputError::new(&self.name, format!("there are two columns called '{name}'"))),
        }
    }

    /// A comma is a decimal mark unless it is the separator. Then, even in quotes, it might group thousands.
    pub fn number(&self, row: &Row, column: usize) -> Result<f64, InputError> {
        let cell = row.cells.get(column).unwrap_or_default();
        let plain = cell.trim_matches('"').replace('−', "-");
        let plain = if self.separator == b',' { plain } else { plain.replace(',', ".") };
        let number = plain.parse().ok().filter(|value: &f64| value.is_finite());
        number
            .ok_or_else(|| self.error(row, format!("{}: expected a finite number, got {cell:?}", self.columns[column])))
    }

    pub fn error(&self, row: &Row, cause: impl ToString) -> InputError {
        InputError::new(format!("{}:{}", self.name, row.line), cause)
    }
}

pub fn column_key(column: &str) -> String {
    column.trim_matches([' ', '"', '#']).to_lowercase().replace([' ', '-'], "_")
}

fn read_text(path: &Path) -> std::io::Result<String> {
    let bytes = if path == Path::new("-") {
        read_limited(std::io::stdin(), MAX_TABLE_BYTES)?
    } else {
        read_file_limited(path, MAX_TABLE_BYTES)?
    };
    Ok(decode_text(&bytes))
}
