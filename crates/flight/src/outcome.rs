//! How goals end, and the result codes of motion goals.

use serde::{Deserialize, Serialize};
use std::fmt::Display;

/// The text of the outcome of a goal that another has replaced.
pub(crate) const PREEMPTED_BY_NEWER_GOAL: &str = "Pre-empted by a newer goal";
/// The text of the outcome of a move or a plan that was flown to its end.
pub(crate) const MOTION_COMPLETED: &str = "Motion completed successfully";

/// The result code of a motion goal or a formation's goal. The numbers are Astrobee's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MotionResponse {
    /// The robot was at the goal already.
    AlreadyThere = 2,
    /// The goal was reached.
    Success = 1,
    /// Another goal or command took over.
    Preempted = 0,
    /// No way to the goal was found.
    PlanFailed = -1,
    /// The controller could not do what the goal asks.
    ControlFailed = -4,
    /// The robot stopped for an obstacle.
    ObstacleDetected = -5,
    /// No way round an obstacle was found.
    ReplanFailed = -7,
    /// The flight mode is unknown, or gives no thrust.
    InvalidFlightMode = -10,
    /// The segment or the plan has nothing to fly.
    UnexpectedEmptySegment = -11,
    /// The segment's times are negative or out of order.
    CouldNotResample = -12,
    /// The move has no poses.
    UnexpectedEmptyStates = -13,
    /// The request could not be understood.
    InvalidCommand = -14,
    /// The robot has no pose fix.
    CannotQueryRobotPose = -15,
    /// The robot is not at the segment's start, and may not fly there.
    NotOnFirstPose = -16,
    /// The goal's speed limit is zero, or above the flight mode's.
    BadDesiredVelocity = -17,
    /// The goal's acceleration limit is zero, or above the flight mode's.
    BadDesiredAcceleration = -18,
    /// The goal's angular rate limit is zero, or above the flight mode's.
    BadDesiredOmega = -19,
    /// The goal's angular acceleration limit is zero, or above the flight mode's.
    BadDesiredAlpha = -20,
    /// The goal's setpoint rate is out of range.
    BadDesiredRate = -21,
    /// The move ended too far from the goal.
    ToleranceViolationPositionEndpoint = -22,
    /// The position strayed too far from the trajectory's.
    ToleranceViolationPosition = -23,
    /// The attitude strayed too far from the trajectory's.
    ToleranceViolationAttitude = -24,
    /// The velocity strayed too far from the trajectory's.
    ToleranceViolationVelocity = -25,
    /// The angular rate strayed too far from the trajectory's.
    ToleranceViolationOmega = -26,
    /// A setpoint does not follow from the one before it.
    ViolatesResampling = -27,
    /// The trajectory enters a keep-out zone.
    ViolatesKeepOut = -28,
    /// The trajectory leaves the keep-in zones.
    ViolatesKeepIn = -29,
    /// The segment does not end at rest.
    ViolatesStationaryEndpoint = -31,
    /// The segment's start time has passed.
    ViolatesFirstInPast = -32,
    /// The segment has fewer than two setpoints.
    ViolatesMinimumSetpoints = -33,
    /// The segment exceeds the flight mode's speed.
    ViolatesHardLimitVel = -34,
    /// The segment exceeds the flight mode's acceleration.
    ViolatesHardLimitAccel = -35,
    /// The segment exceeds the flight mode's angular rate.
    ViolatesHardLimitOmega = -36,
    /// The segment exceeds the flight mode's angular acceleration.
    ViolatesHardLimitAlpha = -37,
    /// The goal's sender cancelled it.
    Cancelled = -38,
    /// The goal is given in a frame that it cannot use.
    InvalidReferenceFrame = -39,
}

/// How a goal ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalOutcome {
    /// The id that the sender gave the goal.
    pub goal_id: String,
    /// The result code: a `MotionResponse`, an `ArmResponse`, a `DockResponse` or a `PerchResponse`,
    /// by the kind of goal. A code above zero means success.
    pub response: i32,
    /// The result in words, for the user.
    pub text: String,
}

impl GoalOutcome {
    /// Returns the outcome of the goal `goal_id`, with a result code and its text.
    pub(crate) fn new(goal_id: &str, response: i32, text: impl Display) -> Self {
        Self {
            goal_id: goal_id.into(),
            response,
            text: text.to_string(),
        }
    }

    /// Returns the outcome of a goal that was never started.
    pub(crate) fn refused(goal_id: &str, response: i32, reason: impl Display) -> Self {
        Self::new(goal_id, response, format_args!("Refused: {reason}"))
    }

    /// Returns the outcome of a goal that was pre-empted.
    pub(crate) fn preempted(goal_id: &str, text: &str) -> Self {
        Self::new(goal_id, MotionResponse::Preempted as i32, text)
    }

    /// Returns whether the goal succeeded.
    pub(crate) fn is_success(&self) -> bool {
        self.response > 0
    }

    /// Returns whether the goal was pre-empted, for which all kinds of goal share one code.
    pub(crate) fn is_preempted(&self) -> bool {
        self.response == MotionResponse::Preempted as i32
    }
}
