//! Computes the force, the torque and the mutual inductance between two coils: a at the origin
//! with its axis along x, and b anywhere.

use lodestone_input::InputError;
use lodestone_physics::magnetics::{
    Coil, CoilCoupling, CoilModel, SingularPose, check_wires_clear,
};
use lodestone_physics::{Mat3, Vec3};
use lodestone_report::{ReportError, number_cell};
use std::io::Write;

/// The columns that describe a pair of coils: each one's winding, then b's centre and axis.
pub const INPUTS: [&str; 12] = [
    "radius_a",
    "turns_a",
    "current_a",
    "radius_b",
    "turns_b",
    "current_b",
    "x",
    "y",
    "z",
    "nx",
    "ny",
    "nz",
];
/// The columns of the radii of the windings' cross-sections, which a table may leave out.
pub const WINDINGS: [&str; 2] = ["winding_a", "winding_b"];
/// The columns of the results: the force and the torque on b, and the mutual inductance.
pub const OUTPUTS: [&str; 7] = ["fx", "fy", "fz", "tx", "ty", "tz", "mutual"];

/// The size of a circular coil, and the current that it carries.
#[derive(Clone, Copy)]
pub struct CoilWinding {
    /// The radius of the coil.
    pub radius_m: f64,
    /// The number of turns of wire.
    pub turns: f64,
    /// The current in the wire.
    pub current_a: f64,
    /// The radius of the winding's cross-section. Zero makes it a filament.
    pub winding_radius_m: f64,
}

/// Two coils: a at the origin with its axis along x, and b anywhere.
#[derive(Clone, Copy)]
pub struct CoilPair {
    /// The windings of a and of b.
    pub windings: [CoilWinding; 2],
    /// The centre of coil b.
    pub centre_m: Vec3,
    /// The direction of coil b's axis, of any length but zero.
    pub axis: Vec3,
    /// The magnetic model that computes the coupling.
    pub model: CoilModel,
    /// The tolerance that is passed to the magnetic model.
    pub tolerance: f64,
}

/// The reason why a pair of coils gives no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CoilPairError {
    #[error("{key}_{coil}: must be positive, got {value:?}")]
    NotPositive {
        key: &'static str,
        coil: char,
        value: f64,
    },
    #[error("winding_{coil}: must be from 0 to half the radius, got {radius_m:?}")]
    WindingRadius { coil: char, radius_m: f64 },
    #[error("nx, ny, nz: a zero axis has no direction")]
    ZeroAxis,
    #[error("the coils cannot lie like this: {0}")]
    Singular(#[from] SingularPose),
    #[error("these numbers are too large or too small to compute with")]
    Overflow,
    #[error("no currents in b give that force here; turn a's axis toward b, or give it a current")]
    UnreachableForce,
    #[error("this point lies on the source")]
    OnSource,
    #[error("this model has no mutual inductance")]
    NoMutualInductance,
    #[error("it has no finite value here")]
    NotFinite,
}

impl CoilWinding {
    /// Checks the winding, and places it. `coil` is the letter by which an error names it.
    fn place(&self, coil: char, centre_m: Vec3, axis: Vec3) -> Result<Coil, CoilPairError> {
        for (key, value) in [("radius", self.radius_m), ("turns", self.turns)] {
            if value <= 0.0 {
                return Err(CoilPairError::NotPositive { key, coil, value });
            }
        }
        if !(0.0..=0.5 * self.radius_m).contains(&self.winding_radius_m) {
            let radius_m = self.winding_radius_m;
            return Err(CoilPairError::WindingRadius { coil, radius_m });
        }
        Ok(Coil {
            centre_m,
            axis,
            radius_m: self.radius_m,
            turns: self.turns,
            winding_radius_m: self.winding_radius_m,
        })
    }
}

/// Returns results as the cells of a table, unless one of them is not finite.
fn result_cells<'a>(values: impl Iterator<Item = &'a f64>) -> Result<Vec<String>, CoilPairError> {
    let mut cells = Vec::new();
    for value in values {
        if !value.is_finite() {
            return Err(CoilPairError::Overflow);
        }
        // Adding zero turns −0 into 0.
        cells.push(number_cell(value + 0.0));
    }
    Ok(cells)
}

fn write_one_row(headings: &[&str], cells: &[String], out: impl Write) -> Result<(), ReportError> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(headings)?;
    out.write_record(cells)?;
    Ok(out.flush()?)
}

impl CoilPair {
    /// Checks the pair, and returns coils a and b in their places.
    pub(crate) fn coils(&self) -> Result<[Coil; 2], CoilPairError> {
        let a = self.windings[0].place('a', Vec3::zeros(), Vec3::x())?;
        let mut b = self.windings[1].place('b', self.centre_m, self.axis)?;
        b.axis = b.axis.try_normalize(1e-12).ok_or(CoilPairError::ZeroAxis)?;
        Ok([a, b])
    }

    /// Returns the wrench on b at the currents that the coils carry, and their mutual inductance.
    pub(crate) fn coupling(&self) -> Result<CoilCoupling, CoilPairError> {
        let [a, b] = self.coils()?;
        check_wires_clear(&a, &b)?;
        let per_ampere = self.model.couple(&a, &b, self.tolerance)?;
        Ok(CoilCoupling {
            on_b: per_ampere.on_b * (self.windings[0].current_a * self.windings[1].current_a),
            ..per_ampere
        })
    }

    /// Returns the cells of the columns [`OUTPUTS`].
    pub(crate) fn output_cells(&self) -> Result<Vec<String>, CoilPairError> {
        let CoilCoupling { on_b, mutual_h } = self.coupling()?;
        let values = on_b.force.iter().chain(&on_b.torque);
        let mut cells = result_cells(values.chain(mutual_h.as_slice()))?;
        // A model with no mutual inductance leaves the last cell empty.
        cells.resize(OUTPUTS.len(), String::new());
        Ok(cells)
    }

    /// Writes the pair and its force, torque and mutual inductance as a CSV table of one row.
    pub fn write(&self, out: impl Write) -> Result<(), ReportError> {
        let outputs = self.output_cells();
        let outputs = outputs.map_err(|cause| InputError::new("coils", cause))?;
        let mut headings = INPUTS.to_vec();
        let mut inputs = Vec::new();
        for winding in self.windings {
            inputs.extend([winding.radius_m, winding.turns, winding.current_a]);
        }
        inputs.extend(self.centre_m.iter().chain(&self.axis));
        let winding_radii_m = self.windings.map(|winding| winding.winding_radius_m);
        if winding_radii_m != [0.0; 2] {
            headings.extend(WINDINGS);
            inputs.extend(winding_radii_m);
        }
        headings.extend(OUTPUTS);
        let cells: Vec<String> = inputs.into_iter().map(number_cell).chain(outputs).collect();
        write_one_row(&headings, &cells, out)
    }

    /// Writes the currents with which three coils like b, along x, y and z, feel `force_n`
    /// together, and then the torque on them and the torque on a, as a CSV table of one row.
    pub fn write_inversion(&self, force_n: Vec3, out: impl Write) -> Result<(), ReportError> {
        let currents = ["current_x", "current_y", "current_z"];
        let headings = [currents, ["tx", "ty", "tz"], ["tx_a", "ty_a", "tz_a"]];
        let cells = self.inversion_cells(force_n);
        let cells = cells.map_err(|cause| InputError::new("--force", cause))?;
        write_one_row(headings.as_flattened(), &cells, out)
    }

    /// Solves for the three currents by least squares, with a singular value decomposition.
    fn inversion_cells(&self, force_n: Vec3) -> Result<Vec<String>, CoilPairError> {
        let wrench_per_ampere = |axis| {
            let mut pair = Self { axis, ..*self };
            pair.windings[1].current_a = 1.0;
            pair.coupling().map(|coupling| coupling.on_b)
        };
        let x = wrench_per_ampere(Vec3::x())?;
        let y = wrench_per_ampere(Vec3::y())?;
        let z = wrench_per_ampere(Vec3::z())?;
        let forces = Mat3::from_columns(&[x.force, y.force, z.force]);
        let currents = forces.svd(true, true).solve(&force_n, 1e-7 * forces.norm());
        let currents = currents.map_err(|_| CoilPairError::Overflow)?;
        if (forces * currents - force_n).norm() > 1e-6 * force_n.norm() {
            return Err(CoilPairError::UnreachableForce);
        }
        let torque_on_b = x.torque * currents.x + y.torque * currents.y + z.torque * currents.z;
        let torque_on_a = -torque_on_b - self.centre_m.cross(&force_n);
        result_cells([currents, torque_on_b, torque_on_a].iter().flatten())
    }
}
