//! The loads and fields of any two magnetic parts, with their derivatives, on rows of numbers.
//! Plain circular coils have the faster functions of `coils`.

use crate::coils::{
    CURRENT, NUMBERS_PER_COIL, RowError, check_tolerance, map_batches, map_rows, read_coil,
    read_model,
};
use crate::convert::Matrix;
use crate::error::value_error;
use lodestone::Vec3;
use lodestone_input::Layer;
use lodestone_physics::Pose;
use lodestone_physics::magnetics::{Coil, CoilModel, MagneticPart, PartPair};
use lodestone_scenario::{StandalonePart, part_pose};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

/// A part's numbers are those of a coil, and then an orientation.
const NUMBERS_PER_PART: usize = NUMBERS_PER_COIL + 4;
/// The force, the torque, the inductance and the resistance.
const LOAD_NUMBERS: usize = 8;
/// Those, and then the derivatives by b's pose and by the two currents, row by row.
const JACOBIAN_NUMBERS: usize = LOAD_NUMBERS + 6 * 6 + 6 * 2;
/// The tolerance with which a rod or a conductor is solved for its field.
const FIELD_TOLERANCE: f64 = 1e-6;

/// Two parts in their own frames. One that is `None` is a circular coil, whose size is in each row.
#[pyclass(module = "lodestone")]
pub struct Parts {
    parts: [Option<StandalonePart>; 2],
    model: CoilModel,
    frequency_hz: f64,
}

fn read_pose(row: &[f64]) -> Result<Pose, RowError> {
    let orientation = row[NUMBERS_PER_COIL..].first_chunk().copied();
    let [position_m, axis] = [0, 3].map(|first| Vec3::from_row_slice(&row[first..first + 3]));
    Ok(part_pose(position_m, orientation, axis)?)
}

#[pymethods]
impl Parts {
    /// Reads the parts from their names in the call and their keys as JSON.
    #[new]
    fn new(parts: [(String, Option<String>); 2], model: &str, frequency_hz: f64) -> PyResult<Self> {
        let read = |(name, keys): (String, Option<String>)| -> PyResult<_> {
            let Some(keys) = keys else { return Ok(None) };
            let tree = serde_json::from_str(&keys).map_err(value_error)?;
            StandalonePart::read(Layer::from_value(name, tree))
                .map(Some)
                .map_err(value_error)
        };
        let [a, b] = parts.map(read);
        let parts = [a?, b?];
        StandalonePart::check_frequency(parts.iter().flatten(), frequency_hz)
            .map_err(value_error)?;
        Ok(Self {
            parts,
            model: read_model(model)?,
            frequency_hz,
        })
    }

    /// Returns the load on the second part of each row, and its derivatives if they are wanted.
    fn couple<'py>(
        &mut self,
        rows: PyReadonlyArray2<'py, f64>,
        tolerance: f64,
        wants_jacobians: bool,
    ) -> PyResult<Matrix<'py>> {
        check_tolerance(tolerance)?;
        let width = 2 * NUMBERS_PER_PART;
        self.resolve(&rows, width)?;
        let is_slow = self.is_slow();
        let results = |row: &[f64]| {
            let [a, b] = self.placed(row)?;
            let load = self.pair(&a, &b, row, tolerance)?.load(wants_jacobians)?;
            let mut results = [0.0; JACOBIAN_NUMBERS];
            load.on_b.write_to(&mut results[..6]);
            results[6] = load.inductance_h.unwrap_or_default();
            results[7] = load.resistance_ohm;
            if let Some(by_pose) = load.by_pose {
                let by_current = load.by_current.map(<[f64; 6]>::from);
                let (pose_results, current_results) = results[LOAD_NUMBERS..].split_at_mut(36);
                pose_results.copy_from_slice(by_pose.transpose().as_slice());
                for (index, result) in current_results.iter_mut().enumerate() {
                    *result = by_current[index % 2][index / 2];
                }
            }
            Ok(results)
        };
        if wants_jacobians {
            return map_batches(rows, width, |_| true, |batch| map_rows(batch, results));
        }
        let loads = |row: &[f64]| results(row).map(|all| std::array::from_fn(|index| all[index]));
        map_batches::<LOAD_NUMBERS>(rows, width, |_| is_slow, |batch| map_rows(batch, loads))
    }

    /// Returns the field of each row's second part at its point, as a phasor's real and imaginary parts.
    fn field<'py>(&mut self, rows: PyReadonlyArray2<'py, f64>) -> PyResult<Matrix<'py>> {
        let width = 2 * NUMBERS_PER_PART + 3;
        self.resolve(&rows, width)?;
        let is_slow = self.is_slow();
        let field_t = |row: &[f64]| {
            let point_m = Vec3::from_row_slice(&row[2 * NUMBERS_PER_PART..]);
            let [a, b] = self.placed(row)?;
            let pair = self.pair(&a, &b, row, FIELD_TOLERANCE)?;
            let [real, imaginary] = pair.field_of_b_t(point_m).map_err(|_| RowError::OnWire)?;
            Ok([
                real.x,
                real.y,
                real.z,
                imaginary.x,
                imaginary.y,
                imaginary.z,
            ])
        };
        map_batches(rows, width, |_| is_slow, |batch| map_rows(batch, field_t))
    }
}

impl Parts {
    /// Returns whether one row may take so long that Ctrl-C should be heard after each.
    fn is_slow(&self) -> bool {
        self.parts
            .iter()
            .flatten()
            .any(StandalonePart::is_intricate)
    }

    /// Returns the two parts where a row puts them.
    fn placed(&self, row: &[f64]) -> Result<[MagneticPart; 2], RowError> {
        let [a, b] = [0, 1].map(|index| -> Result<_, RowError> {
            let numbers = &row[index * NUMBERS_PER_PART..];
            let pose = read_pose(numbers)?;
            Ok(match &self.parts[index] {
                Some(standalone) => standalone.part.transformed(&pose),
                None => {
                    let unplaced = Coil {
                        centre_m: Vec3::zeros(),
                        axis: Vec3::x(),
                        ..read_coil(numbers)?
                    };
                    MagneticPart::Coil(unplaced.transformed(&pose))
                }
            })
        });
        Ok([a?, b?])
    }

    fn pair<'a>(
        &self,
        a: &'a MagneticPart,
        b: &'a MagneticPart,
        row: &[f64],
        tolerance: f64,
    ) -> Result<PartPair<'a>, RowError> {
        Ok(PartPair {
            a: a.source().ok_or(RowError::NoSource)?,
            b,
            currents_a: [row[CURRENT], row[NUMBERS_PER_PART + CURRENT]],
            frequency_hz: self.frequency_hz,
            model: self.model,
            tolerance,
        })
    }

    /// Resolves a conductor for the row in which the source is nearest, so that all rows agree.
    fn resolve(&mut self, rows: &PyReadonlyArray2<f64>, width: usize) -> PyResult<()> {
        if !matches!(
            &self.parts[1],
            Some(StandalonePart {
                part: MagneticPart::Conductor(_),
                ..
            })
        ) {
            return Ok(());
        }
        // A row that cannot be read is reported when it is computed.
        let source_beside_b = |row: &[f64]| {
            let b_from_world = read_pose(&row[NUMBERS_PER_PART..]).ok()?.inverse();
            Some(
                self.placed(row).ok()?[0]
                    .source()?
                    .transformed(&b_from_world),
            )
        };
        let rows = rows.as_slice().map_err(value_error)?.chunks_exact(width);
        let sources = Vec::from_iter(rows.filter_map(source_beside_b));
        if let Some(conductor) = &mut self.parts[1] {
            conductor
                .resolve(&sources, self.frequency_hz)
                .map_err(value_error)?;
        }
        Ok(())
    }
}
