//! Coil physics on rows of numbers. `python/lodestone/coils.py` broadcasts the user's arrays into those.

use crate::convert::{Matrix, matrix, refused};
use crate::patience;
use lodestone_model::TOLERANCE_RANGE;
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::{Coil, CoilModel, check_wires_clear};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use std::slice::ChunksExact;

/// Its centre, axis, current, radius, turns and winding radius.
const COIL_NUMBERS: usize = 10;
const CURRENT: usize = 6;
const BATCH: usize = 1024;

fn coil(row: &[f64]) -> Result<Coil, String> {
    let (radius_m, turns, winding_radius_m) = (row[7], row[8], row[9]);
    let axis = Vec3::from_row_slice(&row[3..6])
        .try_normalize(1e-12)
        .ok_or("a zero axis has no direction")?;
    if radius_m <= 0.0 || turns <= 0.0 {
        return Err(format!(
            "radius_m and turns must be positive, got {radius_m} and {turns}"
        ));
    } else if !(0.0..=0.5 * radius_m).contains(&winding_radius_m) {
        return Err(format!(
            "winding_radius_m must be from 0 to half the radius, got {winding_radius_m}"
        ));
    }
    Ok(Coil {
        centre_m: Vec3::from_row_slice(&row[..3]),
        axis,
        radius_m,
        turns,
        winding_radius_m,
    })
}

fn wires_may_be_near(row: &[f64]) -> bool {
    let (a, b) = row.split_at(COIL_NUMBERS);
    (Vec3::from_row_slice(&a[..3]) - Vec3::from_row_slice(&b[..3])).norm()
        < 1.05 * (a[7] + a[9] + b[7] + b[9])
}

fn model_named(name: &str) -> PyResult<CoilModel> {
    match name {
        "exact" => Ok(CoilModel::Exact),
        "dipole" => Ok(CoilModel::Dipole),
        _ => Err(refused(lodestone_input::unknown(
            "model",
            name,
            ["exact", "dipole"],
        ))),
    }
}

/// `compute` is given up to [`BATCH`] rows, and its error has the place among them of the one at fault. A row that
/// `may_be_slow` ends its batch, so that Ctrl-C is heard.
fn each_batch<'py, const N: usize>(
    rows: PyReadonlyArray2<'py, f64>,
    width: usize,
    may_be_slow: impl Fn(&[f64]) -> bool + Sync,
    compute: impl Fn(ChunksExact<f64>) -> Result<Vec<[f64; N]>, (usize, String)> + Sync,
) -> PyResult<Matrix<'py>> {
    let (numbers, mut results) = (rows.as_slice().map_err(refused)?, Vec::new());
    patience::repeat(rows.py(), || {
        let done = results.len() / N;
        let Some(batch) = numbers[done * width..].chunks(BATCH * width).next() else {
            return Ok(false);
        };
        let batch = batch
            .chunks(width)
            .position(&may_be_slow)
            .map_or(batch, |last| &batch[..(last + 1) * width]);
        let own = compute(batch.chunks_exact(width)).and_then(|own| {
            let overflow = own
                .iter()
                .position(|own| !own.iter().all(|own| own.is_finite()));
            overflow.map_or(Ok(own), |place| {
                Err((
                    place,
                    "these numbers are too large or too small to compute with".into(),
                ))
            })
        });
        let own =
            own.map_err(|(place, cause)| refused(format!("pose {}: {cause}", done + place)))?;
        results.extend(own.as_flattened());
        Ok(true)
    })?;
    matrix(rows.py(), results, [numbers.len() / width, N])
}

fn each_row<T>(
    rows: ChunksExact<f64>,
    compute: impl Fn(&[f64]) -> Result<T, String>,
) -> Result<Vec<T>, (usize, String)> {
    rows.enumerate()
        .map(|(place, row)| compute(row).map_err(|cause| (place, cause)))
        .collect()
}

/// For `lodestone.couple`.
#[pyfunction]
pub fn couple_rows<'py>(
    rows: PyReadonlyArray2<'py, f64>,
    model: &str,
    tolerance: f64,
) -> PyResult<Matrix<'py>> {
    let (model, [least, most]) = (model_named(model)?, TOLERANCE_RANGE);
    if !(least..=most).contains(&tolerance) {
        return Err(refused(format!(
            "tolerance must be from {least:e} to {most:e}, got {tolerance}"
        )));
    }
    let impossible = |cause| format!("the coils cannot lie like this: {cause}");
    each_batch(rows, 2 * COIL_NUMBERS, wires_may_be_near, |rows| {
        let pairs = each_row(rows.clone(), |row| {
            let [a, b] = [coil(row)?, coil(&row[COIL_NUMBERS..])?];
            let checked = if model == CoilModel::Exact {
                Ok(())
            } else {
                check_wires_clear(&a, &b)
            };
            checked.map(|()| [a, b]).map_err(impossible)
        })?;
        let couplings = model
            .couple_each(&pairs, tolerance)
            .map_err(|pair| (pair.index, impossible(pair.cause)))?;
        Ok(Vec::from_iter(couplings.iter().zip(rows).map(
            |(coupling, row)| {
                let mut own = [coupling.mutual_h.unwrap_or_default(); 7];
                (coupling.on_b * (row[CURRENT] * row[COIL_NUMBERS + CURRENT]))
                    .write_to(&mut own[..6]);
                own
            },
        )))
    })
}

/// For `lodestone.field`.
#[pyfunction]
pub fn field_rows<'py>(rows: PyReadonlyArray2<'py, f64>, model: &str) -> PyResult<Matrix<'py>> {
    let model = model_named(model)?;
    let singular = if model == CoilModel::Exact {
        "on the wire"
    } else {
        "at the dipole"
    };
    each_batch(
        rows,
        COIL_NUMBERS + 3,
        |_| false,
        |rows| {
            each_row(rows, |row| {
                let field = model.field(&coil(row)?, Vec3::from_row_slice(&row[COIL_NUMBERS..]));
                let field = field.map_err(|_| {
                    format!("the point lies {singular}, where the field has no value")
                })?;
                Ok((field * row[CURRENT]).into())
            })
        },
    )
}
