//! Force, torque and mutual inductance for a table of coil poses.

use super::pair::{CoilPair, INPUTS, OUTPUTS, WINDINGS, Winding};
use crate::ReportError;
use crate::cells::{number_cell, text_cell};
use crate::table::{Row, Table, column_key};
use lodestone_model::InputError;
use lodestone_physics::magnetics::CoilModel;
use std::io::Write;
use std::path::Path;

/// Coil a is at the origin, along x. Other columns are passed on. A bad row is refused before anything is written.
pub fn coil_table(path: &Path, model: CoilModel, tolerance: f64, out: impl Write) -> Result<(), ReportError> {
    let table = Table::read(path, &INPUTS)?;
    let inputs = INPUTS.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()?;
    let keys: Vec<String> = table.columns.iter().map(|column| column_key(column)).collect();
    let windings = WINDINGS.map(|name| keys.iter().position(|key| key == name));
    let compute = |row: &Row| -> Result<_, InputError> {
        let mut values = [0.0; INPUTS.len()];
        for (value, &column) in values.iter_mut().zip(&inputs) {
            *value = table.number(row, column)?;
        }
        let [a, b] = windings.map(|column| column.map_or(Ok(0.0), |column| table.number(row, column)));
        couple(values, [a?, b?], model, tolerance).map_err(|cause| table.error(row, cause))
    };
    let results = table.rows.iter().map(compute).collect::<Result<Vec<_>, _>>()?;

    let inputs = Vec::from_iter(inputs.iter().copied().chain(windings.into_iter().flatten()));
    let kept: Vec<usize> = (0..keys.len()).filter(|&column| !OUTPUTS.contains(&&*keys[column])).collect();
    let heading =
        |&column: &usize| text_cell(if inputs.contains(&column) { &keys[column] } else { &table.columns[column] });
    let mut out = csv::Writer::from_writer(out);
    out.write_record(kept.iter().map(heading).chain(OUTPUTS.map(Into::into)))?;
    for (row, result) in table.rows.iter().zip(results) {
        let given = |&column: &usize| match table.number(row, column) {
            Ok(value) if inputs.contains(&column) => number_cell(value),
            _ => text_cell(row.cells.get(column).unwrap_or_default()),
        };
        out.write_record(kept.iter().map(given).chain(result.map(|value| value.map(number_cell).unwrap_or_default())))?;
    }
    Ok(out.flush()?)
}

fn couple(
    values: [f64; 12],
    [winding_a, winding_b]: [f64; 2],
    model: CoilModel,
    tolerance: f64,
) -> Result<[Option<f64>; 7], String> {
    let [radius_a, turns_a, current_a, radius_b, turns_b, current_b, x, y, z, nx, ny, nz] = values;
    let windings = [
        Winding { radius_m: radius_a, turns: turns_a, current_a, winding_radius_m: winding_a },
        Winding { radius_m: radius_b, turns: turns_b, current_a: current_b, winding_radius_m: winding_b },
    ];
    CoilPair { windings, centre_m: [x, y, z].into(), axis: [nx, ny, nz].into(), model, tolerance }.results()
}
