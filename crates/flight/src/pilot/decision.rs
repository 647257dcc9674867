//! What a pilot commands and tells in one tick.

use crate::names::capitals;
use crate::{Demand, Intent, Outcome, Row, Setpoint, TrackingError};
use lodestone_physics::Vec3;
use lodestone_physics::fans::FanCommand;
use serde::{Deserialize, Serialize};

/// Astrobee's numbers for its motion states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    Idle = 1,
    Stopped = 2,
    Stopping = 4,
    Prepping = 5,
    Bootstrapping = 6,
    Planning = 7,
    Preparing = 8,
    Controlling = 9,
    Replanning = 10,
}

impl Activity {
    pub fn name(self) -> String {
        capitals(self)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub activity: Activity,
    pub goal_id: Option<String>,
    pub mode: String,
    pub waypoint: usize,
    pub setpoint: Setpoint,
    pub error: TrackingError,
    /// Of the present leg, from 0 to 1.
    pub completed: f64,
    pub remaining_s: f64,
}

/// Where the range sensor is to look.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Beam {
    /// This way in world axes, which is that of a planned move.
    Along(Vec3),
    /// The way that the robot goes, if it is under way.
    WhileMoving,
    /// The way that the robot goes however slowly, and at rest along its own x. A guest may want the range at any time.
    Always,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub fans: FanCommand,
    /// `None` while a guest commands the nozzles.
    pub demand: Option<Demand>,
    pub progress: Progress,
    pub beam: Beam,
    pub intent: Intent,
    /// The setpoints of a motion that begins in this tick.
    pub departure: Vec<Row>,
    /// The goals that ended in this tick.
    pub outcomes: Vec<Outcome>,
    /// What the user should hear of, and no goal reports.
    pub warnings: Vec<String>,
}
