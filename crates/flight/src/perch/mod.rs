//! The perch behaviour, which backs a robot onto a handrail and grips it, and lets go again.

mod ending;
mod goal;
mod sequence;

pub use goal::{PerchAction, PerchGeometry, PerchGoal, PerchReport, PerchResponse, PerchState};
pub use sequence::{PerchSequence, holds_bar};
