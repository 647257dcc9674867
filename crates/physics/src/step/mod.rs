//! Advances every body by one tick.
//!
//! A body that cannot reach another takes Runge-Kutta steps of a fixed length. Bodies that can are
//! gathered into islands, and only those are sub-stepped adaptively; and so is a jointed body that asks for it.

mod broad_phase;
mod coasting;
mod error;
mod gauges;
mod history;
mod island;
mod jointed;
mod loads;
mod mover;
mod report;
mod rigid;
mod shape_id;
mod stepper;
mod system;
mod tie;
mod track;
mod watch;

pub use error::StepError;
pub use jointed::MAX_SUBSTEPS;
pub use loads::{Axes, Bearing, LinkLoad, Loads};
pub use mover::Scene;
pub use report::{ContactEvent, ContactReport, EventKind, Extremes, GaugeReading, Hold, Sample, Touch, TouchPoint};
pub use stepper::Stepper;
