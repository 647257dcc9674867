//! What the perching arm can be asked to do, and what it reports. Numbers are Astrobee's.

use crate::GoalOutcome;
use crate::names::upper_snake_case;
use lodestone_physics::multibody::DriveMode;
use serde::{Deserialize, Serialize};

/// A goal for the perching arm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArmGoal {
    /// The id that the sender chose, to match the goal with its progress and its outcome.
    pub id: String,
    /// What the arm is to do.
    pub action: ArmAction,
}

/// What a goal for the perching arm asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArmAction {
    /// Hold every joint where it is.
    Stop,
    /// Bring the arm out, to a pan and a tilt of zero.
    Deploy,
    /// Shut the gripper, and fold the arm into the body.
    Stow,
    /// Pan and tilt the arm.
    Move {
        /// The pan in degrees. `None` leaves it as it is.
        pan: Option<f64>,
        /// The tilt in degrees. `None` leaves it as it is.
        tilt: Option<f64>,
    },
    /// Open the gripper to this percentage.
    Gripper(f64),
    /// Let every joint move freely.
    DisableServos,
    /// A request that could not be understood. It travels on so that its refusal is published and
    /// recorded.
    Invalid {
        /// The result code of the refusal.
        response: ArmResponse,
        /// The reason for the refusal.
        reason: String,
    },
}

/// The result code of a goal for the perching arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArmResponse {
    /// The goal was reached.
    Success = 1,
    /// The goal was cancelled, or another took over.
    Preempted = 0,
    /// The request could not be understood.
    InvalidCommand = -1,
    /// The tilt is out of range.
    BadTiltValue = -2,
    /// The pan is out of range.
    BadPanValue = -3,
    /// The gripper's opening is out of range.
    BadGripperValue = -4,
    /// The request is not allowed.
    NotAllowed = -5,
    /// The tilt joint did not arrive in time.
    TiltFailed = -6,
    /// The pan joint did not arrive in time.
    PanFailed = -7,
    /// The gripper did not arrive in time.
    GripperFailed = -8,
    /// The arm would have struck the body.
    CollisionAvoided = -10,
}

/// What the perching arm is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArmState {
    /// The arm rests, folded into the body.
    Stowed = 2,
    /// The arm rests outside the body.
    Deployed = 3,
    /// The gripper is opening or closing.
    Setting = 4,
    /// The arm is panning.
    Panning = 5,
    /// The arm is tilting.
    Tilting = 6,
    /// The gripper is closing, so that the arm can be stowed.
    StowingSetting = 7,
    /// The arm is panning to zero, so that it can be stowed.
    StowingPanning = 8,
    /// The arm is tilting into the body.
    StowingTilting = 9,
    /// The arm is panning to zero, so that it can be deployed.
    DeployingPanning = 10,
    /// The arm is tilting out of the body.
    DeployingTilting = 11,
}

impl ArmState {
    /// Returns the state's name in Astrobee's messages, such as `STOWING_PANNING`.
    pub fn name(self) -> String {
        upper_snake_case(self)
    }
}

/// A new target for the servo of one joint.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServoCommand {
    /// The index of the joint's axis.
    pub axis: usize,
    /// What the servo is to control.
    pub mode: DriveMode,
    /// The position or the velocity to reach.
    pub target: f64,
    /// Whether the servo's target passes evenly to this one during the tick. If not, it jumps.
    pub is_ramped: bool,
}

/// What the arm behaviour commands and reports in one tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ArmReport {
    /// What the arm is doing.
    pub state: ArmState,
    /// The pan and the tilt in degrees, and the gripper's opening in percent.
    pub values: [f64; 3],
    /// The id of the goal that is under way.
    pub goal_id: Option<String>,
    /// The new targets of the servos.
    pub drives: Vec<ServoCommand>,
    /// The outcomes of the goals that ended in this tick.
    pub outcomes: Vec<GoalOutcome>,
}
