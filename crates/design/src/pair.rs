//! Two coils: a at the origin with its axis along x, and b anywhere.

use lodestone_input::InputError;
use lodestone_physics::magnetics::{Coil, CoilModel, Coupling, check_wires_clear};
use lodestone_physics::{Mat3, Vec3};
use lodestone_report::{ReportError, number_cell};
use std::io::Write;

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
/// These may be left out.
pub const WINDINGS: [&str; 2] = ["winding_a", "winding_b"];
pub const OUTPUTS: [&str; 7] = ["fx", "fy", "fz", "tx", "ty", "tz", "mutual"];

#[derive(Clone, Copy)]
pub struct Winding {
    pub radius_m: f64,
    pub turns: f64,
    pub current_a: f64,
    pub winding_radius_m: f64,
}

#[derive(Clone, Copy)]
pub struct CoilPair {
    pub windings: [Winding; 2],
    /// Of b.
    pub centre_m: Vec3,
    pub axis: Vec3,
    pub model: CoilModel,
    pub tolerance: f64,
}

impl Winding {
    fn coil(&self, name: char, centre_m: Vec3, axis: Vec3) -> Result<Coil, String> {
        let Self {
            radius_m,
            turns,
            winding_radius_m,
            ..
        } = *self;
        match [("radius", radius_m), ("turns", turns)]
            .into_iter()
            .find(|own| own.1 <= 0.0)
        {
            Some((what, value)) => Err(format!("{what}_{name}: must be positive, got {value:?}")),
            None if (0.0..=0.5 * radius_m).contains(&winding_radius_m) => Ok(Coil {
                centre_m,
                axis,
                radius_m,
                turns,
                winding_radius_m,
            }),
            None => Err(format!(
                "winding_{name}: must be from 0 to half the radius, got {winding_radius_m:?}"
            )),
        }
    }
}

fn finite<const N: usize>(values: [Option<f64>; N]) -> Result<[Option<f64>; N], String> {
    // Adding zero turns −0 into 0.
    let own = values
        .iter()
        .flatten()
        .all(|value| value.is_finite())
        .then(|| values.map(|value| Some(value? + 0.0)));
    own.ok_or_else(|| "these numbers are too large or too small to compute with".into())
}

fn write_row(
    names: &[&str],
    values: impl Iterator<Item = Option<f64>>,
    out: impl Write,
) -> Result<(), ReportError> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(names)?;
    out.write_record(values.map(|value| value.map(number_cell).unwrap_or_default()))?;
    Ok(out.flush()?)
}

impl CoilPair {
    pub(super) fn coils(&self) -> Result<[Coil; 2], String> {
        let a = self.windings[0].coil('a', Vec3::zeros(), Vec3::x())?;
        let b = self.windings[1].coil('b', self.centre_m, self.axis)?;
        Ok([
            a,
            Coil {
                axis: self
                    .axis
                    .try_normalize(1e-12)
                    .ok_or("nx, ny, nz: a zero axis has no direction")?,
                ..b
            },
        ])
    }

    /// At the currents that they carry. The mutual inductance does not depend on those.
    pub(super) fn couple(&self) -> Result<Coupling, String> {
        let [a, b] = self.coils()?;
        let coupling =
            check_wires_clear(&a, &b).and_then(|()| self.model.couple(&a, &b, self.tolerance));
        let coupling =
            coupling.map_err(|cause| format!("the coils cannot lie like this: {cause}"))?;
        Ok(Coupling {
            on_b: coupling.on_b * (self.windings[0].current_a * self.windings[1].current_a),
            ..coupling
        })
    }

    /// In the order of [`OUTPUTS`].
    pub(super) fn results(&self) -> Result<[Option<f64>; 7], String> {
        let Coupling { on_b, mutual_h } = self.couple()?;
        finite(std::array::from_fn(|index| {
            if index < 6 {
                Some([on_b.force, on_b.torque][index / 3][index % 3])
            } else {
                mutual_h
            }
        }))
    }

    /// As a table of one row.
    pub fn write(&self, out: impl Write) -> Result<(), ReportError> {
        let results = self
            .results()
            .map_err(|cause| InputError::new("coils", cause))?;
        let windings = self
            .windings
            .iter()
            .flat_map(|own| [own.radius_m, own.turns, own.current_a]);
        let given = windings
            .chain(self.centre_m.iter().chain(&self.axis).copied())
            .map(Some);
        let thicknesses = self.windings.map(|own| Some(own.winding_radius_m));
        let shown = if thicknesses == [Some(0.0); 2] { 0 } else { 2 };
        write_row(
            &[&INPUTS[..], &WINDINGS[..shown], &OUTPUTS].concat(),
            given
                .chain(thicknesses.into_iter().take(shown))
                .chain(results),
            out,
        )
    }

    /// The currents with which three coils like b, along x, y and z, feel this force; and the torque on them and on a.
    pub fn write_inversion(&self, force_n: Vec3, out: impl Write) -> Result<(), ReportError> {
        let solve = || {
            let windings = [
                self.windings[0],
                Winding {
                    current_a: 1.0,
                    ..self.windings[1]
                },
            ];
            let [x, y, z] = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| {
                Self {
                    windings,
                    axis,
                    ..*self
                }
                .couple()
                .map(|own| own.on_b)
            });
            let (x, y, z) = (x?, y?, z?);
            let forces = Mat3::from_columns(&[x.force, y.force, z.force]);
            let currents = forces
                .svd(true, true)
                .solve(&force_n, 1e-7 * forces.norm())?;
            if (forces * currents - force_n).norm() > 1e-6 * force_n.norm() {
                return Err(
                    "no currents in b give that force here; turn a's axis toward b, or give it a current".to_owned()
                );
            }
            let on_b = x.torque * currents.x + y.torque * currents.y + z.torque * currents.z;
            let all = [currents, on_b, -on_b - self.centre_m.cross(&force_n)];
            finite::<9>(std::array::from_fn(|index| Some(all[index / 3][index % 3])))
        };
        let results = solve().map_err(|cause| InputError::new("--force", cause))?;
        write_row(
            &[
                "current_x",
                "current_y",
                "current_z",
                "tx",
                "ty",
                "tz",
                "tx_a",
                "ty_a",
                "tz_a",
            ],
            results.into_iter(),
            out,
        )
    }
}
