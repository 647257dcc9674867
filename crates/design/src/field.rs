//! Maps one quantity of a pair of coils over distance and angle, in the plane z = 0.

use crate::pair::{CoilPair, CoilPairError};
use lodestone_input::InputError;
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::CoilModel;
use lodestone_report::{
    HeatMap, ReportError, lowercase_extension, number_cell, save, save_picture,
};
use std::io::Write;
use std::path::Path;

const MAX_CELLS: usize = 250_000;

/// The quantity that a [`FieldMap`] shows.
#[derive(Clone, Copy, PartialEq)]
pub enum MappedQuantity {
    /// The magnetic field of coil a at the centre of coil b.
    Field,
    /// The force on coil b.
    Force,
    /// The torque on coil b.
    Torque,
    /// The efficiency of power transfer, with both coils tuned and the best load.
    Efficiency {
        /// The frequency to which both coils are tuned.
        frequency_hz: f64,
        /// The resistance of each coil.
        resistance_ohm: f64,
    },
    /// The error of the dipole model in force and in torque, as a share of the exact value.
    DipoleError,
}

/// A request to map a quantity over the distance and an angle of coil b.
pub struct FieldMap<'a> {
    /// The quantity to map.
    pub quantity: MappedQuantity,
    /// The two coils. The map sets the centre and the axis of b for each cell.
    pub pair: CoilPair<'a>,
    /// The first and the last distance between the coils' centres.
    pub distances_m: [f64; 2],
    /// The first and the last angle.
    pub angles_deg: [f64; 2],
    /// The number of distances and the number of angles.
    pub counts: [usize; 2],
    /// The angle from a's axis to b's centre. `None` makes it the map's angle.
    pub bearing_deg: Option<f64>,
    /// The angle from a's axis to b's axis. `None` makes it the map's angle.
    pub tilt_deg: Option<f64>,
}

struct MapCell {
    distance_m: f64,
    angle_deg: f64,
    /// The values of the quantity's columns, the first of which is drawn, or why there are none.
    values: Result<Vec<f64>, CoilPairError>,
}

/// The reason why a map cannot be computed at all.
#[derive(Debug, thiserror::Error)]
enum FieldMapError {
    #[error("--cells: give at least 1 each way, and {MAX_CELLS} in all at most")]
    Cells,
    #[error("--distance: give two numbers from 0 to 1e6, the lesser first")]
    Distances,
    #[error("--angle: give two numbers from -720 to 720, the lesser first")]
    Angles,
    #[error(transparent)]
    Coils(#[from] CoilPairError),
}

impl MappedQuantity {
    /// Returns the headings of the quantity's columns, and the label of the first in a picture.
    fn labels(self) -> (&'static [&'static str], &'static str) {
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

    /// Returns the values of the quantity's columns for a pair of coils.
    fn evaluate(self, pair: &CoilPair) -> Result<Vec<f64>, CoilPairError> {
        // Adding zero turns −0 into 0.
        let with_norm = |v: Vec3| vec![v.norm(), v.x + 0.0, v.y + 0.0, v.z + 0.0];
        let values = match self {
            Self::Field => {
                let (source, _) = pair.placed()?;
                let per_ampere = pair.model.field(&source, pair.centre_m);
                let per_ampere = per_ampere.map_err(|_| CoilPairError::OnSource)?;
                with_norm(per_ampere * pair.currents_a()[0])
            }
            Self::Force => with_norm(pair.coupling()?.on_b.force),
            Self::Torque => with_norm(pair.coupling()?.on_b.torque),
            Self::Efficiency {
                frequency_hz,
                resistance_ohm,
            } => {
                if !pair.is_coil(1) {
                    return Err(CoilPairError::NeedsCoil);
                }
                let mutual_h = pair.coupling()?.inductance_h;
                let mutual_h = mutual_h.ok_or(CoilPairError::NoMutualInductance)?;
                // With the figure of merit U = ωM/R, the best load is R √(1 + U²), and the
                // efficiency with it is (U / (1 + √(1 + U²)))².
                let merit = std::f64::consts::TAU * frequency_hz * mutual_h / resistance_ohm;
                let efficiency = (merit / (1.0 + merit.hypot(1.0))).powi(2);
                vec![efficiency, resistance_ohm * merit.hypot(1.0), mutual_h]
            }
            Self::DipoleError => dipole_errors(pair)?,
        };
        if values.iter().any(|value| !value.is_finite()) {
            return Err(CoilPairError::NotFinite);
        }
        Ok(values)
    }
}

/// Returns the relative errors of the dipole model in the force and in the torque on coil b.
fn dipole_errors(pair: &CoilPair) -> Result<Vec<f64>, CoilPairError> {
    let coupling = |model| CoilPair { model, ..*pair }.coupling();
    let exact = coupling(CoilModel::Exact)?.on_b;
    let dipole = coupling(CoilModel::Dipole)?.on_b;
    // Where the exact force or torque vanishes, its error is set against the size of the other.
    let radius_m = pair
        .placed()?
        .1
        .source()
        .ok_or(CoilPairError::NeedsCoil)?
        .radius_m;
    let torque_scale = (exact.force.norm() * radius_m).max(exact.torque.norm());
    let relative_error = |exact: Vec3, dipole: Vec3, scale: f64| {
        let size = exact.norm();
        (dipole - exact).norm() / if size > 1e-6 * scale { size } else { scale }
    };
    Ok(vec![
        relative_error(exact.force, dipole.force, torque_scale / radius_m),
        relative_error(exact.torque, dipole.torque, torque_scale),
    ])
}

impl FieldMap<'_> {
    /// Computes the map, and saves it to each of `paths`, whose endings choose CSV, SVG or PNG.
    /// With no paths, it writes CSV to `out`.
    pub fn write(&self, paths: &[impl AsRef<Path>], out: impl Write) -> Result<(), ReportError> {
        let cells = self
            .cells()
            .map_err(|cause| InputError::new("field", cause))?;
        if paths.is_empty() {
            return self.write_table(&cells, out);
        }
        for path in paths.iter().map(AsRef::as_ref) {
            let refuse = |cause: &str| Err(InputError::new(path.display(), cause).into());
            match lowercase_extension(path).as_str() {
                "csv" => save(path, |out| self.write_table(&cells, out))?,
                "svg" | "png" if self.counts.contains(&1) => {
                    return refuse("a picture needs 2 cells each way");
                }
                "svg" | "png" => save_picture(path, || Ok(self.picture(&cells).svg()?))?,
                _ => return refuse("a map's file name must end in .csv, .svg or .png"),
            }
        }
        Ok(())
    }

    /// Computes every cell, distance by distance. It fails if no cell has a value.
    fn cells(&self) -> Result<Vec<MapCell>, FieldMapError> {
        let [distance_count, angle_count] = self.counts;
        let is_range = |[first, last]: [f64; 2], count: usize, limit: f64| {
            first.abs().max(last.abs()) <= limit && (first < last || count == 1)
        };
        if !(1..=MAX_CELLS).contains(&distance_count.saturating_mul(angle_count)) {
            return Err(FieldMapError::Cells);
        } else if self.distances_m[0] < 0.0 || !is_range(self.distances_m, distance_count, 1e6) {
            return Err(FieldMapError::Distances);
        } else if !is_range(self.angles_deg, angle_count, 720.0) {
            return Err(FieldMapError::Angles);
        }
        self.pair.placed()?;
        let direction =
            |degrees: f64| Vec3::new(degrees.to_radians().cos(), degrees.to_radians().sin(), 0.0);
        let mut cells = Vec::new();
        for distance_m in linspace(self.distances_m, distance_count) {
            for angle_deg in linspace(self.angles_deg, angle_count) {
                let mut pair = self.pair;
                pair.centre_m = direction(self.bearing_deg.unwrap_or(angle_deg)) * distance_m;
                pair.axis = direction(self.tilt_deg.unwrap_or(angle_deg));
                cells.push(MapCell {
                    distance_m,
                    angle_deg,
                    values: self.quantity.evaluate(&pair),
                });
            }
        }
        if cells.iter().all(|cell| cell.values.is_err())
            && let Err(cause) = cells.remove(0).values
        {
            return Err(cause.into());
        }
        Ok(cells)
    }

    fn write_table(&self, cells: &[MapCell], out: impl Write) -> Result<(), ReportError> {
        let (columns, _) = self.quantity.labels();
        let mut out = csv::Writer::from_writer(out);
        out.write_record([&["distance_m", "angle_deg"], columns, &["note"]].concat())?;
        for cell in cells {
            let mut row = vec![number_cell(cell.distance_m), number_cell(cell.angle_deg)];
            row.resize(columns.len() + 3, String::new());
            match &cell.values {
                Ok(values) => {
                    for (text, &value) in row[2..].iter_mut().zip(values) {
                        *text = number_cell(value);
                    }
                }
                Err(cause) => row[columns.len() + 2] = cause.to_string(),
            }
            out.write_record(row)?;
        }
        Ok(out.flush()?)
    }

    fn picture(&self, cells: &[MapCell]) -> HeatMap {
        let angle = match (self.bearing_deg, self.tilt_deg) {
            (Some(bearing), _) => format!("tilt of b (°), at a bearing of {bearing}°"),
            (_, Some(tilt)) if self.quantity != MappedQuantity::Field => {
                format!("bearing from a's axis (°), with b tilted {tilt}°")
            }
            _ => "bearing from the axis (°)".into(),
        };
        let (_, label) = self.quantity.labels();
        let values = cells.iter().map(|cell| Some(cell.values.as_ref().ok()?[0]));
        HeatMap {
            labels: ["distance (m)".into(), angle, label.into()],
            ranges: [self.distances_m, self.angles_deg],
            counts: self.counts,
            values: values.collect(),
        }
    }
}

/// Returns `count` evenly spaced numbers from the first to the last.
fn linspace([first, last]: [f64; 2], count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |step| first + (last - first) * step as f64 / (count - 1).max(1) as f64)
}
