//! What the sensors give the filter.

use crate::Sensors;
use lodestone_physics::{Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// A gyro and an accelerometer on a body's root link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imu {
    pub root_from_sensor: Pose,
    /// These hold the sizes of its noise and its biases.
    pub sensors: Sensors,
}

/// Means over one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImuSample {
    pub omega: Vec3,
    pub specific_force: Vec3,
}

impl ImuSample {
    pub fn rotated(&self, rotation: &Quat) -> Self {
        Self {
            omega: rotation * self.omega,
            specific_force: rotation * self.specific_force,
        }
    }
}

/// The pose that the body had at `time_s`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub time_s: f64,
    pub pose: Pose,
}
