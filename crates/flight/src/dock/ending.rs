//! The ways in which a docking or an undocking ends, each with its words and its result code.

use crate::{DockResponse, GoalOutcome};
use serde::{Deserialize, Serialize};

/// How a docking or an undocking has ended, or why it never began. A `cause` is the text of the
/// outcome of the pilot's goal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum DockEnding {
    /// The robot has docked in this berth.
    #[error("Docked in berth {berth}")]
    Docked { berth: u8 },
    /// The robot has undocked.
    #[error("Undocked")]
    Undocked,
    /// The robot was docked before the goal began.
    #[error("Already docked")]
    AlreadyDocked,
    /// The robot was undocked before the goal began.
    #[error("Already undocked")]
    AlreadyUndocked,
    /// The world has no dock that the robot fits.
    #[error(
        "Refused: this world has no dock that the robot fits; `world: iss` has one, and so has \
         the model `dock`"
    )]
    NoDock,
    /// The dock has no berth of this number.
    #[error("Refused: there is no berth {berth}, only {}", known.join(", "))]
    UnknownBerth { berth: u8, known: Vec<String> },
    /// The robot is docked in another berth than the goal's.
    #[error("Refused: it is docked in berth {berth}")]
    DockedElsewhere { berth: u8 },
    /// Another body is in the berth.
    #[error("Refused: {occupant} is in berth {berth}")]
    Occupied { berth: u8, occupant: String },
    /// The robot is too far from the approach pose to begin.
    #[error(
        "Refused: it is {distance_m:.2} m from the approach pose, and must be within {max_m} m; \
         or ask for return_dock"
    )]
    TooFar { distance_m: f64, max_m: f64 },
    /// The robot has no pose fix.
    #[error("The robot has no fix")]
    NoFix,
    /// The move to the approach pose failed.
    #[error("It did not reach the approach pose. {cause}")]
    ApproachFailed { cause: String },
    /// The last attempt to dock failed.
    #[error("{miss}, in try {tries}; {recovery}")]
    Missed {
        miss: DockMiss,
        tries: u32,
        recovery: DockRecovery,
    },
    /// The impellers could not be spun down.
    #[error("{cause}")]
    SpinDownFailed { cause: String },
    /// The impellers could not be spun up.
    #[error("{cause}")]
    SpinUpFailed { cause: String },
    /// The berth did not release the robot.
    #[error("The berth still holds it")]
    StillHeld,
    /// The move away from the berth failed.
    #[error("{cause}")]
    DepartureFailed { cause: String },
}

/// Why one attempt to dock has failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum DockMiss {
    /// The berth did not capture the robot.
    #[error("The berth did not capture it")]
    NotCaptured,
    /// The robot lost its pose fix.
    #[error("{cause}")]
    FixLost { cause: String },
    /// The berth let go when the robot pulled on it.
    #[error("The berth let go when it pulled")]
    PulledFree,
}

/// What became of the robot after its last attempt to dock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum DockRecovery {
    /// The robot backed away from the berth.
    #[error("it has backed away")]
    BackedAway,
    /// The robot could not back away, because it has no pose fix.
    #[error("with no fix it cannot back away")]
    NoFix,
    /// The move back from the berth failed.
    #[error("it could not back away. {cause}")]
    Failed { cause: String },
}

impl DockEnding {
    /// Returns the outcome of the goal `goal_id`, if it ends like this.
    pub fn outcome(&self, goal_id: &str) -> GoalOutcome {
        let response = match self {
            Self::Docked { .. } => DockResponse::Docked,
            Self::Undocked => DockResponse::Undocked,
            Self::AlreadyDocked => DockResponse::AlreadyDocked,
            Self::AlreadyUndocked => DockResponse::AlreadyUndocked,
            Self::NoDock | Self::UnknownBerth { .. } | Self::Occupied { .. } => {
                DockResponse::InvalidBerth
            }
            Self::DockedElsewhere { .. } => DockResponse::NotInUndockedState,
            Self::TooFar { .. } => DockResponse::TooFarAwayFromApproach,
            Self::NoFix => DockResponse::SwitchToMlFailed,
            Self::ApproachFailed { .. } | Self::DepartureFailed { .. } => {
                DockResponse::MotionApproachFailed
            }
            Self::Missed { miss, .. } => match miss {
                DockMiss::NotCaptured | DockMiss::FixLost { .. } => {
                    DockResponse::MotionCompleteFailed
                }
                DockMiss::PulledFree => DockResponse::MotionAttachedFailed,
            },
            Self::SpinDownFailed { .. } => DockResponse::PrepDisableFailed,
            Self::SpinUpFailed { .. } => DockResponse::PrepEnableFailed,
            Self::StillHeld => DockResponse::EpsUndockFailed,
        };
        GoalOutcome::new(goal_id, response as i32, self)
    }
}
