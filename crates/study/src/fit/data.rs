//! What was measured, from a table or a bag.

use super::spec::TestSpec;
use lodestone_bag::Window;
use lodestone_input::{InputError, Spreadsheet, column_key, unit_in_si};
use lodestone_report::{ReportError, read_curve};
use std::path::Path;

/// Time and value, in order of time.
pub type Samples = Vec<[f64; 2]>;

/// A column as it was saved.
struct Column {
    samples: Samples,
    /// One of the units of its times, and of its values, in those of the scenario.
    time_scale: f64,
    value_scale: f64,
}

/// One list for each of its columns, which in a bag are fields. They are in SI, at the scenario's times.
pub(super) fn read(path: &Path, spec: &TestSpec) -> Result<Vec<Samples>, ReportError> {
    let is_bag = path.is_dir() || path.extension().is_some_and(|ending| ending == "mcap");
    let columns = if is_bag {
        read_bag(path, spec)?
    } else {
        read_table(path, spec)?
    };
    let converted = |(column, name): (Column, &String)| {
        let convert = |[time, value]: [f64; 2]| {
            [
                (time - spec.time_zero) * column.time_scale,
                value * column.value_scale,
            ]
        };
        let samples: Samples = column
            .samples
            .iter()
            .copied()
            .map(convert)
            .filter(|[time_s, _]| *time_s >= 0.0)
            .collect();
        if samples.len() < 2 {
            let cause = format!("'{name}' has fewer than two readings from time zero on");
            return Err(InputError::new(path.display(), cause).into());
        }
        Ok(samples)
    };
    columns
        .into_iter()
        .zip(spec.columns.keys())
        .map(converted)
        .collect()
}

fn read_bag(path: &Path, spec: &TestSpec) -> Result<Vec<Column>, ReportError> {
    let read_field = |field: &String| {
        let samples = read_curve(path, field, &Window::default())?.points;
        Ok(Column {
            samples,
            time_scale: spec.scale_of(spec.time()),
            value_scale: spec.scale_of(field),
        })
    };
    spec.columns.keys().map(read_field).collect()
}

fn read_table(path: &Path, spec: &TestSpec) -> Result<Vec<Column>, InputError> {
    let time = spec.time();
    let keys: Vec<String> = [time]
        .into_iter()
        .chain(spec.columns.keys().map(String::as_str))
        .map(column_key)
        .collect();
    let table = Spreadsheet::read(path, &Vec::from_iter(keys.iter().map(String::as_str)))?;
    let time_place = table.column(&keys[0])?;
    let time_scale = scale(&table, spec, time, "")?;
    let mut times = Vec::new();
    for row in &table.rows {
        let now = table.number(row, time_place)?;
        if times.last().is_some_and(|before| now < *before) {
            return Err(table.error(
                row,
                format!("{time}: times must not fall, and this is {now}"),
            ));
        }
        times.push(now);
    }
    let mut columns = Vec::new();
    for (name, field) in &spec.columns {
        let place = table.column(&column_key(name))?;
        let mut samples = Samples::new();
        for (row, time) in table
            .rows
            .iter()
            .zip(&times)
            .filter(|(row, _)| !row.has_gap(place))
        {
            samples.push([*time, table.number(row, place)?]);
        }
        columns.push(Column {
            samples,
            time_scale,
            value_scale: scale(&table, spec, name, field)?,
        });
    }
    Ok(columns)
}

/// The test's `scale` for a column, or else what converts the unit that the table names to that of the `field`.
fn scale(table: &Spreadsheet, spec: &TestSpec, name: &str, field: &str) -> Result<f64, InputError> {
    if let Some(given) = spec.scale.get(name) {
        return Ok(*given);
    }
    let place = table.column(&column_key(name))?;
    let advice = format!("say what one of it is in SI, as in `scale: {{{name}: 1}}`");
    let of_data = match table.unit(place) {
        Some(_) => Some(table.factor_to_si(place, &advice)?),
        None => unit_of_name(name),
    };
    // A field is in SI, unless it is a signal such as `gap_mm`. Data that name no unit are in the field's.
    Ok(of_data.map_or(1.0, |of_data| of_data / unit_of_name(field).unwrap_or(1.0)))
}

/// The unit that ends a name such as `x_mm` or `rate_deg_s`, in SI. Only endings that can mean nothing else count.
fn unit_of_name(name: &str) -> Option<f64> {
    const ENDINGS: [&str; 14] = [
        "mm", "cm", "um", "km", "ms", "us", "ns", "deg", "rpm", "lbf", "kN", "mA", "mV", "uT",
    ];
    let name = name.strip_suffix("_s").unwrap_or(name);
    let (quantity, ending) = name.rsplit_once('_')?;
    // `v_ms` is more likely in m/s, and `p_ns` in N·s, than either is a time.
    let is_time =
        ["t", "time", "stamp", "timestamp", "elapsed"].contains(&quantity.to_lowercase().as_str());
    let unit = ENDINGS
        .into_iter()
        .find(|unit| *unit == ending || unit.to_lowercase() == ending)?;
    if unit.ends_with('s') && !is_time {
        None
    } else {
        unit_in_si(unit)
    }
}
