//! Coil physics on rows of numbers. `python/lodestone/coils.py` broadcasts the user's arrays into those.

use crate::convert::{Matrix, matrix, refused};
use crate::patience;
use lodestone_model::TOLERANCE_RANGE;
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{Coil, CoilModel, check_wires_clear};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

/// Its centre, axis, current, radius, turns and winding radius.
const COIL_NUMBERS: usize = 10;

/// With its current.
fn coil(row: &[f64]) -> Result<(Coil, f64), String> {
    let (current_a, radius_m, turns, winding_radius_m) = (row[6], row[7], row[8], row[9]);
    let axis = Vec3::from_row_slice(&row[3..6]).try_normalize(1e-12).ok_or("a zero axis has no direction")?;
    if radius_m <= 0.0 || turns <= 0.0 {
        return Err(format!("radius_m and turns must be positive, got {radius_m} and {turns}"));
    } else if !(0.0..=0.5 * radius_m).contains(&winding_radius_m) {
        return Err(format!("winding_radius_m must be from 0 to half the radius, got {winding_radius_m}"));
    }
    Ok((Coil { centre_m: Vec3::from_row_slice(&row[..3]), axis, radius_m, turns, winding_radius_m }, current_a))
}

fn model_named(name: &str) -> PyResult<CoilModel> {
    match name {
        "exact" => Ok(CoilModel::Exact),
        "dipole" => Ok(CoilModel::Dipole),
        _ => Err(refused(lodestone_model::unknown("model", name, ["exact", "dipole"]))),
    }
}

fn each_row<'py, const N: usize>(
    rows: PyReadonlyArray2<'py, f64>,
    width: usize,
    compute: impl Fn(&[f64]) -> Result<[f64; N], String> + Sync,
) -> PyResult<Matrix<'py>> {
    let (numbers, mut results) = (rows.as_slice().map_err(refused)?, Vec::new());
    let mut left = numbers.chunks_exact(width).enumerate();
    patience::repeat(rows.py(), || {
        let Some((index, row)) = left.next() else { return Ok(false) };
        let own = compute(row).and_then(|own| {
            let is_finite = own.iter().all(|own| own.is_finite());
            if is_finite { Ok(own) } else { Err("these numbers are too large or too small to compute with".into()) }
        });
        results.extend(own.map_err(|cause| refused(format!("pose {index}: {cause}")))?);
        Ok(true)
    })?;
    matrix(rows.py(), results, [numbers.len() / width, N])
}

/// For `lodestone.couple`.
#[pyfunction]
pub fn couple_rows<'py>(rows: PyReadonlyArray2<'py, f64>, model: &str, tolerance: f64) -> PyResult<Matrix<'py>> {
    let (model, [least, most]) = (model_named(model)?, TOLERANCE_RANGE);
    if !(least..=most).contains(&tolerance) {
        return Err(refused(format!("tolerance must be from {least:e} to {most:e}, got {tolerance}")));
    }
    each_row(rows, 2 * COIL_NUMBERS, |row| {
        let ((a, current_a), (b, current_b)) = (coil(row)?, coil(&row[COIL_NUMBERS..])?);
        let coupling = match model {
            CoilModel::Exact => model.couple(&a, &b, tolerance),
            _ => check_wires_clear(&a, &b).and_then(|()| model.couple(&a, &b, tolerance)),
        };
        let coupling = coupling.map_err(|cause| format!("the coils cannot lie like this: {cause}"))?;
        let mut own = [coupling.mutual_h.unwrap_or_default(); 7];
        (coupling.on_b * (current_a * current_b)).write_to(&mut own[..6]);
        Ok(own)
    })
}

/// For `lodestone.field`.
#[pyfunction]
pub fn field_rows<'py>(rows: PyReadonlyArray2<'py, f64>, model: &str) -> PyResult<Matrix<'py>> {
    let model = model_named(model)?;
    each_row(rows, COIL_NUMBERS + 3, |row| {
        let (coil, current_a) = coil(row)?;
        let field = model.field(&coil, Vec3::from_row_slice(&row[COIL_NUMBERS..]));
        let singular = if model == CoilModel::Exact { "on the wire" } else { "at the dipole" };
        Ok((field.map_err(|_| format!("the point lies {singular}, where the field has no value"))? * current_a).into())
    })
}
