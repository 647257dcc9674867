//! What was measured, from a table or a bag.

use lodestone_bag::Window;
use lodestone_model::InputError;
use lodestone_report::{ReportError, Table, column_key, read_curve};
use std::path::Path;

/// Time and value, in order of time.
pub type Samples = Vec<[f64; 2]>;

/// What loggers write where they have no reading.
const GAPS: [&str; 8] = ["", "nan", "na", "n/a", "#n/a", "null", "-", "--"];

/// One list for each of `columns`, which in a bag are fields.
pub fn read(path: &Path, time: &str, columns: &[&String]) -> Result<Vec<Samples>, ReportError> {
    if path.is_dir() || path.extension().is_some_and(|own| own == "mcap") {
        return columns.iter().map(|field| Ok(read_curve(path, field, &Window::default())?.points)).collect();
    }
    let keys = Vec::from_iter([time].into_iter().chain(columns.iter().map(|own| own.as_str())).map(column_key));
    let table = Table::read(path, &Vec::from_iter(keys.iter().map(String::as_str)))?;
    let places: Vec<usize> = keys.iter().map(|key| table.column(key)).collect::<Result<_, _>>()?;
    let (mut all, mut latest_s) = (vec![Samples::new(); columns.len()], 0.0);
    // A row of units may stand under the header.
    let has_units = table
        .rows
        .first()
        .is_some_and(|row| row.cells.iter().all(|cell| !cell.contains(|own: char| own.is_ascii_digit())));
    for row in &table.rows[usize::from(has_units)..] {
        let time_s = table.number(row, places[0])?;
        if time_s < std::mem::replace(&mut latest_s, time_s) {
            return Err(table
                .error(row, format!("{time}: times count from 0 and must not fall, and this is {time_s}"))
                .into());
        }
        for (samples, &place) in all.iter_mut().zip(&places[1..]) {
            if !GAPS.contains(&row.cells.get(place).unwrap_or_default().to_lowercase().as_str()) {
                samples.push([time_s, table.number(row, place)?]);
            }
        }
    }
    match all.iter().zip(columns).find(|own| own.0.len() < 2) {
        Some((_, name)) => Err(InputError::new(path.display(), format!("'{name}' has fewer than two readings")).into()),
        None => Ok(all),
    }
}
