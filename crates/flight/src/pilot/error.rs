//! Why the pilot refuses a motion goal, or gives one up.

use crate::planning::ZoneViolation;
use crate::{MotionResponse, SegmentError, UnknownFlightMode};

/// Why a motion goal is refused before any of it is flown.
#[derive(Debug, thiserror::Error)]
pub enum MotionRefusal {
    #[error("{reason}")]
    Invalid {
        response: MotionResponse,
        reason: String,
    },
    #[error("it is docked in berth {berth}; undock it first")]
    Docked { berth: u8 },
    #[error("the plan flies on while the robot is docked in berth {berth}")]
    PlanWhileDocked { berth: u8 },
    #[error("the plan has nothing to fly")]
    EmptyPlan,
    #[error("a move needs at least one pose")]
    EmptyMove,
    #[error(transparent)]
    UnknownMode(#[from] UnknownFlightMode),
    #[error("the impellers are stopped in flight mode '{mode}'")]
    NoThrustInMode { mode: String },
    #[error("control is disabled; call gnc/ctl/enable")]
    ControlDisabled,
    #[error("the robot has no fix")]
    NoFix,
    #[error(
        "the {what} limit must be above 0 and at most the {hard} {unit} of flight mode '{mode}', \
         got {soft}"
    )]
    BadLimit {
        response: MotionResponse,
        what: &'static str,
        unit: &'static str,
        mode: String,
        hard: f64,
        soft: f64,
    },
    #[error("the setpoint rate must be from {min} to {max} Hz, got {rate_hz}")]
    BadRate { min: f64, max: f64, rate_hz: f64 },
    #[error("the segment starts at {start_s} s, and it is {time_s} s")]
    StartsInPast { start_s: f64, time_s: f64 },
    #[error("the robot is not at the segment's first pose, and may not fly there")]
    NotOnFirstPose,
    #[error(transparent)]
    OutOfPlane(#[from] OutOfPlane),
    #[error(transparent)]
    Zones(#[from] ZoneViolation),
    #[error("segment {segment}: {cause}")]
    SegmentLimits { segment: usize, cause: SegmentError },
    #[error("segment {segment}: {cause}")]
    SegmentZones {
        segment: usize,
        cause: ZoneViolation,
    },
}

impl MotionRefusal {
    /// Returns the result code of the refused goal.
    pub fn response(&self) -> MotionResponse {
        match self {
            Self::Invalid { response, .. } | Self::BadLimit { response, .. } => *response,
            Self::Docked { .. } | Self::PlanWhileDocked { .. } | Self::ControlDisabled => {
                MotionResponse::ControlFailed
            }
            Self::EmptyPlan => MotionResponse::UnexpectedEmptySegment,
            Self::EmptyMove => MotionResponse::UnexpectedEmptyStates,
            Self::UnknownMode(_) | Self::NoThrustInMode { .. } => MotionResponse::InvalidFlightMode,
            Self::NoFix => MotionResponse::CannotQueryRobotPose,
            Self::BadRate { .. } => MotionResponse::BadDesiredRate,
            Self::StartsInPast { .. } => MotionResponse::ViolatesFirstInPast,
            Self::NotOnFirstPose => MotionResponse::NotOnFirstPose,
            Self::OutOfPlane(_) => MotionResponse::PlanFailed,
            Self::Zones(cause) | Self::SegmentZones { cause, .. } => cause.response(),
            Self::SegmentLimits { cause, .. } => cause.response(),
        }
    }
}

/// A waypoint would take a robot off its air bearing, which holds it at the height `z_m`.
#[derive(Debug, thiserror::Error)]
#[error("on its air bearing the robot stays at z = {z_m:.3} m, and turns only about z")]
pub struct OutOfPlane {
    /// The height at which the robot floats.
    pub z_m: f64,
}

/// Why a motion goal that was under way has failed.
#[derive(Debug, thiserror::Error)]
pub enum MotionFailure {
    #[error(transparent)]
    OutOfPlane(#[from] OutOfPlane),
    #[error("Stopped: {0}")]
    Zones(#[from] ZoneViolation),
    #[error("There is no way to the goal that this vehicle fits through")]
    NoRoute { is_replan: bool },
    #[error("The way to the goal stays blocked by {}", robots.join(" and "))]
    Blocked {
        is_replan: bool,
        robots: Vec<String>,
    },
    #[error("Obstacle detected {range_m:.2} m ahead")]
    Obstacle { is_replan: bool, range_m: f64 },
    #[error("The fans can give no thrust for this move")]
    NoThrust,
    #[error("The fans could not bring the robot to rest")]
    CannotStop,
    #[error("The fix was lost")]
    FixLost,
    #[error("Position tolerance violated: {0:.3} m off the plan")]
    Position(f64),
    #[error("Attitude tolerance violated: {:.1}° off the plan", .0.to_degrees())]
    Attitude(f64),
    #[error("Velocity tolerance violated: {0:.3} m/s off the plan")]
    Velocity(f64),
    #[error("Rate tolerance violated: {:.1}°/s off the plan", .0.to_degrees())]
    Rate(f64),
    #[error("End-point tolerance violated: {0:.3} m from the goal")]
    EndPosition(f64),
    #[error("Attitude tolerance violated: {:.1}° from the goal", .0.to_degrees())]
    EndAttitude(f64),
}

impl MotionFailure {
    /// Returns the result code of the failed goal.
    pub fn response(&self) -> MotionResponse {
        match self {
            Self::NoRoute { is_replan }
            | Self::Blocked { is_replan, .. }
            | Self::Obstacle { is_replan, .. }
                if *is_replan =>
            {
                MotionResponse::ReplanFailed
            }
            Self::OutOfPlane(_) | Self::NoRoute { .. } | Self::Blocked { .. } | Self::NoThrust => {
                MotionResponse::PlanFailed
            }
            Self::Zones(cause) => cause.response(),
            Self::Obstacle { .. } => MotionResponse::ObstacleDetected,
            Self::CannotStop => MotionResponse::ControlFailed,
            Self::FixLost => MotionResponse::CannotQueryRobotPose,
            Self::Position(_) => MotionResponse::ToleranceViolationPosition,
            Self::Attitude(_) | Self::EndAttitude(_) => MotionResponse::ToleranceViolationAttitude,
            Self::Velocity(_) => MotionResponse::ToleranceViolationVelocity,
            Self::Rate(_) => MotionResponse::ToleranceViolationOmega,
            Self::EndPosition(_) => MotionResponse::ToleranceViolationPositionEndpoint,
        }
    }
}
