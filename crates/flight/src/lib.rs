//! What would run on the robot: the navigation filter, the arm's and the dock's behaviours, and a [`Pilot`] that leads the planners,
//! the controller and the allocator. Also the control of a whole [`formation`].

mod allocator;
mod arm;
mod controller;
mod dock;
pub mod formation;
mod goal;
mod guest;
mod manipulator;
mod navigation;
mod params;
mod pilot;
mod planning;

pub use allocator::{Allocator, Hardware};
pub use arm::{Arm, ArmAction, ArmDriver, ArmGoal, ArmReport, ArmResponse, ArmState};
pub use controller::{Demand, Setpoint, TrackingError};
pub use dock::{Berth, DockAction, DockGoal, DockReport, DockResponse, DockSite, DockState, Docker};
pub use goal::{Action, Attitude, Goal, Outcome, PlanStep, Refusal, Response, Waypoint};
pub use guest::GuestInput;
pub use manipulator::{Manipulator, ManipulatorMode, ManipulatorOrder};
pub use navigation::{Belief, Confidence, Estimate, Fix, ImuSample, Navigation, Navigator};
pub use params::{Docking, FlightMode, FlightParams, Gains, MoveOptions, Planner, Planning, Safety, Sensors};
pub use pilot::{Activity, Decision, Echo, Pilot, Progress, Situation};
pub use planning::{Hull, Intent, Keep, Map, Neighbour, Row, Segment, Zone, Zones};

use lodestone_physics::fans::Fans;
use lodestone_physics::{MassProperties, Pose, Propulsion, Thruster};
use serde::{Deserialize, Serialize};

/// What the flight software knows of its vehicle.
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
        Propulsion { fans: &self.fans, thrusters: &self.thrusters }
    }
}
