//! What the sensors give the filter.

use lodestone_physics::{Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// Means over one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImuSample {
    pub omega: Vec3,
    pub specific_force: Vec3,
}

impl ImuSample {
    pub fn rotated(&self, rotation: &Quat) -> Self {
        Self { omega: rotation * self.omega, specific_force: rotation * self.specific_force }
    }
}

/// The pose that the body had at `time_s`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub time_s: f64,
    pub pose: Pose,
}
