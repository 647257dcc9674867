//! What the flight software knows of its vehicle.

use crate::{Allocator, Arm, FlightParams};
use lodestone_physics::fans::Fans;
use lodestone_physics::{MassProperties, Pose, Propulsion, Thruster};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A robot's propulsion, sensors and parameters, as its flight software knows them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vehicle {
    /// The mass properties with the joints as they start. The allocator works about this centre of
    /// mass.
    pub mass: MassProperties,
    /// The fan modules and their nozzles.
    pub fans: Fans,
    /// The thrusters, which follow the nozzles in every list of openings.
    pub thrusters: Vec<Thruster>,
    /// The control allocator for these nozzles and thrusters.
    pub allocator: Allocator,
    /// The parameters of the flight software.
    pub params: FlightParams,
    /// Where the flight software gets the robot's state from.
    pub navigation: Navigation,
    /// The pose of the IMU in the body's frame.
    pub body_from_imu: Pose,
    /// The perching arm, if the robot has one.
    pub arm: Option<Arm>,
}

impl Vehicle {
    /// Returns the fans and the thrusters together.
    pub fn propulsion(&self) -> Propulsion<'_> {
        Propulsion {
            fans: &self.fans,
            thrusters: &self.thrusters,
        }
    }
}

/// Where a robot's flight software gets its state from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Navigation {
    /// The robot is given its true state.
    #[default]
    Truth,
    /// The robot estimates its state with a Kalman filter.
    Filter,
}
