//! A test facility: a table that moves one half of a mechanism as two vehicles would, and a sensor under the other half.

use lodestone_physics::stewart::Stewart;
use lodestone_physics::{BodyId, LinkState, Mechanism, Pose, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A docking test facility, with the two bodies that are mounted in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facility {
    /// The scenario's `facility` keys.
    pub settings: FacilitySettings,
    /// The body that hangs on the force sensor, and the one on the motion table.
    pub bodies: [BodyId; 2],
    /// The rigid vehicles that those two bodies stand for, each with its initial state.
    pub vehicles: [(Mechanism, LinkState); 2],
    /// The table's neutral frame in the first body's frame, and its top in the second body's.
    pub mounts: [Pose; 2],
}

/// Which part of a test facility is simulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FacilityPart {
    /// The vehicles, the table and the sensor are all simulated.
    Whole,
    /// Only the vehicles are simulated. The table and its sensor are outside.
    Vehicles,
    /// Only the table and its sensor are simulated. The vehicles are outside.
    Table,
    /// The bodies fly freely, and the run only notes what their motion would ask of the facility.
    Watch,
}

/// The keys that describe a test facility.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FacilitySettings {
    /// The name of the body that hangs on the force sensor.
    pub on_sensor: String,
    /// The name of the body on the motion table.
    pub on_table: String,
    /// Which part of the facility is simulated.
    pub part: FacilityPart,
    /// The table body's origin in the sensor body's frame, with the table at neutral. By default it
    /// is as they start.
    #[schemars(with = "Option<[f64; 3]>")]
    pub centre_m: Option<Vec3>,
    /// The direction in which the table rises, in the table body's axes.
    #[schemars(with = "[f64; 3]")]
    pub up: Vec3,
    /// The geometry of the table, which is a Stewart platform.
    pub platform: Stewart,
    /// The limits and the response of the table's six legs.
    pub legs: Legs,
    /// The resonance of the fixture that holds the sensor.
    pub fixture: Resonance,
    /// The six-axis force sensor.
    pub sensor: ForceSensor,
    /// How long a table that is outside may send no load before the run stops.
    pub silence_s: f64,
}

/// The limits and the response of a motion table's legs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Legs {
    /// How far a leg can move either way from neutral.
    pub stroke_m: f64,
    /// How fast a leg can move.
    pub max_rate_m_s: f64,
    /// How a leg follows its command.
    pub response: Resonance,
    /// How far ahead the commands run, to make up for lags.
    pub lead_s: f64,
}

/// The second-order response ω²/(s² + 2ζωs + ω²).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resonance {
    /// The natural frequency. Zero passes everything unchanged.
    pub frequency_hz: f64,
    /// The damping ratio ζ.
    pub damping_ratio: f64,
}

/// A test facility's six-axis force sensor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForceSensor {
    /// The standard deviation of a force reading.
    pub noise_n: f64,
    /// The standard deviation of a torque reading.
    pub noise_n_m: f64,
    /// The corner frequency of a first-order low-pass filter. Zero is no filter.
    pub filter_hz: f64,
    /// A reading within this many standard deviations of the noise counts as zero.
    pub dead_band_sigmas: f64,
    /// The test stops at a greater force than this.
    pub max_force_n: f64,
    /// The test stops at a greater torque than this.
    pub max_torque_n_m: f64,
}

impl FacilityPart {
    /// Returns the value of the key `part` that chooses this part.
    pub fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
