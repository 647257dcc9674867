//! Force, torque and mutual inductance for a table of coil poses.

use crate::table::{Row, Table, column_key};
use crate::{ReportError, number_cell, text_cell};
use lodestone_model::InputError;
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{Coil, CoilModel, check_wires_clear};
use std::io::Write;
use std::path::Path;

const INPUTS: [&str; 12] =
    ["radius_a", "turns_a", "current_a", "radius_b", "turns_b", "current_b", "x", "y", "z", "nx", "ny", "nz"];
const OUTPUTS: [&str; 7] = ["fx", "fy", "fz", "tx", "ty", "tz", "mutual"];

/// Coil a is at the origin, along x. Other columns are passed on. A bad row is refused before anything is written.
pub fn coil_table(path: &Path, model: CoilModel, tolerance: f64, out: impl Write) -> Result<(), ReportError> {
    let table = Table::read(path, &INPUTS)?;
    let inputs = INPUTS.iter().map(|name| table.column(name)).collect::<Result<Vec<_>, _>>()?;
    let compute = |row: &Row| -> Result<_, InputError> {
        let mut values = [0.0; INPUTS.len()];
        for (value, &column) in values.iter_mut().zip(&inputs) {
            *value = table.number(row, column)?;
        }
        couple(values, model, tolerance).map_err(|cause| table.error(row, cause))
    };
    let results = table.rows.iter().map(compute).collect::<Result<Vec<_>, _>>()?;

    let keys: Vec<String> = table.columns.iter().map(|column| column_key(column)).collect();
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

fn couple(values: [f64; 12], model: CoilModel, tolerance: f64) -> Result<[Option<f64>; 7], String> {
    if let Some(index) = [0, 1, 3, 4].into_iter().find(|&index| values[index] <= 0.0) {
        return Err(format!("{}: must be positive, got {:?}", INPUTS[index], values[index]));
    }
    let [radius_a, turns_a, current_a, radius_b, turns_b, current_b, x, y, z, nx, ny, nz] = values;
    let axis = Vec3::new(nx, ny, nz).try_normalize(1e-12).ok_or("nx, ny, nz: a zero axis has no direction")?;
    let a = Coil { centre_m: Vec3::zeros(), axis: Vec3::x(), radius_m: radius_a, turns: turns_a };
    let b = Coil { centre_m: Vec3::new(x, y, z), axis, radius_m: radius_b, turns: turns_b };
    let coupling = check_wires_clear(&a, &b)
        .and_then(|()| model.couple(&a, &b, tolerance))
        .map_err(|cause| format!("the coils cannot lie like this: {cause}"))?;
    let load = coupling.on_b * (current_a * current_b);
    // Adding zero turns −0 into 0.
    let [fx, fy, fz, tx, ty, tz] =
        [0, 1, 2, 3, 4, 5].map(|index| Some([load.force, load.torque][index / 3][index % 3] + 0.0));
    let results = [fx, fy, fz, tx, ty, tz, coupling.mutual_h];
    let finite = results.iter().flatten().all(|value| value.is_finite());
    if finite { Ok(results) } else { Err("these numbers are too large or too small to compute with".into()) }
}
