//! Coil physics on rows of numbers, one row for each pose. `python/lodestone/coils.py` broadcasts
//! the user's arrays into those rows.

use crate::convert::{Matrix, matrix};
use crate::error::value_error;
use crate::interrupt;
use lodestone::{UnknownName, Vec3};
use lodestone_input::KeyError;
use lodestone_model::TOLERANCE_RANGE;
use lodestone_physics::magnetics::{Coil, CoilModel, SingularPose, check_wires_clear};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use std::slice::ChunksExact;

// A coil's numbers are its centre, its axis, and then these.
pub const CURRENT: usize = 6;
const RADIUS: usize = 7;
const TURNS: usize = 8;
const WINDING_RADIUS: usize = 9;
pub const NUMBERS_PER_COIL: usize = 10;
/// The most rows that are computed between two chances for Ctrl-C.
const ROWS_PER_BATCH: usize = 1024;

/// The reason why one row has no result.
#[derive(Debug, thiserror::Error)]
pub enum RowError {
    #[error("a zero axis has no direction")]
    ZeroAxis,
    #[error("radius_m and turns must be positive, got {radius_m} and {turns}")]
    NotPositive { radius_m: f64, turns: f64 },
    #[error("winding_radius_m must be from 0 to half the radius, got {0}")]
    WindingRadius(f64),
    #[error("the coils cannot lie like this: {0}")]
    CoilsIntersect(#[from] SingularPose),
    #[error("the point lies on the wire, where the field has no value")]
    OnWire,
    #[error("the point lies at the dipole, where the field has no value")]
    AtDipole,
    #[error("these numbers are too large or too small to compute with")]
    Overflow,
    #[error("the source must be a coil or a magnet")]
    NoSource,
    #[error(transparent)]
    Pose(#[from] KeyError),
}

/// The first row of a batch that has no result.
pub struct FailedRow {
    index: usize,
    cause: RowError,
}

pub fn read_coil(row: &[f64]) -> Result<Coil, RowError> {
    let axis = Vec3::from_row_slice(&row[3..6]).try_normalize(1e-12);
    let axis = axis.ok_or(RowError::ZeroAxis)?;
    let radius_m = row[RADIUS];
    let turns = row[TURNS];
    let winding_radius_m = row[WINDING_RADIUS];
    if radius_m <= 0.0 || turns <= 0.0 {
        return Err(RowError::NotPositive { radius_m, turns });
    }
    if !(0.0..=0.5 * radius_m).contains(&winding_radius_m) {
        return Err(RowError::WindingRadius(winding_radius_m));
    }
    let centre_m = Vec3::from_row_slice(&row[..3]);
    Ok(Coil {
        centre_m,
        axis,
        radius_m,
        turns,
        winding_radius_m,
        shape: None,
    })
}

fn wires_may_be_near(row: &[f64]) -> bool {
    let (a, b) = row.split_at(NUMBERS_PER_COIL);
    let distance_m = (Vec3::from_row_slice(&a[..3]) - Vec3::from_row_slice(&b[..3])).norm();
    distance_m < 1.05 * (a[RADIUS] + a[WINDING_RADIUS] + b[RADIUS] + b[WINDING_RADIUS])
}

pub fn read_model(name: &str) -> PyResult<CoilModel> {
    match name {
        "exact" => Ok(CoilModel::Exact),
        "dipole" => Ok(CoilModel::Dipole),
        _ => Err(value_error(UnknownName::new(
            "model",
            name,
            ["exact", "dipole"],
        ))),
    }
}

pub fn check_tolerance(tolerance: f64) -> PyResult<()> {
    let [min, max] = TOLERANCE_RANGE;
    if !(min..=max).contains(&tolerance) {
        let cause = format!("tolerance must be from {min:e} to {max:e}, got {tolerance}");
        return Err(value_error(cause));
    }
    Ok(())
}

/// Gives `compute` the rows in batches, and returns its `N` results for each row. A row that
/// `may_be_slow` ends its batch, so that Ctrl-C is heard.
pub fn map_batches<'py, const N: usize>(
    rows: PyReadonlyArray2<'py, f64>,
    width: usize,
    may_be_slow: impl Fn(&[f64]) -> bool + Sync,
    compute: impl Fn(ChunksExact<f64>) -> Result<Vec<[f64; N]>, FailedRow> + Sync,
) -> PyResult<Matrix<'py>> {
    let numbers = rows.as_slice().map_err(value_error)?;
    let mut results = Vec::new();
    interrupt::repeat(rows.py(), || {
        let done = results.len() / N;
        let Some(mut batch) = numbers[done * width..]
            .chunks(ROWS_PER_BATCH * width)
            .next()
        else {
            return Ok(false);
        };
        if let Some(slow_row) = batch.chunks(width).position(&may_be_slow) {
            batch = &batch[..(slow_row + 1) * width];
        }
        let error = |index: usize, cause| value_error(format!("pose {}: {cause}", done + index));
        let computed = compute(batch.chunks_exact(width));
        let computed = computed.map_err(|row| error(row.index, row.cause))?;
        for (index, result) in computed.iter().enumerate() {
            if !result.iter().all(|number| number.is_finite()) {
                return Err(error(index, RowError::Overflow));
            }
        }
        results.extend(computed.as_flattened());
        Ok(true)
    })?;
    matrix(rows.py(), results, [numbers.len() / width, N])
}

pub fn map_rows<T>(
    rows: ChunksExact<f64>,
    compute: impl Fn(&[f64]) -> Result<T, RowError>,
) -> Result<Vec<T>, FailedRow> {
    rows.enumerate()
        .map(|(index, row)| compute(row).map_err(|cause| FailedRow { index, cause }))
        .collect()
}

/// Returns the force and the torque on the second coil of each row, and the mutual inductance. It
/// is the compiled part of `lodestone.couple`.
#[pyfunction]
pub fn couple_rows<'py>(
    rows: PyReadonlyArray2<'py, f64>,
    model: &str,
    tolerance: f64,
) -> PyResult<Matrix<'py>> {
    let model = read_model(model)?;
    check_tolerance(tolerance)?;
    map_batches(rows, 2 * NUMBERS_PER_COIL, wires_may_be_near, |batch| {
        let pairs = map_rows(batch.clone(), |row| {
            let a = read_coil(row)?;
            let b = read_coil(&row[NUMBERS_PER_COIL..])?;
            // The exact model makes this check itself.
            if model != CoilModel::Exact {
                check_wires_clear(&a, &b)?;
            }
            Ok([a, b])
        })?;
        let couplings = model.couple_batch(&pairs, tolerance);
        let couplings = couplings.map_err(|pair| FailedRow {
            index: pair.index,
            cause: pair.cause.into(),
        })?;
        let results = couplings.iter().zip(batch).map(|(coupling, row)| {
            let wrench = coupling.on_b * (row[CURRENT] * row[NUMBERS_PER_COIL + CURRENT]);
            let mut result = [0.0; 7];
            wrench.write_to(&mut result[..6]);
            result[6] = coupling.mutual_h.unwrap_or_default();
            result
        });
        Ok(results.collect())
    })
}

/// Returns the flux density of each row's coil at its point. It is the compiled part of
/// `lodestone.field`.
#[pyfunction]
pub fn field_rows<'py>(rows: PyReadonlyArray2<'py, f64>, model: &str) -> PyResult<Matrix<'py>> {
    let model = read_model(model)?;
    let field_t = |row: &[f64]| {
        let point = Vec3::from_row_slice(&row[NUMBERS_PER_COIL..]);
        match model.field(&read_coil(row)?, point) {
            Ok(per_ampere) => Ok((per_ampere * row[CURRENT]).into()),
            Err(_) if model == CoilModel::Exact => Err(RowError::OnWire),
            Err(_) => Err(RowError::AtDipole),
        }
    };
    let width = NUMBERS_PER_COIL + 3;
    map_batches::<3>(rows, width, |_| false, |batch| map_rows(batch, field_t))
}
