//! What was measured, from a table or a bag.

use super::spec::TestSpec;
use lodestone_bag::Window;
use lodestone_model::InputError;
use lodestone_report::{ReportError, Table, column_key, read_curve};
use std::path::Path;

/// Time and value, in order of time.
pub type Samples = Vec<[f64; 2]>;

/// What loggers write where they have no reading.
const GAPS: [&str; 8] = ["", "nan", "na", "n/a", "#n/a", "null", "-", "--"];

/// One list for each of its columns, which in a bag are fields. They are in SI, at the scenario's times.
pub(super) fn read(path: &Path, spec: &TestSpec) -> Result<Vec<Samples>, ReportError> {
    let columns = Vec::from_iter(spec.columns.keys());
    let as_saved = if path.is_dir() || path.extension().is_some_and(|own| own == "mcap") {
        let curves = columns.iter().map(|field| read_curve(path, field, &Window::default()).map(|own| own.points));
        curves.collect::<Result<_, _>>()?
    } else {
        read_table(path, spec.time(), &columns)?
    };
    let converted = |(samples, name): (Samples, &String)| {
        let (unit_s, unit) = (spec.scale_of(spec.time()), spec.scale_of(name));
        let since = samples.into_iter().map(|[time, value]| [(time - spec.time_zero) * unit_s, value * unit]);
        match Vec::from_iter(since.filter(|own| own[0] >= 0.0)) {
            all if all.len() >= 2 => Ok(all),
            _ => {
                Err(InputError::new(path.display(), format!("'{name}' has fewer than two readings from time zero on"))
                    .into())
            }
        }
    };
    as_saved.into_iter().zip(columns).map(converted).collect()
}

fn read_table(path: &Path, time: &str, columns: &[&String]) -> Result<Vec<Samples>, InputError> {
    let keys = Vec::from_iter([time].into_iter().chain(columns.iter().map(|own| own.as_str())).map(column_key));
    let table = Table::read(path, &Vec::from_iter(keys.iter().map(String::as_str)))?;
    let places: Vec<usize> = keys.iter().map(|key| table.column(key)).collect::<Result<_, _>>()?;
    let (mut all, mut latest_s) = (vec![Samples::new(); columns.len()], f64::MIN);
    // A row of units may stand under the header.
    let has_units = table.rows.first().is_some_and(|row| places.iter().all(|&own| table.number(row, own).is_err()));
    for row in &table.rows[usize::from(has_units)..] {
        let time_s = table.number(row, places[0])?;
        if time_s < std::mem::replace(&mut latest_s, time_s) {
            return Err(table.error(row, format!("{time}: times must not fall, and this is {time_s}")));
        }
        for (samples, &place) in all.iter_mut().zip(&places[1..]) {
            if !GAPS.contains(&row.cells.get(place).unwrap_or_default().to_lowercase().as_str()) {
                samples.push([time_s, table.number(row, place)?]);
            }
        }
    }
    Ok(all)
}
