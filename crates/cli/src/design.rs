//! The commands `coils` and `field`, which compute what a pair of coils does without a scenario.

use crate::flag_values::{
    count_pair, number, numbers, pair, positive, tolerance, vector, whole_pair,
};
use clap::{Args, ValueEnum};
use lodestone_design::{CoilPair, CoilWinding, FieldMap, MappedQuantity, coil_table};
use lodestone_input::{InputError, Layer};
use lodestone_physics::Vec3;
use lodestone_physics::magnetics::CoilModel;
use lodestone_report::ReportError;
use lodestone_scenario::StandalonePart;
use std::io::stdout;
use std::path::PathBuf;

/// The frequency at which RINGS transfers power.
const TRANSFER_FREQUENCY_HZ: f64 = 459.441;

const COILS_HELP: &str = "\
Coil a is at the origin with its axis along x. All units are SI.
Reads:  radius_a,turns_a,current_a,radius_b,turns_b,current_b, b's centre x,y,z and its axis nx,ny,nz
Prints: those, the force on b fx,fy,fz, the torque about b's centre tx,ty,tz, and mutual

Examples:
  lodestone coils poses.csv
  lodestone coils --at 1,0,0 --axis 0,1,0
  lodestone coils --at 2,0,0 --force -0.005,0.002,0
  lodestone coils --at 0.02,0,0 --a '{cylinder: [0.01, 0.005], remanence_t: 1.3}' --b '{rectangle_m: [0.09, 0.09], turns: 100}'";

const FIELD_HELP: &str = "\
Coil a is at the origin with its axis along x. Coil b and its axis lie in the plane z = 0.

Examples:
  lodestone field force -o force.png -o force.csv
  lodestone field torque --bearing 0 --distance 0.8,2";

/// The arguments of `lodestone coils`.
#[derive(Args)]
#[command(after_help = COILS_HELP)]
pub struct CoilsArgs {
    /// A CSV file, or - for standard input
    #[arg(required_unless_present = "at", conflicts_with_all = ["at", "axis", "force", "radius", "turns", "current", "winding"])]
    table: Option<PathBuf>,
    /// For a single pair: b's centre
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true)]
    at: Option<Vec3>,
    /// And its axis
    #[arg(long, value_name = "x,y,z", default_value = "1,0,0", value_parser = vector, allow_hyphen_values = true)]
    axis: Vec3,
    /// Find the currents with which three coils like b, along x, y and z, feel this force
    #[arg(long, value_name = "x,y,z", value_parser = vector, allow_hyphen_values = true, conflicts_with = "axis")]
    force: Option<Vec3>,
    /// Of the currents, which are then RMS values. It matters to a rod or a conductor
    #[arg(long, value_name = "HZ", default_value = "0", value_parser = number)]
    frequency: f64,
    #[command(flatten)]
    pair: PairArgs,
}

/// The arguments of `lodestone field`.
#[derive(Args)]
#[command(after_help = FIELD_HELP)]
pub struct FieldArgs {
    #[arg(value_enum)]
    quantity: QuantityArg,
    /// A .csv, .svg or .png file; it may be given again [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// In metres, between the centres
    #[arg(long, value_name = "FROM,TO", default_value = "0.5,3", value_parser = numbers::<2>, allow_hyphen_values = true)]
    distance: [f64; 2],
    /// In degrees: b's bearing from a's axis, or with --bearing, its tilt
    #[arg(long, value_name = "FROM,TO", default_value = "0,90", value_parser = numbers::<2>, allow_hyphen_values = true)]
    angle: [f64; 2],
    /// How many distances and angles
    #[arg(long, value_name = "N,M", default_value = "101,46", value_parser = whole_pair)]
    cells: [usize; 2],
    /// Of b's axis from a's, in degrees [default: 0]
    #[arg(long, value_name = "DEG", value_parser = number, allow_hyphen_values = true)]
    tilt: Option<f64>,
    /// Keep b at this bearing, and turn its axis instead
    #[arg(long, value_name = "DEG", value_parser = number, allow_hyphen_values = true, conflicts_with = "tilt")]
    bearing: Option<f64>,
    /// Of the currents, for a rod or a conductor. For the efficiency both coils are tuned to it, by default 459.441
    #[arg(long, value_name = "HZ", value_parser = positive)]
    frequency: Option<f64>,
    /// For the efficiency: of each coil
    #[arg(long, value_name = "OHMS", default_value = "1", value_parser = positive)]
    resistance: f64,
    #[command(flatten)]
    pair: PairArgs,
}

/// The flags that describe both coils. The defaults are those of RINGS.
#[derive(Args)]
struct PairArgs {
    /// In metres. This and the next three take one number for both coils, or one for each [default: 0.35]
    #[arg(long, value_name = "A[,B]", value_parser = pair, allow_hyphen_values = true)]
    radius: Option<[f64; 2]>,
    /// [default: 100]
    #[arg(long, value_name = "A[,B]", value_parser = count_pair, allow_hyphen_values = true)]
    turns: Option<[f64; 2]>,
    /// In amperes
    #[arg(long, value_name = "A[,B]", default_value = "13.7", value_parser = pair, allow_hyphen_values = true)]
    current: [f64; 2],
    /// The radius of a winding's section; the default of 0 is a filament
    #[arg(long, value_name = "A[,B]", value_parser = pair, allow_hyphen_values = true)]
    winding: Option<[f64; 2]>,
    /// In place of circle a: a coil of any shape or a magnet, by the keys that it has in a scenario
    #[arg(long, value_name = "KEYS")]
    a: Option<String>,
    /// In place of circle b: a coil, a magnet, an iron rod or a conductor
    #[arg(long, value_name = "KEYS")]
    b: Option<String>,
    #[arg(long, value_enum, default_value = "exact")]
    model: CoilModelArg,
    /// Relative error allowed in the exact model
    #[arg(long, value_name = "E", default_value = "1e-9", value_parser = tolerance, allow_hyphen_values = true)]
    tolerance: f64,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum CoilModelArg {
    /// Finite loops
    Exact,
    /// Point dipoles, for the far field
    Dipole,
    /// The thesis's formulas as printed, which are wrong
    ThesisPrinted,
}

#[derive(Clone, Copy, ValueEnum)]
enum QuantityArg {
    /// Of coil a
    Field,
    /// On coil b
    Force,
    /// On coil b
    Torque,
    /// Of power transfer from a to b, with the best load
    Efficiency,
    /// How far the dipole model is from the exact one
    #[value(alias = "dipole_error")]
    DipoleError,
}

impl PairArgs {
    /// Reads the parts that stand in place of the circles, for currents of that frequency.
    fn parts(&self, frequency_hz: f64) -> Result<[Option<StandalonePart>; 2], InputError> {
        let read = |flag: &str, keys: &Option<String>| {
            let Some(keys) = keys else { return Ok(None) };
            let layer = Layer::setting(flag.into(), "part", keys)?.at("part");
            let layer =
                layer.ok_or_else(|| InputError::new(flag, "give the part's keys in braces"))?;
            StandalonePart::read(layer).map(Some)
        };
        let parts = [read("--a", &self.a)?, read("--b", &self.b)?];
        if parts.iter().all(Option::is_some)
            && self.radius.or(self.turns).or(self.winding).is_some()
        {
            let cause =
                "they replace both circles, so --radius, --turns and --winding would do nothing";
            return Err(InputError::new("--a and --b", cause));
        }
        StandalonePart::check_frequency(parts.iter().flatten(), frequency_hz)
            .map_err(|fault| InputError::new("--frequency", fault))?;
        Ok(parts)
    }

    /// Returns the pair with b at the origin, facing along x.
    fn coil_pair<'a>(
        &self,
        parts: &'a [Option<StandalonePart>; 2],
        frequency_hz: f64,
    ) -> CoilPair<'a> {
        let model = match self.model {
            CoilModelArg::Exact => CoilModel::Exact,
            CoilModelArg::Dipole => CoilModel::Dipole,
            CoilModelArg::ThesisPrinted => {
                tracing::warn!("{}", CoilModel::THESIS_WARNING);
                CoilModel::ThesisPrinted
            }
        };
        let winding = |coil: usize| CoilWinding {
            radius_m: self.radius.unwrap_or([0.35; 2])[coil],
            turns: self.turns.unwrap_or([100.0; 2])[coil],
            current_a: self.current[coil],
            winding_radius_m: self.winding.unwrap_or_default()[coil],
        };
        CoilPair {
            windings: [0, 1].map(winding),
            parts: parts.each_ref().map(Option::as_ref),
            frequency_hz,
            centre_m: Vec3::zeros(),
            axis: Vec3::x(),
            model,
            tolerance: self.tolerance,
        }
    }
}

impl CoilsArgs {
    /// Prints the force, torque and mutual inductance of each pair, or the currents for a force.
    pub fn run(self) -> Result<(), ReportError> {
        let parts = self.pair.parts(self.frequency)?;
        let pair = CoilPair {
            centre_m: self.at.unwrap_or_default(),
            axis: self.axis,
            ..self.pair.coil_pair(&parts, self.frequency)
        };
        let out = stdout().lock();
        match (self.table, self.force) {
            (Some(table), _) => coil_table(&table, &pair, out),
            (None, Some(force_n)) => pair.write_inversion(force_n, out),
            (None, None) => pair.write(out),
        }
    }
}

impl FieldArgs {
    /// Computes the map, and writes it to each file or else to standard output.
    pub fn run(self) -> Result<(), ReportError> {
        let frequency_hz = self.frequency.unwrap_or(0.0);
        let parts = self.pair.parts(frequency_hz)?;
        let map = FieldMap {
            quantity: match self.quantity {
                QuantityArg::Field => MappedQuantity::Field,
                QuantityArg::Force => MappedQuantity::Force,
                QuantityArg::Torque => MappedQuantity::Torque,
                QuantityArg::Efficiency => MappedQuantity::Efficiency {
                    frequency_hz: self.frequency.unwrap_or(TRANSFER_FREQUENCY_HZ),
                    resistance_ohm: self.resistance,
                },
                QuantityArg::DipoleError => MappedQuantity::DipoleError,
            },
            pair: self.pair.coil_pair(&parts, frequency_hz),
            distances_m: self.distance,
            angles_deg: self.angle,
            counts: self.cells,
            bearing_deg: self.bearing,
            tilt_deg: self.bearing.is_none().then(|| self.tilt.unwrap_or(0.0)),
        };
        map.write(&self.out, stdout().lock())
    }
}
