//! Force, torque and mutual inductance for a table of coil poses.

use super::pair::{CoilPair, INPUTS, OUTPUTS, WINDINGS, Winding};
use lodestone_input::InputError;
use lodestone_physics::magnetics::CoilModel;
use lodestone_report::{ReportError, Row, Table, column_key, number_cell, text_cell};
use std::io::Write;
use std::path::Path;

/// Coil a is at the origin, along x. Other columns are passed on. A bad row is refused before anything is written.
pub fn coil_table(
    path: &Path,
    model: CoilModel,
    tolerance: f64,
    out: impl Write,
) -> Result<(), ReportError> {
    let table = Table::read(path, &[&INPUTS[..], &WINDINGS].concat())?;
    let names = INPUTS
        .into_iter()
        .chain(WINDINGS.into_iter().filter(|name| table.has_column(name)));
    let inputs: Vec<Input> = names
        .map(|name| Input::find(&table, name))
        .collect::<Result<_, _>>()?;
    let compute = |row: &Row| -> Result<_, InputError> {
        let mut values = [0.0; INPUTS.len()];
        for (value, input) in values.iter_mut().zip(&inputs) {
            *value = input.value(&table, row)?;
        }
        let winding = |name| {
            inputs
                .iter()
                .find(|input| input.name == name)
                .map(|input| input.value(&table, row))
        };
        let [a, b] = WINDINGS.map(|name| winding(name).unwrap_or(Ok(0.0)));
        couple(values, [a?, b?], model, tolerance).map_err(|cause| table.error(row, cause))
    };
    let results = table
        .rows
        .iter()
        .map(compute)
        .collect::<Result<Vec<_>, _>>()?;

    let is_output = |column: usize| OUTPUTS.contains(&column_key(&table.columns[column]).as_str());
    let kept: Vec<usize> = (0..table.columns.len())
        .filter(|&column| !is_output(column))
        .collect();
    let input_in = |column: usize| inputs.iter().find(|input| input.column == column);
    let heading = |&column: &usize| {
        text_cell(input_in(column).map_or(&table.columns[column], |input| input.name))
    };
    let mut out = csv::Writer::from_writer(out);
    out.write_record(kept.iter().map(heading).chain(OUTPUTS.map(Into::into)))?;
    for (row, result) in table.rows.iter().zip(results) {
        let given = |&column: &usize| match input_in(column).map(|input| input.value(&table, row)) {
            Some(Ok(value)) => number_cell(value),
            _ => text_cell(row.cell(column)),
        };
        out.write_record(
            kept.iter()
                .map(given)
                .chain(result.map(|value| value.map(number_cell).unwrap_or_default())),
        )?;
    }
    Ok(out.flush()?)
}

/// A column that the computation reads.
struct Input {
    name: &'static str,
    column: usize,
    factor_to_si: f64,
}

impl Input {
    fn find(table: &Table, name: &'static str) -> Result<Self, InputError> {
        let column = table.column(name)?;
        Ok(Self {
            name,
            column,
            factor_to_si: table.factor_to_si(column, "give lengths in m and currents in A")?,
        })
    }

    fn value(&self, table: &Table, row: &Row) -> Result<f64, InputError> {
        Ok(table.number(row, self.column)? * self.factor_to_si)
    }
}

fn couple(
    values: [f64; 12],
    [winding_a, winding_b]: [f64; 2],
    model: CoilModel,
    tolerance: f64,
) -> Result<[Option<f64>; 7], String> {
    let [
        radius_a,
        turns_a,
        current_a,
        radius_b,
        turns_b,
        current_b,
        x,
        y,
        z,
        nx,
        ny,
        nz,
    ] = values;
    let windings = [
        Winding {
            radius_m: radius_a,
            turns: turns_a,
            current_a,
            winding_radius_m: winding_a,
        },
        Winding {
            radius_m: radius_b,
            turns: turns_b,
            current_a: current_b,
            winding_radius_m: winding_b,
        },
    ];
    CoilPair {
        windings,
        centre_m: [x, y, z].into(),
        axis: [nx, ny, nz].into(),
        model,
        tolerance,
    }
    .results()
}
