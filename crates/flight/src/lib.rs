//! What would run on the robot: planner, controller and allocator, led by a [`Pilot`].

mod allocator;
mod controller;
mod goal;
mod params;
mod pilot;
mod planner;
mod trapezoid;

pub use allocator::Allocator;
pub use controller::{Setpoint, TrackingError};
pub use goal::{Action, Attitude, Goal, Outcome, Response, Waypoint};
pub use params::{FlightMode, FlightParams, Gains, Planning};
pub use pilot::{Activity, Pilot, Progress};

use lodestone_physics::MassProperties;
use lodestone_physics::fans::Fans;
use serde::{Deserialize, Serialize};

/// What the flight software knows of its vehicle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vehicle {
    /// With any joints as they start. The allocator works about this centre of mass.
    pub mass: MassProperties,
    pub fans: Fans,
    pub allocator: Allocator,
    pub params: FlightParams,
}
