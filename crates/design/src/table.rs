//! Computes the force, the torque and the mutual inductance for a table of coil poses.

use crate::pair::{CoilPair, CoilWinding, INPUTS, WINDINGS};
use lodestone_input::{InputError, Spreadsheet, SpreadsheetRow, column_key};
use lodestone_physics::Vec3;
use lodestone_report::{ReportError, number_cell, text_cell};
use std::io::Write;
use std::path::Path;

/// Reads a table with a pair of coils in each row, and writes it as CSV with the results added.
///
/// Coil a is at the origin, along x. Other columns are passed on. A bad row is refused before
/// anything is written. `pair` has all that the rows do not.
pub fn coil_table(path: &Path, pair: &CoilPair, out: impl Write) -> Result<(), ReportError> {
    let names = [&INPUTS[..], &WINDINGS].concat();
    let table = Spreadsheet::read(path, &names)?;
    let mut inputs = Vec::new();
    for (slot, name) in names.into_iter().enumerate() {
        if pair.reads(name) && (INPUTS.contains(&name) || table.has_column(name)) {
            let column = table.column(name)?;
            let factor_to_si = table.factor_to_si(column, "give lengths in m and currents in A")?;
            inputs.push(InputColumn {
                name,
                slot,
                column,
                factor_to_si,
            });
        }
    }
    let mut results = Vec::new();
    for row in &table.rows {
        let mut values = [0.0; INPUTS.len() + WINDINGS.len()];
        for input in &inputs {
            values[input.slot] = input.value(&table, row)?;
        }
        let cells = coil_pair(&values, pair).output_cells();
        results.push(cells.map_err(|cause| table.error(row, cause))?);
    }

    // Results that the table has from an earlier computation are replaced.
    let outputs = pair.outputs();
    let mut kept_columns = Vec::new();
    let mut out = csv::Writer::from_writer(out);
    for (column, heading) in table.columns.iter().enumerate() {
        if !outputs.contains(&column_key(heading).as_str()) {
            let input = inputs.iter().find(|input| input.column == column);
            out.write_field(text_cell(input.map_or(heading, |input| input.name)))?;
            kept_columns.push((column, input));
        }
    }
    out.write_record(outputs)?;
    for (row, cells) in table.rows.iter().zip(results) {
        for &(column, input) in &kept_columns {
            out.write_field(match input {
                Some(input) => number_cell(input.value(&table, row)?),
                None => text_cell(row.cell(column)),
            })?;
        }
        out.write_record(cells)?;
    }
    Ok(out.flush()?)
}

/// A column that the computation reads.
struct InputColumn {
    name: &'static str,
    /// The index of the name in [`INPUTS`] followed by [`WINDINGS`].
    slot: usize,
    /// The index of the column in the user's table.
    column: usize,
    factor_to_si: f64,
}

impl InputColumn {
    fn value(&self, table: &Spreadsheet, row: &SpreadsheetRow) -> Result<f64, InputError> {
        Ok(table.number(row, self.column)? * self.factor_to_si)
    }
}

/// Returns `pair` with the values that are given in the order of [`INPUTS`] followed by [`WINDINGS`].
fn coil_pair<'a>(values: &[f64; 14], pair: &CoilPair<'a>) -> CoilPair<'a> {
    let winding = |coil: usize| CoilWinding {
        radius_m: values[3 * coil],
        turns: values[3 * coil + 1],
        current_a: values[3 * coil + 2],
        winding_radius_m: values[INPUTS.len() + coil],
    };
    CoilPair {
        windings: [winding(0), winding(1)],
        centre_m: Vec3::from_column_slice(&values[6..9]),
        axis: Vec3::from_column_slice(&values[9..12]),
        ..*pair
    }
}
