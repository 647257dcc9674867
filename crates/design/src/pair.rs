//! Computes the force, the torque and the mutual inductance between two coils or other magnetic
//! parts: a at the origin with its axis along x, and b anywhere.

use lodestone_input::InputError;
use lodestone_physics::magnetics::{
    Coil, CoilModel, MagneticPart, PairLoad, PartPair, SingularPose, check_wires_clear,
};
use lodestone_physics::{Mat3, Vec3};
use lodestone_report::{ReportError, number_cell};
use lodestone_scenario::{StandalonePart, part_pose};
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
/// The further column of the resistance that a conductor adds to coil a.
pub const RESISTANCE: &str = "resistance";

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
pub struct CoilPair<'a> {
    /// The windings of a and of b.
    pub windings: [CoilWinding; 2],
    /// The parts that stand in place of those circles. Of its winding, only a coil's current counts.
    pub parts: [Option<&'a StandalonePart>; 2],
    /// The frequency of the currents, which matters to a rod or a conductor.
    pub frequency_hz: f64,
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
    #[error("a must be a coil or a magnet; give a rod or a conductor as b")]
    NoSource,
    #[error("b: {0}")]
    Unresolved(String),
    #[error("an efficiency, or the currents for a force, needs b to be a coil")]
    NeedsCoil,
}

impl CoilWinding {
    /// Checks the winding, and returns it at the origin. `coil` is the letter by which an error names it.
    fn circle(&self, coil: char) -> Result<Coil, CoilPairError> {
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
            winding_radius_m: self.winding_radius_m,
            ..Coil::circle(self.radius_m, self.turns)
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

impl CoilPair<'_> {
    /// Checks the pair, and returns a and b in their places.
    pub(crate) fn placed(&self) -> Result<(Coil, MagneticPart), CoilPairError> {
        let a = match self.parts[0] {
            Some(standalone) => standalone
                .part
                .source()
                .ok_or(CoilPairError::NoSource)?
                .clone(),
            None => self.windings[0].circle('a')?,
        };
        let axis = self
            .axis
            .try_normalize(1e-12)
            .ok_or(CoilPairError::ZeroAxis)?;
        let Some(standalone) = self.parts[1] else {
            let b = Coil {
                centre_m: self.centre_m,
                axis,
                ..self.windings[1].circle('b')?
            };
            return Ok((a, MagneticPart::Coil(b)));
        };
        let pose = part_pose(self.centre_m, None, axis).map_err(|_| CoilPairError::Overflow)?;
        let mut b = standalone.clone();
        b.resolve(&[a.transformed(&pose.inverse())], self.frequency_hz)
            .map_err(|fault| CoilPairError::Unresolved(fault.to_string()))?;
        Ok((a, b.part.transformed(&pose)))
    }

    /// Returns whether a, for 0, or b is a coil.
    pub(crate) fn is_coil(&self, index: usize) -> bool {
        self.parts[index].is_none_or(|standalone| matches!(standalone.part, MagneticPart::Coil(_)))
    }

    /// Returns the currents in a and in b. A magnet counts as a coil at one ampere.
    pub(crate) fn currents_a(&self) -> [f64; 2] {
        [0, 1].map(|index| {
            if self.is_coil(index) {
                self.windings[index].current_a
            } else {
                1.0
            }
        })
    }

    /// Returns whether a column of [`INPUTS`] or [`WINDINGS`] has a meaning for these parts.
    pub(crate) fn reads(&self, column: &str) -> bool {
        match column.split_once('_') {
            Some(("current", letter)) => self.is_coil(usize::from(letter == "b")),
            Some((_, letter)) => self.parts[usize::from(letter == "b")].is_none(),
            None => true,
        }
    }

    /// Returns the headings of the results.
    pub(crate) fn outputs(&self) -> Vec<&'static str> {
        let is_conductor =
            self.parts[1].is_some_and(|b| matches!(b.part, MagneticPart::Conductor(_)));
        OUTPUTS
            .into_iter()
            .chain(is_conductor.then_some(RESISTANCE))
            .collect()
    }

    /// Returns the wrench on b at the currents that the coils carry, and their mutual inductance.
    pub(crate) fn coupling(&self) -> Result<PairLoad, CoilPairError> {
        let (a, b) = self.placed()?;
        if let Some(b) = b.source() {
            check_wires_clear(&a, b)?;
        }
        let pair = PartPair {
            a: &a,
            b: &b,
            currents_a: self.currents_a(),
            frequency_hz: self.frequency_hz,
            model: self.model,
            tolerance: self.tolerance,
        };
        Ok(pair.load(false)?)
    }

    /// Returns the cells of the columns [`Self::outputs`].
    pub(crate) fn output_cells(&self) -> Result<Vec<String>, CoilPairError> {
        let PairLoad {
            on_b,
            inductance_h,
            resistance_ohm,
            ..
        } = self.coupling()?;
        let values = on_b.force.iter().chain(&on_b.torque);
        let mut cells = result_cells(values.chain(inductance_h.as_slice()))?;
        // A model with no mutual inductance leaves its cell empty.
        cells.resize(OUTPUTS.len(), String::new());
        cells.push(number_cell(resistance_ohm));
        cells.truncate(self.outputs().len());
        Ok(cells)
    }

    /// Writes the pair and its force, torque and mutual inductance as a CSV table of one row.
    pub fn write(&self, out: impl Write) -> Result<(), ReportError> {
        let outputs = self.output_cells();
        let outputs = outputs.map_err(|cause| InputError::new("coils", cause))?;
        let mut values = Vec::new();
        for winding in self.windings {
            values.extend([winding.radius_m, winding.turns, winding.current_a]);
        }
        values.extend(self.centre_m.iter().chain(&self.axis));
        let winding_radii_m = self.windings.map(|winding| winding.winding_radius_m);
        if winding_radii_m != [0.0; 2] {
            values.extend(winding_radii_m);
        }
        let inputs = INPUTS
            .into_iter()
            .chain(WINDINGS)
            .zip(values.into_iter().map(number_cell));
        let inputs = inputs.filter(|(column, _)| self.reads(column));
        let (headings, cells): (Vec<_>, Vec<_>) = inputs
            .chain(self.outputs().into_iter().zip(outputs))
            .unzip();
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
        if !self.is_coil(1) {
            return Err(CoilPairError::NeedsCoil);
        }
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
