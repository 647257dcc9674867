//! Gains, flight modes and planner settings. `params/mobility.yaml` holds the values and explains them.

use indexmap::IndexMap;
use lodestone_physics::{Pose, angle_between};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlightParams {
    pub default_mode: String,
    pub gains: Gains,
    pub planner: Planning,
    pub modes: IndexMap<String, FlightMode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gains {
    pub pos_kp: f64,
    pub pos_ki: f64,
    pub vel_kd: f64,
    pub att_kp: f64,
    pub att_ki: f64,
    pub omega_kd: f64,
    pub max_pos_integral_m_s2: f64,
    pub max_att_integral_rad_s2: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Planning {
    pub accel_share: f64,
    pub fan_share: f64,
    pub already_there_m: f64,
    pub already_there_rad: f64,
    pub stopped_m_s: f64,
    pub stopped_rad_s: f64,
    pub violation_s: f64,
    pub settled_m: f64,
    pub settled_rad: f64,
    pub settle_s: f64,
    pub endpoint_tolerance_m: f64,
    pub endpoint_tolerance_rad: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlightMode {
    pub gear: u8,
    pub max_velocity_m_s: f64,
    pub max_accel_m_s2: f64,
    pub max_omega_rad_s: f64,
    pub max_alpha_rad_s2: f64,
    pub tolerance_m: f64,
    pub tolerance_rad: f64,
}

impl Planning {
    pub(crate) fn is_already_there(&self, from: &Pose, to: &Pose) -> bool {
        (to.translation.vector - from.translation.vector).norm() <= self.already_there_m
            && angle_between(&from.rotation, &to.rotation) <= self.already_there_rad
    }
}

impl FlightParams {
    /// The error lists the modes there are.
    pub fn mode(&self, name: &str) -> Result<&FlightMode, String> {
        self.modes.get(name).ok_or_else(|| {
            let known: Vec<&str> = self.modes.keys().map(String::as_str).collect();
            format!("unknown flight mode '{name}'; the modes are {}", known.join(", "))
        })
    }
}
