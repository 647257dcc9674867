//! What formation control commands and reports in one tick.

use crate::LatchName;
use lodestone_physics::magnetics::CoilDrive;
use lodestone_physics::{Vec3, Wrench};
use serde::{Deserialize, Serialize};

/// The commands for one member of a formation. A part that is `None` is left as it is.
#[derive(Clone, Debug)]
pub struct Actuation {
    /// The member's name.
    pub member: String,
    /// The drive of each of the member's coils.
    pub drives: Option<Vec<CoilDrive>>,
    /// The torque of each of the member's wheels, in newton-metres.
    pub wheel_torques: Option<Vec<f64>>,
    /// The wrench for the member's fans, in body axes.
    pub wrench: Option<Wrench>,
    /// What the commands are expected to do to the member.
    pub expected: ExpectedEffect,
}

/// What one tick's commands should do to a member, in world axes. Its filter predicts by this.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ExpectedEffect {
    /// The force of the coils.
    pub force_n: Vec3,
    /// The angular acceleration.
    pub alpha_rad_s2: Vec3,
}

/// A command for a latch between two members of a formation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LatchRequest {
    /// Make this latch ready to close.
    Arm(LatchName),
    /// Make this latch let go.
    Release(LatchName),
}

/// How well a formation follows its plan, and how far it has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FormationProgress {
    /// The id of the goal that is under way. It is `None` while the formation holds a shape, or has
    /// no members.
    pub goal_id: Option<String>,
    /// The names of the members.
    pub members: Vec<String>,
    /// A bound on the error in position between any two members.
    pub position_error_m: f64,
    /// The greatest error in velocity of any member.
    pub velocity_error_m_s: f64,
    /// The greatest error in attitude of any member.
    pub attitude_error_rad: f64,
    /// The force that is asked of the coils, as a share of the greatest that they can give.
    pub use_of_coils: f64,
    /// The momentum of the fullest wheel, as a share of what it can hold.
    pub use_of_wheels: f64,
    /// Whether the coils are moving momentum from the fuller wheels to the emptier.
    pub is_unloading: bool,
    /// The share of the plan that is done, from 0 to 1.
    pub completed: f64,
    /// The time that is left of the plan.
    pub remaining_s: f64,
}
