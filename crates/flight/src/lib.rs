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
mod names;
mod navigation;
mod outcome;
mod params;
mod pilot;
mod planning;
mod setpoint;
mod situation;
mod vehicle;

pub use allocator::{Allocator, Hardware};
pub use arm::{Arm, ArmAction, ArmDriver, ArmGoal, ArmReport, ArmResponse, ArmState};
pub use controller::Demand;
pub use dock::{
    Berth, DockGoal, DockReport, DockResponse, DockSite, DockState, Docker, PlanRequest,
};
pub use goal::{Action, Attitude, DockAction, Goal, PlanSetting, PlanStep, StampedPose, Waypoint};
pub use guest::GuestInput;
pub use manipulator::{Manipulator, ManipulatorMode, ManipulatorOrder};
pub use navigation::{Belief, Confidence, Estimate, Fix, Imu, ImuSample, Navigator};
pub use outcome::{Outcome, Refusal, Response};
pub use params::{
    Docking, FlightMode, FlightParams, Gains, MoveOptions, Planner, Planning, Safety, Sensors,
};
pub use pilot::{Activity, Beam, Decision, Pilot, Progress};
pub use planning::{Hull, Intent, Keep, MAX_TIME_S, Map, Neighbour, Row, Segment, Zone, Zones};
pub use setpoint::{Setpoint, TrackingError};
pub use situation::{Echo, Situation};
pub use vehicle::{Navigation, Vehicle};
