//! The dock behaviour, which docks and undocks a robot by giving its pilot one goal after another.

mod ending;
mod goal;
mod sequence;

pub use goal::{Berth, DockGoal, DockReport, DockResponse, DockState};
pub use sequence::DockSequence;
