//! A test facility: a table that moves one half of a mechanism as two vehicles would, and a sensor under the other half.

use lodestone_physics::stewart::Stewart;
use lodestone_physics::{BodyId, LinkState, Mechanism, Pose, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facility {
    pub settings: FacilitySettings,
    /// The body on the sensor, and then the one on the table.
    pub bodies: [BodyId; 2],
    /// What those stand for, rigid, and how they start.
    pub vehicles: [(Mechanism, LinkState); 2],
    /// The table's neutral frame in the first body's, and its top in the second's.
    pub mounts: [Pose; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FacilityPart {
    Whole,
    /// The table and its sensor are outside.
    Vehicles,
    /// The vehicles are.
    Table,
    /// It only notes what the motion would ask of it.
    Watch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FacilitySettings {
    pub on_sensor: String,
    pub on_table: String,
    pub part: FacilityPart,
    /// The second body's origin in the first's frame, with the table at neutral. `None` is its starting pose.
    pub centre_m: Option<Vec3>,
    /// The way that the table rises, in the second body's axes.
    pub up: Vec3,
    pub platform: Stewart,
    pub legs: Legs,
    pub fixture: Resonance,
    pub sensor: ForceSensor,
    /// Of a table that is outside.
    pub silence_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Legs {
    /// Either way from neutral.
    pub stroke_m: f64,
    pub max_rate_m_s: f64,
    pub response: Resonance,
    /// Commands run this far ahead, to make up for lags.
    pub lead_s: f64,
}

/// ω²/(s² + 2ζωs + ω²). A frequency of zero passes everything unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resonance {
    pub frequency_hz: f64,
    pub damping_ratio: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForceSensor {
    /// RMS, of a reading.
    pub noise_n: f64,
    pub noise_n_m: f64,
    /// Zero is no filter.
    pub filter_hz: f64,
    pub dead_band_sigmas: f64,
    pub max_force_n: f64,
    pub max_torque_n_m: f64,
}
