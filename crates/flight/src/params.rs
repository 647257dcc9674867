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
    #[serde(default)]
    pub moves: MoveOptions,
    #[serde(default)]
    pub safety: Safety,
    #[serde(default)]
    pub sensors: Sensors,
    #[serde(default)]
    pub docking: Docking,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Docking {
    pub approach_m: f64,
    pub aim_beyond_m: f64,
    pub start_within_m: f64,
    pub docked_within_m: f64,
    pub pull_s: f64,
    pub tries: u32,
    pub wait_for_fix_s: f64,
}

/// How a move or a plan is flown. A negative limit or tolerance leaves it as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MoveOptions {
    pub planner: Planner,
    pub face_forward: bool,
    pub velocity_m_s: f64,
    pub accel_m_s2: f64,
    pub omega_rad_s: f64,
    pub alpha_rad_s2: f64,
    pub rate_hz: f64,
    pub already_there_m: f64,
    pub validate: bool,
    pub check_collisions: bool,
    pub replan: bool,
    pub bootstrap: bool,
    pub immediate: bool,
    pub wait_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Planner {
    Trapezoidal,
    /// It goes round things. NASA's planner for that is called qp.
    #[serde(alias = "qp")]
    Grid,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Safety {
    pub command_timeout_s: f64,
    pub setpoint_timeout_s: f64,
    pub poor_after_s: f64,
    pub lost_after_s: f64,
    pub clearance_m: f64,
    pub stand_off_m: f64,
    pub wait_for_way_s: f64,
}

/// Noise is a density, per √Hz. The rest are standard deviations, on each axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sensors {
    pub gyro_noise: f64,
    pub accel_noise: f64,
    pub gyro_bias_rad_s: f64,
    pub accel_bias_m_s2: f64,
    pub gyro_bias_walk: f64,
    pub accel_bias_walk: f64,
    pub fix_period_s: f64,
    pub fix_delay_s: f64,
    pub fix_position_m: f64,
    pub fix_attitude_rad: f64,
    pub fix_dropout: f64,
    pub range_m: f64,
}

// These three defaults are for worlds that were stored without them. A test holds them to the shipped file.
impl Default for MoveOptions {
    fn default() -> Self {
        Self {
            planner: Planner::Trapezoidal,
            face_forward: false,
            velocity_m_s: -1.0,
            accel_m_s2: -1.0,
            omega_rad_s: -1.0,
            alpha_rad_s2: -1.0,
            rate_hz: 1.0,
            already_there_m: -1.0,
            validate: true,
            check_collisions: true,
            replan: false,
            bootstrap: true,
            immediate: true,
            wait_s: 0.0,
        }
    }
}

impl Default for Safety {
    fn default() -> Self {
        Self {
            command_timeout_s: 0.32,
            setpoint_timeout_s: 2.0,
            poor_after_s: 1.0,
            lost_after_s: 3.0,
            clearance_m: 0.05,
            stand_off_m: 0.15,
            wait_for_way_s: 60.0,
        }
    }
}

impl Default for Docking {
    fn default() -> Self {
        Self {
            approach_m: 0.5,
            aim_beyond_m: 0.1,
            start_within_m: 1.0,
            docked_within_m: 0.05,
            pull_s: 5.0,
            tries: 3,
            wait_for_fix_s: 60.0,
        }
    }
}

impl Default for Sensors {
    fn default() -> Self {
        Self {
            gyro_noise: 1e-5,
            accel_noise: 1.5e-4,
            gyro_bias_rad_s: 1e-4,
            accel_bias_m_s2: 0.0077,
            gyro_bias_walk: 1e-6,
            accel_bias_walk: 1e-5,
            fix_period_s: 0.2,
            fix_delay_s: 0.2,
            fix_position_m: 0.005,
            fix_attitude_rad: 0.005,
            fix_dropout: 0.05,
            range_m: 5.0,
        }
    }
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
    /// For these two, 0 is off.
    #[serde(default)]
    pub tolerance_m_s: f64,
    #[serde(default)]
    pub tolerance_rad_s: f64,
}

impl Planning {
    pub(crate) fn is_already_there(&self, from: &Pose, to: &Pose) -> bool {
        (to.translation.vector - from.translation.vector).norm() <= self.already_there_m
            && angle_between(&from.rotation, &to.rotation) <= self.already_there_rad
    }
}

impl FlightMode {
    /// Of speed, acceleration, rate and angular acceleration.
    pub fn limits(&self) -> [f64; 4] {
        [
            self.max_velocity_m_s,
            self.max_accel_m_s2,
            self.max_omega_rad_s,
            self.max_alpha_rad_s2,
        ]
    }
}

impl MoveOptions {
    /// In the order of [`FlightMode::limits`].
    pub(crate) fn limits(&self, mode: &FlightMode) -> [f64; 4] {
        let (soft, hard) = (
            [
                self.velocity_m_s,
                self.accel_m_s2,
                self.omega_rad_s,
                self.alpha_rad_s2,
            ],
            mode.limits(),
        );
        std::array::from_fn(|index| {
            if soft[index] < 0.0 {
                hard[index]
            } else {
                soft[index]
            }
        })
    }
}

impl FlightParams {
    /// The name of the first mode in which the impellers stand still.
    pub fn stopped_mode(&self) -> Option<&String> {
        self.modes
            .iter()
            .find(|(_, mode)| mode.gear == 0)
            .map(|(name, _)| name)
    }

    /// The error lists the modes there are.
    pub fn mode(&self, name: &str) -> Result<&FlightMode, String> {
        self.modes.get(name).ok_or_else(|| {
            let known: Vec<&str> = self.modes.keys().map(String::as_str).collect();
            format!(
                "unknown flight mode '{name}'; the modes are {}",
                known.join(", ")
            )
        })
    }
}
