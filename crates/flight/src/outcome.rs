//! What comes of a goal.

use serde::{Deserialize, Serialize};

/// Why a goal cannot be flown.
pub type Refusal = (Response, String);

/// Astrobee's result codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    AlreadyThere = 2,
    Success = 1,
    Preempted = 0,
    PlanFailed = -1,
    ControlFailed = -4,
    ObstacleDetected = -5,
    ReplanFailed = -7,
    InvalidFlightMode = -10,
    UnexpectedEmptySegment = -11,
    CouldNotResample = -12,
    UnexpectedEmptyStates = -13,
    InvalidCommand = -14,
    CannotQueryRobotPose = -15,
    NotOnFirstPose = -16,
    BadDesiredVelocity = -17,
    BadDesiredAcceleration = -18,
    BadDesiredOmega = -19,
    BadDesiredAlpha = -20,
    BadDesiredRate = -21,
    ToleranceViolationPositionEndpoint = -22,
    ToleranceViolationPosition = -23,
    ToleranceViolationAttitude = -24,
    ToleranceViolationVelocity = -25,
    ToleranceViolationOmega = -26,
    ViolatesResampling = -27,
    ViolatesKeepOut = -28,
    ViolatesKeepIn = -29,
    ViolatesStationaryEndpoint = -31,
    ViolatesFirstInPast = -32,
    ViolatesMinimumSetpoints = -33,
    ViolatesHardLimitVel = -34,
    ViolatesHardLimitAccel = -35,
    ViolatesHardLimitOmega = -36,
    ViolatesHardLimitAlpha = -37,
    Cancelled = -38,
    InvalidReferenceFrame = -39,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub goal_id: String,
    /// A code of [`Response`], [`crate::ArmResponse`] or [`crate::DockResponse`]. Above zero is success.
    pub response: i32,
    pub text: String,
}
