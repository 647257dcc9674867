//! One quantity over distance and angle, in the plane z = 0.

use super::CoilPair;
use lodestone_input::InputError;
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::CoilModel;
use lodestone_report::{HeatMap, ReportError, number_cell, save, save_picture};
use std::io::Write;
use std::path::Path;

const MAX_CELLS: usize = 250_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Field,
    Force,
    Torque,
    /// Of power transfer, with both coils tuned and the best load.
    Efficiency {
        frequency_hz: f64,
        resistance_ohm: f64,
    },
    DipoleError,
}

pub struct FieldMap {
    pub quantity: Quantity,
    /// Its pose is ignored.
    pub pair: CoilPair,
    /// The first and the last, and how many of each.
    pub distances_m: [f64; 2],
    pub angles_deg: [f64; 2],
    pub counts: [usize; 2],
    /// Of b's place from a's axis, and of b's axis from a's. The one that is `None` is the map's angle.
    pub bearing_deg: Option<f64>,
    pub tilt_deg: Option<f64>,
}

struct Cell {
    place: [f64; 2],
    /// The first is the one that is drawn. The error is why there are none.
    values: Result<Vec<f64>, String>,
}

impl Quantity {
    /// Its columns, and the words for the first.
    fn words(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Field => (&["field_t", "bx", "by", "bz"], "field (T)"),
            Self::Force => (&["force_n", "fx", "fy", "fz"], "force (N)"),
            Self::Torque => (&["torque_n_m", "tx", "ty", "tz"], "torque (N·m)"),
            Self::Efficiency { .. } => (&["efficiency", "load_ohm", "mutual"], "efficiency"),
            Self::DipoleError => (
                &["force_error", "torque_error"],
                "dipole's error in force, as a share",
            ),
        }
    }

    fn at(self, pair: &CoilPair) -> Result<Vec<f64>, String> {
        let with_size = |vector: Vec3| {
            vec![
                vector.norm(),
                vector.x + 0.0,
                vector.y + 0.0,
                vector.z + 0.0,
            ]
        };
        let values = match self {
            Self::Field => {
                let field = pair
                    .model
                    .field(&pair.coils()?[0], pair.centre_m)
                    .map_err(|_| "this point lies on the source")?;
                with_size(field * pair.windings[0].current_a)
            }
            Self::Force => with_size(pair.couple()?.on_b.force),
            Self::Torque => with_size(pair.couple()?.on_b.torque),
            Self::Efficiency {
                frequency_hz,
                resistance_ohm,
            } => {
                let mutual_h = pair
                    .couple()?
                    .mutual_h
                    .ok_or("this model has no mutual inductance")?;
                let merit = std::f64::consts::TAU * frequency_hz * mutual_h / resistance_ohm;
                vec![
                    (merit / (1.0 + merit.hypot(1.0))).powi(2),
                    resistance_ohm * merit.hypot(1.0),
                    mutual_h,
                ]
            }
            Self::DipoleError => {
                let [exact, dipole] = [CoilModel::Exact, CoilModel::Dipole]
                    .map(|model| CoilPair { model, ..*pair }.couple().map(|own| own.on_b));
                let (exact, dipole, radius_m) = (exact?, dipole?, pair.windings[1].radius_m);
                // Where the exact load vanishes, its error is set against the size of the other.
                let size = (exact.force.norm() * radius_m).max(exact.torque.norm());
                let error = |exact: Vec3, dipole: Vec3, size: f64| {
                    (dipole - exact).norm()
                        / if exact.norm() > 1e-6 * size {
                            exact.norm()
                        } else {
                            size
                        }
                };
                vec![
                    error(exact.force, dipole.force, size / radius_m),
                    error(exact.torque, dipole.torque, size),
                ]
            }
        };
        if values.iter().all(|value| value.is_finite()) {
            Ok(values)
        } else {
            Err("it has no finite value here".into())
        }
    }
}

impl FieldMap {
    /// To each of `paths`, whose endings choose CSV, SVG or PNG; with none, as CSV to `out`.
    pub fn write(&self, paths: &[impl AsRef<Path>], out: impl Write) -> Result<(), ReportError> {
        let cells = self
            .cells()
            .map_err(|cause| InputError::new("field", cause))?;
        for path in paths.iter().map(AsRef::as_ref) {
            let refuse = |cause: &str| Err(InputError::new(path.display(), cause).into());
            match path
                .extension()
                .unwrap_or_default()
                .to_ascii_lowercase()
                .to_str()
            {
                Some("csv") => save(path, |out| self.write_table(&cells, out))?,
                Some("svg" | "png") if self.counts.contains(&1) => {
                    return refuse("a picture needs 2 cells each way");
                }
                Some("svg" | "png") => save_picture(path, || Ok(self.picture(&cells).svg()?))?,
                _ => return refuse("a map's file name must end in .csv, .svg or .png"),
            }
        }
        if paths.is_empty() {
            self.write_table(&cells, out)
        } else {
            Ok(())
        }
    }

    fn cells(&self) -> Result<Vec<Cell>, String> {
        let [distances, angles] = self.counts;
        let is_span = |[first, last]: [f64; 2], count: usize, most: f64| {
            first.abs().max(last.abs()) <= most && (first < last || count == 1)
        };
        if !(1..=MAX_CELLS).contains(&distances.saturating_mul(angles)) {
            return Err(format!(
                "--cells: give at least 1 each way, and {MAX_CELLS} in all at most"
            ));
        } else if self.distances_m[0] < 0.0 || !is_span(self.distances_m, distances, 1e6) {
            return Err("--distance: give two numbers from 0 to 1e6, the lesser first".into());
        } else if !is_span(self.angles_deg, angles, 720.0) {
            return Err("--angle: give two numbers from -720 to 720, the lesser first".into());
        }
        self.pair.coils()?;
        let between = |[first, last]: [f64; 2], step: usize, count: usize| {
            first + (last - first) * step as f64 / (count - 1).max(1) as f64
        };
        let direction =
            |degrees: f64| Vec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0);
        let cell = |index: usize| {
            let (distance_m, angle_deg) = (
                between(self.distances_m, index / angles, distances),
                between(self.angles_deg, index % angles, angles),
            );
            let centre_m = direction(self.bearing_deg.unwrap_or(angle_deg)) * distance_m;
            let pair = CoilPair {
                centre_m,
                axis: direction(self.tilt_deg.unwrap_or(angle_deg)),
                ..self.pair
            };
            Cell {
                place: [distance_m, angle_deg],
                values: self.quantity.at(&pair),
            }
        };
        let cells = Vec::from_iter((0..distances * angles).map(cell));
        match &cells[0].values {
            Err(cause) if cells.iter().all(|cell| cell.values.is_err()) => Err(cause.clone()),
            _ => Ok(cells),
        }
    }

    fn write_table(&self, cells: &[Cell], out: impl Write) -> Result<(), ReportError> {
        let (mut out, columns) = (csv::Writer::from_writer(out), self.quantity.words().0);
        out.write_record([&["distance_m", "angle_deg"], columns, &["note"]].concat())?;
        for Cell { place, values } in cells {
            let own = (0..columns.len()).map(|column| {
                values
                    .as_ref()
                    .map(|all| number_cell(all[column]))
                    .unwrap_or_default()
            });
            out.write_record(
                place
                    .map(number_cell)
                    .into_iter()
                    .chain(own)
                    .chain([values.clone().err().unwrap_or_default()]),
            )?;
        }
        Ok(out.flush()?)
    }

    fn picture(&self, cells: &[Cell]) -> HeatMap {
        let angle = match (self.bearing_deg, self.tilt_deg) {
            (Some(bearing), _) => format!("tilt of b (°), at a bearing of {bearing}°"),
            (_, Some(tilt)) if self.quantity != Quantity::Field => {
                format!("bearing from a's axis (°), with b tilted {tilt}°")
            }
            _ => "bearing from the axis (°)".into(),
        };
        HeatMap {
            labels: ["distance (m)".into(), angle, self.quantity.words().1.into()],
            ranges: [self.distances_m, self.angles_deg],
            counts: self.counts,
            values: cells
                .iter()
                .map(|cell| cell.values.as_ref().ok().map(|all| all[0]))
                .collect(),
        }
    }
}
