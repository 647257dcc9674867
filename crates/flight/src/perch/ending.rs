//! The ways in which a perching or an unperching ends, each with its words and its result code.

use crate::{GoalOutcome, PerchResponse};
use serde::{Deserialize, Serialize};

/// How a perching or an unperching has ended, or why it never began. A `cause` is the text of the
/// outcome of a goal for the pilot or the arm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum PerchEnding {
    /// The robot has perched.
    #[error("Perched")]
    Perched,
    /// The robot has left its handrail.
    #[error("Unperched")]
    Unperched,
    /// The robot was perched before the goal began.
    #[error("Already perched")]
    AlreadyPerched,
    /// The robot held no handrail before the goal began.
    #[error("Already unperched")]
    AlreadyUnperched,
    /// The robot's model does not say where its gripper holds a bar.
    #[error("Refused: the robot has no link whose name ends in `grasp`, between its fingers")]
    NoGraspFrame,
    /// No body of the world says where it can be gripped.
    #[error("Refused: this world has no handrail; the model `handrail` is one")]
    NoHandrail,
    /// The nearest handrail is too far away, or the robot is behind it.
    #[error("Refused: the robot must be in front of a handrail, and within {max_m} m of it")]
    OutOfView { max_m: f64 },
    /// Another robot is where this one would perch.
    #[error("{occupant} is at the handrail")]
    Occupied { occupant: String },
    /// The robot is docked.
    #[error("Refused: it is docked; undock it first")]
    Docked,
    /// The robot has no pose fix.
    #[error("The robot has no fix")]
    NoFix,
    /// The gripper closed, and the handrail is not in it.
    #[error("The gripper missed the handrail")]
    Missed,
    /// A goal for the pilot failed.
    #[error("{cause}")]
    MotionFailed { cause: String },
    /// A goal for the arm failed.
    #[error("{cause}")]
    ArmFailed { cause: String },
}

impl PerchEnding {
    /// Returns the outcome of the goal `goal_id`, if it ends like this.
    pub fn outcome(&self, goal_id: &str) -> GoalOutcome {
        let response = match self {
            Self::Perched => PerchResponse::Perched,
            Self::Unperched => PerchResponse::Unperched,
            Self::AlreadyPerched => PerchResponse::AlreadyPerched,
            Self::AlreadyUnperched => PerchResponse::AlreadyUnperched,
            Self::Docked => PerchResponse::NotInUnperchedState,
            Self::NoHandrail | Self::OutOfView { .. } | Self::NoFix => PerchResponse::SwitchFailed,
            Self::Occupied { .. } | Self::Missed | Self::MotionFailed { .. } => {
                PerchResponse::MotionFailed
            }
            Self::NoGraspFrame | Self::ArmFailed { .. } => PerchResponse::ArmFailed,
        };
        GoalOutcome::new(goal_id, response as i32, self)
    }
}
