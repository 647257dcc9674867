//! What formation control commands and tells in one tick.

use lodestone_physics::Wrench;
use lodestone_physics::magnetics::Drive;
use serde::{Deserialize, Serialize};

/// What one member is told. `None` leaves things as they are.
#[derive(Clone, Debug)]
pub struct Actuation {
    pub member: String,
    pub drives: Option<Vec<Drive>>,
    pub wheel_torques: Option<Vec<f64>>,
    /// For its fans, in its own axes.
    pub wrench: Option<Wrench>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FormationProgress {
    /// `None` while it holds a shape, or has no members.
    pub goal_id: Option<String>,
    pub members: Vec<String>,
    /// The greatest, from the plan. That of position is between any two members.
    pub position_error_m: f64,
    pub velocity_error_m_s: f64,
    pub attitude_error_rad: f64,
    /// Shares of the greatest force, and of the fullest wheel's momentum.
    pub use_of_coils: f64,
    pub use_of_wheels: f64,
    pub is_unloading: bool,
    pub completed: f64,
    pub remaining_s: f64,
}
