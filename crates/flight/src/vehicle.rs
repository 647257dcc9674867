//! What the flight software knows of its vehicle.

use crate::{Allocator, Arm, FlightParams};
use lodestone_physics::fans::Fans;
use lodestone_physics::{MassProperties, Pose, Propulsion, Thruster};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vehicle {
    /// With any joints as they start. The allocator works about this centre of mass.
    pub mass: MassProperties,
    pub fans: Fans,
    #[serde(default)]
    pub thrusters: Vec<Thruster>,
    pub allocator: Allocator,
    pub params: FlightParams,
    #[serde(default)]
    pub navigation: Navigation,
    #[serde(default)]
    pub body_from_imu: Pose,
    #[serde(default)]
    pub arm: Option<Arm>,
}

impl Vehicle {
    pub fn propulsion(&self) -> Propulsion<'_> {
        Propulsion {
            fans: &self.fans,
            thrusters: &self.thrusters,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Navigation {
    #[default]
    Truth,
    Filter,
}
